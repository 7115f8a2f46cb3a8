"""Each student's figures under a rule, and what other rules would do with the same places."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from prxl.accuracy.group_ranks import GroupRanks
from prxl.accuracy.picking import Basis, Group, mean_of
from prxl.core.arrays import Array
from prxl.decisions.population import Population, roster_population
from prxl.decisions.rule_text import Joining
from prxl.decisions.rules import SelectionRule

_COMPARED: tuple[Joining, ...] = ("and", "or", "mean")
# Fewer students than this say too little of a correlation to offer it.
_FEWEST_TO_CORRELATE = 100


class AsReported(StrEnum):
    """Whether the reported percentiles meet the rule."""

    YES = "Yes"
    NO = "No"
    OPEN = "Incomplete"


class TrueStanding(StrEnum):
    """Whether the true percentiles do."""

    QUALIFIES = "Likely qualifies"
    CLOSE = "Too close to call"
    DOES_NOT = "Likely does not"


class Expected(NamedTuple):
    """How many a rule admits, and how many wrong admissions and misses to expect."""

    admitted: int
    wrongly_admitted: float
    missed: float


class Alternative(NamedTuple):
    """A rule with one `cut` on every test, and how many of its intake the chosen rule admits."""

    rule: Joining
    cut: float
    expected: Expected
    in_common: int


@dataclass(frozen=True, eq=False)
class Selection:
    """A rule, applied to some students, whose `ranks` have a column for each test.

    One with no score has no chance and no call. `basis` says whether the chances lean on a
    `population` that was fitted to the students' own scores, if `group` left that open.
    """

    rule: SelectionRule
    group: Group
    level: float
    population: Population
    basis: Basis | None
    ranks: GroupRanks
    reported: NDArray[np.object_]
    chances: Array

    @classmethod
    def of(cls, rule: SelectionRule, ranks: GroupRanks, group: Group, level: float) -> "Selection":
        """Work out whether each student meets the rule as reported, and their chance."""
        fitted, basis = roster_population(rule.battery, ranks) if group == "auto" else (None, None)
        population = fitted or Population.of_norms(rule.battery, mean_of(group))
        # A printed 99 is reported as 99, whatever lies behind it. A bound such as ">50" is not.
        is_inner = (ranks.rank > 0.01) & (ranks.rank < 0.99)
        lowest = np.nan_to_num(np.where(is_inner & (ranks.low == 0), 0, ranks.rank), nan=0)
        highest = np.nan_to_num(np.where(is_inner & (ranks.high == 1), 1, ranks.rank), nan=1)
        reported = np.array([AsReported.OPEN] * len(lowest), object)
        reported[rule.is_met(lowest)] = AsReported.YES
        reported[~rule.is_met(highest)] = AsReported.NO
        chances = _chances(rule, ranks, population)
        return cls(rule, group, level, population, basis, ranks, reported, chances)

    def __len__(self) -> int:
        return len(self.chances)

    def take(self, rows: NDArray[np.intp]) -> "Selection":
        """Some of the students."""
        ranks, reported, chances = self.ranks.at(rows), self.reported[rows], self.chances[rows]
        return replace(self, ranks=ranks, reported=reported, chances=chances)

    @cached_property
    def calls(self) -> NDArray[np.object_]:
        """Each student's `TrueStanding`, or None."""
        calls, tail = np.full(len(self), None), (1 - self.level) / 2
        calls[~np.isnan(self.chances)] = TrueStanding.CLOSE
        calls[self.chances > 1 - tail] = TrueStanding.QUALIFIES
        calls[self.chances < tail] = TrueStanding.DOES_NOT
        return calls

    @cached_property
    def complete(self) -> "Selection":
        """The students who have every score, and whom those decide."""
        has_all = ~np.isnan(self.ranks.rank).any(axis=1)
        return self.take(np.flatnonzero(has_all & (self.reported != AsReported.OPEN)))

    @property
    def expected(self) -> Expected:
        """The rule's own errors. Those whom it cannot decide are neither admitted nor missed."""
        meets, fails = self.reported == AsReported.YES, self.reported == AsReported.NO
        return _expected(self.chances[meets], self.chances[fails])

    @property
    def undecided_qualified(self) -> float:
        """How many of those whom the rule cannot decide are expected to qualify."""
        return float(np.nansum(self.chances[self.reported == AsReported.OPEN]))

    def alternatives(self) -> list[Alternative]:
        """AND, OR and the mean, each admitting as many with every score as the rule does."""
        ranks, is_admitted = self.complete.ranks, self.complete.reported == AsReported.YES
        if is_admitted.all() or not is_admitted.any():
            return []
        found = []
        for name in _COMPARED:
            rule = self.rule.at_intake(name, ranks.rank, int(is_admitted.sum()))
            meets, chances = rule.is_met(ranks.rank), _chances(rule, ranks, self.population)
            expected, in_common = _expected(chances[meets], chances[~meets]), is_admitted & meets
            found.append(Alternative(name, rule.hurdles[0].cut, expected, int(in_common.sum())))
        return found


def _chances(rule: SelectionRule, ranks: GroupRanks, population: Population) -> Array:
    inner, outer = ranks.edges
    return rule.chance(inner, outer, population)


def _expected(admitted: Array, left_out: Array) -> Expected:
    """From the chances of those who are admitted, and of those who are left out."""
    return Expected(len(admitted), float((1 - admitted).sum()), float(left_out.sum()))


def own_correlation(ranks: Array, pair: tuple[int, int]) -> float:
    """The correlation of two tests' z scores among these students, or NaN if they cannot say."""
    z = ndtri(ranks[:, list(pair)])
    z = z[~np.isnan(z).any(axis=1)]
    if len(z) < _FEWEST_TO_CORRELATE or not np.ptp(z, axis=0).all():
        return np.nan
    return float(np.corrcoef(z.T)[0, 1])
