"""What the reports' lists of students share: the user's own columns, figures, and shorter lists."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prxl.core.arrays import Array
from prxl.core.typed import readings
from prxl.output.document import ListColumn, LongList
from prxl.reports.pages import plain_word
from prxl.tables.cells import Cell, Formatted, as_text, value_key
from prxl.tables.decimal_marks import evident_marks
from prxl.tables.grouping import Cells, Mask, mapped
from prxl.tables.headings import (
    is_name,
    names_a_test,
    naming_columns,
    placing_columns,
    school_and_grade,
)
from prxl.tables.table import Table
from prxl.tables.terms import sorted_parts

# As a number, this would lose its leading zero or be shown as 1.2E+11.
_IDENTIFIER = re.compile(r"\n(?:0\d|\d{12})\d*\n")
_ROWS_SAMPLED, _WIDEST, _MOST_NAMES = 500, 40, 2


def copied(
    table: Table, at: int, cells: Cells | None = None, *, is_text: bool = False
) -> ListColumn:
    """One of the user's columns, or some `cells` of it, as wide as they need.

    In a sheet, a CSV file's numbers become numbers, unless the column `is_text` or holds IDs.
    """
    cells = table.column(at) if cells is None else cells
    name = table.heading(at)
    longest_word = max(map(len, name.split()), default=0)
    widest = max(map(_width, set(cells[:_ROWS_SAMPLED].tolist())))
    width = min(max(widest + 2, longest_word + 1, len(name) / 2 + 3, 6), _WIDEST)
    separator = None if is_text else table.separator
    if separator and _IDENTIFIER.search("\n".join(["", *filter(None, set(cells.tolist())), ""])):
        separator = None
    hidden = table.is_hidden(at)
    return ListColumn(name, cells, width, is_hidden=hidden, wraps=False, csv_separator=separator)


def figures(name: str, values: NDArray[Any], width: int, code: str, **more: Any) -> ListColumn:
    """A column of numbers, where NaN is a blank, in the number format `code`."""
    cells = np.where(pd.isna(values), np.array(None), values)
    return ListColumn(name, cells, width, code, **more)


def identifying(table: Table) -> list[int]:
    """Which of the user's columns say who a student is: an ID, names, school, grade and test."""
    header = ["" if table.is_hidden(at) else name for at, name in enumerate(table.telling)]
    evident = naming_columns(header)
    names = [at for at in evident if is_name(header[at])][:_MOST_NAMES]
    placing = *school_and_grade(header), *placing_columns(header)
    return list(dict.fromkeys([*(table.roles["id"] or evident[:1]), *names, *placing]))


def shortlist(
    name: str,
    who: Sequence[ListColumn],
    added: Sequence[ListColumn],
    is_listed: Mask,
    chances: Array,
    *,
    is_plain: bool = True,
) -> LongList:
    """Some rows of the sheet Students, by school, grade, subject and term, and likeliest first.

    One that `is_plain` shortens an export's headings, which would push the figures off the page.
    """
    header, who = [each.name for each in who], list(who)
    plain = placing_columns(header)
    placing = [at for at, heading in enumerate(header) if at in plain or names_a_test(heading)]
    places = np.flatnonzero(is_listed)
    places = places[np.argsort(-chances[places], stable=True)]
    keys = [mapped(value_key, who[at].cells) for at in placing]
    places = np.concatenate([places[:0], *sorted_parts(places, *keys)])
    for at, column in enumerate(who if is_plain else ()):
        heading = re.sub("(?<=[a-z])(?=[A-Z])", " ", column.name)
        widest = max(map(_width, set(column.cells[places[:_ROWS_SAMPLED]])), default=0)
        who[at] = column._replace(
            name=plain_word(column.name).title() if at in plain else heading,
            width=min(column.width, max(widest + 2, 10)),
        )
    numbers = figures("Row on Students", np.arange(len(is_listed)) + 2, 9 if is_plain else 10, "0")
    columns = [*who, numbers, *added]
    return LongList(name, columns[:1], columns[1:]).take(places)


def csv_style(table: Table) -> tuple[str, str]:
    """The separator and the decimal mark that suit a table's own text."""
    if table.separator in (None, ","):
        return ",", "."
    texts = set(map(as_text, table.cells.to_numpy()[:_ROWS_SAMPLED].flat))
    # A figure with thousands marks, such as a fee, may be in another country's style.
    plain = (readings(text) for text in texts if readings(text, thousands=False))
    marks = set(table.reading.decimal_mark) or evident_marks(plain)
    if marks == {","}:
        return ";", ","
    if table.separator == ";" and len(table.header) > 1:
        return ";", "." if marks == {"."} else ","
    return ",", "."


def _width(cell: Cell) -> int:
    # A date or a number that its column is too narrow for shows as ####.
    shown = min(len(cell.number_format) + 8, 28) if isinstance(cell, Formatted) else 0
    return max(len(as_text(cell)), shown)
