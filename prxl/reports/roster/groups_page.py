"""The sheet of groups, which names no student, and the same figures as a list for CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np

from prxl.accuracy.suppression import FEWEST_REPORTED, NEAR_NONE
from prxl.core.prose import ordinal
from prxl.output import document as doc
from prxl.output.style import INK, axis, chart_font, wrapped_lines
from prxl.reports.result import Part
from prxl.reports.roster.groups import GroupNote, GroupRow, Groups, GroupTable
from prxl.tables.cells import Cell
from prxl.tables.grouping import as_cells

_FIGURES = {
    "Students": doc.COUNT_FORMAT,
    "Percentile": "0.0",
    "Band low": "0.0",
    "Band high": "0.0",
}
_NAME_WIDTH, _ALL_FIGURES_WIDTH = 26, 76
# Heights in rows. The page is US Letter, which is the shorter.
_LINES_ON_A_PAGE, _TITLE_LINES, _FINDING_LINES, _HEADER_LINES, _LINES_IN_A_NOTE = 47, 3, 6, 2, 2.4
_MOST_CHARTED, _LONGEST_LABEL = 36, 32
_BAND_COLOUR, _MARK_WIDTH = "#8DBFE0", 0.6
NONE_SHOWN = f"No group has {FEWEST_REPORTED} students with figures, so none is shown."
_ABOUT_NOTES = {
    GroupNote.SUPPRESSED: (
        "Suppressed",
        f"A group with fewer than {FEWEST_REPORTED} students gets no figures and no place, since "
        "they could tell of one child.",
    ),
    GroupNote.WITHHELD: (
        "Withheld",
        "With these figures, others that are not shown could be worked out from the totals.",
    ),
    GroupNote.CAPPED: ("Capped", GroupNote.CAPPED.value),
    GroupNote.UNDECIDED: ("Unknown", GroupNote.UNDECIDED.value),
}


def groups_page(groups: Groups, file: Part, source: str) -> doc.Page:
    """Each of a file's tables, and then how to read them. `source` says whose rows it has."""
    tables, columns = groups.tables(file), _FIGURES | {"Places": "@"}
    columns |= dict.fromkeys(_share_names(groups), doc.SHARE_FORMAT)
    widths = [_ALL_FIGURES_WIDTH // len(columns) + (name == "Percentile") for name in columns]
    paper = _Paper([doc.title("Which groups really differ?"), doc.note(source)])
    for table in tables:
        _add_table(paper, groups.heading, table, columns)
    if any(table.rows for table in tables):
        notes = [doc.paragraph(text, label) for label, text in _how_to_read(groups, tables)]
        paper.take(2 + round(_LINES_IN_A_NOTE * len(notes)))
        paper.blocks += [doc.heading("How to read this"), *notes]
    return doc.Page("Groups", [_NAME_WIDTH, *widths], paper.blocks)


def groups_list(groups: Groups, file: Part, style: tuple[str, str]) -> doc.LongList:
    """One row for each of a file's groups, with `style` as the separator and the decimal mark."""
    rows = [row for table in groups.tables(file) for row in table.rows]
    numbers = [[row.size, *row.points, *(row.places or (None, None)), *row.shares] for row in rows]
    names = *_FIGURES, "Best place", "Worst place", *_share_names(groups)
    columns = [
        doc.ListColumn("Table", as_cells(row.topic for row in rows), 0),
        doc.ListColumn(groups.heading, as_cells(row.name for row in rows), 0),
        *(
            doc.ListColumn(name, as_cells(n[at] for n in numbers), 0, "0")
            for at, name in enumerate(names)
        ),
        doc.ListColumn("Note", as_cells(" ".join(row.notes) for row in rows), 0),
    ]
    has_topics = any(table.topic for table in groups.tables(file))
    return doc.LongList("Groups", columns if has_topics else columns[1:], csv_style=style)


def _share_names(groups: Groups) -> list[str]:
    side = "under" if groups.question.below else "over"
    return [f"Share {side} the cut", "Share low", "Share high"] * groups.question.has_cut


@dataclass
class _Paper:
    """Counts the lines on a printed page, so that a chart is never cut or a header left behind."""

    blocks: list[doc.Block]
    used: int = _TITLE_LINES

    def take(self, lines: int, *, with_next: int = 0) -> bool:
        """Make room for some lines, and say whether that took a new page."""
        is_full = self.used > _TITLE_LINES and self.used + lines + with_next > _LINES_ON_A_PAGE
        if is_full:
            self.blocks.append(doc.NEW_PAGE)
        self.used = lines + (0 if is_full else self.used)
        return is_full


def _add_table(paper: _Paper, heading: str, table: GroupTable, columns: dict[str, str]) -> None:
    ranked = table.ranked
    # As many as one page can chart, from the first to the last.
    chosen = np.linspace(0, len(ranked) - 1, min(len(ranked), _MOST_CHARTED)).round().astype(int)
    chart_lines = 6 + ceil(0.8 * len(chosen)) if len(chosen) > 1 else 0
    paper.take(_FINDING_LINES + chart_lines, with_next=_HEADER_LINES + min(len(table.rows), 10))
    paper.blocks += [
        *[doc.heading(table.topic)] * bool(table.topic),
        doc.finding(_finding(table, heading)),
    ]
    if chart_lines:
        paper.blocks.append(
            doc.Charts(chart_lines, [_chart([ranked[at] for at in chosen], len(ranked))])
        )
    codes = [None, *columns.values()]
    for index, row in enumerate(table.rows):
        lines, header = wrapped_lines(row.name, _NAME_WIDTH), []
        if paper.take(lines, with_next=0 if index else _HEADER_LINES + 2) or not index:
            paper.used, header = paper.used + _HEADER_LINES, [heading, *columns]
        paper.blocks.append(doc.Figures(header, [_shown(row)[: len(codes)]], codes, _HEADER_LINES))


def _shown(row: GroupRow) -> list[Cell]:
    """A row's cells, with a word or a bound in place of a figure that it lacks."""
    size: Cell = row.size
    rank: Cell = row.points[0]
    share: Cell = row.shares[0]
    if GroupNote.SUPPRESSED in row.notes:
        size, rank = f"<{FEWEST_REPORTED}", "suppressed"
    elif GroupNote.WITHHELD in row.notes:
        size, rank, share = ("withheld" if each is None else each for each in (size, rank, share))
    elif GroupNote.UNDECIDED in row.notes:
        share = "unknown"
    elif row.size and GroupNote.NEARLY_NONE in row.notes:
        share = f"≤{ceil(100 * NEAR_NONE / row.size)}%"
    elif row.size and GroupNote.NEARLY_ALL in row.notes:
        share = f"≥{floor(100 * (row.size - NEAR_NONE) / row.size)}%"
    if GroupNote.CAPPED in row.notes:
        rank = "capped"
    places = " to ".join(map(str, dict.fromkeys(row.places or ())))
    return [row.name, size, rank, *row.points[1:], places, share, *row.shares[1:]]


def _chart(rows: Sequence[GroupRow], out_of: int) -> doc.Chart:
    """A floating bar for each band, with a dark sliver at the rank."""
    rank, low, high = np.array([row.points for row in rows], dtype=float).T
    start, end = (np.clip(rank + side * _MARK_WIDTH / 2, low, high) for side in (-1, 1))
    layers = [
        doc.Layer(name, values.round(1).tolist(), colour)
        for name, values, colour in (
            ("Band low", low, None),
            ("Band under the percentile", start - low, _BAND_COLOUR),
            ("Percentile", end - start, INK),
            ("Band over the percentile", high - end, _BAND_COLOUR),
        )
    ]
    title = "Each group's percentile and its band"
    if len(rows) < out_of:
        title = f"The percentiles and bands of {len(rows)} of the {out_of:,} groups, evenly chosen"
    labels = [
        row.name if len(row.name) <= _LONGEST_LABEL else f"{row.name[:15]}…{row.name[-16:]}"
        for row in rows
    ]
    across = axis("Percentile of the mean score", min=0, max=100, major_unit=10)
    # With the highest group on top, the scale would move up there too.
    order = {"reverse": True, "crossing": "max", "interval_unit": 1}
    down = {"num_font": chart_font(10), "major_tick_mark": "none", **order}
    about = f"{title}, as bars from the highest group down. The table has the figures."
    return doc.Chart("bar", title, about, across, down, labels, layers)


def _finding(table: GroupTable, heading: str) -> str:
    """What the reader should take away from one table, whose groups stand under `heading`."""
    table = table._replace(rows=[_called(row, heading) for row in table.rows])
    if not table.rows:
        return NONE_SHOWN
    capped = [row.name for row in table.rows if GroupNote.CAPPED in row.notes]
    if not capped:
        return _of_ranked(table.ranked)
    who = f"{capped[0]} has" if len(capped) == 1 else f"{len(capped):,} groups have"
    rest = f" That aside: {_of_ranked(table.ranked)}" if table.ranked else ""
    return f"{who} too many ranks at an end of the scale to be placed.{rest}"


def _called(row: GroupRow, heading: str) -> GroupRow:
    """A name such as 3 or 4B needs its heading, as in Grade 3."""
    is_clear = sum(map(str.isalpha, row.name)) > 1
    return row if is_clear else replace(row, name=f"{heading} {row.name}")


def _of_ranked(ranked: Sequence[GroupRow]) -> str:
    if not ranked:
        return "No group's percentile can be shown."
    top, bottom = ranked[0], ranked[-1]
    if len(ranked) == 1:
        return (
            f"The mean score of {top.name} is at the {_whole(top.rank)} percentile, with a band "
            f"from the {_whole(top.low)} to the {_whole(top.high)}."
        )
    if len({row.places for row in ranked}) == 1:
        span = dict.fromkeys(_whole(row.rank) for row in (bottom, top))
        return (
            f"None of these {len(ranked):,} groups is clearly above another. Their mean scores are "
            f"at the {' to the '.join(span)} percentile, and chance alone could explain the order."
        )
    return f"{_at_an_end(top, 'highest')} {_at_an_end(bottom, 'lowest')}"


def _at_an_end(row: GroupRow, end: str) -> str:
    best, worst = (ordinal(place / 100) for place in row.places or (1, 1))
    if best == worst:
        return f"{row.name} is clearly the {end}, at the {_whole(row.rank)} percentile."
    return (
        f"{row.name} comes out {end}, at the {_whole(row.rank)} percentile, but could truly hold "
        f"any place from {best} to {worst}."
    )


def _whole(rank: float) -> str:
    return ordinal(min(max(rank, 0.01), 0.99), 0)


def _how_to_read(groups: Groups, tables: Sequence[GroupTable]) -> Iterator[tuple[str, str]]:
    """A label and a paragraph for each kind of figure that the tables have."""
    rows, sure = [row for table in tables for row in table.rows], f"{100 * groups.level:.3g}%"
    norms = "among those they were ranked with" if groups.is_local else "in the norms"
    yield (
        "Percentile",
        f"Where the group's mean score stands, {norms} for single students. It is not an average "
        "of percentiles.",
    )
    yield (
        "Band",
        f"It holds the group's true percentile {sure} of the time. It takes the students as a "
        "sample of those that the group could have had, which includes measurement error. It says "
        "nothing of why groups differ.",
    )
    if any(row.places for row in rows):
        yield (
            "Places",
            f"The places that the group could truly hold among those shown, with {sure} confidence "
            "or more. Compare groups by these: among many, some bands lie apart by chance alone.",
        )
    if (question := groups.question).has_cut:
        yield (
            "Share",
            f"The share reported {'under' if question.below else 'at or over'} {question.the_cut}, "
            f"with its {sure} interval. If under two students are on one side, only a bound is "
            "shown.",
        )
    notes = {note for row in rows for note in row.notes}
    yield from (about for note, about in _ABOUT_NOTES.items() if note in notes)
    if any(table.has_unnamed for table in tables):
        yield "Left out", f"Students with a blank for {groups.heading} are in no group."
