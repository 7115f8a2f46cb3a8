"""Two groups' marks on one item, compared among students who have the same matching score."""

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array
from prxl.equating.moments import tally

# In SDs. Scores in steps under _TOO_FINE would leave most students with no match, so they are
# rounded to _LEVEL_WIDTH.
_TOO_FINE, _LEVEL_WIDTH = 1 / 40, 1 / 10


class MatchedGroups:
    """The focal group and the rest, at each level of some `matching` scores."""

    def __init__(self, matching: Array, is_focal: NDArray[np.bool_]) -> None:
        sd = matching.std()
        if (np.diff(np.unique(matching.round(9))) < _TOO_FINE * sd).any():
            matching = np.rint(matching / (_LEVEL_WIDTH * sd))
        self._level = np.unique(matching.round(9), return_inverse=True)[1]
        self._is_focal, self._students = is_focal, tally(self._level, None)
        self._sizes = self._sums(np.ones(len(matching)))

    def mantel(self, item: Array, correction: float = 0) -> tuple[float, float]:
        """The focal group's lead in marks, and its z by Mantel's test, or NaN if there is none.

        For an item marked 0 or 1, a `correction` of 0.5 makes it Mantel and Haenszel's test.
        """
        level, students = self._level, self._students
        residuals = item - (tally(level, item) / students)[level]
        weights = self._sizes.prod(axis=0) / students
        variance = weights @ (tally(level, residuals**2) / np.maximum(students - 1, 1))
        if variance < 1e-12:
            return np.nan, np.nan
        excess = residuals[self._is_focal].sum()
        corrected = np.sign(excess) * max(abs(excess) - correction, 0)
        return float(excess / weights.sum()), float(corrected / np.sqrt(variance))

    def log_odds(self, right: Array) -> tuple[float, float]:
        """The log of the focal group's common odds ratio, and its standard error.

        That is Robins, Breslow and Greenland's. If the ratio would be 0 or have no bound, one more
        level is counted, with half a student in each of its four cells.
        """
        rights = self._sums(right)
        pairs = np.array([rights, (self._sizes - rights)[::-1]])
        # A row for the pairs in which the focal student did better, and one for the reverse.
        odds, shares = pairs.prod(axis=0) / self._students, pairs.sum(axis=0) / self._students
        if not odds.sum(axis=1).all():
            odds, shares = np.c_[odds, [1 / 8] * 2], np.c_[shares, [1 / 2] * 2]
        sums = odds.sum(axis=1, keepdims=True)
        variance = (odds / sums).sum(axis=0) @ (shares / sums).sum(axis=0) / 2
        return float(np.log(sums[0, 0] / sums[1, 0])), float(np.sqrt(variance))

    def standardized_gap(self, item: Array) -> float:
        """The lead in marks, with each level that has both groups weighted by the focal one."""
        has_both = self._sizes.all(axis=0)
        sizes = self._sizes[:, has_both]
        focal, rest = self._sums(item)[:, has_both] / sizes
        return float(np.average(focal - rest, weights=sizes[0]))

    def _sums(self, values: Array) -> Array:
        """A row for the focal group and one for the rest, with their sums at each level."""
        return np.array([tally(self._level, values * (self._is_focal == s)) for s in (True, False)])
