"""Ranks within one group of students, such as a school's third grade."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from prxl.accuracy.observed import ONE_SD_LEVEL, Band, half_width
from prxl.accuracy.ranked_test import RankedTest
from prxl.core.arrays import Array, Numbers, Result, as_floats, elementwise, floats, one_each
from prxl.core.domains import FINITE, POSITIVE, PROPORTION
from prxl.core.errors import NotAvailableError
from prxl.core.quadrature import in_blocks

FEWEST_PEERS = 10
# Points of equal chance, since in a large group the integrand is nearly a step.
_EVEN_Z = ndtri((np.arange(256) + 0.5) / 256)
_SPREADS, _GRID = 96, 301


class LocalTest(RankedTest):
    """A group's own scores as the norms. A true rank is among these very students' true scores.

    Each true score is estimated from the group's mean and spread. The number of others below a
    student is then a sum of independent chances, which is taken to be normal.

    scores: The score of each student in the group. Missing ones are left out.
    sems: One SEM, or each student's. A student with none still counts as a peer.

    >>> LocalTest(range(100, 120), sems=2).rank(117)
    0.875
    """

    is_published = False

    def __init__(self, scores: Numbers, sems: Numbers) -> None:
        scores, sems = one_each(scores=(scores, FINITE), sems=(sems, POSITIVE))
        if np.isnan(sems).all():
            raise NotAvailableError("No student has an SEM.")
        sems = np.where(np.isnan(sems), np.nanmedian(sems), sems)
        # Students with one score and one SEM are worked out together.
        pairs, students = np.unique((scores + 1j * sems)[~np.isnan(scores)], return_counts=True)
        scores, sems, self.size = pairs.real, pairs.imag, float(students.sum())
        if self.size < FEWEST_PEERS or np.ptp(scores) == 0:
            raise NotAvailableError(
                f"It is too small to rank within, which takes {FEWEST_PEERS} students whose scores "
                "are not all the same."
            )
        self.lowest_rank, self.highest_rank = 0.5 / self.size, 1 - 0.5 / self.size
        self._scores, self._sems, self._upto = scores, sems, np.append(0, students.cumsum())
        self._mean, self._variance = _true_spread(scores, sems, students.astype(float))
        centre, spread = self._true_score(scores, sems)
        # The grid follows the students, so a stray score cannot thin it out.
        reach = np.concatenate([centre + side * spread for side in (-4, -2, -1, 0, 1, 2, 4)])
        self._grid = np.unique(np.quantile(reach, np.linspace(0, 1, _GRID)))
        under = ndtr((self._grid[:, None] - centre) / spread)
        self._count, self._count_variance = under @ students, (under * (1 - under)) @ students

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
        ranks = np.round((self._upto[below] + self._upto[upto]) / 2 / self.size, 14)
        return np.where(np.isnan(score), np.nan, ranks)

    def score_at(self, p: float) -> float:
        """The score that has a rank, or would have."""
        scores = np.unique(self._scores)
        return float(np.interp(p, self.rank(scores), scores))

    @elementwise(score=FINITE, level=PROPORTION, sem=POSITIVE)
    def band(self, score: Numbers, level: Numbers = ONE_SD_LEVEL, *, sem: Numbers = None) -> Band:
        """Where the true rank lies. It is stretched, if need be, to hold the reported rank."""
        centre, spread = self._true_score(*self._with_sem(score, sem))
        width = half_width(*floats(level))
        middle, variance = self._others_below(centre, centre, spread)
        low, high = (
            (middle + side * np.hypot(end - middle, width * np.sqrt(variance)) + 0.5) / self.size
            for side in (-1, 1)
            for end in self._others_below(centre + side * width * spread, centre, spread)[:1]
        )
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

        def integrate(centre: Array, spread: Array, fewest: Array) -> Array:
            count, variance = self._others_below(centre + spread * _EVEN_Z, centre, spread)
            return ndtr((count - fewest + 0.5) / np.sqrt(variance)).mean(axis=1)

        centre, spread = self._true_score(*self._with_sem(score, sem))
        return in_blocks(integrate, centre, spread, fewest, nodes=_EVEN_Z.size)

    def _with_sem(self, score: Numbers, sem: Numbers) -> tuple[Array, ...]:
        (score,) = floats(score)
        return floats(score, np.interp(score, self._scores, self._sems) if sem is None else sem)

    def _true_score(self, score: Array, sem: Array) -> tuple[Array, Array]:
        """Kelley's estimate, and its standard error."""
        rel = self._variance / (self._variance + sem**2)
        return self._mean + rel * (score - self._mean), sem * np.sqrt(rel)

    def _others_below(self, true: Array, centre: Array, spread: Array) -> tuple[Array, Array]:
        """The mean and variance of the number below a true score, without one student's part."""
        own = ndtr((true - centre) / spread)
        count = np.interp(true, self._grid, self._count) - own
        variance = np.interp(true, self._grid, self._count_variance) - own * (1 - own)
        return count, np.maximum(variance, 1e-4)


def _true_spread(scores: Array, sems: Array, students: Array) -> tuple[float, float]:
    """The true scores' mean and variance, at the posterior median of their SD.

    Taking the error variance from the observed one would often leave none in a small, even group.
    """
    mean = np.average(scores, weights=students)
    sd = np.sqrt(np.average((scores - mean) ** 2, weights=students))
    sds = np.linspace(0, 2 * sd + sems.mean(), _SPREADS + 1)[1:, None]
    weights = students / (sds**2 + sems**2)
    means = (weights @ scores / weights.sum(axis=1))[:, None]
    misfit = (weights * (scores - means) ** 2 + students * np.log(sds**2 + sems**2)).sum(axis=1)
    misfit += np.log(weights.sum(axis=1))
    chances = np.exp((misfit.min() - misfit) / 2)
    upto = (chances.cumsum() - chances / 2) / chances.sum()
    true_mean, true_sd = (np.interp(0.5, upto, each[:, 0]) for each in (means, sds))
    return float(true_mean), float(true_sd**2)
