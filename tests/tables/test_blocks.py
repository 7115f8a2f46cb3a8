"""Pages and blocks one under another, and headers that are shorter than their rows."""

import zipfile

import pytest

from prxl.core.errors import InputError
from prxl.tables import sources
from prxl.tables.cells import as_text
from prxl.tables.in_memory import OpenSheet
from prxl.tables.reading import Reading
from tests.tables.readers import read_table


def lines(source, *names, **options):
    table = read_table(source, names, **options).without_notes()
    rows = [table.header, *table.cells.to_numpy()]
    return " / ".join(",".join(map(as_text, row)).rstrip(",") for row in rows)


def text(rows):
    return rows.replace(" / ", "\n").replace("~", "") + "\n"


# A ~ is an empty row.
READ = {
    "pages": ("ID,PR / S1,5 / ID,PR / S2,6", "ID,PR / S1,5 / S2,6"),
    "another order": ("ID,Raw,PR / S1,9,5 / pr,id,raw / 6,S2,8", "ID,Raw,PR / S1,9,5 / S2,8,6"),
    "other columns": (
        "ID,PR,Raw / S1,5,9 / ID,SS,PR / S2,99,6",
        "ID,PR,Raw,SS / S1,5,9 / S2,6,,99",
    ),
    "numbered pages": (
        "Results page 1 of 2 / ID,PR / S1,5 / Results page 2 of 2 / ID,PR / S2,6",
        "ID,PR / S1,5 / S2,6",
    ),
    "titles": (
        "Simulated / Oak / ID,PR / S1,5 / ~ / Elm / ID,PR / S2,6 / Elm (continued) / ID,PR / S3,7",
        "ID,PR,Block / S1,5,Oak / S2,6,Elm / S3,7,Elm",
    ),
    "a page with no title": (
        "Grade 3 / ID,PR / S1,5 / ID,PR / S2,6 / Grade 4 / ID,PR / S3,7 / Source: simulated",
        "ID,PR,Grade / S1,5,3 / S2,6,3 / S3,7,4",
    ),
    "labels": (
        "Grade:,3 / Teacher: Lee / ID,PR,SS / S1,5,1 / Grade:,4 / Teacher: Kim / ID,PR,SS / S2,6,2",
        "ID,PR,SS,Grade,Teacher / S1,5,1,3,Lee / S2,6,2,4,Kim",
    ),
    "words among IDs": (
        "ID,PR / Oak / S1,5 / S2,6 / Elm / S3,7 / S4,8",
        "ID,PR,Block / S1,5,Oak / S2,6,Oak / S3,7,Elm / S4,8,Elm",
    ),
    "an average in two names": (
        "Last name,First name,PR / Lee,Ann,5 / Kim,Bo,9 / Class,Average,7",
        "Last name,First name,PR / Lee,Ann,5 / Kim,Bo,9",
    ),
    "a name alone ends a block": (
        "Class A / Name,PR / Ann,5 / Bo Kim / Class B / Name,PR / Cy,6",
        "Name,PR,Class / Ann,5,A / Bo Kim,,A / Cy,6,B",
    ),
    "a name alone ends a page": (
        "Name,PR / Ann,5 / Bo / Name,PR / Cy,6",
        "Name,PR / Ann,5 / Bo / Cy,6",
    ),
    "a name alone ends a page under a title": (
        "Results / Name,PR / Ann,5 / Bo / Name,PR / Cy,6 / Name,PR / Di,7",
        "Name,PR / Ann,5 / Bo / Cy,6 / Di,7",
    ),
    "an ID alone ends a page": (
        "Results / ID,PR / S1,5 / S2 / ID,PR / S3,6",
        "ID,PR / S1,5 / S2 / S3,6",
    ),
    "a wider block": ("ID,PR, / S1,5, / ID,Raw,PR / S2,3,6", "ID,PR,Raw / S1,5 / S2,6,3"),
    "a wider block, not padded": (
        "ID,PR / S1,5 / ID,Raw,PR / S2,3,6 / S3,4,7",
        "ID,PR,Raw / S1,5 / S2,6,3 / S3,7,4",
    ),
    "a title that ends in a separator": (
        "4A, / ID,Raw,PR / S1,3,5 / 4B, / ID,Raw,PR / S2,4,6",
        "ID,Raw,PR,Block / S1,3,5,4A / S2,4,6,4B",
    ),
    "a narrower block": ("ID,Raw,PR / S1,3,5 / ID,PR / S2,6", "ID,Raw,PR / S1,3,5 / S2,,6"),
    "the same names again": (
        "Art / Name,PR / Al,5 / Bo / Cy,6 / Maths / Al,7 / Bo / Cy,8",
        "Name,PR,Block / Al,5,Art / Bo,,Art / Cy,6,Art / Al,7,Maths / Bo,,Maths / Cy,8,Maths",
    ),
    "a second title alone": (
        "ID,PR / S1,5 / Spring / ID,PR / S1,6",
        "ID,PR,Block / S1,5 / S1,6,Spring",
    ),
    "a student in words after a gap": (
        "Name,PR / Al,5 / ~ / Bo,ABS / Cy,6",
        "Name,PR / Al,5 / Bo,ABS / Cy,6",
    ),
    "row names, saved again by Excel": (
        "Name,PR, / 1,Ann,5 / 2,Bo,6",
        "Row,Name,PR / 1,Ann,5 / 2,Bo,6",
    ),
    "row names in words": ("Score,PR / Al,15,5 / Bo,16,6", "Row,Score,PR / Al,15,5 / Bo,16,6"),
    "short titles": ("4A / ID,PR / 71,5 / 4B / ID,PR / 72,6", "ID,PR,Block / 71,5,4A / 72,6,4B"),
    "one header": (
        "Name,PR / Class A / Ann,5 / Bo / Cy,6 / Class B / Di,7",
        "Name,PR,Class / Ann,5,A / Bo,,A / Cy,6,A / Di,7,B",
    ),
    "one header, under the first title": (
        "Grade 3 / Name,PR / Ann,5 / Grade 4 / Di,7",
        "Name,PR,Grade / Ann,5,3 / Di,7,4",
    ),
    "one header, and titles among IDs": (
        "ID,PR / Reading / S1,5 / S2 / S3,6 / Maths / S1,7",
        "ID,PR,Block / S1,5,Reading / S2,,Reading / S3,6,Reading / S1,7,Maths",
    ),
    "one header, and titles after gaps": (
        "Name,PR / Oak / Ann,5 / ~ / Elm / Di,7",
        "Name,PR,Block / Ann,5,Oak / Di,7,Elm",
    ),
    "IDs alone, first and after a gap": (
        "ID,PR / S1 / S2,5 / ~ / S3 / S4,7",
        "ID,PR / S1 / S2,5 / S3 / S4,7",
    ),
    "names alone, in a list that is spaced out": (
        "Name,PR / Al / ~ / Bo,5 / ~ / Cy / ~ / Di,7 / ~ / Ed,8 / ~ / Jo,9 / ~ / Lu,4",
        "Name,PR / Al / Bo,5 / Cy / Di,7 / Ed,8 / Jo,9 / Lu,4",
    ),
    "a code with no ID, after a gap": (
        "ID,PR / S1,5 / S2,ABS / ~ / Unknown,ABS / S3,6",
        "ID,PR / S1,5 / S2,ABS / Unknown,ABS / S3,6",
    ),
    "names alone": ("Name,PR / Al / Ann,5 / Bo / Di,7", "Name,PR / Al / Ann,5 / Bo / Di,7"),
    "numbered names alone": (
        "Name,PR / Pupil 1 / Pupil 2,5 / Pupil 3 / Pupil 4,7",
        "Name,PR / Pupil 1 / Pupil 2,5 / Pupil 3 / Pupil 4,7",
    ),
    "row names": (
        "Raw,PR / 1,120,5 / 2,130,6 / 3,125,7",
        "Row,Raw,PR / 1,120,5 / 2,130,6 / 3,125,7",
    ),
    "row names before IDs": (
        "ID,Raw,PR / 1,70001,20,5 / 2,70002,30,6",
        "Row,ID,Raw,PR / 1,70001,20,5 / 2,70002,30,6",
    ),
    "row names before names": ("Name,PR / 1,Ann,5 / 2,Bo,6", "Row,Name,PR / 1,Ann,5 / 2,Bo,6"),
    "a separator at each end": ("Raw,PR / 1,5, / 2,6,", "Raw,PR / 1,5 / 2,6"),
    "a remark past a gap": ("ID,PR / S1,5,,ill / S2,6,,", "ID,PR / S1,5,,ill / S2,6"),
    "a total": (
        "No,A,PR / 1,1,5,6 / 2,2,6,8 / 3,2,7,9",
        "No,A,PR / 1,1,5,6 / 2,2,6,8 / 3,2,7,9",
    ),
}


@pytest.mark.parametrize(("given", "right"), READ.values(), ids=READ)
def test_each_cell_comes_under_its_heading_and_title(saved, given, right):
    path = saved(text(given))
    assert lines(path, "PR") == right
    table = read_table(path, ["PR"])
    under = given.split(" / ")[table.header_row[0] :]
    assert table.account.read == len(under) - under.count("~")


GROUPS = "ID,{},,{}, / ,Raw,PR,Raw,PR"
READING_FIRST, MATH_FIRST = GROUPS.format("Reading", "Math"), GROUPS.format("Math", "Reading")


@pytest.mark.parametrize(
    "second",
    [
        f"{READING_FIRST} / S2,5,6,7,8",
        f"{MATH_FIRST} / S2,7,8,5,6",
        ",Raw,PR,Raw,PR / S2,5,6,7,8",
        f"{GROUPS.format('Art', 'Music')} / S1,9,9,9,9 / ~ / {READING_FIRST} / S2,5,6,7,8",
    ],
)
def test_a_header_of_two_rows_comes_again(saved, second):
    path = saved(text(f"{READING_FIRST} / S1,1,2,3,4 / {second}"))
    assert lines(path, "Reading PR").endswith("Math PR / S1,1,2,3,4 / S2,5,6,7,8")


def test_a_lower_heading_does_not_pool_two_tests(saved):
    path = saved(text("ID,Reading, / ,Raw,PR / S1,1,2 / ID,Math, / ,Raw,PR / S1,3,4"))
    with pytest.raises(InputError, match=r"row 5 heads another table.*'Reading PR'.*in full"):
        lines(path, "PR")
    assert lines(path, "Reading PR").endswith("Reading PR / S1,1,2")
    assert lines(path, "Math PR").endswith("Math PR / S1,3,4")


def test_a_table_with_another_heading_is_not_read_as_the_first(saved):
    path = saved(text("ID,Reading / S1,5 / ID,Math / S1,6"))
    with pytest.raises(InputError, match="only one of the two has 'Reading'"):
        lines(path, "Reading")
    account = read_table(path, ["Reading"], header_row=1).account
    assert (account.used.tolist(), account.counts) == ([2], {"Rows of another table": 2})


@pytest.mark.parametrize(
    "given",
    [
        "ID,NPR / S1,5 / S2,6 / ID,PR / S3,7",
        "Name,PR / Al,5 / ~ / Elm / Student,Percentile / Bo,6",
        "Name,PR / Al,5 / Student,Stanine / Bo,6",
        "ID,PR / S1,5 / ~ / Grade,Count / 3,20",
    ],
)
def test_a_block_that_lacks_the_column_is_neither_pooled_nor_lost(saved, given):
    with pytest.raises(InputError, match=r"only one of the two has 'PR'.*header_row"):
        lines(saved(text(given)), "PR")


@pytest.mark.parametrize("odd", ["~ / Withdrawn,none", "Student,none"])
def test_a_row_of_words_that_is_no_header_has_a_cure_that_keeps_every_student(saved, odd):
    path = saved(text(f"Student,PR / S1,5 / S2,6 / {odd} / S3,7"))
    with pytest.raises(InputError, match="no header, add missing='none'"):
        lines(path, "PR")
    assert lines(path, "PR", missing="none").endswith(",none / S3,7")


@pytest.mark.parametrize(
    "given",
    [
        "Name,PR / Al, / Bo,5 / ~ / Cy, / Di,6 / ~ / Ed,7 / Flo,8 / Gus,9 / Hal,4 / Ida,3",
        'Name,PR / "Ash, Al", / "Elm, Bo",5 / "Fir, Cy",6 / ~ / "Oak, Di", / "Yew, Ed",7',
    ],
)
def test_absent_students_among_names_are_no_titles(tmp_path, given):
    (path := tmp_path / "table.csv").write_text(text(given))
    table = read_table(path, ["PR"])
    assert (table.header, len(table)) == (["Name", "PR"], given.count(" / ") - given.count("~"))


def test_a_title_serves_as_a_column(saved):
    path = saved(text("Class A / ID,PR / S1,5 / Class B / ID,PR / S2,6"))
    assert lines(path, "PR", where={"Class": "B"}) == "ID,PR,Class / S2,6,B"
    table = sources.read_table(path, Reading(), {"rank": ["PR"]}, {"by": ["Class"]})
    assert table.column(table.roles["by"][0]).tolist() == ["A", "B"]
    with pytest.raises(InputError, match="no column 'School'"):
        sources.read_table(path, Reading(), {"rank": ["PR"]}, {"by": ["School"]})


@pytest.mark.parametrize("more", ["", " / PR,9,10,11 / 99,7,8,9"])
def test_scores_that_equal_the_ages_above_them_are_no_header(saved, more):
    path = saved(text(f"PR,6,7,8 / 99,7,8,9-10 / 50,6,7,8 / PR,6,7,8 / 1,0-5,6,7{more}"))
    assert lines(path, "PR", "7") == "PR,6,7,8 / 99,7,8,9-10 / 50,6,7,8 / 1,0-5,6,7"


@pytest.mark.parametrize(
    "given", ["Raw,PR / 1,5,2 / 2,16,3 / 3,30,4", "Raw,PR / 71,20,5 / 85,30,6"]
)
def test_a_heading_that_may_be_missing_at_either_end_is_asked_for(saved, given):
    with pytest.raises(InputError, match=r"one heading too few.*unheaded='first'.*'last'"):
        lines(path := saved(text(given)), "PR")
    assert lines(path, "PR", unheaded="first") == f"Row,{given}"
    assert lines(path, "PR", unheaded="last") == given


@pytest.mark.parametrize(
    "given", ["Name,PR,Note / 1,Al,5, / 2,Bo,6,", "Raw,PR,SS / 1,9,5, / 2,8,6,"]
)
def test_row_names_are_noticed_before_an_empty_last_column(tmp_path, given):
    (path := tmp_path / "table.csv").write_text(text(given))
    with pytest.raises(InputError, match="one heading too few"):
        lines(path, "PR")
    table = read_table(path, ["PR"], unheaded="first")
    assert table.column(table.find("PR")).tolist() == ["5", "6"]


def test_a_flag_of_n_is_no_count(saved):
    rows = [f"Y,{rank}" for rank in [20, 40, 70] * 10] + [f"N,{rank}" for rank in [30, 70, 80] * 30]
    given = " / ".join(["ELL,PR", *rows])
    assert lines(saved(text(given)), "PR") == given


@pytest.mark.parametrize(
    "given",
    [
        "Name,Raw,PR / Lee, Ann,20,5 / Kim, Bo,30,6",
        "ID,Name,Raw,PR / 1,Lee, Ann,20,5 / 2,Kim, Bo,30,6",
        "ID,Name,Raw,PR / 1,Lee, Ann,20,5 / 2,Bo,30,6 / 3,Cy,30,6",
        "ID,Name,Raw,PR / 1,Lee, Ann,20, / 2,Bo,30,6 / 3,Cy,30,6",
        "ID,Name,Score,PR / 1,Lee, Ann,20,5 / 2,Kim, Bo,30,6",
        "Name,Score,PR / Lee, Ann,20,5 / Kim, Bo,30,6",
        "ID,Raw,PR / 1,20,5,50 / 2,30,5,60",
    ],
)
def test_a_comma_in_a_cell_shifts_nothing(tmp_path, given):
    (path := tmp_path / "table.csv").write_text(text(given))
    with pytest.raises(InputError, match=r"row 2 has \d cells|one heading too few"):
        lines(path, "PR")


@pytest.mark.parametrize("saved", [".xlsx"], indirect=True)
def test_a_workbooks_main_part_may_have_another_name(saved, tmp_path):
    other = tmp_path / "other.xlsx"
    with zipfile.ZipFile(saved("ID,PR\nS1,5\n")) as old, zipfile.ZipFile(other, "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b"workbook.xml", b"main.xml")
            new.writestr(name.replace("workbook.xml", "main.xml"), part)
    assert lines(other, "PR") == "ID,PR / S1,5"


def test_a_column_of_titles_is_not_hidden_with_the_sheets_unused_columns():
    values = [["Oak"], ["ID", "PR"], ["S1", 5.0], ["Class:", "4B", "Term:", "Fall"]]
    values += [["ID", "PR"], ["S2", 6.0]]
    table = read_table(OpenSheet("Sheet", values, hidden_columns=range(3, 9)), ["PR"])
    assert table.titled
    assert not any(map(table.is_hidden, table.titled))
