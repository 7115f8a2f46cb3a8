"""The reader of a sheet's XML, on the forms that different programs write."""

from contextlib import ExitStack
from datetime import datetime, time, timedelta
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from prxl.core.errors import UnreadableError
from prxl.tables import worksheets
from prxl.tables.cells import UNCALCULATED, Formatted, logical
from prxl.tables.worksheets import sheet_grids
from tests.tables.readers import append_rows, read_columns

HEADER = ["Name", "Score"]


def rows_of(path):
    with ExitStack() as stack:
        return list(sheet_grids(path, None, stack)[0].below((1, HEADER)))


def with_xml(folder, xml):
    """A workbook that has a header, and then these rows."""
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    book.save(folder / "header.xlsx")
    return append_rows(folder / "header.xlsx", folder / "in.xlsx", xml)


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_values_keep_their_formats(tmp_path, epoch):
    formatted = [
        Formatted(datetime(2015, 3, 1), "d mmm yyyy"),
        Formatted(time(9, 30), "h:mm"),
        Formatted(timedelta(hours=30), "[h]:mm:ss"),
        Formatted(1, "000"),
        Formatted(1, "0%"),
    ]
    plain = [1, True, 1e-20, 2.5, "1", "#N/A"]
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(HEADER)
    book.active.append([*(each.value for each in formatted), *plain])
    for cell, each in zip(book.active[2], formatted, strict=False):
        cell.number_format = each.number_format
    book.save(tmp_path / "in.xlsx")
    plain[1] = logical(True)
    assert repr(rows_of(tmp_path / "in.xlsx")) == repr([(2, [*formatted, *plain])])


@pytest.mark.parametrize(
    ("xml", "cells"),
    [
        (b"<c><v>1</v></c><c/><c><v>3</v></c>", [1, None, 3]),
        (b'<c r="C2"><v>3</v></c><c><v>4</v></c><c r="A2"><v>1</v></c>', [1, None, 3, 4]),
        (b'<c t="d"><v>2015-03-01T09:00:00</v></c>', [datetime(2015, 3, 1, 9)]),
        (
            b'<c t="inlineStr"><is><r><t>a </t></r><r><t>b</t></r><rPh><t>c</t></rPh></is></c>',
            ["a b"],
        ),
        (b'<c t="str"><f>A1</f><v>a_x000D_</v></c><c t="str"><f>A1</f><v/></c>', ["a\r"]),
        # LibreOffice writes its codes in lower case.
        (b'<c t="str"><v>a_x000b_b_x005f_x000b_</v></c>', ["a\vb_x000b_"]),
        (b'<c><f>A1</f><v>2</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c>', [2, "#DIV/0!"]),
        # openpyxl asks Excel to calculate on opening, so a stored 0 is only a stand-in.
        (b"<c><f>A1</f></c><c><f>A1</f><v>0</v></c><c><v>0</v></c>", [*[UNCALCULATED] * 2, 0]),
    ],
)
def test_each_way_to_write_a_cell(tmp_path, xml, cells):
    assert rows_of(with_xml(tmp_path, b'<row r="2">%s</row>' % xml)) == [(2, cells)]


def test_rows_need_no_numbers(tmp_path):
    xml = b"<row/><row><c><v>1</v></c></row>"
    assert rows_of(with_xml(tmp_path, xml)) == [(3, [1])]


@pytest.mark.parametrize("numbers", [(2, 2, 3), (3, 2, 4), (2, 4, 3)])
def test_rows_out_of_order_are_not_dropped_in_silence(tmp_path, numbers):
    xml = b"".join(b'<row r="%d"><c><v>1</v></c></row>' % number for number in numbers)
    with pytest.raises(UnreadableError, match="is damaged"):
        rows_of(with_xml(tmp_path, xml))


def test_a_strict_workbook_is_called_what_it_is(tmp_path):
    usual = b"schemas.openxmlformats.org/officeDocument/2006/relationships"
    with ZipFile(with_xml(tmp_path, b"")) as old, ZipFile(tmp_path / "strict.xlsx", "w") as new:
        for part in old.namelist():
            strict = old.read(part).replace(
                usual, b"purl.oclc.org/ooxml/officeDocument/relationships"
            )
            new.writestr(part, strict)
    with pytest.raises(UnreadableError, match="Strict Open XML, save a copy"):
        rows_of(tmp_path / "strict.xlsx")


@pytest.mark.parametrize("size", [5, 11, 29, 64, 8_192])
def test_a_name_that_looks_like_markup_loses_no_row_and_shows_no_hidden_one(
    tmp_path, monkeypatch, size
):
    monkeypatch.setattr(worksheets, "_BYTES_AT_ONCE", size)
    cells = b'<c t="inlineStr"><is><t>Woodrow Wilson, row 2</t></is></c><c><v>%d</v></c>'
    xml = b"".join(
        b'<row r="%d" hidden="%d">%s</row>' % (n, n == 4, cells % n) for n in range(2, 7)
    )
    (scores,) = read_columns(with_xml(tmp_path, xml), ["Score"], hidden_rows="skip")
    assert scores.cells == [2, 3, 5, 6]


def test_the_main_part_may_have_any_name(tmp_path):
    with (
        ZipFile(with_xml(tmp_path, b"<row><c><v>1</v></c></row>")) as old,
        ZipFile(tmp_path / "new.xlsx", "w") as new,
    ):
        for part in old.namelist():
            new.writestr(
                part.replace("workbook.xml", "main.xml"),
                old.read(part).replace(b"workbook.xml", b"main.xml"),
            )
    assert rows_of(tmp_path / "new.xlsx") == [(2, [1])]
