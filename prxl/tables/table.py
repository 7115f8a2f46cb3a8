"""A user's table, read once: its cells, its columns' roles, and the rows that are left out."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from prxl.core.errors import UnreadableError, option, worded
from prxl.core.files import PathLike
from prxl.core.prose import count_lines
from prxl.tables.accounts import Account
from prxl.tables.cells import UNCALCULATED, Cell, Marks, Row, as_text, held_in, value_key
from prxl.tables.grouping import Cells, Mask, Rows, as_cells, mapped, marked, numbered, repeated
from prxl.tables.header import Name, filled, find_column, has_column
from prxl.tables.headings import group_kind
from prxl.tables.in_memory import OpenSheet
from prxl.tables.reading import Reading
from prxl.tables.summary_rows import footnotes, summaries
from prxl.tables.terms import listed_as

Source: TypeAlias = PathLike | pd.DataFrame | OpenSheet

HIDDEN_LEFT_OUT = "Hidden rows left out"
NOTES_LEFT_OUT = "Summary rows and notes left out, such as Average"
_ROWS_SAMPLED = 500
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".xlsm", ".ods")


def short_name(source: object) -> str:
    """A source's name without its folder, which a report should not give away."""
    if isinstance(source, OpenSheet):
        return source.book or source.name
    return Path(source).name if isinstance(source, str | os.PathLike) else "a DataFrame"


def is_table(given: object) -> TypeGuard[Source]:
    """Whether an option that may also be a number or a column's name is a table."""
    if isinstance(given, str):
        # Unlike Path's test, this one takes text that is too long for a file's name.
        return given.lower().endswith(_TABLE_SUFFIXES) or os.path.isfile(given)  # noqa: PTH113
    return isinstance(given, os.PathLike | OpenSheet) or hasattr(given, "columns")


def where_label() -> str:
    """The reason for the rows that the user did not choose."""
    return worded(f"Rows left out by {option('where')}")


@dataclass(frozen=True, eq=False)
class Table:
    """A table that has been read. Its columns go by position, counted from 0.

    name: The file, and the sheet if it has sheets.
    cells: Its index has the rows' numbers, as a spreadsheet shows them. A sheet may have more
        columns than headings.
    roles: The columns that were asked for, by what they hold, such as "score" or "id".
    figures: Those of them that hold numbers, and not labels.
    separator: That of a CSV file.
    labels: The index of the DataFrame that was given.
    ignored: The columns that say nothing of the test, or of a student's result.
    misnamed: Those of scores under a heading such as Scale, which might have named the test.
    grades: Any that holds the grade under another heading, such as Year.
    left_out: The numbers of the rows that are no longer in `cells`, by reason.
    origins: For each column that was joined, the roster and its place there.
    noted: The numbers of the rows that the join has something to say of.
    titled: The columns that were made of the titles of blocks.
    """

    name: str
    header_row: Row
    cells: pd.DataFrame = field(repr=False)
    roles: Mapping[str, list[int]]
    figures: list[int]
    reading: Reading
    separator: str | None
    marks: Marks = field(repr=False)
    labels: "pd.Index | None" = field(repr=False)
    ignored: frozenset[int] = frozenset()
    misnamed: frozenset[int] = frozenset()
    grades: frozenset[int] = frozenset()
    left_out: Mapping[str, Rows] = field(default_factory=dict)
    origins: Mapping[int, tuple["Table", int]] = field(default_factory=dict, repr=False)
    noted: Mapping[str, Rows] = field(default_factory=dict)
    titled: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def header(self) -> list[str]:
        """The columns' names, as the file spells them."""
        return [as_text(cell).strip() for cell in self.header_row[1]]

    @cached_property
    def telling(self) -> list[str]:
        """The same, with each that misleads mended or blank. Roles are guessed from these alone."""
        mended = dict.fromkeys(self.grades, "Grade") | dict.fromkeys(
            self.ignored | self.misnamed, ""
        )
        return [mended.get(at, name) for at, name in enumerate(self.header)]

    def is_like(self, position: int, name: str) -> bool:
        """Whether a column holds what another table's does, as Grade Level and Grade do."""
        return group_kind(name) in map(group_kind, (self.header[position], self.telling[position]))

    @property
    def spare(self) -> list[int]:
        """The columns that hold no figures that are used, and may bear on those."""
        used = {*self.figures, *self.choosing, *self.ignored, *self.misnamed}
        return [at for at in range(len(self.header)) if at not in used]

    @property
    def account(self) -> Account:
        """What has become of each row so far."""
        names = dict(enumerate(self.header))
        roles = {names[at]: role for role, own in self.roles.items() for at in own if at in names}
        return Account(short_name(self.name), self.numbers, self.left_out, roles, self.noted)

    def account_without(self, lacking: Mapping[str, Mask]) -> Account:
        """The same, with some more rows left out. One with several reasons has the first."""
        return self.account.without({why: self.numbers[rows] for why, rows in lacking.items()})

    @property
    def numbers(self) -> Rows:
        """Each row's number."""
        return self.cells.index.to_numpy()

    @cached_property
    def choosing(self) -> list[int]:
        """The columns by which `where` chooses rows."""
        return [at for at in map(self.position, self.reading.where) if at is not None]

    @property
    def named(self) -> set[int]:
        """Every column that an option names."""
        return set(self.choosing).union(*self.roles.values())

    def find(self, name: Name) -> int:
        """Where a column is that the table has."""
        return find_column(self.name, self.header_row, name)

    def position(self, name: str) -> int | None:
        """Where a column is that the table need not have."""
        return self.find(name) if has_column(self.header_row, name) else None

    def is_hidden(self, position: int) -> bool:
        """Whether the sheet hides a column."""
        return position in self.marks.hidden_columns

    def column(self, position: int | None) -> Cells:
        """A column's cells. One that the table lacks is blank."""
        if position is None:
            return repeated(as_cells([None]), len(self))
        return self.cells.to_numpy()[:, position]

    def row(self, index: int) -> Row:
        """A row's number and cells."""
        return int(self.numbers[index]), self.cells.to_numpy()[index].tolist()

    def sample(self, position: int) -> Cells:
        """Some of a column's cells, from top to bottom, to judge it by."""
        return self.column(position)[:: max(len(self) // _ROWS_SAMPLED, 1)]

    def keys(self, positions: Iterable[int]) -> list[Cells]:
        """Some columns without their case, spaces and leading zeros, to group rows by."""
        return [mapped(value_key, self.column(at)) for at in positions]

    def numbered_by(self, positions: Iterable[int]) -> tuple[Rows, Rows]:
        """Those keys, `numbered`. With no columns, all the rows are alike."""
        return numbered(self.column(None), *self.keys(positions))

    def heading(self, position: int) -> str:
        """A column's name, which is empty if it lies past the header's end."""
        return self.header[position] if position < len(self.header) else ""

    def title(self, position: int) -> str:
        """The start of a message about one column."""
        return f"{self.name}, column {self.header[position]!r}"

    def place(self, number: int, position: int) -> str:
        """The start of a message about one cell: its file, row and column."""
        name = self.heading(position)
        column = repr(name) if name not in ("", UNCALCULATED) else xl_col_to_name(position)
        return f"{self.name}, row {number}, column {column}"

    def take(self, rows: Rows | Mask) -> "Table":
        """A part of the table, such as one term's rows."""
        return replace(self, cells=self.cells.iloc[rows])

    def holding(self, names: list[Cell], cells: Cells, hidden: Iterable[int] = ()) -> "Table":
        """The same rows with other columns, of which some more may be `hidden`."""
        frame = pd.DataFrame(cells, self.cells.index, dtype=object, copy=False)
        # A sheet may hide every column past its table, where the new ones will stand.
        own = filter(self.is_hidden, range(self.cells.shape[1]))
        marks = replace(self.marks, hidden_columns={*own, *hidden})
        return replace(self, header_row=(self.header_row[0], names), cells=frame, marks=marks)

    def without(self, is_out: Mask, reason: str) -> "Table":
        """The table with some rows left out, and accounted for."""
        if not is_out.any():
            return self
        account = self.account_without({reason: is_out})
        return replace(self.take(~is_out), left_out=account.left_out)

    def chosen(self, spared: Mask | bool = False) -> "Table":
        """The rows that `where` and `hidden_rows` let through, and any that are `spared`."""
        reading, is_other = self.reading, np.zeros(len(self), dtype=bool)
        for name, keys in reading.where.items():
            if (at := self.position(name)) is not None:
                if reading.is_beside:
                    listed = held_in(self.column(at))
                    keys = frozenset(listed_as(key, listed) for key in keys)
                is_other |= ~marked(keys.__contains__, *self.keys([at]))
        is_other &= np.logical_not(spared)
        is_hidden = self.cells.index.isin(self.marks.hidden_rows) & ~is_other
        in_doubt = np.flatnonzero(is_hidden).tolist() if reading.hidden_rows is None else []
        for number, _ in filter(filled, map(self.row, in_doubt)):
            raise UnreadableError(
                f"{self.name} hides rows, from row {number} on, perhaps by a filter: add "
                f"{option('hidden_rows', 'skip')} to leave them out, or "
                f"{option('hidden_rows', 'use')} to use and show them."
            )
        is_hidden &= np.logical_not(spared) & (reading.hidden_rows != "use")
        return self.without(is_other, where_label()).without(is_hidden[~is_other], HIDDEN_LEFT_OUT)

    @cached_property
    def is_summary(self) -> Mask:
        """The rows that are totals or averages."""
        return summaries(self.telling, self.cells.to_numpy(), self.roles.get("id", ()))

    @cached_property
    def is_footnote(self) -> Mask:
        """The rows that are notes, above the students or below them."""
        return footnotes(self.cells.to_numpy(), self.is_summary)

    @property
    def is_note(self) -> Mask:
        """The rows that are either, and so are no student's."""
        return self.is_summary | self.is_footnote

    def without_notes(self) -> "Table":
        """The students' rows, of which there must be some."""
        return self.without(self.is_note, NOTES_LEFT_OUT).require_rows()

    def require_rows(self) -> "Table":
        """The table, unless it has no rows to use."""
        if not len(self):
            start = f"{self.name} has no rows of students to use."
            raise UnreadableError(" ".join([start, *count_lines(self.account.counts)]))
        return self

    def refuse_uncalculated(self, positions: Iterable[int]) -> None:
        """Refuse a formula with no stored value, in some columns or their headings."""
        for at in positions if self.marks.has_uncalculated else ():
            if UNCALCULATED in (cells := [self.heading(at), *self.column(at)]):
                number = [self.header_row[0], *self.numbers][cells.index(UNCALCULATED)]
                raise UnreadableError(
                    f"{self.place(number, at)} holds a formula with no stored value: open the "
                    "file in Excel, and save it."
                )
