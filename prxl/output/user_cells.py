"""What a worksheet stores for a user's cell, so that it stays what it was."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from math import inf

from prxl.core.errors import OutOfRangeError
from prxl.core.typed import read_number
from prxl.tables.cells import MAX_CHARACTERS, Cell, Formatted, as_text

Storable = str | float | bool | date | time | timedelta

_SHOWN_AS_POWER = 10**11
_WHOLE_NUMBER = re.compile(r"[1-9][0-9]{0,10}")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_DATE_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def stored(cell: Cell) -> tuple[Storable, str]:
    """The value that a worksheet holds for a cell that is not blank, and its number format."""
    if isinstance(cell, str):
        return within_limit(cell), "General"
    if isinstance(cell, Formatted):
        return stored(cell.value)[0], cell.number_format
    if isinstance(cell, int | float):
        # A worksheet has no infinity, would round 16 digits, and would show 12 as 1.2E+11.
        if abs(cell) >= (10**15 if isinstance(cell, int) else inf):
            return str(cell), "General"
        return cell, "0" if abs(cell) >= _SHOWN_AS_POWER else "General"
    if isinstance(cell, date) and cell.year < 1900:
        return as_text(cell), "General"
    # XlsxWriter would take 1 January 1900, a usual stand-in, for a bare time if it had one.
    day = cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell
    for kind, code in _DATE_FORMATS.items():
        if day is not None and isinstance(day, kind):
            return day, code
    raise TypeError(f"A cell cannot hold {cell!r}.")


def within_limit(text: str) -> str:
    """The text, unless it is too long for a cell, where XlsxWriter would cut it in silence."""
    # Excel counts an emoji or a rare ideograph as two characters.
    if 2 * len(text) > MAX_CHARACTERS and len(text.encode("utf-16-le")) > 2 * MAX_CHARACTERS:
        raise OutOfRangeError(
            f"The cell that starts {text[:30]!r} has more than the {MAX_CHARACTERS:,} characters "
            "that a worksheet allows: write a .csv file."
        )
    return text


def retyped(text: str, separator: str | None) -> Cell:
    """A CSV file's text as a number or a date, if it can be nothing else and loses nothing."""
    # Names and whole numbers are most of a roster, and need no parsing.
    if text[:1].isalpha():
        return text
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    if _ISO_DATE.fullmatch(text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    number = read_number(text)
    if number is None or abs(number) >= _SHOWN_AS_POWER:
        return text
    mark = "," if "," in text else "."
    whole, _, decimals = text.partition(mark)
    # 1,234 may be thousands, and so may 1.234 unless commas separate the cells.
    may_be_thousands = len(decimals) == 3 and (mark, separator) != (".", ",")
    is_exact = f"{number:.{len(decimals)}f}" == text.replace(",", ".")
    if may_be_thousands or mark == separator or len(whole + decimals) > 15 or not is_exact:
        return text
    if not decimals:
        return int(number)
    return Formatted(number, "0." + "0" * len(decimals)) if text.endswith("0") else number
