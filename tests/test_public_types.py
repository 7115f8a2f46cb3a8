"""What a Python user gets: checked signatures, errors that travel, and short results."""

import inspect
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest

import prxl
from prxl.tables.excel_errors import raise_if_error
from prxl.workbook import (
    build,
    change_report,
    equating_report,
    items_report,
    report,
    selection_report,
    write_wording,
)
from tests.support import ROOT, run_prxl

SCRIPT = """
import numpy as np
import pandas as pd
import prxl
from prxl.workbook import equating_report
prxl.hit_rate(np.array([0.9]), pd.Series([0.5]), [0.1, None], norms="observed")
prxl.cut_chance(0.9, pd.DataFrame({"a": [0.5]}), np.float32(0.9), method="retest")
prxl.NormedTest(["1-2", 3], ["<1", 50], 2).cut_chance(3, 0.5)
prxl.equate([1, 2], pd.Series([1, 2]), method="linear", x_range=(0, 3))([1, 2])
prxl.hit_rate("a", 0.5, 0.1)  # wrong
prxl.hit_rate(0.9, 0.5, 0.1, nonsense=3)  # wrong
prxl.retest(0.9, 0.5)  # wrong
prxl.cut_chance(0.9, 0.9, 0.9, method="sem")  # wrong
prxl.equate([1], [1], method="liner")  # wrong
prxl.equate([1], [1])("a")  # wrong
prxl.equate_anchor([1], [1], [1], [1])  # wrong
prxl.NormalTest(0.9).band(0.5, levl=0.9)  # wrong
equating_report("a", "b", x="x", y="y", smoothing="splines")  # wrong
"""


def test_mypy_accepts_right_calls_and_refuses_wrong_ones(tmp_path):
    pytest.importorskip("mypy")
    (script := tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    command = [sys.executable, "-m", "mypy", script]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    refused = {int(line) for line in re.findall(r"script\.py:(\d+): error", printed)}
    lines = enumerate(SCRIPT.splitlines(), 1)
    assert refused == {number for number, line in lines if line.endswith("wrong")}, printed


def test_every_parameter_is_described():
    public = [getattr(prxl, name) for name in prxl.__all__]
    classes = [prxl.LocalTest, prxl.NormalTest, prxl.NormedTest, prxl.ScoreDistribution]
    reports = [
        report,
        change_report,
        equating_report,
        items_report,
        selection_report,
        write_wording,
    ]
    for each in [*filter(inspect.isfunction, public), *classes, build, *reports]:
        for name in inspect.signature(each).parameters:
            assert re.search(rf"`{name}`|\b{name}[,:]", each.__doc__), f"{each.__name__}: {name}"


@pytest.mark.parametrize(
    ("fail", "kind"),
    [
        (lambda: prxl.hit_rate(0.9, [0.5, 75], 0.1), prxl.OutOfRangeError),
        (lambda: prxl.ScoreDistribution([0, 1, 7], low=0, high=2), prxl.OutOfRangeError),
        (lambda: prxl.ScoreDistribution([]), prxl.NotAvailableError),
        (lambda: raise_if_error("scores", "#REF!"), prxl.InputError),
        (lambda: report("absent.csv", "out.csv", percentile="PR", rel=0.9), prxl.UnreadableError),
    ],
)
def test_errors_are_exported_and_cross_between_processes(fail, kind):
    with pytest.raises(kind) as caught:
        fail()
    error, copy = caught.value, pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), copy.token) == (type(error), str(error), error.token)
    assert np.array_equal(copy.where, error.where)


def test_a_message_names_the_option_as_its_caller_writes_it(tmp_path):
    (roster := tmp_path / "in.csv").write_text("PR\n0.5\n", encoding="utf-8")
    with pytest.raises(prxl.InputError, match="add unit='proportion'"):
        report(roster, tmp_path / "out.csv", percentile="PR", rel=0.9)
    done = run_prxl("report", roster, "--percentile=PR", "--rel=0.9", "-oout.csv", cwd=tmp_path)
    assert "add --unit proportion" in done.stderr


def test_results_are_small_however_many_students_there_are():
    scores = np.random.default_rng(0).binomial(40, 0.6, (2, 100_000))
    result = prxl.equate(*scores, smoothing="loglinear", paired=True)
    expected = result(20)
    assert pickle.loads(pickle.dumps(result))(20) == expected
    assert len(pickle.dumps(result)) < 30_000
    assert max(len(repr(each)) for each in (result, result.x.observed)) < 100
