"""Marking an answer file: each student by their own version's key, and each item for its points."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.core.screening import FEWEST_STUDENTS
from prxl.core.typed import has_digit
from prxl.reliability.item_analysis import Choices, refuse_foreign_key
from prxl.reliability.item_scores import stated_points
from prxl.reliability.item_screening import ItemLabels, differ_in_difficulty, is_other_key
from prxl.tables.cells import (
    Cell,
    as_text,
    is_blank,
    name_key,
    number_key,
    quoted,
    shown,
    value_key,
)
from prxl.tables.excel_errors import raise_if_error
from prxl.tables.grouping import Mask
from prxl.tables.headings import ITEM_LABEL, POINTS_IN_HEADING, columns_that, is_version
from prxl.tables.item_cells import CodedCells, item_score
from prxl.tables.item_columns import named_columns, numbering, stem_of
from prxl.tables.item_layout import ItemRows
from prxl.tables.key_files import Key
from prxl.tables.table import Table

_ALREADY_SCORED, _MOST_OPTIONS, _FEWEST_ALIKE = "-", 16, 3
# Letters as tools write them: "B.", "(B)", or "A,C" for two marks.
_PUNCTUATED_LETTERS = re.compile(r"\(?[A-Z]([,;|][A-Z])*[.)]?")
# On an answer sheet, anything else that no key has is a code.
_BUBBLES = "ABCDEFGHIJK", "123456"
# The ways to write an answer: as a letter, as true or false, with digits, or otherwise.
_STYLES = "[A-KNTY]", "TRUE|FALSE", r".*\d.*", ".*"
# A key that nobody gave is an error if under this share of the answers are written in its way.
_SELDOM = 0.1
_CONFIRMING = f" If the key is right, add {option('trust_key', True)}."


@dataclass(frozen=True, eq=False)
class ItemMarks:
    """The items' `scores`, with NaN for a blank, and their `points`, with NaN if none are stated.

    `choices` and `domains` go by the item's column in the file.
    """

    labels: ItemLabels
    scores: Array
    points: Array
    choices: Mapping[int, Choices]
    domains: Mapping[int, Cell]

    def of(self, columns: Sequence[int], new_names: Mapping[int, str]) -> "ItemMarks":
        """Those of the items that are in some columns, of which some may have new names."""
        is_in = np.isin(self.labels.columns, columns)
        labels = self.labels.part(is_in)
        labels = replace(labels, names=list(map(new_names.get, labels.columns, labels.names)))
        scores = self.scores if is_in.all() else self.scores.compress(is_in, axis=1)
        return replace(self, labels=labels, scores=scores, points=self.points[is_in])


class _Version(NamedTuple):
    """Some students' scores, and by column, their choices on the items that their key answers."""

    key: Key
    takers: Mask
    scores: Array
    choices: dict[int, Choices]


def keys_in_use(rows: ItemRows, given: Sequence[Key]) -> tuple[list[Key], int | None]:
    """The keys that were given, or else the file's own, and any column that says whose each is."""
    table, keys, version = rows.students, list(given), None
    if rows.keys and not any(key.answers for key in keys):
        keys = [_with_answers(keys, rows, list(map(as_text, cells))) for _, cells in rows.keys]
        version = rows.version
    elif any(key.version for key in keys):
        version = next(iter(columns_that(table.header, is_version)), None)
    if version is not None:
        taken = {*table.keys([version])[0]}
        keys = [key for key in keys if value_key(key.version) in taken] or keys[:1]
        # Pooled items keep their numbers whoever is absent. One version keeps the file's headings.
        is_mapped = any(key.same_as != key.names and not _is_master(table, key) for key in keys)
        if is_mapped and len(keys) > 1:
            master = min(given, key=lambda key: not _is_master(table, key))
            keys = keys if value_key(master.version) in taken else [master, *keys]
    elif len(keys) > 1:
        raise UnreadableError(
            f"{option('key')} has several versions, but {table.name} does not say who took "
            "which: head that column Version, or give one version's key."
        )
    # The version whose numbers the others refer to comes first, and so gives the items' order.
    keys.sort(key=lambda key: not _is_master(table, key))
    for at, key in enumerate(keys):
        columns = named_columns(table, _headings(table, key.items), "key", rows.aliases)
        keys[at] = replace(key, columns=columns)
    return keys or [Key()], version


def _is_master(table: Table, key: Key) -> bool:
    said = _headings(table, (as_text(cell).strip() for cell in key.same_as))
    return all(
        name in ("", own) for name, own in zip(said, _headings(table, key.items), strict=False)
    )


def bank_names(table: Table, key: Key) -> dict[int, str]:
    """The names that a key's table gives the items of some columns."""
    names = {at: as_text(cell).strip() for at, cell in zip(key.columns, key.names, strict=False)}
    # A word that several items have, such as New or N/A, says that they have no name yet.
    alike = Counter(names.values())
    names = {
        at: name for at, name in names.items() if has_digit(name) or (name and alike[name] < 2)
    }
    uses = Counter(map(name_key, names.values()))
    uses.update(name_key(name) for at, name in enumerate(table.header) if names.get(at) != name)
    if twice := [name for name in names.values() if uses[name_key(name)] > 1]:
        raise UnreadableError(
            f"{option('key')} calls an item {twice[0]!r}, as another item or column of "
            f"{table.name} is called: give each a name of its own, or delete the bank's column."
        )
    return names


def _with_answers(listed: Sequence[Key], rows: ItemRows, cells: Sequence[str]) -> Key:
    """A row of the file's as a key, with any points or domains that are `listed` for it."""
    version = "" if rows.version is None else cells[rows.version]
    if len(listed) > 1:
        said = (cells[at] for at in columns_that(rows.students.header, is_version))
        wanted = value_key(version or next(said, ""))
        if not (listed := [key for key in listed if value_key(key.version) == wanted]):
            raise UnreadableError(
                f"{option('key')} has several versions, but not that of a row labelled Key in "
                f"{rows.students.name}: write the same version in both."
            )
    return replace(listed[0] if listed else Key(), answers=cells, is_in_file=True, version=version)


def _headings(table: Table, names: Iterable[str]) -> list[str]:
    """A key's 7 or Item 7 is the file's Q7, if Q is how most of its numbered headings start."""
    numbers = {heading: found[1] for heading in table.telling if (found := numbering(heading))}
    stems, known = Counter(map(stem_of, numbers)), set(map(name_key, table.header))
    usual = max(stems, key=stems.__getitem__, default=None)
    numbers = {heading: number for heading, number in numbers.items() if stem_of(heading) == usual}

    def heading_of(name: str) -> str:
        pattern, number = numbering(name) or ("?", 0)
        is_bare = (
            ITEM_LABEL.fullmatch(pattern.strip(" #.)_") or "q") and name_key(name) not in known
        )
        alike = [heading for heading in numbers if numbers[heading] == number]
        return alike[0] if is_bare and len(alike) == 1 else name

    return list(map(heading_of, names))


def mark(
    rows: ItemRows, keys: Sequence[Key], max_points: Sequence[float] | None, *, trusts_key: bool
) -> ItemMarks:
    """Score all of the table's figures, by the `keys_in_use`."""
    table, columns = rows.students, rows.students.figures
    names = [table.header[at] or xl_col_to_name(at) for at in columns]
    labels = ItemLabels(names, columns, table.numbers.tolist(), table.name)
    keys, takers = [_in_order(key, labels) for key in keys], _takers(rows, keys)
    versions = [
        _by_key(rows, key, students, labels, is_trusted=trusts_key)
        for key, students in zip(keys, takers, strict=True)
        if students.any()
    ]
    scores, choices = versions[0].scores, versions[0].choices
    if rows.version is not None and versions[-1].key is not keys[0]:
        scores, choices = _together(table, rows.version, keys[0], versions)
    is_keyed = np.isin(columns, [*choices])
    # An option's letter means something else in each version.
    choices = choices if len(versions) == 1 else {}
    stated = max_points or _listed_points(keys[0], rows, scores, is_keyed, labels)
    points = _points(table, stated, scores, labels)
    # A right answer earns all that its item is worth.
    scores *= np.where(is_keyed, np.nan_to_num(points, nan=1), 1)
    for item, at in enumerate(columns):
        if at in rows.chosen and (behind := _choices_behind(rows, at, scores[:, item])):
            choices[at] = behind
    domains = dict(zip(columns, keys[0].domains, strict=False))
    return ItemMarks(labels, scores, points, choices, domains)


def _in_order(key: Key, labels: ItemLabels) -> Key:
    """The key, with an entry for each of the items. One that it lacks has None."""
    names, ordered = labels.names, dict[str, Any]()
    for part in "answers", "alternates", "points", "domains", "same_as", "is_unscored":
        cells = getattr(key, part)
        columns = range(len(cells)) if part == "answers" and key.is_in_file else key.columns
        if by_column := dict(zip(columns, cells, strict=False)):
            ordered[part] = [by_column.get(at) for at in labels.columns]
        # A list of points may leave out some items, and is checked later.
        elif part != "points" and len(cells) != len(names) and not all(map(is_blank, cells)):
            raise UnreadableError(
                f"The key has {len(cells)} {part}, but {labels.source} has {len(names)} items, "
                f"from {names[0]!r} to {names[-1]!r}: correct the key, or {labels.leaving_out}."
            )
    return replace(key, **ordered)


def _takers(rows: ItemRows, keys: Sequence[Key]) -> list[Mask]:
    """The students whom each key marks."""
    table, at = rows.students, rows.version
    if at is None:
        return [np.ones(len(table), dtype=bool)]
    versions = [value_key(key.version) for key in keys]
    is_absent = np.isnan(rows.cells.part(table.figures).numbers(table.reading.is_missing)).all(1)
    taken = table.keys([at])[0]
    for row in np.flatnonzero(~is_absent & ~np.isin(taken, versions))[:1]:
        raise UnreadableError(
            f"{table.place(table.numbers[row], at)} is "
            f"{as_text(table.column(at)[row]).strip() or 'a blank'}, a version that has no key: "
            f"correct it, add its key, or choose the rows with {option('where')}."
        )
    # A student who was absent took no version, and is put with the first who was not.
    taken = np.where(
        is_absent, versions[0] if is_absent.all() else taken[is_absent.argmin()], taken
    )
    return [taken == version for version in versions]


def _by_key(
    rows: ItemRows, key: Key, takers: Mask, labels: ItemLabels, *, is_trusted: bool
) -> _Version:
    table, reading = rows.students, rows.students.reading
    cells, labels = rows.cells.part(table.figures, takers), labels.part(students=takers)
    entries = _key_in_row(key.answers, cells, table) if key.is_in_file else key.answers
    if all(map(is_blank, entries)):
        return _Version(key, takers, cells.scores(labels, reading.is_missing), {})
    choices = {
        item: _choices(cells, item, _right_options(entry, cells, item), rows)
        for item, entry in enumerate(entries)
        if not is_blank(entry) and as_text(entry).strip() != _ALREADY_SCORED
    }
    for item, alternate in enumerate(key.alternates):
        if alternate and item in choices:
            choices[item] = _with_alternate(choices[item], alternate, labels.item(item))
    refuse_foreign_key(list(choices.values()), table.name, option("key"))
    unchosen = [item for item in choices if 1 not in choices[item].scores]
    are_many = 3 * len(unchosen) > len(choices)
    for item in unchosen if are_many or not is_trusted else ():
        _refuse_foreign_answer(choices[item], labels.item(item), is_one_of_many=are_many)
    if choices and not is_trusted:
        _refuse_other_key(list(choices.values()), table.name)
    scores = np.empty(cells.codes.shape)
    scored = [item for item in range(len(entries)) if item not in choices]
    scores[:, scored] = cells.part(scored).scores(labels.part(scored), reading.is_missing)
    _refuse_foreign_rows(list(choices.values()), scores[:, scored], labels)
    for item in choices:
        scores[:, item] = choices[item].scores
    # Where the options are digits, those of an item that the key has missed would pass for scores.
    right = {name for item in choices for name in choices[item].right}
    for item in (item for item in scored if is_blank(entries[item]) and 0 not in scores[:, item]):
        if any(f"{score:g}" in right for score in np.unique(scores[:, item]) if score > 1):
            raise UnreadableError(
                f"The key has no answer for {labels.item(item)}: add it, or write - as its answer "
                "if it holds scores."
            )
    return _Version(key, takers, scores, {table.figures[item]: choices[item] for item in choices})


def _key_in_row(row: Sequence[Cell], cells: CodedCells, table: Table) -> Sequence[Cell]:
    """The key in a row that is labelled so, or nothing if the cells are already marked."""
    is_missing = table.reading.is_missing
    numbers, key = cells.numbers(is_missing), CodedCells.of([row]).numbers(is_missing)
    if np.isinf(numbers).any() or not (numbers == 0).any():
        return row
    # A scanner may print its key above the marks, or mark the key as if it were a student.
    if (key >= np.nanmax(numbers, axis=0, initial=1)).all():
        return []
    raise UnreadableError(
        f"{table.name} has a row labelled as the key, but its cells may be scores: give "
        f"{option('key')} if they are the options that were chosen, or else relabel or delete "
        "that row."
    )


def _right_options(entry: Cell, cells: CodedCells, item: int) -> list[str]:
    """A slash parts two right answers, unless students wrote it too, as in the fraction 1/2."""
    text = as_text(entry)
    is_written = "/" in text and text in map(as_text, set(cells.column(item)))
    right = [text] if is_written and not text.replace("/", "").isalpha() else text.split("/")
    return list(map(_option_name, right))


def _with_alternate(choices: Choices, alternate: str, place: str) -> Choices:
    """An alternate is one answer, which may be a fraction or a double mark."""
    name = _option_name(alternate)
    is_list = len(choices.right[0]) == 1 and re.search("[/,; ]", alternate)
    if is_list and name not in choices.options:
        raise UnreadableError(
            f"{place} has the alternate key {quoted(alternate)}, which nobody gave: write one "
            "answer there, or all the right ones as its key, as in B/C/D."
        )
    return Choices.of([*choices.options, ""], choices.chosen, [*choices.right, name])


def _choices(cells: CodedCells, item: int, right: Sequence[str], rows: ItemRows) -> Choices:
    which, present = pd.factorize(cells.codes[:, item])
    given = [cells.distinct[code] for code in present]
    for cell in given:
        raise_if_error("An answer", cell)
    names = ["" if rows.is_empty(cell) else _option_name(cell) for cell in given]
    return Choices.of(names, which, right)


def _option_name(cell: Cell) -> str:
    name = number_key(cell).upper()
    return re.sub(r"\W", "", name) if _PUNCTUATED_LETTERS.fullmatch(name) else name


def _choices_behind(rows: ItemRows, at: int, scores: Array) -> Choices | None:
    """The choices that earned an item's scores, if each is always right or always wrong."""
    choices = _choices(rows.cells, rows.chosen[at], (), rows)
    top = np.nanmax(scores, initial=0)
    places = np.unique(choices.chosen[scores == top])
    choices = replace(choices, right=tuple(choices.options[place] for place in places[places >= 0]))
    is_alike = np.array_equal(np.nan_to_num(choices.scores) * top, np.nan_to_num(scores))
    # Typed answers are no options, and may tell of a student.
    is_few = len(choices.options) <= min(_MOST_OPTIONS, len(scores) // 2)
    return choices if top and is_alike and is_few else None


def _refuse_other_key(choices: Sequence[Choices], source: str) -> None:
    sat = np.any([item.chosen >= 0 for item in choices], axis=0)
    marks = np.array([[item.scores == 1, item.is_commonest] for item in choices])
    if is_other_key(marks[:, 0, sat].T, marks[:, 1, sat].T):
        raise OutOfRangeError(
            f"In {source}, most students' answers agree with each other, but not with the key: "
            f"check that it is this form's, and that it is in the items' order.{_CONFIRMING}"
        )


def _refuse_foreign_answer(choices: Choices, place: str, *, is_one_of_many: bool) -> None:
    """Nobody can earn a mark by "B or D" among letters, or by T among True and False."""
    given = choices.chosen[choices.chosen >= 0]
    if len(given) < FEWEST_STUDENTS:
        return
    # Some sheets letter every other item's options from F.
    styles, cure = (("[A-E]", *_STYLES), "") if is_one_of_many else (_STYLES, _CONFIRMING)

    def style_of(name: str) -> str:
        return next(style for style in styles if re.fullmatch(style, name, re.DOTALL))

    is_alike = np.isin([*map(style_of, choices.options)], [*map(style_of, choices.right)])
    if is_alike[given].mean() < _SELDOM:
        usual, key = choices.options[np.bincount(given).argmax()], "/".join(choices.right)
        raise UnreadableError(
            f"{place} has answers such as {quoted(usual)}, and nobody gave its key, {quoted(key)}: "
            "write that as the answers are written, with a slash between right ones, as in B/D."
            + cure
        )


def _refuse_foreign_rows(choices: Sequence[Choices], scored: Array, labels: ItemLabels) -> None:
    """A row of codes for "absent", or of the items' topics, would pass for a student with 0."""
    keys = {name for item in choices for name in item.right}
    if not keys:
        return
    options = keys | {name for bubbles in _BUBBLES if keys & {*bubbles} for name in bubbles}
    if max(map(len, keys)) > 1:
        options |= {name for item in choices for name in item.options} - _codes(choices)
    has_option, has_entry = ~np.isnan(scored).all(axis=1), np.zeros(len(scored), dtype=bool)
    for item in choices:
        is_option = [name in options for name in item.options]
        has_option |= np.array([*is_option, False])[item.chosen]
        has_entry |= item.chosen >= 0
    for row in np.flatnonzero(has_entry & ~has_option)[:1]:
        entry = next(item.options[item.chosen[row]] for item in choices if item.chosen[row] >= 0)
        raise UnreadableError(
            f"{labels.student(row)} has none of the test's options: {labels.clearing(entry)} if "
            "that means no answer, or delete the row if it is not a student's."
        )


def _codes(choices: Sequence[Choices]) -> set[str]:
    """Among worded options, an entry that whoever has it has for every item, such as Absent."""
    if len(choices) < _FEWEST_ALIKE or max(len(item.options) for item in choices) > _MOST_OPTIONS:
        return set()

    def is_code(name: str) -> bool:
        has_it = np.array([item.chosen == item.options.index(name) for item in choices])
        return bool((has_it == has_it[0]).all())

    return set(filter(is_code, set.intersection(*({*item.options} for item in choices))))


def _together(
    table: Table, at: int, first: Key, versions: Sequence[_Version]
) -> tuple[Array, dict[int, Choices]]:
    """All versions' scores and the last one's choices, in the order of the `first` key's items."""
    heading, keys = table.header[at], [version.key for version in versions]
    other = next(key.version for key in keys if key is not first)
    both = f"{table.name} has versions {first.version} and {other}, each with its key"
    apart = f"analyse one at a time, with {option('where', {heading: keys[0].version})}"
    mapping = "give the key's table a column Same as, with each item's number in one version"
    is_mapped = any(not is_blank(cell) for key in (first, *keys) for cell in key.same_as)
    if not is_mapped and at not in (*table.ignored, *table.choosing):
        raise UnreadableError(
            f"{both}: {apart}. To put them together, add {option('ignore', heading)} if only the "
            f"options are shuffled, or {mapping}."
        )
    whole, known = np.empty((len(table), len(table.figures))), _common_names(table, first)
    for key, students, marks, _ in versions:
        names = _common_names(table, key)
        order = [names.index(name) for name in known if names.count(name) == 1]
        points = [number_key(key.points[item]) for item in order if key.points]
        if len(set(order)) < len(known) or points != list(map(number_key, first.points)):
            raise UnreadableError(f"{both}, but other items or other points: {apart}.")
        left_out = [bool(key.is_unscored[item]) for item in order if key.is_unscored]
        if any(left_out) and left_out != list(map(bool, first.is_unscored)):
            raise UnreadableError(
                f"{both}, but other unscored items: mark the same ones in each version's key."
            )
        whole[students] = marks[:, order]
    if differ_in_difficulty([np.nan_to_num(whole[version.takers]) for version in versions]):
        raise OutOfRangeError(
            f"{both}, and their items' difficulties do not match: {apart}, or {mapping}."
        )
    moved, choices = (
        zip(table.figures, np.take(table.figures, order), strict=True),
        versions[-1].choices,
    )
    return whole, {new: choices[old] for new, old in moved if old in choices}


def _common_names(table: Table, key: Key) -> list[str]:
    """What each of a version's items is called in every version."""
    said = _headings(table, (as_text(cell).strip() for cell in key.same_as))
    return [name_key(name or table.header[at]) for at, name in zip_longest(table.figures, said)]


def _listed_points(
    key: Key, rows: ItemRows, scores: Array, is_keyed: Mask, labels: ItemLabels
) -> list[float]:
    """What the key's table, a row of the file or else its headings say that each item is worth."""
    where = f"{labels.source}, row {(rows.points or rows.students.header_row)[0]}"
    if not all(map(is_blank, key.points)):
        cells, where = key.points, "The key's table"
    elif rows.points:
        cells = [rows.points[1][at] for at in labels.columns]
    else:
        cells = _headed_points(labels.names, scores, is_keyed)
    listed = dict(zip(labels.columns, zip(labels.names, cells, strict=False), strict=False))
    # Items that are no part of the total may be worth nothing.
    unscored = rows.students.roles["unscored"]
    if not all(item_score(listed[at][1]) for at in unscored if at in listed):
        listed = {at: listed[at] for at in listed if at not in unscored}
    for name, cell in listed.values():
        if (item_score(cell) or 0) <= 0:
            raise UnreadableError(
                f"{where} gives the points of {name!r} as "
                f"{'a blank' if is_blank(cell) else shown(cell)}: write a number above 0, or "
                f"{labels.leaving_out}."
            )
    return [item_score(cell) or 0 for _, cell in listed.values()]


def _headed_points(names: Sequence[str], scores: Array, is_keyed: Mask) -> list[str]:
    """Beside "Essay (4 pts)", an item that is right or wrong need not say that it is worth 1."""
    found = list(map(POINTS_IN_HEADING.fullmatch, names))
    # Unless all headings end so, "10 / 2" may be a question.
    if not (all(found) or any(points and points[2] for points in found)):
        return []
    unsaid = np.where(np.isin(np.nan_to_num(scores), (0, 1)).all(axis=0), "1", "")
    cells = [points[1] if points else own for points, own in zip(found, unsaid, strict=True)]
    # The highest scores can stand in for all the points, unless the key's answers earn more than 1.
    is_needed = any(item_score(cell) != 1 for cell in compress(cells, is_keyed))
    return cells if all(cells) or is_needed else []


def _points(table: Table, stated: Sequence[float], scores: Array, labels: ItemLabels) -> Array:
    """Each item's points, or NaN. A list may leave out the unscored items, and the unanswered."""
    points = np.full(len(table.figures), np.nan)
    if stated:
        is_for_all = len(stated) in (1, len(points))
        listed = np.flatnonzero(np.isin(table.figures, table.roles["items"]) | is_for_all)
        is_answered = np.take(~np.isnan(scores).all(axis=0), listed)
        points[listed[is_answered]] = stated_points(stated, is_answered, labels)
    return points
