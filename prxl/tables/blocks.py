"""Pages and blocks that stand one under another, made into one table.

A block starts where the header comes again (`_headed`), or under one header, where a title stands
alone in its row (`_subheaded`). `_merged` then puts each block's cells under the same headings, and
makes a column of any titles that differ.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from prxl.core.errors import UnreadableError, option
from prxl.core.typed import has_digit, is_figure, is_wording
from prxl.tables.cells import Cell, Row, as_text, is_blank, name_key, unused_name
from prxl.tables.grouping import as_cells, marked, numbered
from prxl.tables.header import Joined, Name, figures, filled, has_column, under_groups
from prxl.tables.headings import naming_columns
from prxl.tables.table import Table

_PAGING = re.compile(r"\bpage \d+( ?(of|/) ?\d+)?|\(?\bcont(inued|'?d|\.)\)?", re.IGNORECASE)
# Such as "Teacher: Ann Lee", "Grade 3" or "Form B".
_LABELLED = re.compile(r"([^:\d]+): ?([^:]+)|([^\W\d]+) (\w?\d\S*|\w)")
_ROWS_COMPARED = 100


class _Block(NamedTuple):
    """Its titles and header are the table's rows from `start`, and its data those from `body`."""

    start: int
    body: int
    names: list[Cell]
    titles: list[str]


def as_one(table: Table, top: Sequence[Row], wanted: Sequence[Name]) -> Table:
    """The blocks that have the `wanted` columns. `top` is the file's rows down to the header."""
    names = table.header_row[1]
    # `depth` is how many rows of groups' headings stand over the header's own row.
    depths = range(len(top) if any(isinstance(name, Joined) for name in names) else 0)
    depth = next((n for n in depths if under_groups(top[-n - 1 :]) == names), 0)
    above = top[: -depth - 1]
    # The header that was found may be a later block's. Then only the last rows above are titles.
    for at, row in enumerate(above):
        is_alike = _key(row[1][0]) == _key(top[-1][1][0]) and filled(row) == filled(top[-1])
        if is_alike and sum(bool(figures(each)) for each in above[at:]) > 1:
            if not depth:
                _is_other_table(table, row, wanted)
            above = [*takewhile(lambda each: _may_be_title(each, ()), reversed(above))][::-1]
            break
    table = _merged(table, [*_headed(table, above, depth)], wanted)
    return table if table.titled else _merged(table, _subheaded(table, _titles(above[-1:])), wanted)


def _merged(table: Table, blocks: Sequence[_Block], wanted: Sequence[Name]) -> Table:
    if len(blocks) < 2:
        return table
    names, kept = _keyed(table, table.header_row[1]), []
    is_head, is_other = np.zeros((2, len(table)), dtype=bool)
    for block, end in zip(blocks, [*(each.start for each in blocks[1:]), len(table)], strict=True):
        header = table.numbers[block.body - 1], block.names
        if block.names != table.header_row[1] and _is_other_table(table, header, wanted):
            is_other[block.start : end] = True
        else:
            is_head[block.start : block.body] = True
            # A new heading goes at the end, and one that is known keeps its first spelling.
            own = _keyed(table, block.names)
            names |= {key: name for key, name in own.items() if key not in names}
            kept.append((slice(block.body, end), [*map([*names].index, own)], block.titles))
    old, cells = table.cells.to_numpy(), np.full((len(table), len(names)), None)
    for rows, places, _ in kept:
        cells[rows, places] = old[rows]
    headings, width = [*names.values()], max(filled(table.header_row)) + 1
    has_cells = (at for at in range(width, len(names)) if {*cells[:, at]} - {None, ""})
    used = sorted({*range(width), *filled((0, headings)), *has_cells})
    table = table.holding([headings[at] for at in used], cells[:, used])
    data = np.flatnonzero(~is_head & ~is_other)
    for heading, values in _title_columns([titles for *_, titles in kept]):
        column = np.full(len(table), None)
        for (rows, *_), value in zip(kept, values, strict=True):
            column[rows] = value
        # With a title beside it, a footnote would pass for a student.
        column[data[table.take(data).is_note]] = None
        name = unused_name(heading, set(map(name_key, table.header)))
        table = replace(table, titled=(*table.titled, len(table.header)))
        table = table.holding([*table.header_row[1], name], np.c_[table.cells.to_numpy(), column])
    table = table.without(is_head, "Repeats of the header")
    return table.without(is_other[~is_head], "Rows of another table")


def _keyed(table: Table, names: list[Cell]) -> dict[tuple[str, int], Cell]:
    """A name for each column, by its key and by how often that has come before."""
    names = names + [None] * (table.cells.shape[1] - len(names))
    keys = list(map(_key, names))
    return {(key, keys[:at].count(key)): names[at] for at, key in enumerate(keys)}


def _is_other_table(table: Table, header: Row, wanted: Sequence[Name]) -> bool:
    """Whether a block lacks a column. One that it may only have spelled otherwise is refused."""
    ours, theirs = _keyed(table, table.header_row[1]), _keyed(table, header[1])
    needed = [[*ours][table.find(n)] for n in wanted] or [key for key in ours | theirs if key[0]]
    odd = [as_text((theirs | ours)[key]) for key in needed if (key in ours) != (key in theirs)]
    # Another group's name, or another age, is no respelling.
    is_group = any(isinstance(name, Joined) for name in odd)
    is_plain = is_group or any(map(has_digit, odd))
    lacks = not all(has_column(header, name) for name in wanted)
    if odd and not (table.reading.header_row or (is_plain and lacks)):
        number = table.header_row[0]
        cure = "give that name in full." if is_group else f"add {option('header_row', number)}."
        if table.figures and not is_group and _is_word(word := header[1][table.figures[0]]):
            cure += f" If that row is no header, add {option('missing', word)}."
        raise UnreadableError(
            f"{table.name}, row {header[0]} heads another table than row {number}, and only one of "
            f"the two has {odd[0]!r}. To read both, give them the same headings. To read that of "
            f"row {number} alone, {cure}"
        )
    return bool(odd)


def _headed(table: Table, above: Sequence[Row], depth: int) -> Iterator[_Block]:
    """The first block, with the titles `above`, and each that has a header of its own."""
    names, found, firsts = table.header_row[1], _header_rows(table), _titles(above)
    yield (block := _Block(0, 0, names, firsts))
    # Of a header of several rows, the last stands for all.
    found -= {at - 1 for at in found if depth}
    lasts = [table.row(at - depth - 1) for at in found if at > depth]
    # Where the first block and most others have a title, so has each.
    is_titled = bool(above) and 2 * sum(_may_be_title(row, above) for row in lasts) > len(lasts)
    for at in sorted(found):
        end, row = at, table.row(at)
        own, groups = row[1], [*map(table.row, range(max(at - depth, block.body), at))]
        if depth and len(groups) == depth and not figures(*groups):
            end, own = at - depth, under_groups([*groups, row])
        elif all(each < len(names) and _repeats(own[each], names[each]) for each in filled(row)):
            own = block.names if depth else names
        start = _first_title(table, range(block.body, end), above, is_titled=is_titled)
        titles = _titles(map(table.row, range(start, end)))[-len(firsts) :]
        # A page with fewer titles goes on under the rest.
        yield (block := _Block(start, at + 1, own, block.titles[: -len(titles) or None] + titles))


def _first_title(table: Table, rows: range, above: Sequence[Row], *, is_titled: bool) -> int:
    """Where the titles start, among the `rows` between two headers."""
    start, first_words = rows.stop, {title.split()[0] for title in _titles(above)}
    while start > rows.start and _may_be_title(table.row(start - 1), above):
        start -= 1
    # A student with no results may end a block. A title stands apart, or is like the first's.
    for at in range(start, rows.stop):
        row, before = table.row(at), table.row(at - 1)
        text, previous = as_text(row[1][0]), as_text(before[1][0])
        is_like_first = {title.split()[0] for title in _titles([row])} <= first_words
        is_odd_last = at == rows.stop - 1 and _shape(text) != _shape(previous)
        is_no_id = len(table.header) > 1 and text and has_digit(previous) and not has_digit(text)
        if row[0] != before[0] + 1 or is_like_first or (is_odd_last and (is_titled or is_no_id)):
            return at
    return rows.stop


def _header_rows(table: Table) -> set[int]:
    """Rows with a heading in its place or two elsewhere, and no figure under a word."""
    names, cells = table.header_row[1], table.cells.to_numpy()
    words = {at: getattr(names[at], "own", as_text(names[at])) for at in filled(table.header_row)}
    if not (words := {at: word for at, word in words.items() if not is_figure(word)}):
        return set()
    # A quick look at two columns, and for one heading, spares most rows a close one.
    first, chief = min(words), next((at for at in table.figures if at in words), max(words))
    is_likely = (cells == as_cells([words[chief]])).any(axis=1)
    cased = [case(w) for w in words.values() for case in (str, str.upper, str.lower, str.title)]
    for at in {first, chief}:
        is_likely |= table.cells[at].isin(cased).to_numpy()
    is_likely[unlike := _unlike_headers(table, first, chief)] = True
    known, fewest = set(map(_key, cased)), min(len(filled(table.header_row)), 2)
    in_figures, placed = figures(table.header_row), {first, *table.figures} & {*words}

    def is_header(index: int) -> bool:
        row = table.row(index)
        keys = list(map(_key, row[1]))
        is_placed = index in unlike or any(keys[at] == _key(words[at]) for at in placed)
        has_headings = len(known & {*keys}) > 1 or (is_placed and len(filled(row)) >= fewest)
        is_code = table.reading.is_missing(row[1][chief])
        return has_headings and figures(row) <= in_figures and not is_code

    return set(filter(is_header, np.flatnonzero(is_likely).tolist()))


def _unlike_headers(table: Table, first: int, chief: int) -> list[int]:
    """Headers with nothing in common with the first: over students' names, or after a gap.

    They have words both in the `first` column, of IDs, and in the `chief` one, of figures.
    """
    if not table.figures or first == chief:
        return []
    ids, words = table.column(first), table.column(chief)[:-1]
    rows = np.flatnonzero(marked(_is_word, words))
    # ABS is no heading if a student has it too.
    codes = {words[row] for row in rows if has_digit(as_text(ids[row]))}
    gaps = set(np.flatnonzero(np.diff(table.numbers) > 1).tolist())
    return [
        row
        for row in rows.tolist()
        if words[row] not in codes and _is_word(ids[row])
        if naming_columns([ids[row]])
        or (gaps & {row - 1, row - 2} and has_digit(as_text(ids[row + 1])))
    ]


def _subheaded(table: Table, above: list[str]) -> list[_Block]:
    """Blocks under one header, each with a title of one cell. The first's may be `above` it."""
    names, numbers = table.header_row[1], table.numbers
    if len(table) < 2 or len(filled(table.header_row)) < 2:
        return []
    is_under = len(own := filled(table.row(0))) == 1
    at = min(own) if is_under else 0
    first = as_text(table.column(at)[0]).strip() if is_under else "".join(above)
    label = _labelled(first)[0]
    if not (label or (first and is_wording(first))):
        return []
    titles, others = _lone_words(table, at)
    gaps = int((np.diff(numbers) > 1).sum())
    is_spaced = not label and gaps > len(table) / 2 + len(titles)
    # A student with no results is a lone cell too, so titles must differ from students in some way:
    # by their label, by a list that restarts, by a gap before them, or by being words among IDs.
    if label and all(_labelled(text)[0] != label for text in others):
        rows = [row for row in titles if _labelled(titles[row])[0] == label]
    elif titles and (again := _before_repeats(table, at, titles)):
        rows = [0, *again] if is_under else again
    elif not (label or is_under) or _is_student(first, others, is_spaced=is_spaced):
        return []
    elif has_digit(first) or not all(has_digit(text) for text in others if text):
        rows = [row for row in titles if not row or numbers[row] > numbers[row - 1] + 1]
        # Empty rows part blocks only if a title follows most of them.
        if not has_digit(first) and 2 * (len(rows) - 1) <= gaps:
            return []
    else:
        rows = [row for row in titles if not has_digit(titles[row])]
    blocks = [_Block(row, row + 1, names, [titles[row]]) for row in rows]
    return blocks if is_under else [_Block(0, 0, names, above), *blocks]


def _lone_words(table: Table, at: int) -> tuple[dict[int, str], list[str]]:
    """A column's words that are alone in their row, by row, and the first of its other cells."""
    lone, column = np.arange(len(table)), table.column(at)
    # The last columns have the fewest distinct cells, and so rule rows out soonest.
    for other in sorted({*range(table.cells.shape[1])} - {at}, reverse=True):
        lone = lone[marked(is_blank, table.column(other)[lone])]
    texts = {row: as_text(column[row]).strip() for row in lone[lone < len(table) - 1].tolist()}
    others = list(map(as_text, np.delete(column, lone)[:_ROWS_COMPARED]))
    return {row: text for row, text in texts.items() if text and is_wording(text)}, others


def _is_student(first: str, others: Sequence[str], *, is_spaced: bool) -> bool:
    """Whether a first title is like the `others`: an ID, "Lee, Ann", or a name in a spaced list."""
    if has_digit(first):
        return _shape(first) in map(_shape, others)
    have_commas = all("," in name for name in (first, *others))
    return have_commas or (is_spaced and not any(map(has_digit, others)))


def _before_repeats(table: Table, at: int, rows: Iterable[int]) -> list[int]:
    """Those of some rows that name nobody else, and after which the list of students restarts."""
    if at not in naming_columns(table.header):
        return []
    which, firsts = numbered(table.column(at))
    is_once, seen = np.bincount(which)[which] == 1, firsts[which]
    return [row for row in rows if row and is_once[row] and seen[row + 1] < seen[row - 1]]


def _may_be_title(row: Row, firsts: Sequence[Row]) -> bool:
    """Whether a row is a lone cell, a label with a colon, or laid out as one of the `firsts` is."""
    texts = [as_text(row[1][at]).strip() for at in sorted(filled(row))]
    if len(texts) == 1:
        return is_wording(texts[0]) or (len(row[1]) > 1 and filled(row) == {0})
    alike = [each for each in firsts if filled(each) == filled(row)]
    is_like = any(row[1][0] == each[1][0] or not figures(row) for each in alike)
    return bool(texts) and is_wording(texts[0]) and (":" in texts[0] or is_like)


def _titles(rows: Iterable[Row]) -> list[str]:
    """What some rows say, but for page numbers. A row may have several labels."""
    titles: list[str] = []
    for _, cells in rows:
        texts = (_PAGING.sub("", " ".join(as_text(cell).split())).strip(" ,-") for cell in cells)
        for at, text in enumerate(filter(None, texts)):
            titles.append(f"{titles.pop()} {text}" if at and ":" not in text else text)
    return titles


def _title_columns(titles: Sequence[list[str]]) -> Iterator[tuple[str, Sequence[str]]]:
    """For each line of titles that differs between blocks, a heading and each block's value."""
    depth = max(map(len, titles))
    for line in zip(*([""] * (depth - len(own)) + own for own in titles), strict=True):
        if len(set(map(name_key, line))) > 1:
            labels, values = zip(*map(_labelled, line), strict=True)
            yield (labels[0], values) if labels[0] and len({*labels}) == 1 else ("Block", line)


def _labelled(title: str) -> tuple[str, str]:
    found = _LABELLED.fullmatch(title)
    return (found[1] or found[3], found[2] or found[4]) if found else ("", title)


def _repeats(cell: Cell, name: Cell) -> bool:
    """A name that was joined from two rows may come again as its lower part."""
    return _key(cell) in (_key(name), _key(getattr(name, "own", name)))


def _key(cell: Cell) -> str:
    return name_key(as_text(cell))


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _is_word(cell: Cell) -> bool:
    return isinstance(cell, str) and any(map(str.isalpha, cell)) and not has_digit(cell)
