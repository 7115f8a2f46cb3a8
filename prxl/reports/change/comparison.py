"""Each student's answers to the two questions, and one file's counts of them."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prxl.accuracy.change import Movement, chance_flags, movements
from prxl.accuracy.picking import Basis, has_an_edge
from prxl.accuracy.standing import Standing
from prxl.accuracy.suppression import Privacy
from prxl.core.arrays import Array
from prxl.core.errors import UnreadableError
from prxl.core.prose import count_lines
from prxl.reports.change.options import ChangeOptions
from prxl.reports.change.pairs import BOTH, PRESENCES, Pairs
from prxl.reports.change.projections import Projections
from prxl.reports.pages import privacy_of
from prxl.tables.grouping import Cells, Mask, Rows, picked

GROWTH = "growth"
# There is no count by chance if over this share are in cohorts that seem picked by their second
# scores. Fewer would hardly move it, and among many cohorts one may seem picked by luck.
_MOST_PICKED = 0.05


class Answers(NamedTuple):
    """One question's index and `Movement` for each student, and each term's reason for none.

    `by_chance` has two rows: their chance of a rise, and of a fall, if they had not truly changed.
    """

    indices: Array
    moves: Cells
    is_capped: Mask
    gaps: list[Cells]
    by_chance: Array


@dataclass(frozen=True)
class Flags:
    """How many students got each answer to one question.

    Error alone would give `rose_by_chance` and `fell_by_chance`, which are NaN if the students seem
    picked by their second scores. `unanswered` counts, by reason, the students who have both
    terms but no answer.
    """

    rose: int
    steady: int
    fell: int
    cannot_tell: int
    rose_by_chance: float
    fell_by_chance: float
    unanswered: dict[str, int]

    @property
    def by_chance(self) -> float:
        """The mean of those two, which are alike in a whole year group."""
        return (self.rose_by_chance + self.fell_by_chance) / 2

    @property
    def total(self) -> int:
        """How many students have an answer."""
        return sum(self.answers.values())

    @property
    def answers(self) -> dict[str, int]:
        """Each answer's count, under its label."""
        counts = zip(Movement, (self.rose, self.steady, self.fell, self.cannot_tell), strict=True)
        return {move.value: n for move, n in counts if n or move is not Movement.UNKNOWN}


class Comparison:
    """What some `pairs` show. `answers` has "score", "rank" or both, and `projections` any growth.

    `cohort_of` has each student's place among the `cohorts`. `bases` say on what the counts by
    chance lean, in each first-term cohort that has norms.
    """

    def __init__(self, asked: ChangeOptions, pairs: Pairs, level: float) -> None:
        self.pairs, self.level, norms = pairs, level, pairs.norms
        self.cohorts = norms.matching.cohorts(pairs.students)
        self.cohort_of = np.zeros(len(pairs.students), dtype=np.intp)
        self._is_picked = np.zeros(len(pairs.students), dtype=bool)
        ranks = self._standings("rank")
        is_ranked = ~np.isnan(sum(each.points + each.error for each in ranks))
        for number, cohort in enumerate(self.cohorts):
            self.cohort_of[cohort.rows] = number
            rows = cohort.rows[is_ranked[cohort.rows]]
            self._is_picked[rows] = rows.size and _picked_later(*(each.at(rows) for each in ranks))
        luck, self.bases = pairs.terms[0].luck()
        asks = {"score": norms.score, "rank": norms.percentile or norms.published}
        self.answers = {each: self._answered(each, luck[each]) for each in asks if asks[each]}
        # With no answers at all, the options must be wrong.
        if not any(each.moves.any() for each in self.answers.values()):
            counts = sum(map(self._reasons, self.answers), Counter(pairs.presence))
            raise UnreadableError(
                f"{pairs.table.name} has no student with usable results in both terms: check the "
                f"columns that were named. {' '.join(count_lines(counts + pairs.remarks))}"
            )
        self.projections = None if asked.projected is None else Projections(asked, pairs)

    def flags(self, question: str, students: Rows) -> Flags:
        """How many of some students have each answer."""
        counts = Counter(self.answers[question].moves[students].tolist())
        rose, steady, fell, unknown = (counts[move] for move in Movement)
        up, down = np.nansum(self.answers[question].by_chance[:, students], axis=1).tolist()
        if self._is_picked[students].sum() > _MOST_PICKED * (rose + steady + fell + unknown):
            up = down = np.nan
        return Flags(rose, steady, fell, unknown, up, down, dict(self._reasons(question, students)))

    def _standings(self, question: str) -> list[Standing]:
        terms = zip(self.pairs.terms, self.pairs.places, strict=True)
        return [Standing(*(picked(part, own) for part in t.standing(question))) for t, own in terms]

    def _answered(self, question: str, luck: Array) -> Answers:
        first, second = self._standings(question)
        is_capped = (first.low < first.high) | (second.low < second.high)
        gaps = self.pairs.each(lambda term: term.gaps[question], "")
        indices, moves = movements(first, second, self.level)
        # A student with no first term takes the last one's luck, but has no answer either.
        by_chance = chance_flags(first, second, luck[:, self.pairs.places[0]], self.level)
        return Answers(indices, moves, is_capped, gaps, by_chance * moves.astype(bool))

    def _reasons(self, question: str, students: Rows | slice = slice(None)) -> Counter[str]:
        """Count the students who have both terms but no answer, by their first reason."""
        _, moves, _, gaps, _ = self.answers[question]
        lacks = (self.pairs.presence[students] == BOTH) & ~moves[students].astype(bool)
        first, second = (each[students][lacks] for each in gaps)
        return Counter(map(str, np.where(first != "", first, second)))


def _picked_later(first: Standing, second: Standing) -> bool:
    """Whether the second ranks helped to pick the students: alone, or as the lower or higher."""
    either = (
        Standing(end(first.low, second.low), end(first.high, second.high), second.error)
        for end in (np.minimum, np.maximum)
    )
    return has_an_edge(second) or (any(map(has_an_edge, either)) and not has_an_edge(first))


class Tally:
    """One file's students, who are at some `rows`. `answers` has theirs to each question.

    `presence` counts them by the terms that they have, `flags` and `growth` by their answers, and
    `growth_gaps` by why they have no verdict or no chance. A page may count the questions `shown`.
    """

    def __init__(self, comparison: Comparison, rows: Rows, fewest: int) -> None:
        self.comparison, self.rows, self.fewest = comparison, rows, fewest
        has = Counter(comparison.pairs.presence[rows].tolist())
        self.presence = {key: has[key] for key in PRESENCES if has[key] or key in PRESENCES[:3]}
        self.flags = {question: comparison.flags(question, rows) for question in comparison.answers}
        self.answers = {question: each.moves[rows] for question, each in comparison.answers.items()}
        self.growth, self.growth_gaps = None, Counter[str]()
        if projections := comparison.projections:
            self.answers = {GROWTH: projections.verdicts[rows]} | self.answers
            self.growth = projections.met(rows)
            self.growth_gaps.update(filter(None, projections.gaps[rows]))
        self.shown = [question for question in self.answers if self.privacy(question).shows()]

    @property
    def bases(self) -> list[Basis | None]:
        """What the counts by chance lean on, in each first-term cohort that they were in."""
        pairs, bases = self.comparison.pairs, self.comparison.bases
        places, cohorts = pairs.places[0][self.rows], pairs.terms[0].sitting.cohorts
        return [bases[c.name] for c in cohorts if c.name in bases and np.isin(places, c.rows).any()]

    def privacy(self, *questions: str) -> Privacy:
        """The check of counting the answers to some questions."""
        answers = (self.answers[each] for each in questions)
        return privacy_of(self.comparison.pairs.occasions[self.rows], *answers, fewest=self.fewest)

    @property
    def lacking(self) -> list[str]:
        """A line for each reason why some students who have both terms lack an answer."""
        return count_lines(self.growth_gaps) + [
            f"No {question} answer. {line}"
            for question, flags in self.flags.items()
            for line in count_lines(flags.unanswered)
        ]
