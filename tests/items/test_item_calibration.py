"""Bands, chances, accuracy and flags against simulated truth."""

import numpy as np
import pytest

import prxl
from prxl.decisions.livingston_lewis import BinomialModel
from prxl.decisions.true_totals import TrueTotals
from tests.items.simulated_items import (
    DESIGNS,
    Design,
    candidates,
    miskey_rates,
    sitting,
    worst_gap,
)


@pytest.mark.parametrize(
    ("design", "cut_rank"),
    [("60 items", 0.3), ("20 easy items", 0.95), ("20 hard items", 0.05), ("10 items", 0.5)],
)
def test_bands_chances_and_accuracy_bear_out_at_the_ends_too(design, cut_rank):
    found = candidates(DESIGNS[design], 1000, 12, 1, [cut_rank])
    for low, high in ((0, 0.05), (0.05, 0.95), (0.95, 1)):
        chosen = (found["rank"] > low) & (found["rank"] < high)
        assert found["covered"][chosen].mean() == pytest.approx(0.68, abs=0.09)
    assert worst_gap(found["chance"][0], found["passes"][0]) < 0.06
    assert abs(found["bias"].mean()) < 0.03


def test_guessing_leaves_no_bias_in_the_chances_at_a_high_or_low_cut():
    found = candidates(DESIGNS["40 multiple-choice items"], 5000, 6, 1)
    assert max(map(worst_gap, found["chance"], found["passes"])) < 0.05


def test_chances_bear_out_in_a_skewed_group():
    scores, true = sitting(Design(40, 0.5), 60_000, rng := np.random.default_rng(1))
    # Most of the ablest have left, as from a group that resits.
    stays = true + rng.normal(0, 2, len(true)) < 26
    scores, true = scores[stays], true[stays]
    table, cut = prxl.sem_table(scores), np.quantile(true, 0.95).round()
    model = BinomialModel.of(prxl.item_reliability(scores).alpha, table.scores, table.counts)
    assert worst_gap(TrueTotals(model, scores.sum(axis=1), 1).chance(cut), true >= cut) < 0.06


@pytest.mark.parametrize(
    ("rel", "counts"),
    [(0.01, [900, 40, 9, 2]), (0.97, [1, *[0] * 58, 30, 50]), (0.99, [50, *[1] * 59, 50])],
)
def test_chances_rise_with_the_total_in_any_group(rel, counts):
    scores, counts = np.arange(61.0), np.pad(counts, (0, 61 - len(counts)))
    model = BinomialModel.of(rel, scores, counts)
    chances = TrueTotals(model, scores.repeat(counts), 1).chance(2)
    assert (np.diff(chances, prepend=0, append=1) >= -1e-12).all()


def test_miskeys_are_flagged_and_sound_items_are_not():
    hits, false_alarms = miskey_rates(150, 30, 1)
    assert (hits > [0.6, 0.85]).all()
    assert (false_alarms < 0.005).all()


def test_the_interval_for_alpha_covers_it():
    rng = np.random.default_rng(1)
    classes = np.split(everyone := sitting(DESIGNS["10 items"], 20_000, rng)[0], 400)
    alpha = prxl.item_reliability(everyone).alpha
    covered = [each.low < alpha < each.high for each in map(prxl.item_reliability, classes)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_rudners_errors_fall_on_the_right_sides():
    rng = np.random.default_rng(1)
    scores, cuts = rng.normal(200, 10, 100_000), [190, 215]
    true, first, second = (np.digitize(rng.normal(scores, 4), cuts) for _ in range(3))
    reported, found = np.digitize(scores, cuts), prxl.roster_accuracy(scores, 4, cuts)
    by_chance = (np.bincount(first) / len(first)) @ (np.bincount(second) / len(first))
    kappa = (np.mean(first == second) - by_chance) / (1 - by_chance)
    expected = np.mean(reported > true), np.mean(reported < true), kappa
    assert (found.false_positive, found.false_negative, found.kappa) == pytest.approx(
        expected, abs=0.005
    )


def test_a_cut_between_two_scores_passes_the_higher():
    counts = [1, 2, 4, 7, 10, 13, 15, 15, 13, 9, 4]
    between, at = (prxl.score_accuracy(0.7, cut, (0, 10), range(11), counts) for cut in (5.2, 6))
    assert between.consistency == pytest.approx(at.consistency)
    assert between.false_positive < at.false_positive


@pytest.mark.parametrize(
    ("rel", "cut", "top", "scores"),
    [
        (
            0.75,
            10,
            20,
            [7, 7, 8, 8, 10, 11, 12, 12, 13, 13, 13, 14, 15, 17, 18, 18, 18, 18, 18, 20],
        ),
        (0.62, 18, 30, [16, 17, 18, *np.repeat(range(22, 31), [2, 6, 3, 5, 5, 13, 8, 11, 4])]),
    ],
)
def test_a_class_with_two_humps_or_a_pile_at_the_top_is_classified_as_simulated(
    rel, cut, top, scores
):
    found, random = prxl.score_accuracy(rel, cut, (0, top), scores), np.random.default_rng(2)
    (a, b, low, high), items, size = found.true_scores, round(found.length), 400_000
    true = low + (high - low) * random.beta(a, b, size)
    right = random.binomial(items, true, (2, size)) + random.uniform(-0.5, 0.5, (2, size))
    one, other = right / items * top >= cut - 0.5
    assert found.accuracy == pytest.approx(np.mean(one == (true * top >= cut)), abs=0.002)
    assert found.consistency == pytest.approx(np.mean(one == other), abs=0.002)
