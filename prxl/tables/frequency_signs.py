"""Noticing a frequency table where each row was to be one student."""

import re

import numpy as np

from prxl.core.errors import UnreadableError, option
from prxl.tables.cells import name_key
from prxl.tables.columns import Column
from prxl.tables.file_columns import FileColumn
from prxl.tables.headings import may_part_tests, numbers_rows
from prxl.tables.table import Table

_SCORE_HEADING = re.compile("score|mark|points|correct|raw|total")
# So many distinct scores in order are a scale, however they are spaced.
_LONG_RUN = 15
_COUNT_HEADING = re.compile("count|freq(uency)?")
# These may also head a column of names or identifiers.
_LOOSE_COUNT_HEADING = re.compile("[nf]|number|(numberof)?(students|pupils|candidates|examinees)")


def refuse_frequency_table(
    own: FileColumn, forms: tuple[str, ...], pair: tuple[Column, Column] | None
) -> None:
    """Read as one student a row, it would give a conversion that looks plausible.

    `pair` is the two columns of scores, if this could be a joint table of them.
    """
    others = [name for name in own.table.header if name_key(name) not in map(name_key, forms)]
    for index, name in enumerate(others):
        key, cure = name_key(name), None
        is_count = _COUNT_HEADING.fullmatch(key)
        # Whatever its heading, a table's scores come first.
        may_be_scale = _SCORE_HEADING.search(key) or (index == 0 and not numbers_rows(name))
        may_be_count = is_count or _LOOSE_COUNT_HEADING.fullmatch(key)
        is_only_other = len(others) == 1 and not may_part_tests(name)
        if may_be_count and _lists_a_scale(_floats(own)):
            cure = (
                f'add {option("score", own.name)}, and name the counts, "{name}", with '
                f"{option('x')} and {option('y')}"
            )
        elif is_count or ((may_be_count or is_only_other) and _counts_pairs(own.table, name, pair)):
            cure = f"add {option('count', name)}"
        elif may_be_scale and _lists_a_scale(_numbers(own.table, name)):
            cure = f"add {option('score', name)}"
        if cure:
            raise UnreadableError(
                f"{own.source} looks like a frequency table: {cure}. If each row is one student, "
                f"add {option('students', True)}."
            )


def _counts_pairs(table: Table, name: str, pair: tuple[Column, Column] | None) -> bool:
    """Whether no pair of scores comes twice, and column `name` has numbers that do, unlike IDs."""
    if pair is None:
        return False
    rows = [row for row in zip(pair[0].cells, pair[1].cells, strict=True) if None not in row]
    if len(rows) < _LONG_RUN or len(set(rows)) < len(rows):
        return False
    numbers = _numbers(table, name)
    return len(set(numbers)) < len(numbers)


def _numbers(table: Table, name: str) -> list[float]:
    try:
        return _floats(FileColumn.of(table, table.find(name))) if name else []
    except UnreadableError:
        return []


def _floats(column: Column) -> list[float]:
    return [value for value in column.cells if isinstance(value, float)]


def _lists_a_scale(scores: list[float]) -> bool:
    """Whether no number comes twice, and they are mostly one step apart or a long run."""
    gaps = np.diff(sorted(scores))
    if len(scores) < 3 or not gaps.all():
        return False
    in_order = len(scores) >= _LONG_RUN and abs(np.sign(np.diff(scores)).sum()) == len(gaps)
    return bool(in_order or np.isclose(np.median(gaps), gaps.min()))
