"""The template's sheet Items: its formulas in LibreOffice, and their values in Python."""

from io import BytesIO

import numpy as np
import pytest
from xlsxwriter.utility import xl_rowcol_to_cell

import prxl
from prxl.udfs import call
from prxl.workbook.template.sheet import Sheet
from prxl.workbook.template.sheets.class_items import items_sheet
from prxl.workbook.template.writer import write
from tests.items.simulated_items import Design, sitting
from tests.libreoffice import recalculate
from tests.workbooks import spoil, stored_values

EXAMPLE = items_sheet()
TOP, LEFT, *_ = EXAMPLE.names["item_scores"].corners
ALPHA = EXAMPLE.names["item_alpha"]
MOST, WARNING = (ALPHA.row - 2, ALPHA.column), (ALPHA.row - 1, 1)
MARKS = sitting(Design(20), 40, np.random.default_rng(1))[0]
PARTIAL = sitting(Design(6, points=4), 25, np.random.default_rng(2))[0] / 2
PARTIAL = np.column_stack([PARTIAL, np.ones(25)]).tolist()
PARTIAL[3][1], PARTIAL[7] = None, [None] * 7


def pasted(rows, most=1, *, down=0, clear=True):
    """The sheet as it is after a paste."""
    cells = {(TOP + r, LEFT + c): None for r in range(40) for c in range(20)} if clear else {}
    cells |= {
        (TOP + down + r, LEFT + c): v for r, row in enumerate(rows) for c, v in enumerate(row)
    }
    cells[MOST], put = most, Sheet.put

    def put_pasted(sheet, row, column, content, style="body", **options):
        if not sheet.entries:
            for place, value in cells.items():
                put(sheet, *place, value)
        return put(sheet, row, column, cells.get((row, column), content), style, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Sheet, "put", put_pasted)
        return items_sheet()


def assert_matches_the_functions(value, rows):
    found = prxl.item_reliability(rows)
    names = "alpha", "low", "high", "sem", "mean", "sd", "students", "items"
    shown = [value(ALPHA.row + down, ALPHA.column) for down in range(len(names))]
    assert shown == pytest.approx([getattr(found, name) for name in names])
    for row, expected in enumerate(call("ITEMSTATS", rows)[1:], TOP):
        figures = ["" if cell == "#N/A" else cell for cell in expected[1:]]
        assert [value(row, column) for column in range(2, 9)] == pytest.approx(figures)


def test_the_example_matches_the_functions_and_shows_its_miskey():
    assert_matches_the_functions(EXAMPLE.value, EXAMPLE.names["item_scores"].value)
    assert "simulated" in EXAMPLE.value(*WARNING)
    assert EXAMPLE.value(TOP + 6, 8) == "Check the key"


def test_a_class_with_partial_credit_and_blanks_in_libreoffice(tmp_path):
    write(book := BytesIO(), [pasted(PARTIAL, 2)], "plain", lambda _share: None)
    (path := tmp_path / "items.xlsx").write_bytes(book.getvalue())
    values = stored_values(recalculate(spoil(path, tmp_path / "spoiled.xlsx"), tmp_path))

    def value(*place):
        return values.get(("Items", xl_rowcol_to_cell(*place)), "")

    assert_matches_the_functions(value, PARTIAL)
    assert value(*WARNING) == ""


def test_blanks_that_are_wrong_answers_or_not_reached_score_0():
    reached = np.arange(20) < np.linspace(8, 24, 40)[:, None]
    for rows in (np.where(MARKS, 1, None), np.where(reached, MARKS, None)):
        sheet, zeroed = pasted(rows.tolist()), np.nan_to_num(rows.astype(float))
        alpha = 20 / 19 * (1 - zeroed.var(axis=0).sum() / zeroed.sum(axis=1).var())
        assert sheet.value(ALPHA.row, ALPHA.column) == pytest.approx(alpha)


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (MARKS[:25], {"clear": False}, "example is left"),
        (MARKS[:, :10], {"clear": False}, "example is left"),
        (MARKS, {"down": -1}, "holds scores"),
        (np.tile(MARKS, 4), {}, "runs outside"),
        (np.tile(MARKS, (6, 1)), {}, "runs outside"),
        ([["Ann", 1, 0], ["Bo", 1, 1]], {}, "holds text"),
        (np.column_stack([np.arange(40), MARKS]), {}, "Clear any IDs"),
        (np.column_stack([MARKS, MARKS.sum(axis=1)]), {"most": 20}, "total of the others"),
        (np.vstack([MARKS, MARKS.mean(axis=0)]), {}, "row of averages"),
        (MARKS + 1, {"most": 4}, "options that were chosen"),
        (np.where(np.add.outer(range(40), range(20)) % 2, MARKS, None), {}, "not given it"),
        (np.column_stack([MARKS, [None, 0, None, 1] * 10]), {}, "not given it"),
        (MARKS, {"most": None}, "as a number above 0"),
        ([], {}, "at least two"),
    ],
)
def test_a_wrong_paste_gives_errors_and_says_why(rows, options, words):
    sheet = pasted(rows.tolist() if isinstance(rows, np.ndarray) else rows, **options)
    assert words in sheet.value(*WARNING)
    assert {sheet.value(ALPHA.row + down, ALPHA.column) for down in range(8)} == {"#N/A"}
    assert {sheet.value(TOP + 1, column) for column in range(2, 9)} <= {"#N/A", ""}
