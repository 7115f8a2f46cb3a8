"""The functions for the mean or median of a class or a school, and its share over a cut."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from prxl.accuracy import group_accuracy
from prxl.accuracy.group_bands import group_band
from prxl.accuracy.group_differences import group_gap
from prxl.accuracy.group_shares import group_share
from prxl.core.domains import POSITIVE
from prxl.core.errors import UnreadableError
from prxl.core.typed import has_digit
from prxl.tables.cells import as_number, is_blank, shown
from prxl.tables.columns import Column, is_data, refuse_summary, without_repeated_headings
from prxl.tables.excel_errors import raise_if_error
from prxl.udfs.arguments import read_cell
from prxl.udfs.catalogue.shared import (
    ANY_CUT,
    CUT,
    INTERVAL_LEVEL,
    NORMS,
    OBSERVED,
    ONE_INTERVAL_LEVEL,
    REL,
    TOL,
    P,
)
from prxl.udfs.declaration import Argument, Example, Function, Kind, one_of, with_default

_RANKS = replace(
    OBSERVED,
    help='One column or row: each student\'s percentile, such as 94%, 0.94 or ">99". Blanks, '
    "headings and codes such as ABS are left out. Among whole ranks, 1% and 99% are caps.",
    kind=Kind.TABLE,
)
_LEVEL = replace(INTERVAL_LEVEL, help="How sure the band is. The default is 95%.")
_SUMMARY = one_of(
    "summary",
    'Which of the group\'s scores is ranked: "mean" (the default) or "median".',
    group_accuracy.GROUP_SUMMARIES,
)
_ERROR = one_of(
    "error",
    '"sample" (the default): the students are a sample of those that the school could have had. '
    '"measurement": count measurement error alone, for these very students.',
    group_accuracy.GROUP_ERRORS,
)
_PAIRED = {"true": True, "1": True, "false": False, "0": False}
_EXAMPLE_CLASS = [[0.83, 0.85, 0.88, 0.89, 0.94, 0.96]]


def _students(name: str, cells: Sequence[object]) -> dict[int, float | str]:
    """A range's percentiles by their places, with a bound as its text."""
    column = Column(name, without_repeated_headings(cells)[0])
    points = np.full(len(cells), np.nan)
    students: dict[int, float | str] = {}
    for index, cell in enumerate(column.cells):
        if isinstance(cell, float) and 0 < cell < 1:
            students[index] = cell
            points[index] = 100 * cell
        elif not is_blank(cell):
            place = column.place(index)
            raise_if_error(place, cell)
            # Text with no digit is a code, and above the first student "Grade 3" is a heading.
            if isinstance(cell, str) and not (has_digit(cell) if students else is_data(cell)):
                continue
            rank = read_cell(replace(OBSERVED, name=place, bound_as="centre"), cell)
            is_bound = as_number(cell, proportion=True) is None
            students[index] = str(cell) if is_bound else rank
            points[index] = 100 * rank
    refuse_summary(column, points)
    return students


def _on_a_range(calculation: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(calculation)
    def compute(observed: Sequence[object], **others: Any) -> Any:
        return calculation(observed=list(_students("observed", observed).values()), **others)

    return compute


def _group_gap(first: Any, second: Any, paired: object = False, **settings: float) -> Any:
    # Students are paired by their places, so a blank or a code keeps its own.
    one, other = (
        list(map(_students(name, cells).get, range(len(cells))))
        for name, cells in (("first", first), ("second", second))
    )
    if (is_paired := _PAIRED.get(str(paired).strip().lower().removesuffix(".0"))) is None:
        raise UnreadableError(f"paired is {shown(paired)}: write TRUE or FALSE.")
    return [list(group_gap(one, other, paired=is_paired, **settings))]


FUNCTIONS = (
    Function(
        "GROUPHITRATE",
        "The chance that the percentile of a class's or a school's mean score is within tol of the "
        "true one. By default it takes the students as a sample.",
        (
            REL,
            replace(P, help="The percentile of the group's mean true score, such as 75% or 0.75."),
            TOL,
            Argument("n", "The number of students.", domain=group_accuracy.GROUP_SIZE),
            _SUMMARY,
            _ERROR,
            with_default(
                "spread",
                "The standard deviation of the group's scores, as a share of the norms'. The "
                "default is 1.",
                POSITIVE,
                1.0,
            ),
            replace(
                NORMS,
                help='"observed" (the default here): p is a rank in the published norms. "true": '
                "p is a rank among true scores, from which even a large group's mean is off.",
                options=("observed", "true"),
            ),
        ),
        group_accuracy.group_hit_rate,
        Example((0.9, 0.5, 0.05, 25), 0.4702),
    ),
    Function(
        "GROUPBAND",
        "The percentile of a group's mean score, and the low and high ends of its band, side by "
        "side. By default it takes the students as a sample.",
        (REL, _RANKS, _LEVEL, _SUMMARY, _ERROR),
        _on_a_range(group_band),
        Example((0.9, _EXAMPLE_CLASS, 0.9), [[0.9002, 0.8483, 0.9378]]),
        results=("rank", "low", "high"),
    ),
    Function(
        "GROUPSHARE",
        "The share of a group at or over a cut, and the low and high ends of its interval, side by "
        "side. By default it takes the students as a sample.",
        (
            REL,
            _RANKS,
            CUT,
            INTERVAL_LEVEL,
            replace(
                _ERROR,
                help='"sample" (the default): the share as reported, with the students as a sample '
                'of those that the school could have had. "measurement": the share of these very '
                "students that truly ranks over the cut.",
            ),
        ),
        _on_a_range(group_share),
        Example((0.9, _EXAMPLE_CLASS, 0.5, 0.9), [[1, 0.6892, 1]]),
        results=("share", "low", "high"),
    ),
    Function(
        "GROUPGAP",
        "How far the first group is above the second, and the low and high ends of that gap's "
        "interval, side by side. It takes the students as a sample.",
        (
            replace(_RANKS, name="first"),
            replace(_RANKS, name="second", help="The second group's percentiles, likewise."),
            replace(
                ANY_CUT,
                help="With a cut, such as 60%, the gap is in the share at or over it. Without, it "
                "is in the percentile of the mean score.",
            ),
            Argument(
                "paired",
                "TRUE if both list the same students in the same order, as in two years. One who "
                "lacks either percentile is then left out. The default is FALSE.",
                Kind.TEXT,
                optional=True,
            ),
            ONE_INTERVAL_LEVEL,
        ),
        _group_gap,
        Example(([[0.9] * 7 + [0.1] * 3], [[0.9] * 3 + [0.1] * 7], 0.5), [[0.4, -0.0288, 0.6718]]),
        results=("gap", "low", "high"),
        python="group_gap",
    ),
)
