"""`prxl select`, on simulated students whose truth is known."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri

import prxl
from prxl.workbook import selection_report
from tests.decisions.simulated_programme import NAMES, RELS, REPORTED, year_group
from tests.workbooks import assert_valid

CHANCE = "Chance of truly meeting it"
PROGRAMME = {
    "test": [("Ability", 0.95, 95), ("Maths", 0.9, 90), ("Reading", 0.9, 90)],
    "correlation": [("Ability", "Maths", 0.7), (1, 3, 0.65), ("reading", "maths", 0.6)],
    "rule": "ability and (Maths or Reading)",
}
PAIR = {"test": [("A", 0.9, 90), ("B", 0.9, 90)], "correlation": [("A", "B", 0.6)]}


@pytest.fixture
def select(tmp_path):
    """Run it on DataFrames, or on files that are given by name and text."""

    def run(*frames, files=None, **options):
        for name, text in (files or {}).items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        sources = [*frames, *(tmp_path / name for name in files or ())]
        made = selection_report(sources, tmp_path / "out.csv", force=True, **options)
        return made, pd.read_csv(
            made.file, dtype={"StudentID": str}, sep=None, engine="python", encoding="utf-8-sig"
        )

    return run


def test_the_expected_errors_and_the_calls_come_true(select):
    roster, true = year_group(20_000)
    made, out = select(roster, **PROGRAMME)
    over = true / np.sqrt(RELS) >= ndtri([0.95, 0.9, 0.9])
    qualifies = over[:, 0] & over[:, 1:].any(axis=1)
    # pandas' own three-valued logic gives NA just where a missing score would decide it.
    met = (roster.Ability >= 95) & ((roster.Maths >= 90) | (roster.Reading >= 90))
    expected = met.map({True: "Yes", False: "No"}, na_action="ignore").fillna("Incomplete")
    assert out["Meets the rule"].tolist() == expected.tolist()
    yes, no, undecided = (expected.eq(each).to_numpy() for each in ("Yes", "No", "Incomplete"))
    counted = (yes & ~qualifies).sum(), (no & qualifies).sum(), (undecided & qualifies).sum()
    said = *made.expected[1:], made.undecided_qualified
    assert (abs(np.subtract(said, counted)) < 3 * np.sqrt(said)).all()
    assert qualifies[out.Call == "Likely qualifies"].mean() > 0.84
    assert qualifies[out.Call == "Likely does not"].mean() < 0.16

    complete = roster[NAMES].notna().all(axis=1).to_numpy()
    ranks, true = roster.loc[complete, NAMES].to_numpy(float) / 100, true[complete]
    for other, join in zip(made.alternatives, (np.all, np.any), strict=False):
        admitted = join(ranks >= other.cut, axis=1)
        truly = join(true / np.sqrt(RELS) >= ndtri(other.cut), axis=1)
        assert other.expected.admitted == admitted.sum()
        assert other.in_common == (admitted & yes[complete]).sum()
        counted = (admitted & ~truly).sum(), (~admitted & truly).sum()
        assert (abs(np.subtract(other.expected[1:], counted)) < 3 * np.sqrt(counted) + 3).all()
    mean = made.alternatives[2]
    assert abs(mean.expected.admitted - yes[complete].sum()) <= 3
    by_mean = ndtri(ranks).sum(axis=1) / np.sqrt(REPORTED.sum()) >= ndtri(mean.cut) - 1e-9
    assert mean.expected.admitted == by_mean.sum()


def test_wide_long_and_joined_files_give_one_answer(select):
    roster = year_group(60)[0]
    long = roster.melt(["StudentID", "School"], var_name="Subject", value_name="PR")[::-1]
    ability = roster[["StudentID", "Ability"]].set_axis(["SID", "Age rank (VQN)"], axis=1)
    renamed = PROGRAMME | {"test": [("Ability=age rank (vqn)", 0.95, 95), *PROGRAMME["test"][1:]]}
    one_each = {f"{n}.csv": long[long.Subject == n].drop(columns="Subject").to_csv() for n in NAMES}
    in_long = {"test_column": "Subject", "percentile": "PR"}
    expected = select(roster, id="StudentID", **PROGRAMME)[1]
    for _, out in (
        select(long, id="StudentID", **in_long, **PROGRAMME),
        select(long[long.Subject != "Ability"], ability, id="StudentID=SID", **in_long, **renamed),
        select(files=one_each, id="StudentID", percentile="PR", **PROGRAMME),
    ):
        pd.testing.assert_frame_equal(out.sort_values("StudentID", ignore_index=True), expected)


def test_what_stands_for_no_score_is_no_fail(select):
    text = "Name;A;B\nS1;92;88\nS2;96;\nS3;96;ABS\nS4;96;0\nS5;96;999\nS6;;\nS7;40;\nAverage;86;88"
    made, out = select(files={"in.csv": text}, missing=999, **PAIR)
    assert out["Meets the rule"].tolist() == ["No", *["Incomplete"] * 5, "No"]
    chances = [float(str(each).replace(",", ".")) for each in out[CHANCE]]
    assert chances[0] == 0.2442
    assert len(set(chances[1:5])) == 1
    assert 0.3 < chances[1] < 0.6
    assert np.isnan(chances[5])
    assert sorted(made.remarks.values()) == [1, 1, 1, 1]


def test_a_99_where_ranks_stop_there_is_a_range(select):
    options = {"test": [("A", 0.9, 99), ("B", 0.9, "0.0001th")], "correlation": [("A", "B", 0)]}
    out = select(files={"in.csv": "A,B\n99,50\n98,50"}, **options)[1]
    assert out[CHANCE][0] == pytest.approx(0.53, abs=0.005)
    assert out["Meets the rule"].tolist() == ["Yes", "No"]


def pair_named(one, other):
    return {"test": [(one, 0.9, 90), (other, 0.9, 90)], "correlation": [(one, other, 0.6)]}


@pytest.mark.parametrize("heading", ["Math NCE", "MathNCE", "nce_2", "Stanine", "Raw Score"])
def test_another_scale_is_no_percentile_unless_the_user_says_so(select, heading):
    files, options = {"in.csv": f"SCIENCE,{heading}\n92,88"}, pair_named("SCIENCE", heading)
    with pytest.raises(prxl.InputError, match=f"{heading}' has the heading of another scale"):
        select(files=files, **options)
    assert select(files=files, unit="points", **options)[1][CHANCE][0] == 0.2442


@pytest.mark.parametrize(
    ("one", "other", "rule"),
    [("Mean", "B", "and"), ("A", "A and A", "and"), ("Math_PR", "Léa (%)", "math pr and léa (%)")],
)
def test_a_test_may_have_any_name(select, one, other, rule):
    files = {"in.csv": f"{one},{other}\n92,88"}
    assert select(files=files, rule=rule, **pair_named(one, other))[1][CHANCE][0] == 0.2442


def test_another_grade_is_left_out_of_every_file_and_another_term_only_out_of_its_own(select):
    files = {
        "a.csv": "ID,Grade,Term,A\n1,3,Fall,92\n2,4,Fall,95\n3,3,Spring,95\n4,,Fall,70",
        "b.csv": "ID,B\n1,88\n2,95\n3,95\n4,70\n5,95",
    }
    out = select(files=files, id="ID", where={"Grade": 3, "Term": "Fall"}, **PAIR)[1]
    assert out.ID.tolist() == [1, 3, 5]
    assert out["Meets the rule"].tolist() == ["No", "Incomplete", "Incomplete"]


@pytest.mark.parametrize("heading", ["Teacher", "SchoolID", "Homeroom", "Class #", "Teacher(s)"])
def test_another_class_does_not_come_back_from_a_file_that_lacks_the_column(select, heading):
    files = {"a.csv": f"ID,{heading},A\n1,X,95\n2,Y,95", "b.csv": "ID,B\n1,95\n2,95"}
    out = select(files=files, id="ID", where={heading: "X"}, rule="or", **PAIR)[1]
    assert out.ID.tolist() == [1]


@pytest.mark.parametrize(
    ("heading", "kept", "other", "students"),
    [
        ("Separate Room", "N", "Y", [1, 2]),
        ("School Year", 2027, 2026, [1, 2]),
        ("Classification", "Valid", "Void", [1, 2]),
        ("Year", 3, 4, [1]),
    ],
)
def test_a_condition_on_one_test_keeps_the_students_others(select, heading, kept, other, students):
    files = {"a.csv": f"ID,{heading},A\n1,{kept},95\n2,{other},95", "b.csv": "ID,B\n1,95\n2,95"}
    out = select(files=files, id="ID", where={heading: kept}, rule="or", **PAIR)[1]
    assert out.ID.tolist() == students


def test_two_spellings_of_one_id_may_both_be_given(select):
    files = {"a.csv": "Student ID,A\n1,95\n2,50", "b.csv": "StudentID,B\n2,95\n1,95"}
    out = select(files=files, id=["Student ID", "StudentID"], **PAIR)[1]
    assert out["Meets the rule"].tolist() == ["Yes", "No"]


def test_those_with_no_score_are_not_among_the_students_whose_chances_are_added(select):
    made = select(files={"in.csv": "ID,A,B\n1,50,50\n2,,99\n3,,\n4,,\n5,,"}, **PAIR)[0]
    assert "For 1 student the scores on file cannot decide it: expect about 1 " in made.finding
    assert made.finding.endswith("There is no score at all for 3 students.")


def test_rows_that_differ_lose_none_of_their_values(select):
    files = {
        "a.csv": "ID,Name,Grade,Form,A\n1,S1,3,X,92\n2,S2,,,95",
        "b.csv": "ID,Name,Grade,Form,B\n1,s1,03,Y,88\n2,S9,4,Y,95",
    }
    out = select(files=files, id="ID", keep="Form", **PAIR)[1]
    shown = out[["Name", "Grade", "Form"]].to_numpy().tolist()
    assert shown == [["S1", 3, "X; Y"], ["S2; S9", 4, "Y"]]


TWO_TERMS = "ID,Term,A,B\n1,Fall,90,90\n1,Spring,91,92"


@pytest.mark.parametrize(
    ("files", "options", "reason"),
    [
        (["A,B\n90,118\n50,96"], {}, r"row 2, column 'B' is \"118\", which is not a percentile"),
        (["A,B\n90,\n50,ABS"], {}, "'B' has no percentiles"),
        (["A,C\n90,90"], {}, "no column 'B'"),
        ([TWO_TERMS], {"id": "ID"}, "1 in rows 2 and 3, .*two results for A.*Term ..Fall"),
        ([TWO_TERMS], {}, "1 in rows 2 and 3, .*add id='ID'"),
        (
            ["ID,Grade,A\n1,3,90\n2,4,90", "ID,School,B\n1,North,90\n2,South,90"],
            {"id": "ID", "where": {"Grade": 3, "School": "South"}},
            "No student meets every condition",
        ),
        (["ID,A,B\n1,90,90", "ID,A\n2,50\n1,91"], {"id": "ID"}, "row 3 has 1, who is in .*in0"),
        (["ID,A,B\n1,90,90", "ID,C\n1,90"], {"id": "ID"}, "One file has none of the tests"),
        (["ID,T,PR\n1,A,90"], {"id": "ID", "test_column": "T"}, "needs `percentile`"),
        (["ID,T,PR\n1,A,90"], {"id": "ID", "test_column": "T", "percentile": "PR"}, "'T' .A"),
        (["A,B\n90,90"], {"test": [("A", 0.9, 90)]}, "not 1. For one test"),
        (["A,B\n90,90"], {"test": [("A", 0.9, 90), ("B=a", 0.9, 90)]}, "a name of its own"),
        (["A,B\n90,90"], {"correlation": [("A", "B", 0.6), ("B", "A", 0.5)]}, "has already"),
        (["A,B\n90,9\n50,5"], {}, "'B' has nothing above 9.*unit='points'"),
        (["ID,A,B\n1,90,90", "ID,A,Bee\n2,90,90"], {"id": "ID"}, "it has no B"),
        (
            ["ID,Test,PR,A\n1,A,90,35\n1,B,90,"],
            {"id": "ID", "test_column": "Test", "percentile": "PR"},
            "could be the column of that name, or 'PR'",
        ),
        (["ID,A\n1,90", "ID,B\n1,90"], {}, "Add `id`"),
        (["ID,A\n012,90\n7,50", "ID,B\n12,90\n7,50"], {"id": "ID"}, "ID 012, and .* has 12"),
        (["ID,A\n1,90", "ID,B\nX1,90"], {"id": "ID"}, "No student in .* is in another file"),
        (["ID,A\n1,90", "ID,C\n1,90"], {"id": "ID"}, "no test 'B'.*test_column"),
        (["ID,A\n1,90", "ID,B\n1,90"], {"id": "ID", "where": {"Grad": 3}}, "a column 'Grad'"),
        (["A,B\n90,90"], {"correlation": []}, "no `correlation` for A and B: .* study.$"),
        (["A,B\n90,90"], {"correlation": [("A", "B", 0.95)]}, "of A and B make .* impossible"),
        (["A,B\n90,90"], {"correlation": [("A", "C", 0.5)]}, "the tests are A, B"),
        (["A,B\n90,90"], {"test": [("A", 90, 0.9), ("B", 0.9, 90)]}, "reliability .* is 90"),
        (["A,B\n90,90"], {"test": [("A", 0.9, 0.9), ("B", 0.9, 90)]}, "cut of A .* unclear"),
        (["A,B\n90,90"], {"test": ["A", "B"]}, "a name, a reliability and a cut"),
        (["A,B\n90,90"], {"rule": "mean", "weight": [("A", 2)]}, "once for every test"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(select, tmp_path, files, options, reason):
    with pytest.raises(prxl.InputError, match=reason):
        select(files={f"in{at}.csv": text for at, text in enumerate(files)}, **PAIR | options)
    assert not (tmp_path / "out.csv").exists()


def test_a_missing_correlation_is_offered_from_a_large_roster(select):
    with pytest.raises(
        prxl.InputError, match=r"correlation=\[\['Maths', 'Reading', 0\.(59|6|61)\]\]$"
    ):
        select(year_group(10_000)[0], **PROGRAMME | {"correlation": PROGRAMME["correlation"][:2]})


def test_the_workbook_names_nobody_on_its_summary_and_keeps_text_as_text(tmp_path):
    roster = year_group(200)[0].assign(Name="=HYPERLINK(1)")
    made = selection_report(roster, tmp_path / "out.xlsx", **PROGRAMME)
    assert_valid(made.file)
    students, summary, *_ = openpyxl.load_workbook(made.file)
    text = " ".join(cell for row in summary.values for cell in row if isinstance(cell, str))
    assert "Ability at the 95th and (Maths at the 90th or Reading at the 90th)" in text
    assert not any(each in text for each in [*roster.StudentID, "HYPERLINK"])
    assert [(cell.value, cell.data_type) for cell in students[2][1:3]] == [
        ("000001", "s"),
        ("=HYPERLINK(1)", "s"),
    ]


def test_the_summary_tells_of_no_one_child(tmp_path):
    def summary(**options):
        made = selection_report(roster, tmp_path / "out.xlsx", force=True, **PAIR, **options)
        return [cell for row in openpyxl.load_workbook(made.file)["Summary"].values for cell in row]

    roster = pd.DataFrame({"ID": [f"S{n}" for n in range(12)], "A": 92, "B": [77] + [None] * 11})
    assert 92 in summary()
    assert 77 not in summary()
    alone = summary(where={"ID": "S0"})
    assert all(isinstance(cell, str) and "S0" not in cell for cell in alone if cell is not None)


def test_the_summary_gives_no_expected_count_for_a_lone_student(tmp_path):
    # One student's record is incomplete, and of those with both scores just one is admitted.
    roster = pd.DataFrame(
        {"A": [95, 96, 88, *range(40, 60)], "B": [95, None, None, *range(40, 60)]}
    )
    made = selection_report(roster, tmp_path / "out.xlsx", rule="or", **PAIR)
    cells = [cell for row in openpyxl.load_workbook(made.file)["Summary"].values for cell in row]
    assert any(str(cell).endswith("the scores on file cannot decide it.") for cell in cells)
    assert "This rule" not in cells


def test_the_summary_is_the_same_whatever_the_one_student_left_out_scored(tmp_path):
    findings = []
    for last in (89, 20):
        roster = pd.DataFrame(
            {"A": [*range(99, 89, -1), 95, 91, last], "B": [97] * 10 + [None, None, 99]}
        )
        made = selection_report(roster, tmp_path / f"{last}.xlsx", group="norms", **PAIR)
        findings.append(openpyxl.load_workbook(made.file)["Summary"]["A3"].value)
    assert findings[0] == findings[1]
    assert findings[0].startswith("Of 13 students, 10 meet the rule")


def test_weights_decide_a_mean_and_its_chance(select):
    weight = [("B", 1), ("A", 3)]
    out = select(files={"in.csv": "A,B\n96,60\n60,96"}, rule="mean", weight=weight, **PAIR)[1]
    # 3 A + B has a variance of 13.6, of which 1 is error, so its 90th is at 4.73. A's 96th is 1.75.
    assert out["Meets the rule"].tolist() == ["Yes", "No"]
    reported, true = np.array([[[1, 0.6], [0.6, 1]], [[0.9, 0.6], [0.6, 0.9]]])
    slopes = np.linalg.solve(reported, true @ [3, 1])
    margins = ndtri([[0.96, 0.6], [0.6, 0.96]]) @ slopes - ndtri(0.9) * 12.6**0.5
    expected = ndtr(margins / (12.6 - slopes @ true @ [3, 1]) ** 0.5)
    assert out[CHANCE].tolist() == pytest.approx(expected, abs=1e-4)


def test_a_hidden_column_that_lands_in_a_csv_file_is_pointed_out(tmp_path):
    book = openpyxl.Workbook()
    for row in (["A", "B", "Lunch"], [92, 88, "Free"]):
        book.active.append(row)
    book.active.column_dimensions["C"].hidden = True
    book.save(roster := tmp_path / "in.xlsx")
    made = selection_report(roster, tmp_path / "out.csv", keep="Lunch", **PAIR)
    assert "in plain view, since CSV cannot hide them: Lunch." in str(made)
