"""Whether a common item has become easier or harder than the others, between two sittings.

Mantel's test (Mantel-Haenszel, for items marked right or wrong) compares students who have the
same score on the common items, so a stronger group is not taken for an easier item.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from prxl.core.arrays import Array, Numbers, as_floats, labels_of, require_same_labels
from prxl.core.domains import POSITIVE
from prxl.core.errors import OutOfRangeError, UnreadableError
from prxl.core.screening import SURELY_POINTS, code_among_marks
from prxl.reliability.matched_groups import MatchedGroups

# The chance of flagging any item when none has drifted, and the least shift that is worth a flag.
FALSE_ALARMS, LEAST_SHIFT = 0.05, 0.05
# With fewer, one item's drift cannot be told from the others' drifting the opposite way.
FEWEST_COMMON_ITEMS = 4


@dataclass(frozen=True, eq=False)
class Drift:
    """The check of each common item.

    shift: How much more of the item's marks X's students got than matched students on Y.
    z: The shift over its standard error. Both are NaN if no students can be compared.
    is_flagged: Whether the shift is both beyond chance and large enough to matter.
    """

    shift: Array
    z: Array
    is_flagged: NDArray[np.bool_]


def item_drift(x: Numbers, y: Numbers, max_points: Numbers = None) -> Drift:
    """Check whether any common item has changed between two forms.

    x, y: Each group's marks on the common items, with a row for each student and the items in the
        same order. A blank scores 0.
    max_points: What every item is worth, or each. The default is its highest mark, and at least 1.
    """
    require_same_labels({"x": labels_of(x)[1:], "y": labels_of(y)[1:]})
    x, y = np.nan_to_num(as_floats("x", x)), np.nan_to_num(as_floats("y", y))
    if (
        x.ndim != 2
        or x.shape[1:] != y.shape[1:]
        or x.shape[1] < FEWEST_COMMON_ITEMS
        or not x.size * y.size
    ):
        raise UnreadableError(
            f"x and y each need students' marks on the same {FEWEST_COMMON_ITEMS} or more items."
        )
    marks, items = np.vstack([x, y]), x.shape[1]
    if marks.min() < 0:
        raise OutOfRangeError(
            f"A mark is {marks.min():g}, but marks run from 0 up: clear any code."
        )
    for item in np.flatnonzero((marks.max(axis=0) > SURELY_POINTS) & (max_points is None)):
        if (code := code_among_marks(marks[:, item])) is not None:
            raise OutOfRangeError(
                f"Item {item + 1} has {code:g}, which stands apart from its other marks: clear it "
                "if it is a code, or give max_points if it is real."
            )
    highest = np.fmax(marks.max(axis=0), 1 if max_points is None else 0)
    points = highest if max_points is None else as_floats("max_points", max_points)
    POSITIVE.check_whole("max_points", points)
    if points.size not in (1, items) or (highest > points).any():
        raise OutOfRangeError(
            "max_points must be one number or one for each item, and no mark above it."
        )
    took_x = np.arange(len(marks)) < len(x)
    is_flagged, least_z = np.zeros(items, dtype=bool), -ndtri(FALSE_ALARMS / 2 / items)
    while True:
        # A drifted item would make the rest seem to drift too, so it stops matching students.
        steady = marks @ ~is_flagged
        found = [
            MatchedGroups(steady + item * is_out, took_x).mantel(item)
            for item, is_out in zip(marks.T, is_flagged, strict=True)
        ]
        gap, z = np.array(found).T
        is_new = ~is_flagged & (abs(z) > least_z) & (abs(gap) >= LEAST_SHIFT * points)
        if not is_new.any() or items - is_flagged.sum() < FEWEST_COMMON_ITEMS:
            return Drift(gap / points, z, is_flagged)
        is_flagged[np.where(is_new, abs(z), 0).argmax()] = True


def are_unlike(x: Array, y: Array) -> bool:
    """Whether over a third of some supposedly common items differ, which drift does not explain."""
    items, points = x.shape[1], np.vstack([x, y]).max(axis=0, initial=1)
    return (
        items >= FEWEST_COMMON_ITEMS and 3 * int(item_drift(x, y, points).is_flagged.sum()) > items
    )
