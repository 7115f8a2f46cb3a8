"""How well the chances of growth hold in simulated grades: python -m benchmarks.growth"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr, softmax

from prxl.accuracy.growth import Growth, TrueGrowth
from tests.change.simulated_growth import grade

STUDENTS = 60_000
RANGES = 0.05, 0.2, 0.4, 0.6, 0.8, 0.95
GIVEN = ["first", "second", "projection", "sem", "sem_2"]


def lowest_quarter(random, size):
    return grade(random, 4 * size).nsmallest(size, "first")


def extreme_gains(random, size):
    """True gains from a t with 4 degrees of freedom, and the usual SD."""
    return grade(random, size, sd=4.8 * np.sqrt(2 / random.chisquare(4, size)))


CASES = {
    "True gains with an SD of 4.8": (grade, (20, 60, 200)),
    "The lowest quarter by first score": (lowest_quarter, (60, 200)),
    "Many extreme gains": (extreme_gains, (60,)),
    "True gains with an SD of 2.5": (partial(grade, sd=2.5), (60, 200, 1000)),
    "Gains that fall steeply with the first score": (
        partial(grade, slope=-0.3, ahead=2),
        (60, 400),
    ),
}


def knowing_the_family(first, second, projection, sem, sem_2):
    """The chances, if true scores and gains are known to be bivariate normal, with flat priors."""
    left = 1 / (1 / (first.var(ddof=1) - np.mean(sem**2)) + 1 / sem**2)
    along = left / sem**2 * (first - first.mean())
    slope = along @ second / (along @ along)
    expected, leverage = second.mean() + slope * along, 1 / first.size + along**2 / (along @ along)
    own = np.linspace(0.02, 12, 150)[:, None] ** 2
    total, shared = slope**2 * left + own + sem_2**2, slope * (slope - 1) * left + own
    misfit = ((second - expected) ** 2 / total + np.log(total)).sum(axis=1)
    gain = expected - first.mean() - along + shared / total * (second - expected)
    variance = (slope - 1) ** 2 * left + own - shared**2 / total
    variance += (total - shared) ** 2 / total * leverage
    weights = softmax(np.log(total.mean(axis=1)) - misfit / 2)
    return weights @ ndtr((gain - projection) / np.sqrt(variance))


def off_by(chances, truly):
    """A range of chance counts if it has one student in a hundred."""
    gaps = (chances - truly).groupby(np.digitize(chances, RANGES))
    return gaps.mean()[gaps.size() >= len(truly) / 100].abs().max()


def figures(make, size):
    """The figures of one row of the table."""
    random = np.random.RandomState(1)
    groups = [make(random, size) for _ in range(STUDENTS // size)]
    fits = [Growth.of(*group[GIVEN].to_numpy().T) for group in groups]
    students, whole = pd.concat(groups, ignore_index=True), TrueGrowth.of(fits)
    off = off_by(np.concatenate([fit.chances for fit in fits]), students.truly)
    known = np.concatenate([knowing_the_family(*group[GIVEN].to_numpy().T) for group in groups])
    met = students["second"] - students["first"] >= students["projection"]
    shares = (TrueGrowth.of([fit]).share for fit in fits)
    held = [
        share.low <= group.truly.mean() <= share.high
        for share, group in zip(shares, groups, strict=True)
    ]
    flips_off = abs(whole.flips - (met != students.again).mean())
    return whole.reliability, off, off_by(known, students.truly), flips_off, np.mean(held)


if __name__ == "__main__":
    print("| Students | In a grade | Reliability | Off by | Knowing the family | Flips | Held |")
    for name, (make, sizes) in CASES.items():
        for size in sizes:
            print(f"| {name} | {size} |", *(f"{each:.2f} |" for each in figures(make, size)))
