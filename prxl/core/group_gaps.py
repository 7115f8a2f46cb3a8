"""Whether some groups' scores lie too far apart to be from one test."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from prxl.core.arrays import Array

# In SDs within the groups. Schools and student groups seldom differ by 2, nor do the levels of
# another test. Levels that are cut from these very scores differ by up to the root of 12.
WIDEST_GAP, WIDEST_CUT_GAP = 2.5, 12**0.5
FEWEST_IN_GROUP = 5
# The chance, in a whole file, that a gap at the limit seems to be past it.
_BY_CHANCE = 0.025
# So many groups whose scores do not overlap are levels of the score.
_LEVELS = 4


class Gap(NamedTuple):
    """Two groups, with no other between them, and their means."""

    lower: int
    upper: int
    lower_mean: float
    upper_mean: float


def widest_gap(scores: Array, groups: NDArray[np.intp], tries: int = 1) -> Gap | None:
    """The two neighbouring groups that are too far apart, if any are. Groups count from 0.

    `tries` is how many sets of students are judged in this way.
    """
    sizes = np.bincount(groups)
    means = np.bincount(groups, scores) / np.maximum(sizes, 1)
    squares = np.bincount(groups, (scores - means[groups]) ** 2)
    order = np.array([at for at in means.argsort() if sizes[at] >= FEWEST_IN_GROUP], dtype=np.intp)
    # Any such gap takes up a fair part of the whole spread.
    if len(order) < 2 or np.diff(means[order]).max() <= scores.std() / 2:
        return None
    by_score = np.lexsort((groups, scores))
    is_new_group, steps = np.diff(groups[by_score]) != 0, np.diff(scores[by_score])
    are_cut = is_new_group.sum() < np.count_nonzero(sizes) and steps[is_new_group].all()
    if are_cut and np.count_nonzero(sizes) >= _LEVELS:
        return None
    lower, upper = order[:-1], order[1:]
    # Among many groups, such as another score's values, even a small one fills the gap.
    others = np.sort(means[sizes > 0])
    between = others.searchsorted(means[upper]) - others.searchsorted(means[lower], "right")
    least_spread = (len(others) > _LEVELS) * 2 * scores.std() / len(others)
    both = sizes[lower] + sizes[upper]
    # A whole score stands for the step around it, so no group has a spread of 0.
    variance = (squares[lower] + squares[upper]) / (both - 2) + steps[steps > 0].min() ** 2 / 12
    gaps = (means[upper] - means[lower]) / np.maximum(np.sqrt(variance), least_spread)
    gaps[(between > 0) & (len(others) > _LEVELS)] = 0
    errors = np.sqrt(1 / sizes[lower] + 1 / sizes[upper] + gaps**2 / (2 * both))
    least = gaps + ndtri(_BY_CHANCE / tries) * errors
    at = least.argmax()
    if least[at] <= (WIDEST_CUT_GAP if are_cut else WIDEST_GAP):
        return None
    return Gap(int(lower[at]), int(upper[at]), float(means[lower[at]]), float(means[upper[at]]))
