"""`prxl change`, as an office would run it."""

import csv

import openpyxl
import pandas as pd
import pytest
from scipy.special import ndtr

from prxl import InputError
from prxl.workbook import change_report
from tests.change import simulated_terms
from tests.support import run_prxl

LONG = {"id": "ID", "term": "Term", "first": "Fall", "second": "Spring"}
SCORES = LONG | {"score": "Score", "sem": "SEM"}
EXPORT = SCORES | {"id": "StudentID", "match": "Subject"}
WIDE = {"percentile": "Fall", "percentile_2": "Spring", "rel": 0.9}
HEADER = "ID,Term,Score,SEM\n"
PAIR = HEADER + "1,Fall,200,3\n1,Spring,220,4\n"
# Normal norms with an SD of 10, whose mean rises from 200 to 210.
NORMS = pd.DataFrame(
    {
        "Term": ["Fall"] * 3 + ["Spring"] * 3,
        "Score": [180, 200, 220, 190, 210, 230],
        "Percentile": [2.27501319, 50, 97.72498681] * 2,
    }
)


@pytest.fixture
def run(tmp_path):
    """Report on a CSV file's text, or any other source, and give the counts and the rows."""

    def make(source, **options):
        if isinstance(source, str):
            (tmp_path / "in.csv").write_text(source, encoding="utf-8")
            source = tmp_path / "in.csv"
        made = change_report(source, tmp_path / "out.csv", force=True, **options)
        with made.file.open(encoding="utf-8-sig", newline="") as file:
            return made, list(csv.DictReader(file))

    return make


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_the_two_questions_are_answered_apart(run):
    text = PAIR + "2,Spring,210,4\n2,Fall,200,3\n3,Fall,200,3\n3,Spring,199,4\n"
    made, rows = run(text, **SCORES, norms=NORMS)
    assert cells(rows, "Gain", "Score index", "Score change", "Rank index", "Rank change") == [
        ("20", "4", "Rose", "2", "Rose"),
        ("10", "2", "Rose", "0", "No reliable change"),
        ("-1", "-0.2", "No reliable change", "-2.2", "Fell"),
    ]
    # At the norms' median there is no luck to undo, and the true score's variance is 9 rel.
    each = ndtr(-1.96 * 5 / (9 * (1 - (3 / 10) ** 2) + 16) ** 0.5)
    assert made.score.by_chance == pytest.approx(3 * each, rel=0.01)
    assert run(text, **SCORES, level="99%")[0].score.rose == 1


def test_every_student_and_row_is_accounted_for(run):
    text = PAIR + "02,fall,200,3\n2,Spring.,200,3\n3,Winter,200,3\n,Fall,190,3\n,Spring,210,3\n"
    made, rows = run(text + "4,Fall,ABS,\n1,Fall,,\n5,Fall,200,\n5,Spring,205,3\n", **SCORES)
    assert [row["ID"] for row in rows] == ["1", "02", "2", "", "", "4", "5"]
    assert made.presence == {
        "Both terms": 2,
        "First term only": 1,
        "Second term only": 1,
        "No result in either term": 1,
        "No ID to pair by": 2,
    }
    assert made.score.unanswered == {"No usable SEM": 1}
    assert made.remarks == {
        "Rows of other terms": 1,
        "Rows with no usable result": 2,
        "Unpaired IDs that differ only in leading zeros or spaces": 2,
    }


def test_two_results_in_one_term_are_named_and_where_cures_them(run):
    text = "ID,Term,Score,SEM,Counts\n07,Fall,180,3,N\n07,Fall,200,3,Y\n07,Spring,210,4,Y\n"
    with pytest.raises(
        InputError, match=r'07 in rows 2 and 3, .* in Fall.*Counts \("N", "Y"\).*where'
    ):
        run(text, **SCORES)
    assert cells(run(text, **SCORES, where={"Counts": "Y"})[1], "Gain") == [("10",)]


def test_capped_ranks_give_no_false_answer(run):
    pairs = ["99,>99", ">99,>99", "1,1", "97,>99", "50,>99", "99,50", "1,99", "50,75", "98,98"]
    _, rows = run("\n".join(["Fall,Spring", *pairs]), **WIDE)
    expected = ["Cannot tell"] * 4 + ["Rose", "Fell", "Rose"] + ["No reliable change"] * 2
    assert [row["Rank change"] for row in rows] == expected
    # z is 2.5758 at 99.5, 2.1701 at 98.5 and 0.6745 at 75, over an error of sqrt(0.2).
    indices = [float(rows[at]["Rank index"]) for at in (4, 5, 7)]
    assert indices == pytest.approx([5.7597, -4.8525, 1.5082], abs=1e-4)
    for ends in ("99,99\n1,1\n50,51", "99.9,99.9\n0.1,0.1\n50.5,51.5"):
        assert run(f"Fall,Spring\n{ends}\n", **WIDE)[0].rank.cannot_tell == 2


def test_a_score_past_its_table_is_a_capped_rank(run):
    text = HEADER + "1,Fall,225,3\n1,Spring,255,4\n2,Fall,200,3\n2,Spring,240,4\n"
    assert cells(run(text, **SCORES, norms=NORMS)[1], "Second percentile", "Rank change") == [
        ("Above table", "Cannot tell"),
        ("Above table", "Rose"),
    ]


@pytest.mark.parametrize(
    "ranks",
    [
        {"norms": simulated_terms.norms()},
        {"percentile": "Percentile"},
        {"percentile": "Percentile", "rel": 1 - (3.4 / 15) ** 2},
    ],
    ids=["tables", "own norms", "reliability"],
)
def test_with_no_true_move_the_flags_are_those_that_chance_gives(run, ranks):
    made, _ = run(simulated_terms.export(5_000), **EXPORT, **ranks)
    assert made.rank.by_chance == pytest.approx(240, abs=10)
    assert [made.rank.rose, made.rank.fell] == pytest.approx([250, 250], abs=55)
    # Gains of 12 and 10, with an error of 4.83, pass 1.96 for 70% and 54% of students.
    assert made.score.rose == pytest.approx(6_220, abs=200)


def test_a_group_with_no_norms_still_has_its_scores_compared(run):
    table = simulated_terms.norms().query("Subject == 'Math'")
    made, _ = run(simulated_terms.export(8), **EXPORT, norms=table)
    assert made.rank.unanswered == {"No table to match": 8}
    assert made.score.unanswered == {}
    made, _ = run(simulated_terms.export(6), **EXPORT, percentile="Percentile")
    assert sum(made.rank.unanswered.values()) == 12
    assert "Fall, Subject Math" in str(made)


def test_a_tables_season_serves_that_season_of_any_year(run):
    terms = {"first": "Fall 2026-2027", "second": "Spring 2026-2027"}
    text = PAIR.replace("Fall", terms["first"]).replace("Spring", terms["second"])
    assert cells(run(text, **SCORES | terms, norms=NORMS)[1], "Rank index") == [("2",)]


def test_two_columns_with_two_tables_and_a_table_of_sems(run):
    fall, spring = (table.drop(columns="Term") for _, table in NORMS.groupby("Term"))
    sems = pd.DataFrame({"Score": [180, 200, 220], "SEM": [2, 3, 4]})
    _, rows = run("A,B\n200,220\n", score="A", score_2="B", sem=sems, norms=fall, norms_2=spring)
    assert cells(rows, "Row", "Score index", "Rank index") == [("2", "4", "2")]


def test_the_tables_may_have_their_own_names_for_the_terms(run):
    table = NORMS.rename(columns={"Term": "When"}).replace({"Fall": 1, "Spring": 3})
    made, rows = run(PAIR, **SCORES, norms=table, norms_term=("When", 1, 3), score_range=(0, 300))
    assert made.options.endswith("--norms-term When 1 3 --score-range 0 300")
    assert cells(rows, "Rank index") == [("2",)]


CLASS = HEADER + "".join(
    f"{n},{t},{170 + 4 * n},3\n" for n in range(12) for t in ("Fall", "Spring")
)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PAIR, SCORES | {"second": "Sprig"}, 'holds "Fall" and "Spring"'),
        (PAIR, SCORES | {"second": "FALL"}, "the same term"),
        (PAIR, SCORES | {"level": 0.05}, "write 0.95"),
        (PAIR, SCORES | {"sem": "Score"}, "cannot be `sem` too"),
        (PAIR, SCORES | {"match": "Term"}, "Leave Term out"),
        (PAIR, SCORES | {"projection": 5, "target": "Score"}, "not both"),
        (PAIR, SCORES | {"norms": NORMS, "percentile": "SEM"}, "give one"),
        (PAIR, SCORES | {"norms": NORMS, "norms_term": ["Term"]}, "a column and its two values"),
        (PAIR, {"score": "Score", "sem": 3}, "Name the column for the second term"),
        (PAIR, LONG, "or both"),
        (PAIR, SCORES | {"id": ()}, "add `id`"),
        (PAIR, LONG | {"score": "Score"}, "needs `sem`"),
        (PAIR, SCORES | {"norms": NORMS[:3].drop(columns="Term")}, "which term it is for"),
        (PAIR, SCORES | {"norms": NORMS[:3]}, "no rows whose Term is 'Spring'"),
        (PAIR, SCORES | {"norms": NORMS, "match": "Subject"}, "no column 'Subject': if it has"),
        (PAIR, SCORES | {"norms": NORMS, "sem": 0.1}, "logits"),
        (CLASS, SCORES | {"sem": 0.3}, "logits"),
        (CLASS + "20,Fall,999,3\n", SCORES, "999, which stands apart.*missing='999'"),
        (CLASS + "20,Fall,0,3\n", SCORES, "0, which stands apart"),
        (HEADER + "1,Fall,200,3\n2,Spring,200,3\n", SCORES, "no student with usable results"),
        ("A,B,E\n1,2,1\n", {"score": "A", "score_2": "B", "sem": "E"}, "`sem_2`"),
        ("Fall,Spring\n0.5,0.6\n", WIDE, "unit is unclear"),
        (
            "ID,Term,Score,SEM,Grade\n1,Fall,200,3,3\n1,Spring,200,3,3\n2,Fall,200,3,4\n",
            SCORES | {"norms": NORMS},
            "both 3 and 4 under 'Grade'",
        ),
        (
            "ID,Term,Score,SEM,Grade\n1,Fall,200,3,3\n1,Spring,200,3,3\n",
            SCORES | {"norms": NORMS.assign(Grade=4)},
            "is for Grade 4, but .* has Grade 3",
        ),
    ],
)
def test_what_would_mislead_is_refused(run, tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        run(text, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_score_beside_a_rank_of_0_is_no_result_unless_0_is_a_rank(run):
    text = "A,B,Fall,Spring\n100,200,0,50\n190,200,50,50\n"
    options = WIDE | {"score": "A", "score_2": "B", "sem": 3}
    assert [run(text, **options, zero=zero)[0].score.rose for zero in ("missing", "rank")] == [1, 2]


def test_codes_give_no_answer(run):
    text = CLASS + "20,Fall,999,3\n20,Spring,200,3\n21,Fall,170,999\n21,Spring,210,3\n"
    for cure in ({"missing": 999}, {"score_range": (100, 300)}):
        assert cells(run(text, **SCORES, **cure)[1][-2:], "Score change") == [("",), ("",)]


def test_text_stays_text_and_nothing_hidden_leaks(run, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["ID", "Name", "First Name", "Fall", "Spring"])
    for row in (["007", "=1+1", "Secret", 50, 90], ["008", "Filtered", "Secret", 50, 50]):
        book.active.append(row)
    book.active["B2"].data_type = "s"
    book.active.column_dimensions["C"].hidden = book.active.row_dimensions[3].hidden = True
    book.save(source := tmp_path / "in.xlsx")
    with pytest.raises(InputError, match="hides rows"):
        run(source, **WIDE)
    _, rows = run(source, **WIDE, hidden_rows="skip")
    assert cells(rows, "ID", "Name") == [("007", "'=1+1")]
    change_report(source, tmp_path / "out.xlsx", **WIDE, hidden_rows="skip")
    written = openpyxl.load_workbook(tmp_path / "out.xlsx")
    first = [(cell.value, cell.data_type) for cell in written["Students"][2][:2]]
    assert first == [("007", "s"), ("=1+1", "s")]
    text = str([rows, *(list(sheet.values) for sheet in written)])
    assert not any(word in text for word in ("Secret", "Filtered", str(tmp_path)))
    options = WIDE | {"hidden_rows": "skip", "keep": "First Name", "force": True}
    assert change_report(source, tmp_path / "out.xlsx", **options).hidden == ("First Name",)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx")["Students"].column_dimensions["C"].hidden


def test_the_command_keeps_its_input_and_the_files_decimal_mark(tmp_path):
    text = "ID;Term;Score;SEM\n01;Fall;200;1,5\n01;Spring;204,5;2\n"
    (tmp_path / "in.csv").write_text(text, encoding="utf-8")
    options = "--id ID --term Term --first Fall --second Spring --score Score --sem SEM"

    def change(*more):
        return run_prxl("change", "in.csv", *options.split(), *more, cwd=tmp_path)

    printed = change("-o", "out.csv").stdout
    assert f"Options: prxl change in.csv {options}\n" in printed
    assert "chance alone would flag about 0.025 each way" in printed
    assert "\n01;200;204,5;4,5;1,5;2;1,8;No " in (tmp_path / "out.csv").read_text("utf-8")
    assert "add --force" in change("-o", "out.csv").stderr
    assert "is an input" in change("-o", "in.csv", "--force").stderr
    assert (tmp_path / "in.csv").read_text("utf-8") == text


@pytest.mark.parametrize("no_id", ["N/A", "#N/A", "NULL", "-"])
def test_two_students_with_no_id_are_not_taken_for_one(run, no_id):
    made, rows = run(PAIR + f"{no_id},Fall,190,3\n{no_id},Spring,215,3\n", **SCORES)
    assert [row["Gain"] for row in rows] == ["20", "", ""]
    assert made.presence["No ID to pair by"] == 2


def test_one_subject_is_never_compared_with_another(run):
    text = "ID,Term,Score,SEM,Subject\n1,Fall,200,3,Math\n1,Spring,220,4,MATH\n"
    assert run(text, **SCORES)[0].score.rose == 1
    text += "2,Fall,190,3,Reading\n2,Spring,215,4,Math\n"
    with pytest.raises(InputError, match=r'"Reading" in row 4 with "Math" in row 5: add match='):
        run(text, **SCORES)
    assert [row["Gain"] for row in run(text, **SCORES, match="Subject")[1]] == ["20", "", ""]


def test_a_student_who_moved_up_a_grade_is_ranked_on_each_grades_norms(run):
    text = "ID,Term,Score,SEM,Grade\n1,Fall,200,3,3\n1,Spring,220,3,4\n"
    norms = pd.concat([NORMS.assign(Grade=3), NORMS.assign(Grade=4, Score=NORMS.Score + 10)])
    options = SCORES | {"match": "Grade", "norms": norms}
    made, _ = run(text, **options)
    # Both scores are their own grade's median. In the old grade, 220 would be one SD above it.
    assert (made.score.rose, made.rank.rose, made.presence["Both terms"]) == (1, 0, 1)
    assert run(text.replace(",4\n", ",3\n"), **options)[0].rank.rose == 1


def test_students_whose_form_changed_are_told_why_they_are_unpaired(run):
    text = "ID,Term,Score,SEM,Form\n1,Fall,200,3,3\n1,Spring,220,4,4\n"
    with pytest.raises(InputError, match=r"because their Form changed .*: 1\."):
        run(text, **SCORES, match="Form")
    text += "2,Fall,200,3,3\n2,Spring,205,4,3\n3,Fall,200,3,3\n"
    made, _ = run(text, **SCORES, match="Form")
    assert [n for why, n in made.remarks.items() if "Form changed" in why] == [1]
    assert run(text, **SCORES)[0].presence["Both terms"] == 2


def test_swapped_terms_or_tables_are_pointed_out(run):
    def warnings(**options):
        return [n for why, n in run(PAIR, **options)[0].remarks.items() if "swapped" in why]

    fall, spring = (part.drop(columns="Term") for part in (NORMS[:3], NORMS[3:]))
    assert warnings(**SCORES, norms=spring, norms_2=fall) == [1]
    assert warnings(**SCORES | {"first": "Spring", "second": "Fall"}, norms=NORMS) == [1]
    assert warnings(**SCORES, norms=fall, norms_2=spring) == []
    assert warnings(**SCORES, norms=fall, norms_2=fall) == []


def test_scores_on_two_scales_are_refused_unless_their_range_is_given(run):
    text = "A,B\n" + "".join(f"{200 + each},{40 + 2 * each}\n" for each in range(12))
    options = {"score": "A", "score_2": "B", "sem": 3}
    with pytest.raises(InputError, match="200 to 211 in the first term, and 40 to 62"):
        run(text, **options)
    assert run(text, **options, score_range=(0, 300))[0].score.fell == 12
