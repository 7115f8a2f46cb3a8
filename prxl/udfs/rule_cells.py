"""The worksheet functions whose arguments describe a rule over several tests."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prxl.accuracy.observed import NATIONAL_GROUP
from prxl.core.arrays import Array
from prxl.core.domains import POSITIVE, PROPORTION, Domain
from prxl.decisions.battery import SOME_RELIABILITY, Battery
from prxl.decisions.population import Population
from prxl.decisions.rules import SelectionRule
from prxl.decisions.two_stages import screen_accuracy
from prxl.tables.cells import is_blank
from prxl.udfs.arguments import read_cell
from prxl.udfs.declaration import Argument
from prxl.udfs.remembered import remembered

# Any number or blank will do here, since `Battery` checks the matrix as a whole.
_ANY = Argument("correlations", "", domain=Domain(proportion=True), optional=True)


def _numbers(name: str, domain: Domain, cells: Sequence[Any]) -> tuple[float, ...]:
    argument = Argument(name, "", domain=domain)
    return tuple(read_cell(argument, cell) for cell in cells)


# Several results of one rule also share their integrals.
@remembered()
def _rule_in(
    rels: list[Any],
    correlations: list[list[Any]],
    cuts: list[Any],
    rule: object = "and",
    weights: Sequence[Any] = (),
) -> SelectionRule:
    battery = Battery.of(
        _numbers("rels", SOME_RELIABILITY, rels),
        [[read_cell(_ANY, cell) for cell in row] for row in correlations],
    )
    shares = None if all(map(is_blank, weights)) else _numbers("weights", POSITIVE, weights)
    return SelectionRule(battery, _numbers("cuts", PROPORTION, cuts), rule, shares)


def chance_in_cells(
    observed: Array, range_end: Array, group: float = NATIONAL_GROUP, **described: Any
) -> Array:
    """RULECHANCE."""
    rule = _rule_in(**described)
    return rule.chance(observed, range_end, Population.of_norms(rule.battery, group))[:, np.newaxis]


def accuracy_in_cells(result: str = "sensitivity", **described: Any) -> float:
    """RULEACCURACY."""
    return named_result(_rule_in(**described).accuracy, result)


def screening_in_cells(result: str = "sensitivity", **arguments: Any) -> Array:
    """SCREENACCURACY."""
    return named_result(screen_accuracy(**arguments), result)


def named_result(results: object, name: str) -> Any:
    """The figure that a `result` option names."""
    return getattr(results, name.replace("wrongly", "wrongly_"))
