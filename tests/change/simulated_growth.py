"""Simulated growth. `python -m tests.change.simulated_growth` writes the example again."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from tests.support import ROOT

FALL, SPRING = "Fall 2026-2027", "Spring 2026-2027"


def grade(random, size, *, sd=4.8, ahead=0.0, mean=200, slope=-0.1):
    """Whole scores like MAP's. The projection is the mean gain of those with the same first score.

    True gains beat it by `ahead`. `again` is the verdict when both tests are sat a second time.
    """
    true, (sem, sem_2) = random.normal(mean, 14, size), random.uniform(2.9, 3.7, (2, size)).round(1)
    gain = random.normal(9 + ahead + slope * (true - mean), sd)
    first, first_again = np.rint(random.normal(true, sem, (2, size)))
    second, second_again = np.rint(random.normal(true + gain, sem_2, (2, size)))
    projection = np.rint(9 + round(slope - 0.047, 3) * (first - mean))
    given = {"first": first, "second": second, "projection": projection, "sem": sem, "sem_2": sem_2}
    hidden = {"truly": gain >= projection, "again": second_again - first_again >= projection}
    return pd.DataFrame(given | hidden)


def export(size, seed=1):
    """A row for each test, with the growth on the later term's. North's students grow faster."""
    random, parts = np.random.RandomState(seed), []
    schools = np.resize(["North", "South", "West"], size)
    for level, mean in ((3, 188), (4, 199)):
        for subject in ("Mathematics", "Reading"):
            each = grade(random, size, ahead=np.where(schools == "North", 4, 0), mean=mean)
            gain = each["second"] - each["first"]
            for term, score, sem in ((FALL, "first", "sem"), (SPRING, "second", "sem_2")):
                z = (each[score] - mean - 9 * (term == SPRING)) / 14.4
                columns = {
                    "StudentID": 1000 * level + np.arange(size),
                    "SchoolName": schools,
                    "Grade": level,
                    "TermName": term,
                    "Subject": subject,
                    "TestRITScore": each[score].astype(int),
                    "TestStandardError": each[sem],
                    "TestPercentile": np.rint(100 * ndtr(z)).clip(1, 99).astype(int),
                }
                if term == SPRING:
                    columns["FallToSpringProjectedGrowth"] = each["projection"].astype("Int64")
                    columns["FallToSpringObservedGrowth"] = gain.astype("Int64")
                parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


if __name__ == "__main__":
    export(60).to_csv(ROOT / "examples" / "simulated_growth.csv", index=False, lineterminator="\n")
