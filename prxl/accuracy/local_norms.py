"""Ranks within one group of students, such as a school's third grade."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, softmax

from prxl.accuracy.distinct import each_distinct
from prxl.accuracy.error_scale import ErrorScale
from prxl.accuracy.group_prior import Prior, middles, quantiles_in_cells
from prxl.accuracy.observed import ONE_SD_LEVEL, Band, half_width
from prxl.accuracy.ranked_test import RankedTest
from prxl.accuracy.sem_checks import sem_domain, unexplained, usable_sems
from prxl.accuracy.standing import Standing
from prxl.core.arrays import (
    Array,
    Numbers,
    Result,
    as_floats,
    elementwise,
    floats,
    labelled_like,
    labels_of,
    one_each,
    one_number,
    require_same_labels,
)
from prxl.core.domains import FINITE, POSITIVE, PROPORTION
from prxl.core.errors import NotAvailableError, UnreadableError
from prxl.core.screening import refuse_stray

FEWEST_PEERS = 10
# The cells of true score: so many to a student's posterior SD, out to so many SDs.
_CELLS_AN_SD, _REACH, _MOST_CELLS = 5, 4.5, 2000
# In usual SEMs. One student with a still smaller SEM should not slow the rest.
_NARROWEST_ERROR = 0.25
# Keeps a count that is certain from dividing by zero.
_LEAST_VARIANCE = 1e-4


class LocalTest(RankedTest):
    """A group's own scores as the norms. A true rank is among these very students' true scores.

    Each true score is estimated from the shape of the group's scores. The number of others below a
    student is then a sum of independent chances, which is taken to be normal. A pile of students
    on the lowest or highest score may be at the test's floor or ceiling, and so anywhere past it.

    scores: The score of each student in the group. Missing ones are left out.
    sems: One SEM, or each student's. A student with none is a peer, with the SEM of like scores.

    >>> LocalTest(range(100, 120), sems=2).rank(117)
    0.875
    """

    is_published = False

    def __init__(self, scores: Numbers, sems: Numbers) -> None:
        scores, sems = one_each(scores=(scores, FINITE), sems=(sems, POSITIVE))
        self._scale = ErrorScale(scores, sems)
        sems = np.where(np.isnan(sems), self._scale.usual_sem(scores), sems)
        is_known = ~np.isnan(scores)
        self._scores, self.size = np.sort(scores[is_known]), float(is_known.sum())
        if self.size < FEWEST_PEERS or np.ptp(self._scores) == 0:
            raise NotAvailableError(
                f"It is too small to rank within, which takes {FEWEST_PEERS} students whose scores "
                "are not all the same."
            )
        self.lowest_rank, self.highest_rank = 0.5 / self.size, 1 - 0.5 / self.size
        results, students = self._scale.standing(scores[is_known], sems[is_known]).tallied(100)
        prior = Prior.fit(results, students)
        self._edges = _cell_edges(results, prior)
        self._true = middles(self._edges)
        self._log_prior = prior.log_density(self._true)
        # At each cell: how many students are in it, and the mean and variance of the number below.
        masses, under = self._posterior(results)
        self._in_cell, self._count = students @ masses, students @ under
        self._variance = students @ (under * (1 - under))

    def covers(self, score: Numbers) -> NDArray[np.bool_]:
        return np.isfinite(as_floats("score", score))

    def covers_rank(self, p: Numbers) -> NDArray[np.bool_]:
        """Whether some of the group could be on each side of a cut."""
        cut = as_floats("p", p)
        return (cut >= self.lowest_rank) & (cut < self.highest_rank)

    @elementwise(score=FINITE)
    def rank(self, score: Numbers) -> Result:
        """The share below the score, plus half of the share at it."""
        (score,) = floats(score)
        below, upto = (self._scores.searchsorted(score, side) for side in ("left", "right"))
        ranks = np.round((below + upto) / 2 / self.size, 14)
        return np.where(np.isnan(score), np.nan, ranks)

    def score_at(self, p: float) -> float:
        """The score that has a rank, or would have."""
        scores = np.unique(self._scores)
        return float(np.interp(p, self.rank(scores), scores))

    @elementwise(score=FINITE, level=PROPORTION, sem=POSITIVE)
    def band(self, score: Numbers, level: Numbers = ONE_SD_LEVEL, *, sem: Numbers = None) -> Band:
        """Where the true rank lies. It is stretched, if need be, to hold the reported rank."""
        (level,), students = floats(level), self._with_sem(score, sem)

        def end(score: Array, sem: Array, level: Array) -> Array:
            """The number below, at the band's upper end, or at its lower for a negative level."""
            masses, _ = self._posterior(self._scale.standing(score[:, 0], sem[:, 0]))
            shares = 0.5 + level * [0, 0.5]
            true = quantiles_in_cells(masses, self._edges, shares)
            median, far = (np.interp(true, self._true, self._count) - shares).T
            # At their median, the student's own part of the variance is a quarter.
            variance = np.interp(true[:, 0], self._true, self._variance) - 0.25
            luck = half_width(abs(level[:, 0])) * np.sqrt(variance.clip(_LEAST_VARIANCE))
            return median + np.sign(level[:, 0]) * np.hypot(far - median, luck)

        score, sem, level = np.broadcast_arrays(*students, level)
        low, high = each_distinct(end, score, sem, [-level, level], nodes=self._true.size)
        # Only whole students can be below.
        low, high = (np.array([np.ceil(low), np.floor(high)]) + 0.5) / self.size
        rank = self.rank(score)
        low, high = np.clip([low, high], self.lowest_rank, self.highest_rank)
        return Band(np.minimum(low, rank), np.maximum(high, rank))

    @elementwise(score=FINITE, cut=PROPORTION, sem=POSITIVE)
    def cut_chance(self, score: Numbers, cut: Numbers, *, sem: Numbers = None) -> Result:
        """The chance that enough of the others are truly below for a rank over the cut."""
        (cut,) = floats(cut)
        NotAvailableError.raise_where(
            ~self.covers_rank(cut) & ~np.isnan(cut),
            cut,
            lambda value: f"The group is too small to have students on both sides of {value}.",
        )
        fewest = np.floor(np.round(cut * self.size - 0.5, 9)) + 1

        def integrate(score: Array, sem: Array, fewest: Array) -> Array:
            masses, under = self._posterior(self._scale.standing(score[:, 0], sem[:, 0]))
            # In a large group the cut falls inside one cell, so the others there add their doubt.
            variance = self._variance - under * (1 - under) + (self._in_cell - masses) ** 2 / 6
            lead = (self._count - under - fewest + 0.5) / np.sqrt(variance.clip(_LEAST_VARIANCE))
            return (masses * ndtr(lead)).sum(axis=1).clip(max=1)

        return each_distinct(integrate, *self._with_sem(score, sem), fewest, nodes=self._true.size)

    def _with_sem(self, score: Numbers, sem: Numbers) -> tuple[Array, ...]:
        (score,) = floats(score)
        return floats(score, self._scale.usual_sem(score) if sem is None else sem)

    def _posterior(self, results: Standing) -> tuple[Array, Array]:
        """By result and cell, the chance of a true score in the cell, and under its middle."""
        masses = softmax(results.log_likelihood(self._true) + self._log_prior, axis=1)
        return masses, masses.cumsum(axis=1) - masses / 2


def _cell_edges(results: Standing, prior: Prior) -> Array:
    """They span both the results and the prior, since a capped result may lie anywhere in that."""
    points, sd = results.points, min(prior.spread, 1)
    width = min(sd, max(results.error.min(), _NARROWEST_ERROR)) / _CELLS_AN_SD
    start = min(points.min() - _REACH * sd, prior.centre - _REACH * prior.spread)
    end = max(points.max() + _REACH * sd, prior.centre + _REACH * prior.spread)
    return np.linspace(start, end, min(int((end - start) / width), _MOST_CELLS) + 1)


class LocalRanks(NamedTuple):
    """Each student's rank in their group, the ends of its band, and their chance over a cut."""

    rank: Result
    low: Result
    high: Result
    chance: Result


def local_rank(
    scores: Numbers,
    sem: Numbers,
    cut: float | None = None,
    groups: Sequence[Hashable] | None = None,
) -> LocalRanks:
    """Rank each student within their group. One that is too small for a figure gets NaN.

    scores: Each student's score.
    sem: One SEM, or each student's.
    cut: The cut, as a percentile of the group. Without it the chances are NaN.
    groups: Each student's group, such as their school, or None if unknown. By default all are one.

    >>> float(local_rank(range(100, 120), 2).rank[17])
    0.875
    """
    import pandas as pd  # slow to import

    values, sems = one_each(scores=(scores, FINITE), sem=(sem, POSITIVE))
    require_same_labels({"scores": labels_of(scores), "groups": labels_of(groups)})
    cut, is_known = one_number("cut", cut, PROPORTION), ~np.isnan(values)
    labels = pd.Series(0 * is_known if groups is None else list(groups))
    if len(labels) != len(values):
        raise UnreadableError(
            f"There are {len(values):,} scores but {len(labels):,} groups: give one for each."
        )
    sems = np.where(sem_domain(None, values).excludes(sems), np.nan, sems)
    refuse_stray(unexplained(values, sems))
    found = np.full((len(LocalRanks._fields), len(values)), np.nan)
    for rows in labels.groupby(labels, sort=False).indices.values():
        sems[rows] = usable_sems(values[rows], sems[rows])
        usable = rows[~np.isnan(sems[rows])]
        own, errors = values[usable], sems[usable]
        with suppress(NotAvailableError):
            test = LocalTest(values[rows], sems[rows])
            found[:3, usable] = test.rank(own), *test.band(own, sem=errors)
            found[3, usable] = test.cut_chance(own, cut, sem=errors)
    return LocalRanks(*(labelled_like(scores, each) for each in found))
