"""A reader of all of a report's nameless pages together learns no child's result.

The reader is a linear program. It knows each child's school and grade, and every count shown.
"""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from prxl import InputError
from prxl.output.document import Figures, Line, Page, Text
from prxl.workbook import change_report, items_report, report, selection_report

CALLS = ["Likely above", "Too close to call", "Likely below"]
# A child's call, and whether they are reported over the cut.
KINDS = [
    ("Likely above", True),
    ("Too close to call", True),
    ("Too close to call", False),
    ("Likely below", False),
]
RANKS = [95, 77, 73, 30]
OPTIONS = {"percentile": "PR", "rel": 0.95, "cut": 75}
TESTS = {"test": [("PR", 0.9, 75), ("Later", 0.9, 75)], "correlation": [(1, 2, 0.6)]}


def pages(made):
    return {page.name: page for page in made.document().sheets if isinstance(page, Page)}


def rows_of(page):
    tables = (block for block in page.blocks if isinstance(block, Figures))
    return [row.values if isinstance(row, Line) else row for table in tables for row in table.rows]


def words_of(page):
    return str([block.text for block in page.blocks if isinstance(block, Text)] + rows_of(page))


def seeded_roster(rng):
    """Schools and grades that overlap much, little or not at all, with some all of one kind."""
    rows = []
    for school, grade in product("ABCD"[: rng.integers(2, 5)], range(3, rng.integers(5, 7))):
        size = rng.choice([0, 0, 1, 3, 12, 20, 30])
        shares = rng.dirichlet(np.full(4, rng.choice([0.05, 3, 3, 3])))
        rows += [(school, grade, rank) for rank in rng.choice(RANKS, size, p=shares)]
    return pd.DataFrame([*rows, ("A", 3, 30)], columns=["School", "Grade", "PR"])


def counts_shown(made, roster, cells):
    """Each exact count on the pages, as a mask over the cells and the kinds, and its value."""
    schools, grades = (cells.get_level_values(name).to_numpy() for name in ("School", "Grade"))
    is_call = {call: np.array([own == call for own, _ in KINDS]) for call in CALLS}
    shown = pages(made)
    for label, count, *_ in rows_of(shown["Summary"]):
        if label in CALLS:
            yield np.outer(np.ones(len(cells)), is_call[label]), count
    listed = rows_of(shown["Breakdown"]) if "Breakdown" in shown else []
    named = [int(row[0]) for row in listed if row[0].isdigit()]
    for label, _, _, *counts in listed:
        members = grades == int(label) if label.isdigit() else ~np.isin(grades, named)
        for call, count in zip(CALLS, counts, strict=True):
            yield np.outer(members, is_call[call]), count
    for group in made.groups:
        if not np.isnan(group.share):
            size = (roster["School"] == group.name).sum()
            yield np.outer(schools == group.name, [over for _, over in KINDS]), group.share * size


@pytest.mark.parametrize("seed", range(4))
def test_no_childs_call_or_side_of_the_cut_can_be_worked_out(seed):
    rng, with_both = np.random.default_rng(seed), 0
    for _ in range(30):
        roster = seeded_roster(rng)
        made = report(roster, match="Grade", summarize="School", **OPTIONS)
        assert made.students["Against the cut"].tolist() == [
            KINDS[RANKS.index(r)][0] for r in roster.PR
        ]
        truth = pd.crosstab([roster.School, roster.Grade], roster.PR).reindex(
            columns=RANKS, fill_value=0
        )
        shown, sizes = list(counts_shown(made, roster, truth.index)), truth.sum(axis=1).to_numpy()
        assert all((mask * truth.to_numpy()).sum() == pytest.approx(count) for mask, count in shown)
        equations = [
            *np.repeat(np.eye(len(truth)), 4, axis=1),
            *(mask.ravel() for mask, _ in shown),
        ]
        known = np.array(equations, dtype=float), [*sizes, *(count for _, count in shown)]
        with_both += "Breakdown" in pages(made)
        for cell, kinds in product(range(len(truth)), ([0], [1, 2], [3], [0, 1], [2, 3])):
            if truth.iloc[cell, kinds].sum() == sizes[cell]:
                goal = np.zeros(truth.shape)
                goal[cell, kinds] = 1
                fewest = linprog(goal.ravel(), A_eq=known[0], b_eq=known[1]).fun
                assert fewest < sizes[cell] - 0.5, (truth, cell, kinds)
    assert with_both >= 3


@pytest.mark.parametrize("rank", [15, 99])
def test_no_page_counts_a_group_in_which_all_have_one_answer(rank):
    roster = pd.DataFrame({"PR": [rank] * 24, "Later": rank, "Grade": [3, 4] * 12})
    scores = 1 * (np.random.default_rng(0).random((24, 10)) < np.linspace(0.4, 0.95, 24)[:, None])
    each = [
        report(roster, match="Grade", **OPTIONS),
        change_report(
            roster.assign(Later=50), percentile="PR", percentile_2="Later", rel=0.9, match="Grade"
        ),
        selection_report(roster, **TESTS),
        items_report(pd.DataFrame(scores), cut=1),
    ]
    for made in each:
        shown = pages(made)
        assert "Breakdown" not in shown
        assert "all, or all but one," in words_of(shown["Summary"]).lower()
        results = (*CALLS, "Rose", "Fell", "Meet the rule", "Do not meet it")
        assert not [row for row in rows_of(shown["Summary"]) if row[0] in results]
        assert "24 of 24" not in words_of(shown["Summary"])


def named_roster(heading):
    names = [f"Secret {letter}{other}" for letter in "ABCD" for other in "abcdef"]
    return pd.DataFrame({heading: names, "PR": RANKS * 6, "Later": 50, "Score": range(24)})


@pytest.mark.parametrize("heading", ["Name", "Nombre", "StudentID"])
@pytest.mark.parametrize("keyword", ["match", "summarize", "local_norms"])
def test_a_column_of_students_is_no_group_whatever_its_heading(heading, keyword):
    with pytest.raises(InputError, match=f"tells students apart.*`{keyword}`"):
        report(named_roster(heading), **OPTIONS, **{keyword: heading})


def test_a_column_of_schools_may_be_headed_name():
    roster = named_roster("Name").assign(Name=["North", "South"] * 12)
    assert len(report(roster, summarize="Name", **OPTIONS).groups) == 2


@pytest.mark.parametrize("heading", ["Name", "Nombre"])
def test_students_who_were_chosen_by_name_are_named_on_no_page(heading):
    roster = named_roster(heading)
    where = {"where": {heading: roster[heading][:12].tolist()}}
    rights = np.random.default_rng(1).random((24, 8)) < np.tile([[0.2], [0.5], [0.8]], (8, 1))
    each = [
        report(roster, **OPTIONS, **where),
        change_report(roster, percentile="PR", percentile_2="Later", rel=0.9, **where),
        selection_report(roster, **TESTS, **where),
        items_report(roster[[heading]].join(pd.DataFrame(1 * rights).add_prefix("Q")), **where),
    ]
    for made in each:
        assert "Secret" not in str(list(map(words_of, pages(made).values())))


@pytest.mark.parametrize(("heading", "children"), [("Name", 1), ("Name", 3), ("StudentID", 1)])
def test_a_few_children_stay_few_however_often_they_were_tested(heading, children):
    roster = pd.concat([named_roster(heading)] * 12).assign(PR=np.repeat(RANKS, 72))
    made = report(roster, where={heading: roster[heading][:children].tolist()}, **OPTIONS)
    words = str(list(map(words_of, pages(made).values())))
    assert ("Fewer than 10 students" in words, "Secret" in words) == (True, False)
