"""Chances that lean on a roster's own scores, against simulated truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri

import prxl
from prxl.udfs import call, explain
from prxl.workbook import change_report, report
from tests.accuracy.simulated_tests import binomial, rasch
from tests.decisions.simulated_programme import RELS
from tests.items.simulated_items import worst_gap
from tests.roster import simulated_districts as simulated
from tests.roster.simulated_districts import DISTRICTS, PICKS, programme, selected, whole_ranks
from tests.support import column
from tests.test_privacy import pages, words_of

CHANCE, OPTIONS = "Chance over the 90th", {"percentile": "PR", "rel": 0.8, "cut": 90}
OWN, FEW, PICKED = "roster's own scores", "fewer than 100", "picked by these same scores"


def weak(size, seed=0):
    """True scores, and a roster whose reported z has its mean at the 25th and an SD of 0.8."""
    rng = np.random.default_rng(seed)
    true = rng.normal(ndtri(0.25), np.sqrt(0.64 - 0.2), size)
    return true, pd.DataFrame({"PR": whole_ranks(true, 0.8, rng), "School": np.arange(size) % 9})


@pytest.mark.parametrize("district", list(DISTRICTS)[:-1])
def test_borderline_chances_bear_out_in_any_district(district):
    assert simulated.rank_errors(district, 100, 25)[0] < 0.065
    assert simulated.rank_errors(district, 400, 10)[0] < 0.04


@pytest.mark.parametrize("name", list(PICKS)[:-2])
def test_a_roster_that_was_picked_by_its_scores_keeps_the_norms(name):
    size = 100 if name.startswith(("9", "50", "25th and down")) else 400
    assert simulated.rank_errors("national", size, 8, pick=PICKS[name])[2] == 1


@pytest.mark.parametrize(
    ("test", "district", "cut"),
    [(binomial(40, 5, 1.5), "strong", 0.75), (rasch(40, -1, 1), "weak", 0.1)],
)
def test_scores_bear_out_at_a_tests_ceiling_and_floor(test, district, cut):
    own, norms = simulated.score_errors(test, district, 400, 6, cut)
    assert own < min(0.06, norms / 2)


def test_a_jump_between_two_ranks_of_a_large_roster_is_seen():
    pick = PICKS["90th and up in either subject"]
    assert simulated.rank_errors("national", 3000, 4, pick=pick)[2] == 1


@pytest.mark.parametrize("district", ["national", "strong"])
def test_a_very_large_district_does_not_bend_the_prior_at_a_ceiling(district):
    assert simulated.score_errors(binomial(30, 4, 1.1), district, 20_000, 1, 0.9)[0] < 0.045


def test_each_subject_has_its_own_prior_though_none_is_matched():
    nation = pd.DataFrame(
        {
            "PR": whole_ranks(
                np.random.default_rng(1).normal(0, 0.8**0.5, 150), 0.8, np.random.default_rng(2)
            )
        }
    )
    roster = pd.concat([nation.assign(Subject="Algebra"), weak(1000)[1].assign(Subject="Reading")])
    apart = report(nation, **OPTIONS).students[CHANCE]
    assert report(roster, **OPTIONS).students[CHANCE][:150].tolist() == apart.tolist()


def test_students_with_no_cut_still_belong_to_the_group():
    roster = weak(600)[1]
    cuts, whole = np.where(roster.PR >= 60, 90, np.nan), report(roster, **OPTIONS).students[CHANCE]
    expected = pytest.approx(whole.where(roster.PR >= 60).tolist(), abs=1e-4, nan_ok=True)
    some = report(roster.assign(Cut=cuts), **OPTIONS | {"cut": "Cut"}).students
    assert some.filter(like="Chance").squeeze().tolist() == expected
    assert prxl.roster_chance(0.8, roster.PR.to_numpy() / 100, cuts / 100).tolist() == expected


def test_a_sure_chance_that_bears_the_rank_out_is_called():
    rng = np.random.default_rng(4)
    ranks = whole_ranks(rng.normal(-0.8, 0.5, 5000), 0.8, rng)
    students = report(pd.DataFrame({"PR": [86, *ranks]}), **OPTIONS).students
    assert (students[CHANCE][0] < 0.05, students["Band high"][0] > 90) == (True, True)
    assert students["Against the cut"][0] == "Likely below"
    # One who reached the cut is never called below it by the district's doing.
    reached = report(pd.DataFrame({"PR": [90, *ranks]}), **OPTIONS).students.iloc[0]
    assert (reached[CHANCE] < 0.05, reached["Against the cut"]) == (True, "Too close to call")


def test_a_top_few_scores_of_a_short_test_are_seen_to_be_picked():
    test = binomial(15, 4, 2)
    norms = pd.DataFrame({"Score": test.scores, "PR": test.ranks, "SEM": test.sems})
    roster = pd.DataFrame({"Score": np.repeat([13, 14, 15], [60, 50, 30])})
    assert PICKED in str(report(roster, score="Score", norms=norms, sem=norms, cut=90))


@pytest.mark.parametrize("method", ["true", "regressed", "retest"])
def test_each_question_gets_the_answer_that_the_districts_own_normal_curve_gives(method):
    _, roster = weak(8_000)
    row = report(roster, method=method, **OPTIONS).students.query("PR == 92").iloc[0]
    # Kelley's estimate, from the true variance of .44 and the error variance of .2.
    centre, variance = ndtri(0.25) + 0.44 / 0.64 * (ndtri(0.92) - ndtri(0.25)), 0.2 * 0.44 / 0.64
    unit = np.sqrt(0.8) if method == "true" else 1
    centre, sd = centre / unit, np.sqrt(variance + 0.2 * (method == "retest")) / unit
    assert row[CHANCE] == pytest.approx(ndtr((centre - ndtri(0.9)) / sd), abs=0.025)
    band = ndtri(row[["Band low", "Band high"]].to_numpy(float) / 100)
    assert band == pytest.approx([centre - sd, centre + sd], abs=0.05)


@pytest.mark.parametrize("rel", [0, 0.5, 0.9, 0.999, 1])
def test_a_chance_never_falls_as_the_rank_rises(rel):
    rng = np.random.default_rng(1)
    ranks = np.sort(whole_ranks(rng.normal(rng.choice([-1, 1], 300), 0.6), 0.9, rng)) / 100
    for cut in (0.01, 0.5, 0.955, 0.99):
        chances = prxl.roster_chance(rel, ranks, cut)
        assert np.diff(chances, prepend=0, append=1).min() > -1e-12
    if rel == 1:
        assert prxl.roster_chance(rel, ranks, 0.505).round(1).tolist() == (ranks > 0.505).tolist()


def test_every_file_has_one_chance_for_a_score_and_says_what_it_leans_on():
    _, roster = weak(450)
    whole, parted = (report(roster, by=by, **OPTIONS) for by in ((), "School"))
    assert parted.students[CHANCE].equals(whole.students[CHANCE])
    assert (parted.students.groupby("PR")[CHANCE].nunique() == 1).all()
    summary = next(page for page in parted.document(("3",)).sheets if page.name == "Summary")
    assert OWN in words_of(summary)
    assert OWN in str(parted)


def test_each_cohort_has_its_own_basis_and_the_norms_can_be_asked_for():
    ranks = weak(3_000)[1].PR
    parts = ranks[:300], ranks[:99], ranks[ranks > 50][:200]
    roster = pd.concat(pd.DataFrame({"PR": own, "Grade": n}) for n, own in enumerate(parts, 3))
    made, plain = (report(roster, match="Grade", group=g, **OPTIONS) for g in ("Auto", "norms"))
    is_same = made.students[CHANCE].eq(plain.students[CHANCE]).groupby(roster.Grade).all()
    assert is_same.tolist() == [False, True, True]
    assert all(each in words_of(pages(made)["Summary"]) for each in (OWN, FEW, PICKED))
    assert "picked by their scores: Grade 5." in str(made)
    assert "towards the norms, as was asked" in str(plain)
    inner = plain.students[plain.students.PR.between(2, 98)]
    assert inner[CHANCE].tolist() == pytest.approx(list(prxl.cut_chance(0.8, inner.PR / 100, 0.9)))
    with pytest.raises(prxl.InputError, match="auto, norms, or a percentile"):
        report(roster, group="roster", **OPTIONS)


@pytest.mark.parametrize("has_table", [False, True])
def test_a_school_that_is_matched_to_pick_its_cut_gets_no_prior_of_its_own(has_table):
    rng = np.random.default_rng(3)
    z = np.concatenate([rng.normal(-0.6, 0.8, 300), rng.normal(0.6, 0.8, 300)]).round(1)
    roster = pd.DataFrame({"School": np.repeat(["North", "South"], 300), "Score": 100 + 10 * z})
    cuts = pd.DataFrame({"School": ["North", "South"], "Cut": 75})
    scores = np.arange(60, 141)
    norms = pd.DataFrame({"Score": scores, "PR": (100 * ndtr(scores / 10 - 10)).round(3)})
    options = {"score": "Score", "norms": norms, "sem": 4}
    if not has_table:
        roster["PR"], options = (100 * ndtr(z)).round(3), {"percentile": "PR", "rel": 0.8}
    matched = report(roster, match="School", cut=cuts, **options).students.filter(like="Chance")
    whole = report(roster, cut=75, **options).students.filter(like="Chance")
    assert matched.to_numpy() == pytest.approx(whole.to_numpy(), abs=1e-4)


def test_rows_that_were_chosen_by_a_level_keep_the_norms():
    roster = weak(2_000)[1]
    roster["Tier"] = np.where(roster.PR < 25, 2, 1)
    assert PICKED in str(report(roster, where={"Tier": 2}, **OPTIONS))


def test_one_vague_bound_does_not_hide_a_cut_off():
    ranks = weak(4_000)[1].PR
    assert PICKED in str(report(pd.DataFrame({"PR": [">50", *ranks[ranks >= 70]]}), **OPTIONS))


@pytest.mark.parametrize("group", [None, "norms", 0.3, "30%"])
def test_a_column_of_cells_has_the_reports_chances(group):
    ranks = [*weak(200)[1].PR, 99, 98, ">99", None, "ABS"]
    asked = {"group": 30 if group == 0.3 else group}
    expected = report(pd.DataFrame({"PR": ranks, "X": 1}), **OPTIONS | asked).students[CHANCE]
    cells = [each if each is None or isinstance(each, str) else each / 100 for each in ranks]
    found = np.ravel(np.array(call("ROSTERCHANCE", 0.8, column("PR", *cells), 0.9, group), object))
    assert found[1:-2].tolist() == pytest.approx(expected[:-2].tolist(), abs=1e-9)
    assert found[[0, -2, -1]].tolist() == ["#VALUE!", "#N/A", "#VALUE!"]
    if group is None:
        labelled = pd.Series(cells[:-1], range(5, 209), object)
        in_python = prxl.roster_chance(0.8, labelled, 0.9)
        assert in_python.index.equals(labelled.index)
        assert in_python.tolist() == pytest.approx(expected[:-1].tolist(), nan_ok=True)


def test_cells_have_the_reports_local_ranks_and_explain_their_errors():
    scores = np.random.default_rng(2).normal(200, 10, 65).round().clip(192).tolist()
    schools = ["North", " north", "South"] * 20 + ["Few"] * 4 + [None]
    roster = pd.DataFrame({"Score": scores, "School": schools})
    made = report(roster, score="Score", sem=3, local_norms="School", cut=90).students
    expected = made[["Local percentile", "Band low", "Band high", CHANCE]] / [100, 100, 100, 1]
    given = column(*scores), 3, 0.9, column(*schools)
    found = call("LOCALRANK", *given)
    assert np.array(found[:60]) == pytest.approx(expected[:60].to_numpy())
    assert found[60:] == [["#N/A"] * 4] * 5
    assert explain("LOCALRANK", *given) is None
    assert "too small" in explain("LOCALRANK", *given, row=61)


@pytest.mark.parametrize(
    ("name", "given", "why"),
    [
        ("LOCALRANK", (column(*range(180, 220), 999), 3), "stands apart"),
        ("LOCALRANK", (column(*range(180, 220), 199.5), 3), "average"),
        ("LOCALRANK", (column(*range(800, 1200, 10)), 0.37), "another unit"),
        ("LOCALRANK", (column(*range(20)), 3, None, column("A", "B")), "one for each"),
        ("ROSTERCHANCE", (0.9, [[0.5, 0.6]], 0.9), "a row for each student"),
        ("ROSTERCHANCE", (0.9, column(0.5, 0.6), 0.9, "roster"), "auto, norms"),
        ("ROSTERCHANCE", (0.9, column(0.5, 0.6), 0.9, 70), "write 70%"),
    ],
)
def test_what_would_spoil_a_whole_column_is_refused(name, given, why):
    assert call(name, *given) in ("#NUM!", "#VALUE!")
    assert why in explain(name, *given)


@pytest.mark.parametrize("school", list(simulated.SCHOOLS)[:3])
def test_local_chances_bear_out_at_a_floor_a_ceiling_and_a_cap(school):
    chances, happened, held = simulated.local_chances(school, 200, 25)
    assert max(map(worst_gap, chances, happened)) < 0.06
    assert held.mean() == pytest.approx(0.68, abs=0.04)


def test_a_local_chance_rises_with_the_score_though_the_sem_soars():
    test, rng = rasch(30, 1, 1.2), np.random.default_rng(3)
    for size in (25, 300):
        at = np.sort(rng.choice(len(test.scores), size, p=test.chances.mean(axis=0)))
        for cut in (0.1, 0.5, 0.9):
            chances = prxl.local_rank(test.scores[at], test.sems[at], cut).chance
            assert np.diff(chances).min() > -1e-6


def test_a_selections_errors_are_counted_in_a_weak_district():
    assert simulated.selection_ratios("weak", 15_000, 1, "or") == pytest.approx(1, abs=0.12)


def test_a_second_stage_of_testing_is_allowed_for():
    rng = np.random.default_rng(4)
    true = programme("weak", 4_000, rng)
    ranks = whole_ranks(true, RELS, rng)
    ranks[ranks[:, 0] < 50, 1:] = np.nan
    made = selected(ranks, "or", 75)
    assert OWN in str(made)
    qualified = (true > np.sqrt(RELS) * ndtri(0.75)).any(axis=1)
    assert made.students.filter(like="Chance").sum().item() == pytest.approx(qualified.sum(), 0.08)


@pytest.mark.parametrize("summary", [np.max, np.min, np.mean])
def test_students_who_were_picked_by_a_rule_keep_the_norms(summary):
    rng = np.random.default_rng(5)
    ranks = whole_ranks(programme("national", 1_500, rng), RELS, rng)
    ranks = ranks[summary(ranks, axis=1) >= 75]
    made, plain = (selected(ranks, "and", group=group) for group in ("auto", "norms"))
    assert (made.expected, PICKED in str(made)) == (plain.expected, True)


@pytest.mark.parametrize(
    ("district", "low", "high", "is_retested"),
    [("national", 1, 12, False), ("national", 88, 99, False), ("weak", 1, 9, True)],
)
def test_flags_by_chance_are_counted_among_low_and_high_scorers(district, low, high, is_retested):
    actual, said = simulated.flag_ratios(district, 40_000, low, high, 0.9, is_retested)
    assert said == pytest.approx(actual, rel=0.15, abs=12)


def test_scores_with_no_norms_say_what_their_count_by_chance_assumes():
    scores = pd.DataFrame({"Fall": range(180, 220), "Spring": range(181, 221)})
    made = change_report(scores, score="Fall", score_2="Spring", sem=3)
    assert made.score.rose_by_chance == pytest.approx(40 * 0.025, rel=1e-3)
    assert "not picked by their first scores" in str(made)
