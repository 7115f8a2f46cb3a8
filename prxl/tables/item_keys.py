"""An answer key, and the marking of the options that students chose."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from prxl.core.errors import UnreadableError, option
from prxl.reliability.item_analysis import Choices
from prxl.reliability.item_screening import ItemLabels
from prxl.tables.cells import Cell, as_text, is_blank, value_key
from prxl.tables.excel_errors import raise_if_error
from prxl.tables.item_cells import CodedCells, item_score
from prxl.tables.reading import Reading, several
from prxl.tables.sources import read_table
from prxl.tables.table import Source, is_table

# "BDAC", "B,D,A/B,-", a list, a dictionary by item, or a table with the columns Item and Key.
AnswerKey: TypeAlias = str | Sequence[Cell] | Mapping[str, Cell] | Source

_KEY_COLUMNS = ("Item", "Question"), ("Key", "Answer", "Correct answer")
_POINTS_COLUMNS = "Points", "Marks", "Max points", "Weight"
_ALREADY_SCORED = "-"
# Letters as tools write them: "B.", "(B)", or "A,C" for two marks.
_PUNCTUATED_LETTERS = re.compile(r"\(?[A-Z]([,;|][A-Z])*[.)]?")
# On an answer sheet, anything else that no key has is a code.
_BUBBLE = re.compile("[A-K1-6]")


@dataclass(frozen=True)
class Key:
    """Each item's right `answers`, and any `points`. Without `items`' names, they are in order."""

    answers: Sequence[Cell] = ()
    points: Sequence[Cell] = ()
    items: Sequence[str] = ()


def read_key(key: AnswerKey, reading: Reading) -> Key:
    """A key, however it was given."""
    if isinstance(key, pd.Series) and not isinstance(key.index, pd.RangeIndex):
        key = {str(item): answer for item, answer in key.items()}
    if isinstance(key, Mapping):
        found = Key(list(key.values()), items=list(map(str, key)))
    elif is_table(key):
        found = _key_table(key, reading)
    elif isinstance(key, str | int):
        text = str(key).strip()
        found = Key(re.split(r"\s*[,;]\s*", text) if re.search("[,;]", text) else _letters(text))
    else:
        found = Key(several(key))  # type: ignore[arg-type]
    if not found.answers:
        raise UnreadableError(f"{option('key')} has no answers: give one for each item.")
    return found


def _letters(text: str) -> list[str]:
    """Spaces only group the letters, and a slash joins two right answers."""
    return re.findall(r"\S(?:/\S)*", text)


def _key_table(source: Source, reading: Reading) -> Key:
    table = read_table(
        source, Reading(encoding=reading.encoding), {"key": _KEY_COLUMNS}, as_shown=False
    )
    table, (item, answer) = table.chosen(), table.figures
    worth = [at for at in map(table.position, _POINTS_COLUMNS) if at is not None][:1]
    table.refuse_uncalculated(worth)
    rows: dict[str, list[Cell]] = {}
    for number, *cells in table.cells.itertuples():
        if (name := as_text(cells[item]).strip()) in rows:
            raise UnreadableError(f"{table.place(number, item)} repeats {name!r}: keep one.")
        if name:
            rows[name] = cells
    points = [cells[at] for cells in rows.values() for at in worth]
    return Key([cells[answer] for cells in rows.values()], points, list(rows))


def key_in_row(row: list[Cell], cells: CodedCells, source: str) -> list[Cell]:
    """The key in a row that is labelled so, or nothing if the cells are already marked."""

    def number(cell: Cell) -> float:
        score = item_score(cell)
        return -1 if is_blank(cell) else np.inf if score is None else score

    numbers, key = cells.mapped(number), np.array(list(map(number, row)))
    if np.isinf(numbers).any() or not (numbers == 0).any():
        return row
    # A scanner may print its key above the marks, or mark the key as if it were a student.
    if (key >= np.maximum(numbers.max(axis=0), 1)).all():
        return []
    raise UnreadableError(
        f"{source} has a row labelled as the key, but its cells may be scores: give "
        f"{option('key')} if they are the options that were chosen, or else relabel or delete "
        "that row."
    )


def choices_in(cells: CodedCells, item: int, entry: Cell, reading: Reading) -> Choices | None:
    """One column's choices, or None if the key says that it already holds scores."""
    if is_blank(entry) or as_text(entry).strip() == _ALREADY_SCORED:
        return None
    right = tuple(map(_option_name, as_text(entry).split("/")))
    present, which = np.unique(cells.codes[:, item], return_inverse=True)
    given = [cells.distinct[code] for code in present]
    for cell in given:
        raise_if_error("An answer", cell)
    names = ["" if is_blank(c) or reading.is_missing(c) else _option_name(c) for c in given]
    return Choices.of(names, which, right)


def _option_name(cell: Cell) -> str:
    name = value_key(cell).upper()
    return re.sub(r"\W", "", name) if _PUNCTUATED_LETTERS.fullmatch(name) else name


def refuse_foreign_rows(choices: Sequence[Choices], labels: ItemLabels) -> None:
    """A row of codes for "absent", or of the items' topics, would pass for a student with 0."""
    keys = {name for each in choices for name in each.right}
    if len(choices) < len(labels.names) or max(map(len, keys)) > 1:
        return
    has_option, has_entry = np.zeros((2, len(labels.rows)), dtype=bool)
    for each in choices:
        is_option = [name in keys or bool(_BUBBLE.fullmatch(name)) for name in each.options]
        has_option |= np.array([*is_option, False])[each.chosen]
        has_entry |= each.chosen >= 0
    if (foreign := np.flatnonzero(has_entry & ~has_option)).size:
        row = int(foreign[0])
        entry = next(each.options[each.chosen[row]] for each in choices if each.chosen[row] >= 0)
        raise UnreadableError(
            f"{labels.student(row)} has none of the test's options: {labels.clearing(entry)} if "
            "that means no answer, or delete the row if it is not a student's."
        )
