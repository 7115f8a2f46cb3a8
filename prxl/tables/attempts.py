"""Keeping one row for each candidate, where some sat the test again."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from prxl.core.arrays import Array
from prxl.core.errors import option
from prxl.tables.cells import as_typed
from prxl.tables.grouping import Mask, mapped
from prxl.tables.student_ids import refuse_repeats, students_in
from prxl.tables.table import Table
from prxl.tables.two_names import names_in, of_two_children

Attempt = Literal["first", "last", "best"]
ATTEMPTS: tuple[Attempt, ...] = get_args(Attempt)
ATTEMPT_HEADING = "Attempt"
OTHER_ATTEMPTS = "Other attempts by the same candidates"


def other_attempts(table: Table, totals: Array, attempt: Attempt | None) -> Mask:
    """The rows that give way to another. One with no total is no attempt.

    Attempts are in the order of the rows, unless a column numbers them.
    """
    rows = np.flatnonzero(~np.isnan(totals))
    sat, is_other = table.take(rows), np.zeros(len(table), dtype=bool)
    students, firsts = students_in(sat)
    if len(firsts) == len(sat):
        return is_other
    harm = "they would count twice"
    refuse_repeats(sat.take(of_two_children(students, names_in(sat))), harm=harm)
    if attempt is None:
        choices = ", ".join(option("attempt", each) for each in ATTEMPTS)
        refuse_repeats(sat, harm=harm, cure=f", or keep one attempt each with one of {choices}")
    order = totals[rows]
    if attempt != "best":
        numbered = sat.column(sat.position(ATTEMPT_HEADING))
        order = mapped(lambda cell: (as_typed(cell) or [0])[0], numbered).astype(float)
    in_order = np.argsort(order, stable=True)
    gives_way = pd.Index(students[in_order]).duplicated("first" if attempt == "first" else "last")
    is_other[rows[in_order[gives_way]]] = True
    return is_other
