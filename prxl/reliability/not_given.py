"""Telling an item that a student was not given from one that they left out."""

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array
from prxl.core.screening import FEWEST_STUDENTS

Flags = NDArray[np.bool_]

# An item is in doubt if this share of the students have a blank for it.
_MANY_BLANKS = 0.2
# Blanks from running out of time grow item by item. Those of an unseen block jump by this factor.
_JUMP = 4
# Those who skip an item are weaker than the rest, by this many SDs or more. Those who are not
# given it are not.
_WEAKER = 0.5
# Two items were never given together if under this share of those expected answered both, and
# always were if over the rest of it did.
_HARDLY_ANY = 0.2


def likely_not_given(scores: Array, is_blank: Flags) -> Flags:
    """Mark the items whose blanks look planned, as a pretest's or a booklet's are."""
    students, blanks = len(is_blank), is_blank.sum(axis=0)
    is_sparse = (blanks >= _MANY_BLANKS * students) & (blanks >= FEWEST_STUDENTS)
    is_sparse &= blanks < students
    found = np.zeros_like(is_sparse)
    if not is_sparse.any():
        return found
    answered = 1.0 * ~is_blank[:, is_sparse]
    expected = np.outer(answered.sum(axis=0), answered.mean(axis=0))
    is_apart = (answered.T @ answered < _HARDLY_ANY * expected) & (expected >= FEWEST_STUDENTS / 2)
    found[is_sparse] = is_apart.any(axis=1)
    if _JUMP * blanks[~is_sparse].max(initial=0) <= blanks[is_sparse].min():
        rest = scores[:, ~is_sparse].sum(axis=1)
        for item in np.flatnonzero(is_sparse):
            gap = rest[~is_blank[:, item]].mean() - rest[is_blank[:, item]].mean()
            found[item] |= gap <= _WEAKER * rest.std()
    return found


def given_to(is_blank: Flags) -> Flags:
    """Who was given each of some pretest items: those who answered any item of its block."""
    answered = 1.0 * ~is_blank
    both, each = answered.T @ answered, answered.sum(axis=0)
    is_block = both >= (1 - _HARDLY_ANY) * np.maximum.outer(each, each)
    return (answered @ is_block > 0) | (is_blank.mean(axis=0) < _MANY_BLANKS)
