"""`selection_report`: from students' results on several tests to who meets a rule, and truly."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import compress, filterfalse

import numpy as np
import pandas as pd

from prxl.core.prose import and_list, count_lines
from prxl.decisions.selection import Alternative, AsReported, Selection, TrueStanding
from prxl.output import document as doc
from prxl.output.style import CHANCE_FORMAT
from prxl.reports.groups.measure import Measure, Share
from prxl.reports.groups.result import GroupedResult, group_roles
from prxl.reports.jobs import job, sources_in
from prxl.reports.lists import copied, csv_style, figures, identifying, shortlist
from prxl.reports.options import group_option, level_option
from prxl.reports.pages import picking_remarks
from prxl.reports.result import Part, labels_at
from prxl.reports.selection import pages
from prxl.reports.selection.candidates import Candidates, read_files
from prxl.reports.selection.options import Criteria, SelectionOptions
from prxl.tables.accounts import account_lines
from prxl.tables.cells import Cell, Marks, Row, as_text, is_blank, name_key, value_key
from prxl.tables.grouping import Cells, Rows, grouped, mapped, numbered
from prxl.tables.table import Table, short_name

_UNSCORED = "Students with no score at all, and so no chance"


class SelectionReport(GroupedResult[SelectionOptions]):
    """The `students`, and their counts.

    reported: The students by whether they meet the rule as reported.
    calls: The students by whether they truly meet it.
    expected: How many are admitted as reported, and the wrong admissions and misses to expect.
    undecided_qualified: How many of those with an incomplete record are expected to qualify.
    finding: The result, in a few sentences that name nobody.
    remarks: Counts of the rows and results that were set aside.
    """

    def __init__(
        self, asked: SelectionOptions, candidates: Candidates, selection: Selection
    ) -> None:
        who, table = _copied(candidates), candidates.tables[0]
        super().__init__(asked, _table_of(who, candidates, asked), candidates.tables)
        self._selection, self._candidates = selection, candidates
        self.accounts = candidates.accounts
        added = list(_answers(candidates, selection))
        self.listed = doc.LongList("Students", who, added, range(len(who)), 1, csv_style(table))
        if len(candidates.tables) == 1:
            self.labels = labels_at(table, table.numbers.searchsorted(candidates.numbers))
        reported, calls = Counter(selection.reported), Counter(selection.calls)
        self.reported = {met: reported[met] for met in AsReported}
        self.calls = {call: calls[call] for call in TrueStanding}
        self.expected, self.finding = selection.expected, pages.finding(selection)
        self.undecided_qualified = selection.undecided_qualified
        notes = candidates.remarks + Counter({_UNSCORED: calls[None]})
        self._notes = sum((test.remarks() for test in candidates.ranks), notes)
        self.remarks = dict(sum((Counter(file.counts) for file in self.accounts), self._notes))
        self.gather()

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """AND, OR and the mean at the same intake, among students with every score."""
        return self._selection.alternatives()

    def measure(self) -> Measure:
        sides = (self._selection.reported == AsReported.YES).astype(float)
        share = Share(sides, "Share selected", "who meet the rule as reported")
        return Measure(self._selection.calls.astype(bool), share)

    def numbers_of(self, rows: Rows) -> list[Rows]:
        files = zip(self._candidates.tables, self._candidates.owners, strict=True)
        return [table.numbers[np.isin(owners, rows)] for table, owners in files]

    def pages(self, part: Part, rows: Rows) -> Iterator[doc.Page]:
        asked, selection = self.asked, self._selection.take(rows)
        source = self.subtitle(part, and_list(list(map(short_name, sources_in(asked.rosters)))))
        # These are about every school's students.
        alternatives, remarks = ([], {}) if part else (self.alternatives, self.remarks)
        yield pages.summary_page(selection, source, alternatives, remarks, asked.fewest)
        yield from self.group_pages(part, source)
        yield self.method_page(part, pages.method(selection))

    def shortlists(self, rows: Rows, listed: doc.LongList) -> Iterator[doc.LongList]:
        selection = self._selection.take(rows)
        who = [listed.own[at] for at in identifying(self.table) if not listed.own[at].is_hidden]
        is_likely = np.isin(selection.calls, [TrueStanding.QUALIFIES, TrueStanding.CLOSE])
        is_listed = is_likely | (selection.reported == AsReported.YES)
        yield shortlist(pages.LIST, who, listed.added[:-1], is_listed, selection.chances)

    def lines(self) -> Iterator[str]:
        yield from (*self.wrote(), self.finding, pages.leaning_of(self._selection))
        yield from picking_remarks({"": self._selection.basis})
        yield " ".join(count_lines({call.value: count for call, count in self.calls.items()}))
        yield from account_lines(self.accounts) + self._candidates.two_names
        yield from self.group_lines()
        yield from count_lines(self._notes) + self.hidden_remark("named")
        yield f"Options: {self.options}"


@job(SelectionOptions)
def selection_report(asked: SelectionOptions) -> SelectionReport:
    """Say who meets a rule over several tests, and each student's chance of truly meeting it.

    An option of several words is a list of tuples, as in test=[("Ability", 0.95, 95), ...]. Among
    several files, a condition in `where` applies to those that have its column. One on the school,
    grade, class or teacher leaves the other students out of every file.
    """
    group, level = group_option(asked.group, asked.unit), level_option(asked.level)
    criteria = Criteria(asked)
    candidates = Candidates(read_files(asked, criteria.sources), criteria.names)
    ranks = candidates.ranges
    selection = Selection.of(criteria.rule(ranks.rank), ranks, group, level)
    return SelectionReport(asked, candidates, selection)


def _table_of(
    columns: list[doc.ListColumn], candidates: Candidates, asked: SelectionOptions
) -> Table:
    """The columns that say who each student is, as one table with a row for each."""
    first, cells = candidates.tables[0], np.column_stack([column.cells for column in columns])
    header: Row = first.header_row[0], [column.name for column in columns]
    frame = pd.DataFrame(cells, pd.Index(candidates.numbers), dtype=object)
    table = Table(first.name, header, frame, {}, [], first.reading, first.separator, Marks(), None)
    roles = {role: list(map(table.find, names)) for role, names in group_roles(asked).items()}
    return replace(table, roles=roles | {"id": list(range(len(first.roles["id"])))})


def _copied(candidates: Candidates) -> list[doc.ListColumn]:
    """Who each student is. A heading that several files have is one column."""
    sources: dict[int | str, list[tuple[Table, int, Rows]]] = {}
    for file, owners in zip(candidates.files, candidates.owners, strict=True):
        # IDs go by their order, since the files may head them differently.
        ids, header = file.table.roles["id"], file.table.header
        for order, at in enumerate((*ids, *file.shown)):
            key = order if order < len(ids) else name_key(header[at])
            sources.setdefault(key, []).append((file.table, at, owners))
    has_ids = candidates.tables[0].roles["id"]
    columns = [] if has_ids else [figures("Row", candidates.numbers, 9, "0")]
    for parts in sources.values():
        cells = np.concatenate([table.column(at) for table, at, _ in parts])
        students = np.concatenate([owners for _, _, owners in parts])
        table, at, _ = parts[0]
        columns.append(
            copied(table, at, _by_student(cells, students, candidates.size), is_text=True)
        )
    return columns


def _by_student(cells: Cells, students: Rows, size: int) -> Cells:
    """Where a student's rows differ, all are shown: two names may be two children with one ID."""
    firsts, found = numbered(students, cells)[1], np.full(size, None)
    cells, students = cells[firsts], students[firsts]
    found[students] = cells
    differing = np.flatnonzero(np.bincount(students)[students] > 1)
    for rows in (differing[places] for places in grouped(students[differing])):
        different: dict[str, Cell] = {}
        for cell in filterfalse(is_blank, cells[rows]):
            different.setdefault(value_key(cell), cell)
        shown = list(different.values()) or [None]
        found[students[rows[0]]] = "; ".join(map(as_text, shown)) if shown[1:] else shown[0]
    return found


def _answers(candidates: Candidates, selection: Selection) -> Iterator[doc.ListColumn]:
    """Each student's percentiles, and the answers."""
    names = selection.rule.battery.names
    for test, (name, ranks) in enumerate(zip(names, candidates.ranks, strict=True)):
        sources = ((file.table, file.found.get(test)) for file in candidates.files)
        is_hidden = any(found and table.is_hidden(found.position) for table, found in sources)
        width = min(max(len(name) + 4, 10), 20)
        yield doc.ListColumn(name, ranks.shown(), width, "General", is_hidden)
    yield doc.ListColumn("Meets the rule", mapped(str, selection.reported), 12)
    yield figures("Chance of truly meeting it", selection.chances.round(4), 17, CHANCE_FORMAT)
    calls = mapped(lambda call: call and str(call), selection.calls)
    yield doc.ListColumn("Call", calls, 17, highlighted=(TrueStanding.CLOSE,))
    is_missing = np.isnan(selection.ranks.rank)
    absent = mapped(lambda *lacks: ", ".join(compress(names, lacks)), *is_missing.T)
    yield doc.ListColumn("No score on", absent, 18, most_width=30)
