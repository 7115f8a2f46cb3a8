"""Selecting in two stages, after a screener or with retests: who is missed, or wrongly admitted."""

from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy.special import ndtr, ndtri

from prxl.accuracy.model import TINY, error_sd
from prxl.accuracy.observed import NATIONAL_GROUP
from prxl.accuracy.sittings import SITTINGS, refuse_part_sittings
from prxl.core.arrays import Array, Numbers, Result, elementwise, floats
from prxl.core.bivariate import both_below
from prxl.core.domains import CLOSED_PROPORTION, PROPORTION, RELIABILITY, TOLERANCE, choose
from prxl.core.errors import OutOfRangeError
from prxl.core.quadrature import gauss_legendre, in_blocks
from prxl.decisions.battery import ROUNDING, SOME_RELIABILITY
from prxl.decisions.orthants import LEAST_SHARE, all_pass, pattern_chance

Keep = Literal["best", "mean"]
KEEPS: tuple[Keep, ...] = get_args(Keep)
# A `within` that takes in everyone. 1 itself is refused, as a likely slip for one point.
EVERYONE = 1 - LEAST_SHARE
# No policy errs on a student who is more SEMs than this from the cut.
ERRING_REACH = 12


class ScreenAccuracy(NamedTuple):
    """How well two stages pick, or a policy on retests.

    sensitivity: Of those who truly qualify, the share who are selected.
    wrongly_selected: Of those selected, the share who do not truly qualify.
    selected: The share of the group who are selected.
    tested: The share of the group who take the second stage, or the retest.
    """

    sensitivity: Result
    wrongly_selected: Result
    selected: Result
    tested: Result


@elementwise(
    rel=SOME_RELIABILITY,
    cut=PROPORTION,
    validity=CLOSED_PROPORTION,
    screen_cut=PROPORTION,
    group=PROPORTION,
)
def screen_accuracy(
    rel: Numbers,
    cut: Numbers,
    validity: Numbers,
    screen_cut: Numbers,
    *,
    group: Numbers = NATIONAL_GROUP,
) -> ScreenAccuracy:
    """What it costs to test only those who were nominated, or who passed a screener.

    rel: The reliability of the test that decides.
    cut: That test's cut, as a percentile. It alone defines who truly qualifies.
    validity: The observed correlation of the screener, or of the nominations, with that test.
    screen_cut: The percentile on the screener that a student needs, to be tested.
    group: The percentile of the group's mean on the test.

    >>> round(screen_accuracy(0.95, 0.9, 0.5, 0.9).sensitivity, 3)
    0.291
    """
    rel, cut, validity, screen_cut, group = floats(rel, cut, validity, screen_cut, group)
    root, centre = np.sqrt(rel), ndtri(group)
    OutOfRangeError.raise_where(
        validity > root + ROUNDING,
        validity,
        lambda value: (
            f"validity is {value}, but nothing can correlate with a test more than the square root "
            "of its reliability: give the observed correlation."
        ),
    )
    truly, on_screen = centre / root - ndtri(cut), centre * validity / rel - ndtri(screen_cut)
    on_test = centre - ndtri(cut)
    qualified, tested = ndtr(truly), ndtr(on_screen)
    selected = both_below(on_screen, on_test, validity)
    _refuse_rare(least := np.minimum(selected, qualified), cut)
    both = np.minimum(
        in_blocks(_all_three, truly, on_screen, on_test, root, validity, nodes=16), least
    )
    # The share tested does not depend on the cut, but must take its shape and its blanks.
    tested = np.where(np.isnan(cut), np.nan, tested)
    return ScreenAccuracy(both / qualified, 1 - both / selected, selected, tested)


def _refuse_rare(share: Array, cut: Array) -> None:
    """Refuse a cut that leaves too small a share to divide by."""
    message = "Under one student in a billion passes, with a cut of {}."
    OutOfRangeError.raise_where(share < LEAST_SHARE, cut, message.format)


def _all_three(*columns: Array) -> Array:
    """The share who truly qualify, pass the screener and pass the test."""
    # A blank must not reach the integral, so any number stands in for it.
    *margins, root, validity = np.nan_to_num(np.hstack(columns).T, nan=0.5)
    ones, with_truth = np.ones_like(root), np.minimum(validity / root, 1)
    covariance = [[ones, with_truth, root], [with_truth, ones, validity], [root, validity, ones]]
    return pattern_chance(all_pass(3), np.array(margins), np.array(covariance))


@elementwise(rel=RELIABILITY, cut=PROPORTION, sittings=SITTINGS, within=TOLERANCE)
def retest_accuracy(
    rel: Numbers, cut: Numbers, sittings: Numbers, keep: Keep = "best", within: Numbers = None
) -> ScreenAccuracy:
    """How well a policy on retests picks. `tested` is the share who sit the test again.

    rel: The reliability of one sitting.
    cut: The cut, as a percentile. Those who truly rank over it qualify.
    sittings: How many times in all a student who is retested sits the test.
    keep: The score that must reach the cut score: the "best", or the "mean".
    within: Retest only those whose first percentile is this near the cut: below it for "best", and
        on either side for "mean". By default everyone is retested.

    >>> found = retest_accuracy(0.9, 0.95, 2)
    >>> round(found.sensitivity, 3), round(found.wrongly_selected, 3)
    (0.892, 0.345)
    """
    rel, cut, sittings, within = floats(rel, cut, sittings, EVERYONE if within is None else within)
    refuse_part_sittings("sittings", sittings)
    is_best = choose("keep", keep, KEEPS) == "best"
    lowest, highest = np.maximum(cut - within, 0), np.minimum(cut + within, 1)
    policy = rel, sittings, ndtri(cut), ndtri(lowest), ndtri(highest)
    missed, wrong = (
        in_blocks(_errors_of_best if is_best else _errors_of_mean, side, *policy, nodes=96)
        for side in (1, -1)
    )
    selected = 1 - cut - missed + wrong
    _refuse_rare(np.minimum(selected, 1 - cut), cut)
    near = np.where(within < EVERYONE, (cut if is_best else highest) - lowest, 1)
    shares = 1 - missed / (1 - cut), wrong / selected, selected, near * (sittings > 1)
    is_blank = np.isnan(rel + cut + sittings + within)
    return ScreenAccuracy(*(np.where(is_blank, np.nan, np.clip(part, 0, 1)) for part in shares))


def _errors_of_best(
    side: Array, rel: Array, sittings: Array, cut: Array, lowest: Array, _highest: Array
) -> Array:
    """The share who are truly on one `side` of the cut, and are put on the other."""
    (points, weights), sem = gauss_legendre(96), error_sd(rel)
    deviate = cut + side * ERRING_REACH * sem * points
    short, far_short = (ndtr((end - np.sqrt(rel) * deviate) / sem) for end in (cut, lowest))
    # Too far short at first to be retested, or near enough and then short at every retest.
    refused = far_short + (short - far_short) * short ** (sittings - 1)
    erring = np.where(side > 0, refused, 1 - refused)
    return (ERRING_REACH * sem * _density(deviate) * erring) @ weights


def _errors_of_mean(
    side: Array, rel: Array, sittings: Array, cut: Array, lowest: Array, highest: Array
) -> Array:
    """The same, over the mean of all sittings: given that, the first says no more of the truth."""
    (points, weights), sem = gauss_legendre(96), error_sd(rel)
    # The SDs of the mean, of its error, and of the first sitting about it.
    spread, unsure = np.sqrt(rel + (1 - rel) / sittings), sem / np.sqrt(sittings)
    apart, total = np.maximum(unsure * np.sqrt(sittings - 1), TINY), 0
    # A mean over the cut passes if the first was retested, and one under it if the first was not.
    for way, needed in ((1, lowest), (-1, highest)):
        mean = cut + way * ERRING_REACH * sem * points
        truly = ndtr(side * (np.sqrt(rel) * mean / spread - cut * spread) / unsure)
        total += _density(mean / spread) * truly * ndtr(side * (needed - mean) / apart)
    return (ERRING_REACH * sem / spread * total) @ weights


def _density(z: Array) -> Array:
    return np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
