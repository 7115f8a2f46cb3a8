"""The methods for an anchor test: those made of one for equivalent groups, and the lines.

A chain uses that method twice, from X to the anchor and from the anchor to Y. Post-stratification
reweights both groups to one synthetic population, and uses it once.

The formulas are Kolen and Brennan's (2004, chapter 4), in score points.
"""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError
from prxl.equating.form import Conversion, Form, Pair
from prxl.equating.joint import Joint, JointMoments
from prxl.equating.methods import (
    CircleArc,
    Equipercentile,
    Gradient,
    Linear,
    Method,
    Sensitivity,
    ShrunkKernel,
)
from prxl.equating.moments import shares
from prxl.equating.uniform import WEIGHTED_TIE

# X's mean, its equivalent on Y, and the slope.
_Pivot = tuple[Array, Array, Array | float]


class AnchorMethod(Method):
    """A method for an anchor test. `link` is the method for equivalent groups that it uses."""

    link_kind: ClassVar[type[Method]] = Linear
    needs_spread = True

    def __init__(self, bandwidth: float | None = None) -> None:
        super().__init__(bandwidth)
        self.link = self.link_kind(bandwidth)

    def check(self, form: Form) -> None:
        for each in (form, form.anchor):
            super().check(each)
            if self.bandwidths:
                each.require_short_scale()

    def curves_per_score(self, form: Form) -> int:
        return self.link.curves_per_score(form)


class _ChainLink(Equipercentile):
    # The score that passes between the two links has floating-point error, so no tie is exact.
    whole_tie = WEIGHTED_TIE


class Chained(AnchorMethod):
    """Chained equipercentile equating."""

    name = "chained"
    link_kind: ClassVar[type[Method]] = _ChainLink

    def fit(self, x: Form, y: Form) -> Pair:
        (x, x_anchor), (y, y_anchor) = (self.link.fit(form, form.anchor) for form in (x, y))
        return (
            replace(x, anchor_bandwidth=x_anchor.bandwidth),
            replace(y, anchor_bandwidth=y_anchor.bandwidth),
        )

    def conversion(self, x: Form, y: Form) -> Conversion:
        first, second = self.link.conversion(x, x.anchor), self.link.conversion(y.anchor, y)
        return lambda positions: second(first(positions))

    def gradient(self, x: Form, y: Form) -> Gradient | None:
        first, second = self.link.gradient(x, x.anchor), self.link.gradient(y.anchor, y)
        if first is None or second is None:
            return None
        to_anchor = self.link.conversion(x, x.anchor)

        def at(positions: Array) -> Sensitivity:
            there, on = first(positions), second(to_anchor(positions[None])[0])
            to_x = there.to_x[:, x.joint.total_points] + there.to_y[:, x.joint.anchor_points]
            to_y = on.to_x[:, y.joint.anchor_points] + on.to_y[:, y.joint.total_points]
            return Sensitivity(on.slope * to_x, to_y, on.slope * there.slope)

        return at


class ChainedLinear(Chained):
    """Chained linear equating."""

    name, link_kind, uses_moments = "chainedlinear", Linear, True


class ChainedKernel(Chained):
    """Chained kernel equating, which has four bandwidths."""

    name, link_kind, bandwidths = "chainedkernel", ShrunkKernel, ShrunkKernel.bandwidths


class ChainedArc(CircleArc):
    """The circle-arc through the chained linear equivalent of X's mean."""

    def check(self, form: Form) -> None:
        super().check(form)
        ChainedLinear().check(form)

    def equivalent_of_mean(self, x: Form, y: Form, mean: Array) -> Array:
        return ChainedLinear().conversion(x, y)(mean)


class FrequencyEstimation(AnchorMethod):
    """Equipercentile equating in the synthetic population."""

    name = "frequency"
    link_kind: ClassVar[type[Method]] = Equipercentile
    is_weighted = True

    def fit(self, x: Form, y: Form) -> Pair:
        if self.bandwidths is None:
            return x, y
        first, second = self.link.fit(*self._synthetic(x, y))
        return replace(x, bandwidth=first.bandwidth), replace(y, bandwidth=second.bandwidth)

    def conversion(self, x: Form, y: Form) -> Conversion:
        return self.link.conversion(*self._synthetic(x, y))

    def gradient(self, x: Form, y: Form) -> Gradient | None:
        forms = self._synthetic(x, y)
        if (link := self.link.gradient(*forms)) is None:
            return None
        anchors = _synthetic_anchors(x.joint, y.joint)
        kept = anchors.sum()

        def at(positions: Array) -> Sensitivity:
            found = link(positions)
            cells, means = [], []
            for form, values in zip(forms, (found.to_x, found.to_y), strict=True):
                centred = values - values @ form.counts.T
                cells.append(centred[:, form.joint.total_points])
                means.append(form.joint.by_anchor(cells[-1] * form.joint.reweighted(1.0)))
            # One more student changes two things: the spread of the totals at their anchor score,
            # and that anchor score's weight in the synthetic population.
            by_weight = (anchors > 0) * (means[0] + means[1])
            moves = []
            for joint, values, mean in zip((x.joint, y.joint), cells, means, strict=True):
                points = joint.anchor_points
                reweighting = anchors[:, points] / shares(joint.anchor_counts)[:, points]
                by_totals = (values - mean[:, points]) * reweighting
                moves.append((by_totals + joint.weight * by_weight[:, points]) / kept)
            return Sensitivity(moves[0], moves[1], found.slope)

        return at

    def set_aside(self, x: Form, y: Form) -> tuple[float, float]:
        is_lost = _synthetic_anchors(x.joint, y.joint)[0] == 0
        on_x, on_y = (float(form.joint.anchor.counts[is_lost].sum()) for form in (x, y))
        return on_x, on_y

    def _synthetic(self, x: Form, y: Form) -> Pair:
        """Each form as the synthetic population would have scored on it."""
        anchors = shares(_synthetic_anchors(x.joint, y.joint))
        forms = []
        for form in (x, y):
            totals = form.joint.by_total(form.joint.reweighted(anchors))
            forms.append(replace(form, counts=totals))
            self.link.check(forms[-1])
        return forms[0], forms[1]


class BraunHolland(FrequencyEstimation):
    """Linear equating in the synthetic population."""

    name, link_kind = "braunholland", Linear


class FrequencyKernel(FrequencyEstimation):
    """Kernel equating in the synthetic population: post-stratification."""

    name, link_kind, bandwidths = "frequencykernel", ShrunkKernel, ShrunkKernel.bandwidths


def _synthetic_anchors(x: Joint, y: Joint) -> Array:
    """The synthetic population's share at each anchor score that both groups reached.

    At any other, one group has no totals to reweight. Both lose it, so as to stay one population.
    """
    first, second = shares(x.anchor_counts), shares(y.anchor_counts)
    is_common = (first > 0) & (second > 0)
    if (is_common.sum(axis=1) < 2).any():
        raise OutOfRangeError(
            "The two groups have under two anchor scores in common, so neither can be reweighted "
            "to match the other: use a chained method."
        )
    return is_common * (x.weight * first + y.weight * second)


class SyntheticLine(AnchorMethod):
    """Matches the means and standard deviations that the synthetic population would have."""

    uses_moments = is_weighted = True

    @abstractmethod
    def gamma(self, joint: Joint, moments: JointMoments) -> Array | float:
        """How many points of the total go with one point of the anchor."""

    def conversion(self, x: Form, y: Form) -> Conversion:
        x_mean, y_mean, slope = self.pivot(x.joint, y.joint)
        source, target = x.observed.scale, y.observed.scale
        return lambda at: target.position(y_mean + slope * (source.score(at) - x_mean))

    def pivot(self, x: Joint, y: Joint) -> _Pivot:
        """A point on the line, and its slope."""
        first, second = x.moments(), y.moments()
        x_mean, x_variance = self.synthetic(x, first, second)
        y_mean, y_variance = self.synthetic(y, second, first)
        return x_mean, y_mean, self.slope(x_variance, y_variance)

    def synthetic(
        self, joint: Joint, own: JointMoments, other: JointMoments
    ) -> tuple[Array, Array]:
        """One form's mean and variance in the synthetic population."""
        gamma, rest = self.gamma(joint, own), 1 - joint.weight
        gap = other.anchor_mean - own.anchor_mean
        spread = other.anchor_variance - own.anchor_variance + joint.weight * gap**2
        return own.mean + rest * gamma * gap, own.variance + rest * gamma**2 * spread

    def slope(self, x_variance: Array, y_variance: Array) -> Array | float:
        """The ratio of the standard deviations."""
        if (np.minimum(x_variance, y_variance) <= 0).any():
            raise OutOfRangeError(
                f"The groups' spreads on the anchor differ so much that the {self.name} method "
                "finds no variance: use a chained method."
            )
        return np.sqrt(y_variance / x_variance)


class Tucker(SyntheticLine):
    """Gamma is the slope of the regression of the total on the anchor."""

    name = "tucker"

    def gamma(self, joint: Joint, moments: JointMoments) -> Array:
        return moments.covariance / moments.anchor_variance


class Levine(SyntheticLine):
    """Levine's observed-score method. Gamma is the ratio of the true scores' spreads."""

    name, is_as_if_internal = "levine", False

    def gamma(self, joint: Joint, moments: JointMoments) -> Array:
        # Rounding can leave a trace of covariance where there is none.
        if (moments.correlation <= 1e-12).any():
            raise OutOfRangeError(
                f"The totals do not rise with the anchor scores, which the {self.name} method "
                "needs: check that each row holds one student's two scores."
            )
        if joint.rest is not None or self.is_as_if_internal:
            return moments.variance / moments.covariance
        shared = moments.covariance
        return (moments.variance + shared) / (moments.anchor_variance + shared)


class FurthestLevine(Levine):
    """Levine's with an internal anchor's gamma, which is the most that an external one's can be."""

    is_as_if_internal = True


class LevineTrue(Levine):
    """Levine's true-score method, which needs no synthetic population."""

    name, is_weighted = "levinetrue", False

    def pivot(self, x: Joint, y: Joint) -> _Pivot:
        first, second = x.moments(), y.moments()
        x_gamma, y_gamma = self.gamma(x, first), self.gamma(y, second)
        y_mean = second.mean + y_gamma * (first.anchor_mean - second.anchor_mean)
        return first.mean, y_mean, y_gamma / x_gamma


class Blended(Chained):
    """Halfway between chained equipercentile equating and Levine's.

    A chain misses some of the groups' difference, since the anchor is unreliable. Levine's method
    overshoots if the anchor lacks some of what the forms measure.
    """

    name = "blended"

    def conversion(self, x: Form, y: Form) -> Conversion:
        first, second = self.link.conversion(x, x.anchor), self.link.conversion(y.anchor, y)
        # On the anchor's scale the chain is the identity, and Levine's method is this line.
        ends = Linear().conversion(x.anchor, x)(np.array([[0.0, 1.0]]))
        ends = Linear().conversion(y, y.anchor)(Levine().conversion(x, y)(ends))
        start, slope = ends[:, :1], np.diff(ends)
        # These weights make the mean of two lines the same from X to Y as from Y to X.
        share = 2 / (3 + slope)
        return lambda at: second((1 + share * (slope - 1)) * first(at) + share * start)

    def gradient(self, x: Form, y: Form) -> None:
        return None


class BlendedLinear(Blended):
    """Halfway between the chained line and Levine's."""

    name, link_kind, uses_moments = "blendedlinear", Linear, True


class NominalWeights(SyntheticLine):
    """Mean equating, where gamma is the ratio of the possible points."""

    name, needs_ends = "nominal", True

    def gamma(self, joint: Joint, moments: JointMoments) -> float:
        total, anchor = joint.total, joint.anchor.scale
        return (total.high - total.low) / (anchor.high - anchor.low)

    def slope(self, x_variance: Array, y_variance: Array) -> float:
        return 1.0
