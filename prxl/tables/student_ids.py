"""Which rows are one student's."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prxl.core.errors import UnreadableError, option
from prxl.tables.cells import Cell, as_text, quoted, value_key
from prxl.tables.grouping import Cells, Mask, Rows, mapped, numbered
from prxl.tables.headings import is_name, naming_columns, sitting_columns
from prxl.tables.table import Table

# What an export or a failed lookup writes for a student with no ID.
_NO_IDS = {"", "-", "--", "?", ".", "#n/a", "n/a", "na", "nan", "none", "null", "unknown"}
_COLUMNS_NAMED, _STUDENTS_NAMED = 6, 3
# Up to this share of the rows may repeat a name by chance.
_NAMESAKES = 0.05


def id_key(cell: Cell) -> str:
    """An ID without its case and outer spaces. Unlike grades, 012 and 12 may be two students."""
    return unicodedata.normalize("NFC", as_text(cell).strip()).casefold()


def is_no_id(keys: Iterable[str]) -> bool:
    """Whether none of a row's `id_key`s names anyone."""
    return _NO_IDS.issuperset(keys)


def as_named(cells: Iterable[Cell]) -> str:
    """A student as a message names them."""
    return " ".join(as_text(cell).strip() for cell in cells).strip()


def id_keys(table: Table, positions: Iterable[int]) -> list[Cells]:
    """The `id_key`s of some columns."""
    return [mapped(id_key, table.column(at)) for at in positions]


def lacks_id(keys: Sequence[Cells], size: int) -> Mask:
    """`is_no_id`, for each of so many rows."""
    blanks = (pd.Index(column, dtype=object).isin(_NO_IDS) for column in keys)
    return np.logical_and.reduce([np.ones(size, dtype=bool), *blanks])


def students_of(keys: Sequence[Cells], size: int, *within: NDArray[Any]) -> tuple[Rows, Rows]:
    """Number each row's student, and give each one's first row. One with no ID has just one row.

    A student counts once for each value of the columns `within`.
    """
    return numbered(np.where(lacks_id(keys, size), np.arange(size), -1), *keys, *within)


def counting_rows(students: Rows, has_result: Mask, size: int) -> Rows:
    """For each of so many students, their row, or -1. One with no result gives way to another."""
    rows = pd.Series(np.arange(len(students)), students).iloc[has_result.argsort(stable=True)]
    return rows[~rows.index.duplicated("last")].reindex(range(size), fill_value=-1).to_numpy()


def id_columns(table: Table) -> list[int]:
    """Those that were named, or else the first that is headed as an ID, or else the names."""
    evident = naming_columns(table.header)
    ids = [at for at in evident if not is_name(table.header[at])]
    return table.roles.get("id") or ids[:1] or evident


def sittings(table: Table) -> list[int]:
    """The columns that say what was tested, and when. One of scores may be headed Test."""
    return [at for at in sitting_columns(table.header) if at not in table.figures]


def _repeats(table: Table, *within: NDArray[Any]) -> Rows:
    """The first two rows of each student who has several with the same values `within`."""
    ids = id_columns(table)
    students, firsts = students_of(keys := id_keys(table, ids), len(table), *within)
    later = np.flatnonzero(firsts[students] != np.arange(len(table)))
    if later.size and not table.roles.get("id") and is_name(table.header[ids[0]]):
        # Children share a first name often, and a whole name seldom.
        are_whole = len(keys) > 1 or all(" " in key for key in keys[0][later])
        later = later if are_whole and len(later) > max(1, _NAMESAKES * len(table)) else later[:0]
    later = later[~pd.Index(students[later]).duplicated()]
    return np.column_stack([firsts[students[later]], later])


def repeats_remark(table: Table, has_result: Mask) -> list[str]:
    """Tell of any student with two results for one test, where each row stands by itself."""
    ids = id_columns(table)
    # Few rosters have any, and a quick look spares them a close one.
    if not ids or pd.Index(table.column(ids[0]), dtype=object).is_unique:
        return []
    keys, table = table.keys(sittings(table)), table.take(has_result)
    pairs = table.numbers[_repeats(table, *(key[has_result] for key in keys))]
    return [
        f"Students with several results for one test, each of which is counted: {len(pairs):,}, "
        f"as in rows {one} and {other}."
        for one, other in pairs[:1]
    ]


def refuse_repeats(table: Table, *within: NDArray[Any], harm: str, cure: str = "") -> None:
    """Refuse a student who has two rows with the same values `within`, which would do `harm`.

    `cure` is any other way than `where` to keep such rows apart.
    """
    ids, later = id_columns(table), _repeats(table, *within)
    if not (pairs := later[:_STUDENTS_NAMED].tolist()):
        return
    cells, numbers = table.cells.to_numpy(), table.numbers
    named = "; ".join(
        f"{as_named(cells[other, ids])} in rows {numbers[one]} and {numbers[other]}"
        for one, other in pairs
    )
    more = f"; and {len(later) - len(pairs):,} more" if len(later) > len(pairs) else ""
    advice = f"nothing that {option('where')} could choose by: delete one"
    if differences := _differences(table, *cells[pairs[0]]):
        advice = f"{differences}: choose the rows that count with {option('where')}{cure}"
    raise UnreadableError(
        f"{table.name} has {named}{more}, so {harm}. The first two rows differ in {advice}. If "
        f"they are two students, name all the columns that tell them apart with {option('id')}."
    )


def _differences(table: Table, one: Sequence[Cell], other: Sequence[Cell]) -> str:
    """The labels that tell two rows apart, with words before figures, which choose better."""
    found = [
        at
        for at, name in enumerate(table.header)
        if name and at not in table.figures and not table.is_hidden(at)
        if value_key(one[at]) != value_key(other[at])
    ]
    found.sort(key=lambda at: not (as_text(one[at]) + as_text(other[at])).isalpha())
    return ", ".join(
        f"{table.header[at]} ({quoted(one[at])}, {quoted(other[at])})"
        for at in found[:_COLUMNS_NAMED]
    )
