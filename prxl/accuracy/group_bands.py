"""Where a class or a school stands, and its place among others, from its students' percentiles."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, ndtr, ndtri, stdtrit

from prxl.accuracy.group_accuracy import GROUP_ERRORS, GROUP_SUMMARIES, GroupError, GroupSummary
from prxl.accuracy.group_mean import GroupMean
from prxl.accuracy.group_ranks import GroupRanks, ReportedRanks
from prxl.accuracy.model import error_sd
from prxl.core.arrays import Array, Numbers, Result, elementwise, floats, one_number
from prxl.core.domains import PROPORTION, RELIABILITY, choose
from prxl.core.errors import UnreadableError, blaming

# Groups' bands get compared, and at one standard error like groups would often seem to differ.
GROUP_LEVEL = 0.95
# Student's t is read off these reciprocals of the degrees of freedom. It is convex in them, so
# reading between two errs on the safe side.
_RECIPROCALS = np.geomspace(1e-7, 1, 400)
_LEAST_VARIANCE = 1e-12


class GroupBand(NamedTuple):
    """The percentile `rank` of a group's mean or median score, and the two ends of its band."""

    rank: Result
    low: Result
    high: Result


@elementwise(rel=RELIABILITY, level=PROPORTION)
def group_band(
    rel: Numbers,
    observed: ReportedRanks,
    level: Numbers = GROUP_LEVEL,
    *,
    summary: GroupSummary = "mean",
    error: GroupError = "sample",
) -> GroupBand:
    """The rank of a group's mean or median score in the published norms, and its band.

    Percentiles are turned into scores on normal norms, and are never averaged themselves.

    rel: The test's reliability, from 0 to 1.
    observed: Each student's percentile. Missing ones are left out. A bound such as ">99", or a 1 or
        a 99 among whole ranks, stands for any score from there outwards.
    level: How sure the band is.
    summary: Whether the group's "mean" or its "median" score is ranked.
    error: "sample" takes the students as a sample of those that the school could have had.
        "measurement" counts measurement error alone, and is only for the mean.

    >>> [round(each, 3) for each in group_band(0.9, [0.83, 0.85, 0.88, 0.89, 0.94, 0.96], 0.9)]
    [0.9, 0.848, 0.938]
    """
    rel, level = floats(rel, level)
    is_sample = choose("error", error, GROUP_ERRORS) == "sample"
    is_median = choose("summary", summary, GROUP_SUMMARIES) == "median"
    if is_median and not is_sample:
        raise UnreadableError(
            "A median has no dependable band for measurement error alone: use the mean, or take "
            "the students as a sample."
        )
    ranks = GroupRanks.read(observed)
    if is_median:
        return _median_band(ranks, level)
    return mean_band(GroupMean.of(*ranks.z_range), error_sd(rel), level, is_sample=is_sample)


def mean_band(
    mean: GroupMean, sem: Array | float, level: Array | float, *, is_sample: bool = True
) -> GroupBand:
    """`group_band`, for a mean that is already at hand. `sem` is on the z scale."""
    margin = mean.sample_margin(sem, level) if is_sample else mean.measurement_margin(sem, level)
    return GroupBand(np.asarray(ndtr(mean.z)), ndtr(mean.z - margin), ndtr(mean.z + margin))


def _median_band(ranks: GroupRanks, level: Array) -> GroupBand:
    """The band runs between two students, as many from each end as the sign test allows."""
    size = len(ranks.rank)
    # With too few students for the level, it takes in the whole scale.
    depth = (2 * bdtr(np.arange(size), size, 0.5)).searchsorted(1 - level + 1e-12, "right")
    low = np.append(0, np.sort(ranks.low))[depth]
    high = np.append(1, np.sort(ranks.high)[::-1])[depth]
    rank = np.asarray(ndtr(np.median(ndtri(ranks.rank))))
    return GroupBand(rank, *(np.where(np.isnan(level), nan, end) for end in (low, high)))


def group_places(
    rel: float, groups: Sequence[ReportedRanks], level: float = GROUP_LEVEL
) -> list[tuple[int, int]]:
    """The best and the worst place that each group could truly hold, where 1 is the highest.

    rel: The test's reliability, from 0 to 1.
    groups: Each group's percentiles, as `group_band` takes them.
    level: How sure each range of places is.

    >>> group_places(0.9, [[0.9, 0.92, 0.95, 0.93], [0.4, 0.5, 0.45], [0.42, 0.55, 0.38]])
    [(1, 1), (2, 3), (2, 3)]
    """
    sem = float(error_sd(np.asarray(one_number("rel", rel, RELIABILITY))))
    means = []
    for number, observed in enumerate(groups, 1):
        with blaming(f"Group {number}"):
            means.append(GroupMean.of(*GroupRanks.read(observed).z_range))
            if means[-1].size < 2:
                raise UnreadableError("One student is no group: give two or more.")
    sure = one_number("level", level, PROPORTION) or GROUP_LEVEL
    return possible_places(means, [sem] * len(means), sure)


def possible_places(
    means: Sequence[GroupMean], sems: Sequence[float], level: float
) -> list[tuple[int, int]]:
    """Each group's best and worst place, counting from 1 for the highest mean.

    A place is ruled out only by groups that are clearly above or below, by Welch's test. The level
    is shared over a group's comparisons (Sidak), so each range holds its group's true place at
    least as often as `level` says, even if all the groups are truly alike. The students are taken
    as a sample, and `sems` has each group's SEM on the z scale.
    """
    count = len(means)
    z = np.array([mean.z for mean in means])
    least = np.array([mean.error_variance(sem) for mean, sem in zip(means, sems, strict=True)])
    variance = np.maximum([mean.variance for mean in means], least).clip(_LEAST_VARIANCE)
    doubt = variance**2 / np.array([mean.freedom for mean in means])
    limits = stdtrit(1 / _RECIPROCALS, (1 + level ** (1 / max(count - 1, 1))) / 2)
    places = []
    for own in range(count):
        both, lead = variance + variance[own], z - z[own]
        margin = np.interp((doubt + doubt[own]) / both**2, _RECIPROCALS, limits) * np.sqrt(both)
        places.append((1 + int((lead > margin).sum()), count - int((lead < -margin).sum())))
    return places
