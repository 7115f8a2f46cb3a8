"""What a fit says of its items: their errors, how well they fit, and which anchors have moved."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError
from prxl.core.prose import and_list
from prxl.irt import drift
from prxl.irt.items import EXTREME_SCORE, Flags, Indices, Items
from prxl.irt.likelihood import Posterior

# With fewer, a slope's error is nearly as large as real items' slopes differ.
FEWEST_FOR_SLOPE = 300
# Each resample has its own curves to work out. So many give a standard error to about 5%.
RESAMPLES = 200
# So many of a group's candidates show how the rest vary, to about 1%.
_MOST_RESAMPLED = 5_000
# Wright and Linacre's (1994) limit for a high-stakes test.
_POOR_INFIT, _POOR_INFIT_Z = 1.2, 3
# If so many should have got some score, it is no chance that none did.
_SURELY_SEEN = 10


@dataclass(frozen=True, eq=False)
class Calibration:
    """Fitted `items`, of which some are `is_held` at a bank's values, in the responses' order.

    Two kinds of item have no parameters. One that `is_unsettled` has no slope that fits best, and
    the usual one stood in for it. One that `lacks_takers` for a slope had no part in the fit.
    """

    posterior: Posterior
    is_unsettled: Flags
    is_held: Flags
    takers: Array
    lacks_takers: Flags

    def __repr__(self) -> str:
        return f"<Calibration: {len(self.items):,} items, {self.is_held.sum():,} of them held>"

    @property
    def items(self) -> Items:
        """The curves, in which a score that nobody got cannot occur."""
        return self.posterior.model.items

    @property
    def log_likelihood(self) -> float:
        """The marginal log-likelihood."""
        return self.posterior.log_likelihood

    @property
    def means(self) -> Array:
        """Each group's mean ability, in the order in which the groups come."""
        return self.posterior.model.means

    @property
    def sds(self) -> Array:
        """Each group's standard deviation of ability."""
        return self.posterior.model.sds

    @cached_property
    def is_whole(self) -> Flags:
        """Which items have every parameter, and so could go in a bank."""
        return ~np.isnan(self.items.locations) & (self.items.slopes > 0) & ~self.is_unsettled

    @cached_property
    def errors(self) -> tuple[Array, Array]:
        """The standard errors of each `a`, and of the difficulties. What was not fitted has NaN."""
        model, items = self.posterior.model, self.items
        # A parameter that was not fitted takes the last row and column, which are zeros.
        covariance = np.pad(self.posterior.covariance, (0, 1))
        intercept, slope = np.full(items.intercepts.shape, -1), np.full(len(items), -1)
        places = np.arange(len(covariance))
        intercept[model.free_intercepts] = places[: model.slope_places.start]
        slope[model.free_slopes] = places[model.slope_places]
        # The delta method: b is the fall from one intercept to the next, over the slope.
        b = items.difficulties
        at = np.array([intercept[:-1], intercept[1:], np.broadcast_to(slope, b.shape)])
        rates = np.array([np.ones_like(b), -np.ones_like(b), -b]) / items.slopes
        variances = (rates[:, None] * rates * covariance[at[:, None], at]).sum(axis=(0, 1))
        of_a = np.where(model.free_slopes, covariance[slope, slope], np.nan) ** 0.5 / items.d
        return of_a, np.where(self.is_held, np.nan, variances**0.5)

    @cached_property
    def mean_squares(self) -> tuple[Array, Array]:
        """Each item's infit and outfit, averaged over each candidate's posterior."""
        at, (means, variances, takers) = self.posterior, self._at_nodes
        scores = at.sample.scores
        # For each item and node, the sum of its takers' squared residuals.
        squares = at.by_node(scores**2) - 2 * means * at.by_node(scores) + takers * means**2
        # Far out, an item's variance is too small to divide by, and nobody is there.
        ratios = np.divide(squares, variances, out=np.zeros_like(squares), where=variances > 1e-10)
        varies = (at.sample.counts > 0).sum(axis=0) > 1
        infit = squares.sum(axis=1) / np.where(varies, (takers * variances).sum(axis=1), np.nan)
        return infit, ratios.sum(axis=1) / np.where(varies, self.takers, np.nan)

    @cached_property
    def fits_poorly(self) -> Flags:
        """Which fitted items have an infit that is high, and beyond chance."""
        at, (means, variances, takers) = self.posterior, self._at_nodes
        # Wright and Masters' (1982) standard error of the sum of the squared residuals.
        fourth = ((self.items.scores[..., None] - means) ** 4 * at.chances).sum(axis=0)
        spread = np.sqrt((takers * (fourth - variances**2)).sum(axis=1).clip(0))
        infit = np.where(self.is_held, np.nan, self.mean_squares[0])
        excess = (infit - 1) * (takers * variances).sum(axis=1)
        return (infit > _POOR_INFIT) & (excess > _POOR_INFIT_Z * spread)

    @cached_property
    def has_moved(self) -> Flags:
        """Which held items are clearly harder or easier than the bank says, beside the others."""
        moved = np.zeros_like(self.is_held)
        moved[self.is_held] = drift.moved(*self.gaps)
        return moved

    @cached_property
    def displacements(self) -> Array:
        """How much harder each held item was than the bank says, beside the steady ones."""
        (gaps, errors), slopes = self.gaps, self.items.slopes[self.is_held]
        is_steady, found = ~self.has_moved[self.is_held], np.full(len(self.items), np.nan)
        if self.is_held.any():
            weights = is_steady * (slopes / errors) ** 2
            found[self.is_held] = gaps / slopes - np.average(gaps / slopes, weights=weights)
        return found

    @property
    def scatter(self) -> float:
        """How much wider the steady anchors' gaps spread than these answers alone would make them.

        That is the bank's own error, and any slight drift.
        """
        gaps, errors = (each[~self.has_moved[self.is_held]] for each in self.gaps)
        return max(drift.scatter(gaps, errors), 1) if len(gaps) > 1 else 1

    @cached_property
    def gaps(self) -> tuple[Array, Array]:
        """In logits, the shift that would fit each held item's own total, and its error."""
        at, held = self.posterior, np.flatnonzero(self.is_held)
        items, takers = self.items.take(held), at.takers[held]
        got = (self.items.scores * at.sample.counts).sum(axis=0)[held]
        got = got.clip(EXTREME_SCORE, self.takers[held] * items.points - EXTREME_SCORE)
        gaps, step = np.zeros(len(held)), np.ones(1)
        while abs(step).max(initial=0) > 1e-8:
            moments = items.rescaled(1, gaps / items.slopes).moments(at.nodes)
            expected, information = ((takers * each).sum(axis=1) for each in moments)
            # Short steps cannot overshoot for ever, as Newton's can on an S-shaped curve.
            step = ((expected - got) / information).clip(-1 / items.points, 1 / items.points)
            gaps += step
        return gaps, information**-0.5

    def require_form(self, positions: Indices) -> None:
        """Refuse some items whose total the fit does not describe."""
        if (is_lacking := self.lacks_takers[positions]).any():
            raise too_few_for_slopes(int(self.takers[positions][is_lacking].min()))
        counts, points = self.posterior.sample.counts[:, positions], self.items.points[positions]
        at_ends = counts[0] + counts[points, np.arange(len(points))]
        # One such item may lack part marks by chance. Several are right or wrong, and weighted.
        weighted = positions[(points > 1) & (at_ends == counts.sum(axis=0)) & (counts[0] > 0)]
        if len(weighted) > 1:
            raise OutOfRangeError(
                f"Nobody has part marks on {self.items.names[weighted[0]]!r} and others like it, "
                "but IRT takes each point for a step: score right-or-wrong items as 1 or 0."
            )

    def require_anchors(self) -> None:
        """Refuse held items that are not the bank's, or that were scored in another way."""
        at, held = self.posterior, np.flatnonzero(self.is_held)
        banked = self.items.take(held)
        if drift.are_other_items(np.median(banked.slopes) * banked.locations, *self.gaps):
            raise OutOfRangeError(
                f"The items that the bank also names, such as {banked.names[0]!r}, are not as hard "
                "as it says: check the key and the bank's units, and head each item by its own "
                "name in the bank."
            )
        expected = (at.chances[:, held] * at.takers[held]).sum(axis=2)
        is_unseen = (at.sample.counts[:, held] == 0) & (expected > _SURELY_SEEN)
        for score, item in np.argwhere(is_unseen & (banked.points > 1)):
            raise OutOfRangeError(
                f"The item {banked.names[item]!r} is out of {banked.points[item]} in the bank, but "
                f"nobody scored {score}, as many should have: score it as the bank does."
            )

    def resampled(self, samples: int, generator: np.random.Generator) -> list[Items]:
        """The items of bootstrap samples of each group, each by one Newton step from these."""
        at = self.posterior
        gradients = np.zeros((samples, len(at.model.owners)))
        for is_in in at.sample.is_in.T:
            members = np.flatnonzero(is_in[at.sample.booklet])
            some = generator.permutation(members)[:_MOST_RESAMPLED]
            draws = generator.integers(len(some), size=(samples, len(some)))
            times = np.array([np.bincount(drawn, minlength=len(some)) for drawn in draws])
            gradients += (times - 1) @ at.own_gradients(some) * np.sqrt(len(members) / len(some))
        return [at.model.moved(step).items for step in gradients @ at.covariance]

    @cached_property
    def notes(self) -> list[str]:
        """Why each item lacks a parameter, or that it has moved, or else nothing."""
        return list(map(self._note, range(len(self.items))))

    def table(self) -> dict[str, list[Any]]:
        """The columns of IRTITEMS, with NaN for a blank. It serves as any function's `items`."""
        items, (of_a, of_b), (infit, outfit) = self.items, self.errors, self.mean_squares
        steps = [f"b{step}" for step in range(1, len(of_b) + 1)]
        columns = {"a": items.slopes / items.d, **dict(zip(steps, items.difficulties, strict=True))}
        columns |= {"Error of a": of_a} if self.posterior.model.free_slopes.any() else {}
        columns |= {f"Error of {step}": each for step, each in zip(steps, of_b, strict=True)}
        columns = {name: np.where(self.is_whole, each, np.nan) for name, each in columns.items()}
        columns |= {"Takers": self.takers, "Infit": infit, "Outfit": outfit}
        columns |= {"Displacement": self.displacements} if self.is_held.any() else {}
        columns["D"] = np.full(len(items), items.d)
        figures = {name: each.tolist() for name, each in columns.items()}
        return {"Item": list(items.names), **figures, "Note": self.notes}

    @cached_property
    def _at_nodes(self) -> tuple[Array, Array, Array]:
        """Each item's mean score, its variance and its takers, at each of the posterior's nodes."""
        at = self.posterior
        return *self.items.moments(at.nodes), at.takers[: len(self.items)]

    def _note(self, item: int) -> str:
        points = int(self.items.points[item])
        if self.has_moved[item]:
            return f"Moved: {'harder' if self.displacements[item] > 0 else 'easier'} than banked"
        if self.is_whole[item]:
            return "Fits poorly: infit is high" if self.fits_poorly[item] else ""
        if not self.takers[item]:
            return "No parameters: nobody took it"
        if self.lacks_takers[item]:
            return f"No parameters: a slope needs {FEWEST_FOR_SLOPE} takers"
        if self.is_unsettled[item]:
            return "No parameters: its slope does not converge"
        is_used = self.posterior.sample.counts[: points + 1, item] > 0
        if is_used.all():
            return "No parameters: stronger candidates did worse, so check the key"
        if is_used.sum() == 1:
            return f"No parameters: everyone scored {is_used.argmax()} of {points}"
        unused = and_list(list(map(str, np.flatnonzero(~is_used)))).replace(" and ", " or ")
        return f"No parameters: nobody scored {unused} of {points}"


def too_few_for_slopes(takers: int) -> OutOfRangeError:
    """The refusal of the 2PL, on so many candidates."""
    return OutOfRangeError(
        f"The 2PL model needs {FEWEST_FOR_SLOPE} candidates for each item, but there are "
        f"{takers:,}: use the Rasch model."
    )
