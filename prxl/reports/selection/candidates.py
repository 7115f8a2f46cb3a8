"""The students of a selection, each with their results from every file."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from prxl.accuracy.group_ranks import GroupRanks
from prxl.core.errors import UnreadableError, option
from prxl.reports.selection.files import ResultFile
from prxl.tables.cells import value_key
from prxl.tables.grouping import Rows, marked, numbered
from prxl.tables.headings import school_and_grade
from prxl.tables.scores import Scores
from prxl.tables.student_ids import (
    as_named,
    counting_rows,
    id_keys,
    lacks_id,
    refuse_repeats,
    students_of,
)
from prxl.tables.table import Table, short_name, where_label


class Candidates:
    """The students, in the files' order.

    `tables` has each file's rows that are used, and `owners` the student of each of those. `ranks`
    has each student's result, for each test. `remarks` count what was set aside.
    """

    def __init__(self, files: Sequence[ResultFile], names: Sequence[str]) -> None:
        self.files, self._names, outsiders = files, names, _outsiders(files)
        self.tables = [_used(file, outsiders) for file in files]
        sizes = list(map(len, self.tables))
        if not sum(sizes):
            raise UnreadableError(f"No student meets every condition of {option('where')}.")
        each = (id_keys(table, table.roles["id"]) for table in self.tables)
        keys = [np.concatenate(column) for column in zip(*each, strict=True)]
        students, firsts = students_of(keys, sum(sizes))
        self.size, self.owners = len(firsts), np.split(students, np.cumsum(sizes)[:-1])
        self._keys = [key[firsts] for key in keys]
        self._is_lone = lacks_id(self._keys, self.size)
        self.remarks = sum((Counter(each.counts_left_out) for each in self.tables), Counter[str]())
        self.remarks["Rows with no ID, each taken as a student"] = int(self._is_lone.sum()) * bool(
            keys
        )
        self._check_join()
        self.ranks = list(map(self._results, range(len(names))))

    def profiles(self) -> tuple[GroupRanks, Rows]:
        """The different rows of results, since many students share one, and which each has."""
        # Of a rank that stands for a range, a rule needs to know only whether that is open.
        ends = [
            [np.where(each.is_open, end, each.value) for end in (each.low, each.high)]
            for each in self.ranks
        ]
        parts = np.array([[each.value, *own] for each, own in zip(self.ranks, ends, strict=True)])
        which, firsts = numbered(*parts.reshape(-1, self.size))
        return GroupRanks(*parts[..., firsts].transpose(1, 2, 0)), which

    def _check_join(self) -> None:
        members = [set(owners.tolist()) for owners in self.owners]
        for file, own in zip(self.files, members, strict=True):
            self.remarks[f"Students not in {short_name(file.table.name)}"] += self.size - len(own)
        for one, other in combinations(range(len(members)), 2):
            first, second = (
                self._loose(members[a] - members[b]) for a, b in ((one, other), (other, one))
            )
            if alike := sorted(first.keys() & second.keys()):
                raise UnreadableError(
                    f"{self.files[one].table.name} has the ID {first[alike[0]]}, and "
                    f"{self.files[other].table.name} has {second[alike[0]]}. Such pairs: "
                    f"{len(alike):,}. If each is one student, write the IDs alike: Excel drops "
                    "leading zeros unless the column is Text."
                )
        for at, file in enumerate(self.files):
            others = set().union(*(each for place, each in enumerate(members) if place != at))
            absent = [name for test, name in enumerate(self._names) if test not in file.found]
            if absent and others and not others & members[at]:
                raise UnreadableError(
                    f"No student in {file.table.name} is in another file, and it has no "
                    f"{absent[0]}: check that {option('id')} holds the same kind of ID in each, "
                    "and that they name the tests alike."
                )

    def _loose(self, students: set[int]) -> dict[tuple[str, ...], str]:
        keys = ([key[at] for key in self._keys] for at in students if not self._is_lone[at])
        return {tuple(map(value_key, key)): ", ".join(key) for key in keys}

    def _results(self, test: int) -> Scores:
        parts, owners = [], []
        earlier: dict[int, str] = {}
        for file, table, students in zip(self.files, self.tables, self.owners, strict=True):
            if found := file.found.get(test):
                numbers = file.table.numbers[found.has_it]
                is_used = np.isin(table.numbers, numbers)
                parts.append(found.ranks[np.isin(numbers, table.numbers)])
                owners.append(students[is_used])
                scored = np.flatnonzero(is_used)[parts[-1].is_known]
                self._refuse_second(test, table.take(scored), students[scored].tolist(), earlier)
        joined = Scores.joined(parts)
        return joined.picked(counting_rows(np.concatenate(owners), joined.is_known, self.size))

    def _refuse_second(
        self, test: int, table: Table, students: list[int], earlier: dict[int, str]
    ) -> None:
        """Refuse a second result in one table, or in an `earlier` one, which has each's name."""
        harm = f"they have two results for {self._names[test]}"
        refuse_repeats(table, table.roles["id"], harm=harm)
        for student in earlier.keys() & students:
            row = students.index(student)
            name = as_named(table.column(at)[row] for at in table.roles["id"])
            raise UnreadableError(
                f"{table.name}, row {table.numbers[row]} has {name}, who is in {earlier[student]} "
                f"too, so {harm}: choose the rows that count with {option('where')}, or delete one."
            )
        earlier |= dict.fromkeys(students, table.name)


def _outsiders(files: Sequence[ResultFile]) -> set[tuple[str, ...]]:
    """The IDs of the students in other schools or grades than those that `where` asks for.

    A file that lacks that column would bring them back, with some of their scores missing.
    """
    found: set[tuple[str, ...]] = set()
    for name, values in files[0].table.reading.where.items() if len(files) > 1 else ():
        inside, outside = set[tuple[str, ...]](), set[tuple[str, ...]]()
        for table in (file.whole for file in files if school_and_grade([name])):
            if (at := table.position(name)) is not None:
                keys = id_keys(table, table.roles["id"])
                rows = zip(lacks_id(keys, len(table)), *table.keys([at]), *keys, strict=True)
                for _, value, *key in (row for row in rows if not row[0]):
                    (inside if value in values else outside).add(tuple(key))
        found |= outside - inside
    return found


def _used(file: ResultFile, outsiders: set[tuple[str, ...]]) -> Table:
    has_test = np.logical_or.reduce([found.has_it for found in file.found.values()])
    table = file.table.without(~has_test, "Rows of other tests")
    if not outsiders:
        return table
    is_out = marked(lambda *key: key in outsiders, *id_keys(table, table.roles["id"]))
    return table.without(is_out, where_label())
