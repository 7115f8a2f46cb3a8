"""Subjects, grades and years under other headings than those. All the data are made up."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from prxl import InputError
from prxl.workbook import change_report, report
from tests.support import ROOT

TERMS = {"id": "ID", "term": "Term", "first": "Fall", "second": "Spring"}
RANKS = {"percentile": "PR", "rel": 0.9}
NORMED = {"score": "Score", "sem": 3, "norms": ROOT / "examples/simulated_norms.csv"}


def results(students, **columns):
    """A row for each student and each value of every column."""
    ids = [f"S{1000 + each}" for each in range(students)]
    rows = pd.MultiIndex.from_product([ids, *columns.values()], names=["ID", *columns])
    return rows.to_frame(index=False).assign(
        PR=np.random.default_rng(1).integers(2, 99, len(rows)), Grade=3
    )


def cells(path, sheet):
    return [cell for row in openpyxl.load_workbook(path)[sheet].values for cell in row if cell]


@pytest.mark.parametrize("heading", ["Course", "Test Name", "Fach"])
def test_three_childrens_many_results_are_not_counted_for_the_board(heading, tmp_path):
    for students, is_counted in ((3, False), (12, True)):
        subjects = {heading: ["Art", "Math", "Music", "Reading"]}
        rows, board = (
            results(students, **subjects, Term=["Fall", "Spring"]),
            tmp_path / f"{students}.xlsx",
        )
        change_report(rows, **TERMS, **RANKS, match=heading, board=board)
        assert ("Rose" in cells(board, "Summary")) == is_counted


@pytest.mark.parametrize("heading", ["Content Area", "Course", "Test Name"])
def test_one_terms_reading_is_not_paired_with_anothers_math(heading):
    rows = results(12, Term=["Fall", "Spring"]).assign(**{heading: "Reading"})
    rows.loc[[1, 2, 3], heading] = "Math"
    with pytest.raises(InputError, match='"Reading" in row 1 with "Math" in row 2'):
        change_report(rows, **TERMS, **RANKS)


def test_a_tests_name_may_change_with_the_term():
    rows = results(12, Term=["Fall", "Spring"])
    named = rows.assign(**{"Test Name": "Reading " + rows["Term"]})
    assert change_report(named, **TERMS, **RANKS).presence["Both terms"] == 12


def test_terms_may_not_run_backwards_or_over_unlike_spans():
    rows = results(12, Term=["Fall", "Spring"])
    is_fall = rows["Term"] == "Fall"
    summer = rows.assign(**{"School Year": np.where(is_fall, "2026-27", "2025-26")})
    with pytest.raises(InputError, match='"Spring 2025-26" in row 2, which is earlier: swap'):
        change_report(summer, **TERMS, **RANKS)
    backwards = TERMS | {"first": "Spring", "second": "Fall"}
    assert change_report(summer, **backwards, **RANKS).presence["Both terms"] == 12
    dated = rows.assign(Term=rows["Term"] + " 2026-2027")
    swapped = TERMS | {"first": "Spring 2026-2027", "second": "Fall 2026-2027"}
    with pytest.raises(InputError, match="which is earlier"):
        change_report(dated, **swapped, **RANKS)
    mixed = rows.assign(Year=[2026, *[2027] * 23])
    with pytest.raises(InputError, match=r'"Fall 2026" in row 1 with .* over less time'):
        change_report(mixed, **TERMS, **RANKS)
    assert change_report(mixed, **TERMS, **RANKS, match="Year").presence["Both terms"] == 11


def test_a_blank_in_the_later_term_is_filled_from_the_first_unless_it_ends_a_programme():
    rows = results(24, Term=["Fall", "Spring"])
    rows = rows.assign(
        School=np.repeat(["North", "South"], 24), ELL=np.repeat(["Y", "Former"], 24), Home="Spanish"
    )
    rows.loc[1, ["School", "ELL"]] = None
    rows.loc[rows["Term"] == "Spring", "Home"] = None
    found = change_report(rows, **TERMS, **RANKS, summarize="School", keep="ELL", language="Home")
    assert [group.size for group in found.groups] == [12, 12]
    first = found.students.iloc[0]
    assert (first["School"], first["ELL (first term)"]) == ("North", "Y")
    assert pd.isna(first["ELL"])
    assert first["In words"].startswith("Aquí")


@pytest.mark.parametrize(
    ("heading", "values", "options"),
    [
        ("Content Area", ["Math", "Reading"], {}),
        ("Course", ["Math", "Reading"], {}),
        ("Fach", ["Math", "Reading"], {"match": "Fach"}),
        ("School Year", ["2025-26", "2026-27"], {}),
        ("Wave", ["Autumn 2", "Spring 1"], {"compare": "Wave"}),
    ],
)
def test_a_letter_says_which_of_a_childs_results_is_which(heading, values, options, tmp_path):
    rows = results(12, **{heading: values if "Math" in values else values[::-1]})
    rows.loc[rows.index[-2:], "PR"] = 50
    report(rows, tmp_path / "out.xlsx", **RANKS, **options)
    letter = cells(tmp_path / "out.xlsx", "Letters")[-1].split("\n\n")
    assert [each.partition(". ")[0] for each in letter] == [
        f"This result is for {value}" for value in values
    ]


def test_a_letter_names_the_year_beside_a_term_that_comes_twice():
    rows = results(12, Subject=["Math"], Term=["Fall"], Year=[2025, 2026])
    words = report(rows, **RANKS).students["Sentence for parents"]
    assert words[1].startswith("This result is for Math, Fall 2026. ")


@pytest.mark.parametrize("heading", ["Year", "School Year", "Enrolled Grade", "NC Year"])
@pytest.mark.parametrize("grades", [(3, 4), ("Y3", "Y4"), ("K", "1st")])
def test_two_grades_do_not_share_one_table_under_any_heading(heading, grades):
    rows = pd.DataFrame({"ID": range(100, 120), "Score": range(20, 40), heading: grades * 10})
    with pytest.raises(InputError, match=f"has both .* under '{heading}'"):
        report(rows, **NORMED)
    assert report(rows.assign(**{heading: (2025, 2026) * 10}), **NORMED).with_figures == 20


def test_students_are_paired_though_their_year_group_goes_up():
    rows = results(12, Term=["Spring", "Fall"]).drop(columns="Grade").assign(Year=[3, 4] * 12)
    terms = TERMS | {"first": "Spring", "second": "Fall"}
    assert change_report(rows, **terms, **RANKS, match="Year").presence["Both terms"] == 12
    with pytest.raises(
        InputError, match='"Fall 4" in row 2 with "Spring 3" in row 1, which is ear'
    ):
        change_report(rows, **TERMS, **RANKS, match="Year")


@pytest.mark.parametrize("heading", ["Year", "Grade"])
def test_each_of_a_students_two_grades_is_paired_with_itself(heading):
    rows = results(12, Stage=[3, 4], Term=["Fall", "Spring"]).drop(columns="Grade")
    found = change_report(rows.rename(columns={"Stage": heading}), **TERMS, **RANKS, match=heading)
    assert found.presence["Both terms"] == 24


@pytest.mark.parametrize(
    ("terms", "years"),
    [
        (["09/10/2026", "04/05/2027"], {}),
        (["Spring 2026", "Fall 2026"], {"School Year": ["2025-26", "2026-27"] * 12}),
        (["Summer 2026-27", "Fall 2026-27"], {}),
        (["Fall", "Winter"], {"Year": [2026, 2026, 2026, 2027] * 6}),
    ],
)
def test_terms_that_run_forwards_are_paired(terms, years):
    rows, named = results(12, Term=terms).assign(**years), {"first": terms[0], "second": terms[1]}
    assert change_report(rows, **TERMS | named, **RANKS).presence["Both terms"] == 12


def test_a_sentence_names_no_class_teacher_or_year_group_as_if_it_were_the_test():
    classes = results(12, Course=["Band", "Biology"]).assign(PR=np.repeat(range(40, 52), 2))
    taught, years = results(12, Teacher=["Lee", "Ray"]), results(12, Year=[3, 4]).assign(Grade="B")
    for rows, options in ((classes, {}), (taught, {"compare": "Teacher"}), (years, {})):
        said = report(rows, **RANKS, **options).students["Sentence for parents"]
        assert not said.str.contains("This result is for").any()


def test_a_letter_goes_through_each_school_year_from_its_fall(tmp_path):
    rows = results(12, Term=["Spring", "Fall"], **{"School Year": [2027, 2026]})
    report(rows, tmp_path / "out.xlsx", **RANKS)
    letter = cells(tmp_path / "out.xlsx", "Letters")[-1]
    terms = re.findall(r"result is for (.*?)\.", letter)
    assert terms == ["Fall 2026", "Spring 2026", "Fall 2027", "Spring 2027"]
