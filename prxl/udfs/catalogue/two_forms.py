"""The functions that start from tables of scores: Hanson's, and those for an anchor test."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from prxl.core.arrays import Array
from prxl.core.domains import CLOSED_PROPORTION, POSITIVE
from prxl.core.errors import OutOfRangeError
from prxl.equating.anchor_groups import ANCHOR_KINDS, AnchorGroups
from prxl.equating.distribution import ScoreDistribution
from prxl.equating.from_scores import equate
from prxl.equating.methods import METHODS
from prxl.equating.procedure import ANCHOR_METHODS, Procedure
from prxl.equating.result import Equating
from prxl.equating.smoothings import ANCHOR_SMOOTHINGS, SMOOTHINGS
from prxl.tables.cells import is_blank
from prxl.tables.columns import Column
from prxl.tables.score_tables import DeclaredScale, read_distribution, read_group
from prxl.udfs.declaration import Argument, Example, Function, Kind, headed, one_of

SCORES = Argument(
    "scores", "One column or row: the scores of a frequency table, or each student's.", Kind.TABLE
)
COUNTS = Argument(
    "counts",
    "How many students got each score. Leave it out if each score is one student.",
    Kind.TABLE,
    optional=True,
)
STEP = Argument(
    "step",
    "The distance between possible scores. The default is the widest that fits them all.",
    Kind.SETTING,
    domain=POSITIVE,
    optional=True,
)
RANGE = Argument(
    "score_range",
    "The lowest and highest possible score, in two cells or as {0,60}. Any score between them is "
    "taken as real.",
    Kind.TABLE,
    optional=True,
)
X = Argument("x", "A score on form X.")
_RANGES = (
    replace(RANGE, name="x_range", help="The lowest and highest possible X score, such as {0,60}."),
    replace(RANGE, name="y_range", help="The lowest and highest possible Y score, such as {0,60}."),
)
FORMS = (
    Argument("x_scores", "The scores of form X, the form to convert from.", Kind.TABLE),
    Argument(
        "x_counts",
        "How many students got each X score. Leave it empty if each score is one student.",
        Kind.TABLE,
    ),
    Argument("y_scores", "The scores of form Y, the form to convert to.", Kind.TABLE),
    Argument(
        "y_counts",
        "How many students got each Y score. Leave it empty if each score is one student.",
        Kind.TABLE,
    ),
    one_of(
        "method",
        '"equipercentile" (the default), "variable" (bridges empty scores), "normal" or "kernel" '
        '(Gaussian kernels), "linear", "mean" or "circlearc" (needs both ranges).',
        METHODS,
    ),
    Argument(
        "bandwidth",
        "How widely each score is spread, in score steps. The default is 1, but normal and kernel "
        "choose their own.",
        Kind.SETTING,
        domain=POSITIVE,
        optional=True,
    ),
    one_of(
        "smoothing",
        '"none" (the default), "loglinear" (fits a curve to each form), "spline" (smooths the '
        'conversion) or "uniform" (mixes in a flat distribution).',
        SMOOTHINGS,
    ),
    Argument(
        "amount",
        "For loglinear, the degree (by default chosen by AIC). For spline, S (0.2). For uniform, "
        "the flat distribution's weight (0.01).",
        Kind.SETTING,
        optional=True,
    ),
    replace(STEP, name="x_step", help="The distance between possible X scores, if not evident."),
    replace(STEP, name="y_step", help="The distance between possible Y scores, if not evident."),
    *_RANGES,
)
GROUPS = (
    Argument("x_totals", "Each student's total on form X, the form to convert from.", Kind.TABLE),
    Argument("x_anchors", "Those students' scores on the common items, row by row.", Kind.TABLE),
    Argument("y_totals", "Each student's total on form Y, the form to convert to.", Kind.TABLE),
    Argument("y_anchors", "Those students' scores on the common items, row by row.", Kind.TABLE),
    Argument(
        "anchor",
        '"internal" if the common items count towards the total, or "external" if they do not.',
        Kind.OPTION,
        options=ANCHOR_KINDS,
    ),
    one_of(
        "method",
        '"chainedlinear" (the default), "chained" (equipercentile), "frequency", "tucker", '
        '"levine", "levinetrue", "braunholland", "nominal", "circlearc", "chainedkernel", '
        '"frequencykernel", "blendedlinear" or "blended". nominal and circlearc need the ranges.',
        ANCHOR_METHODS,
    ),
    one_of(
        "smoothing",
        '"none" (the default), or "loglinear" to fit each group\'s totals and anchor scores. It is '
        "for chained, blended, frequency, braunholland and the kernels.",
        ANCHOR_SMOOTHINGS,
    ),
    *_RANGES,
    replace(RANGE, name="anchor_range", help="The lowest and highest possible anchor score."),
    Argument(
        "weight",
        "The share of X's group in the population that the equating is for. The default is its "
        "share of the students. The chained methods, levinetrue and circlearc do not depend on it.",
        Kind.SETTING,
        domain=CLOSED_PROPORTION,
        optional=True,
    ),
)
# X's group is a point ahead on the anchor, and level on the total, so form X is a point harder.
_SMALL_GROUPS = ([[3, 4, 5]], [[1, 2, 3]], [[3, 4, 5]], [[0, 1, 2]], "internal")
_SMALL_TABLE = ([[0, 10, 20]], [[1, 2, 1]])
_SMALL_FORMS = ([[0, 1, 2]], [[10, 20, 10]], [[0, 1, 2]], [[10, 10, 20]])


def _declared_range(name: str, given: dict[str, Any]) -> Array | None:
    ends = Column(name, given.get(name, ()))
    return None if all(map(is_blank, ends.cells)) else ends.read()[0]


def distribution(prefix: str = "", **given: Any) -> ScoreDistribution:
    """The table of the arguments whose names start with `prefix`."""
    names = f"{prefix}scores", f"{prefix}counts"
    scores, counts = (Column(name, given.get(name, [None])) for name in names)
    # An argument left empty between two commas arrives as one blank.
    counted = None if counts.cells == [None] else counts
    declared = _declared_range(f"{prefix or 'score_'}range", given)
    return read_distribution(scores, counted, given.get(f"{prefix}step"), declared, prefix)


def _equating(**given: Any) -> Equating:
    options = {name: value for name, value in given.items() if not name.startswith(("x_", "y_"))}
    return equate(distribution("x_", **given), distribution("y_", **given), **options)


def _equating_with_errors(**given: Any) -> Equating:
    result = _equating(**given)
    # If the bootstrap fails, that is then remembered, and not tried again for each cell.
    result.standard_error(result.x.observed.scale.low)
    return result


def _anchored(method: str = "chainedlinear", smoothing: str = "none", **given: Any) -> Equating:
    procedure = Procedure.for_anchor(method, None, smoothing)
    anchor = DeclaredScale("anchor_", _declared_range("anchor_range", given))
    x, y = (
        read_group(
            Column(f"{form}totals", given[f"{form}totals"]),
            Column(f"{form}anchors", given[f"{form}anchors"]),
            None,
            DeclaredScale(form, _declared_range(f"{form}range", given)),
            anchor,
        )
        for form in ("x_", "y_")
    )
    return Equating.fit(AnchorGroups.of(x, y, given.get("anchor"), given.get("weight")), procedure)


def _table(result: Equating, **more: Array) -> list[list[Any]]:
    columns = result.table() | more
    return headed({name.replace("_", " ").capitalize(): columns[name] for name in columns})


def _table_with_errors(result: Equating) -> list[list[Any]]:
    """The equivalents stand even where there are no standard errors."""
    scores = result.table()["score"]
    errors = np.full_like(scores, np.nan)
    with suppress(OutOfRangeError):
        errors = result.standard_error(scores)
    return _table(result, standard_error=errors)


FUNCTIONS = (
    Function(
        "PERCENTILERANK",
        "The percentile rank of a score: the share of students below it, plus half of those at it.",
        (replace(X, help="The score to rank."), SCORES, COUNTS, STEP, RANGE),
        ScoreDistribution.percentile_rank,
        Example((7, *_SMALL_TABLE), 0.35),
        fit=distribution,
    ),
    Function(
        "SCOREATRANK",
        "The score, unrounded, that has percentile rank p.",
        (
            Argument("p", "A percentile rank, such as 75% or 0.75.", domain=CLOSED_PROPORTION),
            SCORES,
            COUNTS,
            STEP,
            RANGE,
        ),
        ScoreDistribution.score_at,
        Example((0.35, *_SMALL_TABLE), 7),
        fit=distribution,
    ),
    Function(
        "EQUATE",
        "The score on form Y that is equivalent to x on form X. The same students, or equivalent "
        "groups, must have taken the two forms. If not, use EQUATEANCHOR.",
        (X, *FORMS),
        Equating.__call__,
        Example((2, *_SMALL_FORMS), 2.25),
        fit=_equating,
        python="equate",
    ),
    Function(
        "EQUATETABLE",
        "The whole conversion table, under a header: each X score with its count, its percentile "
        "rank and its equivalent on form Y.",
        FORMS,
        _table,
        Example(
            _SMALL_FORMS,
            [
                ["Score", "Count", "Percentile rank", "Equivalent"],
                [0, 10, 0.125, 0],
                [1, 20, 0.5, 1.5],
                [2, 10, 0.875, 2.25],
            ],
        ),
        fit=_equating,
        python="Equating.to_frame",
    ),
    Function(
        "EQUATESE",
        "The standard error of EQUATE, for two separate groups of students. It comes from a "
        "formula, or from a bootstrap that gives the same answer every time.",
        (X, *FORMS),
        Equating.standard_error,
        Example((2, *_SMALL_FORMS), 0.1118),
        fit=_equating_with_errors,
        unknown="The forms have no students where this score falls, so the formula gives no "
        "standard error: use loglinear smoothing.",
    ),
    Function(
        "EQUATEANCHOR",
        "The score on form Y that is equivalent to x on form X, when the two groups may differ but "
        "both took some common items (an anchor test, or NEAT design).",
        (X, *GROUPS),
        Equating.__call__,
        Example((4, *_SMALL_GROUPS), 5),
        fit=_anchored,
        python="equate_anchor",
    ),
    Function(
        "EQUATEANCHORTABLE",
        "EQUATEANCHOR's whole table, under a header: each X score with its count, its percentile "
        "rank, its equivalent on form Y and that equivalent's standard error.",
        GROUPS,
        _table_with_errors,
        # Each total is its anchor score plus a constant, so every resample gives the same line.
        Example(
            (*([rows[0] * 4] for rows in _SMALL_GROUPS[:4]), "internal"),
            [
                ["Score", "Count", "Percentile rank", "Equivalent", "Standard error"],
                [3, 4, 0.1667, 4, 0],
                [4, 4, 0.5, 5, 0],
                [5, 4, 0.8333, 6, 0],
            ],
        ),
        fit=_anchored,
        unknown="There are too few students here for a standard error, or the method has no "
        "answer for some resamples of them: use a simpler method, such as chainedlinear.",
        python="Equating.to_frame",
    ),
)
