"""Checking the totals that prxl made from a file's items against the file's own."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError, option
from prxl.tables.cells import Cell, as_text, as_typed
from prxl.tables.grouping import Mask, mapped, marked
from prxl.tables.headings import is_total
from prxl.tables.item_cells import CodedCells, item_score
from prxl.tables.mixed_tests import refuse_unlike
from prxl.tables.table import Table

# Under any heading, a column is the total if it equals prxl's for this share of the first rows, at
# so many different scores. Another test's scores seldom equal them for even a quarter.
_OFTEN_EQUAL, _MANY_TOTALS, _FIRST_ROWS = 0.45, 6, 2_000
# An item's score may have been rounded to hundredths.
_ROUNDING = 0.005
# A teacher may have changed a few totals by hand, which `check_totals` then tells of.
_MOSTLY = 0.8
# As Moodle heads the total in any language: Note/10,00.
_OUT_OF = re.compile(r"\D*[^\s\d]/\d+[.,]\d+")
_NO_TOTAL = re.compile(r"'?-|not yet graded|(needs|requires) grading", re.IGNORECASE)
_NO_DIGIT = re.compile(r"\D+")


def check_totals(table: Table, totals: Array, *variants: Array) -> None:
    """If the table has totals, some must be the `totals` or one of their `variants`, on any scale.

    A row with no total has NaN.
    """
    first = table.take(np.arange(len(table))[:_FIRST_ROWS])
    columns = {at: _numbers(table, at) for at in table.spare if _is_total(first, at, totals)}
    columns = {at: found for at, found in columns.items() if pd.Series(found).nunique() > 1}
    theirs, slack = list(columns.values()), _ROUNDING * len(table.figures)
    if len(theirs) > 1:
        # The sections' totals may be all that it has.
        theirs.append(np.sum(theirs, axis=0))
    if theirs and not any(_agree(*pair, slack) for pair in product(theirs, [totals, *variants])):
        at, stated = next(iter(columns.items()))
        row = np.nan_to_num(abs(stated - _scale(stated, totals) * totals)).argmax()
        ignoring = " ".join(option("ignore", table.header[column]) for column in columns)
        raise OutOfRangeError(
            f"{table.place(table.numbers[row], at)} is {stated[row]:g}, but that row's items come "
            f"to {totals[row]:g}. Check the key, the points and {option('items')}, and if the file "
            f"has several versions, choose one with {option('where')}. If that column is not "
            f"these items' total, or is out of date, add {ignoring}."
        )
    table = replace(table, figures=[*table.figures, *columns])
    refuse_unlike(table, totals, [np.arange(len(table))])


def adding_up(cells: CodedCells, items: Sequence[int], others: Sequence[int]) -> list[int]:
    """Those of some `others` columns that are the sum of the `items`, perhaps rescaled."""
    sample = cells.sample()
    sums, found = np.nan_to_num(sample.part(items).numbers(), posinf=0).sum(axis=1), []
    for at, column in zip(others, sample.part(others).numbers().T, strict=True):
        theirs, ours = column[np.isfinite(column)], sums[np.isfinite(column)]
        scale = _scale(theirs, ours)
        is_near = abs(theirs - scale * ours) <= _ROUNDING * (1 + scale * len(items))
        if len(set(ours)) > 2 and is_near.mean() > _MOSTLY:
            found.append(at)
    return found


def unfinished(table: Table) -> Mask:
    """The rows whose own total says that they have none yet."""
    totals = [at for at in table.spare if _heads_total(table.header[at])]
    is_none = np.full(len(table), bool(totals))
    for at in totals:
        words = _NO_DIGIT if _OUT_OF.fullmatch(table.header[at]) else _NO_TOTAL
        is_none &= marked(words.fullmatch, mapped(lambda c: as_text(c).strip(), table.column(at)))
    return is_none


def _heads_total(heading: str) -> bool:
    return is_total(heading) or bool(_OUT_OF.fullmatch(heading))


def _is_total(first_rows: Table, at: int, totals: Array) -> bool:
    if _heads_total(first_rows.header[at]):
        return True
    ours = totals[: len(first_rows)]
    is_equal = _numbers(first_rows, at) == ours
    return len(set(ours[is_equal])) >= _MANY_TOTALS and is_equal.mean() >= _OFTEN_EQUAL


def _numbers(table: Table, at: int) -> Array:
    def number(cell: Cell) -> float | None:
        if table.reading.is_missing(cell):
            return None
        return typed.number if (typed := as_typed(cell)) else item_score(cell)

    return mapped(number, table.column(at)).astype(float)


def _scale(theirs: Array, ours: Array) -> float:
    """What a point of ours is worth in theirs: 1, if it is that for a fifth of the students."""
    both = (theirs > 0) & (ours > 0)
    ratios = theirs[both] / ours[both]
    return 1 if not both.any() or np.mean(abs(ratios - 1) < 0.01) > 0.2 else np.median(ratios)


def _agree(theirs: Array, ours: Array, slack: float) -> bool:
    pairs = pd.DataFrame({"theirs": theirs, "ours": ours}).dropna().drop_duplicates()
    # In this order, theirs falls wherever one of our totals has two of theirs.
    theirs, ours = pairs.sort_values(["ours", "theirs"], ascending=[True, False]).to_numpy().T
    scale = _scale(theirs, ours)
    if np.allclose(theirs, scale * ours, rtol=0, atol=scale * slack + 1e-9):
        return True
    # Any rising scale will do, except a constant gap, which shows an item that prxl has missed.
    return bool((np.diff(theirs) >= 0).all() and np.ptp(theirs - ours) > slack)
