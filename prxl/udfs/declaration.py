"""What the catalogue says of a worksheet function."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Literal

import numpy as np

from prxl.core.domains import FINITE, Domain

Scalar = float | str | bool | None
Rows = Sequence[Sequence[Scalar]]
Value = Scalar | Rows

# An example's result is written to four decimals.
EXAMPLE_TOLERANCE = 5.1e-5


class Kind(Enum):
    """How an argument's cells are read."""

    EACH = auto()  # a number, or a range that gives a result for each cell
    ROWS = auto()  # a block of numbers or blanks, which gives a result for each row
    SETTING = auto()  # one number for the whole call
    OPTION = auto()  # one word from `options`
    TEXT = auto()  # one piece of text, such as a rule
    TABLE = auto()  # a column or row of a table, handed over as a flat list of cells
    BLOCK = auto()  # a rectangle of cells, handed over as a list of rows
    REFERENCE = auto()  # a cell itself rather than its value


@dataclass(frozen=True, eq=False)
class Argument:
    """One argument.

    default: What stands for a blank in an EACH argument: a number, or another argument's name.
    bound_as: If a bound such as ">99" is allowed, which part of its OpenRange is taken. For a ROWS
        argument, the far end of each range is also passed, as `range_end`.
    bound_from: Another argument. Where that holds a bound, this one takes the range's far end.
    """

    name: str
    help: str
    kind: Kind = Kind.EACH
    domain: Domain = FINITE
    options: tuple[str, ...] = ()
    optional: bool = False
    default: float | str | None = None
    bound_as: Literal["", "centre", "edge"] = ""
    bound_from: "Argument | None" = None

    @property
    def spills(self) -> bool:
        """Whether a taller range gives a taller result."""
        return self.kind in (Kind.EACH, Kind.ROWS)


def one_of(name: str, help: str, options: Iterable[str]) -> Argument:
    """An optional argument that takes one of some words."""
    return Argument(name, help, Kind.OPTION, options=tuple(options), optional=True)


def with_default(name: str, help: str, domain: Domain, default: float | str) -> Argument:
    """An optional number. Its default is a number, or another argument's name."""
    return Argument(name, help, domain=domain, optional=True, default=default)


@dataclass(frozen=True)
class Example:
    """A call and its answer, which comes from the papers or a separate calculation."""

    arguments: tuple[Value, ...]
    result: Value


@dataclass(frozen=True)
class Function:
    """One worksheet function.

    compute: Takes the arguments by name, less any blank option or setting. It returns an array, or
        one for each of `results`. If no argument spills, it returns the finished rows.
    fit: Makes a model from the arguments that do not spill, which `compute` then takes first, in
        their place. The model is remembered, so a formula that is filled down fits it only once.
    python: The name of its twin in Python, if that is not `compute` itself.
    unknown: Why good arguments can give NaN, which the cell then shows as #N/A.
    is_joint: Whether each row's result depends on the other rows. `compute` then takes each
        argument that spills as a flat array, with a value for each student.
    """

    name: str
    help: str
    arguments: tuple[Argument, ...]
    compute: Callable[..., Any]
    example: Example
    results: tuple[str, ...] = ()
    fit: Callable[..., Any] | None = None
    python: str = ""
    unknown: str = ""
    is_joint: bool = False

    @property
    def parameters(self) -> tuple[str, ...]:
        """The arguments' names, with the optional ones in brackets."""
        return tuple(f"[{each.name}]" if each.optional else each.name for each in self.arguments)

    @property
    def signature(self) -> str:
        """The call as Excel's help shows it, such as HITRATE(rel, p, tol, [norms])."""
        return f"{self.name}({', '.join(self.parameters)})"

    @property
    def example_formula(self) -> str:
        """The example as it is typed in a cell, without the equals sign."""
        return f"{self.name}({', '.join(map(literal, self.example.arguments))})"


def headed(columns: Mapping[str, Any], unknown: str = "#N/A") -> list[list[Any]]:
    """Some columns as rows under their header, with `unknown` for each NaN."""
    rows = np.array(list(columns.values()), dtype=object).T
    return [list(columns), *np.where(rows != rows, unknown, rows).tolist()]


def literal(value: Value) -> str:
    """Write a value as a constant in a formula. A blank is an omitted argument."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    if isinstance(value, int | float):
        return repr(float(value)).removesuffix(".0").upper()
    return "{" + ";".join(",".join(map(literal, row)) for row in value) + "}"
