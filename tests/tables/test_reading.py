import re
import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from prxl.core.errors import InputError
from prxl.tables.cells import Formatted, as_text
from tests.tables.readers import read_columns
from tests.tables.readers import rows_of as rows


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="table.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, lines in sheets.items():
            sheet = book.create_sheet(title)
            for row in lines:
                sheet.append(row)
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return save


def values(source, *names, **options):
    return [column.cells for column in read_columns(source, names, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "score,count\n1.5,1200\n2,3\n",
        "score,count\r\n1.5,1200\r\n2,3",
        "score,count\r1.5,1200\r2,3\r",
        "Score;COUNT\n1,5;1.200\n2;3\n",
        "score\tcount\n1,5\t1 200\n2\t3\n",
        "score|count\n1.5|1'200\n2|3\n",
        'score,count\n1.5,"1,200"\n2,3\n',
        'score,count\n"1,5",1.200\n2,3\n',
        "sep=;\nscore;count\n1,5;1200\n2;3\n",
        "Form X, spring; simulated\n\nscore,count\n\n1.5,1200\n,\n2,3\n\n",
        'A 12" title\n"Unclosed, title"s\nscore,count\n1.5,1200\n2,3\n',
        ' S core , "count"\n 1.5 , "1200"\n2,3\n',
        "score,count\n1.5,1200,\n2,3,\n",
        "score,count,\n1.5,1200\n2,3\n",
        ",count,score\n0,1200,1.5\n1,3,2\n",
    ],
)
def test_a_csv_file_as_people_save_it(saved, text):
    assert values(saved(text), "score", "count") == [[1.5, 2], [1200, 3]]


def test_one_column_keeps_its_decimal_commas_under_a_title_of_the_same_name(saved):
    assert values(saved("score\n1,5\n2\n"), "score") == [[1.5, 2]]
    assert values(saved("Score\nid,score\nS1,4\n"), "score") == [[4]]


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [('id,n\nS1,"1,234"\n', 1234, 1.234), ("id;n\nS1;1.234\n", 1.234, 1234)],
)
def test_an_ambiguous_number_is_never_guessed(saved, text, point, comma):
    with pytest.raises(InputError, match=r"row 2, column 'n'.*could be.*decimal='point'"):
        values(saved(text), "n")
    assert values(saved(text), "n", decimal="point") == [[point]]
    assert values(saved(text), "n", decimal="comma") == [[comma]]


def test_a_column_decides_its_own_mark_and_other_columns_have_no_say(saved):
    assert values(saved("id,sem\nS1,3.125\n"), "sem") == [[3.125]]
    assert values(saved("a;b\n3,125;3.125\n2,5;2.5\n"), "a", "b") == [[3.125, 2.5]] * 2
    with pytest.raises(InputError, match="could be"):
        values(saved('grades,n\n"3,4","1,234"\n'), "n")


def test_other_text_is_left_for_the_caller(saved):
    (column,) = read_columns(saved("id;x\n\n1;ABS\n2;11-12\n3;>99,9\n4;94,5%\n5;\n"), ["X"])
    assert column.cells == ["ABS", "11-12", ">99.9", "94.5%", None]
    assert column.place(1).endswith("table.csv, row 4, column 'x'")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "Ñ ü ß", "5°", "\N{EN DASH}"])
def test_excels_encodings(saved, encoding, word):
    assert rows(saved(f"id,x\n{word},1\n", encoding), "id") == [[word, "1"]]


def test_other_encodings_are_named(saved):
    assert rows(saved("id,x\nS1,≥99\n"), "id") == [["S1", "≥99"]]
    path = saved("分数,x\n1,2\n", "gb18030")
    assert values(path, "分数", encoding="gb18030") == [[1]]
    for encoding, message in [("utf-8", "not text in utf-8"), ("klingon", "no encoding")]:
        with pytest.raises(InputError, match=message):
            values(path, "分数", encoding=encoding)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("S1,a,1\nS2,b,c,2\n", "row 3 has 4 cells and the header has 3"),
        ("S1,a,b,\nS2,b,2\n", "row 2 has 4 cells"),
        ("S1,a,1\nS2,2\n", "row 3 has 2 cells"),
        ("S1,a,1,5\nS2,b,2,5\n", "row 2 has 4 cells"),
        ('S1,"a,1\nS2,b,2\n', "row 2: a quotation mark"),
        ('S1,"a,1\nS2,"b",2\n', "row 2: a quotation mark"),
        ('S1,"a,1\nS2,b,2\nS3,c",3\n', "row 2: a quotation mark"),
    ],
)
def test_no_row_is_lost_or_shifted(saved, body, message):
    with pytest.raises(InputError, match=message):
        rows(saved("id,name,x\n" + body), "x")


def test_a_cell_of_several_lines_and_a_footnote_are_kept(saved):
    path = saved('id,note,x\nS1,"one, two\nthree",1\nSimulated\n')
    assert rows(path, "x") == [["S1", "one, two\nthree", "1"], ["Simulated", None, None]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\nid;Percentle\nS1;4\n", "no column 'percentile': did you mean 'Percentle'"),
        ("Title\nid;NPR\nS1;4\n", "its columns are 'id' and 'NPR'"),
        ("Percentile,id,PERCENTILE\n1,2,3\n", r"A \('Percentile'\) and C \('PERCENTILE'\)"),
        ("\n\n", "is empty"),
    ],
)
def test_a_missing_or_repeated_column(saved, text, message):
    with pytest.raises(InputError, match=message):
        values(saved(text), "percentile")


def test_an_unusual_separator_is_asked_for(saved):
    with pytest.raises(InputError, match="`separator`"):
        values(saved("id~x\nS1~4\n"), "x")
    assert values(saved("id~x\nS1~4\n"), "x", separator="~") == [[4]]


def test_where_matches_whatever_the_case_spaces_and_leading_zeros(saved):
    path = saved("grade,term,x\n03,Fall,1\n3,Spring,2\n4, FALL ,3\n5,Fall,4\n")
    assert values(path, "x", where={"Grade": [3, "4"], "term": "fall"}) == [[1, 3]]
    with pytest.raises(InputError, match="no column 'year'"):
        values(path, "x", where={"year": 3})


def test_one_of_several_names(saved):
    assert values(saved("id,Scale_Score\nS1,4\n"), ("score", "scale score")) == [[4]]


def test_a_sheet_is_found_by_its_columns_or_its_name(workbook):
    table = [["Title"], [], [None, "x"], [None, 1], [], [None, "2"], [None, True]]
    (column,) = read_columns(workbook(Notes=[["Read me"]], Data=table), ["x"])
    assert (column.cells, column.rows) == ([1, 2, "TRUE"], [4, 6, 7])
    path = workbook(Fall=table, Spring=[["x"], [5]])
    assert values(path, "x", sheet=" spring") == [[5]]
    with pytest.raises(InputError, match="`sheet`"):
        values(path, "x")
    with pytest.raises(InputError, match="its sheets are 'Fall', 'Spring'"):
        values(path, "x", sheet="Winter")


def test_formulas_give_their_stored_values(tmp_path, workbook):
    with xlsxwriter.Workbook(tmp_path / "stored.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        sheet.write_formula(1, 0, "=47/50", book.add_format({"num_format": "0%"}), 0.94)
        sheet.write(2, 0, 3)
        sheet.write_formula(5, 0, "=2+2", None, 4)
        sheet.write_formula(5, 1, "=2+2")
    assert values(tmp_path / "stored.xlsx", "x") == [[0.94, 3, 4]]
    with pytest.raises(InputError, match="row 6, column 'y' holds a formula with no stored value"):
        values(tmp_path / "stored.xlsx", "y")
    with pytest.raises(InputError, match="row 2, column 'x' holds a formula with no stored value"):
        values(workbook(Data=[["x"], ["=1+1"]]), "x")


def test_a_sheet_that_understates_its_size_is_read_to_the_end(tmp_path, workbook):
    path = workbook(Data=[["x"], [1], [2], [3]])
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "small.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(
                name, re.sub(rb'dimension ref="\S+"', b'dimension ref="A1"', old.read(name))
            )
    assert values(tmp_path / "small.xlsx", "x") == [[1, 2, 3]]


@pytest.mark.parametrize("text", ["12-Nov", "Nov-12", "11. Dez", "11/12/2024", "2024-11-12"])
def test_a_range_that_excel_made_into_a_date(saved, workbook, text):
    for path in saved(f"x,y\n{text},1\n"), workbook(Data=[["x"], [date(2024, 11, 12)]]):
        with pytest.raises(InputError, match="row 2, column 'x' holds the date"):
            values(path, "x")


def test_files_that_cannot_be_read(tmp_path, workbook):
    whole = workbook(Data=[["x"], [1]]).read_bytes()
    for content, message in [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"old \.xls workbook, or has a password"),
        (whole[: len(whole) // 2], "damaged"),
        (b"", "damaged"),
    ]:
        (tmp_path / "bad.xlsx").write_bytes(content)
        with pytest.raises(InputError, match=message):
            values(tmp_path / "bad.xlsx", "x")
    with pytest.raises(InputError, match="no file"):
        values(tmp_path / "absent.csv", "x")


def test_a_dataframe_keeps_its_index_and_missing_values():
    frame = pd.DataFrame(
        {"x": pd.array([1, None], dtype="Int64"), "day": [datetime(2024, 5, 1), pd.NaT]},
        index=pd.Index(["007", "008"], name="id"),
    )
    assert rows(frame, "X") == [["007", 1, datetime(2024, 5, 1)], ["008", None, None]]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (123, "00000", "00123"),
        (123456, "000", "123456"),
        (1234567, r"000\-00\-0000", "001-23-4567"),
        (12, '"S"0000', "S0012"),
        (5, "00000;@", "00005"),
        (5, "[$-409]00000", "00005"),
        (5, "[Blue]#000_);(000)", "005"),
        (2134, "[<=99999]00000;00000-0000", "02134"),
        (21341234, "[<=99999]00000;00000-0000", "02134-1234"),
        (0.945, "0%", "94.5%"),
        (94, '0"%"', "94%"),
        (1234.5, "#,##0.00", "1234.5"),
        (datetime(2024, 5, 1), "d mmm yy", "2024-05-01"),
    ],
)
def test_formatted_cells_as_text(value, number_format, text):
    assert as_text(Formatted(value, number_format)) == text


@pytest.mark.parametrize("students", [2, 1_000, 2_001])
def test_summaries_and_footnotes_are_left_out(saved, students):
    foot = "Mean:,1.5,50%\n\nStd. Dev.,1,#DIV/0!\nMax,1,\nN,2,2\nSource: 2024 office\n"
    path = saved("name,x,y\nPoints possible,40,40\n" + "S1,7,8\n" * students + foot)
    assert values(path, "x", "y", skip_summaries=True) == [[7] * students, [8] * students]
    assert len(values(path, "x")[0]) == students + 6


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("x,n\n1,5\n2,6\nTotal,11\nSource: 2024 office\n", [1, 2]),
        ("name,x\nMax,40\nS1,30\n", [40, 30]),
        ("name,x\nS1,30\nMax,40\nAverage,35\nMin,30\nMax,40\n", [30, 40]),
        ("name,x\nS1,30\nS2,40\nMin,30\nMax,40\n", [30, 40]),
        ("school,name,x\nA,S1,1\nA,Average,1\nB,S2,2\nB Total,,2\nAverage for B,,2\n", [1, 2]),
        ("name,level,x\nS1,Average,50\nS2,High Average,80\n", [50, 80]),
        ("level,x\nLow Average,20\nAverage,50\n", [20, 50]),
        ("name,x\nS1,1\nname,x\nS2,2\n", [1, 2]),
        ("name,x\nMax,20\nS1,30\nS2,10\nMin,15\n", [20, 30, 10, 15]),
        ("id,part,x\nS1,Verbal,1\nS1,Total,2\n", [1, 2]),
        ("id,part,x\nS1,Verbal,1\n,Total,2\nS2,Verbal,3\n,Total,4\n", [1, 2, 3, 4]),
        ("part,id,x\nVerbal,1,1\nTotal,1,2\nTotal,2,3\nMean,,2\n", [1, 2, 3]),
        ("Subtest,x\nVerbal,1\nTotal,2\n", [1, 2]),
        ("x\n1\nAbsent\n2\nABS\n", [1, "Absent", 2, "ABS"]),
    ],
)
def test_a_summary_is_told_from_a_subtest_or_a_name(saved, text, kept):
    assert values(saved(text), "x", skip_summaries=True) == [kept]
