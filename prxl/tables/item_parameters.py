"""A table of item parameters as it stands in columns of cells."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from prxl.core.errors import NotAvailableError, UnreadableError
from prxl.irt.parameters import ItemTable, is_parameter, item_key
from prxl.tables.cells import as_text, is_blank, name_key
from prxl.tables.columns import Column
from prxl.tables.excel_errors import raise_if_error
from prxl.tables.headings import is_total

# How R, SAS and printed tables leave a cell empty.
_BLANKS = "na", "n/a", "nan", ".", "-"
_DECIMAL = re.compile(r"\s*-?\d*[.,]\d")


def parameters_in(name: str, headed: Iterable[tuple[str, Column]]) -> ItemTable:
    """The table that some columns make, each under its heading."""
    columns: list[tuple[str, Sequence[Any]]] = []
    for heading, column in headed:
        if is_parameter(heading):
            numbers, texts = column.read()
            for at in (at for at in texts if name_key(column.cells[at]) not in _BLANKS):
                column.refuse(at, "which is not a number: correct it, or clear the cell")
            columns.append((heading, numbers.tolist()))
            continue
        if not heading:
            # New rows may have been pasted in without their new heading, such as b2.
            for at in (at for at, cell in enumerate(column.cells) if _DECIMAL.match(as_text(cell))):
                column.refuse(at, "under no heading: give its column one, such as a or b2")
        elif item_key(heading) in ("item", "model"):
            for at, cell in enumerate(column.cells):
                raise_if_error(column.place(at), cell)
        columns.append((heading, list(map(as_text, column.cells))))
    return ItemTable.of_columns(name, columns)


def read_parameter_block(name: str, rows: Sequence[Sequence[Any]]) -> ItemTable:
    """A worksheet's block, under any title. Its empty rows are passed over."""
    rows = [row for row in rows if not all(map(is_blank, row))]
    if not rows:
        raise NotAvailableError(f"{name} is blank: fill it in.")
    raise_if_error(name, rows[0][0])
    headers = [at for at, row in enumerate(rows) if "item" in map(item_key, row)]
    if not headers:
        raise UnreadableError(f"{name} needs its header, with Item and b: take that row in.")
    header = [as_text(cell).strip() for cell in rows[headers[0]]]
    below = rows[headers[0] + 1 :]
    columns = [
        (heading, Column(f"column {heading or at + 1} of {name}", [row[at] for row in below]))
        for at, heading in enumerate(header)
    ]
    return without_summaries(parameters_in(name, columns))


def without_summaries(table: ItemTable) -> ItemTable:
    """A form's rows. A mean under them would pass for one more item."""
    for name in filter(is_total, table.names[-3:]):
        raise UnreadableError(f"{table.name} has a row {name!r}, which is no item: leave it out.")
    return table
