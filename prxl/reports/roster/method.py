"""The sheet Method's paragraphs and tables, which say how a roster's figures were made."""

from collections.abc import Iterator

import numpy as np

from prxl.accuracy.normed_test import NormedTest
from prxl.accuracy.observed import ChanceMethod, half_width
from prxl.accuracy.picking import FEWEST_FITTED, Basis
from prxl.accuracy.ranked_test import SURER
from prxl.core.prose import ordinal
from prxl.output import document as doc
from prxl.output.style import CHANCE_FORMAT
from prxl.reports.cohorts import described
from prxl.reports.norms import Norms
from prxl.reports.pages import leaning
from prxl.reports.roster.options import Question
from prxl.reports.roster.outcomes import Assessment

_TOLERANCES = (0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2)
_PERCENTILES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
METHOD_WIDTHS = (14, *[11] * len(_TOLERANCES))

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
_REGRESSION = (
    "Students who score far from the rest tend to be a little nearer to them than their scores say "
    "(regression to the mean). This is allowed for alike in every school and student group."
)
_LOCAL_CHANCE = (
    " It allows for the group's own spread and size: in a small or an even group, measurement "
    "error decides more of the order."
)


def leaning_of(assessment: Assessment) -> list[str]:
    """The sentence on the prior behind some rows' figures, if they have one."""
    cohorts = {assessment.sitting.cohorts[at] for at in np.unique(assessment["cohort"]) if at >= 0}
    bases = [basis for topic, basis in assessment.bases.items() if topic.cohort in cohorts]
    norms, question = assessment.norms, assessment.question
    if not question.needs_prior(norms) or (norms.group == "auto" and not bases):
        return []
    return [leaning(norms.group, bases, "chances" if question.has_cut else "bands")]


def explanations(assessment: Assessment) -> Iterator[tuple[str, str]]:
    """A label and a paragraph for the inputs, and for each kind of figure."""
    norms, question, matching = assessment.norms, assessment.question, assessment.norms.matching
    inputs, tail = norms.about(), (1 - question.level) / 2
    if question.levels:
        inputs = (
            f'Scores come from the column "{norms.score}". The standard error of measurement (SEM) '
            f"{described(norms.sem or 0.0)}. {question.levels.about()}"
        )
    if question.cuts is not None:
        inputs += f" The cut {described(question.cuts)}."
    if matching.columns:
        inputs += f" Rows are {'ranked within' if matching.is_local else 'matched by'} {matching}."
    yield "Inputs", inputs
    if question.levels:
        yield from _about_levels(question).items()
        return
    yield "The band", _band(norms, question.level)
    yield from (("Regression", f"{_REGRESSION} {each}") for each in leaning_of(assessment))
    if not question.has_cut:
        return
    asked = _QUESTIONS["true" if norms.method == "sem" else norms.method][1]
    asked = asked.format(side="below" if question.below else "above", cut=question.the_cut)
    yield "The chance", f'It answers: "{asked}"' + (_LOCAL_CHANCE if matching.is_local else "")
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
    if Basis.ROSTER in assessment.bases.values():
        call += (
            " But where the chances lean on the roster's own scores, the side that a student "
            f"scored on is called if the other's chance is under {tail / SURER:.0%}."
        )
    yield "The call", call


def _about_levels(question: Question) -> dict[str, str]:
    return {
        "The band": f"It is the {question.level:.0%} band that publishers print: the score, less "
        f"and plus {half_width(question.level):.3g} SEM. It makes no allowance for regression to "
        "the mean.",
        "The chances": 'They answer: "Where is this student\'s true score?" Students who score far '
        "from the rest tend to be a little nearer to them than their scores say. So the chances "
        "lean on the scores of all who took the same test, alike in every school. Those are taken "
        f"to follow a normal curve under {FEWEST_FITTED} students, and from there their own shape "
        "is fitted. A list that stops sharply at some score is taken as a slice of a wider group.",
        "The call": f"It goes by {question.the_cut}. A student is likely on the side where they "
        f"scored if its chance is over {(1 + question.level) / 2:.0%}, and otherwise too close to "
        "call.",
        "True shares": "They are of these very students, and allow for measurement error alone. "
        "Each grade and subject is worked out from its own scores in this file, and then they are "
        "added up.",
    }


def accuracy_tables(assessment: Assessment) -> Iterator[doc.Block]:
    """Rogosa's hit-rate and retest tables if there is one test, as far as its own norms reach."""
    (cohort, *others), question = assessment.sitting.cohorts, assessment.question
    if others or question.levels or not isinstance(test := cohort.test, NormedTest):
        return
    hits = (
        "The chance that a student's reported percentile is within so many points of the "
        "percentile of their true score (Rogosa, 1999)."
    )
    if isinstance(assessment.norms.sem, str):
        hits += " The SEM at each score is the mean of the roster's."
    retests = (
        "The chance that the same student's percentiles from two sittings are within so many "
        "points of each other."
    )
    within = [f"Within {100 * tol:g} point{'' if tol == 0.01 else 's'}" for tol in _TOLERANCES]
    ranks = sorted(filter(test.covers_rank, {*_PERCENTILES, question.cut or 0.5}))
    if question.has_cut:
        yield doc.NEW_PAGE
    for title, about, chance in (
        ("Hit rate of this test", hits, test.hit_rate),
        ("Retest agreement of this test", retests, test.retest),
    ):
        rows = [[ordinal(p), *chance(p, np.array(_TOLERANCES))] for p in ranks]
        codes = [None, *[CHANCE_FORMAT] * len(_TOLERANCES)]
        yield from (doc.heading(title), doc.paragraph(about))
        yield doc.Figures(["True percentile", *within], rows, codes, header_lines=2)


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
        f"{level:.0%} of students with that percentile."
    )
