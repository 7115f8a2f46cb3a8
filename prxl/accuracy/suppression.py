"""What a page for a board must withhold, so that it tells of no child, even beside the totals.

A reader is taken to know how many students have figures, and how many are over the cut, in each
table and in the whole file. No page has the mean of all the students.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from math import inf

FEWEST_REPORTED = 10
# A share of 0% or 100% would tell of every student, so a count this near either shows as a bound.
NEAR_NONE = 1

# Results, counted by their subject, term and the like. One student may have a result in each.
ByTopic = Counter[Hashable]


def is_reportable(results: ByTopic) -> bool:
    """Whether the results surely come from enough students."""
    return max(results.values(), default=0) >= FEWEST_REPORTED


def to_pool(groups: Sequence[ByTopic]) -> set[int]:
    """Which groups' counts must be added together, as one row.

    That row holds two groups or more, and enough students, unless there are no more to add.
    """
    pooled: set[int] = set()
    together = ByTopic()
    for at in sorted(range(len(groups)), key=lambda at: max(groups[at].values(), default=0)):
        is_exposed = bool(pooled) and (len(pooled) == 1 or not is_reportable(together))
        if groups[at] and (is_exposed or not is_reportable(groups[at])):
            pooled.add(at)
            together += groups[at]
    return pooled


@dataclass
class Disclosure:
    """A group's `size`, its `count` beyond the cut if there is a cut, and what it withholds.

    The students whose group is blank are not `is_named`, and have no row at all.
    """

    size: int
    count: int | None
    is_named: bool = True
    hides_size: bool = False
    hides_share: bool = False

    def __post_init__(self) -> None:
        if self.is_suppressed:
            self.hides_size = self.hides_share = True

    @property
    def is_suppressed(self) -> bool:
        """Whether it has no figures at all."""
        return self.size < FEWEST_REPORTED or not self.is_named

    @property
    def sizes_possible(self) -> tuple[int, float]:
        """The least and the most that a reader could take its size to be, once that is hidden."""
        if not self.is_named:
            return 1, inf
        return (1, FEWEST_REPORTED - 1) if self.is_suppressed else (FEWEST_REPORTED, inf)

    @property
    def counts_possible(self) -> tuple[int, int]:
        """The same for its count."""
        count, size = self.count or 0, self.size
        if self.hides_share:
            return 0, size
        if count <= NEAR_NONE:
            return 0, NEAR_NONE
        return (size - NEAR_NONE, size) if count >= size - NEAR_NONE else (count, count)


def withhold(groups: Sequence[Disclosure]) -> None:
    """Hide more of some groups that have one total, smallest first, until it gives nothing away."""
    in_order = sorted(groups, key=lambda group: group.size)
    for group in in_order:
        if not group.hides_size:
            if not _sizes_show(groups):
                break
            group.hides_size = group.hides_share = True
    if all(group.count is not None for group in groups):
        _hide_shares(in_order, lambda group, count: count)
        _hide_shares(in_order, lambda group, count: group.size - count)


def _sizes_show(groups: Sequence[Disclosure]) -> bool:
    """Whether the total, less the sizes that are shown, describes too few students or one group."""
    hidden = [group for group in groups if group.hides_size]
    if not hidden:
        return False
    total = sum(group.size for group in hidden)
    least, most = map(sum, zip(*(group.sizes_possible for group in hidden), strict=True))
    return total < FEWEST_REPORTED or total in (least, most)


def _hide_shares(groups: Sequence[Disclosure], on_side: Callable[[Disclosure, int], int]) -> None:
    """Keep the total from showing that some groups have nobody on one side of the cut.

    It acts also when they have just one between them, or else acting would itself give it away.
    """

    def fewest(group: Disclosure) -> int:
        return min(on_side(group, count) for count in group.counts_possible)

    if all(map(fewest, groups)):
        return
    unexplained = sum(on_side(group, group.count or 0) - fewest(group) for group in groups)
    for group in groups:
        if unexplained <= NEAR_NONE and fewest(group):
            unexplained += fewest(group)
            group.hides_share = True
