"""What every equating report says in words."""

import math
from collections.abc import Sequence

from prxl.core.errors import option
from prxl.equating.bootstrap import REPLICATIONS
from prxl.equating.designs import SingleGroup
from prxl.equating.group_checks import PLAUSIBLE_SHIFT, mean_shift
from prxl.equating.result import Equating
from prxl.equating.side_by_side import Carried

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


def finding(result: Equating, y_score: float, found: Carried, *, is_cut: bool) -> str:
    """The new pass mark with its standard error, or without a cut, the match of Y's mean."""
    error = "no standard error can be found"
    if not math.isnan(found.error):
        error = f"its standard error is {found.error:.2f} points"
    if not is_cut:
        return f"Form Y's mean of {y_score:.2f} matches {found.match:.2f} on form X, and {error}."
    if not math.isnan(found.mark):
        text = f"The pass mark on form X is {found.mark:.15g}, to match {y_score:.15g} on form Y."
    elif result.x.observed.scale.is_declared:
        text = f"There is no pass mark: no score on form X matches {y_score:.15g} on form Y."
    else:
        text = (
            f"The match of {y_score:.15g} on form Y lies beyond the scores seen on form X, so "
            f"there is no pass mark unless {option('x_range')} widens them."
        )
    # A match of 27.00 would seem to contradict a mark of 28.
    digits = 4 if round(found.match, 2) <= found.mark - result.x.observed.step else 2
    return f"{text} The exact match is {found.match:.{digits}f}, and {error}."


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


def forms(result: Equating, origins: Sequence[str], anchor: str = "", *, has_ends: bool) -> str:
    """Where each form came from, its scale, and how to cover more than the scores seen."""
    text = " ".join(
        f"Form {form.name} is {origin}, with {form.observed.scale}."
        for form, origin in zip((result.x, result.y), origins, strict=True)
    )
    wider = f" To cover scores beyond those seen, add {option('x_range')} and {option('y_range')}."
    return text + anchor + ("" if has_ends else wider)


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
        source = f"{REPLICATIONS:,} bootstrap samples of the students"
    return (
        f"Standard errors come from {source}. They show how much an equivalent would vary with "
        "other samples of students, not the error in one student's score."
    )


def cut(result: Equating, y_cut: float, found: Carried) -> str:
    """Who passes on each form."""
    passed = result.cut(y_cut).y_pass_rate
    on_y = f"On form Y, {passed:.1%} of students scored {y_cut:.15g} or more."
    if math.isnan(found.mark):
        return f"{on_y} On form X, {found.pass_rate:.1%} have an equivalent that high."
    return (
        f"{on_y} The lowest X score whose equivalent reaches that is {found.mark:.15g} (equivalent "
        f"{result(found.mark):.3f}), and {found.pass_rate:.1%} scored that or more on form X."
    )
