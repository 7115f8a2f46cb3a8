"""Reading an answer file under its header, and giving it a row for each student.

It may have come with a column for each student, or with a row for each answer.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from prxl.core.errors import UnreadableError, option
from prxl.core.screening import THREE_DIGITS
from prxl.tables.attempts import attempt_columns
from prxl.tables.cells import Cell, Formatted, Grid, Row, as_text, is_blank, quoted
from prxl.tables.grouping import Rows, as_cells, marked, numbered, varies
from prxl.tables.header import Name, filled, widest
from prxl.tables.headings import (
    DOMAIN_LABEL,
    ITEM_LABEL,
    KEY_LABEL,
    POINTS_LABEL,
    names_a_test,
    naming_columns,
    school_columns,
)
from prxl.tables.item_cells import CodedCells, is_item_header, item_score
from prxl.tables.item_columns import OVERRIDE, find_named, numbering
from prxl.tables.item_layout import MAX_RESPONSES, ItemRows, is_key_or_points, row_label
from prxl.tables.mixed_tests import refuse_mixed
from prxl.tables.packed_answers import fixed_width
from prxl.tables.reading import Reading
from prxl.tables.sources import read_table, with_named_columns
from prxl.tables.student_ids import id_columns, id_keys, lacks_id
from prxl.tables.table import Source, Table

_OF_AN_ITEM = re.compile(rf"((item|question) )?(type|text|{DOMAIN_LABEL.pattern})", re.IGNORECASE)
# Unlike Mark and Max, these cannot be a student's name.
_WORTH = re.compile("weight|marks|pts", re.IGNORECASE)
_WORDING = re.compile("question( text)?|item text", re.IGNORECASE)
_PACKED = re.compile(r"[A-K*?. _-]{5,}|[a-e*?. _-]{5,}")
_FEWEST_ITEMS, _NARROW, _ROWS_JUDGED = 3, 4, 5_000


def read_upright(source: Source, reading: Reading, is_across: bool) -> Table:
    """The table, turned if it `is_across`."""
    if (lines := fixed_width(source, reading)) is not None:
        table = read_table(lines, reading, as_shown=False, find=_find_header)
        is_filled = ~marked(is_blank, table.cells.to_numpy().sum(axis=1))
        return replace(table.take(is_filled), name=str(source), labels=None)
    if is_across:
        return _turned(source, reading)
    return read_table(source, reading, as_shown=False, find=_find_header)


def _find_header(
    grids: Sequence[Grid], _names: Sequence[Name], reading: Reading
) -> tuple[Grid, Row]:
    """The widest table, and its header. One is made up for a table that has none."""
    first, (tops, best) = reading.header_row or 0, widest(grids, reading)
    best = _one_with_header(grids, tops, best)
    widths = [max((len(filled(row)) for row in top), default=0) for top in tops]
    grid, top, width = grids[best], tops[best], widths[best]
    if not width:
        raise UnreadableError(f"{grid.name} is empty.")
    for other, rows, own in zip(grids, tops, widths, strict=True):
        if other.name != grid.name and 2 * own > width and len(rows) > 2:
            raise UnreadableError(
                f"{grid.name} and {other.name} could each hold the items: choose with "
                f"{option(reading.prefix + 'sheet')}."
            )
    wide = (at for at, row in enumerate(top) if 2 * len(filled(row)) > width)
    at = start = 0 if first else next(wide)
    while not first and at + 1 < len(top) and _is_key_or_topics(top[at]):
        at += 1
    number, cells = top[at]
    # Items that run down the page may have their own headings a row above the students' IDs.
    upper = top[start - 1] if start else (0, [])
    is_down = len(filled(upper)) > 1 and ITEM_LABEL.fullmatch(row_label(upper[1][:1]))
    if is_down:
        pairs = zip_longest(upper[1], [None, *cells[1:]])
        cells = [over if is_blank(own) else own for over, own in pairs]
    below = [row[1] for row in top[at + 1 :]]
    # Beside a heading such as Name, numbers are headings too: the items' own, or their points.
    is_named = any(
        below and [cells[own]] != below[0][own : own + 1]
        for own in naming_columns(list(map(as_text, cells)))
    )
    # Row 0 is a DataFrame's own header.
    is_sure = first or number == 0 or is_down or is_named
    if is_sure or (is_item_header(cells, below) and not _has_answers(cells, below)):
        above = [row for row in map(_label_first, top[:at]) if _is_labelled(row)]
        whole = replace(grid, below=lambda header: chain(above, grid.below(header)))
        return whole, (number, list(map(_as_heading, cells)))
    at, number = start, top[start][0]
    # There is no header. Narrow rows above the first wide one may be students who answered little.
    scored = (row[0] for row in top[:at] if any(item_score(cell) in (0, 1) for cell in row[1]))
    length = max(len(row[1]) for row in top[at:])
    names: list[Cell] = [f"Column {xl_col_to_name(each)}" for each in range(length)]
    return grid, (next(scored, number) - 1, names)


def _one_with_header(grids: Sequence[Grid], tops: Sequence[Sequence[Row]], best: int) -> int:
    """Prefer a separator that parts the header, to one that parts only the packed scores."""
    if not (grids[best].separator and tops[best]) or len(tops[best][0][1]) > 1:
        return best
    sizes = [{len(cells) for _, cells in top} for top in tops]
    return next((at for at, own in enumerate(sizes) if len(own) == 1 and min(own) > 1), best)


def _has_answers(cells: Sequence[Cell], below: Sequence[Sequence[Cell]]) -> bool:
    """Whether what looks like a heading is a string of options, as are the cells under it."""
    columns = ([*map(as_text, column)] for column in zip(cells, *below[:3], strict=False))
    return any(all(map(_PACKED.fullmatch, own)) for own in columns if len(own) > 1)


def _label_first(row: Row) -> Row:
    """Above the header, a label may stand in any column before the items."""
    at = min(filled(row), default=0)
    return row[0], [*row[1][at : at + 1], *[None] * at, *row[1][at + 1 :]]


def _is_labelled(row: Row) -> bool:
    return len(filled(row)) > 1 and is_key_or_points(_label_first(row)[1][:1])


def _is_key_or_topics(row: Row) -> bool:
    """Whether a row that is as wide as a header may stand above one."""
    rest = [as_text(row[1][at]).strip() for at in sorted(filled(row))[1:]]
    is_alike = len(set(rest)) < len(rest)
    if _is_labelled(row):
        are_options = all(len(text) == 1 or (text.isupper() and text.isalpha()) for text in rest)
        # "Answers, ID" is a header.
        return is_alike or (are_options and not naming_columns(rest))
    return is_alike and is_blank(row[1][0]) and all(item_score(text) is None for text in rest)


def _as_heading(cell: Cell) -> Cell:
    """A heading such as 1 must not equal a score, or rows would seem to repeat the header."""
    text = as_text(cell).strip()
    return Formatted(int(text), "0" * len(text)) if text.isdecimal() and len(text) < 9 else cell


def _turned(source: Source, reading: Reading) -> Table:
    """Column B becomes row 2. A column may be ignored, and so may a row, by its label."""
    lenient = replace(reading, where={}, may_lack=frozenset(reading.ignored))
    table = read_table(source, lenient, as_shown=False, find=_find_header)
    if table.marks.hidden_rows or table.marks.hidden_columns:
        raise UnreadableError(f"{table.name} hides rows or columns: show them, or delete them.")
    labels = ["Points" if _WORTH.fullmatch(name) else name for name in table.header]
    whole = np.vstack([as_cells(labels), table.cells.to_numpy()[:, : len(labels)]]).T
    others = [name for name in reading.ignored if table.position(name) is None]
    turned = replace(
        table,
        name=f"{table.name} (turned)",
        header_row=(1, ["Candidate", *map(_as_heading, whole[0, 1:])]),
        cells=pd.DataFrame(whole[1:], range(2, len(whole) + 1), dtype=object),
        reading=replace(reading, ignored=others, progress=None),
        labels=None,
        left_out={},
        titled=(),
    )
    is_ignored = marked(_OF_AN_ITEM.fullmatch, whole[1:, 0])
    is_ignored |= np.isin(range(1, len(whole)), [*table.ignored])
    return with_named_columns(turned).without(is_ignored, "Ignored columns")


def from_long(table: Table, names: Sequence[str], *, needs_order: bool) -> ItemRows:
    """A row for each student, numbered as their first. It keeps what all their rows agree on."""
    if isinstance(names, str) or len(names := np.ravel(names).tolist()) != 2:
        raise UnreadableError(f"{option('long')} takes two columns: the items', and the answers'.")
    item, answer = (find_named(table, name) for name in names)
    table = replace(table, figures=[answer]).chosen()
    table = table.without(table.is_footnote, "Notes left out").require_rows()
    cells, header = table.cells.to_numpy(), table.telling
    ids = _students(table, item)
    keys = id_keys(table, ids)
    lacking = {ids[0]: lacks_id(keys, len(table)), item: marked(is_blank, cells[:, item])}
    for at, is_lacking in lacking.items():
        for number in table.numbers[is_lacking][:1]:
            raise UnreadableError(
                f"{table.place(number, at)} names nothing: fill it in, or delete the row."
            )
    sittings = table.keys([*attempt_columns(table), *school_columns(header)])
    students, firsts = numbered(*keys, *sittings)
    items, listed = table.numbered_by([item])
    for row in np.flatnonzero(pd.Index(numbered(students, items)[0]).duplicated())[:1]:
        raise UnreadableError(
            f"{table.place(table.numbers[row], item)} is that student's second answer to "
            f"{quoted(cells[row, item])}: choose the rows that count with {option('where')}, or "
            f"name all the columns that tell students apart with {option('id')}."
        )
    if len(firsts) * len(listed) > MAX_RESPONSES:
        raise UnreadableError(f"{table.title(item)} has too many items: check {option('long')}.")

    others = [at for at in range(len(header)) if at not in (item, answer)]
    varying = [at for at in others if not _follows(table, at, students)]
    of_items = [at for at in others if _follows(table, at, items)]
    for at in sorted({*varying} - {*of_items}):
        if _WORDING.fullmatch(header[at]) and not _WORDING.fullmatch(header[item]):
            raise UnreadableError(
                f"{table.title(at)} differs within one {header[item]!r}. If the questions were "
                f"shuffled, give {option('long', [[header[at], header[answer]]])}. If they are the "
                f"same questions, add {option('ignore', header[at])}."
            )
    tests = [at for at in varying if names_a_test(header[at]) and at in table.spare]
    tests = [at for at in tests if not _OF_AN_ITEM.fullmatch(header[at])]
    refuse_mixed(table, tests, [np.arange(len(table))])

    answers = cells[:, answer]
    for at in others if re.search("score|mark|point", header[answer], re.IGNORECASE) else ():
        if OVERRIDE.fullmatch(header[at]):
            is_none = marked(lambda c: is_blank(c) or table.reading.is_missing(c), cells[:, at])
            answers = np.where(is_none, answers, cells[:, at])
    block = np.full((len(firsts), len(listed)), None)
    block[students, items] = answers
    is_shuffled = bool(pd.Series(items).groupby(students).diff().min() < 0)
    order = _item_order(table, item, listed, is_needed=needs_order, is_shuffled=is_shuffled)
    listed, of_students = listed[order], cells[firsts, : len(header)]
    dropped = [*varying, item, answer]
    of_students[:, dropped] = None
    kept = [None if at in dropped else name for at, name in enumerate(table.header_row[1])]
    wide = np.hstack([of_students, block[:, order]])

    def as_rows(label: re.Pattern[str]) -> list[Row]:
        found = [at for at in of_items if label.fullmatch(header[at].lower())][:1]
        return [(int(table.numbers[0]), [*[None] * len(kept), *cells[listed, at]]) for at in found]

    key_rows, points = as_rows(KEY_LABEL), next(iter(as_rows(POINTS_LABEL)), None)
    table = table.take(firsts).holding([*kept, *map(_as_heading, cells[listed, item])], wide)
    table = replace(table, roles={"id": ids}, figures=[], labels=None)
    places = range(len(kept), wide.shape[1])
    return ItemRows(table, CodedCells.of(wide), key_rows, points, items=places)


def _students(table: Table, item: int) -> list[int]:
    """The columns that say whose each answer is, or else the first that could."""
    items = table.numbered_by([item])[0]
    others = [at for at in table.spare if at != item and not _follows(table, at, items)]
    if not (found := [at for at in id_columns(table) if at in others] or others[:1]):
        raise UnreadableError(
            f"{table.name} does not say whose each answer is: add {option('id')}."
        )
    return found


def _follows(table: Table, at: int, which: Rows) -> bool:
    """Whether a column has one value for each student, or for each item."""
    return not varies(which, *table.keys([at])).any()


def _item_order(
    table: Table, item: int, listed: Rows, *, is_needed: bool, is_shuffled: bool
) -> Rows:
    """By their numbers if those run from 1 up, or else as they come, if that is alike for all."""
    found = [numbering(as_text(cell)) or ("", 0) for cell in table.column(item)[listed]]
    numbers = [number for _, number in found]
    if sorted(numbers) == list(range(1, len(numbers) + 1)):
        return np.argsort(numbers)
    if is_needed:
        raise UnreadableError(
            f"{table.title(item)} does not number the items from 1, so their order is unclear: "
            f"give {option('key')} as a table headed Item, and Key or Points."
        )
    places = range(len(listed))
    return np.array(sorted(places, key=found.__getitem__) if is_shuffled else places)


def refuse_other_shapes(table: Table) -> None:
    """Refuse rows that are not students: by a heading, or as Q1, Q2, Q3 in one column."""
    header, known = table.telling, (*naming_columns(table.telling), *table.roles["id"])
    if sum(map(bool, table.header)) < 2:
        raise UnreadableError(
            f"{table.name} has no column for each item: check the file, or name its separator "
            f"with {option('separator')}."
        )
    numbers = [own[1] for name in header[1:] if (own := numbering(name))]
    has_ids = min(numbers, default=0) >= THREE_DIGITS
    for at, name in enumerate(header):
        if not name or name == "index" or at in known:
            continue
        texts = [as_text(cell).strip() for cell in dict.fromkeys(table.column(at)[:_ROWS_JUDGED])]
        is_named = bool(ITEM_LABEL.fullmatch(name.lower())) and name[0] in "IiQq"
        is_named = is_named and not all(item_score(text) in (0, 1) for text in texts)
        stem = texts[0].removesuffix("1")
        is_counted = bool(stem) and {*texts} == {f"{stem}{n + 1}" for n in range(len(texts))}
        is_once = len(texts) == min(len(table), _ROWS_JUDGED)
        is_long = is_named or (is_counted and len(header) <= _NARROW)
        if at == 0 and is_once and (is_named or (is_counted and has_ids)):
            found, cure = "a column for each student", option("across", True)
        elif is_long and not is_once and len(numbers) < _FEWEST_ITEMS:
            found = "a row for each student and item"
            cure = option("long", [[name, _answers(table, at)]])
        else:
            continue
        raise UnreadableError(
            f"{table.title(at)} seems to name items, so that the file has {found}: add {cure}. If "
            f"each row is a student already, add {option('ignore', name)}."
        )


def _answers(table: Table, item: int) -> str:
    """The likeliest column of answers, which differ between the students of one item."""
    items, header = table.numbered_by([item])[0], table.header
    varying = [at for at in table.spare if not _follows(table, at, items)] or [item]
    varying = [at for at in varying if not OVERRIDE.fullmatch(header[at])] or varying
    students = table.numbered_by(_students(table, item))[0]
    varying = [at for at in varying if not _follows(table, at, students)] or varying
    words = "score|point|mark|correct", "answer|response", ""
    return next(header[at] for own in words for at in varying if re.search(own, header[at].lower()))
