"""The students of a selection, each with their results from every file, wide or long."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, combinations, compress
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from prxl.accuracy.group_ranks import GroupRanks
from prxl.core.errors import UnreadableError, option
from prxl.reports.groups.result import group_roles
from prxl.reports.jobs import sources_in
from prxl.reports.selection.options import SelectionOptions
from prxl.tables.accounts import Account
from prxl.tables.cells import as_text, held_in, name_key, quoted, value_key
from prxl.tables.grouping import Mask, mapped, numbered
from prxl.tables.header import ColumnError
from prxl.tables.headings import is_place, naming_columns, school_and_grade
from prxl.tables.reading import several_names
from prxl.tables.scores import NO_RESULT, Scores, Status, read_percentiles
from prxl.tables.sources import Roles, read_table
from prxl.tables.student_ids import (
    as_named,
    counting_rows,
    id_columns,
    id_keys,
    lacks_id,
    names_in,
    of_two_children,
    refuse_repeats,
    students_of,
    two_names_remark,
)
from prxl.tables.table import Table, short_name, where_label

_VALUES_NAMED = 8
_NO_ID = "Rows with no ID, each taken as a student"
_YES_OR_NO = {"y", "n", "yes", "no", "true", "false", "0", "1"}


class Found(NamedTuple):
    """One test in a file: its column, the `rows` that have it, and those rows' ranks."""

    position: int
    rows: Mask
    ranks: Scores


class ResultFile:
    """A file's `whole` table, and the `table` of the rows that are used.

    `found` has each test that it holds, by its place among the tests. `shown` are the columns that
    the report copies, besides the IDs.
    """

    def __init__(
        self, whole: Table, stem: str, tests: Sequence[str], asked: SelectionOptions
    ) -> None:
        table = whole.chosen().without_notes()
        self._label_at, self._rank_at = (
            table.position(name) if name else None for name in (asked.test_column, asked.percentile)
        )
        columns = [None if at in table.ignored else at for at in map(table.position, tests)]
        table = replace(table, figures=[at for at in (*columns, self._rank_at) if at is not None])
        self.whole, self.table, self._asked = whole, table, asked.but(progress=None)
        ids, header = table.roles["id"], table.telling
        evident = naming_columns(header) + school_and_grade(header)
        wanted = [at for at in evident if not table.is_hidden(at)]
        wanted += [at for at in map(table.position, _kept(asked)) if at is not None]
        self.shown = [at for at in dict.fromkeys(wanted) if at not in [*ids, *columns]]
        # Without an ID each row is a student, so one with two rows would be judged twice.
        if not ids:
            joining = " ".join(option("id", header[at]) for at in id_columns(table))
            cure = f", or add {joining} if each has some of the tests"
            refuse_repeats(table, harm="they would be judged twice", cure=cure)
        self.found: dict[int, Found] = {}
        for test, (name, column) in enumerate(zip(tests, columns, strict=True)):
            if place := self._place_of(name, column, stem):
                self.found[test] = self._read(*place)

    def leave_out(self, is_out: Mask, reason: str) -> None:
        """Drop some rows, and account for them."""
        self.table = self.table.without(is_out, reason)
        for test, (position, rows, ranks) in self.found.items():
            self.found[test] = Found(position, rows[~is_out], ranks[~is_out[rows]])

    def offers(self) -> str:
        """What the file calls its tests, for a message."""
        if self._label_at is None or self._rank_at is None:
            names, kind = self.table.header, "the columns"
        else:
            names = [*map(as_text, dict.fromkeys(self.table.column(self._label_at)))]
            kind = f"under {self._asked.test_column!r}"
        more = " and more" if len(names) > _VALUES_NAMED else ""
        return f"{self.table.name} has {kind} {', '.join(map(quoted, names[:_VALUES_NAMED]))}{more}"

    def _place_of(self, name: str, column: int | None, stem: str) -> tuple[int, Mask] | None:
        """A test is a column, or a value in the column of tests, or else the whole file."""
        rows = np.full(len(self.table), name_key(name) == name_key(stem))
        if self._label_at is not None:
            rows = self.table.keys([self._label_at])[0] == value_key(name)
        if self._rank_at is None or not rows.any():
            return None if column is None else (column, np.ones_like(rows))
        if column not in (None, self._rank_at):
            raise UnreadableError(
                f"In {self.table.name}, the test {name!r} could be the column of that name, or "
                f"{self._asked.percentile!r}: add {option('ignore', name)} if it is the second, or "
                f"else leave out {option('percentile')}."
            )
        return self._rank_at, rows

    def _read(self, position: int, rows: Mask) -> Found:
        table = self.table.take(rows)
        ranks = read_percentiles(table, position, self._asked.unit, self._asked.zero)
        if not ranks.is_known.any():
            raise UnreadableError(
                f"{table.title(position)} has no percentiles: it starts with "
                f"{quoted(ranks.cells[0])}."
            )
        return Found(position, rows, ranks)


def _kept(asked: SelectionOptions) -> list[str]:
    return [*several_names(asked.keep), *chain(*group_roles(asked).values())]


def read_files(asked: SelectionOptions, tests: Sequence[str]) -> list[ResultFile]:
    """Read each file. Among several, an option applies to those that it fits."""
    sources, keep = sources_in(asked.rosters), _kept(asked)
    ids = [tuple(names.split("=")) for names in several_names(asked.id)]
    is_alone, is_long = len(sources) == 1, asked.test_column is not None
    if not sources:
        raise UnreadableError("There is no roster to read: give one or more.")
    if is_long and asked.percentile is None:
        raise UnreadableError(f"{option('test_column')} needs {option('percentile')}.")
    if not ids and (is_long or not is_alone):
        raise UnreadableError(f"Add {option('id')}, to tell which rows are one student's.")
    needed, files = [name for name in (asked.test_column, asked.percentile) if name], []
    roles: Roles = {"id": ids, "test": needed or tests, "keep": keep} if is_alone else {"id": ids}
    long = f"{option('test_column')} and {option('percentile')}"
    if_long = "" if is_long else f" For a file with a row for each test, add {long}."
    for source in sources:
        try:
            whole = read_table(source, replace(asked.reading, is_beside=not is_alone), labels=roles)
        except ColumnError as error:
            raise ColumnError(error.marked + (if_long if is_alone else "")) from None
        files.append(ResultFile(whole, PurePath(short_name(source)).stem, tests, asked))
    for name in [*needed, *keep, *asked.reading.where, *asked.reading.ignored]:
        if all(file.table.position(name) is None for file in files):
            raise UnreadableError(f"None of the files has a column {name!r}.")
    for test, name in enumerate(tests):
        if all(test not in file.found for file in files):
            offers = "; ".join(file.offers() for file in files)
            raise UnreadableError(f"There is no test {name!r}: {offers}.{if_long}")
    for file in files:
        if not file.found:
            raise UnreadableError(f"One file has none of the tests: {file.offers()}.")
        is_tested = np.any([found.rows for found in file.found.values()], axis=0)
        file.leave_out(~is_tested, "Rows of other tests")
    _leave_out_outsiders(files)
    if not any(len(file.table) for file in files):
        raise UnreadableError(f"No student meets every condition of {option('where')}.")
    return files


def _leave_out_outsiders(files: Sequence[ResultFile]) -> None:
    """Drop the students of other schools, grades or classes than those that `where` asks for.

    A file that lacks that column would bring them back, with some of their scores missing.
    """
    for name, values in files[0].table.reading.where.items():
        having = [file.whole for file in files if file.whole.position(name) is not None]
        if len(files) == 1 or not any(_places_students(each, each.find(name)) for each in having):
            continue
        inside, outside = set[tuple[str, ...]](), set[tuple[str, ...]]()
        for table in having:
            keys = id_keys(table, table.roles["id"])
            rows = zip(*table.keys([table.find(name)]), *keys, strict=True)
            for value, *key in compress(rows, ~lacks_id(keys, len(table))):
                (inside if value in values else outside).add(tuple(key))
        outsiders = outside - inside
        for file in files:
            ids = zip(*id_keys(file.table, file.table.roles["id"]), strict=True)
            file.leave_out(np.array([key in outsiders for key in ids], bool), where_label())


def _places_students(table: Table, at: int) -> bool:
    """A Separate Room, of yes and no, is the test's and not the student's."""
    if school_and_grade([heading := table.telling[at]]):
        return True
    is_flag = held_in(table.column(at)).keys() <= _YES_OR_NO
    return is_place(heading) and not is_flag


class Candidates:
    """The students of some `files`, in their order. `ranks` has their results, for each test.

    `owners` has each file's student for each row, and `numbers` each student's first row number.
    `remarks` count what was set aside, `accounts` are the files', and `two_names` tell of the IDs
    that are two children's.
    """

    def __init__(self, files: Sequence[ResultFile], names: Sequence[str]) -> None:
        self.files, self._names = files, names
        self.tables = tables = [file.table for file in files]
        sizes = list(map(len, tables))
        ids = (id_keys(table, table.roles["id"]) for table in tables)
        keys = [np.concatenate(column) for column in zip(*ids, strict=True)]
        students, firsts = students_of(keys, sum(sizes))
        self.owners = np.split(students, np.cumsum(sizes)[:-1])
        self.size, self._keys = len(firsts), [key[firsts] for key in keys]
        self.numbers = np.concatenate([table.numbers for table in tables])[firsts]
        self._lacks_id = lacks_id(self._keys, self.size)
        self.remarks = Counter({_NO_ID: int(self._lacks_id.sum()) if keys else 0})
        if len(files) > 1:
            self._check_join()
        whole_names = np.concatenate(list(map(names_in, tables)))
        self._is_unsure = np.bincount(students, of_two_children(students, whole_names)) > 0
        self.ranks = list(map(self._results, range(len(names))))
        self.accounts: list[Account] = []
        self.two_names: list[str] = []
        for file, owners in zip(files, self.owners, strict=True):
            is_unsure, has_result = self._is_unsure[owners], np.zeros(len(owners), dtype=bool)
            for found in file.found.values():
                has_result[found.rows] |= found.ranks.is_known
            lacking = {Status.TWO_NAMES.value: is_unsure, NO_RESULT: ~has_result}
            self.accounts.append(file.table.account_without(lacking))
            self.two_names += two_names_remark(file.table, is_unsure)

    @property
    def ranges(self) -> GroupRanks:
        """A row of results for each student. A rule needs to know only if a range is open."""
        by_test = [GroupRanks(test.value, test.low, test.high).open_only() for test in self.ranks]
        return GroupRanks(*np.stack(by_test, axis=-1))

    def _check_join(self) -> None:
        """Count the students whom each file lacks, and refuse IDs that have failed to match."""
        is_in = np.array([np.bincount(owners, minlength=self.size) > 0 for owners in self.owners])
        names = [short_name(table.name) for table in self.tables]
        for at, name in enumerate(names):
            called = f"table {at + 1}" if names.count(name) > 1 else name
            self.remarks[f"Students not in {called}"] = int((~is_in[at]).sum())
        self._refuse_two_spellings(is_in)
        for at, file in enumerate(self.files):
            is_elsewhere = np.delete(is_in, at, axis=0).any(axis=0)
            absent = [name for test, name in enumerate(self._names) if test not in file.found]
            if absent and is_elsewhere.any() and not (is_elsewhere & is_in[at]).any():
                raise UnreadableError(
                    f"No student in {file.table.name} is in another file, and it has no "
                    f"{absent[0]}: check that {option('id')} holds the same kind of ID in each, "
                    "and that they name the tests alike."
                )

    def _refuse_two_spellings(self, is_in: Mask) -> None:
        """Refuse an ID that is 012 in one file and 12 in another. `is_in` has a row a file."""
        is_unmatched = ~is_in.all(axis=0) & ~self._lacks_id
        keys, is_in = [key[is_unmatched] for key in self._keys], is_in[:, is_unmatched]
        loosely = numbered(*(mapped(value_key, key) for key in keys))[0]
        for one, other in combinations(range(len(is_in)), 2):
            ours, theirs = is_in[one] & ~is_in[other], is_in[other] & ~is_in[one]
            if (alike := np.intersect1d(loosely[ours], loosely[theirs])).size:
                first, second = (
                    ", ".join(key[side & (loosely == alike[0])][0] for key in keys)
                    for side in (ours, theirs)
                )
                raise UnreadableError(
                    f"{self.tables[one].name} has the ID {first}, and {self.tables[other].name} "
                    f"has {second}. Such pairs: {len(alike):,}. If each is one student, write the "
                    "IDs alike: Excel drops leading zeros unless the column is Text."
                )

    def _results(self, test: int) -> Scores:
        """Each student's rank on one test, from whichever file has it."""
        parts, students, sources = [], [], np.full(self.size, None)
        harm = f"they have two results for {self._names[test]}"
        for file, owners in zip(self.files, self.owners, strict=True):
            if not (found := file.found.get(test)):
                continue
            table, rows = file.table, np.flatnonzero(found.rows)
            parts.append(found.ranks.without(self._is_unsure[owners[rows]], Status.TWO_NAMES))
            students.append(owners[rows])
            scored = rows[parts[-1].is_known]
            if np.bincount(owners[scored]).max(initial=0) > 1:
                refuse_repeats(table.take(scored), harm=harm)
            if (again := scored[sources[owners[scored]].astype(bool)]).size:
                name = as_named(table.column(at)[again[0]] for at in table.roles["id"])
                raise UnreadableError(
                    f"{table.name}, row {table.numbers[again[0]]} has {name}, who is in "
                    f"{sources[owners[again[0]]]} too, so {harm}: choose the rows that count with "
                    f"{option('where')}, or delete one."
                )
            sources[owners[scored]] = table.name
        joined = Scores.joined(parts)
        return joined.picked(counting_rows(np.concatenate(students), joined.is_known, self.size))
