"""The first sheet: a link from each question to the sheet that answers it, and the terms."""

from collections.abc import Mapping, Sequence

from prxl.output.style import MUTED, RULE
from prxl.workbook.template.sheet import LEFT, START, Formulas, Sheet

_LIVE = "Change a yellow cell, and the tables, charts and sentences on its sheet follow. "
_EDITIONS: dict[Formulas, str] = {
    "plain": _LIVE + "This edition uses only Excel's own formulas, and needs no add-in or macros.",
    "addin": _LIVE + "This edition calls the prxl add-in: install it, and enable macros. "
    "If the file was downloaded or e-mailed, close it first, right-click it, choose Properties, "
    "and tick Unblock. Each table is one array formula, which is the quick way to call the add-in.",
    "lambda": _LIVE + "This edition calls named LAMBDAs, and needs Microsoft 365 or Excel 2024.",
    "values": "This edition holds numbers only. Nothing in it recalculates, so its sheets are "
    "protected, with no password. To try other inputs, use the plain edition.",
}
_TERMS = {
    "True percentile": "Where a student would rank if the test had no error of measurement.",
    "Reliability": "The share of the variance in scores that is not error, from the test's manual.",
    "Tolerance": "How close counts as close. A tolerance of 0.10 is 10 percentile points.",
    "Hit rate": "The chance that the reported percentile is within the tolerance of the true one.",
    "Contour": "The tolerance that you must accept, at each reliability, to reach a given chance.",
    "Units": "Percentiles and chances are proportions: 0.75 is the 75th percentile, or 75%.",
    "Errors": "#NUM!, #VALUE! or #N/A means that an input is out of range, is text, or is blank.",
}
_SOURCES = (
    "The exhibits are recalculated from David Rogosa, Accuracy of Individual Scores Expressed in "
    "Percentile Ranks: Classical Test Theory Calculations (CRESST, 1999), and keep its numbering. "
    "They assume normal scores, with the same error at every score. The equating follows Hanson "
    "(1993). The workbook was written by prxl."
)
_WIDTHS = (116, 134, 404, 150)
_ROW = {"valign": "vcenter", "bottom": 1, "bottom_color": RULE}


def start(groups: Mapping[str, Mapping[str, Sequence[Sheet]]], formulas: Formulas) -> Sheet:
    """`groups` has headings, under each some questions, and for each the sheets that answer it."""
    sheet = Sheet(
        START,
        "Even a reliable test often reports a student many percentile points from where they truly "
        "stand. This workbook says how often, for any test. Start from your question.",
        _WIDTHS,
        "How accurate is a percentile rank?",
    )
    sheet.paragraph(_EDITIONS[formulas], "note")
    for title, questions in groups.items():
        if any(questions.values()):
            sheet.heading(title)
        for question, answers in questions.items():
            if answers:
                _question(sheet, question, answers)
    sheet.heading("How to read it", with_next=0)
    for term, meaning in _TERMS.items():
        row = sheet.new_row()
        sheet.put(row, LEFT, term, "cell", bold=True)
        sheet.put(row, LEFT + 1, meaning, "cell", columns=3)
    sheet.skip()
    sheet.paragraph(_SOURCES, "note")
    return sheet


def _question(sheet: Sheet, question: str, answers: Sequence[Sheet]) -> None:
    top = sheet.reserve(len(answers)).row
    if len(answers) == 1:
        sheet.wrap(top, LEFT, question, "body", columns=3, **_ROW)
    else:
        sheet.put(top, LEFT, question, "paragraph", rows=len(answers), columns=2, **_ROW)
    for row, answer in enumerate(answers, start=top):
        if len(answers) > 1:
            sheet.put(row, LEFT + 2, answer.subject, "body", font_color=MUTED, **_ROW)
        sheet.put(row, LEFT + 3, answer.name, "link", link=answer.name, **_ROW)
