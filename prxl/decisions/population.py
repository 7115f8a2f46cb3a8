"""The means and covariances of a group's scores on several tests: the norms', or its own."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtri

from prxl.accuracy.group_ranks import GroupRanks
from prxl.accuracy.model import error_sd
from prxl.accuracy.picking import FEWEST_FITTED, FURTHEST_MEAN, Basis, has_an_edge
from prxl.accuracy.standing import Standing
from prxl.core.arrays import Array
from prxl.decisions.battery import ROUNDING, Battery
from prxl.decisions.orthants import Truths

# More students than this would cost time, and move no chance by as much as a point.
_MOST_FITTED = 20_000
# Beyond this z, capped ranks make students' means pile up, which would look like an edge.
_MEANS_PILE_UP = 1.8
_MOST_ROUNDS, _CLOSE_ENOUGH = 500, 1e-4
# If a smaller share sat some test, the fit for all the rest would hang on the model's shape.
_LEAST_SHARE = 0.2


class Population(NamedTuple):
    """The `means` of a group's z scores, and the covariances of the `reported` ones."""

    means: Array
    reported: Array

    @classmethod
    def of_norms(cls, battery: Battery, group: float) -> "Population":
        """A group that is like the norms, but has its mean at a percentile."""
        return cls(np.full(len(battery.rels), ndtri(group)), battery.reported)


def roster_population(battery: Battery, ranks: GroupRanks) -> tuple[Population | None, Basis]:
    """That of some students, with a row of ranks each, or None where the norms must stay."""
    is_known = ~np.isnan(ranks.rank)
    if is_known.sum(axis=0).min() < FEWEST_FITTED:
        return None, Basis.FEW
    rows = np.flatnonzero(is_known.any(axis=1))
    # In order, so that a sample of them is even, and is the same however the file is sorted.
    rows = rows[np.lexsort(ranks.rank[rows].T)]
    low, high = ranks.at(rows[:: -(-len(rows) // _MOST_FITTED)]).z_range
    results = Standing(low, high, np.broadcast_to(error_sd(battery.rels), low.shape))
    widest = results.points[:, is_known[rows].sum(axis=0).argmax()]
    if abs(np.nanmean(widest)) > FURTHEST_MEAN or _is_picked(results):
        return None, Basis.PICKED
    is_broad = all(_stand_for_all(widest, ~np.isnan(test)) for test in results.low.T)
    # Those who sat a later test may be the best, so its mean must not start at theirs.
    start = Population(np.full(len(battery.rels), np.nanmean(widest)), battery.reported)
    if not is_broad or not (found := _fitted(results, start)):
        return None, Basis.NARROW
    return Population(found.means, _made_possible(found.reported, battery)), Basis.ROSTER


def _stand_for_all(scores: Array, has_sat: Truths) -> bool:
    """Whether those who sat a test are many and varied enough, by their `scores` on another.

    A line through a narrow range of students is as unsure, for the rest, as one through far fewer.
    """
    own = scores[has_sat & ~np.isnan(scores)]
    if own.size < _LEAST_SHARE * scores.size or not own.var():
        return False
    reach = np.nanmean((scores - own.mean()) ** 2) / own.var()
    return round(2 * own.size / (1 + reach)) >= FEWEST_FITTED


def _is_picked(results: Standing) -> bool:
    """Whether the students were picked by one test, their mean, or their best, worst or between."""
    if _one_test_has_an_edge(results):
        return True
    whole = results.at(np.flatnonzero(~np.isnan(results.low).any(axis=1)))
    # Those who went on to a second stage have edges of their own, which say nothing of the roster.
    if not whole.low.size or (whole.low.size < results.low.size and _one_test_has_an_edge(whole)):
        return False
    error, mean = whole.error.mean(axis=1), whole.points.mean(axis=1)
    inner = mean.clip(-_MEANS_PILE_UP, _MEANS_PILE_UP)
    low, high = np.where(mean < inner, -np.inf, inner), np.where(mean > inner, np.inf, inner)
    in_order = np.sort([whole.low, whole.high]).transpose(2, 0, 1)
    scales = [
        *(Standing(least, most, error) for least, most in in_order),
        Standing(low, high, error / np.sqrt(whole.error.shape[1])),
    ]
    return any(map(has_an_edge, scales))


def _one_test_has_an_edge(results: Standing) -> bool:
    return any(map(has_an_edge, map(Standing, *(each.T for each in results))))


def _fitted(results: Standing, start: Population) -> Population | None:
    """By EM, which allows for capped ranks and missing tests. None if it does not settle."""
    means, covariance = start
    is_exact, is_capped = results.low == results.high, results.low < results.high
    for _ in range(_MOST_ROUNDS):
        centres = np.tile(means, (len(is_exact), 1))
        doubts = np.tile(covariance, (len(is_exact), 1, 1))
        # Take in one score at a time. Exact ones go first, since a capped one is only approximated.
        for kind, test in product((is_exact, is_capped), range(len(covariance))):
            rows = kind[:, test]
            shared = doubts[rows, test]
            sd = np.sqrt(shared[:, test].clip(ROUNDING))
            low, high = ((end[rows, test] - centres[rows, test]) / sd for end in results[:2])
            shift, explained = _shift_and_variance_explained(low, high)
            shared /= sd[:, None]
            centres[rows] += shift[:, None] * shared
            doubts[rows] -= explained[:, None, None] * shared[:, None] * shared[..., None]
        before = np.append(means, covariance)
        means, covariance = centres.mean(axis=0), np.cov(centres.T) + doubts.mean(axis=0)
        if abs(np.append(means, covariance) - before).max() < _CLOSE_ENOUGH:
            return Population(means, covariance)
    return None


def _shift_and_variance_explained(low: Array, high: Array) -> tuple[Array, Array]:
    """A standard normal's mean, and the variance that it loses, once it is at or past a value."""
    side = np.isinf(high) * 1.0 - np.isinf(low)
    edge = np.where(side < 0, high, low)
    hazard = np.exp(-(edge**2) / 2 - log_ndtr(-side * edge)) / np.sqrt(2 * np.pi)
    return np.where(side, side * hazard, edge), np.where(side, hazard * (hazard - side * edge), 1)


def _made_possible(covariance: Array, battery: Battery) -> Array:
    """Draw a sample's covariances towards the norms', no further than sense demands.

    True scores must vary, and a higher score on one test must not count against another.
    """
    is_helping = np.linalg.inv(battery.reported) <= 0
    for share in np.linspace(0, 1, 100, endpoint=False):
        mixed = covariance + share * (battery.reported - covariance)
        is_possible = np.linalg.eigvalsh(mixed - battery.errors - battery.true / 10)[0] > ROUNDING
        if is_possible and (np.linalg.inv(mixed)[is_helping] <= 0).all():
            return mixed
    return battery.reported
