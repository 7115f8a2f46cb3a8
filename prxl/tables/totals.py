"""The one judgement of which rows are totals, averages or footnotes, in a file or a range."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError
from prxl.core.screening import is_off
from prxl.core.typed import is_figure, is_wording
from prxl.tables.cells import Cell, as_text, is_blank
from prxl.tables.columns import Column
from prxl.tables.headings import is_descriptor, is_subtest, naming_columns

# An unlabelled total or average is looked for in so many last rows, under so many students or more.
SUMMARY_ROWS, FEWEST_SUMMARISED = 10, 9
# A name may have so many more words than any other in its column.
_LONGER_NAME = 3
PARTS_OF_A_POINT = (1, 2, 20)

_AGGREGATE = r"(?:sub)?totals?|averages?|avg|mean|median"
# These are summaries wherever they stand, and also with a school's name before or after them.
_LABEL = re.compile(
    rf"(?:.*\W)?(?:{_AGGREGATE})(?: (?:score|percentile|pr|rank)s?)?(?: ?\(.*\))?"
    rf"|(?:{_AGGREGATE}) (?:(?:for|of|score|points|grade)\b|[-\u2013] ).*|(?:sum|highest|lowest"
    r"|minimum|maximum|std|std ?dev|stdev|standard deviation|points possible|possible points)"
    r"(?: score| points)?|(?:max|min) (?:score|points)"
)
# These name a group, and so count only in a row that names no student.
_GROUP = re.compile(
    r"(?:overall|all|(?:all|whole|entire) (?:student|pupil|candidate|school|grade|class|district"
    r"|group|cohort)(?:e?s)?|(?:district|state|nation|school)(?:[- ]?wide)?|national)"
    r"(?: (?:overall|summary|results?|norms?))?(?: ?\(.*\))?"
)
# Where no column names students, a group on over 3 rows in 500 is the one that they are in.
_MOST_GROUP_ROWS, _NEARBY_ROWS = 3, 500
# These may also be a child or a place's code, so they count only among other summaries.
_SHORT_LABELS, _NAMES = ("sd", "n", "count", "max", "min"), ("max", "min")
# These are family names too, in a row that has the rest of a name, or an ID with letters.
_SURNAMES = ("mean", "sum")
# Every label holds one of these words, or else starts in one of these ways. The last is a blank.
_HINTING_WORDS = "total", "average", "avg", "mean", "median", "possible"
_HINTS = re.compile(
    r"\n *(?:sum|highest|lowest|m(?:ax|in)|st(?:d|andard)"
    r"|overall|all\b|whole|entire|(?:district|state|nation|school)(?! *(?:\d|\w\n))"
    r"|(?:s\.?d|n|count)\W*\n|\n)"
)
_NO_FIGURE = re.compile(r"\W*|#.*|n/?a", re.IGNORECASE)


class Summaries:
    """Finds the labelled totals and averages in a table, wherever they stand."""

    def __init__(self, header: Sequence[str]) -> None:
        self._subtests = {at for at, heading in enumerate(header) if is_subtest(heading)}
        self._names = set(naming_columns(header))
        self._anchors = set(self._names)
        if 0 not in self._subtests and not is_descriptor(header[0]):
            self._anchors.add(0)

    def among(self, cells: NDArray[np.object_]) -> NDArray[np.bool_]:
        """Mark the summaries among a table's rows."""
        hinted = {row for at in self._anchors for row in _hinted(cells[:, at].tolist())}
        labels = {
            row: label for row in sorted(hinted) if (label := self._label(cells[row].tolist()))
        }
        if not self._names:
            labels = _without_own_groups(labels)
        found = np.zeros(len(cells), dtype=bool)
        for row, label in labels.items():
            after = labels.get(row + 1, "")
            leads_one = after in _NAMES if label in _NAMES else bool(after)
            found[row] = label not in _SHORT_LABELS or found[row - 1] or leads_one
        return found

    def _label(self, cells: list[Cell]) -> str:
        """A summary's label stands where a student's name would, or that place is blank."""
        named = self._names or self._anchors
        is_unnamed = bool(named) and all(is_blank(cells[at]) for at in named)
        # A first column under an unknown heading may hold names, or may hold the scores.
        is_unnamed = is_unnamed and not any(_has_words(cells[at]) for at in self._anchors)
        for at in range(len(cells)) if is_unnamed else self._anchors:
            if not isinstance(text := cells[at], str):
                continue
            # A colon before a school's name reads as a dash does.
            text = re.sub(r":(?=\s*[^\W\d])", " - ", text)
            label = " ".join(re.sub(r"[.:=]", "", text).lower().split())
            others = (cells[each] for each in self._names - {at})
            if at in self._names and label.endswith(_SURNAMES) and any(map(_has_words, others)):
                continue
            if _LABEL.fullmatch(label) and not (at in self._subtests and "total" in label):
                return label
            if label in _SHORT_LABELS and not any(map(_has_words, cells[:at] + cells[at + 1 :])):
                return label
            if _GROUP.fullmatch(label) and self._names_nobody(cells, at):
                return label
        return ""

    def _names_nobody(self, cells: list[Cell], at: int) -> bool:
        """Whether the label at `at` is all that says whose row this is."""
        if at in self._subtests:
            return False
        if self._names:
            return all(is_blank(cells[each]) for each in self._names - {at})
        return not any(map(_has_words, cells[:at] + cells[at + 1 :]))


def _has_words(cell: Cell) -> bool:
    text = as_text(cell).strip()
    return not (is_figure(text) or _NO_FIGURE.fullmatch(text))


def _hinted(column: list[Cell]) -> Iterator[int]:
    """A quick look down a column, which spares most rows a closer one."""

    def may_hold(cells: list[Cell]) -> bool:
        text = "\n".join(["", *[cell for cell in cells if type(cell) is str], ""]).lower()
        return (
            None in cells
            or any(map(text.__contains__, _HINTING_WORDS))
            or bool(_HINTS.search(text))
        )

    for start in range(0, len(column), _NEARBY_ROWS):
        if may_hold(cells := column[start : start + _NEARBY_ROWS]):
            yield from (row for row, cell in enumerate(cells, start) if may_hold([cell]))


def _without_own_groups(labels: dict[int, str]) -> dict[int, str]:
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, label in labels.items():
        rows[label].append(row)
    own = {
        label
        for label in filter(_GROUP.fullmatch, rows)
        for first, last in zip(rows[label], rows[label][_MOST_GROUP_ROWS:], strict=False)
        if last - first < _NEARBY_ROWS
    }
    return {row: label for row, label in labels.items() if label not in own}


def footnotes(cells: NDArray[np.object_], is_summary: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark the rows that are a lone cell of words, above all the students or below them.

    One that is about as short as others in its column is a student with no results, or a code.
    """
    lone: dict[int, tuple[int, str]] = {}
    for rows in (range(len(cells)), reversed(range(len(cells)))):
        for row in rows:
            texts = [
                (at, as_text(cell)) for at, cell in enumerate(cells[row]) if not is_blank(cell)
            ]
            if len(texts) == 1 and sum(map(str.isalpha, texts[0][1])) > 3:
                lone[row] = texts[0]
            elif texts and not is_summary[row]:
                break
    found = np.zeros(len(cells), dtype=bool)
    students = np.setdiff1d(np.flatnonzero(~is_summary)[: len(lone) + _NEARBY_ROWS], list(lone))
    for row, (at, text) in lone.items():
        most = max((len(as_text(cell).split()) for cell in cells[students, at]), default=0)
        is_long = len(text.split()) > most + _LONGER_NAME
        found[row] = is_long or ":" in text or not text.strip()[0].isalnum()
    return found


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
