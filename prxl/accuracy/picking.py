"""Whether a roster's own scores may stand in for the norms, as the prior of its true scores.

They may not if its students were picked by these same scores. The norms are then exact, and a fit
would take the students' luck for ability. Picking by anything else, such as a teacher, is safe.
"""

from enum import Enum, auto
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import bdtr, ndtr

from prxl.accuracy.group_prior import LogLikelihood, Prior
from prxl.accuracy.observed import NATIONAL_GROUP
from prxl.accuracy.standing import Standing
from prxl.core.arrays import Array
from prxl.core.typed import END_SHARE

# Where a user wants the prior from: the roster if it can be, the norms, or a mean's percentile.
Group: TypeAlias = Literal["auto", "norms"] | float
GROUP_WORDS: tuple[Literal["auto", "norms"], ...] = ("auto", "norms")
# In a smaller group, a fit is not reliably better than the norms.
FEWEST_FITTED = 100
# In the norms' SDs. No whole group lies within so little of the scale, as the top tenth does.
_NARROWEST_SPAN = 1.0
# No district's mean is past the 90th or the 10th, but that of each school's top tenth is. Such a
# list has no sharp edge to give it away.
FURTHEST_MEAN = 1.28
# In the same unit, the widest step between two whole ranks. A narrower stretch may be empty anyway.
_WIDEST_STEP = 0.4
# The log odds against luck that show a cut-off, a sudden drop, and a jump between near scores.
# Together they are passed by one or two whole groups in a hundred. They grow with the group, since
# no model fits a large one exactly.
_CUT_OFF_ODDS, _DROP_ODDS, _JUMP_ODDS, _ODDS_A_STUDENT = 4.5, 7.0, 9.0, 0.005


class Basis(Enum):
    """Why a group's chances lean on its own scores, or do not."""

    ROSTER = auto()
    FEW = auto()
    PICKED = auto()
    # Of several tests, one was sat by too few or too narrow a part of the group.
    NARROW = auto()


def mean_of(group: Group) -> float:
    """The percentile of a group's mean, where its own scores are not used."""
    return NATIONAL_GROUP if isinstance(group, str) else group


def roster_prior(
    results: Standing, students: Array, likelihood: LogLikelihood | None = None
) -> tuple[Prior | None, Basis]:
    """`Prior.fit`, for results in the norms' SDs, or None where the norms must stay."""
    if students.sum() < FEWEST_FITTED:
        return None, Basis.FEW
    prior = fit_unless_edged(results, students, likelihood)
    is_whole = prior and abs(prior.centre) <= FURTHEST_MEAN
    return (prior, Basis.ROSTER) if is_whole else (None, Basis.PICKED)


def has_an_edge(results: Standing) -> bool:
    """Whether students were picked by a result that each has, such as the best of their tests."""
    results, students = results.at(~np.isnan(results.low)).tallied(100)
    return students.sum() >= FEWEST_FITTED and not fit_unless_edged(results, students)


def fit_unless_edged(
    results: Standing, students: Array, likelihood: LogLikelihood | None = None
) -> Prior | None:
    """`Prior.fit`, or None if the results stop more sharply than a whole group's would."""
    ends = np.concatenate([results.low, results.high])
    if np.ptp(ends[np.isfinite(ends)]) < _NARROWEST_SPAN:
        return None
    prior = Prior.fit(results, students, likelihood)
    return None if _Counts(results, students, prior).have_an_edge() else prior


class _Counts:
    """How many students a roster has in any stretch of scores, and how many its prior expects."""

    def __init__(self, results: Standing, students: Array, prior: Prior) -> None:
        self._points, which = np.unique(results.points, return_inverse=True)
        self._upto = np.append(0, np.bincount(which, students).cumsum())
        self._error = error = np.average(results.error, weights=students)
        self._sd, (true, shares) = np.hypot(error, prior.spread), prior.on_grid()
        self._grid = prior.centre + self._sd * np.linspace(-6, 6, 121)
        under = ndtr((self._grid[:, None] - true) / max(error, true[1] - true[0]))
        self._due_upto = self._upto[-1] * under @ shares
        self._floor = -_top(-self._points[::-1], -results.high, -results.low)
        self._ceiling = _top(self._points, results.low, results.high)

    def have_an_edge(self) -> bool:
        """Measurement error blurs every edge among true scores, so picking made any sharp one."""
        return (
            self._odds(2 * self._sd, most_share=0) > _CUT_OFF_ODDS
            or self._odds(max(self._error, _WIDEST_STEP), most_share=0.5) > _DROP_ODDS
            or self._odds(self._error / 2, most_share=0.5) > _JUMP_ODDS
        )

    def _odds(self, width: float, most_share: float) -> float:
        """The log odds against luck of the sharpest fall in the count, across any score's edge.

        Stretches of this `width` on each side are compared. A fall counts only if the outer one has
        `most_share` or less of the students that the inner one would lead one to expect.
        """
        steps = np.diff(self._points)
        ends = self._stretches(width)
        inside, outside = abs(np.diff(self._upto[self._points.searchsorted(ends)], axis=0))
        due_inside, due = abs(np.diff(np.interp(ends, self._grid, self._due_upto), axis=0))
        is_fall = (outside * due_inside <= most_share * inside * due) & (due > 0)
        is_fall &= abs(ends[2] - ends[1]) >= np.maximum(min(width / 2, _WIDEST_STEP), 1.5 * steps)
        found, near, due, due_near = (
            each[is_fall] for each in (outside, inside + outside, due, due + due_inside)
        )
        luck = bdtr(found, near.astype(int), due / due_near).min(initial=1)
        return float(-np.log(luck) - _ODDS_A_STUDENT * self._upto[-1]) if luck else np.inf

    def _stretches(self, width: float) -> Array:
        """The inner end, the edge and the outer end: each under, and then over, every score."""
        points, steps = self._points, np.diff(self._points)
        # On a coarse scale a stretch spans two steps at least, so that it holds a possible score.
        reach = np.maximum(width, 2 * steps) * [[-1], [1]]
        edges = np.array([points[:-1] - steps / 2, points[1:] + steps / 2])
        ends = np.array([edges - reach, edges, edges + reach])
        # Each score's students come from halfway to its neighbours, so a stretch should end there.
        halfway = np.r_[np.nan, points[1:] - steps / 2, np.nan][points.searchsorted(ends)]
        ends += np.nan_to_num(halfway - ends).clip(-steps / 2, steps / 2)
        return ends.clip(self._floor, self._ceiling)


def _top(points: Array, low: Array, high: Array) -> float:
    """Where a cap or the test's own ceiling starts to hide students' places, if either does."""
    # A rank counts half of those at its score. So a perfect score's rank is at least as near to
    # 100 as it is to the rank below it.
    is_perfect = ndtr(-points[-1]) <= np.ptp(ndtr(points[-2:])) + END_SHARE
    return float(low.max()) if is_perfect or np.isinf(high).any() else np.inf
