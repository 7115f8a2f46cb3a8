"""The sheets of groups and of gaps, which name no student, and their figures as lists for CSV."""

from collections.abc import Iterator, Sequence
from math import ceil, comb

import numpy as np

from prxl.core.prose import ordinal, plural, rounded
from prxl.output import document as doc
from prxl.output.style import axis
from prxl.reports.groups.gaps import AND_OTHERS, PERCENTILE, GapRow, Gaps, GapTable
from prxl.reports.groups.measure import Measure
from prxl.reports.groups.paper import Paper, band_charts
from prxl.reports.groups.tables import LEADS_NAMED, GroupNote, GroupRow, Groups, GroupTable
from prxl.reports.result import Part
from prxl.tables.cells import Cell
from prxl.tables.grouping import as_cells

_RANK_NAMES = "Percentile", "Band low", "Band high"
_NAME_WIDTH, _ALL_FIGURES_WIDTH = 26, 76
_ALL = "All students"
_GAP_NAMES = "Gap", "Gap low", "Gap high", "Established"
_GAP_WIDTHS = 28, 15, 11, 11, 7, 9, 9, 12
_GAP_CODES = ["@", "0.0", "0.0", *["+0.0;-0.0;0.0"] * 3, "@"]
_SUPPRESSED = (
    "A group with fewer than {} students gets no figures and no place, since they could tell of "
    "one child."
)
_WITHHELD = "With these figures, others that are not shown could be worked out from the totals."
_RANGE = "The exact share, taken from the totals, would tell of the students in a smaller group."


def none_shown(fewest: int) -> str:
    """What stands in place of a table whose groups are all too small."""
    return f"No group has {fewest} students with figures, so none is shown."


def groups_page(groups: Groups, file: Part, source: str) -> doc.Page:
    """Each of a file's tables, and then how to read them. `source` says whose rows it has."""
    tables, measure = groups.tables(file), groups.measure
    count = max(len(_columns(measure)), len(_names(measure)[2]))
    widths = [_NAME_WIDTH, *(_ALL_FIGURES_WIDTH // count + (at == 1) for at in range(count))]
    paper = Paper("Which groups really differ?", source, widths)
    for table in tables:
        _add_groups(paper, groups, table, is_titled=len(tables) > 1)
    if any(table.rows for table in tables):
        paper.add_notes(_about_groups(groups, tables))
    return doc.Page("Groups", widths, paper.blocks, is_for_board=True)


def groups_list(groups: Groups, file: Part, style: tuple[str, str]) -> doc.LongList:
    """One row for each of a file's groups, with `style` as the separator and the decimal mark."""
    tables, (ranks, shares, categories) = groups.tables(file), _names(groups.measure)
    header = ["Table", groups.heading, "Students", *ranks, "Best place", "Worst place", *shares]
    header += [*(f"Share: {name}" for name in categories), "Note"]
    start, rows = 0 if any(table.title for table in tables) else 1, list[list[Cell]]()
    for row in (row for table in tables for row in table.rows):
        cells: list[Cell] = [row.topic, row.name, row.size, *row.points[: len(ranks)]]
        cells += [*(row.places or (None, None)), *row.shares[: len(shares)]]
        cells += [round(each, 4) for each in row.categories] or [None] * len(categories)
        rows.append([*cells[start:], " ".join(row.notes)])
    return _as_list("Groups", header[start:], rows, style)


def _as_list(
    name: str, header: list[str], rows: Sequence[Sequence[Cell]], style: tuple[str, str]
) -> doc.LongList:
    cells = [as_cells(row[at] for row in rows) for at in range(len(header))]
    columns = [doc.ListColumn(*each, 0, "0") for each in zip(header, cells, strict=True)]
    return doc.LongList(name, columns, csv_style=style)


def _names(measure: Measure) -> tuple[Sequence[str], Sequence[str], Sequence[str]]:
    """The headings of the ranks, the shares and the categories, as far as there are any."""
    ranks = () if measure.standing is None else _RANK_NAMES
    shares = (measure.share.heading, "Share low", "Share high") if measure.share else ()
    return ranks, shares, measure.categories.names if measure.categories else ()


def _columns(measure: Measure) -> dict[str, str]:
    """The figures' headings and number formats. The places follow what they go by."""
    ranks, shares = map(dict.fromkeys, _names(measure), ("0.0", doc.SHARE_FORMAT))
    return {"Students": doc.COUNT_FORMAT} | (ranks or shares) | {"Places": "@"} | shares


def _add_groups(paper: Paper, groups: Groups, table: GroupTable, *, is_titled: bool) -> None:
    ranked, measure = table.rows[: table.placed], groups.measure
    title, scale = "Each group's percentile and its band", "Percentile of the mean score"
    points = np.array([row.points for row in ranked], dtype=float)
    finding = _groups_finding(table) if table.rows else none_shown(groups.fewest)
    if measure.share and measure.standing is None:
        title, scale = "Each group's share and its interval", f"{measure.share.heading} (%)"
        points = 100 * np.array([row.shares for row in ranked], dtype=float)
        # To be "above" in the share under a cut is to be doing worse.
        if ranked:
            finding = f"Groups go by the share {measure.share.words}.\n{finding}"
    across = axis(scale, min=0, max=100, major_unit=10)
    charts = band_charts(title, across, [row.name for row in ranked], points)
    paper.add_finding(table.title if is_titled else "", finding, charts)
    columns, names = _columns(measure), _names(measure)[2]
    rows = [[row.name, *map(_shown(row, groups).get, columns)] for row in table.rows]
    paper.add_rows([groups.title, *columns], rows, list(columns.values()))
    if any(row.categories for row in table.rows):
        rows = [[row.name, *(row.categories or ["withheld"] * len(names))] for row in table.rows]
        codes = [doc.SHARE_FORMAT] * len(names)
        paper.add_rows([groups.title, *names], rows, codes, "Each group's students, by result")


def _shown(row: GroupRow, groups: Groups) -> dict[str, Cell]:
    """A row's cells by heading, with a word or a bound in place of a figure that it lacks."""
    size: Cell = row.size
    rank: Cell = row.points[0]
    share: Cell = row.bound or row.shares[0]
    if GroupNote.SUPPRESSED in row.notes:
        size, rank = f"<{groups.fewest}", "suppressed"
        share = rank if groups.measure.standing is None else None
    elif row.is_withheld:
        size, rank, share = ("withheld" if each is None else each for each in (size, rank, share))
    elif GroupNote.UNDECIDED in row.notes:
        share = "unknown"
    if GroupNote.CAPPED in row.notes:
        rank = "capped"
    places = " to ".join(map(str, dict.fromkeys(row.places or ())))
    names = *_RANK_NAMES, *_names(groups.measure)[1]
    cells = zip(names, [rank, *row.points[1:], share, *row.shares[1:]], strict=False)
    return {"Students": size, "Places": places, **dict(cells)}


def _groups_finding(table: GroupTable) -> str:
    """What the reader should take away from one table."""
    capped = [row.label for row in table.rows if GroupNote.CAPPED in row.notes]
    if not capped:
        return _of_placed(table)
    who = f"{capped[0]} has" if len(capped) == 1 else f"{len(capped):,} groups have"
    rest = f" That aside: {_of_placed(table)}" if table.placed else ""
    return f"{who} too many ranks at an end of the scale to be placed.{rest}"


def _of_placed(table: GroupTable) -> str:
    if not table.placed:
        return "No group's figures can be shown."
    top, bottom, pairs = table.rows[0], table.rows[table.placed - 1], comb(table.placed, 2)
    if not pairs:
        return f"{top.label} is at {_figure(top)}."
    if not table.leads:
        span = f"{_figure(bottom).removesuffix(' percentile')} to {_figure(top)}"
        span = f"run from {span}" if _figure(top) != _figure(bottom) else f"are at {_figure(top)}"
        return (
            f"No difference is established. None of these {table.placed:,} groups is clearly above "
            f"another. They {span}, and chance alone could explain the order."
        )
    leads = [
        f"{high.label} ({_figure(high).removeprefix('the ')}) is above {low.label} "
        f"({_figure(low).removeprefix('the ').removesuffix(' percentile')})"
        for high, low in table.widest
    ]
    text = f"{_established(table.leads, 'difference', pairs)} {'. '.join(leads)}."
    if len(leads) == table.leads < pairs:
        text += " Chance could explain the rest of the order."
    return text


def _established(count: int, noun: str, comparisons: int) -> str:
    """The sentence before the largest few of so many differences."""
    allowing = f", allowing for {comparisons:,} comparisons" if comparisons > 1 else ""
    largest = " These are the largest." if count > LEADS_NAMED else ""
    return f"{plural(count, noun)} {'is' if count == 1 else 'are'} established{allowing}.{largest}"


def _figure(row: GroupRow) -> str:
    """What a group is placed by."""
    if not np.isnan(row.rank):
        return f"the {ordinal(min(max(row.rank, 0.01), 0.99), 0)} percentile"
    return row.bound or f"{rounded(100 * row.share, 0):g}%"


def _about_groups(groups: Groups, tables: Sequence[GroupTable]) -> Iterator[tuple[str, str]]:
    """A label and a paragraph for each kind of figure that the tables have."""
    rows, sure = [row for table in tables for row in table.rows], f"{100 * groups.level:.3g}%"
    measure = groups.measure
    sample = (
        "It takes the students as a sample of those that the group could have had, which includes "
        "measurement error. It says nothing of why groups differ."
    )
    if measure.standing is not None:
        norms = "among those they were ranked with" if measure.is_local else "in the norms"
        yield (
            "Percentile",
            f"Where the group's mean score stands, {norms} for single students. It is not an "
            "average of percentiles.",
        )
        yield "Band", f"It holds the group's true percentile {sure} of the time. {sample}"
    if any(row.places for row in rows):
        yield (
            "Places",
            f"Those that the group could truly hold among the groups shown. All hold at once, with "
            f"{sure} confidence. Compare groups by these: some bands lie apart by chance alone.",
        )
    if measure.share:
        text = (
            f"The share {measure.share.words}, with its {sure} interval. If under two students are "
            "on one side, only a bound is shown."
        )
        yield "Share", f"{text} {sample}" if measure.standing is None else text
    notes = {note for row in rows for note in row.notes}
    if any(row.size is None and GroupNote.RANGE in row.notes for row in rows) or (
        measure.categories and not all(row.categories for row in rows)
    ):
        notes.add(GroupNote.WITHHELD)
    about = {
        GroupNote.SUPPRESSED: ("Suppressed", _SUPPRESSED.format(groups.fewest)),
        GroupNote.WITHHELD: ("Withheld", _WITHHELD),
        GroupNote.RANGE: ("A range", _RANGE),
        GroupNote.CAPPED: ("Capped", GroupNote.CAPPED.value),
        GroupNote.UNDECIDED: ("Unknown", GroupNote.UNDECIDED.value),
    }
    yield from (about[note] for note in about if note in notes)
    if any(table.has_unnamed for table in tables):
        yield "Left out", "Students whose group is blank are in no row."


def gaps_page(gaps: Gaps, file: Part, source: str) -> doc.Page:
    """Each of a file's tables, and then how to read them. `source` says whose rows it has."""
    tables, paper = gaps.tables(file), Paper("Which gaps are real?", source, _GAP_WIDTHS)
    for table in tables or [GapTable("", [])]:
        _add_gaps(paper, gaps, table, is_titled=len(tables) > 1)
    paper.add_notes(_about_gaps(gaps, tables))
    return doc.Page("Gaps", _GAP_WIDTHS, paper.blocks, is_for_board=True)


def gaps_list(gaps: Gaps, file: Part, style: tuple[str, str]) -> doc.LongList:
    """One row for each of a file's gaps, with `style` as the separator and the decimal mark."""
    names = ["Table", "Group", "Measure", "First", "Second", "Students, first", "Students, second"]
    names += ["Figure, first", "Figure, second", *_GAP_NAMES]
    rows = [
        [row.topic, row.group or _ALL, *row[2:7], *_gap_cells(row)]
        for table in gaps.tables(file)
        for row in table.rows
    ]
    return _as_list("Gaps", names, rows, style)


def _gap_cells(row: GapRow) -> list[Cell]:
    figures = row.first_figure, row.second_figure, row.gap, row.low, row.high
    texts = *row.bounds, "", "", ""
    cells: list[Cell] = [text or round(100 * f, 1) for text, f in zip(texts, figures, strict=True)]
    return [*cells, "yes" if row.is_established else "no"]


def _add_gaps(paper: Paper, gaps: Gaps, table: GapTable, *, is_titled: bool) -> None:
    """A finding and a table for each measure, and a chart for the first."""
    title, share = table.title if is_titled else "", gaps.measure.share
    if not table.rows:
        paper.add_finding(title, "No gap can be shown without telling of a few students.", [])
    for at, measure in enumerate(dict.fromkeys(row.measure for row in table.rows)):
        rows = [row for row in table.rows if row.measure == measure]
        what, finding, charts = "Percentile", _gaps_finding(rows), []
        if share and measure != PERCENTILE:
            what = f"{share.heading} (%)"
            finding = f"These gaps are in the share {share.words}.\n{finding}"
        sides, names = _gap_names(rows)
        heading = f"{what}: {' minus '.join(sides)}"
        if not at:
            points = 100 * np.array([(row.gap, row.low, row.high) for row in rows])
            reach = 10 * ceil(np.abs(points).max() / 10)
            ticks = {"major_unit": reach / 2, "num_format": "+0;-0;0"}
            across = axis("Gap, in points", min=-reach, max=reach, **ticks)
            charts = band_charts(heading, across, names, points)
        above = ", ".join(filter(None, [title, share.heading])) if at and share else title
        paper.add_finding(above, finding, charts)
        cells = [
            [name, f"{row.first_size:,} and {row.second_size:,}", *_gap_cells(row)]
            for name, row in zip(names, rows, strict=True)
        ]
        paper.add_rows(["Group", "Students", *sides, *_GAP_NAMES], cells, _GAP_CODES, heading)


def _gap_names(rows: list[GapRow]) -> tuple[tuple[str, str], list[str]]:
    """What to call the two sides, and each row. A side that all the rows share is named once."""
    firsts, seconds = {row.first for row in rows}, {row.second for row in rows}
    if len(firsts) == len(seconds) == 1:
        return (rows[0].first, rows[0].second), [row.group or _ALL for row in rows]
    names = [f"{row.group}: {row.first}" if row.group else row.first for row in rows]
    if len(seconds) == 1:
        return ("Each group", rows[0].second), names
    return ("First", "Second"), [f"{n} minus {r.second}" for n, r in zip(names, rows, strict=True)]


def _gaps_finding(rows: list[GapRow]) -> str:
    """The gaps that are established, among all the students and then within groups."""
    texts = []
    for is_within, where in enumerate(("Among all the students", "Within the groups")):
        own = [row for row in rows if bool(row.group) == is_within]
        found = sorted((row for row in own if row.is_established), key=lambda row: -abs(row.gap))
        if len(own) == 1 and not is_within:
            verdict = "is established" if found else "could be chance"
            texts.append(f"{_sentence(own[0])} That gap {verdict}.")
        elif found:
            start = f"{where}, {_established(len(found), 'gap', len(own))}"
            texts.append(" ".join([start, *map(_sentence, found[:LEADS_NAMED])]))
        elif own:
            texts.append(f"{where}, no gap shown is established: chance could explain each one.")
    return "\n".join(texts)


def _sentence(row: GapRow) -> str:
    points = rounded(100 * abs(row.gap), 0)
    unit = "percentile point" if row.measure == PERCENTILE else "percentage point"
    about = "about " if any(row.bounds) else ""
    where = f"In {row.group}, " if row.group else ""
    side = f"{about}{plural(int(points), unit)} {'above' if row.gap > 0 else 'below'}"
    return f"{where}{row.first} is {side if points else 'level with'} {row.second}."


def _about_gaps(gaps: Gaps, tables: list[GapTable]) -> Iterator[tuple[str, str]]:
    share, sure = gaps.measure.share, f"{100 * gaps.level:.3g}%"
    figures = [] if gaps.measure.standing is None else ["the percentile of the mean score"]
    figures += [f"the share {share.words}"] if share else []
    other = "the one before" if gaps.is_in_time else "the largest group"
    yield "Gap", f"The difference in {', or in '.join(figures)}. Each is set against {other}."
    rows = [row for table in tables for row in table.rows]
    held = f"They hold the true gap {sure} of the time, taking the students as a sample."
    if any(row.is_paired for row in rows):
        held += " Students who are on both sides are paired."
    yield "Gap low, Gap high", f"{held} They say nothing of why there is a gap."
    yield (
        "Established",
        "The gap is beyond chance, allowing for the number of gaps. Among many, some intervals "
        "miss 0 by chance alone. A gap that is not established may still be real.",
    )
    if any(row.second.endswith(AND_OTHERS) or row.first.endswith(AND_OTHERS) for row in rows):
        yield (
            "And others",
            "Students whose group is blank, or too small to show, count with the largest group, "
            "or else the totals would tell their results. They add a tenth to it at most. A gap is "
            "established only if it is so without them too.",
        )
    if any(any(row.bounds) for row in rows):
        yield "A bound", "The exact share would tell of some students. The gap is from its middle."
    yield (
        "Left out",
        f"A gap is left out if a side has under {gaps.fewest} students, or if it and the totals "
        "would tell of so few, or that all of some group have one result.",
    )
