"""`summarize`: the figures for each class or school, with all that must be withheld already gone.

Each file's groups are made from its own students alone, so that it tells nothing of the rest.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from math import ceil, comb, floor, isnan, nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from prxl.accuracy.group_bands import GroupMean, clear_leads, mean_band, possible_places
from prxl.accuracy.group_shares import sample_share
from prxl.accuracy.standing import Standing
from prxl.accuracy.suppression import Disclosure, Privacy, keeps_total_secret, share_range, withhold
from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.reports.groups.measure import Measure
from prxl.reports.pages import called, in_words
from prxl.reports.result import Part
from prxl.tables.cells import as_text
from prxl.tables.grouping import Cells, Mask, Rows, grouped, marked, numbered
from prxl.tables.headings import is_occasion, is_stage
from prxl.tables.student_ids import parts_sittings, refuse_repeats, sittings
from prxl.tables.table import Table
from prxl.tables.terms import in_order

MAX_GROUPS = 10_000
LEADS_NAMED = 3


class GroupNote(StrEnum):
    """Why a group lacks some figure."""

    SUPPRESSED = "Suppressed: too few students have figures."
    WITHHELD = "Withheld, so that others' figures cannot be worked out from the totals."
    RANGE = "The share is a range, so that others' figures cannot be worked out from the totals."
    CAPPED = "Too many ranks are capped, as a 1 or a 99 is, to place the mean."
    UNDECIDED = "Some ranks are bounds that could be on either side of the cut."
    NEARLY_NONE = "The share is one student or none."
    NEARLY_ALL = "The share is all of the students, or all but one."


@dataclass
class GroupRow:
    """One group, as proportions. A figure that is withheld or unknown is NaN or None.

    `topic` names the subject and the term, if the roster has them. `rank`, `low` and `high` are the
    percentile of the mean score and its band, and `places` the best and worst that it could hold.
    `share` is that reported at or over the cut, or under it with `below`. If only its `bounds` may
    be told, it is NaN. `categories` has the share in each level or the like. `label` is what a
    sentence calls the group, and `file` is the report's file that has its `students`.
    """

    topic: str
    name: str
    size: int | None = None
    rank: float = nan
    low: float = nan
    high: float = nan
    places: tuple[int, int] | None = None
    share: float = nan
    share_low: float = nan
    share_high: float = nan
    notes: tuple[GroupNote, ...] = ()
    file: Path | None = None
    categories: tuple[float, ...] = ()
    label: str = ""
    bounds: tuple[float, float] | None = None
    students: Rows = field(kw_only=True, repr=False, compare=False)

    @property
    def figure(self) -> float:
        """What it is placed by: its rank, or else its share."""
        return sum(self.share_range) / 2 if isnan(self.rank) else self.rank

    @property
    def share_range(self) -> tuple[float, float]:
        """The least and the most that a reader can take its share to be."""
        return self.bounds or (self.share, self.share)

    @property
    def bound(self) -> str:
        """What a page has in place of a share that is only bounded."""
        if not self.bounds:
            return ""
        low, high = floor(round(100 * self.bounds[0], 9)), ceil(round(100 * self.bounds[1], 9))
        if GroupNote.RANGE in self.notes:
            return f"{low}\N{EN DASH}{high}%"
        return f"≤{high}%" if GroupNote.NEARLY_NONE in self.notes else f"≥{low}%"

    @property
    def is_withheld(self) -> bool:
        """Whether it lacks some figure for the sake of another group."""
        return bool({GroupNote.WITHHELD, GroupNote.RANGE} & {*self.notes})

    @property
    def points(self) -> list[float | None]:
        """The rank and its band as a file has them. More decimals could give a size away."""
        return [_rounded(100 * each, 1) for each in (self.rank, self.low, self.high)]

    @property
    def shares(self) -> list[float | None]:
        """The share and its interval as a file has them."""
        return [_rounded(each, 4) for each in (self.share, self.share_low, self.share_high)]


def _rounded(figure: float, decimals: int) -> float | None:
    return None if isnan(figure) else round(figure, decimals)


@dataclass
class GroupTable:
    """One topic's `groups`, and what may be `told` of each. A page shows only the `rows`.

    Those run from the highest down, and the first so many are `placed`. `leads` counts the pairs of
    those that clearly differ, and `widest` has the first few. `unranked` counts the students whose
    mean is kept secret. `sitting` numbers the topic's subject and term.
    """

    title: str = ""
    sitting: int = 0
    groups: list[GroupRow] = field(default_factory=list)
    told: list[Disclosure] = field(default_factory=list)
    rows: Sequence[GroupRow] = ()
    placed: int = 0
    leads: int = 0
    widest: Sequence[tuple[GroupRow, GroupRow]] = ()
    unranked: int = 0

    @property
    def has_unnamed(self) -> bool:
        """Whether some students are in no row, since their group is blank."""
        return not all(row.name for row in self.groups)


def label(table: Table, row: int, columns: Sequence[int]) -> str:
    """What a sentence calls a row's group. Only its column can say what a Y or an F is."""
    cells = ((table.header[at], table.column(at)[row]) for at in columns)
    return ", ".join(called(heading, cell, word=in_words) for heading, cell in cells)


def parting_columns(table: Table, measure: Measure) -> list[int]:
    """The columns whose values each get a table of their own.

    Subjects and terms are kept apart, whether or not they were named. Grades are pooled, since each
    is ranked in its own norms. Any other column that picks the norms also parts the groups. So does
    every column of local norms: ranks in two such groups have nothing to do with each other, and
    each one's add up to a known total, which must not give a small group away.
    """
    compared, parting = table.roles["compare"], []
    if matching := measure.matching:
        keys = list(map(table.find, matching.columns))
        if not matching.is_local:
            # Schools with a cut each, say, may still be compared.
            named = *table.roles["summarize"], *compared
            keys = [
                at
                for at in keys
                if not is_stage(table.telling[at] or table.header[at]) and at not in named
            ]
        parting = [at for at in (*sittings(table), *keys) if at not in table.roles.get("term", ())]
    for at in compared:
        own = table.take(measure.has_figures)
        if is_occasion(table.header[at]) or parts_sittings(own, parting, at):
            parting.append(at)
    return list(dict.fromkeys(parting))


class Grouping(NamedTuple):
    """What all of a report's groups share. `files` has each row's part."""

    table: Table
    measure: Measure
    files: Cells
    parting: list[int]
    level: float
    fewest: int


class Groups:
    """The groups of the columns that some `roles` name, under their `heading`, or its `title`.

    `shown` has every file's rows, and `row_of` each student's place among them, or -1.
    """

    def __init__(self, grouping: Grouping, *roles: str) -> None:
        table, self.measure, files, parting, self.level, self.fewest = grouping
        named = list(dict.fromkeys(at for role in roles for at in table.roles[role]))
        naming = [at for at in named if at not in parting] or named
        self.heading, self._role = ", ".join(table.header[at] for at in naming), roles[-1]
        self.title = ", ".join(in_words(table.header[at]) for at in naming)
        # Local ranks add up to a known total, and so do groups whose students are also compared.
        has_both = table.roles["summarize"] and table.roles["compare"]
        self._knows_mean = self.measure.is_local or bool(has_both)
        cohorts = self.measure.cohorts
        self._cohorts = np.zeros(len(table), np.intp) if cohorts is None else cohorts
        self._tables = self._gathered(table, files, parting, naming)
        self.shown, self.row_of = list[GroupRow](), np.full(len(table), -1)
        for tables in self._tables.values():
            self._count_safely(tables)
            self._add_categories(tables)
            for each in tables:
                self._arrange(each)
                self.shown += each.rows
        for at, row in enumerate(self.shown):
            self.row_of[row.students] = at

    def tables(self, file: Part) -> list[GroupTable]:
        """One file's tables."""
        return self._tables.get(file, [GroupTable()])

    def row(self, student: int) -> GroupRow | None:
        """The group that a student is shown in."""
        return self.shown[at] if (at := self.row_of[student]) >= 0 else None

    def members(self, test: Callable[[GroupRow], bool], students: Rows) -> Mask:
        """Which of some students are in a group that is shown, and that passes a test."""
        return marked(lambda at: at >= 0 and test(self.shown[at]), self.row_of[students])

    def guards(self, file: Part) -> list[int]:
        """A student of each table that may have no gap among all its students.

        A table that is too small or too alike to show is hidden in the file's total by what some
        other table withholds. That other's total, which such a gap would give, must stay unknown.
        """
        tables, guards = self._tables[file], []
        secret = [each for each in tables if keeps_total_secret(each.told)]
        others = [each for each in tables if not keeps_total_secret(each.told)]
        hiding = [(each.sitting, row) for each in others for row in each.rows if row.notes]
        for table in secret if hiding else ():
            _, row = max(hiding, key=lambda own: (own[0] == table.sitting, own[1].is_withheld))
            guards.append(int(row.students[0]))
        return guards

    def allows(self, file: Part, lines: Rows) -> bool:
        """Whether a page may also count a file's results by cohort, given each cohort's line."""
        tables, share, categories = self.tables(file), self.measure.share, self.measure.categories
        for table in tables:
            hides = (row.notes or (categories and not row.categories) for row in table.rows)
            if table.has_unnamed or not table.rows or any(hides):
                return False
        topics, groups, rows = _members(tables)
        answers = [share.codes[rows]] if share else []
        answers += [categories.codes[rows]] if categories else []
        privacy = Privacy(topics, *answers, fewest=self.fewest)
        return privacy.allows_both(groups, lines[self._cohorts[rows]])

    def hides_a_mean(self, file: Part) -> bool:
        """Whether the whole file's mean, less those that are shown, would be a few students'."""
        return 0 < max(table.unranked for table in self.tables(file)) < self.fewest

    def _gathered(
        self, table: Table, files: Cells, parting: list[int], naming: list[int]
    ) -> dict[Part, list[GroupTable]]:
        """Each file's tables, as yet with no figures. A blank has no name."""
        has_figures = np.flatnonzero(self.measure.has_figures)
        table = table.take(has_figures)
        files, topics, names = files[has_figures], table.keys(parting), table.keys(naming)
        is_named = np.logical_and.reduce([key != "" for key in names])
        keys = [*topics, *(np.where(is_named, key, "") for key in names)]
        groups = grouped(files, *keys)
        if len(groups) > MAX_GROUPS:
            raise OutOfRangeError(
                f"{option(self._role)} finds {len(groups):,} groups, and the limit is "
                f"{MAX_GROUPS:,}: name a column with fewer different values."
            )
        cohorts = self._cohorts[has_figures][is_named]
        pairs = numbered(cohorts, *(key[is_named] for key in names))[1]
        if self.measure.is_local and 0 < len(pairs) == len(set(cohorts[pairs])):
            raise UnreadableError(
                f"Students are ranked within {self.measure.matching}, so every {self.heading} "
                f"would be at the 50th percentile: give {option(self._role)} smaller groups, such "
                f"as classes, or rank more widely with {option('local_norms')}."
            )
        # A student who counted twice would narrow the band, and could lift a group over 10.
        refuse_repeats(
            table.take(is_named),
            *(key[is_named] for key in (files, *keys)),
            harm="they would count twice in one group",
            cure="" if table.roles["by"] else f", or part them with {option('by')}",
        )

        def shown(row: int, at: int) -> str:
            return " ".join(as_text(table.column(at)[row]).split())

        topic_of, firsts = table.numbered_by(parting)
        sitting_of = table.numbered_by(sittings(table))[0]
        found = defaultdict[Part, dict[int, GroupTable]](dict)
        for rows in sorted(groups, key=lambda rows: in_order(tuple(key[rows[0]] for key in keys))):
            row, first = rows[0], firsts[topic_of[rows[0]]]
            own = found[files[row]]
            if first not in own:
                own[first] = GroupTable(label(table, first, parting), sitting_of[row])
            topic = (f"{table.header[at]}: {shown(first, at) or 'blank'}" for at in parting)
            name = ", ".join(shown(row, at) for at in naming) if is_named[row] else ""
            group = GroupRow(
                ", ".join(topic), name, label=label(table, row, naming), students=has_figures[rows]
            )
            own[first].groups.append(group)
        return {file: list(own.values()) for file, own in found.items()}

    def _count_safely(self, tables: list[GroupTable]) -> None:
        """Protect one file's tables singly, then by subject and term, and then all together."""
        by_sitting, every = defaultdict[int, list[Disclosure]](list), []
        for table in tables:
            table.told = list(map(self._disclosure, table.groups))
            withhold(table.told)
            by_sitting[table.sitting] += table.told
            every += table.told
        for some in [*by_sitting.values(), every]:
            withhold(some)
        # If one table's total is a secret, a range must not show another's.
        has_secret = any(keeps_total_secret(table.told) for table in tables)
        for table in tables:
            for row, told in zip(table.groups, table.told, strict=True):
                note = self._count(row, told, every if has_secret else table.told)
                row.notes = (note,) if note else ()

    def _disclosure(self, group: GroupRow) -> Disclosure:
        share, size = self.measure.share, len(group.students)
        count = int(np.nansum(share.sides[group.students])) if share else None
        hides = self._is_undecided(group)
        return Disclosure(size, count, bool(group.name), hides_share=hides, fewest=self.fewest)

    def _is_undecided(self, group: GroupRow) -> bool:
        share = self.measure.share
        return bool(share and np.isnan(share.sides[group.students]).any())

    def _count(self, row: GroupRow, told: Disclosure, pool: list[Disclosure]) -> GroupNote | None:
        """Add the size and the share, as far as a `pool`'s totals allow, and say why not."""
        if told.is_suppressed:
            return GroupNote.SUPPRESSED
        row.size = None if told.hides_size else told.size
        if not self.measure.share:
            return GroupNote.WITHHELD if told.hides_size else None
        if self._is_undecided(row):
            return GroupNote.WITHHELD if told.hides_size else GroupNote.UNDECIDED
        fewest, most = told.counts_possible
        known = fewest / told.size, most / told.size, told.size
        if not (found := share_range(told, pool) if told.hides_share else known):
            return GroupNote.WITHHELD
        least, greatest, size = found
        ends = sample_share(np.round([least * size, greatest * size]), size, self.level)
        row.share_low, row.share_high = np.take(ends.low, 0).item(), np.take(ends.high, 1).item()
        if fewest == most:
            row.share = least
            return None
        row.bounds = least, greatest
        if told.hides_share:
            return GroupNote.RANGE
        return GroupNote.NEARLY_ALL if fewest else GroupNote.NEARLY_NONE

    def _add_categories(self, tables: list[GroupTable]) -> None:
        """Add the share in each category, as far as it may be told."""
        if not self.measure.categories:
            return
        codes, names = self.measure.categories
        topics, groups, students = _members(tables)
        rows = [row for table in tables for row in table.groups]
        hidden = {at for at, row in enumerate(rows) if row.notes}
        privacy = Privacy(topics, codes[students], fewest=self.fewest)
        hidden |= privacy.to_pool(grouped(groups), hidden=hidden)
        for row in (row for at, row in enumerate(rows) if at not in hidden):
            counts = np.bincount(codes[row.students] + 1, minlength=len(names) + 1)
            row.categories = tuple((counts[1:] / counts.sum()).tolist())

    def _arrange(self, table: GroupTable) -> None:
        """List the groups that can be placed, then those that are capped, and then the hidden."""
        placed, capped, hidden = [], [], []
        for row, told in zip(table.groups, table.told, strict=True):
            if self._hides_place(row, told):
                hidden += [row] if told.is_named else []
                table.unranked += told.size
            elif mean := self._mean(row):
                placed.append((row, *mean))
            else:
                row.notes = GroupNote.CAPPED, *row.notes
                capped.append(row)
        hidden.sort(key=lambda row: GroupNote.SUPPRESSED in row.notes)
        # Where every group is too small, their names may well be children's.
        if not all(told.is_suppressed for told in table.told):
            table.rows = [*self._place(table, placed, len(capped)), *capped, *hidden]

    def _hides_place(self, row: GroupRow, told: Disclosure) -> bool:
        if self.measure.standing is None:
            return isnan(row.figure)
        return told.is_suppressed or (self._knows_mean and told.hides_size)

    def _mean(self, row: GroupRow) -> tuple[GroupMean, float] | None:
        """The group's mean and its typical SEM, unless too many ranks are capped."""
        if self.measure.standing is None:
            # Only what is shown may place it. A size that is withheld counts as a round number.
            size = row.size or len(row.students) // self.fewest * self.fewest
            return GroupMean.of_share(*row.share_range, size), 0.0
        standing = Standing(*self.measure.standing[row.students].T)
        with suppress(OutOfRangeError):
            return GroupMean.of(standing.low, standing.high), standing.typical_error
        return None

    def _place(
        self, table: GroupTable, groups: list[tuple[GroupRow, GroupMean, float]], unplaced: int
    ) -> list[GroupRow]:
        """Rank some groups, from the highest down. Any of the `unplaced` could be above each."""
        if not groups:
            return []
        has_rank = self.measure.standing is not None
        groups.sort(key=lambda group: -(group[1].z if has_rank else group[0].figure))
        rows, means, sems = ([*column] for column in zip(*groups, strict=True))
        leads = clear_leads(means, sems, self.level, comb(len(groups), 2))
        for (row, mean, sem), (best, worst) in zip(groups, possible_places(leads), strict=True):
            if has_rank:
                row.rank, row.low, row.high = map(float, mean_band(mean, sem, self.level))
            if len(groups) + unplaced > 1:
                row.places = best, worst + unplaced
        lowest = (np.flatnonzero(own)[-LEADS_NAMED:] for own in leads)
        pairs = [(row, rows[at]) for row, own in zip(rows, lowest, strict=True) for at in own]
        table.widest = sorted(pairs, key=lambda pair: pair[1].figure - pair[0].figure)[:LEADS_NAMED]
        table.placed, table.leads = len(rows), int(leads.sum())
        return rows


def _members(tables: list[GroupTable]) -> tuple[Rows, Rows, Rows]:
    """For each student of some tables: the table, the group and the row of the roster."""
    topics = [at for at, table in enumerate(tables) for _ in table.groups]
    members = [group.students for table in tables for group in table.groups]
    sizes = list(map(len, members))
    return np.repeat(topics, sizes), np.repeat(range(len(sizes)), sizes), np.concatenate(members)
