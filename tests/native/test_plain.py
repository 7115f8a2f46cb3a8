"""The plain formulas give what the add-in gives, in LibreOffice."""

from functools import partial

import openpyxl
import pytest

from prxl.output.nameless_workbook import NamelessWorkbook
from prxl.output.xlsxwriter_internals import Formula
from prxl.udfs import call
from prxl.udfs.catalogue import CATALOGUE
from prxl.workbook.template.expressions import Call, Scope
from prxl.workbook.template.plain import written_out
from prxl.workbook.template.workings import Workings
from tests.libreoffice import convert
from tests.native import cases

TABLES = [cases.numbers, cases.tables, cases.rules, cases.retests]


def holds_true(case):
    """LibreOffice stores TRUE as the number 1, so no formula there can refuse it."""
    return any(value is True for value in case.values)


def write_calls(table, path):
    """Write a table's formulas. Give each one's case, row and column, and the add-in's answer."""
    cells = []
    chosen = [case for case in table() if not holds_true(case)]
    with path.open("wb") as file, NamelessWorkbook(file) as book:
        sheet, look, workings = book.add_worksheet(), book.look(), Workings()
        scope = Scope(sheet.name, written_out=partial(written_out, workings))
        laid_out = cases.lay_out(sheet, look, chosen, constant_options=True)
        for case, (row, operands) in zip(chosen, laid_out, strict=True):
            result = call(case.name, *case.cell_values)
            expected = result[0] if CATALOGUE[case.name].results else [result]
            for column, value in enumerate(expected):
                formula = Call(case.name, *operands, result=column).text(scope)
                assert len(formula) <= 8192
                sheet.put(row, column, Formula(formula, -999), look)
                cells.append((case, row, column, value))
        workings.write(book)
    return cells


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """Each table's cells and its workbook, from one run of LibreOffice."""
    folder = tmp_path_factory.mktemp("plain")
    paths = [folder / f"{table.__name__}.xlsx" for table in TABLES]
    cells = list(map(write_calls, TABLES, paths))
    books = convert(paths, folder, "xlsx")
    return dict(zip(TABLES, zip(cells, books, strict=True), strict=True))


@pytest.mark.parametrize("table", TABLES)
def test_plain_formulas_agree_with_the_add_in(recalculated, table):
    cells, path = recalculated[table]
    sheet = openpyxl.load_workbook(path, data_only=True).worksheets[0]
    found = [(case, sheet.cell(row + 1, col + 1).value, value) for case, row, col, value in cells]
    wrong = [each for each in found if not cases.agrees(*each)]
    assert not wrong, "\n".join(map(str, wrong))
