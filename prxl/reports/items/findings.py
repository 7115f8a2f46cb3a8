"""The item report's figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import InputError, UnreadableError, option
from prxl.core.prose import first_few
from prxl.decisions.livingston_lewis import BinomialModel, ScoreClassification
from prxl.decisions.true_totals import TrueTotals
from prxl.equating.scale import common_step
from prxl.equating.scale_table import ScaleTable
from prxl.reliability.coefficients import item_reliability
from prxl.reliability.conditional_sems import BY_STRATUM, SemMethod, SemTable, sem_table
from prxl.reliability.dif import ItemDif
from prxl.reliability.item_analysis import (
    ItemFlag,
    OptionStatistics,
    item_statistics,
    with_doubted_keys,
)
from prxl.reliability.item_scores import Strata
from prxl.reliability.subscores import subscores
from prxl.reports.items.irt_findings import IrtFindings
from prxl.tables.item_files import ItemFile

PERCENTILES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
TOLERANCES = (0.025, 0.05, 0.1, 0.15, 0.2)
# A table with finer scale scores than this has yet to be rounded.
_FINEST_STEP = 0.1


@dataclass(frozen=True, eq=False)
class PassMark:
    """One cut: how many reached it, and how well it sorts them, if that can be estimated.

    `chances` has each candidate's chance that their true score reaches it.
    """

    cut: float
    passed: int
    sem: float
    classification: ScoreClassification | None
    chances: Array | None


class ScaleScores:
    """Each candidate's scale score and band, rounded to `step`, and each cut's `passing` one."""

    def __init__(
        self, table: ScaleTable, totals: Array, band: Sequence[Array], cuts: Sequence[float]
    ) -> None:
        # A table's own halves, tenths or tens are kept, but tens only if no total is interpolated.
        is_listed = np.isin(totals, table.raws).all()
        tables_step = common_step(np.append(table.scales, 0 if is_listed else 1))
        step = table.step or (tables_step if tables_step >= _FINEST_STEP else 1)
        self.table, self.step = table, step
        self.scores = table.reported(totals, step, cuts, [totals >= cut for cut in cuts])
        self.band = [table.rounded(table.unrounded(end), step) for end in band]
        self.passing: list[float] = table.passing(cuts, step).tolist()


class ItemFindings:
    """Everything that the report says. A test too poor for some figures still gets the others.

    dif: By the groups that are compared, in words.
    irt: The calibration, and what follows from it, if one was asked for.
    options: For each item that has a key, by position, how its options did.
    hit_rates: By percentile, Rogosa's hit rate at each of `TOLERANCES`.
    gaps: Why some figures are missing, if they are.
    band: The low and high ends for each candidate's true score, which is there with the chance
        `level`.
    all_cuts: The classification into every level at once, if there are several cuts.
    subscores: Each domain's, with its band.
    """

    def __init__(
        self,
        file: ItemFile,
        cuts: Sequence[float],
        method: SemMethod,
        strata: Strata,
        level: float,
        scales: ScaleTable | None,
        dif: Mapping[str, ItemDif],
        irt: IrtFindings | None,
    ) -> None:
        self.file, self.level, self.dif, self.irt = file, level, dif, irt
        items, totals = file.items, file.items.totals
        self.reliability = item_reliability(items, strata=strata)
        self.sems = sem_table(items, method=method, strata=strata if method in BY_STRATUM else None)
        self.options = {
            item: OptionStatistics.of(
                choices, items.scores[:, item], totals - items.scores[:, item]
            )
            for item, choices in file.choices.items()
        }
        self.statistics = with_doubted_keys(item_statistics(items), self.options)
        model, self.hit_rates, self.gaps = _error_models(self.reliability.alpha, self.sems)
        true = model and TrueTotals(model, totals, items.step)
        self.band = true.band(level) if true else None

        # A true score need not be whole, so it passes at the unrounded match of an equated mark.
        standard = (irt and irt.carried) or (scales and scales.standard)
        true_cuts = [standard.match if standard and cut == standard.mark else cut for cut in cuts]
        self.marks = [
            PassMark(
                cut=cut,
                passed=int((totals >= cut).sum()),
                sem=float(np.interp(cut, self.sems.scores, self.sems.sems)),
                classification=model.classify(true_cut, items.step) if model else None,
                chances=true.chance(true_cut) if true else None,
            )
            for cut, true_cut in zip(cuts, true_cuts, strict=True)
        ]
        self.all_cuts = model.classify(true_cuts, items.step) if model and len(cuts) > 1 else None
        self.scaled = ScaleScores(scales, totals, self.band or (), cuts) if scales else None

        domains = file.domains or strata
        parts = list(subscores(items, domains)) if domains else []
        if parts and len(parts) < items.items and all(part.items.items == 1 for part in parts):
            raise UnreadableError(
                f"No domain has more than one item, and some items have none: in {option('key')}, "
                "write the domain beside every item, and not just the first."
            )
        self.subscores = {part: part.band(level) for part in parts}

    def flagged(self, flag: ItemFlag) -> list[int]:
        """The positions of the items that have a flag."""
        return [item for item, found in enumerate(self.statistics.flags) if found is flag]

    def named(self, items: Sequence[int]) -> str:
        """The names of some items, as a sentence lists them."""
        return first_few([self.statistics.names[item] for item in items])


def _error_models(
    alpha: float, sems: SemTable
) -> tuple[BinomialModel | None, dict[float, Array], list[str]]:
    """The model behind bands and chances, the hit rates, and why either is missing."""
    # Rounding error can leave an alpha of exactly 0 a little above it.
    if round(alpha, 6) <= 0:
        return None, {}, ["Alpha is not above 0, so there are no bands, chances or hit rates."]
    model, hit_rates, gaps = None, {}, []
    try:
        model = BinomialModel.of(alpha, sems.scores, sems.counts.astype(float))
    except InputError as error:
        gaps.append(f"There are no bands or chances. {error}")
    try:
        test, (low, high) = sems.normed_test(), sems.ranks[sems.counts > 0][[0, -1]]
        hit_rates = {p: test.hit_rate(p, TOLERANCES) for p in PERCENTILES if low <= p <= high}
    except InputError as error:
        gaps.append(f"There are no hit rates. {error}")
    return model, hit_rates, gaps
