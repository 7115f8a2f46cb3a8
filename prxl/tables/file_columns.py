"""Whole columns of a file, as a worksheet's cells would hold them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta

from prxl.core.errors import UnreadableError
from prxl.core.typed import read_number
from prxl.tables.cells import Cell, Formatted, as_text, is_blank
from prxl.tables.columns import Column
from prxl.tables.decimal_marks import plain_spellings
from prxl.tables.grouping import mapped
from prxl.tables.header import Name
from prxl.tables.reading import Reading
from prxl.tables.sources import read_table
from prxl.tables.table import NOTES_LEFT_OUT, Source, Table

# How Excel saves, in a CSV file, what it made of "11-12": 12-Nov, Nov-12, 11. Dez or 11/12/2024.
_DATE = re.compile(
    r"\d\d?(-|\. ?)[^\W\d]{3,4}\.?(-\d+)?|[^\W\d]{3}-\d\d|\d{1,4}([-/.])\d\d?\3\d{1,4}( [\d:]+)?"
)


@dataclass(frozen=True, kw_only=True)
class FileColumn(Column):
    """A column of scores, counts or ranks, and the `table` that it stands in.

    Text that is a number is a float, and other text ("ABS", "11-12", "<1", "94%") is left for the
    caller to judge. A cell formatted as 94% is 0.94.
    """

    table: Table

    @classmethod
    def of(cls, table: Table, position: int) -> "FileColumn":
        """Read one. A date is an error, since it is what Excel makes of a range of scores."""
        plain, column = plain_spellings(table, position), table.column(position)

        def read(cell: Cell) -> float | str | None:
            value = cell.value if isinstance(cell, Formatted) else plain.get(cell, cell)
            if isinstance(value, date | time | timedelta) or (
                isinstance(value, str) and _DATE.fullmatch(value.strip())
            ):
                place = table.place(table.numbers[column.tolist().index(cell)], position)
                raise UnreadableError(
                    f"{place} holds the date {as_text(cell)}, which is what Excel makes of a range "
                    "such as 11-12: format the column as Text, and type it again."
                )
            if isinstance(value, bool | str) and not is_blank(value):
                number = read_number(text := as_text(value))
                return text.strip() if number is None else number
            return float(value) if isinstance(value, int | float) else None

        cells, rows = mapped(read, column).tolist(), table.numbers.tolist()
        return cls(table.header[position], cells, table.name, rows, table=table)

    def beside(
        self, is_wanted: Callable[[str], bool], also: Sequence[str] = ()
    ) -> dict[str, list[Cell]]:
        """On these rows, the cells of other columns: those wanted, and those `also` named."""
        table, header = self.table, self.table.header
        names = {at: name for at, name in enumerate(header) if is_wanted(name)}
        names = {at: name for at, name in names.items() if at not in table.figures}
        names |= {at: name for name in also if (at := table.position(name)) is not None}
        table.refuse_uncalculated(names)
        rows = table.numbers.searchsorted(self.rows)
        return {name: table.column(at)[rows].tolist() for at, name in names.items()}


def read_columns(
    source: Source,
    names: Sequence[Name],
    reading: Reading,
    *,
    ids: Sequence[str] = (),
    skip_summaries: bool = False,
) -> list[FileColumn]:
    """Read columns from the table that has them, perhaps without its totals and footnotes."""
    table = read_table(source, reading, {"figures": names}, {"id": ids}, as_shown=False).chosen()
    if skip_summaries:
        table = table.without(table.is_note, NOTES_LEFT_OUT)
    if table.left_out and not reading.is_beside:
        table.require_rows()
    return [FileColumn.of(table, at) for at in table.figures]
