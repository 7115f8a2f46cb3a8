"""Writing a LongList as CSV, so that text stays text."""

import codecs
import re
from collections.abc import Callable
from functools import lru_cache
from typing import IO, Any

from prxl.output.document import LongList
from prxl.tables.cells import Cell, as_text

# What a spreadsheet would run, which is anything but a number that starts with one of these signs.
_RUNS = r"(?![+-][\d.,]*(?:[eE][+-]?\d+)?%?\s*{end})[=+\-@]"
_FORMULA = re.compile(r"\s*" + _RUNS.format(end=r"\Z"))
_FORMULA_LINE = re.compile(r"\n[^\S\n]*" + _RUNS.format(end="$"), re.MULTILINE)
_ROWS_AT_ONCE, _REMEMBERED = 1_000, 20_000


def write_csv(file: IO[bytes], listed: LongList, tell: Callable[[int], None]) -> None:
    """Write UTF-8, marked so that Excel knows it. `tell` is given each batch's rows.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    (separator, mark), columns = listed.csv_style, listed.columns
    as_figure, as_given = _field_maker(separator, mark), _field_maker(separator, ".")
    makers = [as_figure if column.number_format else as_given for column in columns]
    header = separator.join(as_given(column.name) for column in columns)
    file.write(codecs.BOM_UTF8 + f"{header}\r\n".encode())
    for start in range(0, len(listed), _ROWS_AT_ONCE):
        batch = [column.cells[start : start + _ROWS_AT_ONCE].tolist() for column in columns]
        fields: list[Any] = [
            cells if _is_plain(cells, separator) else map(make, cells)
            for cells, make in zip(batch, makers, strict=True)
        ]
        file.write("\r\n".join([*map(separator.join, zip(*fields, strict=True)), ""]).encode())
        tell(len(batch[0]))


def _field_maker(separator: str, mark: str) -> Callable[[Cell], str]:
    @lru_cache(_REMEMBERED)
    def field(cell: Cell) -> str:
        text = as_text(cell).replace(".", mark) if isinstance(cell, float) else as_text(cell)
        text = f"'{text}" if _FORMULA.match(text) else text
        is_quoted = separator in text or '"' in text or "\r" in text or "\n" in text
        return '"' + text.replace('"', '""') + '"' if is_quoted else text

    return field


def _is_plain(cells: list[Any], separator: str) -> bool:
    """Whether some cells are all text that can stand as it is, as most names and IDs can."""
    try:
        text = "\n".join(["", *cells])
    except TypeError:
        return False
    if separator in text or '"' in text or "\r" in text or text.count("\n") != len(cells):
        return False
    return not (any(sign in text for sign in "=+-@") and _FORMULA_LINE.search(text))
