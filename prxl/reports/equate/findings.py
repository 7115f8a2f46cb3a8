"""Everything that an equating report holds, apart from how it is laid out."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError, concerning, option, worded
from prxl.equating.anchor_groups import AnchorGroups
from prxl.equating.group_checks import advised, check_anchor
from prxl.equating.moments import describe
from prxl.equating.procedure import Procedure
from prxl.equating.result import Equating
from prxl.equating.scale_table import ScaleTable
from prxl.equating.side_by_side import (
    Carried,
    carry,
    compare_methods,
    match_interval,
    with_earlier_links,
)
from prxl.equating.smoothings import Smoothing
from prxl.irt.calibrated_groups import IRT_METHODS
from prxl.reliability.drift import FEWEST_COMMON_ITEMS, item_drift
from prxl.reports.equate import words
from prxl.reports.equate.common_items import CommonItems
from prxl.reports.equate.options import EquatingOptions
from prxl.reports.equate.samples import Sample, read_forms, read_groups
from prxl.reports.scale_options import require_own_students
from prxl.tables.accounts import Account
from prxl.tables.scale_files import (
    COMMON,
    EQUIVALENT,
    ERROR,
    SCALE_ERROR,
    SCALED,
    SCORE,
    STANDARD,
    STUDENTS,
    UNROUNDED,
)

RANK = "X percentile rank"
# The paragraphs' headings, in their order.
_ON_THE_ANSWER = "Caution", "How sure", "Cut", "Chain", "Forms", "Groups", "Drift"
_HEADINGS = *_ON_THE_ANSWER, "Method", "Other methods", "Assumption", "Precision"


@dataclass(frozen=True, eq=False)
class Findings:
    """An equating and what is said of it, as `EquatingReport` describes them.

    `y_score` is the pass mark if it `is_cut`, and otherwise Y's mean. `link` is that score carried
    by this equating alone, and `carried` has the error of any earlier links too.
    """

    equating: Equating
    y_score: float
    is_cut: bool
    link: Carried
    carried: Carried
    table: dict[str, Array]
    students: dict[str, tuple[float, float]]
    accounts: Sequence[Account]
    finding: str
    paragraphs: dict[str, str]
    interval: Sequence[float] = ()
    methods: Sequence[Carried] = ()
    common_items: dict[str, Any] = field(default_factory=dict)

    def saying(self, finding: str, paragraphs: Mapping[str, str]) -> "Findings":
        """With this finding and some more paragraphs, in the words of the user's door."""
        texts = {**self.paragraphs, **paragraphs}
        ordered = {heading: worded(texts[heading]) for heading in _HEADINGS if texts.get(heading)}
        return replace(self, finding=worded(finding), paragraphs=ordered)


def of_groups(asked: EquatingOptions, scales: ScaleTable | None) -> Findings:
    """Equate forms that the same students took, or equivalent groups. `scales` is Y's table."""
    method, smoothing = asked.method or "equipercentile", asked.smoothing or "none"
    procedure = Procedure.named(method, asked.bandwidth, smoothing, asked.amount)
    design, x, y = read_forms(asked)
    result = Equating.fit(design, procedure)
    found = _findings(result, asked, scales, x, y)
    has_ends = bool(asked.given.keys() & {"score", "count", "x_range"})
    has_pairs = asked.can_pair and np.intersect1d(x.account.used, y.account.used).size > 0
    paragraphs = {
        "Forms": words.forms(design, [x.origin, y.origin], has_ends=has_ends),
        "Method": words.method(result),
        "Assumption": words.assumption(result, might_be_paired=has_pairs),
    }
    return found.saying(f"{words.warning(result)} {found.finding}".lstrip(), paragraphs)


def of_anchor(asked: EquatingOptions, scales: ScaleTable | None) -> Findings:
    """The same through common items, by the method asked for, or else by the advised one."""
    smoothing = asked.smoothing or "none"
    method = asked.method or ("chainedlinear" if smoothing == "none" else "chained")
    is_chosen = bool(asked.given.keys() & {"method", "bandwidth", "smoothing"})
    if is_chosen and method not in IRT_METHODS:
        # A wrong setting is refused before the files are read.
        Procedure.for_anchor(method, asked.bandwidth, smoothing)
    if items := CommonItems.read(asked) if asked.has_items else None:
        design, x, y = items.design, items.sample(items.x), items.sample(items.y)
    else:
        design, x, y = read_groups(asked)
    _refuse_unlike_anchors(design)
    equate, advice, obstacle = _equater(design, items), advised(design), ""
    try:
        result = equate(method, smoothing, asked.bandwidth) if is_chosen else equate(*advice)
    except OutOfRangeError as error:
        if is_chosen:
            raise
        result, obstacle = equate("chainedlinear", "none"), str(error)
    found, checks = _findings(result, asked, scales, x, y, items), check_anchor(design)
    interval = match_interval(design, found.y_score, found.carried.match, found.carried.error)
    # The 2PL takes seconds, so it joins the other methods only where IRT was asked for.
    irt = list(IRT_METHODS) if method in IRT_METHODS else ["rasch"] if items else []
    methods = compare_methods(equate, found.link, found.y_score, irt)
    columns, drift = _check_items(result, items, found.y_score)
    cautions = " ".join([*words.cautions(checks), drift]).strip()
    has_ends = design.x.scale.is_declared and design.y.scale.is_declared
    paragraphs = {
        "Caution": cautions,
        "How sure": words.how_sure(interval, design.x.scale, is_cut=found.is_cut),
        "Forms": words.forms(design, [x.origin, y.origin], has_ends=has_ends),
        "Groups": words.groups(checks),
        "Drift": "" if drift else words.steady(len(items.names) if items else None),
        "Method": words.anchor_method(result, advice, obstacle),
        "Other methods": words.table_notes(methods),
        "Assumption": words.ANCHOR_ASSUMPTION,
    }
    finding = found.finding + (" Read the caution below first." if cautions else "")
    found = replace(found, interval=interval, methods=methods, common_items=columns)
    return found.saying(finding, paragraphs)


def _findings(
    result: Equating,
    asked: EquatingOptions,
    scales: ScaleTable | None,
    x: Sample,
    y: Sample,
    items: CommonItems | None = None,
) -> Findings:
    """What is found in every design."""
    # What can refuse the user's input comes before the bootstrap, which can be slow.
    y_score, is_cut = _y_score(result, asked, scales), asked.cut is not None
    link = carry(result, y_score)
    covariance = float(items.covariance(scales, y_score)) if items else 0
    carried = with_earlier_links(result, link, scales, covariance)
    table, failure = _conversion_table(result, carried, scales, asked, items)
    students = _students_used(result, x.left_out, y.left_out)
    accounts = [
        replace(sample.account, name=f"Form {form}, in {sample.account.name}")
        for form, sample in (("X", x), ("Y", y))
    ]
    finding = words.finding(result, y_score, carried, is_cut=is_cut)
    texts = {
        "Cut": words.cut(result, y_score, carried) if is_cut else "",
        "Chain": words.chain(scales, link),
        "Precision": words.precision(result, failure),
    }
    return Findings(
        result, y_score, is_cut, link, carried, table, students, accounts, finding, texts
    )


def _equater(design: AnchorGroups, items: CommonItems | None) -> Callable[..., Equating]:
    """What equates these groups by a method's name. Methods of one IRT model share its fit."""
    calibrated = cache(items.calibrated) if items else None

    def equate(method: str, smoothing: str, bandwidth: float | None = None) -> Equating:
        if calibrated and method in IRT_METHODS:
            chosen = IRT_METHODS[method]()
            procedure = Procedure(chosen, Smoothing(None, chosen))
            return Equating.fit(calibrated(chosen.model), procedure)
        return Equating.fit(design, Procedure.for_anchor(method, bandwidth, smoothing))

    return equate


def _y_score(result: Equating, asked: EquatingOptions, scales: ScaleTable | None) -> float:
    """The score whose match the report leads with: the pass mark, or else Y's mean."""
    y = result.y.observed
    if scales:
        require_own_students(asked, scales, "form Y's", y.scores, y.counts)
    if asked.cut is None:
        return describe(y.scores, y.counts).mean
    with concerning("cut"):
        result.cut(asked.cut)
    return asked.cut


def _conversion_table(
    result: Equating,
    found: Carried,
    scales: ScaleTable | None,
    asked: EquatingOptions,
    items: CommonItems | None = None,
) -> tuple[dict[str, Array], str | None]:
    """The table's columns, and why it has no standard errors, if it has none."""
    scaled = scales and result.on_scale(scales, scales.step or 1, asked.cut)
    names, failure = (SCORE, STUDENTS, RANK, EQUIVALENT), None
    table = dict(zip(names, result.table().values(), strict=True))
    try:
        table[ERROR] = result.standard_error(table[SCORE])
    except OutOfRangeError as error:
        table[ERROR], failure = np.full_like(table[SCORE], np.nan), str(error)
    if scales and scaled:
        table[UNROUNDED], table[SCALED] = scaled.values()
        covariances = items.covariance(scales, table[EQUIVALENT]) if items else 0
        table[SCALE_ERROR] = scales.error(table[EQUIVALENT], table[ERROR], covariances)
    if asked.cut is not None:
        standard = found.match, found.error, scales.at_cut(asked.cut) if scales else asked.cut
        for name, figure in zip(STANDARD, standard, strict=True):
            table[name] = np.where(table[SCORE] == found.mark, figure, np.nan)
    rows = len(table[SCORE])
    if items and (scales or asked.cut is not None) and len(items.names) <= rows:
        table[COMMON] = np.array([*items.x.names, *[None] * rows][:rows])
    return table, failure


def _students_used(
    result: Equating, x: Mapping[str, float], y: Mapping[str, float]
) -> dict[str, tuple[float, float]]:
    """The counts on each form, and then those that were left out, by reason."""
    reasons = {"Of those, set aside as unmatched": result.set_aside}
    reasons |= {why: (x.get(why, 0), y.get(why, 0)) for why in {**x, **y}}
    left_out = {reason: counts for reason, counts in reasons.items() if max(counts) > 1e-9}
    used = result.x.observed.total, result.y.observed.total
    return {"Students used": used, **(left_out or {"Left out": (0, 0)})}


def _refuse_unlike_anchors(design: AnchorGroups) -> None:
    """Points on one form and percentages on the other would pass for groups that differ."""
    x, y = design.x_joint.anchor, design.y_joint.anchor
    for own, other in ((x, y), (y, x)):
        mean, seen = describe(own.scores, own.counts).mean, other.scores[other.counts > 0]
        if not x.scale.is_declared and not seen[0] <= mean <= seen[-1]:
            raise OutOfRangeError(
                f"One group's anchor scores run from {seen[0]:g} to {seen[-1]:g}, but the other's "
                f"average {mean:.1f}: give both as points on the same items, or if they are, add "
                f"{option('anchor_range')}."
            )


def _check_items(
    result: Equating, items: CommonItems | None, y_score: float
) -> tuple[dict[str, Any], str]:
    """The columns of the drift check, and the caution if any item is flagged."""
    if items is None or len(items.names) < FEWEST_COMMON_ITEMS:
        return {}, ""
    x, y, points = items.x.marks, items.y.marks, items.points
    drift = item_drift(x, y, points)
    columns = {
        "Common item": items.names,
        "Share of marks on X": x.mean(axis=0) / points,
        "Share of marks on Y": y.mean(axis=0) / points,
        "Shift, for like students": drift.shift,
        "z": drift.z,
        "Flag": np.where(drift.is_flagged, "drifted", "").tolist(),
    }
    if not drift.is_flagged.any():
        return columns, ""
    without = None
    with suppress(OutOfRangeError):
        steady = replace(items, kept=~drift.is_flagged)
        method, smoothing = result.procedure.method, result.procedure.smoothing
        equate = _equater(steady.design, steady)
        without = carry(equate(method.name, smoothing.name, method.bandwidth), y_score)
    names = np.array(items.names)[drift.is_flagged].tolist()
    shifts = drift.shift[drift.is_flagged].tolist()
    return columns, words.drifted(names, shifts, without, is_internal=items.design.is_internal)
