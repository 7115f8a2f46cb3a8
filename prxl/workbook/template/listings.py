"""Tables of formulas, with the values that they run over along their edges."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from prxl.output.style import ROW_PIXELS
from prxl.workbook.template.charts import Scale
from prxl.workbook.template.excel import MAX, MIN, ROUND
from prxl.workbook.template.expressions import Area, Expr, Ref, Term, shape_of, value_of
from prxl.workbook.template.sheet import Sheet
from prxl.workbook.template.variables import Variable

# A small chance gets a fourth decimal, and the others a space for it, so that the points line up.
_FIGURES = "[<0.1]0.0000;0.000_0"
_CENTRED = {"align": "center", "valign": "vcenter"}
# A caption, two rows of headings, and a gap below.
_FRAME_ROWS = 4

# A heading, and a column's contents: one formula, or a term for each row. They may be a function
# of the table's edge. A heading that fills several columns has a formula that does too.
_Contents: TypeAlias = "Expr | Sequence[Term]"
Curve: TypeAlias = tuple[Term, "_Contents | Callable[[Ref], _Contents]"]
# A formula of a row's value and a column's.
Quantity = Callable[[Ref, Ref], Expr]


class Axis(NamedTuple):
    """The values along one edge of a table. They are inputs, unless formulas or `fixed`."""

    variable: Variable
    values: Sequence[Expr | float]
    fixed: bool = False


class Edge:
    """An axis, placed in some cells of a sheet."""

    def __init__(self, sheet: Sheet, axis: Axis, places: Sequence[tuple[int, int]]) -> None:
        self.variable = axis.variable
        style = "label" if axis.fixed or isinstance(axis.values[0], Expr) else "input"
        self.cells = [
            sheet.number(*place, value, style, axis.variable.number_format)
            for place, value in zip(places, axis.values, strict=True)
        ]
        self.area = sheet.area(*self.cells)
        if style == "input":
            sheet.restrict(self.area, axis.variable)

    def repeated(self, count: int | None = None) -> Axis:
        """An axis that follows this one's first cells."""
        return Axis(self.variable, [self.variable.checked(cell) for cell in self.cells[:count]])

    def swept(self, count: int | None = None) -> Axis:
        """An axis of even steps over this one's range."""
        return sweep(self.variable, MIN(self.area), MAX(self.area), count or len(self.cells))


class _Table:
    """A caption, and `rows` down the left edge, with room for `width` columns of results."""

    def __init__(self, sheet: Sheet, caption: Term, rows: Axis, width: int) -> None:
        count, half = len(rows.values), len(sheet.widths) // 2
        # A narrow table keeps a column clear, and leaves the rest for a chart or another table.
        columns = min(width + 2, half) if width < half else None
        box = sheet.reserve(count + _FRAME_ROWS, columns=columns)
        if columns is None:
            sheet.heights.setdefault(box.row + box.rows - 1, ROW_PIXELS // 2)
        self.sheet, self.top, self.left = sheet, box.row + 1, box.column + 1
        self.caption = sheet.wrap(*box[:2], caption, "body", bold=True, columns=box.columns)
        sheet.put(self.top, box.column, rows.variable.label, "header", rows=2, **_CENTRED)
        self.rows = Edge(sheet, rows, [(self.top + 2 + at, box.column) for at in range(count)])

    def _fill(self, row: int, column: int, content: Term, code: str = _FIGURES) -> Ref:
        return self.sheet.put(row, column, content, "cell", num_format=code, valign="vcenter")


class Listing(_Table):
    """A table whose columns each have a heading. With a `scale`, it holds what a chart draws."""

    def __init__(
        self,
        sheet: Sheet,
        caption: Term,
        rows: Axis,
        curves: Sequence[Curve],
        scale: Scale | None = None,
        code: str = _FIGURES,
    ) -> None:
        width = sum(shape_of(value_of(name))[1] for name, _ in curves)
        super().__init__(sheet, caption, rows, width)
        edge, column = self.rows.area, self.left
        for name, curve in curves:
            heading = sheet.put(self.top, column, name, "header", rows=2, **_CENTRED)
            contents = curve(edge.each()) if callable(curve) else curve
            terms = [contents] if isinstance(contents, Expr) else contents
            for row, term in enumerate(terms, edge.row):
                self._fill(row, column, scale.drawn(term) if scale else term, code)
            column = heading.columns.stop
        self.headings = [sheet.cell(self.top, at) for at in range(self.left, column)]
        self.columns = [sheet.block(edge.rows, at) for at in range(self.left, column)]


class Grid(_Table):
    """A shaded table of `compute(row value, column value)`."""

    def __init__(self, sheet: Sheet, caption: Term, rows: Axis, columns: Axis, compute: Quantity):
        width = len(columns.values)
        super().__init__(sheet, caption, rows, width)
        sheet.put(self.top, self.left, columns.variable.label, "header", columns=width, **_CENTRED)
        self.columns = Edge(sheet, columns, [(self.top + 1, self.left + at) for at in range(width)])
        results = compute(self.rows.area.each(), self.columns.area.each())
        sheet.shaded.append(sheet.area(self._fill(self.rows.area.row, self.left, results)))

    def row(self, cell: Ref) -> Area:
        """The results beside a cell of the left edge."""
        return self.sheet.block(range(cell.row, cell.row + 1), self.left, len(self.columns.cells))


def steps(first: float, last: float, step: float) -> list[float]:
    """Even steps, each the number that a user would type."""
    return [round(first + index * step, 10) for index in range(round((last - first) / step) + 1)]


def sweep(variable: Variable, low: Expr, high: Expr, count: int) -> Axis:
    """Even steps between two live ends. Rounding keeps the last from passing its end."""
    spaced = [ROUND(low + (high - low) * index / (count - 1), 10) for index in range(count)]
    return Axis(variable, spaced)
