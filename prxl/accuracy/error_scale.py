"""The scale w(x), the integral of dx / SEM(x), on which a test's SEM is 1 at every score.

Errors on it stay close to normal, even at the test's floor and ceiling.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc, exprel

from prxl.accuracy.standing import Standing
from prxl.core.arrays import Array
from prxl.core.errors import NotAvailableError
from prxl.core.screening import PILE

# Scores are pooled into so many steps at most, since every student's may be different.
_MAX_STEPS = 200
# A raw score's SEM shrinks towards the floor and the ceiling. If it is down to this share of the
# usual one at an end, it allows for that limit already, and the end is not taken as a cap.
_NARROWED = 0.7
# SEMs shape the scale not at all if scores explain under the first share of their variance, and
# fully if over the second.
_BY_SCORE = 0.3, 0.6
# A pile on an end's score stands out if luck would give it less often than this.
_PILE_LUCK = 0.002
# A cap's pile holds a whole tail: more students than so many SEMs of the scores just inside it.
_THINNEST_TAIL = 0.15


class ErrorScale:
    """The scale that one group's scores and SEMs show. Either may be NaN for some students.

    A pile of students on the lowest or highest score may be at the test's floor or ceiling, and so
    anywhere past it. In a list that `may_be_cut_off`, a pile must also stand over its neighbours.
    """

    def __init__(self, scores: Array, sems: Array, *, may_be_cut_off: bool = False) -> None:
        has_both = ~np.isnan(scores + sems)
        if not has_both.any():
            raise NotAvailableError("No student has both a score and an SEM.")
        # The usual SEMs shape the scale, so that one which soars cannot make the chances fall.
        self._usual_sems = _usual_sems(scores[has_both], sems[has_both])
        self._middling_sem = np.median(self._usual_sems[1])
        self._floor, self._ceiling = self._caps(scores[~np.isnan(scores)], may_be_cut_off)

    def __call__(self, score: Array) -> Array:
        """Each score's w."""
        return in_sems(score, *self._usual_sems)

    def usual_sem(self, score: Array) -> Array:
        """The SEM of like scores."""
        return np.interp(score, *self._usual_sems)

    def evenly(self, w: Array) -> Array:
        """The scores at some values of w, in units of the test's middling SEM."""
        at, sems = self._usual_sems
        own = self(at)
        beyond = np.minimum(w - own[0], 0) * sems[0] + np.maximum(w - own[-1], 0) * sems[-1]
        return (np.interp(w, own, at) + beyond) / self._middling_sem

    def sides(self, score: Array) -> Array:
        """-1 for each score at the floor, 1 for each at the ceiling, and otherwise 0."""
        w = self(score)
        return 1.0 * (w > self._ceiling) - (w < self._floor)

    def standing(self, score: Array, sem: Array, sides: Array | float = 0) -> Standing:
        """Some students' results on w. With `sides` of 1 or -1, each is a least or a most."""
        w = self(score)
        is_under, is_over = (sides == 0) & (w < self._floor), (sides == 0) & (w > self._ceiling)
        low = np.where(is_under | (sides < 0), -np.inf, np.where(is_over, self._ceiling, w))
        high = np.where(is_over | (sides > 0), np.inf, np.where(is_under, self._floor, w))
        return Standing(low, high, sem / self.usual_sem(score))

    def _caps(self, scores: Array, may_be_cut_off: bool) -> tuple[float, float]:
        """On w, where a pile on the lowest score ends, and where one on the highest starts."""
        (listed, students), usual = np.unique(scores, return_counts=True), self._usual_sems[1]
        w, caps = self(listed), []
        for end, inwards in ((0, 1), (-1, -1)):
            # A score is rounded from halfway to the next, unless a small group leaves a gap there.
            half_step = np.diff(w)[end].clip(max=1) / 2 if w.size > 1 else 0
            is_cap = students[end] >= PILE and usual[end] > _NARROWED * self._middling_sem
            if is_cap and may_be_cut_off:
                is_cap = _stands_out(abs(w - w[end])[::inwards], students[::inwards])
            caps.append(w[end] + inwards * half_step if is_cap else -inwards * np.inf)
        return caps[0], caps[1]


def in_sems(score: Array, sem_scores: Array, sems: Array) -> Array:
    """Each score's w, from 0 at the first of a table of SEMs that is level beyond its ends."""
    at_rows = np.append(0, _steps(np.diff(sem_scores), sems[:-1], sems[1:]).cumsum())
    row = np.maximum(sem_scores.searchsorted(score, "right") - 1, 0)
    here = np.interp(score, sem_scores, sems)
    return at_rows[row] + _steps(score - sem_scores[row], sems[row], here)


def pooled_sems(scores: Array, sems: Array) -> tuple[Array, Array]:
    """A table of rising scores and the test's SEM at each, from some students' own."""
    step = np.unique(scores, return_inverse=True)[1]
    step = np.unique(step * _MAX_STEPS // (step.max() + 1), return_inverse=True)[1]
    means, at = (np.bincount(step, each) / np.bincount(step) for each in (sems, scores))
    # One student's unusual SEM, as after rapid guessing, is theirs and not the test's.
    neighbours = np.concatenate([means[:1], means, means[-1:]])
    usual = np.sort([neighbours[:-2], means, neighbours[2:]], axis=0)[1]
    # A low one is kept, since SEMs are least in mid-scale. Under half the usual, it is a mistake.
    return at, np.where(means < usual / 2, usual, np.minimum(means, usual))


def _stands_out(distances: Array, students: NDArray[np.intp]) -> bool:
    """Whether an end's score has clearly more students than each of those just inside it."""
    step = np.diff(distances).min(initial=1)
    # They are the scores within an SEM, or all the rest of a narrower list.
    steps = np.ceil(np.clip(distances[-1], step, 1) / step)
    pile, near = students[0], students[distances < (steps + 0.5) * step].sum()
    holds_a_tail = pile > (near - pile) / steps * (1 + _THINNEST_TAIL / step)
    return bool(holds_a_tail and bdtrc(pile - 1, near, 1 / (steps + 1)) < _PILE_LUCK)


def _usual_sems(scores: Array, sems: Array) -> tuple[Array, Array]:
    """`pooled_sems`, levelled as far as the SEMs are the students' own, and do not go by score."""
    (at, usual), logs = pooled_sems(scores, sems), np.log(sems)
    # The worst misfit is left out, so that one odd SEM counts for nothing.
    misfit = np.sort((logs - np.log(np.interp(scores, at, usual))) ** 2)[:-1].sum() / logs.size
    weight = np.interp(1 - misfit / (logs.var() or 1), _BY_SCORE, [0, 1])
    return at, usual**weight * np.median(sems) ** (1 - weight)


def _steps(distance: Array, first: Array, last: Array) -> Array:
    """The integral of dx / SEM over a distance along which the SEM runs evenly between two."""
    return distance / (first * exprel(np.log(last / first)))
