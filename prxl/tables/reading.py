"""The options that say how to read a file, and which of its rows and values to use."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from prxl.core.errors import UnreadableError, option
from prxl.tables.cells import Cell, number_key, value_key

DecimalMark = Literal["point", "comma"]
HiddenRows = Literal["use", "skip"]
Unheaded = Literal["first", "last"]
UNHEADED: tuple[Unheaded, ...] = ("first", "last")
DECIMAL_MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
HIDDEN_ROWS: tuple[HiddenRows, ...] = ("use", "skip")
_LIST_OF_CODES = re.compile(r"\d\s*[,;]|[,;]\s*-?\d|\d(\s+-?|\s*(?:[-/|]|to|\.\.)\s*)\d")
# One value, or several.
Values: TypeAlias = Cell | Iterable[Cell]
# Told the rows read so far and None, and later those written and their total.
Progress: TypeAlias = Callable[[int, int | None], None]


class Join(NamedTuple):
    """A roster whose columns are to be added. Each of `ids` has a column's one or two names."""

    source: Any
    sheet: str | None
    ids: Sequence[tuple[str, ...]]

    @classmethod
    def of(cls, source: Any, sheet: str | None, ids: Values) -> "Join | None":
        """From the options, if they name a roster."""
        names = [tuple(each.split("=")) for each in several_names(ids)]
        return None if source is None else cls(source, sheet, names)


@dataclass(frozen=True)
class Reading:
    """How a file is to be read. `prefix` starts the names of its own options, such as "norms_".

    `missing` and `where` hold keys of values. A table that `is_beside` the main one, such as the
    norms, follows `header_row`, `separator` and `where` only as far as they fit it. Any other must
    have the columns of `where` and those `ignored`, but for those that it `may_lack`.
    """

    sheet: str | None = None
    encoding: str | None = None
    decimal_mark: str = ""
    header_row: int | None = None
    separator: str | None = None
    missing: frozenset[str] = frozenset()
    hidden_rows: HiddenRows | None = None
    where: Mapping[str, frozenset[str]] = field(default_factory=dict)
    progress: Progress | None = None
    ignored: Sequence[str] = ()
    prefix: str = ""
    is_beside: bool = False
    may_lack: frozenset[str] = frozenset()
    join: Join | None = None
    unheaded: Unheaded | None = None

    @classmethod
    def of(
        cls,
        *,
        decimal: DecimalMark | None = None,
        separator: str | None = None,
        missing: Values = (),
        where: Mapping[str, Values] | None = None,
        ignore: Values = (),
        **fields: Any,
    ) -> "Reading":
        """Check the options as a user gave them. The other `fields` are kept as they are."""
        separator = "\t" if str(separator).lower() in ("tab", r"\t") else separator
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise UnreadableError(f"{option('separator')} must be one character, or tab.")
        if (row := fields.get("header_row")) is not None and (not isinstance(row, int) or row < 1):
            raise UnreadableError(f"{option('header_row')} must be a row's number, from 1 up.")
        if where and not isinstance(where, Mapping):
            raise UnreadableError(f"{option('where')} is a dictionary, such as {{'Grade': 3}}.")
        return cls(
            decimal_mark=DECIMAL_MARKS[decimal] if decimal else "",
            separator=separator,
            missing=missing_codes("missing", missing),
            where={str(name): _keys(values) for name, values in (where or {}).items()},
            ignored=several_names(ignore),
            **fields,
        )

    def beside(self, prefix: str, sheet: str | None) -> "Reading":
        """The reading of a publisher's table, in the same command."""
        own = replace(self, missing=frozenset(), ignored=(), progress=None, join=None)
        return replace(own, sheet=sheet, prefix=prefix, is_beside=True)

    def is_missing(self, cell: Cell) -> bool:
        """Whether a cell holds one of the user's codes for a missing score."""
        return bool(self.missing) and number_key(cell) in self.missing


def several(values: Values) -> list[Cell]:
    """An option that may be given once or several times, as a list."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [] if values is None else [values]
    return list(values)


def several_names(values: Values) -> list[str]:
    """The same, for an option that names columns."""
    return list(map(str, several(values)))


def missing_codes(name: str, values: Values) -> frozenset[str]:
    """The keys of an option's codes. "98,99" would be read as 98.99, and match neither."""
    codes = several(values)
    for code in codes:
        if isinstance(code, str) and _LIST_OF_CODES.search(code):
            raise UnreadableError(
                f"{option(name)} is {code!r}, which is not one code: give each code by itself, "
                f"as in {option(name, 99)}, and write any decimals with a point."
            )
    return frozenset(map(number_key, codes))


def _keys(values: Values) -> frozenset[str]:
    return frozenset(map(value_key, several(values)))
