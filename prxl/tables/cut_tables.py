"""A table of cut scores: a column or a row for each level, with its lowest score or its range."""

import re
from collections.abc import Mapping, Sequence
from itertools import permutations
from math import inf
from typing import NamedTuple

from prxl.accuracy.levels import MOST_CUTS
from prxl.core.errors import UnreadableError
from prxl.core.typed import has_digit, is_wording, read_number
from prxl.tables.cells import Cell, as_text, held_in, is_blank
from prxl.tables.grouping import marked
from prxl.tables.header import likeliest_header
from prxl.tables.headings import (
    group_kind,
    is_descriptor,
    is_norm_group,
    may_part_tests,
    school_columns,
)
from prxl.tables.norm_files import KeyedValues, TableFile, read_keyed
from prxl.tables.sources import read_table
from prxl.tables.table import NOTES_LEFT_OUT, Table

# Headings of the whole scale's ends and mean, and of where a level ends.
_SCALE_END = re.compile(r"(?i)[lh]oss|.*(tainable|possible).*|.*\bmean\b.*")
_LEVEL_END = re.compile(r"(?i).*(max|highest|upper.?(bound|limit)).*|to")
# These may also be part of a level's name, as in Advanced High.
_HIGH, _LOW = re.compile(r"(?i).*(high|upper|end|top)"), re.compile(r"(?i)(low(er)?|start)$")
_BETWEEN = re.compile(r"(?i)^(level)?\W*\d\W*(to|[/\u2013-])\W*(level)?\W*(?=\d$)")
_GRADES = re.compile(r"(?:grades?)?(k|\d\d?)(?:st|nd|rd|th)?(?:(?:-|\u2013|to)(\d\d?))?(?:grade)?")
_STARTING = re.compile(r"(?i:\b(min(imum)?|lowest|cut|scaled?|scores?|from)\b)|(Min|Cut|Score)+$")
# After a number or a word, a dash is no minus sign.
_NUMBER = re.compile(r"(?:(?<![\w.,])(?<!\d\s)-)?\d+(?:[.,]\d+)*")
# How a level's range is worded, with # for a score, and no spaces. Another wording is refused.
_RANGE = re.compile(r"#(?!<)[^#]*#.*")
_UNDER = re.compile(
    r"(<=?|≤|(ator)?(below|under)|(less|lower)than(orequalto)?|atmost|upto|loss-)#"
    r"|#(and|or|&)(below|under|less|lower|down)"
)
_OVER = re.compile(r"(>|above|over|(more|greater|higher)than)#")
_FROM = re.compile(
    r"(>=|≥|from|between|atleast|atorabove|(more|greater|higher)thanorequalto)?#"
    r"(\+|-hoss|(and|or|&)(above|over|up|higher|more|greater))?"
)
_SAYS_NOTHING = re.compile(r"[\s*†.()\[\]%]|(?<=#)l\b|\b(points|pts|marks|rit|wcpm)\b")


class CutTable(NamedTuple):
    """Each level's name and its lowest scores, where -inf is for a level that has none.

    A table that `has_ranges` may well list the lowest level too. `headings` are those of any
    columns that were taken for levels.
    """

    starts: list[tuple[str, KeyedValues]]
    has_ranges: bool
    headings: list[str]


def level_name(heading: str) -> str:
    """Proficient for "Proficient Min", and nothing for "Cut Score" or "Cut 2"."""
    name = " ".join(_STARTING.sub(" ", heading.replace("_", " ")).split()).strip(" -:()")
    return "" if re.fullmatch(r"(?i)(cut\w*)?\W*\d*", name) else _BETWEEN.sub("Level ", name)


def keys_for(key: str) -> list[str]:
    """A `value_key`, and a roster's for the same grades: 3 for Grade 3, or 3, 4 and 5 for 3-5."""
    if not (found := _GRADES.fullmatch(key)):
        return [key]
    first = int(found[1].replace("k", "0"))
    grades = range(first, int(found[2] or first) + 1)
    return [key, *map(str, grades), *(["k", "kg"] if first == 0 else [])]


def read_cut_table(file: TableFile, match: Sequence[str]) -> CutTable:
    """Read it, by those columns of `match` that it has."""
    table = read_table(file.source, file.reading, find=likeliest_header).chosen()
    table, header = table.without(table.is_footnote, NOTES_LEFT_OUT), table.header
    ours = {_heading_for(table, name): name for name in match}
    keys = {*map(table.position, ours), *school_columns(header)}
    free = [at for at, name in enumerate(header) if name and at not in keys]
    free = [at for at in free if not may_part_tests(header[at])]
    scored = [at for at in free if not is_norm_group(header[at]) and _states_scores(table, at)]
    labels = [at for at in free if is_descriptor(header[at]) and at not in scored]
    worded = [] if labels else [at for at in free if _words_a_score(table, at, scored)]
    figures = [header[at] for at in free if at in (*scored, *worded)]
    highs = list(filter(_HIGH.fullmatch, figures))
    has_highs = bool(highs) and (bool(labels) or _has_an_end(table, figures, highs))
    ends = [name for name in figures if _LEVEL_END.fullmatch(name) or (has_highs and name in highs)]
    figures = [name for name in figures if name not in ends and not _SCALE_END.fullmatch(name)]
    if labels and len(figures) == 1:
        whole = read_keyed(file, (figures[0],), [*ours, header[labels[0]]])
        listed = [
            (name if is_wording(name) else f"Level {name}", _of_one_level(whole, key))
            for key, name in held_in(table.column(labels[0])).items()
        ]
    elif figures and not labels and _name_levels(figures):
        listed = [
            (
                level_name(_LOW.sub("", name) if has_highs else name),
                read_keyed(file, (name,), [*ours]),
            )
            for name in figures
        ]
    else:
        raise UnreadableError(
            f"{table.name} is no table of cut scores. Give it a column for each level, with its "
            "lowest score, or else a column headed Level and one of scores."
        )
    cells = (cell for _, each in listed for cell in each.values.values())
    has_ranges = bool(ends) or any(isinstance(cell, str) and has_digit(cell) for cell in cells)
    starts = [(name, _with_starts(each, ours)) for name, each in listed]
    return CutTable(starts, has_ranges, figures)


def _states_scores(table: Table, at: int) -> bool:
    texts = held_in(table.column(at)).values()
    starts = set(map(_start, texts)) - {None}
    if is_descriptor(table.header[at]):
        return bool(starts - set(range(MOST_CUTS + 2)))
    return bool(starts) or any(map(_NUMBER.match, texts))


def _words_a_score(table: Table, at: int, scored: list[int]) -> bool:
    """Whether unknown words stand round a number like each row's scores. It must not be lost."""

    def is_near(cell: Cell, *others: Cell) -> bool:
        scores = [each for other in others for each in _numbers_in(as_text(other))]
        low, high = min(scores, default=inf), max(scores, default=-inf)
        return any(2 * low - high <= each <= 2 * high - low for each in _numbers_in(as_text(cell)))

    is_given = ~marked(is_blank, table.column(at))
    return set(marked(is_near, *map(table.column, [at, *scored]))[is_given]) == {True}


def _name_levels(headings: list[str]) -> bool:
    """Meets Grade Level may name one among its like. A Score Range or a Lexile Band does not."""
    doubtful = list(filter(is_descriptor, headings))
    return len(doubtful) != 1 and all(name.lower().endswith("level") for name in doubtful)


def _has_an_end(table: Table, figures: list[str], highs: list[str]) -> bool:
    """Whether one of the `highs` always stops where another column starts, or a point before."""
    columns = {name: [*map(as_text, table.column(table.find(name)))] for name in figures}
    for high, other in permutations(figures, 2):
        pairs = zip(map(read_number, columns[high]), map(read_number, columns[other]), strict=True)
        gaps = [start - end for end, start in pairs if end is not None and start is not None]
        if high in highs and gaps and 0 <= min(gaps) <= max(gaps) <= 1:
            return True
    return False


def _heading_for(table: Table, name: str) -> str:
    """A table's Grade serves for an export's GradeLevelWhenAssessed."""
    alike = [heading for heading in table.header if group_kind(heading) == group_kind(name)]
    return alike[0] if len(alike) == 1 and table.position(name) is None else name


def _of_one_level(whole: KeyedValues, level: str) -> KeyedValues:
    """The rows that have this level as their last key."""
    values = {key[:-1]: cell for key, cell in whole.values.items() if key[-1] == level}
    return whole._replace(keys=whole.keys[:-1], values=values)


def _with_starts(listed: KeyedValues, ours: Mapping[str, str]) -> KeyedValues:
    """`ours` has the names that the table's own headings are matched by."""
    values = dict(listed.values)
    for key, cell in listed.values.items():
        if isinstance(cell, str) and has_digit(cell):
            values[key] = _start(cell)
            if values[key] is None:
                raise UnreadableError(
                    f"{cell!r}, in {listed.description}, does not show where a level starts: write "
                    "its lowest score, or a range such as 2381-2435, <2381 or 2501+."
                )
    for at in (at for at, name in enumerate(listed.keys) if group_kind(name) == "grade"):
        values = {
            (*key[:at], grade, *key[at + 1 :]): cell
            for key, cell in values.items()
            for grade in keys_for(key[at])
        } | values
    return listed._replace(keys=tuple(ours[name] for name in listed.keys), values=values)


def _numbers_in(text: str) -> list[float]:
    """A comma that might be a decimal mark or not, as in 2,381, is taken for none."""
    found = (
        read_number(each) or read_number(each.replace(",", "")) for each in _NUMBER.findall(text)
    )
    return [each for each in found if each is not None]


def _start(text: str) -> float | None:
    """The lowest score of a range such as 2381-2435, <2381, >2500 or 2501+, if that is plain."""
    numbers, shape = _numbers_in(text), _SAYS_NOTHING.sub("", _NUMBER.sub("#", text.lower()))
    if not 0 < len(numbers) == shape.count("#") <= 2 or numbers[0] > numbers[-1]:
        return None
    shape, first = _RANGE.sub("#", shape.replace("\u2013", "-")), numbers[0]
    if _UNDER.fullmatch(shape):
        return -inf
    # Over 2500 starts at 2501, but the next score after 4.5 could be any.
    if _OVER.fullmatch(shape):
        return None if re.search(r"\d[.,]\d\d?(?!\d)", text) else first + 1
    return first if _FROM.fullmatch(shape) else None
