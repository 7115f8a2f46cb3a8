"""The sheets that equate two forms: from frequency tables, and through common items."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from prxl.core.domains import FINITE, POSITIVE, Domain
from prxl.equating.anchor_groups import ANCHOR_KINDS
from prxl.udfs.native.anchors import NATIVE_METHODS
from prxl.workbook.template import excel
from prxl.workbook.template.charts import NUMBERS, Chart
from prxl.workbook.template.excel import AND, IF, IFERROR, ISNUMBER, MAX, MIN, OR, ROUND, TRIM
from prxl.workbook.template.expressions import Area, Call, Expr, Ref, Term, as_column, filled_in
from prxl.workbook.template.figures import ChartSheet, all_percentiles
from prxl.workbook.template.listings import Curve, sweep
from prxl.workbook.template.printing import print_filled_rows
from prxl.workbook.template.sheet import LEFT, MOVED, SIMULATED, Box, Sheet
from prxl.workbook.template.variables import Percentile, Variable

_TABLE_ROWS, _LIST_ROWS = 200, 500
_SCORE = Variable("A score", FINITE, "General")
_COUNT = Variable("A count", Domain(0, includes_low=True), "General")
_STEP = Variable("Step between scores on X", POSITIVE, "General")
_X, _Y, _CHARTS = LEFT, LEFT + 5, LEFT + 9
_CHART_ROWS = 17
# Few real tests have this length, so the example's last row tells when it has been left behind.
_TABLE_ITEMS = 27
_ITEMS, _COMMON, _STUDENTS = 40, 12, 60
# The conversion table is in blocks side by side. The pasted lists lie under all that is printed.
_BLOCKS, _BLOCK_ROWS, _PASTE_ROW = 6, 26, 51

_UNREADABLE_TABLE = (
    "A table cannot be read. Look for text, a total, a negative count, or a stray such as 20.1 "
    "or 999. If a stray is real, list every possible score."
)
_UNREADABLE_LIST = (
    "The scores cannot be equated. Look for text, an average, a score outside its range, or a "
    "total under its internal anchor. If there is none, try another method."
)
_LEFT_OVER = (
    "The end of the example is still under your {0}. Clear it. If that row is yours, paste the {0} "
    "one row lower."
)
_TOO_MANY_SCORES = (
    f"Form X needs a step above 0, and at most {_BLOCKS * _BLOCK_ROWS} possible scores. For more, "
    "use prxl equate."
)
_FINDING = "The pass mark on form X is {mark}: the lowest score that matches {cut} or more on Y."


class _Form(NamedTuple):
    """Two pasted columns, whether they end as the example does, and how many cells differ."""

    columns: list[Area]
    ends_alike: list[Expr]
    changed: Expr

    # One cell may be changed, to see what follows.
    def is_example(self) -> Expr:
        return IFERROR(AND(*self.ends_alike, self.changed <= 1), False)

    def has_leftovers(self) -> Expr:
        return IFERROR(AND(*self.ends_alike, self.changed > 1), False)


def _fault(
    sheet: Sheet, x: _Form, y: _Form, what: str, cure: str, more: Mapping[str, Expr]
) -> Expr:
    """What is wrong with the pasted cells that the equating itself could not see, if anything."""
    rows, width = x.columns[0].rows, y.columns[1].columns.stop - LEFT
    faults = {
        f"A {what} runs past {len(rows)} rows{cure}": sheet.overflows(rows, LEFT, width),
        _LEFT_OVER.format(what): OR(x.has_leftovers(), y.has_leftovers()),
    }
    is_unmoved = excel.side_by_side(sheet.block(rows, 0), *x.columns, *y.columns)
    return IF(is_unmoved, excel.first_message({**faults, **more}), MOVED)


def equating(data: Sheet) -> Sheet:
    sheet = ChartSheet(
        data,
        "Equating",
        "From the frequency tables of two test forms, the score on form Y that matches each score "
        "on form X.",
        (54, 58, 86, 88, 8, 54, 58, 86, 4, 308),
    )
    sheet.hidden_columns = 1
    sheet.paragraph(
        "The same students, or equivalent groups, must have taken the two forms. Scores match when "
        "they have the same percentile rank. Where a run of Y scores that nobody got shares that "
        "rank, its midpoint is taken.",
        "note",
    )
    sheet.instruction(
        f"Clear the yellow cells, then paste the values of up to {_TABLE_ROWS} scores and counts "
        "for each form, in any order and on any step."
    )
    warning_row, top, rows = sheet.new_row(), sheet.reserve(3).row, sheet.list_rows(_TABLE_ROWS)
    for column, letter, more in ((_X, "X", ["Equivalent on form Y"]), (_Y, "Y", [])):
        names = ["Score", "Count", "Percentile rank", *more]
        sheet.header(top, column, [f"Form {letter}"], columns=len(names), align="center")
        sheet.header(top + 1, column, names, rows=2)
    sheet.repeated_rows = top, top + 2
    # RandomState's streams, unlike Generator's, never change from one NumPy to the next.
    random = np.random.RandomState(1993)
    x = _paste_table(sheet, "x", _X, rows, random.binomial(_TABLE_ITEMS, random.beta(4.6, 4, 2000)))
    y = _paste_table(
        sheet, "y", _Y, rows, random.binomial(_TABLE_ITEMS, random.beta(5.2, 3.2, 2000))
    )
    cure = ". Clear the rest, or use prxl equate."
    fault = sheet.put(warning_row, _CHARTS + 1, _fault(sheet, x, y, "table", cure, {}))

    def of_tables(function: str, *forms: _Form) -> Callable[[Term], Expr]:
        tables = [cells for form in forms for cells in form.columns]
        return lambda value: IF(fault.equals(""), Call(function, value, *tables), "#N/A")

    def fill(scores: int, column: int, lookup: Callable[[Term], Expr], code: str) -> None:
        score = sheet.block(rows, scores).each()
        result = IF(excel.level_with(score), lookup(score), "#REF!")
        sheet.number(rows[0], column, IF(TRIM(score).equals(""), "", result), "cell", code)

    at_rank = {"Form X": of_tables("SCOREATRANK", x), "Form Y": of_tables("SCOREATRANK", y)}
    medians = [sheet.put(row, _CHARTS + 1, at(0.5)) for row, at in enumerate(at_rank.values(), top)]
    equated = of_tables("EQUATE", x, y)
    fill(_X, _X + 2, of_tables("PERCENTILERANK", x), "0.0%")
    fill(_X, _X + 3, equated, "0.00")
    fill(_Y, _Y + 2, of_tables("PERCENTILERANK", y), "0.0%")
    sheet.names["conversion_table"] = sheet.block(rows, _X, 4)
    for index, chart in enumerate(_charts(sheet, x.columns[0], equated, [*at_rank.items()])):
        sheet.charts.append((Box(rows[index * _CHART_ROWS], _CHARTS, _CHART_ROWS, 1), chart))

    folded = print_filled_rows(sheet, rows, [_X, _X + 1, _Y, _Y + 1], shown=2 * _CHART_ROWS)
    example = IF(OR(x.is_example(), y.is_example()), SIMULATED, folded)
    readable = IF(AND(*map(ISNUMBER, medians)), example, _UNREADABLE_TABLE)
    sheet.warn(warning_row, IF(fault.equals(""), readable, fault), lines=2)
    return sheet


def _paste_table(sheet: Sheet, name: str, column: int, rows: range, example: ArrayLike) -> _Form:
    """Input cells for a frequency table, which start as that of an example's scores."""
    tally = np.bincount(example, minlength=_TABLE_ITEMS + 1).tolist()
    scores = sheet.paste_column(rows, column, _SCORE, range(len(tally)))
    counts = sheet.paste_column(rows, column + 1, _COUNT, tally)
    sheet.names |= {f"form_{name}_scores": scores, f"form_{name}_counts": counts}
    last = rows[_TABLE_ITEMS]
    ends_alike = [
        sheet.cell(last, column).equals(_TABLE_ITEMS),
        sheet.cell(last, column + 1).equals(tally[-1]),
        sheet.cell(last + 1, column).equals(""),
    ]
    changed = excel.differences(sheet.block(rows[: len(tally)], column + 1), tally)
    return _Form([scores, counts], ends_alike, changed)


def _charts(
    sheet: ChartSheet, x: Area, equated: Callable[[Term], Expr], at_rank: list[Curve]
) -> list[Chart]:
    scores = sweep(Variable("Score on form X", FINITE, "General"), MIN(x), MAX(x), 41)
    lines: list[Curve] = [("Equivalent", equated), ("The same score", lambda score: score)]
    ranks = all_percentiles(Percentile("Percentile rank"))
    return [
        sheet.scatter("From form X to form Y", scores, lines, "Score on form Y", NUMBERS),
        sheet.scatter("The score at each rank, on both forms", ranks, at_rank, "Score", NUMBERS),
    ]


def anchor_equating() -> Sheet:
    sheet = Sheet(
        "Anchor equating",
        "The pass mark on a new form, X, from that on an old form, Y, when their groups may differ "
        "but both took some common items (the anchor).",
        (60, 74) * _BLOCKS,
        "Equating through common items",
    )
    sheet.instruction(
        f"Paste each student's total and anchor score below, from row {_PASTE_ROW + 5}. For "
        "standard errors, and for checks of the groups and the common items, use the command prxl "
        "equate."
    )
    kind = sheet.choice("Anchor", ANCHOR_KINDS, "Internal if it counts towards the total", 2)
    method = sheet.choice("Method", NATIVE_METHODS, "circlearc for under 100 students a form", 2)
    ends = [
        sheet.inputs(_SCORE, [0, top], f"Possible scores on {name}", "From, to")
        for name, top in (("form X", _ITEMS), ("form Y", _ITEMS), ("the anchor", _COMMON))
    ]
    (low, high), ranges = ends[0], [sheet.area(*each) for each in ends]
    step, cut = sheet.input(_STEP, 1), sheet.input(_SCORE, 24, "Pass mark on form Y")
    warning_row, finding_row = sheet.new_row(), sheet.new_row(34)

    x, y = _paste_lists(sheet)
    is_long = (high - low) / _STEP.checked(step) >= _BLOCKS * _BLOCK_ROWS
    more = {_TOO_MANY_SCORES: IFERROR(is_long, True)}
    fault = sheet.in_margin(warning_row, _fault(sheet, x, y, "list", ": use prxl equate.", more))

    def equivalent(by: Ref, score: Expr) -> Expr:
        found = Call("EQUATEANCHOR", score, *x.columns, *y.columns, kind, by, "none", *ranges)
        return IF(fault.equals(""), found, "#N/A")

    methods_row = sheet.reserve(len(NATIVE_METHODS) + 2).row
    blocks = _conversion(sheet, low, high, step, partial(equivalent, method))
    sheet.stop_printing()
    sheet.next_row = x.columns[0].rows.stop

    short = reduce(add, (excel.count_under(block, cut - 1e-9) for block in blocks))
    lowest = ROUND(low + step * short, 10)
    mark = sheet.in_margin(finding_row, _SCORE.checked(cut, IF(lowest > high, "#N/A", lowest)))
    sheet.names["anchor_pass_mark"] = mark
    finding = IFERROR(filled_in(_FINDING, mark=mark, cut=cut), "There is no pass mark on form X.")
    sheet.wrap(finding_row, LEFT, finding, "finding", columns=len(sheet.widths))
    _every_method(sheet, methods_row + 1, mark, step, equivalent)

    example = IF(OR(x.is_example(), y.is_example()), SIMULATED, "")
    readable = IF(ISNUMBER(sheet.cell(blocks[0].row, blocks[0].column)), example, _UNREADABLE_LIST)
    sheet.warn(warning_row, IF(fault.equals(""), readable, fault), lines=2)
    return sheet


def _paste_lists(sheet: Sheet) -> list[_Form]:
    sheet.put(_PASTE_ROW, LEFT, "The students", "heading")
    advice = f"Clear the yellow cells, then paste the values of up to {_LIST_ROWS} students a form."
    sheet.instructions.add((sheet.put(_PASTE_ROW + 1, LEFT, advice, "note", columns=12).row, LEFT))
    rows, forms = range(_PASTE_ROW + 4, _PASTE_ROW + 4 + _LIST_ROWS), []
    random = np.random.RandomState(2004)
    for name, left, ahead, harder in (("x", LEFT, 0.5, 1.6), ("y", LEFT + 4, 0, 1)):
        sheet.header(rows.start - 2, left, [f"Form {name.upper()}"], columns=2, align="center")
        sheet.header(rows.start - 1, left, ["Total", "Anchor"])
        ability = random.beta(4 + ahead, 2.6, _STUDENTS)
        anchors = random.binomial(_COMMON, ability)
        totals = anchors + random.binomial(_ITEMS - _COMMON, ability**harder)
        columns, ends_alike = [], []
        for at, example in enumerate((totals.tolist(), anchors.tolist()), left):
            columns.append(sheet.paste_column(rows, at, _SCORE, example))
            ends_alike.append(sheet.cell(rows[_STUDENTS - 1], at).equals(example[-1]))
            ends_alike.append(sheet.cell(rows[_STUDENTS], at).equals(""))
        sheet.names[f"form_{name}_totals"], sheet.names[f"form_{name}_anchors"] = columns
        changed = excel.differences(sheet.block(rows[:_STUDENTS], left), totals.tolist())
        forms.append(_Form(columns, ends_alike, changed))
    return forms


def _conversion(
    sheet: Sheet, low: Ref, high: Ref, step: Ref, equivalent: Callable[[Expr], Expr]
) -> list[Area]:
    """Every X score and its equivalent, in blocks side by side. Gives each block's equivalents."""
    sheet.heading("The conversion table", with_next=_BLOCK_ROWS)
    top, blocks = sheet.reserve(_BLOCK_ROWS + 1).row, []
    for block in range(_BLOCKS):
        column = LEFT + 2 * block
        sheet.header(top, column, ["On X", "On Y"])
        places = as_column(range(block * _BLOCK_ROWS, (block + 1) * _BLOCK_ROWS))
        value = ROUND(low + step * places, 10)
        listed = IF(value <= high, value, "")
        score = sheet.put(top + 1, column, listed, bold=True, align="right", indent=1)
        found = IF(score.equals(""), "", equivalent(score))
        blocks.append(sheet.area(sheet.number(top + 1, column + 1, found, "body", "0.00")))
        sheet.ruled.append(sheet.block(blocks[-1].rows, column, 2))
    return blocks


def _every_method(
    sheet: Sheet, top: int, mark: Ref, step: Ref, equivalent: Callable[[Ref, Expr], Expr]
) -> None:
    """What each method makes of the pass mark, and of the score just under it."""
    sheet.header(top, LEFT, ["Every method"], columns=4, align="left")
    sheet.header(top, LEFT + 4, ["One step under the mark, on Y"], columns=4)
    sheet.header(top, LEFT + 8, ["The mark, on Y"], columns=4)
    for row, name in enumerate(NATIVE_METHODS, top + 1):
        method = sheet.put(row, LEFT, name, "cell", columns=4)
        for column, score in ((LEFT + 4, mark - step), (LEFT + 8, mark)):
            # An array formula may not stand in merged cells.
            sheet.put(row, column, None, "cell", columns=3)
            sheet.number(row, column + 3, equivalent(method, score), "cell", "0.00")
