"""The languages that a report can speak, and which one a family's home language asks for."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from prxl.core.errors import UnreadableError
from prxl.core.prose import rounded
from prxl.reports.parents.phrases import PHRASES, SPANISH_WORDS
from prxl.tables.cells import Cell, as_text, name_key

_ENGLISH = ("English", "en", "eng", "inglés")
_SPANISH = ("Spanish", "es", "spa", "esp", "español", "castellano", "Castilian")
# What follows the language in es-MX, es_419, Spanish (Mexico) and Spanish; Castilian.
_VARIETY = re.compile(r"[-_(;,/].*", re.DOTALL)
# A subject or a term, and then any year.
_DATED = re.compile(r"(\D*?)([\W\d]*)")


def language_key(name: str) -> str:
    """What is left of a language's name without its case, spaces and Latin accents."""
    plain = unicodedata.normalize("NFKD", name.replace("_", "-"))
    return name_key(re.sub("[\u0300-\u036f]", "", plain))


class Said(NamedTuple):
    """A figure as it is said: a whole number, and a word such as "at", "above" or "about"."""

    word: str
    number: int

    @classmethod
    def of_chance(cls, chance: float) -> "Said":
        """A whole percentage, as CHANCE_FORMAT shows it."""
        if chance < 0.005:
            return cls("under", 1)
        return cls("over", 99) if chance >= 0.995 else cls("about", int(rounded(100 * chance, 0)))


@dataclass(eq=False)
class Voice:
    """One language's `phrases` by name, and its `words` for subjects and terms by `name_key`.

    `names` are what a roster may call it. `source` is the wording file that added it, if one did.
    """

    names: list[str]
    phrases: dict[str, str] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)
    source: str = ""

    def say(self, phrase: str, /, **values: object) -> str:
        """A phrase with its placeholders filled. They were checked when it was read."""
        if phrase not in self.phrases:
            raise UnreadableError(
                f"{self.source} has no {self.names[0]} for {phrase}, which a student needs: fill "
                "in that row, so that no sentence is in two languages."
            )
        return self.phrases[phrase].format_map(values)

    def chance(self, chance: float) -> str:
        """Such as "about 40%"."""
        word, number = Said.of_chance(chance)
        return self.say(f"chance_{word}", number=number)

    def word(self, text: str) -> str:
        """A subject or a term in this language, if it has a word for it, and else as it is."""
        if not self.words:
            return text
        if whole := self.words.get(name_key(text)):
            return whole
        if ", " in text:
            return ", ".join(map(self.word, text.split(", ")))
        dated = _DATED.fullmatch(text)
        word = dated and self.words.get(name_key(dated[1]))
        return word + dated[2] if dated and word else text


class Voices:
    """English, Spanish, and any languages that a wording file adds."""

    def __init__(self) -> None:
        self.english = Voice([*_ENGLISH], {name: each.english for name, each in PHRASES.items()})
        self.spanish = Voice(
            [*_SPANISH],
            {name: each.spanish for name, each in PHRASES.items()},
            {name_key(word): spanish for word, spanish in SPANISH_WORDS.items()},
        )
        self._by_key = {
            language_key(name): voice
            for voice in (self.english, self.spanish)
            for name in voice.names
        }

    def named(self, name: str) -> Voice | None:
        """The language that has this very name or code."""
        return self._by_key.get(language_key(name))

    def find(self, language: Cell) -> Voice | None:
        """The same for a roster's cell, which may name a variety, such as es-MX."""
        text = as_text(language)
        return self.named(text) or self.named(_VARIETY.sub("", text))

    def add(self, names: Sequence[str], source: str) -> Voice:
        """The language that has one of these names, or a new one. It then has them all."""
        voice = next(filter(None, map(self.named, names)), Voice([*names], source=source))
        self._by_key |= dict.fromkeys(map(language_key, names), voice)
        return voice
