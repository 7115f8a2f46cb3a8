"""Cells in memory give what the same cells give from a saved workbook."""

from datetime import datetime

import openpyxl
import pytest

from prxl import InputError
from prxl.tables.in_memory import OpenSheet
from prxl.workbook import report

OPTIONS = {"percentile": "PR", "rel": 0.9, "cut": 95}
NOT_AVAILABLE = -2146826246
# From B2, as COM delivers them. 42064 is 1 March 2015, and 40602 is too if dates count from 1904.
VALUES = [
    ("Simulated", None, None, None, None, None),
    ("ID", "School", "Born", "IEP", "New", "PR"),
    (7.0, "North", "day", "secret", True, 0.94),
    (8.0, None, None, "secret", 1.0, 50.0),
    (None, None, None, None, None, None),
    (9.0, "South", None, None, False, NOT_AVAILABLE),
    (10.0, "South", None, None, None, ">99"),
]
FORMATS = [
    "00000",
    "General",
    "d mmm yyyy",
    "General",
    "General",
    ["General"] * 2 + ["0%"] + ["General"] * 4,
]


def in_memory(*, is_1904=False):
    day = 40602.0 if is_1904 else 42064.0
    values = [[day if cell == "day" else cell for cell in row] for row in VALUES]
    return OpenSheet("Roster", values, FORMATS, (2, 2), [8], [5], ["C4:C5"], is_1904)


def saved(path):
    sheet = openpyxl.Workbook().active
    special = {"day": datetime(2015, 3, 1), NOT_AVAILABLE: "#N/A"}
    for row, cells in enumerate(VALUES):
        for column, (value, codes) in enumerate(zip(cells, FORMATS, strict=True)):
            cell = sheet.cell(row + 2, column + 2, special.get(value, value))
            cell.number_format = codes if isinstance(codes, str) else codes[row]
    sheet.row_dimensions[8].hidden = sheet.column_dimensions["E"].hidden = True
    sheet.merge_cells("C4:C5")
    sheet.parent.save(path)
    return path


@pytest.mark.parametrize("is_1904", [False, True])
def test_formats_merges_and_what_is_hidden_all_count(tmp_path, is_1904):
    made, from_file = (
        report(source, tmp_path / f"{at}.csv", hidden_rows="skip", **OPTIONS)
        for at, source in enumerate([in_memory(is_1904=is_1904), saved(tmp_path / "in.xlsx")])
    )
    lines = made.file.read_text("utf-8-sig").splitlines()
    assert [line.split(",")[1:6] for line in lines[1:]] == [
        ["00007", "North", "2015-03-01", "TRUE", "94%"],
        ["00008", "North", "", "1", "50"],
        ["00009", "South", "", "FALSE", "#N/A"],
    ]
    assert made.file.read_bytes() == from_file.file.read_bytes()
    assert (made.dropped, made.left_out) == (("IEP",), {"Hidden rows left out": 1})
    assert made.students.ID.tolist() == ["00007", "00008", "00009"]


def test_a_message_has_the_sheets_own_name_and_row():
    with pytest.raises(InputError, match=r"^Roster hides rows, from row 8 on"):
        report(in_memory(), **OPTIONS)
