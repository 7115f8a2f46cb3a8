"""The window's logic, with no toolkit."""

import re
import shlex
import shutil

import pytest

from prxl import InputError
from prxl.reports import JOBS
from prxl.reports.jobs import RUN
from prxl.window.form import TICKED, Form
from tests.support import ROOT, run_prxl
from tests.window.forms import fault, filled, run, save

EXAMPLES = ROOT / "examples"
MAP, TERMS = EXAMPLES / "simulated_map.csv", EXAMPLES / "simulated_terms.csv"


def table(folder, text, name="table.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_a_map_export_needs_only_the_cut(tmp_path):
    form = filled("report", MAP, cut=95)
    flags = "--score TestRITScore --sem TestStandardError --percentile TestPercentile --cut 95"
    flags += " --match Subject --match Grade --match TermName --where GrowthMeasureYN=TRUE"
    run_prxl("report", MAP, *flags.split(), "-o", tmp_path / "command.csv")
    made = save(form, tmp_path / "window.csv")
    assert made.read_bytes() == (tmp_path / "command.csv").read_bytes()
    assert form.told(run(form))[:2] == [
        "Rows read: 724. Used: 720. Left out: 4.",
        "Rows left out by “Only these rows”: 4. Rows 722, 723, 724 and 725.",
    ]


CASES = {
    "report": ("roster", {"percentile": "Percentile", "rel": "0,9", "cut": 25, "below": TICKED}),
    "change": ("terms", {"first": "Fall", "second": "Spring", "level": "90%"}),
    "select": (
        "selection",
        {
            "test": [["Ability", "0.95", "95"], ["Maths", "0.9", "90"]],
            "correlation": [["Ability", "Maths", "0.7"]],
            "where": [["School", "North"], ["School", "South"]],
        },
    ),
    "items": ("answers", {"cut": [["15"], ["70%"]], "header_row": 1}),
    "equate": ("form_scores", {"x": "Form B", "y": "Form A", "x_range": [["0", "40,0"]]}),
}


@pytest.mark.parametrize("command", JOBS)
def test_the_command_that_it_shows_writes_the_same(command, tmp_path):
    name, typed = CASES[command]
    form = filled(command, shutil.copy(EXAMPLES / f"simulated_{name}.csv", tmp_path), **typed)
    _, *words = shlex.split(form.runner.command_of(run(form)))
    assert run_prxl(*words, "-o", "command.csv", cwd=tmp_path).returncode == 0
    made = save(form, tmp_path / "window.csv")
    assert made.read_bytes() == (tmp_path / "command.csv").read_bytes()


@pytest.mark.parametrize("command", JOBS)
def test_every_option_has_a_field_with_its_own_label_and_help_without_flags(command):
    form = Form(command)
    declared = form.job.options.declared
    asked = {name for name, each in declared.items() if RUN not in each.kind}
    assert {*form.fields} == {*asked, "board"}
    labels = [each.label for each in form.fields.values()]
    assert len(set(labels) - {""}) == len(labels)
    assert not [
        name for name in form.fields if re.search("--|`|prxl [a-z]+[.,]", form.advice(name))
    ]


@pytest.mark.parametrize(
    ("command", "text", "guessed"),
    [
        (
            "report",
            "Fall report\n\nSID;Grade;UnifiedScore;RaschScore;StandardErrorOfMeasurement;"
            "PercentileRank;Growth Percentile\n1;3;950;-0,2;0,3;40;50\n2;4;990;0,7;0,3;60;50\n",
            {"score": "RaschScore", "sem": "StandardErrorOfMeasurement", "match": "Grade"}
            | {"percentile": "PercentileRank"},
        ),
        ("report", "Name,Grade,Score,CSEM,PR\nAna,3,210,,94\n", {"percentile": "PR"}),
        (
            "change",
            "Student ID,Spring Percentile,Fall Percentile\n1,40,50\n2,60,55\n",
            {"id": "Student ID"},
        ),
        ("report", "Math Score,Reading Score,Math SEM,Reading SEM\n200,190,3,4\n", {}),
        (
            "report",
            "TestRITScore,TestStandardError,TestPercentile,Goal1RitScore,Goal1StdErr\n200,3,50,190,6\n",
            {"score": "TestRITScore", "sem": "TestStandardError", "percentile": "TestPercentile"},
        ),
        (
            "change",
            "ID,Grade,Term,PR\n1,3,Fall 2025,40\n2,3,Fall 2025,9\n"
            "1,4,Fall 2026,50\n2,4,Fall 2026,8\n",
            {"id": "ID", "term": "Term", "percentile": "PR"},
        ),
        ("equate", "Form A,Form B\n1,2\n3,4\n", {}),
    ],
    ids=[
        "an SEM's own score",
        "blank SEMs",
        "either term",
        "either subject",
        "goals",
        "a year on",
        "no direction",
    ],
)
def test_what_the_headings_suggest(command, text, guessed, tmp_path):
    form = filled(command, table(tmp_path, text))
    assert {name: uses for name, uses in form.look.suggested.items() if uses} == {
        name: [[word]] for name, word in guessed.items()
    }


def test_what_was_typed_or_emptied_outlasts_a_guess():
    form = filled("report", MAP, percentile="Grade", where=[])
    assert (form.answers["percentile"], "where" in form.answers) == ([["Grade"]], False)


def test_the_lists_offer_columns_and_their_values():
    change = filled("change", TERMS)
    assert change.offers("score", [""], 0)[:3] == ["StudentID", "School", "Term"]
    assert change.offers("first", [""], 0) == ["Fall", "Spring"]
    assert change.offers("where", ["Subject", ""], 1) == ["Math", "Reading"]
    assert change.offers("language", [""], 0)[:3] == ["en", "es", "StudentID"]
    select = filled("select", TERMS, test=[["M=Math", "", ""]], test_column="Subject")
    assert select.offers("test", [""] * 3, 0) == ["Math", "Reading"]
    assert select.offers("correlation", [""] * 3, 1) == ["M"]
    assert [select.has_offers("test", at) for at in range(3)] == [True, False, False]


def test_each_columns_role_stands_above_it():
    form = filled("items", EXAMPLES / "simulated_answers.csv", unscored="Q2")
    roles, headings, key, *_ = (row[:4] for row in form.first_rows(run(form)))
    assert roles == ["Row", "Student ID", "Items", "Unscored items"]
    assert (headings, key) == (["1", "Candidate", "Q1", "Q2"], ["2", "Key", "C", "B"])


@pytest.mark.parametrize(
    ("command", "name", "typed", "field", "words"),
    [
        ("report", "roster", {}, "rel", "“Percentiles” needs “Reliability”"),
        ("report", "map", {"cut": 0.95}, "cut", "“Cut” is 0.95"),
        ("report", "map", {"score": "RIT?", "sem": 3}, "score", "no column 'RIT?'"),
        ("report", "map", {"sem": "absent.csv"}, "sem", "no file absent.csv"),
        ("report", "map", {"where": [["Grade", ""]]}, "where", "Fill in the column and value"),
        ("report", "map", {"header_row": "top"}, "header_row", "write a number"),
        ("report", "absent", {}, "roster", "There is no file"),
        ("report", "star", {"sem": 0.001}, "sem", "another unit"),
        ("report", "map", {"score": "Grade"}, "sem", "“Scores” needs “SEM”"),
        ("items", "answers", {"cut": 99}, "cut", "at most 30"),
        ("equate", "form_scores", {"x": "Form B", "y": "Form A", "cut": 700}, "cut", "is 700"),
        ("select", "selection", CASES["select"][1] | {"rule": "Ability and X"}, "rule", "at 'X'"),
        ("change", "terms", {"first": "Fall"}, "second", "add “Second term”"),
        ("equate", "form_scores", {"anchor": "Q1"}, "anchor_kind", "“Kind of anchor: internal”"),
        (
            "select",
            "selection",
            {"test": [["Ability", "0.9", "95"], ["Maths", "0.9", "90"]]},
            "correlation",
            "will do: “Correlations: Ability, Maths, 0.",
        ),
    ],
)
def test_an_error_is_beside_the_field_that_cures_it(command, name, typed, field, words):
    beside, message = fault(filled(command, EXAMPLES / f"simulated_{name}.csv", **typed))
    assert (beside, words in message) == (field, True), message
    assert not re.search("--[a-z]|`", message)


def test_every_field_that_an_error_advises_is_shown():
    form = filled("report", MAP, percentile=[], score="TestRITScore", sem=3)
    with pytest.raises(InputError) as refusal:
        run(form)
    assert {"norms", "local_norms"} <= set(form.fault(refusal.value).fields) - form.in_view


def test_with_no_table_it_asks_for_one():
    assert fault(filled("report", [])) == ("roster", "Choose a table for “Roster”.")


def test_a_file_that_has_changed_is_read_again(tmp_path):
    form = filled("report", table(tmp_path, "Name,PR\nAna,94\n"), rel=0.9)
    assert run(form) is run(form)
    table(tmp_path, "Name,PR\nAna,94\nIvo,50\n")
    assert run(form).students["Name"].tolist() == ["Ana", "Ivo"]


def test_next_term_is_filled_in_as_this_one_was(tmp_path):
    save(filled("report", MAP, cut=25, below=TICKED, where=[]), tmp_path / "fall.csv")
    later = table(tmp_path, MAP.read_text().replace("Fall", "Spring"))
    answers = filled("report", later).answers
    assert (answers["cut"], answers["below"], answers["roster"]) == (
        [["25"]],
        TICKED,
        [[str(later)]],
    )
    assert "where" not in answers
    assert "cut" not in filled("report", EXAMPLES / "simulated_star.csv").answers


def test_tests_that_do_not_count_are_left_out_even_if_last_term_had_none(tmp_path):
    counted = [line for line in MAP.read_text().splitlines() if "FALSE" not in line]
    save(filled("report", table(tmp_path, "\n".join(counted)), cut=95), tmp_path / "fall.csv")
    assert filled("report", MAP).answers["where"] == [["GrowthMeasureYN", "TRUE"]]


def test_what_belongs_to_one_term_is_asked_for_again(tmp_path):
    save(filled("change", TERMS, first="Fall", second="Spring", level=0.9), tmp_path / "change.csv")
    form = filled("change", TERMS)
    assert (form.next_to_fill, fault(form)[0]) == ("first", "first")
    assert form.told(None)[:2] == [
        "As last time: Level.",
        "Not kept from last time: First term and Second term.",
    ]
    norms, fall = EXAMPLES / "simulated_map_norms.csv", [["TermName", "Fall 2026-2027"]]
    save(filled("report", MAP, cut=95, norms=norms, where=fall), tmp_path / "fall.csv")
    form = filled("report", MAP)
    assert form.look.to_renew == ["norms", "where"]
    assert ("norms" in form.answers, form.answers["where"]) == (
        False,
        [["GrowthMeasureYN", "TRUE"]],
    )


def test_one_quizs_key_and_layout_never_serve_the_next(tmp_path, settings):
    header, key, *rows = (EXAMPLES / "simulated_answers.csv").read_text().splitlines()
    first = table(tmp_path, "\n".join(["Quiz 1", "", header, *rows]))
    letters = key.removeprefix("Key,")
    save(filled("items", first, key=letters, header_row=3), tmp_path / "first.csv")
    assert letters not in next(settings.rglob("*.json")).read_text()
    form = filled("items", EXAMPLES / "simulated_answers.csv")
    assert (list(form.answers), form.look.to_renew) == (["source"], ["key"])


@pytest.mark.parametrize(
    ("typed", "emptied"),
    [
        ({"rel": 0.9}, {"score", "sem"}),
        ({"norms": EXAMPLES / "simulated_map_norms.csv"}, {"percentile"}),
        ({"local_norms": "SchoolName"}, {"percentile"}),
    ],
)
def test_a_guess_gives_way_to_the_users_own_choice(typed, emptied):
    form = filled("report", MAP, cut=75, **typed)
    assert {"score", "sem", "percentile"} - form.answers.keys() == emptied
    assert run(form).with_figures == 720


def test_another_score_does_not_keep_the_guessed_sem():
    assert "sem" not in filled("report", MAP, score="TestPercentile").answers


def test_a_roster_too_small_for_its_own_norms_is_asked_for_a_reliability(tmp_path):
    small = table(tmp_path, "\n".join(MAP.read_text().splitlines()[:7]))
    assert fault(filled("report", small))[0] == "rel"
    assert run(filled("report", small, rel=0.9)).with_figures == 6


def test_rows_can_be_chosen_by_a_blank(tmp_path):
    form = filled("report", table(tmp_path, "Name,IEP,PR\nAna,Y,9\nIvo,,50\n"), rel=0.9)
    assert form.offers("where", ["IEP", ""], 1) == ["(blank)", "Y"]
    form.typed["where"] = [["IEP", "(blank)"]]
    assert run(form).students["Name"].tolist() == ["Ivo"]


def test_another_job_turns_to_the_same_table_and_sheet():
    report, change = Form("report"), Form("change")
    report.typed = {"roster": [["new.xlsx"]], "sheet": [["Spring"]], "cut": [["95"]]}
    change.typed = {"results": [["old.csv"]], "separator": [["~"]], "level": [["0.9"]]}
    change.follow(report)
    assert change.typed == {"results": [["new.xlsx"]], "sheet": [["Spring"]], "level": [["0.9"]]}


def test_what_is_stored_names_no_student(tmp_path, settings):
    rows = "".join(f"Child{at},S90{at:02},{at + 20}\n" for at in range(30))
    roster = table(tmp_path, "Name,Student ID,PR\n" + rows, "Child7.csv")
    chosen = [["Name", "Child7"], ["student id", "S9007"]]
    save(filled("report", roster, rel=0.9, where=chosen), tmp_path / "one.csv")
    (stored,) = settings.rglob("*.json")
    assert "0.9" in stored.read_text()
    assert not re.search("Child|S90|PR", stored.name + stored.read_text())


@pytest.mark.parametrize(
    "damage", ["", "[1]", '{"cut": 5}', '{"cut": [[99]]}', '{"gone": [["1"]]}']
)
def test_damaged_answers_mean_a_fresh_start(tmp_path, settings, damage):
    save(filled("report", MAP, cut=95), tmp_path / "fall.csv")
    next(settings.rglob("*.json")).write_text(damage)
    assert filled("report", MAP).answers.keys() & {"cut", "score"} == {"score"}


def test_starting_afresh_keeps_only_the_table(tmp_path):
    save(form := filled("report", MAP, cut=95), tmp_path / "fall.csv")
    form.start_afresh()
    run(form)
    assert (form.typed, "cut" in form.answers) == ({"roster": [[str(MAP)]]}, False)


def test_a_tick_saves_the_boards_file_beside_each_schools(tmp_path):
    roster = table(tmp_path, "School,PR\n" + "North,40\nSouth,60\n" * 10)
    assert "board" in filled("report", roster).in_view
    form = filled("report", roster, percentile="PR", rel=0.9, by="School", board=TICKED)
    save(form, tmp_path / "out.xlsx")
    assert {path.stem for path in tmp_path.glob("*.xlsx")} == {
        "out+board",
        "out-North",
        "out-South",
    }


def test_both_boxes_for_a_file_with_a_row_for_each_answer_list_its_columns():
    form = filled("items", ROOT / "examples/simulated_roster.csv")
    assert all(form.has_offers("long", at) for at in (0, 1))
    assert "School" in form.offers("long", ["", ""], 1)
