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
    variances, others = items.item_variances, items.items - 1
    covariances = (items.totals - items.totals.mean()) @ items.scores / items.students
    rest_variances = items.variance - 2 * covariances + variances
    rest_variances[rest_variances <= 1e-11 * items.variance] = np.nan
    sds = np.sqrt(np.where(variances > 0, variances, np.nan))
    rest_r = (covariances - variances) / (sds * np.sqrt(rest_variances))
    lengthening = others / (others - 1) if others > 1 else np.nan
    return ItemStatistics(
        names=items.names,
        max_points=items.max_points,
        blanks=items.blanks,
        difficulty=items.item_means / items.max_points,
        total_r=covariances / (sds * np.sqrt(items.variance)),
        rest_r=rest_r,
        alpha_without=lengthening * (1 - (variances.sum() - variances) / rest_variances),
        flags=tuple(_flag(sd, r, items.students) for sd, r in zip(sds, rest_r, strict=True)),
    )


def _flag(sd: float, rest_r: float, students: int) -> ItemFlag:
    if not sd > 0:
        return ItemFlag.CONSTANT
    if rest_r * np.sqrt(students - 1) < -MISKEY_Z:
        return ItemFlag.MISKEYED
    return ItemFlag.WEAK if rest_r < WEAK_CORRELATION else ItemFlag.NONE


@dataclass(frozen=True, eq=False)
class Choices:
    """One item's options, the right ones, and the place of each student's, or -1 for a blank."""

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
        return np.array([*(name in self.right for name in self.options), np.nan])[self.chosen]

    @property
    def is_commonest(self) -> NDArray[np.bool_]:
        """Whether each student gave the answer that most gave."""
        return np.equal(
            self.chosen, np.bincount(self.chosen[self.chosen >= 0], minlength=1).argmax()
        )


@dataclass(frozen=True, eq=False)
class OptionStatistics:
    """One item's `options`, each one's share of the students, and its correlation with the rest.

    `rival` is the option, if any, that the stronger students clearly prefer to the key.
    """

    options: tuple[str, ...]
    shares: Array
    rest_r: Array
    rival: str | None

    @classmethod
    def of(cls, choices: Choices, marks: Array, rest: Array) -> "OptionStatistics":
        """From each student's choice, their marks for it, and their total on the other items."""
        shares, covariances, earned = (
            np.bincount(choices.chosen + 1, weights, len(choices.options) + 1)[1:] / len(marks)
            for weights in (None, rest - rest.mean(), marks)
        )
        is_key, variance = earned > 0, rest.var()
        rest_r = _binary_correlation(covariances, shares, variance)
        key_r = _binary_correlation(covariances[is_key].sum(), shares[is_key].sum(), variance)
        z, key_z = (np.nan_to_num(r) * np.sqrt(len(marks) - 1) for r in (rest_r * ~is_key, key_r))
        has_rival = z.max() > max(RIVAL_Z, key_z + RIVAL_LEAD_Z)
        rival = choices.options[z.argmax()] if has_rival else None
        return cls(choices.options, shares, rest_r, rival)

    def doubts_key(self, difficulty: float) -> bool:
        """Whether stronger students prefer another option, or nobody chose the key."""
        return self.rival is not None or difficulty == 0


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
    columns = (np.unique(list(map(_option, cells)), return_inverse=True) for cells in block.T)
    choices = [
        Choices.of(names.tolist(), which, _option(right).split("/"))
        for (names, which), right in zip(columns, key, strict=True)
    ]
    refuse_foreign_key(choices, "answers", "key")
    items = ItemScores.of(np.column_stack([item.scores for item in choices]))
    if not items.used.all():
        raise UnreadableError(f"Nobody answered item {items.used.argmin() + 1}: leave it out.")
    return [
        OptionStatistics.of(item.among(items.kept), marks, items.totals - marks)
        for item, marks in zip(choices, items.scores.T, strict=True)
    ]


def refuse_foreign_key(choices: Sequence[Choices], source: str, key: str) -> None:
    """A key in letters would mark every answer in digits wrong, and so would any key on scores."""
    unchosen = sum(1 not in item.scores for item in choices)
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
    """The statistics, with a flag on each item whose options put its key in doubt."""
    flags = list(statistics.flags)
    for item in options:
        if options[item].doubts_key(statistics.difficulty[item]):
            flags[item] = ItemFlag.MISKEYED
    return replace(statistics, flags=tuple(flags))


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
    item = UnscoredItem(name, points, takers=len(marks), blanks=int(np.isnan(marks).sum()))
    marks = np.nan_to_num(marks)
    if not len(marks) or np.ptp(marks + totals) == 0:
        return item
    difficulty, sd = marks.mean() / points, marks.std() if np.ptp(marks) else 0
    total_r = np.corrcoef(marks, totals)[0, 1] if sd and np.ptp(totals) else np.nan
    item = replace(
        item, difficulty=difficulty, total_r=total_r, flag=_flag(sd, total_r, len(marks))
    )
    if choices and (options := OptionStatistics.of(choices, marks, totals)).doubts_key(difficulty):
        return replace(item, flag=ItemFlag.MISKEYED, rival=options.rival)
    return item


def _binary_correlation(covariance: Array, share: Array, variance: float) -> Array:
    """That of a choice that some `share` made, with scores that have some `variance`."""
    spread = share * (1 - share) * variance
    return covariance / np.sqrt(np.where(spread > 1e-12, spread, np.nan))
