"""What `change_report` takes."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import ClassVar, Literal

from prxl.core.domains import FINITE, POSITIVE, PROPORTION
from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.core.files import PathLike
from prxl.core.typed import Unit, Zero
from prxl.reports import options as shared
from prxl.reports.jobs import COLUMN, FILE, NUMBER, SHEET, TEXT, choice, declare, table
from prxl.reports.options import ReadingOptions, level_option, number_option
from prxl.tables import guesses
from prxl.tables.cells import Cell, value_key
from prxl.tables.reading import several, several_names
from prxl.tables.table import Source, is_table

_FOR_EACH_TERM = "score", "percentile", "sem", "rel", "norms", "norms_sheet"
_SECONDS = "The second term's, if it differs."


class ChangeOptions(ReadingOptions):
    """Pair two terms: whose score or rank really changed, and who met a projection?"""

    command = "change"
    basic = (
        *("id", "term", "first", "second", "match"),
        *("score", "sem", "percentile", "rel", "projection"),
    )
    topics: ClassVar = {
        "Terms side by side": ("score_2", "sem_2", "percentile_2", "rel_2"),
        "Growth targets": ("target", "projection_row"),
        "Norms and tables": ("norms", "norms_2", "norms_term", "norms_sheet", "norms_sheet_2"),
    }
    examples = (
        "prxl change export.csv --id StudentID --term Term --first Fall --second Spring\n"
        "    --match Subject --score RIT --sem SEM --percentile Percentile -o change.xlsx\n"
        "prxl change roster.xlsx --percentile Fall --percentile-2 Spring --rel 0.9 -o change.xlsx"
    )

    results: Source = table("Results", "A sheet or a CSV file, with both terms.", "RESULTS")
    output: PathLike | None = shared.OUTPUT
    _: KW_ONLY
    id: str | Sequence[str] = declare(
        COLUMN, "Student ID", "What identifies a student.", (), guess=guesses.student
    )
    term: str | None = declare(
        COLUMN, "Terms", "The column of terms, if each has its own rows.", guess=guesses.term
    )
    first: Cell = declare(
        TEXT, "First term", "The earlier term, as `term` has it.", values_of="term", lasts=False
    )
    second: Cell = declare(TEXT, "Second term", "The later term.", values_of="term", lasts=False)
    match: str | Sequence[str] = declare(
        COLUMN,
        "Match on",
        "Pair rows, and pick norms, within this column, such as Subject.",
        (),
        form="COLUMN[=TABLE_COLUMN]",
        guess=guesses.cohorts_over_terms,
    )
    score: str | None = declare(
        COLUMN, "Scores", "The column of scores. Needs `sem`.", guess=guesses.score
    )
    score_2: str | None = declare(COLUMN, "Second scores", _SECONDS)
    sem: float | Source | None = shared.SEM
    sem_2: float | Source | None = declare(NUMBER | COLUMN | FILE, "Second SEM", _SECONDS)
    projection: float | str | None = declare(
        NUMBER | COLUMN,
        "Projected gain",
        "The gain that each student was to make, or one for all. Needs `score`.",
        guess=guesses.projection,
        lasts=False,
    )
    target: str | None = declare(
        COLUMN, "Target scores", "In place of `projection`, the score that each was to reach."
    )
    projection_row: Literal["first", "second"] | None = choice(
        ("first", "second"), "Projection's row", "Which term's row has it, if the two differ."
    )
    percentile: str | None = shared.PERCENTILES
    percentile_2: str | None = declare(COLUMN, "Second percentiles", _SECONDS)
    rel: float | Source | None = shared.REL
    rel_2: float | Source | None = declare(NUMBER | COLUMN | FILE, "Second reliability", _SECONDS)
    norms: Source | None = shared.NORMS
    norms_2: Source | None = declare(FILE, "Second norm table", _SECONDS, lasts=False)
    norms_term: Sequence[str] | None = declare(
        TEXT,
        "Norms' terms",
        "The tables' column of terms and its two values, such as Season Fall Spring.",
        form="COLUMN FIRST SECOND",
        lasts=False,
    )
    level: float | str | None = declare(NUMBER, "Level", "How sure a flag is, if not 0.95.")
    group: float | str | None = shared.GROUP
    keep: str | Sequence[str] = shared.KEEP
    join: Source | None = shared.JOIN
    by: str | Sequence[str] = shared.BY
    summarize: str | Sequence[str] = shared.SUMMARIZE
    compare: str | None = shared.COMPARE
    join_sheet: str | None = shared.JOIN_SHEET
    language: str | None = shared.LANGUAGE
    wording: Source | None = shared.WORDING
    unit: Unit | None = shared.UNIT
    zero: Zero = shared.ZERO
    score_range: Sequence[float | str] | None = shared.SCORE_RANGE
    norms_columns: Sequence[str] | None = shared.NORMS_COLUMNS
    sem_columns: Sequence[str] | None = shared.SEM_COLUMNS
    norms_sheet: str | None = shared.NORMS_SHEET
    norms_sheet_2: str | None = declare(SHEET, "Second norms' sheet", _SECONDS)
    sem_sheet: str | None = shared.SEM_SHEET
    wording_sheet: str | None = shared.WORDING_SHEET

    @property
    def sureness(self) -> float:
        """`level`, as a proportion."""
        if (level := level_option(self.level, 0.95)) <= 0.5:
            raise OutOfRangeError(
                f"{option('level')} is how sure a flag is, so it must be above 0.5: for a "
                "significance level of 0.05, write 0.95."
            )
        return level

    @property
    def projected(self) -> float | str | None:
        """The column of projections or of targets, or one gain for all."""
        if self.projection is None:
            return self.target
        number = number_option("projection", self.projection, FINITE)
        return str(self.projection) if number is None else number

    def for_each_term(self) -> tuple["ChangeOptions", "ChangeOptions"]:
        """These options, and the same with the second term's in their place. Both are checked."""
        self._check_layout()
        self._check_questions()
        given = self.given
        for name, domain in (("sem", POSITIVE), ("rel", PROPORTION)):
            for keyword in given.keys() & {name, f"{name}_2"}:
                if is_table(given[keyword]) or number_option(keyword, given[keyword], domain):
                    continue
                if "term" not in given and f"{name}_2" not in given:
                    raise UnreadableError(
                        f"{option(name)} is a column, so name the second term's with "
                        f"{option(f'{name}_2')}. It may be the same one."
                    )
        seconds = {name: given[f"{name}_2"] for name in _FOR_EACH_TERM if f"{name}_2" in given}
        terms = self, self.but(**seconds)
        for term, keyword in zip(terms, ("sem", "sem_2"), strict=True):
            if isinstance(term.sem, str) and term.sem in (term.score, term.percentile):
                raise UnreadableError(
                    f"{term.sem!r} holds the results, so it cannot be {option(keyword)} too: name "
                    "the column of standard errors, or give a number."
                )
        return terms

    def _check_layout(self) -> None:
        given = self.given
        if len(several(self.norms_term)) not in (0, 3):
            raise UnreadableError(f"{option('norms_term')} must be a column and its two values.")
        if not given.keys() & {"term", "first", "second"}:
            for keyword in given.keys() & {"score", "percentile"}:
                if (name_2 := given.get(f"{keyword}_2")) in (None, given[keyword]):
                    raise UnreadableError(
                        f"Name {'the' if name_2 is None else 'another'} column for the second term "
                        f"with {option(f'{keyword}_2')}. If each term has its own rows, give "
                        f"{option('id')}, {option('term')}, {option('first')} and "
                        f"{option('second')}."
                    )
            return
        if lacking := [option(n) for n in ("id", "term", "first", "second") if n not in given]:
            raise UnreadableError(f"To pair the rows of two terms, add {' and '.join(lacking)}.")
        if value_key(self.first) == value_key(self.second):
            raise UnreadableError(f"{option('first')} and {option('second')} are the same term.")
        if self.term in [each.partition("=")[0] for each in several_names(self.match)]:
            raise UnreadableError(
                f"Leave {self.term} out of {option('match')}: each term gets its own norms anyway."
            )

    def _check_questions(self) -> None:
        given = self.given
        needs = {f"{each}_2": each for each in ("score", "percentile", "sem", "rel", "norms")}
        needs |= {"score": "sem", "sem": "score", "rel": "percentile", "norms": "score"}
        needs |= {"projection": "score", "target": "score"}
        for keyword, needed in needs.items():
            if keyword in given and needed not in given:
                raise UnreadableError(f"{option(keyword)} needs {option(needed)}.")
        if "norms" in given and "percentile" in given:
            raise UnreadableError(
                f"Ranks can come from {option('norms')} or from {option('percentile')}: give one."
            )
        if "projection" in given and "target" in given:
            raise UnreadableError(f"Give {option('projection')} or {option('target')}, not both.")
        if not given.keys() & {"score", "rel"}:
            raise UnreadableError(
                f"Give {option('score')} with {option('sem')}, or {option('percentile')} with "
                f"{option('rel')}, or both."
            )
