"""Each item's difficulty and discrimination, and which items need a second look."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array, Numbers, as_floats, labels_of
from prxl.core.errors import OutOfRangeError, UnreadableError
from prxl.reliability.item_scores import BlankRule, ItemScores, Responses

# In standard errors: how far below 0 a correlation must be to suggest a wrong key, and how far
# another option's must be above 0, and above the key's.
MISKEY_Z, RIVAL_Z, RIVAL_LEAD_Z = 1.28, 1.28, 2.5
WEAK_CORRELATION = 0.1


class ItemFlag(StrEnum):
    """What, if anything, is amiss with an item."""

    NONE = ""
    MISKEYED = "Check the key"
    WEAK = "Weak"
    CONSTANT = "All scored alike"


@dataclass(frozen=True, eq=False)
class ItemStatistics:
    """A figure for each item. One that does not exist, as for an item with one score, is NaN.

    names, max_points: The item's name, and what it is worth.
    blanks: How many students left it blank.
    difficulty: Its mean as a share of its maximum (the p-value), so that easy items are high.
    total_r, rest_r: Its correlation with the total (the point-biserial), and with the other items'.
    alpha_without: The test's alpha if the item were dropped.
    flags: Its `ItemFlag`.
    """

    names: tuple[str, ...]
    max_points: Array
    blanks: NDArray[np.int_]
    difficulty: Array
    total_r: Array
    rest_r: Array
    alpha_without: Array
    flags: tuple[ItemFlag, ...]

    def __repr__(self) -> str:
        return f"<ItemStatistics: {len(self.names)} items, {sum(map(bool, self.flags))} flagged>"

    def table(self) -> dict[str, list[Any]]:
        """The columns by their headings, as `pandas.DataFrame` takes them."""
        return {
            "Item": list(self.names),
            "Points": self.max_points.tolist(),
            "Blanks": self.blanks.tolist(),
            "Difficulty": self.difficulty.tolist(),
            "Total r": self.total_r.tolist(),
            "Rest r": self.rest_r.tolist(),
            "Alpha without": self.alpha_without.tolist(),
            "Flag": list(map(str, self.flags)),
        }


def item_statistics(
    responses: Responses, *, max_points: Numbers = None, blanks: BlankRule | None = None
) -> ItemStatistics:
    """Classical item analysis.

    responses, max_points, blanks: As in `item_reliability`.

    >>> item_statistics([[1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]]).rest_r.round(3).tolist()
    [0.522, 0.707, 0.522]
    """
    items = ItemScores.of(responses, max_points, blanks)
    own, others = items.item_variances, items.items - 1
    shared = (items.totals - items.totals.mean()) @ items.scores / items.students
    rest = items.variance - 2 * shared + own
    rest = np.where(rest > 1e-11 * items.variance, rest, np.nan)
    varying = np.where(own > 0, own, np.nan)
    rest_r = (shared - own) / np.sqrt(varying * rest)
    lengthening = others / (others - 1) if others > 1 else np.nan
    return ItemStatistics(
        names=items.names,
        max_points=items.max_points,
        blanks=items.blanks,
        difficulty=items.item_means / items.max_points,
        total_r=shared / np.sqrt(varying * items.variance),
        rest_r=rest_r,
        alpha_without=lengthening * (1 - (own.sum() - own) / rest),
        flags=tuple(_flag(*each, items.students) for each in zip(own, rest_r, strict=True)),
    )


def _flag(variance: float, rest_r: float, students: int) -> ItemFlag:
    if variance == 0:
        return ItemFlag.CONSTANT
    if rest_r * np.sqrt(students - 1) < -MISKEY_Z:
        return ItemFlag.MISKEYED
    return ItemFlag.WEAK if rest_r < WEAK_CORRELATION else ItemFlag.NONE


@dataclass(frozen=True, eq=False)
class Choices:
    """One item's options, the right ones, and which each student chose: from 0 up, or -1."""

    options: tuple[str, ...]
    right: tuple[str, ...]
    chosen: NDArray[np.intp]

    @classmethod
    def of(cls, names: Sequence[str], which: NDArray[np.intp], right: Sequence[str]) -> "Choices":
        """From the `names` of the answers, with "" for a blank, and `which` each student gave."""
        options = tuple(sorted({*names, *right} - {""}))
        places = {name: place for place, name in enumerate(options)}
        return cls(options, tuple(right), np.array([places.get(name, -1) for name in names])[which])

    def among(self, students: NDArray[np.bool_]) -> "Choices":
        """The choices of some of the students."""
        return replace(self, chosen=self.chosen[students])

    @property
    def scores(self) -> Array:
        """1 for a right answer, 0 for any other, and NaN for a blank."""
        return np.array([*(each in self.right for each in self.options), np.nan])[self.chosen]


@dataclass(frozen=True, eq=False)
class OptionStatistics:
    """One item's `options`, each one's share of the students, and its correlation with the rest.

    `rival` is the option, if any, that the stronger students clearly prefer to the key.
    """

    options: tuple[str, ...]
    shares: Array
    rest_r: Array
    rival: str | None


def option_statistics(answers: Any, key: Any) -> list[OptionStatistics]:
    """Distractor analysis, for each item. A student who answered nothing is left out.

    answers: The options that were chosen, with a row for each student and a column for each item.
    key: Each item's right option, as the answers write it, as in "BDAC". "A/B" allows either.
        A dictionary or a Series is matched with a DataFrame's columns by name.

    >>> option_statistics([list("AB"), list("AB"), list("CB"), list("CA")], "AB")[1].shares.tolist()
    [0.25, 0.75]
    """
    block = np.asarray(answers, dtype=object)
    if hasattr(key, "keys"):
        names = labels_of(answers)[1] if labels_of(answers)[1:] else key.keys()
        if lacking := [name for name in names if name not in key]:
            raise UnreadableError(f"key has no answer to {lacking[0]!r}: add it.")
        key = [key[name] for name in names]
    key = key.split(",") if isinstance(key, str) and "," in key else key
    if not isinstance(key, Collection):
        raise UnreadableError("key must have each item's right option.")
    if block.ndim != 2 or block.shape[1] != len(key):
        raise UnreadableError(f"answers needs a column for each of the key's {len(key)} items.")
    columns = (np.unique(list(map(_option, each)), return_inverse=True) for each in block.T)
    choices = [
        Choices.of(names.tolist(), which, _option(right).split("/"))
        for (names, which), right in zip(columns, key, strict=True)
    ]
    refuse_foreign_key(choices, "answers", "key")
    items = ItemScores.of(np.column_stack([each.scores for each in choices]))
    if not items.used.all():
        raise UnreadableError(f"Nobody answered item {items.used.argmin() + 1}: leave it out.")
    return [item_options(items, item, each.among(items.kept)) for item, each in enumerate(choices)]


def refuse_foreign_key(choices: Sequence[Choices], source: str, key: str) -> None:
    """A key in letters would mark every answer in digits wrong, and so would any key on scores."""
    unchosen = sum(not (each.scores == 1).any() for each in choices)
    if 2 * unchosen > len(choices):
        raise OutOfRangeError(
            f"In {source}, nobody chose the key's answer to {unchosen} of {len(choices)} items: "
            f"write the key as the answers are written, or leave out {key} if the items "
            "are already scored."
        )


def _option(answer: object) -> str:
    if isinstance(answer, str):
        return answer.strip().upper()
    return "" if np.isnan(number := as_floats("answers", [answer])[0]) else f"{number:.15g}"


def with_doubted_keys(
    statistics: ItemStatistics, options: Mapping[int, OptionStatistics]
) -> ItemStatistics:
    """A key is also in doubt if stronger students prefer another option, or nobody chose it."""
    flags = list(statistics.flags)
    for item, own in options.items():
        if own.rival is not None or statistics.difficulty[item] == 0:
            flags[item] = ItemFlag.MISKEYED
    return replace(statistics, flags=tuple(flags))


def item_options(items: ItemScores, item: int, choices: Choices) -> OptionStatistics:
    """`option_statistics` for one item, whose test has been marked."""
    right = items.scores[:, item]
    rest = items.totals - right
    rest -= rest.mean()
    shares, sums, earned = (
        np.bincount(choices.chosen + 1, weights, len(choices.options) + 1)[1:] / items.students
        for weights in (None, rest, right)
    )
    rest_r = _binary_correlation(sums, shares, rest.var())
    is_key = earned > 0
    key_r = np.nan_to_num(_binary_correlation(sums[is_key].sum(), shares[is_key].sum(), rest.var()))
    z = np.nan_to_num(np.where(is_key, 0, rest_r)) * np.sqrt(items.students - 1)
    lead = z - key_r * np.sqrt(items.students - 1)
    is_rival = (z > RIVAL_Z) & (lead > RIVAL_LEAD_Z)
    rival = choices.options[z.argmax()] if is_rival.any() else None
    return OptionStatistics(choices.options, shares, rest_r, rival)


@dataclass(frozen=True, eq=False)
class UnscoredItem:
    """An item that is no part of the total, such as a pretest item, among its `takers`.

    `blanks` counts those of them who left it out. The rest is as in `ItemStatistics`.
    """

    name: str
    points: float
    takers: int
    blanks: int
    difficulty: float = np.nan
    total_r: float = np.nan
    flag: ItemFlag = ItemFlag.NONE
    rival: str | None = None


def unscored_item(
    name: str, marks: Array, points: float, totals: Array, choices: Choices | None
) -> UnscoredItem:
    """From its takers' `marks`, with NaN where one left it out, and their totals."""
    counts = name, points, len(marks), int(np.isnan(marks).sum())
    scores = np.column_stack([np.nan_to_num(marks), totals])
    if not len(marks) or np.ptp(scores.sum(axis=1)) == 0:
        return UnscoredItem(*counts)
    # The total stands in for the rest of the test.
    everyone, both = np.ones(len(marks), dtype=bool), np.ones(2, dtype=bool)
    pair = ItemScores(scores, (name, ""), np.array([points, 1]), 0 * both, everyone, both, 0)
    options = {0: item_options(pair, 0, choices)} if choices else {}
    found = with_doubted_keys(item_statistics(pair), options)
    rival = options[0].rival if options else None
    return UnscoredItem(*counts, found.difficulty[0], found.rest_r[0], found.flags[0], rival)


def _binary_correlation(covariance: Array, share: Array, variance: float) -> Array:
    spread = share * (1 - share) * variance
    return covariance / np.sqrt(np.where(spread > 1e-12, spread, np.nan))
