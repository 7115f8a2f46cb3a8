"""PRXLWHY's half in Python: which parts of a formula to work out, and what their values show."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from prxl.tables.excel_errors import error_in
from prxl.udfs import call, explain
from prxl.udfs.addin.formula import (
    CellFormula,
    Invocation,
    can_evaluate,
    find_calls,
    parts_of,
    without_let,
)
from prxl.udfs.addin.placement import WHOLE_COLUMN, per_student, shows_first, summarises
from prxl.udfs.arguments import as_rows
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.catalogue.why import usual_cause

Expressions = tuple[str, ...]
# These can move a result's cells and yet leave it the same size.
_REARRANGING = {"SORT", "SORTBY", "TRANSPOSE", "INDEX", "XLOOKUP", "VLOOKUP", "CHOOSEROWS", "MMULT"}


class Place(NamedTuple):
    """A cell and its error, its position from 0 among the cells of its formula, and their size.

    `spills` is whether this Excel can, and `is_array` is for Ctrl+Shift+Enter. `unread` tells of
    the add-in's last failure to read a calling cell, if any.
    """

    address: str
    error: object
    row: int
    column: int
    rows: int
    columns: int
    spills: bool
    is_array: bool
    unread: str = ""


def parts_needed(source: CellFormula) -> list[Expressions]:
    """The expressions for Excel to work out. A group's whole columns are trimmed together."""
    groups: list[Expressions] = []
    for each in find_calls(source):
        if all(map(can_evaluate, each.arguments)):
            groups += [each.arguments, *((text,) for text, _ in each.setting.conditions)]
    return list(dict.fromkeys(groups))


def reason(source: CellFormula, place: Place, answers: Sequence[Sequence[Any]]) -> str:
    """Why the cell is an error, given the values of `parts_needed`, group by group."""
    token = error_in(place.error)
    values = dict(zip(parts_needed(source), answers, strict=False))
    calls = [each for each in find_calls(source) if token not in each.setting.caught]
    for each in calls:
        reached = each.arguments in values and _is_reached(each, values, place)
        if reached and (
            sentence := _fault(source.formula, each, values[each.arguments], place, token)
        ):
            return f"{each.name}: {sentence}" if len(calls) > 1 else sentence
    unchecked = [each.name for each in calls if each.arguments not in values]
    return _unmatched(source.formula, token) or _other_cause(
        source.formula, place, token, bool(calls), unchecked
    )


def _own_position(
    rows: Sequence[Sequence[Any]], each: Invocation, place: Place
) -> tuple[int, int] | None:
    """Where in `rows` the cell takes its value from, or None if it may draw on any of them."""
    height, width = len(rows), len(rows[0])
    enclosing = each.setting.enclosing
    same_size = height in (1, place.rows) and width in (1, place.columns)
    if enclosing and (enclosing & _REARRANGING or not same_size):
        return None
    return place.row if height > 1 else 0, place.column if width > 1 else 0


def _is_reached(each: Invocation, values: dict[Expressions, Sequence[Any]], place: Place) -> bool:
    """False for a call in the branch of an IF that this cell does not take."""
    for text, wanted in each.setting.conditions:
        rows = as_rows(values.get((text,), [wanted])[0])
        if position := _own_position(rows, each, place):
            condition = rows[position[0]][position[1]]
            # Given an error, IF takes neither branch.
            if error_in(condition) or bool(condition) != wanted:
                return False
    return True


def _fault(
    formula: str, each: Invocation, arguments: Sequence[Any], place: Place, token: str
) -> str | None:
    """The reason that this call gives the cell's error, if it does."""
    function = CATALOGUE[each.name]
    # Excel answers this itself, without running the wrapper.
    if token == "#VALUE!" and not all(a.optional for a in function.arguments[len(arguments) :]):
        return f"An argument is missing: write {function.signature}."
    rows = as_rows(call(each.name, *arguments))
    count = len(rows) * (1 if function.results else len(rows[0]))
    if (
        count > 1
        and token == "#VALUE!"
        and (sentence := _no_room(formula, each, rows, place, count))
    ):
        return sentence
    if own := _own_position(rows, each, place):
        row, column = own
        if row >= len(rows) or column >= len(rows[0]):
            return f"{place.address} lies beyond the end of the result: make the ranges match."
        found = rows[row][column] == token
        return explain(each.name, *arguments, row=row, column=column) if found else None
    if sentence := _unmatched(formula, token):
        return sentence
    for row, cells in enumerate(rows):
        if token in cells:
            column = cells.index(token)
            sentence = explain(each.name, *arguments, row=row, column=column)
            if len(rows) * len(cells) == 1:
                return sentence
            return f"Row {row + 1}, column {column + 1} of {each.name}'s result: {sentence}"
    return None


def _no_room(
    formula: str, each: Invocation, rows: Sequence[Sequence[Any]], place: Place, count: int
) -> str | None:
    """Why the add-in would not give a cell so many results, if it would not."""
    size = (place.rows, place.columns) if len(rows) > 1 else (place.columns, place.rows)
    if not shows_first(formula, each.name, place.spills, place.is_array, *size):
        is_lone = size == (1, 1) and not each.setting.enclosing
        return place.unread if is_lone or not any("#VALUE!" in row for row in rows) else None
    if not place.spills:
        return (
            f"There are {count:,} results, and this Excel does not spill: give one student's "
            "cells, or select all the cells to fill, level with the students, and press "
            "Ctrl+Shift+Enter. A summary in one cell needs those keys too."
        )
    if place.is_array:
        return (
            f"Entered with Ctrl+Shift+Enter here, this would show only the first of {count:,} "
            "results: enter it with Enter alone, or give one student's cells."
        )
    return (
        f"The @ would show only the first of {count:,} results: delete it, or give one "
        "student's cells."
    )


def _unmatched(formula: str, token: str) -> str | None:
    """The cure, if a whole column is paired with the shorter result for another."""
    parts = parts_of(without_let(formula)) if token in ("#VALUE!", "#N/A") else []
    columns = [each for each in parts if each.name[:1] != '"' and WHOLE_COLUMN.search(each.name)]
    for each, column in product(parts, columns):
        is_call = each.name in CATALOGUE and _scope(each) is _scope(column)
        if is_call and any(map(WHOLE_COLUMN.search, per_student(each))):
            return (
                f"{each.name}'s result ends at the last filled row, so it is shorter than "
                f"{column.name}: name the students' rows in both, as in A2:A500 and B2:B500."
            )
    return None


def _scope(part: Invocation) -> Sequence[str] | None:
    """The arguments of the nearest function that keeps the part from pairing with those outside."""
    for step in reversed(part.setting.steps):
        if step.function in CATALOGUE or step.function == "FILTER" or summarises(step):
            return step.arguments
    return None


def _other_cause(formula: str, place: Place, token: str, calls: bool, unchecked: list[str]) -> str:
    address = place.address
    if not formula:
        return f"{address} holds {token} as a value, with no formula: type the right value over it."
    if formula == "=":
        return (
            f"{address}'s formula is hidden, so prxl can neither explain it nor tell where several "
            "results would stand: unprotect the sheet and press Ctrl+Alt+F9."
        )
    if token == "#NAME?" and "PRXL.XLAM'!" in formula.upper():
        return (
            f"{address} links to the add-in in another computer's folder: choose Data, Edit Links, "
            "Change Source, and pick your own prxl.xlam."
        )
    if token == "#SPILL!":
        return f"{usual_cause(token)} Lower down, name the students' rows, as in B2:B500."
    if token == "#NAME?" and not calls:
        return usual_cause(token)
    if unchecked:
        return (
            f"PRXLWHY cannot work out an argument of {unchecked[0]} apart from {address}'s "
            "formula: put that argument in a cell of its own."
        )
    if calls:
        return (
            f"No prxl function in {address} gives {token} now: press Ctrl+Alt+F9 to recalculate, "
            "and if the error stays, check the rest of the formula."
        )
    return (
        f"{address}'s {token} comes from its own arithmetic or from a cell that it refers to, "
        "not from a prxl function in it: try PRXLWHY on those cells."
    )
