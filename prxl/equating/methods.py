"""The methods of equating. Each makes a conversion from two forms' counts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from prxl.core.arrays import Array, one_number
from prxl.core.domains import Domain
from prxl.core.errors import OutOfRangeError, UnreadableError
from prxl.equating.form import Conversion, Form, Pair
from prxl.equating.gaussian import GaussianKernel, best_bandwidth, window_width
from prxl.equating.moments import mean_and_sd
from prxl.equating.scale import MAX_STEPS, Scale
from prxl.equating.uniform import WEIGHTED_TIE, WHOLE_TIE, UniformKernel, bridging_bandwidths

MethodName = Literal[
    "equipercentile", "variable", "normal", "kernel", "linear", "mean", "circlearc"
]
# Under this bandwidth the density dips between scores, and the delta method's standard error would
# swing with it. The bootstrap is used instead.
_SMOOTH_BANDWIDTH = 0.5


class Sensitivity(NamedTuple):
    """How each equivalent moves with the share in each cell of X and of Y, and with its score."""

    to_x: Array
    to_y: Array
    slope: Array


Gradient = Callable[[Array], Sensitivity]


class Method(ABC):
    """A method, with the `bandwidth` that was given or is its default. None leaves it to `fit`."""

    name: ClassVar[str]
    bandwidths: ClassVar[Domain | None] = None
    default_bandwidth: ClassVar[float | None] = None
    needs_spread = False
    needs_ends = False
    # Whether it rests on means and covariances alone, which smoothing would not change.
    uses_moments = False
    # Whether this is the equipercentile equating that Lord's formula and Kolen's spline are for.
    is_textbook = False
    # Whether the groups' weights in a synthetic population bear on it.
    is_weighted = False

    def __init__(self, bandwidth: float | None = None) -> None:
        if self.bandwidths is None and bandwidth is not None:
            raise UnreadableError(f"The {self.name} method has no bandwidth: leave it out.")
        given = self.bandwidths and one_number("bandwidth", bandwidth, self.bandwidths)
        self.bandwidth = given or self.default_bandwidth

    def check(self, form: Form) -> None:
        """Refuse a form's counts, before they are smoothed, if the method cannot use them."""
        if self.needs_ends:
            form.require_ends(self.name)
        if self.needs_spread and (np.count_nonzero(form.counts, axis=1) < 2).any():
            raise OutOfRangeError(
                f"Every student on form {form.name} has the same score, and the {self.name} method "
                "needs some spread: use another method."
            )

    def fit(self, x: Form, y: Form) -> Pair:
        """The smoothed forms, with their bandwidths."""
        x, y = (replace(form, bandwidth=self.bandwidth_of(form)) for form in (x, y))
        return x, y

    def bandwidth_of(self, form: Form) -> float | None:
        """The bandwidth for a smoothed form."""
        return self.bandwidth

    def curves_per_score(self, form: Form) -> int:
        """How many kernels bear on one score, which bounds the work of a bootstrap."""
        return 1

    @abstractmethod
    def conversion(self, x: Form, y: Form) -> Conversion:
        """The conversion for each row of the forms' counts."""

    def gradient(self, x: Form, y: Form) -> Gradient | None:
        """The derivatives that an analytic standard error needs, if the method has them."""
        return None

    def backward(self, x: Form, y: Form) -> Conversion:
        """The conversion from Y that undoes the one from X."""
        return self.conversion(y, x)

    def set_aside(self, x: Form, y: Form) -> tuple[float, float]:
        """How many students of each group it leaves out, for want of a match on the anchor."""
        return 0.0, 0.0


class Equipercentile(Method):
    """Hanson's uniform kernel."""

    name = "equipercentile"
    bandwidths = Domain(1, MAX_STEPS, includes_low=True, includes_high=True)
    default_bandwidth = 1.0
    whole_tie = WHOLE_TIE

    def __init__(self, bandwidth: float | None = None) -> None:
        super().__init__(bandwidth)
        self.is_textbook = self.bandwidth == 1

    def conversion(self, x: Form, y: Form) -> Conversion:
        # Presmoothed counts are proportions, and so never whole.
        is_whole = all(form.observed.is_whole and not (form.counts % 1).any() for form in (x, y))
        tie = self.whole_tie if self.is_textbook and is_whole else WEIGHTED_TIE
        source, target = (UniformKernel(form.counts, form.bandwidth or 1.0, tie) for form in (x, y))
        return lambda positions: target.ppf(source.cdf(positions))


class VariableKernel(Method):
    """A uniform kernel that is wider beside empty scores."""

    name = "variable"
    bandwidths, default_bandwidth = Equipercentile.bandwidths, 1.0

    def conversion(self, x: Form, y: Form) -> Conversion:
        source, target = (
            UniformKernel(form.counts, bridging_bandwidths(form.counts, form.bandwidth or 1.0))
            for form in (x, y)
        )
        top = y.observed.scale.size - 0.5
        return lambda positions: np.clip(target.ppf(source.cdf(positions)), -0.5, top)


class NormalKernel(Method):
    """Hanson's normal kernel."""

    name = "normal"
    bandwidths = Domain(0.01, MAX_STEPS, includes_low=True, includes_high=True)
    keeps_variance = False

    def check(self, form: Form) -> None:
        form.require_short_scale()
        super().check(form)

    def bandwidth_of(self, form: Form) -> float:
        return self.bandwidth or best_bandwidth(form.counts, keep_variance=self.keeps_variance)

    def curves_per_score(self, form: Form) -> int:
        return window_width(form.bandwidth or 1.0, form.observed.scale.size)

    def conversion(self, x: Form, y: Form) -> Conversion:
        source, target = self._kernel(x), self._kernel(y)
        return lambda positions: target.ppf(source.cdf(positions))

    def _kernel(self, form: Form) -> GaussianKernel:
        return GaussianKernel(form.counts, form.bandwidth or 1.0, keep_variance=self.keeps_variance)


class ShrunkKernel(NormalKernel):
    """Holland and Thayer's normal kernel, which is shrunk to keep the variance."""

    name = "kernel"
    keeps_variance = needs_spread = True

    def gradient(self, x: Form, y: Form) -> Gradient | None:
        if min(x.bandwidth or 1.0, y.bandwidth or 1.0) < _SMOOTH_BANDWIDTH:
            return None
        source, target, convert = self._kernel(x), self._kernel(y), self.conversion(x, y)

        def at(positions: Array) -> Sensitivity:
            to_x, x_density = source.gradient(positions)
            to_y, y_density = target.gradient(convert(positions[None])[0])
            return Sensitivity(to_x / y_density, -to_y / y_density, x_density / y_density)

        return at


class Linear(Method):
    """Matches means and standard deviations."""

    name = "linear"
    uses_moments = needs_spread = True

    def conversion(self, x: Form, y: Form) -> Conversion:
        (x_mean, x_sd), (y_mean, y_sd) = _moments(x), _moments(y)
        slope = y_sd / x_sd if self.needs_spread else x.observed.step / y.observed.step
        return lambda positions: y_mean + slope * (positions - x_mean)


class Mean(Linear):
    """Matches means alone, so that a point on X is a point on Y."""

    name = "mean"
    needs_spread = False


class Arc:
    """Livingston and Kim's (2009) simplified circle-arc, through a middle point for each sample.

    At a distance u from the centre of X's scale, whose ends are at -a and a, the arc's height h
    above the line solves h = bend (a^2 - u^2 - h^2). Unlike a radius, `bend` may pass through zero.
    Beyond the ends, the line goes on alone. `rises` is false if an arc would have to bend so far
    as to fall at one end. It is then bent as far as it can be, which serves for a rare resample.
    """

    def __init__(self, x: Scale, y: Scale, x_middle: Array, y_middle: Array) -> None:
        self._x, self._y, self._half = x, y, (x.high - x.low) / 2
        self._x_centre, self._y_centre = (x.low + x.high) / 2, (y.low + y.high) / 2
        with np.errstate(divide="ignore", invalid="ignore"):
            self._slope = np.divide(y.high - y.low, x.high - x.low)
            across = x.score(x_middle) - self._x_centre
            height = y.score(y_middle) - self._y_centre - self._slope * across
            room = self._half**2 - across**2 - height**2
            most = self._slope / (2 * self._half)
            rises = abs(height) < most * room
            self._bend = np.where(rises, height / room, np.sign(height) * most)
        self.rises = bool(rises.all())

    def forward(self, positions: Array) -> Array:
        """Positions on X, converted to Y."""
        across = self._x.score(positions) - self._x_centre
        room = np.maximum(self._half**2 - across**2, 0)
        height = 2 * self._bend * room / (1 + np.sqrt(1 + 4 * self._bend**2 * room))
        return self._y.position(self._y_centre + self._slope * across + height)

    def backward(self, positions: Array) -> Array:
        """The exact inverse, which swapping the two forms would only come close to."""
        up, slope, bend = self._y.score(positions) - self._y_centre, self._slope, self._bend
        inside = np.clip(up, -slope * self._half, slope * self._half)
        # With h = inside - slope u, the circle is a quadratic in u.
        square, linear = bend * (1 + slope**2), slope * (1 + 2 * bend * inside)
        constant = inside + bend * (inside**2 - self._half**2)
        across = 2 * constant / (linear + np.sqrt(np.maximum(linear**2 - 4 * square * constant, 0)))
        return self._x.position(self._x_centre + across + (up - inside) / slope)


class CircleArc(Method):
    """Joins the lowest scores to the highest by an arc, through the two means."""

    name = "circlearc"
    uses_moments = needs_ends = True

    def fit(self, x: Form, y: Form) -> Pair:
        if not self._arc(x, y).rises:
            raise OutOfRangeError(
                "The forms differ so much that a circle-arc would not rise all the way: check the "
                "ranges of possible scores, or use a linear method."
            )
        return x, y

    def equivalent_of_mean(self, x: Form, y: Form, mean: Array) -> Array:
        """Where on Y the arc's middle point is."""
        return _moments(y)[0]

    def conversion(self, x: Form, y: Form) -> Conversion:
        return self._arc(x, y).forward

    def backward(self, x: Form, y: Form) -> Conversion:
        return self._arc(x, y).backward

    def _arc(self, x: Form, y: Form) -> Arc:
        mean = _moments(x)[0]
        return Arc(x.observed.scale, y.observed.scale, mean, self.equivalent_of_mean(x, y, mean))


def _moments(form: Form) -> tuple[Array, Array]:
    return mean_and_sd(np.arange(form.observed.scale.size, dtype=float), form.counts)


_ALL = Equipercentile, VariableKernel, NormalKernel, ShrunkKernel, Linear, Mean, CircleArc
METHODS: dict[str, type[Method]] = {method.name: method for method in _ALL}
