"""Items: alpha, the SEM and the item statistics of a class's pasted answers.

ITEMSTATS spills, and has no plain formula, so every edition has the same sums here. They are all
multiplied by the number of students squared, which keeps whole and half points exact.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from prxl.core.domains import POSITIVE, Domain
from prxl.reliability.item_analysis import MISKEY_Z, WEAK_CORRELATION, ItemFlag
from prxl.reliability.item_screening import FEWEST_COUNTED, FEWEST_PARTS
from prxl.workbook.template import excel
from prxl.workbook.template.excel import (
    AND,
    COUNT,
    COUNTA,
    COUNTIF,
    IF,
    IFERROR,
    ISNUMBER,
    MAX,
    MIN,
    OR,
    SQRT,
    SUM,
    SUMPRODUCT,
    has_hidden_entries,
)
from prxl.workbook.template.expressions import Area, Expr, Ref, Term, call
from prxl.workbook.template.listings import MOVED, header
from prxl.workbook.template.printing import FOLDED
from prxl.workbook.template.sheet import LEFT, Sheet
from prxl.workbook.template.variables import Variable

STUDENTS, ITEMS = 200, 60
_EXAMPLE_STUDENTS, _EXAMPLE_ITEMS = 31, 17
_SCORE = Variable("A score", Domain(0, includes_low=True), "General")
_WIDTHS = (130, 75, 75, 90, 80, 80, 110, 130)
_ROWS_SHOWN = 33
_HEADINGS = "Points", "Blanks", "Difficulty", "Total r", "Rest r", "Alpha without"
# Hidden columns: two for each student, three for each item, and one for the whole test.
_BY_STUDENT = LEFT + len(_WIDTHS)
_BY_ITEM, _WHOLE = _BY_STUDENT + 2, _BY_STUDENT + 5
_PASTE = _WHOLE + 2
_MOST = Variable("The most points for one item", POSITIVE, "General")
_RESULTS = {
    "Reliability (Cronbach's alpha)": ("0.000", "For right-or-wrong items, this is KR-20."),
    "Its 95% interval, from": ("0.000", None),
    "Its 95% interval, to": ("0.000", None),
    "Standard error of measurement": ("0.00", "In points."),
    "Mean total": ("0.00", None),
    "Standard deviation": ("0.00", "The variance is divided by the number of students."),
    "Students": ("0", "A blank scores 0, but a wholly blank row is left out."),
    "Items": ("0", None),
}


class PastedAnswers(NamedTuple):
    """The items' names, their scores, and for each row its total and whether it has any score."""

    names: list[Ref]
    block: Area
    columns: list[Area]
    totals: Area
    sat: Area


def paste_answers(sheet: Sheet, top: int, left: int, workings: int) -> PastedAnswers:
    """A header at `top` and `left`, over scores. Two columns from `workings` on sum the rows."""
    names = [f"Q{number}" for number in range(1, _EXAMPLE_ITEMS + 1)]
    for item in range(ITEMS):
        name = names[item] if item < len(names) else None
        sheet.put(top, left + item, name, "input", num_format="@", align="center", bold=True)
    for (student, item), score in np.ndenumerate(_example()):
        place = top + 1 + student, left + item
        sheet.put(*place, int(score), "input", num_format="General", align="center")

    def cells(rows: range, columns: range) -> Area:
        return sheet.area(sheet.cell(rows[0], columns[0]), sheet.cell(rows[-1], columns[-1]))

    rows, columns = range(top + 1, top + 1 + STUDENTS), range(left, left + ITEMS)
    for row in rows:
        own = cells(range(row, row + 1), columns)
        sheet.put(row, workings, SUM(own))
        sheet.put(row, workings + 1, MIN(COUNT(own), 1))
    block = cells(rows, columns)
    sheet.restrict(
        [sheet.cell(rows[0], left), sheet.cell(rows[-1], columns[-1])], _SCORE, optional=True
    )
    sheet.paste_areas.append(block)
    sheet.names["item_scores"] = block
    return PastedAnswers(
        [sheet.cell(top, column) for column in columns],
        block,
        [sheet.strip(rows, column) for column in columns],
        *(sheet.strip(rows, column) for column in (workings, workings + 1)),
    )


def paste_fault(sheet: Sheet, answers: PastedAnswers, most: Expr) -> Expr:
    """What is wrong with the pasted cells, or else "". `most` is the highest allowed score."""
    block, header = answers.block, sheet.area(answers.names[0], answers.names[-1])
    top, left, bottom, right = block.corners
    around = [
        sheet.area(sheet.cell(*first), sheet.cell(*last))
        for first, last in (
            ((bottom + 1, left), (bottom + 3, right)),
            ((top - 1, right + 1), (bottom, right + 3)),
            ((top - 1, left - 1), (bottom, left - 1)),
        )
    ]
    faults = [
        (IF(excel.keeps_size(block), False, True), MOVED),
        (
            COUNTA(*around) > 0,
            f"The paste runs outside the {STUDENTS} rows and {ITEMS} columns. Clear the rest, or "
            "use prxl items.",
        ),
        (
            AND(COUNT(header) > 0, MAX(header) <= most),
            "The row of item names holds scores. Paste them one row lower.",
        ),
        (
            COUNTA(block) > COUNT(block),
            "A cell holds text or an error. Paste scores only, with no students' names or letters.",
        ),
        (
            _has_leftovers(sheet, answers),
            "Part of the example is left. Clear it all, and paste again.",
        ),
        (
            OR(MIN(block) < 0, MAX(block) > most),
            "A score is below 0, or above the most for one item. Clear any IDs, totals, or codes "
            "such as 9. If the score is real, raise that number.",
        ),
        (
            excel.finer_than_halves(block) > 0,
            "A score is not in whole or half points. Clear any row of averages, or use prxl items.",
        ),
        (
            AND(MIN(block) > 0, MAX(block) > 1, COUNT(block) > 0),
            "No score is 0, so these may be the options that were chosen. Mark them first, or use "
            "prxl items.",
        ),
    ]
    return excel.first_message(faults)


def changed_rows(sheet: Sheet, answers: PastedAnswers) -> Expr:
    """How many of the example's students have another total now."""
    top, column, *_ = answers.totals.corners
    totals = sheet.strip(range(top, top + _EXAMPLE_STUDENTS), column)
    return excel.differences(totals, _example().sum(axis=1).tolist())


def _has_leftovers(sheet: Sheet, answers: PastedAnswers) -> Expr:
    """A paste that is shorter or narrower than the example leaves its last row or column."""
    example, (top, left, *_) = _example(), answers.block.corners
    corner = sheet.cell(top + _EXAMPLE_STUDENTS - 1, left + _EXAMPLE_ITEMS - 1)
    row = sheet.area(sheet.cell(corner.row, left), corner)
    column = sheet.area(sheet.cell(top, corner.column), corner)
    is_left = OR(
        excel.differences(row, example[-1].tolist()).equals(0),
        excel.differences(column, example[:, -1].tolist()).equals(0),
    )
    # A few students' answers may be changed, to see what follows.
    return IFERROR(AND(is_left, changed_rows(sheet, answers) > 3), False)


def _example() -> NDArray[np.int_]:
    """Simulated answers, with one item keyed the wrong way round."""
    # RandomState's streams, unlike Generator's, never change from one NumPy to the next.
    random = np.random.RandomState(1937)
    logits = 1.6 * random.normal(size=(_EXAMPLE_STUDENTS, 1)) + random.normal(
        0.3, 0.7, _EXAMPLE_ITEMS
    )
    logits[:, 6] *= -1
    scores = (random.uniform(size=logits.shape) < expit(logits)).astype(int)
    # A real student would hardly match this last row, which tells that the example is still there.
    scores[-1] = np.arange(_EXAMPLE_ITEMS) % 3 > 0
    return scores


class _TestSums(NamedTuple):
    students: Ref
    items: Ref
    total: Ref
    variance: Ref
    item_variances: Ref


def items_sheet() -> Sheet:
    sheet = Sheet(
        "Items",
        "Items",
        "A test's reliability, its SEM and how each item did, from a class's scores on each item.",
        _WIDTHS,
        hidden_columns=_WHOLE - len(_WIDTHS),
    )
    sheet.instruction(
        f"Clear the yellow block on the right, then paste the values of up to {STUDENTS} students "
        f"by {ITEMS} items. Its first row is for the items' names. Leave out students' names, IDs "
        "and totals."
    )
    most = sheet.input(_MOST, 1, note="Raise it for partial credit. A higher score is an error.")
    warning_row = sheet.reserve(1).row
    places = [sheet.labelled(label, 1, note) for label, (_, note) in _RESULTS.items()]
    sheet.heading("Each item")
    sheet.put(sheet.next_row - 1, _PASTE, "The scores on each item", "heading", valign="vcenter")
    top = sheet.reserve(1).row
    header(sheet, top, LEFT, ["Item"], align="left")
    header(sheet, top, LEFT + 1, _HEADINGS)
    header(sheet, top, LEFT + 1 + len(_HEADINGS), ["Flag"], align="left", indent=1)
    rows = range(top + 1, top + 1 + ITEMS)
    sheet.next_row, sheet.repeated_rows = rows.stop, (top, top)

    answers = paste_answers(sheet, top, _PASTE, _BY_STUDENT)
    sums = _add_up(sheet, rows, answers)
    pasted = sheet.put(rows[5], _WHOLE, paste_fault(sheet, answers, _MOST.checked(most)))
    fault = sheet.put(rows[6], _WHOLE, _fault(sheet, rows, sums, pasted))
    is_example = IFERROR(changed_rows(sheet, answers) <= 3, False)
    example = IF(is_example, "The example's students are simulated.", _fold(sheet, rows, answers))
    sheet.warn(warning_row, IF(fault.equals(""), example, fault), lines=2)
    _write_results(sheet, places, sums, fault)
    for number, (row, name, column) in enumerate(
        zip(rows, answers.names, answers.columns, strict=True), 1
    ):
        _write_item(sheet, row, IF(name.equals(""), f"Item {number}", name), column, sums, fault)
    sheet.ruled.append(sheet.area(sheet.cell(rows[0], LEFT), sheet.cell(rows[-1], len(_WIDTHS))))
    return sheet


def _fold(sheet: Sheet, rows: range, answers: PastedAnswers) -> Expr:
    """Fold away the rows that would not fit the first page, and warn if one of them is in use."""
    sheet.folded = range(rows[_ROWS_SHOWN], rows.start + STUDENTS)
    later_items = sheet.area(
        sheet.cell(rows.start, _PASTE + _ROWS_SHOWN),
        sheet.cell(sheet.folded[-1], _PASTE + ITEMS - 1),
    )
    # This cell is always filled, so it tells whether the rows are folded.
    is_folded = has_hidden_entries(sheet.strip(rows[_ROWS_SHOWN:][:1], LEFT))
    hides_items = AND(is_folded, COUNT(later_items) > 0)
    return IF(OR(has_hidden_entries(answers.block), hides_items), FOLDED, "")


def _add_up(sheet: Sheet, rows: range, answers: PastedAnswers) -> _TestSums:
    """Beside each item: its variance, its covariance with the total, and its number of scores."""
    students = sheet.put(rows[0], _WHOLE, SUM(answers.sat))
    total = sheet.put(rows[1], _WHOLE, SUM(answers.totals))

    def covariance(scores: Area, others: Area, their_sum: Expr) -> Expr:
        return students * SUMPRODUCT(scores, others) - SUM(scores) * their_sum

    for row, scores in zip(rows, answers.columns, strict=True):
        sheet.put(row, _BY_ITEM, covariance(scores, scores, SUM(scores)))
        sheet.put(row, _BY_ITEM + 1, covariance(scores, answers.totals, total))
        sheet.put(row, _BY_ITEM + 2, COUNT(scores))
    return _TestSums(
        students,
        sheet.put(rows[2], _WHOLE, COUNTIF(sheet.strip(rows, _BY_ITEM + 2), ">0")),
        total,
        sheet.put(rows[3], _WHOLE, covariance(answers.totals, answers.totals, total)),
        sheet.put(rows[4], _WHOLE, SUM(sheet.strip(rows, _BY_ITEM))),
    )


def _fault(sheet: Sheet, rows: range, sums: _TestSums, pasted: Ref) -> Expr:
    # A column that adds up the others is half of the total, and so has a quarter of its variance.
    owns, shares = sheet.strip(rows, _BY_ITEM), sheet.strip(rows, _BY_ITEM + 1)
    has_total = AND(
        sums.students >= FEWEST_COUNTED,
        sums.items > FEWEST_PARTS,
        (MAX(owns) * 4).equals(sums.variance),
        (MAX(shares) * 2).equals(sums.variance),
    )
    too_few = "Paste at least two items, and two students whose totals differ."
    total = "One column is the total of the others. Clear it."
    of_sums = IF(OR(sums.items < 2, sums.variance <= 0), too_few, IF(has_total, total, ""))
    unread = "Give the most points for one item as a number above 0."
    return IFERROR(IF(pasted.equals(""), of_sums, pasted), unread)


def _write_results(
    sheet: Sheet, places: list[tuple[int, int]], sums: _TestSums, fault: Ref
) -> None:
    students, items = sums.students, sums.items
    found = items / (items - 1) * (1 - sums.item_variances / sums.variance)
    alpha = sheet.number(*places[0], IF(fault.equals(""), found, "#N/A"), "label", "0.000")
    sheet.names["item_alpha"] = alpha
    sd = SQRT(sums.variance) / students
    low, high = (call("RELBAND", alpha, students, items, result=end) for end in (0, 1))
    figures = low, high, sd * SQRT(MAX(1 - alpha, 0)), sums.total / students, sd, students, items
    for place, figure, (code, _) in zip(places[1:], figures, [*_RESULTS.values()][1:], strict=True):
        sheet.number(*place, IF(fault.equals(""), figure, "#N/A"), "label", code)


def _write_item(
    sheet: Sheet, row: int, name: Expr, scores: Area, sums: _TestSums, fault: Ref
) -> None:
    own, shared, answered = (sheet.cell(row, _BY_ITEM + at).fixing(column=True) for at in range(3))

    def shown(figure: Term) -> Expr:
        return IF(answered > 0, IF(fault.equals(""), IFERROR(figure, ""), "#N/A"), "")

    def write(offset: int, figure: Expr, code: str = "0.000") -> Ref:
        return sheet.number(row, LEFT + offset, shown(figure), "body", code).fixing(column=True)

    rest, others = sums.variance - shared * 2 + own, sums.items - 1
    sheet.put(row, LEFT, IF(answered > 0, name, ""), align="left")
    points = write(1, IF(MAX(scores) > 0, MAX(scores), 1), "General")
    write(2, sums.students - answered, "0")
    write(3, SUM(scores) / sums.students / points)
    write(4, shared / SQRT(own * sums.variance))
    rest_r = write(5, (shared - own) / SQRT(own * rest))
    write(6, others / (others - 1) * (1 - (sums.item_variances - own) / rest))
    weak = IF(rest_r < WEAK_CORRELATION, str(ItemFlag.WEAK), "")
    low = IF(rest_r * SQRT(sums.students - 1) < -MISKEY_Z, str(ItemFlag.MISKEYED), weak)
    flag = IF(own.equals(0), str(ItemFlag.CONSTANT), IF(ISNUMBER(rest_r), low, ""))
    sheet.put(row, LEFT + 7, shown(flag), indent=1, bold=True)
