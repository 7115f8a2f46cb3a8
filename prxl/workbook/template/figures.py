"""Figures: a chart on one sheet, and the live cells that it draws on another.

Most curves are line charts over even steps. Their axis then follows the inputs, where in Excel a
scatter chart's would either stay fixed or start at zero.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from prxl.output.style import INK, PALETTE
from prxl.workbook.template.charts import CHANCES, NUMBERS, Chart, Scale, Series, Side, ramp
from prxl.workbook.template.excel import INDEX, MATCH
from prxl.workbook.template.expressions import Area, Expr, Ref, Stacked, Term, join, numbers_in
from prxl.workbook.template.listings import Axis, Curve, Grid, Listing, Quantity, steps
from prxl.workbook.template.sheet import CHART_ROWS, GRID, LEFT, Sheet
from prxl.workbook.template.variables import CHANCE, TOLERANCE, Variable, points

# Contours are interpolated between these tolerances, which reach every level at any reliability.
_FINE = (0, 0.004, 0.01, 0.017, 0.025, 0.033, 0.041)
_TOLERANCES = [*_FINE, *steps(0.05, 0.3, 0.025), 0.35, 0.4, 0.45, 0.5, 0.7, 0.999]
DATA_COLUMNS = 1 + len(_TOLERANCES)
_MOST_TICKS = 7
_STEPS: dict[str, Any] = {
    "position_axis": "on_tick",
    "text_axis": True,
    "major_gridlines": {"visible": False},
}


class ChartSheet(Sheet):
    """A sheet with figures, whose numbers go on the sheet `data`.

    Charts pair up side by side. One that is left alone is later widened, and all grow to fill the
    page.
    """

    def __init__(
        self, data: Sheet, name: str, summary: str, widths: Sequence[int] = GRID, title: str = ""
    ):
        super().__init__(name, summary, widths, title)
        self.data = data

    def place(self, chart: Chart, *, half: bool = True) -> None:
        box = self.reserve(CHART_ROWS, columns=len(self.widths) // 2 if half else None)
        self.charts.append((box._replace(rows=self.next_row - box.row), chart))

    def curves(
        self,
        title: Term,
        x: Axis,
        curves: Sequence[Curve],
        y_title: str,
        y: Scale = CHANCES,
        *,
        ordered: bool = True,
        named_along: bool = False,
        half: bool = True,
    ) -> None:
        """Curves over even steps. Unless they are `ordered`, each has a hue of its own."""
        table, (x_title, scale) = Listing(self.data, title, x, curves, y), x.variable.axis
        # A label goes on every so many steps, and one on the last.
        gaps = len(x.values) - 1
        every = next(n for n in range(1, gaps + 1) if gaps % n == 0 and gaps // n < _MOST_TICKS)
        code = scale.options["num_format"] if scale.factor == 1 else "General"
        across = Scale(code, interval_unit=every, interval_tick=every, **_STEPS)
        # LibreOffice labels every step, whatever the interval.
        ticks = [
            None if at % every else NUMBERS.drawn(x.variable.tick(cell.fixing()))
            for at, cell in enumerate(table.rows.cells)
        ]
        colours = ramp(len(table.columns)) if ordered else PALETTE
        series = _series(table, _along_axis(table, ticks, code), colours)
        axes = [(x_title, across), (y_title, y)]
        self.place(Chart("line", table.caption, series, axes, named_along), half=half)

    def scatter(
        self,
        title: Term,
        x: Axis,
        curves: Sequence[Curve],
        y_title: str,
        y: Scale = CHANCES,
        across: Scale | None = None,
    ) -> Chart:
        """Curves over any values. `across` replaces their variable's own scale."""
        table, (x_title, scale) = Listing(self.data, title, x, curves, y), x.variable.axis
        cells = table.rows.area
        if scale.factor != 1:
            cells = _along_axis(table, [scale.drawn(cell.fixing()) for cell in table.rows.cells])
        axes = [(x_title, across or scale), (y_title, y)]
        return Chart("scatter", table.caption, _series(table, cells, PALETTE), axes)

    def marked(self, chart: Chart, name: Term, x: Term, y: Term, side: Side = "left") -> Chart:
        """A scatter chart with one more point, which is named beside it."""
        data, row = self.data, self.data.reserve(2).row
        across, up = (
            data.area(data.put(row, LEFT + offset, scale.drawn(value), "cell"))
            for offset, value, (_, scale) in zip((1, 2), (x, y), chart.axes, strict=True)
        )
        mark = Series(data.put(row, LEFT, name, "cell"), across, up, INK, "mark", side)
        return replace(chart, series=[*chart.series, mark])

    def contours(self, title: Expr | str, x: Axis, levels: list[Ref], measure: Quantity) -> None:
        """The tolerance at which `measure(x, tolerance)` reaches each level."""
        x, curves = self.contour_curves(title, x, levels, measure)
        self.curves(title, x, curves, *TOLERANCE.axis, named_along=True)

    def contour_curves(
        self, title: Expr | str, x: Axis, levels: list[Ref], measure: Quantity
    ) -> tuple[Axis, list[Curve]]:
        """The axis and curves of `contours`, for a chart of another kind."""
        caption, columns = (
            join("The chances behind ", title),
            Axis(TOLERANCE, _TOLERANCES, fixed=True),
        )
        chances = Grid(self.data, caption, x, columns, measure)
        curves: list[Curve] = [(as_percent(level), _contour(chances, level)) for level in levels]
        return chances.rows.repeated(), curves

    def surface(self, title: Term, table: Grid, height: str) -> None:
        """A table as it stands, in three dimensions."""
        data, across = self.data, table.columns.variable
        caption = data.paragraph(title, bold=True)
        data.paragraph(f"It draws the table on the sheet {self.name}, along this axis.", "note")
        row, ticks = data.reserve(2).row, map(across.tick, table.columns.cells)
        x = data.area(*(data.put(row, at, tick, "cell") for at, tick in enumerate(ticks, LEFT)))
        strips = [Series(cell, x, table.row(cell)) for cell in table.rows.cells]
        axes = [
            (across.axis[0], Scale(position_axis="on_tick")),
            # One tick for each band of colour.
            (height, Scale("0%", min=0, max=1, major_unit=0.2)),
            (table.rows.variable.label, Scale(interval_unit=2)),
        ]
        self.place(Chart("surface", caption, strips, axes))


def family(variable: Variable, cells: Sequence[Ref], measure: Quantity) -> list[Curve]:
    """A curve of `measure(x, value)` for the value in each of some neighbouring cells."""
    first, values = cells[0], [[cell.value for cell in cells]]
    across = range(first.column, first.column + len(cells))
    value = Area(first.sheet, first.rows, across, values).each().fixing(row=True)
    return [(variable.describe(value), lambda x: measure(x, value))]


def all_percentiles(variable: Variable) -> Axis:
    return Axis(variable, [0.01, 0.025, *steps(0.05, 0.95, 0.05), 0.975, 0.99], fixed=True)


def as_percent(level: Expr) -> Expr:
    return CHANCE.checked(level, points(level)) & "%"


def _along_axis(table: Listing, ticks: Sequence[Term], code: str = "General") -> Area:
    """A table's left edge as its axis shows it, in the clear column on the table's right."""
    sheet, rows, column = table.sheet, table.rows.area.rows, table.left + len(table.columns)
    sheet.put(table.top, column, "On the axis", "header", rows=2)
    for row, tick in zip(rows, ticks, strict=True):
        sheet.put(row, column, tick, "cell", num_format=code)
    return sheet.block(rows, column)


def _series(table: Listing, x: Area, colours: Sequence[str]) -> list[Series]:
    """A curve for each column, from the highest down, so that a legend is in their order."""
    columns = zip(table.headings, table.columns, colours, strict=False)
    curves = [Series(heading, x, y, colour) for heading, y, colour in columns]
    return sorted(curves, key=lambda curve: sum(numbers_in(curve.y.value)), reverse=True)


def _contour(chances: Grid, level: Expr) -> Expr:
    """Where each row of a table, which rises, crosses a level."""
    row = Stacked([chances.row(cell) for cell in chances.rows.cells])
    tolerances = chances.columns.area
    before = MATCH(level, row)
    low, high = INDEX(row, 1, before), INDEX(row, 1, before + 1)
    start, end = INDEX(tolerances, 1, before), INDEX(tolerances, 1, before + 1)
    return CHANCE.checked(level, start + (end - start) * (level - low) / (high - low))
