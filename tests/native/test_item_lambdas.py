"""The LAMBDAs for alpha and for classification give what the add-in gives."""

import numpy as np
import pytest

from prxl.decisions.classification import CLASSIFICATION_RESULTS
from prxl.udfs import call
from tests.native import cases
from tests.native.cases import OMITTED, Case
from tests.native.engines import ENGINES
from tests.support import column


def alphas():
    rng = np.random.default_rng(1951)
    scores = rng.binomial([1, 1, 1, 1, 2, 4], rng.beta(2, 2, (12, 1))).astype(float)
    rows, names = scores.tolist(), [f"Q{number}" for number in range(1, 7)]
    gappy = [[None, *rows[0][1:]], [None] * 6, ["1", True, "", *rows[1][3:]], *rows[2:]]

    def beside(cells, heading=None):
        block = [[*row, float(cell)] for row, cell in zip(rows, cells, strict=True)]
        return [[*names, heading], *block] if heading else block

    blocks = [rows, [names, *rows], [[1, 2, 3, 4, 5, 6], *rows], gappy]
    blocks += [
        [[*row, None] for row in rows],
        (scores / 2).tolist(),
        (scores + 1).clip(1, 4).tolist(),
    ]
    blocks += [
        beside(each) for each in (range(1, 13), scores.sum(axis=1), scores[:, :3].sum(axis=1))
    ]
    blocks += [
        beside([0, 2] * 6, "Grade"),
        beside([3, 4] * 6),
        [*rows, scores.mean(axis=0).tolist()],
    ]
    blocks += [[*rows, [bad, *rows[0][1:]]] for bad in (9.0, 99.0, -1.0, "B", "#REF!")]
    blocks += [[[1, 0], [0, 1]], [[1], [0]], [[None, None], [None, None]]]
    yield from (Case("ITEMREL", (block,)) for block in blocks)
    yield Case("ITEMREL", (gappy, OMITTED, OMITTED, OMITTED, "drop"))
    yield Case("ITEMREL", (beside(scores.sum(axis=1)), "alpha", None, 20.0))
    for points in (8.0, 4.0, [[2, 2, 2, 2, 4, 8]], [[2, 2]]):
        yield Case("ITEMREL", ((2 * scores).tolist(), None, None, points))
    yield Case("ITEMREL", (rows, "kr21"), may_refuse=True)


def refused_blocks():
    """Items that some students were not given, and options in place of marks."""
    rng = np.random.default_rng(1937)
    skill = np.sort(rng.beta(2, 2, (40, 1)), axis=0)
    marks = rng.binomial(1, skill, (40, 6)).astype(object)
    pretest, booklets, speeded = marks.copy(), marks.copy(), marks.copy()
    pretest[::2, -1] = booklets[::2, :2] = booklets[1::2, -2:] = speeded[:12, -1] = None
    options = rng.integers(0, 4, (40, 6))
    with_marks = np.hstack([options[:, :2], options[:, :2] == 2, marks]).astype(int)
    for block in (pretest, booklets, options, with_marks):
        assert call("ITEMREL", block.tolist()) == "#NUM!"
        yield Case("ITEMREL", (block.tolist(),))
    yield Case("ITEMREL", (pretest.tolist(), None, None, None, "zero"))
    yield Case("ITEMREL", (speeded.tolist(),))
    yield Case("ITEMREL", (rng.binomial(3, skill, (40, 6)).tolist(),))


def classifications():
    scores = column("Score", 187, 195, "ABS", 198, 203, 205, 209, 210, 213, 217, 218)
    sems = column("SEM", 3.9, 3.5, None, 3.3, 3.4, 3.2, 3.3, 3.5, 3.3, 3.6, 3.5)
    for result in CLASSIFICATION_RESULTS:
        yield Case("CUTACCURACY", (0.85, [[0.9, None, "10th"]], result, "observed"))
        yield Case("ROSTERACCURACY", (scores, sems, [[220, 190, 205]], result))
        yield Case("ROSTERACCURACY", (scores, 3.0, 205.0, result))
    for norms in ("true", "observed"):
        yield Case("CUTACCURACY", (column(0.0, 0.9999, 1.0, 2.0), 0.95, "accuracy", norms))
    for cuts in (90.0, None, "high", "#REF!", [[0.5, 0.5]], [[0.1, 0.2], [0.3, 0.4]]):
        yield Case("CUTACCURACY", (0.9, cuts))
        yield Case("ROSTERACCURACY", (scores, sems, cuts))
    for sem in (0.0, 0.1, None, "x", column(1, 2), [*sems[:-1], [None]]):
        yield Case("ROSTERACCURACY", (scores, sem, 205.0))
    yield Case("ROSTERACCURACY", ([*scores, [999]], 3.0, 205.0))
    yield Case("ROSTERACCURACY", (scores, 3.0, 205.0, "sensitivity"))


@pytest.mark.parametrize("engine", ENGINES)
def test_lambdas_agree_with_the_add_in(engine, tmp_path):
    rows = cases.write_lambda_calls(
        path := tmp_path / "cases.xlsx", [*alphas(), *refused_blocks(), *classifications()]
    )
    read, wrong = engine(path), []
    for case, row in rows:
        result = call(case.name, *case.cell_values)
        for down, (expected,) in enumerate(result if isinstance(result, list) else [[result]]):
            if not cases.agrees(case, got := read(0, row + down, 0), expected):
                wrong.append((got, expected, case))
    assert not wrong, "\n".join(str(each)[:300] for each in wrong)
