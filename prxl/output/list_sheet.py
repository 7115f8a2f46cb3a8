"""Writing a LongList as a worksheet, which prints legibly however many columns it has."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from prxl.core.errors import OutOfRangeError
from prxl.output.document import ListColumn, LongList
from prxl.output.nameless_workbook import BulkSheet, NamelessWorkbook
from prxl.output.style import INPUT_FILL, LINE_HEIGHT, prepare_page, wrapped_lines
from prxl.output.user_cells import retyped, stored
from prxl.tables.cells import MAX_COLUMNS, MAX_ROWS, Cell
from prxl.tables.grouping import Cells, Rows

# A worksheet's rows, less the header.
MAX_SHEET_ROWS = MAX_ROWS - 1

# Excel's tallest row is 409 points.
_MOST_LINES, _MOST_HEADER_LINES = 27, 5
# A column's width counts digits, which are wider than most letters.
_LETTERS_PER_DIGIT = 1.1
# These bound the memory that a list of any length takes.
_CELLS_AT_ONCE, _REMEMBERED = 200_000, 150_000
# Word's mail merge judges a column by so many rows. Unless one of them has more letters than this,
# it cuts every cell there, and says nothing.
_ROWS_JUDGED, _MOST_SHORT = 8, 255
# The pixels across a US Letter page on its side, within a list's margins. A4 is wider.
_PAGE_PIXELS = 979
# Cells are in 11 points, and must print in 9 or more. On paper a column is up to 7% wider.
_LEGIBLE_PIXELS = int(_PAGE_PIXELS * 11 / 9 / 1.08)
_LEAST_NAMING_PIXELS, _MOST_NAMING_PIXELS = 275, 360
_DIGIT_PIXELS, _PADDING_PIXELS = 7, 5


def column_pixels(widths: Sequence[float]) -> int:
    """How wide some columns are. A hidden one has a width of 0."""
    return sum(round(_DIGIT_PIXELS * width) + _PADDING_PIXELS for width in widths if width)


class Printout:
    """Which columns of a list are printed. The sheet itself still shows them all.

    A list that fits across a page prints whole. A wider one prints the added columns, beside those
    of its own that say who each student is. A spreadsheet can repeat only one run of columns.

    own: The widths of the user's columns, with 0 for a hidden one.
    identifying: The positions of those that say who a student is, with the most telling first.
    added: The widths of the columns that follow them.
    """

    def __init__(
        self, own: Sequence[float], identifying: Sequence[int], added: Sequence[float]
    ) -> None:
        self._own, self._added = own, list(added)
        room = _LEGIBLE_PIXELS - column_pixels(added)
        room = min(room, _MOST_NAMING_PIXELS) if room > 0 else _MOST_NAMING_PIXELS
        wanted = [at for at in identifying if own[at]]
        self._naming = _neighbours(own, wanted, max(room, _LEAST_NAMING_PIXELS))
        self._is_whole = column_pixels([*own, *added]) <= _LEGIBLE_PIXELS

    def widen(self, position: int, most: float) -> float:
        """Give an added column the width that takes no more pages, up to `most`, and return it."""
        pages, widths = self._pages_across(), self._added
        while widths[position] < most:
            widths[position] += 1
            if self._pages_across() > pages:
                widths[position] -= 1
                break
        return widths[position]

    def _pages_across(self) -> int:
        beside = self._own if self._is_whole else [self._own[at] for at in self._naming]
        room, pages, used = _LEGIBLE_PIXELS - column_pixels(beside), 1, 0
        for width in self._added:
            pixels = column_pixels([width])
            if used + pixels > room:
                pages, used = pages + 1, 0
            used += pixels
        return pages

    def set_up(self, sheet: Any, last_row: int) -> None:
        """Tell a sheet that is otherwise set up. Rows count from 0, which is the header."""
        if self._is_whole or not self._added:
            return
        start = len(self._own)
        sheet.print_area(0, start, last_row, start + len(self._added) - 1)
        sheet.fit_to_pages(self._pages_across(), 0)
        if self._naming:
            sheet.repeat_columns(self._naming[0], self._naming[-1])


def _neighbours(widths: Sequence[float], wanted: Sequence[int], room: int) -> range:
    """The neighbouring columns that hold the first of `wanted`, and each other that has room."""
    if not wanted:
        return range(0)
    first = last = wanted[0]
    for at in wanted:
        low, high = min(first, at), max(last, at)
        if column_pixels(widths[low : high + 1]) <= room:
            first, last = low, high
    return range(first, last + 1)


class ListWriter:
    """Adds lists to a workbook. A cell that several of them have is rendered once."""

    def __init__(self, workbook: NamelessWorkbook) -> None:
        self._workbook, self._renderer = workbook, cache(self._new_renderer)
        self._height = lru_cache(_REMEMBERED)(_height_needed)

    def write(self, listed: LongList, tell: Callable[[int], None]) -> None:
        """Add one, under a frozen header with filters. `tell` is given each batch's rows."""
        columns, first_added = listed.columns, len(listed.own)
        if len(columns) > MAX_COLUMNS:
            raise OutOfRangeError(f"A sheet holds {MAX_COLUMNS:,} columns: write a .csv file.")
        if len(listed) > MAX_SHEET_ROWS:
            raise OutOfRangeError(f"A sheet holds {MAX_SHEET_ROWS:,} students: write a .csv file.")
        sheet = self._workbook.add_bulk_sheet(listed.name)
        widths = [0 if column.is_hidden else column.width for column in columns]
        printout = Printout(widths[:first_added], listed.identifying, widths[first_added:])
        for at, column in enumerate(columns):
            if column.most_width and at >= first_added:
                column = column._replace(width=printout.widen(at - first_added, column.most_width))
            if column.is_for_letters:
                column = column._replace(cells=_padded(column.cells))
            sheet.set_column(at, at, column.width, None, {"hidden": column.is_hidden})
            columns[at] = column
        self._write_header(sheet, columns)
        step = _CELLS_AT_ONCE // len(columns)
        for start in range(0, len(listed), step):
            self._write_rows(sheet, columns, slice(start, start + step))
            tell(min(step, len(listed) - start))
        sheet.autofilter(0, 0, len(listed), len(columns) - 1)
        _set_up_list(sheet, listed.frozen_columns)
        printout.set_up(sheet, len(listed))

    def _write_header(self, sheet: BulkSheet, columns: Sequence[ListColumn]) -> None:
        headings = []
        for column in columns:
            look = self._workbook.look("header", align="center" if column.number_format else "left")
            heading = self._workbook.rendered(stored(column.name)[0], look)
            headings.append(([heading], np.array([0])))
        lines = max(_height_needed(column.name, column.width) for column in columns) // LINE_HEIGHT
        # The filters' buttons take the last line.
        sheet.add_rows(headings, [min(lines + 1, _MOST_HEADER_LINES) * LINE_HEIGHT])

    def _write_rows(self, sheet: BulkSheet, columns: Sequence[ListColumn], rows: slice) -> None:
        rendered, heights = [], np.full(len(columns[0].cells[rows]), LINE_HEIGHT)
        for each in columns:
            cells, which = _distinct(each.cells[rows].astype(object, copy=False))
            render = self._renderer(
                each.number_format, each.wraps, each.highlighted, each.csv_separator
            )
            rendered.append((list(map(render, cells)), which))
            # Not every spreadsheet fits a row to its wrapped text on opening.
            if each.wraps:
                needed = np.array([self._height(cell, each.width) for cell in cells])
                heights = np.maximum(heights, needed[which])
        sheet.add_rows(rendered, heights.tolist())

    def _new_renderer(
        self, code: str | None, wraps: bool, highlighted: tuple[Cell, ...], separator: str | None
    ) -> Callable[[Cell], str]:
        """For all the columns that look alike, which bounds what a wide list remembers."""
        style, align = "paragraph" if wraps else "body", "center" if code else "left"

        @cache
        def look(number_format: str, is_highlighted: bool) -> Any:
            fill = {"bg_color": INPUT_FILL} if is_highlighted else {}
            changes = {"valign": "top", "align": align, "num_format": number_format} | fill
            return self._workbook.look(style, **changes)

        @lru_cache(_REMEMBERED, typed=True)
        def render(cell: Cell) -> str:
            if cell is None or cell == "" or cell != cell:
                return ""
            if separator and isinstance(cell, str):
                cell = retyped(cell, separator)
            value, cells_code = stored(cell)
            return self._workbook.rendered(value, look(code or cells_code, cell in highlighted))

        return render


def _distinct(cells: Cells) -> tuple[list[Cell], Rows]:
    """A column's different objects, and each row's place among them.

    Equal cells are mostly one object. Going by that is quick, and never takes TRUE for 1.
    """
    which, identities = pd.factorize(np.fromiter(map(id, cells), np.uintp))
    distinct = np.empty(len(identities), dtype=object)
    distinct[which] = cells
    return distinct.tolist(), which


def _set_up_list(sheet: BulkSheet, frozen_columns: int) -> None:
    prepare_page(sheet, landscape=True)
    sheet.set_margins(left=0.4, right=0.4, top=0.5, bottom=0.6)
    # A list may be shrunk to fit, and some spreadsheets shrink its footer whatever they are told.
    sheet.set_footer("&L&11&A&R&11Page &P of &N", {"scale_with_doc": True})
    sheet.hide_gridlines(0)
    sheet.freeze_panes(1, frozen_columns)
    sheet.repeat_rows(0)
    sheet.set_default_row(LINE_HEIGHT)
    # Digits that are text on purpose need no warning.
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _padded(sentences: Cells) -> Cells:
    """The column with spaces after one of its first sentences, if Word would cut a later one."""
    first = [len(sentence or "") for sentence in sentences[:_ROWS_JUDGED]]
    if max(first, default=0) <= _MOST_SHORT < max(map(len, filter(None, sentences)), default=0):
        sentences, longest = sentences.copy(), first.index(max(first))
        sentences[longest] = (sentences[longest] or "").ljust(_MOST_SHORT + 1)
    return sentences


def _height_needed(cell: Cell, width: float) -> int:
    letters = max(int(_LETTERS_PER_DIGIT * width), 1)
    if not isinstance(cell, str) or (len(cell) <= letters and "\n" not in cell):
        return LINE_HEIGHT
    return min(wrapped_lines(cell, letters), _MOST_LINES) * LINE_HEIGHT
