"""The chance of any pattern of passes among correlated normal variables.

Plackett's identity (1954) gives the rate at which a normal orthant changes with a correlation. It
holds just as well for the mean of any function of which variables pass, so a rule with brackets
costs no more than a single orthant.

The function is held as a table: `table[1, 0, 1]` is its value where the first and the third pass.
Each array's leading axes run over the variables, and its last over the cases. The rest broadcast.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from prxl.core.arrays import Array
from prxl.core.bivariate import both_below
from prxl.core.quadrature import gauss_legendre

Truths = NDArray[np.bool_]

# Under this a share is too near rounding error to divide by.
LEAST_SHARE = 1e-9
# A variance below this is rounding error, and so is a correlation's shortfall from 1.
_NOTHING = 1e-13
# A variable with no variance passes if it is at its cut, give or take rounding.
_AT_THE_CUT = 1e-9
# A limit that every normal variable is under, and a part of a result that is left out.
_CERTAIN, _NEGLIGIBLE = 40.0, 1e-10
# Against far finer rules, these nodes are within 1e-7, even where the variables are collinear.
_FEWEST_NODES, _MOST_NODES, _CROWDING = 4, 32, 4
# Enough values to spread NumPy's overhead, and few enough to stay in the processor's cache.
_CASES_AT_ONCE, _PAIRS_AT_ONCE, _POINTS_AT_ONCE = 8_192, 128, 16_384
# Every two more variables make Plackett's integral some fifty times the work.
_MOST_EXACT = 5
# Beyond that, copies of one even spread of points are shifted apart, and their scatter shows the
# error. The points double until the standard error is an eighth of the .002 that is promised.
_COPIES, _FIRST_POINTS, _MOST_POINTS, _STANDARD_ERROR = 8, 64, 8_192, 0.00025
_STEPS = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29]).reshape(-1, 1, 1)
_SHIFTS = np.random.default_rng(0).random((len(_STEPS), _COPIES, 1))
_TINY = 1e-300


def pattern_chance(
    passes: Truths, margins: Array, covariance: Array, scale: Array | float = 1.0
) -> Array:
    """The chance that normal variables pass 0 in a pattern that the truth table `passes` marks.

    margins: The variables' means, with an axis for the variables and one for the cases.
    covariance: Their covariances, with a last axis for the cases, which may be of length 1.
    scale: What each result will be divided by, which says how small a term may be left out.

    >>> either = np.array([[False, True], [True, True]])
    >>> pattern_chance(either, np.zeros((2, 1)), np.array([[[1], [0.5]], [[0.5], [1]]])).round(4)
    array([0.6667])
    """
    table, stakes = passes.astype(float)[..., np.newaxis], np.ones(margins.shape[1]) / scale
    return _without_twins(table, *_standardised(margins, covariance), stakes).clip(0, 1)


def chance_given(passes: Truths, margins: Array, covariance: Array) -> Array:
    """`pattern_chance` of the last variables, given that all those before them pass.

    It is NaN where that is all but impossible. `covariance` is the same for every case.
    """
    given, covariance = len(margins) - passes.ndim, covariance[..., np.newaxis]
    condition = all_pass(given)
    together = np.multiply.outer(condition, passes)
    both, share = np.full(margins.shape[1], np.nan), np.ones(margins.shape[1])
    if len(margins) > _MOST_EXACT:
        both, share = _sampled(together, condition, *_standardised(margins, covariance))
    left = np.flatnonzero(np.isnan(both))
    step = _at_once(_CASES_AT_ONCE, len(margins))
    for start in range(0, len(left), step):
        cases = left[start : start + step]
        if given:
            known = margins[:given, cases], covariance[:given, :given]
            share[cases] = pattern_chance(condition, *known, LEAST_SHARE)
        scale = np.maximum(share[cases], LEAST_SHARE)
        both[cases] = pattern_chance(together, margins[:, cases], covariance, scale)
    return np.minimum(both / np.where(share < LEAST_SHARE, np.nan, share), 1)


def all_pass(variables: int) -> Truths:
    """The truth table of an orthant."""
    table = np.zeros((2,) * variables, dtype=bool)
    table.flat[-1] = True
    return table


def _at_once(most: int, variables: int) -> int:
    """How many integrals to do together. Every two more variables multiply the nodes of each."""
    return max(most // 8 ** max((variables - 3) // 2, 0), 1)


def _standardised(margins: Array, covariance: Array) -> tuple[Array, Array]:
    """The limits that standard normal variables must be under to pass, and their correlations."""
    diagonal = (np.arange(len(margins)),) * 2
    variances = covariance[diagonal]
    is_fixed = variances < _NOTHING
    scale = ~is_fixed / np.sqrt(np.maximum(variances, _NOTHING))
    correlations = (covariance * scale * scale[:, np.newaxis]).clip(-1, 1)
    correlations[diagonal] = 1
    limits = margins * scale
    if is_fixed.any():
        limits = np.where(is_fixed, _CERTAIN * np.sign(margins + _AT_THE_CUT), limits)
    return limits, correlations


def _without_twins(table: Array, limits: Array, correlations: Array, stakes: Array) -> Array:
    """Two variables that are really one are a step at the easier limit, and one at the harder."""
    ones, others = np.nonzero(correlations.min(axis=-1) > 1 - _NOTHING)
    if (ones == others).all():
        return _expected(table, limits, correlations, stakes)
    pair = [ones[ones < others][0], others[ones < others][0]]
    (neither, other_only), (one_only, both) = np.moveaxis(table, pair, (0, 1))
    between = np.where(limits[pair[0]] < limits[pair[1]], other_only, one_only)
    rest = [at for at in range(len(limits)) if at not in pair]
    correlations = correlations[np.ix_([pair[0], *rest], [pair[0], *rest])]

    def step(limit: Array, before: Array, after: Array) -> Array:
        table = np.array(np.broadcast_arrays(before, after))
        return _without_twins(table, np.array([limit, *limits[rest]]), correlations, stakes)

    harder, easier = np.sort(limits[pair], axis=0)
    return step(easier, neither, between) + step(harder, np.zeros(1), both - between)


def _expected(table: Array, limits: Array, correlations: Array, stakes: Array) -> Array:
    """The table's mean. `stakes` are what each mean will be multiplied by, in the end."""
    if len(limits) == 1:
        return table[0] + (table[1] - table[0]) * ndtr(limits[0])
    if len(limits) == 2:
        (neither, second_only), (first_only, both) = table
        together = both_below(limits[0], limits[1], correlations[0, 1])
        total = neither + (both - first_only - second_only + neither) * together
        for alone, limit in ((first_only - neither, limits[0]), (second_only - neither, limits[1])):
            if alone.any():
                total = total + alone * ndtr(limit)
        return total
    # One variable starts independent of the others, and then takes on its correlations.
    first, closeness = _loosest(correlations)
    others = _others(len(limits))[first]
    effect = _effect(table, first)
    apart = table.take(0, first) + effect * ndtr(limits[first])
    total = _expected(apart, limits[others], correlations[others][:, others], stakes)
    path, step = _path(closeness), _at_once(_PAIRS_AT_ONCE // limits[0].size, len(limits))
    for start in range(0, len(others), step):
        places = np.arange(len(others))[start : start + step]
        total = total + _gain(effect, limits, correlations, stakes, first, places, path)
    return total


def _effect(table: Array, variable: int) -> Array:
    """What one variable's pass adds, as a table over the others."""
    return np.subtract(table.take(1, variable), table.take(0, variable))


@cache
def _others(variables: int) -> NDArray[np.intp]:
    """A row for each variable, which lists the others."""
    return np.array([np.delete(np.arange(variables), at) for at in range(variables)])


def _loosest(correlations: Array) -> tuple[int, Array]:
    """The variable that the others predict least well, and its multiple correlation with them."""
    size = len(correlations)
    # A little more variance lets collinear variables be inverted.
    matrices = correlations.reshape(size, size, -1).T + 1e-10 * np.eye(size)
    unexplained = 1 / abs(np.linalg.inv(matrices).diagonal(axis1=1, axis2=2))
    first = int(unexplained.min(axis=0).argmax())
    closeness = np.sqrt(np.maximum(1 - unexplained[:, first], 1e-6))
    return first, closeness.reshape(correlations.shape[2:])


def _path(closeness: Array) -> tuple[Array, Array]:
    """Nodes from 0 to 1 on a new first axis, and their weights.

    The integrand is singular at 1 / closeness, so the nodes grow in number, and crowd towards 1,
    as that comes near.
    """
    nodes = math.ceil(_FEWEST_NODES - 2 * math.log(1 - closeness.max() + _NOTHING))
    rule = gauss_legendre(min(nodes, _MOST_NODES))
    points, weights = (part.reshape(-1, *[1] * closeness.ndim) for part in rule)
    width = 1 - (1 - closeness) ** (1 / _CROWDING)
    left = 1 - width * points
    slope = width * _CROWDING * left ** (_CROWDING - 1)
    return (1 - left**_CROWDING) / closeness, weights * slope / closeness


def _gain(
    effect: Array,
    limits: Array,
    correlations: Array,
    stakes: Array,
    first: int,
    places: NDArray[np.intp],
    path: tuple[Array, Array],
) -> Array:
    """Plackett's integral along the path, for the pairs of the first variable and some second ones.

    Those are at some `places` among the others, whose table has the `effect` of the first's pass.
    Two new axes run over the path's nodes and the pairs.
    """
    others = _others(len(limits))[first]
    second, rest = others[places], others[_others(len(others))[places].T]
    shares, weights = (part[:, np.newaxis] for part in path)
    r = shares * correlations[first, second]
    spread = np.sqrt((1 - r) * (1 + r))
    # What is new in the first variable, once the second is known.
    surprise = (limits[first] - r * limits[second]) / spread
    density = np.exp(-(limits[second] ** 2 + surprise**2) / 2) / (2 * np.pi * spread)
    factors = weights * correlations[first, second] * density
    stakes, gains = stakes * abs(factors), np.zeros(factors.shape[2:])
    # Most students are far from most cuts, and need no inner integral.
    counts = stakes.reshape(-1, stakes.shape[-1]).sum(axis=0) > _NEGLIGIBLE
    if not counts.any():
        return gains
    if not counts.all():
        effect, limits, correlations, stakes, shares, r, spread, surprise, factors = (
            part[..., counts] if part.shape[-1] > 1 else part
            for part in (effect, limits, correlations, stakes, shares, r, spread, surprise, factors)
        )
    # The rest of the variables, given that both of the pair are at their limits.
    on_second = correlations[rest, second][:, np.newaxis]
    on_surprise = (shares * correlations[rest, first][:, np.newaxis] - r * on_second) / spread
    margins = limits[rest][:, np.newaxis] - on_second * limits[second] - on_surprise * surprise
    covariance = correlations[rest[:, np.newaxis], rest][:, :, np.newaxis]
    for loadings in (on_second, on_surprise):
        covariance = covariance - loadings * loadings[:, np.newaxis]
    joint = np.stack([_effect(effect, at) for at in places], axis=len(rest))
    inner = _expected(np.expand_dims(joint, len(rest)), *_standardised(margins, covariance), stakes)
    gains[..., counts] = (factors * inner).sum(axis=(0, 1))
    return gains


def _sampled(together: Truths, condition: Truths, limits: Array, correlations: Array) -> Array:
    """A row of chances for each of two truth tables, whose ratio is as exact as is promised.

    This is Genz's method (1992). Its points are fixed, so a case's answer never changes. It is NaN
    if it does not settle, as where the scores all but contradict each other.
    """
    (size, cases), matrix = limits.shape, correlations[..., 0]
    # Variables that are collinear need a little variance of their own, to be drawn in turn.
    lift = _AT_THE_CUT - min(np.linalg.eigvalsh(matrix)[0], 0)
    factor = np.linalg.cholesky(matrix + lift * np.eye(size)).astype(float)
    sums, used = np.zeros((2, cases, _COPIES)), np.zeros(cases)
    unsettled, start, stop = np.arange(cases), 0, _FIRST_POINTS
    while unsettled.size and stop <= _MOST_POINTS:
        # Folded, the integrand is periodic, which is what such points integrate best.
        points = abs(2 * ((_SHIFTS + _STEPS * np.arange(start, stop)) % 1) - 1)
        step = max(_POINTS_AT_ONCE // points[0].size, 1)
        for rows in np.split(unsettled, range(step, unsettled.size, step)):
            for total, table in zip(sums, (together, condition), strict=True):
                chances = _at_points(table, limits[: table.ndim, rows, None, None], factor, points)
                total[rows] += (stop - start) * chances.mean(axis=-1)
        used[unsettled] = stop
        both, share = sums[:, unsettled] / (sums[1, unsettled].mean(axis=1, keepdims=True) + _TINY)
        scatter = (both - share * both.mean(axis=1, keepdims=True)).std(axis=1, ddof=1)
        unsettled = unsettled[scatter > _STANDARD_ERROR * np.sqrt(_COPIES)]
        start, stop = stop, 2 * stop
    used[unsettled] = np.nan
    return sums.mean(axis=2) / used


def _at_points(passes: Truths, limits: Array, factor: Array, points: Array) -> Array:
    """A pattern's chance at each point, as the first variable fails or passes, and then the rest.

    The point picks that variable's value on each side, which moves the limits of the rest.
    """
    total = np.zeros(1)
    for side, rest in zip((-1, 1), passes, strict=True):
        if rest.any():
            chance = ndtr(side * limits[0] / factor[0, 0])
            if not rest.all():
                value = side * ndtri(np.maximum(points[0] * chance, _TINY))
                moved = limits[1:] - np.multiply.outer(factor[1 : len(limits), 0], value)
                chance = chance * _at_points(rest, moved, factor[1:, 1:], points[1:])
            total = total + chance
    return total
