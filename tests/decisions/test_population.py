"""When `select` leans on the roster's own scores, and when the norms must stay."""

import numpy as np
import pytest
from scipy.special import ndtri

from prxl.decisions import population
from tests.decisions.simulated_programme import RELS
from tests.roster.simulated_districts import programme, selected, whole_ranks

OWN, NARROW, PICKED = "roster's own scores", "too narrow a range", "picked by these same scores"


def sat(district, size):
    """The true ranks' z, and the reported ranks."""
    rng = np.random.default_rng(0)
    true = programme(district, size, rng)
    return true / np.sqrt(RELS), whole_ranks(true, RELS, rng)


def chances(made):
    return made.students.filter(like="Chance").squeeze().to_numpy(float)


@pytest.mark.parametrize(("screen", "basis"), [(95, NARROW), (90, NARROW), (50, OWN)])
def test_qualifiers_are_counted_among_those_who_were_not_tested_again(screen, basis):
    true, ranks = sat("national", 4_000)
    rest = ranks[:, 0] < screen
    ranks[rest, 1:] = np.nan
    made, qualified = selected(ranks, "or", 75), (true[rest] > ndtri(0.75)).any(axis=1)
    assert basis in str(made)
    assert chances(made)[rest].sum() == pytest.approx(qualified.sum(), rel=0.12)


def test_a_narrow_third_stands_for_nobody_but_a_random_third_does():
    ranks = sat("national", 600)[1]
    for rest, basis in ((ranks[:, 0] < 67, NARROW), (np.arange(600) >= 200, OWN)):
        assert basis in str(selected(np.where(np.outer(rest, [0, 1, 1]), np.nan, ranks), "or"))


def test_a_fit_that_has_not_settled_is_not_used(monkeypatch):
    monkeypatch.setattr(population, "_MOST_ROUNDS", 1)
    ranks = sat("weak", 300)[1]
    assert selected(ranks, "or").expected == selected(ranks, "or", group="norms").expected


def test_students_who_were_picked_by_one_test_keep_the_norms():
    ranks = sat("national", 1_000)[1]
    assert PICKED in str(selected(ranks[ranks[:, 0] >= 25], "or"))


@pytest.mark.parametrize("tests", [1, 2])
def test_students_who_were_picked_by_their_lowest_scores_keep_the_norms(tests):
    true, ranks = sat("national", 6_000)
    listed = (ranks <= 20).sum(axis=1) >= tests
    made, qualified = selected(ranks[listed], "or", 20), (true[listed] > ndtri(0.2)).any(axis=1)
    assert PICKED in str(made)
    assert chances(made).sum() == pytest.approx(qualified.sum(), rel=0.05)
