"""The one model of a group's true scores, and what it then says of each student.

It is a normal curve, bent by small bumps as far as the group's own results bear them out (after
Efron's g-modelling, 2016). Any likelihood will do, on any scale.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import TypeAlias

import numpy as np
from scipy.special import expit, softmax

from prxl.accuracy.standing import Standing
from prxl.core.arrays import Array
from prxl.core.quadrature import gauss_legendre

# From a row of true scores to a row for each result. A constant may be added to any row.
LogLikelihood: TypeAlias = Callable[[Array], Array]

NODES = 192
# Chances at which a student's quantiles stand for their whole posterior.
EVEN_SHARES = (np.arange(256) + 0.5) / 256
# In the group's SDs: where the prior is fitted, and where it is then tabulated.
_FITTED, _TABULATED = np.linspace(-6, 6, 81), np.linspace(-6, 6, 601)
_BUMPS, _BUMP_WIDTH = np.linspace(-4, 4, 17), 0.5
# The precision of each coefficient's own prior: the shift, the stretch, and then the bumps. There
# is a row for each stiffness, since two humps need a supple curve, and a normal group a stiff one.
# The last is rigid, and serves only to weigh the rest against a normal curve.
_PENALTIES = np.array([[1, 2, *[stiff] * _BUMPS.size] for stiff in (0.5, 1, 2, 4, 8, 16, 1e6)])
# A few students come from a far wider curve, so a real outlier is not dragged back to the rest.
STRAY_SHARE, STRAY_SPREAD = 0.001, 3
_MOST_STEPS, _CLOSE_ENOUGH = 50, 1e-3
_SPREADS = 96
# A larger group counts as this many students, or the prior would bend to the likelihood's own
# small faults.
MOST_COUNTED = 1000
_BALANCING_ROUNDS = 30
# Its columns of signs have a mean of 0 and a unit covariance exactly, as random draws would not.
_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5)


def middles(edges: Array) -> Array:
    """The middle of each cell between some edges, along their last axis."""
    return (edges[..., 1:] + edges[..., :-1]) / 2


def _terms(u: Array) -> Array:
    inside = u.clip(_BUMPS[0], _BUMPS[-1])
    bumps = np.exp(-(((u[:, None] - _BUMPS) / _BUMP_WIDTH) ** 2) / 2)
    return np.column_stack([inside, inside**2 / 2, bumps])


def _log_base(u: Array) -> Array:
    strays = np.log(STRAY_SHARE / STRAY_SPREAD) - (u / STRAY_SPREAD) ** 2 / 2
    return np.log1p(np.exp(-(u**2) / 2 - strays)) + strays


_FITTED_TERMS, _TABULATED_TERMS = _terms(_FITTED), _terms(_TABULATED)


@dataclass(frozen=True, eq=False)
class Prior:
    """A distribution of true scores: normal, unless it has a fitted `bend` to its log density.

    `doubt` is the covariance of that bend's coefficients, and `bent_chance` the chance that the
    group has any bend, from even odds.
    """

    centre: float = 0.0
    spread: float = 1.0
    bend: Array | None = field(default=None, repr=False)
    doubt: Array = field(default_factory=lambda: np.eye(0), repr=False)
    bent_chance: float = 0.0

    @classmethod
    def fit(
        cls, results: Standing, students: Array, likelihood: LogLikelihood | None = None
    ) -> "Prior":
        """Fit to some results, which so many `students` have each.

        With another `likelihood` than their own, the results need only be roughly right.
        """
        centre, spread = _normal_fit(results.points, results.error, students)
        logs = (likelihood or results.log_likelihood)(centre + spread * _FITTED)
        counted = students * min(1, MOST_COUNTED / students.sum())
        coefficients, doubt, bent_chance = _best_coefficients(softmax(logs, axis=1), counted)
        return cls(centre, spread, _TABULATED_TERMS @ coefficients, doubt, bent_chance)

    def log_density(self, true: Array) -> Array:
        """Up to a constant."""
        u = (true - self.centre) / self.spread
        if self.bend is None:
            return -(u**2) / 2
        return _log_base(u) + np.interp(u, _TABULATED, self.bend)

    def rivals(self, true: Array) -> Array:
        """Log densities, a row for each, that differ from the fitted one as far as is in doubt."""
        signs = _HADAMARD[:, 1 : len(self.doubt) + 1]
        terms = _terms((true - self.centre) / self.spread)
        shifts = signs @ np.linalg.cholesky(self.doubt).T @ terms.T
        return self.log_density(true) + np.vstack([shifts, -shifts])

    def on_grid(self) -> tuple[Array, Array]:
        """Evenly spaced true scores, and the group's share at each."""
        true = self.centre + self.spread * _FITTED
        return true, softmax(self.log_density(true))

    def chance_over(self, likelihood: LogLikelihood, cut: Array) -> Array:
        """The chance that each result's true score is over its cut, from a column of those."""
        points, weights = gauss_legendre(NODES)
        cut = cut[:1] if (cut == cut[0]).all() else cut
        sides = np.array([-1, 1])
        # Each side has its own nodes. They crowd towards the cut, as a narrow posterior needs.
        reach = np.maximum(9 * self.spread + sides * (self.centre - cut), 3 * self.spread)
        true = cut + ((sides * reach)[:, :, None] * points).reshape(len(cut), -1)
        logs = likelihood(true) + self.log_density(true)
        density = np.exp(logs - logs.max(axis=1, keepdims=True))
        under, over = (reach * (density.reshape(-1, 2, NODES) @ weights)).T
        return over / (under + over)

    def quantiles(self, results: Standing, shares: Array) -> Array:
        """A row for each result: the true scores that it is under with each of some chances."""
        points, error = results.points, results.error
        kelley = points + (self.centre - points) * error**2 / (error**2 + self.spread**2)
        limits = self.centre + self.spread * _FITTED[[0, -1]]
        ends = np.array([points, kelley, *np.clip([results.low, results.high], *limits)])
        edges = np.linspace(ends.min(0) - 5 * error, ends.max(0) + 5 * error, 129, axis=1)
        true = middles(edges)
        masses = softmax(results.log_likelihood(true) + self.log_density(true), axis=1)
        return quantiles_in_cells(np.fmax(masses, 0), edges, shares)


def quantiles_in_cells(masses: Array, edges: Array, shares: Array) -> Array:
    """Where each row of `masses`, spread evenly between its `edges`, adds up to some shares."""
    # Each row's cumulative chances start past the last row's, so one search serves them all.
    starts = 2 * np.arange(len(masses))[:, None]
    upto = starts + np.hstack([0 * starts, masses.cumsum(axis=1)])
    return np.interp(starts + shares, upto.ravel(), np.broadcast_to(edges, upto.shape).ravel())


def balanced(likelihood: LogLikelihood, of_scores: LogLikelihood, shares: Array) -> LogLikelihood:
    """A likelihood for the norms' z, scaled so that every true score's chances add up to 1.

    One that is only right up to a factor for each score would find too few students at a floor or
    a ceiling. `of_scores` is the same one for all the scores, which have these `shares` of the
    norms.
    """
    chances, nation = softmax(of_scores(_FITTED), axis=1), softmax(-(_FITTED**2) / 2)
    totals = np.ones(_FITTED.size)
    for _ in range(_BALANCING_ROUNDS):
        totals = (shares / (chances @ (nation / totals)) @ chances).clip(np.finfo(float).tiny)
    return lambda true: likelihood(true) - np.interp(true, _FITTED, np.log(totals))


def _normal_fit(scores: Array, sems: Array, students: Array) -> tuple[float, float]:
    """The true scores' mean and SD, at the posterior median of that SD.

    Taking the error variance from the observed one would often leave none in a small, even group.
    """
    mean = np.average(scores, weights=students)
    sd = np.sqrt(np.average((scores - mean) ** 2, weights=students))
    sds = np.linspace(0, 2 * sd + sems.mean(), _SPREADS + 1)[1:, None]
    variances = sds**2 + sems**2
    weights = students / variances
    means = (weights @ scores / weights.sum(axis=1))[:, None]
    misfit = (weights * (scores - means) ** 2).sum(axis=1) + np.log(variances) @ students
    misfit += np.log(weights.sum(axis=1))
    chances = np.exp((misfit.min() - misfit) / 2)
    upto = (chances.cumsum() - chances / 2) / chances.sum()
    true_mean, true_sd = (np.interp(0.5, upto, each[:, 0]) for each in (means, sds))
    return float(true_mean), float(true_sd)


def _best_coefficients(likelihood: Array, students: Array) -> tuple[Array, Array, float]:
    """Their mean and covariance over the stiffnesses, and the chance that the curve is not rigid.

    Newton's method finds the supplest fit, and the rest follow by Laplace's approximation there.
    """
    base, penalty = _log_base(_FITTED), _PENALTIES[0]

    def tried(coefficients: Array) -> tuple[float, Array, Array]:
        logs = base + _FITTED_TERMS @ coefficients
        prior = np.exp(logs - logs.max())
        prior /= prior.sum()
        marginal = likelihood @ prior
        return students @ np.log(marginal) - penalty @ coefficients**2 / 2, prior, marginal

    coefficients = np.zeros(penalty.size)
    best, prior, marginal = tried(coefficients)
    for _ in range(_MOST_STEPS):
        centred = _FITTED_TERMS - prior @ _FITTED_TERMS
        slopes = likelihood @ (prior[:, None] * centred) / marginal[:, None]
        gradient = students @ slopes - penalty * coefficients
        information = (slopes.T * students) @ slopes
        # The rest of the curvature is kept only where it is positive, so that every step climbs.
        unfilled = prior * (students.sum() - students / marginal @ likelihood)
        curvature = information + (centred.T * unfilled.clip(0)) @ centred + np.diag(penalty)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < _CLOSE_ENOUGH:
            break
        while (found := tried(coefficients + step))[0] < best:
            step /= 2
        coefficients, (best, prior, marginal) = coefficients + step, found
    curvatures = information + _PENALTIES[..., None] * np.eye(penalty.size)
    pull = curvatures[0] @ coefficients
    covariances = np.linalg.inv(curvatures)
    fits = covariances @ pull
    evidence = fits @ pull - np.linalg.slogdet(curvatures)[1] + np.log(_PENALTIES).sum(axis=1)
    weights = softmax(evidence[:-1] / 2)
    log_odds = np.logaddexp.reduce((evidence[:-1] - evidence[-1]) / 2) - np.log(weights.size)
    return weights @ fits[:-1], np.tensordot(weights, covariances[:-1], 1), float(expit(log_odds))
