"""Every report in Python: with no file, as a DataFrame, and written afterwards."""

import inspect
import pickle
import re

import click
import numpy as np
import pandas as pd
import pytest

import prxl
from prxl.cli import prxl as commands
from prxl.core.errors import Cure, worded
from prxl.workbook import change_report, equating_report, items_report, report, selection_report
from tests.support import ROOT

TESTS = {"test": [("Ability", 0.95, 95), ("Maths", 0.9, 90)], "correlation": [(1, 2, 0.7)]}
TERMS = {"percentile": "Fall Percentile", "percentile_2": "Spring Percentile", "rel": 0.9}
LISTS = {
    "report": (report, "schools", {"percentile": "Percentile", "rel": 0.9, "cut": 95}),
    "change": (change_report, "fall_spring", TERMS),
    "select": (selection_report, "selection", TESTS),
    "items": (items_report, "new_form_items", {"cut": 40}),
}
JOBS = LISTS | {"equate": (equating_report, "form_scores", {"x": "Form B", "y": "Form A"})}


def example(name):
    return ROOT / "examples" / f"simulated_{name}.csv"


@pytest.mark.parametrize("command", JOBS)
def test_a_result_needs_no_file_and_can_be_pickled_and_written_later(
    command, tmp_path, monkeypatch
):
    run, name, options = JOBS[command]
    monkeypatch.chdir(tmp_path)
    made = run(example(name), progress=lambda *_: None, **options)
    assert (made.file, list(tmp_path.iterdir())) == (None, [])
    assert "Wrote" not in str(made)
    later = pickle.loads(pickle.dumps(made)).write("later.csv")
    at_once = run(example(name), "at once.csv", **options)
    assert later.file.read_bytes() == at_once.file.read_bytes()
    assert made.write("later.xlsx").file.exists()
    written, held = pd.read_csv(later.file), made.table if command == "equate" else made.students
    numbers = held.select_dtypes("number").columns
    assert list(held) == list(written)
    assert len(numbers) > 2
    assert np.allclose(held[numbers], written[numbers], equal_nan=True)
    with pytest.raises(prxl.InputError, match="exists"):
        made.write("later.csv")
    with pytest.raises(prxl.InputError, match="is an input"):
        made.write(example(name), force=True)


@pytest.mark.parametrize("command", LISTS)
@pytest.mark.parametrize("index", [np.arange(24)[::-1] * 7, [5] * 24])
def test_students_keep_the_index_of_their_dataframe(command, index):
    run, name, options = LISTS[command]
    given = pd.read_csv(example(name), dtype=str).head(24)
    given = given.set_axis(index[: len(given)]).assign(
        Region=["East", "East", "West", "East"] * (len(given) // 4)
    )
    students = run(given, where={"Region": "East"}, **options).students
    east = given[given.Region == "East"]
    assert students.index.equals(east.index)
    assert students[given.columns[0]].tolist() == east.iloc[:, 0].tolist()


def test_the_students_have_the_figures_and_a_named_index_is_not_repeated():
    roster = pd.DataFrame({"PR": [94, None, 50]}, index=pd.Index(["007", "008", "009"], name="ID"))
    students = report(roster, percentile="PR", rel=0.9, cut=95).students
    assert students.index.equals(roster.index)
    assert list(students)[:2] == ["PR", "Band low"]
    expected = prxl.cut_chance(0.9, roster.PR / 100, 0.95)
    pd.testing.assert_series_equal(students["Chance over the 95th"], expected, check_names=False)
    assert students["Against the cut"].dropna().tolist() == ["Too close to call", "Likely below"]


def test_in_a_long_table_a_student_has_the_label_of_their_later_row():
    rows = [("A", "Fall", 200), ("B", "Fall", 190), ("B", "Spring", 191), ("A", "Spring", 215)]
    long = pd.DataFrame(rows, [10, 11, 12, 13], ["ID", "Term", "RIT"])
    made = change_report(
        long, id="ID", term="Term", first="Fall", second="Spring", score="RIT", sem=3
    )
    assert made.students.Gain.to_dict() == {13: 15, 12: 1}


def test_a_change_takes_an_sem_for_each_subject():
    wide = pd.DataFrame({"Subject": ["Math", "Reading"], "Fall": 200, "Spring": 210})
    sems = pd.DataFrame({"Subject": ["Reading", "Math"], "SEM": [5, 2]})
    made = change_report(wide, score="Fall", score_2="Spring", sem=sems, match="Subject")
    assert made.students["Score index"].tolist() == pytest.approx(
        [10 / 8**0.5, 10 / 50**0.5], abs=1e-4
    )


def test_a_real_score_that_looks_like_a_code_is_ranked_once_its_range_is_given():
    roster = pd.DataFrame({"School": "North", "Score": [*range(30, 60), 99]})
    options = {"score": "Score", "sem": 4, "local_norms": "School"}
    with pytest.raises(prxl.InputError, match="`score_range`"):
        report(roster, **options)
    ranks = report(roster, score_range=(0, 100), **options).students["Local percentile"]
    assert ranks.iloc[-1] == pytest.approx(100 * 30.5 / 31)


@pytest.mark.parametrize("command", JOBS)
def test_the_command_and_the_call_have_the_declared_options(command):
    run = JOBS[command][0]
    declared = run.options.declared
    parameters = commands.get_command(click.Context(commands), command).params
    assert {each.name for each in parameters} | {"progress"} == declared.keys()
    assert inspect.signature(run).parameters.keys() == declared.keys()
    assert set(run.options.basic).union(*run.options.topics.values()) <= declared.keys()
    labels = [each.label for name, each in declared.items() if name != "progress"]
    assert all(labels)
    assert len(set(labels)) == len(labels)


def test_an_error_carries_its_cures_for_any_door_to_name():
    with pytest.raises(prxl.InputError) as caught:
        report(pd.DataFrame({"PR": [0.5]}), percentile="PR", rel=0.9)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.cures == [Cure("unit", "proportion"), Cure("unit", "points")]
    declared = report.options.declared
    in_a_form = worded(error.marked, lambda cure: f"[{declared[cure.keyword].label}: {cure.value}]")
    assert in_a_form.endswith(
        "add [Unit: proportion] if 0.94 means the 94th percentile, or else [Unit: points]."
    )


def test_every_option_that_a_message_names_is_declared():
    declared = {name for run, _, _ in JOBS.values() for name in run.options.declared}
    texts = (path.read_text("utf-8") for path in (ROOT / "prxl").rglob("*.py"))
    named = {name for text in texts for name in re.findall(r"""\boption\(["'](\w+)["']""", text)}
    assert len(named) > 30
    assert named <= declared


def test_an_input_is_kept_safe_after_the_working_folder_changes(tmp_path, monkeypatch):
    (tmp_path / "in.csv").write_text("PR\n50\n")
    monkeypatch.chdir(tmp_path)
    made = report("in.csv", percentile="PR", rel=0.9)
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(prxl.InputError, match="is an input"):
        made.write(tmp_path / "in.csv", force=True)


@pytest.mark.parametrize("index", [["S1", "S2"], pd.Index([101, 102], name="Name")])
def test_students_have_the_columns_that_were_given(index):
    roster = pd.DataFrame({"Name": ["Ann", "Bo"], "PR": [40, 60]}, index)
    students = report(roster, percentile="PR", rel=0.9).students
    pd.testing.assert_frame_equal(students.iloc[:, :2], roster, check_dtype=False)


def test_a_key_with_labels_goes_by_them():
    answers = pd.read_csv(example("answers"), index_col=0)
    key, answers = answers.iloc[0], answers.iloc[1:]
    totals = items_report(answers, key=key.sort_index()).students["Total"]
    assert totals.tolist() == (answers == key).sum(axis=1).tolist()
    for each in (key.sort_index(), key.to_dict(), ",".join(key)):
        found = prxl.option_statistics(answers, each)
        assert [item for item, own in zip(answers, found, strict=True) if own.rival] == ["Q17"]


def test_a_slip_in_the_call_is_named():
    roster = pd.DataFrame({"PR": [50]})
    with pytest.raises(TypeError, match=r"^report\(\)"):
        report(roster, percentil="PR")
    with pytest.raises(prxl.InputError, match="dictionary"):
        report(roster, percentile="PR", rel=0.9, where="Grade=3")
    with pytest.raises(prxl.InputError, match="not a DataFrame"):
        report(roster, roster, percentile="PR", rel=0.9)
