"""Anchor-test equating against separate calculations, its own properties and simulated truth."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from prxl import Equating, InputError, ScoreDistribution, equate, equate_anchor
from prxl.equating.procedure import Procedure
from tests.equating.anchored import ANCHOR_SETTINGS, TwoYears

YEARS = TwoYears()
MIDDLE = np.array([12, 20.5, 30])


@pytest.fixture(scope="module")
def scores():
    x, xv, y, yv = YEARS.scores(np.random.default_rng(1), 700)
    return x[:400], xv[:400], y, yv


def fitted(scores, anchor="internal", **options):
    return equate_anchor(*scores, anchor=anchor, **YEARS.ranges | options)


def by_ranks(at, source, target):
    """Equipercentile equating of two lists of proportions, with none of prxl's code."""
    below = [np.append(0, np.cumsum(each) / np.sum(each)) for each in (source, target)]
    edges = [np.arange(len(each)) - 0.5 for each in below]
    return np.interp(np.interp(at, edges[0], below[0]), below[1], edges[1])


def counts(scores):
    return np.bincount(scores.astype(int))


@pytest.mark.parametrize("anchor", ["internal", "external"])
@pytest.mark.parametrize("method", ["tucker", "levine", "levinetrue", "chainedlinear", "nominal"])
def test_linear_methods_against_their_formulas(scores, method, anchor):
    x, xv, y, yv = scores

    def gamma(total, common):
        (own, shared), (_, anchors) = np.cov(total, common, ddof=0)
        levine = own / shared if anchor == "internal" else (own + shared) / (anchors + shared)
        others = {"tucker": shared / anchors, "chainedlinear": (own / anchors) ** 0.5}
        return (others | {"nominal": 40 / 12}).get(method, levine)

    g1, g2, w1, w2 = gamma(x, xv), gamma(y, yv), 4 / 11, 7 / 11
    gap, spread = xv.mean() - yv.mean(), xv.var() - yv.var()
    x_variance = x.var() - w2 * g1**2 * spread + w1 * w2 * (g1 * gap) ** 2
    y_variance = y.var() + w1 * g2**2 * spread + w1 * w2 * (g2 * gap) ** 2
    slope = 1 if method == "nominal" else (y_variance / x_variance) ** 0.5
    expected = y.mean() + w1 * g2 * gap + slope * (MIDDLE - x.mean() + w2 * g1 * gap)
    if method in ("levinetrue", "chainedlinear"):
        expected = y.mean() + g2 * gap + g2 / g1 * (MIDDLE - x.mean())
    assert_allclose(fitted(scores, anchor, method=method)(MIDDLE), expected, rtol=1e-12)


def test_the_chain_against_interpolation(scores):
    x, xv, y, yv = map(counts, scores)
    expected = by_ranks(by_ranks(MIDDLE, x, xv), yv, y)
    assert_allclose(fitted(scores, method="chained")(MIDDLE), expected, rtol=1e-12)


def test_reweighting_sets_aside_an_anchor_score_that_one_group_lacks(scores):
    x, xv, y, yv = scores
    x, xv, y, yv = x[xv != 3], xv[xv != 3], y[yv != 12], yv[yv != 12]
    shares = [pd.Series(each).value_counts(normalize=True) for each in (xv, yv)]
    synthetic = 0.3 * shares[0] + 0.7 * shares[1]
    wx, wy = ((synthetic / own).fillna(0)[v] for own, v in zip(shares, (xv, yv), strict=True))
    expected = by_ranks(MIDDLE, np.bincount(x.astype(int), wx), np.bincount(y.astype(int), wy))
    result = fitted((x, xv, y, yv), method="frequency", weight=0.3)
    assert_allclose(result(MIDDLE), expected, rtol=1e-12)
    assert result.set_aside == ((xv == 12).sum(), (yv == 3).sum())
    assert min(result.set_aside) > 0
    assert fitted((x, xv, y, yv), method="frequency", smoothing="loglinear").set_aside == (0, 0)

    means = np.average(x, weights=wx), np.average(y, weights=wy)
    slope = (np.cov(y, aweights=wy, ddof=0) / np.cov(x, aweights=wx, ddof=0)) ** 0.5
    line = fitted((x, xv, y, yv), method="braunholland", weight=0.3)
    assert_allclose(line(MIDDLE), means[1] + slope * (MIDDLE - means[0]))


@pytest.mark.parametrize("y_mean", [20.5, 27.0, 33.5])
def test_the_arc_against_its_centre_and_radius(y_mean):
    at, x_mean = np.arange(41.0), 18
    line, height = 1.5 * at, y_mean - 1.5 * x_mean
    if height:
        centre = (height**2 - x_mean * (40 - x_mean)) / (2 * height)
        line += centre + np.sign(height) * np.sqrt(400 + centre**2 - (at - 20) ** 2)
    ranges = {"x_range": (0, 40), "y_range": (0, 60)}
    result = equate([17, 19], [y_mean - 0.5, y_mean + 0.5], method="circlearc", **ranges)
    assert_allclose(result(at), line, atol=1e-11)
    assert_allclose(result.inverse()(line.clip(0, 60)), at, atol=1e-11)
    assert result(-0.5) == -0.75


def test_a_resample_that_would_overbend_the_arc_still_counts():
    xs, ys = np.tile([6, 10, 14], 4), np.tile([9, 13, 17], 4)
    result = equate(xs, ys, method="circlearc", x_range=(0, 20), y_range=(0, 20))
    # The arc cannot lift the middle by over 4.1 points, which a fifth of the resamples ask for.
    assert 0.7 < result.standard_error(10) / np.sqrt((xs.var() + ys.var()) / 12) < 1


@pytest.mark.parametrize("anchor", ["internal", "external"])
def test_smoothing_keeps_twelve_moments_and_fills_only_possible_cells(scores, anchor):
    joint = fitted(scores, anchor, method="chained", smoothing="loglinear").x.joint
    totals, anchors = joint.total_points, joint.anchor_points
    assert len(totals) == 13 * (29 if anchor == "internal" else 41)
    assert anchor == "external" or set(totals - anchors) == set(range(29))
    powers = [(1, 1), (1, 2), (2, 1), (2, 2), *((i, 0) for i in range(5))]
    for i, j in powers + [(0, j) for j in range(5)]:
        observed = np.mean(scores[0] ** i * scores[1] ** j)
        assert joint.counts[0] @ (totals**i * anchors**j) == pytest.approx(observed, rel=1e-9)


@pytest.mark.parametrize("common", [2, 3])
def test_smoothing_a_very_short_anchor_keeps_its_counts(common):
    years = TwoYears(items=10, common=common)
    x = years.equate(np.random.default_rng(0), 300, method="chained", smoothing="loglinear").x
    assert_allclose(300 * x.anchor.counts[0], x.anchor.observed.counts)


@pytest.mark.parametrize("options", ANCHOR_SETTINGS, ids=str)
def test_properties_of_every_method(scores, options):
    x, xv, y, yv = scores
    result, at = fitted(scores, **options), np.arange(6, 38.0)
    assert (np.diff(result(np.arange(41))) >= 0).all()
    assert_allclose(result.inverse()(result(at)), at, atol=1e-7)
    assert_allclose(fitted((x, xv, x, xv), **options)(at), at, atol=1e-7)
    assert_allclose(pickle.loads(pickle.dumps(result))(at), result(at))
    halved = {name: (0, ends[1] / 2) for name, ends in YEARS.ranges.items()}
    in_halves = fitted([each / 2 for each in scores], **options | halved)
    assert_allclose(2 * in_halves(at / 2), result(at), atol=1e-6)
    tables = [
        pd.DataFrame({"t": t, "v": v}).value_counts().reset_index() for t, v in ((x, xv), (y, yv))
    ]
    columns = [table[name] for table in tables for name in "tv"]
    counted = fitted(columns, x_counts=tables[0]["count"], y_counts=tables[1]["count"], **options)
    assert_allclose(counted(at), result(at), atol=1e-9)


@pytest.mark.parametrize("method", ["chainedlinear", "chained", "frequency", "tucker"])
def test_forms_may_differ_in_length_and_step(scores, method):
    x, xv, y, yv = scores
    plain = fitted(scores, "external", method=method)
    other = fitted((x, xv, 200 + 10 * y, yv), "external", method=method, y_range=(200, 600))
    assert_allclose(other(MIDDLE), 200 + 10 * plain(MIDDLE))
    assert_allclose(other.standard_error(MIDDLE), 10 * plain.standard_error(MIDDLE), rtol=1e-6)


@pytest.fixture(scope="module")
def crowd():
    return YEARS.scores(np.random.default_rng(2), 40_000)


@pytest.mark.parametrize("options", ANCHOR_SETTINGS, ids=str)
def test_every_method_finds_the_true_equivalents(crowd, options):
    truth = YEARS.true_equivalents(MIDDLE)
    assert abs(equate(crowd[0], crowd[2])(MIDDLE) - truth).min() > 1.8
    # Reweighting by an imperfect anchor leaves some of the groups' difference behind.
    is_close = options["method"] in ("chained", "chainedkernel")
    assert_allclose(fitted(crowd, **options)(MIDDLE), truth, atol=0.35 if is_close else 0.85)


@pytest.mark.parametrize("options", ANCHOR_SETTINGS, ids=str)
def test_the_bootstrap_is_one_equating_for_each_resample(scores, options):
    options = options | ({"bandwidth": 0.6} if "kernel" in options["method"] else {})
    rng, result, samples = np.random.default_rng(5), fitted(scores, **options), []
    for totals, anchors in (scores[:2], scores[2:]):
        pairs, students = np.unique([totals, anchors], axis=1, return_counts=True)
        samples += [pairs, rng.multinomial(len(totals), students / len(totals), 4)]
    singly = [
        fitted([*samples[0], *samples[2]], x_counts=xs, y_counts=ys, **options)(MIDDLE)
        for xs, ys in zip(samples[1], samples[3], strict=True)
    ]
    errors = result.bootstrap(MIDDLE, replications=4, rng=5)
    # A resample's loglinear fit stops once the rest would not show in a standard error.
    rtol = 1e-3 if "smoothing" in options else 0
    assert_allclose(errors, np.std(singly, axis=0, ddof=1), rtol=rtol, atol=1e-7)


@pytest.mark.parametrize("smoothing", ["none", "loglinear"])
@pytest.mark.parametrize("method", ["chainedkernel", "frequencykernel", "kernel"])
def test_analytic_kernel_errors_against_the_bootstrap(scores, method, smoothing):
    x, xv, y, yv = scores
    options = {"method": method, "smoothing": smoothing, "bandwidth": 1.0}
    if method == "kernel":
        result = equate(x, 10 * y, **options)
    else:
        result = fitted((x[xv > 1], xv[xv > 1], y, yv), **options)
    assert result.has_formula
    assert_allclose(result.standard_error(MIDDLE), result.bootstrap(MIDDLE), rtol=0.1)


def test_a_narrow_kernel_gets_the_bootstrap(scores):
    assert not fitted(scores, method="chainedkernel", bandwidth=0.3).has_formula


def test_a_student_who_lacks_either_score_is_left_out(scores):
    x, xv, y, yv = scores
    result = fitted((np.append(x, [np.nan, 40]), np.append(xv, [0, np.nan]), y, yv))
    assert result.x.observed.total == 400
    assert_allclose(result(MIDDLE), fitted(scores)(MIDDLE))


def test_items_that_take_points_off_may_leave_a_total_under_its_anchor():
    scores = [-2, 1, 4], [0, 2, 4], [-1, 2, 5], [0, 2, 4]
    result = equate_anchor(*scores, anchor="internal", x_range=(-5, 10), y_range=(-5, 10))
    assert result(1) == pytest.approx(2)


SMALL = [5, 6, 8, 9], [1, 2, 3, 4]
FULL = {"x_range": (0, 10), "y_range": (0, 10), "anchor_range": (0, 4)}


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        (([5, 1, 8, 9], SMALL[1]), {}, "Entry 2 of x_totals is 1, less than its anchor score of 2"),
        (([5, 6, 10, 9], SMALL[1]), FULL, "Entry 3 of x_totals is 10, .* at most 9"),
        (SMALL, {"anchor": None}, "Say whether"),
        (SMALL, {"anchor": "inside"}, "internal, external"),
        (SMALL, {"method": "circlearc"}, "give `x_range`"),
        (SMALL, FULL | {"method": "nominal", "anchor_range": None}, "give `anchor_range`"),
        (SMALL, {"method": "tucker", "smoothing": "loglinear"}, "leave out loglinear"),
        (SMALL, {"method": "chained", "smoothing": "spline"}, "none, loglinear"),
        (SMALL, {"method": "chained", "smoothing": "loglinear"}, "too few distinct"),
        (SMALL, {"method": "chained", "bandwidth": 2}, "no bandwidth"),
        (SMALL, {"weight": 50}, "write 50%"),
        ((SMALL[0], [2, 2, 2, 2]), {}, "X's anchor has the same score"),
        ((SMALL[0], [4, 3, 2, 1]), {"method": "levine"}, "do not rise"),
        ((SMALL[0], [0, 0, 4, 5]), {"method": "frequency"}, "under two anchor scores"),
        (([5, 5, 6, 6], [0, 0, 0, 6]), {"method": "levine", "weight": 0}, "finds no variance"),
        (
            ([0, 0, 1, 2], [0, 0, 1, 2]),
            {"method": "circlearc", "anchor": "external"} | FULL,
            "rise",
        ),
        ((SMALL[0], [1, 2, 3]), {}, "4 scores but x_anchors has 3"),
        (([5, None], [None, 2]), {}, "No student on form X has both"),
        ((pd.Series([5, 6]), pd.Series([1, 2], [1, 0])), {}, "labels"),
        (([5, 6, 8, 99], SMALL[1]), {}, "In x_totals: the score 99 stands apart.* give `x_range`"),
    ],
)
def test_what_is_refused(x, options, words):
    with pytest.raises(InputError, match=words):
        equate_anchor(*x, *SMALL, **{"anchor": "internal"} | options)


def test_only_a_table_of_every_score_from_zero_stands_in_for_the_range():
    full = ScoreDistribution(range(5), [0, 2, 3, 1, 0])
    assert equate(full, full, method="circlearc")(4) == 4
    for seen in (ScoreDistribution([1, 2, 3], [2, 3, 1]), ScoreDistribution([0, 1, 3], [2, 3, 1])):
        with pytest.raises(InputError, match="y_range"):
            equate(full, seen, method="circlearc")


@pytest.mark.parametrize("method", ["chained", "blended", "frequency"])
def test_resamples_that_methods_share_are_those_that_each_would_draw(scores, method):
    first = equate_anchor(*scores, anchor="internal", method="chained", smoothing="loglinear")
    at = first.x.observed.scores
    first.bootstrap(at, replications=30, rng=5)
    other = Equating.fit(first.design, Procedure.for_anchor(method, None, "loglinear"))
    afresh = other.bootstrap(at, replications=30, rng=np.random.default_rng(5))
    assert other.bootstrap(at, replications=30, rng=5) == pytest.approx(afresh, abs=1e-10)


def test_a_smoothed_resample_keeps_its_own_moments(scores):
    result = equate_anchor(*scores, anchor="internal", method="chained", smoothing="loglinear")
    drawn, _ = next(result.design.resamples(result.x, result.y, (50,), 0))
    smoothed = result.procedure.refit(drawn)
    for found, own in zip(smoothed.joint.moments(), drawn.joint.moments(), strict=True):
        assert abs(found - own).max() < 0.05 * own.std()
