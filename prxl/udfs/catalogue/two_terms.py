"""The functions that compare a student's scores in two terms."""

from collections.abc import Sequence
from dataclasses import replace

from prxl.accuracy.change import rank_change, score_change
from prxl.accuracy.growth import growth_chance
from prxl.accuracy.normed_test import NormedTest
from prxl.accuracy.observed import reliable_change
from prxl.core.arrays import Array
from prxl.core.domains import POSITIVE
from prxl.core.errors import blaming
from prxl.tables.cells import is_blank
from prxl.udfs.arguments import refuse_summaries
from prxl.udfs.catalogue.shared import NORM_TABLES, OBSERVED, REL, normed_test
from prxl.udfs.declaration import Argument, Example, Function, Kind, with_default

_FIRST = Argument("first", "The score at the first sitting.")
_SECOND = Argument("second", "The score at the second sitting.")
_SEM = Argument("sem", "The standard error of measurement, in score points.", domain=POSITIVE)
_SEM_2 = with_default("sem_2", "The second score's SEM, if it is not sem.", POSITIVE, "sem")
_SCORES, _RANKS, _SEMS, _ = NORM_TABLES
# Normal norms with a standard deviation of 10, whose mean rises by 10.
_EXAMPLE_RANKS = [[2.275], [50.0], [97.725]]
_FALL, _SPRING = [[180], [200], [220]], [[190], [210], [230]]


def _two_tests(**ranges: Sequence[object]) -> tuple[NormedTest, NormedTest]:
    scores, sems = ranges["norm_scores"], ranges["sems"]
    test = normed_test(norm_scores=scores, norm_ranks=ranges["norm_ranks"], sems=sems)
    second = {"norm_scores": ranges["norm_scores_2"], "norm_ranks": ranges["norm_ranks_2"]}
    if not all(map(is_blank, ranges.get("sems_2", ()))):
        sems = ranges["sems_2"]
    elif len(sems) == len(scores):
        # Each SEM belongs to its score, and not to its row.
        second["sem_scores"] = scores
    with blaming("In the second term's table"):
        return test, normed_test(**second, sems=sems)


def _growth_chance(first: Array, second: Array, **others: Array) -> Array:
    refuse_summaries(first=first, second=second)
    return growth_chance(first, second, **others)


FUNCTIONS = (
    Function(
        "SCORECHANGE",
        "Did the score change? The gain between two scores on one scale, in standard errors. "
        "Measurement error alone takes it beyond 1.96, either way, one time in twenty.",
        (_FIRST, _SECOND, _SEM, _SEM_2),
        score_change,
        Example((200, 210, 3, 4), 2.0),
    ),
    Function(
        "RANKCHANGE",
        "Did the rank change? The move between two scores, each in its own term's norms, in "
        "standard errors. Measurement error alone takes it beyond 1.96, either way, about one time "
        "in twenty.",
        (
            _FIRST,
            _SECOND,
            replace(_SCORES, help="The first term's norm table's scores. 11-12 is fine."),
            _RANKS,
            replace(
                _SEMS,
                help="The standard error of measurement in score points: one number, or a column "
                "beside norm_scores.",
            ),
            Argument("norm_scores_2", "The second term's norm table's scores.", Kind.TABLE),
            Argument("norm_ranks_2", "The percentile rank of each of those.", Kind.TABLE),
            Argument(
                "sems_2",
                "The second term's SEM: one number, or a column beside norm_scores_2. Without it, "
                "a score has the SEM that it has in the first term.",
                Kind.TABLE,
                optional=True,
            ),
        ),
        lambda tests, first, second: rank_change(first, second, *tests),
        Example((200, 220, _FALL, _EXAMPLE_RANKS, 3, _SPRING, _EXAMPLE_RANKS, 4), 2.0),
        fit=_two_tests,
        python="rank_change",
        unknown="A score lies beyond its norm table, which stops short of the 1st or 99th "
        "percentile: use a fuller table.",
    ),
    Function(
        "GROWTHCHANCE",
        "For a whole group, each student's chance that their true gain reached the projected gain. "
        "It leans on the group's own gains.",
        (
            replace(
                _FIRST, help="One column, with the first scores of a whole grade in one subject."
            ),
            replace(_SECOND, help="Their second scores, on the same scale."),
            Argument("projection", "The projected gain in points: one, or each student's."),
            _SEM,
            _SEM_2,
        ),
        _growth_chance,
        # Gains that lie many SEMs from the projection leave no doubt.
        Example(
            ([[150], [170], [190], [210], [230]], [[180], [160], [220], [200], [260]], 10, 2.5),
            [[1], [0], [1], [0], [1]],
        ),
        python="growth_chance",
        unknown="This student's SEM is far above the others': correct it, if it is a code.",
        is_joint=True,
    ),
    Function(
        "RELIABLECHANGE",
        "The change between two percentiles, in standard errors. Error alone takes it beyond 1.96, "
        "either way, one time in twenty. It asks only whether the rank moved: for whether the "
        "score rose, use SCORECHANGE.",
        (
            REL,
            replace(OBSERVED, name="first", help="The percentile at the first sitting."),
            replace(OBSERVED, name="second", help="The percentile at the second sitting."),
            with_default(
                "rel_2", "The second test's reliability, if it is not rel.", REL.domain, "rel"
            ),
        ),
        reliable_change,
        Example((0.9, 0.5, 0.75), 1.5082),
    ),
)
