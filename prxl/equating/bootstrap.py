"""Standard errors of equating, from equating again on resampled students."""

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError
from prxl.equating.designs import Design, Seed
from prxl.equating.form import Conversion, Form
from prxl.equating.gaussian import MAX_TERMS
from prxl.equating.procedure import Procedure

MAX_RESAMPLED_SCORES = 10_000_000
_SCORES_AT_ONCE = 200_000


class Bootstrap:
    """The conversions of many resamples. Each keeps the degrees and bandwidths of the sample."""

    def __init__(
        self, design: Design, procedure: Procedure, x: Form, y: Form, replications: int, rng: Seed
    ) -> None:
        for form in (x, y):
            form.require_students("A standard error")
        curves = max(map(procedure.method.curves_per_score, (x, y)))
        self._replications = replications
        self._limit = min(MAX_RESAMPLED_SCORES, MAX_TERMS // curves)
        size = x.observed.scale.size + y.observed.scale.size
        # A smoothed joint table has more cells than those that were drawn.
        cells = max(design.joint_cells, x.cells.size + y.cells.size - size)
        # A cell counts as a tenth of a score, as no conversion keeps the cells.
        self._check_work(max(size, cells // 10))
        at_once = max(_SCORES_AT_ONCE // (size + cells), 1)
        batches = tuple(min(at_once, replications - at) for at in range(0, replications, at_once))
        self._conversions: list[Conversion] = []
        for xs, ys in design.resamples(x, y, batches, rng):
            try:
                samples = procedure.refit(xs), procedure.refit(ys)
                self._conversions.append(procedure.conversion(*samples))
            except OutOfRangeError as error:
                # Leaving out the samples that fail would make the standard error too small.
                reason = str(error)[0].lower() + str(error)[1:]
                raise OutOfRangeError(f"In a bootstrap sample, {reason}") from None

    def errors(self, positions: Array) -> Array:
        """The standard deviation of the equivalents of each position, in steps of Y."""
        self._check_work(len(positions))
        at_once = max(_SCORES_AT_ONCE // self._replications, 1)
        parts = np.split(positions[None], range(at_once, len(positions), at_once), axis=1)
        return np.concatenate(
            [
                np.vstack([convert(part) for convert in self._conversions]).std(axis=0, ddof=1)
                for part in parts
            ]
        )

    def _check_work(self, scores: int) -> None:
        if scores * self._replications > self._limit:
            raise OutOfRangeError(
                f"A bootstrap of {self._replications:,} replications at {scores:,} scores passes "
                f"the limit of {self._limit:,} for their product: round the scores to a coarser "
                "step."
            )
