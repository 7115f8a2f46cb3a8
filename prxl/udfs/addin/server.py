"""The xlwings functions that the add-in's VBA calls: one for each in the catalogue, by its name.

Each takes the add-in's stamp and one array of arguments, exactly as COM delivers them. xlwings'
default converter would turn some errors into blanks and others into numbers.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import xlwings as xw

from prxl.udfs import call
from prxl.udfs.addin import explanation, placement, ribbon, sources
from prxl.udfs.addin.formula import CellFormula
from prxl.udfs.addin.launch import spare_other_excels
from prxl.udfs.arguments import as_rows
from prxl.udfs.catalogue import CATALOGUE

spare_other_excels()

# Taken now, so that it describes the code in memory even if prxl is upgraded while Excel is open.
_STAMP = sources.stamp()


def _udf(compute: Callable[..., Any]) -> Callable[..., Any]:
    def udf(stamp, values):  # type: ignore[no-untyped-def]  # xlwings reads hints as converters
        return as_rows(compute(*values) if stamp == _STAMP else sources.STALE)

    return xw.func(xw.arg("stamp", "raw")(xw.arg("values", "raw")(xw.ret("raw")(udf))))


@_udf
def parts_needed(*source: Any) -> str:
    """PRXLWHY's first question. An omitted argument is a space, so that Split keeps it."""
    return sources.GROUP_MARK.join(
        sources.PART_MARK.join(f"={part}" if part else " " for part in group)
        for group in explanation.parts_needed(CellFormula(*source))
    )


@_udf
def reason(source: Any, place: Any, answers: Any) -> str:
    """PRXLWHY's second question."""
    return explanation.reason(CellFormula(*source), explanation.Place(*place), answers)


press = _udf(ribbon.press)
lists_rows = _udf(placement.lists_rows)
shows_first = _udf(placement.shows_first)
is_caught = _udf(placement.is_caught)
globals().update({name: _udf(partial(call, name)) for name in CATALOGUE})
