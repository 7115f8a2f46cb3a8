"""Differential item functioning: items that are harder for one group than for others as able."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from prxl.core.arrays import Array, Numbers, labels_of, require_same_labels
from prxl.core.errors import NotAvailableError, UnreadableError
from prxl.reliability.item_scores import BlankRule, ItemScores, Responses
from prxl.reliability.matched_groups import MatchedGroups

# In a smaller group most real DIF is missed, so an A would be false comfort.
FEWEST_CLASSED = 100
# Where classes B and C start: by ETS's delta, and for partial credit by NAEP's effect size.
DELTAS, EFFECTS = (1, 1.5), (0.17, 0.25)
_DELTA_PER_LOGIT, _Z_BOTH_SIDES, _Z_ONE_SIDE = 2.35, 1.96, 1.645


@dataclass(frozen=True, eq=False)
class ItemDif:
    """A figure for each item, or NaN. One below 0 means harder for the focal group.

    sizes: How many students are in the focal group, and in the reference group.
    delta, error: The Mantel-Haenszel delta (MH D-DIF) and its standard error, if right or wrong.
    effect: The standardized mean difference over the item's SD, if it has partial credit.
    z: The Mantel-Haenszel test, or for partial credit Mantel's, as the root of its chi-square.
    classes: A (negligible), B (moderate) or C (large), or "" if none can be given.
    """

    names: tuple[str, ...]
    sizes: tuple[int, int]
    delta: Array
    error: Array
    effect: Array
    z: Array
    classes: tuple[str, ...]

    def table(self) -> dict[str, list[Any]]:
        """The columns by their headings, as `pandas.DataFrame` takes them."""
        return {
            "Item": list(self.names),
            "Delta": self.delta.tolist(),
            "Class": list(self.classes),
            "Standard error": self.error.tolist(),
            "Effect size": self.effect.tolist(),
            "z": self.z.tolist(),
        }


def item_dif(
    responses: Responses,
    groups: Iterable[Hashable],
    focal: Hashable,
    *,
    max_points: Numbers = None,
    blanks: BlankRule | None = None,
) -> ItemDif:
    """Compare one group with all the others on each item, among students with the same total.

    responses, max_points, blanks: As in `item_reliability`.
    groups: Each student's group. One whose group is blank, None or NaN is left out.
    focal: The group to study. The rest are the reference group.
    """
    import pandas as pd  # slow to import

    require_same_labels({"responses": labels_of(responses)[:1], "groups": labels_of(groups)})
    items, labels = ItemScores.of(responses, max_points, blanks), pd.Series([*groups], dtype=object)
    if len(labels) != len(items.kept):
        raise UnreadableError(
            f"There are {len(items.kept):,} students but {len(labels):,} groups: give one for each."
        )
    labels = labels[items.kept].fillna("")
    is_known, is_focal = (labels != "").to_numpy(), (labels == focal).to_numpy()
    sizes = int(is_focal[is_known].sum()), int((~is_focal[is_known]).sum())
    if not all(sizes):
        raise NotAvailableError(
            f"{'Every' if sizes[0] else 'No'} student's group is {focal!r}: name one of two or "
            "more groups, as their column writes it."
        )
    matched = MatchedGroups(items.totals[is_known], is_focal[is_known])
    by_item = [_figures_and_class(matched, marks) for marks in items.scores[is_known].T]
    delta, error, effect, z, classes = map(np.array, zip(*by_item, strict=True))
    classes = classes if min(sizes) >= FEWEST_CLASSED else np.full(items.items, "")
    return ItemDif(items.names, sizes, delta, error, effect, z, tuple(classes.tolist()))


def _figures_and_class(matched: MatchedGroups, marks: Array) -> tuple[Any, ...]:
    """One item's delta, its error, its effect size, its z and its class."""
    delta = error = effect = np.nan
    right = 1.0 * (marks == marks.max())
    is_partial = len(np.unique(marks)) > 2
    _, z = matched.mantel(marks) if is_partial else matched.mantel(right, correction=0.5)
    if np.isnan(z):
        return delta, error, effect, z, ""
    if is_partial:
        effect = matched.standardized_gap(marks) / marks.std(ddof=1)
        is_moderate, is_large = (abs(effect) > least for least in EFFECTS)
    else:
        delta, error = (_DELTA_PER_LOGIT * logits for logits in matched.log_odds(right))
        is_moderate = abs(delta) >= DELTAS[0]
        is_large = abs(delta) >= max(DELTAS[1], DELTAS[0] + _Z_ONE_SIDE * error)
    if abs(z) <= _Z_BOTH_SIDES or not is_moderate:
        return delta, error, effect, z, "A"
    return delta, error, effect, z, "C" if is_large else "B"
