"""What an equating report says in words, with an anchor test or without."""

import math
from collections.abc import Sequence

import numpy as np

from prxl.core.errors import option
from prxl.core.prose import exact_match, first_few
from prxl.equating import group_checks
from prxl.equating.anchor_groups import AnchorGroups
from prxl.equating.designs import Design, SingleGroup
from prxl.equating.group_checks import PLAUSIBLE_SHIFT, AnchorChecks, mean_shift
from prxl.equating.result import Equating
from prxl.equating.scale import Scale
from prxl.equating.scale_table import ScaleTable
from prxl.equating.side_by_side import Carried
from prxl.irt.calibrated_groups import CalibratedGroups
from prxl.irt.calibration import Calibration
from prxl.reliability.drift import FEWEST_COMMON_ITEMS

_METHODS = {
    "equipercentile": "Equipercentile equating (Hanson, 1993) gives each X score the Y score that "
    "has the same percentile rank.",
    "variable": "Equipercentile equating with a variable kernel (Hanson, 1993) matches percentile "
    "ranks, after the scores beside each run of empty scores are widened to cover it.",
    "normal": "Equipercentile equating with a normal kernel (Hanson, 1993) matches percentile "
    "ranks, after each score is spread as a normal curve.",
    "kernel": "Kernel equating (Holland and Thayer, 1989) matches percentile ranks, after each "
    "score is spread as a normal curve in a way that keeps each form's mean and variance.",
    "linear": "Linear equating gives each X score the Y score that is as many standard deviations "
    "from its mean.",
    "mean": "Mean equating adds the difference between the two means to each X score.",
    "circlearc": "Circle-arc equating (Livingston and Kim, 2009) joins the lowest possible scores "
    "to the highest by an arc that passes through the two means.",
}
_SMOOTHINGS = {
    "none": "Nothing was smoothed.",
    "uniform": "Each form was first mixed with a flat distribution of weight {amount:g}.",
    "loglinear": "Each form was first smoothed by a log-linear fit, of degree {x.degree} for X and "
    "{y.degree} for Y{chosen}.",
    "spline": "The conversion was then smoothed by Kolen's cubic spline, with S = {amount:g}.",
}
_CHECK = (
    "If not, a difference in ability is taken for a difference in difficulty, and the table is "
    "wrong. The scores alone cannot show this."
)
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
    "blendedlinear": "Chained-Levine linear",
    "blended": "Chained-Levine equipercentile",
    "rasch": "Rasch true score",
    "irttrue": "2PL true score",
    "irtobserved": "2PL observed score",
}
ANCHOR_ASSUMPTION = (
    "The groups may differ. Equating assumes that the forms measure the same thing, and that the "
    "common items are a fair sample of it, unchanged, unseen beforehand, and as hard as they were."
)


def finding(result: Equating, y_score: float, found: Carried, *, is_cut: bool) -> str:
    """The new pass mark with its standard error, or without a cut, the match of Y's mean."""
    error = "no standard error can be found"
    if not math.isnan(found.error):
        error = f"its standard error is {found.error:.2f} points"
    if not is_cut:
        return f"Form Y's mean of {y_score:.2f} matches {found.match:.2f} on form X, and {error}."
    on_y = f"{_shown(y_score)} on form Y"
    if not math.isnan(found.mark):
        text = f"The pass mark on form X is {found.mark:.15g}, to match {on_y}."
    elif result.x.observed.scale.is_declared:
        text = f"There is no pass mark: no score on form X matches {on_y}."
    else:
        text = (
            f"The match of {on_y} lies beyond the scores seen on form X, so "
            f"there is no pass mark unless {option('x_range')} widens them."
        )
    match = exact_match(found.match, found.mark - result.x.observed.step)
    return f"{text} The exact match is {match}, and {error}."


def warning(result: Equating) -> str:
    """Say so if separate groups differ by more than two forms plausibly do."""
    points, deviations = mean_shift(result.design)
    if isinstance(result.design, SingleGroup) or abs(deviations) <= PLAUSIBLE_SHIFT:
        return ""
    text = (
        f"Warning: this equating moves the mean by {abs(points):.1f} points, or "
        f"{abs(deviations):.2f} standard deviations, which is more than two forms of a test "
        "usually differ. If the groups are not equivalent, as two years' students are not, it "
        f"is wrong: equate through common items, with {option('anchor')}."
    )
    if result.x.observed.scale.is_declared and result.y.observed.scale.is_declared:
        return text
    return f"{text} If the forms differ in length, give both ranges."


def forms(design: Design, origins: Sequence[str], *, has_ends: bool) -> str:
    """Where each form came from, its scale, and how to cover more than the scores seen."""
    text = " ".join(
        f"Form {name} is {origin}, with {form.scale}."
        for name, form, origin in zip("XY", (design.x, design.y), origins, strict=True)
    )
    if isinstance(design, AnchorGroups):
        kind = "counts towards the total" if design.is_internal else "is outside the total"
        text += f" The anchor {kind}, with {design.x_joint.anchor.scale}."
    wider = f"To cover scores beyond those seen, add {option('x_range')} and {option('y_range')}."
    return text if has_ends else f"{text} {wider}"


def method(result: Equating) -> str:
    """The method, with every setting that it used."""
    x, y, used, smoothing = result.x, result.y, result.procedure.method, result.procedure.smoothing
    sentences = [_METHODS[used.name]]
    if used.bandwidth is None and x.bandwidth:
        sentences.append(
            f"The bandwidths that fit best are {x.bandwidth:.4f} score steps for X and "
            f"{y.bandwidth:.4f} for Y."
        )
    elif used.bandwidth and not used.is_textbook:
        sentences.append(f"The bandwidth, in score steps, is {used.bandwidth:g}.")
    chosen = "" if smoothing.amount else ", as chosen by AIC"
    sentences.append(
        _SMOOTHINGS[smoothing.name].format(amount=smoothing.amount, x=x, y=y, chosen=chosen)
    )
    if result.procedure.is_plain and not y.observed.counts.all():
        sentences.append("Where empty Y scores share a rank, the equivalent is their midpoint.")
    return " ".join(sentences)


def assumption(result: Equating, *, might_be_paired: bool) -> str:
    """What must be true of the students for the table to be right."""
    if isinstance(result.design, SingleGroup):
        return (
            "The same students took both forms, so the groups are equivalent. Equating still "
            "assumes that the forms measure the same thing, and that taking one did not help or "
            "tire students on the other."
        )
    text = (
        "Equating assumes equivalent groups, as when forms that measure the same thing are handed "
        f"out at random. {_CHECK}"
    )
    if might_be_paired:
        text += (
            " The two columns were taken as separate groups. If each row is one student who took "
            f"both forms, add {option('paired', True)}."
        )
    return text


def precision(result: Equating, failure: str | None) -> str:
    """Where the standard errors come from, or why there are none."""
    if failure:
        return f"There are no standard errors. {failure}"
    if result.has_formula and not result.procedure.is_plain:
        source = "the delta method of kernel equating"
    elif result.has_formula:
        source = "Lord's formula, and are blank where empty scores leave the equivalent undecided"
    else:
        source = f"{result.design.replications:,} bootstrap samples of the students"
    return (
        f"Standard errors come from {source}. They show how much an equivalent would vary with "
        "other samples of students, not the error in one student's score."
    )


def cut(result: Equating, y_cut: float, found: Carried) -> str:
    """Who passes on each form."""
    passed = result.cut(y_cut).y_pass_rate
    on_y = f"On form Y, {passed:.1%} of students scored {_shown(y_cut)} or more."
    if math.isnan(found.mark):
        return f"{on_y} On form X, {found.pass_rate:.1%} have an equivalent that high."
    return (
        f"{on_y} The lowest X score whose equivalent reaches that is {found.mark:.15g} (equivalent "
        f"{result(found.mark):.3f}), and {found.pass_rate:.1%} scored that or more on form X."
    )


def chain(scales: ScaleTable | None, link: Carried) -> str:
    """What an earlier conversion brought to this one, if the scale table is one."""
    if scales is None or scales.errors is None:
        return ""
    text = "The scale table is an earlier conversion, read unrounded and with its standard errors."
    if standard := scales.standard:
        text += (
            f" Form Y's pass mark of {standard.mark:.15g} was carried as its exact match, "
            f"{standard.match:.2f}, so that rounding does not build up."
        )
        if not math.isnan(link.error + standard.error):
            text += (
                f" The standard error above joins that match's, {standard.error:.2f}, with this "
                f"link's, {link.error:.2f}."
            )
    return text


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


def anchor_method(result: Equating, advice: tuple[str, str], obstacle: str) -> str:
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
    if procedure.method.is_weighted:
        text += f" Form X's group has a weight of {x.joint.weight:.3g}."
    if isinstance(result.design, CalibratedGroups):
        text += f" {_calibration(result.design.calibration)}"
    if x.bandwidth and procedure.method.bandwidths:
        widths = (x.bandwidth, y.bandwidth, x.anchor_bandwidth, y.anchor_bandwidth)
        listed = ", ".join(f"{width:.3f}" for width in widths if width)
        anchors = " and each group's anchor" if x.anchor_bandwidth else ""
        text += f" The bandwidths, for X, Y{anchors}, are {listed} steps."
    return text


def _calibration(found: Calibration) -> str:
    (y_mean, x_mean), (y_sd, x_sd) = found.means, found.sds
    text = (
        "Both forms were calibrated together, by marginal maximum likelihood. Ability has a mean "
        f"of {x_mean:.2f} and an SD of {x_sd:.2f} on X, and {y_mean:.2f} and {y_sd:.2f} on Y."
    )
    names = np.array(found.items.names)
    if poor := names[found.fits_poorly].tolist():
        text += f" The model fits poorly on {first_few(poor)}."
    if unsettled := names[found.is_unsettled].tolist():
        text += f" The usual slope stands in for that of {first_few(unsettled)}, which ran away."
    if partial := names[np.isnan(found.items.locations)].tolist():
        text += f" A score that nobody got is taken never to occur, on {first_few(partial)}."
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
            "part ways. Chained and Levine methods, and their blends, are then the least biased."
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


def _shown(cut: float) -> str:
    """A cut as it was typed, or to two decimals if it is an earlier link's match."""
    return f"{cut:.15g}" if cut == round(cut, 4) else f"{cut:.2f}"
