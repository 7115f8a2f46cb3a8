"""Counts, lists and percentiles, as messages and reports word them."""

from collections.abc import Mapping, Sequence
from math import floor

# The first of these that a number's text ends with applies, and otherwise "th".
ENDINGS = {"11": "th", "12": "th", "13": "th", "1": "st", "2": "nd", "3": "rd"}


def plural(count: int, noun: str) -> str:
    """Such as "1 student" or "1,200 students"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def and_list(names: Sequence[str]) -> str:
    """Such as "A, B and C"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def first_few(names: Sequence[str], most: int = 10) -> str:
    """The same, or of a long list its start, as in "A, B and 20 more"."""
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return and_list(names)


def count_lines(counts: Mapping[str, int]) -> list[str]:
    """Such as "Blank: 1,200.", for each label."""
    return [f"{label}: {count:,}." for label, count in counts.items()]


def ordinal(share: float, decimals: int = 4) -> str:
    """A proportion as a percentile: "94th", "1st" or "97.5th"."""
    number = f"{rounded(100 * share, decimals):g}"
    return number + next((end for last, end in ENDINGS.items() if number.endswith(last)), "th")


def exact_match(match: float, highest_failing: float) -> str:
    """To two decimals, or four where 27.00 would seem to contradict a pass mark of 28."""
    return f"{match:.4f}" if round(match, 2) <= highest_failing else f"{match:.2f}"


def rounded(number: float, decimals: int) -> float:
    """Round halves up, as a spreadsheet shows them."""
    return floor(number * 10**decimals + 0.5 + 1e-9) / 10**decimals
