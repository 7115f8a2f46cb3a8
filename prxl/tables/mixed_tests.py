"""Noticing rows of several tests that would be scored together: by a heading, or by the scores."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError, option
from prxl.core.group_gaps import FEWEST_IN_GROUP, widest_gap
from prxl.core.typed import is_figure
from prxl.tables.cells import as_text, held_in
from prxl.tables.file_columns import FileColumn
from prxl.tables.grouping import Rows, numbered, varies
from prxl.tables.headings import (
    group_kind,
    is_norm_group,
    is_place,
    is_subtest,
    may_part_tests,
    names_a_test,
)
from prxl.tables.table import Table

_LETTER_GRADE = re.compile(r"[a-fu][*+-]?|pass|fail|merit|distinction|")
# A column with more values than this holds names or figures, and not tests.
_MOST_TESTS = 30
_ONE_TEST = "which may be different tests"


def refuse_mixed(
    table: Table, columns: Iterable[int], groups: Iterable[Rows], harm: str = _ONE_TEST
) -> None:
    """Refuse two values of one of some `columns`, in any group of rows. A blank is a value."""
    groups = list(groups)
    # A block's title may name its test, unless it says that it names a class or the like.
    titled = [at for at in table.titled if at in table.spare and not is_place(table.header[at])]
    for at in [*columns, *titled]:
        heading, (keys,) = table.header[at], table.keys([at])
        which = numbered(keys)[0]
        for rows in (rows for rows in groups if rows.size and np.ptp(which[rows])):
            held = held_in(table.column(at)[rows], blank="a blank")
            is_result = group_kind(heading) == "grade" and all(map(_LETTER_GRADE.fullmatch, held))
            # A label may stand only in the first row of its block.
            if not is_result and (len(rows) == 2 or (keys[rows[1:]] != "").any()):
                one, other, *_ = sorted(held, key=lambda key: (not key, held[key]))
                found = f"has both {held[one]} and {held[other]} under {heading!r}"
                raise _mixed(table, at, held[one], f"{found}, {harm}")


def refuse_unlike(
    table: Table, scores: Array, groups: Iterable[Rows], harm: str = _ONE_TEST
) -> None:
    """Refuse a column, whatever its heading, that parts a group's scores as two tests would."""
    scored = (rows[~np.isnan(scores[rows])] for rows in groups)
    groups = [rows for rows in scored if len(rows) >= 2 * FEWEST_IN_GROUP]
    for at in table.spare if groups else ():
        if not 1 < len(set(table.sample(at))) <= _MOST_TESTS:
            continue
        which, firsts = table.numbered_by([at])
        gaps = (widest_gap(scores[rows], which[rows], len(groups)) for rows in groups)
        for gap in filter(None, gaps):
            low, high = (as_text(table.column(at)[firsts[each]]).strip() for each in gap[:2])
            found = (
                f"has scores of about {gap.lower_mean:.3g} where {table.header[at]!r} is "
                f"{low or 'blank'}, and {gap.upper_mean:.3g} where it is {high or 'blank'}"
            )
            raise _mixed(table, at, high or low, f"{found}, {harm}")


def _mixed(table: Table, at: int, value: str, fault: str) -> OutOfRangeError:
    heading = table.header[at]
    where = option(f"{table.reading.prefix}where", {heading: value})
    return OutOfRangeError(
        f"{table.name} {fault}. To use one's rows, add {where}. If that column does not tell "
        f"tests apart, add {option('ignore', heading)}."
    )


def refuse_stacked(scores: FileColumn) -> None:
    """The same for the scores of a frequency table, which have no cause to come twice."""
    table, values = scores.table, scores.read()[0]
    rows = np.flatnonzero(~np.isnan(values))

    def may_part(at: int) -> bool:
        heading, (keys,) = table.header[at], table.keys([at])
        if not (may_part_tests(heading) or is_norm_group(heading) or is_subtest(heading)):
            return False
        # Each score may have one label, as where the table gives the level that it earns.
        if varies(numbered(values[rows])[0], keys[rows]).any():
            return True
        return names_a_test(heading) and not _are_figures(keys[rows].tolist())

    columns = list(filter(may_part, table.spare))
    table.refuse_uncalculated(columns)
    refuse_mixed(table, columns, [rows])


def _are_figures(keys: Sequence[str]) -> bool:
    return all(map(is_figure, keys)) and 2 * len(set(keys)) > len(keys)
