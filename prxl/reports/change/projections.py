"""Each student's projected gain, whether they met it, and how many of some students did."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from prxl.accuracy.group_bands import GROUP_LEVEL
from prxl.accuracy.group_shares import GroupShare, sample_share
from prxl.accuracy.growth import Growth, TrueGrowth, fits_better, margins, stray_projections
from prxl.accuracy.levels import FEWEST_PLACED
from prxl.core.arrays import Array
from prxl.core.domains import FINITE
from prxl.core.errors import NotAvailableError, UnreadableError, option
from prxl.reports.change.options import ChangeOptions
from prxl.reports.change.pairs import BOTH, Pairs
from prxl.tables import headings
from prxl.tables.grouping import Mask, Rows, as_cells, grouped, numbered, parted, picked, varies
from prxl.tables.scores import Parsed
from prxl.tables.student_ids import id_keys
from prxl.tables.terms import seasons_in

MET, NOT_MET = "Met", "Not met"
_NONE, _STRAY = "No projection", "A projection that is far from the gains"
_OTHER_TESTS = "A projection for other tests, as the file's own observed growth shows"
_TOO_FEW = f"Too few for a chance, which takes {FEWEST_PLACED} with SEMs in a subject and grade"


class Met(NamedTuple):
    """Of so many `students` with a verdict, those who `met` their projection as reported.

    `share` is that with a sample's interval. `truly` is about those whose groups are large enough.
    """

    students: int
    met: int
    share: GroupShare
    truly: TrueGrowth | None


class Projections:
    """For each student: the projected `gains`, the `verdicts` as reported, and the `chances`.

    `gaps` say why a student with both terms lacks one of those.
    """

    def __init__(self, asked: ChangeOptions, pairs: Pairs) -> None:
        self._pairs, self._keyword = pairs, "target" if asked.target else "projection"
        self._column = next(iter(pairs.table.roles["projection"]), None)
        first, second = pairs.scores
        has_both = (pairs.presence == BOTH) & ~np.isnan(second - first)
        given, is_other = self._given(asked, second - first)
        self.gains = (given - first).round(9) if asked.target else given
        self._test_of, is_stray = self._tests(has_both), np.zeros_like(has_both)
        figures = np.array([first, second, self.gains, np.hypot(*pairs.sems)])
        for rows in grouped(self._test_of):
            is_stray[rows] = stray_projections(*figures[:, rows])
        if asked.target and has_both.any():
            # A score that others have is a real target, however far a student is from it.
            is_stray &= (given < np.nanmin(second)) | (given > np.nanmax(second))
        is_given = has_both & ~np.isnan(given)
        if fits_better(first, second, given if asked.target else given - first, self.gains):
            held, right = ("gains", "projection") if asked.target else ("scores", "target")
            raise self._refusal(f"holds projected {held}: give it as {option(right)}")
        for is_bad, most, fault in (
            (is_other, 0.5, "is for other terms, since the file's observed growth is not the gain"),
            (is_stray, 0.5, "is far from the gains"),
            # On a coarse scale, many students do gain just what was projected.
            (margins(first, second, self.gains) == 0, 0.95, "is what happened, and no projection"),
        ):
            if is_given.sum() >= FEWEST_PLACED and is_bad[is_given].mean() > most:
                raise self._refusal(f"{fault}: check it, and the two terms")
        usable = np.where(is_stray | is_other | ~has_both, np.nan, self.gains)
        margin = margins(first, second, usable)
        sides = np.select([margin >= 0, margin < 0], [0, 1], 2)
        self.verdicts = as_cells([MET, NOT_MET, None])[sides]
        if not self.verdicts.any():
            raise self._refusal("has no usable value for any student with both terms")
        self._figures = np.array([first, second, usable, *pairs.sems])
        self._whole = list(self._fitted(np.arange(len(given))))
        self.chances = np.full(len(given), np.nan)
        for rows, growth in self._whole:
            self.chances[rows] = growth.chances
        faults = [~has_both, np.isnan(given), is_other, is_stray, np.isnan(self.chances)]
        labels = as_cells(["", _NONE, _OTHER_TESTS, _STRAY, _TOO_FEW, ""])
        self.gaps = labels[np.select(faults, range(5), 5)]

    def met(self, students: Rows) -> Met:
        """The figures of some students, from their own results alone.

        Each child's chance leans on the whole grade, and adding those would pull a school's share
        towards the district's.
        """
        fitted = self._whole if len(students) == len(self.gains) else list(self._fitted(students))
        counts = Counter(self.verdicts[students].tolist())
        size = counts[MET] + counts[NOT_MET]
        truly = TrueGrowth.of([growth for _, growth in fitted]) if fitted else None
        return Met(size, counts[MET], sample_share(counts[MET], max(size, 1), GROUP_LEVEL), truly)

    def _fitted(self, students: Rows) -> Iterator[tuple[Rows, Growth]]:
        for rows in parted(students, self._test_of):
            with suppress(NotAvailableError):
                yield rows, Growth.of(*self._figures[:, rows])

    def _given(self, asked: ChangeOptions, gains: Array) -> tuple[Array, Mask]:
        """Each student's value, from the row that has it, and whether it is for other tests."""
        table, is_other = self._pairs.table, np.zeros(len(gains), dtype=bool)
        if self._column is None:
            return np.full(len(gains), asked.projected), is_other
        first, second = self._of_each_term(self._column)
        side, seasons = asked.projection_row, seasons_in(table.telling[self._column])
        terms = seasons_in(*(term.value for term in self._pairs.terms))
        # MAP puts a finished period's projection on its last row, and a coming one's on its first.
        for kind, is_last in (("projected", True), ("typical", False)):
            if self._column not in headings.growth_columns(table.telling, kind, seasons):
                continue
            if len(terms) == 2 and terms != seasons:
                raise self._refusal(f"is for {' to '.join(seasons)}, and not {' to '.join(terms)}")
            if not np.isnan(second if is_last else first).all():
                side = side or ("second" if is_last else "first")
        for at in headings.growth_columns(table.telling, "observed", seasons)[:1]:
            is_other = abs(self._of_each_term(at)[1] - gains) >= 1
        if side:
            return first if side == "first" else second, is_other
        for at in np.flatnonzero(abs(first - second) > 0)[:1]:
            one, other = (table.numbers[rows[at]] for rows in self._pairs.rows)
            raise self._refusal(
                f"has {first[at]:g} in row {one} and {second[at]:g} in row {other}, for one "
                f"student: add {option('projection_row', 'first')} if it looks ahead from the "
                f"first term, or {option('projection_row', 'second')} if it looks back"
            )
        return np.fmax(first, second), is_other

    def _of_each_term(self, at: int) -> list[Array]:
        values = Parsed.read(self._pairs.table, at, may_hold_codes=True).numbers(FINITE).value
        return [picked(values, rows) for rows in self._pairs.rows]

    def _tests(self, has_both: Mask) -> Rows:
        """A number for each student's subject and grade, wherever they are from."""
        table = self._pairs.students
        ids = [key[has_both] for key in id_keys(table, table.roles["id"])]

        def is_a_test(at: int) -> bool:
            # Whatever its heading, a column in which one student has several values names tests.
            own = table.keys([at])[0][has_both]
            has_several = bool(ids) and varies(numbered(*ids)[0], own).any()
            return bool(has_several) or headings.may_part_tests(table.header[at])

        terms, header = table.roles["term"], table.telling
        columns = {*headings.placing_columns(header), *filter(is_a_test, table.roles["match"])}
        columns -= {*terms, *headings.school_columns(header)}
        return table.numbered_by(columns)[0]

    def _refusal(self, fault: str) -> UnreadableError:
        named = "" if self._column is None else f" ({self._pairs.table.title(self._column)})"
        return UnreadableError(f"{option(self._keyword)}{named} {fault}.")
