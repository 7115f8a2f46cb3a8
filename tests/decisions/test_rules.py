"""Rules over several tests, against the references, SciPy and simulated students."""

import csv

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, ndtri
from scipy.stats import multivariate_normal

import prxl
from prxl.decisions.orthants import all_pass, pattern_chance
from prxl.udfs import call, explain
from tests.decisions.one_factor import one_factor_chance
from tests.support import SHARED, column

RELS, PAIRS = [0.95, 0.9, 0.8], [0.7, 0.5, 0.45]
FIVE = [0.92, 0.9, 0.88, 0.8, 0.7], [0.7, 0.65, 0.5, 0.4, 0.6, 0.55, 0.35, 0.45, 0.3, 0.25]


def reference(name):
    path = SHARED / "reference" / "decisions" / name
    if not path.exists():
        pytest.skip("the reference values are in ../shared, which is absent")
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    words = "rule", "outcome"
    return [
        {k: v if k in words else [*map(float, v.split())] or None for k, v in row.items()}
        for row in rows
    ]


def test_students_match_the_reference():
    for row in reference("3_student.csv"):
        given = (row[name] for name in ("rels", "correlations", "observed", "cuts"))
        options = {"rule": row["rule"], "weights": row["weights"], "group": row["group"][0]}
        assert [prxl.rule_chance(*given, **options)] == pytest.approx(row["exact_chance"], abs=1e-7)


def test_programmes_match_the_reference():
    for row in reference("3_programme.csv"):
        given = (row[name] for name in ("rels", "correlations", "cuts"))
        found = prxl.rule_accuracy(*given, rule=row["rule"], weights=row["weights"])
        for name, value in vars(found).items():
            assert [value] == pytest.approx(row[f"exact_{name}"], abs=1e-7), (row, name)


def test_two_stages_match_the_reference():
    for row in reference("3_two_stage.csv"):
        given = (row[name] for name in ("rel", "cut", "validity", "screen_cut"))
        for name, value in prxl.screen_accuracy(*given, group=row["group"])._asdict().items():
            assert value == pytest.approx(row[f"exact_{name}"], abs=1e-7)


def simulated(rels, pairs, size=400_000, group=0.5):
    """The reported and the true z scores of some students, and the covariances of each."""
    rng, errors = np.random.default_rng(14), 1 - np.array(rels)
    reported = np.eye(len(rels))
    reported[np.triu_indices(len(rels), 1)] = pairs
    reported = np.triu(reported) + np.triu(reported, 1).T
    true = reported - np.diag(errors)
    tau = rng.multivariate_normal(np.full(len(rels), ndtri(group)), true, size, method="eigh")
    return tau + np.sqrt(errors) * rng.normal(size=tau.shape), tau, reported, true


def rank(z, covariance, *tests):
    """The percentile of some tests' sum, among all students."""
    return ndtr(z[:, tests].sum(axis=1) / np.sqrt(covariance[np.ix_(tests, tests)].sum()))


MIXES = {
    "1 and (2 or 3)": lambda p, cut: (p(0) >= cut) & ((p(1) >= cut) | (p(2) >= cut)),
    "1 or mean(2, 3)": lambda p, cut: (p(0) >= cut) | (p(1, 2) >= cut),
    "(1 and 2) or (1 and 3) or (2 and 3)": lambda p, cut: sum(p(i) >= cut for i in range(3)) > 1,
    "1 >= 99th or (1 and 2 and 3)": lambda p, cut: (
        (p(0) >= 0.99) | (np.minimum.reduce([p(0), p(1), p(2)]) >= cut)
    ),
    "mean and (1 or 2 or 3 >= 98%)": lambda p, cut: (
        (p(0, 1, 2) >= cut) & ((p(0) >= cut) | (p(1) >= cut) | (p(2) >= 0.98))
    ),
}


@pytest.mark.parametrize("rule", MIXES)
@pytest.mark.parametrize(
    ("rels", "pairs", "cut"),
    [(RELS, PAIRS, 0.9), ([0.9] * 3, [0.9] * 3, 0.05)],
    ids=["usual", "twins"],
)
def test_a_mixed_rule_is_as_accurate_as_it_says(rule, rels, pairs, cut):
    z, tau, reported, true = simulated(rels, pairs)
    selected = MIXES[rule](lambda *tests: rank(z, reported, *tests), cut)
    qualified = MIXES[rule](lambda *tests: rank(tau, true, *tests), cut)
    found = prxl.rule_accuracy(rels, pairs, cut, rule=rule)
    assert [found.selected, found.qualified] == pytest.approx(
        [selected.mean(), qualified.mean()], abs=0.002
    )
    assert [found.sensitivity, found.wrongly_selected] == pytest.approx(
        [selected[qualified].mean(), 1 - qualified[selected].mean()], abs=0.01
    )


@pytest.mark.parametrize(("cut", "group"), [(0.98, 0.8), (0.9, 0.5), (0.02, 0.2)])
@pytest.mark.parametrize("rule", ["1 and (2 or 3)", "1 or mean(2, 3)"])
def test_chances_come_true_with_missing_and_capped_ranks(rule, cut, group):
    z, tau, _, true = simulated(RELS, PAIRS, 100_000, group)
    qualified = MIXES[rule](lambda *tests: rank(tau, true, *tests), cut)
    observed = ndtr(z).clip(0.015, 0.985)
    observed[::3, 0] = observed[::4, 1] = np.nan
    ends = np.select([observed == 0.015, observed == 0.985], [0, 1], np.nan)
    chance = prxl.rule_chance(RELS, PAIRS, observed, cut, rule=rule, group=group, range_end=ends)
    kinds = np.digitize(chance, [0.02, 0.2, 0.5, 0.8, 0.98])
    for has in (np.isnan(observed).any(axis=1), ~np.isnan(ends).all(axis=1), chance >= 0):
        for members in (has & (kinds == kind) for kind in range(6)):
            spread = np.sqrt((chance * (1 - chance))[members].sum())
            assert abs((qualified - chance)[members].sum()) <= 4 * spread + 1


@pytest.mark.parametrize("rule", ["and", "or"])
def test_a_mean_that_the_other_cuts_imply_changes_nothing(rule):
    # At the 50th, the three cuts meet in one point.
    plain, padded = (
        prxl.rule_accuracy([0.9, 0.8], 0.6, 0.5, rule=text)
        for text in (rule, f"mean {rule} 1 {rule} 2")
    )
    assert vars(padded) == pytest.approx(vars(plain), abs=1e-7)


@pytest.mark.parametrize("cases", [1, 200])
def test_variables_in_one_plane_all_pass_over_the_angle_that_they_share(cases):
    for angles in np.random.default_rng(0).uniform(0, 2.5, (10, 5)):
        covariance = np.cos(angles - angles[:, None])[..., None]
        found = pattern_chance(all_pass(5), np.zeros((5, cases)), covariance)
        assert found == pytest.approx((np.pi - np.ptp(angles)) / (2 * np.pi), abs=1e-6)


def test_a_raw_mean_at_its_own_tests_cut_is_as_accurate_as_it_says():
    z, tau, _, true = simulated([0.8, 0.8], [0.5], 2_000_000)
    cut = ndtri(0.7)
    selected = (z.mean(axis=1) >= cut) | (z[:, 0] >= cut) | (z[:, 1] >= cut)
    # As many are truly over the raw mean's cut as are reported over it.
    by_mean = rank(tau, true, 0, 1) >= ndtr(cut / 0.75**0.5)
    qualified = by_mean | (tau >= cut * 0.8**0.5).any(axis=1)
    found = prxl.rule_accuracy([0.8, 0.8], 0.5, 0.7, rule="rawmean or 1 or 2")
    assert found.sensitivity == pytest.approx(selected[qualified].mean(), abs=0.002)


def test_five_tests_agree_with_scipy():
    _, _, reported, true = simulated(*FIVE, size=1)
    observed = [0.95, 0.93, 0.9, 0.92, 0.85]
    slopes = true @ np.linalg.inv(reported)
    margins = slopes @ ndtri(observed) - np.sqrt(FIVE[0]) * ndtri(0.9)
    expected = multivariate_normal(cov=true - slopes @ true, seed=1).cdf(margins)
    assert prxl.rule_chance(*FIVE, observed, 0.9) == pytest.approx(expected, abs=3e-5)


@pytest.mark.parametrize("r", [0.2, 0.65, 0.88])
@pytest.mark.parametrize(("side", "cut"), [(1, 0.95), (1, 0.99), (-1, 0.02)])
@pytest.mark.parametrize("rule", ["and", "or", "mean"])
def test_many_capped_ranks_are_within_the_promised_error(rule, side, cut, r):
    ranks = [[0.985] * 5, [0.985] * 4 + [0.9], [0.985] * 3 + [0.97, 0.8], [0.985] + [0.96] * 4]
    observed = ndtr(side * ndtri(ranks))
    is_capped = np.equal(ranks, 0.985)
    ends = np.where(is_capped, side > 0, np.nan)
    found = prxl.rule_chance([0.9] * 5, [r] * 10, observed, cut, rule=rule, range_end=ends)
    expected = [
        one_factor_chance(0.9, r, z, side * own, cut, rule)
        for z, own in zip(ndtri(observed), is_capped, strict=True)
    ]
    assert found == pytest.approx(expected, abs=0.002)


def test_capped_ranks_that_all_but_contradict_each_other_are_still_within_it():
    rels, pairs = np.array([1, 0.9, 1, 0.9]), [0.63, 0.934, 0.175, 0.5, 0.08, -0.105]
    z, tau, reported, true = simulated(rels, pairs, 2_000_000)
    # Students are drawn from around the caps, and weighted back to the norms.
    slopes = np.linalg.solve(reported, [2.9, 2.4, 2.4, 2.3])
    z, tau = z + reported @ slopes, tau + true @ slopes
    weights = np.exp(-z @ slopes) * (z > ndtri(0.985)).all(axis=1)
    expected = np.average((tau > np.sqrt(rels) * ndtri(0.9845)).all(axis=1), weights=weights)
    found = prxl.rule_chance(rels, pairs, [0.985] * 4, 0.9845, range_end=[1] * 4)
    assert found == pytest.approx(expected, abs=0.006)


def test_unrelated_tests_multiply_and_a_bound_is_cutchances_range():
    alone = [call("CUTCHANCE", 0.9, ">=99", 0.99), call("CUTCHANCE", 0.8, "<1", 0.02)]
    together = call("RULECHANCE", [[0.9, 0.8]], 0, [[">=99", "<1"]], [[0.99, 0.02]])
    assert together == pytest.approx(alone[0] * alone[1], abs=1e-7)


def test_a_test_not_taken_is_predicted_from_the_others():
    # Given z1 alone, the second true score is N(r z1, rel2 - r^2), and the first is surely over.
    expected = ndtr((0.6 * ndtri(0.9) - 0.8**0.5 * ndtri(0.7)) / (0.8 - 0.36) ** 0.5)
    cells = [[0.9, None], [None, ""], [0.9, "ABS"], [90.0, "ABS"]]
    arguments = [[0.9, 0.8]], 0.6, cells, [[1e-6, 0.7]]
    found = call("RULECHANCE", *arguments)
    assert found == [[pytest.approx(expected, abs=1e-7)], ["#N/A"], ["#VALUE!"], ["#NUM!"]]
    reasons = [explain("RULECHANCE", *arguments, row=row) for row in range(4)]
    assert reasons[0] is None
    assert all(map(str.__contains__, reasons[1:], ("no score", '"ABS"', "write 90%")))


def test_scores_that_contradict_each_other_still_get_a_chance():
    found = prxl.rule_chance([0.95] * 2, 0.93, [0.001, 0.995], 0.3, range_end=[None, 1])
    assert found == pytest.approx(prxl.rule_chance([0.95] * 2, 0.93, [0.001, 0.995], 0.3))


def test_tests_with_no_error_decide_as_reported_and_the_cut_passes():
    observed = [[0.9, 0.95], [0.8999, 0.99]]
    assert prxl.rule_chance([1, 1], 0.6, observed, 0.9).tolist() == [1, 0]
    assert prxl.rule_accuracy([1, 1], 0.6, 0.9, rule="or").sensitivity == pytest.approx(1)


@pytest.mark.parametrize(("validity", "group"), [(0.6, 0.2), (0.9, 0.9), (0, 0.5)])
def test_two_stages_agree_with_simulated_students(validity, group):
    rng, rel, size = np.random.default_rng(3), 0.81, 400_000
    true = ndtri(group) / rel**0.5 + rng.normal(size=size)
    screen, test = (
        share * true + (1 - share**2) ** 0.5 * rng.normal(size=size)
        for share in (min(validity / rel**0.5, 1), rel**0.5)
    )
    tested, qualified = screen >= ndtri(0.7), true >= ndtri(0.8)
    selected = tested & (test >= ndtri(0.8))
    shares = selected[qualified], ~qualified[selected], selected, tested
    found = prxl.screen_accuracy(rel, 0.8, validity, 0.7, group=group)
    assert found == pytest.approx([each.mean() for each in shares], abs=0.01)


def test_a_screener_that_is_too_good_spoils_only_its_own_cell():
    found = call("SCREENACCURACY", 0.81, 0.9, column(0.95, None, 0.5), 0.8, "tested")
    assert found == [["#NUM!"], ["#N/A"], [pytest.approx(0.2)]]


def test_correlations_are_read_as_manuals_print_them():
    expected = call("RULEACCURACY", [RELS], [PAIRS], 0.9)
    lower = [[None, None, None], [0.7, None, None], [0.5, 0.45, None]]
    upper = [[0.95, 0.7, 0.5], [None, 0.9, 0.45], [None, None, 0.8]]
    full = [[1, 0.7, 0.5], [0.7, 1, 0.45], [0.5, 0.45, 1]]
    for block in (lower, upper, full, column(*PAIRS)):
        assert call("RULEACCURACY", column(*RELS), block, "90th") == expected


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"correlations": [0.7, 0.9, 0.45]}, r"tests 1 and 3 .* up to 0\.871 either way, not 0\.9"),
        ({"rels": [0.7] * 3, "correlations": [0.65, 0.65, 0.2]}, "tests 1, 2 and 3 .* each pair"),
        ({"rels": [1] * 3, "correlations": [0.5, 0.5, -0.5]}, "only a mix of the others"),
        (
            {"rels": [0.9] * 3, "correlations": [-0.9, 0, 0], "rule": "mean(1, 2) or 3"},
            "same true score on tests 1 and 2",
        ),
        ({"correlations": 0.6}, "a row for the pairs 1-2, 1-3, 2-3"),
        ({"correlations": [0.7, None, 0.4]}, "correlations has a blank"),
        ({"correlations": [[1, 0.8, 0.5], [0.7, 1, 0.4], [0.5, 0.4, 1]]}, "both 0.8 and 0.7"),
        ({"correlations": [[0.7, 0.5, 0.4]] * 3}, "diagonal"),
        ({"rels": [0.9] * 6}, "from 2 to 5 tests"),
        ({"cuts": [0.9, 0.8]}, "cuts has 2 values, but there are 3 tests"),
        ({"cuts": 95}, "write 95%"),
        ({"observed": [[0.9], [0.8], [0.7]]}, "observed has 1 column, but there are 3 tests"),
        ({"rule": "1 and 2 or 3"}, "add brackets"),
        ({"rule": "1 and 2"}, "leaves out test 3"),
        ({"rule": "1 and (2 or 4)"}, r"at '4\)', where it needs a test \(1, 2, 3\)"),
        ({"rule": "1 and (2 or 3"}, "at its end"),
        ({"rule": "1 2 3"}, '"and" or "or"'),
        ({"rule": "1 or mean(2, 2, 3)"}, "once"),
        ({"rule": "1 >= 98 or 2 or 3"}, "write 98%"),
        ({"rule": "1 >= 9.8.% or 2 or 3"}, "has the cut '9.8.%'"),
        ({"rule": "1 or mean(2 3)"}, "a comma or a closing bracket"),
        ({"rule": "1 > 98th or 2 or 3"}, "cannot be read"),
        ({"rule": 1}, "must be text"),
        ({"rule": "mean", "cuts": [0.95, 0.9, 0.9]}, "A mean has one cut"),
        ({"rule": "1 or 2 or 3 or mean(1, 2) or mean(1, 3) or mean"}, "up to 5 different"),
        ({"weights": [2, 1, 1]}, "only in a mean"),
        ({"range_end": [0.995, None, None]}, "only 0, 1 or NaN"),
    ],
)
def test_a_refusal_names_its_cause(changes, reason):
    usual = {"rels": RELS, "correlations": PAIRS, "observed": [0.9] * 3, "cuts": 0.9}
    with pytest.raises(prxl.InputError, match=reason):
        prxl.rule_chance(**(usual | changes))


def test_a_rule_that_all_but_nobody_meets_has_no_accuracy():
    with pytest.raises(prxl.InputError, match="one student in a billion"):
        prxl.rule_accuracy([0.9, 0.9], -0.8, 0.999)


def test_pandas_keeps_its_students_and_may_not_list_the_tests_in_two_orders():
    ranks = pd.DataFrame({"maths": [0.92, None], "reading": [0.88, None]}, index=["S1", "S2"])
    found = prxl.rule_chance([0.9, 0.9], 0.6, ranks, 0.9)
    assert found["S1"] == pytest.approx(0.244180547, abs=1e-7)
    assert np.isnan(found["S2"])
    with pytest.raises(prxl.InputError, match="different labels"):
        prxl.rule_chance(pd.Series({"reading": 0.8, "maths": 0.9}), 0.6, ranks, 0.9)
