"""Which rows of an item file are students', and which give the key or the items' points."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import UnreadableError, option
from prxl.core.typed import has_digit
from prxl.reliability.item_labels import ItemLabels
from prxl.tables.cells import Cell, Held, Row, as_text, held_in, is_blank, value_key
from prxl.tables.grouping import mapped, marked
from prxl.tables.headings import is_name, names_a_test, naming_columns
from prxl.tables.item_cells import CodedCells
from prxl.tables.student_ids import id_key, id_keys, is_no_id, refuse_repeats
from prxl.tables.table import Table

MAX_RESPONSES = 100_000_000
KEY_LABEL = re.compile(
    r"((answer|scoring|master) ?)?key|(correct|right)( (answer|response)s?)?|answers?"
    r"|mark scheme"
)
_POINTS_LABEL = re.compile(
    r"(max(imum)?|possible) (point|mark|score)s?|(points|marks) (possible|available)|points|out of"
    r"|possible"
)
# Each of these names may be a label, if nobody did better on any item.
_NAMES_OR_LABELS = re.compile(r"max(imum)?|master|marks|weights?|key \w")
# A key, points or averages stand within so many rows of either end of the students.
_EDGE_ROWS, _FEWEST_INSIDE = 3, 5
_SUMMARIES = "Totals, averages and notes left out"


@dataclass(frozen=True, eq=False)
class ItemRows:
    """The `students`' rows and their `cells`, and any rows labelled as the `key` or `points`."""

    students: Table
    cells: CodedCells
    key: Row | None
    points: Row | None


def row_label(cells: Sequence[Cell]) -> str:
    """What some naming cells say together. A scanner gives its key an ID of zeros or nines."""
    texts = [text for cell in cells if (text := as_text(cell).strip(" :-")).strip("09")]
    words = " ".join(text for text in texts if not text.isdecimal())
    # Beside a real ID, one word such as Key or Marks is a family name.
    return (words if " " in words else " ".join(texts)).lower().replace(".", "")


def is_key_or_points(cells: Sequence[Cell]) -> bool:
    """Whether some naming cells label their row as either."""
    label = row_label(cells)
    return bool(KEY_LABEL.fullmatch(label) or _POINTS_LABEL.fullmatch(label))


def read_item_rows(table: Table, *, needs_key: bool, needs_points: bool) -> ItemRows:
    """Every chosen row but the totals, averages and notes. A key serves whoever is chosen."""
    naming = sorted({0, *naming_columns(table.header)})
    labels = mapped(lambda *cells: row_label(cells), *map(table.column, naming))
    is_key, is_points = (marked(each.fullmatch, labels) for each in (KEY_LABEL, _POINTS_LABEL))
    whole, table = table, table.chosen(spared=is_key | is_points)
    kept = whole.numbers.searchsorted(table.numbers)
    is_key, is_points = (each[kept] & ~table.is_footnote for each in (is_key, is_points))
    keys, points = (
        [(int(table.numbers[row]), table.cells.iloc[row].tolist()) for row in np.flatnonzero(each)]
        for each in (is_key, is_points)
    )
    is_other = is_key | is_points
    is_summary = (table.is_summary | table.is_footnote)[~is_other]
    table = table.take(~is_other) if is_other.any() else table
    table = table.without(is_summary, _SUMMARIES).require_rows()
    width, cells = len(table.header), table.cells.to_numpy()
    for number, beyond in zip(table.numbers, cells[:, width:].tolist(), strict=True):
        if not all(map(is_blank, beyond)):
            raise UnreadableError(
                f"{table.name}, row {number} goes on past the last heading: give every column a "
                "heading."
            )
    if len(table) * width > MAX_RESPONSES:
        raise UnreadableError(
            f"{table.name} has more than the limit of {MAX_RESPONSES:,} cells: give a sample."
        )
    coded = CodedCells.of(cells[:, :width])
    groups = _groups_of(table, coded) if keys or points else {}
    return ItemRows(
        table,
        coded,
        _own_row(keys, "a key", table, groups, is_needed=needs_key),
        _own_row(points, "points", table, groups, is_needed=needs_points),
    )


def _groups_of(table: Table, students: CodedCells) -> dict[int, Held]:
    """By position, what the students have in each column that chose them or names their test."""
    tests = (at for at, name in enumerate(table.header) if names_a_test(name))
    positions = sorted({*table.choosing, *tests})
    return {at: held for at in positions if (held := held_in(students.column(at)))}


def _own_row(
    rows: Sequence[Row], what: str, table: Table, groups: Mapping[int, Held], *, is_needed: bool
) -> Row | None:
    """Of the rows that have one label, that which is not for another form or class."""
    for at, theirs in groups.items():
        fitting = [row for row in rows if _is_for(row[1][at], theirs)]
        if is_needed and rows and not fitting:
            number, cells = rows[0]
            raise UnreadableError(
                f"{table.name}, row {number} has {what} for {table.header[at]} "
                f"{as_text(cells[at])}, but the students have {min(theirs.values())}: add a row "
                "for them, or clear that cell if it is theirs too."
            )
        rows = fitting
    # A filter hides the only key, but a user hides one that is superseded.
    if table.reading.hidden_rows == "skip":
        rows = [row for row in rows if row[0] not in table.marks.hidden_rows] or rows
    if len(rows) > 1:
        raise UnreadableError(
            f"{table.name} has {what} in rows {rows[0][0]} and {rows[1][0]}: keep one, or analyse "
            f"one form at a time, with {option('where')}."
        )
    return rows[0] if rows else None


def _is_for(cell: Cell, theirs: Held) -> bool:
    return value_key(cell) in theirs or is_no_id([id_key(cell)]) or is_key_or_points([cell])


def refuse_non_students(
    table: Table, ids: Sequence[int], scores: Array, labels: ItemLabels
) -> None:
    """Refuse a student who is listed twice, or a row that may be a key, points or the like."""
    names = list(zip(*id_keys(table, ids), strict=True))
    # An ID tells more than a name, and a name more than a blank.
    detail = [0 if is_no_id(own) else 1 + has_digit("".join(own)) for own in names]
    inside = detail[_EDGE_ROWS:-_EDGE_ROWS]
    usual = min(inside) if len(inside) >= _FEWEST_INSIDE else 0
    for row, own in enumerate(names):
        is_unnamed = detail[row] < usual and not np.isnan(scores[row]).all()
        if is_unnamed or (
            _NAMES_OR_LABELS.fullmatch("".join(own)) and not (scores > scores[row]).any()
        ):
            raise UnreadableError(
                f"{labels.student(row)} may not be a student's: label it Key or Max points, delete "
                "it, or give it an ID or a full name."
            )
    headings = [table.header[at] for at in ids]
    if not all(map(is_name, headings)) and naming_columns(headings):
        refuse_repeats(table, ids, harm="they would count twice")
