"""Which rows are one student's, and which ID is two children's."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prxl.core.errors import UnreadableError, option
from prxl.core.prose import first_few
from prxl.core.screening import FEWEST_STUDENTS
from prxl.tables.accounts import listed_rows
from prxl.tables.cells import Cell, as_text, quoted, value_key
from prxl.tables.grouping import (
    Cells,
    Mask,
    Rows,
    grouped,
    mapped,
    marked,
    numbered,
    parted,
    varies,
)
from prxl.tables.headings import is_name, is_part_of_name, naming_columns, sitting_columns
from prxl.tables.table import Table

# What an export or a failed lookup writes for a student with no ID.
_NO_IDS = {"", "-", "--", "?", ".", "#n/a", "n/a", "na", "nan", "none", "null", "unknown"}
_COLUMNS_NAMED, _STUDENTS_NAMED, _CELLS_JUDGED = 6, 3, 30
# Up to this share of the rows may repeat a name by chance.
_NAMESAKES = 0.05
# If this share of the rows repeat a student under another value, a column holds terms or subjects.
_REPEATED = 0.1
# A value that is usually on more rows than this names a school or the like, and not a student.
_MOST_ROWS_EACH = 3
_ADDRESS, _CODE = re.compile(r"\S+@\S+"), re.compile(r"\S*\d\S*")
# Under an unknown heading, an ID must be in the first columns, and too long to be a score.
_LONG_CODE, _FIRST_COLUMNS = re.compile(r"\d{6,}|[^\W\d]+[-_]?\d{2,}"), 3
_NUMBERED, _STAND_IN = re.compile(r"\D{0,3}0*[1-9][\d-]*"), re.compile(r"0+|\D+")
_SHORT_FIGURE = re.compile(r"\d{1,4}(\W.*)?")
# Two spellings of a name have this share of their letters in common, as Smith and Smyth do.
_ALIKE = 0.75
# A nickname may be the start of the name, as Ben is.
_SHORTEST_START = 3
# In Chinese, Japanese and Korean, each character is a part of the name.
_PART = re.compile(r"[\u2e80-\ud7ff\U00020000-\U0003ffff]|[^\W\d_]{2,}")


def id_key(cell: Cell) -> str:
    """An ID without its case and outer spaces. Unlike grades, 012 and 12 may be two students."""
    return unicodedata.normalize("NFC", as_text(cell).strip()).casefold()


def is_no_id(keys: Iterable[str]) -> bool:
    """Whether none of a row's `id_key`s names anyone."""
    return _NO_IDS.issuperset(keys)


def as_named(cells: Iterable[Cell]) -> str:
    """A student as a message names them."""
    return " ".join(as_text(cell).strip() for cell in cells).strip()


def id_keys(table: Table, positions: Iterable[int]) -> list[Cells]:
    """The `id_key`s of some columns."""
    return [mapped(id_key, table.column(at)) for at in positions]


def lacks_id(keys: Sequence[Cells], size: int) -> Mask:
    """`is_no_id`, for each of so many rows. Among long codes, TBD and 0 are none either."""

    def lacks(column: Cells) -> Mask:
        is_none, sample = pd.Index(column, dtype=object).isin(_NO_IDS), column[:: size // 200 + 1]
        # A username may have no digit, and IDs that count up may start at 0.
        are_codes = sum(bool(_NUMBERED.fullmatch(key)) for key in sample) > 0.75 * len(sample)
        is_long = are_codes and min(len(key) for key in sample if _NUMBERED.fullmatch(key)) > 2
        return is_none | marked(_STAND_IN.fullmatch, column) if is_long else is_none

    return np.logical_and.reduce([np.ones(size, dtype=bool), *map(lacks, keys)])


def students_of(keys: Sequence[Cells], size: int, *within: NDArray[Any]) -> tuple[Rows, Rows]:
    """Number each row's student, and give each one's first row. One with no ID has just one row.

    A student counts once for each value of the columns `within`.
    """
    return numbered(np.where(lacks_id(keys, size), np.arange(size), -1), *keys, *within)


def counting_rows(students: Rows, has_result: Mask, size: int) -> Rows:
    """For each of so many students, their row, or -1. One with no result gives way to another."""
    rows = np.full(size, -1)
    # Where a student has several rows, the last that is assigned stands.
    in_order = has_result.argsort(stable=True)
    rows[students[in_order]] = in_order
    return rows


def id_columns(table: Table) -> list[int]:
    """What tells students apart: the columns that were named, or an ID, or else their names."""
    if named := table.roles.get("id"):
        return named
    names = name_columns(table)
    if headed := [at for at in naming_columns(table.telling) if at not in names]:
        return headed[:1]
    # Under any other heading, an address may be a parent's, which brothers and sisters share.
    return [at for at in table.spare if _holds_ids(table, at, bool(names))][:1] + names


def name_columns(table: Table) -> list[int]:
    """Those headed as names, unless they hold codes, as a column headed Candidate may."""
    headed = (at for at in naming_columns(table.telling) if is_name(table.header[at]))
    return [at for at in headed if not _mostly(_CODE, table.sample(at))]


def _holds_ids(table: Table, at: int, has_names: bool) -> bool:
    """With no name beside it, a code may be a date of birth or a centre's."""
    cells, may_be_code = table.sample(at), has_names and at < _FIRST_COLUMNS
    is_id = _mostly(_ADDRESS, cells) or (may_be_code and _mostly(_LONG_CODE, cells))
    return is_id and _MOST_ROWS_EACH * len(set(cells)) > max(len(cells), 4 * _MOST_ROWS_EACH)


def _mostly(pattern: re.Pattern[str], cells: Cells) -> bool:
    texts = [text for cell in cells[:_CELLS_JUDGED] if (text := as_text(cell).strip())]
    return 2 * sum(bool(pattern.fullmatch(text)) for text in texts) > len(texts)


def tells_students_apart(
    table: Table, at: int, *within: Cells, fewest: int = FEWEST_STUDENTS
) -> bool:
    """Whether each of a column's values is one student's, among rows that are alike `within`.

    Unless its heading says so too, that takes the `fewest` different values.
    """
    (keys,) = table.keys([at])
    others = table.keys(each for each in sittings(table) if each != at)
    which, firsts = numbered(keys, *within, *others)
    if not (sizes := np.bincount(which)[keys[firsts] != ""]).size:
        return False
    if at in (*table.roles.get("id", ()), *naming_columns(table.header)):
        # A column headed Name may be that of the school.
        return bool(np.median(sizes) <= _MOST_ROWS_EACH)
    # Ages and dates may differ in nearly every row, and name nobody.
    is_figures = fewest > 1 and _mostly(_SHORT_FIGURE, keys)
    return len(set(keys)) >= fewest and np.median(sizes) == 1 and not is_figures


def sittings(table: Table) -> list[int]:
    """The columns that say what was tested, and when. One of scores may be headed Test."""
    return [at for at in sitting_columns(table.telling) if at not in table.figures]


def students_in(table: Table, *within: NDArray[Any]) -> tuple[Rows, Rows]:
    """`students_of` a table. Rows that may be of namesakes are taken for two children's."""
    ids, size = id_columns(table), len(table)
    students, firsts = students_of(keys := id_keys(table, ids), size, *within)
    later = np.flatnonzero(firsts[students] != np.arange(size))
    if table.roles.get("id") or not later.size or ids != name_columns(table):
        return students, firsts
    # Children share a first name often, a whole name seldom, and all their results too hardly ever.
    are_whole, cells = len(keys) > 1 or all(" " in key for key in keys[0][later]), table.cells
    if not are_whole or len(later) <= max(1, _NAMESAKES * size):
        is_copy = (cells.to_numpy()[later] == cells.to_numpy()[firsts[students[later]]]).all(axis=1)
        others = later[~(is_copy & are_whole & (cells.shape[1] > len(ids) + 1))]
        students = students.copy()
        students[others] = size + others
    return numbered(students)


def parts_sittings(table: Table, known: Sequence[int], *columns: int) -> bool:
    """Whether students come again under some columns' other values, where the `known` agree."""
    keys = table.keys(known)
    pooled, apart = (len(students_in(table, *keys, *table.keys(c))[1]) for c in ((), columns))
    return apart - pooled > _REPEATED * apart


def may_repeat(table: Table) -> bool:
    """A quick look for an ID that comes twice, which spares most rosters a close one."""
    ids = id_columns(table)
    return bool(ids) and not pd.Index(table.column(ids[0]), dtype=object).is_unique


def occasions(table: Table) -> Rows:
    """How many rows each row's student has before it, so that a page can count children."""
    if not may_repeat(table):
        return np.zeros(len(table), dtype=np.intp)
    keys = id_keys(table, id_columns(table))
    students = students_of(keys, len(table), *table.keys(sittings(table)))[0]
    return np.asarray(pd.Series(students).groupby(students).cumcount(), dtype=np.intp)


def _repeats(table: Table, *within: NDArray[Any]) -> Rows:
    """The first two rows of each student who has several with the same values `within`."""
    students, firsts = students_in(table, *within)
    later = np.flatnonzero(firsts[students] != np.arange(len(table)))
    later = later[~pd.Index(students[later]).duplicated()]
    return np.column_stack([firsts[students[later]], later])


def repeats_remark(table: Table, has_result: Mask) -> list[str]:
    """Tell of any student with two results for one test, where each row stands by itself."""
    if not may_repeat(table):
        return []
    keys, table = table.keys(sittings(table)), table.take(has_result)
    pairs = table.numbers[_repeats(table, *(key[has_result] for key in keys))]
    return [
        f"Students with several results for one test, each of which is counted: {len(pairs):,}, "
        f"as in rows {one} and {other}."
        for one, other in pairs[:1]
    ]


def refuse_repeats(table: Table, *within: NDArray[Any], harm: str, cure: str = "") -> None:
    """Refuse a student who has two rows with the same values `within`, which would do `harm`.

    `cure` is any other way than `where` to mend that.
    """
    ids, later = id_columns(table), _repeats(table, *within)
    if not (pairs := later[:_STUDENTS_NAMED].tolist()):
        return
    cells, numbers = table.cells.to_numpy(), table.numbers
    named = "; ".join(
        f"{as_named(cells[other, ids])} in rows {numbers[one]} and {numbers[other]}"
        for one, other in pairs
    )
    more = f"; and {len(later) - len(pairs):,} more" if len(later) > len(pairs) else ""
    advice = "nothing that rows could be chosen by: delete one"
    if differences := _differences(table, *cells[pairs[0]]):
        advice = f"{differences}: choose the rows that count with {option('where')}"
    raise UnreadableError(
        f"{table.name} has {named}{more}, so {harm}. The first two rows differ in {advice}{cure}. "
        f"If they are two students, name all the columns that tell them apart with {option('id')}."
    )


def _differences(table: Table, one: Sequence[Cell], other: Sequence[Cell]) -> str:
    """The labels that tell two rows apart, with words before figures, which choose better."""
    found = [
        at
        for at, name in enumerate(table.header)
        if name and at not in table.figures and not table.is_hidden(at)
        if value_key(one[at]) != value_key(other[at])
    ]
    found.sort(key=lambda at: not (as_text(one[at]) + as_text(other[at])).isalpha())
    return ", ".join(
        f"{table.header[at]} ({quoted(one[at])}, {quoted(other[at])})"
        for at in found[:_COLUMNS_NAMED]
    )


def names_in(table: Table) -> Cells:
    """Each row's whole name. A first or a last name alone cannot show that it is another child."""
    names = name_columns(table)
    if len(names) == 1 and is_part_of_name(table.header[names[0]]):
        names = []
    return _joined(table, names)


def of_two_children(students: Rows, names: Cells) -> Mask:
    """The rows of each student who has names with nothing in common."""
    firsts = numbered(students, names)[1]
    doubtful = [
        students[rows[0]]
        for rows in parted(firsts[varies(students, names)[firsts]], students)
        if not _are_one([parts for name in names[rows] if (parts := _parts(name))])
    ]
    return np.isin(students, doubtful)


def with_two_names(table: Table) -> Mask:
    """The rows of a table whose ID has two unrelated names."""
    nobody = np.zeros(len(table), dtype=bool)
    if not (name_columns(table) and may_repeat(table)):
        return nobody
    students = students_of(id_keys(table, id_columns(table)), len(table))[0]
    found = of_two_children(students, names_in(table))
    # Numbers that start again in each class were never meant to tell all the students apart.
    doubtful, repeated = np.unique(students[found]).size, (np.bincount(students) > 1).sum()
    return nobody if not table.roles.get("id") and 2 * doubtful > max(repeated, 4) else found


def two_names_remark(table: Table, rows: Mask) -> list[str]:
    """Name those IDs, for the office alone."""
    own = table.take(rows)
    ids = _joined(own, id_columns(table))
    named = first_few([f"{ids[at[0]]} ({listed_rows(own.numbers[at])})" for at in grouped(ids)])
    remark = f"IDs with two unrelated names in {table.account.name}, and so no figures: {named}."
    return [remark] if named else []


def _joined(table: Table, positions: list[int]) -> Cells:
    return mapped(lambda *cells: as_named(cells), *map(table.column, [None, *positions]))


def _parts(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name := as_text(name).casefold())
    plain = unicodedata.normalize(
        "NFC", "".join(c for c in letters if not unicodedata.combining(c))
    )
    return [] if is_no_id([name]) else _PART.findall(re.sub("['\u2019]", "", plain))


def _are_one(names: list[list[str]]) -> bool:
    """Whether each name is linked to the first, directly or through the others."""
    known, rest = names[:1], names[1:]
    while linked := [name for name in rest if any(_are_related(name, each) for each in known)]:
        known, rest = linked, [name for name in rest if name not in linked]
    return not rest


def _are_related(one: list[str], other: list[str]) -> bool:
    # Names in two scripts cannot be compared.
    if len({unicodedata.name(each[0][0], "?").split()[0] for each in (one, other)}) > 1:
        return True
    return any(
        SequenceMatcher(None, a, b).ratio() >= _ALIKE
        or (min(len(a), len(b)) >= _SHORTEST_START and (a.startswith(b) or b.startswith(a)))
        for a, b in [*product(one, other), ("".join(one), "".join(other))]
    )
