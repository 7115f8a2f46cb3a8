"""A whole export's time, and its norms against simulated truth: `python -m benchmarks.exports`."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import isolated, peak_megabytes
from prxl.workbook import report
from tests.roster.simulated_exports import (
    MATCH,
    local_outcomes,
    long_export,
    own_norms_errors,
    small_cohort_errors,
)

GROUPS, STUDENTS, SEED = 300, 40_000, 2027
CUTS = 0.02, 0.05, 0.1, 0.25, 0.5, 0.9, 0.95, 0.98
# The skewness is about six times the first of each.
SMALL = (0, False), (0.06, False), (0.22, False), (0.22, True)
LOCAL = [
    ("normal", 12, 4, 0.9),
    ("normal", 25, 14, 0.1),
    ("normal", 60, 5, 0.95),
    ("normal", 400, 14, 0.98),
    ("two humps", 40, 12, 0.9),
    ("outlier", 40, 12, 0.9),
]


def write_export(folder, students):
    """150 tables and 140 columns, of which a third are numbers, a third words and a third blank."""
    export, norms = long_export(list("ABCDE"), range(1, 11), ["Fall", "Winter", "Spring"], students)
    fillers = export.TestRITScore, "Operations and Algebraic Thinking", None
    export = export.join(pd.DataFrame({f"Goal {at}": fillers[at % 3] for at in range(130)}))
    export.to_csv(folder / "export.csv", index=False)
    norms.to_csv(folder / "norms.csv", index=False)


def timed_report(folder, output):
    start = time.perf_counter()
    columns = {"score": "TestRITScore", "sem": "TestStandardError", "match": MATCH}
    made = report(
        folder / "export.csv", folder / output, norms=folder / "norms.csv", cut=95, **columns
    )
    seconds = time.perf_counter() - start
    return f"{made.rows:,} rows to {output}: {seconds:.0f} s, {peak_megabytes():.0f} MB"


def main():
    for students, output in ((667, "out.csv"), (1334, "out.csv"), (667, "out.xlsx")):
        with tempfile.TemporaryDirectory() as folder:
            isolated(write_export, Path(folder), students)
            print(isolated(timed_report, Path(folder), output), flush=True)
    for cut, worst in zip(CUTS, own_norms_errors(GROUPS, CUTS, SEED).T, strict=True):
        print(f"own, cut {cut}: {np.mean(worst <= 0.03):.1%} within 0.03, worst {worst.max():.3f}")
    for skew, has_neighbour in SMALL:
        worst = small_cohort_errors(skew, GROUPS, (0.25, 0.95), SEED, has_neighbour).max(axis=1)
        given = worst[~np.isnan(worst)]
        print(
            f"small, skew {skew}, neighbour {has_neighbour}: {given.size / GROUPS:.1%} scored, "
            f"{np.mean(given <= 0.08):.1%} within 0.08, worst {given.max():.3f}"
        )
    for shape, size, spread, cut in LOCAL:
        chances, happened, held = local_outcomes(shape, size, spread, cut, STUDENTS // size, SEED)
        bands = np.digitize(chances, [0.05, 0.3, 0.7, 0.95])
        miss = max(abs((chances - happened)[bands == each].mean()) for each in set(bands))
        print(f"local, {size} {shape}: off by {miss:.3f} at most, band holds {held.mean():.1%}")


if __name__ == "__main__":
    main()
