"""Item parameters from responses: Rasch, partial credit, 2PL and GPCM, with any anchors held."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from prxl.core.arrays import Array
from prxl.core.domains import choose
from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.irt.calibration import FEWEST_FOR_SLOPE, Calibration, too_few_for_slopes
from prxl.irt.groups import groups_by_form, groups_by_label, require_link
from prxl.irt.items import Flags, Indices, Items
from prxl.irt.likelihood import Model, Posterior, Sample, maximise
from prxl.irt.parameters import MAX_ITEM_POINTS, NORMAL_OGIVE, ItemTable, Parameters, item_key
from prxl.reliability.item_scores import ItemScores, Responses

ModelName = Literal["rasch", "2pl"]
MODELS: tuple[ModelName, ...] = get_args(ModelName)
MAX_GROUPS = 200
# One item's slope may run away because few got it wrong. If many do, the model is at fault.
_MOST_UNSETTLED = 0.15


class Marks(NamedTuple):
    """Whole `scores` with 0 for an item that was not given, and each item's name and points."""

    names: Sequence[str]
    points: Array
    scores: Array
    is_blank: Flags | None = None


def irt_items(
    responses: Responses,
    model: ModelName = "rasch",
    fixed: Parameters | None = None,
    d: float | None = None,
    groups: Iterable[object] | None = None,
) -> Calibration:
    """Calibrate items by marginal maximum likelihood, with normal abilities.

    responses: A row for each candidate and a column for each item, where a blank was not given.
    model: "rasch" or "2pl". Either takes partial credit, scored 0, 1, 2 and so on.
    fixed: A bank, as columns headed Item, b or b1, b2 and so on, and any a. Its items are held at
        those values, which sets the scale. Without it the first group's mean is 0, and for 2PL
        its standard deviation is 1.
    d: 1 or 1.7, which is needed if `fixed` has slopes but no column D.
    groups: Each candidate's group, which has its own mean and spread. By default a group is those
        who were given the same blocks of items.
    """
    items = ItemScores.of(responses, blanks="zero")
    marks = Marks(items.names, items.max_points, items.scores, items.is_blank)
    numbers = (
        groups_by_form(items.is_blank) if groups is None else groups_by_label(groups, items.kept)
    )
    bank = None if fixed is None else ItemTable.of("fixed", fixed)
    return calibrate(marks, choose("model", model, MODELS), bank, d, numbers)


def calibrate(
    marks: Marks,
    model: ModelName,
    bank: ItemTable | None = None,
    d: float | None = None,
    groups: Indices | None = None,
) -> Calibration:
    """The same, from marks that have been screened. Any `groups` are counted from 0."""
    _require_whole_scores(marks)
    groups = np.zeros(len(marks.scores), dtype=np.intp) if groups is None else groups
    if groups.max() >= MAX_GROUPS:
        raise OutOfRangeError(
            f"The candidates are in {groups.max() + 1:,} groups, and the limit is {MAX_GROUPS}: "
            "under groups, give one name to all of a sitting."
        )
    held, banked = _anchors(marks, model, bank, d)
    is_held, points = np.isin(np.arange(len(marks.names)), held), marks.points.astype(np.intp)
    if banked:
        points[held] = banked.points
    sample = Sample.of(marks.scores, marks.is_blank, groups, points.max())
    takers = sample.counts.sum(axis=0)
    lacks_takers = ~is_held & (takers < FEWEST_FOR_SLOPE) & (model == "2pl")
    if lacks_takers.any():
        if lacks_takers.sum() == (~is_held).sum():
            raise too_few_for_slopes(int(np.median(takers[lacks_takers])))
        is_blank = lacks_takers | ~sample.is_given[sample.booklet]
        sample = Sample.of(marks.scores * ~lacks_takers, is_blank, groups, points.max())
    varies = is_held | ((sample.counts > 0).sum(axis=0) > 1)
    if varies.sum() < (fewest := 3 if model == "2pl" else 2):
        raise OutOfRangeError(
            f"Under {fewest} items have scores that differ, so there is nothing to fit: a blank is "
            "an item that was not given, so write 0 for a wrong answer."
        )
    if groups.max():
        require_link(sample.is_in.T @ sample.is_given & varies, is_held, marks.names)
    start = _first_guess(sample, marks.names, points, held, banked, has_slopes=model == "2pl")
    found = Calibration(*_settled(sample, start), is_held, takers, lacks_takers)
    if banked:
        found.require_anchors()
    return found


def _require_whole_scores(marks: Marks) -> None:
    is_off = (marks.points % 1 > 0) | (marks.points > MAX_ITEM_POINTS)
    is_off |= (marks.scores != marks.scores.astype(np.int8)).any(axis=0)
    if is_off.any():
        raise OutOfRangeError(
            f"IRT needs each item scored 0, 1, 2 and so on, up to {MAX_ITEM_POINTS} at most, but "
            f"{marks.names[int(is_off.argmax())]!r} is not: score it so."
        )


def _anchors(
    marks: Marks, model: ModelName, bank: ItemTable | None, d: float | None
) -> tuple[Indices, Items | None]:
    """The columns of the items that are held, and their banked curves."""
    if bank is None:
        if d is not None:
            raise UnreadableError(f"{option('d')} is for a bank's slopes: leave it out.")
        return np.zeros(0, dtype=np.intp), None
    anchors = bank.among(marks.names)
    if not anchors.names:
        raise OutOfRangeError(
            f"{bank.name} has none of these items, such as {marks.names[0]!r}, so nothing links "
            "them to it: head each common item by its name in the bank."
        )
    rows = {item_key(name): row for row, name in enumerate(anchors.names)}
    keys = list(map(item_key, marks.names))
    held = np.flatnonzero([key in rows for key in keys])
    # New slopes are written with the whole bank's D, even if these anchors have none.
    banked = anchors.as_items(bank.constant(d)).take([rows[keys[at]] for at in held])
    is_repeated = np.array([keys.count(keys[at]) > 1 for at in held])
    is_over = marks.scores[:, held].max(axis=0) > banked.points
    is_other_model = (banked.guessing > 0) | (banked.is_graded & (banked.points > 1))
    has_slope = (abs(banked.slopes - 1) > 0.01) & (model == "rasch")
    for is_faulty, why in (
        (is_repeated, "heads two columns of the answers: give one another name"),
        (is_over, "has scores above its last step in the bank: score it as the bank does"),
        (is_other_model, "is 3PL or graded in the bank, and prxl fits neither: use IRTLINK"),
        (has_slope, f"has a slope in the bank: add {option('model', '2pl')}"),
    ):
        if is_faulty.any():
            raise UnreadableError(f"The item {banked.names[is_faulty.argmax()]!r} {why}.")
    return held, banked


def _settled(sample: Sample, start: Model) -> tuple[Posterior, Flags]:
    """The fit, and the few items whose slopes ran away, and so were held at the usual slope."""
    model, usual = start, np.median(start.items.slopes)
    while True:
        is_unsettled = start.free_slopes & ~model.free_slopes
        try:
            return maximise(sample, model), is_unsettled
        except OutOfRangeError as error:
            if error.where is None or is_unsettled.mean() >= _MOST_UNSETTLED:
                raise OutOfRangeError(error.marked) from None
            items = replace(model.items, slopes=np.where(error.where, usual, model.items.slopes))
            model = replace(model, items=items, free_slopes=model.free_slopes & ~error.where)


def _first_guess(
    sample: Sample,
    names: Sequence[str],
    points: Indices,
    held: Indices,
    banked: Items | None,
    *,
    has_slopes: bool,
) -> Model:
    """Which parameters are fitted, and where the search for them starts.

    The items that are `held` have their `banked` curves. Without any, the first group's mean is
    held at 0, and with slopes its standard deviation at 1.
    """
    size, is_seen = len(names), sample.counts > 0
    is_free = is_seen.sum(axis=0) > 1
    is_free[held] = False
    rough = _rough_slopes(sample)
    slopes = rough if has_slopes else np.full(size, np.median(rough))
    counts = sample.counts.copy()
    # An item that has no takers gets 0 as its only score.
    counts[0, ~is_seen.any(axis=0)] = 1
    with np.errstate(divide="ignore"):
        log_odds = np.log(counts / counts[is_seen.argmax(axis=0), np.arange(size)])
    # A group's spread draws each share towards a half, by about this factor.
    intercepts = log_odds * np.hypot(1, slopes / NORMAL_OGIVE)
    items = Items(tuple(names), points, slopes, intercepts, np.zeros(size), np.zeros(size, bool))
    mean, sd = 0.0, 1.0 if has_slopes else slopes[0]
    if banked:
        sd = np.median(slopes[held] / banked.slopes)
        offsets = banked.locations - sd * items.locations[held]
        mean = np.nanmedian(offsets) if np.isfinite(offsets).any() else 0
    items = items.rescaled(sd, mean)
    if banked:
        items.slopes[held], items.intercepts[:, held] = banked.slopes, -np.inf
        items.intercepts[: len(banked.intercepts), held] = banked.intercepts
        items = replace(items, d=banked.d)
    curves = np.tile([mean / sd**2, -0.5 / sd**2], (sample.is_in.shape[1], 1))
    free_curves = np.ones(curves.shape, dtype=bool)
    free_curves[0] = bool(banked), bool(banked) or not has_slopes
    # Each item's lowest score keeps the intercept that it has.
    free_intercepts = is_seen & (is_seen.cumsum(axis=0) > 1) & is_free
    return Model(items, curves, free_intercepts, is_free & has_slopes, free_curves)


def _rough_slopes(sample: Sample) -> Array:
    """By Stein's lemma, a slope is the item's covariance with ability over its variance left."""
    given, takers = sample.is_given, sample.counts.sum(axis=0)
    scores, shares = np.arange(len(sample.counts)), sample.counts / np.maximum(takers, 1)
    means = scores @ shares
    abilities = sample.scores.sum(axis=1) - (given @ means)[sample.booklet]
    abilities /= abilities.std() or 1
    # Unlike @, einsum makes no copy of scores that are kept in single precision.
    products = np.einsum("c,ci->i", abilities, sample.scores)
    products -= means * (np.bincount(sample.booklet, abilities) @ given)
    covariances = products / np.maximum(takers, 1)
    left = np.maximum(scores**2 @ shares - means**2 - covariances**2, 1e-9)
    return (covariances / left).clip(0.3, 3)
