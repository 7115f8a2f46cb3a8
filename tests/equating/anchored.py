"""Simulated candidates on two forms that share some items, and the forms' true equivalents."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from prxl import equate_anchor
from prxl.equating.procedure import ANCHOR_METHODS, Procedure
from prxl.equating.result import Equating
from prxl.equating.side_by_side import match_interval
from prxl.reliability.drift import item_drift

ANCHOR_SETTINGS = [{"method": name} for name in ANCHOR_METHODS] + [
    {"method": name, "smoothing": "loglinear"}
    for name in (
        "chained",
        "blended",
        "frequency",
        "braunholland",
        "chainedkernel",
        "frequencykernel",
    )
]

# How far X's group is ahead, and the second trait's share.
SET_UPS = (0, 0), (0.25, 0), (0.5, 0), (-0.5, 0), (0, 0.3), (0.25, 0.3), (0.5, 0.3)


@dataclass(frozen=True)
class TwoYears:
    """Two-parameter logistic items, of which the first `common` are on both forms.

    Form X's other items are `harder` logits harder, and its group is `ahead` by so many SDs. The
    items that are not common have a `second` share of their variance from a trait in which the
    groups are equal.
    """

    items: int = 40
    common: int = 12
    harder: float = 0.4
    ahead: float = 0.3
    second: float = 0.0

    @property
    def ranges(self):
        ends = (0, self.items)
        return {"x_range": ends, "y_range": ends, "anchor_range": (0, self.common)}

    def chances(self, form, ability, other=0.0):
        own = np.linspace(-1.6, 1.2, self.items - self.common) + self.harder * (form == "x")
        difficulties = np.append(np.linspace(-1.6, 1.2, self.common), own)
        slopes = np.resize([0.8, 1.4, 1.1], self.items)
        share = self.second * (np.arange(self.items) >= self.common)
        traits = np.multiply.outer(ability, np.sqrt(1 - share))
        return expit(slopes * (traits + np.multiply.outer(other, np.sqrt(share)) - difficulties))

    def responses(self, rng, form, students, drift=0.0):
        """A row of marks for each student. `drift` makes the middle common item so much easier."""
        ability = rng.normal(self.ahead * (form == "x"), 1, students)
        chances = self.chances(form, ability, rng.normal(size=students) if self.second else 0.0)
        item = chances[..., self.common // 2]
        item[...] = item / (item + (1 - item) * np.exp(-drift))
        return (rng.random(chances.shape) < chances).astype(float)

    def scores(self, rng, students):
        """X's totals and anchor scores, and then Y's."""
        marks = [self.responses(rng, form, students) for form in "xy"]
        return [each[:, :end].sum(axis=1) for each in marks for end in (None, self.common)]

    def equate(self, rng, students, **options):
        return equate_anchor(
            *self.scores(rng, students), anchor="internal", **self.ranges | options
        )

    def true_equivalents(self, scores, source="x", target="y"):
        """Equipercentile equivalents, had the whole of both populations taken both forms."""
        ability, other = np.mgrid[-6:6:121j, -4:4:17j].reshape(2, -1)
        density = np.exp(-(ability**2) / 2) + np.exp(-((ability - self.ahead) ** 2) / 2)
        density, below = density * np.exp(-(other**2) / 2), {}
        for form in "xy":
            totals = np.eye(1, self.items + 1).repeat(len(ability), axis=0)
            for chance in self.chances(form, ability, other).T[:, :, None]:
                totals = totals * (1 - chance) + np.roll(totals, 1, axis=1) * chance
            below[form] = np.append(0, (density @ totals).cumsum() / density.sum())
        edges = np.arange(self.items + 2) - 0.5
        return np.interp(np.interp(scores, edges, below[source]), below[target], edges)


def drift_rates(students, drift, runs, ahead=0.3):
    """How often one of 15 items that is `drift` logits easier is flagged, and how often another."""
    rng, years = np.random.default_rng(0), TwoYears(15, 15, ahead=ahead)
    flags = np.array(
        [
            item_drift(
                years.responses(rng, "x", students, drift),
                years.responses(rng, "y", students),
                np.ones(15),
            ).is_flagged
            for _ in range(runs)
        ]
    )
    others = np.delete(flags, 7, axis=1) if drift else flags
    return flags[:, 7].mean(), others.any(axis=1).mean()


def pass_mark_coverage(students, method, smoothing, runs, resamples=200, ahead=0.3, second=0.0):
    """How often the true match of 24 is within 1.96 errors, and within the report's interval.

    The third figure is the mean width of the second over that of the first.
    """
    rng, years, cut = np.random.default_rng(0), TwoYears(ahead=ahead, second=second), 24
    truth, found = years.true_equivalents(cut, "y", "x"), []
    for _ in range(runs):
        result = years.equate(rng, students, method=method, smoothing=smoothing)
        back = result.inverse()
        match, error = back(cut), back.bootstrap(cut, replications=resamples)
        low, high = match_interval(result.design, cut, match, error)
        margin = 1.96 * error
        found.append(
            (abs(match - truth) <= margin, low <= truth <= high, (high - low) / margin / 2)
        )
    return np.mean(found, axis=0)


def match_errors(students, settings, runs, ahead, second):
    """Each method and smoothing's root mean squared error, in the matches of three pass marks."""
    rng, years, cuts = np.random.default_rng(1), TwoYears(ahead=ahead, second=second), [16, 24, 30]
    procedures = [Procedure.for_anchor(method, None, smoothing) for method, smoothing in settings]
    designs = (years.equate(rng, students).design for _ in range(runs))
    matches = [[Equating.fit(d, each).inverse()(cuts) for each in procedures] for d in designs]
    return np.sqrt(((matches - years.true_equivalents(cuts, "y", "x")) ** 2).mean(axis=(0, 2)))
