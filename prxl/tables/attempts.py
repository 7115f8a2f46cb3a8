"""Keeping one row for each candidate, where some sat the test again."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from prxl.core.arrays import Array
from prxl.core.errors import UnreadableError, option
from prxl.tables.cells import as_text, name_key
from prxl.tables.grouping import Mask, Rows, mapped, numbered
from prxl.tables.headings import school_columns
from prxl.tables.student_ids import (
    id_columns,
    names_in,
    of_two_children,
    refuse_repeats,
    students_in,
)
from prxl.tables.table import Table
from prxl.tables.terms import day_orders

Attempt = Literal["first", "last", "best"]
ATTEMPTS: tuple[Attempt, ...] = get_args(Attempt)
OTHER_ATTEMPTS = "Other attempts by the same candidates"
_NUMBER = re.compile(r"attempts?\W*(num(ber)?|no|nr|id|count|order|index|seq(uence)?)?\W*")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}.*|.*\b[A-Za-z]{3,9} (\d\d?, )?\d{4}\b.*")


def attempt_columns(table: Table) -> list[int]:
    """Those whose headings say that they are about the attempt."""
    return [at for at, name in enumerate(table.telling) if name_key(name).startswith("attempt")]


def other_attempts(table: Table, totals: Array, attempt: Attempt | None) -> Mask:
    """The rows that give way to another. One with no total is no attempt."""
    rows = np.flatnonzero(~np.isnan(totals))
    sat, is_other = table.take(rows), np.zeros(len(table), dtype=bool)
    if attempt:
        # The user has said that there are retakes, so a name that comes twice is no namesake.
        sat = replace(sat, roles={**sat.roles, "id": id_columns(sat)})
    students, firsts = students_in(sat)
    if len(firsts) == len(sat):
        return is_other
    harm = "they would count twice"
    # If most repeats are in different schools, each school has numbered its own students.
    schools = sat.keys(school_columns(sat.telling))
    is_two = len(numbered(students, *schools)[1]) - len(firsts) > (len(sat) - len(firsts)) / 2
    refuse_repeats(sat.take(of_two_children(students, names_in(sat)) | is_two), harm=harm)
    if attempt is None:
        choices = ", ".join(option("attempt", each) for each in ATTEMPTS)
        refuse_repeats(sat, harm=harm, cure=f", or keep one attempt each with one of {choices}")

    def giving_way(keys: list[Array]) -> Rows:
        in_order = np.lexsort([np.arange(len(sat)), *keys[::-1]])
        kept: Literal["first", "last"] = "first" if attempt == "first" else "last"
        return np.sort(in_order[pd.Index(students[in_order]).duplicated(kept)])

    orders = [[totals[rows]]]
    if attempt != "best":
        texts = (as_text(cell) for at in sat.spare for cell in sat.sample(at))
        orders = [[*_times(sat, is_day_first)] for is_day_first in day_orders(texts)]
    one, *others = map(giving_way, orders)
    if any(not np.array_equal(one, other) for other in others):
        raise UnreadableError(
            f"The dates in {table.name} could have the day or the month first, which changes the "
            "order of some attempts: write them as 2026-03-02."
        )
    is_other[rows[one]] = True
    return is_other


def _numbers_attempts(table: Table, at: int) -> bool:
    """An Attempt date, or a count of the questions Attempted, gives no order by its digits."""
    counts = Counter(table.keys([at])[0])
    starts_at_one = counts["1"] == max(counts.values()) and not counts["0"]
    return starts_at_one or bool(_NUMBER.fullmatch(name_key(table.header[at])))


def _times(table: Table, is_day_first: bool) -> Iterator[Array]:
    """What puts the attempts in order: their numbers, and then any dates."""
    for at in (at for at in attempt_columns(table) if _numbers_attempts(table, at)):
        found = mapped(lambda cell: re.search(r"\d+|^\s*$", as_text(cell)), table.column(at))
        if not found.all():
            raise UnreadableError(
                f"{table.title(at)} does not number the attempts: choose with {option('where')}."
            )
        yield np.array([float(each[0].strip() or 0) for each in found])
    for at in table.spare:
        first = next((text for cell in table.column(at) if (text := as_text(cell).strip())), "")
        if _DATE.fullmatch(first):
            texts = pd.Series(mapped(as_text, table.column(at)), dtype=str)
            is_turned = is_day_first and not re.match(r"\d{4}", first)
            dates = pd.to_datetime(
                texts, errors="coerce", format="mixed", dayfirst=is_turned, utc=True
            )
            yield np.asarray(dates.rank().fillna(0), dtype=np.float64)
