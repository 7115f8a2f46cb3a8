"""Cut scores and levels: where each student of a group truly stands, with no norms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prxl.accuracy.distinct import distinct
from prxl.accuracy.error_scale import ErrorScale
from prxl.accuracy.group_bands import GROUP_LEVEL
from prxl.accuracy.group_shares import GroupShare
from prxl.accuracy.observed import half_width
from prxl.accuracy.possible_groups import PossibleGroups
from prxl.accuracy.ranked_test import Call
from prxl.accuracy.sem_checks import screened_sems
from prxl.core.arrays import (
    Array,
    Numbers,
    Result,
    as_floats,
    labels_of,
    one_each,
    one_number,
    require_same_labels,
)
from prxl.core.domains import FINITE, POSITIVE, PROPORTION, choose
from prxl.core.errors import NotAvailableError, OutOfRangeError, UnreadableError

# Fewer say too little of where their group lies, which every chance leans on.
FEWEST_PLACED = 5
TOO_FEW_TO_PLACE = (
    f"A chance leans on the whole group's scores, so it takes {FEWEST_PLACED} students with "
    "SEMs, whose scores are not all the same."
)
MOST_CUTS = 10
LEVEL_RESULTS = ("over", "level")
# No model fits a real group exactly, which leaves this much error in a share however large it is.
_MISFIT = 0.003
_RESULTS_AT_ONCE = 256
# With whole scores and no more than this SEM, rounding alone would move a share by 3 points.
_COARSE_SEM = 2


class TrueCounts(NamedTuple):
    """How many of so many `students` are `expected` in some ranges of true score.

    Those of different groups add up.
    """

    students: Array
    expected: Array
    variance: Array

    @classmethod
    def of(cls, chances: Array, students: Array) -> "TrueCounts":
        """From a row of chances for each result, which so many students have."""
        expected, variance = students @ chances, students @ (chances * (1 - chances))
        return cls(np.full(expected.size, students.sum()), expected, variance)

    def shares(self, level: float = GROUP_LEVEL) -> GroupShare:
        """The same as shares, with intervals that end on whole students."""
        margin = half_width(level) * np.sqrt(self.variance + (_MISFIT * self.students) ** 2)
        ends = np.round([self.expected - margin, self.expected + margin])
        low, high = ends.clip(0, self.students)
        counts = self.expected, np.minimum(low, self.expected), np.maximum(high, self.expected)
        return GroupShare(*(each / self.students for each in counts))


class Levels:
    """One group's students against their rising `cuts`, a row for each. Any may hold NaN.

    `over` has each student's chance of a true score at or over each cut, and `at` that of each
    level, from the lowest. `counts_over` and `counts_at` are the same for the group. A student
    with no cuts only helps to show where the group lies. `sides` are as in `ErrorScale.standing`,
    and `doubts_bend` as in `PossibleGroups.of`. `blurs` are the SDs of cuts that are estimates.
    """

    def __init__(
        self,
        scores: Array,
        sems: Array,
        cuts: Array,
        sides: Array | float = 0,
        *,
        blurs: Array | float = 0,
        doubts_bend: bool = False,
    ) -> None:
        has_score = ~np.isnan(scores + sems)
        results = np.array(np.broadcast_arrays(scores, sems, sides, blurs))
        everyone = results[:3, has_score]
        if not self.can_place(everyone[0]):
            raise NotAvailableError(TOO_FEW_TO_PLACE)
        scale = ErrorScale(scores[has_score], sems[has_score], may_be_cut_off=True)
        groups = PossibleGroups.of(scale, scale.standing(*everyone), doubts_bend=doubts_bend)
        if not (everyone[0] % 1).any() and np.median(everyone[1]) <= _COARSE_SEM:
            # A test with no error would report a true 21.6 as 22, which is at a cut of 22.
            cuts = np.ceil(cuts) - 0.5
        is_known, size = has_score & ~np.isnan(cuts).any(axis=1), cuts.shape[1]
        cases, which, students = distinct(np.vstack([results, cuts.T])[:, is_known])
        # Each cut's chances come first, and then each level's. The sums are for each curve.
        chances = np.empty((len(students), 2 * size + 1))
        sums, variances = np.zeros((2, 2 * size + 1, groups.weights.size))
        for start in range(0, len(students), _RESULTS_AT_ONCE):
            block = slice(start, start + _RESULTS_AT_ONCE)
            own, blur = cases[4:, block].T, cases[3, block, None]
            standing = scale.standing(*cases[:3, block])
            over = groups.chances_over(standing, scale(own), blur / scale.usual_sem(own))
            both = np.hstack([over, -np.diff(over, axis=1, prepend=1, append=0)]).clip(0, 1)
            chances[block] = both @ groups.weights
            sums += np.tensordot(students[block], both, 1)
            variances += np.tensordot(students[block], both * (1 - both), 1)
        expected = sums @ groups.weights
        variance = (variances + (sums - expected[:, None]) ** 2) @ groups.weights
        counts = np.array([np.full(expected.size, is_known.sum()), expected, variance])
        self.counts_over = TrueCounts(*counts[:, :size])
        self.counts_at = TrueCounts(*counts[:, size:])
        found = np.full((len(scores), 2 * size + 1), np.nan)
        found[is_known] = chances[which].clip(0, 1)
        self.over, self.at = found[:, :size], found[:, size:]

    @staticmethod
    def can_place(scores: Array) -> bool:
        """Whether a group's scores say enough of it."""
        return scores.size >= FEWEST_PLACED and bool(np.ptp(scores))


def calls_of(is_over: NDArray[np.bool_], chance: Array, level: float) -> NDArray[np.object_]:
    """The `Call` on students who scored over a cut or not. Their chance must bear that out."""
    tail = (1 - level) / 2
    cases = [is_over & (chance > 1 - tail), ~is_over & (chance < tail)]
    return np.array([Call.ABOVE, Call.BELOW, Call.CLOSE], dtype=object)[np.select(cases, [0, 1], 2)]


def level_chance(scores: Numbers, sems: Numbers, cuts: Numbers, *, result: str = "over") -> Result:
    """A row for each student, with their chance of a true score at or over each cut score.

    scores: The scores of a whole group, such as one grade in one subject.
    sems: One SEM, or each student's.
    cuts: One cut score, or several that rise, or a row of those for each student.
    result: "over", or "level" for the chance of each level, from the lowest.

    >>> scores = [2350, 2380, 2410, 2430, 2450, 2480, 2510]
    >>> level_chance(scores, 25, [2430]).round(1).ravel().tolist()
    [0.0, 0.0, 0.2, 0.5, 0.8, 1.0, 1.0]
    """
    is_over = choose("result", result, LEVEL_RESULTS) == "over"
    levels = _levels(scores, sems, cuts)
    chances = levels.over if is_over else levels.at
    if labels := labels_of(scores):
        import pandas as pd  # slow to import

        return pd.DataFrame(chances, labels[0])
    return chances


def level_share(
    scores: Numbers, sems: Numbers, cuts: Numbers, level: float = GROUP_LEVEL
) -> GroupShare:
    """For each cut score, the share of these very students that is truly at or over it.

    scores, sems, cuts: As in `level_chance`.
    level: How sure the interval is.

    >>> [round(float(each[0]), 2) for each in level_share(range(100, 200, 10), 3, [145])]
    [0.5, 0.4, 0.6]
    """
    level = one_number("level", level, PROPORTION) or GROUP_LEVEL
    return _levels(scores, sems, cuts).counts_over.shares(level)


def refuse_distant_cuts(scores: Array, cuts: Array) -> None:
    """Refuse cuts that must be on another scale, as a percentile is beside scale scores."""
    lowest, highest = np.nanmin(scores), np.nanmax(scores)
    # A class may be far from a cut, but not by many times its own span and a fifth of the scale.
    reach = max(3 * (highest - lowest), abs(lowest + highest) / 10)
    for cut in cuts[(cuts < lowest - reach) | (cuts > highest + reach)][:1]:
        raise OutOfRangeError(
            f"The cut score {cut:g} is far from the scores, which run from {lowest:g} to "
            f"{highest:g}: give it on their scale."
        )


def _levels(scores: Numbers, sems: Numbers, cuts: Numbers) -> Levels:
    values, errors = one_each(scores=(scores, FINITE), sems=(sems, POSITIVE))
    rows = as_floats("cuts", cuts)
    FINITE.check("cuts", rows)
    if rows.ndim > 1:
        require_same_labels({"scores": labels_of(scores), "cuts": labels_of(cuts)[:1]})
    rows = np.atleast_2d(rows)
    if rows.ndim > 2 or len(rows) not in (1, len(values)) or not 0 < rows.shape[1] <= MOST_CUTS:
        raise UnreadableError(
            f"cuts must be 1 to {MOST_CUTS} cut scores, or a row of those for each student."
        )
    if np.isnan(rows).any(axis=1).all():
        raise NotAvailableError("A cut score is missing.")
    if (np.diff(rows) <= 0).any():
        raise OutOfRangeError("The cut scores must rise: give them from the lowest up.")
    errors = screened_sems(values, errors)
    levels = Levels(values, errors, np.broadcast_to(rows, (len(values), rows.shape[1])))
    refuse_distant_cuts(values, rows)
    return levels
