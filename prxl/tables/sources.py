"""Reading a Table from a file, a DataFrame or an open sheet."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.core.typed import is_figure
from prxl.tables.blocks import as_one
from prxl.tables.cells import Cell, Grid, Row, held_in, value_key
from prxl.tables.csv_files import SEPARATORS, csv_grids
from prxl.tables.grouping import Cells, Rows
from prxl.tables.header import (
    ROWS_SEARCHED,
    ColumnError,
    Name,
    filled,
    find_column,
    find_header,
    has_column,
    likeliest_header,
)
from prxl.tables.headings import columns_that, grade_columns, may_be_grade, sitting_columns
from prxl.tables.in_memory import OpenSheet, frame_grid
from prxl.tables.joins import id_column, joined
from prxl.tables.reading import Join, Progress, Reading
from prxl.tables.short_headers import completed
from prxl.tables.table import Source, Table
from prxl.tables.terms import is_grade

# The names of some columns, by their role.
Roles = Mapping[str, Sequence[Name]]

MAX_CELLS = 200_000_000
# Larger batches would keep Python's garbage collector busy.
_ROWS_AT_ONCE = 250
# More would mostly be IDs, which come once and slow the search for the rest.
_TEXTS_SHARED = 100_000
# Numbers that stand for tests or terms are few, and each is on many rows.
_MOST_TESTS = 12
# The rest of a column may be totals and notes.
_MOSTLY = 0.75
_WORKBOOKS = ".xlsx", ".xlsm"
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_table(
    source: Source,
    reading: Reading,
    numbers: Roles | None = None,
    labels: Roles | None = None,
    *,
    as_shown: bool = True,
    find: Callable[[Sequence[Grid], Sequence[Name], Reading], tuple[Grid, Row]] = find_header,
) -> Table:
    """Read the table whose header has these columns. `Table.chosen` then picks its rows.

    Title rows above the header are passed over, and pages or blocks are made one table. Unless
    the sheet is named, exactly one visible sheet must have the columns. A table with no known
    names gives its own way to `find` the header.

    `as_shown` takes each row whole, as the sheet shows it: a merged cell is in every row that it
    spans, and the gaps in a single column are blanks. Without it, a merged number counts once.
    """
    numbers, labels = numbers or {}, labels or {}
    if reading.join:
        return _read_joined(source, reading, reading.join, numbers, labels)
    wanted, lacking = {**numbers, **labels}, None
    names = _flat(wanted)
    with ExitStack() as stack:
        grids = _grids(source, reading, stack)
        try:
            grid, header = find(grids, names, reading)
        except ColumnError as error:
            # A label, such as Class, may stand only in the titles of blocks.
            lacking, names = error, _flat(numbers) or names[:1]
            try:
                grid, header = find(grids, names, reading)
            except UnreadableError:
                raise error from None
        top = list(takewhile(lambda row: row[0] <= header[0] + ROWS_SEARCHED, grid.top()))
        header = completed(grid, header, [row for row in top if row[0] > header[0]], reading)
        table = _table(grid, header, _flat(numbers), reading, as_shown=as_shown)
    table = as_one(table, [row for row in top if row[0] <= header[0]], names)
    if lacking and not all(has_column(table.header_row, name) for name in _flat(wanted)):
        raise lacking
    return with_named_columns(replace(table, roles=_roles(table, wanted)))


def _flat(roles: Roles) -> list[Name]:
    return list(chain.from_iterable(roles.values()))


def _roles(table: Table, wanted: Roles) -> dict[str, list[int]]:
    return {role: list(map(table.find, names)) for role, names in wanted.items()}


def _table(
    grid: Grid, header: Row, names: list[Name], reading: Reading, *, as_shown: bool
) -> Table:
    """Every row under the header, whose columns of figures have these `names`."""
    figures, rows = [find_column(grid.name, header, name) for name in names], grid.below(header)
    if as_shown and len(filled(header)) == 1:
        rows = _with_gaps(rows, header[0])
    numbers, cells = _gathered(grid, rows, len(header[1]), reading.progress)
    frame = pd.DataFrame(cells, pd.Index(numbers), dtype=object, copy=False)
    reading = replace(reading, progress=None)
    table = Table(
        grid.name, header, frame, {}, figures, reading, grid.separator, grid.marks, grid.labels
    )
    needed = figures or range(len(header[1]))
    counted_once = set() if as_shown else {*needed} - {*table.choosing}
    _fill_down(cells, numbers, grid.marks.merges, counted_once)
    table.refuse_uncalculated(range(cells.shape[1]) if as_shown else [*needed, *table.choosing])
    return table


def read_roster(join: Join, reading: Reading) -> Table:
    """The table that is to be joined to one that has this `reading`."""

    def find(grids: Sequence[Grid], _names: Sequence[Name], own: Reading) -> tuple[Grid, Row]:
        with suppress(ColumnError):
            if join.ids:
                return find_header(grids, join.ids, own)
        if len({grid.name for grid in grids if next(grid.top(), None)}) > 1:
            raise UnreadableError(
                f"{join.source} has several sheets: choose with {option('join_sheet')}."
            )
        return likeliest_header(grids, (), own)

    own = replace(reading.beside("join_", join.sheet), where={}, header_row=None)
    return read_table(join.source, own, find=find).chosen().require_rows()


def _read_joined(
    source: Source, reading: Reading, join: Join, numbers: Roles, labels: Roles
) -> Table:
    """The header is the row with the columns that the roster cannot give."""
    roster, wanted = read_roster(join, reading), {**numbers, **labels, "id": []}
    names = _flat(wanted)
    needed = [name for name in names if not has_column(roster.header_row, name)]
    alone = replace(reading, join=None, may_lack=frozenset([*reading.where, *reading.ignored]))
    try:
        table = read_table(source, alone, labels={"needed": needed or join.ids or names[:1]})
    except ColumnError as error:
        theirs = f" The joined file has {', '.join(map(repr, filter(None, roster.header)))}."
        raise ColumnError(error.marked + theirs) from None
    table = joined(table, roster, join.ids)
    roles = _roles(table, wanted) | {"id": [id_column(table, each) for each in join.ids]}
    measured = [at for role in numbers for at in roles[role]]
    reading = replace(reading, join=None, progress=None)
    return with_named_columns(replace(table, roles=roles, figures=measured, reading=reading))


def with_named_columns(table: Table) -> Table:
    """The table, with the columns that its reading names. It must have them."""
    reading = table.reading
    for name in () if reading.is_beside else (*reading.where, *reading.ignored):
        if name not in reading.may_lack and table.position(name) is None:
            keyword = "where" if name in reading.where else "ignore"
            raise UnreadableError(f"{table.name} has no column {name!r}, for {option(keyword)}.")
    named = (at for at in map(table.position, reading.ignored) if at is not None)
    misnamed, grades = frozenset(_misnamed(table)), frozenset(islice(_grades(table), 1))
    return replace(table, ignored=frozenset(named), misnamed=misnamed, grades=grades)


def _grades(table: Table) -> Iterator[int]:
    """Where no column that is headed as the grade holds it, those that do."""

    def holds_grades(at: int) -> bool:
        keys = [key for key in map(value_key, table.sample(at)) if key]
        return at not in table.figures and sum(map(is_grade, keys)) > _MOSTLY * len(keys)

    if not any(map(holds_grades, grade_columns(table.header))):
        yield from filter(holds_grades, columns_that(table.header, may_be_grade))


def _misnamed(table: Table) -> Iterator[int]:
    """The columns of scores under a heading, such as Scale, that might have named the test."""
    for at in sitting_columns(table.header):
        held = held_in(table.sample(at))
        most = min(_MOST_TESTS, max(len(table) // 2, _MOST_TESTS // 3))
        if len(held) > most and 2 * sum(map(is_figure, held)) > len(held):
            yield at


def sheets_in(source: Source) -> list[str]:
    """The names of the sheets in view, if a source is a saved workbook."""
    if not isinstance(source, str) or Path(source).suffix.lower() not in _WORKBOOKS:
        return []
    with ExitStack() as stack:
        return [grid.sheet for grid in _grids(source, Reading(), stack)]


def _grids(source: Source, reading: Reading, stack: ExitStack) -> list[Grid]:
    if isinstance(source, OpenSheet):
        return [source.grid()]
    if not isinstance(source, str | os.PathLike):
        return [frame_grid(source)]
    path = Path(source)
    if not path.is_file():
        raise UnreadableError(f"There is no file {path}: check its name and folder.")
    with path.open("rb") as file:
        signature = file.read(len(_ZIP))
    if signature == _COMPOUND_FILE:
        raise UnreadableError(
            f"{path} is an old .xls workbook, or has a password: open it in Excel, and save a copy "
            "as .xlsx with no password."
        )
    if signature == _ZIP or path.suffix.lower() in _WORKBOOKS:
        from prxl.tables.worksheets import sheet_grids  # Only a workbook waits for openpyxl.

        return sheet_grids(path, reading.sheet, stack)
    separators = [reading.separator] if reading.separator else []
    if reading.is_beside or not separators:
        separators += SEPARATORS
    return csv_grids(path, reading.encoding, separators)


def _with_gaps(rows: Iterator[Row], previous: int) -> Iterator[Row]:
    for row in rows:
        for number in range(previous + 1, row[0]):
            yield number, []
        previous = row[0]
        yield row


def _gathered(
    grid: Grid, rows: Iterator[Row], width: int, progress: Progress | None
) -> tuple[Rows, Cells]:
    """The rows' numbers, and their cells in one block."""
    numbers: list[int] = []
    blocks = []
    # A CSV file spells a value anew each time, and one copy of it is enough.
    texts: dict[Cell, Cell] = {}
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        own_numbers, lines = zip(*batch, strict=True)
        numbers += own_numbers
        if max(lengths := set(map(len, lines))) > width:
            # In a CSV file, only a later block's header can make the table wider.
            wider = (len(own) for own in lines if not grid.separator or any(own[width:]))
            width = max([width, *wider])
        if len(numbers) * width > MAX_CELLS:
            raise OutOfRangeError(
                f"{grid.name} runs to column {xl_col_to_name(width - 1)}, and has more than the "
                f"limit of {MAX_CELLS:,} cells: delete the columns that you do not need."
            )
        if lengths != {width}:
            lines = tuple((cells + [None] * (width - len(cells)))[:width] for cells in lines)
        flat = list(chain.from_iterable(lines))
        shared = map(texts.setdefault, flat, flat) if grid.separator else flat
        blocks.append(np.fromiter(shared, object, len(flat)).reshape(-1, width))
        if len(texts) > _TEXTS_SHARED:
            texts.clear()
        if progress:
            progress(len(numbers), None)
    cells, start = np.full((len(numbers), width), None), 0
    for block in blocks:
        cells[start : start + len(block), : block.shape[1]] = block
        start += len(block)
    return np.array(numbers, dtype=np.intp), cells


def _fill_down(cells: Cells, numbers: Rows, merges: Sequence[str], kept: set[int]) -> None:
    """Copy each merged cell into the rows that it spans, but for the columns that are `kept`."""
    for merge in merges:
        ends = merge.split(":")
        (top, at), (bottom, _) = xl_cell_to_rowcol(ends[0]), xl_cell_to_rowcol(ends[-1])
        first, end = numbers.searchsorted([top + 1, bottom + 2])
        if first < end and numbers[first] == top + 1 and at < cells.shape[1] and at not in kept:
            cells[first:end, at] = cells[first : first + 1, at]
