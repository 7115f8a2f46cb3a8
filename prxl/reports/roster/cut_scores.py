"""`cut_score`: the levels, the score at which each starts, and whether they suit a roster."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from prxl.accuracy.levels import MOST_CUTS
from prxl.core.arrays import Array
from prxl.core.domains import FINITE
from prxl.core.errors import OutOfRangeError, UnreadableError, concerning, option
from prxl.core.prose import and_list
from prxl.core.typed import is_figure, parse
from prxl.reports.cohorts import Matching, Setting, described
from prxl.reports.jobs import sources_in
from prxl.reports.norms import Sitting
from prxl.reports.options import ReadingOptions
from prxl.tables.cells import as_text, name_key, value_key
from prxl.tables.cut_tables import keys_for, level_name, read_cut_table
from prxl.tables.grouping import Rows, parted
from prxl.tables.headings import group_kind, is_descriptor, is_occasion, is_stage, needs_own_table
from prxl.tables.mixed_tests import refuse_mixed, refuse_unlike
from prxl.tables.norm_files import KeyedValues
from prxl.tables.scores import Parsed, Scores, Status
from prxl.tables.student_ids import sittings
from prxl.tables.table import Table, is_table, short_name

_OPTION = option("cut_score")
# The names of levels that are numbered, such as "Level 1 (Low)" and "Level 2".
_FIRST, _SECOND = re.compile(r"\D*1(?!\d).*"), re.compile(r"(\D*)2")
# A lowest level that is so many times as wide as the next runs to the foot of the scale.
_WIDER = 2.5
# The share of a file's own levels that may be out of line, as after a rescoring.
_MOST_SLIPS = 0.01


@dataclass(frozen=True)
class CutScores:
    """Where some levels start, each under its name, which may be empty.

    `chosen` is what the user called the one cut that the calls, the list and the groups go by.
    `table` names any that they came from, and `headings` its columns of scores.
    Once they are `settled`, the starts rise, and any level that has none is only named `lowest`.
    """

    starts: list[tuple[str, Setting]]
    chosen: Any
    has_ranges: bool = False
    table: str = ""
    headings: Sequence[str] = ()
    lowest: str = ""

    @classmethod
    def of(cls, asked: ReadingOptions, in_tables: list[str]) -> "CutScores":
        """Read the options, and any table that they name."""
        given, chosen = asked.given["cut_score"], asked.given.get("cut")
        if isinstance(given, Mapping):
            return cls([(as_text(name), _setting(each)) for name, each in given.items()], chosen)
        uses = given.tolist() if isinstance(given, np.ndarray | pd.Series) else sources_in(given)
        if len(uses) > 1 or not is_table(uses[0]):
            return cls(list(map(_named, uses)), chosen)
        with concerning("cut_score"):
            table = read_cut_table(asked.beside("cut_score", uses[0]), in_tables)
        return cls([*table.starts], chosen, table.has_ranges, short_name(uses[0]), table.headings)

    @property
    def columns(self) -> list[str]:
        """The roster's columns that hold cut scores."""
        return [start for _, start in self.starts if isinstance(start, str)]

    def settled(self, matching: Matching, sitting: Sitting) -> tuple["CutScores", list[Scores]]:
        """These in order, for one roster, and each row's own."""
        read = partial(Parsed.numbers, domain=FINITE)
        values = [matching.values(s, sitting.table, sitting.cohorts, read) for _, s in self.starts]
        middles = [
            -inf if _has_no_start(start) else pd.Series(each.value).median()
            for (_, start), each in zip(self.starts, values, strict=True)
        ]
        self._refuse_groups_as_levels(sitting.table)
        # A table may have levels that only other subjects or grades use.
        is_listed = np.array([each.status != Status.NO_TABLE for each in values])
        order = np.argsort(middles, stable=True).tolist()
        order = [at for at in order if is_listed[at].any() or middles[at] == -inf] or order
        name, start = self.starts[order[0]]
        # A level that starts at the foot of the scale has no cut under it. Its name, its range or
        # its width suggests that, and then it is so if no student scored under it.
        gaps = [upper - lower for lower, upper in pairwise(middles[at] for at in order)]
        is_wide = len(gaps) > 1 and gaps[0] > _WIDER * gaps[1]
        may_be_foot = self.has_ranges or _FIRST.fullmatch(name) or (self.table and is_wide)
        is_foot = may_be_foot and not (sitting.scores.value < values[order[0]].value).any()
        lowest = ""
        if len(order) > 1 and (_has_no_start(start) or is_foot):
            order, lowest = order[1:], name
        cuts = replace(self, starts=[self.starts[at] for at in order], lowest=lowest)
        if len(order) > MOST_CUTS:
            raise OutOfRangeError(f"{_OPTION} has {len(order)} cuts, and the limit is {MOST_CUTS}.")
        for at, row in np.argwhere(is_listed[order].any(axis=0) & ~is_listed[order])[:1]:
            whose = next(each.name for each in sitting.cohorts if row in each.rows)
            raise UnreadableError(
                f"{self.table} has no {cuts.names[at + 1]} for {whose}: fill it in. If the levels "
                f"differ by subject or grade, run each alone, with {option('where')}."
            )
        if len(set(middles)) < len(middles) or len(set(cuts.names)) <= len(order):
            raise UnreadableError(f"{_OPTION} has a level twice: give each its own name and score.")
        return cuts, [values[at] for at in order]

    def _refuse_groups_as_levels(self, roster: Table) -> None:
        start = self.starts[0][1]
        keys = start.keys if isinstance(start, KeyedValues) else ()
        headings = {key: name for name in self.headings for key in keys_for(value_key(name))}
        for at, kind in enumerate(map(group_kind, roster.telling)):
            if kind in ("grade", "subject") and kind not in map(group_kind, keys):
                for key in sorted(headings.keys() & set(roster.keys([at])[0]))[:1]:
                    raise UnreadableError(
                        f"{self.table} has a column for the {kind} {headings[key]!r}: give it a "
                        f"row for each {kind}, and a column for each level."
                    )

    @property
    def has_levels(self) -> bool:
        """Whether there is more to say than which side of one nameless cut a student is on."""
        return len(self.starts) > 1 or bool(self.starts[0][0])

    @cached_property
    def names(self) -> list[str]:
        """Every level's, from the lowest."""
        if not self.has_levels:
            return ["Under the cut", "At or over the cut"]
        names = [name or f"Level {at}" for at, (name, _) in enumerate(self.starts, 2)]
        second = _SECOND.fullmatch(names[0])
        return [self.lowest or (f"{second[1]}1" if second else f"Below {names[0]}"), *names]

    @cached_property
    def main(self) -> int:
        """The place of the chosen cut. The default is the middle one, as proficiency mostly is."""
        if self.chosen is None:
            return (len(self.starts) - 1) // 2
        for at, (name, (_, start)) in enumerate(zip(self.names[1:], self.starts, strict=True)):
            own = [name, as_text(start)] if isinstance(start, float) else [name]
            if name_key(as_text(self.chosen)) in map(name_key, own):
                return at
        choices = f", or give one of {and_list(self.names[1:])}" if self.starts[1:] else ""
        raise UnreadableError(
            f"Beside {_OPTION}, {option('cut')} only names the level that the calls go by: leave "
            f"it out{choices}."
        )

    @property
    def main_name(self) -> str:
        """The level that the chosen cut starts."""
        return self.names[self.main + 1]

    @property
    def the_cut(self) -> str:
        """Such as "the cut for Proficient (2430)", "the cut (2430)", or "their cut"."""
        start = self.starts[self.main][1]
        name = f" for {self.main_name}" if self.has_levels else ""
        if isinstance(start, float):
            return f"the cut{name} ({as_text(start)})"
        return f"the cut{name}" if name else "their cut"

    def about(self) -> str:
        """Where they come from."""
        if len(self.starts) > 1 and self.table:
            return f"The cut scores come from {self.table}."
        return " ".join(
            f"The cut score{f' for {name}' if self.has_levels else ''} {described(start)}."
            for name, (_, start) in zip(self.names[1:], self.starts, strict=True)
        )


def parting_columns(matching: Matching, sitting: Sitting, cuts: CutScores) -> list[int]:
    """The unmatched columns that part one test's takers from another's.

    Several grades or subjects are refused, unless each row has cuts of its own.
    """
    table, scores = sitting.table, sitting.scores.value
    grades = (
        at for at, name in enumerate(table.telling) if is_stage(name) and needs_own_table(name)
    )
    unmatched = matching.unmatched(table)
    parting = [at for at in (*sittings(table), *grades) if at in unmatched]
    groups = [each.rows[~np.isnan(scores[each.rows])] for each in sitting.cohorts]
    harm = f"but they would be taken for one test: add that column to {option('match')}"
    if not cuts.columns:
        tests = (at for at in parting if at in table.spare and not is_occasion(table.telling[at]))
        refuse_mixed(table, tests, groups, harm)
    keys = table.keys(parting)
    refuse_unlike(table, scores, (part for rows in groups for part in parted(rows, *keys)), harm)
    return parting


def refuse_other_levels(sitting: Sitting, cuts: Array, tests: Rows) -> None:
    """Refuse cuts that belie the roster's own column of as many levels, as last year's would."""
    table, scores = sitting.table, sitting.scores.value
    ours = pd.DataFrame({"test": tests, "score": scores, "ours": (scores[:, None] >= cuts).sum(1)})
    for at in (at for at in table.spare if is_descriptor(table.telling[at])):
        rows = ours.assign(own=table.keys([at])[0])[~np.isnan(scores + cuts.sum(axis=1))]
        rows = rows[rows["own"] != ""]
        spans = rows.groupby(["test", "own"])["score"].agg(["min", "max"]).sort_values("min")
        # The levels of another subject, or of one strand, do not follow from these scores.
        follows = not (spans["min"] <= spans.groupby("test")["max"].shift()).any()
        if not (follows and rows["own"].nunique() == cuts.shape[1] + 1 > 2):
            continue
        usual = rows.groupby(["test", "own"])["ours"].transform("median")
        strays = rows.index[rows["ours"] != usual]
        if len(strays) > _MOST_SLIPS * len(rows):
            row = strays[0]
            raise OutOfRangeError(
                f"{table.place(table.numbers[row], at)} gives the score {scores[row]:g} the level "
                f"{as_text(table.column(at)[row])}, but {_OPTION} parts the levels elsewhere: at "
                f"{', '.join(f'{cut:g}' for cut in cuts[row])}. Check their grade and year. If "
                f"they are meant to differ, add {option('ignore', table.header[at])}."
            )


def _has_no_start(start: Setting) -> bool:
    return isinstance(start, KeyedValues) and set(start.values.values()) <= {-inf}


def _named(use: Any) -> tuple[str, Setting]:
    name, _, value = use.rpartition("=") if isinstance(use, str) else ("", "", use)
    start = _setting(value)
    return name.strip(" >") or (level_name(start) if isinstance(start, str) else ""), start


def _setting(value: Any) -> Setting:
    if is_table(value):
        raise UnreadableError(
            f"{_OPTION} takes numbers and columns, or else one table that names its own levels."
        )
    typed = parse(text := as_text(value).strip())
    if typed and not typed.unit and not typed.bound:
        return FINITE.checked(_OPTION, typed.number)
    if not text or is_figure(text):
        raise UnreadableError(
            f"{_OPTION} is {text!r}: give one score each time, such as 2430 or Proficient=2430. "
            f"For a percentile, use {option('cut')}."
        )
    return text
