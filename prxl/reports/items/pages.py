"""The item report's pages about the test. None names a candidate."""

from collections.abc import Iterator
from typing import Any

from prxl.core.ordinals import ordinal
from prxl.output.document import (
    COUNT_FORMAT,
    GAP,
    NEW_PAGE,
    Block,
    Chart,
    Charts,
    Figures,
    Finding,
    Line,
    Note,
    Page,
    Paragraph,
    Title,
)
from prxl.output.style import CHANCE_FORMAT, MUTED, PALETTE, axis
from prxl.reports.items.findings import TOLERANCES, ItemFindings
from prxl.reports.items.words import headline, paragraphs

_PAGE_WIDTHS = (14, *[15] * 5)
_ITEM_WIDTHS = (15, 8, 8, 10, 9, 9, 9, 27)
_SEMS, _CHART_ROWS = "SEMs", 14
_FIGURE = "0.000"
_MOST_OPTIONS = 12


def item_pages(found: ItemFindings, source: str) -> Iterator[Page]:
    """The Summary, and the pages of items and SEMs. `source` says whose rows they have."""
    yield from (_summary(found, source), _items(found))
    if found.options:
        yield _options(found)
    sems = {heading: column.tolist() for heading, column in found.sems.table().items()}
    yield Page.of_columns(
        _SEMS, sems, {"Count": COUNT_FORMAT, "Percentile rank": "0.0%", "SEM": "0.00"}
    )
    if found.hit_rates:
        yield _hit_rates(found)


def _summary(found: ItemFindings, source: str) -> Page:
    counts = {"Candidates analysed": found.reliability.students, **found.file.left_out}
    counts["Blank responses"] = found.reliability.blanks
    blocks: list[Block] = [Title("How well does the test measure?"), Finding(headline(found)), GAP]
    blocks += [Paragraph(text, label) for label, text in paragraphs(found).items()]
    blocks += [GAP, Figures((), list(counts.items()), [None, COUNT_FORMAT]), GAP]
    blocks += [*[NEW_PAGE] * (len(found.marks) > 1), Charts(_CHART_ROWS, [_sem_chart(found)])]
    blocks += [Note(f'{source} The sheet "Method" says how the figures were made.')]
    return Page("Summary", _PAGE_WIDTHS, blocks, label_columns=3)


def _sem_chart(found: ItemFindings) -> Chart:
    def rows(name: str, first: int, last: int, **look: Any) -> dict[str, Any]:
        across, up = ([_SEMS, first, column, last, column] for column in (0, 3))
        return {"name": name, "categories": across, "values": up, **look}

    line, paint = {"color": PALETTE[0], "width": 2.25}, {"color": PALETTE[1]}
    series = [rows("SEM", 1, len(found.sems.scores), line=line, marker={"type": "none"})]
    dot = {"type": "circle", "size": 8, "fill": paint, "border": paint}
    for index, mark in enumerate(found.marks):
        row = int(found.sems.scores.searchsorted(mark.cut)) + 1
        name = f"Cut at {mark.cut:g}" if len(found.marks) > 1 else "Pass mark"
        side, font = "above" if index % 2 else "below", {"size": 10, "color": MUTED}
        label = {"series_name": True, "position": side, "font": font}
        series.append(rows(name, row, row, marker=dot, data_labels=label))
    across = axis("Total score", min=0, max=found.reliability.points, num_format="General")
    about = "The standard error of measurement at each total score."
    up = axis("SEM, in points", min=0, num_format="0.0")
    return Chart("scatter", "The SEM at each total score", about, across, up, series=series)


def _items(found: ItemFindings) -> Page:
    columns = found.statistics.table()
    for item, own in found.options.items():
        columns["Flag"][item] += f": is it {own.rival}?" if own.rival else ""
    codes = [None, "General", COUNT_FORMAT, *[_FIGURE] * 4, "General"]
    table = Figures(list(columns), list(zip(*columns.values(), strict=True)), codes, header_lines=2)
    return Page("Items", _ITEM_WIDTHS, [table], repeated_row=0)


def _options(found: ItemFindings) -> Page:
    """A row for each option of each item. Rare stray marks share one row."""
    rows = []
    for item, own in found.options.items():
        choices, name = found.file.choices[item], found.statistics.names[item]
        keyed = [option in choices.right for option in own.options]
        common = sorted(range(len(keyed)), key=lambda at: (not keyed[at], -own.shares[at]))
        for at in sorted(common[:_MOST_OPTIONS]):
            flag = "Stronger candidates' choice" if own.options[at] == own.rival else ""
            figures = own.shares[at], own.rest_r[at], flag
            rows.append(Line([name, own.options[at], "Key" * keyed[at], *figures], keyed[at]))
        rest = {
            "Others": own.shares[common[_MOST_OPTIONS:]].sum(),
            "Blank": (choices.chosen < 0).mean(),
        }
        rows += [Line([name, label, "", share, None, ""]) for label, share in rest.items() if share]
    header = ["Item", "Option", "Key", "Chosen by", "Rest r", "Flag"]
    table = Figures(header, rows, [None, None, None, "0.0%", _FIGURE, "General"])
    return Page("Options", (15, 12, 8, 12, 12, 27), [table], repeated_row=0)


def _hit_rates(found: ItemFindings) -> Page:
    about = Paragraph(
        "Rogosa's hit rate: the chance that a candidate's reported percentile rank, among these "
        "candidates, is within so many percentile points of the rank of their true score. It takes "
        "scores to be continuous, so it is rough for a test of few points."
    )
    table = Figures(
        ["True percentile", *(f"Within {100 * each:g}" for each in TOLERANCES)],
        [[ordinal(p), *rates] for p, rates in found.hit_rates.items()],
        [None, *[CHANCE_FORMAT] * len(TOLERANCES)],
    )
    title = Title("How accurate is a percentile rank on this test?")
    return Page("Hit rates", _PAGE_WIDTHS, [title, about, GAP, table])
