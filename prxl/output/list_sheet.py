"""Writing a LongList as a worksheet, which prints legibly however many columns it has."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import repeat
from typing import Any

from prxl.core.errors import OutOfRangeError
from prxl.output.document import ListColumn, LongList
from prxl.output.nameless_workbook import BulkSheet
from prxl.output.style import INPUT_FILL, LINE_HEIGHT, Formats, prepare_list, wrapped_lines
from prxl.output.user_cells import retyped, stored
from prxl.tables.cells import MAX_COLUMNS, MAX_ROWS, Cell
from prxl.tables.grouping import Cells

# A worksheet's rows, less the header.
MAX_SHEET_ROWS = MAX_ROWS - 1

# Excel's tallest row is 409 points.
_MOST_LINES, _MOST_HEADER_LINES = 27, 5
# A column's width counts digits, which are wider than most letters.
_LETTERS_PER_DIGIT = 1.1
_ROWS_AT_ONCE, _REMEMBERED = 1_000, 20_000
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
        self._naming = _run(own, wanted, max(room, _LEAST_NAMING_PIXELS))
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
            pages, used = (pages + 1, pixels) if used + pixels > room else (pages, used + pixels)
        return pages

    def set_up(self, sheet: Any, last_row: int) -> None:
        """Tell a sheet that `prepare_list` has set up. Rows count from 0, which is the header."""
        if self._is_whole or not self._added:
            return
        start = len(self._own)
        sheet.print_area(0, start, last_row, start + len(self._added) - 1)
        sheet.fit_to_pages(self._pages_across(), 0)
        if self._naming:
            sheet.repeat_columns(self._naming[0], self._naming[-1])


def _run(widths: Sequence[float], wanted: Sequence[int], room: int) -> range:
    """The neighbouring columns that hold the first of `wanted`, and each other that has room."""
    if not wanted:
        return range(0)
    first = last = wanted[0]
    for at in wanted:
        low, high = min(first, at), max(last, at)
        if column_pixels(widths[low : high + 1]) <= room:
            first, last = low, high
    return range(first, last + 1)


def write_list(formats: Formats, listed: LongList, tell: Callable[[int], None]) -> None:
    """Add a list to a `report_workbook`, under a frozen header with filters.

    `tell` is given the number of rows in each batch that has been written.
    """
    columns = listed.columns
    if len(columns) > MAX_COLUMNS:
        raise OutOfRangeError(f"A sheet holds {MAX_COLUMNS:,} columns: write a .csv file.")
    if len(listed) > MAX_SHEET_ROWS:
        raise OutOfRangeError(f"A sheet holds {MAX_SHEET_ROWS:,} students: write a .csv file.")
    sheet: BulkSheet = formats.workbook.add_bulk_sheet(listed.name)
    prepare_list(sheet, listed.frozen_columns)
    printout, columns = _fitted_to_paper(columns, len(listed.own), listed.identifying)
    columns = [
        each._replace(cells=_padded(each.cells)) if each.is_for_letters else each
        for each in columns
    ]
    _write_header(sheet, formats, columns)
    # Columns that look alike share what is remembered, which bounds it in a wide list.
    renderer_for = cache(partial(_cell_renderer, sheet, formats))
    looks = (
        (each.number_format, each.wraps, each.highlighted, each.csv_separator) for each in columns
    )
    renderers = [renderer_for(*look) for look in looks]
    wrapping = [(at, column.width) for at, column in enumerate(columns) if column.wraps]
    height = lru_cache(_REMEMBERED)(_height_needed)
    for cells in LongList(listed.name, columns).batches(_ROWS_AT_ONCE):
        rendered = [map(*pair) for pair in zip(renderers, cells, strict=True)]
        # Not every spreadsheet fits a row to its wrapped text on opening.
        needs = [map(height, cells[at], repeat(width)) for at, width in wrapping]
        heights = map(max, zip([LINE_HEIGHT] * len(cells[0]), *needs, strict=True))
        sheet.add_rows(zip(*rendered, strict=True), heights)
        tell(len(cells[0]))
    sheet.autofilter(0, 0, len(listed), len(columns) - 1)
    printout.set_up(sheet, len(listed))


def _padded(sentences: Cells) -> Cells:
    """The column with spaces after one of its first sentences, if Word would cut a later one."""
    lengths = [len(sentence or "") for sentence in sentences]
    first = lengths[:_ROWS_JUDGED]
    if max(first) <= _MOST_SHORT < max(lengths):
        sentences, longest = sentences.copy(), first.index(max(first))
        sentences[longest] = (sentences[longest] or "").ljust(_MOST_SHORT + 1)
    return sentences


def _fitted_to_paper(
    columns: Sequence[ListColumn], first_added: int, identifying: Sequence[int]
) -> tuple[Printout, list[ListColumn]]:
    widths = [0 if column.is_hidden else column.width for column in columns]
    printout, fitted = Printout(widths[:first_added], identifying, widths[first_added:]), [*columns]
    for at, column in enumerate(columns[first_added:]):
        if column.most_width:
            fitted[first_added + at] = column._replace(width=printout.widen(at, column.most_width))
    return printout, fitted


def _write_header(sheet: BulkSheet, formats: Formats, columns: Sequence[ListColumn]) -> None:
    headings = []
    for at, column in enumerate(columns):
        sheet.set_column(at, at, column.width, None, {"hidden": column.is_hidden})
        look = formats("header", align=_alignment(column.number_format))
        headings.append(sheet.rendered(stored(column.name)[0], look))
    lines = max(_height_needed(column.name, column.width) for column in columns) // LINE_HEIGHT
    # The filters' buttons take the last line.
    sheet.add_rows([headings], [min(lines + 1, _MOST_HEADER_LINES) * LINE_HEIGHT])


def _alignment(number_format: str | None) -> str:
    return "center" if number_format else "left"


def _cell_renderer(
    sheet: BulkSheet,
    formats: Formats,
    number_format: str | None,
    wraps: bool,
    highlighted: tuple[Cell, ...],
    csv_separator: str | None,
) -> Callable[..., str]:
    @cache
    def look(code: str, is_highlighted: bool) -> Any:
        return formats(
            "paragraph" if wraps else "body",
            valign="top",
            align=_alignment(number_format),
            num_format=number_format or code,
            **({"bg_color": INPUT_FILL} if is_highlighted else {}),
        )

    # Without their types, TRUE would be taken for 1.
    @lru_cache(_REMEMBERED, typed=True)
    def render(cell: Cell) -> str:
        if cell is None or cell == "" or cell != cell:
            return ""
        if csv_separator and isinstance(cell, str):
            cell = retyped(cell, csv_separator)
        value, code = stored(cell)
        return sheet.rendered(value, look(code, cell in highlighted))

    return render


def _height_needed(cell: Cell, width: float) -> int:
    letters = max(int(_LETTERS_PER_DIGIT * width), 1)
    if not isinstance(cell, str) or (len(cell) <= letters and "\n" not in cell):
        return LINE_HEIGHT
    return min(wrapped_lines(cell, letters), _MOST_LINES) * LINE_HEIGHT
