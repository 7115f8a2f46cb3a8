"""A table of item scores that has been checked, with the moments that every statistic needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal, TypeAlias, get_args
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array, Numbers, as_floats, labels_of
from prxl.core.domains import POSITIVE, choose
from prxl.core.errors import NotAvailableError, OutOfRangeError, UnreadableError
from prxl.equating.scale import common_step
from prxl.reliability.item_screening import (
    ItemLabels,
    refuse_non_items,
    refuse_not_given,
    refuse_strays,
)

BlankRule = Literal["zero", "drop"]
BLANK_RULES: tuple[BlankRule, ...] = get_args(BlankRule)
# A name or a number for each item, such as its content area.
Strata: TypeAlias = Iterable[object] | None
MAX_ITEMS, MAX_POINTS = 2_000, 100_000
_DECIMALS = 9
_UNNAMED = "strata must have a name for each of the {} items."


@dataclass(frozen=True, eq=False)
class ItemScores:
    """The scores that are analysed, which have no blanks.

    scores: A row for each student who is kept, and a column for each item.
    names, max_points: Each item's name, and the most that it is worth.
    blanks: How many of the students who answered anything left each item blank.
    kept, used: Which of the given rows, and which of the given columns, `scores` has.
    incomplete: How many students the rule "drop" left out.
    is_blank: Which of the scores were blanks, if any were.
    """

    scores: Array
    names: tuple[str, ...]
    max_points: Array
    blanks: NDArray[np.int_]
    kept: NDArray[np.bool_]
    used: NDArray[np.bool_]
    incomplete: int
    is_blank: NDArray[np.bool_] | None = None

    @classmethod
    def of(
        cls,
        responses: "Responses",
        max_points: Numbers = None,
        blanks: BlankRule | None = None,
        labels: ItemLabels | None = None,
    ) -> "ItemScores":
        """Check some responses, where NaN is a blank. Wholly blank rows and columns are dropped.

        Without a rule for `blanks` they score 0, unless some items seem not to have been given.
        """
        if isinstance(responses, ItemScores):
            return responses
        rule, given = choose("blanks", blanks or "zero", BLANK_RULES), _as_block(responses)
        if labels is None:
            columns = labels_of(responses)[1:]
            headings = list(map(str, columns[0])) if columns else [""] * given.shape[1]
            labels = ItemLabels.of(headings, range(1, len(given) + 1))
        scores, is_blank = given, np.isnan(given)
        sat, used = np.asarray(~is_blank.all(axis=1)), np.asarray(~is_blank.all(axis=0))
        stated = stated_points(max_points, used, labels)
        _check_size(int(sat.sum()), int(used.sum()), labels)
        kept, missed = sat.copy(), np.zeros(used.sum(), dtype=int)
        if is_blank.any():
            scores, is_blank = np.where(is_blank, 0, given)[sat][:, used], is_blank[sat][:, used]
            labels, missed = labels.part(used, sat), is_blank.sum(axis=0)
        points = _checked_points(scores, stated, is_blank, labels)
        if missed.any() and not blanks:
            refuse_not_given(scores, is_blank, labels)
        if missed.any() and rule == "drop":
            kept[sat] = is_whole = ~is_blank.any(axis=1)
            scores = scores[is_whole]
            _check_size(len(scores), len(points), labels, " with no blank")
        zeroed = is_blank if rule == "zero" and missed.any() else None
        incomplete = int(sat.sum() - kept.sum())
        return cls(scores, tuple(labels.names), points, missed, kept, used, incomplete, zeroed)

    def __repr__(self) -> str:
        return f"<ItemScores: {self.students:,} students, {self.items:,} items>"

    @property
    def students(self) -> int:
        """How many students are analysed."""
        return len(self.scores)

    @property
    def items(self) -> int:
        """How many items there are."""
        return len(self.names)

    @property
    def points(self) -> float:
        """Full marks."""
        return round(float(self.max_points.sum()), _DECIMALS)

    @cached_property
    def totals(self) -> Array:
        """Each student's total, rounded so that 0.1 + 0.2 reaches a pass mark of 0.3."""
        return (self.scores @ np.ones(self.items)).round(_DECIMALS)

    @cached_property
    def step(self) -> float:
        """The distance between possible totals."""
        return common_step(np.append(self.totals, self.max_points))

    @cached_property
    def variance(self) -> float:
        """The totals' variance. Like every variance here, its divisor is the number of students."""
        if np.ptp(self.totals) == 0:
            raise OutOfRangeError(
                f"Every student's total is {self.totals[0]:g}, so the test has no reliability: "
                "give students whose totals differ."
            )
        return float(self.totals.var())

    @cached_property
    def item_means(self) -> Array:
        """Each item's mean score."""
        return np.ones(self.students) @ self.scores / self.students

    @cached_property
    def item_variances(self) -> Array:
        """Each item's variance, which is exactly 0 if everyone has one score."""
        squares = np.einsum("ij,ij->j", self.scores, self.scores) / self.students
        variances = squares - self.item_means**2
        return np.where(variances > 1e-11 * squares, variances, 0)

    def named_strata(self, strata: Iterable[object]) -> dict[str, NDArray[np.bool_]]:
        """Each stratum's items, under its name as it is first written. A blank is one too."""
        names = list(map(_stratum_name, strata))
        if len(names) == len(self.used):
            names = list(compress(names, self.used))
        if len(names) != self.items:
            raise UnreadableError(_UNNAMED.format(self.items))
        keys = np.array([name.casefold().rstrip(".") for name in names])
        firsts = sorted(np.unique(keys, return_index=True)[1])
        return {names[at]: keys == keys[at] for at in firsts}

    def members(self, strata: Strata) -> NDArray[np.bool_]:
        """A row for each stratum, which marks its items. With no strata, the test is one."""
        if strata is None:
            return np.ones((1, self.items), dtype=bool)
        if "" in (named := self.named_strata(strata)):
            raise UnreadableError(_UNNAMED.format(self.items))
        members = np.array(list(named.values()))
        if (lone := members[members.sum(axis=1) == 1]).size:
            raise OutOfRangeError(
                f"{self.names[lone[0].argmax()]} is alone in its stratum, which then has no "
                "reliability: put it in another."
            )
        return members


# A row for each student and a column for each item, or such a table that is already checked.
Responses: TypeAlias = Numbers | ItemScores


def _as_block(responses: Numbers) -> Array:
    if not isinstance(responses, list | tuple) and np.asarray(responses).dtype == bool:
        # What `answers == key` gives.
        responses = np.asarray(responses, dtype=float)
    block = as_floats("responses", responses)
    if block.ndim != 2 or not block.size:
        raise UnreadableError("responses must have a row for each student, and a column per item.")
    return block


def _stratum_name(stratum: object) -> str:
    if stratum is None or stratum != stratum:
        return ""
    text = f"{stratum:g}" if isinstance(stratum, float) else str(stratum)
    return " ".join(normalize("NFKC", text).split())


def _check_size(students: int, items: int, labels: ItemLabels, which: str = "") -> None:
    where = labels.source or "responses"
    if not students and not which:
        raise NotAvailableError(f"{where} holds no scores: fill it in.")
    if min(students, items) < 2:
        raise OutOfRangeError(
            f"{where} has {students:,} student(s){which} and {items:,} item(s), but needs two of "
            "each: give a row for each student, and a column for each item."
        )
    if items > MAX_ITEMS:
        raise OutOfRangeError(
            f"{where} has {items:,} items, and the limit is {MAX_ITEMS:,}: check that each row is "
            "a student."
        )


def stated_points(max_points: Numbers, used: NDArray[np.bool_], labels: ItemLabels) -> Array | None:
    """What each of the `used` columns is said to be worth, if that is said."""
    name = labels.option("max_points")
    stated = as_floats(name, max_points).ravel()
    if np.isnan(stated).all():
        return None
    if stated.size in (1, used.size):
        stated = np.broadcast_to(stated, used.size)[used]
    if stated.size != used.sum() or np.isnan(stated).any():
        raise UnreadableError(f"{name} must be one number, or one for each of {used.sum()} items.")
    POSITIVE.check_whole(name, stated)
    return stated


def _checked_points(
    scores: Array, stated: Array | None, is_blank: NDArray[np.bool_], labels: ItemLabels
) -> Array:
    """What each item is worth, unless some of the scores cannot be an item's."""
    tops = scores.max(axis=0)
    if scores.min() < 0 or np.isinf(tops).any():
        _refuse_off_range(scores, (scores < 0) | np.isinf(scores), "from 0 up", "", labels)
    refuse_non_items(scores, tops, labels)
    if stated is None:
        refuse_strays(scores, tops, is_blank, labels, is_whole=True)
    elif (tops > stated).any():
        cure = f", or raise {labels.option('max_points')} if it is real"
        _refuse_off_range(scores, scores > stated, "up to its maximum", cure, labels)
    # An item that nobody got right is taken to be worth as much as the least of the others.
    least = tops.min(where=tops > 0, initial=max(tops.max(), 1))
    points = np.where(tops > 0, tops, least) if stated is None else stated
    if points.sum() > MAX_POINTS:
        raise OutOfRangeError(
            f"{labels.item(int(points.argmax()))} takes the test past the limit of "
            f"{MAX_POINTS:,} points: {labels.leaving_out}."
        )
    return points


def _refuse_off_range(
    scores: Array, is_off: NDArray[np.bool_], span: str, cure: str, labels: ItemLabels
) -> None:
    student, item = np.argwhere(is_off)[0].tolist()
    shown = f"{scores[student, item]:.15g}"
    raise OutOfRangeError(
        f"{labels.response(student, item)} is {shown}, but an item's scores run {span}: "
        f"{labels.clearing(shown)} if it is a code{cure}."
    )
