"""The curves of true scores that a group with no norms could have, each with its chance.

A large group gets the fitted `Prior` and its rivals. A small one gets normal curves of every mean
and SD. So does one that was picked by this same score, as the students near a cut are: it is then
weighed as a slice of a wider group. All lengths are in SEMs.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, softmax

from prxl.accuracy.error_scale import ErrorScale
from prxl.accuracy.group_prior import MOST_COUNTED, STRAY_SHARE, STRAY_SPREAD, middles
from prxl.accuracy.picking import FEWEST_FITTED, fit_unless_edged
from prxl.accuracy.standing import Standing
from prxl.core.arrays import Array

# Five cells to an SEM leave a chance within .002 of its integral.
_CELLS_AN_SEM, _MOST_CELLS, _REACH = 5, 2000, 5
# The means that are tried for a whole group, in standard errors, and the number of SDs.
_OWN_MEANS, _OWN_SDS = np.linspace(-3.6, 3.6, 7), 12
# The same for a wider group, whose means are in its own SDs. Its reliability is from .6 to .97.
_WIDER_MEANS, _WIDER_SDS = np.linspace(-3, 3, 25), np.linspace(1.2, 5.4, 8)
# A thin slice says little of that SD, so it is taken to be near that at a reliability of .9.
_USUAL_SD, _SD_DOUBT = 3.0, 0.7
# The odds that a list was cut off below, and likewise above, before its scores are seen,
# and the least share of a whole grade that it may be.
_PICKED_ODDS, _THINNEST_SLICE = 0.1, 0.005
# A larger slice counts as this many students, or one of the few wider curves would take all the
# weight.
_MOST_IN_SLICE = 150
_LEAST_WEIGHT, _TINY = 3e-5, np.finfo(float).tiny


class PossibleGroups(NamedTuple):
    """Each curve has one of the `weights`, and a row of `masses` in the cells between `edges`."""

    edges: Array
    masses: Array
    weights: Array

    @classmethod
    def of(
        cls, scale: ErrorScale, everyone: Standing, *, doubts_bend: bool = False
    ) -> "PossibleGroups":
        """From each student's result.

        A bend that is fitted to noisy results, such as gains, may be mere luck. With `doubts_bend`
        it is weighed against the normal curves.
        """
        points = everyone.points
        start, end = points.min() - _REACH, points.max() + _REACH
        edges = np.linspace(start, end, min(int(_CELLS_AN_SEM * (end - start)), _MOST_CELLS) + 1)
        results, students = everyone.tallied(30)
        centre, unit = points.mean(), max(points.std(), _USUAL_SD)
        in_sds = Standing(results.low - centre, results.high - centre, results.error).over(unit)
        prior = fit_unless_edged(in_sds, students) if points.size >= FEWEST_FITTED else None
        counted = students * min(1, (MOST_COUNTED if prior else _MOST_IN_SLICE) / points.size)
        if prior:
            others = softmax(prior.rivals((middles(edges) - centre) / unit), axis=1)
            evenly = np.full(len(others), 1 / len(others))
            if not doubts_bend:
                return cls(edges, others, evenly)
        normal = _NormalCurves(results, counted, edges, scale)
        masses, as_whole = normal.of_whole_group()
        if prior:
            bent = prior.bent_chance
            weights = np.append((1 - bent) * softmax(as_whole), bent * evenly)
        else:
            others, as_slice = normal.of_wider_group()
            weights = softmax(np.append(as_whole, as_slice))
        masses, counts = np.vstack([masses, others]), weights > _LEAST_WEIGHT
        return cls(edges, masses[counts], weights[counts] / weights[counts].sum())

    def mean_of(self, values: Array, results: Standing) -> Array:
        """By result, quantity and curve, the posterior mean of `values`: one for each cell."""
        likelihood = softmax(results.log_likelihood(middles(self.edges)), axis=1)
        sums = (likelihood[:, None] * values).reshape(-1, likelihood.shape[1]) @ self.masses.T
        totals = (likelihood @ self.masses.T).clip(_TINY)
        return sums.reshape(len(totals), -1, self.weights.size) / totals[:, None]

    def chances_over(self, results: Standing, cuts: Array, blurs: Array) -> Array:
        """By result, cut and curve, the chance of a true score over each result's row of cuts.

        A cut that is not known exactly has an SD, in `blurs`, and is spread evenly to match.
        """
        widths = np.hypot(self.edges[1] - self.edges[0], np.sqrt(12) * blurs)[..., None]
        share_over = 0.5 + (middles(self.edges) - cuts[..., None]) / widths
        return self.mean_of(share_over.clip(0, 1), results)


class _NormalCurves:
    """Curves that are normal in the scores themselves: their masses, and the log of each's odds."""

    def __init__(self, results: Standing, students: Array, edges: Array, scale: ErrorScale) -> None:
        self._results, self._students, self._true = results, students, middles(edges)
        self._likelihood = softmax(results.log_likelihood(self._true), axis=1)
        # The outer cells take the tails, which matter to a student at a floor or a ceiling.
        self._bounds = np.r_[-np.inf, scale.evenly(edges[1:-1]), np.inf]
        scores, self._size = scale.evenly(results.points), students.sum()
        self._centre = students @ scores / self._size
        self._spread = max(np.sqrt(students @ (scores - self._centre) ** 2 / self._size), 1)

    def of_whole_group(self) -> tuple[Array, Array]:
        """With flat priors on the mean and the SD."""
        root = np.sqrt(self._size)
        # The SDs run from 4 standard errors under the scores' own, less the error, to 10 over it,
        # since a floor or a ceiling hides some of the spread.
        least = np.sqrt(max((self._spread * np.exp(-2.8 / root)) ** 2 - 1.5, 0))
        most = self._spread * (1 + 7 / root)
        ends = np.sinh(np.linspace(np.arcsinh(least), np.arcsinh(most), _OWN_SDS + 1))
        sds = middles(ends)
        shifts = _OWN_MEANS[:, None] * np.hypot(sds, 1) / root
        return self._weighed(shifts, sds, np.diff(ends), STRAY_SHARE)

    def of_wider_group(self) -> tuple[Array, Array]:
        """If all beyond one end of the results, or both, were left out.

        A cut-off could lie at any percentile. The chance that it lies just past the last student
        who was kept is thus about one student's share of the group.
        """
        results, size, sds = self._results, self._size, _WIDER_SDS
        sd_odds = (sds[1] - sds[0]) * np.exp(-(((sds - _USUAL_SD) / _SD_DOUBT) ** 2) / 2)
        masses, logs = self._weighed(_WIDER_MEANS[:, None] * sds, sds, sd_odds)
        half_step = np.diff(np.unique(results.points)).min(initial=1) / 2
        error = self._students @ results.error / size
        ends = results.low.min() - half_step, results.high.max() + half_step
        under, upto = (masses @ ndtr((end - self._true) / error) for end in ends)
        kept = np.array([1 - under, upto, upto - under]).clip(_TINY)
        odds = [[1], [1], [2]] * np.log(_PICKED_ODDS * kept / size) - size * np.log(kept)
        return masses, logs + np.logaddexp.reduce(np.where(kept > _THINNEST_SLICE, odds, -np.inf))

    def _weighed(
        self, shifts: Array, sds: Array, sd_odds: Array, stray_share: float = 0
    ) -> tuple[Array, Array]:
        """Each SD has a column of evenly spaced `shifts` of the mean from the scores' own."""
        bounds = self._bounds - self._centre
        masses = np.diff(ndtr((bounds - shifts[..., None]) / sds[:, None])).reshape(shifts.size, -1)
        masses += stray_share * np.diff(ndtr(bounds / (STRAY_SPREAD * self._spread)))
        logs = self._students @ np.log((self._likelihood @ masses.T).clip(_TINY))
        return masses, logs + np.tile(np.log(sd_odds * (shifts[1] - shifts[0])), len(shifts))
