"""What the item report says of scale scores, subscores and DIF, where it has them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from prxl.core.prose import first_few
from prxl.output import document as doc
from prxl.output.style import MUTED, PALETTE
from prxl.reliability.dif import DELTAS, EFFECTS, FEWEST_CLASSED, ItemDif
from prxl.reliability.subscores import Worth
from prxl.reports.items.findings import ItemFindings, ScaleScores

_SIGNED = "+0.00;-0.00;0.00"
_DIF_CODES = {"Delta": _SIGNED, "Standard error": "0.00", "Effect size": _SIGNED, "z": "0.0"}
DIF_METHOD = (
    "Differential item functioning: whether an item is harder for one group than for others with "
    "the same total. A right-or-wrong item has the Mantel-Haenszel delta, and ETS's class: B from "
    f"{DELTAS[0]}, and C from {DELTAS[1]} if it is significantly over {DELTAS[0]}. One with "
    f"partial credit has Mantel's test, an effect size, and NAEP's class: B over {EFFECTS[0]}, and "
    f"C over {EFFECTS[1]}. Any other item, or one whose z is not significant at 5%, is in class A. "
    "Those whose group is blank are left out, unless the column has only one value."
)
_SUBSCORES = (
    "By Haberman's rule, a subscore is worth reporting if it explains more of the candidates' true "
    "skill in its domain than their total does. The share that it explains is its reliability "
    "(alpha). Yes means that its lead is beyond chance. Only those subscores are in the letters."
)


def marked_curve(
    sheet: str, column: int, name: str, rows: int, cuts: Mapping[int, float]
) -> list[dict[str, Any]]:
    """A chart's series: a sheet's column against its first, and a dot at the row of each cut."""

    def series(name: str, first: int, last: int, **look: Any) -> dict[str, Any]:
        across, up = ([sheet, first, at, last, at] for at in (0, column))
        return {"name": name, "categories": across, "values": up, **look}

    line, paint = {"color": PALETTE[0], "width": 2.25}, {"color": PALETTE[1]}
    drawn = [series(name, 1, rows, line=line, marker={"type": "none"})]
    dot = {"type": "circle", "size": 8, "fill": paint, "border": paint}
    for index, (row, cut) in enumerate(cuts.items()):
        side, font = "below" if index % 2 else "above", {"size": 10, "color": MUTED}
        label = {"series_name": True, "position": side, "font": font}
        title = f"Cut at {cut:g}" if len(cuts) > 1 else "Pass mark"
        drawn.append(series(title, row, row, marker=dot, data_labels=label))
    return drawn


def further_paragraphs(found: ItemFindings, has_enough: bool) -> dict[str, str]:
    """Those of the summary, by their labels. Without enough candidates, they tell of no scores."""
    texts = {"Scale scores": _scale(found, found.scaled)} if found.scaled else {}
    if found.subscores and has_enough:
        texts["Subscores"] = _subscores(found)
    if found.dif:
        texts["DIF"] = " ".join(_classes(who, dif) for who, dif in found.dif.items())
        if any(any(_sides(dif)) for dif in found.dif.values()):
            texts["DIF"] += " That is a reason to read an item, and no proof of bias."
    return texts


def further_pages(found: ItemFindings, has_enough: bool, fewest: int) -> Iterator[doc.Page]:
    """The sheets Subscores and DIF."""
    if found.subscores:
        rows = []
        for domain in found.subscores:
            size = domain.items.items, domain.items.points, domain.items.totals.mean()
            figures = domain.sem, domain.alpha, domain.by_total
            rows.append([domain.name, *size, *figures, str(domain.worth)])
        header = ["Domain", "Items", "Points", "Mean", "SEM", "Reliability"]
        header += ["Explained by total", "Adds to the total?"]
        codes = [None, "0", "General", "0.0", "0.00", "0.000", "0.000", "General"]
        blocks: list[doc.Block] = [doc.title("Do the subscores tell more than the total?")]
        blocks += [doc.finding(_subscores(found)), doc.paragraph(_SUBSCORES), doc.GAP]
        blocks += [doc.Figures(header, rows, codes, header_lines=2)]
        yield doc.Page("Subscores", (26, 7, 8, 8, 8, 13, 12, 12), blocks, is_for_board=has_enough)
    if found.dif:
        yield _dif_page(found.dif, fewest)


def _scale(found: ItemFindings, scaled: ScaleScores) -> str:
    table = scaled.table
    low, high = table.rounded(table.scales[[0, -1]], scaled.step)
    text = f"On this form, scale scores run from {low:g} to {high:g}, in steps of {scaled.step:g}."
    for mark, passing in zip(found.marks, scaled.passing, strict=True):
        text += f" A total of {mark.cut:g} reaches the mark of {passing:g}."
    if found.marks:
        text += " A lower total is reported below the mark, even if the table gives it as much."
    if (standard := table.standard) and standard.error > 0:
        text += (
            f" Equating put the pass mark at {standard.match:.2f}, with a standard error of "
            f"{standard.error:.2f} points. The chances of truly passing take it as exact."
        )
    return text


def _subscores(found: ItemFindings) -> str:
    sentences = {
        Worth.MORE: "The subscore tells more than the total does for {}.",
        Worth.UNSURE: "For {}, any gain over the total could be chance.",
        Worth.NO_MORE: "For {}, the total is as good a guide as the subscore, or better.",
    }
    names = {worth: [s.name for s in found.subscores if s.worth is worth] for worth in Worth}
    return " ".join(sentences[worth].format(first_few(own)) for worth, own in names.items() if own)


def _classes(who: str, dif: ItemDif) -> str:
    if min(dif.sizes) < FEWEST_CLASSED:
        return f"For {who}, no item has a class: a group has under {FEWEST_CLASSED} candidates."
    marked, texts = list(zip(dif.names, dif.classes, _sides(dif), strict=True)), []
    for grade, size in ("C", "large"), ("B", "moderate"):
        if names := [f"{name} ({side})" for name, found, side in marked if found == grade]:
            texts.append(f"{size} (class {grade}) in {first_few(names)}")
    text = ", and ".join(texts) or "negligible (class A) in every item that can be compared"
    return f"For {who} ({dif.sizes[0]:,} and {dif.sizes[1]:,} candidates), DIF is {text}."


def _sides(dif: ItemDif) -> list[str]:
    """Whether each item in class B or C is harder or easier for the focal group."""
    sides = np.where(dif.z < 0, "harder", "easier")
    return np.where(np.isin(dif.classes, ["B", "C"]), sides, "").tolist()


def _dif_page(compared: Mapping[str, ItemDif], fewest: int) -> doc.Page:
    table = pd.concat(
        pd.DataFrame({"Groups": who, **dif.table(), "For the first group": _sides(dif)})
        for who, dif in compared.items()
    ).dropna(axis=1, how="all")
    rows = [doc.Line(row, bool(row[-1])) for row in table.to_numpy().tolist()]
    codes = [None, None, *(_DIF_CODES.get(name, "General") for name in table.columns[2:])]
    figures = doc.Figures(list(table.columns), rows, codes, header_lines=2)
    is_shown = all(min(dif.sizes) >= fewest for dif in compared.values())
    widths = 28, 14, *[9] * (len(codes) - 3), 11
    return doc.Page("DIF", widths, [figures], repeated_row=0, is_for_board=is_shown)
