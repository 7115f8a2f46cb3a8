"""Pairing each student's two terms."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prxl.core.domains import FINITE
from prxl.core.errors import UnreadableError, option, worded
from prxl.core.screening import FEWEST_STUDENTS
from prxl.reports.change.terms import Term
from prxl.reports.parents.audiences import topics_of
from prxl.tables.cells import is_blank, quoted, value_key
from prxl.tables.grouping import Cells, Mask, Rows, as_cells, mapped, marked, numbered, picked
from prxl.tables.headings import (
    columns_that,
    grade_columns,
    is_place,
    naming_columns,
    subject_columns,
    tested_columns,
    year_columns,
)
from prxl.tables.scores import NO_RESULT, Status
from prxl.tables.student_ids import (
    as_named,
    counting_rows,
    id_keys,
    lacks_id,
    occasions,
    parts_sittings,
    refuse_repeats,
    sittings,
    students_of,
)
from prxl.tables.table import Table
from prxl.tables.terms import grade_number, runs_backwards, school_year, seasons_in, year_of

NO_ID, FIRST_ONLY, SECOND_ONLY = "No ID to pair by", "First term only", "Second term only"
BOTH, NEITHER = "Both terms", "No result in either term"
TWO_NAMES = Status.TWO_NAMES.value
PRESENCES = BOTH, FIRST_ONLY, SECOND_ONLY, NEITHER, NO_ID, TWO_NAMES


class Pairs:
    """A `table`'s students, each of whom counts once for each value of the columns `within`.

    Those are the columns to match, but for a grade that may change between the `terms`.
    `rows`, `scores` and `sems` have each student's in the first term, and then in the second.
    `students` has the row that names each, which is the later term's. `presence` says which terms
    they have a result in, and `topics` what it is about. A child has at most one result in each of
    the `occasions`. `remarks` count those nearly paired. A row `is_unsure` if its ID is two
    children's. `language` is any column of home languages.
    """

    def __init__(
        self, table: Table, terms: Sequence[Term], is_unsure: Mask, language: int | None
    ) -> None:
        self.table, self.terms, self.is_unsure, self.norms = table, terms, is_unsure, terms[0].norms
        self.within = _pairing_columns(table, self.norms.matching.matched)
        ids, others = id_keys(table, table.roles["id"]), table.keys(map(table.find, self.within))
        owners, firsts = students_of(ids, len(table), *others)
        # With no ID to pair by, a student may have a row for each subject.
        apart = [*others, *table.keys(() if ids else sittings(table))]
        has_result = np.zeros(len(table), dtype=bool)
        for term in terms:
            rows = term.rows[term.has_result]
            harm = f"they have two results in {term.value or 'one term'}"
            cure = f", or keep subjects apart with {option('match')}"
            refuse_repeats(table.take(rows), *(key[rows] for key in apart), harm=harm, cure=cure)
            has_result[rows] = True
        self.account = table.account_without({TWO_NAMES: is_unsure, NO_RESULT: ~has_result})
        self.places = [counting_rows(owners[t.rows], t.has_result, len(firsts)) for t in terms]
        self.rows = first, second = self.each(lambda term: term.rows, -1)
        self.scores, self.sems = self.each(lambda t: t.scores), self.each(lambda t: t.sems)
        has_first, has_second = self.each(lambda term: term.has_result, False)
        has_both = has_first & has_second
        _refuse_two_subjects(table, first[has_both], second[has_both])
        _refuse_other_years(table, first[has_both], second[has_both])
        if self.norms.score and self.norms.scale == FINITE:
            _refuse_two_scales(table.name, terms)
        no_id = lacks_id(ids, len(table))[firsts] & bool(table.roles["term"])
        alone = (firsts[(other < 0) & ~no_id] for other in (second, first))
        unpaired = [[key[own] for key in (*ids, *others)] for own in alone]
        self.remarks = _near_misses(unpaired, self.within)
        naming = np.where(second < 0, first, second)
        self.students = _filled_in(table, naming, np.where(first < 0, second, first), language)
        self.topics = topics_of(self.students)
        self.occasions = numbered(self.topics, occasions(self.students))[0]
        kinds = [is_unsure[naming], no_id, has_both, has_first, has_second]
        labels = as_cells([TWO_NAMES, NO_ID, BOTH, FIRST_ONLY, SECOND_ONLY, NEITHER])
        self.presence = labels[np.select(kinds, range(5), 5)]

    def each(self, of: Callable[[Term], NDArray[Any]], fill: object = np.nan) -> list[NDArray[Any]]:
        """A column `of` each term, put in the students' order. One who lacks a term gets `fill`."""
        return [picked(of(t), own, fill) for t, own in zip(self.terms, self.places, strict=True)]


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


def _pairing_columns(table: Table, matched: Sequence[str]) -> list[str]:
    """A grade may change between the terms, unless it tells one student's years apart."""
    grades = [at for at in map(table.find, matched) if table.is_like(at, "Grade")]
    known = [at for at in (*table.roles["term"], *map(table.find, matched)) if at not in grades]
    if grades and parts_sittings(table, [*known, *sittings(table)], *grades):
        return list(matched)
    return [name for name in matched if table.find(name) not in grades]


def _filled_in(table: Table, later: Rows, earlier: Rows, language: int | None) -> Table:
    """Some `later` rows, with the `earlier` ones' cells for a blank name, place or the like."""
    cells, header = table.cells.to_numpy()[later], table.header
    lasting = {
        *naming_columns(header),
        *columns_that(header, is_place),
        *grade_columns(table.telling),
    }
    lasting |= set() if language is None else {language}
    for at in (lasting | table.named) - {*table.figures} if (later != earlier).any() else ():
        column = table.column(at)
        is_lacking = marked(is_blank, column[later])
        # Under another heading, such as Tier, a blank may say that a student has left a programme.
        if is_lacking.all() or at in lasting:
            cells[is_lacking, at] = column[earlier[is_lacking]]
    own = table.take(later)
    return replace(own, cells=pd.DataFrame(cells, own.cells.index, dtype=object, copy=False))


def _would_compare(table: Table, columns: Sequence[int], rows: Iterable[int]) -> str:
    one, other = (
        f"{quoted(as_named(table.column(at)[row] for at in columns))} in row {table.numbers[row]}"
        for row in rows
    )
    return f"{table.name} would compare {one} with {other}"


def _refuse_two_subjects(table: Table, first: Rows, second: Rows) -> None:
    columns = [at for at in tested_columns(table.telling) if at not in table.roles["term"]]
    for at, keys in zip(columns, table.keys(columns), strict=True):
        differs = (keys[first] != keys[second]) & (keys[first] != "") & (keys[second] != "")
        if not subject_columns(table.telling):
            # A test's name may change with the term, but then no name is found in both.
            is_in_both = marked((set(keys[first]) & set(keys[second])).__contains__, keys)
            differs &= is_in_both[first] | is_in_both[second]
        for pair in np.column_stack([first, second])[differs][:1]:
            raise UnreadableError(
                f"{_would_compare(table, [at], pair)}: add {option('match', table.header[at])}. If "
                f"they are one test, add {option('ignore', table.header[at])}."
            )


def _refuse_other_years(table: Table, first: Rows, second: Rows) -> None:
    """Refuse terms that run backwards, or that lie further apart for some students."""
    if not (table.roles["term"] and first.size):
        return
    term, pairs = table.roles["term"][0], np.column_stack([first, second])

    def refusal(at: int, pair: Rows, fault: str) -> UnreadableError:
        start = f"{_would_compare(table, list(dict.fromkeys([term, at])), pair)}, {fault}"
        cures = (
            f", or choose the rows with {option('where')}. If that is as it should be, add "
            f"{option('ignore', table.header[at])}"
        )
        return UnreadableError(f"{start}{'' if at == term else cures}.")

    earlier = f"which is earlier: swap {option('first')} and {option('second')}"
    for at in grade_columns(table.telling)[:1]:
        grades = mapped(grade_number, *table.keys([at])).astype(float)[pairs]
        if (falls := grades[:, 1] < grades[:, 0]).mean() > 0.5:
            raise refusal(at, pairs[falls][0], earlier)
    at = next(iter(year_columns(table.telling)), term)
    times = mapped(lambda *cells: as_named(cells), *map(table.column, dict.fromkeys([term, at])))
    pairs = pairs[numbered(times[first], times[second])[1]]
    for pair in (pair for pair in pairs if runs_backwards(*times[pair])):
        raise refusal(at, pair, earlier)
    years = zip(mapped(year_of, times)[pairs], pairs, strict=True)
    gaps = {end - start: pair for (start, end), pair in years if start and end}
    # One winter may lie in two calendar years.
    is_loose = "winter" in seasons_in(*times[pairs[0]]) and not school_year(times[first[0]])
    if gaps and max(gaps) - min(gaps) > is_loose:
        matching = option("match", table.header[at])
        raise refusal(at, gaps[max(gaps)], f"but other students over less time: add {matching}")


def _refuse_two_scales(source: str, terms: Sequence[Term]) -> None:
    """If a whole class's scores do not overlap between the terms, they are likely two kinds."""
    first, second = (term.scores[~np.isnan(term.scores)] for term in terms)
    if min(first.size, second.size) < FEWEST_STUDENTS or min(np.ptp(first), np.ptp(second)) == 0:
        return
    if first.max() < second.min() or second.max() < first.min():
        raise UnreadableError(
            f"{source} has scores of {first.min():g} to {first.max():g} in the first term, and "
            f"{second.min():g} to {second.max():g} in the second. If those are one scale, give its "
            f"{option('score_range')}. If not, compare percentiles instead."
        )
