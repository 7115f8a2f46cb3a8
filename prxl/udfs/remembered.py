"""A formula that is filled down sends the same tables for every row, so they are read once."""

import pickle
from collections.abc import Callable
from copy import copy
from functools import lru_cache, wraps
from hashlib import sha256
from io import BytesIO
from typing import Any, ParamSpec, TypeVar

from prxl.core.errors import InputError

_Cells = ParamSpec("_Cells")
_Worked = TypeVar("_Worked")


def remembered(most: int = 64) -> Callable[[Callable[_Cells, _Worked]], Callable[_Cells, _Worked]]:
    """Keep the `most` recent answers and refusals, to give again for the same cells."""

    def decorate(work: Callable[_Cells, _Worked]) -> Callable[_Cells, _Worked]:
        @lru_cache(maxsize=most)
        def slot_for(_digest: bytes) -> list[Any]:
            return []

        @wraps(work)
        def recall(*args: _Cells.args, **kwargs: _Cells.kwargs) -> _Worked:
            try:
                slot = slot_for(_digest((args, kwargs)))
            except (pickle.PicklingError, TypeError, AttributeError, ValueError):
                slot = []
            if not slot:
                try:
                    slot.append(work(*args, **kwargs))
                except InputError as error:
                    # A copy has no traceback, which would keep all the cells in memory.
                    slot.append(copy(error))
            if isinstance(slot[0], InputError):
                raise copy(slot[0])
            return slot[0]

        return recall

    return decorate


def _digest(cells: object) -> bytes:
    """Unlike a tuple, a pickle tells TRUE from 1. It is only compared, never loaded."""
    written = BytesIO()
    pickler = pickle.Pickler(written)
    # Otherwise it notes every row in case it comes again, which more than doubles the time.
    pickler.fast = True
    pickler.dump(cells)
    return sha256(written.getbuffer()).digest()
