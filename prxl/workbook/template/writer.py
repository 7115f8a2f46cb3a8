"""Writing described sheets to a file, in one edition."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate
from typing import IO, Any, NamedTuple

from xlsxwriter.utility import xl_rowcol_to_cell

from prxl.output.style import INPUT_FILL, RULE, STYLES, Formats
from prxl.output.user_cells import text_writer
from prxl.output.xlsxwriter_internals import SurfaceWorkbook, storable, write_array
from prxl.udfs.native.syntax import with_prefixes
from prxl.workbook.dialects import DIALECTS, Formulas
from prxl.workbook.template.batching import evaluate_together
from prxl.workbook.template.charts import draw, formula_of
from prxl.workbook.template.expressions import Expr, Ordinary, Scope, Spilling, expression, value_of
from prxl.workbook.template.printing import set_up_printing
from prxl.workbook.template.sheet import (
    ALARM,
    COLUMN_WIDTH,
    FAIL,
    LEFT,
    PASS,
    ROW_HEIGHT,
    TYPE_SIZE,
    Content,
    Rule,
    Sheet,
)

_GOOD = {"font_color": "#00573F", "bg_color": "#D5F0E5"}
_BAD = {"font_color": ALARM, "bg_color": "#FBD9C9"}
_SHADING = {"type": "2_color_scale", "min_type": "num", "max_type": "num", "max_value": 1}
_SHADES = {"min_color": "#FFFFFF", "max_color": "#BCD9EE"}
_GRID_LINES, _PASTE_WIDTH = {"border": 1, "border_color": RULE}, 40
_MARGIN, _CHART_GAP = 10, 12
# A fixed date makes every build the same, byte for byte.
_PROPERTIES = {"title": "How accurate is a percentile rank?", "created": datetime(2000, 1, 1)}
_STILL_ALLOWED = dict.fromkeys(("objects", "autofilter", "format_cells", "format_columns"), True)
# Cells that were filled from one another read alike when all are moved to one far cell.
_FAR_ROW, _FAR_COLUMN = 100_000, 1_000


def write(
    file: IO[bytes], sheets: Sequence[Sheet], formulas: Formulas, progress: Callable[[float], None]
) -> None:
    """`progress` is told the share of the cells that are written, sheet by sheet."""
    workbook = SurfaceWorkbook(file, {"in_memory": True})
    workbook.set_properties(_PROPERTIES)
    workbook.set_size(2000, 1300)
    workbook.set_tab_ratio(85)
    writer = _Writer(workbook, formulas)
    cells = list(accumulate(len(sheet.entries) for sheet in sheets))
    for sheet, written in zip(sheets, cells, strict=True):
        writer.add(sheet)
        progress(written / cells[-1])
    writer.dialect.finish()
    workbook.close()


class _Writer:
    def __init__(self, workbook: SurfaceWorkbook, formulas: Formulas) -> None:
        self.workbook = workbook
        self.formats = Formats(workbook)
        self.dialect = DIALECTS[formulas](self.formats)
        self.live = formulas != "values"
        self._looks: dict[tuple[object, ...], Any] = {}
        self.good, self.bad = workbook.add_format(_GOOD), workbook.add_format(_BAD)

    def add(self, sheet: Sheet) -> None:
        worksheet, scope = self.workbook.add_worksheet(sheet.name), Scope(sheet.name, self.dialect)
        evaluate_together(entry.content for entry in sheet.entries.values())
        _lay_out(worksheet, sheet)
        set_up_printing(self.workbook, worksheet, sheet, live=self.live)
        entries = dict(sheet.entries)
        if not self.live:
            _omit_instructions(worksheet, sheet, entries)
        for block, formula in array_formulas(sheet, scope) if self.dialect.joins_calls else ():
            grid = [[entries.pop((row, at)) for at in block.columns] for row in block.rows]
            stored = [[(self._look(each), _stored(each)) for each in line] for line in grid]
            corner, spills = (
                (block.rows[0], block.columns[0]),
                isinstance(grid[0][0].content, Spilling),
            )
            write_array(worksheet, *corner, with_prefixes(formula), stored, spills=spills)
        for (row, column), entry in entries.items():
            self._write_entry(worksheet, row, column, entry, scope)
        self._insert_charts(worksheet, sheet)
        for name, cells in sheet.names.items():
            self.workbook.define_name(name, formula_of(cells))
        if self.live:
            for rule in sheet.rules:
                self._validate(worksheet, rule, scope)
        else:
            # A changed input would stand beside results that had not followed it.
            worksheet.protect(options=_STILL_ALLOWED)
        # This comes last, so that the alarm on a bad input outranks any other colour.
        self._colour(worksheet, sheet)

    def _look(self, entry: Content) -> Any:
        key = entry.style, *entry.changes.items()
        if key not in self._looks:
            style = "label" if entry.style == "input" and not self.live else entry.style
            size = {**STYLES[style], **entry.changes}.get("font_size", TYPE_SIZE)
            changes = {**entry.changes, "font_size": max(size, TYPE_SIZE)}
            self._looks[key] = self.formats(style, **changes)
        return self._looks[key]

    def _write_entry(
        self, worksheet: Any, row: int, column: int, entry: Content, scope: Scope
    ) -> None:
        content, look = entry.content, self._look(entry)
        if entry.rows * entry.columns > 1:
            last = row + entry.rows - 1, column + entry.columns - 1
            worksheet.merge_range(row, column, *last, "", look)
        if isinstance(content, Ordinary):
            worksheet.write_formula(row, column, content.text(scope), look, _stored(entry))
        elif isinstance(content, Expr) and not self.live:
            self.dialect.write(worksheet, row, column, "", look, _stored(entry))
        elif isinstance(content, Expr):
            self.dialect.write(worksheet, row, column, content.text(scope), look, _stored(entry))
        elif entry.link:
            worksheet.write_url(row, column, f"internal:'{entry.link}'!A1", look, content)
        elif isinstance(content, str):
            text_writer(worksheet, content)(row, column, content, look)
        else:
            worksheet.write(row, column, content, look)

    def _colour(self, worksheet: Any, sheet: Sheet) -> None:
        for area in sheet.shaded:
            worksheet.conditional_format(*area.corners, _SHADING | _SHADES)
        for area in sheet.paste_areas:
            worksheet.set_column_pixels(*area.corners[1::2], _PASTE_WIDTH)
            if self.live:
                yellow = self.workbook.add_format({"bg_color": INPUT_FILL, **_GRID_LINES})
                always = {"type": "formula", "criteria": "=TRUE", "format": yellow}
                worksheet.conditional_format(*area.corners, always)
        for area in sheet.ruled:
            first = xl_rowcol_to_cell(*area.corners[:2], col_abs=True)
            line = self.workbook.add_format({"bottom": 1, "bottom_color": RULE})
            filled = {"type": "formula", "criteria": f'={first}<>""', "format": line}
            worksheet.conditional_format(*area.corners, filled)
        for area in sheet.verdicts:
            for word, look in ((PASS, self.good), (FAIL, self.bad)):
                equal = {"type": "cell", "criteria": "==", "value": f'"{word}"', "format": look}
                worksheet.conditional_format(*area.corners, equal)

    def _insert_charts(self, worksheet: Any, sheet: Sheet) -> None:
        for box, described in sheet.charts:
            width = sheet.width(box.column, box.columns) - _CHART_GAP // 2
            indent = 0 if box.column == LEFT else _CHART_GAP // 2 - 1
            height = sheet.height(box.row, box.row + box.rows) - _CHART_GAP
            chart = draw(self.workbook, described, width, height)
            placing = {"x_offset": indent, "y_offset": 2, "description": described.title.value}
            worksheet.insert_chart(box.row, box.column, chart, placing)

    def _validate(self, worksheet: Any, rule: Rule, scope: Scope) -> None:
        refusal = {"error_title": "Not allowed here", "error_message": rule.advice}
        if isinstance(rule.accepts, Expr):
            test = rule.accepts.text(scope)
            accepts: dict[str, Any] = {"validate": "custom", "value": f"={test}"}
            # Validation sees only what is typed, so a pasted or deleted value is coloured instead.
            alarm = {"type": "formula", "criteria": f"=NOT({test})", "format": self.bad}
            worksheet.conditional_format(*rule.cells.corners, alarm)
        else:
            accepts = {"validate": "list", "source": list(rule.accepts)}
        worksheet.data_validation(*rule.cells.corners, accepts | refusal)


def _lay_out(worksheet: Any, sheet: Sheet) -> None:
    worksheet.set_column_pixels(0, 0, _MARGIN)
    for column, width in enumerate(sheet.widths, start=LEFT):
        worksheet.set_column_pixels(column, column, width)
    last = len(sheet.widths)
    if sheet.hidden_columns:
        columns = last + 1, last + sheet.hidden_columns
        worksheet.set_column_pixels(*columns, COLUMN_WIDTH, None, {"hidden": True})
    for row, height in sheet.heights.items():
        if height != ROW_HEIGHT:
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


def _omit_instructions(
    worksheet: Any, sheet: Sheet, entries: dict[tuple[int, int], Content]
) -> None:
    for row, column in sheet.instructions:
        if entries.pop((row, column), None) and column == LEFT:
            worksheet.set_row(row, None, None, {"hidden": True})


def _stored(entry: Content) -> Any:
    value = value_of(entry.content)
    if isinstance(value, float):
        # The last digits differ from one machine's maths library to another's.
        return round(value, 11) + 0.0
    return storable(value)


class Rectangle(NamedTuple):
    """The rows and columns that one array formula fills."""

    rows: range
    columns: range


def array_formulas(sheet: Sheet, scope: Scope) -> Iterator[tuple[Rectangle, str]]:
    """Each rectangle of two or more like calls, with the formula for the whole of it."""
    shapes = {
        (row, column): content.text(replace(scope, moves=((_FAR_ROW - row, _FAR_COLUMN - column),)))
        for (row, column), entry in sorted(sheet.entries.items())
        if isinstance(content := entry.content, Expr)
    }
    calls = {cell: text for cell, text in shapes.items() if scope.dialect.needs_arrays(text)}
    while calls:
        top, left = next(iter(calls))
        shape, rows, columns = calls[top, left], 1, 1
        while calls.get((top + rows, left)) == shape:
            rows += 1
        while all(calls.get((top + down, left + columns)) == shape for down in range(rows)):
            columns += 1
        block = Rectangle(range(top, top + rows), range(left, left + columns))
        for row in block.rows:
            for column in block.columns:
                del calls[row, column]
        if rows * columns > 1:
            whole = replace(scope, moves=((0, 0), (rows - 1, columns - 1)))
            yield block, expression(sheet.entries[top, left].content).text(whole)
