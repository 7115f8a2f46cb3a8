"""Whether items that should be the same on two calibrations are, and which of them have moved.

A gap is the difference between an item's two difficulties, in logits.
"""

import numpy as np
from scipy.special import chdtrc, logit, ndtri, stdtrit

from prxl.core.arrays import Array
from prxl.irt.items import Flags, Indices
from prxl.reliability.drift import FALSE_ALARMS, FEWEST_COMMON_ITEMS

# The least gap that is worth a flag, as is usual in Rasch equating.
LEAST_GAP = 0.3
# The same items' gaps seldom spread wider than this, and different items' are over twice as wide.
_WIDEST_SPREAD, _SELDOM = 0.4, 0.001
# Unrelated items' gaps spread 1.4 times as wide as the items do, and seldom under this many times.
_NEARLY = 0.8


def scatter(gaps: Array, errors: Array) -> float:
    """How many times wider some gaps spread than their standard errors say."""
    z = (gaps - np.average(gaps, weights=errors**-2)) / errors
    return float(np.sqrt(z @ z / (len(z) - 1)))


def moved(gaps: Array, errors: Array) -> Flags:
    """Mark the gaps that are both large and beyond chance, by Rosner's (1983) test for outliers.

    The bank's own errors are not known, so the new `errors` are stretched to fit the other gaps.
    Up to a third of the items are tried, from the furthest, lest one hide another.
    """
    is_out, is_moved = np.zeros((2, len(gaps)), dtype=bool)
    tried = len(gaps) // 3 if len(gaps) >= FEWEST_COMMON_ITEMS else 0
    for _ in range(tried):
        middle = np.average(gaps, weights=~is_out / errors**2)
        worst = np.where(is_out, -1, abs(gaps - middle) / errors).argmax()
        is_out[worst] = True
        weights, freedom = ~is_out / errors**2, (~is_out).sum() - 1
        offsets = gaps - np.average(gaps, weights=weights)
        z = abs(offsets[worst]) / np.sqrt(errors[worst] ** 2 + 1 / weights.sum())
        stretch, tail = scatter(gaps[~is_out], errors[~is_out]), FALSE_ALARMS / 2 / len(gaps)
        if z > max(-ndtri(tail), -stdtrit(freedom, tail) * stretch):
            is_moved = is_out & (abs(offsets) >= LEAST_GAP)
    return is_moved


def are_other_items(difficulties: Array, gaps: Array, errors: Array | float = 0) -> bool:
    """Whether most gaps are too wide for drift, and nearly as wide as the items differ.

    That is so when two forms both have a Q1, or a bank is in other units.
    """
    if len(gaps) < FEWEST_COMMON_ITEMS:
        return False
    distances = abs(gaps - np.median(gaps)) / np.hypot(errors, _WIDEST_SPREAD)
    is_wide = np.median(distances) > 1 and chdtrc(len(gaps) - 1, distances @ distances) < _SELDOM
    return bool(
        is_wide and gaps.std() > _NEARLY * min(difficulties.std(), (difficulties + gaps).std())
    )


def odd_items(x: Array, y: Array, points: Array) -> Indices:
    """If two groups' marks show that, the half of the items that gained most on X, or else none."""
    students = np.array([[len(x)], [len(y)]])
    # Half a student each way keeps a share off 0 and 1.
    shares = (np.array([x.sum(axis=0), y.sum(axis=0)]) / points + 0.5) / (students + 1)
    errors = np.sqrt((1 / (students * shares * (1 - shares))).sum(axis=0))
    on_x, on_y = logit(shares)
    gained = np.argsort(on_y - on_x)[: len(points) // 2]
    return gained if are_other_items(on_y, on_x - on_y, errors) else gained[:0]
