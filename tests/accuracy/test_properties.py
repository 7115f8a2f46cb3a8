"""Symmetries, limits and inverses."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import prxl

REL, P, OTHER, TOL, PROB = np.random.default_rng(11).uniform(0.001, 0.999, (5, 2000))
PAIRS = [
    (prxl.hit_rate, prxl.hit_rate_tolerance, prxl.hit_rate_reliability),
    (prxl.retest, prxl.retest_tolerance, prxl.retest_reliability),
]


@pytest.mark.parametrize("chance", [prxl.hit_rate, prxl.retest])
def test_chances_are_symmetric_and_rise_with_reliability_and_tolerance(chance):
    base = chance(REL, P, TOL)
    assert ((base >= 0) & (base <= 1)).all()
    assert_allclose(chance(REL, 1 - P, TOL), base, atol=1e-9)
    assert (chance((REL + 1) / 2, P, TOL) >= base - 1e-8).all()
    assert (chance(REL, P, (TOL + 1) / 2) >= base - 1e-8).all()


@pytest.mark.parametrize(("chance", "tolerance", "reliability"), PAIRS)
def test_inverses_lead_back_to_the_chance(chance, tolerance, reliability):
    assert_allclose(chance(REL, P, tolerance(REL, P, PROB)), PROB, atol=1e-9)
    needed = reliability(P, TOL, PROB)
    met_by_any_test = chance(0, P, TOL) >= PROB
    assert met_by_any_test.any()
    assert ((needed == 0) == met_by_any_test).all()
    assert_allclose(chance(needed, P, TOL)[~met_by_any_test], PROB[~met_by_any_test], atol=1e-7)


def test_two_students_may_swap():
    assert_allclose(prxl.reversal(REL, P, OTHER), prxl.reversal(REL, OTHER, P))
    total = prxl.compare2(REL, P, OTHER, TOL) + prxl.compare2(REL, OTHER, P, -TOL)
    assert_allclose(total, 1)
    weaker, stronger = np.minimum(P, OTHER), np.maximum(P, OTHER)
    assert_allclose(
        1 - prxl.compare2(REL, weaker, stronger, 0), prxl.reversal(REL, P, OTHER), atol=1e-7
    )


@pytest.mark.parametrize(
    ("function", "arguments", "limit"),
    [
        (prxl.hit_rate, (1, 0.3, 0.001), 1),
        (prxl.hit_rate, (1, 0.3, 0), 0),
        (prxl.hit_rate, (0, 0.05, 0.1), 0.15),
        (prxl.hit_rate_average, (1, 0.001), 1),
        (prxl.hit_rate_average, (1, 0), 0),
        (prxl.hit_rate_average, (0, 0.1), 0.19),
        (prxl.retest, (1, 0.3, 0.001), 1),
        (prxl.retest, (1, 0.5, 0.5), 1),
        (prxl.retest, (1, 0.3, 0), 0),
        (prxl.retest, (0, 0.3, 0.1), 0.19),
        (prxl.above_standard, (1, 0.3, 0.3), 0.5),
        (prxl.above_standard, (1, 0.31, 0.3), 1),
        (prxl.reversal, (1, 0.3, 0.3), 0.5),
        (prxl.reversal, (1, 0.3, 0.31), 0),
        (prxl.reversal, (0, 0.1, 0.9), 0.5),
        (prxl.compare2, (1, 0.6, 0.5, 0.1), 0.5),
        (prxl.compare2, (1, 0.6, 0.5, 0.11), 1),
        (prxl.compare2, (1, 0.5, 0.6, -0.11), 0),
        (prxl.rank_se, (1, 0.3), 0),
        (prxl.rank_se, (0, 0.3), 12**-0.5),
        (prxl.band_tolerance, (1, 0.3), 0),
        (prxl.hit_rate_tolerance, (1, 0.3, 0.9), 0),
        (prxl.retest_tolerance, (1, 0.3, 0.9), 0),
        (prxl.items_needed, (1, 60, 0.9), 0),
        (prxl.cut_chance, (1, 0.95, 0.95), 0.5),
        (prxl.cut_chance, (0, 0.99, 0.95), 0.05),
        (prxl.reliable_change, (1, 0.5, 0.5), 0),
    ],
)
def test_limits_at_the_ends_of_the_domain(function, arguments, limit):
    assert function(*arguments) == pytest.approx(limit, abs=1e-8)


@pytest.mark.parametrize(
    ("method", "band", "chance"),
    [
        ("true", (0.8933, 0.9697), 0.2956),
        ("regressed", (0.8811, 0.9625), 0.2065),
        ("retest", (0.8519, 0.9723), 0.2866),
    ],
)
def test_worked_figures_for_each_method(method, band, chance):
    assert prxl.percentile_band(0.9, 0.95, method=method) == pytest.approx(band, abs=5e-5)
    assert prxl.cut_chance(0.9, 0.94, 0.95, method=method) == pytest.approx(chance, abs=5e-5)


@pytest.mark.parametrize(("chance", "tolerance", "reliability"), PAIRS)
def test_an_inverse_is_the_same_alone_as_among_others(chance, tolerance, reliability):
    ps, probs = [1e-6, 0.2, 0.5, 0.99, np.nan], [1e-6, 0.5, 0.999]
    for inverse, cases in (
        (tolerance, [*product([0, 0.9, 1], ps, probs)]),
        (reliability, [*product(ps, [1e-6, 0.1, 0.99], probs)]),
    ):
        alone = [inverse(*case) for case in cases]
        assert_allclose(alone, inverse(*np.transpose(cases)), rtol=0, atol=1e-10)


def test_on_a_perfect_test_a_ranges_chance_is_its_share_over_the_cut():
    ends, cuts = [0.50001, 0.7, 1], [0.5, 0.65, 0.5001]
    assert_allclose(prxl.cut_chance(1, 0.5, cuts, range_end=ends), [1, 0.25, 0.9998], atol=1e-9)
