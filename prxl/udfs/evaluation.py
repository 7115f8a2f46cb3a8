"""Running a worksheet function on cell values, and explaining its errors."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from prxl.core.arrays import Array
from prxl.core.domains import choose
from prxl.core.errors import InputError, NotAvailableError, OutOfRangeError, UnreadableError
from prxl.tables.cells import is_blank
from prxl.tables.excel_errors import EXCEL_ERRORS, TOKENS, raise_if_error
from prxl.udfs.arguments import (
    Block,
    ErrorNumbers,
    as_rows,
    check_size,
    per_student,
    range_ends,
    read_cell,
    read_cells,
)
from prxl.udfs.catalogue import lookup
from prxl.udfs.declaration import Argument, Function, Kind, Value
from prxl.udfs.remembered import remembered

# The cells of the arguments that spill. The other arguments are fixed for the whole call.
Blocks = dict[Argument, Block]
# It takes the numbers in those cells, and has been given the fixed arguments already.
Calculation = Callable[..., Any]


def call(name: str, *values: Value) -> Value:
    """Run a worksheet function on cell values: scalars, None for a blank, or lists of rows.

    >>> round(call("HITRATE", 0.9, "50th", "10%"), 3)
    0.577
    >>> call("HITRATE", 0.9, [[75], [None]], 0.1)
    [['#NUM!'], ['#N/A']]
    """
    function = lookup(name)
    if not function.is_joint and any(argument.spills for argument in function.arguments):
        return _evaluate(name, values)
    result = _evaluate_once(name, values)
    return [list(row) for row in result] if isinstance(result, list) else result


def _evaluate(name: str, values: Sequence[Value]) -> Value:
    function = lookup(name)
    try:
        blocks, calculate = _prepare(function, values)
        return _spill(function, blocks, calculate) if blocks else calculate()
    except InputError as error:
        return error.token


# Filled down inside INDEX, every row would work out the whole table again.
_evaluate_once = remembered(most=16)(_evaluate)


def explain(name: str, *values: Value, row: int = 0, column: int = 0) -> str | None:
    """Say why that call is an error at `row` and `column` of its result, or None if it is not.

    >>> explain("HITRATE", 0.9, 75, 0.1)
    'p is 75, but must be above 0 and below 1: write 75% or 0.75.'
    """
    function = lookup(name)
    try:
        blocks, calculate = _prepare(function, values)
        if not blocks:
            cell = _at(_at(as_rows(calculate()), row), column)
            return function.unknown if cell == NotAvailableError.token else None
        _spill_shape(function, blocks)
        parts = {argument: _part_at(argument, blocks[argument], row, column) for argument in blocks}
        # This raises the error of the leftmost argument that is bad in itself.
        for argument, part in parts.items():
            for cell in part.cells:
                read_cell(argument, cell)
        used = blocks if function.is_joint else parts
        result = calculate(**_read_numbers(function, used)[0])
    except InputError as error:
        return str(error)
    answers = _at(result, column) if function.results else result
    return None if np.isfinite(_at(answers, row)).all() else str(_unanswered(function))


def _at(items: Sequence[Any], position: int) -> Any:
    """A single row or column stands for every one, as it does in Excel."""
    return items[min(position, len(items) - 1)]


def _part_at(argument: Argument, block: Block, row: int, column: int) -> Block:
    """The cell, or the row, that one cell of the result comes from."""
    cells = _at(block.rows, row)
    return Block.of(argument.name, cells if argument.kind is Kind.ROWS else [_at(cells, column)])


def _unanswered(function: Function) -> InputError:
    if function.unknown:
        return NotAvailableError(function.unknown)
    return OutOfRangeError("These arguments have no finite answer: check for an extreme value.")


def _prepare(function: Function, values: Sequence[Value]) -> tuple[Blocks, Calculation]:
    if len(values) > len(function.arguments):
        raise UnreadableError(f"There are too many arguments for {function.signature}.")
    blocks, fixed = {}, {}
    for argument, value in zip_longest(function.arguments, values):
        if value is None and argument.optional:
            continue
        if argument.spills:
            blocks[argument] = Block.of(argument.name, value)
        else:
            fixed[argument.name] = value
    if function.fit:
        return blocks, partial(function.compute, _fitted(function.name, fixed))
    return blocks, partial(function.compute, **_read_fixed(function, fixed))


@remembered()
def _fitted(name: str, fixed: dict[str, Value]) -> object:
    function = lookup(name)
    assert function.fit
    return function.fit(**_read_fixed(function, fixed))


def _read_fixed(function: Function, fixed: dict[str, Value]) -> dict[str, Any]:
    """Those arguments as the calculation takes them, less any blank option or setting."""
    given = (argument for argument in function.arguments if argument.name in fixed)
    read = {argument.name: _read_one(argument, fixed[argument.name]) for argument in given}
    return {name: value for name, value in read.items() if value is not None}


def _read_one(argument: Argument, value: Value) -> object:
    name, block = argument.name, Block.of(argument.name, value)
    if argument.kind is Kind.BLOCK:
        return block.rows
    if argument.kind is Kind.TABLE:
        rows, columns = block.shape
        if min(rows, columns) > 1:
            raise UnreadableError(
                f"{name} is a block of {rows} rows by {columns} columns: give one column or row."
            )
        return block.cells
    cell, *others = block.cells
    if others:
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


def _spill_shape(function: Function, blocks: Blocks) -> tuple[int, int]:
    heights = {block.shape[0] for block in blocks.values()} - {1}
    widths = {blocks[argument].shape[1] for argument in blocks if argument.kind is Kind.EACH} - {1}
    if len(heights) > 1 or len(widths) > 1:
        sizes = ", ".join(
            f"{argument.name} is {block.shape[0]} by {block.shape[1]}"
            for argument, block in blocks.items()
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


def _read_numbers(function: Function, blocks: Blocks) -> tuple[dict[str, Array], ErrorNumbers]:
    """The numbers, with any defaults, and for each result the error of its leftmost bad cell."""
    errors = np.zeros(_spill_shape(function, blocks), dtype=np.int16)
    numbers = {}
    for argument, block in reversed(blocks.items()):
        numbers[argument.name], found = read_cells(argument, block)
        if argument.kind is Kind.ROWS:
            numbers["range_end"] = range_ends(block)
            # A whole row gives one result, which takes the row's first error.
            found = found[np.arange(len(found)), (found > 0).argmax(axis=1), np.newaxis]
        np.copyto(errors, found, where=found > 0)
    for argument in function.arguments:
        name, default = argument.name, argument.default
        if argument.bound_from:
            ends = range_ends(blocks[argument.bound_from])
            if not np.isnan(ends).all():
                numbers[name] = np.where(np.isnan(ends), numbers.get(name, np.nan), ends)
        if default is not None and name in numbers:
            fallback = numbers[default] if isinstance(default, str) else default
            numbers[name] = np.where(np.isnan(numbers[name]), fallback, numbers[name])
    return (per_student(**numbers) if function.is_joint else numbers), errors


def _spill(function: Function, blocks: Blocks, calculate: Calculation) -> Value:
    """Work out every cell of the result in one call."""
    numbers, errors = _read_numbers(function, blocks)
    if function.is_joint:
        result = calculate(**numbers)
    else:
        result = _around_faults(calculate, numbers, errors)
    grid = np.column_stack(result if function.results else [result])
    rows = grid.tolist()
    if errors.any() or not np.isfinite(grid).all():
        unanswered = np.where(np.isfinite(grid), 0, EXCEL_ERRORS[_unanswered(function).token])
        errors = np.where(errors > 0, errors, unanswered)
        for row, column in np.argwhere(errors).tolist():
            rows[row][column] = TOKENS[errors[row, column]]
    has_range = any(blocks[argument].is_range for argument in blocks if argument.kind is Kind.EACH)
    return rows if function.results or has_range or len(rows) > 1 else rows[0][0]


def _around_faults(calculate: Calculation, numbers: dict[str, Array], errors: ErrorNumbers) -> Any:
    """Where the numerics refuse some elements, add those to `errors` and go on without them."""
    refused = np.zeros(errors.shape, dtype=bool)
    while True:
        try:
            return calculate(**numbers)
        except InputError as error:
            if error.where is None or not (error.where & ~refused).any():
                raise
            refused |= error.where
            errors[refused & (errors == 0)] = EXCEL_ERRORS[error.token]
            numbers = {name: np.where(refused, np.nan, numbers[name]) for name in numbers}
