"""A bank and a pass mark in the item report, and IRT among the equating methods."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import prxl
from prxl.workbook import equating_report, items_report
from tests.irt import simulated
from tests.irt.tables import read
from tests.support import run_prxl
from tests.window import forms
from tests.window.model import ExcelWithTab

OLD_CUT = 19


class Years:
    """A bank of 40, of which 30 were last year's form. This year has 12 of those, 18 new items,
    and two blocks of pretest items."""

    def __init__(self, slopes=0.0, steps=1, candidates=400):
        rng = np.random.default_rng(29)
        self.bank = simulated.items(rng, 40, "A", slopes=slopes, steps=steps)
        self.bank["Form"] = ["2025, 2026"] * 12 + ["2026"] * 18 + ["2025"] * 10
        own = simulated.items(rng, 18, "B", mean=0.5, slopes=slopes, steps=steps)
        self.old, self.pretest = self.bank[:30], simulated.items(rng, 6, "P", slopes=slopes)
        self.new = pd.concat([self.bank[:12], own], ignore_index=True)
        every = pd.concat([self.new, self.pretest], ignore_index=True)
        self.answers = simulated.answers(rng, every, rng.normal(0.3, 1.1, candidates)).astype(float)
        self.answers.iloc[::2, -3:] = self.answers.iloc[1::2, -6:-3] = np.nan
        self.last_year = simulated.answers(rng, self.old, rng.normal(0.7, 1, candidates))
        self.cut = OLD_CUT * steps
        self.match = simulated.true_match(self.new, self.old, self.cut)

    def report(self, output=None, **changes):
        asked = {"bank": self.bank, "old_form": "Form=2026", "old_cut": self.cut, "unscored": "P*"}
        return items_report(self.answers, output, **asked | changes)

    def equating(self, **changes):
        asked = {"anchor": "same", "anchor_kind": "internal", "cut": self.cut, "method": "rasch"}
        scored = self.answers[self.new["Item"]]
        return equating_report(scored, y_source=self.last_year, **asked | changes)


@pytest.fixture
def years():
    return Years()


@pytest.mark.parametrize(("slopes", "steps"), [(0, 1), (0, 2), (0.3, 1), (0.3, 2)])
def test_a_bank_carries_last_years_pass_mark_and_gains_the_new_items(tmp_path, slopes, steps):
    years = Years(slopes, steps, 1_000)
    made = years.report(tmp_path / "items.csv", d=1 if slopes else None)
    carried = made.findings.irt.carried
    assert abs(carried.match - years.match) < 3 * carried.error < 1
    assert f"The pass mark on this form is {np.ceil(carried.match):g}, to match" in str(made)
    passes = made.students["Total"] >= carried.match
    assert (made.students["Result"] == "Pass").equals(passes)
    rows = pd.read_csv(tmp_path / "items+bank.csv")
    truth = pd.concat([years.new[12:], years.pretest])
    assert list(rows) == list(years.bank)
    assert rows["Item"].tolist() == truth["Item"].tolist()
    assert np.median(abs(rows["b1"].to_numpy() - truth["b1"].to_numpy())) < 0.1
    # Next year's bank has every item of this form, so the mark needs no answers.
    bank = pd.concat([years.bank, rows]).set_index("Item")
    back = prxl.equate_irt(years.cut, years.old, bank.loc[years.new["Item"]], link="none", d=1)
    assert back == pytest.approx(carried.match, abs=0.002)


def test_the_window_gives_the_commands_pass_mark_and_leaves_the_bank_alone(tmp_path, years):
    answers, bank = tmp_path / "answers.csv", tmp_path / "bank.xlsx"
    years.answers.to_csv(answers, index=False)
    years.bank.to_excel(bank, index=False, startrow=2)
    before = bank.read_bytes()
    typed = {"bank": bank, "old_form": "Form=2026", "old_cut": OLD_CUT, "unscored": "P*"}
    saved = forms.save(forms.filled("items", answers, **typed), tmp_path / "window.xlsx")
    flags = [
        part for name, value in typed.items() for part in (f"--{name}".replace("_", "-"), value)
    ]
    done = run_prxl("items", answers, *flags, "-o", tmp_path / "command.xlsx")
    book = openpyxl.load_workbook(saved)
    assert book["Summary"]["A2"].value in done.stdout
    assert f"pass mark on this form is {np.ceil(years.match):g}," in done.stdout
    assert {"Item map", "IRT items", "Raw to theta", "New bank rows"} < set(book.sheetnames)
    assert len(book["Item map"]._charts) == 2
    assert run_prxl("items", answers, *flags, "-o", bank, "--force").returncode
    assert bank.read_bytes() == before


def test_a_boards_file_has_the_pass_mark_but_no_parameters(tmp_path, years):
    years.report(board=tmp_path / "board.xlsx")
    book = openpyxl.load_workbook(tmp_path / "board.xlsx")
    assert "pass mark on this form" in book["Summary"]["A2"].value
    assert not {"Item map", "IRT items", "New bank rows"} & set(book.sheetnames)


def test_a_leaked_anchor_is_flagged_and_the_advice_gives_the_mark_that_it_promised():
    years = Years(candidates=1_500)
    years.bank = years.bank.assign(b1=years.bank["b1"] + 1.5 * (years.bank["Item"] == "A3"))
    asked = {"old_form": None, "old_cut": None, "theta_cut": 0.5}
    held, freed = years.report(**asked), years.report(**asked, free="a3")
    assert "drift shows in A3 (1." in str(held)
    assert "add free='A3'" in str(held)
    truth, carried = simulated.expected_total(years.new, 0.5), freed.findings.irt.carried
    assert held.findings.irt.freed == carried
    assert (
        abs(carried.match - truth)
        < 3 * carried.error
        < abs(held.findings.irt.carried.match - truth)
    )
    assert "A3" not in freed.document().beside["bank"].own[0].cells


def test_anchors_are_freed_by_a_list_a_span_or_a_pattern(years):
    for free in "a1, A10:A12", "A1*":
        is_held = years.report(free=free).findings.irt.calibration.is_held
        assert np.flatnonzero(is_held).tolist() == [*range(1, 9)]


def test_a_filtered_bank_counts_whole_in_a_file_and_on_an_open_sheet(tmp_path):
    years = Years(candidates=40)
    path, right = tmp_path / "bank.xlsx", years.report().findings.irt.carried.match
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        years.answers.to_excel(writer, sheet_name="Answers", index=False)
        years.bank.to_excel(writer, sheet_name="Bank", index=False)
        writer.sheets["Bank"].row_dimensions[20].hidden = True
    asked = {"bank": path, "bank_sheet": "Bank", "hidden_rows": "skip"}
    assert years.report(**asked).findings.irt.carried.match == pytest.approx(right)
    with pytest.raises(prxl.InputError, match="hides some rows"):
        years.report(**asked, old_form="all")
    answers, bank = (f"bank.xlsx, sheet '{name}'" for name in ("Answers", "Bank"))
    typed = {"bank": bank, "old_form": "Form=2026", "old_cut": OLD_CUT, "unscored": "P*"}
    form = forms.filled("items", answers, ExcelWithTab(path).open_sheets(), **typed)
    assert forms.run(form).findings.irt.carried.match == pytest.approx(right)


def test_no_row_drops_out_of_the_old_form_unseen(years):
    right = years.report()
    assert "check that the bank marks" not in str(right)
    for listed in "2025 & 2026", "2025 and 2026":
        years.bank.loc[0, "Form"] = listed
        assert years.report().findings.irt.carried == right.findings.irt.carried
    for unclear in "2025-2026", 2025.2026:
        years.bank["Form"] = [unclear, *years.bank["Form"][1:]]
        with pytest.raises(prxl.InputError, match="may or may not be on the form 2026"):
            years.report()
    years.bank.loc[0, "Form"] = None
    assert "That was out of 29, by the bank, and this is out of 30" in str(years.report())


def test_a_scored_item_with_no_parameters_has_a_row_which_stops_next_years_old_mark(
    tmp_path, years
):
    years.answers["B1"] = 1
    made = years.report(tmp_path / "items.csv")
    rows = pd.read_csv(tmp_path / "items+bank.csv")
    assert rows["b1"].isna().tolist() == [True] + [False] * 23
    bank = pd.concat([years.bank, rows])
    bank["Form"] = 2027 * bank["Item"].isin(years.new["Item"])
    with pytest.raises(prxl.InputError, match=r"'B1' has no difficulty.*theta_cut"):
        years.report(bank=bank, old_form="Form=2027")
    assert f"give theta_cut={simulated.ability_of(years.old, OLD_CUT):.3f}," in str(made)
    again = years.report(
        bank=bank, old_form=None, old_cut=None, theta_cut=made.findings.irt.carried.theta
    )
    assert not again.document().beside


def test_steps_pasted_under_a_bank_of_single_difficulties_keep_their_meaning(tmp_path):
    years, path = Years(steps=2), tmp_path / "bank.csv"
    anchors = years.pretest.drop(columns="a").rename(columns={"b1": "b"})
    asked = {"old_form": None, "old_cut": None, "theta_cut": 0.5, "bank": anchors}
    first = years.report(tmp_path / "items.csv", **asked).findings.irt.carried
    header, *rows = (tmp_path / "items+bank.csv").read_text("utf-8-sig").splitlines()
    assert header == "Item,b,b1,b2"
    lines = [*anchors.assign(b1="", b2="").to_csv(index=False, header=False).splitlines(), *rows]
    path.write_text("\n".join([header, *lines]))
    again = years.report(**asked | {"bank": path}).findings.irt.carried
    assert again.match == pytest.approx(first.match, abs=0.002)
    path.write_text("\n".join(["Item,b,,", *lines]))
    with pytest.raises(prxl.InputError, match="under no heading"):
        years.report(**asked | {"bank": path})


def test_stated_points_hold_for_anchors_and_pretest_items():
    years = Years(steps=2)
    assert "P1" not in years.report(max_points=2).document().beside["bank"].own[0].cells
    with pytest.raises(prxl.InputError, match="'A1' is worth 3 here, but 2 in the bank"):
        years.report(max_points=[3] + [2] * 29)


def test_a_scale_tables_own_pass_mark_must_be_the_banks(tmp_path, years):
    scale, path = pd.DataFrame({"Raw": range(31), "Scale": range(31)}), tmp_path / "scale.csv"
    totals = {
        "New": years.answers[years.new["Item"]].sum(axis=1),
        "Old": years.last_year.sum(axis=1),
    }
    asked = {"x": "New", "y": "Old", "x_range": (0, 30), "y_range": (0, 30), "method": "linear"}
    equating_report(pd.DataFrame(totals), path, **asked, scale_table=scale, cut=12)
    with pytest.raises(prxl.InputError, match=r"The bank gives a pass mark of \d+, but the scale"):
        years.report(scale_table=path)


def test_a_page_gives_no_theta_that_would_tell_a_few_candidates_mean(tmp_path, years):
    items_report(years.last_year[:6], model="rasch", cut=15, board=tmp_path / "board.xlsx")
    page = openpyxl.load_workbook(tmp_path / "board.xlsx")["Summary"]
    assert "Rasch" in str([*page.values])
    assert "theta" not in str([*page.values])


def test_a_miskeyed_pretest_item_stays_out_of_the_bank(years):
    years.answers["P2"] = 1 - years.answers["P2"]
    assert {"P1", "P2"} & {*years.report().document().beside["bank"].own[0].cells} == {"P1"}


def test_a_pretest_item_that_few_took_stays_out_of_a_winsteps_users_bank():
    years = Years(candidates=50)
    bank = years.bank.drop(columns="a").assign(MODEL="R", DISCRIM=1.2)
    rows = years.report(bank=bank).document().beside["bank"].own
    assert [*rows[0].cells] == years.new["Item"][12:].tolist()


@pytest.mark.parametrize("share", [0.05, 0.15])
def test_a_small_versions_candidates_are_not_wrong_on_the_other_versions_pretest(tmp_path, share):
    years, rng = Years(candidates=2_000), np.random.default_rng(1)
    every = pd.concat([years.new, years.pretest], ignore_index=True)
    years.answers = simulated.answers(rng, every, rng.normal(0.3, 1, 2_000)).astype(float)
    lacking = round(2_000 * share)
    years.answers.iloc[:lacking, -6:-3] = years.answers.iloc[lacking:, -3:] = np.nan
    # A skipped answer is still wrong.
    years.answers.iloc[-40:, -6] = np.nan
    fit = years.report().findings.irt.calibration
    assert fit.takers[-6:].tolist() == [2_000 - lacking] * 3 + [lacking] * 3
    assert fit.items.locations[-5:-3] == pytest.approx(years.pretest["b1"][1:3], abs=0.15)


def test_the_map_leaves_off_an_item_that_has_no_parameters(years):
    years.last_year["A3"] = 1 - years.last_year["A3"]
    sheets = items_report(years.last_year, model="2pl").document().sheets
    page = next(each for each in sheets if each.name == "Item map")
    names = {name for row in page.blocks[-1].rows for name in row[0][0].split(", ")}
    assert {*years.old["Item"]} - names == {"A3"}


def test_the_model_alone_gives_mirts_items_and_each_candidates_theta():
    made = items_report(read("rasch", "data"), model="Rasch", cut=12)
    rows, thetas = made.document().beside["bank"].own, read("rasch", "table")["theta_tcc"]
    assert [each.name for each in rows] == ["Item", "Model", "b1"]
    assert [*rows[2].cells] == pytest.approx(read("rasch", "items")["b_tam"], abs=1e-4)
    assert [*made.students["Theta"]] == pytest.approx([*thetas[made.students["Total"]]], abs=1e-3)
    assert f"A total of 12 is expected at a theta of {thetas[12]:.3f}." in str(made)


def test_a_new_2pl_bank_states_its_own_d():
    rows = items_report(read("twopl", "data"), model="2pl").document().beside["bank"].own
    assert [each.name for each in rows] == ["Item", "Model", "a", "b1", "D"]
    assert {*rows[-1].cells} == {1}


@pytest.mark.parametrize("marks", [["x"] * 30, range(30, 0, -1), [True] * 30])
def test_a_column_may_mark_last_years_items(years, marks):
    right = years.report().findings.irt.carried
    years.bank["Last year"] = [*marks, *[None, 0] * 5]
    assert years.report(old_form="last year").findings.irt.carried == right


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"old_form": "Form"}, "say which is last year's form"),
        ({"old_form": "Form=2019"}, "No row of"),
        ({"old_form": "Year=2026"}, "has no column 'Year'"),
        ({"old_form": None}, "`old_cut` needs `old_form`"),
        ({"bank": None}, "needs `bank`"),
        ({"cut": 20}, "each set the pass mark"),
        ({"old_cut": 30}, "must be a total between 0 and 30"),
        ({"old_cut": 0.7}, "must be a total"),
        ({"old_form": None, "old_cut": None, "theta_cut": 19}, "beyond what this form measures"),
        ({"free": "B1"}, "not both in the bank and on this form"),
        ({"free": "A*"}, "names every anchor"),
    ],
)
def test_a_pass_mark_that_cannot_be_carried_says_why(years, changes, cause):
    with pytest.raises(prxl.InputError, match=cause):
        years.report(**changes)


def test_a_2pl_on_too_few_candidates_is_refused_with_the_number_needed():
    years = Years(candidates=120)
    for ask in (lambda: years.report(model="2pl"), lambda: years.equating(method="irttrue")):
        with pytest.raises(prxl.InputError, match=r"needs 300 candidates .* there are 120"):
            ask()


def test_right_or_wrong_items_that_are_worth_several_points_are_refused(years):
    with pytest.raises(prxl.InputError, match="score right-or-wrong items as 1 or 0"):
        items_report(2 * years.last_year, model="rasch")


@pytest.mark.parametrize("method", ["rasch", "irttrue", "irtobserved"])
def test_each_irt_method_finds_the_true_mark_and_stands_beside_the_others(method):
    years = Years(slopes=0.3 * (method != "rasch"))
    scale = pd.DataFrame({"Raw": range(31), "Scale": range(100, 410, 10)})
    made = years.equating(method=method, scale_table=scale)
    assert abs(made.carried.match - years.match) < 3 * made.carried.error < 1
    rows = {row.method: row for row in made.methods}
    assert rows[method] == made.carried
    assert rows["irttrue"].error == pytest.approx(rows["chainedlinear"].error, rel=0.4)
    at_mark = made.table.set_index("X score").loc[made.carried.mark]
    assert at_mark["Unrounded scale score"] == pytest.approx(100 + 10 * at_mark["Y equivalent"])
    assert made.equating.inverse()(made.equating(17)) == pytest.approx(17)


def test_named_anchors_that_are_other_items_on_the_old_form_are_refused(years):
    with pytest.raises(prxl.InputError, match="not alike in difficulty"):
        years.equating(anchor="A1:A12", y_anchor="A13:A24")


def test_an_anchor_of_which_half_has_leaked_is_refused_with_those_items():
    random, difficulties = np.random.default_rng(0), np.tile(np.linspace(-1, 1, 5), 4)
    x, y = (
        pd.DataFrame(random.logistic(random.normal(size=(1_000, 1)), 1, (1_000, 20)) > own)
        for own in (difficulties - 2 * np.isin(range(20), range(5, 10)), difficulties)
    )
    x, y = (each.astype(int).add_prefix("Q") for each in (x, y))
    with pytest.raises(prxl.InputError, match=r"forms: Q[5-9], Q[5-9], Q[5-9].* far easier on X"):
        equating_report(x, y_source=y, anchor="Q0:Q9", anchor_kind="internal")


def test_one_pattern_pairs_the_same_anchors_wherever_each_form_has_them(years):
    old = years.last_year.rename(columns={f"A{n}": f"C{n}" for n in range(13, 31)})
    years.last_year = old
    right = years.equating().carried.match
    years.last_year = old[["A2", "A1", *old.columns[2:]]]
    made = years.equating(anchor="A*", y_anchor="A*")
    assert made.carried.match == pytest.approx(right)
    assert made.common_items["Common item"] == years.new["Item"][:12].tolist()


def test_pretest_items_that_both_years_have_are_not_counted_in_the_old_total_unasked(years):
    asked = {"anchor": "same", "anchor_kind": "internal", "cut": years.cut, "method": "rasch"}
    right = years.equating().carried.match
    old = years.last_year.join(years.answers.filter(like="P").fillna(1))

    def match(**changes):
        return equating_report(years.answers, y_source=old, **asked | changes).carried.match

    with pytest.raises(prxl.InputError, match="add y_unscored='P1,P2,P3,P4,P5,P6'"):
        match(unscored="P*")
    with pytest.raises(prxl.InputError, match=r"Y has P4, P5.* add y_unscored='P1,P2,P3,P4,"):
        match(unscored="P*", y_unscored="P1:P3")
    with pytest.raises(prxl.InputError, match="add y_unscored='P1,P2'"):
        equating_report(years.answers, y_source=old.iloc[:, :-4], unscored="P1:P6", **asked)
    assert match(unscored="P*", y_unscored="P*") == pytest.approx(right)
    assert match(unscored="P*", y_items="A*") == pytest.approx(right)
    # One item that is struck from X still counts on Y.
    new = years.answers[years.new["Item"]]
    made = equating_report(new, y_source=years.last_year, unscored="A1", **asked)
    truth = simulated.true_match(years.new[1:], years.old, years.cut)
    assert abs(made.carried.match - truth) < 3 * made.carried.error


def test_a_row_for_each_answer_or_a_column_for_each_candidate_gives_the_same_mark(tmp_path, years):
    right = years.report().findings.irt.carried.match
    wide = years.answers.rename(index="S{}".format).rename_axis("ID")
    long = wide.reset_index().melt("ID", var_name="Item", value_name="Score").dropna()
    wide.T.rename_axis("Item").to_csv(tmp_path / "across.csv")
    for answers, shape in [
        (long.sample(frac=1, random_state=0), {"long": ("Item", "Score")}),
        (tmp_path / "across.csv", {"across": True}),
    ]:
        years.answers = answers
        assert years.report(**shape).findings.irt.carried.match == pytest.approx(right)


def test_an_external_anchor_links_but_does_not_count(years):
    made = years.equating(anchor_kind="external", cut=11)
    truth = simulated.true_match(years.new[12:], years.old[12:], 11)
    assert abs(made.carried.match - truth) < 3 * made.carried.error < 1
    assert made.table["Y equivalent"].iloc[[0, -1]].tolist() == [0, 18]


def test_an_item_that_everyone_got_right_adds_its_point(years):
    before = years.equating(method=None).methods[-1]
    years.answers["B0"] = 1
    years.new = pd.concat([years.new, pd.DataFrame({"Item": ["B0"]})])
    made = years.equating()
    assert before.method == "rasch"
    assert made.carried.match == pytest.approx(before.match + 1, abs=1e-4)
    assert "taken never to occur, on B0" in made.paragraphs["Method"]


def test_the_one_step_bootstrap_agrees_with_refitting_each_resample():
    rng = np.random.default_rng(0)
    answers = simulated.answers(
        rng, simulated.items(rng, 30), rng.gamma(4, 0.5, 300) - 2
    ).to_numpy()
    quick = [each.totals(0.5) for each in prxl.irt_items(answers).resampled(1_000, rng)]
    drawn = (answers[rng.integers(300, size=300)] for _ in range(100))
    slow = [prxl.irt_items(each).items.totals(0.5) for each in drawn]
    assert np.std(quick) == pytest.approx(np.std(slow), rel=0.15)
    # Forty times the candidates are more than are resampled.
    many = prxl.irt_items(answers.repeat(40, axis=0)).resampled(400, rng)
    errors = np.std([each.totals(0.5) for each in many]), np.std(slow) / np.sqrt(40)
    assert errors[0] == pytest.approx(errors[1], rel=0.2)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"smoothing": "loglinear"}, "has no use with"), ({"x": "A1", "y": "A1"}, "tables of items")],
)
def test_an_irt_method_refuses_what_it_cannot_use(years, changes, cause):
    with pytest.raises(prxl.InputError, match=cause):
        years.equating(**changes)
