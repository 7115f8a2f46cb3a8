"""`compare`: the right gaps, in the right direction, and none that gives a small group away."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import ndtr

from prxl import InputError
from prxl.accuracy.group_differences import group_gap
from prxl.output.document import Charts, Text
from prxl.workbook import report
from tests.groups.test_group_gap import RIGHT, STUDENTS, A

OPTIONS = {"percentile": "PR", "rel": 0.95, "cut": 60}
ROSTERS = 15


def ends(row):
    return row.gap, row.low, row.high


def years(*terms, column="Year"):
    """The same students twice, with the later term first in the file."""
    later, earlier = (pd.DataFrame({"ID": A.id, "PR": A[c]}) for c in ("next_year", "percentile"))
    return pd.concat([later.assign(**{column: terms[1]}), earlier.assign(**{column: terms[0]})])


def test_two_groups_have_the_reference_gap():
    made = report(STUDENTS.rename(columns={"percentile": "PR"}), compare="group", **OPTIONS)
    assert [(row.first, row.second) for row in made.gaps] == [("Group A", "Group B")] * 2
    assert np.array(list(map(ends, made.gaps))) == pytest.approx(RIGHT.iloc[:2, -3:], abs=2e-6)


@pytest.mark.parametrize(
    ("column", "terms"),
    [
        ("Year", (2026, 2027)),
        ("Sitting", ("2025-26", "2026-27")),
        ("TermName", ("Winter 2026-2027", "Spring 2026-2027")),
        ("Term", ("Spring 2026", "Fall 2026")),
        ("Term", ("Fall", "Spring")),
        ("Sitting", ("Given 9/15/2026", "Given 5/14/2027")),
    ],
)
def test_the_same_students_are_paired_and_the_later_term_comes_first(column, terms):
    made = report(years(*terms, column=column), compare=column, **OPTIONS)
    assert made.gaps[0].first.endswith(str(terms[1]))
    assert np.array(list(map(ends, made.gaps))) == pytest.approx(RIGHT.iloc[2:, -3:], abs=2e-6)


def test_years_that_share_half_their_students_hold_the_true_gap_in_a_narrower_interval():
    rng, classes = np.random.default_rng(1), 200
    z = rng.multivariate_normal([0, 0], [[0.6, 0.5], [0.5, 0.6]], (classes, 60))
    ids = np.arange(classes * 60).reshape(classes, 60)
    roster = pd.concat(
        pd.DataFrame({"ID": ids[:, own].ravel(), "PR": 100 * ndtr(z[:, own, at]).ravel()}).assign(
            Year=2026 + at, Class=lambda frame: frame.ID // 60
        )
        for at, own in enumerate((slice(40), slice(20, 60)))
    )
    _, *gaps = report(roster, percentile="PR", rel=0.95, summarize="Class", compare="Year").gaps
    assert np.mean([row.low < 0 < row.high for row in gaps]) == pytest.approx(0.95, abs=0.035)
    assert sum(row.is_established for row in gaps) == 0
    apart = group_gap(ndtr(z[0, 20:, 1]), ndtr(z[0, :40, 0]))
    assert gaps[0].high - gaps[0].low < 0.85 * (apart.high - apart.low)


def test_several_groups_go_against_the_largest_and_subjects_stay_apart(tmp_path):
    rng = np.random.default_rng(2)
    roster = pd.DataFrame({"Kind": ["Aa", "Bb", "Bb", "Cc"] * 80, "PR": rng.integers(2, 98, 320)})
    roster = roster.assign(School=np.repeat(["North", "South"] * 2, 80))
    roster = roster.assign(Subject=np.repeat(["Art", "Math"], 160))
    made = report(roster, tmp_path / "out.csv", summarize="School", compare="Kind", **OPTIONS)
    assert len(made.gaps) == len(pd.read_csv(tmp_path / "out+gaps.csv")) == 2 * 3 * 2 * 2
    for row in made.gaps:
        own = roster[(roster.Subject == row.topic) & roster.School.str.contains(row.group)]
        first, second = (own.PR[own.Kind == kind] / 100 for kind in (row.first, "Bb"))
        cut = 0.6 if row.measure == "share" else None
        assert ends(row) == pytest.approx(group_gap(first, second, cut))


@pytest.mark.parametrize("odd", [None, "Rare"])
def test_a_few_students_in_no_group_cost_no_gap_and_are_not_given_away(odd):
    kinds = [odd, *["Aa", "Aa", "Bb"] * 60, odd]
    roster = pd.DataFrame({"Kind": kinds, "School": np.repeat(["North", "South"], 91)})
    roster["PR"] = np.random.default_rng(3).integers(2, 98, 182)
    gaps = report(roster, summarize="School", compare="Kind", **OPTIONS).gaps
    assert [(row.second, row.second_size) for row in gaps] == 2 * [
        ("Aa and others", size) for size in (122, 61, 61)
    ]
    first, second = (roster.PR[(roster.Kind == "Bb") == own] / 100 for own in (True, False))
    assert ends(gaps[0]) == pytest.approx(group_gap(first, second))


def test_every_subject_takes_its_gap_in_the_same_direction():
    kinds = ["Aa"] * 30 + ["Bb"] * 20 + ["Aa"] * 20 + ["Bb"] * 22
    roster = pd.DataFrame({"Kind": kinds, "Subject": ["Art"] * 50 + ["Math"] * 42})
    gaps = report(roster.assign(PR=[30, 80] * 46), compare="Kind", **OPTIONS).gaps
    assert [row.first for row in gaps] == ["Bb"] * 4


@pytest.mark.parametrize(("column", "said"), [("id", "tells students apart"), ("One", "2 to 20")])
def test_a_column_that_makes_no_groups_is_refused(column, said):
    with pytest.raises(InputError, match=said):
        report(STUDENTS.assign(One="All", PR=50), compare=column, **OPTIONS)


def blocks(made, kind, sheet="Gaps", part=()):
    page = next(each for each in made.document(part).sheets if each.name == sheet)
    return [block for block in page.blocks if isinstance(block, kind)]


def findings(made, sheet="Gaps"):
    return [block.text for block in blocks(made, Text, sheet) if block.style == "finding"]


def of_kinds(column="Kind", **ranks):
    rows = [(kind, rank) for kind, own in ranks.items() for rank in own]
    return pd.DataFrame(rows, columns=[column, "PR"])


def test_a_gap_in_the_share_alone_is_a_finding_that_names_the_share():
    made = report(
        of_kinds(Aa=[45, 55] * 50 + [70] * 9, Bb=[30, 70] * 50), compare="Kind", **OPTIONS
    )
    in_rank, in_share = findings(made)
    assert "could be chance" in in_rank
    assert "the share reported at or over the 60th percentile" in in_share
    assert "Bb is 42 percentage points above Aa. That gap is established." in in_share


def test_groups_that_go_by_the_share_under_a_cut_say_so():
    roster = of_kinds(Aa=[10] * 40 + [30] * 10, Bb=[10] * 10 + [30] * 40)
    made = report(roster, score="PR", sem=3, cut_score=20, below=True, summarize="Kind")
    assert re.search(
        r"share reported under.*\n.*Aa \(80%\) is above Bb", findings(made, "Groups")[0]
    )


def test_the_widest_gap_is_shown_and_is_the_same_whether_a_side_has_one_student_over_or_none():
    one, none = (
        report(
            of_kinds(Aa=[80] * (60 - n) + [30] * (140 + n), Bb=[80] * n + [30] * (100 - n)),
            compare="Kind",
            **OPTIONS,
        ).gaps[-1]
        for n in (1, 0)
    )
    assert one == none
    assert (one.bounds, one.is_established) == (("≤1%", "29\N{EN DASH}30%"), True)
    # Newcombe's interval for 0 of 100 against 60 of 200.
    assert one.low <= -0.3667 < -0.2301 <= one.high < -0.2


def test_a_gap_that_only_the_others_make_is_not_established():
    alike = [40, 45, 50, 55, 60] * 400
    roster = of_kinds(Aa=alike, Bb=alike[:1000], **{"": [3] * 180})
    roster["School"] = np.arange(len(roster)) % 20
    gap = report(roster, percentile="PR", rel=0.99, summarize="School", compare="Kind").gaps[0]
    assert (gap.second, gap.low > 0, gap.is_established) == ("Aa and others", True, False)
    roster.loc[roster["Kind"] == "Bb", "PR"] += 10
    gap = report(roster, percentile="PR", rel=0.99, summarize="School", compare="Kind").gaps[0]
    assert gap.is_established


@pytest.mark.parametrize(("other", "name"), [("N", "ELL N"), ("", "ELL blank")])
def test_a_flag_is_named_by_its_column_and_may_be_blank_for_no(other, name):
    roster = of_kinds("ELL_Flag", Y=[20, 40, 70] * 10, **{other: [30, 70, 80] * 30})
    gap = report(roster.reset_index(names="ID"), compare="ELL_Flag", **OPTIONS).gaps[-1]
    assert (gap.first, gap.second, gap.gap) == ("ELL Y", name, pytest.approx(1 / 3 - 2 / 3))


def test_each_bar_has_a_label_of_its_own_and_one_school_is_not_repeated():
    kinds = ["White", "White", "Black or African American", "Hispanic or Latino"] * 60
    roster = pd.DataFrame({"Kind": kinds, "PR": [20, 50, 80] * 80})
    roster["School"] = np.repeat(["Lincoln Elementary", "Washington Elementary"], 120)
    made = report(roster, by="School", summarize="School", compare="Kind", **OPTIONS)
    assert {row.group for row in made.gaps} == {""}
    assert len(set(blocks(made, Charts)[0].charts[0].categories)) == 6


def test_a_csv_file_of_gaps_has_the_rosters_decimal_mark(tmp_path):
    roster = of_kinds(Aa=[30.5, 70.5] * 20, Bb=[20.5, 30.5, 70.5] * 10)
    roster.to_csv(tmp_path / "in.csv", sep=";", decimal=",", index=False)
    report(tmp_path / "in.csv", tmp_path / "out.csv", compare="Kind", **OPTIONS)
    assert ";33,3;50;-16,7;" in (tmp_path / "out+gaps.csv").read_text("utf-8")


def seeded_roster(rng, column):
    rows = []
    subjects = ["Art", "Math"][: rng.integers(1, 3)]
    for subject, school, kind in product(
        subjects, "ABCD", ["Xx", "Yy", "Zz"][: rng.integers(2, 4)]
    ):
        size = rng.choice([0, 1, 4, 12, 12, 14, 20, 20, 20, 30, 30, 30])
        share = rng.choice([0.02, 0.5, 0.98], p=[0.08, 0.84, 0.08])
        rows += [(subject, school, kind, 30 + 50 * (rng.random() < share)) for _ in range(size)]
    rows += [("Music", "A", "Xx", 80)] * rng.choice([0, 0, 2])
    return pd.DataFrame(rows, columns=["Subject", "School", column, "PR"])


def shown(made, cells, column):
    """Each set of cells whose mean is shown, whose count over the cut is, or which has bounds."""
    means, counts, ranges = [np.zeros(len(cells), bool)], [np.ones(len(cells), bool)], []
    for row in made.groups:
        topic = dict(each.split(": ") for each in row.topic.split(", "))
        own = (cells[list(topic)] == list(topic.values())).all(axis=1) & (cells.School == row.name)
        means += [own] * (not np.isnan(row.rank))
        counts += [own] * (not np.isnan(row.share))
        ranges += [(own, row.bound)] * bool(row.bound)
    for row, side in product(made.gaps, range(2)):
        name, bound = (row.first, row.second)[side], row.bounds[side]
        own = cells[column] == name.removesuffix(" and others")
        if name.endswith(" and others"):
            own |= cells.groupby(["Subject", column])["size"].transform("sum") < 10
        own &= cells.Subject == row.topic
        own &= cells.School.str.contains(row.group.removeprefix("School "))
        if bound:
            ranges.append((own, bound))
        else:
            (counts if row.measure == "share" else means).append(own)
    limits = [(np.zeros(len(cells)), 0)]
    for own, bound in ranges:
        numbers = [*[0] * ("≤" in bound), *map(int, re.findall(r"\d+", bound)), 100]
        least, most = np.array(numbers[:2]) * cells["size"][own].sum() / 100
        limits += [(-1.0 * own, -np.ceil(least - 1e-9)), (1.0 * own, np.floor(most + 1e-9))]
    limits = dict(zip(("A_ub", "b_ub"), map(np.array, zip(*limits, strict=True)), strict=True))
    return np.array(means, float), np.array(counts, float), limits


def is_derivable(known, wanted):
    return np.linalg.matrix_rank(np.vstack([known, wanted])) == np.linalg.matrix_rank(known)


@pytest.mark.parametrize("column", ["Kind", "Term"])
def test_no_small_groups_mean_and_no_childs_side_can_be_worked_out(column):
    """The reader knows every cell's size and the file's total, and solves for the rest."""
    rng, within = np.random.default_rng(27), 0
    for _ in range(ROSTERS):
        roster = seeded_roster(rng, column)
        made = report(roster, summarize="School", compare=column, **OPTIONS)
        within += sum(bool(row.group) for row in made.gaps)
        by_cell = (roster.PR > 60).groupby([roster.Subject, roster.School, roster[column]])
        cells = by_cell.agg(["size", "sum"]).reset_index()
        means, counts, limits = shown(made, cells, column)
        sizes, over, each = cells["size"].to_numpy(), cells["sum"].to_numpy(), np.eye(len(cells))
        for one, other in product(np.flatnonzero(sizes < 10), repeat=2):
            few = np.maximum(each[one], each[other])
            assert few @ sizes >= 10 or not is_derivable(means, few), cells
        known = {"A_eq": counts, "b_eq": counts @ over, "bounds": [(0, size) for size in sizes]}
        for at in np.flatnonzero((over == 0) | (over == sizes)):
            sign = 1 if over[at] else -1
            assert linprog(sign * each[at], **known, **limits).fun < sign * over[at] - 0.5, (
                cells,
                at,
            )
    assert within > 2 * ROSTERS
