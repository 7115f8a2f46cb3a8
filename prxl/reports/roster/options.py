"""What `report` takes, and the question that it then asks about every student."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from math import nan
from typing import ClassVar, Literal

from prxl.accuracy.observed import BAND_METHODS, NATIONAL_GROUP, BandMethod
from prxl.accuracy.picking import mean_of
from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.core.files import PathLike
from prxl.core.prose import ordinal
from prxl.core.screening import CODES
from prxl.core.typed import Unit, Zero, parse
from prxl.reports import options as shared
from prxl.reports.cohorts import described
from prxl.reports.jobs import (
    COLUMN,
    FILE,
    NUMBER,
    PERCENTILE,
    SHEET,
    SWITCH,
    choice,
    declare,
    table,
)
from prxl.reports.norms import Norms, Sitting
from prxl.reports.options import ReadingOptions, level_option, percentile_option
from prxl.reports.roster.cut_scores import CutScores
from prxl.tables import guesses
from prxl.tables.norm_files import CUT_NAMES, KeyedValues, read_keyed
from prxl.tables.scores import Parsed, Scores
from prxl.tables.table import Source, is_table


class RosterOptions(ReadingOptions):
    """Add each student's band and chance over a cut to a roster."""

    command = "report"
    basic = "cut", "cut_score", "below", "percentile", "rel", "score", "sem", "match"
    topics: ClassVar = {
        "Norms and tables": (
            *("norms", "local_norms", "norms_sheet", "rel_sheet", "cut_sheet", "cut_score_sheet"),
        ),
    }
    examples = (
        "prxl report roster.xlsx --percentile Reading --rel 0.9 --cut 95 -o report.xlsx\n"
        "prxl report state.csv --score Scale --sem CSEM --cut-score Proficient=2430 -o levels.xlsx"
    )

    roster: Source = table("Roster", "A sheet or a CSV file, with a row for each result.", "ROSTER")
    output: PathLike | None = shared.OUTPUT
    _: KW_ONLY
    percentile: str | None = shared.PERCENTILES
    rel: float | Source | None = shared.REL
    score: str | None = declare(
        COLUMN,
        "Scores",
        "The column of scores. Needs `sem`, and `cut_score`, `norms`, `percentile` or "
        "`local_norms`.",
        guess=guesses.score_unless_rel,
    )
    norms: Source | None = shared.NORMS
    sem: float | Source | None = shared.SEM
    cut: float | Source | None = declare(
        PERCENTILE | COLUMN | FILE,
        "Cut",
        "The cut as a percentile, such as 95. With several of `cut_score`, the level that the "
        "calls go by, if not the middle one.",
    )
    cut_score: float | Source | Sequence[float | str] | Mapping[str, float | str] = declare(
        NUMBER | COLUMN | FILE,
        "Cut scores",
        "The score at which a level starts, as in 2430 or Proficient=2430, or a column of those, "
        "or a table of levels by grade and subject. It needs no norms.",
        (),
        form="[NAME=]SCORE|COLUMN|FILE",
    )
    below: bool = declare(SWITCH, "Under the cut", "Give the chance of being under the cut.")
    unit: Unit | None = shared.UNIT
    level: float | str | None = declare(NUMBER, "Level", "How sure the band is, if not 0.68.")
    method: BandMethod = choice(
        BAND_METHODS,
        "Question",
        "What the band and the chance answer. sem: the band that publishers print, with the chance "
        "of truly ranking over the cut. true: where does the student truly rank? regressed: where "
        "is the true score in the published norms? retest: where would a second sitting land?",
        "sem",
    )
    group: float | str | None = shared.GROUP
    join: Source | None = shared.JOIN
    by: str | Sequence[str] = shared.BY
    id: str | Sequence[str] = shared.ID
    match: str | Sequence[str] = declare(
        COLUMN,
        "Match on",
        "Pick each row's norms, SEMs, reliability and cut by this column, such as Grade. Write "
        "Grade=Year if the tables have another name for it.",
        (),
        form="COLUMN[=TABLE_COLUMN]",
        guess=guesses.cohorts,
    )
    local_norms: str | Sequence[str] = declare(
        COLUMN,
        "Rank within",
        "Rank each student among those with the same value, as of School.",
        (),
    )
    summarize: str | Sequence[str] = shared.SUMMARIZE
    compare: str | None = shared.COMPARE
    zero: Zero = shared.ZERO
    language: str | None = shared.LANGUAGE
    wording: Source | None = shared.WORDING
    score_range: Sequence[float | str] | None = shared.SCORE_RANGE
    norms_columns: Sequence[str] | None = shared.NORMS_COLUMNS
    sem_columns: Sequence[str] | None = shared.SEM_COLUMNS
    norms_sheet: str | None = shared.NORMS_SHEET
    sem_sheet: str | None = shared.SEM_SHEET
    rel_sheet: str | None = declare(SHEET, "Reliabilities' sheet", "The reliabilities' sheet.")
    cut_sheet: str | None = declare(SHEET, "Cuts' sheet", "The sheet of the table of cuts.")
    cut_score_sheet: str | None = declare(SHEET, "Cut scores' sheet", "The cut scores' sheet.")
    join_sheet: str | None = shared.JOIN_SHEET
    wording_sheet: str | None = shared.WORDING_SHEET
    hidden_columns: Literal["skip", "keep"] = choice(
        ("skip", "keep"),
        "Hidden columns",
        "Whether to copy hidden columns that no option names.",
        "skip",
    )

    def check(self) -> None:
        """Refuse options that do not name one kind of result, and one kind of norms."""
        given = self.given.keys()
        group = shared.group_option(self.group, self.unit)
        if "cut_score" in given:
            self._check_levels(is_usual=self.method == "sem" and group == "auto")
            return
        if self.below and self.cut is None:
            raise UnreadableError(f"{option('below')} needs {option('cut')}.")
        is_usual = self.method == "sem" and mean_of(group) == NATIONAL_GROUP
        if given & {"score", "local_norms"} and not is_usual:
            raise UnreadableError(
                f"{option('method')}, and a percentile for {option('group')}, go with "
                f"{option('percentile')} and {option('rel')} alone: leave them out."
            )
        if self.local_norms and group == "norms":
            raise UnreadableError(
                f"With {option('local_norms')}, each group is its own norms: leave out "
                f"{option('group')}."
            )
        if "percentile" in given and not given & {"score", "norms", "sem"}:
            if self.rel is None:
                raise UnreadableError(
                    f"{option('percentile')} needs {option('rel')}: the test's reliability, or its "
                    "column."
                )
        elif given & {"score", "sem", "rel"} == {"score"}:
            raise UnreadableError(
                f"{option('score')} needs {option('sem')}: a number, a column or a table."
            )
        elif given & {"score", "sem", "rel", *_NORMS} == {"score", "sem"}:
            raise UnreadableError(
                f"Give {option('cut_score')}, for levels or a cut in score points. For "
                f"percentiles, give one of {option('norms')}, {option('percentile')} and "
                f"{option('local_norms')}."
            )
        elif given & {"score", "sem", "rel"} != {"score", "sem"} or len(given & _NORMS) != 1:
            raise UnreadableError(
                f"Give {option('percentile')} with {option('rel')}, or else {option('score')} with "
                f"{option('sem')} and one of {option('norms')}, {option('percentile')} and "
                f"{option('local_norms')}."
            )

    def _check_levels(self, *, is_usual: bool) -> None:
        if not self.given.keys() >= {"score", "sem"} or self.rel is not None:
            raise UnreadableError(
                f"{option('cut_score')} needs {option('score')} and {option('sem')}, and no "
                f"{option('rel')}. For a cut that is a percentile, use {option('cut')}."
            )
        if not is_usual or self.local_norms or (self.norms is not None and self.percentile):
            raise UnreadableError(
                f"With {option('cut_score')}, the chances lean on each group's own scores: leave "
                f"out {option('norms')}, {option('local_norms')}, {option('method')} and "
                f"{option('group')}."
            )


_SCORE_CURE = f"If it is in score points, give it as {option('cut_score')}."
_NORMS = {"norms", "percentile", "local_norms"}


@dataclass(frozen=True)
class Question:
    """There is one `cut`, as a proportion, or a column or a table of `cuts`, or `levels`, or none.

    With `below`, the chance is that of being under the cut.
    """

    cut: float | None
    cuts: str | KeyedValues | None
    below: bool
    level: float
    levels: CutScores | None = None

    @classmethod
    def of(cls, asked: RosterOptions, in_tables: list[str]) -> "Question":
        """Read the options. A table of cuts goes by those of `in_tables` that it has."""
        given: object = asked.cut
        rest = bool(asked.below), level_option(asked.level)
        if "cut_score" in asked.given:
            return cls(None, None, *rest, CutScores.of(asked, in_tables))
        if is_table(given):
            return cls(None, read_keyed(asked.beside("cut"), CUT_NAMES, in_tables), *rest)
        if given is None or (isinstance(given, str) and parse(given) is None):
            return cls(None, given, *rest)
        try:
            return cls(percentile_option(option("cut"), given, asked.unit), None, *rest)
        except OutOfRangeError as error:
            raise OutOfRangeError(f"{error.marked} {_SCORE_CURE}") from None

    @property
    def columns(self) -> list[str]:
        """The roster's columns that hold cuts."""
        if self.levels:
            return self.levels.columns
        return [self.cuts] if isinstance(self.cuts, str) else []

    @property
    def has_cut(self) -> bool:
        """Whether there are chances and calls."""
        return any(each is not None for each in (self.cut, self.cuts, self.levels))

    @property
    def side(self) -> str:
        """Where the students who are asked about scored."""
        return "under" if self.below else "at or over"

    @property
    def cut_name(self) -> str:
        """Such as "95th", or "cut" where that varies."""
        return "cut" if self.cut is None else ordinal(self.cut)

    @property
    def the_cut(self) -> str:
        """Such as "the 95th percentile", "the cut for Proficient", or "their cut"."""
        if self.levels:
            return self.levels.the_cut
        return "their cut" if self.cut is None else f"the {self.cut_name} percentile"

    def needs_prior(self, norms: Norms) -> bool:
        """Whether any figure needs a prior that could come from the norms."""
        is_ranked = not (norms.matching.is_local or self.levels)
        return is_ranked and (self.has_cut or norms.method != "sem")

    def each_cut(self, norms: Norms, sitting: Sitting) -> Scores:
        """Each row's cut."""
        setting = self.cut if self.cuts is None else self.cuts
        read = partial(self._read_cuts, norms.unit)
        return norms.matching.values(setting, sitting.table, sitting.cohorts, read)

    def _read_cuts(self, unit: Unit | None, cuts: Parsed) -> Scores:
        if self.cuts is None:
            return cuts.cuts("proportion")
        bare = [each.number for each in cuts.typed if each and not each.states_points]
        least = min((number for number in bare if number > 0), default=nan)
        high = [number for number in bare if number > 100 and number not in CODES]
        about = f"The cut {described(self.cuts)}, which has"
        # Beside a scale score of 120, a 95 is a scale score too.
        if least < 100 and high:
            raise UnreadableError(
                f"{about} {min(high):g}: give every cut as a percentile, and none as a scale "
                f"score. For cuts in score points, use {option('cut_score')}."
            )
        if least > 100 and not cuts.cuts("points").is_known.any():
            raise UnreadableError(f"{about} {least:g}: that is no percentile. {_SCORE_CURE}")
        # The advice must not be `unit`, which would change how the roster's own ranks are read.
        if least < 1 and not unit:
            raise UnreadableError(
                f"{about} {least:g}, whose unit is unclear: write {ordinal(least)} or "
                f"{ordinal(least / 100)}, and the rest likewise."
            )
        return cuts.cuts(unit or "points")
