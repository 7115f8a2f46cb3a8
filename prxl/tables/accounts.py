"""What became of each row of a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from prxl.core.prose import first_few
from prxl.tables.grouping import Rows

_ROWS_NAMED = 5


@dataclass(frozen=True, eq=False)
class Account:
    """The numbers of the rows that were `used`, and of those `left_out`, by reason.

    Together they are every row under the header of the table `name`, but for a file's empty ones.
    `roles` says, by heading, what each column that was used was taken to hold. `noted` has
    more rows to tell of, which were kept.
    """

    name: str
    used: Rows
    left_out: Mapping[str, Rows]
    roles: Mapping[str, str] = field(default_factory=dict)
    noted: Mapping[str, Rows] = field(default_factory=dict)

    @property
    def read(self) -> int:
        """How many rows were read."""
        return len(self.used) + sum(self.counts.values())

    @property
    def counts(self) -> dict[str, int]:
        """How many were left out, by reason."""
        return {reason: len(numbers) for reason, numbers in self.left_out.items()}

    def without(self, numbers: Mapping[str, Rows]) -> "Account":
        """With some more rows left out. One that has several reasons counts under the first."""
        used, left_out = self.used, dict(self.left_out)
        for reason, own in numbers.items():
            if (is_out := np.isin(used, own)).any():
                left_out[reason] = np.union1d(left_out.get(reason, used[:0]), used[is_out])
                used = used[~is_out]
        return replace(self, used=used, left_out=left_out)

    def among(self, numbers: Rows) -> "Account":
        """The account of some rows alone, whose numbers rise."""

        def within(own: Rows) -> Rows:
            # Each file of many asks this, so the whole table's rows are searched and not sorted.
            return numbers[own.searchsorted(numbers, "right") > own.searchsorted(numbers)]

        left_out, noted = (
            {why: kept for why, own in each.items() if (kept := within(own)).size}
            for each in (self.left_out, self.noted)
        )
        return replace(self, used=within(self.used), left_out=left_out, noted=noted)

    def lines(self) -> Iterator[str]:
        """The three counts, and then each reason with its first rows."""
        read, used = self.read, len(self.used)
        yield f"Rows read: {read:,}. Used: {used:,}. Left out: {read - used:,}."
        for reason, numbers in (*self.left_out.items(), *self.noted.items()):
            yield f"{reason}: {len(numbers):,}. {listed_rows(numbers).capitalize()}."


def listed_rows(numbers: Rows) -> str:
    """Such as "row 5", or "rows 5, 9, 12, 14, 20 and 3 more"."""
    noun = "rows" if len(numbers) > 1 else "row"
    return f"{noun} {first_few(list(map(str, numbers.tolist())), _ROWS_NAMED)}"


def account_lines(accounts: Sequence[Account]) -> list[str]:
    """The lines of each, under its name if there are several."""
    lines = []
    for account in accounts:
        counts, *reasons = account.lines()
        lines += [f"{account.name}. {counts}" if len(accounts) > 1 else counts, *reasons]
    return lines
