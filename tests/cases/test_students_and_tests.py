"""No student is lost, doubled or mixed up, and nothing is scored together that does not belong.

The files are made up. The right values come from pandas, NumPy or arithmetic.
"""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import prxl
from prxl import InputError
from prxl.core.errors import as_flag
from prxl.tables.reading import Reading
from prxl.tables.sources import read_table
from prxl.udfs import call
from prxl.workbook import equating_report, items_report, report

PR = "--percentile Percentile --rel 0.9"
TERMS = "--id StudentID --term Term --first Fall --second Spring"
TESTS = "--test Ability 0.9 75 --test Maths 0.9 75 --correlation Ability Maths 0.6"
TOTALS = "--x Total --y Total --anchor Common --anchor-kind internal"
COMMON = "--anchor A1:A10 --anchor-kind internal --cut 18"
FIRST_NAMES = ["Ann", "Bob", "Cyd", "Dee", "Eli", "Flo", "Gus", "Hal", "Ivy", "Jon"]


def advice(run, line, keyword):
    """What a command's refusal says of one option, as it would be typed."""
    with pytest.raises(InputError) as caught:
        run(line)
    cures = [as_flag(cure) for cure in caught.value.cures if cure.keyword == keyword]
    assert cures, caught.value
    return cures


def followed(run, line, keyword):
    return run(f"{line} {' '.join(advice(run, line, keyword))}")


def sums(name, first, last):
    return pd.read_csv(name).loc[:, first:last].sum(axis=1)


def page(name):
    return [
        [c for c in row if c is not None] for row in openpyxl.load_workbook("o.xlsx")[name].values
    ]


def test_a_term_a_surname_or_a_code_that_is_spelled_like_a_total_is_not_one(run):
    assert run(f"report term_sum.csv {PR} --cut 25")[1]["Band low"].count() == 9
    assert run(f"select sum_surname.csv {TESTS}")[1]["Call"].count() == 12
    assert (
        run("items code_sum.csv")[1]["Total"].tolist() == sums("code_sum.csv", "Q1", "Q8").tolist()
    )
    assert "Students used: 400 on X" in run(f"equate sum_totals.csv old_totals.csv {TOTALS}")[0]


RANKS = [12, 35, 47, 51, 58, 63, 77, 84, 90, 29, 41]


@pytest.mark.parametrize(
    ("foot", "students"),
    [
        ({"Mittelwert": 53.4}, 0),
        ({"Valid N": 11, "Moyenne": 53.36, "Std. Deviation": 24.07, "Spannweite": 78}, 0),
        ({"Summe": 587}, 0),
        ({"Max": 90, "Min": 12}, 0),
        ({"Mean": 53}, 0),
        ({"Max": 70, "Min": 30}, 2),
        ({"Max": 90}, 1),
        ({"Zoe": 53}, 1),
        ({"Zoe": 11}, 1),
        ({"Mean": 20, "Sum": 33}, 2),
        ({"Zoe": 99.9}, 1),
    ],
)
def test_a_row_at_the_foot_is_judged_by_its_figures(run, foot, students):
    assert np.std(RANKS, ddof=1).round(2) == 24.07
    rows = [*zip("ABCDEFGHIJK", RANKS, strict=True), *foot.items()]
    Path("in.csv").write_text("Name,Percentile\n" + "".join(f"{n},{r}\n" for n, r in rows), "utf-8")
    printed, table = run(f"report in.csv {PR}")
    assert table["Sentence for parents"].count() == 11 + students
    assert "impossible" not in printed


def test_a_mean_is_found_beside_other_words_and_however_it_is_written(run):
    rows = [f"{name},North,{rank}" for name, rank in zip("ABCDEFGHIJK", RANKS, strict=True)]
    Path("in.csv").write_text(
        "\n".join(["Name,School,Percentile", *rows, "Moyenne,North,5.34E+01"])
    )
    assert run(f"report in.csv {PR}")[1]["Band low"].count() == 11


@pytest.mark.parametrize("named", ["", '--id "Email address"'])
def test_retakes_are_refused_until_one_attempt_is_chosen(run, named):
    line, given = f"items retakes.csv {named}", pd.read_csv("retakes.csv")
    totals = sums("retakes.csv", "Q1", "Q8").groupby(given["Email address"])
    right = totals.first(), totals.last(), totals.max()
    for cure, each in zip(advice(run, line, "attempt"), right, strict=True):
        table = run(f"{line} {cure}")[1].dropna(subset="Total")
        assert table.set_index("Email address")["Total"].to_dict() == each.to_dict()
    assert "alpha is 0.684" in run(f"{line} --attempt first")[0]


def test_attempts_go_by_their_numbers_and_never_join_two_children():
    rows = pd.read_csv(Path(__file__).with_name("retakes.csv"))
    rows.insert(3, "attempt", rows.groupby("Email address").cumcount() + 1)
    made = items_report(rows[::-1], attempt="first")
    assert made.findings.reliability.alpha == pytest.approx(0.6841, abs=1e-4)
    rows.loc[len(rows) - 1, ["Surname", "First name"]] = "Okafor", "Chidi"
    with pytest.raises(InputError, match="two students"):
        items_report(rows, id="Email address", attempt="first")


def test_candidates_who_are_listed_twice_do_not_shrink_a_standard_error(run):
    line = f"equate anchor_dups.csv simulated_old_form_totals.csv {TOTALS}"
    once = run(line.replace("anchor_dups", "simulated_new_form_totals"))[1]
    assert run(f"{line} {advice(run, line, 'attempt')[0]}")[1].equals(once)


def test_one_id_with_two_names_gets_no_figures_and_is_named(run):
    printed, table = run(f"change change_two_names.csv {TERMS} --score Score --sem 3")
    assert table["Score change"].notna().tolist() == [False, *[True] * 11]
    assert "so no figures: 1 (rows 2 and 3)" in printed
    printed, table = run(f"select sel_a.csv sel_b.csv --id StudentID {TESTS}")
    assert table["Call"].notna().tolist() == [*[True] * 11, False]
    assert "sel_b.csv, and so no figures: 12 (row 13)" in printed
    table = run("report change_two_names.csv --score Score --sem 3 --local-norms Term")[1]
    assert table["Band low"].notna().tolist() == [False, False, *[True] * 22]


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        ("William Carter", "Bill Carter", True),
        ("Ana Silva", "Ana Pereira", True),
        ("Carter, William J.", "WILLIAM CARTER", True),
        ("José Núñez", "Jose Nunes", True),
        ("Mohammed Al-Sayed", "Muhammad Elsayed", True),
        ("Katherine O'Neil", "Kat ONeill", True),
        ("Wei Wang", "王伟", True),
        ("Wei Wang", "", True),
        ("Wei Wang", "Unknown", True),
        ("Ann Lee", "Bob Ray", False),
        ("Ann J. Lee", "Bob J. Ray", False),
        ("王伟", "李娜", False),
    ],
)
def test_another_form_of_a_name_is_one_child(run, first, second, is_one):
    rows = pd.read_csv("change_two_names.csv")
    rows.loc[:1, "Name"] = first, second
    rows.to_csv("in.csv", index=False)
    table = run(f"change in.csv {TERMS} --score Score --sem 3")[1]
    assert table["Score change"].count() == 11 + is_one


def test_numbers_that_start_again_in_each_class_cost_nobody_their_figures(run):
    names = ["Ann Lee", "Bo Ray", "Cy Fox", "Di Orr", "Ed Kim", "Flo Gee", "Gus Wu", "Hal Ito"]
    pd.DataFrame({"ID": [1, 2, 3, 4] * 2, "Name": names, "Percentile": 50}).to_csv("in.csv")
    assert run(f"report in.csv {PR}")[1]["Band low"].count() == 8


@pytest.mark.parametrize("line", ["id_last_names.csv --key ABCDAB", "id_last_ID.csv"])
def test_a_key_is_found_when_the_names_come_last(run, line):
    printed, table = run(f"items {line}")
    assert (len(table), "alpha is 0.752" in printed) == (30, True)


def test_a_kept_column_has_both_terms_values(run):
    kept = "--keep TypicalFallToSpringGrowth --keep Teacher"
    table = run(f"change keep.csv {TERMS} --score RIT --sem SEM {kept}")[1]
    assert table.iloc[:, 1:4].to_dict("list") == {
        "TypicalFallToSpringGrowth": [8, 10],
        "Teacher": ["Baker", "Adams"],
        "Teacher (first term)": ["Adams", "Adams"],
    }


@pytest.mark.parametrize("heading", ["Jahrgang", "Stufe"])
@pytest.mark.parametrize("norms", ["--norms simulated_norms.csv", "--local-norms School"])
def test_groups_that_are_far_apart_are_asked_about_whatever_their_heading(run, heading, norms):
    roster = pd.read_csv("current_grade.csv").rename(columns={"Current Grade": heading})
    roster.assign(School="North").to_csv("in.csv", index=False)
    line = f"report in.csv --score Score --sem 3 {norms}"
    assert set(followed(run, line, "where")[1][heading]) == {8}
    assert followed(run, line, "ignore")[1]["Band low"].count() == 60


def test_two_tests_under_any_heading_are_not_equated_or_analysed_together(run):
    old = pd.read_csv("old_totals.csv")
    both = pd.concat([old.assign(Paper=1), (old + np.array([40, 0])).assign(Paper=2)])
    both.to_csv("in.csv", index=False)
    line = "equate old_totals.csv in.csv --x Total --y Total --method mean"
    table = followed(run, line, "y_where")[1]
    assert np.allclose(table["Y equivalent"] - table["X score"], 40)
    rights = np.random.default_rng(0).random((60, 20)) < np.repeat([[0.8], [0.25]], 30, axis=0)
    pd.DataFrame(1 * rights).add_prefix("Q").assign(Heft=["a"] * 30 + ["b"] * 30).to_csv(
        "in.csv", index=False
    )
    assert followed(run, "items in.csv --items Q0:Q19", "where")[1]["Total"].tolist() == [
        *rights[:30].sum(axis=1)
    ]


def test_norms_that_are_not_the_files_own_are_refused(run):
    line = "report export_old_norms.csv --score TestRITScore --sem TestStandardError --cut 25"
    table = followed(run, f"{line} --norms norms_new.csv", "ignore")[1]
    assert table["Percentile"][0] == pd.read_csv("norms_new.csv", index_col=0).Percentile[192]
    scores = np.arange(170, 231)
    norms = pd.read_csv("norms_new.csv", index_col=0).Percentile
    export = {"TestRITScore": scores, "TestStandardError": 3, "PR": [*norms[scores - 5]]}
    pd.DataFrame(export).to_csv("export_old_norms.csv", index=False)
    (cure,) = advice(run, f"{line} --norms norms_new.csv", "percentile")
    table = run(f"{line} {cure}")[1]
    assert (table["Percentile"] - table["PR"]).abs().max() <= 1


def test_levels_are_no_percentiles(run):
    with pytest.raises(InputError, match="nothing above 9"):
        run('report wida.csv --percentile "Proficiency Level - Overall" --rel 0.93 --cut 4.8')


def test_the_first_line_gives_the_cut_both_ways(run):
    printed = run('report act.csv --score "ACT Math" --sem 1.5 --cut 22 --local-norms School')[0]
    assert printed.startswith("The cut is the 22nd percentile, a score of about 17.\n")


def test_a_blank_grade_or_form_is_a_value(run):
    line = "equate blank_grade.csv --score Score --x X --y Y"
    assert followed(run, line, "where")[1]["X students"].tolist() == [1, 4, 9, 6, 2]
    assert followed(run, line, "ignore")[1]["X students"].tolist() == [10, 11, 12, 7, 3]
    assert followed(run, "items blank_form_items.csv", "where")[1]["ID"].str[0].unique() == ["S"]


def test_scores_may_be_headed_scale(run):
    assert run("equate scale_column.csv --score Score --x X --y Y")[1]["X students"].sum() == 22
    run(f"report scale_roster.csv {PR} --summarize School")
    assert pd.read_csv("out+groups.csv")["Students"].tolist() == [30, 30]


def test_totals_must_be_the_files_own(run):
    line, given = (
        "items versions_key.csv --key BDACCABDCA --items 1:10",
        pd.read_csv("versions_key.csv"),
    )
    assert advice(run, line, "where")
    assert run(f"{line} --where key=A")[1]["Total"].tolist() == [*given.Score[given.key == "A"]]
    marked = (given.loc[:, "1":"10"] == list("BDACCABDCA")).sum(axis=1)
    assert followed(run, line, "ignore")[1]["Total"].tolist() == marked.tolist()


@pytest.mark.parametrize(
    ("heading", "own", "agrees"),
    [
        ("Total", lambda total, items: total, True),
        ("Grade/10.00", lambda total, items: (total / 3).round(2), True),
        ("Percent", lambda total, items: (total / 0.3).round().astype(int).astype(str) + "%", True),
        ("Mark", lambda total, items: (1 + 0.3 * total).round(), True),
        ("Total", lambda total, items: total + 1, False),
        ("Total", lambda total, items: total - items["N20"], False),
        ("Punkte", lambda total, items: total - items["N20"], False),
        ("Score", lambda total, items: total.mask(total.index == 7, 0), False),
        ("Pretest", lambda total, items: total.sample(frac=1, random_state=0).to_numpy(), True),
    ],
)
def test_a_total_may_be_rescaled_but_not_another(heading, own, agrees):
    items = pd.read_csv(Path(__file__).with_name("new.csv"))
    total = items.sum(axis=1)
    given = items.assign(**{heading: own(total, items)})
    if not agrees:
        with pytest.raises(InputError, match=f"column '{heading}' is .*ignore='{heading}'"):
            items_report(given, items="A1:N20")
    made = items_report(given, items="A1:N20", ignore=() if agrees else heading)
    assert made.students["Total"].tolist() == total.tolist()


def test_a_period_that_all_share_is_no_item(run):
    assert "17 of 30 candidates" in run("items period_item.csv --cut 4")[0]


def test_pretest_items_stay_out_of_the_total_and_are_analysed_among_their_takers(run):
    assert advice(run, "items pretest.csv", "unscored") == ['--unscored "Q21:Q24"']
    assert "alpha is 0.829" in followed(run, "items pretest.csv -o o.xlsx", "unscored")[0]
    given, totals = pd.read_csv("pretest.csv"), sums("pretest.csv", "Q1", "Q20")
    for name, takers, blanks, *figures in page("Unscored")[1:]:
        assert (takers, blanks) == (given[name].count(), 0)
        assert figures[:2] == pytest.approx([given[name].mean(), given[name].corr(totals)])
    everything = sums("pretest.csv", "Q1", "Q24").tolist()
    assert followed(run, "items pretest.csv", "blanks")[1]["Total"].tolist() == everything


def test_a_pretest_item_that_was_left_out_is_not_one_that_was_not_given():
    given = pd.read_csv(Path(__file__).with_name("pretest.csv"))
    takers = given.index[given["Q21"].notna()]
    given.loc[takers[:10], "Q21"] = np.nan
    first = items_report(given, unscored="Q21:Q24").findings.file.unscored[0]
    assert (first.takers, first.blanks) == (len(takers), 10)
    assert first.difficulty == pytest.approx(given["Q21"].sum() / len(takers))


def test_booklets_are_analysed_one_at_a_time(run):
    line = "items booklets.csv --items R1:R12 --missing NA"
    assert advice(run, line, "where")
    assert "alpha is 0.807" in run(f"{line} --where bookid=4")[0]


def test_items_that_were_not_given_are_refused_in_a_cell_and_in_python():
    block = pd.read_csv(Path(__file__).with_name("pretest.csv"), index_col=0)
    cells = block.astype(object).where(block.notna(), None).to_numpy().tolist()
    with pytest.raises(InputError, match="may not have been given"):
        prxl.item_reliability(block)
    assert call("ITEMREL", cells) == "#NUM!"
    zeros = block.fillna(0)
    alpha = 24 / 23 * (1 - zeros.var().sum() / zeros.sum(axis=1).var())
    assert call("ITEMREL", cells, None, None, None, "zero") == pytest.approx(alpha)


def test_pretest_items_do_not_move_a_pass_mark(run):
    plain = run(f"equate new.csv old.csv {COMMON}")
    assert plain[0].startswith("The pass mark on form X is 18,")
    assert followed(run, f"equate new_pretest.csv old.csv {COMMON}", "unscored")[1].equals(plain[1])
    turned = run(f"equate old.csv new.csv {COMMON}")[1]
    assert followed(run, f"equate old.csv new_pretest.csv {COMMON}", "y_unscored")[1].equals(turned)


def test_points_are_never_rounded(run):
    printed = run('items weights.csv --items "Q. 1 /1.25:Q. 6 /1.25" --cut 60%')[0]
    assert ("worth 10 points" in printed, "12 of 20 candidates" in printed) == (True, True)
    assert prxl.item_reliability(pd.read_csv("weights.csv").iloc[:, 3:]).points == 10


def test_options_are_not_added_up_as_scores(run):
    assert advice(run, "items options0.csv", "key")
    chosen = pd.read_csv("options0.csv")
    key = chosen.mode().iloc[0].astype(int)
    table = run(f"items options0.csv --missing 0 --key {''.join(map(str, key))}")[1]
    assert table["Total"].tolist() == (chosen == key).sum(axis=1).tolist()
    totals = followed(run, "items chosen_and_scored.csv", "items")[1]["Total"]
    assert totals.tolist() == sums("chosen_and_scored.csv", "s1", "s6").tolist()


def test_items_in_rows_are_not_candidates(run):
    given, line = pd.read_csv("scores_across.csv", index_col=0), "items scores_across.csv"
    table = followed(run, line, "across")[1]
    assert table.set_index("Candidate")["Total"].to_dict() == given.sum().to_dict()
    assert followed(run, line, "ignore")[1]["Total"].tolist() == given.sum(axis=1).tolist()


def test_a_formula_of_text_with_no_stored_value_is_refused(run):
    with pytest.raises(InputError, match="no stored value"):
        run("items str_formula_no_value.xlsx")


def test_a_doubted_key_is_given_its_true_reason(run):
    printed = run(f"items positive_item.csv --key {'A' * 20}")[0]
    assert ("prefer another option" in printed, "lost marks" in printed) == (True, False)


def test_rounding_a_scale_score_never_crosses_the_cut(run):
    table = run(f"equate old.csv new.csv {COMMON} --scale-table scale75.csv")[1].set_index(
        "X score"
    )
    assert table["Scale score"][18] == 74
    rng, forms = np.random.default_rng(0), pd.read_csv("simulated_form_scores.csv")
    for _ in range(40):
        cut, step = int(rng.integers(15, 35)), rng.choice([0.5, 1, 5, 10])
        scale = pd.DataFrame({"Raw score": [0, cut, 40], "Scale score": [100, 200, 230]})
        given = {"cut": cut, "scale_table": scale, "scale_step": step, "method": "mean"}
        ends = {"x_range": (0, 40), "y_range": (0, 40)}
        table = equating_report(forms, x="Form B", y="Form A", **ends, **given).table
        assert (table["Scale score"] >= 200).equals(table["Y equivalent"] >= cut)


def test_a_stray_on_a_short_scale_is_refused():
    scores = [[float(score)] for score in [19, 20, 21] * 200]
    assert call("SCOREATRANK", 0.3, scores) == pytest.approx(19.4)
    assert call("SCOREATRANK", 0.3, [*scores, [20.1]]) == "#NUM!"


def test_a_rare_character_is_read_whole(run):
    assert "\U00020bb7田" in run(f"report escapes.xlsx {PR}")[1].to_string()


def test_no_page_gives_a_child_away(run):
    by_grade = "--percentile Percentile --rel grades.csv --match Grade -o o.xlsx"
    run(f"report subtract.csv {by_grade} --cut 75 --summarize School")
    assert "Breakdown" not in openpyxl.load_workbook("o.xlsx")
    run(f"report breakdown_all.csv {by_grade} --cut 25 --below")
    assert all(max(row[3:]) < row[2] - 1 for row in page("Breakdown")[3:])
    with pytest.raises(InputError, match="'Name' tells students apart"):
        run(f"change change_match_name.csv {TERMS} --score Score --sem 3 --match Name")
    run("items items_three.csv --cut 1 -o o.xlsx")
    assert not any(words in str(page("Summary")) for words in ("3 of 3", "mean was"))
    assert {len(row) for row in page("SEMs")[1:]} == {2}


def names(count):
    return [f"{first} {last}" for last in ("Lee", "Ray", "Fox", "Orr") for first in FIRST_NAMES][
        :count
    ]


@pytest.mark.parametrize("is_sorted", [False, True])
def test_the_last_child_is_never_taken_for_a_statistic(is_sorted):
    rng = np.random.default_rng(0)
    for _ in range(150):
        ranks = (99 * rng.beta(0.7, 2, size := int(rng.integers(6, 26)))).astype(int) + 1
        ranks[-1] = rng.choice([ranks[:-1].max(), ranks[:-1].min(), size - 1, ranks[-1]])
        rows = [*zip(names(size), np.sort(ranks) if is_sorted else ranks, strict=True)]
        rows += [("Average", ranks.mean().round(2))] * rng.integers(2)
        table = read_table(pd.DataFrame(rows, columns=["Name", "PR"], dtype=object), Reading())
        assert table.is_summary.tolist() == [at >= size for at in range(len(rows))], rows


@pytest.mark.parametrize(
    "foot", [{"Class mean": 46, "District Mean": 52, "National mean": 50}, {"Mean": 61}]
)
def test_a_mean_of_other_students_is_no_child(run, foot):
    rows = [*zip(names(11), RANKS, strict=True), ("Sophea Mean", 70), *foot.items()]
    pd.DataFrame(rows, columns=["Name", "Percentile"]).to_csv("in.csv", index=False)
    assert run(f"report in.csv {PR}")[1]["Band low"].count() == 12


def test_subtotals_with_no_label_are_no_children(run):
    north, south = ([*zip(names(11)[part], RANKS[part], strict=True)] for part in np.s_[:6, 6:])
    means = np.mean(RANKS[:6]), np.mean(RANKS[6:])
    pivot = [("North", means[0]), *north, ("South", means[1]), *south, ("Grand Total", 53.4)]
    pd.DataFrame(pivot, columns=["Row Labels", "Percentile"]).to_csv("in.csv", index=False)
    assert run(f"report in.csv {PR}")[1].dropna(subset="Band low")["Percentile"].tolist() == RANKS
    rows = [*north, ("", means[0]), *south, ("", means[1])]
    pd.DataFrame(rows, columns=["Name", "Percentile"]).assign(Zona="Norte").to_csv(
        "in.csv", index=False
    )
    assert run(f"report in.csv {PR}")[1].dropna(subset="Band low")["Percentile"].tolist() == RANKS


ANSWERS = pd.read_csv(Path(__file__).with_name("new.csv"))[:30]


@pytest.mark.parametrize(
    ("heading", "later", "earlier"),
    [
        ("Attempt #", "Attempt 2", "Attempt 1"),
        ("Submitted", "2026-03-02 10:00", "2026-02-03 10:00"),
        ("Date", "01/04/2026", "25/03/2026"),
        ("Date", "4/1/2026", "3/25/2026"),
        ("Started on", "1 April 2026 9:15 AM", "25 March 2026 9:15 AM"),
    ],
)
def test_the_first_attempt_is_the_earliest_wherever_it_stands(heading, later, earlier):
    first = ANSWERS.assign(Name=names(30), **{heading: earlier})
    again = first[:1].assign(**dict.fromkeys(ANSWERS, 1), **{heading: later})
    made = items_report(pd.concat([again, first]), items="A1:N20", attempt="first")
    assert made.students["Total"].dropna().tolist() == ANSWERS.sum(axis=1).tolist()


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"ID": [*range(15)] * 2, "Attempt": ["Retake"] * 15 + ["First"] * 15}, "does not number"),
        (
            {"ID": [*range(15)] * 2, "Date": ["01/02/2026"] * 15 + ["02/01/2026"] * 15},
            "month first",
        ),
        ({"ID": [*range(15)] * 2, "School": ["North"] * 15 + ["South"] * 15}, "two students"),
    ],
)
def test_attempts_that_are_in_doubt_are_refused(columns, cause):
    with pytest.raises(InputError, match=cause):
        items_report(ANSWERS.assign(**columns), items="A1:N20", attempt="first")


@pytest.mark.parametrize(
    "columns",
    [
        {"ID": [*range(5000, 5013), "TBD", "TBD", 0, 0, *range(6000, 6013)], "Name": names(30)},
        {"DOB": [20140101 + at % 27 for at in range(30)]},
        {"Centre": [f"C{100 + at // 2}" for at in range(30)]},
    ],
)
def test_a_stand_in_a_birthday_or_a_centre_joins_no_children(columns):
    given = pd.DataFrame(columns).join(ANSWERS)
    assert items_report(given, items="A1:N20").students["Total"].count() == 30
    assert report(given.assign(PR=50), percentile="PR", rel=0.9).with_figures == 30


def test_across_a_column_or_a_row_may_be_ignored():
    turned = ANSWERS.set_axis(names(30)).T.rename_axis("Item").reset_index()
    turned.insert(1, "Strand", [1, 2] * 15)
    turned.loc[30] = ["Score", None, *range(30)]
    made = items_report(turned, across=True, ignore=["Strand", "Score"])
    assert made.students["Total"].tolist() == ANSWERS.sum(axis=1).tolist()


def test_unscored_items_may_be_in_the_files_total_and_need_no_points():
    given = ANSWERS.replace({1: "A", 0: "B"}).assign(Total=ANSWERS.sum(axis=1))
    made = items_report(given, key="A" * 30, unscored="A1:A2", max_points=[1] * 28)
    assert made.students["Total"].tolist() == ANSWERS.iloc[:, 2:].sum(axis=1).tolist()


def test_a_half_mark_or_a_high_score_at_the_foot_is_a_students():
    rng = np.random.default_rng(1)
    for size in rng.integers(6, 30, 150):
        halves = rng.binomial(10, 0.6, size) + 0.5 * (rng.random(size) < 0.15)
        for scores in (halves, np.sort(rng.binomial(12, 0.1, size))):
            table = read_table(pd.DataFrame({"Name": names(size), "Score": scores}), Reading())
            assert not table.is_summary.any(), scores
