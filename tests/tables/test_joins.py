"""A roster's columns, added to a table of results."""

import openpyxl
import pandas as pd
import pytest

from prxl import InputError
from prxl.tables.in_memory import OpenSheet
from prxl.tables.reading import Join, Reading
from prxl.tables.scores import Parsed
from prxl.tables.sources import read_table
from prxl.workbook import change_report, report, selection_report
from tests.support import ROOT
from tests.window.forms import fault, filled, run

RESULTS, STUDENTS = (ROOT / f"examples/simulated_map_{n}.csv" for n in ("results", "students"))
MAP = {"score": "TestRITScore", "sem": "TestStandardError", "percentile": "TestPercentile"}
FALL, SPRING = "Fall 2026-2027", "Spring 2026-2027"


@pytest.fixture
def join(tmp_path):
    """Read two files' text, in which a slash ends a line."""

    def read(results, roster, ids=(), **reading):
        sources = {"results.csv": results, "roster.csv": roster}
        for name, text in sources.items():
            if isinstance(text, str):
                sources[name] = tmp_path / name
                sources[name].write_text(text.replace("/", "\n"))
        own = Reading(join=Join.of(sources["roster.csv"], reading.pop("tab", None), ids), **reading)
        return read_table(sources["results.csv"], own, {"percentile": ["PR"]})

    return read


def column(table, name):
    return [cell or "" for cell in table.column(table.find(name))]


def notes(table):
    return list(table.account.lines())[1:]


def test_a_row_with_no_partner_is_kept_and_counted(join):
    table = join("ID,PR/a1,50/a2,60/,70/A3,80/Average,65", "Grade,ID/5,a3/3,a1/9,/4,a9")
    assert table.header == ["ID", "PR", "Grade"]
    assert column(table, "Grade") == ["3", "", "", "5", ""]
    assert notes(table) == ["Rows with no partner in roster.csv: 2. Rows 3 and 4."]


def test_repeats_that_agree_are_one_and_a_conflict_is_named(join):
    roster = "ID,Name,Grade/1,Ann Lee,3/1,ANN LEE,03/2,Bo Ray,3/2,Bo Ray,4/3,Cy Fox,5/3,Cy Fox,"
    table = join("ID,PR/1,50/2,60/3,70", roster)
    assert column(table, "Name") == ["Ann Lee", "Bo Ray", "Cy Fox"]
    assert column(table, "Grade") == ["3", "", "5"]
    assert notes(table) == [
        "Rows with no Grade, since roster.csv disagrees in rows 4 and 5: 1. Row 3."
    ]


def test_a_child_in_two_schools_has_the_row_of_the_school_that_tested(join):
    roster = "ID,School,Teacher/1,North,Ames/1,South,Bell/2,East,Cole"
    table = join("ID,SchoolName,PR/1,South,50/1,North,55/2,West,60", roster)
    assert (column(table, "Teacher"), notes(table)) == (["Bell", "Ames", "Cole"], [])


def test_a_shared_column_stands_unless_it_is_empty(join):
    table = join("ID,School,Grade,PR/1,South,,50", "ID,school,grade/1,North,3")
    assert table.cells.to_numpy().tolist() == [["1", "South", "3", "50"]]


@pytest.mark.parametrize(
    ("own", "theirs", "grades"),
    [
        ("12 13", "0012 0013", ["3", "4"]),
        ("0012 0013", "13.0 12.0", ["4", "3"]),
        ("012 12", "12 012", ["4", "3"]),
        ("012 12", "12 14", ["", "3"]),
        ("12 13", "12 012 13", ["", "5"]),
    ],
)
def test_leading_zeros_count_only_where_they_part_two_children(join, own, theirs, grades):
    results = "ID,PR" + "".join(f"/{each},50" for each in own.split())
    roster = "ID,Grade" + "".join(f"/{each},{at}" for at, each in enumerate(theirs.split(), 3))
    assert column(join(results, roster), "Grade") == grades


@pytest.mark.parametrize(
    ("roster", "grades"),
    [
        (f"/1,Fall 2025-2026,2/1,{FALL},3/1,{SPRING},4", ["2", "3", "4"]),
        (f"/1,{FALL},3", ["", "3", "3"]),
        (f"/1,{FALL},3/2,{SPRING},3", ["", "3", ""]),
        ("/1,,3", ["3", "3", "3"]),
        ("/1,Fall,3/1,Spring,4", ["", "", "4"]),
    ],
)
def test_rows_are_joined_by_term_and_never_across_years(join, roster, grades):
    results = f"ID,TermName,PR/1,Fall 2025-2026,40/1,{FALL},50/1,{SPRING},60"
    assert column(join(results, f"ID,Term,Grade{roster}"), "Grade") == grades


def test_ids_under_two_headings_are_joined_only_when_asked(join):
    files = "StudentID,PR/1,50", "SID,Grade/1,3"
    with pytest.raises(InputError, match="StudentID=SID"):
        join(*files)
    table = join(*files, "StudentID=SID")
    assert (table.header, table.roles["id"]) == (["StudentID", "PR", "Grade"], [0])


def test_no_partner_at_all_is_refused(join):
    with pytest.raises(InputError, match=r'no partner.*ID "1" and the other with ID "S1"'):
        join("ID,PR/1,50", "ID,Grade/S1,3")


def test_an_open_sheet_may_be_either_table(join):
    roster = OpenSheet("Students", [("ID", "Grade"), (7.0, 3.0)], ["000", "General"])
    results = OpenSheet("Results", [("ID", "PR"), (7.0, 50.0)], ["General"] * 2)
    assert column(join("ID,PR/007,50", roster), "Grade") == ["3"]
    assert column(join(results, roster), "Grade") == [3]


def test_each_file_keeps_its_own_separator_and_decimal_mark(join):
    table = join("ID;PR/1;50,5/2;7,125", "Our roster//ID,SEM/1,3.125/2,2.250")
    read = (Parsed.read(table, at, may_hold_codes=False).typed for at in (1, 2))
    assert [[each.number for each in own] for own in read] == [[50.5, 7.125], [3.125, 2.25]]


def test_a_sheet_keeps_its_hidden_columns_and_asks_about_its_hidden_rows(join, tmp_path):
    book = openpyxl.Workbook()
    for row in (["ID", "Grade", "Meals"], [1, 3, "Free"], [2, 4, "Paid"]):
        book.active.append(row)
    book.active.column_dimensions["C"].hidden = book.active.row_dimensions[3].hidden = True
    book.create_sheet("Notes").append(["Made in May"])
    book.save(path := tmp_path / "roster.xlsx")
    with pytest.raises(InputError, match="join_sheet"):
        join("ID,PR/1,50/2,60", path)
    with pytest.raises(InputError, match="hides rows"):
        join("ID,PR/1,50/2,60", path, "ID")
    table = join("ID,PR/1,50/2,60", path, tab="Sheet", hidden_rows="skip")
    assert column(table, "Grade") == ["3", ""]
    assert list(map(table.is_hidden, range(4))) == [False, False, False, True]


@pytest.mark.parametrize(
    ("job", "asked"),
    [
        (report, MAP | {"match": ["Subject", "Grade", "TermName"], "language": "HomeLanguage"}),
        (
            change_report,
            MAP
            | {"id": "StudentID", "term": "TermName", "first": FALL, "second": SPRING}
            | {"match": ["Subject", "Grade"], "where": {"Grade": 4}},
        ),
        (
            selection_report,
            {"id": "StudentID", "test_column": "Subject", "percentile": "TestPercentile"}
            | {"test": [("Reading", 0.9, 90), ("Mathematics", 0.9, 90)], "keep": "StudentGroup"}
            | {"correlation": [(1, 2, 0.7)], "where": {"TermName": FALL, "Grade": 4}},
        ),
    ],
)
def test_each_job_gives_what_it_would_for_files_joined_by_hand(job, asked):
    results, students = pd.read_csv(RESULTS), pd.read_csv(STUDENTS)
    by_hand = job(results.merge(students, how="left"), **asked)
    made = job(results, join=students, **asked)
    pd.testing.assert_frame_equal(made.students, by_hand.students, check_dtype=False)
    assert "Rows with no partner in The DataFrame: 4." in str(made)


def test_the_window_offers_the_field_and_then_the_joined_columns():
    assert "join" in filled("report", RESULTS).in_view
    form = filled("report", RESULTS, join=STUDENTS, cut=25)
    assert form.answers["match"] == [["Subject"], ["Grade"], ["TermName"]]
    assert "StudentGroup" in form.offers("summarize", [""], 0)
    assert "StudentLastName" in run(form).students


def test_the_window_points_to_the_id_when_the_files_share_none(tmp_path):
    (roster := tmp_path / "roster.csv").write_text(STUDENTS.read_text().replace("StudentID", "SID"))
    form = filled("report", RESULTS, join=roster)
    assert fault(form)[0] == "id"
    form.typed["id"] = [["StudentID=SID"]]
    assert "Grade" in run(form).students


def test_a_child_gets_nothing_from_a_row_with_an_unrelated_name(join):
    table = join(
        "ID,Name,PR/1,Ann Oak,50/2,Bo Elm,60/3,Jon Smith,70/4,,80",
        "ID,First Name,Last Name,Grade/1,Ann,Ash,3/2,Cy,Yew,4/3,John,Smyth,5/4,Di,Fir,6",
    )
    assert column(table, "Grade") == ["3", "", "5", "6"]
    assert notes(table) == ["Rows whose ID is another child's in roster.csv: 1. Row 3."]


def test_where_schools_number_their_own_children_nobody_gets_another_schools_name(join):
    roster = "ID,School,Name/1,East,Oak/1,West,Elm/2,East,Ash/2,West,Yew/3,West,Fir"
    table = join("ID,School,PR/1,West,50/2,East,60/3,East,70", roster)
    assert column(table, "Name") == ["Elm", "Ash", ""]


def test_a_conflict_in_several_columns_is_one_line(join):
    table = join("ID,PR/1,50/2,60", "ID,Grade,Room/1,3,A/1,4,B/2,3,A/2,3,C")
    assert notes(table) == [
        "Rows with no Grade or Room, since roster.csv disagrees in rows 2, 3, 4 and 5: 2. "
        "Rows 2 and 3."
    ]


def test_a_term_has_several_spellings_and_a_new_one_takes_the_latest_roster(join):
    table = join(
        f"ID,Term,PR/1,{FALL},50/1,{SPRING},60",
        "ID,Term,Room/1,Winter 2026-27,B/1,2026-27 Fall,A/1,Fall 2027-28,C",
    )
    assert column(table, "Room") == ["A", "B"]
    assert notes(table) == [f"Rows of {SPRING} joined to the roster of Winter 2026-27: 1. Row 3."]


@pytest.mark.parametrize("year", ["2026-27", "2026-2027", "SY 26-27"])
def test_a_roster_of_several_years_gives_each_result_its_own_years_row(join, year):
    roster = f"ID,School Year,Teacher/1,2025-26,Old/1,{year},New/2,2025-26,Old"
    table = join("ID,School Year,PR/1,2026-27,50/2,2026-27,60", roster)
    assert column(table, "Teacher") == ["New", ""]
    assert notes(table) == ["Rows with no partner in roster.csv: 1. Row 3."]


def test_last_years_roster_is_refused_unless_its_year_is_ignored(join):
    files = "ID,Year,PR/1,2026-27,50/2,2026-27,60", "ID,Year,Name/1,2025-26,Ann/2,2025-26,Bo"
    with pytest.raises(
        InputError, match='Year "2026-27" and the other with ID "1", Year "2025-26"'
    ):
        join(*files)
    assert column(join(*files, ignored=("Year",)), "Name") == ["Ann", "Bo"]


@pytest.mark.parametrize(("heading", "teacher"), [("Year", "Old"), ("School Year", "")])
def test_a_bare_year_is_a_key_only_under_one_heading(join, heading, teacher):
    table = join("ID,Year,PR/1,2026,50", f"ID,{heading},Teacher/1,2026,Old/1,2027,New")
    assert column(table, "Teacher") == [teacher]


def test_a_year_that_is_a_grade_or_is_written_otherwise_does_not_part_the_files(join):
    for own, theirs in (("4", "3"), ("2027", "2026-27"), ("2026", "2027")):
        table = join(f"ID,Year,PR/1,{own},50", f"ID,Year,Name/1,{theirs},Ann")
        assert column(table, "Name") == ["Ann"]
