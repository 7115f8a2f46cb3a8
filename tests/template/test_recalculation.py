"""LibreOffice recalculates the template from spoiled values, and must agree with Python."""

import re
from functools import partial
from zipfile import ZipFile

import pytest
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

import prxl
from prxl.tables.excel_errors import EXCEL_ERRORS
from prxl.udfs.catalogue import CATALOGUE
from prxl.workbook import build
from prxl.workbook.template.printing import FOLDED
from prxl.workbook.template.sheet import Sheet
from prxl.workbook.template.sheets.check import check
from prxl.workbook.template.sheets.equating import anchor_equating, equating
from prxl.workbook.template.sheets.my_test import my_test
from prxl.workbook.template.sheets.students import students
from prxl.workbook.template.writer import write
from tests.libreoffice import convert, recalculate
from tests.vba_bridge import recalculate_through_vba
from tests.workbooks import (
    SPOILED,
    enter,
    formulas,
    insert_cells,
    keep_formulas,
    spoil,
    stored_values,
)

pytestmark = pytest.mark.slow

ERROR = "an error"
VERDICT = "Check", "B4"
# Python takes no row as folded, since it would not fold one that was filled.
FOLDING = "Students", "B13"
FIRST_STUDENT, FIRST_SCORE, FIRST_NORM = 15, 9, 79
ANCHOR, FIRST_PAIR = "Anchor equating", 56
# What is pasted among points from 0 to 100, and the proportion that it must be read as.
ENTRIES = [
    (94, 0.94),
    ("94th", 0.94),
    (" 2ND ", 0.02),
    ("94 %", 0.94),
    ("94", 0.94),
    ("05", 0.05),
    ("94.0", 0.94),
    ("94\N{NO-BREAK SPACE}", 0.94),
    (99.9, 0.999),
    (1, 0.01),
    *((low, 0.005) for low in ("<1", "1-")),
    *((high, 0.995) for high in (">99", "> 99", "99+", 100, "100th")),
    *((bad, ERROR) for bad in (None, " ", "ABS", "*", 0, 999, -5, 0.94, "#DIV/0!")),
    *((bad, ERROR) for bad in ("9th4", "12:00", "1 1/2", "$94", "1e1", "90-94", ">50")),
    (50, 0.5),
]


def pasted(sheet, column, first_row, values, clear=0):
    values = [*values, *[None] * (clear - len(values))]
    return {(sheet, f"{column}{row}"): value for row, value in enumerate(values, first_row)}


GOOD = {
    **pasted("My test", "F", 5, ["Reading", "Assessment", "May 2027"]),
    **pasted("My test", "F", 9, [5, 12.5, 0.83, 0.05, 0.9, 0.21, 0.75]),
    **pasted("Two tests", "F", 4, [0.8, 0.7, 0.95, 0.98, 0.97]),
    **pasted("Retests", "D", 4, [0.8, 0.97, 0.05]),
    **pasted("Retests", "D", 36, [0.99, 0.25]),
    **pasted("Classes and schools", "F", 4, [0.8, 0.9, 0.7, 40, 0.02]),
    ("Exhibit IA", "F4"): 0.33,
    ("Exhibit IA", "B10"): 0.42,
    ("Exhibit IA", "B20"): 0.99,
    ("Exhibit IA", "L9"): 0.4,
    ("Exhibit IC", "F5"): 0.5,
    ("Exhibit ID", "B10"): 0.6,
    ("Exhibit IG", "F4"): 0.975,
    ("Exhibit IIB", "F4"): 0.02,
    ("Exhibit IIIA", "F6"): 0.11,
    ("Exhibit IIIB", "G4"): 0.99,
    ("Students", "D5"): 0.8,
    ("Students", "D7"): 90,
    ("Students", "D8"): 0.9,
    **pasted("Students", "B", FIRST_STUDENT, [], clear=30),
    **pasted("Students", "C", FIRST_STUDENT, [entry for entry, _ in ENTRIES]),
    **pasted(ANCHOR, "F", 4, ["external", "circlearc", 0, 0, 0, 0.5, 30]),
    (ANCHOR, "G6"): 44,
    **pasted(ANCHOR, "B", FIRST_PAIR, [20, 25.5, None, 31, 38, 28], clear=60),
    **pasted(ANCHOR, "C", FIRST_PAIR, [5, 8, 4, 9, 11, None], clear=60),
    # Half steps out of order, with a gap, against a form whose middle scores nobody got.
    **pasted("Equating", "B", FIRST_SCORE, [1, None, 0, 0.5], clear=41),
    **pasted("Equating", "C", FIRST_SCORE, [1, None, 1, 2], clear=41),
    **pasted("Equating", "G", FIRST_SCORE, [0, 10, 20, 30], clear=41),
    **pasted("Equating", "H", FIRST_SCORE, [2, 0, 0, 2], clear=41),
}
# Each bad paste, and a cell that would show a plausible number if it went unnoticed.
BAD = {
    ("Exhibit IB", "F4"): (75, "C10"),
    ("Exhibit ID", "B11"): (None, "C26"),
    ("Exhibit IE", "C8"): (10, "C9"),
    ("Exhibit IF", "F4"): ("high", "C9"),
    ("Exhibit IH", "B9"): (None, "C9"),
    ("Exhibit IIA", "F4"): ("#REF!", "C11"),
    ("Exhibit IIC", "B12"): (-0.1, "C12"),
    ("Exhibit IIIA", "F44"): (None, "C50"),
    ("Figures 3-5", "F8"): (None, "F11"),
}
CHANGES = GOOD | {cell: value for cell, (value, _) in BAD.items()}
NORMS = ["0-9", 10, 20, 30, 40, 50], ["<1", 5, 30, 65, 92, ">99"], [5, 4, 3, 3, 4, 5]
WITH_NORMS = CHANGES | {
    cell: value
    for column, values in zip("BCD", NORMS, strict=True)
    for cell, value in pasted("My test", column, FIRST_NORM, values).items()
}


def plainly(value):
    return ERROR if value in EXCEL_ERRORS else value


def disagreements(actual, expected, cells):
    pairs = {cell: (plainly(actual.get(cell)), plainly(expected.get(cell))) for cell in cells}
    wrong = {
        cell: (have, want)
        for cell, (have, want) in pairs.items()
        if have != want and have != pytest.approx(want, abs=1e-6)
    }
    return dict(list(wrong.items())[:20])


def recalculated(path, folder, changes, engine=recalculate):
    spoiled = spoil(path, folder / f"spoiled{path.suffix}")
    return stored_values(engine(enter(spoiled, folder / f"changed{path.suffix}", changes), folder))


@pytest.fixture(scope="module")
def shipped(stored):
    return stored("plain")


@pytest.fixture(scope="module")
def changed(edition, tmp_path_factory):
    return recalculated(edition("plain"), tmp_path_factory.mktemp("changed"), CHANGES)


def test_spoiling_reaches_every_formula(lists, tmp_path):
    spoiled = stored_values(spoil(lists, tmp_path / "spoiled.xlsx"))
    assert {spoiled[cell] for cell in formulas(lists)} == {SPOILED}


def test_every_plain_formula_gives_its_stored_value(edition, shipped, tmp_path):
    path = edition("plain")
    assert disagreements(recalculated(path, tmp_path, {}), shipped, formulas(path)) == {}


def built_with(changes, path, edition):
    """What Python stores when the template is built with changed inputs."""
    put, reached = Sheet.put, set()

    def put_changed(sheet, row, column, content, style="body", **options):
        cell = sheet.name, f"{get_column_letter(column + 1)}{row + 1}"
        if style == "input" and cell in changes:
            reached.add(cell)
            content = changes[cell]
        return put(sheet, row, column, content, style, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Sheet, "put", put_changed)
        build(path, edition)
    assert set(changes) - reached == set()
    return stored_values(path)


def test_every_plain_formula_follows_changed_inputs(edition, changed, tmp_path):
    expected = built_with(CHANGES, tmp_path / "expected.xlsx", "plain")
    # The steps of a search have no meaning, and no Python value, once its input is bad.
    cells = [cell for cell in formulas(edition("plain")) if cell[0] != "Workings"]
    cells.remove(FOLDING)
    assert disagreements(changed, expected, cells) == {}


def test_tables_follow_their_inputs(changed):
    assert changed["Exhibit IA", "L10"] == pytest.approx(prxl.hit_rate(0.42, 0.33, 0.4))
    assert changed["Exhibit IA", "B7"] == "Table IA1. Hit rate at the 33rd percentile"
    assert changed["Exhibit ID", "C55"] == pytest.approx(prxl.hit_rate(0.6, 0.9, 0.025))
    assert changed["Exhibit IG", "B6"].endswith("the 97.5th percentile")


def test_my_test_follows_an_sem_and_sd(changed):
    answers = [changed["My test", f"F{row}"] for row in range(18, 25)]
    assert answers == pytest.approx(
        [
            0.84,
            prxl.hit_rate(0.84, 0.83, 0.05),
            prxl.retest(0.84, 0.83, 0.05),
            prxl.above_standard(0.84, 0.83, 0.9),
            prxl.reversal(0.84, 0.83, 0.21),
            prxl.hit_rate_reliability(0.83, 0.05, 0.75),
            prxl.retest_reliability(0.83, 0.05, 0.75),
        ],
        abs=1e-6,
    )
    assert changed["My test", "B29"] == (
        "On a test with reliability 0.84, a student who truly stands at the 83rd percentile is "
        f"reported within 5 percentile points of it {answers[1]:.0%} of the time."
    )
    assert changed["My test", "B33"].endswith("in the wrong order under 1% of the time.")
    heading = [changed["My test", cell] for cell in ("B26", "B28", "K28")]
    assert heading == ["Reading", "Assessment", "May 2027"]
    assert f"This test: {answers[1]:.0%}" in changed.values()


@pytest.mark.parametrize(("cell", "case"), BAD.items(), ids=str)
def test_a_bad_paste_shows_as_an_error(shipped, changed, cell, case):
    assert isinstance(shipped[cell[0], case[1]], float)
    assert plainly(changed[cell[0], case[1]]) == ERROR


@pytest.mark.parametrize(("index", "case"), list(enumerate(ENTRIES)), ids=str)
def test_a_student_gets_the_right_figures_or_none(changed, index, case):
    row, read = FIRST_STUDENT + index, case[1]
    shown = [plainly(changed.get(("Students", f"{column}{row}"))) for column in "DEFG"]
    if read == ERROR:
        assert shown == [ERROR] * 4
        assert "percentile" in changed["Students", f"H{row}"]
    else:
        band = prxl.percentile_band(0.8, read, 0.9)
        edge, end = {0.005: (0.005, 0), 0.995: (0.995, 1), 0.999: (0.9985, 1)}.get(read, [read] * 2)
        chance = prxl.cut_chance(0.8, edge, 0.9, range_end=end)
        assert shown == pytest.approx([read, *band, chance], abs=1e-6)


def test_rows_past_the_last_student_stay_empty(changed):
    rows = {
        coordinate_to_tuple(address)[0]
        for sheet, address in changed
        if sheet == "Students" and address[0] in "DEFGH"
    }
    assert max(rows) == changed["Students", "A1"] == FIRST_STUDENT + len(ENTRIES) - 1


def test_a_list_that_runs_into_folded_rows_says_so(changed, shipped):
    assert changed["Students", "B13"] == FOLDED
    assert ("Students", "B13") not in shipped


def test_equating_takes_any_step_and_the_midpoint_of_a_gap(changed):
    rows = range(FIRST_SCORE, FIRST_SCORE + 4)
    assert [changed.get(("Equating", f"D{row}")) for row in rows] == [0.875, None, 0.125, 0.5]
    equated = [changed.get(("Equating", f"E{row}")) for row in rows]
    assert equated == pytest.approx([32.5, None, -2.5, 15])


def test_the_anchor_sheet_finds_the_pass_mark_by_its_method(changed, shipped):
    old = [[shipped[ANCHOR, f"{column}{FIRST_PAIR + row}"] for row in range(60)] for column in "FG"]
    scores = [20, 25.5, 31, 38], [5, 8, 9, 11], *old
    ranges = {"x_range": (0, 44), "y_range": (0, 40)}
    result = prxl.equate_anchor(*scores, anchor="external", method="circlearc", **ranges)
    mark = result.cut(30).x_cut
    assert changed[ANCHOR, "B12"].startswith(f"The pass mark on form X is {mark:g}:")
    assert changed[ANCHOR, "M20"] == pytest.approx(result(mark))
    levine = prxl.equate_anchor(*scores, anchor="external", method="levine", **ranges)
    assert changed[ANCHOR, "I17"] == pytest.approx(levine(mark - 0.5))


def test_check_ignores_the_other_sheets(changed):
    assert changed[VERDICT] == "PASS"


def written(path, *makers):
    """A workbook of a few sheets, which is quick to recalculate."""
    data = Sheet("Chart data", "Numbers.", hidden=True)
    with path.open("wb") as file:
        write(file, [*(make(data) for make in makers), data], "plain", lambda _: None)
    return path


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    return written(tmp_path_factory.mktemp("lists") / "lists.xlsx", lambda _: students(), equating)


MISTAKES = {
    "wrong unit": {
        **pasted("Students", "C", FIRST_STUDENT, [0.94, 1, "94th"], clear=30),
        ("Students", "D7"): 0.95,
        ("Equating", f"G{FIRST_SCORE + 200}"): 200,
    },
    "proportions": {
        ("Students", "D6"): "0 to 1",
        ("Students", "D7"): 0.95,
        **pasted("Students", "C", FIRST_STUDENT, [0.94, "94th", 94, -1], clear=30),
        ("Students", f"C{FIRST_STUDENT + 500}"): 0.5,
        ("Equating", f"C{FIRST_SCORE + 3}"): -2,
    },
    "whole ranks": {
        ("Students", "D7"): 99,
        **pasted("Students", "C", FIRST_STUDENT, [99, 60], clear=30),
        ("Equating", f"B{FIRST_SCORE + 30}"): "Total",
    },
    "ranks with a decimal": {
        ("Students", "D7"): 99.8,
        **pasted("Students", "C", FIRST_STUDENT, [99.9, 99.5, "0.1th", "0.05th"], clear=30),
    },
    "short table": pasted("Equating", "H", FIRST_SCORE, range(50, 71)),
}
# Under some words of the message that each should bring.
ANCHOR_MISTAKES = {
    "past 500 rows": {(ANCHOR, f"F{FIRST_PAIR + 500}"): 20},
    "a total under its internal anchor": {(ANCHOR, f"B{FIRST_PAIR}"): 3},
    "outside its range": {(ANCHOR, f"F{FIRST_PAIR}"): 99},
    "end of the example": pasted(ANCHOR, "F", FIRST_PAIR, [30] * 59),
    "Look for text": {(ANCHOR, f"G{FIRST_PAIR}"): "7 "},
    "at most 156": {(ANCHOR, "F9"): 0.25},
}
SPOILERS = {("Check", "I40"): 0.5, ("Check", "I41"): "#NAME?", ("Check", "H42"): 0.5}


@pytest.fixture(scope="module")
def after(lists, tmp_path_factory):
    """The values after each kind of mistake, from one run of LibreOffice."""
    folder = tmp_path_factory.mktemp("mistakes")
    spoiled = spoil(lists, folder / "spoiled.xlsx")
    books = {name: enter(spoiled, folder / f"{name}.xlsx", each) for name, each in MISTAKES.items()}
    moved = insert_cells(spoiled, folder / "moved.xlsx", "Students", "BC", FIRST_STUDENT + 1)
    books["inserting"] = insert_cells(moved, moved, "Equating", "GH", FIRST_SCORE)
    anchored = written(folder / "anchor.xlsx", lambda _: anchor_equating())
    spoil(anchored, anchored)
    for words, each in ANCHOR_MISTAKES.items():
        books[words] = enter(anchored, folder / f"{words}.xlsx", each)
    books["were moved"] = insert_cells(anchored, anchored, ANCHOR, "C", FIRST_PAIR + 1)
    mine = partial(my_test, {}, formulas="plain")
    others = written(folder / "others.xlsx", mine, lambda _: check("plain"))
    books["spoiling"] = enter(spoil(others, others), others, SPOILERS | {("My test", "F9"): 4})
    return dict(
        zip(books, map(stored_values, convert(books.values(), folder, "xlsx")), strict=True)
    )


@pytest.mark.parametrize("words", [*ANCHOR_MISTAKES, "were moved"])
def test_a_mistake_on_the_anchor_sheet_gives_no_pass_mark(after, words):
    assert words in after[words][ANCHOR, "B11"]
    assert after[words][ANCHOR, "B12"] == "There is no pass mark on form X."
    assert plainly(after[words][ANCHOR, "C40"]) == ERROR


def test_check_counts_what_fails(after):
    values = after["spoiling"]
    assert (values[VERDICT], values["Check", "D11"]) == ("FAIL", 3)
    assert [values["Check", f"F{row}"] for row in (15, 16)] == [3, 0]


def test_an_sem_without_its_sd_does_not_fall_back_on_the_reliability(after):
    assert plainly(after["spoiling"]["My test", "F19"]) == ERROR


def test_faults_that_spoil_a_whole_list(after):
    values = after["wrong unit"]
    read = [plainly(values["Students", f"D{FIRST_STUDENT + index}"]) for index in range(3)]
    assert read == [ERROR, ERROR, 0.94]
    assert plainly(values["Students", f"G{FIRST_STUDENT + 2}"]) == ERROR
    assert "cut does not fit" in values["Students", "B13"]
    assert "past 200 rows" in values["Equating", "B5"]
    assert plainly(values["Equating", f"E{FIRST_SCORE + 20}"]) == ERROR


def test_students_in_proportions(after):
    values = after["proportions"]
    chances = [plainly(values["Students", f"G{FIRST_STUDENT + index}"]) for index in range(5)]
    assert chances == pytest.approx([0.2956, 0.2956, ERROR, ERROR, ERROR], abs=5e-5)
    assert "past the first 500" in values["Students", "B13"]
    assert plainly(values["Equating", f"E{FIRST_SCORE + 20}"]) == ERROR


def test_a_99_among_whole_ranks_means_99_or_above(after):
    assert after["whole ranks"]["Students", f"G{FIRST_STUDENT}"] == pytest.approx(0.53, abs=0.005)


def test_ranks_with_a_decimal_stop_at_99_9_unless_some_lie_beyond(after):
    values = after["ranks with a decimal"]
    or_above = prxl.cut_chance(0.9, 0.9985, 0.998, range_end=1)
    assert values["Students", f"G{FIRST_STUDENT}"] == pytest.approx(or_above, abs=1e-6)
    notes = [values.get(("Students", f"H{FIRST_STUDENT + index}")) for index in range(4)]
    assert notes == ["Stands for any rank from 99.85 to 100.", None, None, None]


def test_a_short_table_pasted_over_the_example_is_refused(after, shipped):
    assert "simulated" in shipped["Equating", "B5"]
    assert "end of the example" in after["short table"]["Equating", "B5"]
    assert plainly(after["short table"]["Equating", f"E{FIRST_SCORE + 15}"]) == ERROR


def test_an_unreadable_table_says_so(after):
    assert "cannot be read" in after["whole ranks"]["Equating", "B5"]


def test_inserted_cells_never_leave_a_result_beside_the_wrong_row(after):
    values = after["inserting"]
    chances = [plainly(values["Students", f"G{FIRST_STUDENT + index}"]) for index in range(3)]
    assert chances == pytest.approx([0.2956, ERROR, ERROR], abs=5e-5)
    assert "moved" in values["Students", f"H{FIRST_STUDENT + 1}"]
    assert "moved" in values["Equating", "B5"]
    assert plainly(values["Equating", f"E{FIRST_SCORE + 15}"]) == ERROR


def test_the_addin_edition_makes_few_calls_and_needs_no_spilling(edition):
    texts = formulas(edition("addin"), once=True).values()
    names = [name for text in texts for name in re.findall(r"([A-Z0-9]+)\(", text)]
    assert sum(name in CATALOGUE for name in names) <= 500
    examples = [each.example_formula for each in CATALOGUE.values()]
    assert [example for example in examples if example not in " ".join(texts)] == []
    with ZipFile(edition("addin")) as book:
        sheets = b"".join(book.read(name) for name in book.namelist() if "worksheets/" in name)
    dynamic = re.findall(rb'cm="1"[^>]*><f t="array" ref="([^"]*)"', sheets)
    assert dynamic
    # Check tries one spill, which an older Excel reads as an array formula of that size.
    assert [cells for cells in dynamic if b":" in cells] == [b"O1:O2"]


def test_every_call_of_the_addin_edition_through_its_wrappers(edition, stored, tmp_path):
    path = edition("addin")
    # LibreOffice cannot tell a function its cell, nor show it a formula. Check's two trials of
    # that keep their stored values here, and tests/addin runs them on a model of Excel.
    beyond = [cell for cell, text in formulas(path).items() if "PRXLWHY($" in text]
    kept = {cell: stored("addin")[cell] for cell in [("Check", "M2"), *beyond]}
    values = recalculated(path, tmp_path, kept, recalculate_through_vba)
    assert disagreements(values, stored("addin"), formulas(path)) == {}
    assert values[VERDICT] == "PASS"


def test_its_array_formulas_follow_changed_inputs_and_a_norm_table(edition, tmp_path):
    cells = [cell for cell in formulas(edition("addin")) if cell[0] != "Check" and cell != FOLDING]
    path = keep_formulas(edition("addin"), tmp_path / "compared.xlsm", cells)
    values = recalculated(path, tmp_path, WITH_NORMS, recalculate_through_vba)
    expected = built_with(WITH_NORMS, tmp_path / "expected.xlsm", "addin")
    assert disagreements(values, expected, cells) == {}
    test = prxl.NormedTest(NORMS[0], NORMS[1], NORMS[2])
    assert [values["My test", f"F{row}"] for row in (19, 20, 22)] == pytest.approx(
        [test.hit_rate(0.83, 0.05), test.retest(0.83, 0.05), test.reversal(0.83, 0.21)], abs=1e-6
    )
    assert values["My test", "B29"].startswith("On this test, a student")
    assert values["My test", "B32"].startswith("At reliability 0.84, the student")
