"""Rows and columns that nobody can see, and rows that are nobody's."""

import openpyxl
import pytest
import xlsxwriter

from prxl import InputError
from tests.tables.readers import read_columns, read_table

ROWS = [["ID", "IEP", "PR"], ["S1", "Y", 90], ["S2", "N", 50], ["S3", "Y", 20]]


def saved(path, heights, widths, **defaults):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    for number, height in heights.items():
        book.active.row_dimensions[number].height = height
    for letter, width in widths.items():
        book.active.column_dimensions[letter].width = width
    for name, value in defaults.items():
        setattr(book.active.sheet_format, name, value)
    book.save(path := path / "in.xlsx")
    return path


@pytest.mark.parametrize(
    ("heights", "defaults"), [({3: 0.5, 4: 8}, {}), ({1: 15, 2: 15, 4: 15}, {"zeroHeight": True})]
)
def test_a_row_with_no_height_is_hidden(tmp_path, heights, defaults):
    path = saved(tmp_path, heights, {}, **defaults)
    with pytest.raises(InputError, match="hides rows, from row 3"):
        read_columns(path, ["PR"])
    assert read_columns(path, ["PR"], hidden_rows="skip")[0].cells == [90, 20]


def test_hiding_the_unused_rows_hides_no_student(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.set_default_row(hide_unused_rows=True)
        for number, row in enumerate(ROWS):
            sheet.write_row(number, 0, row)
    assert read_columns(path, ["PR"])[0].cells == [90, 50, 20]


@pytest.mark.parametrize(
    ("widths", "defaults"), [({"B": 0.1, "C": 2}, {}), ({"A": 9, "C": 9}, {"defaultColWidth": 0})]
)
def test_a_column_with_no_width_is_hidden(tmp_path, widths, defaults):
    table = read_table(saved(tmp_path, {}, widths, **defaults), ["PR"])
    assert list(map(table.is_hidden, range(3))) == [False, True, False]


@pytest.mark.parametrize(
    ("lines", "students"),
    [
        ("Name,PR|A,1|All Students,2|District,3|Overall,4|Statewide,5|Al Overall,6", [1, 6]),
        ("School,Name,PR|N,A,1|All Students,,2|District,,3|N,Overall,4|District,B,5", [1, 5]),
        ("School,PR|North,1|All Saints,2|All schools (n=2),3", [1, 2]),
        ("ID,Last Name,PR|7,Overall,1|8,Nation,2|,Overall,3", [1, 2]),
        ("Subtest,PR|Reading,1|Overall,2", [1, 2]),
        ("Sample,PR|State,1|State,2|State,3|State,4|Overall,5", [1, 2, 3, 4]),
    ],
)
def test_a_group_with_no_students_name_is_a_summary(tmp_path, lines, students):
    (path := tmp_path / "in.csv").write_text(lines.replace("|", "\n"), encoding="utf-8")
    assert read_columns(path, ["PR"], skip_summaries=True)[0].cells == students
