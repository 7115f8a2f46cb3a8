"""The standard error of measurement at each total score (the CSEM)."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from prxl.accuracy.normed_test import NormedTest
from prxl.core.arrays import Array, Numbers
from prxl.core.domains import choose
from prxl.core.errors import OutOfRangeError, UnreadableError
from prxl.reliability.coefficients import coefficient_alpha, kr21
from prxl.reliability.item_scores import BlankRule, ItemScores, Responses, Strata

SemMethod = Literal["keats", "lord", "feldt", "adjusted"]
SEM_METHODS: tuple[SemMethod, ...] = get_args(SemMethod)
BY_STRATUM: tuple[SemMethod, ...] = "feldt", "adjusted"
# Totals on a finer scale than this are rounded to whole points.
_MOST_STEPS = 1_000
_NO_ERROR = 1e-12


@dataclass(frozen=True, eq=False)
class SemTable:
    """A row for each possible total, from 0 to full marks.

    scores: The totals.
    counts: How many students have each.
    ranks: Its percentile rank among them: the share below, and half of the share at it.
    sems: Its standard error of measurement, which is always above 0.
    """

    scores: Array
    counts: NDArray[np.int_]
    ranks: Array
    sems: Array

    def __repr__(self) -> str:
        sems = f"SEMs {self.sems.min():.3g} to {self.sems.max():.3g}"
        return f"<SemTable: scores 0 to {self.scores[-1]:g}, {sems}>"

    def table(self) -> dict[str, NDArray[Any]]:
        """The columns by their headings, as `pandas.DataFrame` takes them."""
        return {
            "Score": self.scores,
            "Count": self.counts,
            "Percentile rank": self.ranks,
            "SEM": self.sems,
        }

    def normed_test(self) -> NormedTest:
        """The test that has these students as its norms, for bands, chances and hit rates."""
        return NormedTest(self.scores, self.ranks, self.sems)


def sem_table(
    responses: Responses,
    *,
    method: SemMethod = "keats",
    strata: Strata = None,
    max_points: Numbers = None,
    blanks: BlankRule | None = None,
) -> SemTable:
    """The conditional SEM at every total. Where a formula gives none, or 0, the nearest stand in.

    responses, strata, max_points, blanks: As in `item_reliability`.
    method: "lord" is the binomial error, and "keats" scales it to agree with alpha. "feldt" adds
        up the strata's binomial errors, and needs right-or-wrong items. "adjusted" does so after
        taking out each item's difficulty. The last two are pooled over the students at each score.

    >>> sem_table([[1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]]).sems.round(3).tolist()
    [0.791, 0.791, 0.791, 0.791]
    """
    method = choose("method", method, SEM_METHODS)
    items = ItemScores.of(responses, max_points, blanks)
    alpha, points = coefficient_alpha(items), items.points
    step = items.step if points <= _MOST_STEPS * items.step else 1.0
    scores = (step * np.arange(np.ceil(points / step - 1e-9) + 1)).round(9).clip(max=points)
    rows = np.rint(items.totals / step).astype(int)
    counts = np.bincount(rows, minlength=len(scores))
    if method in BY_STRATUM:
        sums = np.bincount(rows, _error_variances(items, method, strata), len(scores))
        variances = sums / np.maximum(counts, 1)
    elif strata is not None:
        raise UnreadableError(f'The method "{method}" uses no strata: choose feldt or adjusted.')
    else:
        unexplained = 1 - kr21(items)
        variances = scores * (points - scores) / (points - 1)
        if method == "keats":
            variances *= (1 - alpha) / unexplained if unexplained > _NO_ERROR else 0
    known = variances > _NO_ERROR
    if not known.any():
        raise OutOfRangeError(
            "The items agree perfectly, so they show no error: check for copies of one column."
        )
    sems = np.interp(scores, scores[known], np.sqrt(variances[known]))
    return SemTable(scores, counts, (counts.cumsum() - counts / 2) / items.students, sems)


def _error_variances(items: ItemScores, method: SemMethod, strata: Strata) -> Array:
    """Each student's error variance, from how their items differ within each stratum."""
    if method == "feldt" and not np.isin(items.scores, (0, 1)).all():
        raise OutOfRangeError('"feldt" needs items scored 0 or 1: choose keats or adjusted.')
    members = items.members(strata).T
    # For items scored 0 or 1, the sum of squares about a stratum's mean is x (k - x) / k.
    scores = items.scores - items.item_means if method == "adjusted" else items.scores
    sizes = members.sum(axis=0)
    return ((sizes * (scores**2 @ members) - (scores @ members) ** 2) / (sizes - 1)).sum(axis=1)
