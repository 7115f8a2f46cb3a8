"""The functions that start from each student's score on each item."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from prxl.core.errors import UnreadableError
from prxl.reliability.coefficients import (
    SAMPLE_ALPHA,
    TWO_OR_MORE,
    item_reliability,
    reliability_band,
)
from prxl.reliability.conditional_sems import BY_STRATUM, SEM_METHODS, SemMethod, sem_table
from prxl.reliability.dif import FEWEST_CLASSED, item_dif
from prxl.reliability.item_analysis import item_statistics
from prxl.reliability.item_scores import BLANK_RULES, ItemScores
from prxl.tables.cells import Cell, is_blank, value_key
from prxl.tables.excel_errors import raise_if_error
from prxl.tables.item_cells import read_item_block
from prxl.udfs.catalogue.shared import INTERVAL_LEVEL
from prxl.udfs.declaration import Argument, Example, Function, Kind, headed, one_of

RESPONSES = Argument(
    "responses",
    "Item scores, with a row for each student and a column for each item. A header and partial "
    "credit are fine. Leave out IDs and totals.",
    Kind.BLOCK,
)
_STRATA = Argument(
    "strata", "A row with each item's content area, or the like.", Kind.TABLE, optional=True
)
_READING = (
    Argument(
        "max_points",
        "What each item is worth: one number, or a row of them. The default is its highest score.",
        Kind.TABLE,
        optional=True,
    ),
    one_of(
        "blanks",
        '"zero" scores a blank as 0, and "drop" leaves out its student. The default is "zero", but '
        "refuses items that seem not to have been given. A wholly blank row or column is left out.",
        BLANK_RULES,
    ),
)
_EXAMPLE = [[1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]]


def _strata(cells: Sequence[object], method: str | None) -> Sequence[object] | None:
    for cell in cells:
        raise_if_error("strata", cell)
    if all(map(is_blank, cells)):
        return None
    if method is None:
        raise UnreadableError("The default method uses no strata: name a method that does.")
    return cells


def _reliability(method: str | None = None, strata: Sequence[object] = (), **block: Any) -> float:
    items, named = read_item_block(**block), _strata(strata, method)
    if method != "stratified":
        return getattr(item_reliability(items), method or "alpha")
    if named is None:
        raise UnreadableError('"stratified" needs strata: give a name for each item.')
    return item_reliability(items, strata=named).stratified


def _dif(
    responses: Sequence[Sequence[Any]], groups: Sequence[Cell], focal: Sequence[Cell], **block: Any
) -> list[list[Any]]:
    items = read_item_block(responses, **block)
    named = groups_beside(groups, responses, items)
    if len(focal) != 1:
        raise UnreadableError("focal must be one group: give one cell.")
    raise_if_error("focal", focal[0])
    columns = item_dif(items, named, value_key(focal[0])).table()
    effects = ["" if math.isnan(each) else each for each in columns["Effect size"]]
    return headed(columns | {"Effect size": effects})


def groups_beside(groups: Sequence[Cell], responses: Sequence[Any], items: ItemScores) -> list[str]:
    """Each student's group. The responses' header, if they have one, may be beside the groups'."""
    for cell in set(groups):
        raise_if_error("groups", cell)
    keys = list(map(value_key, groups))
    if len(groups) != len(responses) or not any(keys):
        return keys
    above = len(responses) - len(items.kept)
    # Ranges of one height may still be a row apart. Only one then has a heading, and the other
    # runs a row further down.
    has_heading = keys.count(keys[max(above - 1, 0)]) == 1
    overrun = np.flatnonzero(keys)[-1] - above - np.flatnonzero(items.kept)[-1]
    if (above and not has_heading and overrun == -1) or (
        has_heading and not above and overrun == 1
    ):
        raise UnreadableError(
            "groups and responses seem to be a row apart: start both at their headings, or both "
            "at the first student."
        )
    return keys[above:]


def _sems(
    method: SemMethod | None = None, strata: Sequence[object] = (), **block: Any
) -> list[list[Any]]:
    items, named = read_item_block(**block), _strata(strata, method)
    used = named if method in BY_STRATUM else None
    return headed(sem_table(items, method=method or SEM_METHODS[0], strata=used).table())


FUNCTIONS = (
    Function(
        "ITEMREL",
        "A test's reliability, from its item scores: Cronbach's alpha, which for right-or-wrong "
        "items is KR-20.",
        (
            RESPONSES,
            one_of(
                "method",
                '"alpha" (the default), "kr21", or "stratified" (alpha within strata).',
                ("alpha", "kr21", "stratified"),
            ),
            _STRATA,
            *_READING,
        ),
        _reliability,
        Example((_EXAMPLE,), 0.75),
        python="item_reliability",
    ),
    Function(
        "RELBAND",
        "The low and high ends of the confidence interval for alpha (Feldt's), side by side.",
        (
            Argument("rel", "The alpha that was found, such as ITEMREL's.", domain=SAMPLE_ALPHA),
            Argument("students", "How many students it came from.", domain=TWO_OR_MORE),
            Argument("items", "How many items the test has.", domain=TWO_OR_MORE),
            INTERVAL_LEVEL,
        ),
        reliability_band,
        Example((0.68, 12, 6), [[0.2841, 0.8938]]),
        results=("low", "high"),
    ),
    Function(
        "ITEMSTATS",
        "An item analysis, under a header: each item's points, blanks, difficulty, correlations "
        "with the total and with the rest, alpha without it, and a flag if it looks miskeyed or "
        "weak.",
        (RESPONSES, *_READING),
        lambda **block: headed(item_statistics(read_item_block(**block)).table()),
        Example(
            (_EXAMPLE,),
            [
                [
                    *("Item", "Points", "Blanks", "Difficulty", "Total r", "Rest r"),
                    *("Alpha without", "Flag"),
                ],
                ["Item 1", 1, 0, 0.75, 0.7746, 0.5222, 0.7273, ""],
                ["Item 2", 1, 0, 0.5, 0.8944, 0.7071, 0.5, ""],
                ["Item 3", 1, 0, 0.25, 0.7746, 0.5222, 0.7273, ""],
            ],
        ),
        python="item_statistics",
        unknown="This figure does not exist, since everyone has one score on the item or on the "
        "rest of the test, or there are only two items: pass over it.",
    ),
    Function(
        "ITEMDIF",
        "Differential item functioning, under a header: each item's Mantel-Haenszel delta and its "
        "ETS class, A, B or C. Below 0 is harder for the focal group. A class needs "
        f"{FEWEST_CLASSED} students in each group.",
        (
            RESPONSES,
            Argument(
                "groups", "Each student's group, in a column. A blank leaves them out.", Kind.TABLE
            ),
            Argument("focal", "The group to compare with all the others.", Kind.TABLE),
            *_READING,
        ),
        _dif,
        Example(
            (
                [[1, 0], [0, 1], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1], [0, 0]],
                [[each] for each in "FFFMMMFM"],
                "F",
            ),
            [
                ["Item", "Delta", "Class", "Standard error", "Effect size", "z"],
                ["Item 1", -3.2578, "", 4.0703, "", 0],
                ["Item 2", 3.2578, "", 4.0703, "", 0],
            ],
        ),
        python="item_dif",
        unknown="This item has partial credit, and so an effect size in place of a delta, or its "
        "marks leave nothing to compare: pass over it.",
    ),
    Function(
        "SEMTABLE",
        "The conditional SEM, under a header: each total score with its count, its percentile rank "
        "and its SEM. SCOREBAND and SCORECHANCE take those columns as they stand.",
        (
            RESPONSES,
            one_of(
                "method",
                '"keats" (the default, which agrees with alpha), "lord" (binomial), or with any '
                'strata "feldt" (0 or 1 items only) or "adjusted" (for item difficulty).',
                SEM_METHODS,
            ),
            _STRATA,
            *_READING,
        ),
        _sems,
        Example(
            (_EXAMPLE, "lord"),
            [
                ["Score", "Count", "Percentile rank", "SEM"],
                [0, 1, 0.125, 1],
                [1, 1, 0.375, 1],
                [2, 1, 0.625, 1],
                [3, 1, 0.875, 1],
            ],
        ),
        python="sem_table",
    ),
)
