"""Reading the sheets that are open in Excel. Nothing here changes a workbook, or writes a file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from prxl.core.errors import InputError, OutOfRangeError, UnreadableError
from prxl.tables.cells import sheet_title
from prxl.tables.in_memory import OpenSheet
from prxl.udfs.addin.sources import ADDIN_NAME, GROUP_MARK, PART_MARK

_VISIBLE = -1
# Excel builds each answer in its own memory, and a 32-bit one has little.
_CELLS_AT_ONCE = 500_000
MAX_OPEN_CELLS = 50_000_000
# A sample of a long table has its first rows, and short runs of rows from all the way down.
_LONG, _FIRST_ROWS, _RUNS, _ROWS_IN_RUN = 2_000, 50, 40, 5


class OpenSheets:
    """The tables of an Excel, by name. It belongs to the thread that was given COM's objects."""

    def __init__(self, excel: Any, selection: Any = None) -> None:
        self._excel, self._selection = excel, selection

    @cached_property
    def _part(self) -> dict[str, Callable[[], Any]]:
        """The selected table or block, unless it is the whole sheet: its name, and its range."""
        if (area := self._selection) is None:
            return {}
        sheet, table = area.Worksheet, area.ListObject
        if table is not None:
            area = table.Range
        elif area.Areas.Count > 1 or min(area.Rows.Count, area.Columns.Count) == 1:
            return {}
        area = sheet.Application.Intersect(area, sheet.UsedRange)
        if area is None or area.Address == sheet.UsedRange.Address:
            return {}
        if table is not None:
            return {f"{_title(sheet)}, table {table.Name}": lambda: table.Range}
        return {f"{_title(sheet)}, cells {area.Address.replace('$', '')}": lambda: area}

    def selected(self) -> str:
        """The table that the user was on, or nothing."""
        if self._selection is None:
            return ""
        with _asking():
            return next(iter(self._part), _title(self._selection.Worksheet))

    def names(self) -> list[str]:
        """Every table that can be read now."""
        with _asking():
            return [*self._part, *self._sheets()]

    def files(self) -> list[Path]:
        """The open workbooks, which no report may replace."""
        with _asking():
            return [Path(book.FullName) for book in _each(self._excel.Workbooks)]

    def read(self, name: str) -> OpenSheet:
        """One of those tables, as it is now."""
        with _asking():
            if name in self._part:
                return _Area(self._part[name](), name).read()
            sheet = self._sheets()[name]
            whole = _Area(sheet.UsedRange, name).read()
            return replace(whole, name=sheet.Name, book=sheet.Parent.Name)

    def sample(self, name: str) -> OpenSheet | None:
        """If it is long, the bare values of its first rows, and of some from all the way down."""
        with _asking():
            whole = self._part[name]() if name in self._part else self._sheets()[name].UsedRange
            return _Area(whole, name).sample()

    def let_go(self) -> None:
        """Keep none of Excel's objects."""
        self._excel = self._selection = None
        self._part = {}

    def _sheets(self) -> dict[str, Any]:
        books = _each(self._excel.Workbooks)
        sheets = (sheet for book in books for sheet in _each(book.Worksheets))
        return {_title(sheet): sheet for sheet in sheets if sheet.Visible == _VISIBLE}


class _Area:
    """One of Excel's ranges. Its rows and columns are counted as the sheet's are, but from 0."""

    def __init__(self, area: Any, name: str) -> None:
        self._area, self._name, self._sheet = area, name, area.Worksheet
        self._corner = area.Row, area.Column
        top, left = (number - 1 for number in self._corner)
        self._rows = range(top, top + area.Rows.Count)
        self._columns = range(left, left + area.Columns.Count)
        if len(self._rows) * len(self._columns) > MAX_OPEN_CELLS:
            raise OutOfRangeError(
                f"{name} has more than the limit of {MAX_OPEN_CELLS:,} cells in use: select just "
                "the table and press the button again, or save it and choose the file."
            )

    def _values(self, rows: range) -> list[tuple[Any, ...]]:
        values: list[tuple[Any, ...]] = []
        step = max(_CELLS_AT_ONCE // len(self._columns), 1)
        for start in range(0, len(rows), step):
            block = self._cells(rows[start : start + step], self._columns).Value2
            values += block if isinstance(block, tuple) else [(block,)]
        return values

    def sample(self) -> OpenSheet | None:
        if len(rows := self._rows) < _LONG:
            return None
        starts = range(_FIRST_ROWS, len(rows), len(rows) // _RUNS)
        runs = rows[:_FIRST_ROWS], *(rows[start : start + _ROWS_IN_RUN] for start in starts)
        values = [row for run in runs for row in self._values(run)]
        return OpenSheet(self._name, values, corner=self._corner)

    def read(self) -> OpenSheet:
        rows, columns = self._rows, self._columns
        hidden = [at + 1 for at in columns if self._cells(rows[:1], [at]).EntireColumn.Hidden]
        # MergeCells is None where only some of the cells are merged.
        merged = [] if self._area.MergeCells is False else columns
        marks = _ask_vba("PrxlHiddenRows", self._area)
        return OpenSheet(
            self._name,
            self._values(rows),
            list(map(self._formats, columns)),
            corner=self._corner,
            hidden_rows=[row + 1 for row, mark in zip(rows, marks, strict=True) if mark == "1"],
            hidden_columns=hidden,
            merges=sorted({merge for at in merged for merge in self._merges(rows, at)}),
            is_1904=self._sheet.Parent.Date1904,
        )

    def _cells(self, rows: range, columns: Sequence[int]) -> Any:
        corners = (xl_rowcol_to_cell(rows[end], columns[end]) for end in (0, -1))
        return self._sheet.Range(":".join(corners))

    def _formats(self, at: int) -> list[str]:
        """A column's number formats. Asked from here, Excel would translate them."""
        runs = _ask_vba("PrxlFormats", self._cells(self._rows, [at])).split(GROUP_MARK)[:-1]
        pairs = (run.split(PART_MARK) for run in runs)
        return list(chain.from_iterable(repeat(code, int(count)) for count, code in pairs))

    def _merges(self, rows: range, at: int) -> Iterator[str]:
        """The merged ranges that touch some rows of one column."""
        if (cells := self._cells(rows, [at])).MergeCells is False:
            return
        if len(rows) == 1:
            yield cells.MergeArea.Address.replace("$", "")
        else:
            yield from self._merges(rows[: len(rows) // 2], at)
            yield from self._merges(rows[len(rows) // 2 :], at)


def _ask_vba(function: str, area: Any) -> str:
    return area.Application.Run(f"'{ADDIN_NAME}'!{function}", area)


def _title(sheet: Any) -> str:
    return sheet_title(sheet.Parent.Name, sheet.Name)


def _each(collection: Any) -> list[Any]:
    return [collection.Item(number + 1) for number in range(collection.Count)]


@contextmanager
def _asking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # pywin32 turns a refused call into errors of several kinds
        raise UnreadableError(
            "Excel did not give the table: finish typing in any cell, close any dialog, check "
            f"that the sheet is still open, and press Run. Windows said: {error}"
        ) from error
