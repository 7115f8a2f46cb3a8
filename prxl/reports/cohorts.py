"""The rows that share a grade, a subject or the like, and the signs that they mix tests."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from prxl.accuracy.ranked_test import RankedTest
from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.core.prose import and_list
from prxl.tables.cells import Cell, as_text, as_typed, held_in, name_key
from prxl.tables.grouping import Rows, mapped
from prxl.tables.headings import is_norm_group, is_percentile, needs_own_table
from prxl.tables.mixed_tests import refuse_mixed, refuse_unlike
from prxl.tables.norm_files import KeyedValues, Published
from prxl.tables.scores import Parsed, Scores, Status
from prxl.tables.table import Table
from prxl.tables.terms import listed_as, sorted_parts

# A reliability, an SEM or a cut: one number, the name of a column, or a table by cohort.
Setting: TypeAlias = float | str | KeyedValues
# A vendor's ranks for one grade differ a little with the date of the test, or the child's age.
_POINTS_ALLOWED = 5
# The share of a roster's ranks that must be the table's own, to show that it serves every row.
_AGREEING = 0.95
# The share of far-off ranks that shows other norms. It is low, as any two agree at their ends.
_DIFFERING = 0.25


@dataclass(eq=False)
class Cohort:
    """Some `rows`, with a `name` such as "Grade 3" and a `label` such as "3".

    `key` has their values, and `in_tables` those that pick from a table, by its headings. Without
    a `test` to be ranked on, either no table matches them, or they have the `fault`.
    """

    name: str
    label: str
    key: tuple[str, ...]
    in_tables: dict[str, str]
    rows: Rows = field(repr=False)
    test: RankedTest | None = None
    fault: str = ""


class Matching:
    """The `columns` that part a table into cohorts: those to match, then those of local norms.

    Each of `match` is a column, and after any "=" the other tables' name for it. `fixed` has any
    more of those tables' columns, such as the term, with the value that every row takes.
    """

    def __init__(
        self,
        match: Sequence[str],
        local: Sequence[str] = (),
        fixed: Mapping[str, str] | None = None,
    ) -> None:
        self.matched = [each.partition("=")[0] for each in match]
        self.fixed, self._theirs = dict(fixed or {}), [each.rpartition("=")[2] for each in match]
        self.in_tables = [*self._theirs, *self.fixed]
        self.is_local = bool(local)
        self.columns = list(dict.fromkeys([*self.matched, *local]))

    def __str__(self) -> str:
        """The columns, in words."""
        return and_list(self.columns)

    def cohorts(self, table: Table) -> list[Cohort]:
        """Each set of values that the table has, whatever their case, spaces or leading zeros."""
        positions, cohorts = list(map(table.find, self.columns)), []
        keys = table.keys(positions)
        for rows in sorted_parts(np.arange(len(table)), *keys):
            key = {name: column[rows[0]] for name, column in zip(self.columns, keys, strict=True)}
            shown = [as_text(table.column(at)[rows[0]]).strip() or "blank" for at in positions]
            name = ", ".join(map(" ".join, zip(self.columns, shown, strict=True)))
            theirs = dict(zip(self._theirs, map(key.__getitem__, self.matched), strict=True))
            cohorts.append(
                Cohort(name, ", ".join(shown), (*key.values(),), theirs | self.fixed, rows)
            )
        return cohorts

    def unmatched(self, table: Table, like: str = "") -> list[int]:
        """The table's other labels, or those `like` a heading, which may show mixed tests."""
        others = {*table.spare, *table.choosing} - set(map(table.find, self.columns))
        return [at for at in sorted(others) if not like or table.is_like(at, like)]

    def refuse_unused(self, tables: Sequence[object], source: str) -> None:
        """A column that picks nothing from any table is a slip, and would leave one for all."""
        for name in self._theirs:
            if name not in picking_columns(*tables):
                raise UnreadableError(
                    f"{source} has no column {name!r}: if it has another name for it, write "
                    f"{option('match', f'{name}=ITS_NAME')}."
                )

    def values(
        self,
        setting: Setting | None,
        table: Table,
        cohorts: Sequence[Cohort],
        read: Callable[[Parsed], Scores],
    ) -> Scores:
        """Each row's value of a setting, as `read` makes it of the cells."""
        if isinstance(setting, str):
            return read(Parsed.read(table, table.find(setting), may_hold_codes=False))
        if not isinstance(setting, KeyedValues):
            return read(Parsed.of(np.array([setting], object))).repeated(len(table))
        self._refuse_unmatched(setting, table)
        cells = np.full(len(table), None)
        for cohort in cohorts:
            cells[cohort.rows] = setting.find(cohort.in_tables)
        values = read(Parsed.of(cells))
        return values.without(values.status == Status.BLANK, Status.NO_TABLE)

    def _refuse_unmatched(self, values: KeyedValues, table: Table) -> None:
        """A table for mathematics alone must not serve the roster's reading rows too."""
        for name in values.unmatched:
            for heading in (table.header[at] for at in self.unmatched(table, like=name)):
                raise UnreadableError(
                    f"{table.name} has {heading!r}, and {values.description} goes by {name}: add "
                    f"{_to_match(heading, name)}. If the table is right for all rows, add "
                    f"{option('ignore', heading)}."
                )


def picking_columns(*settings: object) -> set[str]:
    """The columns by which those of some settings that are tables go, such as Grade."""
    keyed = (each.keys for each in settings if isinstance(each, KeyedValues))
    return set().union(*keyed, *(each.groups for each in settings if isinstance(each, Published)))


def _to_match(heading: str, name: str) -> str:
    """The option that matches a roster's column with a table's."""
    return option("match", name if name_key(name) == name_key(heading) else f"{heading}={name}")


def described(setting: Setting | Published) -> str:
    """The end of a sentence that says what a setting is, or where it comes from."""
    if isinstance(setting, KeyedValues | Published):
        return f"comes from {setting.description}"
    return f'comes from the column "{setting}"' if isinstance(setting, str) else f"is {setting:g}"


def by_reason(lacking: Mapping[tuple[str, str], int]) -> Iterator[tuple[str, str, int]]:
    """From counts of rows by cohort and reason: for each reason, who, why and how many rows."""
    for why in dict.fromkeys(why for _, why in lacking):
        counts = {name: rows for (name, reason), rows in lacking.items() if reason == why}
        first = next(iter(counts)) or "the roster"
        who = f"{len(counts):,} groups, such as {first}" if len(counts) > 1 else first
        yield who, why, sum(counts.values())


def refuse_other_groups(table: Table, matching: Matching, cohort: Cohort, part: Published) -> None:
    """Refuse students whose grade, or the like, is not the one that their table states."""
    header = table.header
    for name, cells in part.groups.items():
        if name in cohort.in_tables or len(stated := held_in(cells)) != 1:
            continue
        alike = [at for at in matching.unmatched(table, name) if is_norm_group(table.telling[at])]
        same = [at for at in alike if name_key(header[at]) == name_key(name)]
        for at in (same or alike)[:1]:
            own = held_in(table.column(at)[cohort.rows])
            if strays := [key for key in own if listed_as(key, stated) not in stated]:
                raise OutOfRangeError(
                    f"{part.scores.source} is for {name} {min(stated.values())}, but {table.name} "
                    f"has {header[at]} {own[min(strays)]}: add {_to_match(header[at], name)} to "
                    "score only the rows that have a table. If the table is right for them all, "
                    f"add {option('ignore', header[at])}."
                )


def refuse_other_tests(
    table: Table, cohorts: Sequence[Cohort], scores: Array, harm: str, stated: Collection[str] = ()
) -> None:
    """Refuse several grades, subjects or the like on one test, unless each was chosen by `where`.

    Those that the norms have `stated` have been checked against them.
    """
    groups = [each.rows[~np.isnan(scores[each.rows])] for each in cohorts if each.test]
    parting = (at for at in table.spare if needs_own_table(table.telling[at]))
    unchecked = (at for at in parting if not any(table.is_like(at, name) for name in stated))
    refuse_mixed(table, unchecked, groups, harm)
    refuse_unlike(table, scores, groups, harm)


def has_same_percentiles(table: Table, cohorts: Sequence[Cohort], scores: Array) -> bool:
    """Whether some column of the table has the very ranks that the norms give its scores.

    A table that has percentiles is refused unless some column of them comes near to that.
    """
    numbers, ranks, agrees = np.full(len(table), -1), np.zeros(len(table)), False
    columns = [at for at in table.spare if is_percentile(table.header[at])]
    for number, cohort in enumerate(cohorts if columns else ()):
        if cohort.test:
            rows = cohort.rows[cohort.test.covers(scores[cohort.rows])]
            numbers[rows], ranks[rows] = number, 100 * cohort.test.rank(scores[rows])
    faults = {}
    for at in columns:
        own = mapped(_plain_rank, table.column(at)).astype(float)
        own *= 100 if np.nanmax(own, initial=0) < 1 else 1
        pairs = pd.DataFrame({"cohort": numbers, "score": scores, "own": own, "rank": ranks})
        pairs = pairs[numbers >= 0].dropna().drop_duplicates()
        if not pairs.empty:
            is_same = (pairs["rank"] - pairs["own"]).abs() <= 1
            agrees |= len(pairs) > 1 and bool(is_same.mean() >= _AGREEING)
            faults[table.header[at]] = _first_fall(pairs) or _other_norms(pairs, table.header[at])
    if faults and all(faults.values()):
        heading, fault = next(iter(faults.items()))
        ignoring = " ".join(option("ignore", each) for each in faults)
        raise OutOfRangeError(
            f"{table.name}: the percentiles in {heading!r} {fault} If the norm table is to take "
            f"their place, or they are another test's, add {ignoring}."
        )
    return agrees


def _other_norms(pairs: pd.DataFrame, heading: str) -> str:
    """How some cohort's own percentiles differ from the table's, in words, or nothing."""
    pairs = pairs.assign(gap=(pairs["rank"] - pairs["own"]).abs())
    shares = (pairs["gap"] > _POINTS_ALLOWED).groupby(pairs["cohort"]).transform("mean")
    for _, worst in pairs[shares > _DIFFERING].nlargest(1, "gap").iterrows():
        return (
            f"are from other norms: {worst['score']:g} has {worst['own']:g}, where the norm table "
            f"gives {worst['rank']:.3g}. To go by them, give {option('percentile', heading)} in "
            f"place of {option('norms')}."
        )
    return ""


def _plain_rank(cell: Cell) -> float:
    typed = as_typed(cell)
    return typed.number if typed and 0 < typed.number < 100 else np.nan


def _first_fall(pairs: pd.DataFrame) -> str:
    """Two scores of one cohort whose percentiles are out of order, in words, or nothing."""
    pairs = pairs.sort_values(["cohort", "score", "own"], ascending=[True, True, False])
    pairs = pairs.assign(best=pairs.groupby("cohort")["own"].cummax())
    for _, fall in pairs[pairs["best"] - pairs["own"] > _POINTS_ALLOWED].head(1).iterrows():
        best = pairs[(pairs["cohort"] == fall["cohort"]) & (pairs["own"] == fall["best"])].iloc[0]
        return (
            f"do not rise with the scores ({best['score']:g} has {best['own']:g}, and "
            f"{fall['score']:g} has {fall['own']:g}), so the rows belong to several norm tables. "
            f"Give a table for each grade or subject with {option('match')}, or choose one's rows "
            f"with {option('where')}."
        )
    return ""
