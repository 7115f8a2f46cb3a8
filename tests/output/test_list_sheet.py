"""The writer of long lists, beside XlsxWriter's own way of writing one cell at a time."""

import csv
import io
import random
import re
import zipfile
from datetime import date, datetime, time, timedelta
from math import inf, nan

import openpyxl
import pytest
import xlsxwriter

from prxl.core.errors import OutOfRangeError
from prxl.output import list_sheet, nameless_workbook
from prxl.output.csv_writer import write_csv
from prxl.output.document import ListColumn, LongList
from prxl.output.list_sheet import ListWriter
from prxl.output.nameless_workbook import NamelessWorkbook
from prxl.output.style import INPUT_FILL
from prxl.tables.cells import Formatted
from prxl.tables.grouping import as_cells
from tests.tables.readers import rows_of
from tests.workbooks import assert_valid, lint

TEXTS = [
    *(
        "007",
        "=1+1",
        "{=A1}",
        "https://example.org",
        "#N/A",
        "TRUE",
        "Zoë O'Neil, Jr",
        "李明",
        "😀",
    ),
    *(" edges ", "two\r\nlines", "\ttab", "a\x01b", "_x000D_", "_x0041_", "x005F_", "a & <b>"),
    *("two\n\nletters", "ends\n", "\xa0hard", "a\uffffb", "a\0b"),
    *("<r>a & b</r>", ' t="s">', "x" * 32_767),
]
# Each cell, the XlsxWriter method and the value that write it, and its number format.
AWKWARD = [
    *((text, "string", text, "General") for text in TEXTS if not text.startswith("<r>")),
    *((each, "number", each, "General") for each in (1, 0, -2.5, 1 / 3, 1e-20)),
    *((each, "boolean", each, "General") for each in (True, False)),
    (10**11, "number", 10**11, "0"),
    (1e15, "number", 1e15, "0"),
    (10**15, "string", "1000000000000000", "General"),
    (inf, "string", "inf", "General"),
    (Formatted(7, "00000"), "number", 7, "00000"),
    (Formatted(0.94, "0%"), "number", 0.94, "0%"),
    (Formatted(date(2015, 3, 1), "d mmm"), "datetime", date(2015, 3, 1), "d mmm"),
    (date(1900, 2, 1), "datetime", date(1900, 2, 1), "yyyy-mm-dd"),
    (datetime(1900, 1, 1), "datetime", date(1900, 1, 1), "yyyy-mm-dd"),
    (date(1899, 1, 1), "string", "1899-01-01", "General"),
    (datetime(2024, 5, 1, 9, 30), "datetime", datetime(2024, 5, 1, 9, 30), "yyyy-mm-dd hh:mm:ss"),
    (time(9, 30), "datetime", time(9, 30), "hh:mm:ss"),
    (timedelta(hours=30), "datetime", timedelta(hours=30), "[h]:mm:ss"),
]
CELL = [ListColumn("Cell", None, 20)]


def long_list(columns, rows, **options):
    cells = (as_cells(row[at] for row in rows) for at in range(len(columns)))
    own = [column._replace(cells=each) for column, each in zip(columns, cells, strict=True)]
    return LongList("Students", own, **options)


def as_csv(columns, rows, style=(",", ".")):
    write_csv(file := io.BytesIO(), long_list(columns, rows, csv_style=style), print)
    return file.getvalue().decode("utf-8-sig")


@pytest.fixture
def listed(tmp_path):
    def write(columns, rows):
        path = tmp_path / "list.xlsx"
        with path.open("wb") as file, NamelessWorkbook(file, tmp_path) as workbook:
            ListWriter(workbook).write(long_list(columns, rows), print)
        return path

    return write


def first_sheet(path):
    return openpyxl.load_workbook(path).worksheets[0]


def held(path):
    return [(each.value, each.data_type, each.number_format) for (each,) in first_sheet(path).rows]


@pytest.mark.parametrize("is_inline", [False, True])
def test_awkward_cells_are_as_xlsxwriter_writes_them(listed, tmp_path, monkeypatch, is_inline):
    if is_inline:
        monkeypatch.setattr(nameless_workbook, "MAX_SHARED_BYTES", 0)
    with xlsxwriter.Workbook(tmp_path / "one by one.xlsx", {"constant_memory": is_inline}) as book:
        sheet = book.add_worksheet()
        sheet.write_string(0, 0, "Cell")
        for row, (_, kind, value, code) in enumerate(AWKWARD * 2, 1):
            getattr(sheet, f"write_{kind}")(row, 0, value, book.add_format({"num_format": code}))
    path = listed(CELL, [each[:1] for each in AWKWARD * 2])
    assert held(path) == held(tmp_path / "one by one.xlsx")


@pytest.mark.parametrize("shared_bytes", [0, 1_000, 100_000])
def test_text_is_read_back_as_it_was(listed, monkeypatch, shared_bytes):
    monkeypatch.setattr(nameless_workbook, "MAX_SHARED_BYTES", shared_bytes)
    path = listed([*CELL, ListColumn("N", None, 9)], [(text, 1) for text in TEXTS * 2])
    assert [cells[0] for cells in rows_of(path, "Cell", "N")] == TEXTS * 2


def test_a_file_of_both_shared_and_inline_text_is_valid(listed, monkeypatch):
    monkeypatch.setattr(nameless_workbook, "MAX_SHARED_BYTES", 1_000)
    path = listed(CELL, [[cell] for cell in [*TEXTS, *(each[0] for each in AWKWARD)]])
    assert_valid(path)
    assert not list(lint(path))
    with zipfile.ZipFile(path) as archive:
        sheet, shared = map(archive.read, ["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"])
    uses = len(re.findall(rb'<c [^>]*t="s"', sheet))
    assert b'count="%d" uniqueCount="%d"' % (uses, shared.count(b"<si>")) in shared
    assert 0 < uses < sheet.count(b"inlineStr")


def test_each_column_has_its_look_and_each_row_its_height(listed):
    columns = [
        ListColumn("ID", None, 9, wraps=False, csv_separator=",", is_hidden=True),
        ListColumn("Chance", None, 9, "0%"),
        ListColumn("Call", None, 10, highlighted=("Close",)),
    ]
    rows = [("12", 0.5, "Close"), ("word " * 9, nan, "abcdefgh " * 4), ("", None, "w" * 9_000)]
    sheet = first_sheet(listed(columns, rows * 70))
    assert [cell.value for cell in sheet[209]] == [12, 0.5, "Close"]
    assert [cell.value for cell in sheet[4][:2]] + [sheet["B3"].value] == [None] * 3
    assert (sheet["B2"].number_format, sheet["B2"].alignment.horizontal) == ("0%", "center")
    assert (sheet["C2"].fill.fgColor.rgb[2:], sheet["C3"].fill.fill_type) == (INPUT_FILL[1:], None)
    assert [sheet.row_dimensions[row].height for row in (2, 3, 4)] == [15, 60, 405]
    assert sheet.column_dimensions["A"].hidden
    assert (sheet.auto_filter.ref, sheet.freeze_panes) == ("A1:C211", "A2")


@pytest.mark.parametrize("needs_zip64", [0, 10**9])
def test_rows_keep_their_places_from_batch_to_batch(listed, monkeypatch, needs_zip64):
    monkeypatch.setattr(list_sheet, "_CELLS_AT_ONCE", 14)
    monkeypatch.setattr(nameless_workbook, "_NEEDS_ZIP64", needs_zip64)
    rows = [(f"S{at % 9}", at if at % 3 else None) for at in range(30)]
    sheet = first_sheet(listed([*CELL, ListColumn("N", None, 9)], rows))
    assert list(sheet.values) == [("Cell", "N"), *rows]


def test_a_list_of_nobody_has_its_header(listed):
    assert held(listed(CELL, [])) == [("Cell", "s", "General")]


def test_what_a_sheet_cannot_hold_is_refused(listed, monkeypatch):
    with pytest.raises(OutOfRangeError, match="32,767 characters"):
        listed(CELL, [["😀" * 20_000]])
    with pytest.raises(OutOfRangeError, match="16,384 columns"):
        listed(CELL * 16_385, [])
    monkeypatch.setattr(list_sheet, "MAX_SHEET_ROWS", 2)
    assert len(held(listed(CELL, [[1], [2]]))) == 3
    with pytest.raises(OutOfRangeError, match="holds 2 students"):
        listed(CELL, [[1], [2], [3]])


def test_as_csv_only_figures_take_the_decimal_mark():
    columns = [ListColumn("=ID", None, 9), ListColumn("Gain", None, 9, "0.0")]
    written = as_csv(columns, [("1.2", -1.5), ("a;b", None), (1.5, 2)], (";", ","))
    assert written == '\'=ID;Gain\r\n1.2;-1,5\r\n"a;b";\r\n1.5;2\r\n'


def test_written_text_is_never_a_formula():
    cells = ["=1+1", " @x", "-2+3", "\t+A1", "-5", -5, "-", "007", None]
    _, row = csv.reader(as_csv(CELL * len(cells), [cells]).splitlines())
    assert row == ["'=1+1", "' @x", "'-2+3", "'\t+A1", "-5", "-5", "-", "007", ""]


@pytest.mark.parametrize("separator", ",;")
def test_text_is_quoted_as_the_csv_module_would_and_alike_in_any_column(separator):
    rng, letters = random.Random(0), 'aaa555555--,.;"=+@% \t\r\n\x1c\xa0'
    cells = ["".join(rng.choices(letters, k=rng.randint(0, 3))) for _ in range(5_000)]
    # A column that is all text is checked in bulk, and one with a number cell by cell.
    in_bulk, one_by_one = (
        as_csv(CELL * len(cells), [cells, [other] * len(cells)], (separator, "."))
        for other in ("1", 1)
    )
    assert in_bulk == one_by_one
    rows = list(csv.reader(io.StringIO(in_bulk, newline=""), delimiter=separator))
    assert [cell.removeprefix("'") for cell in rows[1]] == cells
    csv.writer(again := io.StringIO(newline=""), delimiter=separator).writerows(rows)
    assert again.getvalue() == in_bulk


def test_what_is_written_is_read_back(tmp_path):
    rng = random.Random(1)
    table = [["x" + "".join(rng.choices('a,;"é \n', k=5)) for _ in range(8)] for _ in range(200)]
    written = as_csv([ListColumn(name, None, 9) for name in "abcdefgh"], table)
    (tmp_path / "out.csv").write_bytes(written.encode())
    assert rows_of(tmp_path / "out.csv", "c") == table
