"""What an anchor-test report says in words."""

import math
from collections.abc import Sequence

import numpy as np

from prxl.core.errors import option
from prxl.equating import group_checks
from prxl.equating.anchor_methods import AnchorMethod
from prxl.equating.drift import FEWEST_COMMON_ITEMS
from prxl.equating.group_checks import AnchorChecks
from prxl.equating.result import Equating
from prxl.equating.scale import Scale
from prxl.equating.side_by_side import Carried

_TITLES = {
    "chainedlinear": "Chained linear",
    "chained": "Chained equipercentile",
    "frequency": "Frequency estimation",
    "tucker": "Tucker",
    "levine": "Levine observed score",
    "levinetrue": "Levine true score",
    "braunholland": "Braun-Holland",
    "nominal": "Nominal weights",
    "circlearc": "Circle-arc",
    "chainedkernel": "Chained kernel",
    "frequencykernel": "Post-stratified kernel",
}
ASSUMPTION = (
    "The groups may differ. Equating assumes that the forms measure the same thing, and that the "
    "common items are a fair sample of it, unchanged, unseen beforehand, and as hard as they were."
)


def title(method: str, smoothing: str) -> str:
    """A method as the field names it."""
    return _TITLES[method] + ("" if smoothing == "none" else ", smoothed")


def how_sure(interval: Sequence[float], scale: Scale, *, is_cut: bool) -> str:
    """Where the true match may lie, and the pass marks that would follow."""
    low, high = interval
    if math.isnan(low):
        return ""
    text = (
        "Allowing for chance and for the method's bias, the true match is likely to be from "
        f"{low:.1f} to {high:.1f}, if no common item has changed."
    )
    first, last = scale.score(np.ceil(scale.position(np.array(interval))))
    if not is_cut or first == last or first < scale.low or last > scale.high:
        return text
    return f"{text} So the pass mark could be from {first:.12g} to {last:.12g}."


def method(result: Equating, advice: tuple[str, str], obstacle: str) -> str:
    """The method used, with its settings, and the one that suits the groups' size."""
    x, y, procedure = result.x, result.y, result.procedure
    used = procedure.method.name, procedure.smoothing.name
    size = f"for {min(x.observed.total, y.observed.total):,.15g} students in the smaller group"
    text = f"{title(*used)}, which is the method advised {size}."
    if used != advice:
        smoothing = "" if advice[1] == "none" else f" with {option('smoothing', advice[1])}"
        text = f"{title(*used)}. The advice {size} is {option('method', advice[0])}{smoothing}."
    if obstacle:
        text += f" That could not be used. {obstacle}"
    if isinstance(procedure.method, AnchorMethod) and procedure.method.is_weighted:
        text += f" Form X's group has a weight of {x.joint.weight:.3g}."
    if x.bandwidth and procedure.method.bandwidths:
        widths = (x.bandwidth, y.bandwidth, x.anchor_bandwidth, y.anchor_bandwidth)
        listed = ", ".join(f"{width:.3f}" for width in widths if width)
        anchors = " and each group's anchor" if x.anchor_bandwidth else ""
        text += f" The bandwidths, for X, Y{anchors}, are {listed} steps."
    return text


def groups(checks: AnchorChecks) -> str:
    """How far the groups differ, and how well the anchor stands for the forms."""
    side, (x, y) = "stronger" if checks.gap >= 0 else "weaker", checks.correlations
    return (
        f"On the anchor, form X's group is {abs(checks.gap):.2f} standard deviations {side} than "
        f"form Y's. The anchor correlates {x:.2f} with the total on X, and {y:.2f} on Y."
    )


def cautions(checks: AnchorChecks) -> list[str]:
    """The checks that the anchor fails."""
    found = []
    if abs(checks.gap) > group_checks.SERIOUS_GAP:
        found.append(
            f"The groups differ by over {group_checks.SERIOUS_GAP} standard deviations, where any "
            "method may be off by more than its standard error."
        )
    elif abs(checks.gap) > group_checks.WIDE_GAP:
        found.append(
            f"The groups differ by over {group_checks.WIDE_GAP} standard deviations, where methods "
            "part ways. Chained and Levine methods are then the least biased."
        )
    if min(checks.correlations) < group_checks.WEAK_CORRELATION:
        found.append(
            f"The anchor correlates under {group_checks.WEAK_CORRELATION} with a total, so it "
            "shows only part of the groups' difference."
        )
    if checks.length < group_checks.SHORT_ANCHOR:
        found.append(
            f"The anchor has {checks.length:.0%} of a form's points, and "
            f"{group_checks.SHORT_ANCHOR:.0%} is the usual least."
        )
    return found


def drifted(
    names: Sequence[str], shifts: Sequence[float], without: Carried | None, *, is_internal: bool
) -> str:
    """The flagged items, and what the match would be if they were not counted as common."""
    sides = {
        side: [name for name, shift in zip(names, shifts, strict=True) if shift * sign > 0]
        for side, sign in (("easier", 1), ("harder", -1))
    }
    items = " and ".join(f"{', '.join(own)} ({side} on X)" for side, own in sides.items() if own)
    # Taken out of an external anchor alone, an item would join the total.
    also = "" if is_internal else f" and {option('items')}"
    them = "it" if len(names) == 1 else "them"
    text = (
        f"Beside the other common items, drift shows in {items}. Nothing was dropped: check that "
        "the two forms' items are rightly paired and marked alike. Then look for a cause, such as "
        f"a changed key or a leak, and if you find one, leave {them} out of "
        f"{option('anchor')}{also}."
    )
    return f"{text} The exact match would then be {without.match:.2f}." if without else text


def steady(items: int | None) -> str:
    """What can be said of drift where no item is flagged."""
    if items is None:
        return "Drift in a common item cannot be seen in totals. To check for it, give item files."
    if items < FEWEST_COMMON_ITEMS:
        return f"Drift cannot be checked with under {FEWEST_COMMON_ITEMS} common items."
    return (
        f"None of the {items} common items shows drift beyond chance. Small groups can hide it, "
        "and so can a change in all of the items alike."
    )


def table_notes(rows: Sequence[Carried]) -> str:
    """Whom reweighting set aside, and why a method has no answer."""
    notes = []
    if lost := next((row.set_aside for row in rows if any(row.set_aside)), None):
        notes.append(
            f"Unsmoothed, frequency estimation and Braun-Holland set aside {lost[0]:,.15g} "
            f"students on X and {lost[1]:,.15g} on Y, whose anchor scores the other group lacks."
        )
    return " ".join([*notes, *dict.fromkeys(row.failure for row in rows if row.failure)])
