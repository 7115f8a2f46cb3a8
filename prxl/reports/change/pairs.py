"""Each student's row in the first term, beside their row in the second."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prxl.core.errors import UnreadableError, option, worded
from prxl.reports.change.options import ChangeOptions
from prxl.reports.change.terms import Term
from prxl.tables.cells import as_text, quoted, value_key
from prxl.tables.grouping import Cells, Mask, Rows, picked
from prxl.tables.headings import group_kind, subject_columns
from prxl.tables.student_ids import counting_rows, id_keys, lacks_id, refuse_repeats, students_of
from prxl.tables.table import Table

_TERMS_NAMED = 8


class Pairs(NamedTuple):
    """For each student, in the table's order, their place among each term's rows, or -1.

    `rows` has the table's row that names each, which is the later term's. `no_id` marks those that
    could not be paired. A student counts once for each value of the columns `within`. `remarks`
    count the rows that gave way to another, and the students who were nearly paired.
    """

    places: list[Rows]
    rows: Rows
    no_id: Mask
    within: list[str]
    remarks: Counter[str]


def rows_of_terms(table: Table, asked: ChangeOptions) -> tuple[Table, list[Rows]]:
    """The table without any other terms, and each term's rows of it."""
    if asked.term is None:
        return table, [np.arange(len(table))] * 2
    (keys,) = table.keys(table.roles["term"])
    sides = [keys == value_key(value) for value in (asked.first, asked.second)]
    for keyword, side in zip(("first", "second"), sides, strict=True):
        if not side.any():
            cells = dict.fromkeys(table.column(table.roles["term"][0]))
            seen = [quoted(cell) for cell in cells if as_text(cell)]
            more = " and more" if len(seen) > _TERMS_NAMED else ""
            chosen = f" that {option('where')} leaves" if table.reading.where else ""
            raise UnreadableError(
                f"{table.name} has no row{chosen} for {option(keyword, asked.given[keyword])}: "
                f"{asked.term!r} holds {', '.join(seen[:_TERMS_NAMED]) or 'nothing'}{more}."
            )
    is_either = sides[0] | sides[1]
    return table.without(~is_either, "Rows of other terms"), [
        np.flatnonzero(side[is_either]) for side in sides
    ]


def pair(table: Table, terms: Sequence[Term]) -> Pairs:
    """Pair the terms by ID and by the columns to match, but for a grade, which may change."""
    within = [name for name in terms[0].norms.matching.matched if group_kind(name) != "grade"]
    ids, others = id_keys(table, table.roles["id"]), table.keys(map(table.find, within))
    students, firsts = students_of(ids, len(table), *others)
    for term in terms:
        rows = term.rows[term.has_result]
        harm = f"they have two results in {term.value or 'one term'}"
        cure = f", or keep subjects apart with {option('match')}"
        refuse_repeats(
            table.take(rows),
            table.roles["id"],
            *(key[rows] for key in others),
            harm=harm,
            cure=cure,
        )
    places = [counting_rows(students[term.rows], term.has_result, len(firsts)) for term in terms]
    first, second = (picked(term.rows, own, -1) for term, own in zip(terms, places, strict=True))
    has_both = np.logical_and(
        *(picked(t.has_result, own, False) for t, own in zip(terms, places, strict=True))
    )
    _refuse_two_subjects(table, first[has_both], second[has_both])
    no_id = lacks_id(ids, len(table))[firsts]
    spare = len(table) - len(np.setdiff1d([first, second], -1))
    remarks = Counter({"Rows with no result, beside another of the same term": spare})
    alone = [firsts[(other < 0) & ~no_id] for other in (second, first)]
    remarks += _near_misses([[key[rows] for key in (*ids, *others)] for rows in alone], within)
    rows = np.where(second < 0, first, second)
    return Pairs(places, rows, no_id & bool(table.roles["term"]), within, remarks)


def _near_misses(columns: Sequence[Sequence[Cells]], within: Sequence[str]) -> Counter[str]:
    """`columns` has the keys that are only in the first term, and those only in the second."""
    found, alone = Counter[str](), [list(zip(*keys, strict=True)) for keys in columns]
    loose = Counter(tuple(map(value_key, key)) for keys in alone for key in keys)
    found["Unpaired IDs that differ only in leading zeros or spaces"] = sum(
        count for count in loose.values() if count > 1
    )
    cure = worded(f"if it may, leave it out of {option('match')} or put the terms in two columns")
    for at, name in enumerate(within, len(columns[0]) - len(within)):
        first, second = ({key[:at] + key[at + 1 :] for key in keys} for keys in alone)
        found[f"Students left unpaired because their {name} changed ({cure})"] = len(first & second)
    return found


def _refuse_two_subjects(table: Table, first: Rows, second: Rows) -> None:
    subjects = [at for at in subject_columns(table.header) if at not in table.roles["term"]]
    for at, keys in zip(subjects, table.keys(subjects), strict=True):
        differs = (keys[first] != keys[second]) & (keys[first] != "") & (keys[second] != "")
        if differs.any():
            one, other = (
                f"{quoted(table.column(at)[row])} in row {table.numbers[row]}"
                for row in (first[differs][0], second[differs][0])
            )
            raise UnreadableError(
                f"{table.name} would compare {one} with {other}: add "
                f"{option('match', table.header[at])}. If they are one test, spell them alike."
            )
