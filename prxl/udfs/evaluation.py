"""Running a worksheet function on cell values, and explaining its errors."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array
from prxl.core.domains import choose
from prxl.core.errors import InputError, NotAvailableError, OutOfRangeError, UnreadableError
from prxl.tables.cells import is_blank
from prxl.tables.excel_errors import EXCEL_ERRORS, TOKENS, raise_if_error
from prxl.udfs.arguments import Block, check_size, range_ends, read_cell, read_cells
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import Argument, Function, Kind, Value
from prxl.udfs.remembered import remembered


def evaluate(function: Function, values: Sequence[Value]) -> Value:
    """The function's result, with errors as tokens such as "#NUM!"."""
    try:
        each, compute = _prepare(function, values)
        return _spill(function, each, compute) if each else compute()
    except InputError as error:
        return error.token


def diagnose(function: Function, values: Sequence[Value], row: int, column: int) -> str | None:
    """Why one cell of the result is an error, or None if it is not. Positions start at 0."""
    try:
        each, compute = _prepare(function, values)
        _spill_shape(function, each)
        own = {argument: _part_at(argument, block, row, column) for argument, block in each.items()}
        numbers = {
            argument.name: np.reshape([read_cell(argument, c) for c in part.cells], part.shape)
            for argument, part in own.items()
        }
        if function.is_joint:
            own, numbers = each, {a.name: read_cells(a, block)[0] for a, block in each.items()}
        result = compute(**_with_defaults(function, numbers, own))
    except InputError as error:
        return str(error)
    if not each:
        rows = result if isinstance(result, list) else [[result]]
        is_unknown = NotAvailableError.token in rows[min(row, len(rows) - 1)][column : column + 1]
        return function.unknown if is_unknown else None
    answer = result[min(column, len(result) - 1)] if function.results else result
    answer = answer[min(row, len(answer) - 1)] if function.is_joint else answer
    return None if np.isfinite(answer).all() else str(_unanswered(function))


def _unanswered(function: Function) -> InputError:
    if function.unknown:
        return NotAvailableError(function.unknown)
    return OutOfRangeError("These arguments have no finite answer: check for an extreme value.")


def _part_at(argument: Argument, block: Block, row: int, column: int) -> Block:
    """The cell, or the row, that one cell of the result comes from."""
    rows, columns = block.shape
    cells = block.cells[min(row, rows - 1) * columns :][:columns]
    own = cells if argument.kind is Kind.ROWS else [cells[min(column, columns - 1)]]
    return Block.of(argument.name, own)


def _prepare(
    function: Function, values: Sequence[Value]
) -> tuple[dict[Argument, Block], Callable[..., Any]]:
    """The arguments that spill, and the calculation, which has been given all the others."""
    if len(values) > len(function.arguments):
        raise UnreadableError(f"There are too many arguments for {function.signature}.")
    each, whole = {}, {}
    for argument, value in zip_longest(function.arguments, values):
        if value is None and argument.optional:
            continue
        if argument.spills:
            each[argument] = Block.of(argument.name, value)
        else:
            whole[argument.name] = value
    if function.fit:
        return each, partial(function.compute, _fitted(function.name, whole))
    return each, partial(function.compute, **_read_all(function, whole))


@remembered()
def _fitted(name: str, whole: dict[str, Value]) -> object:
    function = CATALOGUE[name]
    return function.fit and function.fit(**_read_all(function, whole))


def _read_all(function: Function, whole: dict[str, Value]) -> dict[str, Any]:
    """The arguments that hold for the whole call, less any blank option or setting."""
    given = (argument for argument in function.arguments if argument.name in whole)
    read = {argument.name: _read_whole(argument, whole[argument.name]) for argument in given}
    return {name: value for name, value in read.items() if value is not None}


def _read_whole(argument: Argument, value: Value) -> object:
    block = Block.of(argument.name, value)
    name, (rows, columns), cell = argument.name, block.shape, block.cells[0]
    if argument.kind is Kind.TABLE:
        if min(rows, columns) > 1:
            raise UnreadableError(
                f"{name} is a block of {rows} rows by {columns} columns: give one column or row."
            )
        return block.cells
    if argument.kind is Kind.BLOCK:
        return [block.cells[at : at + columns] for at in range(0, rows * columns, columns)]
    if len(block.cells) > 1:
        raise UnreadableError(f"{name} is a range: give one value.")
    if argument.kind is Kind.REFERENCE:
        return cell
    if argument.kind is Kind.SETTING:
        number = read_cell(argument, cell)
        return None if math.isnan(number) else number
    raise_if_error(name, cell)
    if is_blank(cell):
        return None
    return cell if argument.kind is Kind.TEXT else choose(name, cell, argument.options)


def _spill_shape(function: Function, each: dict[Argument, Block]) -> tuple[int, int]:
    heights = {block.shape[0] for block in each.values()} - {1}
    widths = {block.shape[1] for a, block in each.items() if a.kind is Kind.EACH} - {1}
    if len(heights) > 1 or len(widths) > 1:
        sizes = ", ".join(
            f"{argument.name} is {block.shape[0]} by {block.shape[1]}"
            for argument, block in each.items()
            if block.is_range
        )
        raise UnreadableError(f"The ranges differ in size ({sizes}): make them match.")
    if function.results and widths:
        raise UnreadableError(
            f"{function.name} gives a row of results for each value: give it columns, not rows."
        )
    shape = max(heights, default=1), max(widths, default=1)
    check_size("The result", shape)
    return shape


def _with_defaults(
    function: Function, numbers: dict[str, Array], each: dict[Argument, Block]
) -> dict[str, Array]:
    for argument in function.arguments:
        name, default = argument.name, argument.default
        if argument.kind is Kind.ROWS:
            numbers["range_end"] = range_ends(each[argument])
        if argument.bound_from:
            ends = range_ends(next(each[a] for a in each if a.name == argument.bound_from))
            if not np.isnan(ends).all():
                numbers[name] = np.where(np.isnan(ends), numbers.get(name, np.nan), ends)
        if default is not None and name in numbers:
            fallback = numbers[default] if isinstance(default, str) else default
            numbers[name] = np.where(np.isnan(numbers[name]), fallback, numbers[name])
    return numbers


def _spill(function: Function, each: dict[Argument, Block], compute: Callable[..., Any]) -> Value:
    """Compute every cell in one call. A cell takes the error of its leftmost bad argument."""
    errors = np.zeros(_spill_shape(function, each), dtype=np.int16)
    numbers = {}
    for argument, block in reversed(each.items()):
        numbers[argument.name], own = read_cells(argument, block)
        if argument.kind is Kind.ROWS:
            own = np.take_along_axis(own, (own > 0).argmax(axis=1, keepdims=True), axis=1)
        np.copyto(errors, own, where=own > 0)
    result = _compute_around_faults(compute, _with_defaults(function, numbers, each), errors)
    grid = np.hstack(result) if function.results else result
    rows = grid.tolist()
    unanswered = ~np.isfinite(grid) * EXCEL_ERRORS[_unanswered(function).token]
    errors = np.where(errors > 0, errors, unanswered)
    for row, column in zip(*errors.nonzero(), strict=True):
        rows[row][column] = TOKENS[errors[row, column]]
    ranges = (block.is_range and a.kind is Kind.EACH for a, block in each.items())
    spills = function.results or len(rows) > 1 or any(ranges)
    return rows if spills else rows[0][0]


def _compute_around_faults(
    compute: Callable[..., Any], numbers: dict[str, Array], errors: NDArray[np.int16]
) -> Any:
    """Compute, and where the numerics refuse some elements, note those and go on without them."""
    done = np.zeros(errors.shape, dtype=bool)
    while True:
        try:
            return compute(**numbers)
        except InputError as error:
            if error.where is None or not (error.where & ~done).any():
                raise
            faulty = np.broadcast_to(error.where, errors.shape)
            done |= faulty
            errors[faulty & (errors == 0)] = EXCEL_ERRORS[error.token]
            numbers = {name: np.where(faulty, np.nan, each) for name, each in numbers.items()}
