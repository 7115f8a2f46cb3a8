"""Subscores by domain, and whether each tells more than the total does (Haberman, 2008)."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import InputError
from prxl.decisions.livingston_lewis import BinomialModel
from prxl.decisions.true_totals import TrueTotals
from prxl.reliability.conditional_sems import sem_table
from prxl.reliability.item_scores import ItemScores

# In standard errors. By chance alone, a class often shows a small lead that is not there.
_CLEAR_LEAD = 1.645


class Worth(StrEnum):
    """Whether a subscore tells more than the total does."""

    MORE = "Yes"
    UNSURE = "Not clearly"
    NO_MORE = "No"


@dataclass(frozen=True, eq=False)
class Subscore:
    """One domain's `items`. A figure that cannot be found is NaN.

    alpha: The share of the true subscore's variance that the subscore explains (its PRMSE).
    by_total: The share that the total explains.
    """

    name: str
    items: ItemScores
    alpha: float = np.nan
    by_total: float = np.nan
    worth: Worth = Worth.NO_MORE

    @property
    def sem(self) -> float:
        """The standard error of measurement, in points."""
        return float(self.items.totals.std() * np.sqrt(1 - self.alpha))

    def band(self, level: float) -> tuple[Array, Array] | None:
        """Where each true subscore lies, as for a total, if the domain is reliable enough."""
        with suppress(InputError):
            if self.alpha > 0:
                table = sem_table(self.items)
                model = BinomialModel.of(self.alpha, table.scores, table.counts.astype(float))
                return TrueTotals(model, self.items.totals, self.items.step).band(level)
        return None


def subscores(items: ItemScores, domains: Iterable[object]) -> Iterator[Subscore]:
    """From each item's domain. An item may have none, and the whole test is no domain."""
    for label, is_in in items.named_strata(domains).items():
        if not label or is_in.all():
            continue
        # A bare 1 or A would not say what it is.
        name = f"Domain {label}" if len(label) == 1 or not any(map(str.isalpha, label)) else label
        names, points = tuple(np.array(items.names)[is_in].tolist()), items.max_points[is_in]
        part = replace(items, scores=items.scores[:, is_in], names=names, max_points=points)
        if part.items < 2 or np.ptp(part.totals) == 0:
            yield Subscore(name, part)
            continue
        score, total = part.totals - part.totals.mean(), items.totals - items.totals.mean()
        squares = ((part.scores - part.item_means) ** 2).sum(axis=1)
        terms = np.array([score**2, score * total, total**2, squares])
        sums = terms.sum(axis=1, keepdims=True)
        alpha, by_total = _explained(sums, part.items)[:, 0].tolist()
        # The jackknife, which leaves out each student in turn.
        leads = np.diff(_explained(sums - terms, part.items), axis=0)
        error = np.sqrt(items.students * leads.var())
        worth = Worth.UNSURE if alpha > by_total else Worth.NO_MORE
        is_clear = alpha - by_total > _CLEAR_LEAD * error
        yield Subscore(name, part, alpha, by_total, Worth.MORE if is_clear else worth)


def _explained(sums: Array, items: int) -> Array:
    """Both PRMSEs, from the sums of squares and products that `subscores` has as its terms."""
    observed, with_total, total, of_items = sums
    true = (observed - of_items) * items / (items - 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        # The subscore's error is part of the total, and so of their covariance.
        true_with_total = with_total - (observed - true)
        by_total = true_with_total**2 / (np.where(true > 0, true, np.nan) * total)
        return np.minimum([true / observed, by_total], 1)
