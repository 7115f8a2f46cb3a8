"""Selecting students on several tests, in two stages, or with retests."""

from dataclasses import replace
from typing import Any

from prxl.accuracy.sittings import PRACTICE, SITTINGS, sittings_chance
from prxl.core.arrays import Array
from prxl.core.domains import CLOSED_PROPORTION, POSITIVE, PROPORTION, TOLERANCE
from prxl.decisions.battery import CORRELATION, SOME_RELIABILITY
from prxl.decisions.two_stages import EVERYONE, KEEPS, retest_accuracy
from prxl.udfs import rule_cells
from prxl.udfs.arguments import per_student
from prxl.udfs.catalogue.shared import CUT, GROUP, OBSERVED_ROWS, REL
from prxl.udfs.declaration import Argument, Example, Function, Kind, one_of, with_default
from prxl.udfs.rule_cells import named_result

_BATTERY = (
    Argument("rels", "The reliabilities of two to five tests.", Kind.TABLE, SOME_RELIABILITY),
    Argument(
        "correlations",
        "The correlations of the reported scores, not corrected for attenuation: a square block, "
        "or a row for the pairs in order (1-2, 1-3, 2-3).",
        Kind.BLOCK,
        CORRELATION,
    ),
)
_CUTS = Argument("cuts", "Each test's cut, such as 95%, or one for all.", Kind.TABLE, PROPORTION)
_RULE = Argument(
    "rule",
    '"and" (the default), "or", "mean", "rawmean", or a mix such as "1 and (2 or 3)", "1 and '
    'mean(2, 3)" or "1 >= 98th or (1 and 2)". A mean is of z scores, and is ranked among all '
    'students\' means. "rawmean" is looked up in the norms as it is.',
    Kind.TEXT,
    optional=True,
)
_WEIGHTS = Argument(
    "weights",
    "Each test's weight in a mean. The default is equal weights.",
    Kind.TABLE,
    POSITIVE,
    optional=True,
)
_RESULTS = (
    '"sensitivity" (the default): of those who truly qualify, the share selected. '
    '"wronglyselected": of those selected, the share who do not qualify. '
)
_SCREEN_RESULT = one_of(
    "result",
    _RESULTS + '"selected" or "tested": that share of the group.',
    ("sensitivity", "wronglyselected", "selected", "tested"),
)


def _sittings_chance(observed: Array, range_end: Array, **settings: Array) -> Array:
    return sittings_chance(observed=observed, range_end=range_end, **per_student(**settings))


def _retest_accuracy(result: str = "sensitivity", **policy: Any) -> Array:
    return named_result(retest_accuracy(**policy), result)


FUNCTIONS = (
    Function(
        "RULECHANCE",
        "Each student's chance of truly meeting a rule over several tests, such as the 95th on "
        "ability and the 90th on maths or reading.",
        (
            *_BATTERY,
            replace(
                OBSERVED_ROWS,
                help="A row of reported percentiles for each student, with a column for each test. "
                'A blank is a test not taken. Write ">=99" for a 99 where ranks stop at 99.',
            ),
            _CUTS,
            _RULE,
            _WEIGHTS,
            replace(
                GROUP,
                help="The percentile of the mean of the students' group. The default is 50%.",
                kind=Kind.SETTING,
            ),
        ),
        rule_cells.chance_in_cells,
        Example(([[0.9, 0.9]], 0.6, [[0.92, 0.88]], 0.9), 0.2442),
        python="rule_chance",
        unknown="This student has no score on any of the tests.",
    ),
    Function(
        "RULEACCURACY",
        "How well a rule over several tests picks: the share of deserving students that it finds, "
        "or the share of those selected that it admits wrongly.",
        (
            *_BATTERY,
            _CUTS,
            _RULE,
            one_of(
                "result",
                _RESULTS + '"selected" or "qualified": that share of all students.',
                ("sensitivity", "wronglyselected", "selected", "qualified"),
            ),
            _WEIGHTS,
        ),
        rule_cells.accuracy_in_cells,
        Example(([[0.9, 0.9]], 0.6, 0.9, "or"), 0.8159),
        python="rule_accuracy",
    ),
    Function(
        "SCREENACCURACY",
        "What a nomination or screening stage costs: the share of deserving students who are still "
        "found, when only those who pass it are tested.",
        (
            Argument("rel", "The reliability of the test that decides.", domain=SOME_RELIABILITY),
            CUT,
            Argument(
                "validity",
                "The observed correlation of the screener, or of the nominations, with that test.",
                domain=CLOSED_PROPORTION,
            ),
            replace(
                CUT,
                name="screen_cut",
                help="The percentile on the screener that a student needs, to be tested. If the "
                "top tenth are nominated, it is 90%.",
            ),
            _SCREEN_RESULT,
            replace(GROUP, help="The percentile of the group's mean. The default is 50%."),
        ),
        rule_cells.screening_in_cells,
        Example((0.95, 0.9, 0.5, 0.9), 0.2914),
        python="screen_accuracy",
    ),
    Function(
        "SITTINGSCHANCE",
        "The chance that a student truly ranks over a cut, from all of their sittings of a test, "
        "or from only the best.",
        (
            REL,
            replace(
                OBSERVED_ROWS,
                help="A row of percentiles for each student, with a column for each sitting, from "
                'the earliest. A blank is a sitting not taken. Write ">=99" for a 99 where ranks '
                "stop at 99.",
            ),
            CUT,
            replace(
                GROUP,
                help="The percentile of the mean of the student's whole group, not just of those "
                "who were retested. The default is 50%.",
            ),
            with_default(
                "practice",
                "What practice adds to every sitting after a student's first, in standard "
                "deviations: 0.2 for 3 points where the SD is 15. The default is 0.",
                PRACTICE,
                0.0,
            ),
            with_default(
                "best_of",
                "If only the best percentile is known, the number of sittings that it is the best "
                "of. The default is 1: observed has every sitting.",
                SITTINGS,
                1.0,
            ),
        ),
        _sittings_chance,
        Example((0.9, [[0.94, 0.96]], 0.95), 0.5097),
        python="sittings_chance",
        unknown="This student has no percentile at any sitting.",
    ),
    Function(
        "RETESTACCURACY",
        "What a retest policy, such as best of two, does: the share of deserving students that it "
        "finds, or the share of those selected that it admits wrongly.",
        (
            REL,
            CUT,
            Argument(
                "sittings",
                "How many times in all a student who is retested sits the test: 2 for one retest.",
                domain=SITTINGS,
            ),
            one_of(
                "keep",
                'The score that must reach the cut score: the "best" (the default), or the "mean".',
                KEEPS,
            ),
            replace(
                _SCREEN_RESULT,
                help=_RESULTS + '"selected": that share of all. "tested": the share retested.',
            ),
            with_default(
                "within",
                "Retest only those this near the cut, such as 3% for 3 percentile points: below it "
                'for "best", and on either side for "mean". By default everyone is retested.',
                TOLERANCE,
                EVERYONE,
            ),
        ),
        _retest_accuracy,
        Example((0.9, 0.95, 2), 0.8919),
        python="retest_accuracy",
    ),
)
