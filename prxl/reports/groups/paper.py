"""Laying out findings, charts of bands and long tables, so that they print whole."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np

from prxl.core.arrays import Array
from prxl.output import document as doc
from prxl.output.style import INK, chart_font, wrapped_lines
from prxl.tables.cells import Cell

# Heights in rows. The page is US Letter, which is the shorter.
_LINES_ON_A_PAGE, _TITLE_LINES, _HEADING_LINES, _LINES_IN_A_NOTE = 47, 3, 2, 2.4
# A finding is in larger type. So many lines of a table stay on the page with what leads to them.
_LINES_IN_A_FINDING, _LETTERS_IN_A_FINDING, _KEPT_LINES = 1.2, 98, 8
_CHART_MARGIN_LINES, _MOST_IN_A_CHART, _LONGEST_LABEL = 6, 30, 44
_BAND_COLOUR, _MARK_SHARE = "#8DBFE0", 0.006


class Paper:
    """Counts the lines on a printed page, so that a chart is never cut or a header left behind."""

    def __init__(self, title: str, subtitle: str, widths: Sequence[int]) -> None:
        self.blocks: list[doc.Block] = [doc.title(title), doc.note(subtitle)]
        self._used, self._widths = _TITLE_LINES, widths

    def add_finding(self, heading: str, finding: str, charts: Sequence[doc.Charts]) -> None:
        """A finding, on the same page as its first chart."""
        lines = ceil(_LINES_IN_A_FINDING * wrapped_lines(finding, _LETTERS_IN_A_FINDING))
        self._start(heading, lines + 1, with_next=_KEPT_LINES + (charts[0].rows if charts else 0))
        self.blocks.append(doc.finding(finding))
        for chart in charts:
            self._take(chart.rows)
            self.blocks.append(chart)

    def add_rows(
        self, header: list[str], rows: list[list[Cell]], codes: list[str], heading: str = ""
    ) -> None:
        """A table whose first column has names, with its header again on each new page."""
        # A header is in bold, which is wider.
        height = max(map(wrapped_lines, header, (width - 1 for width in self._widths)))
        self._start(heading, 0, with_next=height + min(len(rows), 3))
        for index, row in enumerate(rows):
            own = []
            if self._take(wrapped_lines(str(row[0]), self._widths[0])) or not index:
                self._used, own = self._used + height, header
            self.blocks.append(doc.Figures(own, [row], [None, *codes], height))

    def add_notes(self, labelled: Iterable[tuple[str, str]]) -> None:
        """The paragraphs on how to read the page."""
        notes = [doc.paragraph(text, label) for label, text in labelled]
        self._start("How to read this", round(_LINES_IN_A_NOTE * len(notes)))
        self.blocks += notes

    def _start(self, heading: str, lines: int, *, with_next: int = 0) -> None:
        """Add any heading, and make room for the lines under it."""
        self._take(lines + (_HEADING_LINES if heading else 0), with_next=with_next)
        if heading:
            self.blocks.append(doc.heading(heading))

    def _take(self, lines: int, *, with_next: int = 0) -> bool:
        """Make room for some lines, and say whether that took a new page."""
        is_full = self._used > _TITLE_LINES and self._used + lines + with_next > _LINES_ON_A_PAGE
        if is_full:
            self.blocks.append(doc.NEW_PAGE)
        self._used = lines + (0 if is_full else self._used)
        return is_full


def band_charts(
    title: str, across: Mapping[str, Any], names: Sequence[str], points: Array
) -> list[doc.Charts]:
    """A floating bar for each row of a figure, low and high. One bar alone needs no chart.

    Each has a whole line, and a long list several charts, or a spreadsheet would skip some labels.
    """
    if len(names) < 2:
        return []
    half = _LONGEST_LABEL // 2
    labels = [n if len(n) <= _LONGEST_LABEL else f"{n[: half - 1]}…{n[-half:]}" for n in names]
    # With the first on top, the scale would move up there too.
    order = {"reverse": True, "crossing": "max", "interval_unit": 1, "label_position": "low"}
    down = {"num_font": chart_font(10), "major_tick_mark": "none", **order}
    about, charts = f"{title}, as bars. The table has the figures.", list[doc.Charts]()
    for rows in np.array_split(range(len(names)), ceil(len(names) / _MOST_IN_A_CHART)):
        layers = _layers(points[rows], _MARK_SHARE * (across["max"] - across["min"]))
        own = f"{title}, continued" if charts else title
        chart = doc.Chart("bar", own, about, across, down, [labels[at] for at in rows], layers)
        charts.append(doc.Charts(_CHART_MARGIN_LINES + len(rows), [chart]))
    return charts


def _layers(points: Array, mark: float) -> list[doc.Layer]:
    """Each bar, with a dark sliver at any figure. Those under 0 stack apart, from 0 downwards."""
    figure, low, high = points.T
    start, end = (np.fmax(np.clip(figure + side * mark / 2, low, high), low) for side in (-1, 1))
    names = "Up to the band", "Band", "Figure", "Rest of the band"
    edges, layers = np.array([low, start, end, high]), list[doc.Layer]()
    above, below = edges.clip(min=0), edges[::-1].clip(max=0)
    for stack in (above, below) if low.min() < 0 else (above,):
        steps = np.diff(stack, axis=0, prepend=0).round(2).tolist()
        layers += map(doc.Layer, names, steps, (None, _BAND_COLOUR, INK, _BAND_COLOUR))
    return layers
