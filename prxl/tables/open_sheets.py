"""A sheet that is open in Excel, as cells in memory."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from prxl.tables.cells import Cell, Grid, Marks, Row, is_blank, logical
from prxl.tables.excel_errors import error_in


@dataclass(frozen=True)
class OpenSheet:
    """A range that a report can read wherever it takes a file. Rows and columns count from 1.

    name: What messages and pages call it.
    values: Its rows, as `Range.Value2` gives them: a date is a number, and an error is COM's code.
    formats: Each column's number format, or where its cells differ, each cell's.
    corner: The sheet's row and column of its first cell.
    hidden_rows, hidden_columns, merges: The sheet's own, with a merge as an address: "B2:B3".
    is_1904: Whether the workbook counts its dates from 1904.
    """

    name: str
    values: Sequence[Sequence[Any]] = field(repr=False)
    formats: Sequence[str | Sequence[str]] = field(default=(), repr=False)
    corner: tuple[int, int] = (1, 1)
    hidden_rows: Collection[int] = ()
    hidden_columns: Collection[int] = ()
    merges: Sequence[str] = ()
    is_1904: bool = False

    def grid(self) -> Grid:
        """The rows that the same cells would give from a saved workbook, from column A on."""
        hidden = [range(number - 1, number) for number in self.hidden_columns]
        marks = Marks(hidden, set(self.hidden_rows), list(self.merges))
        return Grid(self.name, self._rows, self._rows, marks=marks)

    def _rows(self, header: Row = (0, [])) -> Iterator[Row]:
        # Only a workbook's cells wait for openpyxl.
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

        from prxl.tables.sheet_xml import formatted

        (top, left), epoch = self.corner, MAC_EPOCH if self.is_1904 else WINDOWS_EPOCH

        @cache
        def number(value: float, code: str) -> Cell:
            return formatted(
                int(value) if value % 1 == 0 and abs(value) < 1e15 else value, code, epoch
            )

        def cell(value: Any, row: int, column: int) -> Cell:
            if isinstance(value, bool):
                return logical(value)
            if not isinstance(value, int | float):
                return value
            codes = self.formats[column] if self.formats else "General"
            return error_in(value) or number(value, codes if isinstance(codes, str) else codes[row])

        for row in range(max(header[0] + 1 - top, 0), len(self.values)):
            cells = [cell(value, row, column) for column, value in enumerate(self.values[row])]
            while cells and is_blank(cells[-1]):
                cells.pop()
            if cells:
                yield top + row, [None] * (left - 1) + cells
