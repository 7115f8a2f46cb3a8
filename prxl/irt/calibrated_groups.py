"""Two groups' answers, calibrated together, as a design and as methods of equating."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from prxl.core.arrays import Array
from prxl.equating.anchor_groups import AnchorGroups
from prxl.equating.designs import Batches, Design, Seed
from prxl.equating.form import Conversion, Form, Pair
from prxl.equating.methods import Method
from prxl.irt.calibration import RESAMPLES, Calibration
from prxl.irt.fitting import Marks, ModelName, calibrate
from prxl.irt.items import Flags, Indices, Items
from prxl.irt.scoring import Abilities, observed_conversion, true_equivalents
from prxl.reliability.item_scores import ItemScores

IrtMethodName = Literal["rasch", "irttrue", "irtobserved"]


class FormItems(NamedTuple):
    """A form's marks, the columns that are `common`, and which of them all its total counts."""

    marks: ItemScores
    common: Indices
    is_counted: Flags


@dataclass(frozen=True, eq=False, kw_only=True)
class CalibratedForm(Form):
    """A form with its items' curves in each sample, and the synthetic population's abilities."""

    curves: Sequence[Items]
    population: Abilities


@dataclass(frozen=True, eq=False)
class CalibratedGroups(Design):
    """Each group has its own mean and spread. `x_items` and `y_items` are those of each total."""

    replications: ClassVar[int] = RESAMPLES
    calibration: Calibration
    x_items: Indices
    y_items: Indices
    population: Abilities

    @classmethod
    def of(
        cls, totals: AnchorGroups, x: FormItems, y: FormItems, model: ModelName
    ) -> "CalibratedGroups":
        """Y's group sets the scale. The fit has Y's items, and then those that only X has."""
        is_new = ~np.isin(np.arange(x.marks.items), x.common)
        names = [*y.marks.names, *compress(x.marks.names, is_new)]
        y_columns, x_columns = np.arange(y.marks.items), y.marks.items + is_new.cumsum() - 1
        x_columns[x.common] = y.common
        groups = np.repeat([0, 1], [y.marks.students, x.marks.students])
        # A Rasch fit only counts and sums the scores, so they can take half the memory.
        scores: Array = np.zeros((len(groups), len(names)), "f4" if model == "rasch" else "f8")
        points = np.zeros(len(names))
        lacked = np.ones((2, len(names)), dtype=bool)
        by_group = np.split(scores, [y.marks.students])
        for group, (marks, columns) in enumerate([(y.marks, y_columns), (x.marks, x_columns)]):
            by_group[group][:, columns], lacked[group, columns] = marks.scores, False
            points[columns] = np.maximum(points[columns], marks.max_points)
        found = calibrate(Marks(names, points, scores, lacked[groups]), model, groups=groups)
        for columns in (x_columns, y_columns):
            found.require_form(columns)
        population = Abilities.normal(found.means, found.sds, totals.x_joint.weight)
        x_items, y_items = x_columns[x.is_counted], y_columns[y.is_counted]
        return cls(totals.x, totals.y, found, x_items, y_items, population)

    def forms(self) -> Pair:
        return self._with(*super().forms(), [self.calibration.items])

    def resamples(self, x: Form, y: Form, batches: Batches, rng: Seed) -> Iterator[Pair]:
        generator = np.random.default_rng(rng)
        for samples in batches:
            yield self._with(x, y, self.calibration.resampled(samples, generator))

    def _with(self, x: Form, y: Form, samples: Sequence[Items]) -> Pair:
        def calibrated(form: Form) -> Form:
            counted = self.x_items if form.name == "X" else self.y_items
            curves = [items.take(counted) for items in samples]
            return CalibratedForm(
                form.name, form.observed, form.counts, curves=curves, population=self.population
            )

        return calibrated(x), calibrated(y)


class TrueScore(Method):
    """Matches the totals that one ability is expected to earn, under some `model`."""

    name = "irttrue"
    model: ClassVar[ModelName] = "2pl"

    def of_scores(self, x: Items, y: Items, population: Abilities) -> Conversion:
        """One sample's conversion, of scores and not of positions on a scale."""
        return partial(true_equivalents, x, y)

    def conversion(self, x: Form, y: Form) -> Conversion:
        assert isinstance(x, CalibratedForm)
        assert isinstance(y, CalibratedForm)
        pairs = zip(x.curves, y.curves, strict=True)
        samples = [self.of_scores(first, second, x.population) for first, second in pairs]

        def convert(positions: Array) -> Array:
            scores = x.observed.scale.score(positions[0])
            return y.observed.scale.position(np.array([each(scores) for each in samples]))

        return convert


class RaschTrueScore(TrueScore):
    """The same, with equal slopes."""

    name, model = "rasch", "rasch"


class ObservedScore(TrueScore):
    """Matches the synthetic population's percentile ranks instead."""

    name = "irtobserved"

    def of_scores(self, x: Items, y: Items, population: Abilities) -> Conversion:
        return observed_conversion(x, y, population)


IRT_METHODS = {method.name: method for method in (RaschTrueScore, TrueScore, ObservedScore)}
