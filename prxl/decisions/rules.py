"""A rule over several tests: who meets it as reported, who truly does, and how often they agree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from prxl.accuracy.distinct import distinct
from prxl.accuracy.observed import NATIONAL_GROUP
from prxl.accuracy.sittings import ranks_and_ends
from prxl.core.arrays import (
    Array,
    Numbers,
    Result,
    labelled_like,
    labels_of,
    one_number,
    require_same_labels,
)
from prxl.core.domains import POSITIVE, PROPORTION
from prxl.core.errors import OutOfRangeError, UnreadableError
from prxl.core.prose import plural
from prxl.decisions.battery import ROUNDING, Battery, for_each_test
from prxl.decisions.orthants import LEAST_SHARE, Truths, chance_given, pattern_chance
from prxl.decisions.population import Population
from prxl.decisions.rule_text import Joining, RuleText, cut_as_proportion

# Beside -1, 0 and 1, for a rank that is at most, exactly and at least a percentile.
_MISSING = 2


@dataclass(frozen=True)
class RuleAccuracy:
    """How well a rule picks, among all students.

    sensitivity: Of those who truly qualify, the share that it selects.
    wrongly_selected: Of those whom it selects, the share who do not truly qualify.
    selected: The share of all students that it selects.
    qualified: The share of all students who truly qualify.
    """

    sensitivity: Result
    wrongly_selected: Result
    selected: Result
    qualified: Result


class SelectionRule:
    """A rule on a battery. Each hurdle is a weighted sum of z scores, against a threshold.

    A student truly qualifies if their true percentiles meet the same rule.
    """

    def __init__(
        self,
        battery: Battery,
        cuts: Numbers,
        text: object = "and",
        weights: Numbers = None,
        read_cut: Callable[[str], float] = cut_as_proportion,
    ) -> None:
        size = len(battery.rels)
        each_cut = for_each_test("cuts", cuts, size, PROPORTION).tolist()
        read = RuleText(text, battery.names, each_cut, read_cut)
        self.hurdles, self._passes, self.wording = read.hurdles, read.passes, read.wording
        self.battery = battery
        self._shares = for_each_test("weights", 1 if weights is None else weights, size, POSITIVE)
        if weights is not None:
            if all(len(hurdle.tests) == 1 for hurdle in self.hurdles):
                raise UnreadableError("Weights count only in a mean, and this rule has none.")
            self.wording += f", with weights of {' to '.join(f'{n:g}' for n in self._shares)}"
        sums = np.array([np.isin(range(size), hurdle.tests) for hurdle in self.hurdles])
        self._sums = sums * self._shares / (sums @ self._shares)[:, np.newaxis]
        # The covariances of the hurdles' sums.
        self._reported = self._sums @ battery.reported @ self._sums.T
        self._true = self._sums @ battery.true @ self._sums.T
        if self._true.diagonal().min() < ROUNDING:
            tests = battery.listed(self.hurdles[self._true.diagonal().argmin()].tests)
            raise OutOfRangeError(
                f"By these figures, all students have the same true score on {tests}, or the same "
                "mean, so nobody truly ranks higher: check the reliabilities and correlations."
            )
        reported_sd, true_sd = np.sqrt([self._reported.diagonal(), self._true.diagonal()])
        z = ndtri([hurdle.cut for hurdle in self.hurdles])
        z = np.where([hurdle.is_raw for hurdle in self.hurdles], z / reported_sd, z)
        self._reported_cuts, self._true_cuts = z * reported_sd, z * true_sd

    def is_met(self, ranks: Array) -> Truths:
        """Whether each student's row of percentiles, from 0 to 1, meets the rule as reported."""
        # Far enough out to outweigh any other test in a mean, and still finite.
        z = np.clip(ndtri(ranks), -1e100, 1e100)
        is_over = z @ self._sums.T >= self._reported_cuts - ROUNDING
        return self._passes[tuple(is_over.T.astype(int))]

    def at_intake(self, joining: Joining, ranks: Array, intake: int) -> "SelectionRule":
        """A simple rule on these tests, whose one cut admits as nearly `intake` as ties allow."""
        if joining == "mean":
            sd = np.sqrt(self._shares @ self.battery.reported @ self._shares)
            standing = ndtr(ndtri(ranks) @ self._shares / sd)
        else:
            standing = ranks.min(axis=1) if joining == "and" else ranks.max(axis=1)
        cuts, students = np.unique(standing.round(12), return_counts=True)
        admitted = students[::-1].cumsum()[::-1]
        cut = np.clip(cuts[abs(admitted - intake).argmin()], LEAST_SHARE, 1 - LEAST_SHARE)
        return SelectionRule(
            self.battery, cut, joining, self._shares if joining == "mean" else None
        )

    def chance(self, observed: Array, ends: Array, group: Population) -> Array:
        """Each student's chance of truly qualifying, or NaN if they have no score.

        observed: A row of percentiles for each student, with NaN for a missing one.
        ends: 1 for a rank that is known only to be above that percentile, and 0 for below.
        """
        if observed.shape[1:] != (tests := len(self.battery.rels),):
            raise UnreadableError(
                f"observed has {plural(observed.shape[-1], 'column')}, but there are {tests} "
                "tests: give a row for each student, and a column for each test."
            )
        z, result = ndtri(observed), np.full(len(observed), np.nan)
        kinds = np.where(np.isnan(z), _MISSING, (ends == 1).astype(int) - (ends == 0))
        # One number for each way in which ranks can be exact, bounded or missing.
        patterns = kinds @ 4 ** np.arange(tests)
        for pattern in set(patterns.tolist()):
            rows = (patterns == pattern).nonzero()[0]
            if (kinds[rows[0]] != _MISSING).any():
                result[rows] = self._of_one_kind(z[rows], kinds[rows[0]], group)
        return result

    def _of_one_kind(self, z: Array, kind: NDArray[np.int_], group: Population) -> Array:
        """The chances of students who have the same tests known exactly, and as bounds."""
        # The variables are the reported scores, and then the hurdles' true sums.
        tests, forms = len(kind), np.concatenate([np.eye(len(kind)), self._sums])
        covariance = forms @ (group.reported - self.battery.errors) @ forms.T
        covariance[:tests, :tests] = group.reported
        leads = np.repeat((forms @ group.means)[:, np.newaxis], len(z), axis=1)
        leads[:tests] -= z.T
        leads[tests:] -= self._true_cuts[:, np.newaxis]
        sides = np.array([*kind, *[1] * len(self.hurdles)])
        is_exact, is_open = sides == 0, abs(sides) == 1
        # The exact scores are given. Each other variable is turned, so that it must lie above 0.
        with_exact, turn = covariance[is_exact][:, is_open], sides[is_open, np.newaxis]
        slopes = np.linalg.solve(covariance[is_exact][:, is_exact], with_exact).T
        margins = turn * (leads[is_open] - slopes @ leads[is_exact])
        covariance = turn * turn.T * (covariance[is_open][:, is_open] - slopes @ with_exact)
        if not (is_bounded := is_open[:tests]).any():
            return chance_given(self._passes, margins, covariance)
        # Students with capped ranks cost the most, and often have the same ranks.
        margins, places, _ = distinct(margins)
        chances = chance_given(self._passes, margins, covariance)[places]
        # Where the other scores make a range all but impossible, its students are at its very edge.
        if (is_freak := np.isnan(chances)).any():
            chances[is_freak] = self._of_one_kind(z[is_freak], np.where(is_bounded, 0, kind), group)
        return chances

    @cached_property
    def accuracy(self) -> RuleAccuracy:
        """The rule's accuracy among all students."""
        reported, true = self._reported[..., np.newaxis], self._true[..., np.newaxis]
        margins = -np.array([self._reported_cuts, self._true_cuts])[..., np.newaxis]
        selected = pattern_chance(self._passes, margins[0], reported).item()
        qualified = pattern_chance(self._passes, margins[1], true).item()
        if (least := min(selected, qualified)) < LEAST_SHARE:
            raise OutOfRangeError("Under one student in a billion meets the rule: check the cuts.")
        # A true sum's covariance with a reported one is the same as with a true one.
        joint = np.vstack([np.hstack([reported, true]), np.hstack([true, true])])
        twice = np.multiply.outer(self._passes, self._passes)
        both = min(pattern_chance(twice, np.vstack([*margins]), joint).item(), least)
        return RuleAccuracy(both / qualified, 1 - both / selected, selected, qualified)


def rule_chance(
    rels: Numbers,
    correlations: Numbers,
    observed: Numbers,
    cuts: Numbers,
    *,
    rule: str = "and",
    weights: Numbers = None,
    group: float = NATIONAL_GROUP,
    range_end: Numbers = None,
) -> Result:
    """Each student's chance of truly meeting a rule over two to five tests.

    rels: Each test's reliability.
    correlations: The correlations of the reported scores: a square table, or its upper triangle in
        a row (1 with 2, 1 with 3, 2 with 3).
    observed: One student's percentiles, or a row for each student. NaN is a test not taken, which
        the other scores allow for.
    cuts: Each test's cut as a percentile, or one for all.
    rule: "and", "or", "mean", "rawmean", or a mix such as "1 and (2 or 3)", "1 and mean(2, 3)" or
        "1 >= 98th or (1 and 2)". A mean is of z scores, and is ranked among all students' means.
        "rawmean" looks the mean z score up in the norms as it is, so that fewer reach the cut.
    weights: Each test's weight in a mean. The default is equal weights.
    group: The percentile of the mean of the students' group, on every test.
    range_end: Shaped as `observed`: 1 where the rank is known only to be at least that, 0 where at
        most that, and otherwise NaN. A 99, where whole ranks stop there, is from 0.985 to 1.

    >>> round(rule_chance([0.9, 0.9], 0.6, [0.92, 0.88], 0.9), 3)
    0.244
    """
    chosen = _read(rels, correlations, cuts, rule, weights, labels_of(observed)[-1:])
    ranks, ends = ranks_and_ends(observed, range_end)
    centre = one_number("group", group, PROPORTION) or NATIONAL_GROUP
    chances = chosen.chance(np.atleast_2d(ranks), ends, Population.of_norms(chosen.battery, centre))
    return chances.item() if ranks.ndim < 2 else labelled_like(observed, chances)


def rule_accuracy(
    rels: Numbers,
    correlations: Numbers,
    cuts: Numbers,
    *,
    rule: str = "and",
    weights: Numbers = None,
) -> RuleAccuracy:
    """How many of those who truly qualify a rule finds, and how many it admits wrongly.

    rels, correlations, cuts, rule, weights: As in `rule_chance`.

    >>> found = rule_accuracy([0.9, 0.9], 0.6, 0.9, rule="or")
    >>> round(found.sensitivity, 3), round(found.wrongly_selected, 3)
    (0.816, 0.21)
    """
    return _read(rels, correlations, cuts, rule, weights, []).accuracy


def _read(
    rels: Numbers,
    correlations: Numbers,
    cuts: Numbers,
    rule: str,
    weights: Numbers,
    observed_tests: list[Any],
) -> SelectionRule:
    """pandas objects must list the tests in one order, since they are paired by position."""
    square = labels_of(correlations) if len(labels_of(correlations)) == 2 else []
    require_same_labels(
        {"observed": observed_tests, "rels": labels_of(rels), "cuts": labels_of(cuts)}
        | {"weights": labels_of(weights), "correlations": square[:1], "its columns": square[1:]}
    )
    return SelectionRule(Battery.of(rels, correlations), cuts, rule, weights)
