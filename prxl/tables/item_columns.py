"""Finding an item file's header, and which of its columns are the items."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from xlsxwriter.utility import xl_col_to_name

from prxl.core.errors import UnreadableError, option
from prxl.core.typed import has_digit
from prxl.tables.cells import Cell, Formatted, Grid, Row, as_text, is_blank
from prxl.tables.header import ROWS_SEARCHED, Name
from prxl.tables.headings import is_no_item
from prxl.tables.item_cells import is_item_header, item_score
from prxl.tables.item_rows import KEY_LABEL, ItemRows, is_key_or_points, row_label
from prxl.tables.reading import Reading
from prxl.tables.table import Table
from prxl.tables.titles import filled

_ROWS_SAMPLED = 1_000
# An option is as short as "B" or "AC", or is "true" or "false".
_OPTION_LETTERS = 2
# Microsoft Forms and Google Forms put each item's score beside its answer, which may be a number.
_SCORE_HEADING = re.compile(r"Points - .+|.+ \[Score\]", re.DOTALL)


def find_item_header(
    grids: Sequence[Grid], _names: Sequence[Name], reading: Reading
) -> tuple[Grid, Row]:
    """The widest table, and its header. One is made up for a table that has none."""
    first = reading.header_row or 0
    tops = [list(islice((r for r in g.top() if r[0] >= first), ROWS_SEARCHED)) for g in grids]
    widths = [max((len(filled(row)) for row in top), default=0) for top in tops]
    best = max(range(len(grids)), key=lambda at: _usual_width(grids[at], tops[at]))
    grid, top, width = grids[best], tops[best], widths[best]
    if width < 2:
        raise UnreadableError(
            f"{grid.name} has no column for each item: check the file, or name its separator "
            f"with {option('separator')}."
        )
    for other, rows, own in zip(grids, tops, widths, strict=True):
        if other.name != grid.name and 2 * own > width and len(rows) > 2:
            raise UnreadableError(
                f"{grid.name} and {other.name} could each hold the items: choose with "
                f"{option(reading.prefix + 'sheet')}."
            )
    at = 0 if first else next(at for at, row in enumerate(top) if 2 * len(filled(row)) > width)
    number, cells = top[at]
    # Row 0 is a DataFrame's own header.
    if first or number == 0 or is_item_header(cells, (row[1] for row in top[at + 1 :])):
        return grid, (number, list(map(_as_heading, cells)))
    following = [row[1] for row in top[at + 1 :]]
    if is_key_or_points(cells[:1]) and following and is_item_header(following[0], following[1:]):
        raise UnreadableError(f"{grid.name}, row {number} is above the header: move it below.")
    # The first students may have answered little.
    scored = (row[0] for row in top[:at] if any(item_score(cell) in (0, 1) for cell in row[1]))
    length = max(len(row[1]) for row in top[at:])
    names: list[Cell] = [f"Column {xl_col_to_name(each)}" for each in range(length)]
    return grid, (next(scored, number) - 1, names)


def _usual_width(grid: Grid, top: Sequence[Row]) -> float:
    """Commas count for half, since a row of decimal commas has as many as it has separators."""
    lengths = sorted(len(cells) for _, cells in top) or [0]
    usual = lengths[len(lengths) // 2] - 1
    return usual / 2 if grid.separator == "," else usual


def _as_heading(cell: Cell) -> Cell:
    """A heading such as 1 must not equal a score, or rows would seem to repeat the header."""
    text = as_text(cell).strip()
    return Formatted(int(text), "0" * len(text)) if text.isdecimal() and len(text) < 9 else cell


def named_columns(table: Table, items: Iterable[str], by: str = "items") -> list[int]:
    """The columns that the option `by` named, singly or as a span such as Q1:Q60."""
    positions: list[int] = []
    for name in items:
        ends = [name] if table.position(name) is not None else name.split(":", 1)
        first, *last = (find_named(table, end) for end in ends)
        if last and last[0] < first:
            raise UnreadableError(f"{option(by, name)} runs backwards: swap its two ends.")
        span = range(first, max([first, *last]) + 1)
        if skipped := _numbered_outside(table.header, span):
            raise UnreadableError(
                f"{option(by, name)} is a run of columns, and in {table.name} {skipped[0]!r} lies "
                "outside it: put the columns in order, or name each item."
            )
        positions += span
    if len(set(positions)) < len(positions):
        raise UnreadableError(f"{option(by)} names a column twice: name each once.")
    return positions


def _numbered_outside(header: Sequence[str], span: range) -> list[str]:
    """What Q1:Q12 would miss of Q2 to Q11, as where the columns were sorted as text."""
    first, last = (re.fullmatch(r"(\D*)(\d{1,9})", header[at]) for at in (span[0], span[-1]))
    if not (first and last and first[1] == last[1]):
        return []
    pattern, between = re.escape(first[1]) + r"(\d{1,9})", range(int(first[2]) + 1, int(last[2]))
    outside = (re.fullmatch(pattern, name) for at, name in enumerate(header) if at not in span)
    return [found[0] for found in outside if found and int(found[1]) in between]


def find_named(table: Table, name: str) -> int:
    """The position of a column that the table must have."""
    if table.position(name) is None:
        header = [heading for heading in table.header if heading]
        raise UnreadableError(
            f"{table.name} has no column {name!r}: its columns run from {header[0]!r} to "
            f"{header[-1]!r}, if row {table.header_row[0]} is the header."
        )
    return table.find(name)


def keyed_columns(table: Table, items: Sequence[str]) -> list[int]:
    """The columns that a key names, unless it seems to have missed one."""
    positions, stems = named_columns(table, items, "key"), list(map(_stem, table.header))
    known = {stems[at] for at in positions} - {None}
    if missed := [at for at, stem in enumerate(stems) if stem in known and at not in positions]:
        raise UnreadableError(
            f"The key lacks {table.header[missed[0]]!r} of {table.name}: add it, with - as its "
            f"answer if it holds scores, or name the items with {option('items')}."
        )
    return positions


def _stem(heading: str) -> str | None:
    """What stands before a heading's number, such as the Q of Q12b."""
    return re.split(r"\d", heading)[0].casefold() if has_digit(heading) else None


def evident_columns(table: Table, rows: ItemRows, taken: set[int], *, keyed: bool) -> list[int]:
    """The columns that hold items, apart from those `taken` for another use."""
    header, cells, samples = table.header, rows.cells, {}
    if turned := [name for name in header if name.casefold() in ("item", "question")]:
        raise UnreadableError(
            f"{table.name} has a column {turned[0]!r}, so its rows seem to be items: give a row "
            f"for each student and a column for each item, or name those with {option('items')}."
        )
    if rows.key and KEY_LABEL.fullmatch(row_label(rows.key[1][:1])):
        taken = {0, *taken}
    for position in sorted(set(range(len(header))) - taken):
        codes = cells.codes[:: max(len(cells.codes) // _ROWS_SAMPLED, 1), position]
        sample = [cells.distinct[code] for code in codes.tolist()]
        samples[position] = [c for c in sample if not (is_blank(c) or table.reading.is_missing(c))]
    found = [at for at in samples if _SCORE_HEADING.fullmatch(header[at])]
    if keyed or not found:
        found = [at for at in samples if _holds_item(header[at], samples[at], keyed=keyed)]
        _refuse_doubtful(table, found, samples)
    if len(found) < 2:
        raise UnreadableError(
            f"{table.name} has no columns of item scores: give {option('key')} if it holds the "
            f"options that were chosen, or name the items with {option('items')}."
        )
    if hidden := [at for at in found if table.is_hidden(at)]:
        raise UnreadableError(
            f"{table.name} hides the column {header[hidden[0]]!r}: name the items with "
            f"{option('items')}, with it or without."
        )
    return found


def _refuse_doubtful(table: Table, found: list[int], samples: Mapping[int, list[Cell]]) -> None:
    """Among numbered items an odd heading is in doubt, and among named ones a gap is."""
    header = table.header
    stems = Counter(_stem(header[at]) for at in found)
    numbered = [at for at in found if has_digit(header[at]) and stems[_stem(header[at])] > 1]
    if 2 * len(numbered) > len(found):
        span, odd = numbered, [at for at in found if at not in numbered]
    else:
        span = found
        between = [at for at in samples if found and found[0] < at < found[-1] and at not in found]
        odd = [at for at in between if _holds_item("", samples[at], keyed=False)]
    if odd:
        example = option("items", f"{header[span[0]]}:{header[span[-1]]}")
        raise UnreadableError(
            f"{table.name}, column {header[odd[0]] or xl_col_to_name(odd[0])!r} may or may not be "
            f"an item: name the items, as in {example}."
        )


def _holds_item(heading: str, sample: list[Cell], *, keyed: bool) -> bool:
    scores = {cell: item_score(cell) for cell in set(sample)}
    if is_no_item(heading) and not (scores and set(scores.values()) <= {0, 1}):
        return False
    fits = {
        cell: score is not None or (keyed and len(as_text(cell).strip()) <= _OPTION_LETTERS)
        for cell, score in scores.items()
    }
    # A numbered column of text is kept, so that it is refused and not lost.
    return has_digit(heading) or 2 * sum(map(fits.__getitem__, sample)) > len(sample)
