"""Reading an argument's cells as numbers, each with its own error."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array
from prxl.core.errors import InputError, NotAvailableError, OutOfRangeError, UnreadableError
from prxl.core.typed import OpenRange, parse
from prxl.tables.cells import as_number, is_blank, shown
from prxl.tables.columns import Column, refuse_summary
from prxl.tables.excel_errors import EXCEL_ERRORS, raise_if_error
from prxl.udfs.declaration import Argument, Kind

MAX_CELLS = 2_000_000
# Excel's number for each cell's error, or 0 for none.
ErrorNumbers = NDArray[np.int16]
_END_RANKS: dict[float, str] = {
    0: 'write "<1" for the lowest rank, or clear it if it means no score',
    1: 'write ">99" for a rank of 100%, or 0.01 for the 1st',
    100: 'write ">99" for the highest rank',
}


def as_rows(value: Any) -> Sequence[Sequence[Any]]:
    """One value or some rows, as rows. A flat list is one row, as it is in VBA."""
    if not isinstance(value, list | tuple):
        return [[value]]
    return value if value and isinstance(value[0], list | tuple) else [value or [None]]


class Block(NamedTuple):
    """An argument's cells, in their rows and as one list."""

    rows: Sequence[Sequence[Any]]
    cells: list[Any]
    shape: tuple[int, int]
    is_range: bool

    @classmethod
    def of(cls, name: str, value: Any) -> "Block":
        """Take one value or some rows."""
        if not isinstance(value, list | tuple):
            return cls([[value]], [value], (1, 1), is_range=False)
        rows = as_rows(value)
        height, width = len(rows), len(rows[0])
        check_size(name, (height, width))
        are_rows = width and set(map(type, rows)) <= {list, tuple}
        if not are_rows or set(map(len, rows)) != {width}:
            raise UnreadableError(f"{name} must be rows of one length.")
        return cls(rows, list(chain.from_iterable(rows)), (height, width), is_range=True)


def check_size(name: str, shape: tuple[int, ...]) -> None:
    """Refuse more cells than Excel could wait for."""
    if math.prod(shape) > MAX_CELLS:
        raise OutOfRangeError(
            f"{name} has {math.prod(shape):,} cells, and the limit is {MAX_CELLS:,}: "
            "split it over several formulas."
        )


def read_cell(argument: Argument, cell: object) -> float:
    """One cell as a number in the argument's domain, or NaN for an optional blank."""
    name, domain = argument.name, argument.domain
    raise_if_error(name, cell)
    if is_blank(cell):
        if argument.optional or argument.kind is Kind.ROWS:
            return math.nan
        raise NotAvailableError(f"{name} is blank: fill it in, since a blank is not a zero.")
    number = as_number(cell, proportion=domain.proportion)
    if number is None and argument.bound_as and (ranks := _open_range(cell)):
        number = getattr(ranks, argument.bound_as)
    if number is None:
        wanted = "a proportion such as 0.75 or 75%" if domain.proportion else "a number"
        raise UnreadableError(f"{name} is {shown(cell)}: write {wanted}.")
    if argument.bound_as and number in _END_RANKS and domain.excludes(number):
        raise OutOfRangeError(f"{name} is {number:g}, but must be {domain}: {_END_RANKS[number]}.")
    return domain.checked(name, number)


def per_student(**given: Array) -> dict[str, Array]:
    """Each argument as a flat array, with a value for each student."""
    for name, block in given.items():
        if block.shape[1] > 1:
            raise UnreadableError(f"{name} has several columns: give a row for each student.")
    columns = np.broadcast_arrays(*(block[:, 0] for block in given.values()))
    return dict(zip(given, columns, strict=True))


def refuse_summaries(**columns: Array) -> None:
    """Refuse a total or an average under some students, which would count as one more."""
    for name, numbers in columns.items():
        refuse_summary(Column(name, numbers.tolist()), numbers)


def range_ends(block: Block) -> Array:
    """For each cell that holds a bound, the far end of its range, and NaN for any other."""
    texts = {cell for cell in block.cells if isinstance(cell, str)}
    ends = {text: ranks.end for text in texts if (ranks := _open_range(text))}
    return np.array([ends.get(cell, math.nan) for cell in block.cells]).reshape(block.shape)


def _open_range(cell: object) -> OpenRange | None:
    value = parse(cell) if isinstance(cell, str) else None
    return value.open_range() if value and value.bound else None


def read_cells(argument: Argument, block: Block) -> tuple[Array, ErrorNumbers]:
    """A block as numbers, with NaN for a bad cell, and each cell's error."""
    cells, first = block.cells, block.cells[0]
    # A formula that is filled down makes a call for each cell, and most hold one good number.
    is_one_number = len(cells) == 1 and type(first) is float and not math.isnan(first)
    if is_one_number and not argument.domain.excludes(first):
        return np.array([cells]), np.zeros((1, 1), dtype=np.int16)
    numbers = np.array([cell if type(cell) is float else math.nan for cell in cells])
    errors = np.zeros(len(cells), dtype=np.int16)
    # Only what is not plainly a good number is read singly, and each distinct value only once.
    seen: dict[tuple[type, str], tuple[float, int]] = {}
    for index in (np.isnan(numbers) | argument.domain.excludes(numbers)).nonzero()[0].tolist():
        key = type(cells[index]), str(cells[index])
        if key not in seen:
            try:
                seen[key] = read_cell(argument, cells[index]), 0
            except InputError as error:
                seen[key] = math.nan, EXCEL_ERRORS[error.token]
        numbers[index], errors[index] = seen[key]
    return numbers.reshape(block.shape), errors.reshape(block.shape)
