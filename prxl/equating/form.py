"""One form as it is equated."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError, option
from prxl.equating.distribution import ScoreDistribution
from prxl.equating.joint import Joint
from prxl.equating.moments import shares

# Takes a row of positions on X, and gives a row of positions on Y for each sample.
Conversion = Callable[[Array], Array]

MAX_CURVED_STEPS = 2_000


@dataclass(frozen=True, eq=False)
class Form:
    """A form's `observed` scores, with the log-linear `degree` and the `bandwidth`, if it has them.

    `counts` has a row for each sample, after any presmoothing. With an anchor test they are a
    margin of `anchored`, which is smoothed and resampled along with them.
    """

    name: str
    observed: ScoreDistribution
    counts: Array = field(repr=False)
    degree: int | None = None
    bandwidth: float | None = None
    anchored: Joint | None = field(default=None, repr=False)
    anchor_bandwidth: float | None = field(default=None, repr=False)

    @property
    def joint(self) -> Joint:
        """The totals by anchor scores, for a method that needs them."""
        assert self.anchored is not None, "Only an anchor-test design has anchor scores."
        return self.anchored

    @property
    def anchor(self) -> "Form":
        """This group's anchor scores, as a form of their own."""
        joint, name = self.joint, f"{self.name}'s anchor"
        return Form(name, joint.anchor, joint.anchor_counts, bandwidth=self.anchor_bandwidth)

    @property
    def cells(self) -> Array:
        """The counts that sampling varies: of each score, or each pair of total and anchor."""
        return self.counts if self.anchored is None else self.anchored.counts

    def with_joint(self, joint: Joint) -> "Form":
        """The form with other counts of its totals by anchor scores."""
        return replace(self, counts=joint.total_counts, anchored=joint)

    @property
    def fitted(self) -> Array:
        """The observed counts after any presmoothing."""
        return shares(self.counts[0]) * self.observed.total

    def require_students(self, purpose: str) -> None:
        """Refuse weights where the answer depends on the size of the sample."""
        if not self.observed.is_whole:
            raise OutOfRangeError(
                f"{purpose} depends on how many students there are, and form {self.name}'s counts "
                "are weights or proportions: give whole numbers of students."
            )

    def require_ends(self, method: str) -> None:
        """Refuse a scale that only runs between the scores seen, if its ends shape the answer."""
        if not self.observed.scale.is_declared:
            argument = "anchor" if self.name.endswith("anchor") else self.name.lower()
            raise OutOfRangeError(
                f"The {method} method needs the lowest and highest possible score on form "
                f"{self.name}: give {option(f'{argument}_range')}."
            )

    def require_short_scale(self) -> None:
        """Refuse a scale that is too long for normal kernels and splines."""
        if (steps := self.observed.scale.size - 1) > MAX_CURVED_STEPS:
            raise OutOfRangeError(
                f"Form {self.name} has {steps:,} steps, and the limit for normal kernels and "
                f"splines is {MAX_CURVED_STEPS:,}: round its scores to a coarser step."
            )


# The form that is converted, and the form that it is converted to.
Pair = tuple[Form, Form]
