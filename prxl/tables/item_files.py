"""Reading a file that has a row for each student and a column for each item."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np
import pandas as pd

from prxl.core.arrays import Array
from prxl.core.errors import UnreadableError, option
from prxl.reliability.item_analysis import Choices, UnscoredItem, unscored_item
from prxl.reliability.item_scores import BlankRule, ItemScores
from prxl.reliability.item_screening import given_to, refuse_strays
from prxl.tables.accounts import Account
from prxl.tables.attempts import OTHER_ATTEMPTS, Attempt, attempt_columns, other_attempts
from prxl.tables.cells import Cell, value_key
from prxl.tables.headings import is_total, names_a_test, naming_columns, sitting_columns
from prxl.tables.item_columns import (
    by_question,
    evident_columns,
    find_named,
    named_columns,
    refuse_unlisted,
    refuse_unordered,
)
from prxl.tables.item_layout import ItemRows, read_item_rows, refuse_non_students
from prxl.tables.item_marks import ItemMarks, bank_names, keys_in_use, mark
from prxl.tables.item_shapes import from_long, read_upright, refuse_other_shapes
from prxl.tables.key_files import AnswerKey, Key, read_keys
from prxl.tables.mixed_tests import refuse_mixed
from prxl.tables.own_totals import check_totals, unfinished
from prxl.tables.packed_answers import refuse_odd_ends, unpacked
from prxl.tables.reading import Reading
from prxl.tables.student_ids import id_columns
from prxl.tables.table import Source, Table

NO_ANSWERS = "Students who answered nothing, left out"
UNFINISHED = "Attempts that have no total yet, left out"
_DASHES = frozenset(["-", "'-", "--", "\N{EN DASH}", "\N{EM DASH}"])
# Such a count follows the total, and is neither an item nor the name of a test.
_TALLY = re.compile(r"(n|num|number)? ?(incorrect|wrong)", re.IGNORECASE)


@dataclass(frozen=True)
class ItemRequest:
    """What a user said of an item file. Columns are named singly, or as "Q1:Q60".

    items: By default all the columns but those of text, IDs, groups or totals.
    long: The columns of items and of answers, if each row is one answer.
    groups: Columns that are never items or tests.
    domain: A column of the key's table.
    is_external: Whether the anchor is no part of the total, so that a key may call it unscored.
    has_strata: Whether the items' strata were listed, in order.
    parts_tests: Whether a column with some heading must have one value.
    """

    items: Sequence[str] = ()
    unscored: Sequence[str] = ()
    anchor: Sequence[str] = ()
    ids: Sequence[str] = ()
    is_external: bool = False
    key: AnswerKey | None = None
    trusts_key: bool = False
    max_points: Sequence[float] | None = None
    blanks: BlankRule | None = None
    attempt: Attempt | None = None
    across: bool = False
    long: Sequence[str] = ()
    groups: Sequence[str] = ()
    domain: str | None = None
    has_strata: bool = False
    checks_totals: bool = True
    parts_tests: Callable[[str], bool] = names_a_test


@dataclass(frozen=True, eq=False)
class ItemFile:
    """What an item file holds.

    table: The students' rows, whose columns have the roles "id", "items", "unscored" and "anchor".
    items: The scores that can be analysed. Its `kept` says which of those rows they are.
    choices: For each item that was marked by a key, the options that the kept students chose.
    unscored: The items that are no part of the total.
    pretest: The kept students' scores on those, with NaN where one was not given.
    other_columns: The headings of the columns that are not items.
    has_points: Whether the items' points were stated, and not taken from the highest scores.
    domains: Each item's, if the key's table has them.
    """

    table: Table
    account: Account
    items: ItemScores
    choices: Mapping[int, Choices]
    unscored: Sequence[UnscoredItem]
    pretest: Array
    other_columns: Sequence[str]
    has_points: bool
    domains: Sequence[Cell]


def read_item_file(source: Source, reading: Reading, asked: ItemRequest) -> ItemFile:
    """Read item scores, or mark the options chosen by a key or by a row that is labelled Key."""
    given = [] if asked.key is None else read_keys(asked.key, reading, asked.domain)
    rows = _rows(source, replace(reading, missing=reading.missing | _DASHES), asked, given)
    keys, version = keys_in_use(rows, given)
    banked = bank_names(rows.students, keys[0])
    aliases = {**rows.aliases, **{value_key(name): [at] for at, name in banked.items()}}
    table = _with_roles(replace(rows, aliases=aliases), keys[0], version, asked)
    is_listed = len(asked.max_points or ()) > 1 or any(not key.items for key in given)
    # Items that were named, but not by a pattern, are in the order that their user meant.
    if (is_listed or asked.has_strata) and all("*" in name for name in asked.items):
        refuse_unordered(table)
    is_unfinished = unfinished(table)
    rows = replace(rows, students=table, cells=rows.cells.cleared(is_unfinished), version=version)
    sat = np.flatnonzero(rows.cells.is_filled[:, table.figures].any(axis=1))
    refuse_mixed(table, (at for at in table.spare if asked.parts_tests(table.header[at])), [sat])

    every = mark(rows, keys, asked.max_points, trusts_key=asked.trusts_key)
    if not asked.blanks:
        _refuse_unmarked(rows, every)
    marks, unscored, common = (
        every.of(table.roles[role], banked) for role in ("items", "unscored", "anchor")
    )
    naming = _naming(table)
    refuse_non_students(table, naming, marks.scores)
    totals = pd.DataFrame(marks.scores, copy=False).sum(axis=1, min_count=1).to_numpy()
    is_other = other_attempts(table, totals, asked.attempt)
    marks.scores[is_other] = np.nan
    items = ItemScores.of(marks.scores, marks.points, asked.blanks, marks.labels)
    if asked.checks_totals:
        # The file's own total may count the unscored items, and may leave out the common ones.
        ours = np.where(items.kept, totals.round(9), np.nan)
        more, less = np.nansum(unscored.scores, axis=1), np.nansum(common.scores, axis=1)
        check_totals(table, ours, ours + more, ours - less)

    lacking = {
        OTHER_ATTEMPTS: is_other,
        UNFINISHED: is_unfinished,
        NO_ANSWERS: np.isnan(totals),
        "Students with a blank, left out": ~items.kept,
    }
    used = list(compress(marks.labels.columns, items.used))
    analysed = {*used, *table.roles["unscored"]}
    header = [banked.get(at, cell) for at, cell in enumerate(table.header_row[1])]
    roles = {**table.roles, "id": naming}
    choices = {item: marks.choices[at] for item, at in enumerate(used) if at in marks.choices}
    pretest = unscored.scores[items.kept]
    pretest = np.where(given_to(np.isnan(pretest)), np.nan_to_num(pretest), np.nan)
    return ItemFile(
        table=replace(table, header_row=(table.header_row[0], header), roles=roles),
        account=table.account_without(lacking),
        items=items,
        choices={item: chosen.among(items.kept) for item, chosen in choices.items()},
        unscored=list(_unscored(unscored, pretest, items)),
        pretest=pretest,
        other_columns=[name for at, name in enumerate(table.header) if name and at not in analysed],
        has_points=not np.isnan(marks.points).all(),
        domains=[marks.domains[at] for at in used if marks.domains],
    )


def _rows(source: Source, reading: Reading, asked: ItemRequest, keys: Sequence[Key]) -> ItemRows:
    """The file with a row for each student and a column for each item, whatever its shape."""
    table = read_upright(source, reading, asked.across)
    ids = [find_named(table, name) for name in asked.ids]
    groups = [find_named(table, name) for name in asked.groups]
    tallies = [at for at, name in enumerate(table.header) if _TALLY.fullmatch(name)]
    table = replace(table, roles={"id": ids}, misnamed=table.misnamed.union(groups, tallies))
    is_keyed, lists_points = any(key.answers for key in keys), len(asked.max_points or ()) > 1
    if asked.long:
        needs_order = lists_points or any(not key.items for key in keys)
        return from_long(table, asked.long, needs_order=needs_order)
    table, packed = unpacked(table, source, asked.items)
    rows = read_item_rows(table, needs_key=not is_keyed, needs_points=not asked.max_points)
    if packed:
        aliases = {value_key(table.header[at]): items for at, items in packed.items()}
        rows = replace(rows, items=[*chain(*packed.values())], aliases=aliases)
        # Each of these says how many items there are.
        if not (asked.items or keys or lists_points):
            refuse_odd_ends(rows, min(packed), source)
        return rows
    if not asked.items:
        refuse_other_shapes(rows.students)
    return by_question(rows, is_keyed=is_keyed or bool(rows.keys))


def _with_roles(rows: ItemRows, key: Key, version: int | None, asked: ItemRequest) -> Table:
    """The students' table, whose figures are all the items, whether or not they are scored."""
    table = rows.students
    if version is not None:
        table = replace(table, misnamed=table.misnamed | {version})
    common = named_columns(rows.students, asked.anchor, "anchor", rows.aliases)
    unscored = named_columns(rows.students, asked.unscored, "unscored", rows.aliases)
    if asked.items:
        positions = named_columns(rows.students, asked.items, "items", rows.aliases)
    elif key.columns:
        refuse_unlisted(rows.students, key.columns, unscored)
        positions = [*key.columns]
    else:
        taken = {*table.roles["id"], *table.choosing, *table.ignored, *attempt_columns(table)}
        # Figures under a heading such as Measure or Area are misnamed, but may be an item.
        taken |= table.misnamed.difference(sitting_columns(table.header))
        positions = [*rows.items] or evident_columns(rows, taken, keyed=bool(key.answers))
    positions = [at for at in positions if at not in table.ignored]
    said = compress(key.columns or positions, key.is_unscored)
    # Until an external anchor is named, any item may be part of it.
    spared = (common or positions) if asked.is_external else ()
    unscored += [at for at in said if at in positions and at not in (*unscored, *spared)]
    scored = [at for at in positions if at not in unscored]
    if not scored:
        raise UnreadableError(f"{table.name} has no items left to score: name fewer columns.")
    every = positions if {*unscored} <= {*positions} else sorted({*positions, *unscored})
    roles = {**table.roles, "items": scored, "unscored": unscored, "anchor": common}
    return replace(table, roles=roles, figures=every)


def _naming(table: Table) -> list[int]:
    """The columns that say who each student is, or else the first that is no item."""
    taken = {*table.figures, *table.misnamed}
    visible = [
        at
        for at, name in enumerate(table.header)
        if not (at in taken or table.is_hidden(at) or is_total(name))
    ]
    evident = dict.fromkeys([*naming_columns(table.telling), *id_columns(table)])
    return table.roles["id"] or [at for at in evident if at in visible] or visible[:1]


def _refuse_unmarked(rows: ItemRows, marks: ItemMarks) -> None:
    """An essay that nobody has marked yet would pass for one that earned nothing."""
    labels, is_blank = marks.labels, np.isnan(marks.scores)
    # Some files leave every wrong answer's score blank, and so have no 0.
    if not ({*labels.columns} <= {*rows.chosen} and 0 in marks.scores):
        return
    answers = rows.cells.part([rows.chosen[at] for at in labels.columns])
    is_given = ~np.isnan(answers.numbers(rows.students.reading.is_missing))
    for row, item in np.argwhere(is_given & is_blank & ~is_blank.all(axis=0))[:1].tolist():
        raise UnreadableError(
            f"{labels.response(row, item)} has no score, but the question was answered: mark it, "
            f"or add {option('blanks', 'zero')} or {option('blanks', 'drop')}."
        )


def _unscored(marks: ItemMarks, pretest: Array, items: ItemScores) -> Iterator[UnscoredItem]:
    """Each of the items that are no part of the total, among the students who were given it."""
    scores, labels = marks.scores[items.kept], marks.labels.part(students=items.kept)
    tops = np.nanmax(scores, axis=0, initial=0)
    if tops.size and np.isnan(marks.points).all():
        refuse_strays(np.nan_to_num(scores), tops, np.isnan(scores), labels, is_whole=False)
    points = np.fmax(tops, marks.points)
    for item, takers in enumerate(~np.isnan(pretest).T):
        choices = marks.choices.get(labels.columns[item])
        choices = choices and choices.among(items.kept).among(takers)
        name, totals = labels.names[item], items.totals[takers]
        yield unscored_item(name, scores[takers, item], points[item] or 1, totals, choices)
