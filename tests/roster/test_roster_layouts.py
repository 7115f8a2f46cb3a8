import numpy as np
import openpyxl
import pandas as pd
import pytest

from prxl.tables import worksheets
from prxl.workbook import report

OPTIONS = {"percentile": "PR", "rel": 0.9, "cut": 95}


def lines(path):
    return path.read_text(encoding="utf-8-sig").splitlines()


def sheet_of(*rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def test_a_summary_row_keeps_its_place_and_gets_no_figures(students, summary, tmp_path):
    text = "Name,PR\nPoints possible,99\nS1,50\nMax,70\nS2,90\nAverage,70\nSource: simulated\n"
    (tmp_path / "in.csv").write_text(text, encoding="utf-8")
    rows = students(tmp_path / "in.csv")
    assert [row["Name"] for row in rows if row["Sentence for parents"]] == ["S1", "Max", "S2"]
    assert (rows[4]["PR"], rows[4]["Band low"]) == (70, None)
    assert "not a student" in rows[4]["Note"]
    assert ["A summary row or a footnote", 3] in summary()
    made = report(tmp_path / "in.csv", tmp_path / "out.csv", **OPTIONS)
    assert made.no_figures == {"A summary row or a footnote": 3}


def test_total_may_be_a_subtest(students):
    rows = students(pd.DataFrame({"Part": ["Verbal", "Total"] * 2, "ID": [1, 1, 2, 2], "PR": 50}))
    assert all(row["Sentence for parents"] for row in rows)


def test_hidden_columns_are_left_out_unless_named_or_kept(tmp_path):
    sheet = sheet_of(
        ["SSN", "Born", "School", "PR"], ["secret1", 1, "A", 94], ["secret2", 2, "A", 95]
    )
    sheet.column_dimensions.group("A", "B", hidden=True)
    sheet.parent.save(tmp_path / "in.xlsx")
    made = report(tmp_path / "in.xlsx", tmp_path / "few.csv", id="Born", **OPTIONS)
    assert "left out: SSN." in str(made)
    assert lines(made.files[0])[1].startswith("1,A,94,")
    options = OPTIONS | {"hidden_columns": "keep"}
    made = report(tmp_path / "in.xlsx", tmp_path / "out.xlsx", by="School", **options)
    assert "still hidden: SSN, Born." in str(made)
    written, *others = openpyxl.load_workbook(made.files[0])
    spans = [(each.min, each.max) for each in written.column_dimensions.values() if each.hidden]
    assert {at for first, last in spans for at in range(first, last + 1)} == {1, 2}
    assert "secret" not in str([list(each.values) for each in others])
    made = report(tmp_path / "in.xlsx", tmp_path / "out.csv", **options)
    assert "CSV cannot hide them: SSN, Born." in str(made)


@pytest.mark.parametrize("block", [7, 1 << 20])
def test_a_merged_school_holds_for_each_of_its_rows(tmp_path, monkeypatch, block):
    monkeypatch.setattr(worksheets, "_BYTES_AT_ONCE", block)
    sheet = sheet_of(["PR", "School"], [50, "North"], [60], [70, "South"], [80], [90])
    sheet.merge_cells("B2:B3")
    sheet.merge_cells("B4:B5")
    sheet.parent.save(tmp_path / "in.xlsx")
    made = report(tmp_path / "in.xlsx", tmp_path / "out.csv", by="School", **OPTIONS)
    assert {path.stem: pd.read_csv(path)["PR"].tolist() for path in made.files} == {
        "out-North": [50, 60],
        "out-South": [70, 80],
        "out-+blank": [90],
    }
    assert "no group, in the file marked +blank: 1." in str(made)


@pytest.mark.parametrize("dtype", [np.float32, "Float32"])
def test_a_dataframes_results_line_up_with_it(tmp_path, dtype):
    roster = pd.DataFrame({2024: [94.1, None, 70, None]}, dtype=dtype)
    report(roster, tmp_path / "out.csv", percentile=2024, rel=0.9)
    written = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert written["2024"].tolist() == ["94.1", "", "70", ""]


def test_the_gaps_in_a_single_column_are_blanks(students, tmp_path):
    (tmp_path / "in.csv").write_text("PR\n50\n\n70\n\n", encoding="utf-8")
    assert [row["PR"] for row in students(tmp_path / "in.csv")] == [50, None, 70]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("Born;PR\n01.02.2012;94,5\n", "01.02.2012;94,5;90,007"),
        ("ID;PR\n1;94\n", "1;94;89,2"),
        ("ID;PR\n1;94.5\n", "1;94.5;90.007"),
        ("ID\tPR\n1\t94,5\n", "1;94,5;90,007"),
        ("ID\tPR\n1\t94\n", "1,94,89.2"),
        ("PR\n94\n", "94,89.2"),
        ("Fee;PR\n1.234,50;94.5\n", "1.234,50;94.5;90.007"),
    ],
)
def test_csv_is_written_in_the_rosters_own_style(tmp_path, text, start):
    (tmp_path / "in.csv").write_text(text, encoding="utf-8")
    report(tmp_path / "in.csv", tmp_path / "out.csv", **OPTIONS)
    assert lines(tmp_path / "out.csv")[1].startswith(start)
