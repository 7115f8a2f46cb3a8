"""The sheet that recalculates the paper's printed values, so that anyone can test their Excel."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from math import floor, log10
from typing import Any

from prxl import udfs
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import EXAMPLE_TOLERANCE, Function, Scalar
from prxl.workbook.dialects import Formulas
from prxl.workbook.template.excel import (
    ABS,
    AND,
    COUNTIF,
    COUNTIFS,
    IF,
    IFERROR,
    INDEX,
    ISNUMBER,
    MID,
)
from prxl.workbook.template.expressions import Area, Expr, Ordinary, Ref, Spilling, Term, call
from prxl.workbook.template.listings import header
from prxl.workbook.template.sheet import FAIL, LEFT, PASS, Sheet

_FUNCTIONS = {
    "hitrate": "HITRATE",
    "hitrate_average": "HITRATEAVG",
    "above_standard": "ABOVESTANDARD",
    "band_tolerance": "BANDTOL",
    "retest": "RETEST",
    "reversal": "REVERSAL",
    "compare2": "COMPARE2",
}
_ARGUMENTS = {
    "rel": "Reliability",
    "p": "Percentile",
    "p2": "Student 2",
    "x": "Tolerance, standard or bound",
}
_WIDTHS = (82, 124, 76, 76, 68, 76, 60, 78, 78, 86)
_LIVE, _EXACT, _VERDICT = range(LEFT + 7, LEFT + 10)
AGREES, PRINTED_LOW = "agrees", "printed low"
_ACCURACY, _MOST_PRINTED_LOW = 1e-6, 0.001
_BANNER: dict[str, Any] = {"font_size": 24, "align": "center", "valign": "vcenter"}
LONG_RESULT = 70_000
# Rogosa's hit rate within 10 points of the median, at reliability .9.
_HIT_RATE = 0.577
_REASON = "p is 75"


@dataclass(frozen=True)
class _Printed:
    """One value of the paper's tables, and the same value calculated separately to ten decimals."""

    table: str
    function: str
    arguments: tuple[float | None, ...]
    value: float
    exact: float

    @property
    def rounding(self) -> float:
        """How far three significant figures can be from the exact value."""
        return 0.5 * 10.0 ** (floor(log10(self.exact)) - 2)

    @property
    def is_low(self) -> bool:
        return self.exact - self.value > self.rounding


def check(formulas: Formulas) -> Sheet:
    sheet = Sheet(
        "Check",
        "Check",
        "Every value that the paper prints, recalculated by your spreadsheet, with one verdict.",
        _WIDTHS,
    )
    sheet.skip()
    sheet.heights[sheet.next_row] = 48
    top = sheet.reserve(1).row
    sheet.skip()
    values = _printed_values()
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
        sheet.labelled(label, 1) for label in ("Agree with the paper", "Exact, and printed low")
    )
    failing = sheet.labelled("Fail", 1)
    tallies = _tally_rows(sheet, values)
    sheet.stop_printing()
    examples = [_examples(sheet), _assumptions(sheet)] if formulas == "addin" else []
    verdicts = _compare(sheet, values)
    _tally(sheet, tallies, values, verdicts)
    counts = [
        sheet.number(*position, COUNTIF(verdicts, word), "label", "#,##0")
        for position, word in ((agreeing, AGREES), (explained, PRINTED_LOW))
    ]
    # Counting what passed, and not what failed, lets no error or deleted cell slip through.
    failures = len(values) - counts[0] - counts[1]
    for cells in examples:
        failures += cells.rows - COUNTIF(cells, AGREES)
    failed = sheet.number(*failing, failures, "label", "#,##0")
    verdict = sheet.put(top, LEFT, IF(failed.equals(0), PASS, FAIL), "title", columns=2, **_BANNER)
    sheet.names["check_result"] = verdict
    sheet.verdicts += [sheet.area(verdict, verdict), verdicts, *examples]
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


def _printed_values() -> list[_Printed]:
    text = files("prxl.workbook").joinpath("rogosa_tables.csv").read_text(encoding="utf-8")
    return [
        _Printed(
            row["table"],
            _FUNCTIONS[row["quantity"]],
            tuple(float(row[name]) if row[name] else None for name in _ARGUMENTS),
            float(row["printed"]),
            float(row["exact"]),
        )
        for row in csv.DictReader(text.splitlines())
    ]


def _tally_rows(sheet: Sheet, values: list[_Printed]) -> dict[str, int]:
    """Keep a row for each of the paper's tables. These print, and the single values do not."""
    sheet.heading("Table by table")
    top = sheet.reserve(1).row
    header(sheet, top, LEFT, ["Table", "Function"], align="left")
    header(sheet, top, LEFT + 2, ["Values", "Pass", "Fail"])
    return {table: sheet.reserve(1).row for table in dict.fromkeys(each.table for each in values)}


def _tally(sheet: Sheet, rows: dict[str, int], values: list[_Printed], verdicts: Area) -> None:
    first, _, last, _ = verdicts.corners
    tables = sheet.area(sheet.cell(first, LEFT), sheet.cell(last, LEFT))
    for table, row in rows.items():
        own = [each for each in values if each.table == table]
        name = sheet.put(row, LEFT, f"Table {table}", "cell").fixing()
        sheet.put(row, LEFT + 1, own[0].function, "cell")
        passed = COUNTIFS(tables, name, verdicts, AGREES) + COUNTIFS(
            tables, name, verdicts, PRINTED_LOW
        )
        count = sheet.number(row, LEFT + 2, len(own), "cell", "0").fixing()
        passes = sheet.number(row, LEFT + 3, passed, "cell", "0").fixing()
        sheet.number(row, LEFT + 4, count - passes, "cell", "0")


def _compare(sheet: Sheet, values: list[_Printed]) -> Area:
    sheet.heading("Value by value")
    sheet.heights[sheet.next_row] = 62
    top = sheet.reserve(1).row
    header(sheet, top, LEFT, ["Table", "Function"], align="left", valign="top")
    names = [*_ARGUMENTS.values(), "Printed", "Live", "Exact", "Result"]
    header(sheet, top, LEFT + 2, names, valign="top")
    sheet.repeated_rows = top, top
    sheet.next_row += len(values)
    verdicts = []
    for row, each in enumerate(values, start=top + 1):
        sheet.put(row, LEFT, f"Table {each.table}", "cell")
        sheet.put(row, LEFT + 1, each.function, "cell")
        *cells, printed = (
            sheet.number(row, column, number, "cell", "General").fixing()
            for column, number in enumerate([*each.arguments, each.value], start=LEFT + 2)
        )
        arguments = [cell for cell in cells if cell.value is not None]
        live = _figure(sheet, row, _LIVE, call(each.function, *arguments))
        exact = _figure(sheet, row, _EXACT, each.exact)
        allowed = _MOST_PRINTED_LOW if each.is_low else round(each.rounding + _ACCURACY, 12)
        passes = AND(ABS(live - exact) <= _ACCURACY, ABS(live - printed) <= allowed)
        verdicts.append(_verdict(sheet, row, passes, PRINTED_LOW if each.is_low else AGREES))
    sheet.filtered = sheet.area(sheet.cell(top, LEFT), verdicts[-1])
    return sheet.area(verdicts[0], verdicts[-1])


def _examples(sheet: Sheet) -> Area:
    """Each function's example, cell by cell. It makes this sheet the add-in's self-test."""
    cells = (cell for function in CATALOGUE.values() for cell in _example_cells(function))
    return _trials(sheet, "The add-in's functions", "Example", cells)


def _assumptions(sheet: Sheet) -> Area:
    return _trials(sheet, "What the add-in needs of Excel", "Trial", assumptions(sheet))


def _trials(
    sheet: Sheet, title: str, kind: str, trials: Iterable[tuple[str, Expr, Scalar]]
) -> Area:
    """A row for each label, formula and right answer, and the cells of their verdicts."""
    sheet.heading(title)
    top = sheet.reserve(1).row
    header(sheet, top, LEFT, [kind], align="left", columns=_LIVE - LEFT)
    header(sheet, top, _LIVE, ["Live", "Expected", "Result"])
    verdicts = []
    for label, formula, answer in trials:
        row = sheet.reserve(1).row
        sheet.put(row, LEFT, label, "cell", columns=_LIVE - LEFT)
        live = _figure(sheet, row, _LIVE, formula)
        expected = _figure(sheet, row, _EXACT, answer)
        is_text = isinstance(answer, str)
        passes = live.equals(expected) if is_text else ABS(live - expected) <= EXAMPLE_TOLERANCE
        verdicts.append(_verdict(sheet, row, passes, AGREES))
    return sheet.area(verdicts[0], verdicts[-1])


def _example_cells(function: Function) -> Iterator[tuple[str, Expr, Scalar]]:
    example = function.example
    whole = Expr(udfs.call(function.name, *example.arguments), lambda _: function.example_formula)
    if isinstance(example.result, str) or not isinstance(example.result, Sequence):
        yield function.name, whole, example.result
        return
    for row, cells in enumerate(example.result, start=1):
        for column, cell in enumerate(cells, start=1):
            yield f"{function.name}, row {row}, column {column}", INDEX(whole, row, column), cell


def _figure(sheet: Sheet, row: int, column: int, content: Term) -> Ref:
    return sheet.number(row, column, content, "cell", "[>=1000]#,##0;0.000000").fixing()


def _verdict(sheet: Sheet, row: int, passes: Expr, word: str) -> Ref:
    verdict = IF(IFERROR(passes, False), word, FAIL)
    return sheet.put(row, _VERDICT, verdict, "cell", align="right", indent=1)


def assumptions(sheet: Sheet) -> list[tuple[str, Expr, Scalar]]:
    """Each trial's label, formula and right answer. Their inputs go in hidden columns."""
    sheet.hidden_columns = 4
    ranks, errors, blanks, spill = (len(sheet.widths) + offset for offset in (1, 2, 3, 4))
    first, second = (sheet.put(row, ranks, 0.5) for row in (0, 1))
    whole, empty = (sheet.cell(0, at).address.rpartition("$")[0] for at in (ranks, blanks))
    refused = sheet.put(0, errors, call("HITRATE", 0.9, 75, 0.1))
    both = f"HITRATE(0.9,{sheet.area(first, second).address},0.1)"
    first_only = sheet.put(1, errors, Ordinary("#VALUE!", lambda _: both))
    for rank in (first, second):
        hit_rate = call("HITRATE", 0.9, rank.fixing(), 0.1)
        spilled = sheet.put(rank.row, spill, Spilling(hit_rate.value, hit_rate.text))
    reason = _written(f"PRXLWHY({refused.address})", udfs.explain("HITRATE", 0.9, 75, 0.1))
    # A blank level is the default one, so a long range of them needs no cells.
    bands: Any = udfs.call("PRBAND", 0.9, 0.5, [[None]] * LONG_RESULT)
    return [
        (
            "An error is a real one, which IFERROR catches",
            IFERROR(call("HITRATE", 0.9, 75, 0.1), "caught"),
            "caught",
        ),
        (
            "A whole column is read",
            _written(
                f"AVERAGE(HITRATE(0.9,{whole}:{whole},0.1))", call("HITRATE", 0.9, 0.5, 0.1).value
            ),
            _HIT_RATE,
        ),
        (
            f"A result of {LONG_RESULT:,} rows comes back whole",
            _written(f"ROWS(PRBAND(0.9,0.5,{empty}$1:{empty}${LONG_RESULT}))", len(bands)),
            LONG_RESULT,
        ),
        ("A range's results fill the cells below", spilled, _HIT_RATE),
        ("PRXLWHY reads a cell's formula", MID(reason, 1, len(_REASON)), _REASON),
        (
            "A formula that would show only the first student is refused",
            IF(ISNUMBER(first_only), "shown", "refused"),
            "refused",
        ),
    ]


def _written(formula: str, value: Scalar) -> Expr:
    return Expr(value, lambda _: formula)
