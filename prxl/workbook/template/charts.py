"""A chart as data, and its drawing with XlsxWriter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from prxl.output.style import MUTED, PALETTE, add_chart, axis, chart_font
from prxl.output.xlsxwriter_internals import BANDS, keep_labels_on_one_line
from prxl.workbook.template.excel import IFERROR
from prxl.workbook.template.expressions import (
    Area,
    Expr,
    Ref,
    Term,
    expression,
    numbers_in,
)

Side = Literal["left", "right", "above", "below"]

# Light to dark in one hue, so that the order of some curves also shows in grey.
_RAMP = np.array([[0x8F, 0xC1, 0xE3], [0x2F, 0x7F, 0xBC], [0x08, 0x27, 0x4F]])
# No type on any sheet is smaller.
TYPE_SIZE = 11
_FONT = chart_font(TYPE_SIZE)
# In pixels: a letter, a line of a label, and the room for the title and the axes.
_LETTER, _LABEL_HEIGHT, _ABOVE, _LEFT, _BELOW = 7, 13, 40, 76, 60
# A narrower chart has no room for names beside its curves.
_WIDE = 500
_MOST_IN_A_ROW = 3


class Scale:
    """XlsxWriter's options for an axis of numbers, which are multiplied by `factor` to be drawn."""

    def __init__(self, num_format: str = "General", factor: int = 1, **options: Any) -> None:
        self.factor, self.options = factor, {"num_format": num_format, **options}

    def drawn(self, value: Term) -> Expr:
        """A value to draw. Its errors are all #N/A, since Excel draws any other as zero."""
        return IFERROR(value if self.factor == 1 else expression(value) * self.factor, "#N/A")


NUMBERS = Scale()
CHANCES = Scale("0%", min=0, max=1, major_unit=0.25)
SMALL_CHANCES = Scale("0%", min=0)
POINTS = Scale(factor=100, min=0)
# There is no 0th or 100th percentile, so those two ticks have no label.
RANK_FORMAT = '[<1]"";[>99]"";0"th"'
PERCENTILES = Scale(RANK_FORMAT, factor=100, min=0, max=100, major_unit=25)


@dataclass(frozen=True)
class Series:
    """One curve. A "guide" is thin and grey, and a "mark" is a dot that is named on one `side`."""

    name: Ref
    x: Area
    y: Area
    colour: str = PALETTE[0]
    look: Literal["line", "guide", "mark"] = "line"
    side: Side = "left"


@dataclass(frozen=True)
class Chart:
    """A chart on live cells. Each axis is its title and its scale.

    Curves are named where they are drawn if they are far enough apart, and otherwise in a legend.
    `named_along`, as for contours, always names them on the lines.
    """

    kind: Literal["line", "scatter", "surface"]
    title: Ref
    series: Sequence[Series]
    axes: Sequence[tuple[str, Scale]]
    named_along: bool = False


def ramp(count: int) -> list[str]:
    """Colours for series that have an order, from the lowest to the highest."""
    if count == 1:
        return [PALETTE[0]]
    places = np.linspace(0, len(_RAMP) - 1, count)
    shades = np.transpose([np.interp(places, range(len(_RAMP)), part) for part in _RAMP.T])
    return ["#{:02X}{:02X}{:02X}".format(*shade) for shade in shades.round().astype(int)]


def draw(workbook: Any, described: Chart, width: int, height: int) -> Any:
    kind: dict[str, str] = {"type": described.kind}
    if described.kind == "scatter":
        kind["subtype"] = "straight"
    fonts = {"name_font": _FONT, "num_font": _FONT}
    axes = [axis(name, **fonts, **scale.options) for name, scale in described.axes]
    chart = add_chart(workbook, kind, f"={described.title.qualified}", axes)
    chart.set_size({"width": width, "height": height})
    keep_labels_on_one_line(chart)
    labels = _name_curves(chart, described, width, height)
    for index, series in enumerate(described.series):
        look = _look(described, index) | {"data_labels": labels.get(index)}
        name, x, y = (f"={cells.qualified}" for cells in (series.name, series.x, series.y))
        chart.add_series({"name": name, "categories": x, "values": y, **look})
    unnamed = len(described.series) - len(labels)
    position = "right" if unnamed > _MOST_IN_A_ROW and width > _WIDE else "bottom"
    if described.kind == "surface" or unnamed <= 1:
        position = "none"
    chart.set_legend({"position": position, "font": _FONT, "delete_series": list(labels)})
    return chart


def _look(described: Chart, index: int) -> dict[str, Any]:
    series = described.series[index]
    colour = {"color": series.colour}
    if described.kind == "surface":
        # Excel colours a surface by height. This is for programs that draw it as bars.
        return {"fill": {"color": BANDS[index * len(BANDS) // len(described.series)]}}
    if series.look == "guide":
        return {"line": {"color": MUTED, "width": 0.75}}
    if series.look == "line":
        return {"line": colour | {"width": 2}}
    marker = {"type": "circle", "size": 9, "fill": colour, "border": colour}
    return {"line": {"none": True}, "marker": marker}


def _name_curves(chart: Any, described: Chart, width: int, height: int) -> dict[int, Any]:
    """The label of each series that is named where it is drawn, by its index."""
    curves, labels = {}, {}
    for index, series in enumerate(described.series):
        if series.look == "mark":
            labels[index] = _label(series, 0, series.side)
        else:
            curves[index] = series
    if described.named_along:
        has_guides = any(each.look == "guide" for each in curves.values())
        for index, series in curves.items():
            if series.look == "guide" or not has_guides:
                # Neighbours take turns, so that their labels do not touch.
                labels[index] = _label(series, 1 + index % 2, "center")
    elif described.kind != "surface" and len(curves) > 1 and width > _WIDE:
        clearance = partial(_clearance, described, list(curves.values()), height - _ABOVE - _BELOW)
        # Names go at the curves' right ends, or else on the curves a quarter of the way along.
        last = len(described.series[0].y.rows) - 1
        early = last // 4
        if clearance(last) >= _LABEL_HEIGHT:
            right = 20 + _LETTER * max(len(str(each.name.value)) for each in curves.values())
            across, up = (width - _LEFT - right) / width, (height - _ABOVE - _BELOW) / height
            place = {"x": _LEFT / width, "y": _ABOVE / height, "width": across, "height": up}
            chart.set_plotarea({"layout": {key: round(at, 3) for key, at in place.items()}})
            labels |= {index: _label(each, last, "right") for index, each in curves.items()}
        elif described.kind == "line" and clearance(early) >= 2 * _LABEL_HEIGHT:
            labels |= {index: _label(each, early, "center") for index, each in curves.items()}
    return labels


def _clearance(described: Chart, curves: list[Series], height: int, point: int) -> float:
    """The pixels between the two curves that are closest at one of their points."""
    levels = numbers_in(*(curve.y.value[point][0] for curve in curves))
    if len(levels) < len(curves):
        return 0
    heights = numbers_in(*(curve.y.value for curve in curves))
    options = described.axes[1][1].options
    # An axis with no set end runs on to a round number.
    span = options.get("max", 1.15 * max(heights)) - options.get("min", min(0, *heights))
    return min(high - low for low, high in pairwise(sorted(levels))) * height / (span or 1)


def _label(series: Series, point: int, position: str) -> dict[str, Any]:
    return {
        "series_name": True,
        "position": position,
        "font": chart_font(TYPE_SIZE, bold=series.look == "mark"),
        "fill": {"color": "#FFFFFF"} if position != "right" else None,
        "custom": [None if at == point else {"delete": True} for at in range(len(series.y.rows))],
    }
