"""The bivariate normal distribution function."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, owens_t

from prxl.core.arrays import Array

# No double holds the normal tail beyond this many SDs.
_FAR = 40.0
# Owen's formula divides by each limit, so a limit of 0 moves by less than any result can show.
_NEAR_ZERO = 1e-150


def both_below(first: ArrayLike, second: ArrayLike, correlation: ArrayLike) -> Array:
    """Pr{A <= first and B <= second} for standard normals, by Owen's T. Limits may be infinite.

    >>> round(float(both_below(0, 0, 0.5)), 6)
    0.333333
    """
    h, k = _usable(first), _usable(second)
    r = np.minimum(np.maximum(correlation, -1), 1)
    root = np.maximum(np.sqrt((1 - r) * (1 + r)), _NEAR_ZERO)
    with np.errstate(over="ignore"):
        wedges = owens_t(h, (k - r * h) / (h * root)) + owens_t(k, (h - r * k) / (k * root))
    both = (ndtr(h) + ndtr(k) - ((h < 0) != (k < 0))) / 2 - wedges
    return np.minimum(np.maximum(both, 0), 1)


def _usable(limit: ArrayLike) -> Array:
    # On one value, np.clip would take longer than all the rest.
    limit = np.minimum(np.maximum(limit, -_FAR), _FAR)
    return np.where(abs(limit) < _NEAR_ZERO, _NEAR_ZERO, limit)
