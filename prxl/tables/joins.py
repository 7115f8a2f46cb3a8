"""Adding a roster's columns to a table of results, by student and term."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from prxl.core.errors import UnreadableError, option
from prxl.tables.accounts import listed_rows
from prxl.tables.cells import as_text, held_in, is_blank, name_key, quoted, value_key
from prxl.tables.grouping import Cells, Mask, Rows, mapped, marked, numbered, picked
from prxl.tables.header import has_column
from prxl.tables.headings import naming_columns, school_columns, term_columns, year_columns
from prxl.tables.student_ids import (
    id_columns,
    id_keys,
    lacks_id,
    name_columns,
    names_in,
    of_two_children,
)
from prxl.tables.table import Table
from prxl.tables.terms import in_time, listed_as, school_year

# A column of the results, and the roster's that holds the same.
Pair = tuple[int, int]
# What Excel takes from an ID, and what pandas adds.
_PADDING = re.compile(r"^0+(?=\d+$)|(?<=\d)\.0$")
# No child has so many classes, so a column that gives more partners than this is no ID.
_MOST_PARTNERS = 50
# Up to this share of a roster's rows may have another child's ID by mistake.
_MOST_SLIPS = 0.1


def joined(table: Table, roster: Table, ids: Sequence[tuple[str, ...]]) -> Table:
    """The table, with those of the roster's columns that it lacks. Every row stays.

    Each of `ids` is a column's name, and then any other that the roster has for it.
    """
    source, notes = roster.account.name, dict[str, Mask]()
    on = [(id_column(table, names), id_column(roster, names[::-1])) for names in ids]
    on = on or [_evident_id(table, roster)]
    keys = [_id_keys(table, roster, pair) for pair in on]
    terms, schools = (_alike(table, roster, kind) for kind in (term_columns, school_columns))
    keys += [_term_keys(table, roster, pair, notes) for pair in terms]
    for pair in _alike(table, roster, year_columns):
        years = mapped(_year_key, np.append(table.keys(pair[:1])[0], roster.keys(pair[1:])[0]))
        # A bare 2027 may be a calendar year, or either of two school years.
        are_spans = {"-" in key for key in set(years) if key}
        is_same = name_key(table.header[pair[0]]) == name_key(roster.header[pair[1]])
        has_choice = is_same and len(held_in(roster.column(pair[1]))) > 1
        if are_spans == {True} or (are_spans == {False} and has_choice):
            terms, keys = [*terms, pair], [*keys, years]
    places = {name_key(name): at for at, name in enumerate(table.header)}
    joining = {at for _, at in on + terms}
    rest = [at for at, name in enumerate(roster.header) if name and at not in joining]
    shared = [(places[key], at) for at in rest if (key := name_key(roster.header[at])) in places]

    # Each of the `rows` is paired with one of the roster's, its partner, and may come again.
    rows, partners = _partners(table, roster, keys, on + terms)
    is_listed = np.isin(np.arange(len(table)), rows)
    is_own = ~_is_another_child(table, roster, rows, partners, keys, schools)
    rows, partners = _closest(table, roster, rows[is_own], partners[is_own], {*shared, *schools})

    added = [at for at in rest if at not in dict(shared).values()]
    origins = dict(enumerate(added, width := table.cells.shape[1]))
    origins |= {own: at for own, at in shared if _is_empty(table, own)}
    cells = np.hstack([table.cells.to_numpy(), np.full((len(table), len(added)), None)])
    torn: dict[str, Mask] = {}
    for own, at in origins.items():
        chosen, is_torn = _agreed(roster.column(at), rows, partners, len(table))
        column = picked(roster.column(at), chosen, None)
        cells[:, own] = mapped(as_text, column) if table.separator else column
        if is_torn.any():
            torn[roster.header[at]] = is_torn

    if torn:
        is_torn = np.any(list(torn.values()), axis=0)
        rivals = listed_rows(np.unique(roster.numbers[partners[is_torn[rows]]]))
        notes[f"Rows with no {' or '.join(torn)}, since {source} disagrees in {rivals}"] = is_torn
    is_alone = np.bincount(rows, minlength=len(table)) == 0
    notes[f"Rows whose ID is another child's in {source}"] = is_alone & is_listed
    if not is_listed.all():
        notes[f"Rows with no partner in {source}"] = ~is_listed & ~table.is_note
    names = [*table.header_row[1], *[None] * (width - len(table.header))]
    hidden = (own for own, at in origins.items() if roster.is_hidden(at))
    return replace(
        table.holding(names + [roster.header[at] for at in added], cells, hidden),
        origins={own: (roster, at) for own, at in origins.items()},
        noted={why: table.numbers[marks] for why, marks in notes.items() if marks.any()},
    )


def id_column(table: Table, names: Sequence[str]) -> int:
    """The first of an ID's names that a table has."""
    for name in names:
        if has_column(table.header_row, name):
            return table.find(name)
    raise UnreadableError(
        f"{table.name} has no column {names[0]!r} to join by: if the files have two names for it, "
        f"write both, as in {option('id', 'StudentID=SID')}."
    )


def _evident_id(table: Table, roster: Table) -> Pair:
    """One that has the same heading in both. Under two headings, IDs may be of two kinds."""
    names = name_columns(table)
    for at in (*naming_columns(table.telling), *id_columns(table)):
        if at not in names and (theirs := roster.position(table.header[at])) is not None:
            return at, theirs
    own, other = (
        next((each.header[at] for at in id_columns(each)), usual)
        for each, usual in ((table, "StudentID"), (roster, "SID"))
    )
    raise UnreadableError(
        f"{table.name} and {roster.name} share no evident ID: name the column to join by, as in "
        f"{option('id', own if own == other else f'{own}={other}')}."
    )


def _alike(table: Table, roster: Table, kind: Callable[[list[str]], list[int]]) -> list[Pair]:
    """Each one's first column of a kind, if both have one that holds anything."""
    own, theirs = (
        [at for at in kind(each.telling) if not _is_empty(each, at)] for each in (table, roster)
    )
    return list(zip(own[:1], theirs, strict=False))


def _is_empty(table: Table, at: int) -> bool:
    return all(map(is_blank, table.column(at)))


def _id_keys(table: Table, roster: Table, pair: Pair) -> Cells:
    """One table's IDs and then the other's. Leading zeros count only where they part two IDs."""
    own, theirs = id_keys(table, pair[:1])[0], id_keys(roster, pair[1:])[0]
    exact = np.append(own, theirs)
    bare = mapped(lambda key: _PADDING.sub("", key), exact)
    sides = np.arange(len(exact)) >= len(own)
    # If the results have lost their zeros, 12 could be the roster's 12 or its 012. It then gets
    # both as partners, so that any difference between them is noticed.
    is_judged = ~sides | (bare[~sides] != own).any()
    firsts = numbered(sides, exact)[1]
    spellings = pd.DataFrame({"side": sides, "bare": bare}).iloc[firsts[is_judged[firsts]]]
    twice = spellings["bare"][spellings.duplicated()]
    keys = np.where(pd.Index(bare, dtype=object).isin(twice), exact, bare)
    keys[np.concatenate([lacks_id([each], len(each)) for each in (own, theirs)])] = ""
    return keys


def _term_keys(table: Table, roster: Table, pair: Pair, notes: dict[str, Mask]) -> Cells:
    """The same for terms. One that the roster lacks takes the last before it in its year."""
    own, theirs = table.keys(pair[:1])[0], roster.keys(pair[1:])[0]
    listed, spelled = held_in(roster.column(pair[1])), {}
    for key, shown in held_in(table.column(pair[0])).items():
        spelled[key] = found = listed_as(key, listed)
        same_year = [each for each in listed if school_year(each) == school_year(key) != ""]
        if found not in listed and same_year:
            earlier = [each for each in same_year if in_time(each) <= in_time(key)]
            spelled[key] = near = max(earlier or [min(same_year, key=in_time)], key=in_time)
            notes[f"Rows of {shown} joined to the roster of {listed[near]}"] = own == key
    # A roster's bare Fall cannot be that of two years.
    bare = [found for key, found in spelled.items() if found != key and not school_year(found)]
    spelled = {key: found for key, found in spelled.items() if bare.count(found) < 2}
    return np.append(mapped(lambda key: spelled.get(key, key), own), theirs)


def _year_key(key: str) -> str:
    return school_year(key) or key


def _partners(
    table: Table, roster: Table, keys: Sequence[Cells], on: Sequence[Pair]
) -> tuple[Rows, Rows]:
    """Each row of the table beside each row of the roster that has its keys."""
    codes = pd.DataFrame({"key": numbered(*keys)[0]})[keys[0] != ""].reset_index()
    own, theirs = codes[codes["index"] < len(table)], codes[codes["index"] >= len(table)]
    count = own["key"].map(theirs["key"].value_counts()).sum()
    if len(table) and not 0 < count <= _MOST_PARTNERS * len(table):
        examples = (
            ", ".join(f"{each.header[at]} {quoted(each.column(at)[0])}" for at in positions)
            for each, positions in zip((table, roster), zip(*on, strict=True), strict=True)
        )
        raise UnreadableError(
            f"The rows of {table.name} have {'too many partners' if count else 'no partner'} in "
            f"{roster.name}. One starts with {' and the other with '.join(examples)}: check "
            f"{option('join')}, or name the column of the students' own IDs with {option('id')}."
        )
    pairs = own.merge(theirs, on="key")
    return pairs["index_x"].to_numpy(), pairs["index_y"].to_numpy() - len(table)


def _is_another_child(
    table: Table, roster: Table, rows: Rows, partners: Rows, keys: list[Cells], schools: list[Pair]
) -> Mask:
    """The pairs that have unrelated names, or two schools where each numbers its own children."""
    own, theirs = names_in(table), names_in(roster)
    # Only names with no word in common are worth a slow comparison.
    is_other = marked(_share_no_word, own[rows], theirs[partners])
    names = np.column_stack([own[rows[is_other]], theirs[partners[is_other]]])
    which = numbered(*names.T)[0].repeat(2)
    is_other[is_other] = of_two_children(which, names.ravel())[::2]
    students = numbered(*keys)[0][len(table) :]
    is_shared = of_two_children(students, theirs) & (keys[0][len(table) :] != "")
    for at, its in schools if is_shared.sum() > max(_MOST_SLIPS * len(roster), 2) else ():
        one, other = table.keys([at])[0][rows], roster.keys([its])[0][partners]
        # The two files may call a school by two names.
        is_other |= (one != other) & pd.Index(one).isin(other[other != ""])
    return is_other


def _share_no_word(*names: str) -> bool:
    one, other = (set(re.findall(r"\w\w+", name.casefold())) for name in names)
    return bool(one and other) and one.isdisjoint(other)


def _closest(
    table: Table, roster: Table, rows: Rows, partners: Rows, shared: set[Pair]
) -> tuple[Rows, Rows]:
    """Of a child's several rows, as in two schools, those that agree most with the result's."""
    likeness, several = np.zeros(len(rows)), np.flatnonzero(np.bincount(rows)[rows] > 1)
    for own, at in shared:
        one, other = table.column(own)[rows[several]], roster.column(at)[partners[several]]
        likeness[several] += (mapped(value_key, one) == mapped(value_key, other)) & one.astype(bool)
    is_closest = likeness == pd.Series(likeness).groupby(rows).transform("max").to_numpy()
    return rows[is_closest], partners[is_closest]


def _agreed(column: Cells, rows: Rows, partners: Rows, size: int) -> tuple[Rows, Mask]:
    """For each row, a partner that has a value, or -1, and whether its partners' values differ."""
    chosen, several = np.full(size, -1), np.bincount(rows)[rows] > 1
    chosen[rows] = partners
    rows, partners = rows[several], partners[several]
    keys = mapped(value_key, column[partners])
    firsts = numbered(rows, keys)[1]
    firsts = firsts[keys[firsts] != ""]
    chosen[rows[firsts]] = partners[firsts]
    is_torn = np.bincount(rows[firsts], minlength=size) > 1
    return np.where(is_torn, -1, chosen), is_torn
