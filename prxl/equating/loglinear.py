"""Log-linear presmoothing: the log of each proportion is a polynomial in the score.

The maximum-likelihood fit of degree d keeps the first d moments. With an anchor test, the
polynomial is in the total and the anchor score together, over their possible pairs.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.linalg import LinAlgError

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError
from prxl.equating.joint import Joint
from prxl.equating.moments import mean_and_sd, shares

DEGREES_TRIED = range(1, 11)
_MAX_ITERATIONS, _MAX_HALVINGS = 500, 200
# A log likelihood may seem to fall by this much when it has not.
_ROUNDING = 1e-13
# A Newton step leaves an error of about its own square, which after this one is under 1e-8.
_LAST_STEP = 1e-4
# Fitted proportions stay above e to this power, so that no score becomes an empty one.
_FLOOR = -660.0
# A joint fit keeps four moments of each score, and the cross-moments of their first two powers.
JOINT_DEGREE, CROSS_DEGREE = 4, 2
MAX_JOINT_CELLS = 40_000
# A resample starts at a chi-square of about 12 from its fit. Newton's method converges so fast
# that after a step this small, the rest would not show in a standard error.
_LAST_CHI_SQUARE = 0.1


class FitSummary(NamedTuple):
    """How well one degree fits. `deviance` is the likelihood-ratio chi-square, on `df`."""

    degree: int
    deviance: float
    df: int
    aic: float


def fit(counts: Array, degree: int, form: str) -> Array:
    """The fitted proportions for each row of counts."""
    return _proportions(_log_shares(counts, degree, form))


def _proportions(logs: Array, out: Array | None = None) -> Array:
    """Fitted proportions from their logs."""
    return np.exp(np.maximum(logs, _FLOOR, out=out), out=out)


def compare(counts: Array, form: str) -> list[FitSummary]:
    """Fit each degree in turn to one form's counts, until one cannot be fitted."""
    seen = counts > 0
    summaries: list[FitSummary] = []
    for degree in DEGREES_TRIED:
        try:
            fitted = _log_shares(counts[None], degree, form)[0]
        except OutOfRangeError:
            if not summaries:
                raise
            break
        deviance = max(2 * float(counts[seen] @ (np.log(shares(counts[seen])) - fitted[seen])), 0)
        parameters = degree + 1
        summaries.append(
            FitSummary(degree, deviance, len(counts) - parameters, deviance + 2 * parameters)
        )
    return summaries


def _highest_degree(counts: Array) -> int:
    """The highest degree that has a fit in every row.

    There is none if a polynomial of that degree is zero at the observed scores and positive at the
    rest. That takes a root for each observed score, and one more for an inner run of odd length.
    """
    seen = counts > 0
    size = seen.shape[1]
    if seen.all():
        return size - 1
    points = np.arange(size)
    last_empty = np.maximum.accumulate(np.where(seen, -1, points), axis=1)[:, :-1]
    ends_odd_run = ~seen[:, 1:] & (last_empty >= 0) & ((points[:-1] - last_empty) % 2 == 1)
    return int((seen.sum(axis=1) + ends_odd_run.sum(axis=1)).min()) - 1


def _log_shares(counts: Array, degree: int, form: str) -> Array:
    if degree > _highest_degree(counts):
        raise OutOfRangeError(
            f"Form {form} has too few distinct scores for a loglinear fit of degree {degree}: "
            "use a lower degree, or no smoothing."
        )
    observed = shares(counts)
    step = partial(regress, degree=degree)
    # Weighted least squares on the logs gives a close start.
    padded = shares(observed + 0.003 / observed.shape[1])
    with np.errstate(all="ignore"):
        start = step(padded * np.log(padded), padded)
    try:
        return _maximise(observed, start, step)
    except LinAlgError:
        raise OutOfRangeError(
            f"The loglinear fit of degree {degree} to form {form} does not converge: use a lower "
            "degree."
        ) from None


@np.errstate(all="ignore")
def _maximise(observed: Array, start: Array, step: Callable[[Array, Array], Array]) -> Array:
    """The logs of the likeliest proportions, by Newton's method. LinAlgError if a row has none.

    `step` is the model's weighted regression, and `start` is any set of logs that it includes.
    """
    finished, active, logs = np.empty_like(observed), np.arange(len(observed)), _normalised(start)
    for _ in range(_MAX_ITERATIONS):
        fitted = np.exp(logs)
        newton = step(observed - fitted, fitted)
        is_done = ((abs(newton) < _LAST_STEP) | (np.fmax(logs, logs + newton) < _FLOOR)).all(axis=1)
        logs = _climb(observed, logs, newton)
        if is_done.any():
            finished[active[is_done]] = logs[is_done]
            if is_done.all():
                return finished
            active, observed, logs = active[~is_done], observed[~is_done], logs[~is_done]
    raise LinAlgError


def regress(weighted: Array, weights: Array, degree: int) -> Array:
    """The least-squares polynomial through weighted / weights, less its constant, in each row.

    It is a sum of polynomials that are orthogonal under the weights. So nothing needs solving, and
    data in one corner of a wide scale lose no precision.
    """
    shape = weights.shape
    # A single row then has plain numbers for its sums, which halves the time.
    weighted, weights = weighted.squeeze(), weights.squeeze()
    dot: Callable[[Array, Array], Array] = np.ndarray.dot if weights.ndim == 1 else _dot
    points = np.arange(shape[1]) * (4 / shape[1])
    current = points - dot(weights, points)
    previous: Array | float = 1.0
    total = np.zeros_like(current)
    for order in range(1, degree + 1):
        moment = weights * current
        norm = dot(moment, current)
        scaled = current / norm
        total += dot(weighted, current) * scaled
        if order < degree:
            centred = points - dot(moment, points * scaled)
            previous, current = scaled, centred * current - norm * previous
    return total.reshape(shape)


def _climb(observed: Array, logs: Array, step: Array) -> Array:
    """Take the step, halved in each row until the likelihood does not fall."""
    for _ in range(_MAX_HALVINGS):
        trial = _normalised(logs + step)
        falls = _dot(observed, trial - logs) < -_ROUNDING
        if not falls.any():
            break
        step = np.where(falls, step / 2, step)
    return trial


def _normalised(logs: Array) -> Array:
    logs = logs - logs.max(axis=1, keepdims=True)
    return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))


def _dot(left: Array, right: Array) -> Array:
    return np.vecdot(left, right)[:, None]


def fit_joint(observed: Joint, form: str) -> Joint:
    """The fitted weights in every possible cell, for each row of counts."""
    if (cells := observed.total.size * observed.anchor.scale.size) > MAX_JOINT_CELLS:
        raise OutOfRangeError(
            f"Form {form}'s totals and anchor scores make {cells:,} pairs, and the limit for "
            f"smoothing is {MAX_JOINT_CELLS:,}: round them to a coarser step."
        )
    for margin in (observed.total_counts, observed.anchor_counts):
        if _highest_degree(margin) < np.clip(margin.shape[1] - 1, 1, JOINT_DEGREE):
            raise OutOfRangeError(
                f"Form {form} has too few distinct totals or anchor scores for a loglinear fit: "
                "use no smoothing."
            )
    sample = observed.drawn_from or observed
    model = _model_of(sample)
    try:
        return replace(model.joint, counts=model.weights(observed), drawn_from=sample)
    except LinAlgError:
        raise OutOfRangeError(
            f"The loglinear fit to form {form} and its anchor does not converge: use no smoothing."
        ) from None


def regress_joint(weighted: Array, fitted: Joint) -> Array:
    """`regress`, for a table that `fit_joint` gave."""
    return _model_of(fitted.drawn_from).regress(weighted, fitted.counts)


# A report smooths the same two tables, and the same resamples of them, for several methods.
@lru_cache(maxsize=2)
def _model_of(sample: Joint) -> "_JointModel":
    return _JointModel(sample.on_possible_cells())


class _JointModel:
    """The model's terms in each possible cell of one sample's table."""

    def __init__(self, joint: Joint) -> None:
        self.joint, weights = joint, shares(joint.counts[0])
        points = np.array([joint.total_points, joint.anchor_points], dtype=float)
        means, sds = mean_and_sd(points, weights)
        total, anchor = (points - means) / sds
        # The log of a normal surface, which the model includes.
        self._bell = -(total**2 + anchor**2) / 2
        powers, crossed = range(1, JOINT_DEGREE + 1), range(1, CROSS_DEGREE + 1)
        terms = np.column_stack(
            [scores**power for scores in (total, anchor) for power in powers]
            + [total**first * anchor**second for first in crossed for second in crossed]
        )
        # Orthogonal terms keep the equations well conditioned. A short anchor has fewer of them.
        padded = shares(weights + 1e-3 / len(weights))
        terms -= padded @ terms
        sizes, directions = _principal_axes(terms, padded, least=1e-11)
        self._terms = np.asfortranarray(terms @ (directions.T / sizes))
        self._seen_terms = self._terms[weights > 0]
        self._rows, self._columns = np.triu_indices(self._terms.shape[1])
        # Half of the terms' products are mixes of the rest, and a bootstrap is mostly their sums.
        products = self._terms[:, self._rows] * self._terms[:, self._columns]
        self._mixes = _principal_axes(products, padded, least=1e-14)[1]
        self._products = (self._mixes @ products.T).T
        # Resamples' fits are kept as coefficients, since their cells would fill the memory.
        self._shifts: WeakKeyDictionary[Joint, Array] = WeakKeyDictionary()

    def weights(self, observed: Joint) -> Array:
        """Each cell's fitted weight in the sample itself, or in each of some resamples of it."""
        if not observed.drawn_from:
            return _proportions(self._logs)
        if observed in self._shifts:
            return self._shifted(self._shifts[observed])
        self._shifts[observed], weights = self._refit(observed)
        return weights

    def regress(self, weighted: Array, weights: Array) -> Array:
        """The least-squares surface through weighted / weights, less its constant, in each row."""
        means, covariances = self._moments(weights)
        right = weighted @ self._terms - weighted.sum(axis=1, keepdims=True) * means
        slopes = np.linalg.solve(covariances, right[:, :, None])[:, :, 0]
        return slopes @ self._terms.T - (slopes * means).sum(axis=1, keepdims=True)

    @cached_property
    def _logs(self) -> Array:
        return _maximise(shares(self.joint.counts), self._bell[None], self.regress)

    @cached_property
    def _own_moments(self) -> tuple[Array, Array]:
        return self._moments(np.exp(self._logs))

    def _moments(self, weights: Array) -> tuple[Array, Array]:
        """The terms' means and covariances, under each row of weights."""
        totals, size = weights.sum(axis=1, keepdims=True), self._terms.shape[1]
        means = weights @ self._terms / totals
        squares = np.empty((len(weights), size, size))
        squares[:, self._rows, self._columns] = triangle = (
            weights @ self._products @ self._mixes / totals
        )
        squares[:, self._columns, self._rows] = triangle
        return means, squares - means[:, :, None] * means[:, None]

    def _shifted(self, shifts: Array) -> Array:
        """Each cell's weight, for each row of changes to the coefficients."""
        # In place, since making arrays of this size takes longer than filling them.
        weights = shifts @ self._terms.T
        weights += self._logs
        return _proportions(weights, out=weights)

    @np.errstate(all="ignore")
    def _refit(self, resamples: Joint) -> tuple[Array, Array]:
        """How far each resample's coefficients are from the sample's, and its cells' weights.

        This is Newton's method, on a dozen coefficients and not on thousands of cells.
        """
        wanted = shares(resamples.counts) @ self._seen_terms
        shifts, likelihoods = np.zeros_like(wanted), np.zeros(len(wanted))
        finished = np.empty((len(wanted), len(self._terms)))
        active, (means, covariances) = np.arange(len(wanted)), self._own_moments
        for _ in range(_MAX_ITERATIONS):
            gaps = wanted[active] - means
            steps = np.linalg.solve(covariances, gaps[:, :, None])[:, :, 0]
            is_done = np.vecdot(gaps, steps) * resamples.anchor.total < _LAST_CHI_SQUARE
            for _ in range(_MAX_HALVINGS):
                trial = shifts[active] + steps
                weights = self._shifted(trial)
                found = np.vecdot(wanted[active], trial) - np.log(weights.sum(axis=1))
                if not (falls := found < likelihoods[active] - _ROUNDING).any():
                    break
                steps[falls] /= 2
            shifts[active], likelihoods[active] = trial, found
            finished[active[is_done]] = weights[is_done]
            if is_done.all():
                return shifts, finished
            active, (means, covariances) = active[~is_done], self._moments(weights[~is_done])
        raise LinAlgError


def _principal_axes(columns: Array, weights: Array, least: float) -> tuple[Array, Array]:
    """The sizes and directions of some columns' spread, down to a share of the greatest."""
    triangle = np.linalg.qr(np.sqrt(weights)[:, None] * columns, "r")
    _, sizes, directions = np.linalg.svd(triangle, full_matrices=False)
    is_distinct = sizes > least * sizes[0]
    return sizes[is_distinct], directions[is_distinct]
