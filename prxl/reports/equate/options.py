"""What `equating_report` takes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import ClassVar

from prxl.core.errors import UnreadableError, option
from prxl.core.files import PathLike
from prxl.equating.anchor_groups import ANCHOR_KINDS, AnchorKind
from prxl.equating.methods import METHODS, MethodName
from prxl.equating.procedure import ANCHOR_METHODS, AnchorMethodName
from prxl.equating.smoothings import SMOOTHINGS, SmoothingName
from prxl.irt.calibrated_groups import IRT_METHODS, IrtMethodName
from prxl.reliability.item_scores import BlankRule
from prxl.reports import options as shared
from prxl.reports import scale_options
from prxl.reports.jobs import (
    COLUMN,
    FILE,
    NUMBER,
    ROWS,
    SHEET,
    SWITCH,
    TEXT,
    choice,
    declare,
    table,
)
from prxl.reports.options import ReadingOptions
from prxl.tables.attempts import Attempt
from prxl.tables.key_files import AnswerKey
from prxl.tables.reading import Values, several
from prxl.tables.score_tables import DeclaredScale
from prxl.tables.table import Source

_STEP = "The distance between possible {} scores."
_RANGE = "The lowest and highest {} scores possible."
_ENDS = "LOW HIGH"


class EquatingOptions(ReadingOptions):
    """Convert the scores of one form to those of another."""

    command = "equate"
    basic = "x", "y", "y_source", "anchor", "anchor_kind", "cut"
    topics: ClassVar = {
        "Groups": ("paired", "score", "count", "students", "y_anchor"),
        "Calculation": ("method", "smoothing", "amount", "bandwidth", "weight"),
        "Scoring": (
            *("key", "y_key", "items", "y_items", "unscored", "y_unscored", "max_points", "blanks"),
            "trust_key",
        ),
        "Ranges and codes": (
            *("x_range", "y_range", "anchor_range", "missing", "x_missing", "y_missing"),
            *("x_step", "y_step", "anchor_step"),
        ),
        "Rows and columns": ("where", "y_where"),
    }
    examples = (
        'prxl equate scores.xlsx --x "Form B" --y "Form A" --cut 28 -o equating.xlsx\n'
        "prxl equate new.csv old.csv --anchor Q1:Q15 --anchor-kind internal --cut 42 -o out.xlsx"
    )

    source: Source = table(
        "Form X's table",
        "The new form's: a sheet or a CSV file of students' scores, or with `score` of counts. "
        "Unless the groups are equivalent, give `anchor`.",
        "FILE",
    )
    output: PathLike | None = shared.OUTPUT
    _: KW_ONLY
    x: str | None = declare(
        COLUMN, "Form X", "The column of the form to convert from: the new one."
    )
    y: str | None = declare(COLUMN, "Form Y", "The column of the form to convert to: the old one.")
    y_source: Source | None = declare(
        FILE,
        "Form Y's table",
        "The old form's, if it has its own.",
        form="[Y_FILE]",
        is_argument=True,
    )
    score: str | None = declare(COLUMN, "Scores", "The scores, if `x` and `y` hold counts.")
    paired: bool = declare(SWITCH, "Same students", "Each row is one student, who took both forms.")
    count: str | None = declare(COLUMN, "Counts", "How many students have each row's scores.")
    students: bool = declare(
        SWITCH, "No counts", "Each row is one student, whatever it looks like."
    )
    method: MethodName | AnchorMethodName | IrtMethodName | None = choice(
        METHODS | ANCHOR_METHODS | IRT_METHODS,
        "Method",
        f"One of {', '.join(METHODS)}; the first is the default. With `anchor`, one of "
        f"{', '.join(ANCHOR_METHODS)}; the default suits the groups' size. Item files also take "
        "rasch, and the 2PL's irttrue and irtobserved.",
        form="NAME",
    )
    bandwidth: float | None = declare(NUMBER, "Bandwidth", "Each score's spread, in score steps.")
    smoothing: SmoothingName | None = choice(
        SMOOTHINGS, "Smoothing", "None by default. With `anchor`, none or loglinear."
    )
    amount: float | None = declare(
        NUMBER,
        "Amount of smoothing",
        "The loglinear degree (chosen by AIC), the spline's S (0.2) or the uniform weight (0.01).",
    )
    x_step: float | None = declare(NUMBER, "X's step", _STEP.format("X"))
    y_step: float | None = declare(NUMBER, "Y's step", _STEP.format("Y"))
    x_range: Sequence[float] | None = declare(NUMBER, "X's range", _RANGE.format("X"), form=_ENDS)
    y_range: Sequence[float] | None = declare(NUMBER, "Y's range", _RANGE.format("Y"), form=_ENDS)
    anchor: str | Sequence[str] = declare(
        COLUMN,
        "Anchor",
        "For groups that may differ: the scores on the common items. For two item files, leave out "
        "`x` and `y`, and name the common items, as in Q1:Q15, or write same for the "
        "headings that both have.",
        (),
        lasts=False,
    )
    y_anchor: str | Sequence[str] = declare(
        COLUMN, "Y's anchor", "Y's, if it is headed otherwise.", (), lasts=False
    )
    anchor_kind: AnchorKind | None = choice(
        ANCHOR_KINDS,
        "Kind of anchor",
        "Internal if the common items count towards the total. `anchor` needs this.",
    )
    anchor_step: float | None = declare(NUMBER, "Anchor's step", _STEP.format("anchor"))
    anchor_range: Sequence[float] | None = declare(
        NUMBER, "Anchor's range", _RANGE.format("anchor"), form=_ENDS
    )
    weight: float | None = declare(NUMBER, "Weight", "X's share of the synthetic population.")
    items: str | Sequence[str] = declare(COLUMN, "Items", "All the items, as in Q1:Q60.", ())
    y_items: str | Sequence[str] = declare(COLUMN, "Y's items", "Y's, if they are others.", ())
    unscored: Values = shared.UNSCORED
    y_unscored: Values = declare(
        COLUMN, "Y's unscored items", "Y's pretest items.", (), lasts=False
    )
    across: bool = shared.ACROSS
    long: Sequence[str] | None = shared.LONG
    id: Values = shared.ID
    attempt: Attempt | None = shared.ATTEMPT
    key: AnswerKey | None = declare(
        FILE | TEXT,
        "X's key",
        "Form X's right options, such as BDAC, or a table of them.",
        lasts=False,
    )
    y_key: AnswerKey | None = declare(FILE | TEXT, "Y's key", "Form Y's key.", lasts=False)
    trust_key: bool = shared.TRUST_KEY
    max_points: Values = shared.MAX_POINTS
    blanks: BlankRule | None = shared.BLANKS
    cut: float | None = declare(
        NUMBER, "Pass mark", "A raw pass mark on Y, to carry to X.", lasts=False
    )
    scale_table: Source | None = declare(
        FILE,
        "Scale table",
        "Y's raw scores and scale scores, or the conversion that prxl wrote for Y, "
        "which also carries its pass mark.",
        lasts=False,
    )
    scale_columns: Sequence[str] | None = scale_options.COLUMNS
    scale_step: float | None = scale_options.STEP
    same_form: bool = scale_options.SAME_FORM
    y_sheet: str | None = declare(SHEET, "Y's sheet", "Form Y's sheet, if it is another.")
    scale_sheet: str | None = scale_options.SCALE_SHEET
    x_missing: Values = declare(TEXT, "X's codes", "A code for a missing score on X alone.", ())
    y_missing: Values = declare(TEXT, "Y's codes", "A code for a missing score on Y alone.", ())
    y_where: Mapping[str, Values] | None = declare(
        ROWS, "Y's rows", "Form Y's rows, where they differ from those of `where`, as Year=2025."
    )

    @property
    def has_items(self) -> bool:
        """Whether the tables are item files."""
        return bool(self.anchor) and self.x is None and self.y is None

    @property
    def is_paired(self) -> bool:
        """Whether the same students took both forms."""
        return not self.anchor and (self.paired or self.count is not None)

    @property
    def can_pair(self) -> bool:
        """Whether each row of one table could have a student's two scores."""
        is_apart = self.given.keys() & {"score", "y_source", "y_where"}
        return not is_apart and self.y_sheet in (None, self.sheet)

    def scale(self, name: str) -> DeclaredScale:
        """What was declared of the scale of x, y or the anchor."""
        ends, step = self.given.get(f"{name}_range"), self.given.get(f"{name}_step")
        return DeclaredScale(f"{name}_", ends, step)

    def check(self) -> None:
        """Refuse options that do not go together."""
        columns, given = f"{option('x')} and {option('y')}", self.given.keys()
        if self.method in IRT_METHODS:
            self._check_irt()
        if self.has_items:
            self._refuse(f"needs {columns}: add them", "score", "count")
        elif self.x is None or self.y is None:
            raise UnreadableError(
                f"Name each form's column, with {columns}. For two tables of items, name the "
                f"common ones with {option('anchor')}."
            )
        else:
            why = f"is for item files: name the common items with {option('anchor')}, not {columns}"
            self._refuse(why, "items", "y_items", "key", "y_key", "max_points", "blanks")
            self._refuse(why, "unscored", "y_unscored", "across", "long", "trust_key")
        if self.anchor:
            self._refuse(f"has no use with {option('anchor')}: leave it out", "paired", "amount")
            self._check_anchor()
        else:
            why = f"needs {option('anchor')}: add it"
            self._refuse(why, "y_anchor", "anchor_kind", "weight", "anchor_step", "anchor_range")
            if self.method in ANCHOR_METHODS.keys() - METHODS:
                raise UnreadableError(f"{option('method', self.method)} {why}.")
        if self.is_paired and not self.can_pair:
            raise UnreadableError(
                f"{option('paired')} and {option('count')} need each student's two scores in one "
                f"row of one table, with no {option('score')}."
            )
        if given & {"score", "count"}:
            self._refuse("is for a table with no counts", "id", "attempt")
        if self.students and given & {"score", "count"}:
            raise UnreadableError(f"{option('students', True)} is for a table with no counts.")

    def _check_irt(self) -> None:
        method = option("method", self.method)
        if not self.has_items:
            raise UnreadableError(
                f"{method} needs two tables of items: name the common ones with "
                f"{option('anchor')}, and leave out {option('x')} and {option('y')}."
            )
        if self.bandwidth is not None or self.smoothing not in (None, "none"):
            name = "smoothing" if self.bandwidth is None else "bandwidth"
            raise UnreadableError(f"{option(name)} has no use with {method}: leave it out.")

    def _check_anchor(self) -> None:
        if self.score is not None and self.count is not None:
            raise UnreadableError(f"Give {option('score')} or {option('count')}, but not both.")
        if self.anchor_kind is None:
            raise UnreadableError(
                f"Add {option('anchor_kind', 'internal')} if the common items count towards the "
                f"total, or {option('anchor_kind', 'external')} if they do not."
            )
        if not self.has_items and max(len(several(self.anchor)), len(several(self.y_anchor))) > 1:
            raise UnreadableError(
                f"With {option('x')} and {option('y')}, {option('anchor')} is one column of anchor "
                "scores: name only that, or leave those two out if the files hold items."
            )

    def _refuse(self, why: str, *names: str) -> None:
        for name in filter(self.given.__contains__, names):
            raise UnreadableError(f"{option(name)} {why}.")
