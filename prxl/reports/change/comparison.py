"""The answers to the two questions, for every student. The words are made from them afterwards."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prxl.accuracy.change import Movement, Standing, chance_flags, movements
from prxl.accuracy.suppression import ByTopic, is_reportable
from prxl.core.arrays import Array
from prxl.core.domains import FINITE
from prxl.core.errors import UnreadableError, option
from prxl.core.prose import count_lines
from prxl.core.screening import FEWEST_STUDENTS
from prxl.reports.change.pairs import Pairs
from prxl.reports.change.terms import Term
from prxl.reports.parents.audiences import topics_of
from prxl.tables.grouping import Cells, Mask, Rows, picked
from prxl.tables.table import Table

NO_ID, FIRST_ONLY, SECOND_ONLY = "No ID to pair by", "First term only", "Second term only"
BOTH, NEITHER = "Both terms", "No result in either term"


class Answers(NamedTuple):
    """One question's index and `Movement` for each student, and each term's reason for none."""

    indices: Array
    moves: Cells
    is_capped: Mask
    gaps: list[Cells]


@dataclass(frozen=True)
class Flags:
    """How many students got each answer to one question.

    `by_chance` is how many rises, and as many falls, error alone would give. `unanswered` counts,
    by reason, the students who have both terms but no answer.
    """

    rose: int
    steady: int
    fell: int
    cannot_tell: int
    by_chance: float
    unanswered: dict[str, int]

    @property
    def total(self) -> int:
        """How many students have an answer."""
        return sum(self.answers.values())

    @property
    def answers(self) -> dict[str, int]:
        """Each answer's count, under its label."""
        counts = zip(Movement, (self.rose, self.steady, self.fell, self.cannot_tell), strict=True)
        return {move.value: n for move, n in counts if n or move is not Movement.UNKNOWN}

    @property
    def rows(self) -> dict[str, int]:
        """Those, and the counts of the students who have none."""
        lacking = {f"No answer ({w[0].lower()}{w[1:]})": n for w, n in self.unanswered.items()}
        return self.answers | lacking


class Comparison:
    """All that a change report says of a `table`. `answers` has "score", "rank" or both.

    `presence` says which terms each student has a result in, and `topics` what it is about.
    """

    def __init__(self, table: Table, terms: Sequence[Term], pairs: Pairs, level: float) -> None:
        self.table, self.terms, self.pairs, self.level = table, terms, pairs, level
        self.sides, norms = list(zip(terms, pairs.places, strict=True)), terms[0].norms
        first, second = (picked(term.has_result, places, False) for term, places in self.sides)
        kinds = np.select([pairs.no_id, first & second, first, second], range(4), 4)
        self.presence = np.array([NO_ID, BOTH, FIRST_ONLY, SECOND_ONLY, NEITHER], object)[kinds]
        self.topics = topics_of(table)[pairs.rows]
        if norms.score and norms.scale == FINITE:
            _refuse_two_scales(table.name, terms)
        asks = {"score": norms.score, "rank": norms.percentile or norms.published}
        self.answers = {question: self._answered(question) for question in asks if asks[question]}
        # With no answers at all, the options must be wrong.
        if not any(each.moves.any() for each in self.answers.values()):
            counts = Counter(self.presence) + sum(map(self._reasons, self.answers), Counter[str]())
            raise UnreadableError(
                f"{table.name} has no student with usable results in both terms: check the columns "
                f"that were named. {' '.join(count_lines(counts + pairs.remarks))}"
            )

    def flags(self, question: str, students: Rows | slice = slice(None)) -> Flags:
        """How many of some students, or of all, have each answer."""
        counts = Counter(self.answers[question].moves[students].tolist())
        rose, steady, fell, unknown = (counts[move] for move in Movement)
        chance = chance_flags(rose + steady + fell, self.level)
        return Flags(rose, steady, fell, unknown, chance, dict(self._reasons(question, students)))

    def answered(self, question: str, students: Rows | slice = slice(None)) -> ByTopic:
        """How many of them have any answer."""
        return Counter(self.topics[students][self.answers[question].moves[students].astype(bool)])

    @property
    def reportable(self) -> list[str]:
        """The questions that enough students have an answer to, for a page that anyone may see."""
        return [question for question in self.answers if is_reportable(self.answered(question))]

    def _answered(self, question: str) -> Answers:
        first, second = (
            Standing(*(picked(part, places) for part in term.standing(question)))
            for term, places in self.sides
        )
        is_capped = (first.low < first.high) | (second.low < second.high)
        gaps = [picked(term.gaps[question], places, "") for term, places in self.sides]
        return Answers(*movements(first, second, self.level), is_capped, gaps)

    def _reasons(self, question: str, students: Rows | slice = slice(None)) -> Counter[str]:
        """Count the students who have both terms but no answer, by their first reason."""
        _, moves, _, gaps = self.answers[question]
        lacks = (self.presence[students] == BOTH) & ~moves[students].astype(bool)
        first, second = (each[students][lacks] for each in gaps)
        return Counter(map(str, np.where(first != "", first, second)))


def _refuse_two_scales(source: str, terms: Sequence[Term]) -> None:
    """If a whole class's scores do not overlap between the terms, they are likely two kinds."""
    first, second = (term.scores[~np.isnan(term.scores)] for term in terms)
    if min(first.size, second.size) < FEWEST_STUDENTS or min(np.ptp(first), np.ptp(second)) == 0:
        return
    if first.max() < second.min() or second.max() < first.min():
        raise UnreadableError(
            f"{source} has scores of {first.min():g} to {first.max():g} in the first term, and "
            f"{second.min():g} to {second.max():g} in the second. If those are one scale, give its "
            f"{option('score_range')}. If not, compare percentiles instead."
        )
