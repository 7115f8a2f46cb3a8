"""`change_report`: from two terms' results to whose score, and whose rank, reliably changed."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from prxl.accuracy.change import Movement
from prxl.core.prose import count_lines
from prxl.output.document import LongList, Page
from prxl.reports.change import pages
from prxl.reports.change.comparison import Comparison, Tally
from prxl.reports.change.options import ChangeOptions
from prxl.reports.change.pairs import Pairs
from prxl.reports.change.projections import MET
from prxl.reports.change.students import behind_list, change_list, sentences
from prxl.reports.change.terms import Term, read_norms, rows_of_terms
from prxl.reports.cohorts import by_reason
from prxl.reports.groups.measure import Categories, Measure, Share
from prxl.reports.groups.result import GroupedResult, group_roles
from prxl.reports.jobs import job
from prxl.reports.pages import picking_remarks, refuse_students_as_groups
from prxl.reports.parents.audiences import Languages, term_name
from prxl.reports.result import Part, labels_at
from prxl.tables.accounts import account_lines
from prxl.tables.cells import as_text
from prxl.tables.grouping import Rows, mapped
from prxl.tables.reading import several_names
from prxl.tables.sources import read_table
from prxl.tables.student_ids import two_names_remark, with_two_names
from prxl.tables.table import short_name

_NORMS_FALL = (
    "Groups whose norms are lower in the second term (check that the terms, and their tables, are "
    "not swapped)"
)


class ChangeReport(GroupedResult[ChangeOptions]):
    """The `students`, who each come once for each `match`, and their counts.

    `presence` counts them by the terms that they have. `score` and `rank` count the answers, or are
    None if that was not asked, and `growth` likewise counts who met a projection. `remarks` count
    the rows that were left out or have no norms.
    `in_english` and `is_model_translated` are as in `Report`.
    """

    def __init__(self, asked: ChangeOptions, comparison: Comparison, languages: Languages) -> None:
        pairs, terms = comparison.pairs, comparison.pairs.terms
        super().__init__(asked, pairs.students)
        self._pairs, self._comparison, self._languages = pairs, comparison, languages
        self.sentences = said = sentences(comparison, languages)
        self.listed, self.labels = change_list(comparison, said), labels_at(pairs.students)
        self.in_english, self.is_model_translated = languages.unknown, languages.is_model_translated
        self._all = whole = Tally(comparison, np.arange(len(self.table)), asked.fewest)
        self.score, self.rank = map(whole.flags.get, pages.QUESTIONS)
        self.presence, self.growth = whole.presence, whole.growth
        # Both terms may have read one table, whose rows count once.
        remarks = Counter(terms[0].norms.hidden_rows | terms[1].norms.hidden_rows)
        for who, why, count in by_reason(terms[0].lacking + terms[1].lacking):
            remarks[f"There are no norms for {who}. {why} Rows with no rank"] = count
        for term in terms:
            remarks += term.sitting.ranks.remarks()
        first, second = (term.medians for term in terms)
        lower = sum(second[key][1] < first[key][0] for key in first.keys() & second)
        self._notes = remarks + pairs.remarks + Counter({_NORMS_FALL: lower})
        self.remarks, self.accounts = pairs.account.counts | self._notes, [pairs.account]
        self.gather()

    def measure(self) -> Measure:
        comparison = self._comparison
        question, answers = next(iter(comparison.answers.items()))
        kinds = [move for move in Movement if move in self._all.flags[question].answers]
        codes = mapped(lambda move: kinds.index(move) if move else -1, answers.moves)
        names = [f"{question.capitalize()}: {move.lower()}" for move in kinds]
        outcomes, counts = answers.moves, Movement.ROSE.value
        words = "Share who rose", f"whose {question} reliably rose"
        if comparison.projections:
            outcomes, counts = comparison.projections.verdicts, MET
            words = "Share who met it", "who met their projection"
        has_figures = outcomes.astype(bool)
        share = Share(np.where(has_figures, outcomes == counts, np.nan), *words)
        categories, matching = Categories(codes.astype(np.intp), names), self._pairs.norms.matching
        return Measure(has_figures, share, None, categories, matching, comparison.cohort_of)

    def numbers_of(self, rows: Rows) -> list[Rows]:
        own = np.concatenate([term[rows] for term in self._pairs.rows])
        return [self._pairs.table.numbers[own[own >= 0]]]

    def pages(self, part: Part, rows: Rows) -> Iterator[Page]:
        asked, pairs = self.asked, self._pairs
        tally = Tally(self._comparison, rows, asked.fewest) if part else self._all
        source = self.subtitle(part, short_name(asked.results), pairs.norms.matching.columns)
        if asked.term:
            source = f"{' to '.join(term_name(term.value) for term in pairs.terms)}. {source}"
        yield pages.summary_page(tally, source)
        yield from self.group_pages(part, source)
        yield from pages.breakdown_pages(tally, source, partial(self.allows_breakdown, part))
        # One school's file must not count the others' rows or home languages.
        notes = tally.lacking if part else tally.lacking + count_lines(self._notes)
        private = [("Note", line) for line in notes]
        private += self._languages.method_notes(is_whole=not part)
        yield self.method_page(part, pages.method(tally), private=private)

    def shortlists(self, rows: Rows, listed: LongList) -> Iterator[LongList]:
        yield behind_list(self._comparison, rows, listed)

    def lines(self) -> Iterator[str]:
        whole = self._all
        yield from self.wrote()
        yield " ".join(count_lines(self.presence))
        if self.growth:
            yield " ".join([pages.growth_finding(self.growth), *count_lines(whole.growth_gaps)])
        for question, flags in whole.flags.items():
            lacking = {f"No answer ({w[0].lower()}{w[1:]})": n for w, n in flags.unanswered.items()}
            yield " ".join([pages.QUESTIONS[question], *count_lines(flags.answers | lacking)])
            if luck := pages.by_chance(flags):
                yield f"  If no {question} had truly changed, chance alone would flag {luck}."
        yield pages.leaning_of(whole)
        if all(map(pages.by_chance, whole.flags.values())):
            yield from picking_remarks(self._comparison.bases, pages.FIRST_SCORES)
        yield from account_lines(self.accounts)
        yield from two_names_remark(self._pairs.table, self._pairs.is_unsure)
        yield from self.group_lines()
        yield from count_lines(self._notes) + self.hidden_remark("named")
        yield from self._languages.remarks()
        yield f"Options: {self.options}"


@job(ChangeOptions)
def change_report(asked: ChangeOptions) -> ChangeReport:
    """Pair two terms, and say whether each student's score, and their rank, reliably changed."""
    level, norms, languages = asked.sureness, read_norms(asked), Languages(asked)
    figures = norms[0].columns | {f"{role}_2": names for role, names in norms[1].columns.items()}
    figures["projection"] = [asked.projected] if isinstance(asked.projected, str) else []
    labels = {role: several_names(asked.given.get(role)) for role in ("id", "term", "keep")}
    labels |= {"match": norms[0].matching.matched, **group_roles(asked)}
    table = read_table(asked.results, asked.reading, figures, labels).chosen()
    table, sides = rows_of_terms(table.without_notes(), asked)
    values = as_text(asked.first), as_text(asked.second)
    refuse_students_as_groups(table, match=norms[0].matching.matched)
    is_unsure = with_two_names(table)
    terms = [Term(table, is_unsure, *each) for each in zip(sides, norms, values, strict=True)]
    pairs = Pairs(table, terms, is_unsure, languages.position(table))
    return ChangeReport(asked, Comparison(asked, pairs, level), languages)
