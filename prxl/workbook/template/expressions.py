"""Small expressions that give both a formula and the value that is stored with it.

One expression can fill a whole table. A reference to the table's edge then has a NumPy array for
its value and for its text, and so has every formula made from it, as in Excel's array formulas.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import chain
from operator import add, and_, ge, gt, le, lt, mul, sub, truediv
from string import Formatter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.utility import xl_rowcol_to_cell

from prxl import udfs
from prxl.tables.excel_errors import EXCEL_ERRORS
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import Scalar, Value, literal

Term: TypeAlias = "Expr | Scalar | NDArray[np.object_]"
# The row and column of each of some cells, and what goes there.
Placed = list[tuple[tuple[int, int], Any]]

# How tightly each kind of formula binds, so that brackets appear only where they are needed.
_LOOSE, _COMPARISON, _JOINING, _SUM, _PRODUCT, _ATOM = range(6)
_cell_name = cache(xl_rowcol_to_cell)


class Scope(NamedTuple):
    """Where and how a formula is written.

    sheet: The sheet that it is on. With none, every reference names its own.
    is_array: Whether a table is one array formula, and not a formula in each cell.
    written_out: Gives the text that replaces a call to prxl, if those may not be made by name.
    """

    sheet: str | None = None
    is_array: bool = False
    written_out: Callable[["Call", "Scope"], Any] | None = None


def cell_by_cell(compute: Callable[..., Any], *arguments: Any) -> Any:
    """The result for each cell if any argument is an array, and otherwise the one result."""
    if np.ndarray not in map(type, arguments):
        return compute(*arguments)
    # An area's rows go to every cell whole.
    arrays = [as_column([each]) if isinstance(each, list) else each for each in arguments]
    return np.frompyfunc(compute, len(arrays), 1)(*arrays)


def placed(value: Any, row: int, column: int) -> Placed:
    """The cells that a value or an array fills, from this one."""
    if not isinstance(value, np.ndarray):
        return [((row, column), value)]
    return [((row + down, column + across), cell) for (down, across), cell in np.ndenumerate(value)]


def strictly(compute: Callable[..., Value]) -> Callable[..., Value]:
    """Pass on the first error among the arguments, as most of Excel does."""

    def strict(*values: Value) -> Value:
        for cell in cells_of(*values):
            if cell in EXCEL_ERRORS:
                return cell
        try:
            return compute(*values)
        except (ArithmeticError, IndexError, TypeError, ValueError):
            return "#VALUE!"

    return strict


def _operator(sign: str, compute: Any, binding: int) -> Callable[[Any, Term], "Expr"]:
    """An operator on numbers, which takes a blank as zero."""
    on_numbers = strictly(lambda left, right: compute(float(left or 0), float(right or 0)))
    return lambda left, right: _infix(left, sign, right, on_numbers, binding)


class Expr:
    """A formula and its present value. The operators are Excel's, so `&` joins text.

    `form` is its text, with a field in braces for each operand if it has any.
    """

    binding = _ATOM

    def __init__(self, form: Any, value: Any, *operands: "Expr", calls_prxl: bool = False) -> None:
        self.form, self.value, self.operands = form, value, operands
        self.calls_prxl: bool = calls_prxl or any(operand.calls_prxl for operand in operands)

    def text(self, scope: Scope) -> Any:
        if not self.operands:
            return self.form
        return cell_by_cell(self.form.format, *[operand.text(scope) for operand in self.operands])

    @property
    def qualified(self) -> str:
        """Its text for any sheet, or for a chart or a defined name."""
        return self.text(Scope())

    __add__ = _operator("+", add, _SUM)
    __sub__ = _operator("-", sub, _SUM)
    __mul__ = _operator("*", mul, _PRODUCT)
    __truediv__ = _operator("/", truediv, _PRODUCT)
    __lt__ = _operator("<", lt, _COMPARISON)
    __le__ = _operator("<=", le, _COMPARISON)
    __gt__ = _operator(">", gt, _COMPARISON)
    __ge__ = _operator(">=", ge, _COMPARISON)

    def __rsub__(self, other: Term) -> "Expr":
        return expression(other) - self

    def __and__(self, other: Term) -> "Expr":
        return _infix(self, "&", other, _join, _JOINING)

    def __rand__(self, other: Term) -> "Expr":
        return expression(other) & self

    def equals(self, other: Term) -> "Expr":
        """Excel's `=`, which ignores the case of text."""
        return _infix(self, "=", other, _equal, _COMPARISON)

    def __bool__(self) -> bool:
        raise TypeError("A formula has no truth in Python: use excel.IF.")


class Call(Expr):
    """One of prxl's functions. None omits an argument, and `result` picks one of several.

    Only an argument that spills may be given a table's edge.
    """

    binding = _LOOSE

    def __init__(self, name: str, *terms: Term, result: int = 0) -> None:
        self.function, self.result = CATALOGUE[name], result
        pairs = zip(self.function.arguments, terms, strict=False)
        self.given = {each.name: expression(term) for each, term in pairs if term is not None}
        fields = ",".join("" if term is None else "{}" for term in terms).rstrip(",")
        value = self._evaluate([value_of(term) for term in terms])
        super().__init__(f"{name}({fields})", value, *self.given.values(), calls_prxl=True)

    def _evaluate(self, values: list[Any]) -> Any:
        cells = [value.tolist() if isinstance(value, np.ndarray) else value for value in values]
        found = np.array(udfs.call(self.function.name, *cells), dtype=object, ndmin=2)
        if self.function.results and found.size > 1:
            found = found[:, [self.result]]
        # One error may stand for the whole table.
        shape = np.broadcast_shapes(*(getattr(value, "shape", ()) for value in values))
        return np.broadcast_to(found, shape) if shape else found.item()

    def text(self, scope: Scope) -> Any:
        if scope.written_out:
            return scope.written_out(self, scope)
        if not self.function.results:
            return super().text(scope)
        # INDEX takes row 0 for all the rows.
        row = 0 if scope.is_array else 1
        return "INDEX(" + super().text(scope) + f",{row},{self.result + 1})"


class Area(Expr):
    """A rectangle of cells that is taken whole, as by SUM. Its value is a list of rows."""

    def __init__(self, sheet: str, rows: range, columns: range, value: Any) -> None:
        super().__init__("", value)
        self.sheet, self.rows, self.columns = sheet, rows, columns
        self.row, self.column = rows[0], columns[0]
        self.corners = self.row, self.column, rows[-1], columns[-1]
        self.dollars = True, True

    def text(self, scope: Scope) -> Any:
        first, last = self.corners[:2], self.corners[2:]
        return f"{self._address(scope, *first)}:{_cell_name(*last, *self.dollars)}"

    def _address(self, scope: Scope, row: int, column: int) -> str:
        prefix = "" if self.sheet == scope.sheet else f"'{self.sheet}'!"
        return prefix + _cell_name(row, column, *self.dollars)

    def each(self) -> "Ref":
        """These cells one by one, for a formula that fills as many."""
        return Ref(self.sheet, self.row, self.column, np.array(self.value, dtype=object))


class Ref(Area):
    """One cell, or if its value is an array, each of so many in turn.

    It has the dollar signs that a user would give it before filling its formulas along.
    """

    def __init__(self, sheet: str, row: int, column: int, value: Any) -> None:
        height, width = shape_of(value)
        super().__init__(sheet, range(row, row + height), range(column, column + width), value)
        self.dollars = height == 1, width == 1

    def text(self, scope: Scope) -> Any:
        if shape_of(self.value) == (1, 1):
            return self._address(scope, self.row, self.column)
        if scope.is_array:
            return super().text(scope)
        addresses = [[self._address(scope, row, at) for at in self.columns] for row in self.rows]
        return np.array(addresses, dtype=object)

    def fixing(self, *, row: bool = False, column: bool = False) -> "Ref":
        """The same reference with dollar signs only where they are asked for."""
        same = Ref(self.sheet, self.row, self.column, self.value)
        same.dollars = row, column
        return same


class Stacked(Expr):
    """A formula that is another expression in each row that it fills."""

    def __init__(self, rows: Sequence[Expr]) -> None:
        super().__init__("", as_column(row.value for row in rows), *rows)

    def text(self, scope: Scope) -> Any:
        return as_column(row.text(scope) for row in self.operands)


def expression(term: Term) -> Expr:
    """Make a constant into an expression. An error's token stands for that error."""
    if isinstance(term, Expr):
        return term
    return Expr(term if is_error(term) else cell_by_cell(literal, term), term)


def as_column(constants: Iterable[Any]) -> NDArray[np.object_]:
    """A term that has one of these constants in each row that it fills."""
    return np.fromiter(constants, dtype=object).reshape(-1, 1)


def calculated(form: str, compute: Callable[..., Any], *terms: Term) -> Expr:
    """A formula whose value is what `compute` makes of its operands' values."""
    operands = [expression(term) for term in terms]
    return Expr(form, cell_by_cell(compute, *[operand.value for operand in operands]), *operands)


def value_of(term: Term) -> Any:
    return term.value if isinstance(term, Expr) else term


def shape_of(value: Any) -> tuple[int, ...]:
    """The rows and columns that a value fills."""
    return value.shape if isinstance(value, np.ndarray) else (1, 1)


def filled_in(template: str, **values: Expr) -> Expr:
    """A sentence as a formula, with a live value for each of its named fields."""
    pieces = []
    for text, name, _, _ in Formatter().parse(template):
        if text:
            pieces.append(expression(text))
        if name:
            pieces.append(values[name])
    return reduce(and_, pieces)


def join(start: str, end: Expr | str) -> Expr | str:
    """Two pieces of text as one, which is a formula only if it has to be."""
    return start + end if isinstance(end, str) else start & end


def is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def is_error(value: object) -> bool:
    return isinstance(value, str) and value in EXCEL_ERRORS


def cells_of(*values: Any) -> list[Any]:
    """Every cell of some values, of which any may be a list of rows."""
    cells: list[Any] = []
    for value in values:
        cells += chain.from_iterable(value) if isinstance(value, list) else [value]
    return cells


def numbers_in(*values: Any) -> list[float]:
    return list(filter(is_number, cells_of(*values)))


def as_text(cell: Value) -> str:
    """What a cell's value becomes when it is joined to text."""
    if isinstance(cell, bool):
        return literal(cell)
    return f"{cell:.15G}" if isinstance(cell, int | float) else str(cell or "")


@strictly
def _join(left: Value, right: Value) -> str:
    return as_text(left) + as_text(right)


@strictly
def _equal(left: Value, right: Value) -> bool:
    if isinstance(left, str) and isinstance(right, str):
        return left.lower() == right.lower()
    return left == right or (left is None and not right)


def _infix(left: Term, sign: str, right: Term, compute: Callable[..., Value], binding: int) -> Expr:
    first, second = expression(left), expression(right)
    before = "{}" if first.binding >= binding else "({})"
    after = "{}" if second.binding > binding else "({})"
    formula = calculated(before + sign + after, compute, first, second)
    formula.binding = binding
    return formula
