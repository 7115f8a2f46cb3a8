"""The sheet that answers the paper's questions for the user's own test: its inputs and answers."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from prxl.accuracy.inverses import POSITIVE_TOLERANCE
from prxl.core.domains import POSITIVE, PROPORTION
from prxl.core.errors import InputError, OutOfRangeError, UnreadableError
from prxl.output.style import ACCENT, MUTED, TINT
from prxl.udfs.arguments import read_cell
from prxl.udfs.declaration import Argument
from prxl.workbook.template.charts import Scale
from prxl.workbook.template.excel import AND, COUNTA, IF, ISNUMBER, MAX, ROUND
from prxl.workbook.template.expressions import (
    Call,
    Expr,
    Ref,
    Term,
    expression,
    filled_in,
    is_error,
)
from prxl.workbook.template.figures import ChartSheet, all_percentiles
from prxl.workbook.template.listings import Axis, Curve, steps, sweep
from prxl.workbook.template.sheet import LEFT, Formulas, Sheet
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
_SENTENCE_LOOK = {"font_size": 12, "valign": "vcenter", "align": "left", "indent": 1}
_FINDING_LOOK = _SENTENCE_LOOK | {"font_size": 14, "bold": True, "bg_color": TINT}
_BYLINE_LOOK = {"font_color": MUTED, "valign": "top"}
_AGREEMENTS = {"Report and truth": "HITRATE", "Two sittings": "RETEST"}
_RELIABILITIES = Axis(RELIABILITY, [*steps(0.5, 0.95, 0.025), 0.97, 0.98, 0.99, 0.995], fixed=True)
_RELIABILITY_SCALE = Scale("0.0", min=0.5, max=1, major_unit=0.1)
Presets = Mapping[str, object]

# Each text's keyword, its label, and the most characters that fit its place on the brief.
_TEXTS = {"test_name": ("The test's name", 80), "office": ("Office", 80), "date": ("Date", 30)}

_SEM, _SD = (Variable(name, POSITIVE, "General", optional=True) for name in ("SEM", "SD of scores"))
_RELIABILITY = replace(RELIABILITY, optional=True)
_STUDENT = Percentile("The student's true percentile")
_OTHER = Percentile("Another student's true percentile")
_TOLERANCE = Variable("Tolerance", POSITIVE_TOLERANCE)
_TARGET = Variable("The chance that you want", PROPORTION)
# Each input's keyword, what it is, its usual value, and the note beside it.
_INPUTS: dict[str, tuple[Variable, float | None, str]] = {
    "reliability": (_RELIABILITY, 0.9, "From the test's technical manual."),
    "sem": (_SEM, None, "Optional. With an SD, the standard error replaces the reliability."),
    "sd": (_SD, None, "Optional. The standard deviation in the norms, in the same score points."),
    "percentile": (_STUDENT, 0.5, "For the 50th percentile, write 0.5."),
    "tolerance": (
        _TOLERANCE,
        0.1,
        "How close counts as close. For 10 percentile points, write 0.1.",
    ),
    "standard": (STANDARD, 0.6, "A cut, as a percentile of the norms."),
    "other_percentile": (
        _OTHER,
        0.75,
        "For the chance that the two are reported in the wrong order.",
    ),
    "target": (_TARGET, 0.9, "For the reliability that it would take."),
}
# Each answer's name, its label, and the note beside it.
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


class _OwnNorms:
    """Columns for a pasted norm table, whether anything is in them, and whether it runs past."""

    def __init__(self, sheet: Sheet) -> None:
        resume, sheet.next_row = sheet.next_row, _NORMS_ROW
        sheet.heading("The test's own norm table (optional)")
        sheet.instruction(
            f"Paste the values of up to {ROWS} rows. Scores may be ranges such as 11-12. Ranks run "
            "from 0 to 100 or from 0 to 1, and may be <1 or >99. Give an SEM in score points "
            "beside every score, or one alone in the first row."
        )
        sheet.header(top := sheet.new_row(), LEFT, ["Score", "Rank", "SEM"])
        rows = sheet.list_rows(ROWS)
        for row, column in product(rows, (LEFT, LEFT + 1)):
            # As text, a typed 11-12 does not become a date.
            sheet.put(row, column, None, "input", num_format="@", align="right")
        sheet.paste_column(rows, LEFT + 2, replace(_SEM, label="An SEM"), [])
        self.columns = [sheet.block(rows, LEFT + at) for at in range(3)]
        whole = sheet.names["my_norm_table"] = sheet.block(rows, LEFT, 3)
        self.is_given = sheet.in_margin(top, IF(COUNTA(whole) > 0, 1, 0))
        self.is_too_long = sheet.in_margin(top + 1, IF(sheet.overflows(rows, LEFT, 3), 1, 0))
        sheet.next_row = resume

    def fault(self, is_usable: Expr) -> Expr:
        too_long = f"The norm table runs past {ROWS} rows. Keep one row for each rank."
        return IF(self.is_given, IF(self.is_too_long, too_long, IF(is_usable, "", _BAD_NORMS)), "")


class _Test(NamedTuple):
    """The sheet's inputs and answers by name, the reliability used, and any norm table."""

    cells: dict[str, Ref]
    rel: Ref
    norms: _OwnNorms | None

    def either(self, by_reliability: Term, by_norms: Term) -> Expr:
        if self.norms is None:
            return expression(by_reliability)
        return IF(self.norms.is_given, by_norms, by_reliability)

    def chance(self, function: str, *terms: Term) -> Expr:
        """HITRATE, RETEST or REVERSAL, from the norm table if there is one."""
        by_reliability = Call(function, self.rel, *terms)
        if self.norms is None:
            return by_reliability
        by_norms = Call(f"TEST{function}", *terms, *self.norms.columns)
        return self.either(by_reliability, IF(self.norms.is_too_long, "#N/A", by_norms))


def my_test(presets: Presets, data: Sheet, formulas: Formulas) -> Sheet:
    summary = "How accurate one test's percentile ranks are. Only the one-page brief below prints."
    if formulas == "addin":
        summary += f" To use the test's own norm table and SEMs, go to row {_NORMS_ROW + 2}."
    sheet = ChartSheet(data, "My test", summary)
    sheet.heading("The test and the question")
    cells = {name: _text_input(sheet, name, presets.get(name)) for name in _TEXTS}
    given = _read_presets(presets)
    for name, (variable, usual, note) in _INPUTS.items():
        cells[name] = sheet.input(variable, given.get(name, usual), note=note)
    norms = _OwnNorms(sheet) if formulas == "addin" else None
    sheet.heading("The answers")
    cells["reliability_used"] = _reliability_used(sheet, cells)
    test = _Test(cells, cells["reliability_used"], norms)
    for (name, (label, note)), answer in zip(_ANSWERS.items(), _answers(test), strict=True):
        cells[name] = sheet.result(label, answer, "0.000" if "needed" in name else "0.0%", note)
    sheet.names |= {f"my_{name}": cell for name, cell in cells.items()}
    warning_row = sheet.new_row()
    if norms:
        is_usable = AND(ISNUMBER(cells["hit_rate"]), ISNUMBER(cells["reversal"]))
        sheet.warn(warning_row, norms.fault(is_usable), lines=2)
    _brief(sheet, test)
    return sheet


def _text_input(sheet: Sheet, name: str, preset: object) -> Ref:
    label, longest = _TEXTS[name]
    text = "" if preset is None else " ".join(str(preset).split())
    if len(text) > longest:
        raise OutOfRangeError(f"{label} has {len(text)} characters: shorten it to {longest}.")
    if not text.isprintable() or is_error(text):
        raise UnreadableError(f"{label} is {text!r}, which a worksheet cannot show: retype it.")
    row, column = sheet.labelled(label)
    across = LEFT + len(sheet.widths) - column
    return sheet.put(row, column, text or None, "input", columns=across, num_format="@")


def _read_presets(presets: Presets) -> Mapping[str, float | None]:
    given = {
        name: read_cell(Argument(name, "", domain=_INPUTS[name][0].domain), value)
        for name, value in presets.items()
        if name in _INPUTS and value is not None
    }
    if given.keys().isdisjoint({"sem", "sd"}):
        return given
    if given.keys() & {"reliability", "sem", "sd"} != {"sem", "sd"}:
        raise InputError("Give either a reliability, or both an SEM and an SD.")
    if given["sem"] > given["sd"]:
        raise OutOfRangeError("sem is larger than sd: give both in the same score points.")
    return given | {"reliability": None}


def _reliability_used(sheet: Sheet, cells: Mapping[str, Ref]) -> Ref:
    sem, sd = _SEM.checked(cells["sem"]), _SD.checked(cells["sd"])
    as_entered = (cells["sem"] & cells["sd"]).equals("")
    from_sem = IF(sem > sd, "#NUM!", 1 - sem / sd * (sem / sd))
    used = IF(as_entered, RELIABILITY.checked(cells["reliability"]), from_sem)
    whence = "From the SEM and the SD. Clear both to use a reliability."
    return sheet.result("Reliability used", used, "0.000", IF(as_entered, "As entered.", whence))


def _answers(test: _Test) -> list[Expr]:
    p, tol, target = (test.cells[name] for name in ("percentile", "tolerance", "target"))
    return [
        test.chance("HITRATE", p, tol),
        test.chance("RETEST", p, tol),
        Call("ABOVESTANDARD", test.rel, p, test.cells["standard"]),
        test.chance("REVERSAL", p, test.cells["other_percentile"]),
        Call("HITRATEREL", p, tol, target),
        Call("RETESTREL", p, tol, target),
    ]


def _brief(sheet: ChartSheet, test: _Test) -> None:
    """The one page that prints."""
    sheet.first_printed, across, words = sheet.next_row, len(sheet.widths), _words(test)
    name, office, date = (test.cells[name] for name in _TEXTS)
    title = IF(name.equals(""), "Our test", name)
    sheet.put(sheet.new_row(36), LEFT, title, "title", columns=across, shrink=True, align="left")
    subtitle = "How accurate are its percentile ranks?"
    sheet.put(sheet.new_row(26), LEFT, subtitle, "heading", bold=False)
    by, on = (IF(cell.equals(""), "", cell) for cell in (office, date))
    sheet.put(row := sheet.new_row(26), LEFT, by, columns=across - 3, align="left", **_BYLINE_LOOK)
    # A date that was pasted, and not typed, is a number.
    look = _BYLINE_LOOK | {"align": "right", "num_format": "d mmmm yyyy"}
    sheet.put(row, LEFT + across - 3, on, columns=3, **look)
    sheet.heights[sheet.next_row] = 66
    sheet.paragraph(filled_in(_FINDING, **words), "paragraph", font_color=ACCENT, **_FINDING_LOOK)
    sheet.skip()
    for sentence in _SENTENCES:
        text = filled_in(sentence, **words)
        sheet.wrap(sheet.new_row(42), LEFT, text, "cell", columns=across, **_SENTENCE_LOOK)
    sheet.skip()
    _charts(sheet, test)
    sheet.heights[sheet.next_row] = 42
    sheet.paragraph(_TRUTH & test.either(_NORMAL, _OWN_NORMS), "note")
    sheet.stop_printing()


def _words(test: _Test) -> dict[str, Expr]:
    cells = test.cells
    tol, needed = points(cells["tolerance"]), cells["reliability_needed"]
    are_level = cells["percentile"].equals(cells["other_percentile"])
    would_need = "the test would need a reliability of about " & _reliability(needed)
    chances = "hit_rate", "retest", "above_standard", "reversal"
    percentiles = "percentile", "other_percentile", "standard"
    rel = _reliability(test.rel)
    return {
        **{name: percentage(cells[name]) for name in chances},
        **{name: PERCENTILE.describe(cells[name]) for name in percentiles},
        "test": test.either("a test with reliability " & rel, "this test"),
        "student": test.either("The student", "At reliability " & rel & ", the student"),
        "tol": tol & IF(tol.equals(1), " percentile point", " percentile points"),
        "order": IF(are_level, "level, and each is reported ahead", "reported in the wrong order"),
        "target": points(cells["target"]),
        "need": IF(needed < 0.0005, "any test would do", would_need),
    }


def _reliability(rel: Expr) -> Expr:
    """A reliability for a sentence, with the decimals that keep it from rounding to 1."""
    return ROUND(rel, IF(rel > 0.999, 6, 3))


def _charts(sheet: ChartSheet, test: _Test) -> None:
    """Each varies one input, and marks the value that the user gave it."""
    cells, rel = test.cells, test.rel
    p, tol, standard = cells["percentile"], cells["tolerance"], cells["standard"]
    hit_rate, above = cells["hit_rate"], cells["above_standard"]
    within, student = TOLERANCE.describe(tol), PERCENTILE.describe(p)
    this_test, percentiles = "This test: " & percentage(hit_rate), all_percentiles(PERCENTILE)

    def both(chance: Callable[[str, Ref], Expr]) -> list[Curve]:
        return [(name, partial(chance, function)) for name, function in _AGREEMENTS.items()]

    curves = both(lambda function, each: test.chance(function, each, tol))
    chart = sheet.scatter(within & ", at each percentile", percentiles, curves, "Chance")
    sheet.place(sheet.marked(chart, this_test, p, hit_rate, "above"))

    tolerances = sweep(TOLERANCE, expression(0), MAX(tol, 0.3), 16)
    curves = both(lambda function, each: test.chance(function, p, each))
    chart = sheet.scatter("How close, at the " & student, tolerances, curves, "Chance")
    sheet.place(sheet.marked(chart, this_test, tol, hit_rate))

    title = within & " at the " & student & ", by reliability"
    curves = both(lambda function, each: Call(function, each, p, tol))
    chart = sheet.scatter(title, _RELIABILITIES, curves, "Chance", across=_RELIABILITY_SCALE)
    sheet.place(sheet.marked(chart, "This test", rel, Call("HITRATE", rel, p, tol)))

    title = "Above the " & STANDARD.describe(standard) & ", at reliability " & _reliability(rel)
    curves = [("Chance", lambda each: Call("ABOVESTANDARD", rel, each, standard))]
    chart = sheet.scatter(title, percentiles, curves, "Chance")
    sheet.place(sheet.marked(chart, "This test: " & percentage(above), p, above))
