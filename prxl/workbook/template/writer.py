"""Writing described sheets to a file, in one edition."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from io import BytesIO
from itertools import accumulate
from typing import IO, Any

from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from prxl.output.nameless_workbook import NamelessWorkbook
from prxl.output.style import INPUT_FILL, ROW_PIXELS, RULE, STYLES, Options
from prxl.output.xlsxwriter_internals import CellSheet, Formula
from prxl.udfs.native.lambdas import definitions
from prxl.workbook.template.charts import draw
from prxl.workbook.template.expressions import Area, Expr, Placed, Scope, is_error, placed
from prxl.workbook.template.plain import written_out
from prxl.workbook.template.printing import set_up_printing
from prxl.workbook.template.sheet import (
    ALARM,
    COLUMN_WIDTH,
    FAIL,
    LEFT,
    PASS,
    Content,
    Formulas,
    Sheet,
    type_size,
)
from prxl.workbook.template.workings import Workings

_GOOD = {"font_color": "#00573F", "bg_color": "#D5F0E5"}
_BAD = {"font_color": ALARM, "bg_color": "#FBD9C9"}
_SHADING = {"type": "2_color_scale", "min_type": "num", "max_type": "num", "max_value": 1}
_SHADES = {"min_color": "#FFFFFF", "max_color": "#BCD9EE"}
_YELLOW = {"bg_color": INPUT_FILL, "border": 1, "border_color": RULE}
_MARGIN, _CHART_GAP, _PASTE_WIDTH = 10, 12, 40
# A fixed date makes every build the same, byte for byte.
_PROPERTIES = {"title": "How accurate is a percentile rank?", "created": datetime(2000, 1, 1)}
_STILL_ALLOWED = dict.fromkeys(("objects", "autofilter", "format_cells", "format_columns"), True)


def write(
    file: IO[bytes], sheets: Sequence[Sheet], edition: Formulas, progress: Callable[[float], None]
) -> None:
    """`progress` is told the share of the cells that are written, sheet by sheet."""
    with NamelessWorkbook(file, is_quick=False) as workbook:
        workbook.set_properties(_PROPERTIES)
        workbook.set_size(2000, 1300)
        workbook.set_tab_ratio(85)
        workings = Workings()
        cells = list(accumulate(len(sheet.values) for sheet in sheets))
        for sheet, written in zip(sheets, cells, strict=True):
            _SheetWriter(workbook, sheet, edition, workings).write()
            progress(written / cells[-1])
        if edition == "plain":
            workings.write(workbook)
        elif edition == "lambda":
            define_lambdas(workbook)
        elif edition == "addin":
            # No other edition needs this, and it is slow to load.
            from prxl.udfs.addin.vba import workbook_project

            workbook.add_vba_project(BytesIO(workbook_project(len(sheets))), is_stream=True)


def define_lambdas(workbook: NamelessWorkbook) -> None:
    """Give a workbook every named LAMBDA, with its help."""
    for definition in definitions():
        workbook.define_name(definition.name, f"={definition.stored}")
        workbook.name_comments[definition.name] = definition.comment


class _SheetWriter:
    def __init__(self, workbook: Any, sheet: Sheet, edition: Formulas, workings: Workings) -> None:
        self.workbook, self.sheet, self.edition = workbook, sheet, edition
        self.worksheet: CellSheet = workbook.add_worksheet(sheet.name)
        self.is_live = edition != "values"
        plain = partial(written_out, workings) if edition == "plain" else None
        self.scope = Scope(sheet.name, written_out=plain)

    def write(self) -> None:
        sheet, worksheet, entries = self.sheet, self.worksheet, dict(self.sheet.entries)
        _lay_out(worksheet, sheet)
        set_up_printing(self.workbook, worksheet, sheet, is_live=self.is_live)
        if self.is_live:
            self._validate()
        else:
            # A changed input would stand beside results that had not followed it.
            worksheet.protect(options=_STILL_ALLOWED)
            for row, column in sheet.instructions:
                if entries.pop((row, column), None) and column == LEFT:
                    worksheet.set_row(row, None, None, {"hidden": True})
        for (row, column), entry in entries.items():
            self._write_entry(row, column, entry)
        self._insert_charts()
        for name, cells in sheet.names.items():
            self.workbook.define_name(name, f"={cells.qualified}")
        # This comes last, so that the alarm on a bad input outranks any other colour.
        self._colour()

    def _write_entry(self, row: int, column: int, entry: Content) -> None:
        style = "label" if entry.style == "input" and not self.is_live else entry.style
        look = self.workbook.look(style, **entry.look | {"font_size": type_size(style, entry.look)})
        if entry.link:
            self.worksheet.link(row, column, entry.link, str(entry.content), look)
            return
        for place, cell in self._cells(row, column, entry):
            self.worksheet.put(*place, cell, look, entry.rows, entry.columns)

    def _cells(self, row: int, column: int, entry: Content) -> Placed:
        """Each place that an entry fills, and the value or the formula that goes there."""
        content = entry.content
        if not isinstance(content, Expr):
            return placed(content, row, column)
        values = {place: _rounded(value) for place, value in placed(content.value, row, column)}
        if not self.is_live:
            # As text, an error would be plotted as 0.
            return [(at, Formula("", v) if is_error(v) else v) for at, v in values.items()]
        scope = self.scope._replace(is_array=content.calls_prxl and self.edition == "addin")
        if scope.is_array and len(values) > 1:
            first, *later = values
            cells = xl_range(*first, *later[-1])
            array = Formula(content.text(scope), values[first], cells, entry.spills)
            return [(first, array), *((at, Formula("", values[at])) for at in later)]
        texts = placed(content.text(scope), row, column)
        if content.calls_prxl and self.edition != "plain":
            # An ordinary cell would show =@HITRATE, and reduce a LAMBDA's arrays to one value.
            return [(at, Formula(t, values[at], xl_rowcol_to_cell(*at), True)) for at, t in texts]
        return [(at, Formula(text, values[at])) for at, text in texts]

    def _insert_charts(self) -> None:
        for box, described in self.sheet.charts:
            width = self.sheet.width(box.column, box.columns) - _CHART_GAP // 2
            indent = 0 if box.column == LEFT else _CHART_GAP // 2 - 1
            height = self.sheet.height(box.row, box.row + box.rows) - _CHART_GAP
            chart = draw(self.workbook, described, width, height)
            placing = {"x_offset": indent, "y_offset": 2, "description": described.title.value}
            self.worksheet.insert_chart(box.row, box.column, chart, placing)

    def _validate(self) -> None:
        for cells, accepts, advice in self.sheet.rules:
            rule: dict[str, Any] = {"error_title": "Not allowed here", "error_message": advice}
            if isinstance(accepts, Expr):
                test = accepts.text(self.scope)
                rule |= {"validate": "custom", "value": f"={test}"}
                # Validation sees only what is typed, so a pasted or deleted value is coloured.
                self._format_if(cells, _BAD, f"=NOT({test})")
            else:
                rule |= {"validate": "list", "source": list(accepts)}
            self.worksheet.data_validation(*cells.corners, rule)

    def _colour(self) -> None:
        for area in self.sheet.shaded:
            self.worksheet.conditional_format(*area.corners, _SHADING | _SHADES)
        for area in self.sheet.paste_areas:
            self.worksheet.set_column_pixels(area.column, area.columns[-1], _PASTE_WIDTH)
            if self.is_live:
                self._format_if(area, _YELLOW, "=TRUE")
        for area in self.sheet.ruled:
            first = xl_rowcol_to_cell(area.row, area.column, col_abs=True)
            self._format_if(area, STYLES["cell"], f'={first}<>""')
        for area in self.sheet.verdicts:
            for word, look in ((PASS, _GOOD), (FAIL, _BAD)):
                self._format_if(area, look, "==", type="cell", value=f'"{word}"')

    def _format_if(self, area: Area, look: Options, test: str, **more: str) -> None:
        rule = {"type": "formula", "criteria": test, "format": self.workbook.add_format(look)}
        self.worksheet.conditional_format(*area.corners, rule | more)


def _lay_out(worksheet: CellSheet, sheet: Sheet) -> None:
    for column, width in enumerate([_MARGIN, *sheet.widths]):
        worksheet.set_column_pixels(column, column, width)
    last = len(sheet.widths)
    if sheet.hidden_columns:
        columns = last + 1, last + sheet.hidden_columns
        worksheet.set_column_pixels(*columns, COLUMN_WIDTH, None, {"hidden": True})
    for row, height in sheet.heights.items():
        if height != ROW_PIXELS:
            worksheet.set_row_pixels(row, height)
    if sheet.folded:
        for row in sheet.folded:
            worksheet.set_row(row, None, None, {"level": 1, "hidden": True})
        worksheet.set_row(sheet.folded.stop, None, None, {"collapsed": True})
    if sheet.filtered is not None:
        worksheet.autofilter(*sheet.filtered.corners)
    # A header any lower would freeze most of a laptop's window.
    if sheet.repeated_rows and sheet.repeated_rows[1] < 8:
        worksheet.freeze_panes(sheet.repeated_rows[1] + 1, 0)
    # Some ranges leave out the numbers next to them by design.
    worksheet.ignore_errors({"formula_range": "A1:XFD1048576"})


def _rounded(value: Any) -> Any:
    """The last digits differ from one machine's maths library to another's. -0.0 becomes 0.0."""
    return round(value, 11) + 0.0 if isinstance(value, float) else value
