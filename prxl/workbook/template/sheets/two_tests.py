"""Two tests: selecting on both, on either, or on their mean, side by side."""

from collections.abc import Callable
from functools import partial

from prxl.core.domains import CLOSED_PROPORTION
from prxl.decisions.battery import CORRELATION, SOME_RELIABILITY
from prxl.output.style import CHANCE_FORMAT, PALETTE
from prxl.workbook.template.charts import CHANCES, NUMBERS, RANK_FORMAT, Chart, Scale, Series
from prxl.workbook.template.excel import ABS, IF, IFERROR, SQRT
from prxl.workbook.template.expressions import Area, Call, Expr, Ref, Term, expression, filled_in
from prxl.workbook.template.figures import ChartSheet
from prxl.workbook.template.listings import Axis, Grid, Listing, steps
from prxl.workbook.template.sheet import Sheet
from prxl.workbook.template.variables import CUT, Percentile, Variable, percentage

_RELIABILITY = Variable("Reliability", SOME_RELIABILITY)
_CORRELATION = Variable("Correlation", CORRELATION)
_FIRST = Percentile("Reported percentile on the first test")
_RULES = {"and": "AND", "or": "OR", "mean": "Mean"}
# Each rule's cuts span about the same shares of students.
_CUTS_DRAWN = {
    "and": (0.6, 0.7, 0.8, 0.9, 0.95),
    "or": (0.85, 0.9, 0.95, 0.98, 0.99),
    "mean": (0.75, 0.8, 0.9, 0.95, 0.98),
}
_RESULTS = {
    "selected": ("Selected", "The share who meet the rule as reported."),
    "qualified": ("Truly qualify", "The share whose true percentiles meet it."),
    "sensitivity": ("Found", "Of those who truly qualify, the share selected."),
    "wronglyselected": ("Wrongly selected", "Of those selected, the share who do not qualify."),
}
_SHARE_SELECTED = Scale("0%", min=0, max=0.25, major_unit=0.05)
_UPPER_HALF = Scale(RANK_FORMAT, factor=100, min=50, max=100, major_unit=10)
_FINDING = (
    "Of the students who truly meet each rule, AND finds {and}, OR finds {or} and the mean finds "
    "{mean}. The rules fill different numbers of places, so the first chart compares them at the "
    "same intake."
)
_SCREENING = (
    "In two stages: the share found by the first test, if only those who pass a screener sit it"
)
_VALIDITY = (
    "Validity is the correlation of the screener, or of teachers' nominations, with that test. "
    "Above the square root of the test's reliability it is impossible, and gives an error."
)
_VALIDITIES = Axis(Variable("Validity", CLOSED_PROPORTION), steps(0.4, 0.8, 0.1))
_SCREEN_CUT = Percentile("Percentile needed on the screener")
_IMPOSSIBLE = "These reliabilities make that correlation impossible. Give it as observed."


def two_tests(data: Sheet) -> Sheet:
    sheet = ChartSheet(
        data,
        "Two tests",
        "A programme may ask for the cut on both tests (AND), on either (OR), or on their mean. "
        "How many deserving students does each rule find?",
    )
    sheet.skip()
    rels = sheet.inputs(_RELIABILITY, [0.9, 0.9], "Reliability of each test")
    r = sheet.input(_CORRELATION, 0.6, note="As observed, with no correction for attenuation.")
    cuts = sheet.inputs(CUT, [0.9, 0.9], "Cut on each test", "For the 90th percentile, write 0.9.")
    mean_cut = sheet.input(CUT, 0.9, "Cut on the mean", "A percentile among all students' means.")
    student = sheet.inputs(Percentile("Percentile"), [0.92, 0.88], "One student's two percentiles")
    too_high = IFERROR(ABS(r) - SQRT(rels[0] * rels[1]) > 1e-9, False)
    sheet.warn(sheet.new_row(), IF(too_high, _IMPOSSIBLE, ""))
    tests, rule_cuts = (sheet.area(*rels), r), dict.fromkeys(_RULES, expression(sheet.area(*cuts)))
    rule_cuts["mean"] = mean_cut
    accuracy = partial(Call, "RULEACCURACY", *tests)

    def chance(rule: str, observed: Area) -> Expr:
        return Call("RULECHANCE", *tests, observed, rule_cuts[rule], rule)

    sheet.header(*sheet.labelled("", len(_RULES)), list(_RULES.values()))
    rows = {}
    for result, (label, note) in _RESULTS.items():
        shares = [accuracy(cut, rule, result) for rule, cut in rule_cuts.items()]
        rows[result] = sheet.results(label, shares, "0.0%", note)
    chances = [chance(rule, sheet.area(*student)) for rule in _RULES]
    sheet.results(
        "The one student", chances, CHANCE_FORMAT, "The chance that this one truly qualifies."
    )
    sheet.skip()
    found = dict(zip(_RULES, map(percentage, rows["sensitivity"]), strict=True))
    sheet.paragraph(filled_in(_FINDING, **found), bold=True)
    sheet.skip()
    sheet.place(_at_each_intake(sheet, accuracy))
    sheet.place(_by_first_score(sheet, chance, student[1]))
    sheet.skip()
    screen_cuts = Axis(_SCREEN_CUT, [0.25, *steps(0.5, 0.95, 0.05)])
    screened = partial(Call, "SCREENACCURACY", rels[0], cuts[0])
    Grid(sheet, _SCREENING, _VALIDITIES, screen_cuts, screened)
    sheet.paragraph(_VALIDITY, "note")
    return sheet


def _at_each_intake(sheet: ChartSheet, accuracy: Callable[[Ref, str, str], Expr]) -> Chart:
    def shares(rule: str, result: str, cuts: Ref) -> list[Term]:
        # RULEACCURACY would take a column of cuts as a cut for each test, so each has its own call.
        cells = (sheet.data.cell(row, cuts.column).fixing(column=True) for row in cuts.rows)
        return [accuracy(cut, rule, result) for cut in cells]

    title, series = sheet.data.paragraph("Students found, for the number of places", bold=True), []
    for (rule, name), colour in zip(_RULES.items(), PALETTE, strict=False):
        selected, found = partial(shares, rule, "selected"), partial(shares, rule, "sensitivity")
        cuts = Axis(CUT, _CUTS_DRAWN[rule], fixed=True)
        table = Listing(sheet.data, name, cuts, [("Selected", selected), (name, found)], NUMBERS)
        series.append(Series(table.headings[1], table.columns[0], table.columns[1], colour))
    axes = ("Share of students selected", _SHARE_SELECTED), ("Share found", CHANCES)
    return Chart("scatter", title, series, axes)


def _by_first_score(sheet: ChartSheet, chance: Callable[[str, Area], Expr], second: Ref) -> Chart:
    firsts = Axis(_FIRST, [0.5, 0.6, *steps(0.7, 0.9, 0.05), 0.925, 0.95, 0.97, 0.99], fixed=True)
    data, seconds = sheet.data, [CUT.checked(second)] * len(firsts.values)
    pairs = Listing(data, "The two percentiles", firsts, [("Second", seconds)])
    rows = [data.area(cell, data.cell(cell.row, pairs.left)) for cell in pairs.rows.cells]
    curves = [(name, [chance(rule, row) for row in rows]) for rule, name in _RULES.items()]
    title = "A student at the " & CUT.ordinal(second) & " on the second test"
    return sheet.scatter(title, firsts, curves, "Chance of qualifying", across=_UPPER_HALF)
