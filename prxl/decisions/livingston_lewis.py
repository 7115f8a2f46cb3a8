"""Livingston and Lewis's (1995) classification, from a reliability and a distribution of scores."""

from dataclasses import dataclass
from math import floor, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, betainc, betaincinv, expit, softmax

from prxl.core.arrays import Array, Numbers, one_number
from prxl.core.domains import PROPORTION, Domain
from prxl.core.errors import OutOfRangeError, UnreadableError
from prxl.decisions.classification import Classification, rising_cuts
from prxl.equating import distribution
from prxl.equating.distribution import ScoreDistribution

# The fourth moment needs a test of over three items. No real test is as good as the longest.
SHORTEST, LONGEST = 3, 3_000
# The tanh-sinh rule. Its nodes crowd to the ends of a level, where students are misplaced.
_STEPS = np.linspace(-3, 3, 97)
_NODES = expit(np.pi * np.sinh(_STEPS))
_WEIGHTS = softmax(np.log(np.cosh(_STEPS) * _NODES * _NODES[::-1]))
# Far under this, SciPy's inverse can be NaN.
_LEAST_RANK = 1e-14


class TrueShares(NamedTuple):
    """True scores, as shares of the scale: Beta(a, b), stretched to run from `low` to `high`."""

    a: float
    b: float
    low: float = 0.0
    high: float = 1.0

    @property
    def parameters(self) -> int:
        """4, or 2 where no four-parameter beta fits inside the scale."""
        return 2 if (self.low, self.high) == (0, 1) else 4


@dataclass(frozen=True, eq=False, repr=False)
class ScoreClassification(Classification):
    """A `Classification`, and the model that it came from.

    length: The effective length: how many like items would be as reliable as the test.
    true_scores: The beta distribution that was fitted.
    """

    length: float
    true_scores: TrueShares


def score_accuracy(
    rel: float,
    cuts: Numbers,
    score_range: Numbers,
    scores: Numbers,
    counts: Numbers = None,
    *,
    step: float | None = None,
) -> ScoreClassification:
    """Classification at cut scores, by Livingston and Lewis's method.

    rel: The test's reliability, among these students.
    cuts: The lowest passing score, or that of each level, in any order.
    score_range: The lowest and highest possible score.
    scores, counts, step: As in `ScoreDistribution`.

    >>> score_accuracy(0.5, 2, (0, 4), [0, 1, 2, 3, 4], [5, 8, 9, 8, 5])
    <Classification: accuracy 0.75, consistency 0.706>
    """
    ends = distribution.score_range("score_range", score_range)
    if not ends:
        raise UnreadableError("score_range is blank: give the lowest and highest possible score.")
    form = ScoreDistribution(scores, counts, step=step, low=ends["low"], high=ends["high"])
    return BinomialModel.of(rel, form.scores, form.counts).classify(cuts, form.step)


@dataclass(frozen=True, eq=False)
class BinomialModel:
    """A test as so many like items, of which a student's true share is their chance on each.

    `moments` are the first four raw moments of the true shares.
    """

    lowest: float
    span: float
    length: float
    moments: Array

    @classmethod
    def of(cls, rel: float, scores: Array, counts: Array) -> "BinomialModel":
        """Fit to the counts of rising scores, of which the first and last are the scale's ends."""
        reliability = one_number("rel", np.nan if rel is None else rel, PROPORTION) or 0.0
        if np.count_nonzero(counts) < 2:
            raise OutOfRangeError("Every student has one score: give students whose scores differ.")
        span = float(scores[-1] - scores[0])
        shares, weights = (scores - scores[0]) / span, counts / counts.sum()
        mean = weights @ shares
        variance = weights @ (shares - mean) ** 2
        length = (mean * (1 - mean) - reliability * variance) / (variance * (1 - reliability))
        if not SHORTEST < length <= LONGEST:
            raise OutOfRangeError(
                f"These scores and a reliability of {reliability:.3g} make the test as good as "
                f"{length:,.1f} items, but the method needs over {SHORTEST} and at most "
                f"{LONGEST:,}: check the reliability and the range of scores."
            )
        fewer = np.arange(4)[:, None]
        moments = np.cumprod((length * shares - fewer) / (length - fewer), axis=0) @ weights
        return cls(float(scores[0]), span, float(length), moments)

    @property
    def two_parameters(self) -> TrueShares:
        """The beta distribution over the whole scale that has the true mean and variance."""
        mean, second = self.moments[:2].tolist()
        size = mean * (1 - mean) / (second - mean**2) - 1
        return TrueShares(mean * size, (1 - mean) * size)

    @property
    def best_fit(self) -> TrueShares:
        """The beta distribution that has all four moments, if one lies inside the scale."""
        mean, second, third, fourth = self.moments.tolist()
        variance = second - mean**2
        skew = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
        kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2
        if not skew**2 + 1 < kurtosis < 3 + 1.5 * skew**2:
            return self.two_parameters
        size = 6 * (kurtosis - skew**2 - 1) / (6 + 3 * skew**2 - 2 * kurtosis)
        tilt = (size + 2) * skew / sqrt((size + 2) ** 2 * skew**2 + 16 * (size + 1))
        a, b = size * (1 - tilt) / 2, size * (1 + tilt) / 2
        width = sqrt(variance * (size + 1) / (a * b))
        low, high = mean - a * width, mean + b * width
        return TrueShares(a, b, low, high) if low >= 0 and high <= 1 else self.two_parameters

    def classify(self, cuts: Numbers, step: float) -> ScoreClassification:
        """Both tables, as integrals over the ranks of the students in each true level."""
        true, items = self.best_fit, floor(self.length + 0.5)
        above, width = self.above_lowest(cuts), true.high - true.low
        true_edges = ((above / self.span - true.low) / width).clip(0, 1)
        # Two humps have a leap between them, which must come at the end of a piece.
        ends = np.sort(np.r_[0, true_edges, 0.5, 1])
        ranks = betainc(true.a, true.b, ends)[:, None]
        sizes = np.diff(ranks, axis=0)
        nodes = (ranks[:-1] + sizes * _NODES).clip(_LEAST_RANK, 1)
        shares = true.low + width * betaincinv(true.a, true.b, nodes)

        # A cut between two scores passes the higher. The edge is half a step below that.
        edges = items * (np.ceil(above / step - 1e-9) - 0.5) * step / self.span
        # The number right that an edge falls in passes in part, as if spread half an item each way.
        right, failing = np.divmod(edges + 0.5, 1)
        reaches, beats = (bdtrc(k, items, shares[..., None]) for k in (right - 1, right))
        passing = (1 - failing) * reaches + failing * beats
        # By piece, node and reported level.
        reported = -np.diff(passing, prepend=1, append=0).clip(max=0)
        students = (sizes * _WEIGHTS)[..., None] * reported
        twice = np.vstack(students).T @ np.vstack(reported)
        table = np.zeros_like(twice)
        np.add.at(table, true_edges.searchsorted(ends[:-1], "right"), students.sum(axis=1))
        return ScoreClassification(table, twice, self.length, true)

    def above_lowest(self, cuts: Numbers) -> Array:
        """How far each cut is above the lowest score, in rising order."""
        scale = Domain(self.lowest, round(self.lowest + self.span, 9), includes_high=True)
        return rising_cuts(cuts, scale) - self.lowest
