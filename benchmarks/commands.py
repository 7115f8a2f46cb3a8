"""What a user waits for: each command from its start to its file, on few students and on many."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

FEW, MANY = 100, 100_000
ITEMS, COMMON = 60, 15
_RULE = "--correlation A B 0.65 --correlation A C 0.65 --correlation B C 0.65 "
_RULE += " ".join(f"--test {name} 0.9 90" for name in "ABC")
_REPORT = "--percentile A --rel 0.9 --cut 95"
COMMANDS = {
    "`prxl report`, CSV to workbook": f"report ranks.csv {_REPORT}",
    "`prxl report`, workbook to workbook": f"report ranks.xlsx {_REPORT}",
    "`prxl report --summarize`, 500 schools": f"report ranks.csv {_REPORT} --summarize School",
    "`prxl change`": "change ranks.csv --percentile A --percentile-2 B --rel 0.9",
    "`prxl select`, three tests": f'select ranks.csv {_RULE} --rule "A and (B or C)"',
    "`prxl items`, 60 items": "items new.csv --cut 36",
    "`prxl equate`, from totals": "equate totals.csv --x New --y Old --cut 36",
    "`prxl equate --anchor`, from two files of 60 items": "equate new.csv old.csv --cut 36 "
    f"--anchor Q1:Q{COMMON} --anchor-kind internal",
}


def table() -> Iterator[str]:
    """The lines of a table of seconds."""
    yield f"| Command | {FEW:,} students | {MANY:,} | Peak MB |\n|---|--:|--:|--:|"
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        for folder, students in ((small, FEW), (large, MANY)):
            subprocess.run([sys.executable, "-m", __name__, folder, str(students)], check=True)
        for name, line in COMMANDS.items():
            (few, _), (many, peak) = (_timed(line, folder) for folder in (small, large))
            yield f"| {name} | {few:.1f} | {many:.1f} | {peak:.0f} |"
        seconds, peak = _timed("workbook", small)
        yield f"| `prxl workbook` | {seconds:.1f} | | {peak:.0f} |"


def _timed(line: str, folder: str) -> tuple[float, float]:
    words = [sys.executable, "-m", "prxl", *shlex.split(line), "--force", "-o", "out.xlsx"]
    start = time.perf_counter()
    with subprocess.Popen(
        words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as command:
        printed = command.stderr.read()
        _, status, usage = os.wait4(command.pid, 0)
    assert status == 0, printed
    megabytes = usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    return time.perf_counter() - start, megabytes


def _simulate(folder: Path, students: int) -> None:
    rng, ids = np.random.default_rng(0), pd.Index(range(students), name="StudentID")
    z = rng.multivariate_normal(np.zeros(3), 0.65 + 0.35 * np.eye(3), students)
    ranks = pd.DataFrame((100 * ndtr(z)).round().clip(1, 99).astype(int), ids, list("ABC"))
    ranks["School"] = [f"School {at % min(500, students // 20)}" for at in range(students)]
    ranks.to_csv(folder / "ranks.csv")
    ranks.to_excel(folder / "ranks.xlsx")
    common, totals = rng.normal(-0.5, size=COMMON), {}
    for form in ("new", "old"):
        difficulties = np.r_[common, rng.normal(-0.5, size=ITEMS - COMMON)]
        right = rng.random((students, ITEMS)) < expit(rng.normal(size=(students, 1)) - difficulties)
        names = [f"Q{at + 1}" for at in range(ITEMS)]
        pd.DataFrame(right.astype(int), ids, names).to_csv(folder / f"{form}.csv")
        totals[form.title()] = right.sum(axis=1)
    pd.DataFrame(totals, ids).to_csv(folder / "totals.csv")


if __name__ == "__main__":
    # In a process of its own, since a child's peak memory starts from its parent's.
    _simulate(Path(sys.argv[1]), int(sys.argv[2]))
