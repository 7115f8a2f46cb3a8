"""The sheet that answers the paper's questions for the user's own test: its inputs and answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from prxl.accuracy.inverses import POSITIVE_TOLERANCE
from prxl.core.domains import POSITIVE, PROPORTION
from prxl.core.errors import InputError, OutOfRangeError, UnreadableError
from prxl.output.style import ACCENT, MUTED, TINT
from prxl.udfs.arguments import read_cell
from prxl.udfs.declaration import Argument
from prxl.workbook.dialects import Formulas
from prxl.workbook.template.chart_parts import CHANCES, AxisScale, Chart, Side
from prxl.workbook.template.excel import AND, COUNTA, IF, ISNUMBER, MAX, ROUND
from prxl.workbook.template.expressions import (
    Area,
    Expr,
    Ref,
    Term,
    call,
    expression,
    filled_in,
    is_error,
)
from prxl.workbook.template.figures import (
    Figures,
    all_percentiles,
    plotted,
    scatter_chart,
    with_mark,
)
from prxl.workbook.template.listings import Axis, Curve, header, overflows, steps, sweep
from prxl.workbook.template.sheet import LEFT, Sheet
from prxl.workbook.template.variables import (
    PERCENTILE,
    RELIABILITY,
    STANDARD,
    TOLERANCE,
    Percentile,
    Variable,
    percentage,
    points,
)

ROWS = 500
_SEM = Variable("An SEM", POSITIVE, "General")
_FINDING = (
    "On {test}, a student who truly stands at the {percentile} is reported within {tol} of it "
    "{hit_rate} of the time."
)
_SENTENCES = (
    "If that student sat the test twice, the two percentiles would be within {tol} of each other "
    "{retest} of the time.",
    "{student} is reported above the {standard} {above_standard} of the time.",
    "This student and one who truly stands at the {other_percentile} are {order} {reversal} of the "
    "time.",
    "For the report to be within {tol} of the truth {target}% of the time, {need}.",
)
_TRUTH = "A student's true percentile is where they would rank if the test had no error. "
_NORMAL = "These figures assume normal scores, with the same error at every score (Rogosa, 1999)."
_OWN_NORMS = (
    "Figures that name a reliability assume normal scores (Rogosa, 1999). The rest are from the "
    "test's own norm table and standard errors of measurement."
)
_SENTENCE_LOOK: dict[str, Any] = {
    "font_size": 12,
    "valign": "vcenter",
    "align": "left",
    "indent": 1,
}
_AGREEMENTS = {"Report and truth": "HITRATE", "Two sittings": "RETEST"}
_RELIABILITIES = Axis(RELIABILITY, [*steps(0.5, 0.95, 0.025), 0.97, 0.98, 0.99, 0.995], fixed=True)
_RELIABILITY_SCALE = AxisScale({"min": 0.5, "max": 1, "major_unit": 0.1, "num_format": "0.0"})
Presets = Mapping[str, object]

# Each text's keyword, its label, and the most characters that fit its place on the brief.
_TEXTS = {"test_name": ("The test's name", 80), "office": ("Office", 80), "date": ("Date", 30)}

# Each input's keyword, what it is, its usual value, and the note beside it.
_INPUTS: dict[str, tuple[Variable, float | None, str]] = {
    "reliability": (RELIABILITY, 0.9, "From the test's technical manual."),
    "sem": (
        Variable("SEM", POSITIVE, "General"),
        None,
        "Optional. With an SD, the standard error replaces the reliability.",
    ),
    "sd": (
        Variable("SD of scores", POSITIVE, "General"),
        None,
        "Optional. The standard deviation in the norms, in the same score points.",
    ),
    "percentile": (
        Percentile("The student's true percentile"),
        0.5,
        "For the 50th percentile, write 0.5.",
    ),
    "tolerance": (
        Variable("Tolerance", POSITIVE_TOLERANCE),
        0.1,
        "How close counts as close. For 10 percentile points, write 0.1.",
    ),
    "standard": (STANDARD, 0.6, "A cut, as a percentile of the norms."),
    "other_percentile": (
        Percentile("Another student's true percentile"),
        0.75,
        "For the chance that the two are reported in the wrong order.",
    ),
    "target": (
        Variable("The chance that you want", PROPORTION),
        0.9,
        "For the reliability that it would take.",
    ),
}
_OPTIONAL = ("reliability", "sem", "sd")
_ANSWERS = {
    "hit_rate": ("Hit rate", "The report is within the tolerance of the truth."),
    "retest": ("Retest agreement", "Two sittings are within the tolerance of each other."),
    "above_standard": ("Above the standard", "The report is above the standard."),
    "reversal": ("Reversal", "The weaker student gets the higher percentile."),
    "reliability_needed": (
        "Reliability needed, for the hit rate",
        "The least that gives the chance that you want.",
    ),
    "retest_reliability_needed": ("Reliability needed, for a retest", "The same for two sittings."),
}
# Under the brief, with rows to spare.
_NORMS_ROW = 74
_BAD_NORMS = (
    "The norm table cannot be used. Its ranks must rise with its scores and reach both students' "
    "percentiles, and it needs SEMs in score points."
)


@dataclass(frozen=True)
class OwnNorms:
    """The three pasted columns, whether anything is in them, and whether it runs past them."""

    columns: list[Area]
    is_given: Ref
    is_too_long: Ref

    def answer(self, function: str, *terms: Term) -> Expr:
        """HITRATE, RETEST or REVERSAL, from the table."""
        return IF(self.is_too_long, "#N/A", call(f"TEST{function}", *terms, *self.columns))


def own_norms(sheet: Sheet, top: int) -> OwnNorms:
    """Lay the empty table out from the row `top` down."""
    resume, sheet.next_row = sheet.next_row, top
    sheet.heading("The test's own norm table (optional)")
    sheet.instruction(
        f"Paste the values of up to {ROWS} rows. Scores may be ranges such as 11-12. Ranks run "
        "from 0 to 100 or from 0 to 1, and may be <1 or >99. Give an SEM in score points beside "
        "every score, or one alone in the first row."
    )
    row = sheet.reserve(1).row
    header(sheet, row, LEFT, ["Score", "Rank", "SEM"])
    rows = range(row + 1, row + 1 + ROWS)
    # As text, a typed 11-12 does not become a date.
    scores, ranks = (
        [sheet.put(at, column, None, "input", num_format="@", align="right") for at in rows]
        for column in (LEFT, LEFT + 1)
    )
    sems = [sheet.enter(at, LEFT + 2, None) for at in rows]
    sheet.restrict(sems, _SEM, optional=True)
    whole = sheet.names["my_norm_table"] = sheet.area(scores[0], sems[-1])
    is_given, is_too_long = (
        sheet.put(row + offset, 0, test, num_format=";;;")
        for offset, test in enumerate(
            [IF(COUNTA(whole) > 0, 1, 0), IF(overflows(sheet, rows, LEFT, LEFT + 2), 1, 0)]
        )
    )
    sheet.next_row = resume
    return OwnNorms(
        [sheet.area(cells[0], cells[-1]) for cells in (scores, ranks, sems)], is_given, is_too_long
    )


@dataclass(frozen=True)
class MyTest:
    """The user's test: its reliability, and in the add-in edition any norm table."""

    rel: Ref
    norms: OwnNorms | None

    def either(self, by_reliability: Term, by_norms: Callable[[OwnNorms], Term]) -> Expr:
        if self.norms is None:
            return expression(by_reliability)
        return IF(self.norms.is_given, by_norms(self.norms), by_reliability)

    def chance(self, function: str, *terms: Term) -> Expr:
        """HITRATE, RETEST or REVERSAL, from the norm table if there is one."""
        return self.either(
            call(function, self.rel, *terms), lambda norms: norms.answer(function, *terms)
        )


def brief(figures: Figures, test: MyTest, cells: Mapping[str, Ref]) -> None:
    """`cells` has the sheet's inputs and answers, by name."""
    sheet = figures.sheet
    sheet.start_printing()
    _masthead(sheet, cells)
    words, across = _words(test, cells), len(sheet.widths)
    look: dict[str, Any] = {
        "font_size": 14,
        "bold": True,
        "bg_color": TINT,
        "align": "left",
        "valign": "vcenter",
        "indent": 1,
    }
    sheet.heights[sheet.next_row] = 66
    sheet.paragraph(filled_in(_FINDING, **words), font_color=ACCENT, **look)
    sheet.skip()
    for sentence in _SENTENCES:
        sheet.heights[sheet.next_row] = 42
        text = filled_in(sentence, **words)
        sheet.wrap(sheet.reserve(1).row, LEFT, text, "cell", columns=across, **_SENTENCE_LOOK)
    sheet.skip()
    for chart in _charts(figures.data, test, cells):
        figures.place(chart)
    sheet.heights[sheet.next_row] = 42
    sheet.paragraph(_TRUTH & test.either(_NORMAL, lambda _: _OWN_NORMS), "note")
    sheet.stop_printing()


def _masthead(sheet: Sheet, cells: Mapping[str, Ref]) -> None:
    name, office, date = cells["test_name"], cells["office"], cells["date"]
    across, top = len(sheet.widths), sheet.reserve(3).row
    sheet.heights |= {top: 36, top + 1: 26, top + 2: 26}
    title = IF(name.equals(""), "Our test", name)
    sheet.put(top, LEFT, title, "title", columns=across, shrink=True, align="left")
    sheet.put(top + 1, LEFT, "How accurate are its percentile ranks?", "heading", bold=False)
    by, on = (IF(cell.equals(""), "", cell) for cell in (office, date))
    sheet.put(top + 2, LEFT, by, columns=across - 3, font_color=MUTED, valign="top", align="left")
    # A date that was pasted, and not typed, is a number.
    look: dict[str, Any] = {
        "font_color": MUTED,
        "valign": "top",
        "align": "right",
        "num_format": "d mmmm yyyy",
    }
    sheet.put(top + 2, LEFT + across - 3, on, columns=3, **look)


def _words(test: MyTest, cells: Mapping[str, Ref]) -> dict[str, Expr]:
    tol, needed = points(cells["tolerance"]), cells["reliability_needed"]
    are_level = cells["percentile"].equals(cells["other_percentile"])
    would_need = "the test would need a reliability of about " & _reliability(needed)
    chances = "hit_rate", "retest", "above_standard", "reversal"
    percentiles = "percentile", "other_percentile", "standard"
    rel = _reliability(test.rel)
    return {
        **{name: percentage(cells[name]) for name in chances},
        **{name: PERCENTILE.describe(cells[name]) for name in percentiles},
        "test": test.either("a test with reliability " & rel, lambda _: "this test"),
        "student": test.either("The student", lambda _: "At reliability " & rel & ", the student"),
        "tol": tol & IF(tol.equals(1), " percentile point", " percentile points"),
        "order": IF(are_level, "level, and each is reported ahead", "reported in the wrong order"),
        "target": points(cells["target"]),
        "need": IF(needed < 0.0005, "any test would do", would_need),
    }


def _reliability(rel: Expr) -> Expr:
    """A reliability for a sentence, with the decimals that keep it from rounding to 1."""
    return ROUND(rel, IF(rel > 0.999, 6, 3))


def _charts(data: Sheet, test: MyTest, cells: Mapping[str, Ref]) -> list[Chart]:
    """Each varies one input, and marks the value that the user gave it."""
    rel, p, tol, standard = test.rel, cells["percentile"], cells["tolerance"], cells["standard"]
    within, student = TOLERANCE.describe(tol), PERCENTILE.describe(p)

    def marked(
        title: Term,
        x: Axis,
        curves: list[Curve],
        mark: tuple[Term, Term, Term],
        side: Side = "left",
    ) -> Chart:
        chart = scatter_chart(plotted(data, title, x, curves), "Chance", CHANCES)
        return with_mark(chart, data, *mark, side)

    def both(chance: Callable[[str, Ref], Term]) -> list[Curve]:
        return [(name, partial(chance, function)) for name, function in _AGREEMENTS.items()]

    hit_rate, above = cells["hit_rate"], cells["above_standard"]
    this_test = "This test: " & percentage(hit_rate)
    by_percentile = marked(
        within & ", at each percentile",
        all_percentiles(PERCENTILE),
        both(lambda function, each: test.chance(function, each, tol)),
        (this_test, p, hit_rate),
        "above",
    )
    by_tolerance = marked(
        "How close, at the " & student,
        sweep(TOLERANCE, expression(0), MAX(tol, 0.3), 16),
        both(lambda function, each: test.chance(function, p, each)),
        (this_test, tol, hit_rate),
    )
    by_reliability = marked(
        within & " at the " & student & ", by reliability",
        _RELIABILITIES,
        both(lambda function, each: call(function, each, p, tol)),
        ("This test", rel, call("HITRATE", rel, p, tol)),
    )
    against_standard = marked(
        "Above the " & STANDARD.describe(standard) & ", at reliability " & _reliability(rel),
        all_percentiles(PERCENTILE),
        [("Chance", lambda each: call("ABOVESTANDARD", rel, each, standard))],
        ("This test: " & percentage(above), p, above),
    )
    axes = [(RELIABILITY.label, _RELIABILITY_SCALE), by_reliability.axes[1]]
    return [by_percentile, by_tolerance, replace(by_reliability, axes=axes), against_standard]


def my_test(presets: Presets, data: Sheet, formulas: Formulas) -> Sheet:
    summary = "How accurate one test's percentile ranks are. Only the one-page brief below prints."
    if formulas == "addin":
        summary += f" To use the test's own norm table and SEMs, go to row {_NORMS_ROW + 2}."
    sheet = Sheet("My test", "My test", summary)
    sheet.heading("The test and the question")
    cells = {name: _text_input(sheet, name, presets.get(name)) for name in _TEXTS}
    cells |= {
        name: sheet.input(variable, value, note=_INPUTS[name][2], optional=name in _OPTIONAL)
        for name, (variable, value) in _starting_values(presets).items()
    }
    norms = own_norms(sheet, _NORMS_ROW) if formulas == "addin" else None
    sheet.heading("The answers")
    test = MyTest(_reliability_used(sheet, cells), norms)
    cells |= _answers(sheet, test, cells)
    sheet.names |= {f"my_{name}": cell for name, cell in cells.items()}
    warning_row = sheet.reserve(1).row
    if norms:
        _warn_of_bad(sheet, warning_row, norms, cells)
    brief(Figures(sheet, data), test, cells)
    return sheet


def _text_input(sheet: Sheet, name: str, preset: object) -> Ref:
    label, longest = _TEXTS[name]
    text = "" if preset is None else " ".join(str(preset).split())
    if len(text) > longest:
        raise OutOfRangeError(f"{label} has {len(text)} characters: shorten it to {longest}.")
    if not text.isprintable() or is_error(text):
        raise UnreadableError(f"{label} is {text!r}, which a worksheet cannot show: retype it.")
    row, column = sheet.labelled(label, 1)
    across = LEFT + len(sheet.widths) - column
    return sheet.put(row, column, text or None, "input", columns=across, num_format="@")


def _starting_values(presets: Presets) -> dict[str, tuple[Variable, float | None]]:
    values = {name: (variable, usual) for name, (variable, usual, _) in _INPUTS.items()}
    given = {
        name: read_cell(Argument(name, "", domain=values[name][0].domain), value)
        for name, value in presets.items()
        if name in _INPUTS and value is not None
    }
    if given.keys() & {"sem", "sd"}:
        if given.keys() & set(_OPTIONAL) != {"sem", "sd"}:
            raise InputError("Give either a reliability, or both an SEM and an SD.")
        if given["sem"] > given["sd"]:
            raise OutOfRangeError("sem is larger than sd: give both in the same score points.")
        values["reliability"] = RELIABILITY, None
    return values | {name: (values[name][0], value) for name, value in given.items()}


def _reliability_used(sheet: Sheet, cells: Mapping[str, Ref]) -> Ref:
    sem, sd = (_INPUTS[name][0].checked(cells[name]) for name in ("sem", "sd"))
    as_entered = (cells["sem"] & cells["sd"]).equals("")
    from_sem = IF(sem > sd, "#NUM!", 1 - sem / sd * (sem / sd))
    return sheet.result(
        "Reliability used",
        IF(as_entered, RELIABILITY.checked(cells["reliability"]), from_sem),
        "0.000",
        IF(as_entered, "As entered.", "From the SEM and the SD. Clear both to use a reliability."),
    )


def _answers(sheet: Sheet, test: MyTest, cells: Mapping[str, Ref]) -> dict[str, Ref]:
    p, tol, target = cells["percentile"], cells["tolerance"], cells["target"]
    calls = (
        test.chance("HITRATE", p, tol),
        test.chance("RETEST", p, tol),
        call("ABOVESTANDARD", test.rel, p, cells["standard"]),
        test.chance("REVERSAL", p, cells["other_percentile"]),
        call("HITRATEREL", p, tol, target),
        call("RETESTREL", p, tol, target),
    )
    return {"reliability_used": test.rel} | {
        name: sheet.result(label, answer, "0.000" if name.endswith("needed") else "0.0%", note)
        for (name, (label, note)), answer in zip(_ANSWERS.items(), calls, strict=True)
    }


def _warn_of_bad(sheet: Sheet, row: int, norms: OwnNorms, cells: Mapping[str, Ref]) -> None:
    is_usable = AND(ISNUMBER(cells["hit_rate"]), ISNUMBER(cells["reversal"]))
    too_long = f"The norm table runs past {norms.columns[0].rows} rows. Keep one row for each rank."
    fault = IF(norms.is_too_long, too_long, IF(is_usable, "", _BAD_NORMS))
    sheet.warn(row, IF(norms.is_given, fault, ""), lines=2)
