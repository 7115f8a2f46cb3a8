"""Exhibits IIIA and IIIB: comparing the reports of two students."""

from collections.abc import Sequence

from prxl.core import domains
from prxl.workbook.template.charts import SMALL_CHANCES
from prxl.workbook.template.excel import MAX, MIN, ROUND
from prxl.workbook.template.expressions import Call, Expr, Ref
from prxl.workbook.template.figures import ChartSheet, family
from prxl.workbook.template.listings import Axis, Curve, Grid, Listing, Quantity, steps, sweep
from prxl.workbook.template.sheet import CHART_ROWS, Sheet
from prxl.workbook.template.sheets.exhibits import HIGHER_RELIABILITIES, RELIABILITIES, exhibit
from prxl.workbook.template.variables import PERCENTILE, RELIABILITY, Distance, Percentile, Variable

_REVERSAL = "Chance of reversal"
_FIRST = Percentile("Student 1's true percentile")
_SECOND = Percentile("Student 2's true percentile")
_GAP = Distance("The gap", domains.PROPORTION)
_BOUND = Distance("Bound", domains.BOUND, axis_title="The bound, in percentile points")
_PAIR = "True percentiles of students 1 and 2"
# A heading and its inputs stay on the page of the block that follows them.
_SECTION_ROWS = CHART_ROWS + 4


def reversals(data: Sheet) -> Sheet:
    sheet = exhibit(
        data,
        "IIIA",
        "Two students in the wrong order",
        "The chance of a reversal: that the weaker of two students is reported at the higher "
        "percentile.",
    )
    error: Curve = "1 \N{MINUS SIGN} reliability", lambda rel: RELIABILITY.checked(rel, 1 - rel)
    _scenario(sheet, 1, (0.5, 0.75), [error])
    _scenario(sheet, 2, (0.75, 0.9), [])

    sheet.heading("Scenarios 3 to 5: students a fixed distance apart", with_next=_SECTION_ROWS)
    gaps = sheet.inputs(_GAP, [0.2, 0.3, 0.1], "The gap in Tables IIIA3, 4 and 5")
    rel = sheet.input(RELIABILITY, 0.9, "Reliability in Figure IIIA3")
    sheet.skip()
    table = _fixed_gap(sheet, 3, gaps[0], last=0.7)
    _fixed_gap(sheet, 4, gaps[1], last=0.6)
    _fixed_gap(sheet, 5, gaps[2], last=0.8)
    title = "Figure IIIA3. " & _apart(gaps[0]) & ", reliability " & RELIABILITY.checked(rel)
    curve: Curve = _REVERSAL, lambda p: _with_gap(gaps[0])(rel, p)
    sheet.curves(title, table.columns.swept(13), [curve], _REVERSAL, SMALL_CHANCES)

    for number, p in ((4, 0.5), (6, 0.65), (8, 0.25)):
        _against_several(sheet, number, p)
    return sheet


def differences(data: Sheet) -> Sheet:
    sheet = exhibit(
        data,
        "IIIB",
        "The difference between two students' reports",
        "The chance that student 1's reported percentile minus student 2's is at most a bound.",
    )
    _difference_grid(sheet, 1, (0.75, 0.5), steps(-0.15, 0.35, 0.05))

    first, second = sheet.inputs(PERCENTILE, (0.5, 0.6), _PAIR)
    rel = sheet.input(RELIABILITY, 0.85)
    title = _minus(first, second) & ", reliability " & RELIABILITY.checked(rel)
    caption = "Table IIIB2. " & title
    column: Curve = "Chance", lambda bound: Call("COMPARE2", rel, first, second, bound)
    table = Listing(sheet, caption, Axis(_BOUND, steps(-0.25, 0.25, 0.05)), [column])
    # Fourteen steps put a label at each end and in the middle.
    sheet.curves(title, table.rows.swept(15), [column], "Chance of at most the bound")

    _difference_grid(sheet, 3, (0.9, 0.75), steps(-0.1, 0.35, 0.05))
    return sheet


def _scenario(
    sheet: ChartSheet, number: int, pair: Sequence[float], beside: Sequence[Curve]
) -> None:
    sheet.heading(f"Scenario {number}: two particular students", with_next=_SECTION_ROWS)
    first, second = sheet.inputs(PERCENTILE, pair, _PAIR)
    sheet.skip()
    who = "Reversal of the " & _FIRST.ordinal(first) & " and the " & _SECOND.describe(second)

    def chance(rel: Ref) -> Expr:
        return Call("REVERSAL", rel, first, second)

    caption = f"Table IIIA{number}. " & who
    table = Listing(sheet, caption, HIGHER_RELIABILITIES, [("Chance", chance)])
    title, curves = f"Figure IIIA{number}. " & who, [(_REVERSAL, chance), *beside]
    sheet.curves(title, table.rows.swept(), curves, _REVERSAL, SMALL_CHANCES, ordered=False)


def _apart(gap: Ref) -> Expr:
    return "Reversal " & _GAP.in_points(gap) & " apart"


def _with_gap(gap: Ref) -> Quantity:
    # Rounding keeps a sum that should be 1, and so an error, from coming out just below it.
    return lambda rel, p: Call("REVERSAL", rel, p, _GAP.checked(gap, ROUND(p + gap, 10)))


def _fixed_gap(sheet: Sheet, number: int, gap: Ref, last: float) -> Grid:
    caption, lower = f"Table IIIA{number}. " & _apart(gap), Axis(_FIRST, steps(0.1, last, 0.1))
    return Grid(sheet, caption, RELIABILITIES, lower, _with_gap(gap))


def _against_several(sheet: ChartSheet, number: int, p: float) -> None:
    """A pair of figures: by reliability for each student 2, and by student 2 for each test."""
    heading = f"One student against several: Figures IIIA{number} and {number + 1}"
    sheet.heading(heading, with_next=_SECTION_ROWS)
    first = sheet.input(_FIRST, p)
    seconds = sheet.inputs(_SECOND, steps(p + 0.1, p + 0.3, 0.05))
    tests = sheet.inputs(RELIABILITY, steps(0.75, 0.95, 0.05))
    sheet.skip()

    def over(variable: Variable, cells: Sequence[Ref]) -> Axis:
        return sweep(variable, MIN(sheet.area(*cells)), MAX(sheet.area(*cells)), 9)

    def measure(rel: Ref, second: Ref) -> Expr:
        return Call("REVERSAL", rel, first, second)

    who = "Reversal with student 1 at the " & _FIRST.describe(first)
    curves = family(PERCENTILE, seconds, measure)
    title = f"Figure IIIA{number}. " & who
    sheet.curves(title, over(RELIABILITY, tests), curves, _REVERSAL, SMALL_CHANCES)
    curves = family(RELIABILITY, tests, lambda second, rel: measure(rel, second))
    title = f"Figure IIIA{number + 1}. " & who
    sheet.curves(title, over(_SECOND, seconds), curves, _REVERSAL, SMALL_CHANCES)


def _minus(first: Ref, second: Ref) -> Expr:
    return "The " & _FIRST.ordinal(first) & " minus the " & _SECOND.describe(second)


def _difference_grid(
    sheet: Sheet, number: int, pair: Sequence[float], bounds: Sequence[float]
) -> None:
    first, second = sheet.inputs(PERCENTILE, pair, _PAIR)
    caption = f"Table IIIB{number}. " & _minus(first, second) & ": the chance of at most the bound"

    def chance(rel: Ref, bound: Ref) -> Expr:
        return Call("COMPARE2", rel, first, second, bound)

    Grid(sheet, caption, RELIABILITIES, Axis(_BOUND, bounds), chance)
