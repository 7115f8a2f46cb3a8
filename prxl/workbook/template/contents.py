"""Which sheets the template has, and in what order."""

from collections.abc import Callable, Iterable
from functools import partial

from prxl.core.errors import UnreadableError
from prxl.workbook.template.figures import DATA_COLUMNS
from prxl.workbook.template.listings import steps
from prxl.workbook.template.printing import fill_pages
from prxl.workbook.template.sheet import COLUMN_WIDTH, Formulas, Sheet
from prxl.workbook.template.sheets import exhibits, ideas, two_students
from prxl.workbook.template.sheets.check import check
from prxl.workbook.template.sheets.class_items import items_sheet
from prxl.workbook.template.sheets.equating import anchor_equating, equating
from prxl.workbook.template.sheets.functions import functions
from prxl.workbook.template.sheets.group_sizes import classes_and_schools
from prxl.workbook.template.sheets.my_test import Presets, my_test
from prxl.workbook.template.sheets.retest_policies import retest_policies
from prxl.workbook.template.sheets.start import start
from prxl.workbook.template.sheets.students import students
from prxl.workbook.template.sheets.two_tests import two_tests

# Under the question that they answer. Each is given the sheet that holds the charts' numbers.
_BY_QUESTION: dict[str, dict[str, Callable[[Sheet], Sheet]]] = {
    "How often is a reported percentile close to the true one?": {
        "IA": partial(exhibits.hit_rate, "IA", 0.5),
        "IB": partial(exhibits.hit_rate, "IB", 0.75),
        "IC": exhibits.hit_rates_across,
        "ID": exhibits.four_students,
        "IE": exhibits.random_student,
    },
    "How often is a student reported on the wrong side of a standard?": {
        "IF": partial(exhibits.against_standard, "IF", 0.5, steps(0.2, 0.8, 0.05)),
        "IG": partial(exhibits.against_standard, "IG", 0.9, steps(0.65, 0.975, 0.025)),
        "IH": partial(exhibits.against_standard, "IH", 0.75, [0.5, *steps(0.6, 0.9, 0.05)]),
    },
    "Would a second sitting give the same percentile?": {
        "IIA": partial(exhibits.retest, "IIA", 0.5),
        "IIB": partial(exhibits.retest, "IIB", 0.75),
        "IIC": exhibits.retests_across,
    },
    "Is the student with the higher percentile really ahead?": {
        "IIIA": two_students.reversals,
        "IIIB": two_students.differences,
    },
    "Why are ranks so uncertain, and would a longer test help?": {
        "Table 1": ideas.bands_and_length,
        "Figures 3-5": ideas.diagrams,
    },
}
EXHIBITS = [number for exhibits in _BY_QUESTION.values() for number in exhibits]


def describe(formulas: Formulas, presets: Presets, wanted: Iterable[str] | None) -> list[Sheet]:
    """Every sheet of an edition, with only the chosen exhibits."""
    chosen = _choose(wanted)
    data = Sheet(
        "Chart data",
        "The numbers behind the charts. They follow the other sheets' inputs, and contours are "
        "interpolated.",
        (COLUMN_WIDTH,) * DATA_COLUMNS,
        hidden=True,
    )
    data.skip()
    # Start lists each sheet beside the question that brings a reader to it.
    own_test = {
        "How far can we trust a percentile on our test?": [my_test(presets, data, formulas)],
        "How sure can we be that each of these students is over a cut?": [students()],
        "Should we select on both tests, either, or their mean?": [two_tests(data)],
        "Should we allow retests, and keep the best or the mean?": [retest_policies(data)],
        "How far can we trust a class's or a school's percentile?": [classes_and_schools(data)],
        "How reliable is our own test, and which items are poor?": [items_sheet()],
        "Which score on one form matches a score on another?": [equating(data)],
        "What is this year's pass mark, from last year's?": [anchor_equating()],
    }
    papers = {
        question: [make(data) for number, make in makers.items() if number in chosen]
        for question, makers in _BY_QUESTION.items()
    }
    reference = {
        "Which functions can I use in my own workbook?": [functions()],
        "Does my spreadsheet get the paper's values?": [check(formulas)],
    }
    groups = {"Your own test": own_test, "The paper's exhibits": papers, "Reference": reference}
    listed = [sheet for group in groups.values() for each in group.values() for sheet in each]
    for sheet in listed:
        fill_pages(sheet)
    return [start(groups, formulas), *listed, data]


def _choose(wanted: Iterable[str] | None) -> list[str]:
    names = EXHIBITS if wanted is None else [wanted] if isinstance(wanted, str) else list(wanted)
    known = {_key(number): number for number in EXHIBITS}
    for name in names:
        if _key(name) not in known:
            choices = ", ".join(EXHIBITS)
            raise UnreadableError(f"There is no exhibit {name!r}. Choose from {choices}.")
    return [known[_key(name)] for name in names]


def _key(name: str) -> str:
    return "".join(str(name).lower().split()).removeprefix("exhibit")
