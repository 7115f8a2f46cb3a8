"""Rogosa's quantities, beside the normal cdf that they are made of."""

from collections.abc import Callable
from math import exp, sqrt, tau
from typing import Any

import numpy as np
from scipy.integrate import quad
from scipy.special import ndtr, ndtri
from scipy.stats import norm

import prxl
from benchmarks.race import Race, as_sent
from prxl.core.arrays import Array
from prxl.udfs import call

VALUES = 100_000
REL, TOL, CHANCE = 0.9, 0.1, 0.8


def _percentiles(size: int) -> Array:
    return np.random.default_rng(0).uniform(0.001, 0.999, size)


def _cdfs(size: int) -> Callable[[], Array]:
    z = np.random.default_rng(1).normal(size=size)
    return lambda: ndtr(z)


def _equation_3_2(p: Array) -> Array:
    ends = norm.ppf(np.clip([p - TOL, p + TOL], 0, 1))
    low, high = norm.cdf(ends, REL**0.5 * norm.ppf(p), (1 - REL) ** 0.5)
    return high - low


def _equation_4_2(p: float) -> float:
    m, s = REL**0.5 * ndtri(p), (1 - REL) ** 0.5

    def within(u: float) -> float:
        rank = ndtr(m + s * u)
        low, high = ndtri(max(rank - TOL, 0)), ndtri(min(rank + TOL, 1))
        return exp(-u * u / 2) / sqrt(tau) * (ndtr((high - m) / s) - ndtr((low - m) / s))

    kinks = np.clip((ndtri([TOL, 1 - TOL]) - m) / s, -7, 7)
    return quad(within, -8, 8, points=kinks, epsabs=1e-8, epsrel=0, limit=200)[0]


def _agree(ours: Any, expected: Any) -> None:
    np.testing.assert_allclose(np.ravel(ours), expected, rtol=0, atol=1e-7)


def hit_rate(scale: int) -> Race:
    p = _percentiles(VALUES * scale)
    return Race(
        f"hit rate, {p.size:,} values",
        "as many cdfs",
        lambda: prxl.hit_rate(REL, p, TOL),
        _cdfs(p.size),
        lambda ours, _: _agree(ours, _equation_3_2(p)),
        target=15,
    )


def retest(scale: int) -> Race:
    p = _percentiles(VALUES * scale)
    return Race(
        f"retest, {p.size:,} values",
        "as many cdfs",
        lambda: prxl.retest(REL, p, TOL),
        _cdfs(p.size),
        lambda ours, _: _agree(ours[:100], [_equation_4_2(each) for each in p[:100]]),
        target=300,
    )


def retest_beside_quad(scale: int) -> Race:
    p = _percentiles(300 * scale)
    return Race(
        f"retest, {p.size:,} values",
        "`scipy.integrate.quad` on Eq. 4.2",
        lambda: prxl.retest(REL, p, TOL),
        lambda: [_equation_4_2(each) for each in p],
        _agree,
        target=None,
        faster=True,
    )


def range_of_cells(scale: int) -> Race:
    p = _percentiles(VALUES * scale)
    cells = as_sent(p)
    return Race(
        f"HITRATE on a range of {p.size:,} cells",
        "as many cdfs",
        lambda: call("HITRATE", REL, cells, TOL),
        _cdfs(p.size),
        lambda ours, _: _agree(ours, _equation_3_2(p)),
        target=100,
    )


def single_cells(scale: int) -> Race:
    p = _percentiles(1000 * scale)
    cells = p.tolist()
    return Race(
        f"HITRATE in {p.size:,} single cells",
        "as many cdfs",
        lambda: [call("HITRATE", REL, cell, TOL) for cell in cells],
        # One small array would flatter prxl, so its share of a large one is timed.
        _cdfs(p.size * 100),
        lambda ours, _: _agree(ours, _equation_3_2(p)),
        target=8000,
        their_share=0.01,
    )


def _inverse_in_cells(name: str, asked: str, scale: int) -> Race:
    cells = _percentiles(100 * scale).tolist()
    forward = prxl.hit_rate if name == "HITRATE" else prxl.retest

    def inverse(p: float) -> Any:
        return call(name + asked, *((REL, p) if asked == "TOL" else (p, TOL)), CHANCE)

    def check(found: list[float], _: object) -> None:
        chances = forward(REL, cells, found) if asked == "TOL" else forward(found, cells, TOL)
        _agree(chances, CHANCE)

    return Race(
        f"{name}{asked} in {len(cells):,} single cells",
        f"{name} in as many",
        lambda: list(map(inverse, cells)),
        lambda: [call(name, REL, p, TOL) for p in cells],
        check,
        target=10,
    )


def hit_rate_tolerance_cells(scale: int) -> Race:
    return _inverse_in_cells("HITRATE", "TOL", scale)


def hit_rate_reliability_cells(scale: int) -> Race:
    return _inverse_in_cells("HITRATE", "REL", scale)


def retest_tolerance_cells(scale: int) -> Race:
    return _inverse_in_cells("RETEST", "TOL", scale)


def retest_reliability_cells(scale: int) -> Race:
    return _inverse_in_cells("RETEST", "REL", scale)


RACES = (
    hit_rate,
    retest,
    retest_beside_quad,
    range_of_cells,
    single_cells,
    hit_rate_tolerance_cells,
    hit_rate_reliability_cells,
    retest_tolerance_cells,
    retest_reliability_cells,
)
