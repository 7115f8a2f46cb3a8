"""Working once for each distinct cell, or row of cells, however many students share it."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Cells = NDArray[np.object_]
Mask = NDArray[np.bool_]
# Places among a table's rows, counted from 0.
Rows = NDArray[np.intp]


def as_cells(values: Iterable[object]) -> Cells:
    """A column of anything. `np.array` would split a tuple, and make text of an enumeration."""
    return np.fromiter(values, dtype=object)


def repeated(one: NDArray[Any], size: int) -> NDArray[Any]:
    """A column that has one value in every row, and takes no room."""
    return np.broadcast_to(one, size)


def numbered(*columns: NDArray[Any]) -> tuple[Rows, Rows]:
    """Number the distinct rows of some columns as they come, and give the first row of each."""
    which = np.zeros(len(columns[0]), dtype=np.intp)
    # A column that was made by `repeated` tells no rows apart.
    for codes in (_codes(column) for column in columns if column.strides[0]):
        which = pd.factorize(which * (codes.max(initial=0) + 1) + codes)[0]
    # A number is new where it is the highest so far.
    highest = np.maximum.accumulate(which)
    return which, highest.searchsorted(np.arange(which.max(initial=-1) + 1))


def grouped(*columns: NDArray[Any]) -> list[Rows]:
    """The rows that are alike in some columns, in the order of their first."""
    which = numbered(*columns)[0]
    in_order, ends = which.argsort(stable=True), np.bincount(which).cumsum().tolist()
    return [in_order[start:end] for start, end in pairwise([0, *ends])]


def parted(rows: Rows, *columns: NDArray[Any]) -> list[Rows]:
    """The same, for only some rows. With no columns, they are one part."""
    return [rows[own] for own in grouped(np.zeros(len(rows)), *(each[rows] for each in columns))]


def varies(groups: Rows, *columns: NDArray[Any]) -> Mask:
    """For each row, whether its group's rows differ in some columns. Groups count from 0."""
    firsts = numbered(groups, *columns)[1]
    return np.bincount(groups[firsts])[groups] > 1


def mapped(work: Callable[..., object], *columns: NDArray[Any]) -> Cells:
    """What `work` makes of each row of some columns."""
    which, firsts = numbered(*columns)
    return as_cells(map(work, *(column[firsts].tolist() for column in columns)))[which]


def marked(test: Callable[..., object], *columns: NDArray[Any]) -> Mask:
    """The same, for a question of yes or no."""
    return mapped(test, *columns).astype(bool)


def picked(values: NDArray[Any], rows: Rows, fill: object = np.nan) -> NDArray[Any]:
    """The values at some rows, with `fill` where the row is -1."""
    return np.append(values, np.array([fill], dtype=values.dtype))[rows]


def _codes(column: NDArray[Any]) -> Rows:
    """A number for each distinct cell, with 0 for a blank."""
    # In a column of nothing but text, pandas would read each cell only as far as any NUL.
    ended = np.append(column, as_cells([None])) if column.dtype == object else column
    return pd.factorize(ended)[0][: len(column)] + 1
