"""A method and a smoothing, applied together to each form and to each resample of it."""

from dataclasses import dataclass, replace
from typing import Literal

from prxl.core.domains import choose
from prxl.equating import anchor_methods
from prxl.equating.form import Conversion, Form, Pair
from prxl.equating.methods import METHODS, Gradient, Method
from prxl.equating.smoothings import ANCHOR_SMOOTHINGS, SMOOTHINGS, Smoothing

AnchorMethodName = Literal[
    "chainedlinear",
    "chained",
    "frequency",
    "tucker",
    "levine",
    "levinetrue",
    "braunholland",
    "nominal",
    "circlearc",
    "chainedkernel",
    "frequencykernel",
    "blendedlinear",
    "blended",
]
AnchorSmoothingName = Literal["none", "loglinear"]
_FOR_ANCHORS: tuple[type[Method], ...] = (
    anchor_methods.ChainedLinear,
    anchor_methods.Chained,
    anchor_methods.FrequencyEstimation,
    anchor_methods.Tucker,
    anchor_methods.Levine,
    anchor_methods.LevineTrue,
    anchor_methods.BraunHolland,
    anchor_methods.NominalWeights,
    anchor_methods.ChainedArc,
    anchor_methods.ChainedKernel,
    anchor_methods.FrequencyKernel,
    anchor_methods.BlendedLinear,
    anchor_methods.Blended,
)
ANCHOR_METHODS = {method.name: method for method in _FOR_ANCHORS}


@dataclass(frozen=True)
class Procedure:
    """A method and a smoothing that make sense together."""

    method: Method
    smoothing: Smoothing
    is_backward: bool = False

    @classmethod
    def named(
        cls, method: str, bandwidth: float | None, smoothing: str, amount: float | None
    ) -> "Procedure":
        """Read the settings as a user gave them."""
        chosen = METHODS[choose("method", method, tuple(METHODS))](bandwidth)
        kind = SMOOTHINGS[choose("smoothing", smoothing, tuple(SMOOTHINGS))]
        return cls(chosen, kind(amount, chosen))

    @classmethod
    def for_anchor(cls, method: str, bandwidth: float | None, smoothing: str) -> "Procedure":
        """Read the settings of an anchor-test equating."""
        chosen = ANCHOR_METHODS[choose("method", method, tuple(ANCHOR_METHODS))](bandwidth)
        kind = ANCHOR_SMOOTHINGS[choose("smoothing", smoothing, tuple(ANCHOR_SMOOTHINGS))]
        return cls(chosen, kind(None, chosen))

    def __repr__(self) -> str:
        return f"<method {self.method.name}, smoothing {self.smoothing.name}>"

    @property
    def is_plain(self) -> bool:
        """Whether this is the textbook's unsmoothed equipercentile equating."""
        return self.method.is_textbook and type(self.smoothing) is Smoothing

    def fit(self, x: Form, y: Form) -> Pair:
        """Smooth the forms, and make the choices that the settings leave to the data."""
        smoothed = []
        for form in (x, y):
            self.method.check(form)
            smoothed.append(self.smoothing.smooth(replace(form, degree=self.smoothing.fit(form))))
        return self.method.fit(*smoothed)

    def refit(self, samples: Form) -> Form:
        """Other samples of a fitted form, smoothed with the same degree and bandwidth."""
        self.method.check(samples)
        return self.smoothing.smooth(samples)

    def conversion(self, x: Form, y: Form) -> Conversion:
        """The conversion for each row of the forms' counts."""
        if self.is_backward:
            return self.smoothing.backward(self.method, y, x)
        return self.smoothing.conversion(self.method, x, y)

    def gradient(self, x: Form, y: Form) -> Gradient | None:
        """The derivatives for an analytic standard error, if the method and smoothing have them."""
        return self.method.gradient(x, y) if self.smoothing.has_influence else None

    def reversed(self) -> "Procedure":
        """The procedure that undoes this one's conversion, once the forms are swapped."""
        return replace(self, is_backward=not self.is_backward)
