"""The sheet that gives a band, and the chance of being over a cut, for each pasted percentile."""

from itertools import zip_longest

from prxl.core.domains import PROPORTION, Domain
from prxl.core.typed import END_SHARE
from prxl.output.style import CHANCE_FORMAT
from prxl.workbook.template import excel
from prxl.workbook.template.excel import AND, IF, IFERROR, ISNUMBER, MAX, MIN, OR, SUBSTITUTE
from prxl.workbook.template.expressions import Call, Expr, Ref, as_column, expression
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
# Hidden columns of workings. Beside the headings, they hold what applies to the whole list.
_SUFFIX, _DIGITS, _NUMBER, _SIDE, _HAS_DECIMALS, _EDGE, _END = range(_NOTE + 1, _NOTE + 8)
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
    first = sheet.cell(rows[0], _ENTRY).fixing()
    accepts = OR(first.equals(""), excel.ISTEXT(first), _PERCENTILE.allows(first))
    sheet.rules.append(Rule(sheet.block(rows, _ENTRY), accepts, _PERCENTILE.advice))

    in_points, in_shares = unit.equals(POINTS), unit.equals(PROPORTIONS)
    share = IF(AND(in_points, cut > 1), cut / 100, IF(AND(in_shares, cut < 1), cut, "#NUM!"))
    cut = sheet.put(top, _SUFFIX, _PERCENTILE.checked(cut, share))
    folded = print_filled_rows(sheet, rows, [_ID, _ENTRY], shown=len(_EXAMPLES) + 2)
    too_long = f"Rows past the first {ROWS} get no results. For a longer list, use prxl report."
    of_cut = IF(ISNUMBER(cut), folded, "The cut does not fit the unit chosen above.")
    sheet.warn(warning_row, IF(sheet.overflows(rows, _ID, 2), too_long, of_cut))

    entry = sheet.block(rows, _ENTRY).each()
    is_unmoved = excel.level_with(sheet.block(rows, _ID).each(), entry)
    side, found = _read(sheet, entry, in_points, in_shares)
    # Only rows past the end of the list are left empty: "" would count as more than any chance.
    is_listed = Expr("ROW()", as_column([row + 1 for row in rows])) <= sheet.printed_rows
    read = IF(is_listed, IF(is_unmoved, found, "#REF!"), "")
    rank = sheet.number(rows[0], _READ, read, "cell", "0.0%")
    edge, end = _range_of(sheet, rank, side)
    for column, figure, code in (
        (_LOW, Call("PRBAND", rel, rank, level), "0.0%"),
        (_HIGH, Call("PRBAND", rel, rank, level, result=1), "0.0%"),
        (_CHANCE, Call("CUTCHANCE", rel, edge, cut, "true", 0.5, end), CHANCE_FORMAT),
    ):
        sheet.number(rows[0], column, IF(rank.equals(""), "", figure), "cell", code)

    low, high = points(MIN(edge, end)), points(MAX(edge, end))
    span = IF(edge.equals(end), "", "Stands for any rank from " & low & " to " & high & ".")
    has_number = ISNUMBER(sheet.block(rows, _NUMBER).each())
    unread = IF(has_number, "Not a percentile in the unit chosen above.", "No percentile.")
    remark = IF(ISNUMBER(rank), span, IFERROR(rank, IF(is_unmoved, unread, MOVED)))
    sheet.put(rows[0], _NOTE, remark, "cell", align="left", indent=1)
    sheet.names["student_entries"] = sheet.block(rows, _ID, 2)
    sheet.names["student_results"] = sheet.block(rows, _READ, _NOTE - _READ)
    return sheet


def _read(sheet: Sheet, entry: Ref, in_points: Expr, in_shares: Expr) -> tuple[Ref, Expr]:
    """The side on which each entry is open, which is 1 for ">99", and its rank as a proportion."""
    first, text = entry.row, excel.TRIM(SUBSTITUTE(entry, "\N{NO-BREAK SPACE}", " "))
    # A suffix, as in 94th, makes the number 0.94.
    is_ordinal = OR(*(excel.RIGHT(text, 2).equals(ending) for ending in ("st", "nd", "rd", "th")))
    length = IF(excel.RIGHT(text, 1).equals("%"), 1, IF(is_ordinal, 2, 0))
    suffix = sheet.put(first, _SUFFIX, IFERROR(length, 0))
    before = excel.TRIM(excel.MID(text, 1, excel.LEN(text) - suffix))
    digits = sheet.put(first, _DIGITS, IFERROR(before, ""))
    # VALUE also reads dates, times and fractions. Only a plain number survives the trip back.
    is_plain = _significant(excel.VALUE(digits)).equals(_significant(digits))
    parsed = excel.VALUE(digits) / IF(suffix > 0, 100, 1)
    number = sheet.put(first, _NUMBER, IFERROR(IF(is_plain, parsed, ""), ""))

    # A column with nothing above 1 is far more likely to hold proportions than first percentiles.
    any_points = excel.COUNTIF(sheet.area(number), ">1") > 0
    unit_fits = sheet.put(first - 1, _DIGITS, IF(in_points, any_points, in_shares))
    # Among points, 0.94 may be a cell that shows 94%, so it is refused and not guessed at.
    bare = IF(in_points, IF(number >= 1, number / 100, "#NUM!"), number)
    scaled = IF(suffix > 0, number, IF(unit_fits, bare, "#NUM!"))
    is_100 = IF(ISNUMBER(number), IFERROR(scaled.equals(1), False), False)
    bound = SUBSTITUTE(text, " ", "")
    is_above = OR(OR(bound.equals(">99"), bound.equals("99+")), is_100)
    is_below = OR(bound.equals("<1"), bound.equals("1-"))
    side = sheet.put(first, _SIDE, IFERROR(IF(is_above, 1, IF(is_below, -1, 0)), 0))
    rank = IF(ISNUMBER(number), IF(AND(scaled > 0, scaled < 1), scaled, "#NUM!"), "#N/A")
    return side, IF(side > 0, 1 - END_SHARE, IF(side < 0, END_SHARE, rank))


def _range_of(sheet: Sheet, rank: Ref, side: Ref) -> tuple[Ref, Ref]:
    """The inner and outer ends of the range that each rank stands for, as in `core.rank_caps`.

    For most, both are the rank itself.
    """
    first, top, ranks, sides = rank.row, rank.row - 1, sheet.area(rank), sheet.area(side)
    is_fine = AND(side.equals(0), excel.ABS(rank - excel.ROUND(rank, 2)) > 1e-9)
    has_decimals = sheet.put(first, _HAS_DECIMALS, IFERROR(IF(is_fine, 1, 0), 0))
    are_whole = sheet.put(top, _HAS_DECIMALS, MAX(sheet.area(has_decimals)).equals(0))
    # Whole ranks stop at 1 and 99, and others at 0.1 and 99.9 unless some lie beyond. A cap that
    # is off the scale matches no rank.
    goes_lower = excel.COUNTIF(ranks, "<" & expression(0.000999999)) > 0
    goes_higher = excel.COUNTIF(ranks, ">" & expression(0.999000001)) > 0
    low_cap = sheet.put(top, _NUMBER, IF(are_whole, 0.01, IF(goes_lower, -1, 0.001)))
    high_cap = sheet.put(top, _SIDE, IF(are_whole, 0.99, IF(goes_higher, 2, 0.999)))
    # A cap covers all beyond it. Beside ">99", a 99 ends where that begins.
    lowest = sheet.put(top, _EDGE, IF(AND(are_whole, MIN(sides) < 0), END_SHARE, 0))
    highest = sheet.put(top, _END, IF(AND(are_whole, MAX(sides) > 0), 1 - END_SHARE, 1))
    is_low, is_high = (IFERROR(excel.ABS(rank - cap) < 1e-9, False) for cap in (low_cap, high_cap))
    half_step = IF(are_whole, END_SHARE, END_SHARE / 10)
    edge = IF(is_high, rank - half_step, IF(is_low, rank + half_step, rank))
    end = IF(side.equals(0), IF(is_high, highest, IF(is_low, lowest, rank)), (side + 1) / 2)
    return sheet.put(first, _EDGE, edge), sheet.put(first, _END, end)


def _significant(number: Expr) -> Expr:
    """A number's text without zeros or the decimal mark, which varies by language."""
    return SUBSTITUTE(SUBSTITUTE(number, "0", ""), excel.MID(0.5, 2, 1), "")
