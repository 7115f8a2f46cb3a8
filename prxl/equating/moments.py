"""Totals, shares and moments of counts. Moments have the divisor N."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array


class Moments(NamedTuple):
    """The shape of a distribution. A normal one has a kurtosis of 3."""

    mean: float
    sd: float
    skewness: float
    kurtosis: float


def tally(points: NDArray[np.intp], weights: Array | None, size: int = 0) -> Array:
    """The total weight at each point. Without weights, each entry counts once."""
    return np.bincount(points, weights, size).astype(float, copy=False)


def tally_rows(points: NDArray[np.intp], weights: Array, size: int) -> Array:
    """The total weight at each of `size` points, for each row of weights."""
    cells = points + size * np.arange(len(weights))[:, None]
    return tally(cells.ravel(), weights.ravel(), len(weights) * size).reshape(-1, size)


def shares(counts: Array) -> Array:
    """Each row of counts as proportions."""
    return counts / counts.sum(axis=-1, keepdims=True)


def mean_and_sd(values: Array, counts: Array) -> tuple[Array, Array]:
    """The mean and standard deviation under each row of counts, as columns."""
    weights = shares(counts)
    mean = (weights * values).sum(axis=-1, keepdims=True)
    return mean, np.sqrt((weights * (values - mean) ** 2).sum(axis=-1, keepdims=True))


def describe(values: Array, counts: Array) -> Moments:
    """The four moments of one distribution. With no spread, the last two are NaN."""
    mean, sd = (each.item() for each in mean_and_sd(values, counts))
    if not sd:
        return Moments(mean, sd, math.nan, math.nan)
    z = (values - mean) / sd
    return Moments(mean, sd, float(shares(counts) @ z**3), float(shares(counts) @ z**4))


def for_each_distinct(compute: Callable[[Array], Array], values: Array) -> Array:
    """What `compute` gives for each value, worked out once for those that repeat. NaN stays."""
    results, is_known = np.full(values.shape, np.nan), ~np.isnan(values)
    if is_known.any():
        distinct, which = np.unique(values[is_known], return_inverse=True)
        results[is_known] = compute(distinct)[which]
    return results
