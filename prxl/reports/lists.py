"""What the reports' lists of students share: the user's own columns, and columns of figures."""

import re
from typing import Any

from numpy.typing import NDArray

from prxl.core.typed import readings
from prxl.output.document import ListColumn
from prxl.tables.cells import Cell, Formatted, as_text
from prxl.tables.decimal_marks import evident_marks
from prxl.tables.grouping import Cells
from prxl.tables.table import Table

# As a number, this would lose its leading zero or be shown as 1.2E+11.
_IDENTIFIER = re.compile(r"\n(?:0\d|\d{12})\d*\n")
_ROWS_SAMPLED, _WIDEST = 500, 40


def copied(
    table: Table, at: int, cells: Cells | None = None, *, is_text: bool = False
) -> ListColumn:
    """One of the user's columns, or some `cells` of it, as wide as they need.

    In a sheet, a CSV file's numbers become numbers, unless the column `is_text` or holds IDs.
    """
    cells = table.column(at) if cells is None else cells
    name = "".join(table.header[at : at + 1])
    longest_word = max(map(len, name.split()), default=0)
    widest = max(map(_width, set(cells[:_ROWS_SAMPLED].tolist())))
    width = min(max(widest + 2, longest_word + 1, len(name) / 2 + 3, 6), _WIDEST)
    separator = None if is_text else table.separator
    if separator and _IDENTIFIER.search("\n".join(["", *filter(None, cells.tolist()), ""])):
        separator = None
    hidden = table.is_hidden(at)
    return ListColumn(name, cells, width, is_hidden=hidden, wraps=False, csv_separator=separator)


def figures(name: str, values: NDArray[Any], width: int, code: str, **more: Any) -> ListColumn:
    """A column of numbers, where NaN is a blank, in the number format `code`."""
    cells = values.astype(object)
    cells[values != values] = None
    return ListColumn(name, cells, width, code, **more)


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
