"""The sheet that gives a band, and the chance of being over a cut, for each pasted percentile."""

from itertools import zip_longest

from prxl.core.domains import PROPORTION, Domain
from prxl.core.typed import END_SHARE
from prxl.output.style import CHANCE_FORMAT
from prxl.workbook.template import excel
from prxl.workbook.template.excel import AND, IF, IFERROR, ISNUMBER, MAX, MIN, OR, SUBSTITUTE
from prxl.workbook.template.expressions import Call, Expr, Ref, as_column
from prxl.workbook.template.printing import print_filled_rows
from prxl.workbook.template.sheet import LEFT, MOVED, Rule, Sheet
from prxl.workbook.template.variables import RELIABILITY, Variable, points

ROWS = 500
POINTS, PROPORTIONS = "0 to 100", "0 to 1"
# A made-up class.
_EXAMPLES: tuple[int | str, ...] = (94, 97, 50, 88, 95, ">99", 72, 91, 23, 96, 64, 38, 81, 12, 57)
_EXAMPLES += (93, 45, 76, 98, 31, 85, 68, 7, 90, 53, 79, 42, 92, 61, 18)
_HEADINGS = ("Percentile", "Read as", "Band from", "Band to", "Chance over the cut")
_WIDTHS = (112, 92, 80, 76, 70, 84, 290)
_ID, _ENTRY, _READ, _LOW, _HIGH, _CHANCE, _NOTE = range(LEFT, LEFT + 7)
_SUFFIX, _DIGITS, _NUMBER, _SIDE, _IS_FINE, _EDGE, _END = range(_NOTE + 1, _NOTE + 8)
_PERCENTILE = Variable("A percentile", Domain(0, 100, includes_high=True), "General")
_LEVEL = Variable("How sure the band is", PROPORTION, optional=True)


def students() -> Sheet:
    sheet = Sheet(
        "Students",
        "The band around each student's reported percentile, and their chance of being over a cut.",
        _WIDTHS,
    )
    sheet.hidden_columns = _END - _NOTE
    sheet.heading("The test and the cut")
    rel = sheet.input(RELIABILITY, 0.9, note="From the test's technical manual.")
    note = "Choose 0 to 1 for 0.94, or for cells formatted as 94%. Text such as 94th suits either."
    unit = sheet.choice("Percentiles run from", (POINTS, PROPORTIONS), note)
    cut = sheet.input(_PERCENTILE, 95, "The cut", "In the same unit as the percentiles.")
    level = sheet.input(_LEVEL, None, note="Such as 0.9. Left blank it is 68%.")
    sheet.heading("The students")
    sheet.paragraph(
        "The band is the one that a publisher would print: one standard error each way, unless set "
        "above. The chance is that the student truly ranks above the cut, which allows for very "
        "high and very low reports being partly luck.",
        "note",
    )
    sheet.instruction(f"Replace the made-up examples with up to {ROWS} rows, pasting values only.")
    warning_row, top, rows = sheet.new_row(), sheet.new_row(42), sheet.list_rows(ROWS)
    sheet.header(top, _ID, ["Student"], align="left")
    sheet.header(top, _ENTRY, _HEADINGS)
    sheet.header(top, _NOTE, ["Note"], align="left", indent=1)
    sheet.repeated_rows = top, top
    for place, (row, example) in enumerate(zip_longest(rows, _EXAMPLES), 1):
        # As text, an identifier keeps its leading zeros.
        sheet.put(row, _ID, f"S{place:04}" if example else None, "input", num_format="@")
        sheet.number(row, _ENTRY, example, "input")
    listed = _List(sheet, rows)
    first = sheet.cell(rows[0], _ENTRY).fixing()
    accepts = OR(first.equals(""), excel.ISTEXT(first), _PERCENTILE.allows(first))
    sheet.rules.append(Rule(sheet.block(rows, _ENTRY), accepts, _PERCENTILE.advice))

    in_points, in_shares = unit.equals(POINTS), unit.equals(PROPORTIONS)
    share = IF(AND(in_points, cut > 1), cut / 100, IF(AND(in_shares, cut < 1), cut, "#NUM!"))
    cut = sheet.put(top, _SUFFIX, _PERCENTILE.checked(cut, share))
    # A column with nothing above 1 is far more likely to hold proportions than first percentiles.
    any_points = excel.COUNTIF(sheet.block(rows, _NUMBER), ">1") > 0
    unit_fits = sheet.put(top, _DIGITS, IF(in_points, any_points, in_shares))
    folded = print_filled_rows(sheet, rows, [_ID, _ENTRY], shown=len(_EXAMPLES) + 2)
    too_long = f"Rows past the first {ROWS} get no results. For a longer list, use prxl report."
    of_cut = IF(ISNUMBER(cut), folded, "The cut does not fit the unit chosen above.")
    sheet.warn(warning_row, IF(sheet.overflows(rows, _ID, 2), too_long, of_cut))
    listed.read(in_points, unit_fits)
    sides = sheet.block(rows, _SIDE)
    # Where whole ranks stop at 99, it covers all above. Beside ">99", it ends where that begins.
    is_whole = sheet.put(top, _IS_FINE, MAX(sheet.block(rows, _IS_FINE)).equals(0))
    lowest = sheet.put(top, _EDGE, IF(MIN(sides) < 0, END_SHARE, 0))
    highest = sheet.put(top, _END, IF(MAX(sides) > 0, 1 - END_SHARE, 1))
    listed.find_range(is_whole, lowest, highest)
    listed.answer(rel, level, cut)
    sheet.names["student_entries"] = sheet.block(rows, _ID, 2)
    sheet.names["student_results"] = sheet.block(rows, _READ, _NOTE - _READ)
    return sheet


class _List:
    """The formulas that run down the list. Their workings go in hidden columns."""

    def __init__(self, sheet: Sheet, rows: range) -> None:
        self.sheet, self.rows = sheet, rows
        label, entry = sheet.block(rows, _ID).each(), sheet.block(rows, _ENTRY).each()
        self.is_unmoved = excel.level_with(label, entry)
        self.typed = text = excel.TRIM(SUBSTITUTE(entry, "\N{NO-BREAK SPACE}", " "))

        # A suffix, as in 94th, makes the number 0.94.
        ordinal = OR(*(excel.RIGHT(text, 2).equals(ending) for ending in ("st", "nd", "rd", "th")))
        length = IF(excel.RIGHT(text, 1).equals("%"), 1, IF(ordinal, 2, 0))
        self.suffix = self._put(_SUFFIX, IFERROR(length, 0))
        before = excel.TRIM(excel.MID(text, 1, excel.LEN(text) - self.suffix))
        digits = self._put(_DIGITS, IFERROR(before, ""))
        # VALUE also reads dates, times and fractions. Only a plain number survives the trip back.
        is_plain = _significant(excel.VALUE(digits)).equals(_significant(digits))
        number = excel.VALUE(digits) / IF(self.suffix > 0, 100, 1)
        self.number = self._put(_NUMBER, IFERROR(IF(is_plain, number, ""), ""))

    def _put(self, column: int, working: Expr) -> Ref:
        return self.sheet.put(self.rows[0], column, working)

    def _show(self, column: int, figure: Expr, code: str = "0.0%") -> Ref:
        return self.sheet.number(self.rows[0], column, figure, "cell", code)

    def read(self, in_points: Expr, unit_fits: Ref) -> None:
        """The entry as a proportion, and the side on which a bound such as ">99" is open."""
        number, text = self.number, SUBSTITUTE(self.typed, " ", "")
        # Among points, 0.94 may be a cell that shows 94%, so it is refused and not guessed at.
        bare = IF(in_points, IF(number >= 1, number / 100, "#NUM!"), number)
        scaled = IF(self.suffix > 0, number, IF(unit_fits, bare, "#NUM!"))
        is_100 = IF(ISNUMBER(number), IFERROR(scaled.equals(1), False), False)
        is_above = OR(OR(text.equals(">99"), text.equals("99+")), is_100)
        is_below = OR(text.equals("<1"), text.equals("1-"))
        self.side = side = self._put(_SIDE, IFERROR(IF(is_above, 1, IF(is_below, -1, 0)), 0))
        rank = IF(ISNUMBER(number), IF(AND(scaled > 0, scaled < 1), scaled, "#NUM!"), "#N/A")
        found = IF(side > 0, 1 - END_SHARE, IF(side < 0, END_SHARE, rank))
        # Only rows past the end of the list are left empty: "" would count as more than any chance.
        row_number = Expr("ROW()", as_column([row + 1 for row in self.rows]))
        is_listed = row_number <= self.sheet.printed_rows
        self.rank = self._show(_READ, IF(is_listed, IF(self.is_unmoved, found, "#REF!"), ""))
        is_fine = AND(side.equals(0), excel.ABS(self.rank - excel.ROUND(self.rank, 2)) > 1e-9)
        self._put(_IS_FINE, IFERROR(IF(is_fine, 1, 0), 0))

    def find_range(self, is_whole: Ref, lowest: Ref, highest: Ref) -> None:
        """The two ends of the range that the entry stands for. For most, both are the entry."""
        rank, side = self.rank, self.side
        is_99, is_1 = (AND(is_whole, rank.equals(cap)) for cap in (0.99, 0.01))
        self.edge = self._put(_EDGE, IF(is_99, 0.99 - END_SHARE, IF(is_1, 0.01 + END_SHARE, rank)))
        end = IF(is_99, highest, IF(is_1, lowest, rank))
        self.end = self._put(_END, IF(side.equals(0), end, (side + 1) / 2))

    def answer(self, rel: Ref, level: Ref, cut: Ref) -> None:
        rank, edge, end, is_empty = self.rank, self.edge, self.end, self.rank.equals("")
        self._show(_LOW, IF(is_empty, "", Call("PRBAND", rel, rank, level)))
        self._show(_HIGH, IF(is_empty, "", Call("PRBAND", rel, rank, level, result=1)))
        chance = Call("CUTCHANCE", rel, edge, cut, "true", 0.5, end)
        self._show(_CHANCE, IF(is_empty, "", chance), CHANCE_FORMAT)
        low, high = points(MIN(edge, end)), points(MAX(edge, end))
        span = IF(edge.equals(end), "", "Stands for any rank from " & low & " to " & high & ".")
        misfit = "Not a percentile in the unit chosen above."
        fault = IF(self.is_unmoved, IF(ISNUMBER(self.number), misfit, "No percentile."), MOVED)
        note = IF(ISNUMBER(rank), span, IFERROR(rank, fault))
        self.sheet.put(self.rows[0], _NOTE, note, "cell", align="left", indent=1)


def _significant(number: Expr) -> Expr:
    """A number's text without zeros or the decimal mark, which varies by language."""
    return SUBSTITUTE(SUBSTITUTE(number, "0", ""), excel.MID(0.5, 2, 1), "")
