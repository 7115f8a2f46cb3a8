"""Every function in the catalogue, timed on tuples as COM sends them.

The first cell finds nothing remembered. The next are filled down beside the same tables, inside
INDEX if the function takes whole columns. Last comes one formula for all the students.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit, ndtr

from benchmarks.race import as_sent
from prxl.tables.excel_errors import EXCEL_ERRORS
from prxl.udfs import call
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import Function

STUDENTS, ITEMS, COMMON, FILLED_DOWN = 10_000, 60, 15, 100


def _simulated(function: Function, seed: int) -> list[Any]:
    """A grade's data for each argument, found by its name. Most optional ones are left out."""
    rng = np.random.default_rng(seed)
    true, b = rng.normal(size=(STUDENTS, 1)), rng.normal(size=ITEMS)
    z = 0.95 * true + 0.3 * rng.normal(size=(STUDENTS, 3))
    ranks, scores = ndtr(z).round(2).clip(0.01, 0.99), (2420 + 80 * z + [0, 30, 0]).round()
    sems = (23 + 2 * z[:, 0] ** 2 + rng.normal(size=STUDENTS)).round()
    x, y = (1.0 * (rng.random((STUDENTS, ITEMS)) < expit(true - b - gap)) for gap in (0, 0.2))
    bank = (("Item", "b"), *((f"Q{at}", value) for at, value in enumerate(b.tolist())))
    norm_scores = np.arange(2150.0, 2700, 2)
    norm_ranks = (100 * ndtr((norm_scores - 2420 - seed) / 80)).round().clip(1, 99)
    p = rng.uniform(0.02, 0.9, STUDENTS)
    data = {
        **{"rel": 0.9, "rels": ((0.9, 0.92, 0.88),), "correlations": ((0.7, 0.6, 0.65),)},
        **{"tol": 0.1, "prob": 0.8, "bound": 0.1, "standard": 0.9, "cut": 0.9, "p_2": 0.6},
        **{"p": p, "p_1": p, "validity": p, "target_rel": p, "screen_cut": 0.8, "sittings": 2.0},
        **{"observed": ranks[:, 0], "first": scores[:, 0], "second": scores[:, 1]},
        **{"score": scores[:, 0], "scores": scores[:, 0], "sem": sems, "sems": sems},
        **{"cuts": ((2370.0, 2430.0, 2490.0),), "projection": 30.0, "n": 25.0, "students": 200.0},
        **{"norm_scores": norm_scores, "norm_ranks": norm_ranks, "items": float(ITEMS)},
        **{"norm_scores_2": norm_scores + 30, "norm_ranks_2": norm_ranks, "responses": x},
        **{"x": x.sum(1), "x_scores": x.sum(1), "y_scores": y.sum(1), "anchor": "internal"},
        **{"x_totals": x.sum(1), "x_anchors": x[:, :COMMON].sum(1), "x_items": bank},
        **{"y_totals": y.sum(1), "y_anchors": y[:, :COMMON].sum(1), "y_items": bank[:-COMMON]},
    }
    in_ranks = {"first": ranks[:, 0], "second": ranks[:, 1]}
    in_totals = {"scores": x.sum(1), "cuts": 36.0, "score_range": ((0.0, float(ITEMS)),)}
    own = {
        "RELIABLECHANGE": in_ranks,
        "GROUPGAP": in_ranks,
        "PERCENTILERANK": in_totals,
        "SCOREACCURACY": in_totals,
        "RULECHANCE": {"observed": ranks, "cuts": 0.9},
        "RULEACCURACY": {"cuts": 0.9 + seed / 100},
        "SITTINGSCHANCE": {"observed": ranks},
        "RETESTACCURACY": {"cut": p},
        "CUTACCURACY": {"rel": p, "cuts": 0.9},
        "HITRATEAVG": {"rel": p},
        "RELBAND": {"rel": p},
        "LOCALRANK": {"cut": 0.9, "groups": np.arange(STUDENTS) // 100.0},
        "ITEMDIF": {"groups": np.arange(STUDENTS) % 2.0, "focal": 1.0},
        "IRTTABLE": {"items": bank},
    }.get(function.name, {})
    required = {each.name: data.get(each.name) for each in function.arguments if not each.optional}
    if "norm_scores" in required:
        required["sems"] = 25.0
    return [(required | own).get(each.name) for each in function.arguments]


def _filled_down(function: Function, arrays: list[Any]) -> list[list[Any]]:
    """Each cell's arguments: its own student's cells, and the whole of any table."""
    sent = list(map(as_sent, arrays))
    cells = [list(sent) for _ in range(1 + FILLED_DOWN)]
    for at, argument in enumerate(function.arguments):
        if argument.spills and isinstance(arrays[at], np.ndarray) and not function.is_joint:
            for cell, row in zip(cells, sent[at], strict=False):
                cell[at] = (row,) if len(row) > 1 else row[0]
    return cells


def _milliseconds(function: Function, arguments: list[Any]) -> float:
    start = time.perf_counter()
    result = call(function.name, *arguments)
    taken = time.perf_counter() - start
    # The tests check the figures. Here, no refusal may pass for speed.
    assert np.ravel(np.array(result, dtype=object))[0] not in EXCEL_ERRORS, function.name
    return 1000 * taken


def table() -> Iterator[str]:
    """The lines of a table of milliseconds."""
    yield f"| Function | First cell | Each next | {STUDENTS:,} students |\n|---|--:|--:|--:|"
    for function in CATALOGUE.values():
        # This loads any library that the function needs.
        call(function.name, *function.example.arguments)
        cells = _filled_down(function, _simulated(function, seed=0))
        first, *rest = (_milliseconds(function, cell) for cell in cells)
        whole = _milliseconds(function, list(map(as_sent, _simulated(function, seed=1))))
        yield f"| {function.name} | {first:.1f} | {np.mean(rest):.2f} | {whole:.0f} |"
