"""Finding the header row among any titles above it, and the columns that were asked for."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from math import inf

from xlsxwriter.utility import xl_col_to_name

from prxl.core.errors import UnreadableError, option
from prxl.core.prose import first_few
from prxl.core.typed import is_figure
from prxl.tables.cells import Cell, Grid, Row, as_text, is_blank, name_key
from prxl.tables.reading import Reading

# A column's name, or several names of which the table must have exactly one.
Name = str | tuple[str, ...]

ROWS_SEARCHED = 100
_NAMES_LISTED, _ROWS_JOINED = 20, 2
# A year is more likely a heading than a figure.
_YEAR = re.compile(r"(19|20)\d\d")


class ColumnError(UnreadableError):
    """A column that is missing, or that cannot be told from another."""


class Joined(str):
    """A name such as "Reading PR", made of its `group`'s heading and its `own`."""

    group: str
    own: str

    @classmethod
    def of(cls, group: str, own: str) -> str:
        """The two as one name."""
        if not group or not own or group == own:
            return own or group
        name = cls(f"{group} {own}")
        name.group, name.own = group, own
        return name


def filled(row: Row) -> set[int]:
    """The positions of a row's cells that are not blank."""
    return {at for at, cell in enumerate(row[1]) if not is_blank(cell)}


def figures(*rows: Row) -> set[int]:
    """The positions at which any of the rows has a number."""
    found: set[int] = set()
    for _, cells in rows:
        texts = ((at, as_text(cell).strip()) for at, cell in enumerate(cells) if at not in found)
        found |= {at for at, text in texts if is_figure(text) and not _YEAR.fullmatch(text)}
    return found


def find_header(grids: Sequence[Grid], names: Sequence[Name], reading: Reading) -> tuple[Grid, Row]:
    """The grid and the row that hold all the names."""
    stated = None if reading.is_beside else reading.header_row
    others, found, labels = [], [], set()
    for grid in grids:
        top = _top(grid, (stated or 0) - _ROWS_JOINED)
        rows = _candidates(top)
        if stated:
            rows = [row for row in [*top, *rows] if row[0] == stated]
        matches = [row for row in rows if all(has_column(row, name) for name in names)]
        others += [(grid, row) for row in rows if row not in matches]
        while matches and not stated and _is_label(matches[0], rows):
            rows.remove(label := matches.pop(0))
            # What seems a label may head a first block, which is narrower than the next.
            later_data = islice(_data(rows, label[0]), 1, None)
            if matches and _width(label) > 1 and matches[0][0] > next(later_data, inf):
                raise _either(grid, label, matches[0])
        labels |= {(grid.name, number) for number in dict(top).keys() - dict(rows)}
        if matches:
            found.append((grid, matches, rows))
    # Under the wrong separator, a title looks like the header of a single column.
    found = [
        (grid, matches, rows)
        for grid, matches, rows in found
        if _width(matches[-1]) > 1 or (grid.name, matches[0][0]) not in labels
    ]
    if not (found or others):
        raise UnreadableError(f"{grids[0].name} is empty{f' in row {stated}' if stated else ''}.")
    if not found:
        raise _missing(others, names)
    if len({grid.name for grid, *_ in found}) > 1:
        raise UnreadableError(
            f"{found[0][0].name} and {found[1][0].name} both have the columns: choose with "
            f"{option(reading.prefix + 'sheet')}."
        )
    grid, matches, rows = max(found, key=lambda each: max(map(_width, each[1])))
    return grid, _only_header(grid, matches, rows, reading.header_row)


def _only_header(grid: Grid, matches: list[Row], rows: list[Row], stated: int | None) -> Row:
    """The first of the `rows` that have the names, unless another could be the header too."""
    if not stated and _width(matches[0]) > 1:
        # A header that comes after some data is a later block's.
        end = next(_data(rows, matches[0][0]), inf)
        matches = [row for row in matches if row[0] < end]
    matches = [row for row in matches if row[0] == stated] or matches
    # A title of one cell may be the same word as a column's name.
    first, *later = [row for row in matches if _width(row) > 1] or matches
    rival = next((row for row in later if row[0] > first[0] and {*row[1]} != {*first[1]}), None)
    if rival and not figures(rival):
        raise _either(grid, first, rival)
    return first


def _data(rows: list[Row], after: int) -> Iterator[int]:
    """The numbers of the rows that have a figure, and are no label such as "Grade:"."""
    with_figures = (row for row in rows if row[0] > after and figures(row))
    return (number for number, cells in with_figures if not as_text(cells[0]).strip().endswith(":"))


def _either(grid: Grid, one: Row, other: Row) -> UnreadableError:
    return UnreadableError(
        f"{grid.name}: rows {one[0]} and {other[0]} could each be the header. Choose with "
        f"{option('header_row')}, or put each table in a file of its own."
    )


def likeliest_header(
    grids: Sequence[Grid], _names: Sequence[Name], reading: Reading
) -> tuple[Grid, Row]:
    """The header before any column has been named: the first wide row that is no title."""
    tops, best = widest(grids, reading)
    grid, top = grids[best], tops[best]
    if not top:
        raise UnreadableError(f"{grid.name} is empty.")
    rows, width = _candidates(top), max(map(_width, top))
    wide = (row for row in rows if 2 * _width(row) > width and not _is_label(row, rows))
    return grid, top[0] if reading.header_row else next(wide, top[0])


def widest(grids: Sequence[Grid], reading: Reading) -> tuple[list[list[Row]], int]:
    """Each grid's first rows, from any stated header on, and which grid has the most columns."""
    tops = [_top(grid, reading.header_row or 0) for grid in grids]

    def separators(at: int) -> float:
        lengths = sorted(len(cells) for _, cells in tops[at]) or [0]
        usual = lengths[len(lengths) // 2] - 1
        # Commas count for half, since a row of decimal commas has as many as it has separators.
        return usual / 2 if grids[at].separator == "," else usual

    return tops, max(range(len(grids)), key=separators)


def _top(grid: Grid, first: int) -> list[Row]:
    return list(islice((row for row in grid.top() if row[0] >= first), ROWS_SEARCHED))


def _width(row: Row) -> int:
    return len(filled(row))


def _used(rows: Sequence[Row]) -> set[int]:
    """The positions that at least half of the rows fill."""
    counts = Counter(at for row in rows for at in filled(row))
    return {at for at, count in counts.items() if 2 * count >= len(rows)}


def _shared(row: Row, other: Row) -> set[Cell]:
    return {*row[1]} & {*other[1]} - {"", None}


def _is_label(row: Row, rows: Sequence[Row]) -> bool:
    """Whether a row is such as "Subject: Reading", with a row of headings under it."""
    later = [each for each in rows if each[0] > row[0]]
    used = _used(later)
    header = next((each for each in later if filled(each) >= used), None)
    # A later block's header has some of the same headings.
    if header is None or figures(header) or len(_shared(row, header)) > 1:
        return False
    below = [each for each in later if each[0] > header[0]]
    has_colon = any(as_text(cell).strip().endswith(":") for cell in row[1])
    return has_colon or bool(_used(below) & figures(*below) - filled(row))


def heads_again(row: Row, header: Row) -> bool:
    """Whether a row is surely a later block's header: it starts alike, and shares more."""
    starts_alike = row[1][0] == header[1][0] and row[1][0] not in ("", None)
    return starts_alike and len(_shared(row, header)) > 1 and not figures(row)


def _candidates(rows: Sequence[Row]) -> list[Row]:
    """The rows that could be a header. Groups' headings come only joined to the row below."""
    # From the bottom up, and each row in every form that it may take.
    forms = [[row] for row in rows[-1:]]
    for index in reversed(range(len(rows) - 1)):
        upper, lower = rows[index], forms[-1][-1]
        below = [row for row in rows[index:] if row[0] > lower[0]]
        if rows[index + 1][0] > upper[0] + 1 or not _has_groups(upper, lower, below):
            forms.append([upper])
            continue
        own = [as_text(lower[1][at]) for at in filled(lower)]
        has_repeats = len(set(own)) < len(own) and _width(upper) > 1
        # Otherwise the upper row may be a title, and is used only if the names call for it.
        if has_repeats or _used(below) & filled(upper) - filled(lower):
            forms[-1].clear()
        forms[-1].append((lower[0], under_groups([upper, lower])))
    return [row for each in reversed(forms) for row in each]


def _has_groups(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Whether a cell of `upper` spans several headings of `lower`, with numbers under them."""
    # Nearly every row is a student's, and its first figure settles the matter.
    if any(figures((0, [cell])) for cell in upper[1]):
        return False
    groups = [group if own else "" for group, own in _grouped(upper[1], lower[1])]
    sizes = Counter(groups)
    spanned = {at for at, group in enumerate(groups) if group and sizes[group] > 1}
    if not spanned:
        return False
    # Numbers, such as grades, are headings only in a row that holds nothing else.
    if figures(lower) and (min(filled(upper)) in filled(lower) or filled(lower) - spanned):
        return False
    spanned &= _used([row for row in below if filled(row) & spanned])
    return len(spanned) > 1 and bool(spanned & figures(*below))


def under_groups(rows: Sequence[Row]) -> list[Cell]:
    """The names that a header of several rows gives."""
    names = rows[-1][1]
    for _, upper in reversed(rows[:-1]):
        names = [Joined.of(*pair) for pair in _grouped(upper, names)]
    return names


def _grouped(upper: list[Cell], lower: list[Cell]) -> Iterator[tuple[str, str]]:
    """Each column's two headings. The upper one carries on over blanks, as a merged cell does."""
    carried = ""
    for cells in zip_longest(upper, lower):
        above, own = (as_text(cell).strip() for cell in cells)
        carried = (above or carried) if own else ""
        yield above or carried, own


def has_column(header: Row, name: Name) -> bool:
    """Whether any column is called `name`."""
    return bool(_columns(header, name))


def find_column(source: str, header: Row, name: Name) -> int:
    """The position of the one column called `name`. An exact spelling settles a tie."""
    found = _columns(header, name)
    positions = [at for at in found if found[at] == name] or [*found]
    if len(positions) == 1:
        return positions[0]
    rivals = " and ".join(f"{xl_col_to_name(at)} ({text!r})" for at, text in found.items())
    raise ColumnError(
        f"{source}, row {header[0]}: columns {rivals} could each be {_spellings(name)[0]!r}: "
        "choose one by a name that no other column has."
    )


def _spellings(name: Name) -> tuple[str, ...]:
    return name if isinstance(name, tuple) else (str(name),)


def _columns(header: Row, name: Name, parts: Sequence[str] = ("whole", "own")) -> dict[int, str]:
    """By position, the headings that are `name`, in the first of the `parts` in which any is."""
    keys, cells = set(map(name_key, _spellings(name))) - {""}, header[1]
    for part in parts:
        texts = (as_text(cell) if part == "whole" else getattr(cell, part, "") for cell in cells)
        if found := [at for at, text in enumerate(texts) if text and name_key(text) in keys]:
            return {at: as_text(cells[at]).strip() for at in found}
    return {}


def _missing(rivals: list[tuple[Grid, Row]], names: Sequence[Name]) -> ColumnError:
    """Name a missing column, and list the row that looks most like the header."""

    def likeness(rival: tuple[Grid, Row]) -> tuple[int, int]:
        row = rival[1]
        has = sum(bool(_columns(row, name, ("whole", "own", "group"))) for name in names)
        return has, sum(any(map(str.isalpha, as_text(cell))) for cell in row[1])

    grid, row = max(rivals, key=likeness)
    wanted = next(_spellings(name)[0] for name in names if not has_column(row, name))
    if under := _columns(row, wanted, ["group"]):
        choices = " or ".join(map(repr, under.values()))
        return ColumnError(f"{grid.name} has {wanted!r} above other headings: choose {choices}.")
    lacks = f"{grid.name} has no column {wanted!r}"
    present = {name_key(text): text.strip() for text in map(as_text, row[1]) if text.strip()}
    if grid.separator and len(row[1]) == 1 and name_key(wanted) in "".join(present):
        return ColumnError(
            f"{lacks}, and its header is all one cell: name what parts the cells with "
            f"{option('separator')}."
        )
    if near := difflib.get_close_matches(name_key(wanted), present, n=1, cutoff=0.7):
        return ColumnError(f"{lacks}: did you mean {present[near[0]]!r}?")
    listed = first_few([repr(text[:40]) for text in present.values()], _NAMES_LISTED)
    return ColumnError(
        f"{lacks}: its columns are {listed}, if row {row[0]} is the header "
        f"({option('header_row')} names another)."
    )
