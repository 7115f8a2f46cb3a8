"""Noticing two children who have one ID."""

import re
import unicodedata
from difflib import SequenceMatcher
from itertools import product

import numpy as np

from prxl.tables.accounts import listed_rows
from prxl.tables.cells import as_text
from prxl.tables.grouping import Cells, Mask, Rows, grouped, mapped, numbered
from prxl.tables.headings import is_part_of_name
from prxl.tables.student_ids import (
    as_named,
    id_columns,
    id_keys,
    is_no_id,
    may_repeat,
    name_columns,
    students_of,
)
from prxl.tables.table import Table

# Two spellings of a name have this share of their letters in common, as Smith and Smyth do.
_ALIKE = 0.75
# A nickname may be the start of the name, as Ben is.
_SHORTEST_START = 3
_IDS_NAMED = 10
# In Chinese, Japanese and Korean, each character is a part of the name.
_PART = re.compile(r"[\u2e80-\ud7ff\U00020000-\U0003ffff]|[^\W\d_]{2,}")


def names_in(table: Table) -> Cells:
    """Each row's whole name. A first or a last name alone cannot show that it is another child."""
    names = name_columns(table)
    if len(names) == 1 and is_part_of_name(table.header[names[0]]):
        names = []
    return _joined(table, names)


def of_two_children(students: Rows, names: Cells) -> Mask:
    """The rows of each student who has names with nothing in common."""
    firsts = numbered(students, names)[1]
    firsts = firsts[np.bincount(students[firsts])[students[firsts]] > 1]
    doubtful = [
        students[firsts[rows[0]]]
        for rows in grouped(students[firsts])
        if not _are_one([parts for name in names[firsts[rows]] if (parts := _parts(name))])
    ]
    return np.isin(students, doubtful)


def with_two_names(table: Table) -> Mask:
    """The same, in one table."""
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
    each = [f"{ids[at[0]]} ({listed_rows(own.numbers[at])})" for at in grouped(ids)]
    more = f", and {len(each) - _IDS_NAMED:,} more" * (len(each) > _IDS_NAMED)
    told = f"IDs with two unrelated names in {table.account.name}, and so no figures: "
    return [f"{told}{', '.join(each[:_IDS_NAMED])}{more}."] * bool(each)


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
