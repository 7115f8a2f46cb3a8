"""What `items_report` takes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import ClassVar

from prxl.core.errors import UnreadableError, option
from prxl.core.files import PathLike
from prxl.irt.calibration import FEWEST_FOR_SLOPE
from prxl.irt.fitting import MODELS, ModelName
from prxl.reliability.conditional_sems import SEM_METHODS, SemMethod
from prxl.reliability.item_scores import BlankRule
from prxl.reports import options as shared
from prxl.reports import scale_options
from prxl.reports.jobs import COLUMN, FILE, NUMBER, ROWS, SHEET, TEXT, choice, declare, table
from prxl.reports.options import ReadingOptions
from prxl.tables.attempts import Attempt
from prxl.tables.key_files import AnswerKey
from prxl.tables.reading import Values
from prxl.tables.table import Source


class ItemsOptions(ReadingOptions):
    """Find a test's reliability, SEMs and poor items."""

    command = "items"
    basic = "cut", "key"
    topics: ClassVar = {
        "Scoring": ("items", "unscored", "max_points", "blanks", "trust_key", "domain", "strata"),
        "Bank and IRT": (
            *("bank", "model", "old_form", "old_cut", "theta_cut", "free", "d", "bank_sheet"),
        ),
        "Groups": ("dif",),
    }
    examples = (
        "prxl items answers.csv --cut 42 -o items.xlsx\n"
        "prxl items answers.csv --bank bank.xlsx --old-form Form=2026 --old-cut 42 -o items.xlsx"
    )

    source: Source = table(
        "Answers",
        "A sheet or a CSV file, with a row for each candidate and a column for each item. That "
        "holds scores, or with `key` the options that were chosen.",
        "FILE",
    )
    output: PathLike | None = shared.OUTPUT
    _: KW_ONLY
    cut: Values = declare(
        NUMBER, "Pass mark", "The lowest passing total, such as 42 or 70%.", (), lasts=False
    )
    key: AnswerKey | None = declare(
        FILE | TEXT,
        "Key",
        "The right options, such as BDAC or B,D,A/B,- (two are right, and the last item holds "
        "scores), or a table of them, whose column Domain gives subscores.",
        lasts=False,
    )
    items: Values = declare(
        COLUMN, "Items", "The items, such as Q1:Q60, Q* or Q1,Q4, if prxl cannot tell.", ()
    )
    unscored: Values = shared.UNSCORED
    id: Values = shared.ID
    attempt: Attempt | None = shared.ATTEMPT
    across: bool = shared.ACROSS
    long: Sequence[str] | None = shared.LONG
    trust_key: bool = shared.TRUST_KEY
    max_points: Values = shared.MAX_POINTS
    blanks: BlankRule | None = shared.BLANKS
    method: SemMethod = choice(SEM_METHODS, "SEMs", "How to find the SEM at each score.", "keats")
    strata: Values = declare(
        TEXT,
        "Strata",
        "Each item's content area, for stratified alpha and subscores.",
        form="A,A,B...",
        lasts=False,
    )
    level: float | str | None = declare(NUMBER, "Level", "How sure a band is, if not 0.68.")
    domain: str | None = declare(
        TEXT, "Key's domains", "The key's column of domains, for subscores, if not headed Domain."
    )
    dif: Mapping[str, Values] | None = declare(
        ROWS,
        "DIF for",
        "Check whether any item is harder for this group, as in Gender=F, than for the others.",
        lasts=False,
    )
    scale_table: Source | None = declare(
        FILE,
        "Scale table",
        "This form's raw scores and scale scores, or the conversion that prxl wrote for it, which "
        "also carries its pass mark.",
        lasts=False,
    )
    scale_columns: Sequence[str] | None = scale_options.COLUMNS
    scale_step: float | None = scale_options.STEP
    same_form: bool = scale_options.SAME_FORM
    scale_sheet: str | None = scale_options.SCALE_SHEET
    model: ModelName | None = choice(
        MODELS,
        "IRT model",
        f"Calibrate the items. 2pl needs {FEWEST_FOR_SLOPE} candidates. With `bank`, the default "
        "is the bank's own.",
    )
    bank: Source | None = declare(
        FILE,
        "Item bank",
        "A table headed Item, b (or b1, b2...) and any a. Its items are held as anchors, and the "
        "others are put on its scale. It is only read.",
    )
    old_form: str | None = declare(
        TEXT,
        "Old form",
        "Which rows of the bank were last year's form: a column that marks them, a value as in "
        "Form=2026, or all.",
        lasts=False,
    )
    old_cut: float | None = declare(
        NUMBER, "Old pass mark", "The pass mark on `old_form`, to carry to this one.", lasts=False
    )
    theta_cut: float | None = declare(
        NUMBER, "Passing theta", "The pass mark as an ability on the bank's scale.", lasts=False
    )
    free: Values = declare(
        COLUMN, "Freed anchors", "Items to fit afresh, though the bank has them.", (), lasts=False
    )
    d: float | None = declare(NUMBER, "Bank's D", "The constant that multiplies each a: 1 or 1.7.")
    bank_sheet: str | None = declare(SHEET, "Bank's sheet", "The item bank's sheet.")
    language: str | None = shared.LANGUAGE
    wording: Source | None = shared.WORDING
    wording_sheet: str | None = shared.WORDING_SHEET

    def check(self) -> None:
        """Refuse options that do not go together."""
        given = self.given
        if not isinstance(self.dif or {}, Mapping):
            raise UnreadableError(f"{option('dif')} is a dictionary, such as {{'Gender': 'F'}}.")
        needs = dict.fromkeys(
            ("old_form", "old_cut", "theta_cut", "free", "d", "bank_sheet"), "bank"
        )
        for name, needed in [*needs.items(), ("old_form", "old_cut"), ("old_cut", "old_form")]:
            if name in given and needed not in given:
                raise UnreadableError(f"{option(name)} needs {option(needed)}: add it.")
        if len(marks := [name for name in ("cut", "old_cut", "theta_cut") if name in given]) > 1:
            raise UnreadableError(
                f"{option(marks[0])} and {option(marks[1])} each set the pass mark: give one."
            )
