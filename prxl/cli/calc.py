"""`prxl calc`: one worksheet function in a terminal."""

import click

from prxl import udfs
from prxl.core.errors import InputError
from prxl.tables.excel_errors import EXCEL_ERRORS
from prxl.udfs.addin.formula import CellFormula, find_calls
from prxl.udfs.arguments import as_rows
from prxl.udfs.catalogue import CATALOGUE, lookup
from prxl.udfs.declaration import Scalar, Value

_SIGNATURES = "\b\n" + "\n".join(function.signature for function in CATALOGUE.values())


# Unknown options are let through, since -0.05 is an argument.
@click.command(
    short_help="Run one worksheet function.",
    context_settings={"ignore_unknown_options": True},
    epilog=_SIGNATURES,
)
@click.argument("function")
@click.argument("arguments", nargs=-1)
def calc(function: str, arguments: tuple[str, ...]) -> None:
    """Run one worksheet function, as in: prxl calc HITRATE 0.9 50% 0.1

    It may be a formula too, in quotes: '=HITRATE(0.9, 50%, 10%)'. Write a range as Excel writes an
    array, in quotes: "{0,1,2}" is a row and "{0;1;2}" a column. Write "" for a blank.
    """
    if "(" in function:
        function, arguments = _parts(" ".join([function, *arguments]))
    values = [_value(argument) for argument in arguments]
    rows = as_rows(udfs.call(function, *values))
    errors = [
        (cell, row, column)
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
        if cell in EXCEL_ERRORS
    ]
    if len(errors) < len(rows) * len(rows[0]):
        click.echo("\n".join("\t".join(map(_shown, cells)) for cells in rows))
    if errors:
        token, row, column = errors[0]
        if why := udfs.explain(function, *values, row=row, column=column):
            raise InputError(f"{token} {why}")


def _parts(formula: str) -> tuple[str, tuple[str, ...]]:
    """The function and the arguments of a formula that is one call."""
    text = formula.strip().removeprefix("=")
    name, calls = lookup(text.partition("(")[0]).name, find_calls(CellFormula(text))
    last_call = f"{name}({','.join(calls[-1].arguments)})" if calls else ""
    if "".join(last_call.split()).upper() != "".join(text.split()).upper():
        raise InputError(
            f"{formula} is not one call of a function, such as =HITRATE(0.9, 50%, 10%)."
        )
    return name, calls[-1].arguments


def _value(text: str) -> Value:
    if text.partition("(")[0].upper() in CATALOGUE and "(" in text:
        name, arguments = _parts(text)
        return udfs.call(name, *map(_value, arguments))
    if text.startswith("{") and text.endswith("}"):
        return [[_cell(cell) for cell in row.split(",")] for row in text[1:-1].split(";")]
    return _cell(text)


def _cell(text: str) -> Scalar:
    return text.strip().strip('"') or None


def _shown(cell: object) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) else str(cell)
