"""`report`, `change` and `select` give one answer to the same odd value, ID or row."""

import numpy as np
import pandas as pd
import pytest

from prxl import InputError
from prxl.workbook import change_report, report, selection_report

RANKS = np.linspace(12, 96, 24).round().tolist()
TESTS = {"test": [("A", 0.9, 50), ("B", 0.9, 50)], "correlation": [(1, 2, 0.6)]}
# Each job, and the column of its list that is blank where the column A gave no rank.
JOBS = {
    "report": (report, {"percentile": "A", "rel": 0.9}, "Band low"),
    "change": (change_report, {"percentile": "A", "percentile_2": "B", "rel": 0.9}, "Rank index"),
    "select": (selection_report, TESTS, None),
}


def roster(ranks=RANKS, **columns):
    ids = [f"S{number}" for number in range(len(ranks))]
    return pd.DataFrame({"ID": ids, "A": pd.Series(ranks, dtype=object), "B": 60} | columns)


@pytest.fixture(params=JOBS)
def job(request):
    run, usual, column = JOBS[request.param]

    def made(table, **options):
        result = run(table, **usual | options)
        students = result.students
        has_rank = students[column].notna() if column else students["No score on"].isna()
        return result, students.index[has_rank].tolist()

    made.name = request.param
    return made


@pytest.mark.parametrize(
    ("odd", "told"),
    [(999, "impossible"), (944, "impossible"), ("9x", "impossible"), (0.94, "unit='points'")],
)
def test_a_stray_value_costs_only_its_own_row_and_is_counted(job, odd, told):
    made, ranked = job(roster([odd, *RANKS]))
    assert ranked == list(range(1, 25))
    assert told in str(made)


@pytest.mark.parametrize(
    ("ranks", "options"),
    [([0.94, *RANKS], {"unit": "points"}), ([0.4, 37.5, *RANKS], {}), (["0.94%", *RANKS], {})],
)
def test_a_rank_below_the_first_is_read_where_that_is_clear(job, ranks, options):
    assert job(roster(ranks), **options)[1][0] == 0


@pytest.mark.parametrize("mean", [85, 100, 115])
def test_standard_scores_are_refused(job, mean):
    scores = np.random.default_rng(mean).normal(mean, 15, 40).round()
    with pytest.raises(InputError, match="may hold scores"):
        job(roster(scores), unit="points")


@pytest.mark.parametrize("stanines", [[4, 7], [1, 3, 4, 4, 5, 5, 5, 6, 6, 7, 9]])
def test_stanines_are_refused_until_they_are_said_to_be_percentiles(job, stanines):
    with pytest.raises(InputError, match=r"like stanines.*unit='points'"):
        job(roster(stanines))
    assert len(job(roster(stanines), unit="points")[1]) == len(stanines)


def test_a_few_low_ranks_under_their_own_heading_are_percentiles():
    assert report(pd.DataFrame({"PR": [4, 7]}), percentile="PR", rel=0.9).with_figures == 2


@pytest.mark.parametrize(
    "note", ["Source: office", "Printed by the office for its own use", "*Provisional"]
)
def test_a_footnote_is_no_student_but_a_lone_name_is(job, note):
    names = [f"Child {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"]
    table = roster(Name=names).drop(columns="ID")
    made, ranked = job(
        pd.concat([table, pd.DataFrame({"Name": ["Abad de la Cruz", note]}, [24, 25])])
    )
    assert len(ranked) == 24
    assert 24 in made.students.index
    if job.name == "report":
        assert made.no_figures == {"Blank": 1, "A summary row or a footnote": 1}
    else:
        assert made.remarks["Summary rows and notes left out, such as Average"] == 1


@pytest.mark.parametrize(
    "naming",
    [
        {"ID": [*range(23), 0]},
        {"Name": [f"Child {number % 12}" for number in range(24)]},
        {"First name": list("ABCDEFGHIJKL" * 2), "Last name": "Lee"},
    ],
)
def test_a_student_with_two_results_never_passes_in_silence(job, naming):
    table = roster(School="North").drop(columns="ID").assign(**naming)
    if job.name == "report":
        assert "several results for one test" in str(job(table)[0])
        for pooling in ("summarize", "local_norms"):
            with pytest.raises(InputError, match=r"in rows 1 and \d+.*twice"):
                job(table, **{pooling: "School"})
    else:
        with pytest.raises(InputError, match=r"in rows 1 and \d+"):
            job(table)


@pytest.mark.parametrize(
    "names", [["Ana", "Ben"] * 12, [f"Child {number % 23}" for number in range(24)]]
)
def test_namesakes_are_two_children(job, names):
    made, ranked = job(roster(Name=names).drop(columns="ID"))
    assert len(ranked) == 24
    assert "several results" not in str(made)


@pytest.mark.parametrize("name", ["report", "change"])
def test_a_row_for_each_subject_is_no_repeat(name):
    run, options, _ = JOBS[name]
    table = roster(ID=[*range(12)] * 2, Subject=["Math"] * 12 + ["Reading"] * 12)
    assert "several results" not in str(run(table, **options))
