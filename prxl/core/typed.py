"""The one parser of values that people type: 12, 0,5, 1'234.5, 94th, 75 %, <1, 1- or 99+."""

import re
from decimal import Decimal
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

Unit = Literal["points", "proportion"]
UNITS: tuple[Unit, ...] = get_args(Unit)
Zero = Literal["missing", "rank"]
ZEROS: tuple[Zero, ...] = get_args(Zero)
# Where a rank that was printed as 0 is put, and as far from the top, 100.
END_SHARE = 0.005

# East Asian keyboards type wide forms of the digits and marks.
_PLAIN_CHARACTERS = {0xFEE0 + code: code for code in range(0x21, 0x7F)} | {0x2212: ord("-")}
_VALUE = re.compile(
    r"(?P<bound>[<>]=?|[≤≥])?\s*(?P<sign>[-+]?)(?P<digits>[.,]?[0-9][0-9.,'\u2019\s]*?)"
    r"(?P<exponent>e[-+]?[0-9]{1,3})?\s*(?P<unit>%|st|nd|rd|th)?\s*(?P<after>[-+]?)",
    re.IGNORECASE,
)
_WRITTEN_WITH = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}'\u2019\s]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
        rf"(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
# Nearly every value is so, and needs none of the above.
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_BOUNDS = {"<=": "≤", ">=": "≥", "+": ">", "-": "<"}
_FIGURE = re.compile(r"\W*\d[\d\W]*(st|nd|rd|th)?", re.IGNORECASE)


class Typed(NamedTuple):
    """A number as it was written. `unit` is % or an ordinal's ending, and `bound` one of <≤>≥."""

    number: float
    unit: str = ""
    bound: str = ""

    def __str__(self) -> str:
        return f"{self.bound}{repr(self.number).removesuffix('.0')}{self.unit}"

    @property
    def beyond(self) -> int:
        """1 if the truth may lie above the number, -1 if below, and otherwise 0."""
        return {"": 0, ">": 1, "≥": 1, "<": -1, "≤": -1}[self.bound]

    @property
    def states_points(self) -> bool:
        """Whether the text settles its own unit. "<1" and ">99" can only be points."""
        return bool(self.unit) or (bool(self.bound) and self.number >= 1)

    def share(self, unit: Unit | None = "proportion") -> float:
        """The value as a proportion, where a bare number is in `unit`."""
        if unit == "proportion" and not self.states_points:
            return self.number
        # In binary, 99.9 / 100 is not the 0.999 that the user would have typed.
        return float(Decimal(str(self.number)) / 100)

    def open_range(self, unit: Unit | None = "proportion") -> "OpenRange":
        """The ranks that a bound such as ">99" covers, where a whole rank has been rounded."""
        share, beyond, is_strict = self.share(unit), self.beyond, self.bound in "<>"
        half = END_SHARE if is_whole_rank(share) else 0
        edge = round(share + beyond * (half if is_strict else -half), 15)
        return OpenRange(edge if is_strict else share, edge, max(beyond, 0))


class OpenRange(NamedTuple):
    """Ranks from `edge` out to `end`, which is 0 or 1. A band is drawn around `centre`."""

    centre: float
    edge: float
    end: float


def readings(text: str, *, thousands: bool = True) -> dict[str, Typed]:
    """The value under each decimal mark, "." or ",", that it could have been written with."""
    found = _VALUE.fullmatch(text.strip().translate(_PLAIN_CHARACTERS))
    if found is None or (found["bound"] and found["after"]):
        return {}
    bound, sign, digits, exponent, unit, after = found.groups("")
    bound = _BOUNDS.get(bound or after, bound)
    values = {}
    for mark, pattern in _WRITTEN_WITH.items():
        if pattern.fullmatch(digits):
            whole, _, decimals = digits.partition(mark)
            plain = "".join(filter(str.isdigit, whole))
            if thousands or plain == whole:
                values[mark] = Typed(float(f"{sign}{plain}.{decimals}{exponent}"), unit, bound)
    return values


def parse(text: str) -> Typed | None:
    """Read a value that stands alone. Only its column could say what "1,234" means."""
    if _PLAIN.fullmatch(text):
        return Typed(float(text))
    values = readings(text, thousands=False)
    if "." in values:
        return values["."]
    return None if "." in readings(text) else values.get(",")


def read_number(text: str, *, proportion: bool = False) -> float | None:
    """Read a number with no bound. It may state its unit, as "75th" does, if it is a proportion."""
    value = parse(text)
    if value is None or value.bound or (value.unit and not proportion):
        return None
    return value.share()


def unit_of(bare: ArrayLike, counts: ArrayLike = 1, *, may_hold_codes: bool) -> Unit | None:
    """The unit of some percentiles that state none, or None if it is unclear.

    Where there may be codes, such as 99 among proportions, only a majority above 1 is clear.
    """
    numbers, weights = np.broadcast_arrays(bare, counts)
    above, fractions = weights[numbers > 1].sum(), weights[(numbers > 0) & (numbers < 1)].sum()
    if may_hold_codes:
        return "points" if above > fractions or not numbers.size else None
    if not above:
        return "proportion"
    return "points" if 2 * fractions <= weights.sum() else None


def is_whole_rank(share: float) -> bool:
    """Whether a proportion is a whole percentile."""
    return round(100 * share, 9) % 1 == 0


def has_digit(text: str) -> bool:
    """Tell a code such as "ABS" or "*", which has no digit, from a score that was mistyped."""
    return any(character.isdigit() for character in text)


def is_figure(text: str) -> bool:
    """Whether text is digits and marks, readable or not, such as "94th", "11-12" or a date."""
    return bool(_FIGURE.fullmatch(text.strip()))


def is_wording(text: str) -> bool:
    """Tell a heading or label, such as "Form 2" or "2024 scores", from "700+" or "12a"."""
    return text.strip()[0].isalpha() or sum(map(str.isalpha, text)) > 2
