"""An equating, and all that can be asked of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from prxl.core.arrays import Array, Numbers, Result, elementwise, floats, one_number
from prxl.core.domains import FINITE, POSITIVE, Domain
from prxl.core.errors import OutOfRangeError
from prxl.equating.bootstrap import Bootstrap
from prxl.equating.delta_method import delta_errors
from prxl.equating.designs import REPLICATIONS, Design, Seed, SingleGroup
from prxl.equating.form import Conversion, Form
from prxl.equating.moments import describe, for_each_distinct
from prxl.equating.procedure import Procedure
from prxl.equating.scale_table import ScaleTable
from prxl.equating.smoothings import compare_fits
from prxl.equating.uniform import textbook_errors

if TYPE_CHECKING:
    from pandas import DataFrame


class Cut(NamedTuple):
    """A pass mark on Y, carried to X.

    `x_cut` is the lowest X score whose equivalent reaches `y_cut`, and is NaN if none does.
    """

    y_cut: float
    x_cut: float
    y_pass_rate: float
    x_pass_rate: float


@dataclass(frozen=True, eq=False)
class Equating:
    """The conversion of scores on form X to the scale of form Y. Call it on any X scores.

    `x` and `y` each hold a form's `observed` distribution, `fitted` counts, `degree` and
    `bandwidth`. In an `inverse` they have changed places, but the `design` is the same.
    """

    design: Design
    procedure: Procedure
    x: Form
    y: Form
    # How far, in steps, scores to convert may lie beyond each end of X's scale.
    margins: tuple[float, float] = (0.5, 0.5)

    @classmethod
    def fit(cls, design: Design, procedure: Procedure) -> "Equating":
        """Equate a design's two forms."""
        result = cls(design, procedure, *procedure.fit(*design.forms()))
        # A method that has no answer says so now, not at the first score.
        _ = result._convert
        return result

    def __repr__(self) -> str:
        design = type(self.design).__name__
        return f"<Equating {self.x.name} to {self.y.name}: {design}, {self.procedure}>"

    def __getstate__(self) -> dict[str, Any]:
        # The cached conversion is a closure, which cannot be pickled.
        return {name: value for name, value in vars(self).items() if name != "_convert"}

    @elementwise(x=FINITE)
    def __call__(self, x: Numbers) -> Result:
        return self._look_up(x, self._equivalents_at, lambda: self._equivalents)

    def to_frame(self) -> "DataFrame":
        """The conversion table: each X score, its count, its percentile rank and its equivalent."""
        table = self.table()
        columns = _index(tuple(table)).view()
        return _frame(np.array(list(table.values())).T, columns=columns, copy=False)

    def table(self) -> dict[str, Array]:
        """The columns of `to_frame`, without pandas."""
        x = self.x.observed
        return {
            "score": x.scores,
            "count": x.counts,
            "percentile_rank": (x.counts.cumsum() - x.counts / 2) / x.total,
            "equivalent": self._equivalents.copy(),
        }

    def inverse(self) -> "Equating":
        """The conversion from Y to X. It accepts every equivalent that this one can give."""
        low, high = self._convert(np.array([[-0.5, self.x.observed.scale.size - 0.5]]))[0]
        margins = max(-low, 0.5), max(high - (self.y.observed.scale.size - 1), 0.5)
        return Equating(self.design, self.procedure.reversed(), self.y, self.x, margins)

    @cached_property
    def has_formula(self) -> bool:
        """Whether `standard_error` uses a formula, rather than the bootstrap.

        Each formula takes Y's scores to be one step apart. Where many of the middle ones are empty,
        as with percent-correct scores, it would be several times too small.
        """
        y = self.y.observed
        first, last = y.counts.cumsum().searchsorted([0.05 * y.total, 0.95 * y.total])
        middle = y.counts[first : last + 1]
        is_sparse = middle.size >= 10 and 4 * np.count_nonzero(middle) < 3 * middle.size
        if is_sparse or isinstance(self.design, SingleGroup):
            return False
        return self.procedure.is_plain or self.procedure.gradient(self.x, self.y) is not None

    @property
    def set_aside(self) -> tuple[float, float]:
        """The students on X and on Y whose anchor score the other group lacks, if that matters."""
        return self.procedure.method.set_aside(self.x, self.y)

    @elementwise(x=FINITE)
    def standard_error(self, x: Numbers) -> Result:
        """The standard error of each equivalent, in Y's units, which is the same on every call.

        Unsmoothed equipercentile equating of separate groups has a formula, which is NaN where the
        midpoint rule set the equivalent. Kernel equating of separate groups has one too, unless a
        bandwidth is under 0.5. All else gets `bootstrap` with its defaults.
        """
        return self._look_up(x, self._errors_at, lambda: self._errors)

    def one_error(self, x: float) -> float:
        """`standard_error` at one score, without working out the whole table's."""
        return float(self._look_up(x, self._errors_at))

    @elementwise(x=FINITE)
    def bootstrap(self, x: Numbers, *, replications: int = REPLICATIONS, rng: Seed = 0) -> Result:
        """The standard error of each equivalent, from so many resamples, drawn by seed `rng`."""
        count = one_number("replications", replications, Domain(2, includes_low=True))
        samples = Bootstrap(
            self.design, self.procedure, self.x, self.y, int(count or REPLICATIONS), rng
        )
        return self._look_up(x, samples.errors) * self.y.observed.step

    def moments(self) -> "DataFrame":
        """The mean, SD, skewness and kurtosis of X, Y and equated X.

        The last two should agree, unless the groups differ, as they may with an anchor test.
        """
        x, y = self.x.observed, self.y.observed
        rows = (x.scores, x.counts), (y.scores, y.counts), (self._equivalents, x.counts)
        return _frame([describe(*row) for row in rows], index=["x", "y", "equated_x"])

    def loglinear_fits(self) -> "DataFrame":
        """The deviance and AIC of each degree of log-linear fit, on each form."""
        return _frame(
            [
                {"form": form.name, **summary._asdict(), "used": summary.degree == form.degree}
                for form in (self.x, self.y)
                for summary in compare_fits(form)
            ]
        )

    def scale_scores(
        self, raw: Numbers, scaled: Numbers, *, step: float = 1, cut: float | None = None
    ) -> "DataFrame":
        """Each X score's scale score, from Y's raw-to-scale table, unrounded and to `step`.

        With Y's raw pass mark as `cut`, a score that fails is never rounded up to the passing one.
        """
        step, table = one_number("step", step, POSITIVE) or 1.0, ScaleTable.of(raw, scaled)
        return _frame({"score": self.x.observed.scores, **self.on_scale(table, step, cut)})

    def on_scale(self, table: ScaleTable, step: float, cut: float | None) -> dict[str, Array]:
        """The last two columns of `scale_scores`, from a table that has been checked."""
        table.require_form(self.y.observed.scale)
        cuts = [] if cut is None else [cut]
        passes = [self.x.observed.scores >= self.cut(each).x_cut for each in cuts]
        reported = table.reported(self._equivalents, step, cuts, passes)
        return {"unrounded": table.unrounded(self._equivalents), "scale_score": reported}

    def cut(self, y_cut: float) -> Cut:
        """Carry a pass mark on Y over to X, with the share of each group at or above its mark."""
        x, y = self.x.observed, self.y.observed
        y_cut = one_number("The cut", np.nan if y_cut is None else y_cut, FINITE) or 0.0
        if not y.scale.low <= y_cut <= y.scores[-1]:
            raise OutOfRangeError(
                f"The cut is {y_cut:.15g}, but form {self.y.name} has {y.scale}: give it as a raw "
                "score on that form, or give that form's range of possible scores."
            )
        least = y_cut - 1e-9 * y.step
        passes = self._equivalents >= least
        return Cut(
            y_cut,
            float(x.scores[passes][0]) if passes.any() else np.nan,
            float(y.counts[y.scores >= least].sum() / y.total),
            float(x.counts[passes].sum() / x.total),
        )

    @cached_property
    def _convert(self) -> Conversion:
        return self.procedure.conversion(self.x, self.y)

    @cached_property
    def _equivalents(self) -> Array:
        return self._equivalents_at(np.arange(self.x.observed.scale.size, dtype=float))

    @cached_property
    def _errors(self) -> Array:
        return self._errors_at(np.arange(self.x.observed.scale.size, dtype=float))

    def _equivalents_at(self, positions: Array) -> Array:
        return self.y.observed.scale.score(self._convert(positions[None])[0])

    def _errors_at(self, positions: Array) -> Array:
        x, y = self.x.observed, self.y.observed
        if not self.has_formula:
            return _usual_bootstrap(self).errors(positions) * y.step
        for form in (self.x, self.y):
            form.require_students("A standard error")
        if gradient := self.procedure.gradient(self.x, self.y):
            forms = self.x, self.y
            return delta_errors(gradient, self.procedure.smoothing, forms, positions) * y.step
        errors = textbook_errors(x.counts[None], y.counts[None], x.kernel.cdf(positions[None]))[0]
        landing = np.floor(self._convert(positions[None])[0] + 0.5).astype(np.intp)
        return np.where(y.counts.take(landing, mode="clip") > 0, errors * y.step, np.nan)

    def _look_up(
        self, x: Numbers, compute: Conversion, table: Callable[[], Array] | None = None
    ) -> Array:
        """Compute each distinct score's figure once, unless a `table` has every score's already."""
        (x,), scale = floats(x), self.x.observed.scale
        points = scale.points(x)
        if table and ((scale.scores[points] == x) | np.isnan(x)).all():
            return np.where(np.isnan(x), np.nan, table()[points])
        positions, (below, above) = scale.position(x), self.margins
        OutOfRangeError.raise_where(
            (positions < -below - 1e-9) | (positions > scale.size - 1 + above + 1e-9),
            x,
            lambda score: (
                f"The score {score} is off form {self.x.name}'s scale, which runs from "
                f"{scale.low:.15g} to {scale.scores[-1]:.15g}: correct it, or give that form's "
                "range of possible scores."
            ),
        )
        return for_each_distinct(compute, positions)


# Resamples are large, so only the latest are kept.
@lru_cache(maxsize=4)
def _usual_bootstrap(result: Equating) -> Bootstrap:
    design = result.design
    return Bootstrap(design, result.procedure, result.x, result.y, design.replications, rng=0)


def _frame(data: Any, **options: Any) -> "DataFrame":
    import pandas as pd  # slow to import

    return pd.DataFrame(data, **options)


# pandas takes as long to index four column names as prxl does to equate two forms.
@lru_cache
def _index(names: tuple[str, ...]) -> Any:
    return _frame(None, columns=list(names)).columns
