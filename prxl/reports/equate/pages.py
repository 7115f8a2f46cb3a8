"""An equating report's pages: one for a board, the table, and then what an analyst would check."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import numpy as np

from prxl.accuracy.suppression import NEAR_NONE
from prxl.core.arrays import Array
from prxl.equating.form import Form
from prxl.equating.result import Equating
from prxl.output import document as doc
from prxl.output.style import MUTED, PALETTE, axis
from prxl.reports.equate.findings import RANK, Findings
from prxl.reports.equate.words import title
from prxl.tables.scale_files import (
    EQUIVALENT,
    ERROR,
    SCALE_ERROR,
    SCORE,
    STANDARD,
    STUDENTS,
    UNROUNDED,
)

# The paragraphs on the first page. The rest are for the analyst.
_FOR_A_BOARD = "Caution", "Cut", "How sure", "Chain", "Forms", "Groups", "Drift", "Assumption"
_WIDTHS = (14, 13, 13, 12, 13, 10, 10)
_CHART_ROWS = 14
_FITS = {"form": "Form", "degree": "Degree", "deviance": "Deviance", "df": "df", "aic": "AIC"}
_MOMENTS = ("Form X", "Form Y", "Form X equated, which should match Y")
_ITEM_CODES = dict.fromkeys(("Share of marks on X", "Share of marks on Y"), "0%")
_ITEM_CODES |= {"Shift, for like students": "+0.0%;-0.0%;0.0%", "z": "0.0"}
_CHART_SHEET = "Chart data"
_DIFFERENCE, _LOW, _HIGH = "Equivalent minus X score", "Two errors below", "Two errors above"


def equating_pages(found: Findings, *, is_board: bool) -> Iterator[doc.Page]:
    """Every page. A board's do not count the students at each score, who may be one."""
    result, data = found.equating, _chart_data(found, is_board=is_board)
    is_whole = result.x.observed.is_whole and result.y.observed.is_whole
    count = doc.COUNT_FORMAT if is_whole else "General"
    difference = doc.Charts(_CHART_ROWS, [_difference_chart(data)])
    # The forms are described by the rows that were chosen, which could be by name.
    private = {"Forms", "Cut"} if found.is_cut and _are_alike(result, found.y_score) else {"Forms"}
    texts = [
        doc.paragraph(text, label, is_private=label in private)
        for label, text in found.paragraphs.items()
    ]
    students = [[label, *numbers] for label, numbers in found.students.items()]
    blocks: list[doc.Block] = [doc.title("Equating form X to form Y"), doc.finding(found.finding)]
    blocks += [doc.Link("The conversion table", "Conversion"), doc.GAP]
    blocks += [*(text for text in texts if text.label in _FOR_A_BOARD), doc.GAP]
    blocks += [doc.Figures(["Students", "Form X", "Form Y"], students, [None, count, count])]
    # An anchor's checks may fill the page, so its chart is with the details.
    blocks += [] if found.methods else [doc.GAP, difference]
    yield doc.Page("Summary", _WIDTHS, blocks, label_columns=3, is_centred=True)

    codes = {RANK: "0.00%", STUDENTS: count}
    codes |= dict.fromkeys((EQUIVALENT, ERROR, UNROUNDED, SCALE_ERROR, *STANDARD), "0.000")
    hidden = (STUDENTS, RANK) if is_board else ()
    shown = {name: column for name, column in found.table.items() if name not in hidden}
    page = doc.Page.of_columns("Conversion", shown, codes)
    # With scale scores and a pass mark, the usual widths would print too small.
    table = cast(doc.Figures, page.blocks[0])._replace(header_lines=3)
    yield replace(page, widths=[10] * len(shown), blocks=[table])

    figures = _every_method(found, is_board=is_board) if found.methods else _moments(found)
    blocks = [doc.title("Details of the equating"), figures, doc.GAP]
    blocks += [*(text for text in texts if text.label not in _FOR_A_BOARD), doc.GAP]
    blocks += [doc.NEW_PAGE, difference] if found.methods else []
    if not is_board:
        charts = [_form_chart(data, form) for form in (result.x, result.y)]
        blocks.append(doc.Charts(_CHART_ROWS, charts))
    yield doc.Page("Details", _WIDTHS, blocks, label_columns=3, is_centred=True)

    if found.common_items:
        yield doc.Page.of_columns("Common items", found.common_items, _ITEM_CODES)
    if result.x.degree and is_whole:
        fits = result.loglinear_fits()
        columns = {heading: fits[name].tolist() for name, heading in _FITS.items()}
        columns["Used"] = ["yes" if used else "" for used in fits["used"]]
        yield doc.Page.of_columns("Log-linear fits", columns, {"Deviance": "0.00", "AIC": "0.00"})
    codes = {name: "0.0000" for name in data if name not in ("X score", "Y score")}
    # The charts' numbers are not for reading, and would print too small to read.
    yield replace(doc.Page.of_columns(_CHART_SHEET, data, codes), is_hidden=True)


def _moments(found: Findings) -> doc.Figures:
    rows = list(found.equating.moments().set_axis(list(_MOMENTS)).itertuples())
    return doc.Figures(
        ["Moments", "Mean", "SD", "Skewness", "Kurtosis"], rows, [None, *["0.000"] * 4]
    )


def _are_alike(result: Equating, y_cut: float) -> bool:
    """Whether nearly all of a form's students have one result, which a pass rate would tell."""
    cut, x, y = result.cut(y_cut), result.x.observed.total, result.y.observed.total
    sizes = (cut.x_pass_rate, x), (cut.y_pass_rate, y)
    return any(round(min(share, 1 - share) * size) <= NEAR_NONE for share, size in sizes)


def _every_method(found: Findings, *, is_board: bool) -> doc.Figures:
    codes = {"Every method": None, "Exact match": "0.00", "Standard error": "0.00"}
    if found.is_cut:
        codes["Pass mark"] = "General"
    if found.is_cut and not is_board:
        codes["Pass rate"] = "0.0%"
    rows = []
    for row in found.methods:
        is_used = row.named == found.carried.named
        name = title(*row.named) + (" (used)" if is_used else "")
        cells = [name, row.match, row.error, row.mark, row.pass_rate]
        rows.append(doc.Line(cells[: len(codes)], is_used))
    return doc.Figures(list(codes), rows, list(codes.values()))


def _chart_data(found: Findings, *, is_board: bool) -> dict[str, Array]:
    """The columns of the sheet behind the charts."""
    columns = {SCORE: found.table[SCORE]}
    for form in () if is_board else (found.equating.x, found.equating.y):
        observed = form.observed
        columns[f"{form.name} score"] = observed.scores
        columns[f"{form.name} observed"] = observed.counts / observed.total
        if found.equating.procedure.smoothing.changes_counts:
            columns[f"{form.name} fitted"] = form.fitted / observed.total
    difference, errors = found.table[EQUIVALENT] - found.table[SCORE], found.table[ERROR]
    band = {_LOW: difference - 2 * errors, _HIGH: difference + 2 * errors}
    return columns | {_DIFFERENCE: difference} | ({} if np.isnan(errors).all() else band)


def _form_chart(data: dict[str, Array], form: Form) -> doc.Chart:
    """One form's observed shares as dots, with its fit as a line."""
    scores, observed, fitted = (f"{form.name} {each}" for each in ("score", "observed", "fitted"))
    colour = PALETTE["XY".index(form.name)]
    dots = {"type": "circle", "size": 4, "fill": {"color": colour}, "border": {"color": colour}}
    series = [_series(data, scores, observed, "Observed", marker=dots)]
    if fitted in data:
        series.append(_series(data, scores, fitted, "Fitted", **_line(colour, 1.5)))
    share = "0%" if data[observed].max() > 0.09 else "0.0#%"
    up = axis("Share of students", min=0, num_format=share, crossing="min")
    about = f"The share of students at each score on form {form.name}."
    axes = _score_axis(scores, data[scores]), up
    legend: dict[str, Any] | None = {} if fitted in data else None
    return doc.Chart("scatter", f"Form {form.name}", about, *axes, series=series, legend=legend)


def _difference_chart(data: dict[str, Array]) -> doc.Chart:
    """How far each equivalent is from its own score, within a band of two standard errors."""
    series = [_series(data, SCORE, _DIFFERENCE, _DIFFERENCE, **_line(PALETTE[0], 2.25))]
    dashes, edges = _line(MUTED, 1, dash_type="dash"), (_LOW, _HIGH) if _LOW in data else ()
    series += [
        _series(data, SCORE, edge, "Two standard errors each way", **dashes) for edge in edges
    ]
    across = _score_axis(SCORE, data[SCORE]) | {"label_position": "low"}
    axes, legend = (across, axis("Score points", num_format="General")), {"delete_series": [2]}
    about = "Each equivalent minus its X score, with a band of two standard errors."
    heading = "What equating adds to each X score"
    return doc.Chart(
        "scatter", heading, about, *axes, series=series, legend=legend if edges else {}
    )


def _series(data: dict[str, Array], across: str, up: str, name: str, **look: Any) -> dict[str, Any]:
    def cells(column: str) -> list[Any]:
        position = list(data).index(column)
        return [_CHART_SHEET, 1, position, len(data[column]), position]

    return {"name": name, "categories": cells(across), "values": cells(up), **look}


def _line(colour: str, width: float, **more: str) -> dict[str, Any]:
    return {"line": {"color": colour, "width": width, **more}, "marker": {"type": "none"}}


def _score_axis(title: str, scores: Array) -> dict[str, Any]:
    """An axis that fits the scale, where Excel would start a scale of 400 to 700 at zero."""
    span = (scores[-1] - scores[0]) or 1
    unit = 10.0 ** math.floor(math.log10(span / 2))
    low, high = unit * math.floor(scores[0] / unit), unit * math.ceil((scores[0] + span) / unit)
    return axis(title, min=low, max=high, num_format="General", crossing="min")
