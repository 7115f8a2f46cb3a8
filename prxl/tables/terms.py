"""A term's name, which tables write with its year or without, and its place in time."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from math import nan
from typing import TypeAlias

from prxl.tables.grouping import Cells, Rows, parted

# The school year and the season, or 0 for each, and then any other numbers.
Time: TypeAlias = tuple[int, int, tuple[int, ...]]

_YEAR = r"(?:19|20)\d\d(?:[-/\u2013](?:\d\d){1,2})?|\d\d[-/\u2013]\d\d"
_SEASON_AND_YEAR = re.compile(rf"(?:{_YEAR})?\W?(?P<season>[^\W\d]{{3,}})\W?(?:{_YEAR})?\)?")
_SCHOOL_YEAR = re.compile(r"(\d\d)[-/\u2013](?:\d\d)?(\d\d)")
_SEASONS = {"fall": 1, "winter": 2, "spring": 3, "summer": 4}
_OTHER_NAMES = {"autumn": "fall", "boy": "fall", "moy": "winter", "eoy": "spring"}
_OTHER_NAME = re.compile(r"autumn|(?<![a-z])[bme]oy(?![a-z])")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d")
_GRADE = re.compile(r"(gr(ade)?|y(ea)?r?)?((?P<number>0?\d|1[0-3])|[pt]?k|kg|r)(st|nd|rd|th)?")


def is_grade(key: str) -> bool:
    """Whether a `value_key` could be a grade, as K, 3rd and Year 7 could, and 2026 could not."""
    return bool(_GRADE.fullmatch(key))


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
    found = None if _DAY_AND_MONTH.match(key) else _SCHOOL_YEAR.search(key)
    return "-".join(found.groups()) if found and int(found[2]) == int(found[1]) + 1 else ""


def grade_number(key: str) -> float:
    """A grade that has a number, or else NaN."""
    found = _GRADE.fullmatch(key)
    return float(found["number"] or nan) if found else nan


def year_of(term: str) -> int | None:
    """The first year that a term or a date names, if any."""
    if own := school_year(term):
        return 2000 + int(own[:2])
    found = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", term)
    return int(found[0]) if found else None


def when(term: str, *, is_day_first: bool = False, is_december: bool = False) -> Time:
    """What to sort terms, years or dates by. Winter 2026 ends that year if it `is_december`."""
    season = min((_SEASONS[name] for name in seasons_in(term)), default=0)
    # The year counts first, even in a date such as 9/15/2026.
    numbers = [int(each) for each in sorted(re.findall(r"\d+", term), key=lambda n: len(n) != 4)]
    # Autumn 2 is the second half of a term.
    parts, years = tuple(n for n in numbers if n < 10), [n for n in numbers if n >= 10]
    if span := school_year(term):
        return int(span[:2]), season, parts
    if season and years:
        # Spring 2027 is in the school year that began in 2026, as Spring 2026-27 is.
        return years[0] % 100 - (season > (2 if is_december else 1)), season, parts
    if _DAY_AND_MONTH.match(term):
        one, other, year = map(int, re.findall(r"\d+", term)[:3])
        numbers[:3] = (year, other, one) if is_day_first else (year, one, other)
    return 0, season, tuple(numbers)


def runs_backwards(first: str, second: str) -> bool:
    """Whether the second term surely came first. Fall 2027 may stand for that of 2026-27."""
    start, end = year_of(first), year_of(second)
    if not (start and end) or bool(school_year(first)) != bool(school_year(second)):
        return False
    # A summer may be listed with the year before it, or the year after.
    has_seasons = all(set(seasons_in(term)) - {"summer"} for term in (first, second))
    return end < start or bool(school_year(first) and has_seasons and when(second) < when(first))


def day_orders(dates: Iterable[str]) -> list[bool]:
    """Whether some dates have the day first, or both answers if none shows it."""
    found = list(filter(None, map(_DAY_AND_MONTH.match, dates)))
    month_parts = {False: 1, True: 2}
    fitting = [own for own, part in month_parts.items() if all(int(d[part]) <= 12 for d in found)]
    return fitting or [False]


def in_time_order(terms: Collection[str]) -> list[str]:
    """One column's terms or dates, from the earliest. Together they show how to read each."""
    # A winter is December's if only the next year has a spring.
    years = {name: {when(t)[0] for t in terms if name in seasons_in(t)} for name in _SEASONS}
    is_december = any(y + 1 in years["spring"] for y in years["winter"] - years["spring"])
    return sorted(
        terms, key=partial(when, is_day_first=day_orders(terms)[0], is_december=is_december)
    )


def in_time(key: str) -> Time:
    """`when`, for a `value_key` that may be no term. All but seasons sort alike, and first."""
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
    text = _OTHER_NAME.sub(lambda found: _OTHER_NAMES[found[0]], " ".join(terms).lower())
    return re.findall("|".join(_SEASONS), text)


def _season(key: str) -> str:
    found = _SEASON_AND_YEAR.fullmatch(key)
    # Math 10-12 is a course of its own.
    return found["season"] if found and (school_year(key) or not _SCHOOL_YEAR.search(key)) else key
