"""The options that several jobs share, and the reading of their values."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, replace
from functools import cached_property
from math import isnan
from typing import Any

from prxl.accuracy.observed import ONE_SD_LEVEL
from prxl.accuracy.picking import GROUP_WORDS, Group
from prxl.core.domains import PROPORTION, Domain
from prxl.core.errors import OutOfRangeError, UnreadableError, option
from prxl.core.files import PathLike
from prxl.core.prose import ordinal
from prxl.core.typed import UNITS, ZEROS, Unit, parse, read_number, unit_of
from prxl.reliability.item_scores import BLANK_RULES
from prxl.reports.jobs import (
    COLUMN,
    FILE,
    NUMBER,
    PERCENTILE,
    ROWS,
    RUN,
    SHEET,
    SWITCH,
    TEXT,
    Options,
    choice,
    declare,
)
from prxl.tables import guesses
from prxl.tables.attempts import ATTEMPTS
from prxl.tables.cells import Cell, as_number, shown
from prxl.tables.norm_files import TableFile
from prxl.tables.reading import (
    DECIMAL_MARKS,
    HIDDEN_ROWS,
    UNHEADED,
    DecimalMark,
    HiddenRows,
    Join,
    Progress,
    Reading,
    Unheaded,
    Values,
    several,
)

OUTPUT = declare(RUN, "Save as", "The .xlsx or .csv file to write.", form="FILE")
ID = declare(COLUMN, "Student ID", "What identifies a student, if no heading says so.", ())
KEEP = declare(COLUMN, "Also copy", "Another column to copy, such as Teacher.", ())
JOIN = declare(
    FILE,
    "Add columns from",
    "A roster with names, grades or groups, such as MAP's StudentsBySchool. It is joined by `id`, "
    "which may be StudentID=SID if the two files differ, and by term.",
)
JOIN_SHEET = declare(SHEET, "Joined sheet", "The sheet of the roster that is joined.")
BY = declare(COLUMN, "A file for each", "Write a file for each value, such as each school.", ())
SUMMARIZE = declare(
    COLUMN,
    "Compare groups",
    "Add the figures of each group, such as each School. Their intervals are 95% sure, unless "
    "`level` is given.",
    (),
)
COMPARE = declare(
    COLUMN, "Gap by", "Give the gap between this column's values, such as two groups or two years."
)
PERCENTILES = declare(
    COLUMN,
    "Percentiles",
    "The column of percentiles. Needs `rel`, or else `score` and `sem`: the file's own scores and "
    "percentiles are then the norms.",
    guess=guesses.percentile,
)
REL = declare(NUMBER | COLUMN | FILE, "Reliability", "The test's reliability, such as 0.9.")
NORMS = declare(FILE, "Norm table", "The table of scores and their percentile ranks.", lasts=False)
SEM = declare(
    NUMBER | COLUMN | FILE,
    "SEM",
    "The standard error of measurement, in score points.",
    guess=guesses.sem,
)
UNIT = choice(
    UNITS, "Unit", "Whether the 95th percentile is written 95 or 0.95, if that is unclear."
)
ZERO = choice(
    ZEROS, "A percentile of 0", "Whether a percentile of 0 is missing or real.", "missing"
)
GROUP = declare(
    PERCENTILE | TEXT,
    "Lean towards",
    "auto: these students' own scores, where that is safe. norms: the norms. Or the percentile of "
    "the group's mean.",
    "auto",
    form="auto|norms|PERCENTILE",
)
LANGUAGE = declare(
    TEXT | COLUMN,
    "Language",
    "The language of the sentences, or a column of home languages. The Spanish is "
    "model-translated: have it checked locally.",
    form="en|es|COLUMN",
)
WORDING = declare(FILE, "Wording", "Your own sentences, in any language: a wording file.")
SCORE_RANGE = declare(
    NUMBER,
    "Score range",
    "The lowest and highest possible score, if a real one looks like a code.",
    form="LOW HIGH",
)
NORMS_COLUMNS = declare(TEXT, "Norms' columns", "The norm table's columns.", form="SCORE RANK")
SEM_COLUMNS = declare(TEXT, "SEMs' columns", "The SEM table's columns.", form="SCORE SEM")
NORMS_SHEET = declare(SHEET, "Norms' sheet", "The norm table's sheet.")
SEM_SHEET = declare(SHEET, "SEMs' sheet", "The SEM table's sheet.")
WORDING_SHEET = declare(SHEET, "Wording's sheet", "The wording's sheet.")
MAX_POINTS = declare(
    TEXT,
    "Points",
    "What every item is worth, or each. The default is its highest score, or 1 with a key.",
    form="N[,N...]",
    lasts=False,
)
BLANKS = choice(
    BLANK_RULES,
    "Blanks",
    "Score every blank as zero, or drop its student. By default a blank is zero, unless its item "
    "seems not to have been given.",
)
UNSCORED = declare(
    COLUMN, "Unscored items", "Pretest items, as in Q61:Q70: not in the total.", (), lasts=False
)
ATTEMPT = choice(ATTEMPTS, "Attempt", "Which row counts, for a candidate who has several.")
TRUST_KEY = declare(SWITCH, "Trust the key", "Use a key though the answers seem not to fit it.")
ACROSS = declare(SWITCH, "Candidates across", "Each column is a candidate, and each row an item.")
LONG = declare(
    COLUMN | TEXT,
    "A row for each answer",
    "If each row is one candidate's answer to one item: the items' column, and the answers'.",
    form="ITEM_COLUMN ANSWER_COLUMN",
)


class ReadingOptions(Options):
    """Those of every job."""

    _: KW_ONLY
    sheet: str | None = declare(SHEET, "Sheet", "The sheet to read, if several could be it.")
    encoding: str | None = declare(
        TEXT, "Encoding", "A CSV file's encoding, if it is not UTF-8, UTF-16 or Windows-1252."
    )
    decimal: DecimalMark | None = choice(
        DECIMAL_MARKS,
        "Decimal mark",
        "The decimal mark, if 1,234 could be read in two ways.",
        lasts=False,
    )
    header_row: int | None = declare(NUMBER, "Header row", "The header's row, if it is unclear.")
    separator: str | None = declare(
        TEXT, "Separator", "What separates a CSV file's cells, such as ~ or tab."
    )
    unheaded: Unheaded | None = choice(
        UNHEADED,
        "Unheaded column",
        "Which column has no heading, if the header is one short and could fit both ways.",
        lasts=False,
    )
    missing: Values = declare(TEXT, "Missing codes", "A code for a missing score, such as 99.", ())
    hidden_rows: HiddenRows | None = choice(
        HIDDEN_ROWS, "Hidden rows", "What to do with rows that a sheet hides."
    )
    where: Mapping[str, Values] | None = declare(
        ROWS,
        "Only these rows",
        "Use only the rows that have this value in this column.",
        guess=guesses.counted_rows,
    )
    ignore: Values = declare(
        COLUMN, "Ignore", "A column that says nothing about the test, or a student's result.", ()
    )
    board: PathLike | None = declare(
        RUN,
        "Board's file",
        "Also write this .xlsx file, with only the pages that name nobody.",
        form="FILE",
    )
    min_group: int | None = declare(
        NUMBER, "Smallest group", "The smallest group whose results a page may show, if not 10."
    )
    force: bool = declare(SWITCH | RUN, "Replace", "Replace the output if it exists.", False)
    progress: Progress | None = declare(
        RUN, "", "Called with the rows read and None, and then with those written and their total."
    )

    @cached_property
    def reading(self) -> Reading:
        """How the job's own table is read."""
        names = "sheet", "encoding", "decimal", "header_row", "separator", "missing", "hidden_rows"
        given = {name: getattr(self, name) for name in (*names, "unheaded", "where", "ignore")}
        own = Reading.of(**given, progress=self.progress)
        return replace(own, join=Join.of(*map(self.given.get, ("join", "join_sheet", "id"))))

    def beside(self, name: str, source: Any = None) -> TableFile:
        """A table beside that one, such as the "norms", with any sheet and columns that it has."""
        sheet, columns = (self.given.get(f"{name}_{part}") for part in ("sheet", "columns"))
        source = getattr(self, name) if source is None else source
        return TableFile(source, columns, self.reading.beside(f"{name}_", sheet))


def number_option(keyword: str, given: object, domain: Domain) -> float | None:
    """Read an option that may be a number, or give None if it is something else, such as a name."""
    number = read_number(str(given), proportion=domain.proportion)
    return None if number is None else domain.checked(option(keyword), number)


def level_option(given: float | str | None, default: float = ONE_SD_LEVEL) -> float:
    """How sure a band or a flag is."""
    share = default if given is None else number_option("level", given, PROPORTION)
    if share is None:
        raise UnreadableError(
            f"{option('level')} is {given!r}: write a proportion, such as 0.9 or 90%."
        )
    return share


def percentile_option(name: str, given: object, unit: Unit | None) -> float:
    """An option such as the cut, as a proportion. Above 1, it can only be in points."""
    value = parse(str(given))
    if value is None or value.bound:
        raise UnreadableError(f"{name} is {given!r}: write a percentile, such as 95.")
    own = (
        "points"
        if value.unit or value.number <= 0
        else unit_of([value.number], may_hold_codes=True)
    )
    if not (own or unit):
        choices = " or ".join(
            ordinal(each) for each in (value.number, value.number / 100) if each < 1
        )
        raise UnreadableError(f"{name} is {given}, so its unit is unclear: write {choices}.")
    share = value.share(own or unit)
    if not 0 < share < 1:
        raise OutOfRangeError(f"{name} is {given}, but must be above 0 and below 100.")
    return share


def group_option(given: object, unit: Unit | None) -> Group:
    """Whose scores the chances lean towards: a word, or a mean's percentile as a proportion."""
    text = "auto" if given is None else str(given).strip().lower()
    if words := [word for word in GROUP_WORDS if word == text]:
        return words[0]
    if parse(text) is None:
        raise UnreadableError(
            f"{option('group')} is {given!r}: write auto, norms, or a percentile such as 70."
        )
    return percentile_option(option("group"), given, unit)


def for_each_item(given: Values) -> list[Cell]:
    """One entry for each item, from a list or from text such as "1,1,4"."""
    return list(given.split(",")) if isinstance(given, str) else several(given)


def points_option(given: Values) -> list[float] | None:
    """What every item is worth, or each, if that was given."""
    return [plain_number("max_points", each) for each in for_each_item(given)] or None


def plain_number(name: str, given: Cell) -> float:
    """One entry of an option, which must be a number."""
    number = as_number(given)
    if number is None or isnan(number):
        raise UnreadableError(f"{option(name)} is {shown(given)}: write a number.")
    return number
