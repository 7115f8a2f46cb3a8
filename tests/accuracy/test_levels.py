"""The chances of levels, against a closed form, published answers and simulated truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import prxl
from benchmarks.levels import CUTS, GROUPS, calibration


def test_a_small_group_has_the_chances_of_a_normal_prior_with_flat_mean_and_sd():
    scores = np.random.default_rng(0).normal(2420, 80, 40).round()
    sds = np.linspace(1, 250, 500)[:, None]
    total, misfit = sds**2 + 25**2, ((scores - scores.mean()) ** 2).sum()
    weights = np.exp(-misfit / total / 2) * (total / total.mean()) ** (-39 / 2)
    r = sds**2 / total
    centre = scores.mean() + r * (scores - scores.mean())
    spread = np.sqrt(r * 25**2 + (1 - r) ** 2 * total / 40)
    right = (weights * ndtr((centre - 2430) / spread)).sum(axis=0) / weights.sum()
    assert prxl.level_chance(scores, 25, 2430)[:, 0] == pytest.approx(right, abs=0.003)


@pytest.mark.parametrize("size", [40, 5_000])
def test_a_real_outlier_is_not_dragged_back_to_an_even_group(size):
    scores = np.append(np.random.default_rng(1).normal(500, 16, size).round(), 600)
    assert prxl.level_chance(scores, 10, 575)[-1, 0] > 0.9


@pytest.mark.parametrize(("lowest", "on_last"), [(2405, 90), (2420, 60)])
def test_the_last_score_of_a_picked_list_is_not_taken_for_a_ceiling(lowest, on_last):
    scores = np.append(np.arange(lowest, 2429).repeat(60), np.full(on_last, 2429))
    # By Kelley's formula, in a grade with a mean of 2420 and a reliability of .9.
    right = ndtr((2420 + 0.9 * (scores - 2420) - 2430) / (25 * np.sqrt(0.9)))
    assert prxl.level_chance(scores, 25, 2430)[:, 0] == pytest.approx(right, abs=0.1)


def test_the_reference_groups(shared):
    folder = shared / "reference/levels"
    plain, shares = (pd.read_csv(folder / name) for name in ("levels.csv", "levels_share.csv"))
    # That table takes each SEM to hold at every true score. Here it narrows towards the cuts.
    found = prxl.level_chance(plain["score"], plain["sem"], CUTS, result="level")
    assert found.to_numpy() == pytest.approx(plain.filter(like="level_").to_numpy(), abs=0.04)
    found = np.transpose(prxl.level_share(plain["score"], plain["sem"], CUTS))
    assert found == pytest.approx(shares[["true_share", "low", "high"]].to_numpy(), abs=0.02)
    humps = pd.read_csv(folder / "levels_two_humps.csv")
    humps = humps.loc[humps.index.repeat(humps["students"])]
    found = prxl.level_chance(humps["score"], humps["sem"], CUTS)
    assert found.to_numpy() == pytest.approx(humps.filter(like="over_").to_numpy(), abs=0.05)


@pytest.mark.parametrize(
    ("group", "size", "groups"),
    [
        ("normal", 30, 120),
        ("wide SEMs at a floor", 400, 30),
        ("two humps", 400, 40),
        ("picked just under a cut", 400, 8),
        ("picked at one level", 150, 25),
        ("picked over a cut", 150, 25),
    ],
)
def test_chances_and_intervals_hold_in_simulated_groups(group, size, groups):
    found = calibration(GROUPS[group], size, groups, fewest=800)
    assert found.worst < 0.06
    assert found.coverage > 0.88


@pytest.mark.parametrize("seed", range(6))
def test_levels_add_up_rise_with_the_score_and_ignore_the_unit(seed):
    rng = np.random.default_rng(seed)
    scores = np.sort(rng.normal(2430, 70, rng.choice([6, 40, 300])))
    over, at = (prxl.level_chance(scores, 24, CUTS, result=r) for r in ("over", "level"))
    assert at.sum(axis=1) == pytest.approx(1)
    assert at[:, ::-1].cumsum(axis=1)[:, -2::-1] == pytest.approx(over)
    assert np.diff(over, axis=0).min() > -1e-3
    logits = prxl.level_chance((scores - 2500) / 80, 24 / 80, (CUTS - 2500) / 80)
    assert logits == pytest.approx(over, abs=2e-3)
    share, low, high = prxl.level_share(scores, 24, CUTS)
    assert share == pytest.approx(over.mean(axis=0))
    assert ((low <= share) & (share <= high)).all()


@pytest.mark.parametrize(("mean", "sd", "sem", "cut"), [(20, 5, 1.3, 22), (2.6, 0.7, 0.4, 3)])
def test_on_a_coarse_scale_the_true_share_is_of_true_scores_as_they_would_be_reported(
    mean, sd, sem, cut
):
    rng = np.random.default_rng(1)
    true = rng.normal(mean, sd, 3_000)
    share = prxl.level_share((true + rng.normal(0, sem, true.size)).round(), sem, cut).share
    assert share == pytest.approx((true.round() >= cut).mean(), abs=0.02)


def test_a_blank_costs_only_its_own_row_and_labels_are_kept():
    scores = pd.Series([2350, 2380, None, 2410, 2430, 2450, 2480], list("abcdefg"))
    found = prxl.level_chance(scores, [25, 25, 25, 25, None, 25, 25], 2430)
    assert found.index[found[0].isna()].tolist() == ["c", "e"]


@pytest.mark.parametrize(
    ("scores", "sem", "cuts", "cause"),
    [
        ([2400], 25, 2430, "takes 5 students"),
        ([2400] * 9, 25, 2430, "not all the same"),
        (range(2300, 2500, 10), 25, [2490, 2430], "must rise"),
        (range(2300, 2500, 10), 25, 95, "far from the scores"),
        (range(2300, 2500, 10), 0.3, 2430, "another unit"),
        ([*range(2300, 2500, 10), 9999], 25, 2430, "9999 stands apart"),
        ([*range(2300, 2500, 10), 999], 25, 2430, "999 stands apart"),
        (range(2300, 2500, 10), 25, [[2400], [2430]], "a row of those for each student"),
    ],
)
def test_bad_input_is_named(scores, sem, cuts, cause):
    with pytest.raises(prxl.InputError, match=cause):
        prxl.level_chance(scores, sem, cuts)
