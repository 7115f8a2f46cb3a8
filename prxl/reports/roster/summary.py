"""A report's pages for a board: the finding with its counts and a chart, and their breakdown."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import pandas as pd

from prxl.accuracy.ranked_test import Call
from prxl.accuracy.suppression import ByTopic, is_reportable
from prxl.core.ordinals import rounded
from prxl.output.document import (
    COUNT_FORMAT,
    GAP,
    Block,
    Chart,
    Charts,
    Figures,
    Finding,
    Heading,
    Layer,
    Note,
    Page,
    Paragraph,
    Title,
)
from prxl.output.style import PALETTE, axis, count_axis
from prxl.reports.pages import POOLING_NOTE, SUMMARY_WIDTHS, TOO_FEW, counted, counts, pooled
from prxl.reports.roster.outcomes import Assessment
from prxl.reports.roster.students import CLOSE_SHEET
from prxl.tables.grouping import Rows
from prxl.tables.scores import Status

_CHART_ROWS = 18
_NO_CHART = (
    'The chart of all the percentiles is left out. Beside the sheet "Groups", it could tell of '
    "the students in a small group."
)
_ABOUT_BANDS = (
    "No test measures exactly: the same child would score a little differently on another day. A "
    "band is the range of percentiles that this measurement error leaves open."
)
_ABOUT_CALLS = (
    "No test measures exactly: the same child would score a little differently on another day. A "
    "student is too close to call if that could well put them on either side of the cut. For them, "
    "a second test or other evidence should help decide."
)
_TENTHS = [f"{max(start, 1)}\N{EN DASH}{start + 9}" for start in range(0, 100, 10)]
# From light to dark, so that they also differ in grey.
_COLOURS = {Call.BELOW: "#B8C4CE", Call.CLOSE: PALETTE[4], Call.ABOVE: PALETTE[0]}
_TENTHS_AXIS = axis("Percentile", major_gridlines={"visible": False})


def tally_of(assessment: Assessment, which: Rows) -> pd.DataFrame:
    """The outcomes that some rows have, with the number of "students" who have each."""
    present, students = np.unique(which, return_counts=True)
    return assessment.outcomes.iloc[present].assign(students=students)


def count_by(tally: pd.DataFrame, *columns: str) -> Counter[Any]:
    """How many students have each value of some columns. A missing value is not counted."""
    keys = list(columns) if len(columns) > 1 else columns[0]
    return Counter(tally.groupby(keys, sort=False)["students"].sum().to_dict())


def by_topic(tally: pd.DataFrame) -> ByTopic:
    """The results that have figures."""
    return count_by(tally[tally["status"] == Status.SCORED], "topic")


def summary_page(
    assessment: Assessment, tally: pd.DataFrame, source: str, *, has_chart: bool
) -> Page:
    """`source` says whose rows it has."""
    question, topics = assessment.question, by_topic(tally)
    side = "below" if question.below else "above"
    title = (
        f"Who is really {side} the cut?" if question.has_cut else "How sure are these percentiles?"
    )
    shared = (each[0] for each in zip(*topics, strict=True) if len(set(each)) == 1)
    about = ", ".join(filter(None, shared))
    blocks: list[Block] = [Title(title), Note(f"{about}. {source}" if about else source)]
    if not is_reportable(topics):
        blocks += [Finding(TOO_FEW), *_counts(tally, has_calls=False)]
        return Page("Summary", SUMMARY_WIDTHS, blocks)
    # A student has a result in each subject and term.
    noun = "results" if len(topics) > 1 else "students"
    if question.has_cut:
        finding = f"Of {topics.total():,} {noun}, {_calls_finding(assessment, tally)}"
    else:
        finding = f"Among {topics.total():,} {noun}, {_bands_finding(tally)}"
    scored = tally[tally["status"] == Status.SCORED]
    scored = scored.assign(
        tenth=[min(int(rounded(100 * p, 0)), 99) // 10 for p in scored["standing"]]
    )
    chart = _calls_chart(scored, noun) if question.has_cut else _bands_chart(scored)
    listed = f'The sheet "{CLOSE_SHEET}" lists those students. ' * bool(
        count_by(tally, "call")[Call.CLOSE]
    )
    blocks += [Finding(finding), *_counts(tally, has_calls=question.has_cut), GAP]
    blocks += [Charts(_CHART_ROWS, [chart]) if has_chart else Note(_NO_CHART)]
    blocks += [
        Heading("How to read this"),
        Paragraph(_ABOUT_CALLS if question.has_cut else _ABOUT_BANDS),
    ]
    blocks += [Note(f'{listed}The sheet "Method" says how the figures were made.')]
    return Page("Summary", SUMMARY_WIDTHS, blocks, is_first=True, is_one_page=True)


def breakdown_page(assessment: Assessment, tally: pd.DataFrame) -> Page:
    """The summary's counts for each grade, subject or the like."""
    calls = list(Call) * assessment.question.has_cut
    rows, sizes = [], []
    for cohort, own in tally[tally["cohort"] >= 0].groupby("cohort"):
        sizes.append(by_topic(own))
        label, called = assessment.sitting.cohorts[cast(int, cohort)].label, count_by(own, "call")
        rows.append([label, own["students"].sum(), sizes[-1].total(), *(called[c] for c in calls)])
    shown, header = pooled(rows, sizes), ["Group", "Rows", *map(str, [Status.SCORED, *calls])]
    blocks: list[Block] = [
        Title("The counts for each group"),
        Note(f"By {assessment.norms.matching}." + ("" if shown == rows else f" {POOLING_NOTE}")),
        Figures(header, shown, [None, *[COUNT_FORMAT] * (len(header) - 1)], header_lines=2),
    ]
    return Page("Breakdown", (46, *[9] * 5), blocks, repeated_row=2)


def _calls_finding(assessment: Assessment, tally: pd.DataFrame) -> str:
    calls, question = count_by(tally, "call"), assessment.question
    whose = " of their group" if assessment.norms.matching.is_local else ""
    cut = question.the_cut if question.cut is None else f"the cut ({question.the_cut}{whose})"
    asked, other = (Call.BELOW, Call.ABOVE) if question.below else (Call.ABOVE, Call.BELOW)
    first, second, close = (
        counted(calls[call], "is", "are") for call in (asked, other, Call.CLOSE)
    )
    return (
        f"{first} {asked.lower()} {cut}, {second} {other.lower()} it, and {close} too close to "
        "call on this test alone."
    )


def _bands_finding(tally: pd.DataFrame) -> str:
    known = tally[tally["low"] <= tally["high"]]
    if known.empty:
        return "every band runs past the norm table."
    widths, students = known["high"] - known["low"], known["students"].to_numpy()
    points = round(
        100 * np.quantile(widths.to_numpy(), 0.5, weights=students, method="inverted_cdf")
    )
    span = f"about {points} percentile points" if points > 1 else "a percentile point or less"
    return f"measurement error gives the typical percentile a band that spans {span}."


def _counts(tally: pd.DataFrame, *, has_calls: bool) -> Iterator[Block]:
    statuses, calls = count_by(tally, "status"), count_by(tally, "call")
    rows, scored = statuses.total(), statuses.pop(Status.SCORED, 0)
    yield Heading("Counts")
    yield counts({"Rows in the roster": rows, Status.SCORED: scored}, is_marked=True)
    if has_calls:
        yield counts({call: calls[call] for call in Call}, scored, indent=1)
    yield counts({"With no figures": rows - scored}, is_marked=True)
    yield counts({each: statuses[each] for each in Status if statuses[each]}, indent=1)


def _calls_chart(scored: pd.DataFrame, noun: str) -> Chart:
    """How many have each call, by tenth of the scale, so that it shows no one student."""
    students = count_by(scored, "call", "tenth")
    layers = [
        Layer(call.value, [students[call, at] for at in range(len(_TENTHS))], colour)
        for call, colour in _COLOURS.items()
    ]
    title = f"Where the {noun} stand against the cut"
    about = f"{title}: a bar for each ten percentiles, coloured by the call."
    up = count_axis(noun.capitalize(), max(count_by(scored, "tenth").values()))
    return Chart("column", title, about, _TENTHS_AXIS, up, _TENTHS, layers, legend={})


def _bands_chart(scored: pd.DataFrame) -> Chart:
    known = scored[scored["low"] <= scored["high"]]
    sums = known[["low", "high"]].mul(known["students"], axis=0).groupby(known["tenth"]).sum()
    means = sums.div(known.groupby("tenth")["students"].sum(), axis=0)
    low, high = 100 * means.reindex(range(len(_TENTHS)), fill_value=0).to_numpy().T
    layers = [
        Layer("Band low", low.round(1).tolist(), None),
        Layer("Band", (high - low).round(1).tolist(), PALETTE[0]),
    ]
    title = "The average band, for each range of percentiles"
    about = f"{title}, as a bar from its low end to its high end."
    up = axis("Band, in percentiles", min=0, max=100, major_unit=10)
    return Chart("column", title, about, _TENTHS_AXIS, up, _TENTHS, layers)
