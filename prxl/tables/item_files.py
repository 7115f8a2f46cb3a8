"""Reading a file that has a row for each student and a column for each item."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from prxl.core.arrays import Array, Numbers
from prxl.core.errors import UnreadableError, option
from prxl.reliability.item_analysis import Choices, refuse_foreign_key
from prxl.reliability.item_scores import BlankRule, ItemScores, stated_points
from prxl.reliability.item_screening import ItemLabels
from prxl.tables.cells import Cell, is_blank, shown
from prxl.tables.headings import names_a_test, naming_columns
from prxl.tables.item_cells import CodedCells, item_score
from prxl.tables.item_keys import (
    AnswerKey,
    Key,
    choices_in,
    key_in_row,
    read_key,
    refuse_foreign_rows,
)
from prxl.tables.item_layout import (
    ItemRows,
    evident_columns,
    find_item_header,
    find_named,
    keyed_columns,
    named_columns,
    read_item_rows,
    refuse_non_students,
)
from prxl.tables.mixed_tests import refuse_mixed_tests
from prxl.tables.reading import Reading
from prxl.tables.sources import read_table
from prxl.tables.table import Source, Table

_ACCOUNTS = "username", "email", "email address"


@dataclass(frozen=True, eq=False)
class ItemFile:
    """What an item file holds.

    table: The students' rows, whose columns have the roles "id", "items" and "anchor".
    items: The scores that can be analysed. Its `kept` says which of those rows they are.
    choices: For each item that was marked by a key, the options that the kept students chose.
    other_columns: The headings of the columns that are not items.
    left_out: How many rows were left out, by reason.
    has_points: Whether the items' points were stated, and not taken from the highest scores.
    """

    table: Table
    items: ItemScores
    choices: Mapping[int, Choices]
    other_columns: Sequence[str]
    left_out: Mapping[str, int]
    has_points: bool


def read_item_file(
    source: Source,
    reading: Reading,
    *,
    items: Sequence[str] = (),
    ids: Sequence[str] = (),
    anchor: Sequence[str] = (),
    key: AnswerKey | None = None,
    max_points: Numbers = None,
    blanks: BlankRule = "zero",
    parts_tests: Callable[[str], bool] = names_a_test,
) -> ItemFile:
    """Read item scores, or mark the options chosen by `key` or by a row that is labelled Key.

    `items` names the items' columns, singly or as "Q1:Q60". By default they are all the columns
    but those of text, and those whose headings say that they hold IDs, groups or totals.
    A column whose heading `parts_tests` must have one value, or else be chosen by `reading`.
    """
    given = Key() if key is None else read_key(key, reading)
    table = read_table(source, reading, as_shown=False, find=find_item_header)
    rows = read_item_rows(table, needs_key=key is None, needs_points=max_points is None)
    table = rows.students
    header = [name or xl_col_to_name(at) for at, name in enumerate(table.header)]
    naming, common = (
        [find_named(table, name) for name in ids],
        named_columns(table, anchor, "anchor"),
    )
    if items:
        positions = named_columns(table, items)
    elif given.items:
        positions = keyed_columns(table, given.items)
    else:
        taken = {*naming, *table.choosing}
        positions = evident_columns(table, rows, taken, keyed=bool(given.answers or rows.key))
    given = _in_order(given, table, positions)
    others = [at for at in range(len(header)) if at not in positions]
    naming = naming or _evident_ids(header, [at for at in others if not table.is_hidden(at)])
    table = replace(
        table, roles={"id": naming, "items": positions, "anchor": common}, figures=positions
    )
    tests = {header[at]: rows.cells.column(at) for at in others if parts_tests(header[at])}
    refuse_mixed_tests(table.name, reading, tests)
    labels = ItemLabels(
        [header[at] for at in positions], positions, table.numbers.tolist(), table.name
    )
    own = replace(rows.cells, codes=rows.cells.codes[:, positions])
    answers = given.answers
    if key is None and rows.key:
        answers = key_in_row([rows.key[1][at] for at in positions], own, table.name)
    scores, choices = _marked(own, answers, labels, reading)
    if max_points is None:
        max_points = _listed_points(given, rows, labels)
    _award_points(scores, list(choices), max_points, labels)
    refuse_non_students(table, naming, scores, labels)
    checked = ItemScores.of(scores, max_points, blanks, labels)
    left_out = {
        **table.counts_left_out,
        "Students who answered nothing, left out": int((~checked.kept).sum()) - checked.incomplete,
        "Students with a blank, left out": checked.incomplete,
    }
    others += [at for at, is_used in zip(positions, checked.used, strict=True) if not is_used]
    return ItemFile(
        table=table,
        items=checked,
        choices=_of_kept(choices, checked),
        other_columns=[header[at] for at in sorted(others) if table.header[at]],
        left_out={why: number for why, number in left_out.items() if number},
        has_points=max_points is not None,
    )


def _evident_ids(header: Sequence[str], visible: list[int]) -> list[int]:
    """IDs and names, or else what a form knows its students by, or else the first column."""
    accounts = [at for at in visible if header[at].lower() in _ACCOUNTS]
    return [at for at in naming_columns(header) if at in visible] or accounts or visible[:1]


def _in_order(key: Key, table: Table, positions: Sequence[int]) -> Key:
    """A key that names its items, in the order of the columns. Those it lacks hold scores."""
    if not key.items:
        return key
    columns = [find_named(table, name) for name in key.items]
    answers, points = (dict(zip(columns, each, strict=False)) for each in (key.answers, key.points))
    return Key(list(map(answers.get, positions)), list(map(points.get, positions)))


def _listed_points(key: Key, rows: ItemRows, labels: ItemLabels) -> list[float] | None:
    """What the key's table, or else a row of the file, says that each item is worth."""
    cells, where = key.points, "The key's table"
    if all(map(is_blank, cells)):
        if not rows.points:
            return None
        cells = [rows.points[1][at] for at in labels.columns]
        where = f"{labels.source}, row {rows.points[0]}"
    points = [item_score(cell) or 0 for cell in cells]
    if min(points) <= 0:
        item = points.index(min(points))
        raise UnreadableError(
            f"{where} gives the points of {labels.names[item]!r} as "
            f"{'a blank' if is_blank(cells[item]) else shown(cells[item])}: write a number above "
            f"0, or {labels.leaving_out}."
        )
    return points


def _marked(
    cells: CodedCells, entries: Sequence[Cell], labels: ItemLabels, reading: Reading
) -> tuple[Array, dict[int, Choices]]:
    if not entries:
        return cells.scores(labels, reading.is_missing), {}
    names = labels.names
    if len(entries) != len(names):
        raise UnreadableError(
            f"The key has {len(entries)} answers, but {labels.source} has {len(names)} items, from "
            f"{names[0]!r} to {names[-1]!r}: correct the key, or {labels.leaving_out}."
        )
    each = (choices_in(cells, item, entry, reading) for item, entry in enumerate(entries))
    choices = {item: own for item, own in enumerate(each) if own}
    refuse_foreign_key(list(choices.values()), labels.source, option("key"))
    refuse_foreign_rows(list(choices.values()), labels)
    scores = np.empty(cells.codes.shape)
    scored = [at for at in range(len(names)) if at not in choices]
    scores[:, scored] = replace(cells, codes=cells.codes[:, scored]).scores(
        replace(labels, names=[names[at] for at in scored]), reading.is_missing
    )
    for item, own in choices.items():
        scores[:, item] = own.scores
    return scores, choices


def _award_points(scores: Array, keyed: list[int], max_points: Numbers, labels: ItemLabels) -> None:
    """A right answer to a `keyed` item earns all that the item is said to be worth."""
    used = np.asarray(~np.isnan(scores).all(axis=0))
    if keyed and (points := stated_points(max_points, used, labels)) is not None:
        scores[:, used] *= np.where(np.isin(np.flatnonzero(used), keyed), points, 1)


def _of_kept(choices: Mapping[int, Choices], items: ItemScores) -> dict[int, Choices]:
    """The choices of the students and the items that are analysed."""
    places = items.used.cumsum() - 1
    return {
        int(places[item]): replace(own, chosen=own.chosen[items.kept])
        for item, own in choices.items()
        if items.used[item]
    }
