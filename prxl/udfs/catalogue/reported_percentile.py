"""Where a student truly ranks: from a reported percentile, a whole roster, or a norm table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from prxl.accuracy.group_ranks import GroupRanks
from prxl.accuracy.local_norms import local_rank
from prxl.accuracy.normed_test import NormedTest
from prxl.accuracy.observed import BAND_METHODS, CHANCE_METHODS, cut_chance, percentile_band
from prxl.accuracy.picking import Group
from prxl.accuracy.ranked_test import chances_in_roster
from prxl.core.arrays import Array
from prxl.core.domains import CLOSED_PROPORTION
from prxl.core.typed import has_digit
from prxl.tables.cells import Cell, value_key
from prxl.tables.excel_errors import raise_if_error
from prxl.udfs.arguments import read_cell, refuse_summaries
from prxl.udfs.catalogue.shared import (
    ANY_CUT,
    CUT,
    EXAMPLE_NORMS,
    GROUP,
    LEVEL,
    NORM_TABLES,
    OBSERVED,
    OBSERVED_ROWS,
    REL,
    SEMS,
    normed_test,
)
from prxl.udfs.declaration import Argument, Example, Function, Kind, one_of

_RANK_OR_BOUND = replace(
    OBSERVED,
    help='The percentile on the student\'s report, such as 94% or 0.94, or a bound such as ">99". '
    'Write ">=99" for a 99 where ranks stop at 99.',
    bound_as="edge",
)
_RANGE_END = Argument(
    "range_end",
    "If the rank is only known to lie in a range from observed, its other end. Where whole ranks "
    "stop at 99, a 99 is from 98.5% to 100%.",
    domain=CLOSED_PROPORTION,
    optional=True,
    default="observed",
    bound_from=_RANK_OR_BOUND,
)
_SCORE = Argument("score", "The student's score.")


def _roster_chance(
    rel: Array, observed: Array, cut: Array, range_end: Array, group: Group = "auto"
) -> Array:
    refuse_summaries(observed=100 * observed)
    if not isinstance(group, str) or has_digit(group):
        group = read_cell(GROUP, group)
    ends = np.where(np.isnan(range_end), observed, range_end)
    return chances_in_roster(rel, GroupRanks.with_caps(observed, observed, ends), cut, group)


def _local_rank(
    scores: Array, sem: Array, cut: float | None = None, groups: Sequence[Cell] = ()
) -> list[Array]:
    refuse_summaries(scores=scores)
    for cell in set(groups):
        raise_if_error("groups", cell)
    keys = [value_key(cell) or None for cell in groups]
    *band, chance = local_rank(scores, sem, cut, None if keys in ([], [None]) else keys)
    return band if cut is None else [*band, chance]


FUNCTIONS = (
    Function(
        "CUTCHANCE",
        "The chance that a student reported at one percentile is really over a cut.",
        (
            REL,
            _RANK_OR_BOUND,
            CUT,
            one_of(
                "method",
                '"true" (the default): does the student truly rank over the cut? "regressed": is '
                'the true score over the published cut score? "retest": would a second sitting be?',
                CHANCE_METHODS,
            ),
            GROUP,
            _RANGE_END,
        ),
        cut_chance,
        Example((0.9, 0.94, 0.95), 0.2956),
    ),
    Function(
        "PRBAND",
        "A band around a reported percentile: its low and high ends, side by side.",
        (
            REL,
            replace(_RANK_OR_BOUND, bound_as="centre"),
            LEVEL,
            one_of(
                "method",
                '"sem" (the default): the band that publishers print. "true": where does the '
                'student truly rank? "regressed": where is the true score in the published norms? '
                '"retest": where would a second sitting land?',
                BAND_METHODS,
            ),
            GROUP,
        ),
        percentile_band,
        Example((0.9, 0.95), [[0.908, 0.9751]]),
        results=("low", "high"),
    ),
    Function(
        "ROSTERCHANCE",
        "For a whole column of percentiles, each student's chance of truly ranking over a cut, as "
        "a report gives it. From 100 students it leans towards their own scores, not the norms.",
        (
            REL,
            replace(
                OBSERVED_ROWS,
                help='One column, with the percentiles of a whole cohort, such as 94% or ">99". '
                "Among whole ranks, 1% and 99% are caps.",
            ),
            CUT,
            Argument(
                "group",
                '"auto" (the default): lean towards these students\' own scores, unless they are '
                'few or seem picked by this score. "norms": as CUTCHANCE does. Or the percentile '
                "of the group's mean.",
                Kind.TEXT,
                optional=True,
            ),
        ),
        _roster_chance,
        Example((0.9, [[0.94], [0.95]], 0.95), [[0.2956], [0.3948]]),
        python="roster_chance",
        unknown="This student has no percentile.",
        is_joint=True,
    ),
    Function(
        "LOCALRANK",
        "Local norms: a row for each student, with their rank in their own group, the low and high "
        "ends of its band, and with a cut their chance of truly being over it.",
        (
            Argument("scores", "One column, with each student's score."),
            replace(SEMS, name="sem"),
            replace(ANY_CUT, help="The cut as a percentile of the group, such as 90%."),
            Argument(
                "groups",
                "Each student's group, such as their school. By default all are in one.",
                Kind.TABLE,
                optional=True,
            ),
        ),
        _local_rank,
        # Scores that lie many SEMs apart leave no doubt of the order.
        Example(
            ([[10 * place] for place in range(1, 11)], 2.5),
            [[(place + 0.5) / 10] * 3 for place in range(10)],
        ),
        results=("rank", "low", "high", "chance"),
        python="local_rank",
        unknown="This student's group is blank, or too small: it takes 10 students whose scores "
        "differ, and some on each side of the cut. Or their SEM is far above the others'.",
        is_joint=True,
    ),
    Function(
        "SCOREBAND",
        "A score's percentile rank in a norm table, and the low and high ends of its band, side "
        "by side.",
        (_SCORE, *NORM_TABLES, LEVEL),
        NormedTest.score_band,
        Example((50, *EXAMPLE_NORMS), [[0.5, 0.3759, 0.6241]]),
        fit=normed_test,
        results=("rank", "low", "high"),
        unknown="This rank lies beyond the norm table, which stops short of the 1st or 99th "
        "percentile: use a fuller table.",
    ),
    Function(
        "SCORECHANCE",
        "The chance that a student with this score truly ranks over a cut, from a test's norm "
        "table and its SEMs.",
        (_SCORE, CUT, *NORM_TABLES),
        NormedTest.cut_chance,
        Example((65.5477, 0.95, *EXAMPLE_NORMS), 0.2956),
        fit=normed_test,
    ),
)
