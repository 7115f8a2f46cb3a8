"""The standard error of kernel equating (von Davier, Holland and Thayer, 2004)."""

import numpy as np

from prxl.core.arrays import Array
from prxl.equating.form import Pair
from prxl.equating.methods import Gradient
from prxl.equating.moments import shares
from prxl.equating.smoothings import Smoothing

_DERIVATIVES_AT_ONCE = 500_000


def delta_errors(gradient: Gradient, smoothing: Smoothing, forms: Pair, positions: Array) -> Array:
    """The standard error at each position, in steps of Y, for two independent groups.

    Each group adds the variance of its students' influence, over their number. Bandwidths and
    weights count as fixed. It is NaN so far from every student that the density vanishes.
    """
    at_once = max(_DERIVATIVES_AT_ONCE // sum(form.cells.size for form in forms), 1)
    variances = np.zeros(len(positions))
    for start in range(0, len(positions), at_once):
        part = slice(start, start + at_once)
        with np.errstate(all="ignore"):
            found = gradient(positions[part])
            for form, derivatives in zip(forms, (found.to_x, found.to_y), strict=True):
                # An empty cell adds nothing, however steep its derivative.
                influence = smoothing.influence(form, np.where(form.cells > 0, derivatives, 0))
                spread = influence * np.sqrt(shares(form.cells))
                variances[part] += np.vecdot(spread, spread) / form.observed.total
    return np.where(np.isfinite(variances), np.sqrt(variances), np.nan)
