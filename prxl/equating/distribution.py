"""How many students got each score on one form of a test."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from prxl.core.arrays import (
    Array,
    Numbers,
    Result,
    as_floats,
    elementwise,
    floats,
    labels_of,
    one_number,
    require_same_labels,
)
from prxl.core.domains import CLOSED_PROPORTION, FINITE, POSITIVE
from prxl.core.errors import NotAvailableError, OutOfRangeError, UnreadableError, blaming, option
from prxl.core.screening import MisfitError
from prxl.equating.moments import tally
from prxl.equating.scale import MAX_STEPS, NOISE, Scale, find_scale
from prxl.equating.uniform import UniformKernel


@dataclass(frozen=True, init=False, eq=False)
class ScoreDistribution:
    """Counts of students on an equal-interval scale.

    scores: Each student's score, or a frequency table's. A missing one is left out, an unlisted
        one counts zero, and repeated ones add up.
    counts: How many students, or what weight, each of `scores` has.
    step: The distance between possible scores. The default is the widest that fits them all.
    low, high: The lowest and highest possible scores. The defaults are those that are listed.

    >>> form = ScoreDistribution([0, 10, 20], [1, 2, 1])
    >>> round(form.percentile_rank(7), 6), round(form.score_at(0.35), 6)
    (0.35, 7.0)
    """

    scale: Scale
    counts: Array

    def __init__(
        self,
        scores: Numbers,
        counts: Numbers = None,
        *,
        step: float | None = None,
        low: float | None = None,
        high: float | None = None,
    ) -> None:
        values, weights = _usable(scores, counts)
        listed, which = _distinct(values)
        totals = tally(which, weights)
        is_listed = (totals if weights is None else tally(which, None)) > 0
        if not 0 < sum(totals.tolist()) < math.inf:
            raise OutOfRangeError("The counts must add up to a finite number above 0.")
        scale = find_scale(
            listed[is_listed],
            totals[is_listed],
            one_number("step", step, POSITIVE),
            one_number("low", low, FINITE),
            one_number("high", high, FINITE),
        )
        # A table that lists every score from 0 up is taken to stop at the highest possible.
        is_full = weights is not None and scale.low == 0 and is_listed.sum() == scale.size
        if is_full or (low is not None and high is not None):
            scale = Scale(scale.low, scale.step, scale.size, is_declared=True)
        self._fill(scale, tally(scale.points(listed), totals, scale.size))

    @classmethod
    def on_scale(cls, scale: Scale, counts: Array) -> "ScoreDistribution":
        """The distribution that has a count for each point of a scale."""
        made = object.__new__(cls)
        made._fill(scale, counts)
        return made

    def _fill(self, scale: Scale, counts: Array) -> None:
        counts.flags.writeable = False
        vars(self).update(scale=scale, counts=counts)

    def __repr__(self) -> str:
        return f"<ScoreDistribution: {self.total:,.15g} students, {self.scale}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ScoreDistribution) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def _key(self) -> tuple[Scale, bytes]:
        return self.scale, self.counts.tobytes()

    @property
    def scores(self) -> Array:
        """Every score of the scale, from the lowest up. `counts` runs beside it."""
        return self.scale.scores

    @property
    def step(self) -> float:
        """The distance between neighbouring scores."""
        return self.scale.step

    @cached_property
    def total(self) -> float:
        """The number of students, or the sum of their weights."""
        return float(self.counts.sum())

    @cached_property
    def is_whole(self) -> bool:
        """Whether the counts can be numbers of students, rather than weights or proportions."""
        return self.total < 2**53 and bool((self.counts == np.rint(self.counts)).all())

    @cached_property
    def kernel(self) -> UniformKernel:
        """The continuous distribution whose percentiles are the percentile ranks."""
        return UniformKernel(self.counts[None])

    @elementwise(x=FINITE)
    def percentile_rank(self, x: Numbers) -> Result:
        """The share of students below x, with half of those at x (Hanson's Eq. 4)."""
        (x,) = floats(x)
        positions = self.scale.position(x)
        ranks = expit(self.kernel.cdf(np.nan_to_num(positions).reshape(1, -1)))
        return np.where(np.isnan(x), np.nan, ranks.reshape(x.shape))

    @elementwise(p=CLOSED_PROPORTION)
    def score_at(self, p: Numbers) -> Result:
        """The score whose percentile rank is p (Eq. 6), or the middle of a stretch of them."""
        (p,) = floats(p)
        positions = self.kernel.ppf(logit(np.nan_to_num(p)).reshape(1, -1))
        return np.where(np.isnan(p), np.nan, self.scale.score(positions).reshape(p.shape))


def score_range(name: str, ends: Numbers) -> dict[str, float]:
    """A declared range, if any, as the `low` and `high` of a ScoreDistribution."""
    if ends is None:
        return {}
    numbers = one_column(name, ends)
    if numbers.size != 2 or np.isnan(numbers).any():
        raise UnreadableError(f"{name} must be two numbers: the lowest and highest possible score.")
    return {"low": float(numbers[0]), "high": float(numbers[1])}


def screened_scale(
    place: str, scores: Array, counts: Array | None, prefix: str, ends: Numbers, step: float | None
) -> Scale:
    """The scale of some scores. A refusal names their `place`, and options with this `prefix`."""
    cures = {"range": option(f"{prefix}range"), "step": option(f"{prefix}step")}
    declared = score_range(cures["range"], ends)
    with blaming(f"In {place}"):
        try:
            return ScoreDistribution(scores, counts, step=step, **declared).scale
        except MisfitError as error:
            why = error.complaint.format(drop="leave it out", **cures)
            raise OutOfRangeError(f"the score {error.score:.15g} {why}.") from None


def one_column(name: str, values: Numbers) -> Array:
    """One column of numbers, with NaN where a value is missing."""
    array = as_floats(name, values)
    if getattr(values, "dtype", None) == np.float32:
        # As a float64, a float32's 2.1 is 2.0999999, which lies on no scale. Its text is 2.1.
        distinct, which = np.unique(array.astype(np.float32), return_inverse=True)
        array = distinct.astype(str).astype(float)[which]
    if array.ndim > 1 and array.size != max(array.shape):
        raise UnreadableError(f"{name} has the shape {array.shape}: give one column.")
    return array.ravel()


def _usable(scores: Numbers, counts: Numbers) -> tuple[Array, Array | None]:
    """The scores that are not missing, with their counts."""
    require_same_labels({"scores": labels_of(scores)[:1], "counts": labels_of(counts)[:1]})
    values = one_column("scores", scores)
    present = ~np.isnan(values)
    weights = None if counts is None else one_column("counts", counts)
    if weights is not None:
        if len(weights) != len(values):
            raise UnreadableError(
                f"There are {len(values):,} scores but {len(weights):,} counts: make them match."
            )
        if (weights < 0).any():
            raise OutOfRangeError(f"counts holds {np.nanmin(weights):.15g}: none may be negative.")
        weights = np.fmax(weights, 0)
    if not present.all():
        if weights is not None and (orphans := weights[~present]).any():
            raise UnreadableError(f"The count {orphans.max():.15g} has no score: give it one.")
        values, weights = values[present], None if weights is None else weights[present]
    if not len(values):
        raise NotAvailableError("There are no scores: give at least one.")
    return values, weights


def _distinct(values: Array) -> tuple[Array, NDArray[np.intp]]:
    """Rising candidates for the distinct values, and which one each value is."""
    lowest, highest = float(values.min()), float(values.max())
    if math.isinf(lowest) or math.isinf(highest):
        raise OutOfRangeError("scores holds infinity, but each must be a finite number.")
    if highest - lowest <= MAX_STEPS and abs(lowest) < 2**52:
        # Whole scores, the usual kind, need no sorting.
        which = values.astype(np.intp)
        if (which == values).all():
            which -= int(lowest)
            return lowest + np.arange(highest - lowest + 1), which
    listed = np.unique(values)
    noise = NOISE * max(-lowest, highest)
    listed = listed[np.append(True, listed[1:] > listed[:-1] + noise)]
    return listed, listed.searchsorted(values, "right") - 1
