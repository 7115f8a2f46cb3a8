"""How accurate a test's ranks are: Rogosa's functions, from a student's true percentile."""

from dataclasses import replace

from prxl.accuracy import inverses, one_score, two_scores
from prxl.accuracy.normed_test import NormedTest
from prxl.core.domains import BOUND, POSITIVE, PROPORTION
from prxl.udfs.catalogue.shared import EXAMPLE_NORMS, NORM_TABLES, NORMS, REL, TOL, P, normed_test
from prxl.udfs.declaration import Argument, Example, Function

_P_1 = replace(P, name="p_1", help="Student 1's true percentile, such as 50% or 0.5.")
_P_2 = replace(P, name="p_2", help="Student 2's true percentile, such as 75% or 0.75.")
_NORMED_P = replace(P, help="The true score's percentile in the norm table, such as 75% or 0.75.")
_STANDARD = replace(P, name="standard", help="The percentile to beat, such as 90% or 0.9.")
_BOUND = Argument("bound", "A signed difference, such as 15% or -0.05.", domain=BOUND)
_PROB = Argument("prob", "The chance to reach, such as 90% or 0.9.", domain=PROPORTION)
_POSITIVE_TOL = replace(TOL, domain=inverses.POSITIVE_TOLERANCE)

FUNCTIONS = (
    Function(
        "HITRATE",
        "The chance that a student's reported percentile is within tol of their true percentile.",
        (REL, P, TOL, NORMS),
        one_score.hit_rate,
        Example((0.9, 0.5, 0.1), 0.577),
    ),
    Function(
        "HITRATEAVG",
        "The hit rate of a student drawn at random: its average over all percentiles.",
        (REL, TOL),
        one_score.hit_rate_average,
        Example((0.9, 0.1), 0.7294),
    ),
    Function(
        "ABOVESTANDARD",
        "The chance that a student at true percentile p is reported above a standard.",
        (REL, P, _STANDARD, NORMS),
        one_score.above_standard,
        Example((0.85, 0.3, 0.5), 0.106),
    ),
    Function(
        "RETEST",
        "The chance that two sittings by one student give percentiles within tol of each other.",
        (REL, P, TOL),
        two_scores.retest,
        Example((0.9, 0.5, 0.1), 0.4357),
    ),
    Function(
        "REVERSAL",
        "The chance that the weaker of two students gets the higher percentile. The students may "
        "come in either order.",
        (REL, _P_1, _P_2),
        two_scores.reversal,
        Example((0.9, 0.5, 0.75), 0.0762),
    ),
    Function(
        "COMPARE2",
        "The chance that student 1's reported percentile minus student 2's is at most bound.",
        (REL, _P_1, _P_2, _BOUND),
        two_scores.compare2,
        Example((0.85, 0.5, 0.6, 0.15), 0.8746),
    ),
    Function(
        "BANDTOL",
        "Half the width of the percentile band of one standard error of measurement each way.",
        (REL, P),
        one_score.band_tolerance,
        Example((0.9, 0.9), 0.0607),
    ),
    Function(
        "PRMEAN",
        "The average percentile that a student at true percentile p would be reported at.",
        (REL, P),
        one_score.rank_mean,
        Example((0.9, 0.9), 0.8768),
    ),
    Function(
        "PRSE",
        "The standard error of the reported percentile of a student at true percentile p.",
        (REL, P),
        one_score.rank_se,
        Example((0.9, 0.5), 0.1204),
    ),
    Function(
        "HITRATETOL",
        "The tolerance at which the hit rate is prob.",
        (REL, P, _PROB),
        inverses.hit_rate_tolerance,
        Example((0.9, 0.5, 0.5), 0.0845),
    ),
    Function(
        "RETESTTOL",
        "The tolerance within which two sittings agree with chance prob.",
        (REL, P, _PROB),
        inverses.retest_tolerance,
        Example((0.9, 0.5, 0.4357), 0.1),
    ),
    Function(
        "HITRATEREL",
        "The least reliability at which the hit rate is prob or more.",
        (P, _POSITIVE_TOL, _PROB),
        inverses.hit_rate_reliability,
        Example((0.5, 0.1, 0.577), 0.9),
    ),
    Function(
        "RETESTREL",
        "The least reliability at which two sittings agree within tol with chance prob or more.",
        (P, _POSITIVE_TOL, _PROB),
        inverses.retest_reliability,
        Example((0.5, 0.1, 0.4357), 0.9),
    ),
    Function(
        "TESTLENGTH",
        "The number of items, unrounded, that gives a target reliability (Spearman-Brown).",
        (
            Argument(
                "rel", "The test's present reliability.", domain=one_score.PRESENT_RELIABILITY
            ),
            Argument("items", "The test's present number of items.", domain=POSITIVE),
            Argument("target_rel", "The reliability wanted.", domain=one_score.TARGET_RELIABILITY),
        ),
        one_score.items_needed,
        Example((0.9, 60, 0.95), 126.6667),
    ),
    Function(
        "TESTHITRATE",
        "The hit rate on a real test, from its norm table and its SEMs.",
        (_NORMED_P, TOL, *NORM_TABLES),
        NormedTest.hit_rate,
        Example((0.5, 0.1, *EXAMPLE_NORMS), 0.577),
        fit=normed_test,
    ),
    Function(
        "TESTRETEST",
        "The chance that two sittings of a real test give percentiles within tol of each other.",
        (_NORMED_P, TOL, *NORM_TABLES),
        NormedTest.retest,
        Example((0.5, 0.1, *EXAMPLE_NORMS), 0.4357),
        fit=normed_test,
    ),
    Function(
        "TESTREVERSAL",
        "The chance that the weaker of two students gets the higher score on a real test.",
        (_P_1, _P_2, *NORM_TABLES),
        NormedTest.reversal,
        Example((0.5, 0.75, *EXAMPLE_NORMS), 0.0658),
        fit=normed_test,
    ),
)
