"""Who took which form. A design gives each form's distribution, and resamples its own students."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array
from prxl.core.errors import NotAvailableError
from prxl.equating.distribution import ScoreDistribution
from prxl.equating.form import Form, Pair
from prxl.equating.moments import shares, tally, tally_rows
from prxl.equating.scale import Scale

Seed = int | np.random.Generator | None
# How many resamples are drawn at once, in each of several turns.
Batches = tuple[int, ...]

REPLICATIONS = 1000


@dataclass(frozen=True, eq=False)
class Design(ABC):
    """The margins `x` and `y`, and how their students were drawn."""

    # How many resamples give its usual standard errors.
    replications: ClassVar[int] = REPLICATIONS
    x: ScoreDistribution
    y: ScoreDistribution

    @property
    def joint_cells(self) -> int:
        """How many combinations of scores a resample draws. Separate groups have none."""
        return 0

    def forms(self) -> Pair:
        """The two forms, as observed."""
        return Form("X", self.x, self.x.counts[None]), Form("Y", self.y, self.y.counts[None])

    @abstractmethod
    def resamples(self, x: Form, y: Form, batches: Batches, rng: Seed) -> Iterator[Pair]:
        """For each batch, the fitted forms with a row of unsmoothed counts for each new sample.

        An inverse equating gives form Y first, so forms are told apart by their names.
        """


class RandomGroups(Design):
    """Each form was taken by its own group, and the groups are equivalent."""

    def resamples(self, x: Form, y: Form, batches: Batches, rng: Seed) -> Iterator[Pair]:
        generator = np.random.default_rng(rng)
        for samples in batches:
            xs, ys = (draw(form.observed.counts, samples, generator) for form in (x, y))
            yield replace(x, counts=xs), replace(y, counts=ys)


@dataclass(frozen=True, eq=False)
class SingleGroup(Design):
    """The same students took both forms. Each pair of points that occurs has one of `counts`."""

    x_points: NDArray[np.intp]
    y_points: NDArray[np.intp]
    counts: Array

    @classmethod
    def of(cls, xs: Array, ys: Array, counts: Array | None, x: Scale, y: Scale) -> "SingleGroup":
        """Match two forms' scores row by row, and keep the students who have both."""
        both = ~np.isnan(xs + ys)
        weights = np.ones(both.sum()) if counts is None else np.fmax(counts[both], 0)
        if not weights.any():
            raise NotAvailableError("No student has both scores: leave out the pairing.")
        x_points, y_points, totals = count_pairs(x.points(xs[both]), y.points(ys[both]), weights)
        x_margin = ScoreDistribution.on_scale(x, tally(x_points, totals, x.size))
        y_margin = ScoreDistribution.on_scale(y, tally(y_points, totals, y.size))
        return cls(x_margin, y_margin, x_points, y_points, totals)

    @property
    def joint_cells(self) -> int:
        return len(self.counts)

    def resamples(self, x: Form, y: Form, batches: Batches, rng: Seed) -> Iterator[Pair]:
        generator, points = np.random.default_rng(rng), {"X": self.x_points, "Y": self.y_points}
        for samples in batches:
            drawn = draw(self.counts, samples, generator)
            xs, ys = (tally_rows(points[f.name], drawn, f.observed.scale.size) for f in (x, y))
            yield replace(x, counts=xs), replace(y, counts=ys)


def count_pairs(
    first: NDArray[np.intp], second: NDArray[np.intp], weights: Array | None
) -> tuple[NDArray[np.intp], NDArray[np.intp], Array]:
    """Each pair of points that occurs, in order, and its total weight."""
    size = int(second.max()) + 1
    pairs, which = np.unique(first * size + second, return_inverse=True)
    return pairs // size, pairs % size, tally(which, weights)


def draw(counts: Array, samples: int, generator: np.random.Generator) -> Array:
    """Drawing students with replacement comes to one multinomial draw of the counts."""
    seen = counts > 0
    drawn = np.zeros((samples, len(counts)))
    drawn[:, seen] = generator.multinomial(round(counts.sum()), shares(counts[seen]), samples)
    return drawn
