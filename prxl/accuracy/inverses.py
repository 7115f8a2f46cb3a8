"""The tolerance or the reliability at which a hit rate or a retest probability is reached."""

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from scipy.special import erfinv

from prxl.accuracy.model import TINY, error_sd, true_score
from prxl.accuracy.one_score import chance_of_hit
from prxl.accuracy.two_scores import chance_of_agreement
from prxl.core.arrays import Array, Numbers, Result, elementwise, floats
from prxl.core.domains import PROPORTION, RELIABILITY, Domain
from prxl.core.quadrature import in_blocks

# No reliability makes a rank land exactly on its target.
POSITIVE_TOLERANCE = Domain(0, 1, proportion=True)
# A search ends within this share of its target, or between two values that are this near.
_CLOSE_ENOUGH, _NARROWEST = 1e-9, 1e-15
# Most take four steps. After this many, every other step is a halving, so that all end.
_TRUSTED_STEPS = 8

Chance = Callable[[Array, Array, Array], Array]


@elementwise(rel=RELIABILITY, p=PROPORTION, prob=PROPORTION)
def hit_rate_tolerance(rel: Numbers, p: Numbers, prob: Numbers) -> Result:
    """The tolerance at which the hit rate is `prob`.

    rel: The test's reliability, from 0 to 1.
    p: The student's true percentile.
    prob: The chance to reach.

    >>> round(hit_rate_tolerance(0.9, 0.5, 0.5), 4)
    0.0845
    """
    return _tolerance(chance_of_hit, *floats(rel, p, prob))


@elementwise(rel=RELIABILITY, p=PROPORTION, prob=PROPORTION)
def retest_tolerance(rel: Numbers, p: Numbers, prob: Numbers) -> Result:
    """The tolerance at which the retest probability is `prob`.

    rel: The test's reliability, from 0 to 1.
    p: The student's true percentile.
    prob: The chance to reach.

    >>> round(retest_tolerance(0.9, 0.5, 0.754), 3)
    0.2
    """
    return _tolerance(chance_of_agreement, *floats(rel, p, prob))


@elementwise(p=PROPORTION, tol=POSITIVE_TOLERANCE, prob=PROPORTION)
def hit_rate_reliability(p: Numbers, tol: Numbers, prob: Numbers) -> Result:
    """The least reliability at which the hit rate is `prob` or more.

    p: The student's true percentile.
    tol: How close counts as close: 0.1 is 10 percentile points.
    prob: The chance to reach.

    >>> round(hit_rate_reliability(0.5, 0.1, 0.577), 3)
    0.9
    """
    return _reliability(chance_of_hit, *floats(p, tol, prob))


@elementwise(p=PROPORTION, tol=POSITIVE_TOLERANCE, prob=PROPORTION)
def retest_reliability(p: Numbers, tol: Numbers, prob: Numbers) -> Result:
    """The least reliability at which the retest probability is `prob` or more.

    p: The student's true percentile.
    tol: How close counts as close: 0.1 is 10 percentile points.
    prob: The chance to reach.

    >>> round(retest_reliability(0.5, 0.1, 0.436), 3)
    0.9
    """
    return _reliability(chance_of_agreement, *floats(p, tol, prob))


def _tolerance(chance: Chance, rel: Array, p: Array, prob: Array) -> Array:
    """If ranks' errors were normal, the chance would be erf(tol / spread)."""

    def in_spreads(tol: Array, rel: Array, p: Array) -> Array:
        return erfinv(chance(rel, p, tol))

    rough_spread = error_sd(rel) * np.exp(-(true_score(rel, p) ** 2) / 2) * 0.7
    start = np.minimum(erfinv(prob) * rough_spread, 0.5)
    # A perfect test jumps from 0 to 1 at a tolerance of zero, which a search can only approach.
    return in_blocks(partial(_search, in_spreads), start, erfinv(prob), rel, p, nodes=4) * (rel < 1)


def _reliability(chance: Chance, p: Array, tol: Array, prob: Array) -> Array:
    """The square of that spread would go as the error variance, 1 - rel."""

    def squared_spread(variance: Array, p: Array, tol: Array) -> Array:
        return 1 / erfinv(chance(1 - variance, p, tol)) ** 2

    target = 1 / np.maximum(erfinv(prob), TINY) ** 2
    return 1 - in_blocks(partial(_search, squared_spread), 1.0, target, p, tol, nodes=4)


@np.errstate(divide="ignore", invalid="ignore")
def _search(rising: Chance, *columns: Array) -> Array:
    """The x, up to 1, at which `rising(x, *known)` reaches a target, from a start near it.

    It is nearly a straight line from the origin, so secants take under half the steps of SciPy's
    search between the two ends. Its own secant method has no bounds, and may not settle.
    """
    x, target, *known = np.hstack(columns).T
    found, rows = np.empty(x.size), np.arange(x.size)
    low, high, last_x, last_y = 0 * x, 0 * x + 1, 0 * x, 0 * x
    for step in count():
        y = rising(x, *known)
        found[rows] = np.where(np.isnan(y + target), np.nan, x)
        low, high = np.where(y < target, (x, high), (low, x))
        is_open = (abs(y - target) > _CLOSE_ENOUGH * target) & (high - low > _NARROWEST)
        if not is_open.any():
            break
        secant = x + (target - y) * (x - last_x) / (y - last_y)
        is_safe = (low < secant) & (secant < high) & (step < _TRUSTED_STEPS or step % 2 == 0)
        x, last_x, last_y = np.where(is_safe, secant, (low + high) / 2), x, y
        if not is_open.all():
            state = np.array([x, last_x, last_y, low, high, target, *known])
            rows, (x, last_x, last_y, low, high, target, *known) = rows[is_open], state[:, is_open]
    return found
