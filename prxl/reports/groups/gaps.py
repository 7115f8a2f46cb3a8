"""`compare`: the gaps between student groups or years, overall and within each summarized group.

A gap's two sides are rows of `Groups`, and are shown only where those could be. With `summarize`
they are also the cells of a two-way table, whose margins must give none of the rest away.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product
from math import isnan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from prxl.accuracy.group_bands import shared_level
from prxl.accuracy.group_differences import GroupGap, Pairs, bounded_gap, rank_gap, share_gap
from prxl.accuracy.standing import Standing
from prxl.accuracy.suppression import hidden_cells
from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.reports.groups.tables import Grouping, GroupRow, Groups, label
from prxl.reports.result import Part
from prxl.tables.cells import held_in, value_key
from prxl.tables.grouping import Cells, Mask, Rows, numbered, parted
from prxl.tables.headings import tested_columns
from prxl.tables.student_ids import students_in
from prxl.tables.table import Table
from prxl.tables.terms import in_order, in_time_order, sorted_parts

PERCENTILE, SHARE = "percentile", "share"
AND_OTHERS = " and others"
_MOST_VALUES = 20
# Beyond this share of the largest group, others who joined it would change its figures too much.
_MOST_JOINING = 0.1


class GapRow(NamedTuple):
    """The `first` side's figure less the `second`'s, as proportions, with the interval.

    `measure` is "percentile" or "share", and `group` is empty for all the students. If it
    `is_paired`, some are on both sides. `is_established` allows for the number of gaps like it.
    `bounds` word any side's share that may not be told exactly, whose figure is then their middle.
    """

    topic: str
    group: str
    measure: str
    first: str
    second: str
    first_size: int
    second_size: int
    first_figure: float
    second_figure: float
    gap: float
    low: float
    high: float
    is_established: bool
    is_paired: bool
    bounds: tuple[str, str]
    file: Path | None = None


class GapTable(NamedTuple):
    """Those of one topic's gaps that may be shown."""

    title: str
    rows: list[GapRow]


class _Sides(NamedTuple):
    """The rows of two sides to compare, within a `group` if that has a label."""

    group: str
    first: Rows
    second: Rows


class Gaps:
    """The gaps of the role "compare", within any `groups` that are summarized.

    `sides` has the `Groups` whose figures they show: the compared values among all the students,
    and then within each group. Subjects or terms that are compared are kept apart, as topics are.
    """

    def __init__(self, grouping: Grouping, groups: Groups | None) -> None:
        table, self.measure, files, parting, self.level, self.fewest = grouping
        self._table, self._groups, self._at = table, groups, table.roles["compare"][0]
        self._is_apart = self._at in parting
        self.is_in_time = self._is_apart and not tested_columns([table.header[self._at]])
        self._within = [at for at in table.roles["summarize"] if at not in (*parting, self._at)]
        self._names = table.keys(self._within)
        rows = np.flatnonzero(self.measure.has_figures)
        naming = [at for at in parting if at != self._at]
        topics = parted(rows, files, *table.keys(naming))
        self._is_added, self._has_others = np.zeros((2, len(table)), dtype=bool)
        self._table = table = self._with_sides(rows, topics)
        self._values = table.keys([self._at])[0]
        self._students = students_in(table, *table.keys(naming))[0]
        grouping = grouping._replace(table=table)
        self.sides = [Groups(grouping, "compare")]
        self.sides += [Groups(grouping, "summarize", "compare")] if self._within else []
        # Every topic of a file takes its gaps in the same direction.
        orders = {files[own[0]]: self._in_order(own) for own in parted(rows, files)}
        guards = {file: groups.guards(file) if groups else [] for file in orders}
        self._tables: dict[Part, list[GapTable]] = {file: [] for file in orders}
        for own in topics:
            file, title = files[own[0]], label(table, own[0], naming)
            has_total = not np.isin(guards[file], own).any()
            self._tables[file].append(self._gaps(title, own, orders[file], has_total))

    def tables(self, file: Part) -> list[GapTable]:
        """One file's tables."""
        return sorted(self._tables.get(file, []), key=lambda table: table.title)

    def _with_sides(self, rows: Rows, topics: list[Rows]) -> Table:
        """The table, with each student's side in the column that is compared."""
        table, column = self._table, self._table.column(self._at).copy()
        (values,) = table.keys([self._at])
        count, is_blank = len(held_in(column[rows])), values == ""
        if count == 1 and is_blank[rows].any() and not self._is_apart:
            # Many exports mark those who are in a programme, and leave the rest blank.
            column[is_blank], count, is_blank = "blank", 2, np.zeros_like(is_blank)
        if not 1 < count <= _MOST_VALUES or self._at in table.roles.get("term", ()):
            raise UnreadableError(
                f"{table.title(self._at)} cannot be compared: give {option('compare')} a column "
                f"that parts the students with figures into 2 to {_MOST_VALUES} groups or years."
            )
        if not self._is_apart and self._at not in table.roles["summarize"]:
            for own in topics:
                few, largest = self._few_and_largest(own, values, is_blank)
                if 0 < len(few) <= _MOST_JOINING * len(largest):
                    column[few] = column[largest[0]]
                    self._is_added[few] = self._has_others[few] = self._has_others[largest] = True
        cells = table.cells.copy()
        cells.iloc[:, self._at] = column
        return replace(table, cells=cells)

    def _few_and_largest(self, rows: Rows, values: Cells, is_blank: Mask) -> tuple[Rows, Rows]:
        """The few students whose value is blank or rare, and the largest side, which they join.

        Left out, they could be worked out from the totals, unless a whole side were hidden too.
        """
        which = numbered(values[rows])[0]
        sizes = np.bincount(which, ~is_blank[rows])
        few = rows[sizes[which] < self.fewest]
        # Where one summarized group has enough of them, they hide each other.
        groups = numbered(0 * few, *(key[few] for key in self._names))[0]
        largest = rows[(which == sizes.argmax()) & ~is_blank[rows]]
        return few[np.bincount(groups)[groups] < self.fewest], largest

    def _in_order(self, rows: Rows) -> list[str]:
        """The values that some rows have, from the earliest, or else from the commonest."""
        rows = rows[self._values[rows] != ""]
        if not self.is_in_time:
            sizes = Counter(self._values[rows].tolist())
            return sorted(sizes, key=lambda value: (-sizes[value], in_order((value,))))
        held = held_in(self._table.column(self._at)[rows])
        return list(map(value_key, in_time_order([held[key] for key in sorted(held)])))

    def _gaps(self, title: str, rows: Rows, order: list[str], has_total: bool) -> GapTable:
        """One topic's gaps: each year against the one before, or each value against the first."""
        present = set(self._values[rows])
        order = [value for value in order if value in present]
        pairs = pairwise(order) if self.is_in_time else product(order[:1], order[1:])
        groups = sorted_parts(rows, *self._names)
        overall, within = list[_Sides](), list[_Sides]()
        # One group alone would only repeat all the students.
        scopes = ([rows] if has_total else []) + (groups if len(groups) > 1 else [])
        for own, pair in product(scopes, pairs):
            first, second = (own[self._values[own] == value] for value in pair[::-1])
            if own is rows:
                overall.append(_Sides("", first, second))
            elif first.size and second.size:
                within.append(_Sides(label(self._table, own[0], self._within), first, second))
        found, is_hidden = list[GapRow](), np.zeros(len(self._table), dtype=bool)
        # Whatever hides a size hides its share too, so the sizes come first.
        for measure in (PERCENTILE, SHARE) if self.measure.share else (PERCENTILE,):
            if (more := self._hidden(rows, is_hidden[rows], measure)) is None:
                break
            is_hidden[rows] = more
            within = [
                each for each in within if not is_hidden[[each.first[0], each.second[0]]].any()
            ]
            found += self._rows(title, overall, self.sides[0], measure)
            found += self._rows(title, within, self.sides[-1], measure)
        return GapTable(title, found)

    def _hidden(self, rows: Rows, is_hidden: Mask, measure: str) -> Mask | None:
        """Whose cells must be hidden, or None if even the sides' totals would tell too much."""
        if self._groups is None:
            return is_hidden
        lines = self._groups, self.sides[0]
        margins = np.array([_exact(each, rows, measure) for each in lines])
        is_hidden = is_hidden | (margins < 0).any(axis=0)
        is_hidden |= _exact(self.sides[-1], rows, measure) < 0
        if self._is_apart:
            return is_hidden
        cells = numbered(self._values[rows], *(key[rows] for key in self._names))[0]
        if measure == PERCENTILE or not self.measure.share:
            return hidden_cells(cells, margins, is_hidden, None, self.fewest)
        sides = self.measure.share.codes[rows]
        # A share that shows as a bound is all but known, so the rest must be safe without it too.
        rest = ~(lines[0].members(_is_bound, rows) | lines[1].members(_is_bound, rows))
        for own in [rest] if rest.all() else [np.ones_like(rest), rest]:
            more = hidden_cells(
                cells[own], margins[:, own], is_hidden[own], sides[own], self.fewest
            )
            if more is None:
                return None
            is_hidden[own] = more
        return is_hidden

    def _rows(
        self, title: str, wanted: list[_Sides], groups: Groups, measure: str
    ) -> Iterator[GapRow]:
        """The gaps of one family, over which the level is shared."""

        def is_shown(side: Rows) -> bool:
            return not isnan(_figure(groups.row(side[0]), measure))

        wanted = [sides for sides in wanted if is_shown(sides.first) and is_shown(sides.second)]
        levels = np.array([self.level, shared_level(self.level, len(wanted))])
        for group, first, second in wanted:
            one, other = (groups.shown[groups.row_of[side[0]]] for side in (first, second))
            sizes = len(first), len(second)
            bounds = (one.bound, other.bound) if measure == SHARE else ("", "")
            if any(bounds):
                gap = bounded_gap(one.share_range, other.share_range, sizes, levels)
            else:
                gap = self._gap(first, second, measure, levels)
            size, low, high = (float(np.ravel(each)[0]) for each in gap)
            yield GapRow(
                title,
                group,
                measure,
                self._side(first[0]),
                self._side(second[0]),
                *sizes,
                _figure(one, measure),
                _figure(other, measure),
                size,
                low,
                high,
                is_established=self._is_established(gap, first, second, measure, levels),
                is_paired=not any(bounds) and self._pairs(first, second).size > 0,
                bounds=bounds,
            )

    def _is_established(
        self, gap: GroupGap, first: Rows, second: Rows, measure: str, levels: Array
    ) -> bool:
        """A gap that only the students who were added make would be taken for the group's own."""
        ours, theirs = (own[~self._is_added[own]] for own in (first, second))
        if not _sign(gap) or len(ours) + len(theirs) == len(first) + len(second):
            return bool(_sign(gap))
        with suppress(OutOfRangeError):
            if min(len(ours), len(theirs)) > 1:
                return _sign(self._gap(ours, theirs, measure, levels)) == _sign(gap)
        return False

    def _gap(self, first: Rows, second: Rows, measure: str, levels: Array) -> GroupGap:
        standing, share = self.measure.standing, self.measure.share
        pairs = self._pairs(first, second)
        if measure == SHARE and share:
            return share_gap(share.sides[first], share.sides[second], pairs, levels)
        assert standing is not None
        return rank_gap(Standing(*standing[first].T), Standing(*standing[second].T), pairs, levels)

    def _pairs(self, first: Rows, second: Rows) -> Pairs:
        ours, theirs = self._students[first], self._students[second]
        pairs = np.array(np.intersect1d(ours, theirs, return_indices=True)[1:])
        # How a few students' two results go together would tell of them.
        return pairs if pairs.shape[1] >= self.fewest else pairs[:, :0]

    def _side(self, row: int) -> str:
        name = label(self._table, row, [self._at])
        return name + AND_OTHERS if self._has_others[row] else name


def _sign(gap: GroupGap) -> int:
    """On which side of 0 a gap is established, at the last of its levels."""
    return int(np.ravel(gap.low)[-1] > 0) - int(np.ravel(gap.high)[-1] < 0)


def _figure(side: GroupRow | None, measure: str) -> float:
    if side is None or side.size is None:
        return np.nan
    return sum(side.share_range) / 2 if measure == SHARE else side.rank


def _exact(groups: Groups, rows: Rows, measure: str) -> Rows:
    """A number for each row's group, or -1 if that shows no exact size, or no exact share."""

    def is_exact(group: GroupRow) -> bool:
        return group.size is not None and not (measure == SHARE and isnan(group.share))

    return np.where(groups.members(is_exact, rows), numbered(groups.row_of[rows])[0], -1)


def _is_bound(group: GroupRow) -> bool:
    return bool(group.bounds) and not group.is_withheld
