"""An answer key, however it was given: as text, a list, a dictionary or a table of any shape."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeAlias

import numpy as np
import pandas as pd

from prxl.core.errors import UnreadableError, option
from prxl.core.typed import has_digit
from prxl.tables.cells import (
    Cell,
    Grid,
    Row,
    as_text,
    is_blank,
    name_key,
    number_key,
    quoted,
    value_key,
)
from prxl.tables.grouping import Cells, as_cells, grouped, mapped, marked
from prxl.tables.header import ColumnError, Name, filled, find_header, widest
from prxl.tables.headings import DOMAIN_LABEL, ITEM_LABEL, KEY_LABEL, WORTH_LABEL
from prxl.tables.reading import Reading, several
from prxl.tables.sources import read_table
from prxl.tables.table import Source, is_table

# "BDAC", "B,D,A/B,-", a list, a dictionary by item, or a table.
AnswerKey: TypeAlias = str | Sequence[Cell] | Mapping[str, Cell] | Source

_USUAL_COLUMNS = ("Item", "Question"), ("Key", "Answer", "Correct answer")
_HEADINGS = {
    "items": ITEM_LABEL,
    "answers": re.compile(rf"{KEY_LABEL.pattern}|response/mapping"),
    "alternates": re.compile(
        r"alt(ernate|ernative|\.)? ?(key|answer)s?|also (accept(ed)?|correct)"
    ),
    "points": re.compile(
        rf"{WORTH_LABEL.pattern}|point|(total )?(points|marks)( per \w+| \(max\))?"
    ),
    "domains": DOMAIN_LABEL,
    "same_as": re.compile(r"same as|(master|primary|bank) (item|question|id)"),
    "names": re.compile(r"bank (item|question|id)"),
    "version": re.compile(r"((test|exam|key) ?)?(form|version|booklet)|key letter"),
}
# Such a heading is that of the points only beside that of the answers, and over numbers.
_MAYBE_POINTS = re.compile("value|credit", re.IGNORECASE)
_SCORING = re.compile(
    r"(is )?((?P<scored>scored|operational)|unscored|not scored|pre-?test|field test|pilot)"
    r"( item)?\??( ?\(.*\))?",
    re.IGNORECASE,
)
_YES, _NO = {"y", "yes", "true", "1", "x"}, {"n", "no", "false", "0"}
_NONE = re.compile(r"\W*|n/?a|none|no", re.IGNORECASE)
_VERSION_WORDS = re.compile(r"^((answer|key|form|version|booklet)[ _]*)+(?=\w)|\s+key$", re.I)
_NUMBERED_LINE = re.compile(r"(\w*\d)[.):\s-]+(\D+|\d)")


@dataclass(frozen=True)
class Key:
    """Each item's right `answers`, and any `points`. Without `items`' names, they are in order.

    alternates: Each item's second right answer, or "".
    same_as: What each item is called in every version, if the versions differ in order.
    names: What each item is called in an item bank.
    is_unscored: Whether each item is no part of the total.
    columns: Where the `items` are in the answer file, once that has been read.
    is_in_file: Whether the answers are a whole row of the answer file, with its label.
    """

    answers: Sequence[Cell] = ()
    points: Sequence[Cell] = ()
    items: Sequence[str] = ()
    alternates: Sequence[str] = ()
    domains: Sequence[Cell] = ()
    same_as: Sequence[Cell] = ()
    names: Sequence[Cell] = ()
    is_unscored: Sequence[bool] = ()
    columns: Sequence[int] = ()
    version: str = ""
    is_in_file: bool = False


def read_keys(key: AnswerKey, reading: Reading, domain: str | None = None) -> list[Key]:
    """The key, or each version's. A table need not have the answers."""
    if isinstance(key, pd.Series) and not isinstance(key.index, pd.RangeIndex):
        key = {str(item): answer for item, answer in key.items()}
    if isinstance(key, Mapping):
        keys = [Key(list(key.values()), items=list(map(str, key)))]
    elif is_table(key):
        keys = list(_keys_in(*_block(key, reading), domain))
    else:
        keys = [Key(_entries(key) if isinstance(key, str | int) else several(key))]  # type: ignore[arg-type]
    parts = [(k.answers, k.points, k.domains, k.names, k.is_unscored) for k in keys]
    if not keys or not all(map(any, parts)):
        raise UnreadableError(
            f"{option('key')} has no answers: give one for each item, as in a table headed Item "
            "and Key."
        )
    return keys


def _entries(cell: Cell) -> list[str]:
    """Without commas, spaces only group the letters. A slash joins two right answers."""
    text = as_text(cell).strip()
    if re.search("[,;]", text):
        return re.split(r"\s*[,;]\s*", text)
    return re.findall(r"\S(?:/\S)*", text)


def _whole(grids: Sequence[Grid], _names: Sequence[Name], reading: Reading) -> tuple[Grid, Row]:
    """The key's sheet, with a made-up header, since its own first row may be the answers."""
    with suppress(ColumnError):
        grids = [find_header(grids, _USUAL_COLUMNS, reading)[0]]
    grids = [grid for grid in grids if "key" in grid.sheet.lower()] or grids
    tops, best = widest(grids, reading)
    if len({grid.name for grid, top in zip(grids, tops, strict=True) if top}) > 1:
        raise UnreadableError(f"{grids[0].name} is one of several sheets: name the key's Key.")
    grid, top = grids[best], tops[best]
    width = 1 + max((at for row in top for at in filled(row)), default=0)
    # A DataFrame's header is row 0, and is put among its rows unless it only counts 0, 1, 2.
    header = [row for row in islice(grid.top(), 1) if row[0] == 0 and row[1][0] != "0"]
    whole = replace(grid, below=lambda made_up: iter([*header, *grid.below(made_up)]))
    # Titles are passed over: those that are narrow, or in one column, those above a known heading.
    wide = [row for row in top if len(filled(row)) >= min(width, 2)]
    headed = [row for row in wide if width == 1 and _roles(as_cells(row[1]))]
    start = max(next((row[0] for row in headed + wide), 0) - 1, 0)
    blanks = max((len(row[1]) - width for row in top[-1:]), default=0)
    return whole, (start, [*(f"Column {at + 1}" for at in range(width)), *[None] * blanks])


def _block(source: Source, reading: Reading) -> tuple[Cells, str]:
    """A table's cells without titles, turned so that its items run down. And its name."""
    table = read_table(source, Reading(encoding=reading.encoding), as_shown=False, find=_whole)
    cells = table.chosen().cells.to_numpy()
    is_filled = ~marked(is_blank, cells.ravel()).reshape(cells.shape)
    cells = cells[is_filled.any(axis=1)][:, is_filled.any(axis=0)]
    if not cells.size:
        raise UnreadableError(f"{table.name} has no answers: give one for each item.")
    if cells.shape[1] > len(cells) and len(_roles(cells[0])) < 2:
        cells = cells.T
    lines = [_NUMBERED_LINE.fullmatch(as_text(cell).strip()) for cell in cells.ravel()]
    if cells.shape[1] == 1 and all(lines):
        cells = np.array([line.groups() for line in lines if line], dtype=object)
    return cells, table.name


def _roles(header: Cells) -> dict[str, int]:
    """The column that is headed as each part of a key. Key comes before Answer."""
    labels = [as_text(cell).strip(" :.").lower() for cell in header]
    order = sorted(range(len(labels)), key=lambda at: labels[at] not in ("key", "item", "domain"))
    # The last column to be given a role keeps it.
    return {
        role: at
        for role in _HEADINGS
        for at in order[::-1]
        if _HEADINGS[role].fullmatch(labels[at])
    }


def _keys_in(cells: Cells, name: str, domain: str | None) -> Iterator[Key]:
    header, roles = [as_text(cell).strip() for cell in cells[0]], _roles(cells[0])
    is_headed = roles or not header[0] or (len(header) > 2 and not has_digit(header[0]))
    # In any language, a heading is longer than the answers under it.
    first, *later = map(_is_answer, cells[:, -1])
    is_headed = is_headed or (len(cells) > 1 and all(later) and not first)
    # Under a corner that is blank or says Version, the first column still has the items.
    is_by_version = roles.get("version") == 0 and "answers" in roles
    lacks_items = "items" not in roles and roles.get("answers") != 0 and not is_by_version
    if lacks_items and min(cells.shape) > 1:
        roles = {role: at for role, at in roles.items() if at} | {"items": 0}
    if domain:
        if name_key(domain) not in (names := list(map(name_key, header))):
            raise UnreadableError(f"{name} has no column {domain!r}, for {option('domain')}.")
        roles["domains"] = names.index(name_key(domain))
    rows = cells[1:] if is_headed else cells
    rows = rows[~marked(is_blank, rows[:, roles["items"]])] if "items" in roles else rows
    for at, heading in enumerate(header):
        if _MAYBE_POINTS.fullmatch(heading) and "answers" in roles:
            entries = {*map(number_key, rows[:, at])} - {""}
            if entries and all(re.fullmatch(r"\d[\d.]*", entry) for entry in entries):
                roles.setdefault("points", at)
    scoring = [at for at, heading in enumerate(header) if is_headed and _SCORING.fullmatch(heading)]
    if scoring:
        # The first of these columns stands for them all.
        rows, roles["is_unscored"] = rows.copy(), scoring[0]
        flags = [_unscored(header[at], rows[:, at], name) for at in scoring]
        rows[:, scoring[0]] = np.any(flags, axis=0).tolist()
    # Unless a column is headed as the answers, each that has no role may be a version's.
    taken = {*roles.values(), *scoring}
    free = [at for at in range(len(header)) if at not in taken and "answers" not in roles]
    free = [at for at in free if len(free) + len(roles) <= 2 or all(map(_is_answer, rows[:, at]))]
    if len(free) > 1:
        if not is_headed:
            raise UnreadableError(f"{name} has more than items and answers: head its columns.")
        for at in free:
            yield _key(rows, roles | {"answers": at}, _VERSION_WORDS.sub("", header[at]), name)
    elif len(rows):
        roles |= {"answers": free[0]} if free else {}
        versions = rows[:, roles["version"]] if "version" in roles else as_cells([""] * len(rows))
        for part in grouped(mapped(value_key, versions)):
            yield _key(rows[part], roles, as_text(versions[part[0]]).strip(), name)


def _unscored(heading: str, cells: Cells, name: str) -> list[bool]:
    """Which items a column such as Scored or Pretest leaves out of the total."""

    def is_scored(text: str) -> bool | None:
        found = _SCORING.fullmatch(text)
        return found and bool(found["scored"])

    yes = bool(is_scored(heading))
    meanings = dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, not yes)
    entries = [number_key(cell) for cell in cells]
    said = [meanings.get(entry, is_scored(entry)) for entry in entries]
    # Scored may say how, as Machine and Hand do.
    if {*said} <= {None}:
        return [False] * len(said)
    for cell, entry, meaning in zip(cells, entries, said, strict=True):
        if meaning is None and not _NONE.fullmatch(entry):
            raise UnreadableError(f"{name} has {quoted(cell)} under {heading!r}: write Y or N.")
    # A blank is scored, unless only the scored items are marked.
    blank = False in said or not yes
    return [not (blank if meaning is None else meaning) for meaning in said]


def _is_answer(cell: Cell) -> bool:
    return all(len(part.strip()) <= 2 for part in as_text(cell).split("/"))


def _key(rows: Cells, roles: Mapping[str, int], version: str, name: str) -> Key:
    parts = {role: rows[:, at].tolist() for role, at in roles.items() if role != "version"}
    items = [as_text(cell).strip().removesuffix(".0") for cell in parts.pop("items", ())]
    if twice := [item for item, count in Counter(items).items() if count > 1]:
        raise UnreadableError(f"{name} repeats {twice[0]!r}: keep one, or add a column Version.")
    alternates = (as_text(cell).strip() for cell in parts.get("alternates", ()))
    parts["alternates"] = ["" if _NONE.fullmatch(text) else text for text in alternates]
    if len(rows) == 1 and "answers" in parts:
        return Key(_entries(parts["answers"][0]), version=version)
    if "names" in parts and not items:
        raise UnreadableError(f"{name} does not say where its bank items are: add a column Item.")
    return Key(items=items, version=version, is_in_file=False, **parts)
