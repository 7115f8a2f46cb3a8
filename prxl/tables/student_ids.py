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
from prxl.tables.table import Table

# What an export or a failed lookup writes for a student with no ID.
_NO_IDS = {"", "-", "--", "?", ".", "#n/a", "n/a", "na", "nan", "none", "null", "unknown"}
_COLUMNS_NAMED, _STUDENTS_NAMED = 6, 3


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


def refuse_repeats(
    table: Table, ids: Sequence[int], *within: NDArray[Any], harm: str, cure: str = ""
) -> None:
    """Refuse a student who has two rows with the same values `within`, which would do `harm`.

    `cure` is any other way than `where` to keep such rows apart.
    """
    students, firsts = students_of(id_keys(table, ids), len(table), *within)
    later = np.flatnonzero(firsts[students] != np.arange(len(table)))
    later = later[~pd.Index(students[later]).duplicated()]
    if not later.size:
        return
    pairs = np.column_stack([firsts[students[later]], later])[:_STUDENTS_NAMED].tolist()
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
