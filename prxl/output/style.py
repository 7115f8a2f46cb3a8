"""The look that the template and the reports share."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from xlsxwriter import Workbook

# As XlsxWriter takes them.
Options = Mapping[str, Any]

FONT = "Calibri"
INK, MUTED, RULE, ACCENT = "#1F2933", "#5F6B7A", "#D5DAE0", "#1B4965"
TINT, INPUT_FILL = "#EAF1F6", "#FFF6D9"
# Okabe and Ito's colours, which stay distinct with any colour blindness. Grey replaces their
# yellow, which is too faint on white.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#808080")
# Of one line of text, in points.
LINE_HEIGHT = 15
ROW_PIXELS = 20
# A chance is rounded, but never into a certainty.
CHANCE_FORMAT = '[>=0.995]">99%";[<0.005]"<1%";0%'

_WRAPPED = {"text_wrap": True, "valign": "top"}
STYLES: dict[str, dict[str, Any]] = {
    "body": {},
    "title": {"font_size": 18, "bold": True, "font_color": ACCENT},
    "heading": {"font_size": 13, "bold": True, "font_color": ACCENT},
    "finding": {"text_wrap": True, "valign": "vcenter", "font_size": 13, "bg_color": TINT},
    "paragraph": _WRAPPED,
    "note": _WRAPPED | {"font_color": MUTED, "font_size": 10},
    "header": _WRAPPED | {"bold": True, "font_color": "#FFFFFF", "bg_color": ACCENT},
    "label": {"bold": True, "bg_color": TINT},
    "cell": {"bottom": 1, "bottom_color": RULE},
    "input": {"bg_color": INPUT_FILL, "font_color": "#0B4FA8", "border": 1, "border_color": RULE},
    "link": {"font_color": PALETTE[0], "underline": 1},
}


def wrapped_lines(text: str, letters: int) -> int:
    """Count a text's lines, since a spreadsheet never fits a row to merged cells."""
    # textwrap takes twenty times as long, which was half of the time of a long report.
    line = re.compile(rf"\S.{{0,{letters - 1}}}(?!\S)|\S{{{letters}}}")
    return sum(max(len(line.findall(each)), 1) for each in text.split("\n"))


def chart_font(size: int = 9, *, bold: bool = False) -> dict[str, Any]:
    """The font of any text in a chart."""
    return {"name": FONT, "size": size, "bold": bold, "color": INK}


def axis(title: str, **options: object) -> dict[str, Any]:
    """XlsxWriter's options for a titled axis with quiet gridlines."""
    return {
        "name": title,
        "name_font": chart_font(10),
        "num_font": chart_font(),
        "line": {"color": MUTED},
        "major_gridlines": {"visible": True, "line": {"color": RULE, "width": 0.5}},
    } | options


def count_axis(title: str, most: float) -> dict[str, Any]:
    """An axis for counts up to `most`, which must not be ticked at half a student."""
    return axis(title, min=0, num_format="#,##0") | ({"major_unit": 1} if most < 10 else {})


def add_chart(workbook: Workbook, kind: Options, title: str, axes: Iterable[Options]) -> Any:
    """A framed chart with no series yet. Its axes are x, y, and any in depth."""
    chart = workbook.add_chart(kind)
    chart.set_title({"name": title, "name_font": chart_font(11, bold=True)})
    chart.set_chartarea({"border": {"color": RULE}})
    setters = chart.set_x_axis, chart.set_y_axis, chart.set_x2_axis
    for set_axis, options in zip(setters, axes, strict=False):
        set_axis(options)
    return chart


def prepare_page(worksheet: Any, *, landscape: bool = False) -> None:
    """Hide the gridlines, and print one page wide with the sheet's name and page numbers."""
    worksheet.hide_gridlines(2)
    worksheet.fit_to_pages(1, 0)
    worksheet.set_margins(left=0.5, right=0.5, top=0.6, bottom=0.7)
    worksheet.set_footer("&L&9&A&R&9Page &P of &N", {"scale_with_doc": False})
    if landscape:
        worksheet.set_landscape()
