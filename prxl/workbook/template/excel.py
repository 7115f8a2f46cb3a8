"""The few of Excel's own functions that the sheets use, each with its value in Python."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from operator import gt, lt
from statistics import NormalDist
from typing import Any

from prxl.udfs.declaration import Value, literal
from prxl.udfs.native.syntax import with_prefixes
from prxl.workbook.template.expressions import (
    Area,
    Expr,
    Ref,
    as_text,
    calculated,
    cells_of,
    expression,
    is_error,
    is_number,
    numbers_in,
    strictly,
)


def _function(name: str, compute: Callable[..., Value]) -> Callable[..., Expr]:
    """A function that looks at errors itself."""
    opening = with_prefixes(f"{name}(")
    return lambda *terms: calculated(opening + ",".join(["{}"] * len(terms)) + ")", compute, *terms)


def _strict(name: str, compute: Callable[..., Value]) -> Callable[..., Expr]:
    return _function(name, strictly(compute))


def _round(number: float, digits: int) -> float:
    return float(Decimal(as_text(number)).quantize(Decimal(1).scaleb(-int(digits)), ROUND_HALF_UP))


def _count_if(cells: Value, criterion: str) -> int:
    """Only two kinds of criterion are needed: a word, and a limit such as ">1"."""
    if compare := {">": gt, "<": lt}.get(criterion[0]):
        return sum(compare(number, float(criterion[1:])) for number in numbers_in(cells))
    return cells_of(cells).count(criterion)


def _count_pairs(left: Value, word: str, right: Value, other_word: str) -> int:
    return list(zip(cells_of(left), cells_of(right), strict=True)).count((word, other_word))


def _sum_of_products(left: Value, right: Value) -> float:
    pairs = zip(cells_of(left), cells_of(right), strict=True)
    return sum(one * other for one, other in pairs if is_number(one) and is_number(other))


def _smallest(cells: Value, place: int) -> Value:
    return sorted(numbers_in(cells))[place - 1] if place else "#NUM!"


def _middle(text: Any, start: float, length: float) -> str:
    return as_text(text)[int(start) - 1 : int(start + length) - 1]


def _if(test: Value, yes: Value, no: Value) -> Value:
    if is_error(test):
        return test
    return yes if test else no


IF = _function("IF", _if)
IFERROR = _function("IFERROR", lambda tried, other: other if is_error(tried) else tried)
ISNUMBER = _function("ISNUMBER", is_number)
ISTEXT = _function("ISTEXT", lambda cell: isinstance(cell, str) and not is_error(cell))
COUNT = _function("COUNT", lambda *values: len(numbers_in(*values)))
COUNTA = _function("COUNTA", lambda *values: sum(cell is not None for cell in cells_of(*values)))
COUNTIF = _function("COUNTIF", _count_if)
COUNTIFS = _function("COUNTIFS", _count_pairs)

# These take a range whole. So in a table that calls prxl, which the addin edition writes as one
# array formula, they may not be given the table's edge.
AND = _strict("AND", lambda *tests: all(tests))
OR = _strict("OR", lambda *tests: any(tests))
MIN = _strict("MIN", lambda *values: min(numbers_in(*values), default=0))
MAX = _strict("MAX", lambda *values: max(numbers_in(*values), default=0))
SMALL = _strict("SMALL", _smallest)
SUM = _strict("SUM", lambda *values: sum(numbers_in(*values)))
SUMPRODUCT = _strict("SUMPRODUCT", _sum_of_products)
INDEX = _strict("INDEX", lambda rows, row, column: rows[int(row) - 1][int(column) - 1])
MATCH = _strict("MATCH", lambda value, rising: bisect_right(numbers_in(rising), value) or "#N/A")

ABS = _strict("ABS", abs)
INT = _strict("INT", math.floor)
LOG10 = _strict("LOG10", math.log10)
EXP = _strict("EXP", math.exp)
ROUND = _strict("ROUND", _round)
SQRT = _strict("SQRT", math.sqrt)
NORM_S_DIST = _strict("NORM.S.DIST", lambda z, _cumulative: NormalDist().cdf(z))
NORM_S_INV = _strict("NORM.S.INV", NormalDist().inv_cdf)

LEN = _strict("LEN", lambda text: len(as_text(text)))
MID = _strict("MID", _middle)
RIGHT = _strict("RIGHT", lambda text, length: as_text(text)[-length:])
TRIM = _strict("TRIM", lambda text: " ".join(filter(None, as_text(text).split(" "))))
VALUE = _strict("VALUE", float)
SUBSTITUTE = _strict("SUBSTITUTE", lambda text, old, new: as_text(text).replace(old, new))


def first_message(tests: Mapping[str, Expr]) -> Expr:
    """The first message whose test holds, or else empty text."""
    found = expression("")
    for message, test in reversed(list(tests.items())):
        found = IF(test, message, found)
    return found


def level_with(*cells: Ref) -> Expr:
    """Whether some cells are still on the formula's own row.

    Inserting, deleting or dragging cells takes references with them, which would leave a result
    beside another row's input.
    """
    tests = [calculated("ROW({})=ROW()", lambda _: True, cell) for cell in cells]
    # One test alone can run down an array formula, where AND would give one answer for all.
    return IFERROR(tests[0] if len(tests) == 1 else AND(*tests), False)


def side_by_side(first: Area, *others: Area) -> Expr:
    """Whether some columns of cells still start and end on the same rows."""
    test = "ROWS({0})=ROWS({1}),MIN(ROW({0}))=MIN(ROW({1}))"
    return IFERROR(AND(*(Expr(test, True, first, other) for other in others)), False)


def keeps_size(cells: Area) -> Expr:
    """Whether no row or column of a block has been inserted, deleted or dragged away."""
    test = f"AND(ROWS({{0}})={len(cells.rows)},COLUMNS({{0}})={len(cells.columns)})"
    return IFERROR(Expr(test, True, cells), False)


def last_filled_row(cells: Area) -> Expr:
    """The number of the last row in which a column of cells is filled, or 0."""
    filled = (
        row + 1 for row, (cell,) in zip(cells.rows, cells.value, strict=True) if cell is not None
    )
    return Expr("SUMPRODUCT(MAX((1-ISBLANK({0}))*ROW({0})))", max(filled, default=0), cells)


def has_hidden_entries(*areas: Area) -> Expr:
    """Whether any of some cells is filled, and in a hidden row. None is in a new workbook."""
    cells = ",".join(f"{{{at}}}" for at in range(len(areas)))
    return Expr(f"(COUNTA({cells})>SUBTOTAL(103,{cells}))", False, *areas)


def count_under(cells: Area, limit: Expr) -> Expr:
    """How many of some cells hold a number under a limit. An error among them is passed on."""
    count = strictly(lambda values, most: sum(number < most for number in numbers_in(values)))
    # Excel ranks text, such as "", above every number.
    return calculated("SUMPRODUCT(1*({}<{}))", count, cells, limit)


def differences(cells: Area, values: list[int]) -> Expr:
    """How many of a column's cells, or a row's, differ from some values."""
    rows = [values] if len(cells.rows) == 1 else [[value] for value in values]
    pairs = zip(cells_of(cells.value), values, strict=True)
    count = sum((have or 0) != want for have, want in pairs)
    return Expr("SUMPRODUCT(1*({}<>{}))", count, cells, Expr(literal(rows), rows))


def finer_than_halves(cells: Area) -> Expr:
    """How many of some numbers and blanks are neither whole nor a half."""
    count = sum(number % 0.5 > 0 for number in numbers_in(cells.value))
    return Expr("SUMPRODUCT(1*(2*{0}<>INT(2*{0})))", count, cells)
