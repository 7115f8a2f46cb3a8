"""One score on form Y, carried to X: by one equating, or by every anchor method.

A standard error covers sampling alone. Most methods also miss part of the groups' difference,
because the anchor is unreliable, and a line or an arc misses some of the true curve.
"""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from prxl.core.errors import OutOfRangeError
from prxl.equating.anchor_methods import FurthestLevine
from prxl.equating.designs import Design
from prxl.equating.procedure import Procedure
from prxl.equating.result import Equating
from prxl.equating.scale_table import ScaleTable, joint_error

# In the report's order, from the fewest students needed to the most.
COMPARED = (
    ("circlearc", "none"),
    ("nominal", "none"),
    ("chainedlinear", "none"),
    ("blendedlinear", "none"),
    ("tucker", "none"),
    ("levine", "none"),
    ("levinetrue", "none"),
    ("braunholland", "none"),
    ("chained", "none"),
    ("chained", "loglinear"),
    ("blended", "loglinear"),
    ("frequency", "none"),
    ("frequency", "loglinear"),
    ("chainedkernel", "loglinear"),
    ("frequencykernel", "loglinear"),
)
_Z_95 = 1.96


class Carried(NamedTuple):
    """A score on Y, carried to X by one method. What cannot be found is NaN.

    match, error: The unrounded X score that is equivalent to it, and its standard error.
    mark, pass_rate: The lowest X score that reaches it, and the share of X's group at or above.
    set_aside: The students on X and on Y whom the method could not use.
    failure: Why the method has no answer, if it has none.
    """

    method: str
    smoothing: str
    match: float = math.nan
    error: float = math.nan
    mark: float = math.nan
    pass_rate: float = math.nan
    set_aside: tuple[float, float] = (0, 0)
    failure: str = ""

    @property
    def named(self) -> tuple[str, str]:
        """The method and the smoothing."""
        return self.method, self.smoothing


def carry(result: Equating, y_score: float) -> Carried:
    """One equating's answer."""
    found, back, error = result.cut(y_score), result.inverse(), math.nan
    with suppress(OutOfRangeError):
        error = back.one_error(y_score)
    match, scale = back(y_score), result.x.observed.scale
    # Below the lowest score seen there may be others, of which one is the true mark.
    is_unseen = not scale.is_declared and match <= scale.low - scale.step
    return Carried(
        result.procedure.method.name,
        result.procedure.smoothing.name,
        match,
        error,
        math.nan if is_unseen else found.x_cut,
        found.x_pass_rate,
        result.set_aside,
    )


def with_earlier_links(
    result: Equating, link: Carried, table: ScaleTable | None, covariance: float = 0
) -> Carried:
    """The answer, with any error that Y's pass mark has from earlier links."""
    if not (table and table.standard):
        return link
    step, standard = result.y.observed.step, table.standard
    slope = np.ptp(result.inverse()(standard.match + step * np.array([-0.5, 0.5]))) / step
    error = joint_error(link.error, slope * standard.error, slope**2 * covariance)
    return link._replace(error=float(error))


def compare_methods(
    equate: Callable[[str, str], Equating],
    used: Carried,
    y_score: float,
    more: Iterable[str] = (),
) -> list[Carried]:
    """Each method on the same students, and some `more`. The one `used` keeps its own settings.

    `equate` takes a method's name and a smoothing's.
    """
    rows = []
    for named in dict.fromkeys([*COMPARED, *((method, "none") for method in more), used.named]):
        try:
            rows.append(used if named == used.named else carry(equate(*named), y_score))
        except OutOfRangeError as error:
            rows.append(Carried(*named, failure=str(error)))
    return rows


def match_interval(design: Design, y_score: float, match: float, error: float) -> list[float]:
    """The 95% interval of `match`, stretched to hold those of two estimates that err each way.

    One is smoothed chained equating's. The other is Levine's furthest match, plus the bend that
    the first shows. A part is left out if the students are too few to give it.
    """

    def back(method: str, smoothing: str = "none") -> Equating:
        return Equating.fit(design, Procedure.for_anchor(method, None, smoothing)).inverse()

    estimates, bend = [(match, error)], 0.0
    with suppress(OutOfRangeError):
        estimates.append((back("chained", "loglinear")(y_score), error))
        bend = estimates[-1][0] - back("chainedlinear")(y_score)
    with suppress(OutOfRangeError):
        furthest = replace(Procedure.for_anchor("levine", None, "none"), method=FurthestLevine())
        levine, own_error = Equating.fit(design, furthest).inverse(), error
        with suppress(OutOfRangeError):
            own_error = max(error, levine.one_error(y_score))
        estimates.append((levine(y_score) + bend, own_error))
    return [min(at - _Z_95 * e for at, e in estimates), max(at + _Z_95 * e for at, e in estimates)]
