"""A table of item parameters, checked: Item, b or b1, b2 and so on, and any a, c, D and Model."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array, as_floats, labels_of, one_number
from prxl.core.domains import FINITE, choose
from prxl.core.errors import (
    InputError,
    NotAvailableError,
    OutOfRangeError,
    UnreadableError,
    blaming,
    option,
)
from prxl.irt.items import Flags, Indices, Items
from prxl.reliability.item_scores import MAX_ITEMS

NORMAL_OGIVE = 1.7
_CONSTANTS = 1, NORMAL_OGIVE, 1.701, 1.702
MAX_ITEM_POINTS = 50
# Winsteps writes R, for ratings.
_RASCH, _GRADED, _RIGHT_OR_WRONG = ("rasch", "pcm", "r"), ("graded", "grm"), ("2pl", "3pl")
_MODELS = *_RASCH, "1pl", *_RIGHT_OR_WRONG, "gpcm", "partialcredit", *_GRADED
_PARAMETER = re.compile(r"[acd]|b\d*")
# Other programs' intercepts, step offsets, asymptotes and slopes. To pass over one would change
# the curves unseen.
_FOREIGN = re.compile(r"[gu]\d*|[acdf]\d+|(tau|step|threshold|slope|discrimination|guessing)\d*")
# In logits. Beyond these, a table is on a reporting scale such as RIT, or holds a code.
_STEEPEST, _FURTHEST = 10, 15
Headed = Iterable[tuple[Any, Any]]


class Parameters(Protocol):
    """A DataFrame, or a dictionary of columns."""

    def items(self) -> Headed: ...


def item_key(name: object) -> str:
    """What two spellings of an item's name share: Q 7 and q7, or 012 and 12.0."""
    key = re.sub(r"[\s_]", "", str(name)).casefold()
    return re.sub(r"^0*(\d+)(\.0)?$", r"\1", key)


def is_parameter(heading: object) -> bool:
    """Whether a column's heading is a, b, b1 or the like."""
    return bool(_PARAMETER.fullmatch(item_key(heading)))


@dataclass(frozen=True, eq=False)
class ItemTable:
    """The columns that say what each item's curves are. `b` has a row for each step.

    `d` is the constant D, if the table has a column of it.
    """

    name: str
    names: Sequence[str]
    a: Array
    b: Array
    c: Array
    models: NDArray[np.str_]
    d: float | None

    @classmethod
    def of(cls, name: str, table: "Parameters | ItemTable") -> "ItemTable":
        """Read the columns by their headings. Without Item, a DataFrame's index has the names."""
        if isinstance(table, ItemTable):
            return table
        if not callable(getattr(table, "items", None)):
            raise UnreadableError(f"{name} must be a DataFrame, or columns such as .table() gives.")
        index = next(iter(labels_of(table)), None)
        is_numbered = type(index).__name__ == "RangeIndex"
        return cls.of_columns(name, table.items(), None if is_numbered else index)

    @classmethod
    def of_columns(cls, name: str, headed: Headed, index: Any = None) -> "ItemTable":
        """The same, from each heading and its cells."""
        columns = _by_heading(name, headed)
        steps = sorted(int(key[1:]) for key in columns if re.fullmatch(r"b\d+", key))
        if steps != list(range(1, len(steps) + 1)) or not (steps or "b" in columns):
            raise UnreadableError(
                f"{name} needs its difficulties, such as Winsteps' measures, under the heading b, "
                "or under b1, b2 and so on for partial credit."
            )
        if "item" not in columns and index is None:
            raise UnreadableError(f"{name} needs the items' names, under the heading Item.")
        names = list(map(_text, columns.get("item", index)))
        if any(len(column) != len(names) for column in columns.values()):
            raise UnreadableError(f"The columns of {name} must be of one length.")

        def numbers(key: str) -> Array:
            return as_floats(f"Column {key} of {name}", list(columns.get(key, [None] * len(names))))

        b, plain_b = np.array([numbers(f"b{step}") for step in steps or [1]]), numbers("b")
        models = [_text(each) for each in columns.get("model", [""] * len(names))]
        with blaming(f"In {name}"):
            models = [each and choose("Model", each, _MODELS) for each in models]
        a, d = numbers("a"), numbers("d")
        # A row with no slope needs no D.
        stated = {*d[~np.isnan(a) | ~np.isnan(d)].tolist()} if "d" in columns else set()
        if len(stated) > 1 or not stated <= {*_CONSTANTS}:
            raise UnreadableError(
                f"In {name}, column D must be 1 or 1.7 throughout: fill it in, or if it holds "
                "intercepts, give difficulties under b in their place."
            )
        c = np.nan_to_num(numbers("c"))
        read = cls(name, names, a, b, c, np.array(models), max(stated, default=None))
        read.refuse(
            np.isfinite(plain_b + b[0]),
            "has both b and b1: keep only each step's whole difficulty, as b1, b2 and so on",
        )
        b[0] = np.fmax(b[0], plain_b)
        return read

    @property
    def has_difficulty(self) -> Flags:
        """Which rows have any b."""
        return np.isfinite(self.b).sum(axis=0) > 0

    @property
    def has_slopes(self) -> bool:
        """Whether its curves depend on D."""
        return bool(self.c.any() or (np.nan_to_num(self.a, nan=1) != 1).any())

    @property
    def has_unequal_slopes(self) -> bool:
        """Whether it is of some model other than Rasch's."""
        return len(np.unique(self.a[~np.isnan(self.a)])) > 1

    def among(self, names: Sequence[str]) -> "ItemTable":
        """The rows of these items that have a difficulty. A bank's other rows are not judged."""
        wanted = set(map(item_key, names))
        is_named = np.array([item_key(name) in wanted for name in self.names], dtype=bool)
        return self.take(np.flatnonzero(is_named & self.has_difficulty))

    def without(self, keys: Sequence[str]) -> "ItemTable":
        """All the rows but those of the items with these keys."""
        return self.take(np.flatnonzero([item_key(name) not in keys for name in self.names]))

    def take(self, rows: Indices) -> "ItemTable":
        """Some of the rows."""
        names = [self.names[row] for row in rows]
        a, b, c, models = self.a[rows], self.b[:, rows], self.c[rows], self.models[rows]
        return ItemTable(self.name, names, a, b, c, models, self.d)

    def as_items(self, d: float | None) -> Items:
        """The curves, with the constant `d`, which is needed if there are slopes."""
        self._check_names()
        points = (~np.isnan(self.b)).sum(axis=0)
        self.refuse(points == 0, "has no difficulty: fill it in", NotAvailableError)
        has_gap = np.isnan(self.b) & (np.arange(len(self.b))[:, None] < points)
        self.refuse(has_gap.any(axis=0), "lacks a step: fill in each, from b1 to its last")
        self.refuse(points > MAX_ITEM_POINTS, f"has over the limit of {MAX_ITEM_POINTS} steps")
        is_graded = np.isin(self.models, _GRADED)
        self._check_models(points, is_graded)
        d = self.constant(d)
        slopes, b = self._slopes(d), self.b[: points.max()]
        self.refuse(
            np.nanmax(abs(slopes * b), axis=0) > _FURTHEST,
            "has a difficulty far off the scale: give logits, with 0 near the middle of the bank",
            OutOfRangeError,
        )
        steps = np.where(is_graded, b, b.cumsum(axis=0))
        intercepts = np.vstack([np.zeros_like(slopes), np.nan_to_num(-slopes * steps, nan=-np.inf)])
        return Items(tuple(self.names), points, slopes, intercepts, self.c, is_graded, d)

    def refuse(self, is_bad: Flags, why: str, kind: type[InputError] = UnreadableError) -> None:
        """Refuse the first item that is bad, if there is one."""
        if is_bad.any():
            raise kind(f"In {self.name}, the item {self.names[int(is_bad.argmax())]!r} {why}.")

    def _check_names(self) -> None:
        keys = [item_key(name) for name in self.names]
        if not 0 < len(keys) <= MAX_ITEMS:
            raise OutOfRangeError(
                f"{self.name} has {len(keys):,} items, but a form has from 1 to {MAX_ITEMS:,}."
            )
        if "" in keys:
            raise UnreadableError(f"A row of {self.name} has no name under Item: give it one.")
        firsts = np.unique(keys, return_index=True)[1]
        is_repeated = np.isin(np.arange(len(keys)), firsts, invert=True)
        self.refuse(is_repeated, "has several rows: give it one, with any steps as b1, b2...")

    def _check_models(self, points: Indices, is_graded: Flags) -> None:
        c, models, has_steps = self.c, self.models, points > 1
        self.refuse((c < 0) | (c >= 1), "has a c that is not from 0 up to 1", OutOfRangeError)
        self.refuse((c > 0) & has_steps, "has partial credit, and so no c: clear that")
        self.refuse((c > 0) & ~np.isin(models, ["", "3pl"]), "has a c, but its Model is not 3PL")
        lacks_c = (models == "3pl") & ~c.any()
        self.refuse(lacks_c, "is 3PL, but no item has a guessing parameter: head those c")
        is_misnamed = has_steps & np.isin(models, _RIGHT_OR_WRONG)
        self.refuse(is_misnamed, "has several steps: give its Model as GPCM or graded")
        falls = is_graded & (np.diff(self.b, axis=0) <= 0).any(axis=0)
        self.refuse(falls, "is graded, so its b1, b2 and so on must rise", OutOfRangeError)

    def constant(self, d: float | None) -> float:
        """The table's own D, or else `d`, or 1 if there are no slopes."""
        given = self.d or one_number("d", d, FINITE)
        if given is None and self.has_slopes:
            raise UnreadableError(
                f"{self.name} has slopes, whose constant D cannot be told from them: give "
                f"{option('d')} as 1.7 if they are in the normal metric, as from BILOG or "
                "PARSCALE, or 1 if they are in logits, as from mirt or flexMIRT."
            )
        if given not in (None, *_CONSTANTS):
            raise OutOfRangeError(f"{option('d')} is {given:g}, but must be 1 or 1.7.")
        return given or 1.0

    def _slopes(self, d: float) -> Array:
        is_rasch, is_blank = np.isin(self.models, _RASCH), np.isnan(self.a)
        has_slopes = d != 1 or self.has_slopes or np.isin(self.models, [*_RIGHT_OR_WRONG, "gpcm"])
        self.refuse(
            is_blank & ~is_rasch & has_slopes,
            "has no a: fill that in, or if it is in Rasch logits, give its Model as Rasch",
            NotAvailableError,
        )
        slopes = np.where(is_blank, 1, d * self.a)
        self.refuse(
            is_rasch & (abs(slopes - 1) > 0.01),
            f"is Rasch, but D times its a is not 1: clear its a, or correct {option('d')}",
        )
        self.refuse(
            (slopes <= 0) | (slopes > _STEEPEST),
            f"must have an a that is above 0 and at most {_STEEPEST / d:.2g}",
            OutOfRangeError,
        )
        return slopes


def _by_heading(name: str, headed: Headed) -> Mapping[str, Any]:
    columns = {}
    for heading, column in headed:
        key = item_key(heading)
        if _FOREIGN.fullmatch(key):
            raise UnreadableError(
                f"{name} has a column {heading!r}: if it holds a parameter, give that as a, c, or "
                "whole difficulties b1, b2 and so on. If not, give it another heading."
            )
        if key in columns:
            raise UnreadableError(f"{name} has two columns headed {heading!r}: keep one.")
        if is_parameter(key) or key in ("item", "model"):
            columns[key] = column
    return columns


def _text(cell: object) -> str:
    text = "" if cell is None or str(cell) in ("nan", "<NA>") else str(cell).strip()
    return text.removesuffix(".0") if isinstance(cell, float) else text
