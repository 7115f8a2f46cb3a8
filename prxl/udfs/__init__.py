"""The worksheet functions. `call` runs exactly what a cell runs."""

from prxl.udfs.catalogue import lookup
from prxl.udfs.declaration import Value
from prxl.udfs.evaluation import diagnose, evaluate
from prxl.udfs.remembered import remembered

__all__ = ["call", "explain"]


def call(name: str, *values: Value) -> Value:
    """Run a worksheet function on cell values: scalars, None for a blank, or lists of rows.

    >>> round(call("HITRATE", 0.9, "50th", "10%"), 3)
    0.577
    >>> call("HITRATE", 0.9, [[75], [None]], 0.1)
    [['#NUM!'], ['#N/A']]
    """
    function = lookup(name)
    if not function.is_joint and any(argument.spills for argument in function.arguments):
        return evaluate(function, values)
    result = _whole_table(name, values)
    return [list(row) for row in result] if isinstance(result, list) else result


# Filled down inside INDEX, every row would work out the whole table again.
@remembered(most=16)
def _whole_table(name: str, values: tuple[Value, ...]) -> Value:
    return evaluate(lookup(name), values)


def explain(name: str, *values: Value, row: int = 0, column: int = 0) -> str | None:
    """Say why that call is an error at `row` and `column` of its result, or None if it is not.

    >>> explain("HITRATE", 0.9, 75, 0.1)
    'p is 75, but must be above 0 and below 1: write 75% or 0.75.'
    """
    return diagnose(lookup(name), values, row, column)
