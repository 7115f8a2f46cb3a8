"""The parts that a native formula is built from.

Formula text uses Excel 2010 functions, in capitals. A lower-case word is an argument or an earlier
step. Each kind of step is written in two ways: `str` gives it for a LET, and `plain` for Excel
2010, where inside a SUMPRODUCT, IF, MIN and MAX take single values only.

No variable of our own is one letter, since each language's Excel reserves its letters for row and
column: R and C in English, Z and S in German.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from prxl.accuracy import model
from prxl.core import quadrature
from prxl.udfs.declaration import literal
from prxl.udfs.native.syntax import let, substitute

TINY, REACH = literal(model.TINY), literal(quadrature.REACH)
SEM = f"MAX(SQRT(1-rel),{TINY})"
# One rule serves every integral. Excel keeps 15 digits of a constant.
_NODES, _WEIGHTS = ([float(f"{x:.15g}") for x in part] for part in quadrature.gauss_legendre(96))
RULE = ("PRXL_NODES", "point", _NODES), ("PRXL_WEIGHTS", "weight", _WEIGHTS)
# In a plain formula, an inner integral takes the rule along a row, under names that end with this.
ACROSS = "_ACROSS"
# An unknown is found one binary digit at a time, which needs no test for convergence.
DIGITS = 32


@dataclass(frozen=True)
class Choice:
    """A step that depends on an option. The first case is the default."""

    option: str
    cases: Mapping[str, str]

    def __str__(self) -> str:
        # Refused options share SWITCH's last case, since a formula's length is limited.
        cases = [f'"{option}",{case}' for option, case in self.cases.items() if case != "#VALUE!"]
        refusal = ",#VALUE!" if len(cases) < len(self.cases) else ""
        return f"SWITCH({self.option},{','.join(cases)}{refusal})"

    def plain(self, options: Mapping[str, str]) -> str:
        return self.cases[options.get(self.option, next(iter(self.cases)))]


@dataclass(frozen=True)
class Integral:
    """The integral of `integrand` over `variable`, from `start` to `start + width`.

    The integrand may be one more integral, whose limits do not depend on `variable`. LET works
    out every step, so a costly one says when it is `needed`.
    """

    variable: str
    start: str
    width: str
    integrand: "str | Integral"
    needed: str = ""

    def __str__(self) -> str:
        return f"IF({self.needed},{self._mapped()},0)" if self.needed else self._mapped()

    def _mapped(self, node: str = "node", weight: str = "weight") -> str:
        integrand = self.integrand
        if isinstance(integrand, Integral):
            integrand = integrand._mapped(f"inner_{node}", f"inner_{weight}")
        term = let({self.variable: f"{self.start}+{self.width}*{node}"}, f"{weight}*{integrand}")
        # MAP does the work on arrays, since not every program's functions take them.
        return f"{self.width}*SUM(MAP(PRXL_NODES(),PRXL_WEIGHTS(),LAMBDA({node},{weight},{term})))"

    def plain(self, options: Mapping[str, str]) -> str:
        return "{}*SUMPRODUCT({})".format(*self._summed())

    def _summed(self, suffix: str = "") -> tuple[str, str]:
        """The width, or the widths multiplied, and the terms at the nodes."""
        widths, integrand = self.width, self.integrand
        if isinstance(integrand, Integral):
            inner_width, integrand = integrand._summed(ACROSS)
            widths += f"*{inner_width}"
        at_nodes = {self.variable: f"{self.start}+{self.width}*PRXL_NODES{suffix}"}
        return widths, f"PRXL_WEIGHTS{suffix}*{substitute(integrand, at_nodes)}"


@dataclass(frozen=True)
class PerRow:
    """An expression worked out for each value in one column of a table."""

    expression: str
    column: str

    def __str__(self) -> str:
        return f"MAP({self.column},LAMBDA(one,{substitute(self.expression, {self.column: 'one'})}))"

    def plain(self, options: Mapping[str, str]) -> str:
        return self.expression


Step = str | Choice | Integral | PerRow


@dataclass(frozen=True)
class Formula:
    """Named steps, in order, and then one expression for each result."""

    steps: Mapping[str, Step]
    results: tuple[str, ...]
    # The score tables that it reads: for a prefix such as "x_", x_scores, x_counts and x_step.
    tables: tuple[str, ...] = ()
    # The options and settings that it cannot vary, each with the one value that it takes, if any.
    only: Mapping[str, str | float | None] = field(default_factory=dict)
    # In words, what else it leaves to the add-in.
    lacks: str = ""
    # Steps that read whole ranges once, which only a LAMBDA can do. A `size` must be above 0.
    from_ranges: Mapping[str, str] = field(default_factory=dict)
    # Whether it takes its function's arguments as `battery_of_two.unpacked` gives them.
    for_two_tests: bool = False
    # If named, the answer is the least value of this, from 0 to 1, at which the result is `prob`.
    unknown: str = ""
    # If given, each result is a column of a table under this header. Only a LAMBDA gives one.
    header: tuple[str, ...] = ()

    def __str__(self) -> str:
        """The one result, as a LET."""
        return let(self.steps, *self.results)

    def inline(self, known: Mapping[str, str], **options: str) -> list[str]:
        """An Excel 2010 expression for each result, given each variable that is not a step."""
        known = dict(known)
        for name, step in self.steps.items():
            known[name] = substitute(step if isinstance(step, str) else step.plain(options), known)
        return [substitute(result, known) for result in self.results]


def plackett_excess(turn: str, cut: str, first: str, second: str) -> Integral:
    """Plackett's integral up to the angle `turn`, for a cut: one end's term less the other's."""
    one, other = (f"EXP(-(({end}-{cut}*SIN(angle))^2)/(2*COS(angle)^2))" for end in (first, second))
    return Integral("angle", "0", turn, f"({one}-{other})")


def phi(z: str) -> str:
    """The text of the standard normal cdf."""
    return f"NORM.S.DIST({z},TRUE)"
