"""A report's account of how its figures were made, with the test's own accuracy tables."""

from collections.abc import Iterator

import numpy as np

from prxl.accuracy.normed_test import NormedTest
from prxl.accuracy.observed import NATIONAL_GROUP, ChanceMethod, half_width
from prxl.core.ordinals import ordinal
from prxl.output.document import NEW_PAGE, Block, Figures, Heading, Paragraph
from prxl.output.style import CHANCE_FORMAT
from prxl.reports.cohorts import described
from prxl.reports.norms import Norms
from prxl.reports.roster.options import Question
from prxl.reports.roster.outcomes import Assessment

TOLERANCES = (0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2)
PERCENTILES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
WIDTHS = (14, *[11] * len(TOLERANCES))

_QUESTIONS: dict[ChanceMethod, tuple[str, str]] = {
    "true": (
        "Where does this student truly rank, if every student were measured without error?",
        "Does this student truly rank {side} {cut}, if every student were measured without error?",
    ),
    "regressed": (
        "Where does this student's true score fall in the published norms?",
        "Is this student's true score {side} the published score for {cut}?",
    ),
    "retest": (
        "Where would this student's score fall on a second sitting?",
        "Would a second sitting put this student {side} {cut}?",
    ),
}
_LOCAL_BAND = (
    'It answers: "Where does this student truly rank in their group, if all of it were measured '
    'without error?" It holds the answer for about {level:.0%} of students.'
)
_LOCAL_CHANCE = (
    "It allows for the group's own spread and size: in a small or an even group, measurement error "
    "decides more of the order."
)


def explanations(norms: Norms, question: Question) -> Iterator[tuple[str, str]]:
    """A label and a paragraph for the inputs, and for each kind of figure."""
    matching, inputs, tail = norms.matching, norms.about(), (1 - question.level) / 2
    if question.cuts is not None:
        inputs += f" The cut {described(question.cuts)}."
    if matching.columns:
        inputs += f" Rows are {'ranked within' if matching.is_local else 'matched by'} {matching}."
    yield "Inputs", inputs
    yield "The band", _band(norms, question.level)
    if not question.has_cut:
        return
    asked = _QUESTIONS["true" if norms.method == "sem" else norms.method][1]
    asked = asked.format(side="below" if question.below else "above", cut=question.the_cut)
    allowance = _LOCAL_CHANCE if matching.is_local else _regression(norms)
    yield "The chance", f'It answers: "{asked}" {allowance}'
    limits = f"over {1 - tail:.0%}", f"under {tail:.0%}"
    above, below = limits[::-1] if question.below else limits
    call = (
        "A student is likely above the cut if the whole band is above it and the chance is "
        f"{above}, and likely below if the whole band is below it and the chance "
        f"is {below}. Every other student is too close to call."
    )
    if norms.rel is None and not matching.is_local:
        call += (
            " If a band is held at an end of the norm table, or runs past it, the chance decides."
        )
    yield "The call", call


def accuracy_tables(assessment: Assessment) -> Iterator[Block]:
    """Rogosa's hit-rate and retest tables if there is one test, as far as its own norms reach."""
    (cohort, *others), question = assessment.sitting.cohorts, assessment.question
    if others or not isinstance(test := cohort.test, NormedTest):
        return
    is_averaged = isinstance(assessment.norms.sem, str)
    hits = (
        "The chance that a student's reported percentile is within so many points of the "
        "percentile of their true score (Rogosa, 1999)."
    ) + " The SEM at each score is the mean of the roster's." * is_averaged
    retests = (
        "The chance that the same student's percentiles from two sittings are within so many "
        "points of each other."
    )
    within = [f"Within {100 * tol:g} point{'' if tol == 0.01 else 's'}" for tol in TOLERANCES]
    ranks = sorted(filter(test.covers_rank, {*PERCENTILES, question.cut or 0.5}))
    yield from [NEW_PAGE] * question.has_cut
    for title, about, chance in (
        ("Hit rate of this test", hits, test.hit_rate),
        ("Retest agreement of this test", retests, test.retest),
    ):
        rows = [[ordinal(p), *chance(p, np.array(TOLERANCES))] for p in ranks]
        codes = [None, *[CHANCE_FORMAT] * len(TOLERANCES)]
        yield from (Heading(title), Paragraph(about))
        yield Figures(["True percentile", *within], rows, codes, header_lines=2)


def _band(norms: Norms, level: float) -> str:
    if norms.matching.is_local:
        return _LOCAL_BAND.format(level=level)
    if norms.method == "sem":
        return (
            f'It answers: "How far could measurement error move this score?" It is the '
            f"{level:.0%} band that publishers print: the score, less and plus "
            f"{half_width(level):.3g} SEM, read as percentiles. It is centred on "
            "the score, and makes no allowance for regression to the mean."
        )
    return (
        f'It answers: "{_QUESTIONS[norms.method][0]}" It holds the answer for '
        f"{level:.0%} of students with that percentile. {_regression(norms)}"
    )


def _regression(norms: Norms) -> str:
    centre = (
        "the middle of the norms"
        if norms.group == NATIONAL_GROUP
        else f"their group's mean, at the {ordinal(norms.group)} percentile"
    )
    return (
        f"It allows for regression to the mean: students far from {centre} tend to be a little "
        "nearer to it than their scores say."
    )
