"""The sheet that recalculates the paper's printed values, so that anyone can test their Excel."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import groupby
from math import floor, log10
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from prxl import udfs
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import EXAMPLE_TOLERANCE, Scalar
from prxl.workbook.template import excel
from prxl.workbook.template.excel import ABS, AND, COUNTIF, IF, IFERROR, INDEX, ISNUMBER, MID
from prxl.workbook.template.expressions import Area, Call, Expr, Ref, Term, as_column
from prxl.workbook.template.sheet import FAIL, LEFT, PASS, Formulas, Sheet

_FUNCTIONS = {
    "hitrate": "HITRATE",
    "hitrate_average": "HITRATEAVG",
    "above_standard": "ABOVESTANDARD",
    "band_tolerance": "BANDTOL",
    "retest": "RETEST",
    "reversal": "REVERSAL",
    "compare2": "COMPARE2",
}
_ARGUMENTS = "rel", "p", "p2", "x"
_HEADINGS = "Reliability", "Percentile", "Student 2", "Tolerance, standard or bound", "Printed"
_WIDTHS = (82, 124, 76, 76, 68, 76, 60, 78, 78, 86)
_LIVE, _EXACT, _VERDICT = range(LEFT + 7, LEFT + 10)
AGREES, PRINTED_LOW = "agrees", "printed low"
_ACCURACY, _MOST_PRINTED_LOW = 1e-6, 0.001
_BANNER = {"font_size": 24, "align": "center", "valign": "vcenter"}
LONG_RESULT = 70_000
# Rogosa's hit rate within 10 points of the median, at reliability .9.
_HIT_RATE = 0.577
_REASON = "p is 75"

# A label, a formula, and its right answer.
_Trial = tuple[str, Expr, Scalar]


class _Printed:
    """One value of the paper's tables, and the same value calculated separately to ten decimals."""

    def __init__(self, row: dict[str, str]) -> None:
        self.table, self.function = row["table"], _FUNCTIONS[row["quantity"]]
        self.arguments = [float(row[name]) if row[name] else None for name in _ARGUMENTS]
        self.value, self.exact = float(row["printed"]), float(row["exact"])
        # How far three significant figures can be from the exact value.
        rounding = 0.5 * 10.0 ** (floor(log10(self.exact)) - 2)
        self.is_low = self.exact - self.value > rounding
        self.allowed = _MOST_PRINTED_LOW if self.is_low else round(rounding + _ACCURACY, 12)


def check(formulas: Formulas) -> Sheet:
    summary = (
        "Every value that the paper prints, recalculated by your spreadsheet, with one verdict."
    )
    sheet = Sheet("Check", summary, _WIDTHS)
    sheet.skip()
    top = sheet.new_row(48)
    sheet.skip()
    text = files("prxl.workbook").joinpath("rogosa_tables.csv").read_text(encoding="utf-8")
    values = [_Printed(row) for row in csv.DictReader(text.splitlines())]
    sheet.paragraph(_explanation(values))
    sheet.paragraph(
        "This edition holds numbers only, so the verdict was reached when the file was written."
        if formulas == "values"
        else "Protected View and previews show the verdict that was stored in the file. Enable "
        "editing to test your own spreadsheet.",
        "note",
    )
    sheet.skip()
    agreeing, explained = (
        sheet.labelled("Agree with the paper"),
        sheet.labelled("Exact, and printed low"),
    )
    failing = sheet.labelled("Fail")
    sheet.heading("Table by table")
    sheet.header(row := sheet.new_row(), LEFT, ["Table", "Function"], align="left")
    sheet.header(row, LEFT + 2, ["Values", "Pass", "Fail"])
    rows = {table: sheet.new_row() for table in dict.fromkeys(each.table for each in values)}
    sheet.stop_printing()
    trials = []
    if formulas == "addin":
        # These make this sheet the add-in's self-test.
        trials.append(_trials(sheet, "The add-in's functions", "Example", _examples()))
        trials.append(_trials(sheet, "What the add-in needs of Excel", "Trial", _needs(sheet)))
    verdicts = _compare(sheet, values)
    for table, row in rows.items():
        _tally(sheet, row, [each for each in values if each.table == table], verdicts)
    agreed = sheet.number(*agreeing, COUNTIF(verdicts, AGREES), "label", "#,##0")
    low = sheet.number(*explained, COUNTIF(verdicts, PRINTED_LOW), "label", "#,##0")
    # Counting what passed, and not what failed, lets no error or deleted cell slip through.
    failures = len(values) - agreed - low
    for cells in trials:
        failures += len(cells.rows) - COUNTIF(cells, AGREES)
    failed = sheet.number(*failing, failures, "label", "#,##0")
    verdict = sheet.put(top, LEFT, IF(failed.equals(0), PASS, FAIL), "title", columns=2, **_BANNER)
    sheet.names["check_result"] = verdict
    sheet.verdicts += [sheet.area(verdict), verdicts, *trials]
    return sheet


def _explanation(values: list[_Printed]) -> str:
    low = [each for each in values if each.is_low]
    tables = ", ".join(dict.fromkeys(each.table for each in low))
    return (
        "A value passes if it is within a millionth of a separate, exact calculation, and matches "
        f"the paper's three figures. The paper prints {len(low)} of its {len(values):,} values "
        f"slightly low, by less than {_MOST_PRINTED_LOW} (Tables {tables}). Of those, "
        f"{sum(each.value == 0 for each in low)} are tiny chances printed as 0. They are marked "
        "in the list below, which does not print, and prxl gives the exact values. Inputs on other "
        "sheets do not affect this one."
    )


def _tally(sheet: Sheet, row: int, values: list[_Printed], verdicts: Area) -> None:
    """One of the paper's tables in a row. These print, and the single values do not."""
    name = sheet.put(row, LEFT, f"Table {values[0].table}", "cell").fixing()
    sheet.put(row, LEFT + 1, values[0].function, "cell")
    tables = sheet.block(verdicts.rows, LEFT)
    agreed, low = (excel.COUNTIFS(tables, name, verdicts, word) for word in (AGREES, PRINTED_LOW))
    count = sheet.number(row, LEFT + 2, len(values), "cell", "0").fixing()
    passes = sheet.number(row, LEFT + 3, agreed + low, "cell", "0").fixing()
    sheet.number(row, LEFT + 4, count - passes, "cell", "0")


def _compare(sheet: Sheet, values: list[_Printed]) -> Area:
    sheet.heading("Value by value")
    top = sheet.new_row(62)
    sheet.header(top, LEFT, ["Table", "Function"], align="left", valign="top")
    sheet.header(top, LEFT + 2, [*_HEADINGS, "Live", "Exact", "Result"], valign="top")
    sheet.repeated_rows = top, top
    rows = sheet.list_rows(len(values))
    sheet.put(rows[0], LEFT, as_column([f"Table {each.table}" for each in values]), "cell")
    sheet.put(rows[0], LEFT + 1, as_column([each.function for each in values]), "cell")
    arguments = np.array([each.arguments for each in values], dtype=object)
    argument_columns = sheet.number(rows[0], LEFT + 2, arguments, "cell").columns
    printed = sheet.number(rows[0], _LIVE - 1, as_column([each.value for each in values]), "cell")
    exact = _figure(sheet, rows[0], _EXACT, as_column([each.exact for each in values]))
    # One formula runs down each stretch of one function's values.
    for function, run in groupby(rows, key=lambda row: sheet.value(row, LEFT + 1)):
        first, *later = run
        used = [at for at in argument_columns if sheet.value(first, at) is not None]
        cells = [sheet.block(range(first, later[-1] + 1), at).each().fixing() for at in used]
        _figure(sheet, first, _LIVE, Call(function, *cells))
    live = sheet.block(rows, _LIVE).each().fixing()
    allowed = as_column([each.allowed for each in values])
    passes = AND(ABS(live - exact) <= _ACCURACY, ABS(live - printed.fixing()) <= allowed)
    words = as_column([PRINTED_LOW if each.is_low else AGREES for each in values])
    verdicts = _verdict(sheet, rows[0], passes, words)
    sheet.filtered = sheet.area(sheet.cell(top, LEFT), verdicts)
    return sheet.area(verdicts)


def _trials(sheet: Sheet, title: str, kind: str, trials: Iterable[_Trial]) -> Area:
    """A row for each trial. Gives the cells of their verdicts."""
    sheet.heading(title)
    top = sheet.new_row()
    sheet.header(top, LEFT, [kind], align="left", columns=_LIVE - LEFT)
    sheet.header(top, _LIVE, ["Live", "Expected", "Result"])
    verdicts = []
    for label, formula, answer in trials:
        row = sheet.new_row()
        sheet.put(row, LEFT, label, "cell", columns=_LIVE - LEFT)
        live = _figure(sheet, row, _LIVE, formula)
        expected = _figure(sheet, row, _EXACT, answer)
        is_text = isinstance(answer, str)
        passes = live.equals(expected) if is_text else ABS(live - expected) <= EXAMPLE_TOLERANCE
        verdicts.append(_verdict(sheet, row, passes, AGREES))
    return sheet.area(*verdicts)


def _examples() -> Iterator[_Trial]:
    """Each function's example, cell by cell."""
    for name, function in CATALOGUE.items():
        answer = function.example.result
        found = udfs.call(name, *function.example.arguments)
        whole = Expr(function.example_formula, found, calls_prxl=True)
        if isinstance(answer, str) or not isinstance(answer, Sequence):
            yield name, whole, answer
            continue
        for row, cells in enumerate(answer, start=1):
            # Each trial is a call to Python, so a header's first cell stands for it all.
            is_header = row == 1 and all(isinstance(cell, str) for cell in cells)
            for column, cell in enumerate(cells[:1] if is_header else cells, start=1):
                yield f"{name}, row {row}, column {column}", INDEX(whole, row, column), cell


def _figure(sheet: Sheet, row: int, column: int, content: Term) -> Ref:
    return sheet.number(row, column, content, "cell", "[>=1000]#,##0;0.000000").fixing()


def _verdict(sheet: Sheet, row: int, passes: Expr, word: Term) -> Ref:
    verdict = IF(IFERROR(passes, False), word, FAIL)
    return sheet.put(row, _VERDICT, verdict, "cell", align="right", indent=1)


def _needs(sheet: Sheet) -> Iterator[_Trial]:
    """Trials of what the add-in needs of Excel. Their inputs go in hidden columns."""
    sheet.hidden_columns = 4
    ranks, errors, blanks, spill = (len(sheet.widths) + offset for offset in (1, 2, 3, 4))
    medians = sheet.area(sheet.put(0, ranks, 0.5), sheet.put(1, ranks, 0.5))
    whole, empty = xl_col_to_name(ranks, True), xl_col_to_name(blanks, True)
    refused = Call("HITRATE", 0.9, 75, 0.1)
    yield "An error is a real one, which IFERROR catches", IFERROR(refused, "caught"), "caught"

    hit_rate = udfs.call("HITRATE", 0.9, 0.5, 0.1)
    average = Expr(f"AVERAGE(HITRATE(0.9,{whole}:{whole},0.1))", hit_rate, calls_prxl=True)
    yield "A whole column is read", average, _HIT_RATE

    # A blank level is the default one, so a long range of them needs no cells.
    bands: Any = udfs.call("PRBAND", 0.9, 0.5, [[None]] * LONG_RESULT)
    counted = f"ROWS(PRBAND(0.9,0.5,{empty}$1:{empty}${LONG_RESULT}))"
    length = Expr(counted, len(bands), calls_prxl=True)
    yield f"A result of {LONG_RESULT:,} rows comes back whole", length, LONG_RESULT

    sheet.put(0, spill, Call("HITRATE", 0.9, medians.each().fixing(), 0.1), spills=True)
    yield "A range's results fill the cells below", sheet.cell(1, spill), _HIT_RATE

    explained = udfs.explain("HITRATE", 0.9, 75, 0.1)
    reason = Expr("PRXLWHY({})", explained, sheet.put(0, errors, refused), calls_prxl=True)
    yield "PRXLWHY reads a cell's formula", MID(reason, 1, len(_REASON)), _REASON

    # Not marked as a call to prxl, this is stored as an Excel that cannot spill would store it.
    first_only = sheet.put(1, errors, Expr("HITRATE(0.9,{},0.1)", "#VALUE!", medians))
    fate = IF(ISNUMBER(first_only), "shown", "refused")
    yield "A formula that would show only the first student is refused", fate, "refused"
