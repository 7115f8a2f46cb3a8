"""Some items' response curves: Rasch, 2PL, 3PL, partial credit and graded, in any mix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from prxl.core.arrays import Array
from prxl.equating.moments import tally

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

# Zero and full marks have no finite ability, so they are moved in by this much, as in Winsteps.
EXTREME_SCORE = 0.3
# Close together where items lie, and far enough out for the flattest curve to level off.
_ABILITIES = np.sinh(np.linspace(-6, 6, 151))
_MOST_STEPS, _CLOSE_ENOUGH = 60, 1e-10


@dataclass(frozen=True, eq=False)
class Items:
    """Items on one scale of ability, theta. An item is scored 0, 1, 2, up to its `points`.

    slopes: In logits for each unit of theta, so D times a.
    intercepts: A row for each score, and a column for each item. A score k has odds in proportion
        to exp(k * slope * theta + intercept), so the intercept is -inf if it cannot occur. For an
        item that `is_graded`, slope * theta + intercept is the logit of scoring k or more.
    guessing: The 3PL's c.
    d: The constant D by which its `a` is written.
    """

    names: tuple[str, ...]
    points: Indices
    slopes: Array
    intercepts: Array
    guessing: Array
    is_graded: Flags
    d: float = 1.0

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Items: {len(self):,}, worth {self.full_marks:,} points>"

    @property
    def full_marks(self) -> int:
        """The highest total."""
        return int(self.points.sum())

    @property
    def scores(self) -> Array:
        """0, 1, 2 and so on, as a column beside `intercepts`."""
        return np.arange(len(self.intercepts), dtype=float)[:, None]

    @property
    def difficulties(self) -> Array:
        """Each item's b1, b2 and so on, in a column: NaN beside a score that cannot occur."""
        known = np.where(np.isfinite(self.intercepts), self.intercepts, np.nan)
        return -np.where(self.is_graded, known[1:], np.diff(known, axis=0)) / self.slopes

    @property
    def locations(self) -> Array:
        """The mean of each item's difficulties, or NaN if it lacks one."""
        is_step = self.scores[1:] <= self.points
        return self.difficulties.sum(axis=0, where=is_step) / self.points

    def take(self, positions: Sequence[int] | Indices) -> "Items":
        """Some of the items, such as one form's."""
        at = np.asarray(positions, dtype=np.intp)
        names, points = tuple(self.names[each] for each in at), self.points[at]
        slopes, intercepts = self.slopes[at], self.intercepts[: points.max(initial=1) + 1, at]
        return Items(
            names, points, slopes, intercepts, self.guessing[at], self.is_graded[at], self.d
        )

    def rescaled(self, stretch: float, shift: float | Array) -> "Items":
        """The same curves on the scale stretch * theta + shift."""
        slopes = self.slopes / stretch
        steps = np.where(self.is_graded, self.scores > 0, self.scores)
        return replace(self, slopes=slopes, intercepts=self.intercepts - steps * slopes * shift)

    def logits(self, theta: Array) -> Array:
        """Under partial credit, the logs of what `chances` are in proportion to."""
        return (self.scores * self.slopes)[..., None] * theta + self.intercepts[..., None]

    def chances(self, theta: Array) -> Array:
        """The chance of each score, on each item, at each ability: in that order."""
        return self._guessed(self._known(theta))

    def totals(self, theta: ArrayLike) -> Array:
        """The expected total, or true score, at each ability: the test characteristic curve."""
        return self.scores[:, 0] @ self.chances(np.atleast_1d(theta)).sum(axis=1)

    def moments(self, theta: Array) -> tuple[Array, Array]:
        """The mean and the variance of each item's score, at each ability."""
        chances, scores = self.chances(theta), self.scores[..., None]
        means = (scores * chances).sum(axis=0)
        return means, ((scores - means) ** 2 * chances).sum(axis=0)

    def information(self, theta: Array) -> Array:
        """The test's information at each ability."""
        chances, rises = self._chances_and_rises(theta)
        return (rises**2 / np.maximum(chances, 1e-300)).sum(axis=(0, 1))

    @cached_property
    def reach(self) -> tuple[float, float]:
        """The abilities between which the total rises. An item with a negative slope narrows it."""
        if self.slopes.min() > 0:
            return float(_ABILITIES[0]), float(_ABILITIES[-1])
        middle, falls = len(_ABILITIES) // 2, np.diff(self._totals) < -1e-9
        below, above = np.flatnonzero(falls[:middle]), np.flatnonzero(falls[middle:])
        first, last = below.max(initial=-1) + 1, middle + above.min(initial=middle)
        return float(_ABILITIES[first]), float(_ABILITIES[last])

    def ability_at(self, totals: Array) -> Array:
        """The ability at which each total is expected. One beyond `reach` gets that end."""
        is_rising = (self.reach[0] <= _ABILITIES) & (self.reach[1] >= _ABILITIES)
        grid, expected = _ABILITIES[is_rising], self._totals[is_rising]
        right = expected.searchsorted(totals).clip(1, len(grid) - 1)
        theta = np.interp(totals, expected, grid)
        for _ in range(_MOST_STEPS):
            chances, rises = self._chances_and_rises(theta)
            total, slope = (self.scores[:, 0] @ each.sum(axis=1) for each in (chances, rises))
            before, newton = theta, theta + (totals - total) / np.maximum(slope, 1e-100)
            theta = newton.clip(grid[right - 1], grid[right])
            if not (abs(theta - before) * slope > _CLOSE_ENOUGH).any():
                break
        return theta

    def total_shares(self, theta: Array, weights: Array) -> Array:
        """The share of a group at each total, if it has these `weights` at some abilities."""
        # The recursion's work grows as the square of its items, so each half has its own.
        halves = np.array_split(np.arange(len(self)), 2)
        first, second = (self.take(half)._total_chances(theta) for half in halves)
        pairs = first * (weights / weights.sum()) @ second.T
        return tally(np.indices(pairs.shape).sum(axis=0).ravel(), pairs.ravel())

    def _total_chances(self, theta: Array) -> Array:
        """The chance of each total at each ability, by Lord and Wingersky's (1984) recursion."""
        totals, chances = np.ones((1, len(theta))), self.chances(theta)
        for item, points in enumerate(self.points.tolist()):
            before, totals = totals, np.zeros((len(totals) + points, len(theta)))
            for score in range(points + 1):
                totals[score : score + len(before)] += before * chances[score, item]
        return totals

    @cached_property
    def _totals(self) -> Array:
        return self.totals(_ABILITIES)

    def _known(self, theta: Array) -> Array:
        """The chances without guessing."""
        chances = normalised(self.logits(theta), axis=0)[0]
        if self.is_graded.any():
            chances[:, self.is_graded] = -np.diff(self._at_least(theta), axis=0, append=0)
        return chances

    def _at_least(self, theta: Array) -> Array:
        """For the graded items, the chance of each score or more."""
        slopes, intercepts = self.slopes[self.is_graded], self.intercepts[:, self.is_graded]
        at_least = expit(slopes[:, None] * theta + intercepts[..., None])
        at_least[0] = 1
        return at_least

    def _guessed(self, known: Array) -> Array:
        if not self.guessing.any():
            return known
        guessing = self.guessing[:, None]
        return (1 - guessing) * known + guessing * (self.scores[..., None] == 1)

    def _chances_and_rises(self, theta: Array) -> tuple[Array, Array]:
        """The chances, and their derivatives in theta."""
        known, scores = self._known(theta), self.scores[..., None]
        rises = known * (scores - (scores * known).sum(axis=0))
        if self.is_graded.any():
            at_least = self._at_least(theta)
            rises[:, self.is_graded] = -np.diff(at_least * (1 - at_least), axis=0, append=0)
        return self._guessed(known), rises * ((1 - self.guessing) * self.slopes)[:, None]


def normalised(logs: Array, axis: int) -> tuple[Array, Array]:
    """Shares that add up to 1, written over their `logs`, and the log of their old sum."""
    most = logs.max(axis=axis, keepdims=True)
    logs -= most
    shares = np.exp(logs, out=logs)
    total = shares.sum(axis=axis, keepdims=True)
    shares /= total
    return shares, (most + np.log(total)).squeeze(axis)
