"""Telling an answer file's students from any rows of its key and points."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import UnreadableError, option
from prxl.core.typed import has_digit
from prxl.tables.cells import Cell, Row, as_text, held_in, is_blank, value_key
from prxl.tables.grouping import Cells, Mask, as_cells, marked
from prxl.tables.headings import (
    KEY_LABEL,
    POINTS_IN_HEADING,
    POINTS_LABEL,
    columns_that,
    is_version,
    names_a_test,
    naming_columns,
)
from prxl.tables.item_cells import CodedCells
from prxl.tables.student_ids import id_key, id_keys, is_no_id
from prxl.tables.table import NOTES_LEFT_OUT, Table

# The items that each of some other names stands for, by the name's `value_key`.
Aliases = Mapping[str, Sequence[int]]

KEY_ROWS = "Rows of the key or the points"
MAX_RESPONSES = 100_000_000
# Each of these names may be a label, if nobody did better on any item.
_NAMES_OR_LABELS = re.compile(
    r"(?!mark$)((max(imum)?|master|total|full|available|possible|perfect|expected|model|teacher|test"
    r"|item|question|per|key|answer|solution|mark|point|pt|score|value|weight)s?\b\W*)+"
    r"|(answer )?key \w|0{3,}|9{3,}"
)
# A key, points or averages stand within so many rows of either end of the students.
_EDGE_ROWS, _FEWEST_INSIDE = 3, 5
_ROWS_SAMPLED, _FEW_ROWS = 1_000, 0.1
# A class's averages lie within this share of a usual student's squared distance from the means.
_NEAR = 0.3
_WORD = re.compile(r"[^\W\d]{3}")
# An option is as short as "B" or "AC", or is "true" or "false".
_OPTION_LETTERS, _MOST_OPTIONS = 2, 9


@dataclass(frozen=True, eq=False)
class ItemRows:
    """The `students`' rows and their `cells`, and any rows of the `points`, or of the `keys`.

    keys: One, or one for each value of the column `version`.
    items: The items' columns, if the file's shape shows them.
    chosen: For an item that is already scored, the column of the options that were chosen.
    """

    students: Table
    cells: CodedCells
    keys: Sequence[Row]
    points: Row | None
    version: int | None = None
    items: Sequence[int] = ()
    aliases: Aliases = field(default_factory=dict)
    chosen: Mapping[int, int] = field(default_factory=dict)

    def is_empty(self, cell: Cell) -> bool:
        """Whether a cell is blank, or has a code for no answer."""
        return is_blank(cell) or self.students.reading.is_missing(cell)


def row_label(cells: Sequence[Cell]) -> str:
    """What some naming cells say together. A scanner gives its key an ID of zeros or nines."""
    texts = [text for cell in cells if (text := as_text(cell).strip(" :-")).strip("09")]
    words = " ".join(text for text in texts if not text.isdecimal())
    # Beside a real ID, one word such as Key or Marks is a family name.
    return (words if " " in words else " ".join(texts)).lower().replace(".", "")


def is_key_or_points(cells: Sequence[Cell]) -> bool:
    """Whether some naming cells label their row as either."""
    label = row_label(cells)
    return bool(KEY_LABEL.fullmatch(label) or POINTS_LABEL.fullmatch(label))


def read_item_rows(table: Table, *, needs_key: bool, needs_points: bool) -> ItemRows:
    """Every chosen row but the totals, averages and notes. A key serves whoever is chosen."""
    labels, numbers = _labels(table), table.numbers
    is_key, is_points = marked(KEY_LABEL.fullmatch, labels), marked(POINTS_LABEL.fullmatch, labels)
    table = table.chosen(spared=is_key | is_points)
    kept = numbers.searchsorted(table.numbers)
    is_key, is_points = np.array([is_key, is_points])[:, kept] & ~table.is_footnote
    keys = [table.row(row) for row in np.flatnonzero(is_key).tolist()]
    points = [table.row(row) for row in np.flatnonzero(is_points).tolist()]
    table = table.without(is_key | is_points, KEY_ROWS).without_notes()
    table = table.without(_averages(table), NOTES_LEFT_OUT)
    width, cells = len(table.header), table.cells.to_numpy()
    for row, _ in np.argwhere(~np.vectorize(is_blank, otypes=[bool])(cells[:, width:]))[:1]:
        raise UnreadableError(
            f"{table.name}, row {table.numbers[row]} goes on past the last heading: give every "
            "column a heading."
        )
    if len(table) * width > MAX_RESPONSES:
        raise UnreadableError(
            f"{table.name} has more than the limit of {MAX_RESPONSES:,} cells: give a sample."
        )
    groups = sorted({*table.choosing, *columns_that(table.telling, names_a_test)})
    keys = _own_rows(keys, "a key", table, groups, is_needed=needs_key)
    points = _own_rows(points, "points", table, groups, is_needed=needs_points)
    version = _version_column(table, keys, groups)
    for what, rows in (("a key", keys if version is None else ()), ("points", points)):
        if len(rows) > 1:
            raise UnreadableError(
                f"{table.name} has {what} in rows {rows[0][0]} and {rows[1][0]}: keep one, or "
                f"analyse one form at a time, with {option('where')}."
            )
    return ItemRows(table, CodedCells.of(cells[:, :width]), keys, next(iter(points), None), version)


def _version_column(table: Table, keys: Sequence[Row], groups: Iterable[int]) -> int | None:
    """The column that says which of the file's keys is each student's, if they need one."""
    headed = columns_that(table.header, is_version)
    for at in [*headed, *groups] if keys else ():
        held = held_in(cells[at] for _, cells in keys)
        # A key that is for one of the students' versions must not mark the others.
        is_for_some = held and at in headed and {*held} < {*held_in(table.column(at))}
        if is_for_some or len(held) == len(keys) > 1:
            return at
    return None


def _averages(table: Table) -> Mask:
    """Moodle's last rows, in any language: a lone label, and mostly scores that nobody got."""
    is_average, cells = np.zeros(len(table), dtype=bool), table.cells.to_numpy()
    items = [at for at, name in enumerate(table.header) if POINTS_IN_HEADING.fullmatch(name)]
    if len(items) > 2 and len(table) > _FEWEST_INSIDE:
        others = np.delete(cells, items, axis=1)
        words = marked(lambda cell: any(map(str.isalpha, as_text(cell))), others.ravel())
        is_lone = words.reshape(others.shape).sum(axis=1) < 2
        for row in () if is_lone[:-_EDGE_ROWS].any() else np.flatnonzero(is_lone):
            is_earned = (cells[~is_lone][:, items] == cells[row, items]).any(axis=0)
            is_average[row] = is_earned.mean() < 0.5
    return is_average


def _labels(table: Table) -> Cells:
    """What each row's naming cells say. They may come after the items."""

    def said(positions: Iterable[int]) -> Cells:
        rows = zip(*map(table.column, sorted({*positions})), strict=True)
        # A row that has only a code has no label.
        return as_cells(
            row_label(row) if _WORD.search(" ".join(map(str, row))) else "" for row in rows
        )

    naming, first = [*naming_columns(table.telling), *table.roles["id"]], table.sample(0)
    if 2 * marked(is_option, first).sum() <= len(first) or len(set(first)) > _MOST_OPTIONS:
        return said([0, *naming])
    # The first column is an item, so it counts only in a row that has no other label.
    labels = said(naming or [len(table.header) - 1])
    is_said = labels != "" if naming else marked(lambda label: is_key_or_points([label]), labels)
    return np.where(is_said, labels, said([0]))


def is_option(cell: Cell) -> bool:
    """Whether a cell is short enough to be an option that was chosen."""
    return len(as_text(cell).strip()) <= _OPTION_LETTERS


def _own_rows(
    rows: list[Row], what: str, table: Table, groups: Sequence[int], *, is_needed: bool
) -> list[Row]:
    """Of the rows that have one label, those which are not for another form or class."""
    for at in groups if rows else ():
        theirs = held_in(table.column(at))
        fitting = [row for row in rows if not theirs or _is_for(row[1][at], theirs)]
        if is_needed and not fitting:
            number, cells = rows[0]
            raise UnreadableError(
                f"{table.name}, row {number} has {what} for {table.header[at]} "
                f"{as_text(cells[at])}, but the students have {min(theirs.values())}: add a row "
                "for them, or clear that cell if it is theirs too."
            )
        rows = fitting
    # A hidden key gives way to one in view, but a filter may have hidden the only one.
    if table.reading.hidden_rows == "skip":
        rows = [row for row in rows if row[0] not in table.marks.hidden_rows] or rows
    # Each page may have the same row again, and the first of them is kept.
    return sorted({tuple(row[1]): row for row in reversed(rows)}.values())


def _is_for(cell: Cell, theirs: Mapping[str, str]) -> bool:
    return value_key(cell) in theirs or is_no_id([id_key(cell)]) or is_key_or_points([cell])


def refuse_non_students(table: Table, ids: Sequence[int], scores: Array) -> None:
    """Refuse a row that may be a key, points, averages or the like."""
    every = np.arange(len(table))
    ends = np.union1d(every[:_ROWS_SAMPLED], every[-_ROWS_SAMPLED:])
    names = list(zip(*id_keys(table.take(ends), ids), strict=True))
    # A row near either end is suspect if it says less than the rest: a name (1) where they have IDs
    # (2), or a blank (0) where they have names.
    details = [0 if is_no_id(name) else 1 + has_digit("".join(name)) for name in names]
    inside = details[_EDGE_ROWS:-_EDGE_ROWS]
    usual = min(inside) if len(inside) >= _FEWEST_INSIDE else 0
    # A class's averages have finer decimals than half marks, as few scores do.
    fine = (scores[ends] % 0.5 > 0).mean(axis=1)
    are_averages = (fine > 0.5) & (np.mean(fine > 0) < _FEW_ROWS)
    for at in np.flatnonzero(are_averages):
        # But so has work that was marked down for being late, which is less like the items' means.
        own, others = np.nan_to_num(scores[ends[at]]), np.nan_to_num(scores[ends[fine == 0]])
        is_near = ((own - others.mean(axis=0)) ** 2).sum() < _NEAR * others.var(axis=0).sum()
        are_averages[at] = is_near and len({*own}) > 2
    for row, name, detail, is_average in zip(ends, names, details, are_averages, strict=False):
        is_unnamed = detail < usual and not np.isnan(scores[row]).all()
        is_label = _NAMES_OR_LABELS.fullmatch("".join(name)) and not (scores > scores[row]).any()
        if is_unnamed or is_label or is_average:
            raise UnreadableError(
                f"{table.name}, row {table.numbers[row]} may not be a student's: label it Key or "
                "Max points, delete it, or give it an ID or a full name."
            )
