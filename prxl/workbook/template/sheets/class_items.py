"""Items: alpha, the SEM and the item statistics of a class's pasted answers.

ITEMSTATS spills, and has no plain formula, so every edition has the same sums here. They are all
multiplied by the number of students squared, which keeps whole and half points exact.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from prxl.core.domains import POSITIVE, Domain
from prxl.core.screening import FEWEST_STUDENTS
from prxl.reliability import item_screening as screening
from prxl.reliability.item_analysis import MISKEY_Z, WEAK_CORRELATION, ItemFlag
from prxl.workbook.template import excel
from prxl.workbook.template.excel import AND, COUNT, IF, IFERROR, MAX, MIN, OR, SQRT, SUM
from prxl.workbook.template.expressions import Call, Expr, Ref, Stacked, as_column
from prxl.workbook.template.printing import FOLDED
from prxl.workbook.template.sheet import LEFT, MOVED, SIMULATED, Sheet
from prxl.workbook.template.variables import Variable

STUDENTS, ITEMS = 200, 60
_EXAMPLE_STUDENTS, _EXAMPLE_ITEMS = 31, 17
# So many of the example's students may be changed, to see what follows.
_MOST_CHANGED = 3
_SCORE = Variable("A score", Domain(0, includes_low=True), "General", optional=True)
_WIDTHS = (130, 75, 75, 90, 80, 80, 110, 130)
_ROWS_SHOWN = 33
_HEADINGS = "Points", "Blanks", "Difficulty", "Total r", "Rest r", "Alpha without"
# Hidden columns: two for each student, three for each item, and one for the whole test.
_BY_STUDENT = LEFT + len(_WIDTHS)
_BY_ITEM, _WHOLE = _BY_STUDENT + 2, _BY_STUDENT + 5
_PASTE = _WHOLE + 2
_MOST = Variable("The most points for one item", POSITIVE, "General")
# Each result's label, its number format, and the note beside it.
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
_OUTSIDE = (
    f"The paste runs outside the {STUDENTS} rows and {ITEMS} columns. Clear the rest, or use prxl "
    "items."
)
_NO_NAMES = "The row of item names holds scores. Paste them one row lower."
_TEXT = "A cell holds text or an error. Paste scores only, with no students' names or letters."
_LEFT_OVER = "Part of the example is left. Clear it all, and paste again."
_OUT_OF_RANGE = (
    "A score is below 0, or above the most for one item. Clear any IDs, totals, or codes such as "
    "9. If the score is real, raise that number."
)
_TOO_FINE = "A score is not in whole or half points. Clear any row of averages, or use prxl items."
_UNMARKED = (
    "No score is 0, so these may be the options that were chosen. Mark them first, or use prxl "
    "items."
)
_NOT_GIVEN = (
    "Many students have no score on some item. If they were not given it, clear that item or their "
    "rows. If those blanks are wrong answers, type 0 in them."
)


def _example() -> NDArray[np.int_]:
    """Simulated answers, with one item keyed the wrong way round."""
    # RandomState's streams, unlike Generator's, never change from one NumPy to the next.
    random = np.random.RandomState(1937)
    ability = random.normal(size=(_EXAMPLE_STUDENTS, 1))
    logits = 1.6 * ability + random.normal(0.3, 0.7, _EXAMPLE_ITEMS)
    logits[:, 6] *= -1
    scores = (random.uniform(size=logits.shape) < expit(logits)).astype(int)
    # A real student would hardly match this last row, which tells that the example is still there.
    scores[-1] = np.arange(_EXAMPLE_ITEMS) % 3 > 0
    return scores


def items_sheet() -> Sheet:
    sheet = Sheet(
        "Items",
        "A test's reliability, its SEM and how each item did, from a class's scores on each item.",
        _WIDTHS,
    )
    sheet.hidden_columns = _WHOLE - len(_WIDTHS)
    sheet.instruction(
        f"Clear the yellow block on the right, then paste the values of up to {STUDENTS} students "
        f"by {ITEMS} items. Its first row is for the items' names. Leave out students' names, IDs "
        "and totals."
    )
    most = sheet.input(_MOST, 1, note="Raise it for partial credit. A higher score is an error.")
    warning_row = sheet.new_row()
    places = [sheet.labelled(label, 1, note) for label, (_, note) in _RESULTS.items()]
    sheet.heading("Each item")
    sheet.put(sheet.next_row - 1, _PASTE, "The scores on each item", "heading", valign="vcenter")
    top, rows = sheet.new_row(), sheet.list_rows(ITEMS)
    sheet.header(top, LEFT, ["Item"], align="left")
    sheet.header(top, LEFT + 1, _HEADINGS)
    sheet.header(top, LEFT + 1 + len(_HEADINGS), ["Flag"], align="left", indent=1)
    sheet.repeated_rows = top, top

    answers = _Answers(sheet, top)
    test = _Analysis(sheet, rows, answers, answers.fault(_MOST.checked(most)))
    # The rows that would not fit the first page are folded away.
    sheet.folded = answers.rows[_ROWS_SHOWN:]
    # This cell is always filled, so it tells whether the rows are folded.
    is_folded = excel.has_hidden_entries(sheet.block(sheet.folded[:1], LEFT))
    later_items = sheet.block(answers.rows, _PASTE + _ROWS_SHOWN, ITEMS - _ROWS_SHOWN)
    hides_any = OR(excel.has_hidden_entries(answers.block), AND(is_folded, COUNT(later_items) > 0))
    note = IF(
        IFERROR(answers.changed <= _MOST_CHANGED, False), SIMULATED, IF(hides_any, FOLDED, "")
    )
    sheet.warn(warning_row, IF(test.fault.equals(""), note, test.fault), lines=2)
    test.write_results(places)
    test.write_items()
    sheet.ruled.append(sheet.block(rows, LEFT, len(_WIDTHS)))
    return sheet


class _Answers:
    """The pasted block, under the items' names. Beside each row: its total, and 1 if it is used."""

    def __init__(self, sheet: Sheet, top: int) -> None:
        self.sheet, self.example = sheet, _example()
        self.rows = rows = range(top + 1, top + 1 + STUDENTS)
        names = [f"Q{item + 1}" if item < _EXAMPLE_ITEMS else None for item in range(ITEMS)]
        self.names = [
            sheet.put(top, at, name, "input", num_format="@", align="center", bold=True)
            for at, name in enumerate(names, _PASTE)
        ]
        for (student, item), score in np.ndenumerate(self.example):
            place = rows[student], _PASTE + item
            sheet.put(*place, int(score), "input", num_format="General", align="center")
        student = Stacked([sheet.block(range(row, row + 1), _PASTE, ITEMS) for row in rows])
        self.totals = sheet.area(sheet.put(rows[0], _BY_STUDENT, SUM(student)))
        self.used = sheet.area(sheet.put(rows[0], _BY_STUDENT + 1, MIN(COUNT(student), 1)))
        self.block = sheet.restrict(sheet.block(rows, _PASTE, ITEMS), _SCORE)
        sheet.paste_areas.append(self.block)
        sheet.names["item_scores"] = self.block
        self.item = Stacked([sheet.block(rows, _PASTE + item) for item in range(ITEMS)])
        # How many of the example's students have another total now.
        totals = sheet.block(rows[:_EXAMPLE_STUDENTS], _BY_STUDENT)
        self.changed = excel.differences(totals, self.example.sum(axis=1).tolist())

    def fault(self, most: Expr) -> Expr:
        """What is wrong with the pasted cells, or else "". `most` is the highest allowed score."""
        sheet, block, names = self.sheet, self.block, self.sheet.area(*self.names)
        with_names = range(self.rows.start - 1, self.rows.stop)
        below = sheet.block(range(self.rows.stop, self.rows.stop + 3), _PASTE, ITEMS)
        beside = sheet.block(with_names, _PASTE + ITEMS, 3), sheet.block(with_names, _PASTE - 1)
        faults = {
            MOVED: IF(excel.keeps_size(block), False, True),
            _OUTSIDE: excel.COUNTA(below, *beside) > 0,
            _NO_NAMES: AND(COUNT(names) > 0, MAX(names) <= most),
            _TEXT: excel.COUNTA(block) > COUNT(block),
            _LEFT_OVER: self._has_leftovers(),
            _OUT_OF_RANGE: OR(MIN(block) < 0, MAX(block) > most),
            _TOO_FINE: excel.finer_than_halves(block) > 0,
            _UNMARKED: AND(MIN(block) > 0, MAX(block) > 1, COUNT(block) > 0),
        }
        return excel.first_message(faults)

    def _has_leftovers(self) -> Expr:
        """A paste that is shorter or narrower than the example leaves its last row or column."""
        rows = self.rows[:_EXAMPLE_STUDENTS]
        row = self.sheet.block(rows[-1:], _PASTE, _EXAMPLE_ITEMS)
        column = self.sheet.block(rows, _PASTE + _EXAMPLE_ITEMS - 1)
        is_left = OR(
            excel.differences(row, self.example[-1].tolist()).equals(0),
            excel.differences(column, self.example[:, -1].tolist()).equals(0),
        )
        return IFERROR(AND(is_left, self.changed > _MOST_CHANGED), False)


class _Analysis:
    """The sums of the test and of each item, in hidden columns, and the figures made from them."""

    def __init__(self, sheet: Sheet, rows: range, answers: _Answers, paste_fault: Expr) -> None:
        self.sheet, self.first_row, self.answers = sheet, rows[0], answers
        scores, totals = answers.item, answers.totals
        self.students = sheet.put(rows[0], _WHOLE, SUM(answers.used))
        self.total = sheet.put(rows[1], _WHOLE, SUM(totals))

        def covariance(one: Expr, other: Expr, other_sum: Expr) -> Expr:
            return self.students * excel.SUMPRODUCT(one, other) - SUM(one) * other_sum

        self.item_variance = sheet.put(rows[0], _BY_ITEM, covariance(scores, scores, SUM(scores)))
        self.with_total = sheet.put(rows[0], _BY_ITEM + 1, covariance(scores, totals, self.total))
        self.takers = sheet.put(rows[0], _BY_ITEM + 2, COUNT(scores))
        self.items = sheet.put(rows[2], _WHOLE, excel.COUNTIF(sheet.area(self.takers), ">0"))
        self.variance = sheet.put(rows[3], _WHOLE, covariance(totals, totals, self.total))
        self.summed_variances = sheet.put(rows[4], _WHOLE, SUM(sheet.area(self.item_variance)))
        pasted = sheet.put(rows[5], _WHOLE, paste_fault)
        found = IF(pasted.equals(""), self._fault_of_sums(), pasted)
        unread = "Give the most points for one item as a number above 0."
        self.fault = sheet.put(rows[6], _WHOLE, IFERROR(found, unread))

    def _fault_of_sums(self) -> Expr:
        # A column that adds up the others is half of the total, so has a quarter of its variance.
        has_total = AND(
            self.students >= screening.FEWEST_COUNTED,
            self.items > screening.FEWEST_PARTS,
            (MAX(self.sheet.area(self.item_variance)) * 4).equals(self.variance),
            (MAX(self.sheet.area(self.with_total)) * 2).equals(self.variance),
        )
        too_few = OR(self.items < 2, self.variance <= 0)
        faults = {
            "Paste at least two items, and two students whose totals differ.": too_few,
            "One column is the total of the others. Clear it.": has_total,
            _NOT_GIVEN: self._has_unseen_items(),
        }
        return excel.first_message(faults)

    def _has_unseen_items(self) -> Expr:
        """Whether some items have many blanks and the others hardly any, as with two booklets."""
        students, takers = self.students, self.sheet.area(self.takers)
        many = MAX(students * screening.MANY_BLANKS, FEWEST_STUDENTS)
        # Both counts include the columns that are not used.
        sparse = excel.count_under(takers, students - many + 1e-9)
        most_takers = IFERROR(excel.SMALL(takers, sparse), 0)
        hardly_any = (students - most_takers) / screening.JUMP
        jumps = excel.count_under(takers, students - hardly_any).equals(sparse)
        # Where no score is 0, the blanks are the wrong answers.
        return AND(most_takers > 0, jumps, MIN(self.answers.block).equals(0))

    def _if_sound(self, figure: Expr) -> Expr:
        return IF(self.fault.equals(""), figure, "#N/A")

    def write_results(self, places: list[tuple[int, int]]) -> None:
        sheet, students, items = self.sheet, self.students, self.items
        found = items / (items - 1) * (1 - self.summed_variances / self.variance)
        alpha = sheet.number(*places[0], self._if_sound(found), "label", "0.000")
        sheet.names["item_alpha"] = alpha
        sd, mean = SQRT(self.variance) / students, self.total / students
        low, high = (Call("RELBAND", alpha, students, items, result=end) for end in (0, 1))
        others = low, high, sd * SQRT(MAX(1 - alpha, 0)), mean, sd, students, items
        codes = [code for code, _ in _RESULTS.values()]
        for place, figure, code in zip(places[1:], others, codes[1:], strict=True):
            sheet.number(*place, self._if_sound(figure), "label", code)

    def write_items(self) -> None:
        sheet, row, students, scores = self.sheet, self.first_row, self.students, self.answers.item
        variance, with_total, is_used = self.item_variance, self.with_total, self.takers > 0

        def shown(figure: Expr) -> Expr:
            return IF(is_used, self._if_sound(IFERROR(figure, "")), "")

        def write(offset: int, figure: Expr, code: str = "0.000") -> Ref:
            return sheet.number(row, LEFT + offset, shown(figure), "body", code)

        name = Stacked(self.answers.names)
        numbered = as_column(f"Item {item + 1}" for item in range(ITEMS))
        sheet.put(row, LEFT, IF(is_used, IF(name.equals(""), numbered, name), ""), align="left")
        rest_variance, others = self.variance - with_total * 2 + variance, self.items - 1
        points = write(1, IF(MAX(scores) > 0, MAX(scores), 1), "General")
        write(2, students - self.takers, "0")
        write(3, SUM(scores) / students / points)
        write(4, with_total / SQRT(variance * self.variance))
        rest_r = write(5, (with_total - variance) / SQRT(variance * rest_variance))
        write(6, others / (others - 1) * (1 - (self.summed_variances - variance) / rest_variance))
        weak = IF(rest_r < WEAK_CORRELATION, str(ItemFlag.WEAK), "")
        low = IF(rest_r * SQRT(students - 1) < -MISKEY_Z, str(ItemFlag.MISKEYED), weak)
        flag = IF(variance.equals(0), str(ItemFlag.CONSTANT), IF(excel.ISNUMBER(rest_r), low, ""))
        sheet.put(row, LEFT + 7, shown(flag), indent=1, bold=True)
