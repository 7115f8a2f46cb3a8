"""What a table's rows are made of, whether they came from a range or a file."""

import operator
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

from prxl.core.typed import Typed, parse, read_number

# Excel's own.
MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767

# Quoted text, an escaped or padding character, and a colour or condition in brackets.
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')

# These only look like numbers: a class, an age or an item 7.10 is not 7.1, nor is the set 7E1 70.
_NUMBERED_LABEL = re.compile(r"0*[1-9]\d*(\.[1-4]0|e\d+)")

_FORMAT_PART = re.compile(f"{_LITERALS.pattern}|.")
_CONDITION = re.compile(r"\[([<>=]+)(-?\d+\.?\d*)\]")
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


class Formatted(NamedTuple):
    """A worksheet's number or date, with the format that shows it as 00123, 94% or 1 May."""

    value: float | date | time | timedelta
    number_format: str

    @property
    def is_percentage(self) -> bool:
        """Whether the cell shows a hundred times its value."""
        return "%" in _LITERALS.sub("", self.number_format)


Cell = str | float | bool | date | time | timedelta | Formatted | None
# A row's number, as a spreadsheet shows it, and its cells.
Row = tuple[int, list[Cell]]
# Some cells' values, as they are shown, by their keys.
Held = Mapping[str, str]

# Stands for a formula that has no stored value. No worksheet's text can hold this character.
UNCALCULATED = "\0 a formula with no stored value"


@dataclass
class Marks:
    """What a sheet hides, and its merged ranges, such as "B2:B3". Columns count from 0."""

    hidden_columns: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    merges: list[str] = field(default_factory=list)
    has_uncalculated: bool = False


@dataclass(frozen=True)
class Grid:
    """Rows that may hold a table: one sheet, or a CSV file split at one separator.

    `top` gives the rows leniently, to look for a header in. `below` takes the header, and gives
    the rows under it. Both leave out a file's empty rows. A sheet's `marks` are known only once
    `below` has reached its end. `labels` is a DataFrame's index.
    """

    name: str
    top: Callable[[], Iterator[Row]]
    below: Callable[[Row], Iterator[Row]]
    separator: str | None = None
    marks: Marks = field(default_factory=Marks)
    labels: Any = None
    sheet: str = ""


def sheet_title(book: object, sheet: str) -> str:
    """What a message calls a workbook's sheet."""
    return f"{book}, sheet {sheet!r}"


def logical(value: bool) -> Formatted:
    """TRUE or FALSE as a table holds it, since Python and pandas would take a bare one for 1."""
    return Formatted(value, "General")


def is_blank(cell: object) -> bool:
    """An empty cell, text of only spaces, or the NaN by which pandas marks one."""
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())


def as_number(cell: object, *, proportion: bool = False) -> float | None:
    """The number in a cell, stored as a number or as text, or None if it holds something else."""
    if isinstance(cell, str):
        return read_number(cell, proportion=proportion)
    return float(cell) if isinstance(cell, Real) and not isinstance(cell, bool) else None


def as_typed(cell: Cell) -> Typed | None:
    """The number in a file's cell, with any unit that its text or its format gives it."""
    if isinstance(cell, Formatted) and cell.is_percentage:
        return parse(as_text(cell))
    value = cell.value if isinstance(cell, Formatted) else cell
    if isinstance(value, str):
        return parse(value)
    return Typed(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def shown(cell: Any) -> str:
    """A cell's content as a message quotes it."""
    if isinstance(cell, int | float):
        return as_text(cell) if isinstance(cell, bool) else f"{cell:.15g}"
    return quoted(cell)


def quoted(cell: Cell) -> str:
    """The start of a cell's text, in quotation marks."""
    return f'"{as_text(cell).strip()[:40]}"'


@lru_cache(maxsize=10_000)
def name_key(name: str) -> str:
    """What is left of a name without its case, spaces and underscores."""
    return re.sub(r"[\s_\u200b\ufeff]", "", unicodedata.normalize("NFKC", name)).casefold()


@lru_cache(maxsize=10_000, typed=True)
def value_key(cell: Cell) -> str:
    """What is left of a label without its case, spaces and leading zeros, so that 03 is 3."""
    key = name_key(as_text(cell))
    return key.lstrip("0") if _NUMBERED_LABEL.fullmatch(key) else number_key(cell)


@lru_cache(maxsize=10_000, typed=True)
def number_key(cell: Cell) -> str:
    """The same for an answer or a code, where 0.10 is 0.1."""
    number = read_number(text := as_text(cell))
    return name_key(text) if number is None or len(text) > 15 else f"{number + 0:.15g}"


def held_in(cells: Iterable[Cell], blank: str = "") -> Held:
    """The different values of some cells. A blank is one only if it has some way to be shown."""
    held = {value_key(cell): as_text(cell).strip() or blank for cell in set(cells)}
    return {key: text for key, text in held.items() if text}


def unused_name(name: str, taken: Container[str]) -> str:
    """A heading for an added column, given the `name_key`s of the user's own."""
    while name_key(name) in taken:
        name += " (prxl)"
    return name


def as_text(cell: Cell) -> str:
    """A cell as text that loses nothing: 00123 and 94% as they are shown, and dates as ISO 8601."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Formatted):
        return _formatted_text(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0")
    return "" if cell is None else str(cell).removesuffix(" 00:00:00")


def _formatted_text(cell: Formatted) -> str:
    value = cell.value
    if not isinstance(value, int | float):
        return as_text(value)
    if cell.is_percentage:
        return f"{value * 100:.15g}%"
    # An identifier's format: zeros, perhaps among letters and dashes, as in 000-00-0000.
    parts = _section(cell.number_format, value)
    places = parts.count("0")
    if value < 0 or value % 1 or not places or any(part in ".,#?/Ee" for part in parts):
        return as_text(value)
    digits = f"{int(value):0{places}d}"
    spare = len(digits) - places
    fill = iter([digits[: spare + 1], *digits[spare + 1 :]])
    return "".join(next(fill) if part == "0" else part.strip('"\\') for part in parts)


def _section(number_format: str, value: float) -> list[str]:
    """What shows of the section of a format that applies, without colours, locale or padding."""
    shown: list[str] = []
    applies = True
    for part in _FORMAT_PART.findall(number_format):
        if part == ";":
            if applies:
                break
            shown, applies = [], True
        elif condition := _CONDITION.fullmatch(part):
            applies = any(_COMPARISONS[sign](value, float(condition[2])) for sign in condition[1])
        elif part[0] not in "[_*" and (shown or part != "#"):
            shown.append(part)
    return shown
