"""A total or an average in one column of scores or counts, in a file or a range."""

import math

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError
from prxl.core.screening import is_off
from prxl.core.typed import is_wording
from prxl.tables.columns import Column

# An unlabelled total or average is looked for in so many last rows, under so many students or more.
SUMMARY_ROWS, FEWEST_SUMMARISED = 10, 9
PARTS_OF_A_POINT = (1, 2, 20)


def find_total(scores: Column, labels: list[int], counts: Array) -> list[int]:
    """Which of a frequency table's `labels`, if any, heads the sum of the other counts."""
    total, last = np.nansum(counts), np.flatnonzero(~np.isnan(counts))[-1]
    for index in labels:
        label, own = scores.cells[index], counts[index]
        if is_wording(label) and math.isclose(2 * own, total, rel_tol=1e-9):
            return [index]
        if index == last and "total" in label.lower():
            why = f"but its {own:.15g} is not the counts' sum, {total - own:.15g}: check them"
            scores.refuse(index, why)
    return []


def refuse_sums(scores: Column, values: Array, counts: Array) -> None:
    """Refuse a frequency table with AutoSum under both of its columns."""
    listed = np.flatnonzero(~np.isnan(values))
    above, last = np.unique(values[listed[:-1]]), values[listed[-1]]
    is_total = math.isclose(2 * counts[listed[-1]], np.nansum(counts))
    if is_total and len(above) > 3 and last > above[-1] and math.isclose(last, above.sum()):
        why = "which is the sum of the scores above it: leave that row out"
        scores.refuse(listed[-1], why, OutOfRangeError)


def refuse_summary(scores: Column, numbers: Array) -> None:
    """A total or an average under the students would count as one more, and change the scale."""
    filled = np.flatnonzero(~np.isnan(numbers))
    students = numbers[filled]
    for end in range(len(students))[-SUMMARY_ROWS:]:
        above, number = students[:end], students[end]
        if np.count_nonzero(above) < FEWEST_SUMMARISED or np.isinf(above).any():
            continue
        is_total = above.min() >= 0 and math.isclose(number, above.sum())
        # An average is near the mean, and has finer decimals than any score.
        is_average = abs(number - above.mean()) < 0.051 and any(
            is_off(number * parts) and not is_off(above * parts).any() for parts in PARTS_OF_A_POINT
        )
        if is_total or is_average:
            why = f"which is the {'total' if is_total else 'average'} of the scores above it"
            scores.refuse(filled[end], f"{why}: leave that cell out", OutOfRangeError)
