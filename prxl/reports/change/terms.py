"""One term's results: where each row's score and rank stand, or why that is unknown."""

from collections import Counter

import numpy as np

from prxl.accuracy.change import PLAIN_LUCK, luck_in, norms_prior
from prxl.accuracy.norm_table import NormTable
from prxl.accuracy.normed_test import NormedTest
from prxl.accuracy.picking import Basis, mean_of, roster_prior
from prxl.accuracy.ranked_test import within
from prxl.accuracy.standing import Standing
from prxl.core.arrays import Array
from prxl.core.domains import PROPORTION
from prxl.core.errors import UnreadableError, option
from prxl.core.prose import first_few
from prxl.reports.change.options import ChangeOptions
from prxl.reports.cohorts import Cohort, Matching
from prxl.reports.norms import Norms
from prxl.tables.cells import as_text, held_in, quoted, value_key
from prxl.tables.grouping import Cells, Mask, Rows, mapped, numbered
from prxl.tables.reading import several, several_names
from prxl.tables.scores import Scores, Status
from prxl.tables.table import Table
from prxl.tables.terms import listed_as

_NO_SEM, _NO_REL = "No usable SEM", "No usable reliability"


def read_norms(asked: ChangeOptions) -> list[Norms]:
    """Each term's norms. One term's are never taken for both unless the user says so."""
    terms, found = asked.for_each_term(), []
    named = several(asked.norms_term) or [asked.term, asked.first, asked.second]
    column, *values = map(as_text, named)
    for own, value in zip(terms, values, strict=True):
        fixed = {column: value_key(value)} if column else {}
        matching = Matching(several_names(asked.match), (), fixed)
        norms = Norms(own, matching, rel_domain=PROPORTION)
        if norms.tables:
            norms.matching.refuse_unused(norms.tables, norms.tables[0].scores.source)
        for table in norms.tables:
            listed = held_in(table.groups.get(column, ()))
            if column in table.groups and listed_as(value_key(value), listed) not in listed:
                raise UnreadableError(
                    f"{table.scores.source} has no rows whose {column} is {value!r}: name its "
                    f"column and the two terms with {option('norms_term')}."
                )
        found.append(norms)
    has_second = asked.given.keys() & {"norms_2", "norms_sheet_2"}
    if (first := found[0].published) and not has_second and column not in first.groups:
        raise UnreadableError(
            f"{first.scores.source} does not say which term it is for: name its column of terms "
            f"with {option('norms_term')}, or the second term's table with {option('norms_2')}. If "
            "both terms have the same norms, name it twice."
        )
    return found


def rows_of_terms(table: Table, asked: ChangeOptions) -> tuple[Table, list[Rows]]:
    """The table without any other terms, and each term's rows of it."""
    if asked.term is None:
        return table, [np.arange(len(table))] * 2
    (keys,) = table.keys(table.roles["term"])
    keys = mapped(lambda key: key.rstrip("."), keys)
    sides = [keys == value_key(value).rstrip(".") for value in (asked.first, asked.second)]
    for keyword, side in zip(("first", "second"), sides, strict=True):
        if not side.any():
            cells = dict.fromkeys(table.column(table.roles["term"][0]))
            seen = first_few([quoted(cell) for cell in cells if as_text(cell)])
            chosen = f" that {option('where')} leaves" if table.reading.where else ""
            raise UnreadableError(
                f"{table.name} has no row{chosen} for {option(keyword, asked.given[keyword])}: "
                f"{asked.term!r} holds {seen or 'nothing'}."
            )
    is_either = sides[0] | sides[1]
    rows = [np.flatnonzero(side[is_either]) for side in sides]
    return table.without(~is_either, "Rows of other terms"), rows


class Term:
    """The figures on a term's `rows` of a table. `value` marks those rows, if it has its own.

    `gaps` say, for "score" and "rank", why a row cannot answer that question, or are empty.
    `lacking` counts the rows that have no norms, by cohort and reason. `medians` has, by each
    cohort's key, the range of scores within half an SEM of its norms' median.
    """

    def __init__(self, table: Table, is_unsure: Mask, rows: Rows, norms: Norms, value: str) -> None:
        self.rows, self.norms, self.value = rows, norms, value
        name = value or norms.score or ""
        self.sitting = sitting = norms.sitting(table.take(rows), is_unsure[rows], name)
        scores = sitting.scores.without(sitting.ranks.status == Status.ZERO, Status.ZERO)
        self.has_result = scores.is_known | sitting.ranks.is_known
        self.scores, self.sems = scores.value.copy(), sitting.sems.value
        self.table_ranks = np.full(len(rows), np.nan)
        self.rank = Standing(*np.full((3, len(rows)), np.nan))
        rank_gaps = _gaps(sitting.ranks) if norms.percentile else np.full(len(rows), "", object)
        self.gaps = {"score": _gaps(scores), "rank": rank_gaps}
        self.lacking: Counter[tuple[str, str]] = Counter()
        self.medians: dict[tuple[str, ...], tuple[float, float]] = {}
        for cohort in sitting.cohorts if norms.score else ():
            self._take(cohort, cohort.rows[scores.is_known[cohort.rows]])
        if norms.rel is not None:
            self.gaps["rank"][~sitting.rels.is_known & sitting.ranks.is_known] = _NO_REL
            self.rank = Standing.of_ranks(sitting.ranks.low, sitting.ranks.high, sitting.errors)
        else:
            self.gaps["rank"] = np.where(self.gaps["score"] != "", *self.gaps.values())

    def standing(self, question: str) -> Standing:
        """Where each row stands. A score is never capped."""
        return self.rank if question == "rank" else Standing(self.scores, self.scores, self.sems)

    def luck(self) -> tuple[dict[str, Array], dict[str, Basis | None]]:
        """Each question's `luck_in`, and the basis of each cohort that has norms to show it."""
        group = self.norms.group
        luck = {question: np.tile(PLAIN_LUCK[:, None], len(self.rows)) for question in self.gaps}
        bases: dict[str, Basis | None] = {}
        for cohort in self.sitting.cohorts:
            rows = cohort.rows[~np.isnan(self.rank.at(cohort.rows)).any(axis=0)]
            if not rows.size:
                continue
            which, firsts = numbered(*self.rank.at(rows))
            results = self.rank.at(rows[firsts])
            own, bases[cohort.name] = None, None
            if group == "auto":
                own, bases[cohort.name] = roster_prior(results, np.bincount(which).astype(float))
            prior = own or norms_prior(results, mean_of(group))
            uncapped = Standing(results.points, results.points, results.error)
            luck["rank"][:, rows] = luck_in(results, prior)[:, which]
            luck["score"][:, rows] = luck_in(uncapped, prior)[:, which]
        return luck, bases

    def _take(self, cohort: Cohort, at: Rows) -> None:
        """`at` has those of the cohort's rows that have a score."""
        norms = cohort.test.norms if isinstance(cohort.test, NormedTest) else None
        if norms is None:
            self.sitting.refuse_tiny_sems(cohort)
        elif self.norms.published:
            outside = at[~norms.covers(self.scores[at])]
            self.scores[outside], self.gaps["score"][outside] = np.nan, Status.OUTSIDE
            at = np.setdiff1d(at, outside)
        self.gaps["score"][at[np.isnan(self.sems[at])]] = _NO_SEM
        usable, ranked = at[~np.isnan(self.sems[at])], at[self.sitting.ranks.is_known[at]]
        if not usable.size:
            return
        if norms:
            self._place(norms, usable if self.norms.published else ranked)
            median, slack = norms.curve.score_at(np.zeros(1))[0], np.median(self.sems[usable]) / 2
            self.medians[cohort.key] = float(median - slack), float(median + slack)
        elif self.norms.published:
            self.gaps["rank"][usable] = Status.NO_TABLE
            self.lacking[cohort.name, "No table matches."] = usable.size
        elif cohort.fault and ranked.size:
            self.gaps["rank"][ranked] = Status.NO_NORMS
            self.lacking[cohort.name, cohort.fault] = ranked.size

    def _place(self, norms: NormTable, at: Rows) -> None:
        scores, ranks = self.sitting.placed[at], self.sitting.ranks[at]
        standing = norms.standing(scores, self.sems[at])
        if self.norms.published:
            is_listed = within(scores, *norms.scores[[0, -1]])
            self.table_ranks[at] = np.where(is_listed, norms.published_rank(scores), np.nan)
        else:
            self.gaps["rank"][at[np.isnan(scores)]] = Status.MISFIT
            # Each rank stands as reported, caps and all. The table only turns an SEM into ranks.
            standing = Standing.of_ranks(ranks.low, ranks.high, standing.error)
        for whole, part in zip(self.rank, standing, strict=True):
            whole[at] = part


def _gaps(scores: Scores) -> Cells:
    return np.where(scores.is_known, "", scores.status)
