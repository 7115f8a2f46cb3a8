"""A report against cut scores, on a simulated state export whose truth is known."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.special import ndtr

import prxl
from prxl.workbook import report
from tests.roster.simulated_state import LEVELS, cut_table, state_export
from tests.support import ROOT
from tests.window.forms import fault, filled, save
from tests.window.model import ExcelWithTab, opened_in_excel

GRADE = "GradeLevelWhenAssessed"
TRUTH = state_export(0, grades=(3, 4), per_school=40)
STATE, CUTS = TRUTH.drop(columns=["true", "true_level"]), cut_table((3, 4))
ONE = STATE[(STATE["Subject"] == "ELA") & (STATE[GRADE] == 3)]
OWN_CUTS = [2365, 2425, 2485]
COLUMNS = {"score": "ScaleScore", "sem": "ScaleScoreStandardError"}
MATCHED = COLUMNS | {"match": ["Subject", f"{GRADE}=Grade"]}
CHANCES = [f"Chance of Level {at}" for at in range(1, 5)]


def rows_of(path, sheet):
    rows = openpyxl.load_workbook(path)[sheet].values
    return [cells for row in rows if (cells := [cell for cell in row if cell is not None])]


@pytest.fixture(scope="module")
def clean():
    return report(STATE, cut_score=CUTS, **MATCHED).students


def test_each_student_has_a_band_a_level_and_the_chances_of_their_own_grade(clean):
    assert (
        clean["Reported level"] == "Level " + STATE["ScaleScoreAchievementLevel"].astype(str)
    ).all()
    margin = clean["Band high"] - STATE["ScaleScore"]
    np.testing.assert_allclose(margin, STATE["ScaleScoreStandardError"])
    cells = prxl.level_chance(*(ONE[each] for each in COLUMNS.values()), OWN_CUTS, result="level")
    np.testing.assert_allclose(clean.loc[ONE.index, CHANCES], cells, atol=1e-9)
    stated = clean[CHANCES].to_numpy()
    is_true = TRUTH["true_level"].to_numpy()[:, None] == np.arange(4)
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)):
        within = (stated > low) & (stated <= high)
        assert stated[within].mean() == pytest.approx(is_true[within].mean(), abs=0.05)


def long_table(levels, heading="Level"):
    rows = CUTS.assign(**{"Level 1": 2000}).melt(["Subject", "Grade"], levels, heading, "Min Score")
    return rows.sample(frac=1, random_state=0)


def with_ends(low, high):
    lows = CUTS.assign(**{"Level 1": 2000, "Level 5": 2900})
    ends = {f"Level {at} {high}": lows[f"Level {at + 1}"] - 1 for at in range(1, 5)}
    starts = {f"Level {at} {low}": lows[f"Level {at}"] for at in range(1, 5)}
    return CUTS[["Subject", "Grade"]].assign(**starts, **ends)


def with_ranges(first, last):
    ranges = {
        a: CUTS[a].astype(str) + "-" + (CUTS[b] - 1).astype(str)
        for a, b in [LEVELS[:2], LEVELS[1:]]
    }
    ends = {"Level 1": CUTS["Level 2"].map(first), "Level 4": CUTS["Level 4"].map(last)}
    return CUTS.assign(**ranges, **ends)


@pytest.mark.parametrize(
    "table",
    [
        CUTS.iloc[::-1, ::-1],
        CUTS.assign(LOSS=2000, HOSS=2800, Year=2026),
        CUTS.rename(columns=lambda name: f"{name} Min" if "Level" in name else name),
        CUTS.assign(**{"Level 1": 2000, "Level 1 Max": CUTS["Level 2"] - 1}),
        with_ends("Low", "High"),
        with_ends("Start", "End"),
        CUTS.rename(columns={f"Level {at}": f"Level {at - 1}-to-{at}" for at in (2, 3, 4)}),
        CUTS.assign(Grade="Grade " + CUTS["Grade"].astype(str)),
        CUTS.replace({"Grade": {3: "K-3", 4: "4th"}}),
        pd.concat([long_table(LEVELS), long_table(LEVELS)[:1].assign(Grade=8, Level="Level 5")]),
        long_table(LEVELS),
        long_table(["Level 1", *LEVELS], "Achievement Level").replace(
            r"Level (\d)", r"\1", regex=True
        ),
        with_ranges(lambda cut: f"2000\N{EN DASH}{cut - 1}", lambda cut: f"{cut} to 2800"),
        with_ranges("<{}".format, lambda cut: f">{cut - 1}"),
        with_ranges(lambda cut: f"{cut - 1} or below", "{}+".format),
        with_ranges(lambda cut: f"{cut - 1} and down", "At least {}".format),
        with_ranges("Below {}".format, lambda cut: f"Above {cut - 1}"),
        with_ranges(lambda cut: f"Up to {cut - 1}", lambda cut: f"Greater than {cut - 1:,}*"),
        with_ranges(lambda cut: f"LOSS-{cut - 1}", "{} & up".format),
        CUTS.assign(**{"Level 2": CUTS["Level 2"].map(lambda cut: f">{cut - 1} to {cut + 9}")}),
        CUTS.assign(Source="Board minutes, 2015"),
        CUTS.assign(**{name: CUTS[name].map("{}+ RIT".format) for name in LEVELS}),
        long_table(LEVELS).pipe(lambda t: t.assign(Note=t["Min Score"].map("Starts at {}".format))),
        long_table(LEVELS).rename(columns={"Min Score": "Score Range"}).iloc[:, ::-1],
    ],
)
def test_a_table_of_cuts_may_be_laid_out_as_states_print_it(table, clean):
    found = report(STATE, cut_score=table, **MATCHED).students
    pd.testing.assert_frame_equal(found, clean)


@pytest.mark.parametrize(
    "names",
    [
        ["Acceptable", "Good", "Fine"],
        ["Novice Mid", "Novice High", "Intermediate Low"],
        ["Approaches Grade Level", "Meets Grade Level", "Masters Grade Level"],
    ],
)
def test_a_level_may_have_any_name_and_the_lowest_may_be_listed(names, clean):
    renamed = dict(zip(LEVELS, names, strict=True))
    for table, lowest in (
        (CUTS.rename(columns=renamed), f"Below {names[0]}"),
        (long_table(["Level 1", *LEVELS]).replace(renamed | {"Level 1": "Starter"}), "Starter"),
    ):
        found = report(STATE, cut_score=table, **MATCHED).students
        chances = found[[f"Chance of {name}" for name in (lowest, *names)]]
        np.testing.assert_allclose(chances, clean[CHANCES])
        assert found["Against the cut"].equals(clean["Against the cut"])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (CUTS.pivot(index="Grade", columns="Subject", values="Level 3"), "the subject 'ELA'"),
        (CUTS.pivot(index="Subject", columns="Grade", values="Level 3"), "the grade '3'"),
        (CUTS.set_index("Subject").replace(OWN_CUTS[2], None), "no Level 4 for Subject ELA"),
        (with_ranges("<{}".format, "ab {}".format).set_index("Subject"), "'ab 2485', in the col"),
        (with_ranges("no more than {}".format, str).set_index("Subject"), "where a level starts"),
        (CUTS.assign(**{"Score Range": "2114-2623"}).set_index("Subject"), "no table of cut"),
        (CUTS.assign(**{"Lexile Level": "540-830"}).set_index("Subject"), "no table of cut"),
        (with_ranges("{}-".format, str).set_index("Subject"), "where a level starts"),
    ],
)
def test_a_table_that_would_give_other_levels_is_refused(table, cause):
    with pytest.raises(prxl.InputError, match=cause):
        report(STATE, cut_score=table.reset_index().rename(columns=str), **MATCHED)


def test_a_short_scales_top_level_is_not_lost_for_its_words():
    table = pd.DataFrame({"Low": ["0-4"], "Fair": ["5-9"], "Good": ["Exceeds 9"]})
    with pytest.raises(prxl.InputError, match="'Exceeds 9', in the column"):
        report(pd.DataFrame({"Score": range(15)}), score="Score", sem=1, cut_score=table)


def test_a_score_with_no_sem_moves_nobody_in_cells_or_in_the_report():
    scores, sems = (ONE[each].tolist() for each in COLUMNS.values())
    alone = prxl.level_chance(scores, sems, 2425)[:, 0]
    roster = pd.DataFrame({"Score": [*scores, 2100, 2110], "SEM": [*sems, None, None]})
    found = report(roster, score="Score", sem="SEM", cut_score=2425).students
    np.testing.assert_allclose(found["Chance over the cut"][:-2].astype(float), alone)
    np.testing.assert_allclose(prxl.level_chance(roster.Score, roster.SEM, 2425)[0][:-2], alone)


def test_a_real_highest_score_is_told_from_a_code_by_its_sem():
    scores, sems = [*range(340, 440), *[600] * 6], [11] * 100
    assert prxl.level_chance(scores, sems + [65] * 6, 400)[-1, 0] > 0.99
    with pytest.raises(prxl.InputError, match="600 stands apart"):
        prxl.level_chance(scores, 11, 400)


def test_cuts_may_be_numbers_names_or_columns(clean):
    own = STATE.merge(CUTS.rename(columns={"Grade": GRADE}), how="left")
    for roster, cuts in (
        (ONE, OWN_CUTS[::-1]),
        (ONE, dict(zip(LEVELS, OWN_CUTS, strict=True))),
        (ONE, ["Level 1=2000", *map("{}={}".format, LEVELS, OWN_CUTS)]),
        (own, LEVELS),
    ):
        found = report(roster, cut_score=cuts, **COLUMNS).students
        np.testing.assert_allclose(found[CHANCES], clean.loc[roster.index, CHANCES])


def test_a_sentence_in_each_language_and_the_level_that_the_calls_go_by():
    scores = [*range(2300, 2570, 10), 2428, 2428]
    roster = pd.DataFrame({"Score": scores, "Home": ["en"] * 28 + ["es"], "Subject": "Math"})
    options = {"score": "Score", "sem": 24, "cut_score": {"Basic": 2370, "Proficient": 2430}}
    found = report(roster, cut="proficient", below=True, language="Home", **options).students
    level, under = (
        round(100 * found[name].iloc[-1])
        for name in ("Chance of Basic", "Chance under the cut for Proficient")
    )
    assert found["Sentence for parents"].iloc[-2] == (
        "This result is for Math. Your child's score is 2428. That score is classed as Basic. "
        "Allowing for measurement error, its band runs from 2404 to 2452. A range like this misses "
        f"the mark for about 1 in 3 children. The chance that their true level is Basic is about "
        f"{level}%. The chance that their true score is below the cut (2430, where Proficient "
        f"starts) is about {under}%. That is too close to call on this test alone."
    )
    assert "(2430, donde empieza Proficient)" in found["Sentence for parents"].iloc[-1]
    assert (found["Reported level"][0], 50 < under < 56) == ("Below Basic", True)


def test_each_schools_summary_has_its_own_true_shares(tmp_path):
    truth, hits = state_export(2, grades=(3, 4), per_school=150), []
    made = report(
        truth.iloc[:, :-2], tmp_path / "l.xlsx", cut_score=CUTS, by="SchoolName", **MATCHED
    )
    for file in made.files:
        own, rows = truth[truth["SchoolName"] == file.stem[2:]], rows_of(file, "Summary")
        reported = (own["ScaleScoreAchievementLevel"] > 2).sum()
        assert rows[2][0].startswith(
            f"Of 600 results, {reported} scored at or over the cut for Lev"
        )
        for subject, results in own.groupby("Subject"):
            table = rows[[row[0] for row in rows].index(subject) + 1 :][:6]
            for level, (_, count, _, _, low, high, _) in enumerate(table[:4]):
                assert count == (results["ScaleScoreAchievementLevel"] == level + 1).sum()
                hits.append(low - 1e-3 <= (results["true_level"] == level).mean() <= high + 1e-3)
            misplaced = (results["true_level"] + 1 != results["ScaleScoreAchievementLevel"]).sum()
            assert table[5] == ["All", 300, pytest.approx(misplaced, abs=21)]
    assert sum(hits) >= 21


def test_the_share_under_the_cut_is_the_rest_of_that_over_it(tmp_path):
    totals = {}
    for below, name in ((False, "Level 3 or higher"), (True, "Level 2 or lower")):
        report(ONE, path := tmp_path / f"{below}.xlsx", cut_score=OWN_CUTS, below=below, **COLUMNS)
        totals[below] = next(row[1:] for row in rows_of(path, "Summary") if row[0] == name)
    _, share, true, low, high = totals[False]
    under = (ONE["ScaleScore"] < OWN_CUTS[1]).sum()
    assert totals[True] == pytest.approx([under, 1 - share, 1 - true, 1 - high, 1 - low], abs=1e-3)


def test_a_schools_few_students_of_one_grade_count_by_their_chances(tmp_path):
    older = STATE[(STATE["Subject"] == "ELA") & (STATE[GRADE] == 4)]
    roster = pd.concat([ONE.assign(SchoolName="Oak"), older.assign(SchoolName="Elm")])
    top = roster[roster[GRADE] == 4].nlargest(3, "ScaleScore").index
    shares = []
    for name in ("Elm", "Oak"):
        roster.loc[top, "SchoolName"] = name
        made = report(roster, tmp_path / f"{name}.xlsx", cut_score=CUTS, by="SchoolName", **MATCHED)
        rows = rows_of(tmp_path / f"{name}-Oak.xlsx", "Summary")
        shares.append(next(row[3] for row in rows if row[0] == "Level 4"))
    added = made.students.loc[top, "Chance of Level 4"].sum()
    assert shares[1] == pytest.approx((shares[0] * len(ONE) + added) / (len(ONE) + 3), abs=1e-3)


def test_a_grade_with_no_table_of_sems_gets_no_figures():
    sems = pd.DataFrame({"Grade": 3, "Scale Score": [2000, 2900], "SEM": [25, 25]})
    made = report(STATE, cut_score=CUTS, **MATCHED | {"sem": sems})
    assert (made.students["Reported level"].notna() == (STATE[GRADE] == 3)).all()


def test_a_file_in_which_all_have_one_level_gives_no_counts(tmp_path):
    roster = pd.DataFrame({"Score": range(2432, 2488, 4)})
    report(roster, tmp_path / "l.xlsx", score="Score", sem=24, cut_score=OWN_CUTS)
    rows = rows_of(tmp_path / "l.xlsx", "Summary")
    assert "all, or all but one, scored at or over" in rows[2][0]
    assert not any(row[0] in LEVELS for row in rows)


def test_rows_with_no_cut_and_tiny_grades_are_counted():
    roster = pd.concat([ONE, ONE[:3].assign(Subject="Math"), ONE[:7].assign(**{GRADE: 11})])
    made = report(
        roster.drop(columns=roster.filter(like="AchievementLevel").columns),
        cut_score=CUTS,
        **MATCHED,
    )
    assert made.no_figures == {"No table to match": 7, "In a group that cannot be ranked": 3}


def test_a_highest_score_that_its_sem_explains_is_no_code():
    scores = np.random.default_rng(4).normal(420, 25, 200).round()
    roster = pd.DataFrame({"Score": [*scores, 600, 600, 600], "SEM": [9] * 200 + [65] * 3})
    found = report(roster, score="Score", sem="SEM", cut_score=450).students
    assert found["Against the cut"].tolist()[-3:] == ["Likely above"] * 3


def test_the_cut_is_stated_both_ways():
    scores = np.random.default_rng(3).normal(200, 15, 2_000).round()
    ranks = np.clip(np.round(100 * ndtr((scores - 200) / 15)), 1, 99)
    roster, options = pd.DataFrame({"RIT": scores, "PR": ranks}), {"score": "RIT", "sem": 3.3}
    by_score = report(roster, percentile="PR", cut_score=215, **options)
    assert "The cut is a score of 215, about the 84th percentile." in str(by_score)
    assert "a score of about 215" in str(report(roster, percentile="PR", cut=84, **options))
    alone = report(roster, cut_score=215, **options).students["Chance over the cut"]
    assert by_score.students["Chance over the cut"].equals(alone)


@pytest.mark.parametrize(
    ("roster", "options", "cause"),
    [
        (ONE, {"cut": 2430}, "give it as `cut_score`"),
        (ONE, {}, "Give `cut_score`"),
        (ONE, {"cut_score": 95}, "95 is far from the scores"),
        (ONE, {"cut_score": "95th"}, "For a percentile, use `cut`"),
        (ONE, {"cut_score": "2370,2430,2490"}, "one score each time"),
        (ONE, {"cut_score": [2430, 2430]}, "a level twice"),
        (ONE, {"cut_score": OWN_CUTS, "cut": 50}, "one of Level 2, Level 3 and Level 4"),
        (ONE, {"cut_score": 2430, "method": "retest"}, "leave out"),
        (ONE, {"cut_score": 2430, "sem": 0.3}, "another unit"),
        (ONE, {"cut_score": [2400, 2460, 2520]}, "parts the levels elsewhere"),
        (ONE, {"cut_score": 2430, "rel": 0.9}, "and no `rel`"),
        (ONE, {"cut_score": [2430, CUTS]}, "or else one table"),
        (ONE, {"cut_score": list(range(2300, 2600, 10))}, "30 cuts, and the limit is"),
        (ONE, {"cut_score": 2430, "score_range": (2900, 2000)}, "lowest score and the highest"),
        (
            ONE,
            {"cut_score": 2430, "sem": pd.DataFrame({"Score": [0, 60], "SEM": [25, 30]})},
            "give both on one scale",
        ),
        (ONE, {"local_norms": "SchoolName", "below": True}, "`below` needs `cut`"),
        (ONE, {"local_norms": "SchoolName", "method": "true"}, "leave them out"),
        (ONE, {"local_norms": "SchoolName", "group": "norms"}, "each group is its own norms"),
        (STATE, {"cut_score": 2430}, "has both ELA and Math"),
        (STATE, {"cut_score": CUTS}, "add match='Subject'"),
        (STATE, {"cut_score": CUTS[["Subject", "Grade"]], **MATCHED}, "no table of cut scores"),
    ],
)
def test_a_slip_is_refused_with_its_cure(roster, options, cause):
    with pytest.raises(prxl.InputError, match=cause):
        report(roster, **COLUMNS | options)


@pytest.mark.parametrize(
    ("headings", "score", "sem"),
    [
        ("Grade,Overall,CSEM", 1, 2),
        ("Raw Score,Scale Score,Smarter Standard Error Measurement  \N{EN DASH}  SEM", 1, 2),
        (
            "Scale Score - Reading,Scale Score - Overall,Confidence Low Score - Overall,"
            "CSEM - Reading,CSEM - Overall",
            1,
            4,
        ),
    ],
)
def test_the_window_finds_a_state_files_score_and_sem(tmp_path, headings, score, sem):
    names = headings.split(",")
    pd.DataFrame(np.arange(20)[:, None] + np.ones(len(names), int), columns=names).to_csv(
        tmp_path / "state.csv", index=False
    )
    answers = filled("report", tmp_path / "state.csv").answers
    assert (answers["score"], answers["sem"]) == ([[names[score]]], [[names[sem]]])


def test_an_open_state_export_gives_levels_by_school_in_one_run(tmp_path):
    files = [ROOT / f"examples/simulated_state{end}.csv" for end in ("", "_cuts")]
    excel = ExcelWithTab(*(opened_in_excel(each, tmp_path) for each in files)).open_sheets()
    export, cuts = (f"{each.stem}.xlsx, sheet 'Data'" for each in files)
    assert fault(filled("report", export, excel))[0] == "cut_score"
    form = filled("report", export, excel, cut_score=cuts, summarize="SchoolName")
    rows = rows_of(save(form, tmp_path / "levels.xlsx"), "Groups")
    state = pd.read_csv(files[0])
    right = pd.crosstab(
        [state["Subject"], state["SchoolName"]],
        state["ScaleScoreAchievementLevel"],
        normalize="index",
    )
    rows = (row for row in rows if row[0] in right.index.levels[1] and len(row) == 5)
    found = list(map(tuple, rows))
    assert sorted(found) == [
        pytest.approx(row, abs=1e-3) for row in sorted(right.droplevel(0).itertuples())
    ]


def test_the_short_lists_keep_the_level_beside_a_column_of_the_same_name():
    roster = pd.DataFrame({"Score": range(2400, 2460), "Reported level": "last year's"})
    made = report(roster, score="Score", sem=20, cut_score={"Met": 2430})
    listed = next(each for each in made.document().sheets if each.name == "Too close to call")
    levels = {each.name: set(each.cells) for each in listed.columns}["Reported level (prxl)"]
    assert levels == {"Below Met", "Met"}
