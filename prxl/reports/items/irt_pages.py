"""What the item report says of its calibration, if it has one, and the rows that a bank lacks.

The pages are not for a board: a bank is secure, and the map counts single candidates.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from prxl.core.arrays import Array
from prxl.core.errors import option, worded
from prxl.core.prose import exact_match, first_few, plural
from prxl.irt.drift import LEAST_GAP
from prxl.irt.items import Flags, Indices
from prxl.irt.parameters import is_parameter, item_key
from prxl.output import document as doc
from prxl.output.style import PALETTE, axis
from prxl.reliability.drift import FEWEST_COMMON_ITEMS
from prxl.reliability.item_analysis import ItemFlag
from prxl.reports.items.findings import ItemFindings
from prxl.reports.items.further_pages import marked_curve
from prxl.reports.items.irt_findings import IrtFindings
from prxl.reports.lists import figures
from prxl.tables.grouping import as_cells

_CURVE, _BANK_ROWS = "Information", "New bank rows"
_FIGURE, _CHART_ROWS = "0.00", 16
# The map's bands of theta, which are widened if there would be too many.
_BAND, _MOST_BANDS = 0.5, 24
# Linacre's (1994) least for a difficulty within a logit. A pretest item can wait for more.
_FEWEST_TAKERS = 30
# For an item marked right or wrong, and for one with partial credit.
_MODEL_NAMES = {"rasch": ("Rasch", "PCM"), "2pl": ("2PL", "GPCM")}


def carried_finding(found: ItemFindings) -> str:
    """This form's pass mark, if the bank gave it."""
    irt = found.irt
    if not (irt and irt.carried):
        return ""
    old = f"{irt.old.cut:g} on the old form" if irt.old else f"a theta of {irt.carried.theta:g}"
    text = f"The pass mark on this form is {irt.carried.mark}, to match {old}."
    if irt.old and irt.old.form.full_marks != irt.form.full_marks:
        text += (
            f" That was out of {irt.old.form.full_marks:,}, by the bank, and this is out of "
            f"{irt.form.full_marks:,}: check that the bank marks just its scored items."
        )
    return f"{text} Read about the anchors first." if irt.calibration.has_moved.any() else text


def irt_paragraphs(found: ItemFindings, has_enough: bool) -> dict[str, str]:
    """Those of the summary, by their labels. Without enough candidates, they tell of no ability."""
    if not (irt := found.irt):
        return {}
    fit, names = irt.calibration, np.array(irt.calibration.items.names)
    text = f"The {_MODEL_NAMES[irt.model][0]} model was fitted to {len(names):,} items."
    if has_enough:
        text += f" Ability (theta) has a mean of {fit.means[0]:.2f} and an SD of {fit.sds[0]:.2f}."
    if poor := names[fit.fits_poorly].tolist():
        text += f" It fits poorly on {first_few(poor)}."
    if has_enough and (lacking := names[~fit.is_whole].tolist()):
        text += f" There are no parameters for {first_few(lacking)}: the sheet IRT items says why."
    if has_enough and (count := len(_new_items(found, irt))):
        text += f" The sheet {_BANK_ROWS} has {plural(count, 'item')} for the bank."
    # Without a bank, the theta of a total says how far that is from the candidates' mean.
    standard = _standard(found, irt) if has_enough or irt.bank else ""
    texts = {"Standard": standard, "Anchors": _anchors(irt), "IRT": text}
    return {label: text for label, text in texts.items() if text}


def _standard(found: ItemFindings, irt: IrtFindings) -> str:
    if not (carried := irt.carried):
        return " ".join(
            f"A total of {cut:g} is expected at a theta of {theta:.3f}."
            for cut, theta in _cut_thetas(found, irt).items()
        )
    text = f"The passing theta is {carried.theta:.3f}."
    if irt.old:
        text = (
            f"The old form has {len(irt.old.form):,} items, worth {irt.old.form.full_marks:,} "
            f"points, and {irt.old.cut:g} is expected at a theta of {carried.theta:.3f}."
        )
    match = exact_match(carried.match, carried.mark - 1)
    how_sure = "by the bank's values alone"
    if carried.error:
        how_sure = f"with a standard error of {carried.error:.2f} points"
    text += f" That ability earns {match} on this form, {how_sure}."
    again = worded(option("theta_cut", round(carried.theta, 3)))
    return f"{text} Next time give {again}, lest rounding build up." if irt.old else text


def _anchors(irt: IrtFindings) -> str:
    fit = irt.calibration
    if not (count := int(fit.is_held.sum())):
        return ""
    text = f"The bank's values were held for {plural(count, 'item')}."
    if count < FEWEST_COMMON_ITEMS:
        return f"{text} So few cannot be checked for drift."
    if not (moved := np.flatnonzero(fit.has_moved).tolist()):
        return f"{text} None has clearly moved."
    names = [fit.items.names[at] for at in moved]
    shifts = [
        f"{name} ({abs(shift):.2f} {'harder' if shift > 0 else 'easier'})"
        for name, shift in zip(names, fit.displacements[moved], strict=True)
    ]
    text += (
        f" Beside the others, drift shows in {first_few(shifts)}. Look for a cause, such as a "
        f"changed key or a leak, and if you find one, add {option('free', ','.join(names))}."
    )
    if irt.freed:
        match, mark = irt.freed.match, irt.freed.mark
        text += f" The match would then be {match:.2f}, and the pass mark {mark}."
    return worded(text)


def _cut_thetas(found: ItemFindings, irt: IrtFindings) -> dict[float, float]:
    """The ability at each pass mark that has one."""
    if irt.carried:
        return {irt.carried.mark: irt.carried.theta}
    floor, ceiling = irt.form.totals(irt.form.reach)
    cuts = [mark.cut for mark in found.marks if floor + 1e-6 < mark.cut < ceiling - 1e-6]
    return dict(zip(cuts, irt.form.ability_at(np.array(cuts)).tolist(), strict=True))


def irt_pages(found: ItemFindings) -> Iterator[doc.Page]:
    """The map and the information curve, the item table, and the raw-to-theta table."""
    if not (irt := found.irt):
        return
    cuts = _cut_thetas(found, irt)
    thetas = irt.abilities.thetas[found.file.items.totals.astype(int)]
    locations = np.where(irt.calibration.is_whole, irt.calibration.items.locations, np.nan)
    edges = _edges(np.concatenate([thetas, locations, [*cuts.values()]]))
    curve = np.linspace(edges[0], edges[-1], 81)
    marked = np.append(curve, [*cuts.values()])
    information = irt.form.information(marked)
    peak = curve[information[: len(curve)].argmax()]
    text = (
        f"The test measures best near a theta of {peak:.1f}, and the middle candidate is at "
        f"{np.median(thetas):.1f}."
    )
    for (cut, theta), at_cut in zip(cuts.items(), information[len(curve) :], strict=True):
        mark = f"cut of {cut:g}" if len(cuts) > 1 else "pass mark"
        text += f" At the {mark}, theta is {theta:.2f}, and its error {at_cut**-0.5:.2f}."
    chart, table = _map(irt, thetas, locations, edges, [*cuts.values()])
    charts = doc.Charts(_CHART_ROWS, [chart, _information_chart(curve, [*cuts])])
    title = doc.title("Do the items suit the candidates?")
    blocks: list[doc.Block] = [title, doc.finding(text), doc.GAP, charts, doc.GAP, table]
    yield doc.Page("Item map", (66, 14, 12), blocks)
    yield _item_table(irt)
    codes = dict.fromkeys(list(irt.abilities.table())[1:], _FIGURE)
    yield doc.Page.of_columns("Raw to theta", irt.abilities.table(), codes)
    columns = {"Theta": marked, _CURVE: information}
    yield doc.Page.of_columns(_CURVE, columns, {}, is_hidden=True)


def _edges(thetas: Array) -> Array:
    """Round bands that hold every ability and every item."""
    low, high = np.nanmin(thetas), np.nanmax(thetas)
    width = _BAND * np.ceil((high - low) / _BAND / _MOST_BANDS + 1e-9)
    return width * np.arange(np.floor(low / width), np.floor(high / width) + 2)


def _map(
    irt: IrtFindings, thetas: Array, locations: Array, edges: Array, cuts: list[float]
) -> tuple[doc.Chart, doc.Figures]:
    """Wright's map, as a chart and as a table that names the items."""
    items, is_held = irt.calibration.items, irt.calibration.is_held
    candidates, bands = np.histogram(thetas, edges)[0], np.digitize(locations, edges) - 1
    labels = [f"{low:zg} to {high:zg}" for low, high in pairwise(edges)]
    layers = [doc.Layer("Candidates", (-candidates / len(thetas)).tolist(), PALETTE[0])]
    kinds = (
        ("Anchors", is_held, PALETTE[2]),
        ("Other items" if is_held.any() else "Items", ~is_held, PALETTE[4]),
    )
    layers += [
        doc.Layer(name, (np.histogram(locations[rows], edges)[0] / len(items)).tolist(), colour)
        for name, rows, colour in kinds
        if rows.any()
    ]
    up = axis("Theta", label_position="low", major_gridlines={"visible": False}, interval_unit=1)
    about = "The share of the candidates, and of the items, in each band of theta."
    axes = axis("Share", num_format="0%;0%", major_unit=0.1), up
    chart = doc.Chart("bar", "Candidates and items", about, *axes, labels, layers, legend={})
    names, marked = np.array(items.names), np.digitize(cuts, edges) - 1
    rows = [
        doc.Line([", ".join(names[bands == at]), label, int(candidates[at])], at in marked)
        for at, label in enumerate(labels)
    ]
    shading = ". A shaded row has a pass mark" if cuts else ""
    header = [f"Items, from the hardest{shading}", "Theta", "Candidates"]
    return chart, doc.Figures(header, rows[::-1], [None, "General", doc.COUNT_FORMAT])


def _information_chart(curve: Array, cuts: list[float]) -> doc.Chart:
    """The sheet behind it has the curve's rows, and then a row for each cut."""
    rows = dict(enumerate(cuts, len(curve) + 1))
    series = marked_curve(_CURVE, 1, "Information", len(curve), rows)
    across = axis("Theta", min=curve[0], max=curve[-1], num_format="General", crossing="min")
    about = "The test's information at each theta, with any pass mark."
    up = axis("Information", min=0, num_format="General")
    return doc.Chart("scatter", "The test's information", about, across, up, series=series)


def _item_table(irt: IrtFindings) -> doc.Page:
    columns = irt.calibration.table()
    if irt.model == "rasch" and irt.form.d == 1:
        del columns["a"], columns["D"]
    special = {"Item": None, "Takers": doc.COUNT_FORMAT, "Note": "General"}
    codes = [special.get(heading, _FIGURE) for heading in columns]
    rows = [doc.Line(row, bool(row[-1])) for row in zip(*columns.values(), strict=True)]
    widths = [13 if heading == "Displacement" else 8 for heading in columns]
    table = doc.Figures(list(columns), rows, codes, header_lines=2)
    return doc.Page("IRT items", (14, *widths[1:-1], 36), [table], repeated_row=0)


def _is_sound(found: ItemFindings, irt: IrtFindings) -> Flags:
    """Which items have every parameter, and a key that is in no doubt."""
    flags = [*found.statistics.flags, *(each.flag for each in found.file.unscored)]
    return irt.calibration.is_whole & np.array([flag is not ItemFlag.MISKEYED for flag in flags])


def _new_items(found: ItemFindings, irt: IrtFindings) -> Indices:
    """Those that the bank lacks, and that are known well enough.

    A scored one has a row in any case, or next year's old form would be short of it.
    """
    keys = [item_key(name) for name in irt.calibration.items.names]
    is_listed = np.isin(keys, list(map(item_key, irt.bank.parameters.names if irt.bank else ())))
    is_scored = np.arange(len(keys)) < len(irt.form)
    is_known = _is_sound(found, irt) & (irt.calibration.takers >= _FEWEST_TAKERS)
    return np.flatnonzero((is_known & ~irt.is_banked) | (is_scored & ~is_listed))


def bank_rows(found: ItemFindings) -> doc.LongList | None:
    """The new items under the bank's own headings, so that they can be pasted below its rows."""
    irt = found.irt
    if not irt or not (new := _new_items(found, irt)).size:
        return None
    has_steps = (points := irt.calibration.items.points[new]) > 1
    fitted = {name: as_cells(column)[new] for name, column in irt.calibration.table().items()}
    fitted["Model"] = as_cells(_MODEL_NAMES[irt.model])[has_steps.astype(int)]
    header = irt.bank.table.header if irt.bank else ["Item", "Model"]
    keys, is_sound = list(map(item_key, header)), _is_sound(found, irt)[new]
    needed = [f"b{step}" for step in range(1, points.max() + 1)]
    if irt.model == "2pl":
        needed = ["a", *needed] if irt.bank else ["a", *needed, "D"]
    if "b" in keys:
        # The heading b is for the items that have one step, and b1, b2 and so on for the rest.
        fitted["b"] = np.where(has_steps, np.nan, fitted["b1"])
        fitted["b1"] = np.where(has_steps, fitted["b1"], np.nan)
        needed = [name for name in needed if name != "b1" or has_steps.any()]
    header = [*header, *(name for name in needed if name not in keys)]
    by_key = {item_key(name): cells for name, cells in fitted.items()}
    blank = np.full(len(new), None)

    def column(heading: str) -> doc.ListColumn:
        cells = by_key.get(item_key(heading), blank)
        if is_parameter(heading):
            values = np.where(is_sound, cells.astype(float), np.nan)
            return figures(heading, values.round(4), 9, "0.000")
        return doc.ListColumn(heading, np.where(pd.isna(cells), blank, cells), 14, wraps=False)

    return doc.LongList(_BANK_ROWS, list(map(column, header)))


def irt_method(found: ItemFindings) -> dict[str, str]:
    """The conventions, for the Method page."""
    if not (irt := found.irt):
        return {}
    scale = "The candidates' mean theta is 0"
    if irt.model == "2pl":
        scale += ", and their SD is 1"
    notes = {
        "IRT": "Marginal maximum likelihood, with normal abilities and no priors. "
        f"{'The anchors set the scale' if irt.bank else scale}, and D is {irt.form.d:g}. With "
        "partial credit, b1, b2 and so on are whole step difficulties. A candidate's theta is "
        "where their total is expected. Infit and outfit are averaged over each candidate's "
        "possible abilities, and so lie nearer to 1 than Winsteps' do."
    }
    drift = (
        "Displacement is how much harder an anchor was than the bank says, beside those that have "
        f"not moved. One has moved if that is {LEAST_GAP} logits or more, and beyond chance."
    )
    return notes | ({"Anchors": drift} if irt.bank else {})
