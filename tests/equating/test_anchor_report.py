"""`prxl equate --anchor`: each kind of input, the checks, and what is refused."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2_contingency

from prxl import InputError, equate_anchor
from prxl.equating import side_by_side
from prxl.reliability.drift import item_drift
from prxl.workbook import equating_report
from tests.equating.anchored import TwoYears, drift_rates, pass_mark_coverage
from tests.support import ROOT, run_prxl

ITEMS = [ROOT / "examples" / f"simulated_{age}_form_items.csv" for age in ("new", "old")]
NEW, OLD = (
    pd.DataFrame({"Total": marks.sum(axis=1), "Common": marks.iloc[:, :15].sum(axis=1)})
    for marks in (pd.read_csv(path, index_col=0).reset_index(drop=True) for path in ITEMS)
)
TOTALS = {"x": "Total", "y": "Total", "anchor": "Common"}


def advised_match(new=NEW, old=OLD):
    """The X score that matches 42, on the bisector of the chained line and Levine's.

    The lines are Kolen and Brennan's, and the bisector is Holland and Strawderman's mean.
    """
    anchor = old.Common.mean() + (42 - old.Total.mean()) * old.Common.std() / old.Total.std()
    chained = new.Total.mean() + (anchor - new.Common.mean()) * new.Total.std() / new.Common.std()
    synthetic = []
    for own, other in ((new, old), (old, new)):
        (total, shared), (_, common) = np.cov(own.Total, own.Common, ddof=0)
        gamma = total / shared
        gap, wider = other.Common.mean() - own.Common.mean(), other.Common.var(ddof=0) - common
        variance = total + gamma**2 * (wider / 2 + gap**2 / 4)
        synthetic.append((own.Total.mean() + gamma * gap / 2, variance**0.5))
    (x_mean, x_sd), (y_mean, y_sd) = synthetic
    chained_slope = new.Total.std() / new.Common.std() * old.Common.std() / old.Total.std()
    weights = 1 / 2, 1 / (1 + x_sd / y_sd / chained_slope)
    return np.average([chained, x_mean + (42 - y_mean) * x_sd / y_sd], weights=weights)


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Runs a report that compares only two methods, since each has a bootstrap."""
    monkeypatch.setattr(side_by_side, "COMPARED", (("circlearc", "none"), ("frequency", "none")))

    def run(new, old=None, **options):
        options = {"anchor_kind": "internal", "cut": 42, "force": True} | options
        return equating_report(new, tmp_path / "out.csv", y_source=old, **options)

    return run


def test_two_item_files_give_a_pass_mark_of_43(tmp_path):
    options = ["--anchor", "Q1:Q15", "--anchor-kind", "internal", "--cut", "42", "-o", "out.xlsx"]
    done = run_prxl("equate", *ITEMS, *options, cwd=tmp_path)
    assert done.stdout.startswith("The pass mark on form X is 43, to match 42 on form Y.")
    assert f"The exact match is {advised_match():.2f}, and its standard error is" in done.stdout
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames == [
        "Summary",
        "Conversion",
        "Details",
        "Common items",
        "Method",
        "Chart data",
    ]
    assert book["Summary"]["A2"].value == done.stdout.splitlines()[0]
    assert "Form X is 60 items of simulated_new_form" in str(list(book["Summary"].values))
    rows = [[cell for cell in row if cell is not None] for row in book["Details"].values]
    methods = {row[0]: row[1:] for row in rows if len(row) == 5}
    assert len(methods) == 1 + 16
    match, error, mark, passing = methods["Chained-Levine linear (used)"]
    assert (match, mark, passing) == pytest.approx((advised_match(), 43, (NEW.Total >= 43).mean()))
    assert 0.4 < error < 0.8
    curve, (levine, levine_error, *_) = (
        methods["Chained equipercentile, smoothed"][0],
        methods["Levine observed score"],
    )
    bent = levine + curve - methods["Chained linear"][0]
    ends = [(match, error), (curve, error), (bent, max(error, levine_error))]
    low, high = min(at - 1.96 * e for at, e in ends), max(at + 1.96 * e for at, e in ends)
    assert f"likely to be from {low:.1f} to {high:.1f}," in done.stdout
    assert "So the pass mark could be from 42 to 45." in done.stdout
    assert "C2026" not in str([list(sheet.values) for sheet in book])


def test_without_an_anchor_the_same_groups_get_a_warning_first(report):
    plain = {"x": "Total", "y": "Total", "anchor_kind": None}
    unanchored = report(NEW, OLD, **plain, method="linear")
    assert unanchored.equating.cut(42).x_cut == 47
    moved = NEW.Total.mean() - OLD.Total.mean()
    assert str(unanchored).startswith(
        f"Warning: this equating moves the mean by {moved:.1f} points"
    )
    assert "`anchor`" in unanchored.finding
    assert report(OLD + 1, OLD, **plain).finding.startswith("The pass mark on form X is 43,")
    longer = report(2 * OLD, OLD, **plain, x_range=(0, 120), y_range=(0, 60))
    assert longer.finding.startswith("The pass mark on form X is 84,")
    pairs = pd.DataFrame({"B": OLD.Total - 9, "A": OLD.Total})
    paired = report(pairs, x="B", y="A", paired=True, anchor_kind=None)
    assert paired.finding.startswith("The pass mark on form X is 33,")


def counted(table, name):
    return table.value_counts().rename(name)


@pytest.mark.parametrize(
    ("tables", "options"),
    [
        ((NEW, OLD), TOTALS),
        ((NEW, OLD.rename(columns={"Common": "Link"})), TOTALS | {"y_anchor": "Link"}),
        (
            (NEW.join(OLD.add_suffix(" before")),),
            TOTALS | {"y": "Total before", "y_anchor": "Common before"},
        ),
        ((pd.concat([NEW, OLD.rename(columns={"Total": "Old"})]),), TOTALS | {"y": "Old"}),
        ([counted(each, "N").reset_index() for each in (NEW, OLD)], TOTALS | {"count": "N"}),
        (
            (pd.concat([counted(NEW, "New"), counted(OLD, "Old")], axis=1).reset_index(),),
            {"score": "Total", "x": "New", "y": "Old", "anchor": "Common"},
        ),
        (
            (pd.concat([NEW.assign(Year=2026), OLD.assign(Year=2025), OLD.assign(Year=2024)]),),
            TOTALS | {"where": {"Year": 2026}, "y_where": {"year": 2025}},
        ),
        (ITEMS, {"anchor": ["Q1:Q9", "Q11:Q15", "q10"]}),
    ],
)
def test_every_kind_of_input_gives_one_answer(report, tables, options):
    found = report(*tables, **options)
    assert (found.carried.mark, found.carried.match) == pytest.approx((43, advised_match()))
    assert found.students["Students used"] == (150, 150)
    assert "where" in options or list(found.students.values())[1:] == [(0, 0)]


@pytest.mark.parametrize("heading", ["Subject", "Year"])
@pytest.mark.parametrize("is_items", [False, True])
def test_another_test_s_rows_are_not_pooled_on_either_form(report, is_items, heading):
    new, old = map(pd.read_csv, ITEMS) if is_items else (NEW, OLD)
    options = {"anchor": "Q1:Q15"} if is_items else TOTALS
    both = pd.concat([old.assign(**{heading: "Then"}), new.assign(**{heading: "Now"})])
    for tables, cure, value in (((both, old), "where", "now"), ((new, both), "y_where", "then")):
        with pytest.raises(InputError, match=f"both Now and Then under '{heading}'.* {cure}="):
            report(*tables, **options)
        found = report(*tables, **options, **{cure: {heading: value}})
        assert found.carried.match == pytest.approx(advised_match())


def test_an_external_anchor_is_left_out_of_an_item_file_s_total(report):
    old = pd.read_csv(ITEMS[1]).rename(columns=lambda name: name.replace("Q", "Item "))
    names = {"anchor": "Q1:Q15", "y_anchor": "Item 1:Item 15", "anchor_kind": "external"}
    found = report(ITEMS[0], old, **names)
    outside = (each.assign(Total=each.Total - each.Common) for each in (NEW, OLD))
    chain = equate_anchor(*(each[name] for each in outside for name in each), anchor="external")
    assert found.carried.match == pytest.approx(chain.inverse()(42))
    assert found.table["X score"].iloc[-1] == 45


@pytest.mark.parametrize("students", [300, 1000])
def test_an_external_anchor_s_units_move_neither_the_match_nor_its_interval(report, students):
    x, x_anchor, y, y_anchor = TwoYears(24, 8).scores(np.random.default_rng(0), students)
    forms, found = ((x - x_anchor, x_anchor), (y - y_anchor, y_anchor)), []
    for unit in (1, 20):
        tables = (pd.DataFrame({"Total": total, "Common": unit * own}) for total, own in forms)
        made = report(*tables, **TOTALS, anchor_kind="external", cut=10)
        found.append([made.carried.match, *made.interval])
    assert found[1] == pytest.approx(found[0])


def test_codes_and_blanks_are_left_out_and_counted(report):
    extra = pd.DataFrame({"Total": [99, 40, "ABS", 30, None], "Common": [99, 99, "ABS", None, 7]})
    found = report(pd.concat([NEW, extra]), OLD, **TOTALS, missing=99)
    assert found.carried.match == pytest.approx(advised_match())
    assert list(found.students.values()) == [(150, 150), (3, 0), (2, 0)]


def test_the_report_counts_those_set_aside(report):
    found = report(NEW, OLD, **TOTALS, method="frequency")
    lost = (~NEW.Common.isin(OLD.Common)).sum(), (~OLD.Common.isin(NEW.Common)).sum()
    assert found.students["Of those, set aside as unmatched"] == lost
    assert f"set aside {lost[0]} students on X and {lost[1]} on Y" in str(found)


@pytest.mark.parametrize(
    ("students", "ranges", "used"),
    [
        (30, True, "Circle-arc,"),
        (30, False, "Chained linear."),
        (1000, False, "Chained-Levine equi"),
    ],
)
def test_the_method_suits_the_size_of_the_groups(report, students, ranges, used):
    years = TwoYears()
    scores = years.scores(np.random.default_rng(0), students)
    new, old = (pd.DataFrame({"Total": scores[at], "Common": scores[at + 1]}) for at in (0, 2))
    found = report(new, old, **TOTALS, cut=22, **years.ranges if ranges else {})
    assert found.paragraphs["Method"].startswith(used)
    assert ("x_range" in found.paragraphs["Method"]) == (used == "Chained linear.")


def test_the_checks_of_the_groups_and_the_anchor(report):
    gap = (NEW.Common.mean() - OLD.Common.mean()) / np.hypot(
        *(np.std(g.Common) for g in (NEW, OLD))
    )
    x, y = (group.Total.corr(group.Common) for group in (NEW, OLD))
    text = report(NEW, OLD, **TOTALS).paragraphs["Groups"]
    assert f"{gap * 2**0.5:.2f} standard deviations stronger" in text
    assert f"{x:.2f} with the total on X, and {y:.2f} on Y" in text
    caution = report(*ITEMS, anchor="Q1:Q3").paragraphs["Caution"]
    assert "correlates under 0.7" in caution
    assert "has 5% of a form's points" in caution


def test_a_mark_below_every_score_seen_is_not_guessed(report):
    strong = NEW[NEW.Total >= 45]
    found = report(strong, OLD, **TOTALS, cut=25)
    assert np.isnan(found.carried.mark)
    assert "`x_range`" in found.finding
    declared = report(strong, OLD, **TOTALS, cut=25, x_range=(0, 60)).carried
    assert declared.mark == np.ceil(declared.match)
    plain = report(strong, OLD, x="Total", y="Total", anchor_kind=None, method="mean", cut=25)
    assert "no pass mark unless `x_range`" in plain.finding
    beyond = report(
        OLD.assign(Total=OLD.Total + 9), OLD, **TOTALS, x_range=(0, 69), y_range=(0, 70), cut=65
    )
    assert beyond.finding.startswith("There is no pass mark: no score on form X matches 65")


def test_a_leaked_item_is_flagged_and_kept(report):
    new = pd.read_csv(ITEMS[0])
    hardest = new.iloc[:, 1:16].mean().idxmin()
    new.loc[:120, hardest] = 1
    found = report(new, ITEMS[1], anchor="Q1:Q15")
    flags = dict(zip(found.common_items["Common item"], found.common_items["Flag"], strict=True))
    assert [name for name in flags if flags[name]] == [hardest]
    groups = pd.DataFrame(
        {"Total": new.iloc[:, 1:].sum(axis=1), "Common": new.iloc[:, 1:16].sum(axis=1)}
    )
    assert found.carried.match == pytest.approx(advised_match(groups))
    old = OLD.assign(Common=OLD.Common - pd.read_csv(ITEMS[1])[hardest])
    without = advised_match(groups.assign(Common=groups.Common - new[hardest]), old)
    assert f"{hardest} (easier on X)" in found.paragraphs["Caution"]
    assert f"would then be {without:.2f}" in found.paragraphs["Caution"]


def test_mantel_s_z_is_a_chi_square_where_every_student_has_one_score():
    x, y = np.eye(4).repeat([30, 10, 20, 20], axis=0), np.eye(4).repeat([20, 15, 20, 15], axis=0)
    drift = item_drift(x, y, np.ones(4))
    chi_square = chi2_contingency([[30, 50], [20, 50]], correction=False).statistic
    assert drift.z[0] ** 2 == pytest.approx(chi_square * 149 / 150)
    assert_allclose(drift.shift, x.mean(axis=0) - y.mean(axis=0))


def test_drift_is_seldom_flagged_falsely_and_is_found_in_large_groups():
    assert drift_rates(150, 0, runs=100)[1] <= 0.1
    hits, false_alarms = drift_rates(1500, 0.6, runs=15)
    assert hits == 1
    assert false_alarms <= 0.15


def test_the_interval_holds_the_true_match_where_a_standard_error_would_not():
    plain, held, _ = pass_mark_coverage(500, "chainedlinear", "none", runs=30, resamples=100)
    assert plain < 0.6
    assert held >= 0.85


DOUBLED = pd.read_csv(ITEMS[0]).eval("Q3 = 2 * Q3")
WITH_POINTS = pd.read_csv(ITEMS[1])
WITH_POINTS.loc[150] = ["Max points", *[1] * 60]
BAD_ROW = pd.concat([NEW[:3], pd.DataFrame({"Total": [9], "Common": [12]}), NEW[3:]])


@pytest.mark.parametrize(
    ("tables", "options", "words"),
    [
        ((BAD_ROW, OLD), TOTALS, "row 4, column 'Total' is 9, less than its anchor score of 12"),
        ((NEW, OLD), TOTALS | {"anchor_kind": None}, "Add anchor_kind='internal' if"),
        ((NEW, OLD), TOTALS | {"anchor": "Total"}, "need a column each"),
        ((NEW, OLD), TOTALS | {"anchor": ["Common", "Total"]}, "is one column"),
        ((NEW, OLD), TOTALS | {"anchor": ()}, "`anchor_kind` needs `anchor`"),
        ((NEW, OLD), TOTALS | {"method": "linear"}, "chainedlinear, chained"),
        ((NEW, OLD), TOTALS | {"paired": True}, "no use with"),
        ((NEW, OLD), TOTALS | {"key": "ABC"}, "is for item files"),
        ((NEW, OLD), TOTALS | {"missing": 9}, "could be a real score"),
        ((NEW, OLD), TOTALS | {"cut": 70}, "The cut is 70, but form Y has scores from"),
        ((NEW, OLD), TOTALS | {"y": None}, "Name each form's column"),
        ((NEW, OLD), TOTALS | {"anchor": (), "anchor_kind": None, "method": "tucker"}, "needs `a"),
        ((NEW,), TOTALS, "both name the column"),
        ((NEW.assign(Old=OLD.Total),), TOTALS | {"y": "Old"}, "row 1 has a total on both forms"),
        ([counted(each, "Count").reset_index() for each in (NEW, OLD)], TOTALS, "count='Count'"),
        *(
            ([counted(each, name).reset_index() for each in (NEW, OLD)], TOTALS, f"count='{name}'")
            for name in ("Candidates", "How many")
        ),
        ((NEW.assign(Common=NEW.Common * 5), OLD), TOTALS | {"anchor_kind": "external"}, "average"),
        ((ITEMS[0], str(ITEMS[0])), {"anchor": "Q1:Q15"}, "Give form Y's item file"),
        ((ITEMS[0], NEW), {"anchor": "Q1:Q15"}, "no column 'Q1'"),
        ((DOUBLED, WITH_POINTS), {"anchor": "Q1:Q15"}, "'Q3' is worth 1 in .*, but 2 in"),
        (
            (pd.read_csv(ITEMS[0]).sort_index(axis=1), ITEMS[1]),
            {"anchor": "Q1:Q15"},
            "'Q2' lies out",
        ),
        (ITEMS[:1], {"anchor": "Q1:Q15"}, "Give form Y's item file"),
        (ITEMS, {"anchor": "Q1:Q60"}, "Every item"),
        (ITEMS, {"anchor": "Q15:Q1"}, "anchor='Q15:Q1' runs backwards"),
        (ITEMS, {"anchor": "Q1:Q99"}, "no column 'Q99'"),
        (ITEMS, {"anchor": "Candidate"}, "not one of its items"),
        (ITEMS, {"anchor": "Q1:Q15", "y_anchor": "Q1:Q14"}, "names 15 items but"),
        (ITEMS, {"anchor": "Q1:Q15", "x_range": (0, 50)}, "off the scale from 0 to 50"),
    ],
)
def test_what_is_refused(report, tmp_path, tables, options, words):
    with pytest.raises(InputError, match=words):
        report(*tables, **options)
    assert not list(tmp_path.iterdir())
