"""Growth against a projection: whether each student's true gain reached the one projected."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from prxl.accuracy.distinct import distinct
from prxl.accuracy.error_scale import ErrorScale
from prxl.accuracy.group_bands import tail_mean
from prxl.accuracy.group_prior import middles
from prxl.accuracy.group_shares import GroupShare
from prxl.accuracy.levels import FEWEST_PLACED, Levels, TrueCounts
from prxl.accuracy.possible_groups import PossibleGroups
from prxl.accuracy.sem_checks import screened_sems
from prxl.core.arrays import Array, Numbers, Result, floats, labelled_like, one_each
from prxl.core.domains import FINITE, POSITIVE
from prxl.core.errors import NotAvailableError, OutOfRangeError
from prxl.core.screening import is_off

# A column of projections may hold gains or scores. It is refused as the one if, read as the other,
# it comes so many times nearer to what happened.
_NEARER = 4
# In the gains' SDs: a projection this far from them is a code, and a gain half as far an outlier.
_FURTHEST = 8
# Gains fall a little as first scores rise, and a projection's own slope is believed in this range.
# A steeper one, as of one target score for all, says nothing of the gains.
_BELIEVED_SLOPES = -0.2, 0.0
# The prior SD of the gains' slope around that, which steadies a small group's, and its limit.
_SLOPE_DOUBT, _STEEPEST = 0.15, 0.5
_ROUNDS = 20


class Growth(NamedTuple):
    """One group's `chances` of having truly met the projection, and of a verdict that `flips`.

    A verdict flips if it would differ when both tests were sat again. `variance` is that of the
    true count. `squares` are the sums of squares of the margins over the projection: that which
    error alone would give, and their own.
    """

    chances: Array
    flips: Array
    variance: float
    squares: tuple[float, float]

    @classmethod
    def of(
        cls, first: Array, second: Array, projection: Array, sem: Array, sem_2: Array
    ) -> "Growth":
        """Any may hold NaN. Every first score helps to show where the group began."""
        margin, errors = margins(first, second, projection), np.hypot(sem, sem_2)
        has = ~np.isnan(margin + errors)
        if not Levels.can_place(margin[has]):
            raise NotAvailableError(
                f"A chance leans on the whole group's gains, so it takes {FEWEST_PLACED} students "
                "who are not all equally far from their projection."
            )
        luck, left = _first_luck(first, sem, has)
        # A second score at the test's ceiling says only that the gain was at least so much.
        sides = ErrorScale(second, sem_2, may_be_cut_off=True).sides(second[has])
        first, second, projection, margin, errors, sem_2 = (
            each[has] for each in (first, second, projection, margin, errors, sem_2)
        )
        # Good luck on the first test hides true growth, and bad luck passes for it.
        usual, own, slope, tilt = _usual_margins(
            first - luck, margin + luck, projection, errors, sides
        )
        # Where gains go by the true first score, part of its error is real growth, and not noise.
        noise = np.hypot((1 + slope) * left, sem_2)
        real = slope * (1 + slope) * left**2 / noise**2
        # Unless gains surely vary beyond that, it would make a larger gain seem the less likely.
        least = _spread(own, noise) ** 2 * (1 - np.sqrt(2 / own.size)) - np.mean(noise**2)
        real = np.maximum(real, -max(least, 0) / (max(least, 0) + noise**2) / 2)
        cuts = -(usual + real * own) / (1 - real)
        spread = max(own.var(ddof=1) - np.mean(noise**2), own.var() / 10)
        trust = spread / (spread + noise**2)
        # The slope is an estimate, and even a known one leaves some of that growth unknown.
        blurs = np.hypot((1 - trust) * tilt, slope * left * sem_2 / noise / (1 - real))
        levels = Levels(
            margin + luck - usual, noise, cuts[:, None], sides, blurs=blurs, doubts_bend=True
        )
        # Whole scores are rounded, so half a point short of a whole projection meets it.
        slack = 0 if is_off(second - first).any() else 0.5 + projection - np.ceil(projection)
        lead, doubt = (1 - real) * (trust * own - cuts), (1 - real) * np.sqrt(trust) * noise
        again = ndtr((lead + slack) / np.hypot(doubt, errors))
        found = np.full((2, has.size), np.nan)
        found[:, has] = levels.over[:, 0], np.where(margin >= 0, 1 - again, again)
        squares = (margin.size - 1) * np.mean(errors**2), margin.size * margin.var()
        return cls(found[0], found[1], float(levels.counts_over.variance[0]), squares)


class TrueGrowth(NamedTuple):
    """Of so many `students`, the `share` who truly met it, and the share whose verdict `flips`.

    `reliability` is that of their margins, within their groups.
    """

    students: int
    share: GroupShare
    flips: float
    reliability: float

    @classmethod
    def of(cls, groups: Sequence[Growth]) -> "TrueGrowth":
        """One or more groups together."""
        chances, flips = np.hstack([[each.chances, each.flips] for each in groups])
        size, variance = (~np.isnan(chances)).sum(), sum(each.variance for each in groups)
        share = TrueCounts(*floats(size, np.nansum(chances), variance)).shares()
        by_error, in_all = np.sum([each.squares for each in groups], axis=0)
        return cls(int(size), share, float(np.nanmean(flips)), float(max(1 - by_error / in_all, 0)))


def growth_chance(
    first: Numbers, second: Numbers, projection: Numbers, sem: Numbers, sem_2: Numbers = None
) -> Result:
    """Each student's chance that their true gain reached the projected gain.

    first: The first scores of a whole group, such as one grade in one subject.
    second: Their second scores, on the same scale.
    projection: The projected gain: one for all, or each student's.
    sem: One SEM, or each student's.
    sem_2: The second scores', if it is not `sem`.

    >>> fall, spring = [180, 188, 195, 201, 207, 215], [200, 190, 205, 226, 206, 228]
    >>> (growth_chance(fall, spring, 9, 3) > 0.5).tolist()
    [True, False, True, True, False, True]
    """
    before, after, gain, error, error_2 = one_each(
        first=(first, FINITE),
        second=(second, FINITE),
        projection=(projection, FINITE),
        sem=(sem, POSITIVE),
        sem_2=(sem if sem_2 is None else sem_2, POSITIVE),
    )
    error, error_2 = screened_sems(before, error), screened_sems(after, error_2)
    if fits_better(before, after, gain - before, gain):
        raise OutOfRangeError(
            "projection holds scores, and not gains: take the first scores from it."
        )
    is_stray = stray_projections(before, after, gain, np.hypot(error, error_2))
    if is_stray.any():
        # A target score that most others have is real, however far a student is from it.
        is_shared = np.isclose(before + gain, np.nanmedian(before + gain))
        is_stray &= ~is_shared | (is_shared.mean() <= 0.5)
    if is_stray.any():
        raise OutOfRangeError(
            f"The projection {gain[is_stray][0]:g} is far from the gains: clear it, if it is a "
            "code."
        )
    return labelled_like(first, Growth.of(before, after, gain, error, error_2).chances)


def margins(first: Array, second: Array, projection: Array) -> Array:
    """Each gain less its projection, which is met at 0 or more. A tie in decimals is just 0."""
    return (second - first - projection).round(9) + 0.0


def fits_better(first: Array, second: Array, other: Array, given: Array) -> bool:
    """Whether some `other` projected gains are clearly nearer to the gains than those `given`."""
    misses = abs(second - first - np.array([other, given]))
    misses = misses[:, ~np.isnan(misses).any(axis=0)]
    return bool(misses.size and _NEARER * np.median(misses[0]) < np.median(misses[1]))


def stray_projections(
    first: Array, second: Array, projection: Array, errors: Array
) -> NDArray[np.bool_]:
    """Mark those that are so far from a group's gains that they are codes, or in another unit."""
    has = ~np.isnan(second - first + errors)
    if not has.any():
        return has
    gains = (second - first)[has]
    return abs(projection - np.median(gains)) > _FURTHEST * _spread(gains, errors[has])


def _spread(values: Array, errors: Array) -> float:
    """An SD that strays do not move, and that is no less than error alone would give."""
    return float(max(1.48 * np.median(abs(values - np.median(values))), np.median(errors)))


def _usual_margins(
    first: Array, margin: Array, projection: Array, errors: Array, sides: Array
) -> tuple[Array, Array, float, Array]:
    """The margin of those who began where each did, each one's own less that, and the gains' slope.

    Last comes the SD of each usual margin that is due to doubt about the slope. A projection may
    be easier at one end. A margin that is a bound counts as the mean beyond it.
    """
    filled, along = margin, first - first.mean()
    projected = along @ projection / (along @ along or 1)
    believed = np.clip(projected, *_BELIEVED_SLOPES)
    for _ in range(_ROUNDS if sides.any() else 1):
        unforeseen = filled - (believed - projected) * along
        spread = _spread(unforeseen, errors)
        apart = unforeseen - np.median(unforeseen)
        counted = along * (abs(apart) <= _FURTHEST / 2 * spread)
        evidence = counted @ counted + (spread / _SLOPE_DOUBT) ** 2
        slope = believed + counted @ apart / evidence
        usual = filled.mean() + (slope - projected) * along
        sd = max((filled - usual).std(), np.median(errors))
        beyond = tail_mean(sides * (margin - usual) / sd)
        filled = np.where(sides, usual + sides * sd * beyond, margin)
    tilt = abs(along) * spread / np.sqrt(evidence)
    return usual, filled - usual, float(np.clip(slope, -_STEEPEST, _STEEPEST)), tilt


def _first_luck(first: Array, sem: Array, wanted: NDArray[np.bool_]) -> tuple[Array, Array]:
    """The mean and the SD of the error in some first scores, given the whole group's."""
    scale, has = ErrorScale(first, sem, may_be_cut_off=True), ~np.isnan(first + sem)
    groups = PossibleGroups.of(scale, scale.standing(first[has], sem[has]), doubts_bend=True)
    (scores, sems), which, _ = distinct([first[wanted], sem[wanted]])
    true = middles(groups.edges)
    moments = groups.mean_of(np.array([true, true**2]), scale.standing(scores, sems))
    mean, square = (moments @ groups.weights).T
    luck, left = scale.usual_sem(scores) * [scale(scores) - mean, np.sqrt(abs(square - mean**2))]
    return luck[which], left[which]
