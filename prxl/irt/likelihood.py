"""The marginal likelihood of Rasch, 2PL and partial-credit items, maximised by Newton's method.

A candidate's posterior depends only on their booklet, and on their scores weighted by the slopes.
With equal slopes that is their total, so those who share it are worked as one row. The information
is Louis' (1982): what known abilities would give, less what is lost by not knowing them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError
from prxl.irt.groups import distinct_rows
from prxl.irt.items import Flags, Indices, Items, normalised

MAX_PARAMETERS = 2_000
_MOST_STEPS, _MOST_HALVINGS, _FIRST_NODES = 100, 30, 51
# In logits: the furthest that one step moves an item, and a step so short that the fit is done.
_LONGEST_STEP, _CONVERGED = 2, 3e-6
# In logits for a standard deviation of ability. A fit that passes these has no maximum.
_FLATTEST, _STEEPEST = 0.05, 8
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Sample:
    """Some candidates' `scores`, with 0 where an item was not given.

    booklets: A row for each set of items that some group was given. It marks those items, and then
        that group.
    booklet: Which of those each candidate had.
    counts: How many candidates got each score, on each item.
    """

    scores: Array
    booklets: Array
    booklet: Indices
    counts: Array

    @classmethod
    def of(cls, scores: Array, is_blank: Flags | None, groups: Indices, top: int) -> "Sample":
        """`groups` are counted from 0, and `top` is the highest score that an item can have."""
        is_in = groups[:, None] == np.arange(groups.max() + 1)
        if is_blank is None and is_in.shape[1] == 1:
            booklets, booklet = np.ones((1, scores.shape[1] + 1), dtype=bool), groups
        else:
            is_given = np.ones(scores.shape, dtype=bool) if is_blank is None else ~is_blank
            booklets, booklet = distinct_rows(np.hstack([is_given, is_in]))
        takers = np.bincount(booklet) @ booklets[:, : scores.shape[1]]
        counts = np.array([takers, *((scores == score).sum(axis=0) for score in range(1, top + 1))])
        counts[0] -= counts[1:].sum(axis=0)
        return cls(scores, booklets.astype(float), booklet, counts.astype(float))

    @property
    def is_given(self) -> Flags:
        """The part of `booklets` that marks the items."""
        return self.booklets[:, : self.scores.shape[1]] > 0

    @property
    def is_in(self) -> Flags:
        """The part that marks the groups."""
        return self.booklets[:, self.scores.shape[1] :] > 0

    @cached_property
    def by_total(self) -> tuple[Indices, Indices]:
        """The first candidate with each booklet and total, and which of those each is like."""
        return _pools(self.booklet, self.scores.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Model:
    """The items, and each group's normal curve, exp(c1 theta + c2 theta²), as a row of `curves`.

    The free parameters are the intercepts, slopes and coefficients that are marked, in that order.
    """

    items: Items
    curves: Array
    free_intercepts: Flags
    free_slopes: Flags
    free_curves: Flags

    @property
    def sds(self) -> Array:
        """Each group's standard deviation."""
        return (-2 * self.curves[:, 1]) ** -0.5

    @property
    def means(self) -> Array:
        """Each group's mean."""
        return self.curves[:, 0] * self.sds**2

    @cached_property
    def owners(self) -> Indices:
        """For each free parameter, the column of `Sample.booklets` that has its item or group."""
        items = self.free_intercepts.nonzero()[1], self.free_slopes.nonzero()[0]
        return np.concatenate([*items, len(self.items) + self.free_curves.nonzero()[0]])

    @cached_property
    def slope_places(self) -> slice:
        """Where the slopes are among the free parameters."""
        first = int(self.free_intercepts.sum())
        return slice(first, first + int(self.free_slopes.sum()))

    def moved(self, step: Array) -> "Model":
        """The model with `step` added to its free parameters."""
        intercepts, slopes = self.items.intercepts.copy(), self.items.slopes.copy()
        curves, places = self.curves.copy(), self.slope_places
        intercepts[self.free_intercepts] += step[: places.start]
        slopes[self.free_slopes] += step[places]
        curves[self.free_curves] += step[places.stop :]
        items = replace(self.items, intercepts=intercepts, slopes=slopes)
        return replace(self, items=items, curves=curves)


class Posterior:
    """What a model says of each candidate's ability, as `weights` on some even `nodes`.

    Candidates with one posterior share a row of `scores`, `booklet` and `weights`. `sizes` counts
    those in each row, and `row_of` has each candidate's.
    """

    def __init__(self, sample: Sample, model: Model, nodes: Array) -> None:
        self.sample, self.model, self.nodes, items = sample, model, nodes, model.items
        self.scores, self.booklet = sample.scores, sample.booklet
        self.row_of = np.arange(len(sample.scores))
        if not (model.free_slopes.any() or np.ptp(items.slopes)):
            firsts, self.row_of = sample.by_total
            self.scores, self.booklet = sample.scores[firsts], sample.booklet[firsts]
        self.sizes = np.bincount(self.row_of).astype(float)
        self.chances, item_logs = normalised(items.logits(nodes), axis=0)
        self.powers = np.array([nodes, nodes**2])
        self.priors, group_logs = normalised(model.curves @ self.powers, axis=1)
        prior_logs = model.curves @ self.powers - group_logs[:, None]
        by_booklet = sample.booklets @ np.vstack([-item_logs, prior_logs])
        self._weighted = self.scores @ items.slopes
        # With a row for each node, NumPy works along the long side, which is much quicker.
        logs = nodes[:, None] * self._weighted
        logs += (by_booklet[self.booklet] if len(by_booklet) > 1 else by_booklet).T
        weights, row_logs = normalised(logs, axis=0)
        self.weights = weights.T
        is_seen = sample.counts > 0
        self.log_likelihood = float(
            self.sizes @ row_logs + sample.counts[is_seen] @ items.intercepts[is_seen]
        )

    @property
    def least_sd(self) -> float:
        """The standard deviation of the narrowest posterior."""
        return float(max((self.weights @ self.powers[1] - self._means**2).min(), 0) ** 0.5)

    @cached_property
    def takers(self) -> Array:
        """How many candidates at each node took each item, and then how many are in each group."""
        if len(self.sample.booklets) == 1:
            return np.outer(self.sample.booklets, self.sizes @ self.weights)
        return self.sample.booklets.T @ (_summing(self.booklet, self.sizes) @ self.weights)

    def by_node(self, scores: Array) -> Array:
        """For each column of the candidates' scores, its sum among those at each node."""
        return np.array([np.bincount(self.row_of, column) for column in scores.T]) @ self.weights

    @cached_property
    def gradient(self) -> Array:
        """The log-likelihood's derivative in each free parameter."""
        model = self.model
        gradient = -(self.takers[model.owners] * self._expected).sum(axis=1)
        gradient[: model.slope_places.start] += self.sample.counts[model.free_intercepts]
        gradient[model.slope_places] += (self._means @ self.scores)[model.free_slopes]
        return gradient

    def own_gradients(self, candidates: Indices) -> Array:
        """A row for each of some candidates, with their part of the gradient."""
        model, slopes = self.model, self.model.slope_places
        scores, items = model.free_intercepts.nonzero()
        rows, got = self.row_of[candidates], self.sample.scores[candidates]
        parts = -(self.weights[rows] @ self._expected.T)
        parts[:, : slopes.start] += got[:, items] == scores
        parts[:, slopes] += self._means[rows, None] * got[:, model.free_slopes]
        return parts * self._has_parameter[self.booklet[rows]]

    def known_information(self) -> Array:
        """The information that there would be if each candidate's ability were known."""
        model, slopes, count = self.model, self.model.slope_places, self.model.slope_places.stop
        owners, scores = model.owners, model.items.scores[:, 0]
        statistics = np.zeros((count, *self.chances.shape[::2]))
        statistics[np.arange(slopes.start), model.free_intercepts.nonzero()[0]] = 1
        statistics[slopes] = np.outer(scores, self.nodes)
        shares = self.chances.swapaxes(0, 1)[owners[:count]] * self.takers[owners[:count], None]
        spreads = np.zeros((len(owners), *statistics.shape[1:]))
        spreads[:count] = (statistics - self._expected[:count, None]) * np.sqrt(shares)
        sizes = self.takers[owners[count:]].sum(axis=1, keepdims=True)
        priors = self.priors[owners[count:] - len(model.items)]
        spreads[count:, 0] = self._expected[count:] * np.sqrt(sizes * priors)
        spreads = spreads.reshape(len(owners), -1)
        return spreads @ spreads.T * (owners[:, None] == owners)

    def lost_information(self, terms: int, pooling: float) -> Array:
        """The sum of the candidates' covariances of the gradient, over their posteriors.

        Each covariance is a sum of squares: of the gradient's coefficient on each polynomial that
        is orthonormal under that posterior. The gradient is smooth in theta, so a few `terms`
        suffice. Those whose weighted scores are within `pooling` share one posterior.
        """
        model, slopes = self.model, self.model.slope_places
        firsts, pool = _pools(self.booklet, np.rint(self._weighted / pooling))
        sizes = np.bincount(pool, self.sizes)[:, None]
        mean = _summing(pool, self.sizes / sizes[pool, 0])
        weights, scores = mean @ self.weights, (mean @ self.scores)[:, model.free_slopes]
        scale = self._has_parameter[self.booklet[firsts]] * np.sqrt(sizes)
        lost = np.zeros((len(model.owners),) * 2)
        for term, (polynomial, norm) in enumerate(_polynomials(weights, self.nodes, terms)):
            coefficients = (weights * polynomial) @ self._expected.T
            if term == 0 and scores.size:
                # A slope's gradient also has theta times the candidate's own score.
                coefficients[:, slopes] -= norm * scores
                own, pooled = self.scores * norm[pool], scores * norm * np.sqrt(sizes)
                among = (own.T @ own)[np.ix_(model.free_slopes, model.free_slopes)]
                lost[slopes, slopes] += among - pooled.T @ pooled
            coefficients *= scale
            lost += coefficients.T @ coefficients
            if (coefficients**2).sum() < _NEGLIGIBLE * lost.trace():
                break
        return lost

    @cached_property
    def covariance(self) -> Array:
        """That of the free parameters' estimates."""
        information = self.known_information() - self.lost_information(terms=20, pooling=0.02)
        try:
            np.linalg.cholesky(np.asarray_chkfinite(information))
        except np.linalg.LinAlgError:
            raise OutOfRangeError(
                "These answers fit many sets of parameters equally well: give more items, or more "
                "candidates for each."
            ) from None
        return np.asarray(np.linalg.inv(information))

    @cached_property
    def _means(self) -> Array:
        return self.weights @ self.nodes

    @cached_property
    def _has_parameter(self) -> Array:
        return self.sample.booklets[:, self.model.owners]

    @cached_property
    def _expected(self) -> Array:
        """By free parameter and node, what is expected. The gradient is the observed less this."""
        model, (groups, powers) = self.model, self.model.free_curves.nonzero()
        means = (model.items.scores[..., None] * self.chances[:, model.free_slopes]).sum(axis=0)
        centred = (self.priors @ self.powers.T)[groups, powers, None] - self.powers[powers]
        return np.vstack([self.chances[model.free_intercepts], means * self.nodes, centred])


def maximise(sample: Sample, model: Model) -> Posterior:
    """The fit, from a starting `model`. If a slope runs away, the error marks its item."""
    if len(model.owners) > MAX_PARAMETERS:
        raise OutOfRangeError(
            f"There are {len(model.owners):,} parameters to fit, and the limit is "
            f"{MAX_PARAMETERS:,}: calibrate the forms one by one, each against the bank."
        )
    at = Posterior(sample, model, np.linspace(*_span(model, 6.5), _FIRST_NODES))
    length, is_stale = np.inf, True
    for _ in range(_MOST_STEPS):
        at = _on_good_nodes(at)
        if is_stale:
            factor = _steering(at)
        step = scipy.linalg.cho_solve((factor, True), at.gradient, check_finite=False)
        before, length = length, abs(step).max()
        if length < _CONVERGED:
            return at
        # The information costs more than a step, so it is kept while the steps shrink quickly.
        is_stale = length > min(0.2, before / 4)
        at = _uphill(at, step)
        if not _is_bounded(at.model):
            break
    raise _no_maximum(at.model, int(at.model.owners[abs(step).argmax()]))


def _steering(at: Posterior) -> Array:
    """The lower Cholesky factor of a rough information, which is enough to steer by.

    It is NumPy's, since SciPy's has threads of its own, which wait on those of NumPy's products.
    """
    known, lost = at.known_information(), at.lost_information(terms=2, pooling=0.5)
    # Far from the maximum, taking off all that is lost may leave no step uphill.
    for share in (1, 0.9, 0.5):
        try:
            return np.asarray(np.linalg.cholesky(known - share * lost))
        except np.linalg.LinAlgError:
            continue
    return np.asarray(np.linalg.cholesky(known + 1e-6 * np.eye(len(known))))


def _uphill(at: Posterior, step: Array) -> Posterior:
    """As much of a step as raises the likelihood."""
    step = step / max(abs(step[: at.model.slope_places.stop]).max(initial=0) / _LONGEST_STEP, 1)
    for halvings in range(_MOST_HALVINGS):
        model = at.model.moved(step / 2**halvings)
        if (model.curves[:, 1] < 0).all():
            trial = Posterior(at.sample, model, at.nodes)
            if trial.log_likelihood >= at.log_likelihood * (1 + 1e-13):
                return trial
    return at


def _on_good_nodes(at: Posterior) -> Posterior:
    """Even nodes give an integral to seven digits, if about a posterior's SD apart."""
    spacing, (low, high) = at.nodes[1] - at.nodes[0], _span(at.model, 6)
    widest = min(at.least_sd, 1 / abs(at.model.items.slopes).max())
    if at.nodes[0] <= low and high <= at.nodes[-1] and widest / 3 < spacing <= 1.1 * widest:
        return at
    # Nodes that are far too coarse make a posterior seem narrower than it is.
    nodes = np.arange(*_span(at.model, 7), max(0.95 * widest, spacing / 2))
    return _on_good_nodes(Posterior(at.sample, at.model, nodes))


def _span(model: Model, sds: float) -> tuple[float, float]:
    return (model.means - sds * model.sds).min(), (model.means + sds * model.sds).max()


def _is_bounded(model: Model) -> bool:
    steepest = abs(model.items.slopes).max()
    return bool(steepest * model.sds.min() > _FLATTEST and steepest * model.sds.max() < _STEEPEST)


def _no_maximum(model: Model, owner: int) -> OutOfRangeError:
    """`owner` is that of the parameter that moved most."""
    slopes = abs(model.items.slopes)
    owner = int(slopes.argmax()) if slopes.max() * model.sds.max() >= _STEEPEST else owner
    if owner < len(model.items) and model.free_slopes[owner]:
        return OutOfRangeError(
            f"The fit does not converge, since the slopes of {model.items.names[owner]!r} and "
            "others do not settle: use the Rasch model.",
            where=np.arange(len(slopes)) == owner,
        )
    why = "the totals tell every answer, so no spread of ability is wide enough"
    cure = "give more candidates, or leave out items that repeat others"
    if slopes.max() * model.sds.min() < 1:
        why = "a group's totals vary no more than luck would make them"
        cure = "check the key, or give more candidates or items"
    return OutOfRangeError(f"The fit does not converge, since {why}: {cure}.")


def _summing(labels: Indices, weights: Array) -> Any:
    """The sparse matrix that gives a weighted sum of the rows that have each label."""
    return scipy.sparse.csr_array((weights, (labels, np.arange(len(labels)))))


def _pools(booklet: Indices, wholes: Array) -> tuple[Indices, Indices]:
    """The first row with each booklet and whole number, and which of those each row has."""
    keys = wholes.astype(np.intp) * (booklet.max() + 1) + booklet
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _polynomials(weights: Array, nodes: Array, count: int) -> Iterator[tuple[Array, Array]]:
    """For each row of weights, its orthonormal polynomials from degree 1, and each one's norm."""
    before, current, norm = np.zeros(1), np.ones(1), np.zeros(1)
    for _ in range(count):
        centre = (weights * current**2) @ nodes
        following = (nodes - centre[:, None]) * current - norm * before
        norm = np.sqrt((weights * following**2).sum(axis=1, keepdims=True)) + 1e-150
        before, current = current, following / norm
        yield current, norm
