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
# Each variable gets this much variance of its own. Plackett's integral would miscount where
# collinear ones' cuts meet in a point, as those of two tests and their raw mean do.
_OWN_VARIANCE = 1e-11
# A limit that every normal variable is under.
_CERTAIN = 40.0
# A chance or a correlation under this is left out. When sampling, so is a chance under the second.
_NEGLIGIBLE, _NEGLIGIBLE_SAMPLED = 1e-9, 2e-5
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


def pattern_chance(passes: Truths, margins: Array, covariance: Array) -> Array:
    """The chance that normal variables pass 0 in a pattern that the truth table `passes` marks.

    margins: The variables' means, with an axis for the variables and one for the cases.
    covariance: Their covariances, with a last axis for the cases, which may be of length 1.

    >>> either = np.array([[False, True], [True, True]])
    >>> pattern_chance(either, np.zeros((2, 1)), np.array([[[1], [0.5]], [[0.5], [1]]])).round(4)
    array([0.6667])
    """
    table = passes.astype(float)[..., np.newaxis]
    return _without_twins(table, *_standardised(margins, covariance)).clip(0, 1)


def chance_given(passes: Truths, margins: Array, covariance: Array) -> Array:
    """`pattern_chance` of the last variables, given that all those before them pass.

    It is NaN where that is all but impossible. `covariance` is the same for every case, and no
    variable's pass may count against the pattern.
    """
    limits, correlations = _standardised(margins, covariance[..., np.newaxis])
    given, is_sampled = len(limits) - passes.ndim, len(limits) > _MOST_EXACT
    condition, share = all_pass(given), np.ones(limits.shape[1])
    if given:
        share = _in_blocks(condition, limits[:given], correlations[:given, :given])
        share[share < LEAST_SHARE] = np.nan
    # Most students are so far from the cuts that the pattern is settled, and needs no integral.
    reach = -ndtri(share * (_NEGLIGIBLE_SAMPLED if is_sampled else _NEGLIGIBLE))
    surely, perhaps = (passes[tuple((limits[given:] > end).astype(int))] for end in (reach, -reach))
    chances = np.where(np.isnan(share), np.nan, surely)
    together, left = np.multiply.outer(condition, passes), np.flatnonzero(surely != perhaps)
    if is_sampled and left.size:
        chances[left] = _sampled(together, condition, limits[:, left], correlations[..., 0])
        left = left[np.isnan(chances[left])]
    if left.size:
        chances[left] = _in_blocks(together, limits[:, left], correlations) / share[left]
    return np.minimum(chances, 1)


def _in_blocks(passes: Truths, limits: Array, correlations: Array) -> Array:
    """`pattern_chance` for any number of cases that share their correlations."""
    step = _at_once(_CASES_AT_ONCE, len(limits))
    blocks = (limits[:, start : start + step] for start in range(0, limits.shape[1], step))
    return np.concatenate([pattern_chance(passes, block, correlations) for block in blocks])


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


def _without_twins(table: Array, limits: Array, correlations: Array) -> Array:
    """Two variables that are really one are a step at the easier limit, and one at the harder."""
    ones, others = np.nonzero(correlations.min(axis=-1) > 1 - _NOTHING)
    if (ones == others).all():
        own = _OWN_VARIANCE * np.eye(len(limits))[..., np.newaxis]
        return _expected(table, limits, (1 - _OWN_VARIANCE) * correlations + own)
    pair = [ones[ones < others][0], others[ones < others][0]]
    (neither, other_only), (one_only, both) = np.moveaxis(table, pair, (0, 1))
    between = np.where(limits[pair[0]] < limits[pair[1]], other_only, one_only)
    rest = [at for at in range(len(limits)) if at not in pair]
    correlations = correlations[np.ix_([pair[0], *rest], [pair[0], *rest])]

    def step(limit: Array, before: Array, after: Array) -> Array:
        table = np.array(np.broadcast_arrays(before, after))
        return _without_twins(table, np.array([limit, *limits[rest]]), correlations)

    harder, easier = np.sort(limits[pair], axis=0)
    return step(easier, neither, between) + step(harder, np.zeros(1), both - between)


def _expected(table: Array, limits: Array, correlations: Array) -> Array:
    """The table's mean."""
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
    total = _expected(apart, limits[others], correlations[others][:, others])
    path, step = _path(closeness), _at_once(_PAIRS_AT_ONCE // limits[0].size, len(limits))
    # Given a test's true score, its reported one is linked to nothing.
    links = abs(correlations[first, others]).reshape(len(others), -1).max(axis=1)
    linked = np.flatnonzero(links > _NEGLIGIBLE)
    for places in (linked[start : start + step] for start in range(0, len(linked), step)):
        total = total + _gain(effect, limits, correlations, first, places, path)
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
    # The rest of the variables, given that both of the pair are at their limits.
    on_second = correlations[rest, second][:, np.newaxis]
    on_surprise = (shares * correlations[rest, first][:, np.newaxis] - r * on_second) / spread
    margins = limits[rest][:, np.newaxis] - on_second * limits[second] - on_surprise * surprise
    covariance = correlations[rest[:, np.newaxis], rest][:, :, np.newaxis]
    for loadings in (on_second, on_surprise):
        covariance = covariance - loadings * loadings[:, np.newaxis]
    joint = np.stack([_effect(effect, at) for at in places], axis=len(rest))
    inner = _expected(np.expand_dims(joint, len(rest)), *_standardised(margins, covariance))
    return (weights * correlations[first, second] * density * inner).sum(axis=(0, 1))


def _sampled(together: Truths, condition: Truths, limits: Array, correlations: Array) -> Array:
    """The ratio of two truth tables' chances, as exact as is promised.

    This is Genz's method (1992). Its points are fixed, so a case's answer never changes. It is NaN
    if it does not settle, as where the scores all but contradict each other.
    """
    size, cases = limits.shape
    # Variables that are collinear need a little variance of their own, to be drawn in turn.
    lift = 1e-9 - min(np.linalg.eigvalsh(correlations)[0], 0)
    factor = np.linalg.cholesky(correlations + lift * np.eye(size)).astype(float)
    sums, ratios = np.zeros((2, cases, _COPIES)), np.full(cases, np.nan)
    unsettled, start, stop = np.arange(cases), 0, _FIRST_POINTS
    while unsettled.size and stop <= _MOST_POINTS:
        # Folded, the integrand is periodic, which is what such points integrate best.
        points = abs(2 * ((_SHIFTS + _STEPS * np.arange(start, stop)) % 1) - 1)
        step = max(_POINTS_AT_ONCE // points[0].size, 1)
        for rows in np.split(unsettled, range(step, unsettled.size, step)):
            for total, table in zip(sums, (together, condition), strict=True):
                chances = _at_points(table, limits[: table.ndim, rows, None, None], factor, points)
                total[rows] += (stop - start) * chances.mean(axis=-1)
        both, share = sums[:, unsettled] / (sums[1, unsettled].mean(axis=1, keepdims=True) + _TINY)
        ratio = both.mean(axis=1)
        scatter = (both - share * ratio[:, np.newaxis]).std(axis=1, ddof=1)
        is_settled = scatter <= _STANDARD_ERROR * np.sqrt(_COPIES)
        ratios[unsettled[is_settled]] = ratio[is_settled]
        unsettled, start, stop = unsettled[~is_settled], stop, 2 * stop
    return ratios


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
