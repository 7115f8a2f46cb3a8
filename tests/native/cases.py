"""One seeded table of calls, good and bad, and a way to lay it out in a workbook."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.special import ndtr

from prxl.accuracy.sittings import PRACTICE, SITTINGS
from prxl.output.nameless_workbook import NamelessWorkbook
from prxl.output.xlsxwriter_internals import Formula
from prxl.tables.excel_errors import EXCEL_ERRORS
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import Kind
from prxl.udfs.native import NATIVE
from prxl.workbook.template.expressions import Area, Ref, Scope, expression
from prxl.workbook.template.writer import define_lambdas
from tests.support import column

OMITTED = ...


@dataclass(frozen=True)
class Case:
    """A call. With `may_refuse`, a native formula may give an error where the add-in does not.

    `room` is the rows to leave for a result that may be taller than its arguments.
    """

    name: str
    values: tuple
    may_refuse: bool = False
    room: int = 1

    @property
    def cell_values(self):
        return [None if value is OMITTED else value for value in self.values]


def _draw(rng, argument):
    if argument.kind is Kind.OPTION:
        return str(rng.choice(argument.options))
    domain = argument.domain
    if domain in (SITTINGS, PRACTICE):
        return float(rng.integers(1, 5) if domain is SITTINGS else rng.random())
    if not domain.proportion:
        return float(rng.integers(1, 100))
    edges = [0.001, 0.01, 0.5, 0.999, 0.9999]
    edges += [domain.low] * domain.includes_low + [domain.high] * domain.includes_high
    return float(rng.choice(edges) if rng.random() < 0.3 else rng.uniform(domain.low, domain.high))


def _draw_all(rng, function):
    """Good arguments, other than those that a native formula leaves to the add-in."""
    values = [_draw(rng, each) for each in function.arguments]
    if function.name == "GROUPHITRATE":
        values[6] = float(rng.uniform(0.4, 1.2))
        values[5] = "sample" if values[4] == "median" else values[5]
    return values


def _scalar_functions():
    functions = (CATALOGUE[name] for name in NATIVE)
    return [f for f in functions if all(a.kind is not Kind.TABLE for a in f.arguments)]


def numbers():
    """Random good arguments, and then each bad value in each numeric argument."""
    rng = np.random.default_rng(1999)
    for function in _scalar_functions():
        yield Case(function.name, function.example.arguments)
        for _ in range(12):
            yield Case(function.name, tuple(_draw_all(rng, function)))
        for position, argument in enumerate(function.arguments):
            for bad in (None, "", "high", True, "#DIV/0!", 75.0, -1.0, 0.0, 1.0):
                values = _draw_all(rng, function)
                values[position] = bad
                if argument.kind is Kind.EACH:
                    yield Case(function.name, tuple(values))
    for method in ("true", "regressed", "retest"):
        for edge, end in ((0.985, 1.0), (0.985, 0.995), (0.005, 0.0), (0.5, 0.5)):
            yield Case("CUTCHANCE", (0.9, edge, 0.01 if edge < 0.5 else 0.99, method, 0.6, end))
    for size in (1.0, 2.0, 24.0, 25.0, 5000.0, 2.5):
        yield Case("GROUPHITRATE", (0.9, 0.7, 0.02, size, "median"))
    yield Case("GROUPHITRATE", (0.9, 0.7, 0.02, 9.0, "median", "measurement"), may_refuse=True)
    yield Case("COMPARE2", (1.0, 0.6, 0.5, 0.1))
    yield Case("COMPARE2", (0.9, 0.6, 0.5, 0.0))
    yield Case("ABOVESTANDARD", (1.0, 0.75, 0.75))
    yield Case("RELIABLECHANGE", (1.0, 0.5, 0.6))
    yield Case("RELIABLECHANGE", (1.0, 0.5, 0.5))


def rules():
    """Rules over two tests: good ones, ones at the limits, and ones to refuse."""
    rng = np.random.default_rng(2014)
    for index in range(20):
        rule, rels = ("and", "or", "mean", "rawmean")[index % 4], rng.uniform(0.5, 0.99, 2)
        rels[0] = 1 if index in (4, 5, 6) else rels[0]
        r = float(np.sqrt(rels.prod()) * (1 if index < 4 else rng.uniform(-0.5, 1)))
        cuts = rng.choice([0.1, 0.5, 0.9, 0.98], 1 if "mean" in rule else 2)
        near = (cuts + rng.uniform(-0.09, 0.019, 2)).tolist()
        battery, cuts = ([rels.tolist()], r), [cuts.tolist()]
        weights = column(2.0, 1.0) if "mean" in rule and index > 11 else OMITTED
        result = str(rng.choice(["sensitivity", "wronglyselected", "selected", "qualified"]))
        yield Case("RULECHANCE", (*battery, [near], cuts, rule, weights, float(rng.uniform())))
        yield Case("RULEACCURACY", (*battery, cuts, rule, result, weights))
    yield Case("RULEACCURACY", ([[0.8, 0.7]], 0.8, 0.9))
    yield Case("RULEACCURACY", ([[0.8, 0.7]], 0.6, 90.0))
    yield Case("RULECHANCE", ([[0.9, 0.9]], -0.9, [[0.2, 0.1]], 0.9, "mean"))
    yield Case("RULEACCURACY", ([[0.8, None]], 0.6, 0.9))
    yield Case("RULEACCURACY", ([[0.8, 0.7]], 0.6, [[0.9, 0.8]], "mean"))
    yield Case("RULECHANCE", ([[1.0, 1.0]], 0.6, [[0.9, 0.95]], 0.9))


def rule_shapes():
    """What only a LAMBDA can be given."""
    two = [[0.9, 0.9]], 0.6
    yield Case("RULECHANCE", (*two, [[0.9, "95th"], [94.0, 0.5], [0.99, "ABS"]], 0.9, " OR "))
    yield Case("RULECHANCE", (*two, [[0.9, 0.9, 0.9]], 0.9))
    yield Case("RULECHANCE", (*two, [[0.9, None]], 0.9), may_refuse=True)
    yield Case("RULEACCURACY", (*two, 0.9, "1 or 2"), may_refuse=True)
    yield Case("RULEACCURACY", (*two, 0.9, "and", None, [[1.0, 2.0]]))
    yield Case("RULEACCURACY", (*two, 0.9, "mean", None, [[2.0, None]]))
    yield Case("RULEACCURACY", (*two, 0.9, None, None, [[None, None]]))
    yield Case("RULEACCURACY", ([[0.9] * 3], [[0.6] * 3], 0.9), may_refuse=True)
    yield Case("RULEACCURACY", (*two, [[0.9, 0.8, 0.7]]))


def retests():
    """Sittings and policies, with reliabilities and cuts at their limits."""
    rng = np.random.default_rng(2007)
    for index in range(48):
        rel = (0.0, 1.0, 0.9999, 0.3, 0.8, 0.95)[index % 6]
        cut, best_of = (
            float(rng.choice([0.02, 0.5, 0.9, 0.99])),
            float(rng.choice([1, 1, 2, 3, 10])),
        )
        ranks = (cut + rng.uniform(-0.019, 0.009, 3)).tolist()
        ranks = [None, ranks[0]] if best_of > 1 else [ranks[0], None, *ranks[1:]]
        group, practice = (None, 0.0) if index % 4 == 0 else rng.uniform(0.01, 0.6, 2).tolist()
        yield Case("SITTINGSCHANCE", (rel, [ranks], cut, group, practice, best_of))
        keep, within = str(rng.choice(["best", "mean"])), (None, 0.03, 0.0, 0.6)[rng.integers(4)]
        for result in ("sensitivity", "wronglyselected", "selected", "tested"):
            yield Case("RETESTACCURACY", (rel, cut, best_of, keep, result, within))
    for ranks in ([None, None], [0.9, "ABS"], [0.9, "#REF!"]):
        yield Case("SITTINGSCHANCE", (0.9, [ranks], 0.95))
    # LibreOffice has its own error for a number out of range in an array.
    for second in (94.0, 0.0, ">99"):
        yield Case("SITTINGSCHANCE", (0.9, [[0.9, second]], 0.95), may_refuse=True)
    yield Case("SITTINGSCHANCE", (0.9, [[0.9, 0.96]], 0.95, None, None, 2.0))
    yield Case("SITTINGSCHANCE", (0.9, 0.96, 0.95, None, None, 2.5))
    yield Case("RETESTACCURACY", (0.9, 0.95, 1.5))
    yield Case("RETESTACCURACY", (0.0, 0.99, 10.0, "mean"))


def typed_text():
    """Text that is read as a number, and text that Excel's VALUE would wrongly read."""
    good = ["0.75", " .75 ", "0,75", "75%", "75 %", "7,5%", "75th", "1st", "2ND", "+0.75", "0,125"]
    bad = [
        "1/2",
        "1-2",
        "12:00",
        "$0.5",
        "0.5.1",
        "%",
        ".",
        "-",
        "75",
        "-75%",
        "1,234",
        "0.5x",
        " ",
    ]
    for text in good + bad:
        yield Case("HITRATE", (0.9, text, 0.1))
    for text in ("60", "60%", "1,200", "1200,500"):
        yield Case("TESTLENGTH", (0.9, text, 0.95))
    for option in (" Observed ", "TRUE", True, "", None, "obs", 1.0, "#REF!", [["true", "true"]]):
        yield Case("HITRATE", (0.9, 0.8, 0.1, option))
    yield Case("CUTCHANCE", (0.9, 0.94, 0.95, "sem"))


def ranges():
    """Calls that spill."""
    mixed = column(0.5, None, "75th", 75.0, "#REF!", 0.9)
    yield Case("HITRATE", ([[0.8, 0.9, 2.0]], mixed, 0.1))
    yield Case("RETEST", (0.9, [[0.5, 0.6], [None, 0.8]], [[0.05, 0.1]]))
    yield Case("HITRATEREL", (mixed, 0.1, 0.8))
    yield Case("REVERSAL", (0.9, column(0.5, 0.6), column(0.1, 0.2, 0.3)))
    yield Case("PRBAND", (0.9, mixed, column(0.9, None, 0.5, 0.5, 0.5, 5.0), "retest"))
    yield Case("PRBAND", (0.9, 0.9, OMITTED, "true", 0.8))
    yield Case("PRBAND", (0.9, [[0.5, 0.6]]))
    yield Case("RELIABLECHANGE", (column(0.8, 0.9), 0.5, 0.7, column(None, 0.7)))
    sittings = [[0.94, "96th"], [None, 0.97], [None, ""], ["ABS", 75.0], [0.96, None], [0.9, 0.9]]
    yield Case("SITTINGSCHANCE", (0.9, sittings, 0.95, None, 0.2, column(1, 1, 1, 1, 2, 2)))
    yield Case("SITTINGSCHANCE", (column(0.8, 0.9), sittings[:1], 0.95))
    yield Case("SITTINGSCHANCE", (0.9, sittings, [[0.9, 0.95]]))
    yield Case("SITTINGSCHANCE", (0.9, [[0.9] * 11], 0.95))
    yield Case("RETESTACCURACY", (0.9, mixed, [[1.0, 2.0, 2.5]], "mean"))
    table = column(0.0, 1.0, 2.0), column(1.0, 2.0, 1.0)
    yield Case("EQUATE", (column(0.0, 2.5, 2.6, None, "two"), *table, *table))
    yield Case("PERCENTILERANK", ([[-5.0, 0.3, 9.0]], *table))


def random_table(rng):
    size, step = rng.integers(1, 12), rng.choice([1, 0.5, 0.1, 10, 1 / 3])
    scores = rng.choice([0, -2, 200]) + step * np.arange(size)
    counts = rng.integers(0, 5, size) * (rng.random(size) < 0.7)
    counts[rng.integers(size)] += 1
    rows = list(zip(scores.tolist(), (counts * rng.choice([1, 1, 0.1])).tolist(), strict=True))
    rows = [row for row in rows if row[1] or rng.random() < 0.7] + [rows[0], (None, None)]
    return [
        column(*cells) for cells in zip(*(rows[i] for i in rng.permutation(len(rows))), strict=True)
    ]


def tables():
    """Small tables in any order, with gaps, repeats, blank rows and many exact ties."""
    rng = np.random.default_rng(1993)
    for _ in range(40):
        x, y = random_table(rng), random_table(rng)
        listed = [score for (score,) in x[0] if score is not None]
        yield Case("EQUATE", (float(rng.choice(listed)), *x, *y))
        yield Case("EQUATE", (float(rng.uniform(min(listed) - 1, max(listed) + 1)), *x, *y))
        yield Case("PERCENTILERANK", (float(rng.uniform(min(listed), max(listed))), *x))
        yield Case("SCOREATRANK", (float(rng.choice([0, 0.25, 0.5, 0.6, 1])), *x))
    whole = column(*map(float, range(4)))
    yield Case("EQUATE", (1.0, whole[:3], column(1, 2, 1), whole, column(2, 0, 0, 2)))
    yield Case("PERCENTILERANK", (0.3, column(0.1 + 0.2, 0.3, 0.4), column(1, 1, 1)))
    yield Case("PERCENTILERANK", (3.0, column(0, 2, 5), column(1, 1, 1)))
    for step in (5.0, 3.0, 0.0, "five", None):
        yield Case("PERCENTILERANK", (7.0, column(0, 10, 20), column(1, 2, 1), step))
    twenty = [*range(10, 30)]
    for scores, counts in [
        ([0, 1, 2], [1, -2, 1]),
        ([0, None, 2], [1, 2, 1]),
        ([0, 1, 2], [None, None, None]),
        ([0, 1, 2], [0, 0, 0]),
        ([0, 1, "2+"], [1, 2, 1]),
        ([0, 1, 2], [1, "many", 1]),
        ([0, 1, 2], [1, "#REF!", 1]),
        ([0, 1, 2, "Total"], [1, 2, 1, 5]),
        ([2024, 0, 1, 2], [2025, 1, 2, 1]),
        ([0, 1, 200_000], [1, 1, 1]),
        ([*twenty, 20.1], [50] * 20 + [1]),
        ([*twenty, 999], [50] * 20 + [1]),
        ([*twenty, 99], [50] * 21),
        ([97, 98, 99], [1, 2, 1]),
        ([*twenty, -1], [5] * 21),
        ([*twenty, 0], [5] * 20 + [1]),
        ([*twenty, 70], [5] * 20 + [1]),
        ([*twenty, 40], [5] * 20 + [3]),
        ([*twenty, 40], [5] * 20 + [2]),
        ([*twenty, 40, 41], [5] * 20 + [1, 9]),
        ([*twenty, -10], [5] * 20 + [3]),
        ([*twenty, -10], [5] * 20 + [2]),
        *(
            ([*range(200, 801, 50), code], [floor, *[5] * 11, 1, pile])
            for code in (1, 50, 1000)
            for floor, pile in ((1, 2), (1, 4), (4, 4))
        ),
        ([60, 65, 72, 99], [1, 1, 1, 1]),
        ([60, 65, 72, 99], [1, 1, 1, 2]),
        ([0, 410, 420, 430], [1, 2, 2, 2]),
        ([*range(770, 790)], [1] * 7 + [9] + [1] * 12),
        ([*range(700, 810, 10), 777], [5] * 11 + [6]),
        ([0, 1, 2, 3, 4], [None, 2, 1, None, None]),
        ([-2, -1, 1, 2, 3], [None, None, 1, 2, 0]),
        ([0, 1, 2, 3, 4, 10], [1, 2, 4, 2, 1, 10]),
        ([-17, 0, 23, 54], [1, 1, 1, 1]),
        ([round(100 * right / 52, 1) for right in range(53)], [1] * 53),
    ]:
        yield Case("PERCENTILERANK", (1.0, column(*scores), column(*counts)))


def labelled_tables():
    """Tables with text in them, students' own scores, and options."""
    table = column(0, 1, 2), column(1, 2, 1)
    for scores, counts in [
        (["Form 2", None, "Score", 0, "1", 2], [None, None, "Students", 1, "2", None]),
        ([0, 1, 2, None, "Total"], [1, 2, 1, None, 4]),
        (["700+", 0, 1], ["1,234", 1, 2]),
        ([0, 1, 2], [1, True, 1]),
    ]:
        yield Case("PERCENTILERANK", (1.0, column(*scores), column(*counts)))
    for scores in (["Form 2", 1, "ABS", 2, "*", "3"], [1, "A12", 3], [1, True, 3], [None, None]):
        yield Case("PERCENTILERANK", (2.0, column(*scores)))
    for below in ([], [None, 55], [5.5], [5.5, 2.87, 1, 10, 10], [9.5], [5.5 + 1e-9], [2.5, 5.227]):
        yield Case("PERCENTILERANK", (3.0, column(*range(1, 11), *below)))
    coded = column(50, 55, 60, 99), column(1, 1, 1, 2)
    for ends in ([[0, 100]], column(0, 60), [[100, 0]], [[0, None]], [[0, 1, 2]], [[None, None]]):
        yield Case("SCOREATRANK", (0.0, *coded, None, ends))
    yield Case("EQUATE", (5.0, *table, *table, *[None] * 6, [[0, 5]], [["0", 4]]))
    yield Case("PERCENTILERANK", (1.0, [[0, 1, 2]], table[1]))
    yield Case("PERCENTILERANK", (1.0, [[0, 1], [2, 3]]))
    yield Case("PERCENTILERANK", (1.0, table[0], column(1, 2)))
    yield Case("EQUATE", (2.0, column(1, 2, 2, 3), OMITTED, column(2, 4, 4, 8), OMITTED))
    yield Case("EQUATE", (1.2, *table, *table, "Equipercentile", 1.0, "none"))
    yield Case("EQUATE", (1.2, *table, *table, None, None, None, None, 0.5, 1.0))
    for options in (["linear"], [None, 2.0], [None, None, "uniform"], [None, None, None, 0.5]):
        yield Case("EQUATE", (1.2, *table, *table, *options), may_refuse=True)


def groups():
    """Classes with and without capped ranks, and ranges as people keep them."""
    rng = np.random.default_rng(14)
    classes = [
        np.clip(ndtr(rng.normal(mean, sd, size)).round(decimals), 0.01, 0.99).tolist()
        for mean, sd, size, decimals in [
            (0, 0.8, 12, 2),
            (2.2, 1, 15, 2),
            (-1.8, 1, 14, 2),
            (0, 2.2, 16, 2),
            (2, 1, 9, 4),
        ]
    ]
    classes += [[0.001, 0.2, 0.455, 0.7, 0.99, 99.9 / 100]]
    classes += [[0.5], [0.5] * 3, [0.99] * 7 + [0.9, 0.95], [0.99] * 6 + [0.9, 0.95]]
    classes += [["Fall 2026", "PR", 0.3, None, "ABS", "0.4", "75%", "*", 0.9]]
    classes += [[0.3, bad, 0.5] for bad in (0.0, 1.0, 75.0, "A12", True, "#REF!")]
    classes += [[None, None], ["PR", "ABS"], [*np.arange(1, 11).tolist(), 5.5]]
    classes[-1] = [each / 100 for each in classes[-1]]
    for cells in classes:
        ranks = column(*cells)
        yield Case("GROUPBAND", (0.9, ranks))
        yield Case("GROUPBAND", (0.9, ranks, 0.8, "median"))
        yield Case("GROUPSHARE", (0.9, ranks, column(0.01, 0.5, 0.99, 0.995), 0.9))
    for cells in (classes[0], classes[3], [0.5]):
        yield Case("GROUPBAND", (0.8, column(*cells), 0.9, "mean", "measurement"))
    yield Case("GROUPBAND", (0.9, [[0.2, 0.3], [0.4, 0.5]]))
    yield Case("GROUPBAND", (0.9, [[0.2, 0.3]], None, "median", "measurement"))
    yield Case("GROUPBAND", (0.9, [[0.2, 0.3, "12a"]]))
    yield Case("GROUPSHARE", (0.9, [[0.2, 0.3]], 0.5, None, "measurement"), may_refuse=True)


def lay_out(sheet, look, cases, *, constant_options=False):
    """Write each case's arguments in a band of rows, and give its top row and its operands."""
    row = 0
    for case in cases:
        operands, left, height = [], 8, case.room
        for argument, value in zip(CATALOGUE[case.name].arguments, case.values, strict=False):
            rows = value if isinstance(value, list) else [[value]]
            down, across = range(row, row + len(rows)), range(left, left + len(rows[0]))
            if value is OMITTED:
                operands.append(None)
            elif constant_options and argument.kind in (Kind.OPTION, Kind.TEXT):
                operands.append(expression(value))
            else:
                is_one = len(down) * len(across) == 1
                first = Ref(sheet.name, row, left, value)
                operands.append(first if is_one else Area(sheet.name, down, across, rows))
                for at, cells in zip(down, rows, strict=True):
                    for place, cell in zip(across, cells, strict=True):
                        is_formula = cell in EXCEL_ERRORS or cell == ""
                        sheet.put(
                            at, place, Formula(cell or '""', cell) if is_formula else cell, look
                        )
            left, height = across.stop, max(height, len(rows))
        yield row, operands
        row += height


def write_lambda_calls(path, cases):
    """Write a workbook that calls the LAMBDAs in its first column. Give each case and its row."""
    rows = []
    with path.open("wb") as file, NamelessWorkbook(file) as book:
        sheet, look = book.add_worksheet(), book.look()
        scope = Scope(sheet.name)
        for case, (row, operands) in zip(cases, lay_out(sheet, look, cases), strict=True):
            texts = ",".join("" if each is None else each.text(scope) for each in operands)
            sheet.put(row, 0, Formula(f"{case.name}({texts})", -999, f"A{row + 1}", True), look)
            rows.append((case, row))
        define_lambdas(book)
    return rows


def agrees(case, got, expected):
    """Whether a cell matches the add-in's, to 1e-6."""
    if case.may_refuse and got in EXCEL_ERRORS:
        return True
    return got == (expected if isinstance(expected, str) else pytest.approx(expected, abs=1e-6))
