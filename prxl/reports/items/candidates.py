"""What the item report has for each candidate: their figures, and their letter."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from prxl.core.arrays import Array
from prxl.core.prose import rounded
from prxl.output.document import ListColumn, LongList
from prxl.output.style import CHANCE_FORMAT
from prxl.reliability.subscores import Subscore, Worth
from prxl.reports.items.findings import ItemFindings
from prxl.reports.lists import copied, figures
from prxl.reports.parents.audiences import Languages
from prxl.reports.parents.letters import letters
from prxl.reports.parents.voices import Voice
from prxl.tables.attempts import OTHER_ATTEMPTS
from prxl.tables.grouping import Cells, as_cells, mapped, numbered, picked
from prxl.tables.item_files import NO_ANSWERS, UNFINISHED

_ROW = "Row in the file"
_LEFT_OUT = {
    NO_ANSWERS: "no answers",
    OTHER_ATTEMPTS: "another attempt counts",
    UNFINISHED: "no total yet",
}


def candidates(found: ItemFindings) -> LongList:
    """The sheet Candidates, with those who were left out."""
    table = found.file.table
    own = [copied(table, at, is_text=True) for at in table.roles["id"]]
    added = [figures(_ROW, table.numbers, 10, "0"), *_figures(found)]
    return LongList("Candidates", own, added, range(len(own)), frozen_columns=1)


def _figures(found: ItemFindings) -> Iterator[ListColumn]:
    items = found.file.items
    # Each row's place among the candidates who were analysed, or -1.
    rows = np.where(items.kept, items.kept.cumsum() - 1, -1)

    def banded(
        name: str, scores: Array, band: Sequence[Array] | None, band_name: str, code: str = "0.0"
    ) -> Iterator[ListColumn]:
        width = min(len(name) + 4, 16)
        yield figures(name, picked(scores, rows), width, "General")
        for side, ends in zip(("from", "to"), band or (), strict=False):
            yield figures(f"{band_name}, {side}", picked(ends.round(2), rows), max(width, 13), code)

    yield from banded("Total", items.totals, found.band, "True score")
    if scaled := found.scaled:
        yield from banded("Scale score", scaled.scores, scaled.band, "Scale score", "General")
    if found.irt:
        abilities, at_total = found.irt.abilities, items.totals.astype(int)
        for name, by_total in ("Theta", abilities.thetas), ("Error of theta", abilities.errors):
            yield figures(name, picked(by_total[at_total].round(3), rows), 9, "0.00")
    for mark in found.marks:
        at = f" at {mark.cut:g}" if len(found.marks) > 1 else ""
        results = np.where(items.totals >= mark.cut, "Pass", "Fail").astype(object)
        yield ListColumn(f"Result{at}", picked(results, rows, None), 10, "General")
        if mark.chances is not None:
            chances = picked(mark.chances.round(4), rows)
            yield figures(f"Chance of truly passing{at}", chances, 17, CHANCE_FORMAT)
    for domain, band in found.subscores.items():
        yield from banded(domain.name, domain.items.totals, band, domain.name)
    if not items.kept.all():
        notes = np.where(items.kept, as_cells([None]), "Left out: has blanks")
        for reason, note in _LEFT_OUT.items():
            is_out = np.isin(found.file.table.numbers, found.file.account.left_out.get(reason, ()))
            notes[is_out] = f"Left out: {note}"
        yield ListColumn("Note", notes, 22)


def sentences(found: ItemFindings, languages: Languages) -> Cells:
    """What each candidate who counts is told. A subscore is told only if it adds to the total."""
    table, items = found.file.table, found.file.items
    spoken = table.column(languages.position(table))[items.kept]
    which, firsts = numbered(spoken)
    voices = as_cells(map(languages.voice, spoken[firsts], np.bincount(which).tolist()))[which]
    scaled = found.scaled
    scores, band = (scaled.scores, scaled.band) if scaled else (items.totals, found.band or ())
    parts = [mapped(partial(_of_total, found), voices, items.totals, scores, *band)]
    told = [domain for domain in found.subscores if domain.worth is Worth.MORE]
    for domain in told:
        band = found.subscores[domain] or ()
        parts.append(mapped(partial(_of_domain, domain), voices, domain.items.totals, *band))
    if len(told) < len(found.subscores):
        parts.append(mapped(lambda voice: voice.say("candidate_no_subscore"), voices))
    return mapped(lambda *texts: " ".join(filter(None, texts)), *parts)


def candidates_letters(found: ItemFindings, texts: Cells) -> LongList:
    """The sheet Letters, from those `sentences`."""
    table = found.file.table.take(found.file.items.kept)
    made, rows = letters(table, texts), figures(_ROW, table.numbers[texts != ""], 10, "0")
    added = made.added[0]._replace(name="Sentences for candidates")
    return replace(made, own=made.own or [rows], added=[added])


def _of_total(found: ItemFindings, voice: Voice, total: float, score: float, *band: float) -> str:
    scaled, cuts = found.scaled, [mark.cut for mark in found.marks]
    if scaled:
        parts = [voice.say("candidate_scale_score", score=f"{score:g}")]
    else:
        points = found.reliability.points
        parts = [voice.say("candidate_score", score=f"{score:g}", points=f"{points:g}")]
    reached, shown = sum(total >= cut for cut in cuts), scaled.passing if scaled else cuts
    above, below = ("passed", "failed") if len(cuts) == 1 else ("reached", "short")
    if reached:
        parts.append(voice.say(f"candidate_{above}", cut=f"{shown[reached - 1]:g}"))
    if reached < len(cuts):
        parts.append(voice.say(f"candidate_{below}", cut=f"{shown[reached]:g}"))
    if band:
        low, high = band if scaled else (rounded(end, 1) for end in band)
        chance = voice.chance(found.level)
        parts.append(voice.say("candidate_band", low=f"{low:g}", high=f"{high:g}", chance=chance))
        # An office's wording may leave out the band, which then needs no explaining.
        if parts[-1] and not low <= score <= high:
            parts.append(voice.say("luck"))
    return " ".join(filter(None, parts))


def _of_domain(domain: Subscore, voice: Voice, score: float, *band: float) -> str:
    name, points = voice.word(domain.name), f"{domain.items.points:g}"
    text = voice.say("candidate_subscore", domain=name, score=f"{score:g}", points=points)
    if not (band and text):
        return text
    low, high = (f"{rounded(end, 1):g}" for end in band)
    return f"{text} {voice.say('candidate_subscore_band', low=low, high=high)}".strip()
