"""One column of a table, which can say where each of its cells is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from prxl.core.arrays import Array
from prxl.core.errors import InputError, UnreadableError
from prxl.tables.cells import as_number, is_blank, shown
from prxl.tables.excel_errors import raise_if_error


@dataclass(frozen=True)
class Column:
    """A range's cells, or a file's. Those have a `source`, and row numbers."""

    name: str
    cells: Sequence[Any]
    source: str = ""
    rows: Sequence[int] = ()

    @property
    def title(self) -> str:
        """The whole column, as a message names it."""
        return f"{self.source}, column {self.name!r}" if self.source else self.name

    def place(self, index: int) -> str:
        """Where a cell is, such as "Entry 3 of x_scores", or its file, row and column."""
        if self.source:
            return f"{self.source}, row {self.rows[index]}, column {self.name!r}"
        return f"Entry {index + 1} of {self.name}"

    def only(self, kept: Sequence[bool]) -> Self:
        """The rows of a file that are marked."""
        return self.at(np.flatnonzero(kept).tolist())

    def at(self, indices: Sequence[int]) -> Self:
        """The rows of a file at some positions."""
        cells, rows = ([whole[index] for index in indices] for whole in (self.cells, self.rows))
        return replace(self, cells=cells, rows=rows)

    def refuse_first(
        self, bad: NDArray[np.bool_], why: str, kind: type[InputError] = UnreadableError
    ) -> None:
        """Refuse the first cell that is `bad`, if there is one."""
        if bad.any():
            self.refuse(int(bad.argmax()), why, kind)

    def refuse(self, index: int, why: str, kind: type[InputError] = UnreadableError) -> NoReturn:
        """Raise an error that names a cell and quotes it."""
        raise kind(f"{self.place(index)} is {shown(self.cells[index])}, {why}.")

    def read(self) -> tuple[Array, list[int]]:
        """The numbers, with NaN for any other cell, and the indices of the cells with text."""
        numbers = np.array([cell if type(cell) is float else math.nan for cell in self.cells])
        texts = []
        for index in np.isnan(numbers).nonzero()[0].tolist():
            cell = self.cells[index]
            if is_blank(cell):
                continue
            raise_if_error(self.place(index), cell)
            if (number := as_number(cell)) is not None:
                numbers[index] = number
            elif isinstance(cell, str):
                texts.append(index)
            else:
                self.refuse(index, "which is not a number: correct it, or clear the cell")
        return numbers, texts
