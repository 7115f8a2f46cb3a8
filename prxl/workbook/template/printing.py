"""How a sheet prints: charts that fill its pages, and lists that stop at their last filled row."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from xlsxwriter.utility import xl_range_abs

from prxl.output.style import ROW_PIXELS, prepare_page
from prxl.output.xlsxwriter_internals import CellSheet
from prxl.workbook.template import excel
from prxl.workbook.template.charts import TYPE_SIZE
from prxl.workbook.template.excel import IF, MAX
from prxl.workbook.template.expressions import Expr
from prxl.workbook.template.sheet import LEFT, PAGE_HEIGHT, Sheet

FOLDED = "The list goes on in folded rows. To see and print them, click the + in the left margin."
# The name of a list's filled rows. It has no letters, since openpyxl, and so pandas, would warn of
# any in a print area.
_FILLED = "__"
# The tallest that a chart may grow, in pixels for each pixel of its width, and in all.
_TALLEST_SHAPE, _TALLEST = 1.2, 680
# Rows of a table that stands beside a chart grow with it, so they may grow only a little.
_TALLEST_ROW = 25


def print_filled_rows(sheet: Sheet, rows: range, columns: Sequence[int], *, shown: int) -> Expr:
    """Print a list, at the foot of a sheet, down to its last entry in any of `columns`.

    Call it once the entries and any charts are placed. Excel follows a print area that is a
    formula. LibreOffice does not, so rows after the first `shown` are also folded away. The result
    is a warning for the sheet to show, and is empty unless a folded row is filled.
    """
    entries = [sheet.block(rows, at) for at in columns]
    always = max([rows.start, *(box.row + box.rows for box, _ in sheet.charts)])
    count = MAX(*map(excel.last_filled_row, entries), always)
    sheet.printed_rows = sheet.in_margin(0, count)
    sheet.folded = range(max(rows.start + shown, int(count.value)), rows.stop)
    return IF(excel.has_hidden_entries(*entries), FOLDED, "")


def fill_pages(sheet: Sheet) -> None:
    """Widen each chart that has nothing beside it, and let the charts take up any spare height."""
    occupied = {row for row, _ in sheet.values}
    tops = [box.row for box, _ in sheet.charts]
    for index, (box, chart) in enumerate(sheet.charts):
        if box.column == LEFT and tops.count(box.row) == 1 and occupied.isdisjoint(box.row_range):
            sheet.charts[index] = box._replace(columns=len(sheet.widths)), chart
    for top, bottom in pairwise([sheet.first_printed, *sheet.page_breaks, sheet.end_of_print]):
        spare = int(PAGE_HEIGHT / sheet.print_scale) - sheet.height(top, bottom)
        bands = {box.row: box for box, _ in sheet.charts if top <= box.row < bottom}
        for box in bands.values():
            tallest = int(min(_TALLEST_SHAPE * sheet.width(box.column, box.columns), _TALLEST))
            if not occupied.isdisjoint(box.row_range):
                tallest = 0 if sheet.folded else _TALLEST_ROW * box.rows
            room = min(spare // len(bands), tallest - sheet.height(box.row, box.row + box.rows))
            for row in box.row_range:
                sheet.heights[row] = sheet.heights.get(row, ROW_PIXELS) + max(room // box.rows, 0)


def set_up_printing(workbook: Any, worksheet: CellSheet, sheet: Sheet, *, is_live: bool) -> None:
    prepare_page(worksheet)
    if sheet.hidden:
        # LibreOffice would print a hidden sheet that had a print area.
        worksheet.hide()
        return
    worksheet.set_margins(left=0.4, right=0.4, top=0.5, bottom=0.65)
    worksheet.set_footer(f"&L&{TYPE_SIZE}&A&R&{TYPE_SIZE}Page &P of &N")
    # Excel may ignore page breaks on a sheet that is fitted to the page, so the scale is fixed.
    worksheet.set_print_scale(round(100 * sheet.print_scale))
    worksheet.set_h_pagebreaks(sheet.page_breaks)
    worksheet.center_horizontally()
    if sheet.repeated_rows and sheet.repeated_rows[1] < sheet.end_of_print:
        worksheet.repeat_rows(*sheet.repeated_rows)
    whole = sheet.first_printed, LEFT, sheet.end_of_print - 1, len(sheet.widths)
    if not is_live:
        worksheet.print_area(sheet.first_printed, LEFT, _last_filled(sheet), len(sheet.widths))
    elif sheet.printed_rows is None:
        worksheet.print_area(*whole)
    else:
        prefix = f"'{sheet.name}'!"
        cells, count = prefix + xl_range_abs(*whole), sheet.printed_rows.qualified
        workbook.define_name(prefix + _FILLED, f"=OFFSET({cells},0,0,{count})")
        worksheet.print_area_formula(prefix + _FILLED)


def _last_filled(sheet: Sheet) -> int:
    """The last row of the printed part that shows a value or a chart."""
    charted = {row for box, _ in sheet.charts for row in box.row_range}
    columns = range(LEFT, LEFT + len(sheet.widths))
    return next(
        row
        for row in reversed(range(sheet.end_of_print))
        if row in charted or any(sheet.value(row, column) not in (None, "") for column in columns)
    )
