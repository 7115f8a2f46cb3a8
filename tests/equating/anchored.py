"""Simulated candidates on two forms that share some items, and the forms' true equivalents."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from prxl import equate_anchor
from prxl.equating.drift import item_drift
from prxl.equating.procedure import ANCHOR_METHODS
from prxl.equating.side_by_side import match_interval

ANCHOR_SETTINGS = [{"method": name} for name in ANCHOR_METHODS] + [
    {"method": name, "smoothing": "loglinear"}
    for name in ("chained", "frequency", "braunholland", "chainedkernel", "frequencykernel")
]


@dataclass(frozen=True)
class TwoYears:
    """Two-parameter logistic items, of which the first `common` are on both forms.

    Form X's other items are `harder` logits harder, and its group is `ahead` by so many SDs.
    """

    items: int = 40
    common: int = 12
    harder: float = 0.4
    ahead: float = 0.3

    @property
    def ranges(self):
        ends = (0, self.items)
        return {"x_range": ends, "y_range": ends, "anchor_range": (0, self.common)}

    def chances(self, form, ability):
        own = np.linspace(-1.6, 1.2, self.items - self.common) + self.harder * (form == "x")
        difficulties = np.append(np.linspace(-1.6, 1.2, self.common), own)
        slopes = np.resize([0.8, 1.4, 1.1], self.items)
        return expit(slopes * (ability[..., None] - difficulties))

    def responses(self, rng, form, students, drift=0.0):
        """A row of marks for each student. `drift` makes the middle common item so much easier."""
        chances = self.chances(form, rng.normal(self.ahead * (form == "x"), 1, students))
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
        ability = np.linspace(-6, 6, 121)
        density = np.exp(-(ability**2) / 2) + np.exp(-((ability - self.ahead) ** 2) / 2)
        below = {}
        for form in "xy":
            totals = np.eye(1, self.items + 1).repeat(len(ability), axis=0)
            for chance in self.chances(form, ability).T[:, :, None]:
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


def pass_mark_coverage(students, method, smoothing, runs, resamples=200, ahead=0.3):
    """How often the true match of 24 is within 1.96 errors, and within the report's interval.

    The third figure is the mean width of the second over that of the first.
    """
    rng, years, cut = np.random.default_rng(0), TwoYears(ahead=ahead), 24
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
