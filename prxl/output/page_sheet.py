"""Drawing a Page as a worksheet."""

from collections.abc import Iterable, Sequence
from typing import Any

from prxl.output.document import Block, Chart, Charts, Figures, Gap, Line, Link, Page, Text
from prxl.output.list_sheet import column_pixels
from prxl.output.nameless_workbook import NamelessWorkbook
from prxl.output.style import (
    LINE_HEIGHT,
    ROW_PIXELS,
    add_chart,
    chart_font,
    prepare_page,
    wrapped_lines,
)
from prxl.output.xlsxwriter_internals import CellSheet

_BARS_SHEET, _CHART_GAP = "Summary chart", 8
# A column's width counts digits, which are wider than most letters.
_SPARE_LETTERS = 8
_FINDING_LETTERS_PER_DIGIT = 0.97


def write_page(workbook: NamelessWorkbook, page: Page) -> None:
    """Add a page to a workbook."""
    sheet = workbook.add_worksheet(page.name)
    prepare_page(sheet)
    for column, width in enumerate(page.widths):
        sheet.set_column(column, column, width)
    if page.is_first:
        sheet.activate()
    if page.is_one_page:
        sheet.fit_to_pages(1, 1)
    if page.is_centred:
        sheet.center_horizontally()
    if page.is_hidden:
        sheet.hide()
    if page.repeated_row is not None:
        sheet.repeat_rows(page.repeated_row)
    if page.repeated_row == 0:
        sheet.freeze_panes(1, 0)
    pen = _Pen(workbook, sheet, page)
    for block in page.blocks:
        pen.draw(block)
    sheet.set_h_pagebreaks(pen.breaks)


class _Pen:
    """Draws each block under the last."""

    def __init__(self, workbook: NamelessWorkbook, sheet: CellSheet, page: Page) -> None:
        self._workbook, self._sheet, self._page, self._row = workbook, sheet, page, 0
        self.breaks: list[int] = []

    def draw(self, block: Block) -> None:
        look, widths = self._workbook.look, self._page.widths
        match block:
            case Text("title", text):
                self._line([(text, look("title"), 1)], 28)
            case Text("finding", text):
                lines = wrapped_lines(text, int(sum(widths) * _FINDING_LETTERS_PER_DIGIT))
                self._line([(text, look("finding"), len(widths))], lines * 18 + 12)
            case Text("heading", text):
                self._row += 1
                self._line([(text, look("heading"), 1)], 19)
            case Text(style, text, label):
                cells = [(label, look("paragraph", bold=True), 1)] if label else []
                widths = widths[len(cells) :]
                lines = wrapped_lines(text, sum(widths) + _SPARE_LETTERS)
                self._line([*cells, (text, look(style), len(widths))], lines * LINE_HEIGHT + 4)
            case Link(text, sheet):
                self._sheet.link(self._row, 0, sheet, text, look("link"))
                self._row += 1
            case Gap(is_break=True):
                self.breaks.append(self._row)
            case Gap():
                self._row += 1
            case Figures(header, rows, codes, header_lines):
                if header:
                    self._cells(Line(header), codes, "header", header_lines * LINE_HEIGHT + 1)
                for row in rows:
                    self._figures(row if isinstance(row, Line) else Line(row), codes)
            case Charts(height, charts):
                self._charts(height, charts)

    def _figures(self, line: Line, codes: Sequence[str | None]) -> None:
        """A row of a table, which is tall enough for any label in its first column."""
        room = sum(self._page.widths[: self._page.label_columns])
        lines = 1 if codes[0] else wrapped_lines(line.values[0], room)
        height = lines * LINE_HEIGHT if lines > 1 else None
        self._cells(line, codes, "label" if line.is_marked else "cell", height)

    def _cells(
        self, line: Line, codes: Sequence[str | None], style: str, height: int | None
    ) -> None:
        look, wrapping, cells = self._workbook.look, {"text_wrap": True} if height else {}, []
        for value, code in zip(line.values, codes, strict=True):
            if code:
                cells.append((value, look(style, num_format=code, align="right"), 1))
            else:
                label = look(style, indent=line.indent, **wrapping)
                cells.append((value, label, self._page.label_columns))
        self._line(cells, height)

    def _charts(self, rows: int, charts: Sequence[Chart]) -> None:
        # A chart that touched the next column would have it printed too, and shrink the page.
        pitch = (column_pixels(self._page.widths) - 2 + _CHART_GAP) // len(charts)
        for index, chart in enumerate(charts):
            drawn = _drawn(self._workbook, chart)
            drawn.set_size({"width": pitch - _CHART_GAP, "height": rows * ROW_PIXELS - _CHART_GAP})
            placing = {"x_offset": index * pitch, "description": chart.description}
            self._sheet.insert_chart(self._row, 0, drawn, placing)
        self._row += rows

    def _line(self, cells: Iterable[tuple[Any, Any, int]], height: int | None) -> None:
        """Write each cell's value, in its format, over its number of columns."""
        if height:
            self._sheet.set_row(self._row, height)
        column = 0
        for value, look, span in cells:
            self._sheet.put(self._row, column, value, look, columns=span)
            column += span
        self._row += 1


def _drawn(workbook: NamelessWorkbook, chart: Chart) -> Any:
    kind = {"type": chart.kind} | ({"subtype": "stacked"} if chart.layers else {})
    drawn = add_chart(workbook, kind, chart.title, [chart.x_axis, chart.y_axis])
    if chart.layers:
        drawn.show_hidden_data()
    for series in _bars(workbook, chart) if chart.layers else chart.series:
        drawn.add_series(series)
    legend = {"position": "bottom", "font": chart_font(10 if chart.layers else 9)}
    drawn.set_legend({"none": True} if chart.legend is None else legend | dict(chart.legend))
    return drawn


def _bars(workbook: NamelessWorkbook, chart: Chart) -> Iterable[dict[str, Any]]:
    """Each layer's series, with its figures on a hidden sheet, under those of the chart before."""
    last = len(chart.categories) - 1
    sheet = workbook.get_worksheet_by_name(_BARS_SHEET) or workbook.add_worksheet(_BARS_SHEET)
    sheet.hide()
    top = 0 if sheet.dim_rowmax is None else sheet.dim_rowmax + 1
    for column, category in enumerate(chart.categories):
        sheet.put(top, column, category, workbook.look())
    for row, layer in enumerate(chart.layers, top + 1):
        sheet.write_row(row, 0, layer.values)
        yield {
            "name": layer.name,
            "categories": [_BARS_SHEET, top, 0, top, last],
            "values": [_BARS_SHEET, row, 0, row, last],
            "fill": {"color": layer.colour} if layer.colour else {"none": True},
            "border": {"none": True},
            "gap": 45,
        }
