"""A selection's files: which tests each holds, wide or long, and each row's result on them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.reports.jobs import sources_in
from prxl.reports.selection.options import SelectionOptions
from prxl.tables.cells import as_text, as_typed, name_key, quoted, value_key
from prxl.tables.grouping import Mask
from prxl.tables.headings import is_name, naming_columns, school_and_grade
from prxl.tables.reading import several_names
from prxl.tables.scores import Scores, Status, read_percentiles
from prxl.tables.sources import Roles, read_table
from prxl.tables.student_ids import refuse_repeats
from prxl.tables.table import Table, short_name

_VALUES_NAMED = 8
_HIGHEST_STANINE = 9


class Found(NamedTuple):
    """One test in a file: its column, which rows have it, and what each of those says."""

    position: int
    has_it: Mask
    ranks: Scores


class ResultFile:
    """A file's `whole` table, and the `table` of its chosen students.

    `found` has each test that it holds, by its place among the tests. `shown` are the columns that
    the report copies, besides the IDs.
    """

    def __init__(
        self, whole: Table, stem: str, tests: Sequence[str], asked: SelectionOptions
    ) -> None:
        table = whole.chosen()
        is_note = table.is_summary | table.is_footnote
        table = table.without(
            is_note, "Summary rows and notes left out, such as Average"
        ).require_rows()
        self._label_at, self._rank_at = (
            table.position(name) if name else None for name in (asked.test_column, asked.percentile)
        )
        own, header = list(map(table.position, tests)), table.header
        table = replace(table, figures=[at for at in (*own, self._rank_at) if at is not None])
        self.whole, self.table, self._asked, ids = whole, table, asked, table.roles["id"]
        evident = [
            at
            for at in naming_columns(header) + school_and_grade(header)
            if not table.is_hidden(at)
        ]
        chosen = dict.fromkeys([*evident, *map(table.position, several_names(asked.keep))])
        self.shown = [at for at in chosen if at is not None and at not in [*ids, *own]]
        # Without an ID each row is a student, so one with two rows would be judged twice.
        for at in [at for at in naming_columns(header) if not is_name(header[at]) and not ids][:1]:
            cure = f", or add {option('id', header[at])} if each has some of the tests"
            refuse_repeats(table, [at], harm="they would be judged twice", cure=cure)
        self.found: dict[int, Found] = {}
        for test, (name, position) in enumerate(zip(tests, own, strict=True)):
            if place := self._place_of(name, position, stem):
                self.found[test] = Found(*place, self._ranks(*place))

    def offers(self) -> str:
        """What the file calls its tests, for a message."""
        if self._label_at is None or self._rank_at is None:
            names, kind = self.table.header, "the columns"
        else:
            names = [*map(as_text, dict.fromkeys(self.table.column(self._label_at)))]
            kind = f"under {self._asked.test_column!r}"
        more = " and more" if len(names) > _VALUES_NAMED else ""
        return f"{self.table.name} has {kind} {', '.join(map(quoted, names[:_VALUES_NAMED]))}{more}"

    def _place_of(self, name: str, own: int | None, stem: str) -> tuple[int, Mask] | None:
        """A test is a column, or a value in the column of tests, or else the whole file."""
        rows = np.full(len(self.table), name_key(name) == name_key(stem))
        if self._label_at is not None:
            rows = self.table.keys([self._label_at])[0] == value_key(name)
        if self._rank_at is None or not rows.any():
            return None if own is None else (own, np.ones_like(rows))
        if own not in (None, self._rank_at):
            raise UnreadableError(
                f"In {self.table.name}, the test {name!r} could be the column of that name, or "
                f"{self._asked.percentile!r}: rename the first, or leave out "
                f"{option('percentile')}."
            )
        return self._rank_at, rows

    def _ranks(self, position: int, rows: Mask) -> Scores:
        table, unit = self.table.take(rows), self._asked.unit
        ranks, title = (
            read_percentiles(table, position, unit, self._asked.zero),
            table.title(position),
        )
        # Among scale scores, those under 100 would pass for percentiles.
        for row in np.flatnonzero(ranks.status == Status.IMPOSSIBLE):
            raise OutOfRangeError(
                f"{table.place(table.numbers[row], position)} is {quoted(ranks.cells[row])}, "
                "which is not a percentile: correct it, or if it is a code, add "
                f"{option('missing', as_text(ranks.cells[row]).strip())}. Every test needs "
                "percentiles, not scores."
            )
        for row in np.flatnonzero(
            (ranks.value < 0.01) & (ranks.low == ranks.high) & (unit is None)
        ):
            if (typed := as_typed(ranks.cells[row])) is None or not typed.unit:
                raise UnreadableError(
                    f"{table.place(table.numbers[row], position)} is {quoted(ranks.cells[row])}, "
                    "among percentiles from 0 to 100: correct it, or if it is below the 1st, add "
                    f"{option('unit', 'points')}."
                )
        if not ranks.is_known.any():
            raise UnreadableError(
                f"{title} has no percentiles: it starts with {quoted(ranks.cells[0])}."
            )
        if unit is None and round(100 * np.nanmax(ranks.value)) <= _HIGHEST_STANINE:
            raise UnreadableError(
                f"{title} has nothing above {_HIGHEST_STANINE}, like stanines: name the column of "
                f"percentiles, or if these are they, add {option('unit', 'points')}."
            )
        return ranks


def read_files(asked: SelectionOptions, tests: Sequence[str]) -> list[ResultFile]:
    """Read each file. Among several, an option applies to those that it fits."""
    sources, keep = sources_in(asked.rosters), several_names(asked.keep)
    ids = [tuple(each.split("=")) for each in several_names(asked.id)]
    is_alone, is_long = len(sources) == 1, asked.test_column is not None
    if not sources:
        raise UnreadableError("There is no roster to read: give one or more.")
    if is_long and asked.percentile is None:
        raise UnreadableError(f"{option('test_column')} needs {option('percentile')}.")
    if not ids and (is_long or not is_alone):
        raise UnreadableError(f"Add {option('id')}, to tell which rows are one student's.")
    needed, files = [*filter(None, (asked.test_column, asked.percentile))], []
    roles: Roles = {"id": ids, "test": needed or tests, "keep": keep} if is_alone else {"id": ids}
    for source in sources:
        whole = read_table(source, replace(asked.reading, is_beside=not is_alone), labels=roles)
        files.append(ResultFile(whole, PurePath(short_name(source)).stem, tests, asked))
    for name in [*needed, *keep, *asked.reading.where]:
        if all(file.table.position(name) is None for file in files):
            raise UnreadableError(f"None of the files has a column {name!r}.")
    for test, name in enumerate(tests):
        if all(test not in file.found for file in files):
            long = f"{option('test_column')} and {option('percentile')}"
            cure = "" if is_long else f" For a file with a row for each test, add {long}."
            offers = "; ".join(file.offers() for file in files)
            raise UnreadableError(f"There is no test {name!r}: {offers}.{cure}")
    for file in files:
        if not file.found:
            raise UnreadableError(f"One file has none of the tests: {file.offers()}.")
    return files
