"""The anchor-test (NEAT) design: two groups that may differ, and items that both took."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from prxl.core.arrays import Array, one_number
from prxl.core.domains import CLOSED_PROPORTION, choose
from prxl.core.errors import NotAvailableError, OutOfRangeError, UnreadableError, option
from prxl.core.screening import SLACK
from prxl.equating.designs import Batches, Design, Seed, count_pairs, draw
from prxl.equating.distribution import ScoreDistribution
from prxl.equating.form import Form, Pair
from prxl.equating.joint import Joint
from prxl.equating.moments import tally
from prxl.equating.scale import Scale, find_scale

AnchorKind = Literal["internal", "external"]
ANCHOR_KINDS: tuple[AnchorKind, ...] = get_args(AnchorKind)
# Resampled tables are kept for the next method, up to this many counts.
_MOST_KEPT = 5_000_000


@dataclass(frozen=True, eq=False)
class GroupScores:
    """One group's rows: `totals` and `anchors` on their scales, with NaN where one is missing.

    A row is one student unless it has `counts`. `place` says where a row's total is, for a message.
    """

    totals: Array
    anchors: Array
    counts: Array | None
    total_scale: Scale
    anchor_scale: Scale
    place: Callable[[int], str]


@dataclass(frozen=True, eq=False)
class AnchorGroups(Design):
    """Each form was taken by its own group, and both groups took the anchor."""

    x_joint: Joint
    y_joint: Joint

    @classmethod
    def of(
        cls, x: GroupScores, y: GroupScores, kind: str | None, weight: float | None = None
    ) -> "AnchorGroups":
        """Keep the students who have both scores. `weight` is X's group's, by default its share."""
        if kind is None:
            raise UnreadableError(
                'Say whether the anchor is "internal", and counts towards the total, or "external".'
            )
        is_internal = choose("anchor", kind, ANCHOR_KINDS) == "internal"
        scale = _shared_scale(x.anchor_scale, y.anchor_scale)
        first, second = _joint("X", x, scale, is_internal), _joint("Y", y, scale, is_internal)
        share = one_number("weight", weight, CLOSED_PROPORTION)
        if share is None:
            share = first.anchor.total / (first.anchor.total + second.anchor.total)
        x_margin, y_margin = (
            ScoreDistribution.on_scale(joint.total, joint.total_counts[0])
            for joint in (first, second)
        )
        joints = replace(first, weight=share), replace(second, weight=1 - share)
        return cls(x_margin, y_margin, *joints)

    @property
    def is_internal(self) -> bool:
        """Whether the anchor counts towards the total."""
        return self.x_joint.rest is not None

    @property
    def joint_cells(self) -> int:
        return self.x_joint.counts.size + self.y_joint.counts.size

    def forms(self) -> Pair:
        x, y = super().forms()
        return replace(x, anchored=self.x_joint), replace(y, anchored=self.y_joint)

    def resamples(self, x: Form, y: Form, batches: Batches, rng: Seed) -> Iterator[Pair]:
        is_kept = isinstance(rng, int) and self.joint_cells * sum(batches) <= _MOST_KEPT
        for tables in (_kept_tables if is_kept else _drawn_tables)(self, batches, rng):
            yield x.with_joint(tables[x.name]), y.with_joint(tables[y.name])


def _drawn_tables(design: AnchorGroups, batches: Batches, rng: Seed) -> Iterable[dict[str, Joint]]:
    """Each batch's resampled tables, by the form's name."""
    generator = np.random.default_rng(rng)
    for samples in batches:
        yield {
            name: replace(joint, counts=draw(joint.counts[0], samples, generator), drawn_from=joint)
            for name, joint in (("X", design.x_joint), ("Y", design.y_joint))
        }


# A report sets a dozen methods side by side, each way round, on the same resamples.
@lru_cache(maxsize=2)
def _kept_tables(design: AnchorGroups, batches: Batches, rng: Seed) -> Iterable[dict[str, Joint]]:
    return list(_drawn_tables(design, batches, rng))


def _shared_scale(one: Scale, other: Scale) -> Scale:
    """The scale that holds both groups' anchor scores, each of which has been screened."""
    is_declared = one.is_declared and other.is_declared
    if one != other:
        listed = np.union1d(one.scores, other.scores)
        one = find_scale(listed, np.ones_like(listed), None, float(listed[0]), float(listed[-1]))
    return replace(one, is_declared=is_declared)


def _joint(form: str, group: GroupScores, anchor: Scale, is_internal: bool) -> Joint:
    rests = group.totals - group.anchors
    if group.counts is not None:
        rests = np.where(group.counts > 0, rests, np.nan)
    is_used = ~np.isnan(rests)
    if not is_used.any():
        raise NotAvailableError(
            f"No student on form {form} has both a total and an anchor score: put each student's "
            "two scores in one row."
        )
    total = group.total_scale
    total_points, anchor_points, counts = count_pairs(
        total.points(group.totals[is_used]),
        anchor.points(group.anchors[is_used]),
        None if group.counts is None else group.counts[is_used],
    )
    margin = ScoreDistribution.on_scale(anchor, tally(anchor_points, counts, anchor.size))
    rest = _possible_rest(group, rests, anchor) if is_internal else None
    return Joint(total, margin, total_points, anchor_points, counts[None], rest, math.nan)


def _possible_rest(group: GroupScores, rests: Array, anchor: Scale) -> tuple[float, float]:
    """The range of scores on the items outside an internal anchor. A row beyond it is refused."""
    total = group.total_scale
    is_declared, slack = total.is_declared and anchor.is_declared, SLACK * total.step
    least = total.low - anchor.low if is_declared else 0.0
    most, floor = total.high - anchor.high, 0.0
    if total.low < 0:
        # Where wrong answers take points off, the other items may add up to less than nothing.
        floor = least if is_declared else -math.inf
    for row in np.flatnonzero(rests < floor - slack).tolist():
        raise OutOfRangeError(
            f"{group.place(row)} is {group.totals[row]:.15g}, less than its anchor score of "
            f"{group.anchors[row]:.15g}, which is a part of it: correct the row, or call the "
            "anchor external if it does not count towards the total."
        )
    for row in np.flatnonzero(is_declared & (rests > most + slack)).tolist():
        raise OutOfRangeError(
            f"{group.place(row)} is {group.totals[row]:.15g}, but with its anchor score of "
            f"{group.anchors[row]:.15g} it can be at most {group.anchors[row] + most:.15g}: "
            f"correct the row, or the ranges, such as {option('anchor_range')}."
        )
    return min(least, float(np.nanmin(rests))), max(most, float(np.nanmax(rests)))
