"""Whom each row's sentence is for: its language, and the subject and term that it is about."""

from collections import Counter
from dataclasses import replace

from prxl.core.errors import UnreadableError, option, worded
from prxl.core.prose import and_list, first_few
from prxl.reports.options import ReadingOptions
from prxl.reports.parents.phrases import BAND_MISSES
from prxl.reports.parents.voices import Voice, Voices
from prxl.reports.parents.wording_file import read_wording
from prxl.tables.cells import Cell, as_text
from prxl.tables.grouping import Cells, mapped
from prxl.tables.headings import sitting_columns, subject_columns, term_columns
from prxl.tables.student_ids import is_no_id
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


def topic_positions(table: Table) -> list[int | None]:
    """Where the subject and the term are, and then any others like them, such as a test's name.

    A hidden column counts only if an option names it.
    """
    subjects, terms, alike = (
        [at for at in columns(table.telling) if at in table.named or not table.is_hidden(at)]
        for columns in (subject_columns, term_columns, sitting_columns)
    )
    firsts = [each[0] if each else None for each in (subjects, terms)]
    return [*firsts, *(at for at in alike if at not in firsts)]


def topics_of(table: Table) -> Cells:
    """What each row is about: a tuple of its subject, its term and the rest, or "" for each."""

    def topic(subject: Cell, term: Cell, *others: Cell) -> tuple[str, ...]:
        return _subject_name(subject), term_name(term), *map(_subject_name, others)

    return mapped(topic, *map(table.column, topic_positions(table)))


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
