"""The item report's pages about the test, and their sentences. None names a candidate."""

from collections.abc import Iterator
from dataclasses import replace
from math import isnan

import numpy as np

from prxl.accuracy.suppression import NEAR_NONE, Privacy
from prxl.core.prose import first_few, ordinal
from prxl.decisions.classification import Classification
from prxl.output import document as doc
from prxl.output.style import CHANCE_FORMAT, axis
from prxl.reliability.coefficients import ItemReliability
from prxl.reliability.conditional_sems import SemMethod
from prxl.reliability.item_analysis import WEAK_CORRELATION, ItemFlag
from prxl.reliability.item_scores import BlankRule
from prxl.reports.items.findings import TOLERANCES, ItemFindings, PassMark
from prxl.reports.items.further_pages import (
    DIF_METHOD,
    further_pages,
    further_paragraphs,
    marked_curve,
)
from prxl.reports.items.irt_pages import carried_finding, irt_method, irt_pages, irt_paragraphs
from prxl.reports.pages import ALL_ALIKE
from prxl.tables.item_layout import KEY_ROWS

_PAGE_WIDTHS = (14, *[15] * 5)
_ITEM_WIDTHS = (15, 8, 8, 10, 9, 9, 9, 27)
_SEMS, _CHART_ROWS = "SEMs", 14
_FIGURE = "0.000"
_MOST_OPTIONS = 12
_FEW_CANDIDATES = 100
_SEM_METHODS: dict[SemMethod, str] = {
    "keats": "Lord's binomial error, scaled to agree with alpha (Keats).",
    "lord": "Lord's binomial error.",
    "feldt": "Feldt's binomial error within strata, pooled over the candidates at each score.",
    "adjusted": "Each candidate's error after allowing for item difficulty, pooled at each score.",
}
_BLANK_RULES: dict[BlankRule, str] = {
    "zero": "A blank scores 0.",
    "drop": "A candidate with any blank is left out.",
}


def item_pages(
    found: ItemFindings, source: str, fewest: int, *, is_board: bool
) -> Iterator[doc.Page]:
    """The Summary, and the pages of items and SEMs. `source` says whose rows they have."""
    is_enough = _privacy(found, fewest).has_enough()
    sems = {heading: column.tolist() for heading, column in found.sems.table().items()}
    checks = [_privacy(found, fewest, mark.cut) for mark in found.marks]
    if is_board or not (is_enough and all(check.shows() for check in checks)):
        # The count at a score may be of one candidate, or show that all of them passed.
        del sems["Count"], sems["Percentile rank"]
    yield _summary(found, source, fewest, _sem_chart(found, list(sems).index("SEM")))
    yield from further_pages(found, is_enough, fewest)
    if not is_board:
        yield from irt_pages(found)
    # Among a few candidates, an item's difficulty tells how each one answered.
    yield replace(_items(found, is_board), is_for_board=is_enough)
    if found.file.unscored:
        is_shown = all(item.takers >= fewest for item in found.file.unscored)
        yield replace(_unscored(found, is_board), is_for_board=is_shown)
    if found.options:
        # This is not for a board, since it has the key, and whatever one candidate wrote.
        yield _options(found)
    codes = {"Count": doc.COUNT_FORMAT, "Percentile rank": "0.0%", "SEM": "0.00"}
    yield doc.Page.of_columns(_SEMS, sems, codes, is_for_board=True)
    if found.hit_rates:
        yield _hit_rates(found)


def _privacy(found: ItemFindings, fewest: int, cut: float = 0) -> Privacy:
    """What may be told of the candidates as one group, and of how many reached a cut."""
    passes = (found.file.items.totals >= cut).astype(np.intp)
    return Privacy(np.zeros_like(passes), passes, fewest=fewest)


def _summary(found: ItemFindings, source: str, fewest: int, chart: doc.Chart) -> doc.Page:
    counts = {"Candidates analysed": found.reliability.students, **found.file.account.counts}
    counts.pop(KEY_ROWS, None)
    counts["Blank responses"] = found.reliability.blanks
    blocks: list[doc.Block] = [
        doc.title("How well does the test measure?"),
        doc.finding(headline(found)),
        doc.GAP,
        *(doc.paragraph(text, label) for label, text in paragraphs(found, fewest).items()),
        doc.GAP,
        doc.Figures((), list(counts.items()), [None, doc.COUNT_FORMAT]),
        doc.GAP,
    ]
    # Any further paragraphs leave no room for the chart.
    if len(found.marks) > 1 or found.irt or found.scaled or found.subscores or found.dif:
        blocks.append(doc.NEW_PAGE)
    blocks.append(doc.Charts(_CHART_ROWS, [chart]))
    blocks.append(doc.note(f'{source} The sheet "Method" says how the figures were made.'))
    return doc.Page("Summary", _PAGE_WIDTHS, blocks, label_columns=3, is_for_board=True)


def _sem_chart(found: ItemFindings, sem_column: int) -> doc.Chart:
    cuts = {int(found.sems.scores.searchsorted(mark.cut)) + 1: mark.cut for mark in found.marks}
    series = marked_curve(_SEMS, sem_column, "SEM", len(found.sems.scores), cuts)
    across = axis("Total score", min=0, max=found.reliability.points, num_format="General")
    about = "The standard error of measurement at each total score."
    up = axis("SEM, in points", min=0, num_format="0.0")
    return doc.Chart("scatter", "The SEM at each total score", about, across, up, series=series)


def _rival(option: str | None, is_board: bool) -> str:
    """The option that may be the right one. A board is not told, since that gives away a key."""
    return f": is it {option}?" if option and not is_board else ""


def _items(found: ItemFindings, is_board: bool) -> doc.Page:
    columns = found.statistics.table()
    for item, options in found.options.items():
        columns["Flag"][item] += _rival(options.rival, is_board)
    codes = [None, "General", doc.COUNT_FORMAT, *[_FIGURE] * 4, "General"]
    rows = list(zip(*columns.values(), strict=True))
    table = doc.Figures(list(columns), rows, codes, header_lines=2)
    return doc.Page("Items", _ITEM_WIDTHS, [table], repeated_row=0)


def _unscored(found: ItemFindings, is_board: bool) -> doc.Page:
    rows = []
    for item in found.file.unscored:
        flag = item.flag + _rival(item.rival, is_board)
        rows.append([item.name, item.takers, item.blanks, item.difficulty, item.total_r, flag])
    header = ["Item", "Takers", "Blanks", "Difficulty", "Total r", "Flag"]
    codes = [None, doc.COUNT_FORMAT, doc.COUNT_FORMAT, _FIGURE, _FIGURE, "General"]
    table = doc.Figures(header, rows, codes)
    return doc.Page("Unscored", (15, 11, 11, 11, 11, 27), [table], repeated_row=0)


def _options(found: ItemFindings) -> doc.Page:
    """A row for each option of each item. Rare stray marks share one row."""
    rows = []
    for item, statistics in found.options.items():
        choices, name = found.file.choices[item], found.statistics.names[item]
        shares, is_key = statistics.shares, np.isin(choices.options, choices.right)
        # The key comes first, and then the options that most chose.
        ranked = np.lexsort([-shares, ~is_key])
        for at in sorted(ranked[:_MOST_OPTIONS]):
            option, label = choices.options[at], "Key" if is_key[at] else ""
            flag = "Stronger candidates' choice" if option == statistics.rival else ""
            cells = [name, option, label, shares[at], statistics.rest_r[at], flag]
            rows.append(doc.Line(cells, is_marked=bool(label)))
        rest = {
            "Others": shares[ranked[_MOST_OPTIONS:]].sum(),
            "Blank": np.mean(choices.chosen < 0),
        }
        rows += [
            doc.Line([name, label, "", rest[label], None, ""]) for label in rest if rest[label]
        ]
    header = ["Item", "Option", "Key", "Chosen by", "Rest r", "Flag"]
    table = doc.Figures(header, rows, [None, None, None, "0.0%", _FIGURE, "General"])
    return doc.Page("Options", (15, 12, 8, 12, 12, 27), [table], repeated_row=0)


def _hit_rates(found: ItemFindings) -> doc.Page:
    about = doc.paragraph(
        "Rogosa's hit rate: the chance that a candidate's reported percentile rank, among these "
        "candidates, is within so many percentile points of the rank of their true score. It takes "
        "scores to be continuous, so it is rough for a test of few points."
    )
    table = doc.Figures(
        ["True percentile", *(f"Within {100 * share:g}" for share in TOLERANCES)],
        [[ordinal(p), *rates] for p, rates in found.hit_rates.items()],
        [None, *[CHANCE_FORMAT] * len(TOLERANCES)],
    )
    title = doc.title("How accurate is a percentile rank on this test?")
    return doc.Page("Hit rates", _PAGE_WIDTHS, [title, about, doc.GAP, table], is_for_board=True)


def headline(found: ItemFindings) -> str:
    """The finding, in a sentence or two."""
    reliability = found.reliability
    text = (
        f"The test's reliability is {reliability.alpha:.2f}, and a total is typically off by "
        f"{reliability.sem:.1f} of its {reliability.points:g} points."
    )
    text = f"{carried_finding(found)} {text}".lstrip()
    if found.all_cuts:
        text += f" About {_percent(found.all_cuts.accuracy)} of candidates get their true level."
    elif found.marks and (only := found.marks[0]).classification:
        text += (
            f" At the pass mark of {only.cut:g}, about {_percent(only.classification.accuracy)} of "
            "candidates get the right result."
        )
    if miskeyed := found.flagged(ItemFlag.MISKEYED):
        text += f" Check the key of {found.named(miskeyed)} before you use these results."
    return text


def paragraphs(found: ItemFindings, fewest: int = 0) -> dict[str, str]:
    """The summary's paragraphs, by their labels. A page gives the `fewest` that it may tell of."""
    is_enough = _privacy(found, fewest).has_enough()
    texts = irt_paragraphs(found, is_enough)
    texts["Reliability"] = _reliability(found.reliability, is_enough)
    for mark in found.marks:
        label = "Pass mark" if len(found.marks) == 1 else f"Cut at {mark.cut:g}"
        privacy = _privacy(found, fewest, mark.cut)
        texts[label] = _pass_mark(mark, found.reliability.students, not fewest or privacy.shows())
        if not privacy.has_enough():
            texts[label] = f"With under {fewest} candidates, this page does not count them."
    if found.all_cuts:
        levels = len(found.marks) + 1
        texts["All levels"] = f"For all {levels} levels together, {_figures(found.all_cuts)}."
    texts["Items"] = " ".join(_flagged_items(found)) or "No item looks miskeyed or weak."
    if unscored := [item.name for item in found.file.unscored]:
        texts["Unscored"] = f"Left out of the total, and analysed apart: {first_few(unscored)}."
    texts |= further_paragraphs(found, is_enough)
    return texts | ({"Missing": " ".join(found.gaps)} if found.gaps else {})


def _flagged_items(found: ItemFindings) -> Iterator[str]:
    """A sentence for each kind of flag, and for each reason to doubt a key."""
    doubts: dict[str, list[int]] = {}
    for item in found.flagged(ItemFlag.MISKEYED):
        why = "stronger candidates prefer another option"
        if found.statistics.difficulty[item] == 0:
            why = "nobody chose it"
        elif found.statistics.rest_r[item] < 0:
            why = "stronger candidates lost marks there"
        doubts.setdefault(why, []).append(item)
    for why, items in doubts.items():
        yield f"Check the key of {found.named(items)}: {why}."
    if weak := found.flagged(ItemFlag.WEAK):
        yield f"Stronger candidates did little better than weaker ones on {found.named(weak)}."
    if constant := found.flagged(ItemFlag.CONSTANT):
        yield f"Everyone had the same score on {found.named(constant)}."


def _reliability(test: ItemReliability, shows_mean: bool) -> str:
    text = f"{test.students:,} candidates took {test.items:,} items, worth {test.points:g} points."
    if shows_mean:
        text += f" Their mean was {test.mean:.1f}, with a standard deviation of {test.sd:.1f}."
    text += (
        f" Cronbach's alpha is {test.alpha:.3f} (95% confidence interval {test.low:.3f} to "
        f"{test.high:.3f}), and the standard error of measurement (SEM) is {test.sem:.2f} points."
    )
    if test.stratified != test.alpha:
        text += f" Stratified alpha is {test.stratified:.3f}."
    if test.students < _FEW_CANDIDATES:
        text += f" With under {_FEW_CANDIDATES} candidates, every figure here is rough."
    return text


def _pass_mark(mark: PassMark, candidates: int, is_exact: bool) -> str:
    who = f"{mark.passed:,} of {candidates:,} candidates ({_percent(mark.passed / candidates)})"
    scored = f"{mark.cut:g} or more"
    if not is_exact:
        who = f"{ALL_ALIKE} of the {candidates:,} candidates"
        scored = scored if mark.passed > NEAR_NONE else f"under {mark.cut:g}"
    text = f"{who} scored {scored}. The conditional SEM at that score is {mark.sem:.2f} points."
    if (found := mark.classification) is None:
        return text
    return (
        f"{text} Estimated from this one sitting by the method of Livingston and Lewis (1995), "
        f"with alpha as the reliability, {_figures(found)}. About "
        f"{found.false_positive:.1%} of all candidates passed with a true score below the mark "
        f"(false positives), and {found.false_negative:.1%} failed with a true score at or above "
        "it (false negatives)."
    )


def _figures(found: Classification) -> str:
    kappa = "" if isnan(found.kappa) else f", with a kappa of {found.kappa:.2f}"
    return (
        f"classification accuracy is {found.accuracy:.3f} (the share whose result matches their "
        f"true score), and decision consistency is {found.consistency:.3f} (the share who would "
        f"get the same result on a parallel form){kappa}"
    )


def method_notes(found: ItemFindings, method: SemMethod, blanks: BlankRule) -> dict[str, str]:
    """How each figure was found."""
    names, others = found.statistics.names, found.file.other_columns
    notes = {
        "Items": f"{len(names):,} columns, from {names[0]} to {names[-1]}."
        + (f" Not taken as items: {', '.join(others[:100])}." if others else ""),
        "Points": "As given."
        if found.file.has_points
        else "Each item is taken to be worth the highest score that anyone got on it.",
        "Blanks": f"{_BLANK_RULES[blanks]} One who answered nothing is left out.",
        "Reliability": "Cronbach's alpha, which for right-or-wrong items is KR-20, with Feldt's "
        f"interval. KR-21 is {found.reliability.kr21:.3f}. Variances are divided by the number of "
        "candidates. Alpha overstates the reliability of a test that many did not finish.",
        "SEMs": f"{_SEM_METHODS[method]} At zero and full marks, and wherever else the formula "
        "gives none, the nearest scores' SEMs stand in.",
        "Item flags": "Difficulty is the mean score over the item's points. Rest r is the item's "
        "correlation with the total of the others. A key needs checking if that is clearly below "
        f"0, or another option's is clearly higher. An item is weak under {WEAK_CORRELATION}.",
        "Candidates": "A true score is a candidate's mean over many forms like this one. It lies "
        f"in their band {found.level:.0%} of the time. Bands and chances allow for regression to "
        "this group's mean, so a very high or low total can lie outside its own band. They take "
        "true scores to be logit-normal, between a floor and a ceiling that fit the group's "
        "totals.",
    }
    if found.file.unscored:
        notes["Unscored"] = (
            "Each is analysed among those who answered any item of its block, where a blank scores "
            "0. Total r is its correlation with the total of the scored items."
        )
    notes |= {"DIF": DIF_METHOD} if found.dif else {}
    notes |= irt_method(found)
    fits = [mark.classification for mark in found.marks if mark.classification]
    if fits:
        shape = "four-parameter beta"
        if fits[0].true_scores.parameters == 2:
            shape = "two-parameter beta, since no four-parameter one fits inside the scale"
        notes["Pass marks"] = (
            "A total at the mark passes. Livingston and Lewis's method uses alpha, an effective "
            f"length of {fits[0].length:.1f} items, and true scores that follow a {shape}."
        )
    return notes


def _percent(share: float) -> str:
    """Rounding never makes a certainty."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"
