"""Rogosa's exhibits for one student: hit rates (IA to IE), standards (IF to IH), retests (II)."""

from collections.abc import Sequence
from functools import partial

from prxl.workbook.template.expressions import Call, Expr, Ref, join
from prxl.workbook.template.figures import ChartSheet, family
from prxl.workbook.template.listings import Axis, Curve, Grid, Quantity, steps, sweep
from prxl.workbook.template.sheet import GRID, Sheet, table_widths
from prxl.workbook.template.variables import (
    CHANCE,
    PERCENTILE,
    RELIABILITY,
    STANDARD,
    TOLERANCE,
    Variable,
)

RELIABILITIES = Axis(RELIABILITY, steps(0.7, 0.95, 0.025))
HIGHER_RELIABILITIES = Axis(RELIABILITY, steps(0.75, 0.95, 0.025))
_TOLERANCES = Axis(TOLERANCE, steps(0.025, 0.25, 0.025))
_UPPER_PERCENTILES = steps(0.5, 0.9, 0.1)
_RETEST_TOLERANCES = Axis(TOLERANCE, (0.05, 0.075, 0.1, 0.15, 0.2, 0.25))
_RETEST_WIDTHS = table_widths(1 + len(_RETEST_TOLERANCES.values), tables=2)
_CONTOUR_LEVELS = (0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9)
_HIT_RATE, _AGREEMENT = "Hit rate", "Chance that two sittings agree"
_MOST_CURVES = 8


def exhibit(
    data: Sheet, number: str, title: str, summary: str, widths: Sequence[int] = GRID
) -> ChartSheet:
    sheet = ChartSheet(data, f"Exhibit {number}", summary, widths, f"Exhibit {number}. {title}")
    sheet.subject = title
    sheet.skip()
    return sheet


def student(sheet: Sheet, p: float) -> Ref:
    label = "The student's true percentile"
    return sheet.input(PERCENTILE, p, label, "For the 75th percentile, write 0.75.")


def contour_levels(sheet: Sheet) -> list[Ref]:
    return sheet.inputs(CHANCE, _CONTOUR_LEVELS, "Chances drawn as contours")


def _span(sheet: Sheet, variable: Variable, first: float, last: float) -> Axis:
    """Inputs for the two ends of a chart's axis, and even steps between them."""
    low, high = sheet.inputs(variable, [first, last], f"{variable.label} axis, from and to")
    return sweep(variable, variable.checked(low), variable.checked(high), 11)


def at_percentile(function: str, p: Expr) -> Quantity:
    """HITRATE or RETEST, by reliability and tolerance, for one student."""
    return lambda rel, tol: Call(function, rel, p, tol)


def _by_tolerance(function: str, rel: Expr, percentiles: Sequence[Ref]) -> list[Curve]:
    """HITRATE or RETEST by tolerance, for one test, with a curve for each student."""
    return family(PERCENTILE, percentiles, lambda tol, p: Call(function, rel, p, tol))


def _by_reliability(tol: Expr, percentiles: Sequence[Ref]) -> list[Curve]:
    return family(PERCENTILE, percentiles, lambda rel, p: Call("HITRATE", rel, p, tol))


def hit_rate(number: str, p: float, data: Sheet) -> Sheet:
    sheet = exhibit(
        data,
        number,
        "Hit rate for one student",
        "The chance that a student's reported percentile is within a tolerance of their true one.",
    )
    percentile, levels = student(sheet, p), contour_levels(sheet)
    sheet.skip()
    measure = at_percentile("HITRATE", percentile)
    who = "at the " & PERCENTILE.describe(percentile)
    sheet.subject = "Hit rate " & who
    table = Grid(sheet, f"Table {number}1. " & sheet.subject, RELIABILITIES, _TOLERANCES, measure)
    _three_views(sheet, who, table, measure, levels, 6)
    return sheet


def hit_rates_across(data: Sheet) -> Sheet:
    sheet = exhibit(
        data,
        "IC",
        "Hit rate across percentiles",
        "Students far from the middle are ranked more accurately. The 20th percentile behaves as "
        "the 80th does.",
    )
    percentiles = sheet.inputs(PERCENTILE, _UPPER_PERCENTILES, "True percentiles, a curve for each")
    reliabilities = sheet.inputs(RELIABILITY, [0.9, 0.85, 0.8], "Reliability in each frame of IC1")
    tolerances = sheet.inputs(TOLERANCE, steps(0.05, 0.2, 0.05), "Tolerance in each frame of IC2")
    tol_axis = _span(sheet, TOLERANCE, 0, 0.25)
    rel_axis = _span(sheet, RELIABILITY, 0.7, 0.95)
    sheet.skip()
    for frame, rel in zip("abc", reliabilities, strict=True):
        title = f"Figure IC1{frame}. Hit rate at reliability " & RELIABILITY.checked(rel)
        sheet.curves(title, tol_axis, _by_tolerance("HITRATE", rel, percentiles), _HIT_RATE)
    sheet.new_page()
    for frame, tol in zip("abcd", tolerances, strict=True):
        title = f"Figure IC2{frame}. Hit rate within " & TOLERANCE.in_points(tol)
        sheet.curves(title, rel_axis, _by_reliability(tol, percentiles), _HIT_RATE)
    return sheet


def four_students(data: Sheet) -> Sheet:
    sheet = exhibit(
        data,
        "ID",
        "Hit rate for four more students",
        "The table and the contours of Exhibit IA at four other percentiles. The first table's "
        "edges serve all four.",
    )
    percentiles = sheet.inputs(PERCENTILE, _UPPER_PERCENTILES[1:], "The students' true percentiles")
    levels = contour_levels(sheet)
    sheet.skip()

    def table(frame: str, p: Ref, rows: Axis, columns: Axis) -> Grid:
        caption = f"Table ID1{frame}. Hit rate at the " & PERCENTILE.describe(p)
        return Grid(sheet, caption, rows, columns, at_percentile("HITRATE", p))

    first = table("a", percentiles[0], RELIABILITIES, _TOLERANCES)
    # The paper leaves out the two widest tolerances for the two highest students.
    for frame, p, width in zip("bcd", percentiles[1:], (10, 8, 8), strict=True):
        table(frame, p, first.rows.repeated(), first.columns.repeated(width))
    reliabilities, top = first.rows.swept(), percentiles[-1]
    title = "Figure ID1. Hit rate at the " & PERCENTILE.describe(top)
    curves = family(TOLERANCE, first.columns.cells[:4], at_percentile("HITRATE", top))
    sheet.curves(title, reliabilities, curves, _HIT_RATE)
    sheet.new_page()
    for frame, p in zip("abcd", percentiles, strict=True):
        title = f"Figure ID2{frame}. Hit-rate contours at the " & PERCENTILE.describe(p)
        sheet.contours(title, reliabilities, levels, at_percentile("HITRATE", p))
    return sheet


def random_student(data: Sheet) -> Sheet:
    sheet = exhibit(
        data,
        "IE",
        "Hit rate for a student drawn at random",
        "The hit rate averaged over all true percentiles: the share of all reports that are within "
        "the tolerance.",
    )
    levels = contour_levels(sheet)
    sheet.skip()
    measure = partial(Call, "HITRATEAVG")
    who, tolerances = "over all percentiles", Axis(TOLERANCE, _TOLERANCES.values[:8])
    caption = f"Table IE1. Hit rate {who}"
    table = Grid(sheet, caption, HIGHER_RELIABILITIES, tolerances, measure)
    _three_views(sheet, who, table, measure, levels, 8)
    return sheet


def _three_views(
    sheet: ChartSheet,
    who: Expr | str,
    table: Grid,
    measure: Quantity,
    levels: list[Ref],
    count: int,
) -> None:
    """A table as a surface, as curves for its first `count` tolerances, and as contours."""
    figure, reliabilities = sheet.name.replace("Exhibit", "Figure"), table.rows.swept()
    curves = family(TOLERANCE, table.columns.cells[:count], measure)
    sheet.surface(join(f"{figure}1. Hit rate ", who), table, _HIT_RATE)
    sheet.curves(join(f"{figure}2. Hit rate ", who), reliabilities, curves, _HIT_RATE)
    sheet.contours(join(f"{figure}3. Hit-rate contours ", who), reliabilities, levels, measure)


def against_standard(number: str, cut: float, percentiles: Sequence[float], data: Sheet) -> Sheet:
    sheet = exhibit(
        data,
        number,
        "A student against a standard",
        "The chance that a student is reported above a standard, which is set at a percentile of "
        "the published norms.",
        table_widths(1 + len(percentiles)),
    )
    standard = sheet.input(STANDARD, cut, "The standard", "For the 90th percentile, write 0.9.")
    sheet.skip()

    def measure(rel: Ref, p: Ref) -> Expr:
        return Call("ABOVESTANDARD", rel, p, standard)

    sheet.subject = subject = "Chance of a report above the " & STANDARD.describe(standard)
    columns = Axis(PERCENTILE, percentiles)
    table = Grid(sheet, f"Table {number}1. " & subject, HIGHER_RELIABILITIES, columns, measure)
    cells, title = table.columns.cells, f"Figure {number}1. " & subject
    if len(cells) <= _MOST_CURVES:
        curves = family(PERCENTILE, cells, measure)
    else:
        curves = [curve for cell in cells[::2] for curve in family(PERCENTILE, [cell], measure)]
    sheet.curves(title, table.rows.swept(), curves, "Chance above the standard")
    return sheet


def retest(number: str, p: float, data: Sheet) -> Sheet:
    sheet = exhibit(
        data,
        number,
        "Retest agreement for one student",
        "The chance that two sittings by one student give percentiles within a tolerance of each "
        "other.",
        _RETEST_WIDTHS,
    )
    percentile, levels = student(sheet, p), contour_levels(sheet)
    tolerances = sheet.inputs(TOLERANCE, steps(0.025, 0.15, 0.025), "Tolerances drawn as curves")
    sheet.skip()
    reliabilities = _retest_table(sheet, f"{number}1", percentile).rows.swept()
    measure, who = at_percentile("RETEST", percentile), PERCENTILE.describe(percentile)
    sheet.subject = "Retest agreement at the " & who
    curves = family(TOLERANCE, tolerances, measure)
    sheet.curves(f"Figure {number}1. " & sheet.subject, reliabilities, curves, _AGREEMENT)
    title = f"Figure {number}2. Retest contours at the " & who
    sheet.contours(title, reliabilities, levels, measure)
    return sheet


def retests_across(data: Sheet) -> Sheet:
    sheet = exhibit(
        data,
        "IIC",
        "Retest agreement across percentiles",
        "Two sittings agree least often for a student in the middle. The 10th percentile behaves "
        "as the 90th does.",
        _RETEST_WIDTHS,
    )
    students = sheet.inputs(PERCENTILE, [0.6, 0.9], "True percentile in each table")
    rel = sheet.input(RELIABILITY, 0.9, "Reliability in the figure")
    percentiles = sheet.inputs(PERCENTILE, _UPPER_PERCENTILES, "True percentiles, a curve for each")
    tolerances = _span(sheet, TOLERANCE, 0, 0.25)
    sheet.skip()
    for number, p in zip(("IIC1", "IIC2"), students, strict=True):
        _retest_table(sheet, number, p)
    title = "Figure IIC1. Retest agreement at reliability " & RELIABILITY.checked(rel)
    sheet.curves(title, tolerances, _by_tolerance("RETEST", rel, percentiles), _AGREEMENT)
    return sheet


def _retest_table(sheet: Sheet, number: str, p: Ref) -> Grid:
    caption = f"Table {number}. Retest agreement at the " & PERCENTILE.describe(p)
    return Grid(sheet, caption, RELIABILITIES, _RETEST_TOLERANCES, at_percentile("RETEST", p))
