"""What is not an item's score: an ID, a total, a code, an option, or an item that was not given."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from prxl.core.arrays import Array
from prxl.core.errors import OutOfRangeError, option
from prxl.core.screening import FEWEST_STUDENTS, SURELY_POINTS, code_among_marks

# An item may be worth this many points unasked, or so many times as much as the usual item.
MOST_POINTS, MOST_TIMES_USUAL = 10, 4
# With fewer students or fewer parts, a real item could match a sum by chance.
FEWEST_COUNTED, FEWEST_FOR_SUBTOTAL, FEWEST_PARTS = 5, 10, 3
# Items worth several points correlate well above this, and the numbers of options do not.
FEWEST_OPTIONS, LEAST_CORRELATION = 3, 0.05
_ROWS_COMPARED, _SUMMARY_ROWS = 2000, 5
# Versions have other items if their difficulties differ at this level of significance, and by more
# than the few hundredths that shuffled options alone can cause.
_SIGNIFICANCE, _SMALL_SHIFT = 0.001, 0.04
# An item is in doubt if this share of the students have a blank for it.
MANY_BLANKS = 0.2
# Blanks from running out of time grow item by item. Those of an unseen block jump by this factor.
JUMP = 4
# Those who skip an item are weaker than the rest, by this many SDs or more. Those who are not
# given it are not.
WEAKER = 0.5
# Two items are in different blocks if both were answered by under this share of the students who
# would be expected to. They are in one block if under this share answered just one of them.
HARDLY_ANY = 0.2
# A column may be a flag if its correlation with the rest is so many times likelier for a flag than
# for an item. Items' correlations differ from each other by about this share of their size.
_FLAG_ODDS, _ITEM_SPREAD = 5, 0.3
# With fewer students, chance could make a subtotal out of scattered items, or a key seem wrong.
_FEWEST_JUDGED = 20
# A key is second to the commonest answers if it has this share of the rest. Chance gives a third.
_RUNNER_UP = 0.42


@dataclass(frozen=True)
class ItemLabels:
    """Each item's name and column. A file's items have a `source`, and `rows` has row numbers."""

    names: Sequence[str]
    columns: Sequence[int]
    rows: Sequence[int]
    source: str = ""

    @classmethod
    def of(cls, headings: Sequence[str], rows: Sequence[int]) -> "ItemLabels":
        """The labels of a block, where an item with no heading goes by its column's number."""
        names = [heading or f"Item {number}" for number, heading in enumerate(headings, 1)]
        return cls(names, range(1, len(names) + 1), rows)

    def part(self, items: Any = slice(None), students: Any = slice(None)) -> "ItemLabels":
        """The labels of some items and some students, which are picked as in an array."""
        return ItemLabels(
            names=np.array(self.names)[items].tolist(),
            columns=np.array(self.columns)[items].tolist(),
            rows=np.array(self.rows)[students].tolist(),
            source=self.source,
        )

    def item(self, index: int) -> str:
        """The start of a message about one column."""
        if self.source:
            return f"{self.source}, column {self.names[index]!r}"
        return f"Column {self.columns[index]} of responses ({self.names[index]})"

    def student(self, index: int) -> str:
        """The start of a message about one row."""
        number = self.rows[index]
        return f"{self.source}, row {number}" if self.source else f"Row {number} of responses"

    def response(self, student: int, item: int) -> str:
        """The start of a message about one cell."""
        if self.source:
            return f"{self.student(student)}, column {self.names[item]!r}"
        return f"{self.student(student)}, in column {self.columns[item]} ({self.names[item]}),"

    def option(self, name: str) -> str:
        """An option as its user writes it."""
        return option(name) if self.source else name

    def spans(self, keyword: str, items: Sequence[int]) -> str:
        """An option for each run of neighbours among some items, as in --unscored Q1:Q5."""
        names, is_gap = [self.names[at] for at in items], np.diff(np.take(self.columns, items)) != 1
        # Where Q10 follows Q1, a span from Q1 would seem to go by the numbers.
        is_gap[[second == f"{first}0" for first, second in pairwise(names)]] = True
        runs = np.split(items, np.flatnonzero(is_gap) + 1)
        ends = (dict.fromkeys([self.names[run[0]], self.names[run[-1]]]) for run in runs)
        return " ".join(option(keyword, ":".join(names)) for names in ends)

    def clearing(self, code: str) -> str:
        """How to have a code read as a blank."""
        return f"add {option('missing', code)}" if self.source else "clear it"

    @property
    def marking(self) -> str:
        """How to have the options that were chosen turned into scores."""
        return f"give {option('key')}" if self.source else "mark the answers as 1 or 0"

    @property
    def leaving_out(self) -> str:
        """How to leave out a column."""
        return f"name the items with {option('items')}" if self.source else "leave that column out"


def refuse_non_items(scores: Array, tops: Array, labels: ItemLabels) -> None:
    """Refuse a row or a column that was worked out from the others, or that numbers the students.

    `scores` has 0 for a blank, and `tops` has each column's highest score.
    """
    _refuse_summary_row(scores, labels)
    for item in np.flatnonzero(tops >= len(scores) - 1).tolist():
        if len(scores) >= FEWEST_COUNTED and (np.diff(scores[:, item]) == 1).all():
            raise OutOfRangeError(
                f"{labels.item(item)} numbers the students, and is no item: {labels.leaving_out}."
            )
    sample = scores[:: max(len(scores) // _ROWS_COMPARED, 1)]
    # A total has at least three different values.
    varied = np.flatnonzero(((sample > sample.min(axis=0)) & (sample < sample.max(axis=0))).any(0))
    if varied.size and (totals := _totals(sample, varied) + _subtotals(sample, varied)):
        raise OutOfRangeError(
            f"{labels.item(min(totals))} is a total of other columns, and is no item: "
            f"{labels.leaving_out}."
        )


def refuse_strays(
    scores: Array, tops: Array, is_blank: NDArray[np.bool_], labels: ItemLabels, *, is_whole: bool
) -> None:
    """Refuse codes, IDs, grades and options, where no stated maximum shows them to be scores.

    If the items are a test that `is_whole`, somebody must have scored 0 on one of them.
    """
    cure = f"give {labels.option('max_points')}"
    usual = max(np.sort(tops)[(len(tops) - 1) // 2], 1)
    limit = max(MOST_POINTS, MOST_TIMES_USUAL * usual)
    for item in np.flatnonzero(tops > SURELY_POINTS).tolist():
        if (code := code_among_marks(scores[:, item])) is not None:
            place = labels.response(int((scores[:, item] == code).argmax()), item)
            raise OutOfRangeError(
                f"{place} is {code:.15g}, which stands apart from the item's other scores: "
                f"{labels.clearing(f'{code:.15g}')} if it is a code, or {cure} if it is real."
            )
        if tops[item] > limit:
            raise OutOfRangeError(
                f"{labels.item(item)} goes up to {tops[item]:.15g}, far above the other items: "
                f"{labels.leaving_out} if it holds IDs or totals, or {cure} if it is an item."
            )
    for item in np.flatnonzero(tops > usual).tolist():
        if (least := scores[:, item].min()) > usual:
            raise OutOfRangeError(
                f"{labels.item(item)} is never below {least:.15g}, which tops the other items: "
                f"{labels.leaving_out} if it holds a grade or the like, or {cure} if it is an item."
            )
    where, sign = labels.source or "responses", ""
    if is_whole and np.median(tops) > 1 and not (scores[~is_blank] == 0).any():
        sign = f"No score in {where} is 0"
    elif np.median(tops) >= FEWEST_OPTIONS and _are_unrelated(scores, is_blank):
        sign = f"High numbers on one item of {where} do not go with high ones on the others"
    if sign:
        raise OutOfRangeError(
            f"{sign}, so these may be the options that were chosen: {labels.marking}, or {cure} "
            "if they are scores."
        )
    if len(pairs := _options_and_marks(scores, tops)) > 1:
        chosen, mark = pairs[0]
        raise OutOfRangeError(
            f"{labels.item(chosen)} holds the options that were chosen, whose marks are in "
            f"{labels.names[mark]!r}: use only the marks, or only the options with a key."
        )


def likely_not_given(scores: Array, is_blank: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark the items whose blanks look planned, as a pretest's or a booklet's are."""
    students, blanks = len(is_blank), is_blank.sum(axis=0)
    is_sparse = (blanks >= MANY_BLANKS * students) & (blanks >= FEWEST_STUDENTS)
    is_sparse &= blanks < students
    found = np.zeros_like(is_sparse)
    if not is_sparse.any():
        return found
    # Booklets: hardly anyone answered both of two items.
    answered = 1.0 * ~is_blank[:, is_sparse]
    expected = np.outer(answered.sum(axis=0), answered.mean(axis=0))
    is_apart = (answered.T @ answered < HARDLY_ANY * expected) & (expected >= FEWEST_STUDENTS / 2)
    found[is_sparse] = is_apart.any(axis=1)
    # One pretest block: the other items have few blanks, and those who lack it are no weaker.
    if JUMP * blanks[~is_sparse].max(initial=0) <= blanks[is_sparse].min():
        rest = scores[:, ~is_sparse].sum(axis=1)
        for item in np.flatnonzero(is_sparse):
            gap = rest[~is_blank[:, item]].mean() - rest[is_blank[:, item]].mean()
            found[item] |= gap <= WEAKER * rest.std()
    return found


def likely_flags(scores: Array) -> NDArray[np.bool_]:
    """Mark the columns that, like a flag for sex, have little to do with the others."""
    scores = scores[scores.any(axis=1)]
    if len(scores) < 2:
        return np.zeros(scores.shape[1], dtype=bool)
    deviations, sds = scores - scores.mean(axis=0), scores.std(axis=0)
    rests = deviations.sum(axis=1, keepdims=True) - deviations
    rest_r = (deviations * rests).mean(axis=0) / (sds * rests.std(axis=0)).clip(min=1e-9)
    # A flag's z is standard normal. An item's is higher, in step with its SD: so a low one is no
    # surprise in an item that nearly all got right.
    z = rest_r * np.sqrt(len(scores) - 1)
    expected = sds * (z @ sds) / max(sds @ sds, 1e-9)
    variances = 1 + (_ITEM_SPREAD * expected) ** 2
    return (z - expected) ** 2 / variances + np.log(variances) - z**2 > 2 * np.log(_FLAG_ODDS)


def is_subtotal(scores: Array, item: int) -> bool:
    """Whether a column is the sum of some others, wherever they stand."""
    total = scores[:, item]
    if len(total) < _FEWEST_JUDGED or len(set(total)) < 3:
        return False
    others = np.delete(scores, item, axis=1)
    parts = others[:, (others <= total[:, None]).all(axis=0) & others.any(axis=0)]
    if parts.shape[1] < 2 or (parts.sum(axis=1).round(9) < total).any():
        return False
    from scipy.optimize import nnls  # slow to import

    is_part = nnls(parts, total)[0] > 0.5
    return is_part.sum() > 1 and np.allclose(parts @ is_part, total)


def is_other_key(by_key: NDArray[np.bool_], by_commonest: NDArray[np.bool_]) -> bool:
    """Whether marks by a key make no test, while most students' answers would make a fair one."""
    if len(by_key) < _FEWEST_JUDGED or by_commonest.mean() < max(0.5, 1.5 * by_key.mean()):
        return False
    # On a hard test, the right answer is second to the commonest, among those who do not guess.
    agreeing, is_disputed = by_commonest.sum(axis=1), (by_key != by_commonest).any(axis=0)
    is_dissent = ~by_commonest & is_disputed & (agreeing >= np.median(agreeing))[:, None]
    if by_key[is_dissent].sum() > _RUNNER_UP * is_dissent.sum():
        return False
    # On a long test, these bounds are alphas of 1/3 and 1/2.
    is_poor = by_key.sum(axis=1).var() < 1.5 * by_key.var(axis=0).sum()
    return bool(is_poor and by_commonest.sum(axis=1).var() > 2 * by_commonest.var(axis=0).sum())


def given_to(is_blank: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Who was given each of some pretest items: those who answered any item of its block."""
    answered = 1.0 * ~is_blank
    both, takers = answered.T @ answered, answered.sum(axis=0)
    is_block = both >= (1 - HARDLY_ANY) * np.maximum.outer(takers, takers)
    # Where blanks are few, they are skipped answers, unless the same students lack a whole block.
    lacking = len(is_blank) - takers
    neither = lacking[:, None] - takers + both
    go_together = (2 * neither > np.maximum.outer(lacking, lacking)) & (neither >= FEWEST_STUDENTS)
    was_given = (answered @ go_together > 0) | (go_together.sum(axis=0) < 2)
    return np.where(lacking < MANY_BLANKS * len(is_blank), was_given, answered @ is_block > 0)


def refuse_not_given(scores: Array, is_blank: NDArray[np.bool_], labels: ItemLabels) -> None:
    """As zeros, the blanks of items that were not given would spoil every figure."""
    if not (items := np.flatnonzero(likely_not_given(scores, is_blank)).tolist()):
        return
    found = f"{labels.item(items[0])} is blank for many students who may not have been given it"
    if len(items) > 1:
        found += f", and so are {len(items) - 1:,} more"
    if not labels.source:
        raise OutOfRangeError(
            f'{found}: give only the items and students that go together, or set blanks to "zero" '
            "if every blank is a wrong answer."
        )
    raise OutOfRangeError(
        f"{found}. For pretest items, add {labels.spans('unscored', items)}. For several booklets, "
        f"choose one's rows with {option('where')}. If every blank is a wrong answer, add "
        f"{option('blanks', 'zero')}."
    )


def differ_in_difficulty(versions: Sequence[Array]) -> bool:
    """Whether a column's difficulty differs between some versions, beyond chance and by much."""
    # Without each student's own level, a stronger group has the same pattern.
    centred = [scores - scores.mean(axis=1, keepdims=True) for scores in versions]
    whole, sizes = np.vstack(centred), np.array(list(map(len, centred)))
    squares = (np.array([scores.mean(axis=0) for scores in centred]) - whole.mean(axis=0)) ** 2
    distance = (sizes @ squares / np.maximum(whole.var(axis=0), 1e-9)).sum()
    chance = chdtrc((whole.shape[1] - 1) * (len(sizes) - 1), distance)
    return bool(chance < _SIGNIFICANCE and (sizes @ squares).mean() / len(whole) > _SMALL_SHIFT**2)


def _are_unrelated(scores: Array, is_blank: NDArray[np.bool_]) -> bool:
    """Whether the mean correlation between the items that were answered together is about 0."""
    sample, is_answered = scores[:_ROWS_COMPARED], ~is_blank[:_ROWS_COMPARED]
    takers = is_answered.sum(axis=0).clip(min=1)
    deviations = (sample - sample.sum(axis=0) / takers) * is_answered
    sds = np.sqrt((deviations**2).sum(axis=0) / takers)
    varies = sds > 1e-9
    is_small = len(sample) < 2 * FEWEST_FOR_SUBTOTAL or varies.sum() < FEWEST_COUNTED
    if is_small or (sample[:, varies] % 1).any():
        return False
    z, answers = deviations[:, varies] / sds[varies], is_answered[:, varies].sum(axis=1)
    # The sum, over students, of the products of every two of their answers.
    products = (z.sum(axis=1) ** 2).sum() - (z**2).sum()
    return bool(products < LEAST_CORRELATION * (answers @ (answers - 1)))


def _options_and_marks(scores: Array, tops: Array) -> list[tuple[int, int]]:
    """Pairs of columns, of which the second is 1 just where the first has one of its values."""
    sample = scores[:_ROWS_COMPARED]
    if len(sample) < FEWEST_FOR_SUBTOTAL or tops.max() < FEWEST_OPTIONS or 1 not in tops:
        return []
    marks = {(sample[:, at] == 1).tobytes(): at for at in np.flatnonzero(tops == 1).tolist()}
    return [
        (at, marks[chose_it.tobytes()])
        for at in np.flatnonzero(tops >= FEWEST_OPTIONS).tolist()
        for chose_it in np.unique(sample[:, at])[:, None] == sample[:, at]
        if chose_it.tobytes() in marks and 2 < chose_it.sum() < len(sample) - 2
    ]


def _totals(scores: Array, columns: NDArray[np.intp]) -> list[int]:
    """Those of some columns that are the sum of all the others, or that as a rounded share."""
    if scores.shape[1] <= FEWEST_PARTS or len(scores) < FEWEST_COUNTED:
        return []
    found = scores[:, columns]
    sums = scores.sum(axis=1, keepdims=True) - found
    if len(scores) < FEWEST_FOR_SUBTOTAL:
        return columns[np.isclose(found, sums).all(axis=0)].tolist()
    scaled = sums * found.sum(axis=0) / sums.sum(axis=0).clip(min=1e-9)
    return columns[abs(found - scaled).max(axis=0) <= 0.01 * found.max(axis=0)].tolist()


def _subtotals(scores: Array, columns: NDArray[np.intp]) -> list[int]:
    """Those of some columns that are the sum of a run of other columns."""
    if len(scores) < FEWEST_FOR_SUBTOTAL:
        return []
    # One weighted sum stands for each column, so that every run can be tried at once. With a row
    # for each of the `columns`, the search is for the end of a run from each start.
    weighted = np.sqrt(np.arange(2, len(scores) + 2)) @ scores
    running = np.append(0, weighted.cumsum())
    wanted, slack = running + weighted[columns, None], 1e-11 * running[-1]
    starts, ends = np.arange(len(running)), running[:-1].searchsorted(wanted - slack)
    fits = (abs(running[ends] - wanted) <= slack) & (ends - starts >= FEWEST_PARTS)
    fits &= (ends <= columns[:, None]) | (starts > columns[:, None])
    return [
        int(columns[at])
        for at, start in np.argwhere(fits)
        if np.allclose(scores[:, columns[at]], scores[:, start : ends[at, start]].sum(axis=1))
    ]


def _refuse_summary_row(scores: Array, labels: ItemLabels) -> None:
    """An average under the students would pass for one more of them, with partial credit."""
    sums = np.ones(len(scores)) @ scores
    for row in range(len(scores) - 1, FEWEST_COUNTED - 1, -1)[:_SUMMARY_ROWS]:
        figures = scores[row]
        sums -= figures
        is_total = figures.max() > SURELY_POINTS and np.allclose(figures, sums)
        # An average has finer decimals than half marks, and may be rounded to tenths.
        is_average = (figures % 0.5 > 0).any() and abs(figures - sums / row).max() < 0.051
        if is_total or is_average:
            raise OutOfRangeError(
                f"{labels.student(row)} is the {'total' if is_total else 'average'} of the rows "
                "above it: leave that row out."
            )
