"""A change report's row for each student: the figures, the notes, and what a parent is told."""

from collections.abc import Iterator
from functools import partial
from itertools import compress

import numpy as np

from prxl.accuracy.change import Movement
from prxl.output.document import ListColumn, LongList
from prxl.output.style import CHANCE_FORMAT
from prxl.reports.change.comparison import Comparison
from prxl.reports.change.pairs import BOTH, Pairs
from prxl.reports.change.projections import MET
from prxl.reports.change.terms import Term
from prxl.reports.lists import copied, csv_style, figures, identifying, shortlist
from prxl.reports.parents.audiences import Languages, term_name
from prxl.reports.parents.voices import Said, Voice
from prxl.tables.cells import value_key
from prxl.tables.grouping import Cells, Rows, mapped, numbered, picked
from prxl.tables.headings import naming_columns

_ORDINALS = "First", "Second"
_CAPPED = "A rank is capped, so the rank index is at least this far from 0."
# In percent. As with a call over a cut, a chance within these settles nothing.
_DOUBTFUL = range(16, 85)
_CHANCE = "Chance of truly meeting it"
_BRIEF = "Gain", "Projected gain", _CHANCE


def change_list(comparison: Comparison, said: Cells) -> LongList:
    """Who each student is, the answers, and the sentences that are `said` to parents."""
    pairs, table = comparison.pairs, comparison.pairs.table
    roles = "match", "by", "summarize", "compare", "keep"
    ids, others = table.roles["id"], [at for role in roles for at in table.roles[role]]
    names = [at for at in naming_columns(table.header) if not table.is_hidden(at)]
    own = [
        column
        for at in dict.fromkeys([*ids, *names, *others])
        for column in _of_both_terms(pairs, at, is_text=at in ids or at not in others)
    ] or [figures("Row", pairs.students.numbers, 9, "0")]
    added = [
        *_figures(comparison),
        ListColumn("In words", said, 44, most_width=105, is_for_letters=True),
        ListColumn("Note", _notes(comparison), 24, most_width=50),
    ]
    # On a narrow page, a name and a subject tell more than an ID and a name.
    by_worth = list(range(len(own)))
    if {*names} - {*ids}:
        by_worth = by_worth[len(ids) :] + by_worth[: len(ids)]
    return LongList("Students", own, added, by_worth, 1, csv_style(table))


def behind_list(comparison: Comparison, rows: Rows, listed: LongList) -> LongList:
    """For a principal: those who reliably fell, or likely missed a projection, the worst first."""
    table, answers = comparison.pairs.students.take(rows), comparison.answers
    falls = (each.moves[rows] == Movement.FELL for each in answers.values())
    fell = mapped(lambda *marks: ", ".join(compress(answers, marks)).capitalize(), *falls)
    is_listed = fell != ""
    if comparison.projections:
        is_listed |= 100 * comparison.projections.chances[rows] < _DOUBTFUL.start
    shown = (at for at in identifying(table) if at not in table.roles["term"])
    who = [copied(table, at, is_text=at in table.roles["id"]) for at in shown]
    added = [*(each for each in listed.added if each.name in _BRIEF), ListColumn("Fell", fell, 11)]
    *_, last = answers.values()
    return shortlist("Falling behind", who, added, is_listed, -last.indices[rows])


def _of_both_terms(pairs: Pairs, at: int, *, is_text: bool) -> Iterator[ListColumn]:
    """One of the user's columns, and then the first term's if it is kept and differs."""
    table, later = pairs.table, pairs.students.column(at)
    yield copied(table, at, later, is_text=is_text)
    if at in table.roles["keep"]:
        first = picked(table.column(at), pairs.rows[0], None)
        one, other = (mapped(value_key, each) for each in (first, later))
        if ((one != other) & (one != "")).any():
            column = copied(table, at, first, is_text=is_text)
            yield column._replace(name=f"{column.name} (first term)")


def _figures(comparison: Comparison) -> Iterator[ListColumn]:
    """A figure is hidden if the column that it comes from is."""
    pairs, table = comparison.pairs, comparison.pairs.table

    def hidden(role: str) -> list[bool]:
        return [any(map(table.is_hidden, table.roles.get(own, ()))) for own in (role, f"{role}_2")]

    def of_terms(noun: str, cells: list[Cells], width: int, code: str) -> Iterator[ListColumn]:
        for name, own, is_hidden in zip(_ORDINALS, cells, hidden(noun.lower()), strict=True):
            yield ListColumn(f"{name} {noun}", own, width, code, is_hidden)

    for question, answers in comparison.answers.items():
        if question == "score":
            scores = pairs.each(lambda term: term.sitting.scores.shown(scale=1), None)
            yield from of_terms("score", scores, 8, "General")
            gains = (pairs.scores[1] - pairs.scores[0]).round(10) + 0.0
            yield figures("Gain", gains, 7, "General", is_hidden=any(hidden("score")))
            if growth := comparison.projections:
                is_hidden = any(hidden("projection"))
                yield figures("Projected gain", growth.gains, 10, "General", is_hidden=is_hidden)
                yield ListColumn("Met projection", growth.verdicts, 10)
                yield figures(_CHANCE, growth.chances.round(4), 13, CHANCE_FORMAT)
            sems = [np.where(np.isnan(own), np.array(None), own.round(6)) for own in pairs.sems]
            yield from of_terms("SEM", sems, 7, "0.0#")
        else:
            yield from of_terms("percentile", pairs.each(_ranks, None), 10, "General")
        title, moves = question.capitalize(), mapped(lambda move: move and str(move), answers.moves)
        yield figures(f"{title} index", answers.indices.round(4) + 0.0, 7, "0.00")
        yield ListColumn(f"{title} change", moves, 17)


def _ranks(term: Term) -> Cells:
    def in_table(rank: float, low: float, high: float) -> float | str | None:
        if np.isnan(rank):
            return None if np.isnan(low) else "Above table" if np.isinf(high) else "Below table"
        return round(100 * rank, 2)

    if term.norms.percentile:
        return term.sitting.ranks.shown()
    return mapped(in_table, term.table_ranks, term.rank.low, term.rank.high)


def _notes(comparison: Comparison) -> Cells:
    """Why each student lacks an answer, or how to read it."""

    def in_term(name: str, gap: str) -> str:
        return gap and f"{name} term: {gap[0].lower()}{gap[1:]}."

    parts = [mapped(lambda has: "" if has == BOTH else f"{has}.", comparison.pairs.presence)]
    for answers in comparison.answers.values():
        for name, gaps in zip(_ORDINALS, answers.gaps, strict=True):
            parts.append(mapped(partial(in_term, name), gaps))
        has_bound = answers.is_capped & ~np.isnan(answers.indices)
        parts.append(mapped(lambda is_so: _CAPPED if is_so else "", has_bound))
    if comparison.projections:
        parts.append(mapped(lambda gap: gap and f"{gap}.", comparison.projections.gaps))
    return mapped(lambda *notes: " ".join(dict.fromkeys(filter(None, notes))), *parts)


def sentences(comparison: Comparison, languages: Languages) -> Cells:
    """Each student's answers, in plain words, or nothing if they have none."""
    pairs, answers = comparison.pairs, comparison.answers
    terms = [term_name(term.value) for term in pairs.terms]
    spoken = pairs.students.column(languages.position(pairs.students))
    verdicts = chances = pairs.students.column(None)
    if projections := comparison.projections:
        verdicts, rounded = projections.verdicts, projections.chances.round(4)
        chances = mapped(lambda chance: Said.of_chance(chance) if chance >= 0 else None, rounded)
    kinds = pairs.topics, verdicts, chances, *(each.moves for each in answers.values())
    which, firsts = numbered(spoken, *kinds)
    said = np.full(len(firsts), None)
    for at, (row, students) in enumerate(zip(firsts, np.bincount(which).tolist(), strict=True)):
        moves = {name: each.moves[row] for name, each in answers.items() if each.moves[row]}
        if moves or verdicts[row]:
            voice = languages.voice(spoken[row], students)
            parts = [_opening(voice, pairs.topics[row][0], terms), *_answered(voice, moves)]
            parts += _grown(voice, verdicts[row], chances[row]) if verdicts[row] else ()
            said[at] = " ".join(filter(None, parts))
    return said[which]


def _grown(voice: Voice, verdict: str, chance: Said | None) -> Iterator[str]:
    yield voice.say("growth_met" if verdict == MET else "growth_missed")
    if chance:
        words = voice.say(f"chance_{chance.word}", number=chance.number)
        yield voice.say("growth_chance", chance=words)
        if chance.number in _DOUBTFUL:
            yield voice.say("growth_too_close")


def _opening(voice: Voice, subject: str, terms: list[str]) -> str:
    """Terms that are two columns have no names."""
    first, second = map(voice.word, terms)
    if first and second:
        phrase = "change_about_both" if subject else "change_about_terms"
        return voice.say(phrase, subject=voice.word(subject), first=first, second=second)
    return voice.say("about_subject", subject=voice.word(subject)) if subject else ""


def _answered(voice: Voice, moves: dict[str, Movement]) -> list[str]:
    parts = [
        voice.say(f"change_{question}_{move.name.lower()}") for question, move in moves.items()
    ]
    # A score that rose beside a rank that fell would seem to be a mistake.
    differ = len(set(moves.values()) - {Movement.UNKNOWN}) > 1
    return [*parts, voice.say("change_differ")] if differ else parts
