"""What known items say of total scores: the ability at each, and its match on another form."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np

from prxl.core.arrays import Array, Numbers, Result, elementwise, floats, one_number
from prxl.core.domains import CLOSED_PROPORTION, FINITE, Domain, choose
from prxl.equating.form import Conversion
from prxl.equating.moments import for_each_distinct
from prxl.equating.uniform import UniformKernel
from prxl.irt.items import EXTREME_SCORE, Items
from prxl.irt.linking import LINK_METHODS, LinkMethod, link_of, one_bank_link
from prxl.irt.parameters import ItemTable, Parameters

ScoreMethod = Literal["true", "observed"]
SCORE_METHODS: tuple[ScoreMethod, ...] = get_args(ScoreMethod)
LINKS = *LINK_METHODS, "none"
# Where a normal group's abilities are taken, in standard deviations.
_STANDARD = np.linspace(-6, 6, 121)


class Abilities(NamedTuple):
    """A group of candidates, as the share of them at each of some abilities."""

    theta: Array
    weights: Array

    @classmethod
    def normal(cls, means: Array, sds: Array, share: float) -> "Abilities":
        """Two normal groups, of which the second has this `share`."""
        theta = means[:, None] + np.outer(sds, _STANDARD)
        weights = np.outer([1 - share, share], np.exp(-(_STANDARD**2) / 2))
        return cls(theta.ravel(), weights.ravel())


class AbilityTable(NamedTuple):
    """Each raw score's ability and that ability's error, and the SEM there in raw points.

    A score that guessing alone would earn has no ability, and the SEM of the lowest that has one.
    """

    scores: Array
    thetas: Array
    errors: Array
    sems: Array

    def table(self) -> dict[str, Array]:
        """The columns, by heading."""
        return dict(zip(("Raw score", "Theta", "Error of theta", "SEM"), self, strict=True))


def irt_table(items: Parameters, d: float | None = None) -> AbilityTable:
    """The raw-to-theta table. Theta is where the expected total is the raw score.

    items: Columns headed Item, b or b1, b2 and so on, and if needed a, c, D and Model.
    d: 1 or 1.7, which is needed for slopes that have no column D.

    >>> irt_table({"Item": ["P", "Q"], "b": [1, 1]}).thetas.round(4).tolist()
    [-0.7346, 1.0, 2.7346]
    """
    return ability_table(ItemTable.of("items", items).as_items(d))


def ability_table(form: Items) -> AbilityTable:
    """The same, from a form's curves."""
    scores, (floor, ceiling) = np.arange(form.full_marks + 1.0), form.totals(form.reach)
    moved_in = min(EXTREME_SCORE, (ceiling - floor) / 2)
    theta = form.ability_at(scores.clip(floor + moved_in, ceiling - moved_in))
    sems = np.sqrt(form.moments(theta)[1].sum(axis=0))
    errors = form.information(theta) ** -0.5
    is_off = (scores < floor - 1e-6) | (scores > ceiling + 1e-6)
    thetas, errors = np.where(is_off, np.nan, [theta, errors])
    return AbilityTable(scores, thetas, errors, sems)


@elementwise(x=FINITE)
def equate_irt(
    x: Numbers,
    x_items: Parameters,
    y_items: Parameters,
    method: ScoreMethod = "true",
    link: LinkMethod | Literal["none"] = "stockinglord",
    d: float | None = None,
    *,
    weight: float = 0.5,
) -> Result:
    """The score on form Y that is equivalent to `x` on form X, from each form's item parameters.

    x_items, y_items: Columns headed Item, b or b1, b2 and so on, and if needed a, c, D and Model.
    method: "true" matches expected totals. "observed" matches the percentile ranks of the totals
        that the items imply, for groups that are standard normal on each form's own scale.
    link: A method of `irt_link`, or "none" if both forms' items are from one bank.
    d: 1 or 1.7, which is needed for slopes that have no column D.
    weight: For "observed", the share of X's group in the synthetic population.
    """
    return irt_conversion(x_items, y_items, method, link, d, weight)(x)


def irt_conversion(
    x_items: Parameters,
    y_items: Parameters,
    method: str = "true",
    link: str = "stockinglord",
    d: float | None = None,
    weight: float = 0.5,
) -> Callable[[Numbers], Array]:
    """The same, as a function to call on any of form X's scores."""
    x = ItemTable.of("x_items", x_items).as_items(d)
    y = ItemTable.of("y_items", y_items).as_items(d)
    link = choose("link", link, LINKS)
    line = one_bank_link(x, y) if link == "none" else link_of(x, y, link)
    x, share = x.rescaled(*line), one_number("weight", weight, CLOSED_PROPORTION) or 0
    convert: Conversion = partial(true_equivalents, x, y)
    if choose("method", method, SCORE_METHODS) == "observed":
        group = Abilities.normal(np.array([0, line.B]), np.array([1, line.A]), share)
        convert = observed_conversion(x, y, group)

    def equivalents(given: Numbers) -> Array:
        (scores,) = floats(given)
        Domain(0, x.full_marks, includes_low=True, includes_high=True).check("x", scores)
        return for_each_distinct(convert, scores)

    return equivalents


def true_equivalents(x: Items, y: Items, scores: Array) -> Array:
    """Y's expected total at the ability where X's is each score.

    Beyond the totals that any ability gives, a straight line runs to each end of the scale, as
    Kolen (1981) has it below chance.
    """
    reach = max(x.reach[0], y.reach[0]), min(x.reach[1], y.reach[1])
    (x_low, x_high), (y_low, y_high) = x.totals(reach), y.totals(reach)
    is_inside = (scores > x_low + 1e-9) & (scores < x_high - 1e-9)
    matches = np.interp(scores, [0, x_low, x_high, x.full_marks], [0, y_low, y_high, y.full_marks])
    matches = np.select([scores <= 0, scores >= x.full_marks], [0, y.full_marks], matches)
    matches[is_inside] = y.totals(x.ability_at(scores[is_inside]))
    return matches


def observed_conversion(x: Items, y: Items, group: Abilities) -> Conversion:
    """Equipercentile equating of the totals that one group would get on each form."""
    source, target = (UniformKernel(form.total_shares(*group)[None]) for form in (x, y))
    return lambda scores: target.ppf(source.cdf(scores[None]))[0]
