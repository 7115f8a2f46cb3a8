"""Table 1 and Figures 3 to 5, which explain why ranks are uncertain."""

from dataclasses import replace
from functools import partial

from prxl.accuracy.one_score import PRESENT_RELIABILITY, TARGET_RELIABILITY
from prxl.core.domains import FINITE, POSITIVE, PROPORTION, Domain
from prxl.output.style import PALETTE
from prxl.workbook.template.charts import PERCENTILES, Scale, Series
from prxl.workbook.template.excel import EXP, INT, LOG10, NORM_S_DIST, NORM_S_INV, ROUND, SQRT
from prxl.workbook.template.expressions import Call, Expr, Ref
from prxl.workbook.template.figures import ChartSheet, all_percentiles, as_percent
from prxl.workbook.template.listings import Axis, Curve, Grid, Listing, steps, sweep
from prxl.workbook.template.sheet import CHART_ROWS, Sheet, table_widths
from prxl.workbook.template.sheets.exhibits import (
    RELIABILITIES,
    at_percentile,
    contour_levels,
    student,
)
from prxl.workbook.template.variables import (
    CHANCE,
    PERCENTILE,
    RELIABILITY,
    TOLERANCE,
    Percentile,
    Variable,
)

_ITEMS = Variable("Number of items", POSITIVE, "General")
_REPORTED = Percentile("Reported percentile")
_SCORE = Variable("Score", FINITE, "General")
# A curve needs both some true variance and some error.
_IMPERFECT = Variable("Reliability", PROPORTION)
_ON_THE_AXIS = Variable("Reliability", Domain(0.7, 0.95, includes_low=True, includes_high=True))


def bands_and_length(data: Sheet) -> Sheet:
    sheet = ChartSheet(
        data,
        "Table 1",
        "How wide the band of one standard error of measurement (SEM) is, and how many items a "
        "reliability takes.",
        table_widths(5, tables=2),
        "Table 1. Percentile bands and test length",
    )
    sheet.subject = "Percentile bands, and the items that a reliability takes"
    sheet.heading("The tolerance that a band stands for, and the items that a reliability takes")
    sheet.paragraph(
        "A band of one SEM each way holds the truth 68% of the time. Half its width is therefore "
        "about the tolerance at which the hit rate is 68%."
    )
    present = sheet.input(Variable("Present reliability", PRESENT_RELIABILITY), 0.9)
    items = sheet.input(_ITEMS, 60, "Present number of items")
    sheet.skip()
    rels, ranks = Axis(RELIABILITY, steps(0.7, 0.95, 0.05)), Axis(PERCENTILE, (0.5, 0.75, 0.9))
    caption = "Table 1. Half the width of a band of one SEM"
    Grid(sheet, caption, rels, ranks, partial(Call, "BANDTOL"))
    targets = Axis(Variable("Reliability", TARGET_RELIABILITY), steps(0.6, 0.95, 0.05))
    length: Curve = "Items", lambda target: Call("TESTLENGTH", present, items, target)
    Listing(sheet, "Test length by the Spearman-Brown formula", targets, [length], code="0")

    sheet.heading("The bands on a score report", with_next=CHART_ROWS + 2)
    rel = sheet.input(RELIABILITY, 0.9)
    sheet.skip()
    band = partial(Call, "PRBAND", rel)
    ends = [("Low end", band), ("High end", partial(band, result=1))]
    title = "Bands of one SEM at reliability " & RELIABILITY.checked(rel)
    Listing(sheet, title, Axis(_REPORTED, [0.05, *steps(0.1, 0.9, 0.1), 0.95]), ends, code="0.000")
    ranks = all_percentiles(_REPORTED)
    sheet.place(sheet.scatter(title, ranks, ends, "Ends of the band", PERCENTILES))
    return sheet


def diagrams(data: Sheet) -> Sheet:
    summary = "Why a reliable score still gives an uncertain rank, and how to read a contour plot."
    sheet = ChartSheet(data, "Figures 3-5", summary, title="Figures 3 to 5. The ideas in pictures")
    sheet.subject = "The model in pictures, and how to read a contour plot"
    _score_distributions(sheet)
    _reading_contours(sheet)
    return sheet


def _score_distributions(sheet: ChartSheet) -> None:
    sheet.heading("From scores to percentile ranks")
    sheet.paragraph(
        "The rising curve turns a score into a percentile rank. Each bell shows the scores that "
        "one student might get, relative to their likeliest. Where the rising curve is steep, a "
        "small error in the score is a large one in the rank."
    )
    mean = sheet.input(Variable("Mean of true scores", FINITE, "General"), 654)
    spread = Variable("SD of true scores", POSITIVE, "General")
    true_sd = spread.checked(sheet.input(spread, 38))
    rel = _IMPERFECT.checked(sheet.input(_IMPERFECT, 0.9))
    students = sheet.inputs(PERCENTILE, [0.5, 0.75], "True percentiles of students 1 and 2")
    centre = _SCORE.checked(mean)
    sd = sheet.result("SD of reported scores", true_sd / SQRT(rel), "0.0")
    sem = sheet.result("Standard error of measurement", sd * SQRT(1 - rel), "0.0")
    sheet.skip()

    def bell(p: Ref) -> Curve:
        true_score = centre + true_sd * NORM_S_INV(PERCENTILE.checked(p))

        def height(score: Ref) -> Expr:
            z = (score - true_score) / sem
            return EXP(z * z * -0.5)

        return PERCENTILE.describe(p), height

    norms: Curve = "Rank in the norms", lambda score: NORM_S_DIST((score - centre) / sd, True)
    # The axis has three round steps each way from a round middle.
    digits = 0 - INT(LOG10(sd))
    middle, reach = ROUND(centre, digits), ROUND(sd, digits) * 3
    scores = sweep(_SCORE, middle - reach, middle + reach, 6 * 10 + 1)
    y_title, bells = "Rank, or relative likelihood", [bell(p) for p in students]
    titles = "Figure 3. One student's possible scores", "Figure 4. Two students' possible scores"
    for count, title in enumerate(titles, start=1):
        sheet.curves(title, scores, [norms, *bells[:count]], y_title, ordered=False, half=False)


def _reading_contours(sheet: ChartSheet) -> None:
    sheet.heading("How to read a contour plot", with_next=CHART_ROWS + 8)
    sheet.paragraph(
        "Go up from a test's reliability to the contour of the hit rate that you want, then left "
        "to the tolerance that you must accept."
    )
    p, levels = student(sheet, 0.5), contour_levels(sheet)
    readings = []
    for colour, (rel, chances) in enumerate([(0.9, [0.5, 0.75, 0.9]), (0.85, [0.6, 0.75])]):
        test = sheet.input(_ON_THE_AXIS, rel, f"Reliability of test {colour + 1}")
        for chance in sheet.inputs(CHANCE, chances, f"Hit rates to read for test {colour + 1}"):
            readings.append(_reading(sheet.data, p, test, chance, PALETTE[colour]))
    sheet.skip()
    title = "Figure 5. Reading the hit-rate contours at the " & PERCENTILE.describe(p)
    fixed, domain = RELIABILITIES._replace(fixed=True), _ON_THE_AXIS.domain
    x, curves = sheet.contour_curves(title, fixed, levels, at_percentile("HITRATE", p))
    across = Scale("0.00", min=domain.low, max=domain.high, major_unit=0.05)
    chart = sheet.scatter(title, x, curves, *TOLERANCE.axis, across)
    series = [*(replace(each, look="guide") for each in chart.series), *readings]
    sheet.place(replace(chart, series=series, named_along=True), half=False)


def _reading(data: Sheet, p: Ref, test: Ref, chance: Ref, colour: str) -> Series:
    """A path up from the reliability to a contour, and across to the tolerance axis."""
    rel = _ON_THE_AXIS.checked(test)
    tolerance = data.result("Tolerance", Call("HITRATETOL", test, p, chance), "0.000")
    often, near = as_percent(chance), ROUND(tolerance * 100, 1)
    name = RELIABILITY.describe(test) & ": " & often & " within " & near & " points"
    corners = Axis(RELIABILITY, [rel, rel, _ON_THE_AXIS.domain.low], fixed=True)
    path = Listing(
        data, name, corners, [("Points", [0, tolerance * 100, tolerance * 100])], code="0.0"
    )
    return Series(path.caption, path.rows.area, path.columns[0], colour)
