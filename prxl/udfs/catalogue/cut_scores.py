"""Scores against cut scores: who is truly in each level, and how well a test sorts students."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from prxl.accuracy.group_bands import GROUP_LEVEL
from prxl.accuracy.levels import LEVEL_RESULTS, MOST_CUTS, level_chance, level_share
from prxl.accuracy.model import Norms
from prxl.core.arrays import Array, Result
from prxl.core.domains import PROPORTION
from prxl.core.errors import NotAvailableError, UnreadableError
from prxl.decisions.classification import (
    CLASSIFICATION_RESULTS,
    Classification,
    cut_accuracy,
    roster_accuracy,
)
from prxl.decisions.livingston_lewis import BinomialModel
from prxl.tables.cells import is_blank
from prxl.tables.columns import Column, title_rows
from prxl.tables.excel_errors import error_in
from prxl.tables.score_tables import read_students
from prxl.udfs.arguments import Block, read_cell, read_cells, refuse_summaries
from prxl.udfs.catalogue.shared import NORMS, ONE_INTERVAL_LEVEL, REL, SEMS
from prxl.udfs.catalogue.two_forms import COUNTS, SCORES, distribution
from prxl.udfs.declaration import Argument, Example, Function, Kind, one_of

_CUTS = Argument(
    "cuts",
    "One cut score, or a row or column of them, from the lowest. For each student's own, give a "
    "column or a block with a row for each student.",
    Kind.BLOCK,
)
_RESULT = one_of(
    "result",
    '"accuracy" (the default: the share put in their true level), "consistency" (the same level '
    'twice), "kappa", "falsepositive" (the share of everyone put too high) or "falsenegative".',
    CLASSIFICATION_RESULTS,
)
_CUT_RANKS = Argument(
    "cuts", "One percentile, such as 90%, or a row or column of them.", Kind.TABLE, PROPORTION
)
_CUT_SCORES = Argument(
    "cuts", "The lowest passing score, or a row or column with each level's.", Kind.TABLE
)
_ROSTER = (
    replace(SCORES, help="One column or row, with each student's score."),
    Argument("sems", SEMS.help, Kind.TABLE),
)
_NO_KAPPA = "Everyone is in one level, so there is no kappa: check the cuts."
_AMBIGUOUS = (
    "cuts is as long as scores, and rises, so it could be each student's own cut or the levels' "
    "cuts: for their own, take in a blank column on its right, and for levels give a row."
)
# Scores that lie many SEMs from a cut leave no doubt of their side.
_EXAMPLE = [[100], [110], [120], [150], [160], [190], [200]], 3, [[135, 175]]


def _read_cuts(rows: Sequence[Sequence[Any]], scores: Array) -> Array:
    """Everyone's cuts, or a row for each student, with NaN where theirs cannot be read."""
    numbers = read_cells(_CUTS, Block.of(_CUTS.name, rows))[0]
    # Blank rows below the cuts, and blank columns to their right, are cut off.
    filled = np.argwhere([[not is_blank(cell) for cell in row] for row in rows])
    height, width = filled.max(axis=0, initial=0) + 1
    if len(rows) == len(scores) > 1 and _is_each_students(numbers, scores):
        return numbers[:, :width]
    listed = _under_headings([row[:width] for row in rows[:height]])
    if len(listed) > (MOST_CUTS if width == 1 else 1):
        raise UnreadableError(
            f"cuts must be up to {MOST_CUTS} cut scores in one row or column, or have a row for "
            f"each of the {len(scores):,} rows of scores."
        )
    # A single row may start with a label, as a column may with a heading.
    column = _under_headings([[cell] for row in listed for cell in row])
    return np.array([read_cell(_CUTS, cell) for (cell,) in column])


def _under_headings(rows: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
    """A blank or an error is no heading: to skip it would put each cut in another's place."""
    start = title_rows(*zip(*rows, strict=True))
    above = [cell for row in rows[:start] for cell in row]
    has_heading = start and not all(map(is_blank, rows[start - 1]))
    return rows[start:] if has_heading and not any(map(error_in, above)) else rows


def _is_each_students(cuts: Array, scores: Array) -> bool:
    """Whether a block as high as the scores is not just a short list, as in a whole column."""
    given = cuts[np.isfinite(cuts).any(axis=1)]
    if len(given) > MOST_CUTS:
        return True
    is_for_most = 2 * len(given) > np.isfinite(scores).sum()
    if is_for_most and given.shape[1] == 1 and (np.diff(given[:, 0]) > 0).all():
        raise UnreadableError(_AMBIGUOUS)
    return bool(is_for_most)


def _level_chance(scores: Array, sems: Array, cuts: Any, result: str = "over") -> Array:
    refuse_summaries(scores=scores)
    return level_chance(scores, sems, _read_cuts(cuts, scores), result=result).T


def _level_share(scores: Any, sems: Any, cuts: Any, level: float = GROUP_LEVEL) -> Any:
    students, errors = _read_roster(scores, sems)
    cut_scores = _read_cuts(cuts, students)
    # To leave such a student out would change the share, unseen.
    is_lacking = ~np.isnan(students) & np.isnan(errors + cut_scores.sum(axis=-1))
    why = "but lacks an SEM or a cut score: fill that in, or clear the score"
    Column("scores", scores).refuse_first(is_lacking, why, NotAvailableError)
    return np.transpose(level_share(students, errors, cut_scores, level)).tolist()


def _cuts(argument: Argument, cells: Sequence[object]) -> list[float]:
    return [read_cell(argument, cell) for cell in cells if not is_blank(cell)]


def _picked(found: Classification, result: str) -> Result:
    """The figure that the `result` option names."""
    return getattr(found, result.replace("false", "false_"))


def _one_number(found: Classification, result: str) -> float:
    if np.isnan(number := _picked(found, result)):
        raise NotAvailableError(_NO_KAPPA)
    return number


def _at_percentiles(
    rel: Array, cuts: Sequence[object], result: str = "accuracy", norms: Norms = "true"
) -> Array:
    return np.asarray(_picked(cut_accuracy(rel, _cuts(_CUT_RANKS, cuts), norms=norms), result))


def _on_scores(rel: float, cuts: Sequence[object], result: str = "accuracy", **table: Any) -> float:
    if all(map(is_blank, table["score_range"])):
        raise NotAvailableError("score_range is blank: give the lowest and highest possible score.")
    form = distribution(**table)
    model = BinomialModel.of(rel, form.scores, form.counts)
    return _one_number(model.classify(_cuts(_CUT_SCORES, cuts), form.step), result)


def _read_roster(scores: Sequence[object], sems: Sequence[object]) -> tuple[Array, Array]:
    """Each student's score, and one SEM or each student's."""
    students, errors = read_students(Column("scores", scores)), Column("sems", sems)
    numbers, texts = errors.read()
    if len(sems) not in (1, len(scores)):
        raise UnreadableError(
            f"scores has {len(scores):,} cells but sems has {len(sems):,}: give one SEM, or make "
            "them match."
        )
    for index in texts:
        # Text may stand beside a heading, or beside a student who has no score.
        if len(sems) == 1 or not np.isnan(students[index]):
            errors.refuse(index, "which is not a number: correct it")
    return students, numbers


def _on_roster(cuts: Sequence[object], result: str = "accuracy", **roster: Any) -> float:
    return _one_number(roster_accuracy(*_read_roster(**roster), _cuts(_CUT_SCORES, cuts)), result)


FUNCTIONS = (
    Function(
        "LEVELCHANCE",
        "For a whole column of scores, a row for each student: the chance of a true score at or "
        "over each cut score, or in each level. It leans on the group's own scores, and needs no "
        "norms.",
        (
            Argument("scores", "One column, with the scores of a whole grade in one subject."),
            SEMS,
            _CUTS,
            one_of(
                "result",
                '"over" (the default): a column for each cut score. "level": a column for each '
                "level, from the lowest.",
                LEVEL_RESULTS,
            ),
        ),
        _level_chance,
        Example(_EXAMPLE, [[0, 0]] * 3 + [[1, 0]] * 2 + [[1, 1]] * 2),
        results=("chances",),
        python="level_chance",
        unknown="This student lacks a cut score, or their SEM is far above the others'.",
        is_joint=True,
    ),
    Function(
        "LEVELSHARE",
        "A row for each cut score: the share of these very students that is truly at or over it, "
        "and the low and high ends of its interval.",
        (*_ROSTER, _CUTS, ONE_INTERVAL_LEVEL),
        _level_share,
        Example(_EXAMPLE, [[0.5714] * 3, [0.2857] * 3]),
        python="level_share",
    ),
    Function(
        "CUTACCURACY",
        "Classification accuracy or consistency at one percentile cut or several, from a "
        "reliability alone. It takes the scores to be normal.",
        (
            REL,
            _CUT_RANKS,
            _RESULT,
            one_of(
                "norms",
                'Who is truly over a cut: by their rank among "true" scores (the default), or by '
                'their true score\'s place in the "observed" norms.',
                NORMS.options,
            ),
        ),
        _at_percentiles,
        Example((0.9, 0.9), 0.9553),
        python="cut_accuracy",
        unknown=_NO_KAPPA,
    ),
    Function(
        "SCOREACCURACY",
        "Classification accuracy or consistency at one cut score or several, from a reliability "
        "and the students' scores (Livingston and Lewis).",
        (
            Argument(
                "rel", "The test's reliability, among these students.", Kind.SETTING, PROPORTION
            ),
            _CUT_SCORES,
            Argument(
                "score_range",
                "The lowest and highest possible score, in two cells or as {0,60}.",
                Kind.TABLE,
            ),
            SCORES,
            COUNTS,
            _RESULT,
        ),
        _on_scores,
        Example((0.5, 2, [[0, 4]], [[0, 1, 2, 3, 4]], [[5, 8, 9, 8, 5]]), 0.7500),
        python="score_accuracy",
    ),
    Function(
        "ROSTERACCURACY",
        "Classification accuracy or consistency at one cut score or several, from each student's "
        "score and SEM (Rudner).",
        (*_ROSTER, _CUT_SCORES, _RESULT),
        _on_roster,
        Example(([[195, 205, 210]], 5, 205), 0.7729),
        python="roster_accuracy",
    ),
)
