"""The rows that share a grade, a subject or the like, and the settings that go by those."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from prxl.accuracy.ranked_test import RankedTest
from prxl.core.errors import UnreadableError, option
from prxl.core.prose import and_list
from prxl.tables.cells import as_text, in_order, name_key
from prxl.tables.grouping import Rows, grouped
from prxl.tables.headings import group_kind
from prxl.tables.keyed_values import KeyedValues
from prxl.tables.norm_files import Published
from prxl.tables.scores import Parsed, Scores, Status
from prxl.tables.table import Table

# A reliability, an SEM or a cut: one number, the name of a column, or a table by cohort.
Setting: TypeAlias = float | str | KeyedValues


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
        for rows in grouped(*keys) if keys else [np.arange(len(table))]:
            key = {name: column[rows[0]] for name, column in zip(self.columns, keys, strict=True)}
            shown = [as_text(table.column(at)[rows[0]]).strip() or "blank" for at in positions]
            name = ", ".join(map(" ".join, zip(self.columns, shown, strict=True)))
            theirs = dict(zip(self._theirs, map(key.__getitem__, self.matched), strict=True))
            cohorts.append(
                Cohort(name, ", ".join(shown), (*key.values(),), theirs | self.fixed, rows)
            )
        return sorted(cohorts, key=lambda cohort: in_order(cohort.key))

    def unmatched(self, table: Table) -> list[int]:
        """The table's other labels, any of which could show that a cohort mixes tests."""
        used = {*table.figures, *map(table.find, self.columns)}
        return [at for at in range(len(table.header)) if at not in used]

    def refuse_unused(self, tables: Sequence[object], source: str) -> None:
        """A column that picks nothing from any table is a slip, and would leave one for all."""
        used = [name for each in tables if isinstance(each, KeyedValues) for name in each.keys]
        used += [name for each in tables if isinstance(each, Published) for name in each.groups]
        for name in self._theirs:
            if name not in used:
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
            for heading in (table.header[at] for at in self.unmatched(table)):
                if group_kind(heading) == group_kind(name):
                    raise UnreadableError(
                        f"{table.name} has {heading!r}, and {values.description} goes by {name}: "
                        f"add {to_match(heading, name)}. If the table is right for all rows, "
                        "delete that column of it."
                    )


def to_match(heading: str, name: str) -> str:
    """The option that matches a roster's column with a table's."""
    return option("match", name if name_key(name) == name_key(heading) else f"{heading}={name}")


def described(setting: Setting | Published) -> str:
    """The end of a sentence that says what a setting is, or where it comes from."""
    if isinstance(setting, KeyedValues | Published):
        return f"comes from {setting.description}"
    return f'comes from the column "{setting}"' if isinstance(setting, str) else f"is {setting:g}"
