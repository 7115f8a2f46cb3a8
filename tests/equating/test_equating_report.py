"""`prxl equate`, and its twin in Python."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from openxml_audit import OpenXmlValidator

from prxl.core.errors import InputError
from prxl.workbook import equating_report
from tests.equating.forms import reference
from tests.equating.simulated_forms import simulated_forms
from tests.support import ROOT, run_prxl

EXAMPLES = ROOT / "examples"
COUNTS = "Score,New,Old\n0,10,10\n1,20,10\n2,10,20\n"
STUDENTS = "ID,New,Old\nS1,0,1\nS2,1,2\nS3,2,3\nS4,ABS,3\nS5,2,\n"


@pytest.fixture
def run(tmp_path):
    def run(text, output="out.csv", **options):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        options = {"x": "new", "y": "old"} | options
        return equating_report(tmp_path / "in.csv", tmp_path / output, **options)

    return run


def test_the_act_forms_from_the_command_line(shared, tmp_path):
    folder = shared / "reference" / "equating"
    options = ["--score", "score", "--x", "x", "--y", "y", "-o", tmp_path / "out.csv"]
    scale = ["--scale-table", folder / "act_y_raw_to_scale.csv"]
    done = run_prxl("equate", folder / "act_frequencies.csv", *options, *scale)
    assert "4,329 on X, 4,152 on Y" in done.stdout
    assert "assumes equivalent groups" in done.stdout
    table, expected = pd.read_csv(tmp_path / "out.csv"), reference(shared, "act_unsmoothed")
    assert_allclose(table["Y equivalent"], expected.exact_equi, atol=1e-9)
    assert_allclose(table["Standard error"], expected.exact_se, atol=1e-9)
    scaled = reference(shared, "act_scale_scores").recipes_scale_rounded
    assert table["Scale score"].tolist() == scaled.tolist()


def test_a_joint_table_of_pairs(shared, tmp_path):
    source = shared / "reference" / "equating" / "pisa_single_group_frequencies.csv"
    report = equating_report(source, tmp_path / "out.csv", x="x", y="y", count="count")
    assert report.students["Students used"] == (396, 396)
    assert_allclose(report.table["Y equivalent"], reference(shared, "pisa_single_group").exact_equi)


def test_beijing_names_its_binned_row_and_works_without_those(shared, tmp_path):
    source = shared / "inputs" / "beijing_2024_score_freq.csv"
    options = {"x": "count", "y": "count", "score": "score"}
    table = pd.read_csv(source)
    plain = table[table.score.str.fullmatch(r"\d+")].sample(frac=1, random_state=0)
    with pytest.raises(InputError, match="row 2, column 'score' is \"700"):
        equating_report(source, tmp_path / "out.csv", y_source=plain, **options)
    raised = plain.assign(score=plain.score.astype(int) + 7)
    report = equating_report(plain, tmp_path / "out.csv", y_source=raised, **options)
    assert_allclose(report.table["Y equivalent"], np.arange(407, 707))


@pytest.mark.parametrize(
    "text",
    [COUNTS, "Spring 2024;;\n\n SCORE ;new;OLD\n2;10,0;20\n\n1;20;10\n0;10;10\nTotal;40;40\n"],
)
def test_a_frequency_table(run, text):
    report = run(text, score="score", cut=2)
    assert_allclose(pd.read_csv(report.file)["Y equivalent"], [0, 1.5, 2.25], atol=1e-12)
    assert "50.0% of students" in report.paragraphs["Cut"]
    assert "is 2 (equivalent 2.250), and 25.0%" in report.paragraphs["Cut"]


def test_two_columns_are_separate_groups_unless_paired(run):
    separate, paired = run(STUDENTS), run(STUDENTS, paired=True, force=True)
    assert separate.students == {
        "Students used": (4, 4),
        "Left out, with a code such as ABS": (1, 0),
        "Left out, with a blank": (0, 1),
    }
    assert "separate groups" in separate.paragraphs["Assumption"]
    assert paired.students["Students used"] == (3, 3)
    assert paired.students["Left out, with no score on the other form"] == (1, 1)
    assert "same students" in paired.paragraphs["Assumption"]


def test_a_declared_scale(run):
    report = run(STUDENTS, x_range=(0, 3), x_step=0.5)
    assert report.table["X score"].tolist() == [0, 0.5, 1, 1.5, 2, 2.5, 3]


def test_weights_give_a_table_with_no_standard_errors(run):
    report = run("Score,New,Old\n0,.25,.25\n1,.5,.25\n2,.25,.5\n", "out.xlsx", score="score")
    assert_allclose(report.table["Y equivalent"], [0, 1.5, 2.25], atol=1e-12)
    assert report.paragraphs["Precision"].startswith("There are no standard errors")


def test_two_sheets_of_one_workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "in.xlsx") as book:
        for sheet, scores in (("New", [0, 1, 2]), ("Old", [5, 6, 7])):
            pd.DataFrame({"Total": scores}).to_excel(book, sheet_name=sheet)
    options = {"x": "total", "y": "total", "sheet": "new", "y_sheet": "old"}
    report = equating_report(tmp_path / "in.xlsx", tmp_path / "out.xlsx", **options)
    assert_allclose(report.table["Y equivalent"], [5, 6, 7])


def test_the_example_forms_are_those_that_are_simulated():
    for name, table in simulated_forms().items():
        assert (EXAMPLES / name).read_text() == table.to_csv(index=False, lineterminator="\n")


def test_a_match_just_over_a_score_is_not_rounded_down_to_it(run):
    report = run(
        "Score,New,Old\n0,500,500\n1,0,1\n2,501,500\n", score="score", method="mean", cut=1
    )
    assert report.finding.startswith("The pass mark on form X is 2,")
    assert f"The exact match is {1002 / 1001:.4f}," in report.finding


def test_the_workbook(tmp_path):
    report = equating_report(
        EXAMPLES / "simulated_form_counts.csv",
        tmp_path / "out.xlsx",
        x="Form B",
        y="Form A",
        score="Score",
        smoothing="loglinear",
        scale_table=EXAMPLES / "simulated_form_a_scale.csv",
    )
    assert OpenXmlValidator().validate(report.file).errors == []
    book = openpyxl.load_workbook(report.file)
    assert book.sheetnames == [
        "Summary",
        "Conversion",
        "Details",
        "Log-linear fits",
        "Method",
        "Chart data",
    ]
    assert book["Summary"]["A2"].value == report.finding
    assert report.finding.startswith("Form Y's mean of")
    assert [len(book[name]._charts) for name in ("Summary", "Details")] == [1, 2]
    summary = {cell for name in ("Summary", "Details") for row in book[name].values for cell in row}
    assert {*report.paragraphs.values(), "Kurtosis", 2000} <= summary
    assert str(EXAMPLES) not in str(summary)
    stored = pd.read_excel(report.file, sheet_name="Conversion")
    pd.testing.assert_frame_equal(stored, pd.DataFrame(report.table), check_dtype=False)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (COUNTS, {}, "add score='Score'"),
        ("New,Old,Count\n0,1,5\n1,2,3\n", {}, "add count='Count'"),
        (
            "New,Old,N\n" + "".join(f"{n // 2},{n % 5},{n % 3}\n" for n in range(20)),
            {},
            "count='N'",
        ),
        (COUNTS, {"score": "score", "paired": True}, "one row of one table"),
        (COUNTS, {"score": "new"}, "need a column each"),
        (COUNTS + "3,-1,0\n", {"score": "score"}, "in.csv, row 5, column 'New' is -1"),
        (STUDENTS, {"y": "NEW"}, "both name the column"),
        (STUDENTS + "S6,1-2,1\n", {}, "in.csv, row 7, column 'New' is \"1-2\""),
        (STUDENTS, {"y_range": (0, 2)}, "in.csv, row 4, column 'Old' is 3, which is off"),
        (STUDENTS.replace("S1,0", "S1,about 0"), {}, "row 2, column 'New' is \"about 0\""),
        (STUDENTS, {"cut": 95}, "cut is 95"),
        (STUDENTS, {"scale_step": 10}, "need `scale_table`"),
        (STUDENTS, {"scale_table": pd.DataFrame({"Raw": [1], "Scale": ["5-6"]})}, "not one number"),
        (STUDENTS, {"scale_table": pd.DataFrame({"A": [1], "B": [5]})}, "`scale_columns`"),
        (COUNTS.replace("Score", "Number correct"), {}, "score='Number correct'"),
        ("New,Old,N\n0,1,5\n1,2,9\n2,3,4\n", {}, "score='New', and name the counts, .N."),
        ("Score,New,Old\n0,40%,1\n1,60%,1\n", {"score": "score"}, '"40%", which is not a count'),
        (STUDENTS + "S6,99,1\n", {}, "is 99, which stands apart.*add missing=99"),
        (STUDENTS, {"output": "out.pdf"}, "end it with .xlsx or .csv"),
        (STUDENTS, {"output": "in.csv", "force": True}, "is an input"),
    ],
)
def test_a_refusal_writes_nothing(run, tmp_path, text, options, words):
    with pytest.raises(InputError, match=words):
        run(text, **options)
    assert [each.name for each in tmp_path.iterdir()] == ["in.csv"]
    assert (tmp_path / "in.csv").read_text(encoding="utf-8") == text


def test_summary_rows_and_footnotes_are_not_students(run):
    footer = "Mean,1.25,2.25\nSD,0.96,0.96\nMin,0,1\nMax,2,3\nSource: the 2024 sitting\n"
    assert run(STUDENTS + footer).students["Students used"] == (4, 4)


def test_a_shorter_form_may_share_the_column_of_scores(run):
    report = run(COUNTS + "3,,10\n4,0,10\n", score="score", x_range=(0, 2))
    assert report.table["X score"].tolist() == [0, 1, 2]


def test_counted_pairs_that_lack_a_score_are_left_out(run):
    report = run("New,Old,Count\n0,1,5\n1,2,3\nABS,3,2\n,2,6\n1,,1\n", count="count")
    assert list(report.students.values()) == [(8, 8), (2, 0), (6, 1), (1, 8)]


def test_one_forms_code_is_a_real_score_beside_it_in_counted_pairs(run):
    text = "New,Old,Count\n0,2,5\n1,3,3\n2,4,4\n3,0,9\n"
    report = run(text, count="count", y_missing=0, method="mean")
    assert report.equating(1) == pytest.approx(3)


def test_a_scale_table_may_give_ranges_of_raw_scores(run):
    table = pd.DataFrame({"Raw": ["0 to 1", "2"], "Scale": [10, 20]})
    report = run(COUNTS, score="score", scale_table=table)
    assert report.table["Scale score"].tolist() == [10, 15, 20]


def test_an_existing_report_is_kept(run):
    run(STUDENTS)
    with pytest.raises(InputError, match="force=True"):
        run(STUDENTS)


# New has 100 items, and two real 99s. Old has 60, and 99 for three absent students.
CODED = "ID,New,Old\n" + "".join(
    f"S{n},{new},{old}\n"
    for n, (new, old) in enumerate(
        zip([*range(58, 101), 99], [*range(20, 61), 99, 99, 99], strict=True)
    )
)


@pytest.mark.parametrize("options", [{"missing": 99, "x_range": (0, 100)}, {"y_missing": 99}])
def test_a_code_on_one_form_leaves_the_other_its_real_scores(run, options):
    report = run(CODED, method="mean", **options)
    assert report.students["Students used"] == (44, 41)
    shift = 40 - (sum(range(58, 101)) + 99) / 44
    assert report.table["Y equivalent"].iloc[-1] == pytest.approx(100 + shift)


@pytest.mark.parametrize("ranges", [{}, {"x_range": (0, 100), "y_range": (0, 100)}])
def test_a_shared_code_that_is_an_ordinary_score_is_refused(run, ranges):
    with pytest.raises(InputError, match=r"ordinary score in 'new'.*y_missing=99"):
        run(CODED, missing=99, **ranges)
    assert run(CODED, x_missing=99, y_missing=99, **ranges).students["Students used"] == (42, 41)


def test_a_shared_code_in_a_frequency_table(run):
    rows = [f"{score},1,{1 if score <= 60 else 7 if score == 99 else ''}" for score in range(101)]
    text = "\n".join(["Score,New,Old", *rows])
    with pytest.raises(InputError, match="ordinary score"):
        run(text, score="Score", missing=99)
    report = run(text, score="Score", missing=99, x_range=(0, 100))
    assert report.students["Students used"] == (101, 61)


@pytest.mark.parametrize("codes", ["98,99", "98, 99", "98;99", "98 99", "97-99", "-1,-2", "ABS,99"])
def test_a_list_is_not_one_code(run, codes):
    with pytest.raises(InputError, match="not one code"):
        run(STUDENTS, missing=codes)


@pytest.mark.parametrize("heading", ["Grade", "Subject", "Subtest", "Test Year"])
def test_stacked_frequency_tables_are_added_only_on_request(run, heading):
    rows = [f"{group},{score},{group},1" for group in (3, 4) for score in range(5)]
    text = "\n".join([f"{heading},Score,New,Old", *rows])
    with pytest.raises(InputError, match=f"both 3 and 4 under '{heading}'.*where"):
        run(text, score="Score")
    for groups, students in ((3, (15, 5)), ((3, 4), (35, 10))):
        report = run(text, score="Score", where={heading: groups}, force=True)
        assert report.students["Students used"] == students


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(
    "heading", ["Subject", "Grade", "School Year", "Semester", "Exam", "Version"]
)
def test_students_of_several_tests_are_pooled_only_on_request(run, heading, paired):
    # No score is in both groups.
    rows = [f"{g},{5 * g + score % 5},{5 * g + score // 2}" for g in (3, 4) for score in range(10)]
    text = "\n".join([f"{heading},New,Old", *rows])
    with pytest.raises(InputError, match=f"both 3 and 4 under '{heading}'.*where"):
        run(text, paired=paired)
    for groups, students in ((3, 10), ((3, 4), 20)):
        report = run(text, paired=paired, where={heading: groups}, force=True)
        assert report.students["Students used"] == (students, students)


def test_letter_grades_ages_and_each_forms_own_label_are_not_other_tests(run):
    rows = [
        f"{form},{'FDCBA'[at // 2]},{9 + at % 2},{own}"
        for at, score in enumerate([*range(5)] * 2)
        for form, own in (("B", f"{score},"), ("A", f",{score}"))
    ]
    report = run("\n".join(["Form,Grade,Age,New,Old", *rows]))
    assert report.students["Students used"] == (10, 10)


def test_rows_that_match_nothing_are_named_as_the_cause(run):
    with pytest.raises(
        InputError, match=r"no rows of students to use\. Rows left out by `where`: 5"
    ):
        run(STUDENTS, where={"ID": "S9"})
