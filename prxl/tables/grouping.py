"""Working once for each distinct cell, or row of cells, however many students share it."""

from collections.abc import Callable, Iterable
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
    # A column that was made by `repeated` tells no rows apart.
    first, *others = [column for column in columns if column.strides[0]] or [columns[0][:1]]
    which = np.broadcast_to(_codes(first), len(columns[0]))
    for codes in map(_codes, others):
        which = _codes(which * (codes.max(initial=0) + 1) + codes)
    return which, np.flatnonzero(~pd.Index(which).duplicated())


def grouped(*columns: NDArray[Any]) -> list[Rows]:
    """The rows that are alike in some columns, in the order of their first."""
    which, firsts = numbered(*columns)
    rows = pd.Series(which).groupby(which).indices
    return [np.asarray(rows[number]) for number in range(len(firsts))]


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
    # In a column of nothing but text, pandas would read each cell only as far as any NUL.
    ended = np.append(column, as_cells([None])) if column.dtype == object else column
    return pd.factorize(ended, use_na_sentinel=False)[0][: len(column)]
