"""The plain edition's calls to prxl, written out in Excel 2010's own functions."""

import re
from collections.abc import Mapping
from typing import Any

from prxl.core.domains import choose
from prxl.udfs.declaration import Function, Kind, literal
from prxl.udfs.native import LAMBDAS, anchors
from prxl.udfs.native.battery_of_two import is_listed, unpacked
from prxl.udfs.native.syntax import enclosed, guarded, with_prefixes
from prxl.workbook.template.expressions import (
    Area,
    Call,
    Expr,
    Ref,
    Scope,
    cell_by_cell,
    expression,
)
from prxl.workbook.template.workings import Workings

# Holds an argument's place while a formula's steps are written out.
_GAP = re.compile(r"__(\d+)__")


def written_out(workings: Workings, call: Call, scope: Scope) -> Any:
    """The text that stands for a call. What no one cell can hold goes on the sheet `workings`."""
    function, given = call.function, call.given
    name, formula = function.name, LAMBDAS[function.name]
    if formula.for_two_tests:
        function, given = unpacked(function), _one_by_one(function, given)
    arguments = [argument for argument in function.arguments if argument.name in given]
    checked = [argument for argument in arguments if argument.kind is Kind.EACH]
    if formula.unknown:
        known = _numbers(function, {name: each.qualified for name, each in given.items()})
        return workings.search(name, guarded("0", checked, known), known, call.value)

    gaps = {name: f"__{position}__" for position, name in enumerate(given)}
    known = _numbers(function, gaps)
    for prefix in formula.tables:
        known |= workings.table(prefix, given)
    if formula is anchors.EQUATEANCHOR:
        formula = anchors.ON_THE_CURVE
        known |= workings.anchored(given, gaps)
    options = {
        argument.name: choose(argument.name, given[argument.name].value, argument.options)
        for argument in arguments
        if argument.options
    }
    text = with_prefixes(guarded(formula.inline(known, **options)[call.result], checked, known))
    form = _GAP.sub(r"{\1}", text.replace("{", "{{").replace("}", "}}"))
    texts = [cell_by_cell(enclosed, operand.text(scope)) for operand in given.values()]
    return cell_by_cell(form.format, *texts)


def _one_by_one(function: Function, given: Mapping[str, Expr]) -> dict[str, Expr]:
    """Each range of two tests' numbers as its two cells. One number for both comes twice."""
    # Weights that are left out are equal.
    operands = {"weights": expression(1), **given}
    for argument in filter(is_listed, function.arguments):
        first = second = both = operands.pop(argument.name)
        if isinstance(both, Area) and not isinstance(both, Ref):
            first = Ref(both.sheet, both.rows[0], both.columns[0], None)
            second = Ref(both.sheet, both.rows[-1], both.columns[-1], None)
        operands |= {f"{argument.name}_1": first, f"{argument.name}_2": second}
    return operands


def _numbers(function: Function, texts: Mapping[str, str]) -> dict[str, str]:
    """The text of each numeric argument, with its default where it is omitted or blank."""
    known: dict[str, str] = {}
    for argument in function.arguments:
        name, default = argument.name, argument.default
        if default is not None:
            fallback = known[default] if isinstance(default, str) else literal(default)
            text = texts.get(name)
            known[name] = f'IF({text}="",{fallback},{text})' if text else fallback
        elif argument.spills:
            known[name] = texts[name]
    return known
