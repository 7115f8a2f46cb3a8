"""What every job gives: its figures, which can be looked at, or written."""

import hashlib
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Generic, Self, TypeVar, cast

import pandas as pd

from prxl.core.errors import InputError, OutOfRangeError, option
from prxl.core.files import PathLike, check_suffix, drafting
from prxl.output.document import Document, ListColumn, LongList
from prxl.output.list_sheet import MAX_SHEET_ROWS
from prxl.output.rendering import is_csv, render
from prxl.output.user_cells import retyped
from prxl.reports.jobs import SUFFIXES
from prxl.reports.options import ReadingOptions
from prxl.reports.pages import whose_rows
from prxl.tables.accounts import Account
from prxl.tables.cells import Cell, Formatted, as_text
from prxl.tables.grouping import Rows, mapped
from prxl.tables.reading import Progress, Values
from prxl.tables.table import Table

MAX_FILES = 10_000
_NAME_BYTES, _ROWS_COMPARED = 80, 5

# The values that one file's students share, such as their school. With none, it has them all.
Part = tuple[str, ...]
_Asked = TypeVar("_Asked", bound=ReadingOptions)


class Result(ABC, Generic[_Asked]):
    """A job's answer to what was `asked`. Printing sums it up. `files` are those last written.

    `board` is the board's file, if one was written.
    `accounts` say what became of each row, for each table of students that was read.
    """

    accounts: Sequence[Account]

    def __init__(self, asked: _Asked) -> None:
        # A result may pass between processes, and a function that shows progress may not.
        self.asked = asked.but(progress=None)
        self.files: tuple[Path, ...] = ()
        self.board: Path | None = None
        # What `where` chose, as far as that names no one.
        self._where: dict[str, Values] = {}
        # The working folder may have changed by the time that it is written.
        self._inputs = [
            Path(t).absolute() for t in asked.tables if isinstance(t, str | os.PathLike)
        ]

    @abstractmethod
    def document(self, part: Part = ()) -> Document:
        """What a file holds. The part () is the whole, from which the board's file is made."""

    @abstractmethod
    def lines(self) -> Iterable[str]:
        """What the user is told."""

    @property
    def sizes(self) -> dict[Part, int]:
        """How many rows each file's main list has."""
        return {(): len(self.document().main)}

    @property
    def file(self) -> Path | None:
        """The file that was written, or the first of them."""
        return self.files[0] if self.files else None

    def write(
        self,
        output: PathLike | None = None,
        *,
        board: PathLike | None = None,
        force: bool = False,
        progress: Progress | None = None,
    ) -> Self:
        """Write an .xlsx or a .csv file, and a `board`'s .xlsx: all of them whole, or none.

        `force` replaces those that exist.
        """
        shared = None if board is None else check_suffix(board, ".xlsx")
        is_board_alone = output is None and shared is not None
        path = check_suffix(cast(PathLike, shared if is_board_alone else output), *SUFFIXES)
        sizes, done = {} if is_board_alone else self.sizes, 0
        paths, total = _paths(path, list(sizes)), sum(sizes.values())
        if shared and _identity(shared) in map(_identity, paths):
            raise InputError(
                f"{shared} is also the report's own file: give {option('board')} another name."
            )
        if max(sizes.values(), default=0) > MAX_SHEET_ROWS and not is_csv(path):
            can_split = "by" in self.asked.declared
            split = f", or split the roster with {option('by')}" if can_split else ""
            raise OutOfRangeError(
                f"There are more than the {MAX_SHEET_ROWS:,} rows that a sheet holds: write a .csv "
                f"file{split}."
            )

        def tell(rows: int) -> None:
            nonlocal done
            done += rows
            if progress:
                progress(done, total)

        with drafting(path, force=force, inputs=self._inputs) as drafts:
            if shared:
                render(self.document().for_board(whose_rows(self._where)), shared, drafts)
            for part, own in zip(sizes, list(map(drafts.check, paths)), strict=True):
                render(self.document(part), own, drafts, tell)
            # The last moment at which `progress` can stop the run, by raising.
            tell(0)
        self.files, self.board = tuple(paths), shared
        return self

    def wrote(self) -> list[str]:
        """The line that names the files, if any have been written."""
        lines = [f"Wrote {and_more(self.files)}."] if self.files else []
        if self.board:
            lines.append(f"The board's file, which names nobody, is {self.board}.")
        return lines

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {sum(self.sizes.values()):,} rows>"


class ListedResult(Result[_Asked]):
    """A result with a row for each student, in `listed`. `labels` are those of a DataFrame."""

    listed: LongList
    labels: "pd.Index | None" = None

    @cached_property
    def students(self) -> pd.DataFrame:
        """Each student's row of the report, under the index of a DataFrame that was given."""
        index = self.labels
        columns = [c for c in self.listed.columns if index is None or not _is_level(c, index)]
        frame = pd.DataFrame(dict(enumerate(map(_values, columns))), dtype=object).infer_objects()
        frame = frame.set_axis([column.name for column in columns], axis=1)
        return frame if index is None else frame.set_axis(index)

    @property
    def options(self) -> str:
        """The command that would repeat it."""
        return self.asked.as_command()

    @property
    def hidden(self) -> tuple[str, ...]:
        """The report's columns that come from hidden ones."""
        columns = self.listed.columns
        return tuple(each.name or "one with no heading" for each in columns if each.is_hidden)

    def hidden_remark(self, how: str) -> list[str]:
        """Say that hidden columns are in the report, and `how` they came to be."""
        is_shown = self.file is None or is_csv(self.file)
        why = "CSV" if self.file else "a DataFrame"
        state = f"in plain view, since {why} cannot hide them" if is_shown else "still hidden"
        names = ", ".join(self.hidden)
        return [f"Hidden columns were {how}, and are {state}: {names}."] if names else []


def labels_at(table: Table, rows: Rows | slice = slice(None)) -> "pd.Index | None":
    """Some rows' labels, if the table was a DataFrame."""
    return None if table.labels is None else table.labels[table.numbers[rows] - 1]


def and_more(files: Sequence[Path]) -> str:
    """The first file, and how many others there are."""
    return f"{files[0]} and {len(files) - 1:,} more" if len(files) > 1 else str(files[0])


def _identity(path: Path) -> str:
    """What two names of one file share, even if it is yet to be written. Windows ignores case."""
    return os.path.realpath(path).casefold()


def _is_level(column: ListColumn, index: "pd.Index") -> bool:
    """Whether a column only repeats the index, from which it was made."""
    for level, name in enumerate(index.names):
        if column.name in (map(str, [name]) if name is not None else ("index", f"level_{level}")):
            labels = index.get_level_values(level)[:_ROWS_COMPARED]
            cells = column.cells[:_ROWS_COMPARED]
            return list(map(as_text, labels)) == list(map(as_text, cells))
    return False


def _values(column: ListColumn) -> object:
    """What a workbook would hold. An ID keeps the zeros that its format shows."""

    def value(cell: Cell) -> object:
        if column.csv_separator and isinstance(cell, str):
            cell = retyped(cell, column.csv_separator)
        if isinstance(cell, Formatted):
            is_number = cell.is_percentage or as_text(cell) == as_text(cell.value)
            return cell.value if is_number else as_text(cell)
        return float("nan") if cell is None or cell == "" else cell

    return mapped(value, column.cells)


def _paths(path: Path, parts: Sequence[Part]) -> list[Path]:
    """Each part's file, under a safe name of its own."""
    if len(parts) > MAX_FILES:
        raise OutOfRangeError(
            f"{option('by')} would write more than the limit of {MAX_FILES:,} files: name a column "
            "with fewer different values."
        )
    paths, taken = [], set()
    for values in parts:
        # A plus sign stays out of the values, so no school's own name can match a marked one.
        safe = [re.sub(r"[^\w .,'&()-]", "_", value) or "+blank" for value in values]
        name = "-".join(safe).encode()[:_NAME_BYTES].decode(errors="ignore")
        # Windows and macOS ignore case, so "North" and "NORTH" would be one file there.
        key = name.upper().casefold()
        if name != "-".join(value or "+blank" for value in values) or key in taken:
            name += f"+{hashlib.sha256(chr(0).join(values).encode()).hexdigest()[:8]}"
        else:
            taken.add(key)
        paths.append(path.with_name(f"{path.stem}-{name}{path.suffix}") if values else path)
    return paths
