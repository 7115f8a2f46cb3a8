"""The one judgement of which of a table's rows are totals, averages or footnotes.

A row with an ID like the others' is a student, whatever its name. Any other is a summary if it has
a label and names no student, or if its figures are a statistic of the students above it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import filterfalse
from statistics import mode

import numpy as np

from prxl.core.arrays import Array
from prxl.core.typed import has_digit, is_figure
from prxl.tables.cells import Cell, as_text, as_typed, is_blank
from prxl.tables.columns import FEWEST_SUMMARISED, SUMMARY_ROWS
from prxl.tables.grouping import Cells, Mask, Rows, mapped
from prxl.tables.headings import columns_that, is_descriptor, is_subtest, naming_columns

# Each may have a school's name before or after it.
_AGGREGATE = r"(?:sub)?totals?|averages?|avg|mean|median"
_LABEL = re.compile(
    rf"(?:.*\W)?(?:{_AGGREGATE})(?: (?:score|percentile|pr|rank)s?)?(?: ?\(.*\))?"
    rf"|(?:{_AGGREGATE}) (?:(?:for|of|score|points|grade)\b|[-\u2013] ).*|(?:sum|highest|lowest"
    r"|minimum|maximum|std|std ?dev|stdev|standard deviation|points possible|possible points)"
    r"(?: score| points)?|(?:max|min) (?:score|points)|sd|n|count|max|min|mode"
)
# These name a group, and so count only in a row that names no student.
_GROUP = re.compile(
    r"(?:overall|all|(?:all|whole|entire) (?:student|pupil|candidate|school|grade|class|district"
    r"|group|cohort)(?:e?s)?|(?:district|state|nation|school)(?:[- ]?wide)?|national)"
    r"(?: (?:overall|summary|results?|norms?))?(?: ?\(.*\))?"
)
# A label that is also a name, or as short as a code, settles nothing by itself.
_DOUBTFUL = re.compile(r"(?P<sums>(?:\w+,? )?mean|sum|avg|mode)|(?!all)\w{1,3}|count")
# Every label holds one of these words, or else starts in one of these ways. The last is a blank.
_HINTING_WORDS = "total", "average", "avg", "mean", "median", "possible"
_HINTS = re.compile(
    r"\n *(?:sum|highest|lowest|m(?:ax|in|ode)|st(?:d|andard)"
    r"|overall|all\b|whole|entire|(?:district|state|nation|school)(?! *(?:\d|\w\n))"
    r"|(?:s\.?d|n|count)\W*\n|\n)"
)
_NO_FIGURE = re.compile(r"\W*|#.*|n/?a", re.IGNORECASE)
# Where no column names students, a label on over 3 rows in 500 may be the group that they are in.
_MOST_GROUP_ROWS, _NEARBY_ROWS = 3, 500
# With fewer students above it, a real score could be their mean by chance.
_FEWEST_ABOVE = 5
# A figure that is over so many times the best score is a sum.
_FAR_HIGHER = 4
_COLUMNS_CHECKED = 8
# A lone cell is a footnote if it has over so many more words than any name in its column.
_LONGER_NAME = 3

_Statistic = Callable[[Array], object]
_SUMS: tuple[_Statistic, ...] = np.sum, np.mean
# A student's own figure is often the count, the least or the greatest, but seldom one of these.
_MOMENTS: tuple[_Statistic, ...] = (
    *_SUMS,
    np.median,
    *(partial(spread, ddof=ddof) for spread in (np.std, np.var) for ddof in (0, 1)),
)
_STATISTICS: tuple[_Statistic, ...] = (*_MOMENTS, len, np.min, np.max, np.ptp)


def summaries(header: Sequence[str], cells: Cells, ids: Iterable[int] = ()) -> Mask:
    """Mark the totals and averages. `ids` are any columns that the user named as such."""
    search = _Search(header, cells, ids)
    search.mark_foot(*search.mark_labelled())
    search.mark_pivot_groups()
    return search.found


class _Search:
    """Each step adds to the rows that are `found`, and takes all others for students."""

    def __init__(self, header: Sequence[str], cells: Cells, ids: Iterable[int]) -> None:
        self._cells, self.found = cells, np.zeros(len(cells), dtype=bool)
        self._subtests = set(columns_that(header, is_subtest))
        self._names = {*naming_columns(header), *ids}
        # A label stands in place of a name, or in the first column.
        is_first_taken = is_subtest(header[0]) or is_descriptor(header[0])
        self._labelling = self._names if is_first_taken else self._names | {0}
        sample = cells[:: max(len(cells) // _NEARBY_ROWS, 1)]
        self._id_lengths = {at: own for at in self._names if (own := _id_lengths(sample[:, at]))}
        self._column = cache(lambda at: _as_numbers(cells[:, at]))

    def mark_labelled(self) -> tuple[set[int], set[int]]:
        """Judge the rows with a label or no name. Give the labelled, and the doubtful ones."""
        cells, found = self._cells, self.found
        hinted = {row for at in self._labelling for row in _hinted(cells[:, at].tolist())}
        by_label: defaultdict[str, list[int]] = defaultdict(list)
        nameless, labelled, doubtful = list[int](), set[int](), set[int]()
        for row in filterfalse(self._has_id, sorted(hinted)):
            if own := self._label(cells[row].tolist()):
                label, found[row] = own
                by_label[label].append(row)
            elif self._names and all(is_blank(cells[row, at]) for at in self._names):
                nameless.append(row)
        for label, rows in by_label.items():
            gaps = np.subtract(rows[_MOST_GROUP_ROWS:], rows[:-_MOST_GROUP_ROWS])
            is_common = not self._names and (gaps < _NEARBY_ROWS).any()
            if (kind := _DOUBTFUL.fullmatch(label)) and not kind["sums"]:
                doubtful.update(rows)
                # N is then a flag, and no sign of a block of statistics.
                if is_common and len(rows) > SUMMARY_ROWS:
                    continue
            elif is_common or not found[rows].any():
                is_sure = not is_common and self._stands_out(rows[0])
                self._mark_by_figures(rows, [mode] if label == "mode" else _SUMS, is_sure=is_sure)
            labelled.update(rows)
        if any(map(self._stands_out, nameless[:SUMMARY_ROWS])):
            self._mark_by_figures([row for row in nameless if self._figures(row)])
        # A count or a minimum may well equal a student's score, and so needs a summary above it.
        for row in sorted(doubtful):
            if row and found[row - 1] and not found[row]:
                found[row] = bool(self._id_lengths) or self._fits_block(row, _STATISTICS)
        return labelled, doubtful

    def mark_foot(self, labelled: set[int], doubtful: set[int]) -> None:
        """Judge the last rows, where a block of statistics may have any labels."""
        last = range(len(self.found))[-SUMMARY_ROWS:]
        foot = [row for row in last if self.found[row] or self._figures(row)]
        last_student = max(filter(self._is_student, foot), default=-1)
        foot = [row for row in foot if row > last_student]
        # A child called Mean would have an ID like the others'.
        if self._id_lengths:
            self.found[list(labelled.intersection(foot) - doubtful)] = True
        if labelled.intersection(foot) or any(map(self._stands_out, foot)):
            tails = (foot[start:] for start in range(len(foot)))
            self.found[next((own for own in tails if self._is_block(own, labelled)), [])] = True

    def mark_pivot_groups(self) -> None:
        """In a pivot table, which ends in a total, each group's mean stands above its students."""
        rows = np.flatnonzero(~self.found)
        if self.found.all() or not self.found[-1] or self._has_id(rows[0]):
            return
        if not (figures := self._figures(rows[0])):
            return
        numbers, heads = self._column(max(figures))[rows], [0]
        has_decimals = np.append(numbers % 1 > 0, True)
        if 2 * has_decimals.sum() > len(numbers):
            return
        while heads[-1] < len(rows):
            head, below = numbers[heads[-1]], numbers[heads[-1] + 1 :]
            means = np.nancumsum(below) / np.maximum((~np.isnan(below)).cumsum(), 1)
            fits = abs(means - head) <= 0.51 * 0.1 ** max(_decimals(head), 1)
            if not (ends := np.flatnonzero(fits) + heads[-1] + 2).size:
                return
            # The next group's mean is likelier than a student's score to have decimals.
            heads.append(int(ends[has_decimals[ends].argmax()]))
        self.found[rows[heads[:-1]]] = has_decimals[heads[:-1]].any()

    def _mark_by_figures(
        self, rows: list[int], statistics: Sequence[_Statistic] = _SUMS, *, is_sure: bool = False
    ) -> None:
        """Rows that are alike are all summaries if most have such a statistic of their block."""
        self.found[rows], tried = True, rows[:_NEARBY_ROWS]
        if not is_sure:
            fits = sum(self._fits_block(row, statistics) for row in tried)
            self.found[rows] = 2 * fits > len(tried)

    def _is_block(self, rows: list[int], labelled: set[int]) -> bool:
        """Whether the last rows are all statistics. One sure row vouches for its neighbours."""
        first, above = rows[0], np.flatnonzero(~self.found[: rows[0]])
        unlike = {row for row in rows if self._stands_out(row, first)}
        unlike = unlike if len(above) >= _FEWEST_ABOVE else set()
        sure = {row for row in unlike if self._is_statistic(row, above, _MOMENTS)}
        if not (self.found[first] or first in sure or first in labelled):
            # The last student's score may be the count, but then the mean would include it.
            with_it = np.append(above, first)
            is_apart = sure and not any(self._is_statistic(row, with_it, _MOMENTS) for row in sure)
            if not (is_apart and self._is_statistic(first, above, [len])):
                return False
        fits = {row for row in rows if self.found[row] or self._is_statistic(row, above)}
        is_sure = bool(self.found[rows].any() or sure or len(labelled & fits) > 1)
        return is_sure and first in fits and {*rows} <= fits | unlike

    def _has_id(self, row: int) -> bool:
        texts = ((as_text(self._cells[row, at]).strip(), n) for at, n in self._id_lengths.items())
        return any(has_digit(t) and len(t) in lengths and not _as_label(t) for t, lengths in texts)

    def _is_student(self, row: int) -> bool:
        """Whether a row has an ID, or usual figures and more words than a label has."""
        has_more = not self.found[row] and sum(map(_has_words, self._cells[row])) > 1
        return self._has_id(row) or (has_more and not self._stands_out(row))

    def _label(self, cells: list[Cell]) -> tuple[str, bool] | None:
        """Any label that stands in place of a student's name, and whether that settles it."""
        named = self._names or self._labelling
        is_unnamed = bool(named) and all(is_blank(cells[at]) for at in named)
        # A first column under an unknown heading may hold names, or may hold the scores.
        is_unnamed = is_unnamed and not any(_has_words(cells[at]) for at in self._labelling)
        for at in range(len(cells)) if is_unnamed else self._labelling:
            label = _as_label(cell) if isinstance(cell := cells[at], str) else ""
            is_group, doubtful = _GROUP.fullmatch(label), _DOUBTFUL.fullmatch(label)
            if not label or (at in self._subtests and (is_group or "total" in label)):
                continue
            others = self._names or (range(len(cells)) if is_group else ())
            if not any(_has_words(cells[each]) for each in others if each != at):
                return label, not (doubtful and self._may_be_name(label, at, doubtful["sums"]))
            # A last name of Class and a first name of Average are one label.
            if at in self._names and not (is_group or doubtful):
                return label, True
        return None

    def _may_be_name(self, label: str, at: int, sums: str | None) -> bool:
        """Whether a doubtful label, such as Max or "Lee, Mean", could be a child's name."""
        first, *rest = label.split()
        if rest:
            # "Class mean" could not.
            return not (_GROUP.fullmatch(first) or _GROUP.fullmatch(f"all {first}"))
        # Nor could a label outside the columns of names, or a lone Mean among whole names.
        words = [len(as_text(cell).split()) for cell in self._cells[:_NEARBY_ROWS, at]]
        return at in (self._names or {at}) and not (sums and np.median(words) > 1)

    def _fits_block(self, row: int, statistics: Sequence[_Statistic]) -> bool:
        """Whether a row has a statistic of the run of students above it, or of them all."""
        students = np.flatnonzero(~self.found)
        above = students[students < row]
        start = max(np.flatnonzero(np.diff(above) > 1), default=-1) + 1
        return any(self._is_statistic(row, rows, statistics) for rows in (above[start:], students))

    def _figures(self, row: int) -> dict[int, float]:
        typed = enumerate(map(as_typed, self._cells[row]))
        figures = [(at, own.number) for at, own in typed if own and at not in self._names]
        return dict(figures[-_COLUMNS_CHECKED:])

    def _stands_out(self, row: int, end: int | None = None) -> bool:
        """Whether a figure is finer or far higher than any student's above it, or above `end`."""
        rows = np.flatnonzero(~self.found[: row if end is None else end])[-_NEARBY_ROWS:]
        for at, figure in self._figures(row).items():
            above = _as_numbers(self._cells[rows, at])
            if above := above[~np.isnan(above)].tolist():
                # Anyone may be the first to earn half a mark.
                is_finer = _decimals(figure) > max(map(_decimals, above)) and figure % 0.5
                is_higher = figure > _FAR_HIGHER * max(*above, 1)
                if is_finer or (is_higher and len(above) >= FEWEST_SUMMARISED):
                    return True
        return False

    def _is_statistic(
        self, row: int, rows: Rows, statistics: Sequence[_Statistic] = _STATISTICS
    ) -> bool:
        """Whether one statistic of some `rows` rounds to each of a row's figures."""
        figures, columns = self._figures(row), {}
        for at in figures:
            own = self._column(at)[rows]
            # A grade or a year that all share says nothing.
            if (own := own[~np.isnan(own)]).size > 1 and (own != figures[at]).any():
                columns[at] = own
        places = max(map(_decimals, figures.values()), default=0)
        return bool(columns) and any(
            all(
                np.isclose(np.asarray(statistic(own)), figures[at], 0, _rounding(own, places))
                for at, own in columns.items()
            )
            for statistic in statistics
        )


def _rounding(numbers: Array, places: int) -> float:
    """How far a statistic may be from its figure. Nobody rounds the mean of 0s and 1s to those."""
    return min(0.51 * 0.1**places, float(np.ptp(numbers)) / 19)


def _id_lengths(cells: Cells) -> range | None:
    """How long a column's IDs are, if it has IDs: texts with digits."""
    texts = [text for cell in cells if (text := as_text(cell).strip()) and not _as_label(text)]
    lengths = [len(text) for text in texts if has_digit(text)]
    return range(min(lengths) - 1, max(lengths) + 2) if 2 * len(lengths) > len(texts) else None


def _as_label(text: str) -> str:
    # A colon before a school's name reads as a dash does.
    text = re.sub(r":(?=\s*[^\W\d])", " - ", text)
    label = " ".join(re.sub(r"[.:=]", "", text).lower().split())
    return label if _LABEL.fullmatch(label) or _GROUP.fullmatch(label) else ""


def _as_numbers(cells: Cells) -> Array:
    return mapped(lambda cell: (as_typed(cell) or [np.nan])[0], cells).astype(float)


def _decimals(number: float) -> int:
    return len(f"{number:.6f}".rstrip("0").partition(".")[2])


def _has_words(cell: Cell) -> bool:
    text = as_text(cell).strip()
    return not (is_figure(text) or as_typed(cell) or _NO_FIGURE.fullmatch(text))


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


def footnotes(cells: Cells, is_summary: Mask) -> Mask:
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
