"""What an observed percentile says about a student, with normal norms and one reliability."""

from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy.special import ndtr, ndtri

from prxl.accuracy.model import TINY, error_sd
from prxl.core.arrays import Array, Numbers, Result, elementwise, floats
from prxl.core.bivariate import both_below
from prxl.core.domains import CLOSED_PROPORTION, PROPORTION, RELIABILITY, choose
from prxl.core.errors import OutOfRangeError

ChanceMethod = Literal["true", "regressed", "retest"]
# The vendors' band is no calibrated probability, so it gives no chance.
BandMethod = Literal["sem", ChanceMethod]
CHANCE_METHODS: tuple[ChanceMethod, ...] = get_args(ChanceMethod)
BAND_METHODS: tuple[BandMethod, ...] = get_args(BandMethod)

ONE_SD_LEVEL = float(2 * ndtr(1) - 1)
NATIONAL_GROUP = 0.5
# A range of ranks that is narrower than this is a point.
NARROWEST_RANGE = 1e-7


class Band(NamedTuple):
    """The ends of a band of percentile ranks."""

    low: Result
    high: Result


class RankBand(NamedTuple):
    """The percentile `rank` of a score, or of a group's mean or median, and its band's ends."""

    rank: Result
    low: Result
    high: Result


def half_width(level: Array | float) -> Array:
    """How many SDs on each side of a normal distribution's centre hold the share `level`."""
    return -ndtri((1 - level) / 2)


@elementwise(rel=RELIABILITY, observed=PROPORTION, level=PROPORTION, group=PROPORTION)
def percentile_band(
    rel: Numbers,
    observed: Numbers,
    level: Numbers = ONE_SD_LEVEL,
    *,
    method: BandMethod = "sem",
    group: Numbers = NATIONAL_GROUP,
) -> Band:
    """A band around an observed percentile: Phi(centre +- q spread), with q = 1 by default.

    rel: The test's reliability, from 0 to 1.
    observed: The percentile that the student was reported at.
    level: How sure the band is. The default is one SD each way.
    method: The question. "sem": what band would the publisher print? "true": where does the
        student truly stand among all students? "regressed": where does the true score fall in the
        published norms? "retest": where would a second sitting land? These three lean to `group`.
    group: The percentile of the mean of the student's group.

    >>> [round(end, 4) for end in percentile_band(0.9, 0.95)]
    [0.908, 0.9751]
    """
    rel, observed, level, group = floats(rel, observed, level, group)
    centre, spread = _belief(choose("method", method, BAND_METHODS), rel, observed, group)
    margin = half_width(level) * spread
    return Band(ndtr(centre - margin), ndtr(centre + margin))


@elementwise(
    rel=RELIABILITY,
    observed=PROPORTION,
    cut=PROPORTION,
    group=PROPORTION,
    range_end=CLOSED_PROPORTION,
)
def cut_chance(
    rel: Numbers,
    observed: Numbers,
    cut: Numbers,
    *,
    method: ChanceMethod = "true",
    group: Numbers = NATIONAL_GROUP,
    range_end: Numbers = None,
) -> Result:
    """The chance that a student observed at one percentile is really over `cut`.

    rel: The test's reliability, from 0 to 1.
    observed: The percentile that the student was reported at.
    cut: The cut, as a percentile.
    method: The question, as in `percentile_band`, which also has "sem".
    group: The percentile of the mean of the student's group.
    range_end: If the rank is only known to lie in a range from `observed`, its other end. A 99,
        where whole ranks stop there, is from 0.985 to 1.

    >>> round(cut_chance(0.9, 0.94, 0.95), 4)
    0.2956
    >>> round(cut_chance(0.9, 0.985, 0.99, range_end=1), 2)
    0.53
    """
    rel, observed, cut, group = floats(rel, observed, cut, group)
    asked = choose("method", method, CHANCE_METHODS)
    centre, spread = _belief(asked, rel, observed, group)
    at_point = ndtr((centre - ndtri(cut)) / spread)
    if range_end is None:
        return at_point
    # Over the whole group, the reported z and the quantity asked about are bivariate normal.
    slope = np.sqrt(rel) if asked == "true" else rel
    sd, mean = np.hypot(slope, spread), _belief(asked, rel, group, group)[0]
    first, second = (
        np.clip(ndtri(end) - ndtri(group), -9, 9) for end in floats(observed, range_end)
    )
    in_range = _chance_given_range(first, second, (ndtri(cut) - mean) / sd, slope / sd)
    return np.where(abs(observed - np.asarray(range_end)) < NARROWEST_RANGE, at_point, in_range)


def _chance_given_range(first: Array, second: Array, cut: Array, correlation: Array) -> Array:
    """Pr{B > cut | A is between two ends}, for standard normals."""
    both = both_below(second, -cut, -correlation) - both_below(first, -cut, -correlation)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.minimum(abs(both / (ndtr(second) - ndtr(first))), 1)


@elementwise(rel=RELIABILITY, first=PROPORTION, second=PROPORTION, rel_2=RELIABILITY)
def reliable_change(rel: Numbers, first: Numbers, second: Numbers, rel_2: Numbers = None) -> Result:
    """The change between two observed percentiles, in standard errors of the difference.

    It is (z2 - z1) / sqrt((1 - rel) + (1 - rel_2)). Error alone takes it beyond 1.96, either way,
    one time in twenty. It asks only whether the rank moved: a student who grows as others do shows
    no change. `score_change` asks whether the score rose.

    rel: The test's reliability, from 0 to 1.
    first: The percentile at the first sitting.
    second: The percentile at the second.
    rel_2: The second test's reliability, if it is not `rel`.

    >>> round(reliable_change(0.9, 0.5, 0.75), 3)
    1.508
    """
    rel, first, second, rel_2 = floats(rel, first, second, rel if rel_2 is None else rel_2)
    change = ndtri(second) - ndtri(first)
    variance = (1 - rel) + (1 - rel_2)
    OutOfRangeError.raise_where(
        (variance == 0) & (np.abs(change) > 0),
        rel,
        lambda value: (
            f"rel is {value} at both sittings, so there is no error to measure change in."
        ),
    )
    return change / np.maximum(np.sqrt(variance), TINY)


def _belief(
    method: BandMethod, rel: Array, observed: Array, group: Array | float
) -> tuple[Array, Array]:
    """The centre and spread, on the z scale, of the quantity that `method` asks about."""
    z, s = ndtri(observed), error_sd(rel)
    if method == "sem":
        return z, s
    kelley = rel * z + (1 - rel) * ndtri(group)
    true_sd = np.maximum(np.sqrt(rel), TINY)
    if method == "true":
        return kelley / true_sd, s
    return kelley, s * (true_sd if method == "regressed" else np.sqrt(1 + rel))
