"""A term's name, which tables write with its year or without, and its place in time."""

import re
from collections.abc import Collection, Sequence

from prxl.tables.grouping import Cells, Rows, parted

_YEAR = r"(?:19|20)\d\d(?:[-/\u2013](?:\d\d){1,2})?|\d\d[-/\u2013]\d\d"
_SEASON_AND_YEAR = re.compile(rf"(?:{_YEAR})?\W?(?P<season>[^\W\d]{{3,}})\W?(?:{_YEAR})?\)?")
_SCHOOL_YEAR = re.compile(r"(\d\d)[-/\u2013](?:\d\d)?(\d\d)")
_SEASONS = {"fall": 1, "winter": 2, "spring": 3, "summer": 4}


def listed_as(key: str, listed: Collection[str]) -> str:
    """The one of a table's `value_key`s that stands for a key, or else the key itself.

    Fall stands for the Fall of any year, and one year's for Fall if no other year's is listed.
    Fall 2026-27 is Fall 2026-2027.
    """
    if key in listed:
        return key
    season = _season(key)
    alike = (each for each in listed if _season(each) == season)
    found = [e for e in alike if season in (key, e) or school_year(e) == school_year(key) != ""]
    return found[0] if len(found) == 1 else key


def row_for(key: Sequence[str], listed: Collection[tuple[str, ...]]) -> tuple[str, ...]:
    """The same, for a key of several columns."""
    if (own := tuple(key)) in listed:
        return own
    return tuple(listed_as(each, {row[at] for row in listed}) for at, each in enumerate(key))


def school_year(key: str) -> str:
    """Such as "26-27" for Fall 2026-2027, or nothing."""
    found = _SCHOOL_YEAR.search(key)
    return "-".join(found.groups()) if found and int(found[2]) == int(found[1]) + 1 else ""


def when(term: str) -> tuple[tuple[int, ...], int]:
    """What to sort terms, years or dates by, from their numbers and any season."""
    # The year counts first, even in a date such as 9/15/2026.
    numbers = [int(each) for each in sorted(re.findall(r"\d+", term), key=lambda n: len(n) != 4)]
    season = min((_SEASONS[name] for name in seasons_in(term)), default=0)
    if season and numbers:
        year = numbers.pop(0)
        if numbers and (numbers[0] - year) % 100 == 1:
            del numbers[0]
        elif season > 1:
            # Spring 2027 is in the school year that began in 2026, as Spring 2026-27 is.
            year -= 1
        numbers.insert(0, year + 2000 if year < 100 else year)
    return tuple(numbers), season


def in_time(key: str) -> tuple[tuple[int, ...], int]:
    """The same, for a `value_key` that may be no term. All but seasons sort alike, and first."""
    return when(key if _season(key) in (*_SEASONS, "autumn") else "")


def in_order(key: tuple[str, ...]) -> list[tuple[object, int, str]]:
    """What to sort groups' `value_key`s by: K, 2 and 10, or fall, winter and spring."""
    return [(in_time(each), len(each) if each.isdigit() else 0, each) for each in key]


def sorted_parts(rows: Rows, *keys: Cells) -> list[Rows]:
    """Some rows, `parted` by columns of `value_key`s, with the parts `in_order`."""
    parts = parted(rows, *keys)
    return sorted(parts, key=lambda part: in_order(tuple(key[part[0]] for key in keys)))


def seasons_in(*terms: str) -> list[str]:
    """The seasons that some terms' names, or a heading, have in them."""
    return re.findall("|".join(_SEASONS), " ".join(terms).lower().replace("autumn", "fall"))


def _season(key: str) -> str:
    found = _SEASON_AND_YEAR.fullmatch(key)
    # Math 10-12 is a course of its own.
    return found["season"] if found and (school_year(key) or not _SCHOOL_YEAR.search(key)) else key
