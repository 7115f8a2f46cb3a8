"""`report`: from a roster to each student's band and chance, and the files that hold them."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from prxl.accuracy.normed_test import NormedTest
from prxl.accuracy.ranked_test import Call
from prxl.accuracy.standing import Standing
from prxl.core.arrays import Array
from prxl.core.errors import UnreadableError, option, worded
from prxl.core.prose import count_lines
from prxl.output.document import Block, LongList, Page
from prxl.reports.cohorts import Matching, by_reason
from prxl.reports.groups.measure import Categories, Measure, Share
from prxl.reports.groups.result import GroupedResult, group_roles, without_lone_notes
from prxl.reports.jobs import job
from prxl.reports.lists import identifying
from prxl.reports.norms import Norms
from prxl.reports.pages import picking_remarks, refuse_students_as_groups
from prxl.reports.parents.audiences import Languages
from prxl.reports.result import Part, labels_at
from prxl.reports.roster.method import METHOD_WIDTHS, accuracy_tables, explanations, leaning_of
from prxl.reports.roster.options import Question, RosterOptions
from prxl.reports.roster.outcomes import Assessment, assess
from prxl.reports.roster.pages import Pages, cut_both_ways
from prxl.reports.roster.sentences import with_sentences
from prxl.reports.roster.students import shortlists, student_list
from prxl.tables.accounts import account_lines
from prxl.tables.grouping import Rows, as_cells, grouped
from prxl.tables.reading import several_names
from prxl.tables.scores import IF_REAL, Status
from prxl.tables.sources import read_table
from prxl.tables.student_ids import occasions, repeats_remark, two_names_remark, with_two_names
from prxl.tables.table import Table, is_table, short_name

_ADVICE = {
    Status.ZERO: f"If 0 is a real percentile on this test, add {IF_REAL[Status.ZERO]}.",
    Status.FRACTION: f"If the values under 1 are below the 1st, add {IF_REAL[Status.FRACTION]}.",
}

_NO_TABLE = "No table matches them."
_WITHOUT_OWN_NORMS = (
    f" The percentiles can also be used alone: give {option('rel')}, and no scores or SEMs."
)


class Report(GroupedResult[RosterOptions]):
    """A roster's `students`, and the counts over all of them.

    `past_the_cut` counts those reported on the side that was asked about.
    `no_figures` and `left_out` count rows by reason, `no_table` by their keys, and `no_norms` by
    their keys and why those cannot be ranked. `no_group` counts those whose `by` is blank. Of the
    roster's hidden columns, `hidden` names those that were copied and `dropped` the rest.
    `in_english` counts, by home language, the sentences that fell back to English, and
    `is_model_translated` says whether any is in prxl's own Spanish.
    """

    def __init__(
        self, asked: RosterOptions, table: Table, assessment: Assessment, languages: Languages
    ) -> None:
        super().__init__(asked, table)
        self._assessment, self._languages = assessment, languages
        self._count()
        named, columns = {*table.named, languages.position(table)}, range(table.cells.shape[1])
        hidden = filter(table.is_hidden, columns) if asked.hidden_columns == "skip" else ()
        dropped = [at for at in hidden if at not in named]
        self.dropped = tuple(table.heading(at) or xl_col_to_name(at) for at in dropped)
        kept = [at for at in columns if at not in dropped]
        self._who = list(map(kept.index, identifying(table)))
        self.listed, self.labels = student_list(table, kept, assessment), labels_at(table)
        self.in_english, self.is_model_translated = languages.unknown, languages.is_model_translated
        self.sentences = self._assessment["sentence"]
        self.gather()

    def _count(self) -> None:
        assessment, table, sitting = self._assessment, self.table, self._assessment.sitting
        statuses, counts = assessment["status"], assessment.count("status")
        self.rows, self.with_figures = len(table), counts.pop(Status.SCORED)
        close = assessment.count("call")[Call.CLOSE]
        self.too_close = close if assessment.question.has_cut else None
        self.past_the_cut = int(assessment.is_past.sum())
        self.no_figures = {each.value: counts[each] for each in Status if counts[each]}
        names = as_cells(cohort.name for cohort in sitting.cohorts)[assessment["cohort"]]
        self.no_table = dict(Counter(names[statuses == Status.NO_TABLE]))
        faults = zip(names, assessment["fault"], strict=True)
        self.no_norms = dict(Counter((name, why) for name, why in faults if why))
        self.left_out = table.account.counts | assessment.norms.hidden_rows
        self.accounts = [table.account_without({why: statuses == why for why in self.no_figures})]
        self._repeats = repeats_remark(table, assessment.has_figures)
        self._two_names = two_names_remark(sitting.table, sitting.is_unsure)

    def measure(self) -> Measure:
        assessment, question = self._assessment, self._assessment.question
        levels, share, categories = question.levels, None, None
        if question.has_cut:
            share = Share(
                1 - assessment["side"] if question.below else assessment["side"],
                f"Share {'under' if question.below else 'over'} the cut",
                f"reported {question.side} {question.the_cut}",
            )
        if levels and len(levels.starts) > 1:
            codes = np.nan_to_num(assessment["level"], nan=-1).astype(np.intp)
            categories = Categories(codes, levels.names)
        standing = None if levels else _standing(assessment)
        matching, cohorts = assessment.norms.matching, assessment["cohort"]
        return Measure(assessment.has_figures, share, standing, categories, matching, cohorts)

    def pages(self, part: Part, rows: Rows) -> Iterator[Page]:
        own, matched = self._assessment.take(rows), self._assessment.norms.matching.columns
        source = self.subtitle(part, short_name(self.asked.roster), matched)
        pages = Pages(own, self._occasions[rows], self.asked.fewest)
        yield pages.summary(source, has_chart=not self.hides_a_mean(part))
        yield from self.group_pages(part, source)
        if matched:
            yield from pages.breakdown(partial(self.allows_breakdown, part))
        ranges = 0 if own.question.levels else np.count_nonzero(own["bound"])
        private = []
        if ranges and pages.by_call.has_enough():
            private.append(("Ranges", f"Ranks that are ranges, such as >99: {ranges:,}."))
        # One school's file must not count the others' repeats.
        private += [("Repeats", each) for each in self._repeats if not part]
        private += self._languages.method_notes(is_whole=not part)
        yield self.method_page(
            part, explanations(own), more=self._accuracy, widths=METHOD_WIDTHS, private=private
        )

    def shortlists(self, rows: Rows, listed: LongList) -> Iterator[LongList]:
        if self._assessment.question.has_cut:
            yield from shortlists(listed, self._who, self._assessment.take(rows))

    @cached_property
    def _occasions(self) -> Rows:
        return occasions(self.table)

    @cached_property
    def _accuracy(self) -> list[Block]:
        return list(accuracy_tables(self._assessment))

    def lines(self) -> Iterator[str]:
        close = "" if self.too_close is None else f", {self.too_close:,} of them too close to call"
        yield from (*cut_both_ways(self._assessment), *self.wrote())
        yield f"With figures: {self.with_figures:,}{close}."
        if (question := self._assessment.question).has_cut:
            yield f"Scored {question.side} the cut: {self.past_the_cut:,}."
        yield from leaning_of(self._assessment)
        yield from picking_remarks({t.name: basis for t, basis in self._assessment.bases.items()})
        yield from account_lines(self.accounts) + count_lines(self._assessment.norms.hidden_rows)
        yield from self._two_names
        unmatched = {(name, _NO_TABLE): rows for name, rows in self.no_table.items()}
        for who, why, rows in by_reason(unmatched | self.no_norms):
            yield f"Rows of {who}, with no figures: {rows:,}. {why}"
        yield from (worded(text) for status, text in _ADVICE.items() if status in self.no_figures)
        yield from self._repeats
        yield from self.group_lines()
        if self.dropped:
            keep = worded(option("hidden_columns", "keep"))
            names = ", ".join(self.dropped)
            yield f"Hidden columns were left out: {names}. To copy them, add {keep}."
        yield from self.hidden_remark("copied")
        yield from self._languages.remarks() + self._languages.lacking_misses()


@job(RosterOptions)
def report(asked: RosterOptions) -> Report:
    """Give each student of a roster their band, their chance of being over `cut`, and a sentence.

    Unlike the rest of prxl, `cut` and `group` run from 0 to 100, as a roster does.
    """
    matching = Matching(several_names(asked.match), several_names(asked.local_norms))
    question = Question.of(asked, matching.in_tables)
    asked.check()
    languages = Languages(asked)
    norms = Norms(asked, matching, asked.method)
    tables = [each for each in (asked.norms, asked.sem, asked.rel) if is_table(each)]
    if tables and (norms.published or norms.rel) and not question.levels:
        matching.refuse_unused(
            [*norms.tables, norms.sem, norms.rel, question.cuts], short_name(tables[0])
        )
    figures = norms.columns | ({"cut": question.columns} if question.columns else {})
    labels = {"id": several_names(asked.id), **group_roles(asked)}
    table = read_table(
        asked.roster, asked.reading, figures, {"match": matching.columns, **labels}
    ).chosen()
    students = table.take(~table.is_note) if table.is_note.any() else table
    table = without_lone_notes(table)
    refuse_students_as_groups(
        students.require_rows(),
        match=matching.matched,
        local_norms=several_names(asked.local_norms),
    )
    sitting = norms.sitting(students, with_two_names(students))
    assessment = assess(norms, sitting, question, table)
    _require_figures(assessment, table)
    return Report(asked, table, with_sentences(assessment, table, languages), languages)


def _require_figures(assessment: Assessment, table: Table) -> None:
    """With no figures at all, the columns or the options must be wrong."""
    if assessment.has_figures.any():
        return
    students = assessment.take(assessment["status"] != Status.SUMMARY)
    row, statuses = (students["status"] != Status.BLANK).argmax(), students.count("status")
    advice = "".join(f" {text}" for status, text in _ADVICE.items() if statuses[status])
    if students.norms.is_own and not students.question.levels:
        advice += _WITHOUT_OWN_NORMS
    raise UnreadableError(
        f"{table.title(table.figures[0])} gives no row any figures. Row "
        f"{students.sitting.table.numbers[row]}, for one: {students['note'][row]}{advice}"
    )


def _standing(assessment: Assessment) -> Array:
    """Each row's `Standing`, on the z scale of its own norms."""
    outcomes, cohorts = assessment.outcomes, assessment.outcomes["cohort"]
    placed, errors = outcomes["placed"], outcomes["error"]
    ends = outcomes["least"], outcomes["most"]
    standing = np.column_stack(Standing.of_ranks(*ends, errors * assessment.norms.is_normal))
    for rows in grouped(cohorts):
        if isinstance(test := assessment.sitting.cohorts[cohorts[rows[0]]].test, NormedTest):
            standing[rows] = np.column_stack(test.norms.standing(placed[rows], errors[rows]))
    return standing[assessment.which]
