"""A table with one value, such as a reliability or a cut, for each grade or the like."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from prxl.core.errors import UnreadableError, option
from prxl.tables.cells import Cell, Formatted, as_text, value_key
from prxl.tables.file_columns import read_columns
from prxl.tables.headings import is_norm_group
from prxl.tables.norm_files import TableFile
from prxl.tables.table import short_name


class UnmatchedError(UnreadableError):
    """A table by grade or the like, with nothing to match it on."""


class KeyedValues(NamedTuple):
    """`values` by the keys of the cells in the columns `keys`.

    `unmatched` names the table's other columns of a grade or the like.
    """

    keys: tuple[str, ...]
    values: dict[tuple[str, ...], Cell]
    description: str
    unmatched: tuple[str, ...]

    def find(self, wanted: Mapping[str, str]) -> Cell:
        """The value for a row's keys, by column, or None."""
        return self.values.get(tuple(wanted[name] for name in self.keys))


def read_keyed(file: TableFile, names: tuple[str, ...], match: Sequence[str]) -> KeyedValues:
    """Read the column that has one of `names`, by those columns of `match` that the table has."""
    (column,) = read_columns(file.source, [names], file.reading, skip_summaries=True)
    groups = column.beside(is_norm_group, [*match, column.name])
    # A cell that shows 95% must stay so, since a bare 0.95 could be the 0.95th percentile.
    cells = [
        as_text(held) if isinstance(held, Formatted) and held.is_percentage else cell
        for held, cell in zip(groups.pop(column.name), column.cells, strict=True)
    ]
    keys = tuple(name for name in match if name in groups)
    # A table for each grade must not pass for one, even if only one grade is listed.
    unmatched = tuple(name for name in groups if name not in keys)
    if unmatched and not keys:
        name = unmatched[0]
        raise UnmatchedError(
            f"{column.source} gives {column.name!r} by {name}: add {option('match', name)}."
        )
    values: dict[tuple[str, ...], Cell] = {}
    for index, cell in enumerate(cells):
        key = tuple(value_key(groups[name][index]) for name in keys)
        if cell is not None and values.setdefault(key, cell) != cell:
            row = ", ".join(f"{name} {as_text(groups[name][index])}" for name in keys)
            column.refuse(
                index,
                f"but an earlier row gives {row or 'the same students'} {as_text(values[key])}: "
                f"keep one, or add {option('match')} for the column that tells them apart",
            )
    description = f'the column "{column.name}" of {short_name(file.source)}'
    return KeyedValues(keys, values, description, unmatched)
