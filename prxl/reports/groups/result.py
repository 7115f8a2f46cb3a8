"""The base of the reports that take `by`, `summarize` and `compare`."""

import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from prxl.accuracy.group_bands import GROUP_LEVEL
from prxl.output.document import Document, LongList, Page
from prxl.output.rendering import is_csv, path_beside
from prxl.reports.groups.gaps import GapRow, Gaps
from prxl.reports.groups.measure import Measure
from prxl.reports.groups.pages import gaps_list, gaps_page, groups_list, groups_page, none_shown
from prxl.reports.groups.tables import Grouping, GroupNote, GroupRow, Groups, parting_columns
from prxl.reports.jobs import Options
from prxl.reports.options import ReadingOptions, level_option
from prxl.reports.pages import (
    method_page,
    names_students,
    naming_no_one,
    origin,
    refuse_students_as_groups,
)
from prxl.reports.parents.letters import letters
from prxl.reports.result import ListedResult, Part, and_more
from prxl.tables.cells import Cell, as_text, held_in
from prxl.tables.grouping import Cells, Rows, as_cells, grouped, mapped, marked, repeated
from prxl.tables.reading import Values, several_names
from prxl.tables.student_ids import sittings
from prxl.tables.table import Table

_Asked = TypeVar("_Asked", bound=ReadingOptions)


def group_roles(asked: Options) -> dict[str, list[str]]:
    """The labels that `read_table` must find for a `GroupedResult`, by role."""
    roles = "by", "summarize", "compare"
    return {role: list(several_names(asked.given.get(role))) for role in roles}


def without_lone_notes(table: Table) -> Table:
    """For a list that keeps its summary rows: one such as "North Total" gets no file of its own."""
    if not (table.roles["by"] and table.is_note.any()):
        return table
    files = _files_of(table)
    parts = set(files[~table.is_note].tolist())
    is_lone = marked(lambda part: part not in parts, files)
    return table.without(is_lone, "Summary rows that belong in no group's file")


class GroupedResult(ListedResult[_Asked]):
    """A report with a file for each part, and figures for each group.

    A subclass gives a `table` that has the `group_roles`, and a row for each row of `listed`. It
    then writes `measure`, `pages` and `shortlists`, and calls `gather` as the last step of making
    itself. With `sentences` for parents, one for each row, a workbook has letters too.
    `others` are any more tables that `where` chose from. `no_group` counts the rows whose `by` is
    blank. The part () is the whole, even with `by`, since the board's file is made of that.
    """

    sentences: Cells | None = None

    def __init__(self, asked: _Asked, table: Table, others: Sequence[Table] = ()) -> None:
        super().__init__(asked)
        self.table, self._files = table, _files_of(table)
        self._parts = {self._files[rows[0]]: rows for rows in grouped(self._files)}
        self.no_group = sum(len(rows) for part, rows in self._parts.items() if "" in part)
        self._where = naming_no_one(asked.where, table, *others)
        self._by = [table.header[at] for at in table.roles["by"]]
        self._named_parts = [name for name in self._by if not names_students(table, name)]
        self._groups: Groups | None = None
        self._gaps: Gaps | None = None

    @abstractmethod
    def measure(self) -> Measure:
        """What groups are compared by. It is asked for only if there are any."""

    @abstractmethod
    def pages(self, part: Part, rows: Rows) -> Iterable[Page]:
        """The pages of one part, which has some `rows` of the table, from Summary to Method."""

    @abstractmethod
    def shortlists(self, rows: Rows, listed: LongList) -> Iterable[LongList]:
        """The shorter lists that are made from some rows, which are `listed`."""

    def gather(self) -> None:
        """Make the groups, so that any fault in them is found before a file is written."""
        table, roles = self.table, group_roles(self.asked)
        if roles["summarize"] or roles["compare"]:
            measure = self.measure()
            del roles["by"]
            refuse_students_as_groups(table.take(measure.has_figures), **roles)
            level = level_option(self.asked.given.get("level"), GROUP_LEVEL)
            parting, fewest = parting_columns(table, measure), self.asked.fewest
            self._grouping = Grouping(table, measure, self._files, parting, level, fewest)
            self._groups, self._gaps = _compared(self._grouping)

    def numbers_of(self, rows: Rows) -> Sequence[Rows]:
        """For each of the `accounts`, the row numbers that are behind some rows of the list."""
        return [self.table.numbers[rows]]

    @property
    def sizes(self) -> dict[Part, int]:
        return {part: len(rows) for part, rows in self._parts.items()}

    def document(self, part: Part = ()) -> Document:
        rows = self._rows(part)
        listed = self.listed.take(rows) if part else self.listed
        (groups, gaps), style = self._compared_in(part), listed.csv_style
        beside = {"groups": groups_list(groups, part, style)} if groups else {}
        beside |= {"gaps": gaps_list(gaps, part, style)} if gaps else {}
        return Document(self._sheets(part, rows, listed), listed, beside, self.pages(part, rows))

    def _sheets(self, part: Part, rows: Rows, listed: LongList) -> Iterator[Page | LongList]:
        summary, *others, method = self.pages(part, rows)
        shortlists = list(self.shortlists(rows, listed))
        yield listed
        yield summary
        yield from shortlists[:1]
        yield from others
        yield from shortlists[1:]
        if self.sentences is not None:
            yield letters(self.table.take(rows), self.sentences[rows])
        yield method

    def subtitle(self, part: Part, source: str, apart: Sequence[str] = ()) -> str:
        """Whose rows a page has, from the files named `source`. It has values, and no headings.

        It gives the subject and the term if all share one, and likewise for the columns `apart`.
        """
        table, rows = self.table, self._rows(part)
        shared: dict[str, Values] = {}
        for at in (*sittings(table), *map(table.find, apart)):
            values = held_in(table.column(at)[rows])
            if len(values) == 1 and at not in (*table.roles.get("term", ()), *table.choosing):
                shared[table.header[at]] = list(values.values())
        own = {n: v for n, v in zip(self._by, part, strict=False) if n in self._named_parts}
        return origin(source, shared | own | self._chosen(part))

    def method_page(self, part: Part, paragraphs: Iterable[tuple[str, str]], **more: Any) -> Page:
        """The sheet Method. One school's must not count the others' rows."""
        accounts, command = self.accounts, self.asked.but(where=self._chosen(part)).as_command()
        if part:
            numbers = map(np.unique, self.numbers_of(self._rows(part)))
            accounts = [each.among(own) for each, own in zip(accounts, numbers, strict=True)]
        return method_page(paragraphs, accounts, command, **more)

    def group_pages(self, part: Part, subtitle: str) -> list[Page]:
        """The sheets of `summarize` and `compare`, if those were asked for."""
        groups, gaps = self._compared_in(part)
        pages = [groups_page(groups, part, subtitle)] if groups else []
        return [*pages, gaps_page(gaps, part, subtitle)] if gaps else pages

    def allows_breakdown(self, part: Part, shown_as: Rows) -> bool:
        """Whether a page may count by cohort too. `shown_as` has its line for each cohort."""
        return all(each.allows(part, shown_as) for each in self._shown_in(part))

    def hides_a_mean(self, part: Part) -> bool:
        """Whether a chart of everyone's ranks, beside the groups, would tell of a few students."""
        return any(each.hides_a_mean(part) for each in self._shown_in(part))

    @property
    def gaps(self) -> tuple[GapRow, ...] | None:
        """With `compare`, every file's gaps."""
        gaps = self._gaps
        return tuple(row._replace(file=f) for row, f in self._filed(gaps)) if gaps else None

    @property
    def groups(self) -> tuple[GroupRow, ...] | None:
        """With `summarize`, the rows of every file's groups."""
        groups = self._groups
        return tuple(replace(row, file=f) for row, f in self._filed(groups)) if groups else None

    def group_lines(self) -> Iterator[str]:
        """What the user is told of the groups and the parts."""
        if self._groups and (groups := self._groups.shown):
            small = sum(GroupNote.SUPPRESSED in row.notes for row in groups)
            told = f"{len(groups):,}. Suppressed as under {self.asked.fewest}: {small:,}."
            yield f"Groups{self._place('groups')}: {told}"
        elif self._groups:
            yield none_shown(self.asked.fewest)
        if (gaps := self.gaps) is not None:
            yield f"Gaps that can be shown{self._place('gaps')}: {len(gaps):,}."
        if self.no_group:
            yield f"Rows with no group, in the file marked +blank: {self.no_group:,}."

    def _filed(self, made: Groups | Gaps) -> Iterator[tuple[Any, Path | None]]:
        for part, file in zip_longest(self._parts, self.files):
            yield from ((row, file) for table in made.tables(part) for row in table.rows)

    def _place(self, name: str) -> str:
        if self.file and is_csv(self.file):
            return f", in {and_more([path_beside(path, name) for path in self.files])}"
        return f", on the sheet {name.title()}" if self.files else ""

    def _rows(self, part: Part) -> Rows:
        return self._parts[part] if part else np.arange(len(self.table))

    def _chosen(self, part: Part) -> dict[str, Values]:
        """One school's file must not name the others."""
        by = self.table.roles["by"] if part else ()
        return {n: own for n, own in self._where.items() if self.table.position(n) not in by}

    def _compared_in(self, part: Part) -> tuple[Groups | None, Gaps | None]:
        is_own = part in self._parts or not (self._groups or self._gaps)
        return (self._groups, self._gaps) if is_own else self._whole

    def _shown_in(self, part: Part) -> list[Groups]:
        groups, gaps = self._compared_in(part)
        return list(filter(None, [groups, *(gaps.sides if gaps else ())]))

    @cached_property
    def _whole(self) -> tuple[Groups | None, Gaps | None]:
        return _compared(self._grouping._replace(files=repeated(as_cells([()]), len(self.table))))


def _compared(grouping: Grouping) -> tuple[Groups | None, Gaps | None]:
    groups = Groups(grouping, "summarize") if grouping.table.roles["summarize"] else None
    return groups, Gaps(grouping, groups) if grouping.table.roles["compare"] else None


def _files_of(table: Table) -> Cells:
    """Each row's `Part`."""

    def part(_: object, *cells: Cell) -> Part:
        return tuple(unicodedata.normalize("NFC", as_text(cell).strip()) for cell in cells)

    return mapped(part, *map(table.column, [None, *table.roles["by"]]))
