"""Whom each row's sentence is for: its language, and the subject and term that it is about."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from prxl.core.errors import UnreadableError, option, worded
from prxl.core.prose import and_list, first_few
from prxl.reports.options import ReadingOptions
from prxl.reports.parents.phrases import BAND_MISSES
from prxl.reports.parents.voices import Voice, Voices
from prxl.reports.parents.wording_file import read_wording
from prxl.tables.cells import Cell, as_text
from prxl.tables.grouping import Cells, mapped
from prxl.tables.headings import (
    columns_that,
    grade_columns,
    is_occasion,
    is_place,
    names_a_test,
    sitting_columns,
    subject_columns,
    term_columns,
    tested_columns,
    year_columns,
)
from prxl.tables.student_ids import is_no_id, may_repeat, parts_sittings
from prxl.tables.table import Table, short_name

_MODEL_TRANSLATED = (
    "prxl's Spanish is model-translated: have it checked locally before it goes to families."
)


class Languages:
    """One language for all, or a column of home languages. It counts those that it lacks."""

    def __init__(self, asked: ReadingOptions) -> None:
        language, wording = map(asked.given.get, ("language", "wording"))
        self._voices = Voices()
        built_in = dict(self._voices.spanish.phrases)
        if wording is not None:
            beside = replace(asked.beside("wording").reading, where={}, hidden_rows="use")
            own = read_wording(wording, beside, self._voices)
            if language is None and self._voices.english not in own:
                raise UnreadableError(
                    f"{short_name(wording)} has no English: add "
                    f"{option('language', own[0].names[0])}, or name a column of home languages."
                )
        self._is_spanish_ours = self._voices.spanish.phrases == built_in
        self._spoken: dict[Voice, None] = {}
        self._language = "en" if language is None else str(language)
        self._for_all = self._voices.named(self._language)
        self._unknown: Counter[str] = Counter()

    def position(self, table: Table) -> int | None:
        """Where the column of home languages is, unless one language serves all."""
        if self._for_all:
            return None
        if (at := table.position(self._language)) is None:
            raise UnreadableError(
                f"{option('language')} is {self._language!r}, which is neither a language of "
                f"prxl's nor a column of {table.name}: give en, es or a column of home languages, "
                f"or add the language with {option('wording')}."
            )
        return at

    def voice(self, home_language: Cell, students: int) -> Voice:
        """The voice for so many students who have this cell, and who are to get a sentence."""
        voice = self._for_all or self._voices.find(home_language)
        if voice is None:
            self._unknown[as_text(home_language).strip() or "blank"] += students
        voice = voice or self._voices.english
        self._spoken[voice] = None
        return voice

    @property
    def unknown(self) -> dict[str, int]:
        """How many sentences fell back to English, by home language, with the commonest first."""
        return dict(self._unknown.most_common())

    @property
    def is_model_translated(self) -> bool:
        """Whether some sentence is in prxl's own Spanish."""
        return self._voices.spanish in self._spoken and self._is_spanish_ours

    def remarks(self) -> list[str]:
        """What the office should know before the sentences go out."""
        remarks = [_MODEL_TRANSLATED] if self.is_model_translated else []
        if unknown := self.unknown:
            named = first_few([f"{name} {count:,}" for name, count in unknown.items()])
            remarks.append(
                f"Sentences that fell back to English: {sum(unknown.values()):,} ({named}). "
                f"To add a language, use {worded(option('wording'))}."
            )
        return remarks

    def method_notes(self, *, is_whole: bool) -> list[tuple[str, str]]:
        """The same for a Method page. One school's must not count the others' home languages."""
        told = (each for each in self.remarks() if is_whole or each == _MODEL_TRANSLATED)
        return [("Languages", each) for each in told]

    def lacking_misses(self) -> list[str]:
        """Say which languages' sentences cannot tell how often a band is wrong."""
        names = [voice.names[0] for voice in self._spoken if BAND_MISSES not in voice.phrases]
        if not names:
            return []
        return [
            f"The sentences in {and_list(names)} do not say how often a band misses. To say it, "
            f"add the phrase {BAND_MISSES} to the wording file."
        ]


class TopicColumns(NamedTuple):
    """The columns that say what each row is about. A sentence names all but the `others`."""

    subjects: list[int]
    terms: list[int]
    others: list[int]

    @classmethod
    def of(cls, table: Table) -> "TopicColumns":
        """The subject and the term, and any column in which a child's rows differ besides."""
        # A hidden column counts only if an option names it.
        unseen = set(filter(table.is_hidden, range(len(table.header)))) - table.named
        header = ["" if at in unseen else name for at, name in enumerate(table.telling)]
        subjects, terms = subject_columns(header)[:1], term_columns(header)[:1]
        matched, compared = (table.roles.get(role, []) for role in ("match", "compare"))
        subjects = subjects or [at for at in tested_columns(header) if at in matched][:1]
        # A child who moves school or grade has sat no other test by that alone.
        placing = {*columns_that(header, is_place), *grade_columns(header), *table.figures}
        doubtful = *year_columns(header), *matched, *compared, *tested_columns(header)
        for at in doubtful if may_repeat(table) else ():
            known = [*subjects, *terms]
            if at in (*known, *placing) or not parts_sittings(table, known, at):
                continue
            # A list of classes may repeat one result for each.
            if parts_sittings(table, known, *table.figures):
                is_time = is_occasion(header[at]) or (
                    at in compared and not names_a_test(header[at])
                )
                (terms if is_time else subjects).append(at)
        others = [at for at in sitting_columns(header) if at not in (*subjects, *terms)]
        return cls(subjects, terms, others)


def topics_of(table: Table) -> Cells:
    """What each row is about: a tuple of its subject, its term and the rest, or "" for each."""
    subjects, terms, others = TopicColumns.of(table)

    def joined(between: str, name: Callable[[Cell], str], columns: list[int]) -> Cells:
        cells = map(table.column, [None, *columns])
        return mapped(lambda *own: between.join(filter(None, map(name, own))), *cells)

    parts = [joined(", ", _subject_name, subjects), joined(" ", term_name, terms)]
    return mapped(lambda *own: own, *parts, *(joined("", _subject_name, [at]) for at in others))


def _subject_name(cell: Cell) -> str:
    """A subject, or nothing if the cell is only a code number."""
    # MAP's course "Math K-12" is just Math to a parent.
    text = _tidy(cell).removesuffix(" K-12")
    return text if any(map(str.isalpha, text)) else ""


def term_name(cell: Cell) -> str:
    """A term. A bare 2 would mean nothing to a parent."""
    text = _tidy(cell)
    return f"Term {text}" if len(text) == 1 and text.isdigit() else text


def _tidy(cell: Cell) -> str:
    text = " ".join(as_text(cell).split())
    return text if any(map(str.isalnum, text)) and not is_no_id([text.lower()]) else ""
