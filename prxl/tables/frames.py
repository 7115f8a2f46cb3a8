"""A pandas DataFrame as a table."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd

from prxl.core.errors import UnreadableError
from prxl.tables.cells import Cell, Grid, Row, logical
from prxl.tables.titles import Joined

_ROWS_AT_ONCE = 10_000


def frame_grid(frame: pd.DataFrame) -> Grid:
    """The frame's rows, counted from 1. An index that is more than row numbers comes first."""
    if not isinstance(frame, pd.DataFrame):
        raise UnreadableError(f"A table is a path or a DataFrame, not a {type(frame).__name__}.")
    labels = frame.index
    if frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index):
        repeats_columns = all(name in frame.columns for name in frame.index.names)
        frame = frame.reset_index(drop=repeats_columns, allow_duplicates=True)
    names: list[Cell] = list(map(_name, frame.columns))

    def rows(_header: Row) -> Iterator[Row]:
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            part = frame.iloc[start : start + _ROWS_AT_ONCE]
            columns = [_cells(column) for _, column in part.items()]
            yield from enumerate(map(list, zip(*columns, strict=True)), start + 1)

    return Grid("The DataFrame", lambda: iter([(0, names)]), rows, labels=labels)


def _name(label: object) -> str:
    if not isinstance(label, tuple):
        return str(label)
    # pandas makes up a name for each blank in a header of several rows.
    *groups, own = [part for part in map(str, label) if not part.startswith("Unnamed: ")] or [""]
    return Joined.of(" ".join(groups), own)


def _cells(column: pd.Series) -> list[Cell]:
    # NumPy's own numbers keep their precision, which a list would widen.
    values = column.array if column.dtype.kind == "f" else column.tolist()
    blanks = column.isna().tolist()
    return [None if blank else _cell(value) for value, blank in zip(values, blanks, strict=True)]


def _cell(value: object) -> Cell:
    if isinstance(value, np.float32 | np.float16):
        # Widened in binary, 94.1 would become 94.0999984741211.
        value = float(str(value))
    elif isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        return logical(value)
    if isinstance(value, float | Decimal):
        return float(value) if np.isfinite(float(value)) else str(value)
    if isinstance(value, datetime | time) and value.tzinfo is not None:
        # A worksheet's dates have no time zone.
        return value.isoformat()
    if value is None or isinstance(value, str | int | date | time | timedelta):
        return value
    return str(value)
