"""An office's own wording: a table with a row for each phrase, and a column for each language."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from prxl.core.errors import UnreadableError
from prxl.core.files import PathLike, check_suffix, drafting
from prxl.output.document import Document, ListColumn, LongList
from prxl.output.rendering import render
from prxl.reports.parents.phrases import BAND_MISSES, PHRASES, SPANISH_WORDS, Phrase
from prxl.reports.parents.voices import Voice, Voices
from prxl.tables.cells import as_text, name_key, quoted
from prxl.tables.grouping import as_cells
from prxl.tables.reading import Reading
from prxl.tables.sources import read_table
from prxl.tables.table import Source, Table

_NAME, _USE, _PLACEHOLDERS = "Phrase", "Used for", "Placeholders"
_WORD, _LEFT_OUT = "word:", "-"
_MOST_CHARACTERS = 1_000
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}|[{}]")
# A keyboard for Chinese or Japanese types these.
_WIDE_BRACES = str.maketrans(
    "\N{FULLWIDTH LEFT CURLY BRACKET}\N{FULLWIDTH RIGHT CURLY BRACKET}", "{}"
)
# What is left of letters that a CSV file's encoding could not hold.
_LOST_LETTERS = re.compile(r"\?\?|[^\W\d]\?[^\W\d]|\ufffd", re.ASCII)


def write_wording(output: PathLike, *, force: bool = False) -> Path:
    """Write prxl's own sentences for parents, as the start of an office's wording file.

    output: The file to write, which ends in .xlsx or .csv. `force` replaces it if it exists.
    """
    path = check_suffix(output, ".xlsx", ".csv")
    widths = {_NAME: 22, _USE: 26, _PLACEHOLDERS: 14, "English": 45, "Spanish": 45}
    cells = map(as_cells, zip(*_starting_rows(), strict=True))
    own, *added = map(ListColumn, widths, cells, widths.values())
    listed = LongList("Wording", [own], added, frozen_columns=1)
    with drafting(path, force=force) as drafts:
        render(Document([listed], listed), path, drafts)
    return path


def _starting_rows() -> Iterator[list[str]]:
    for name, phrase in PHRASES.items():
        yield [name, phrase.use, _listed(phrase), phrase.english, phrase.spanish]
    for word, spanish in SPANISH_WORDS.items():
        yield [f"{_WORD} {word}", "A subject or a term in the roster", "", "", spanish]


def read_wording(source: Source, reading: Reading, voices: Voices) -> list[Voice]:
    """Put a file's phrases in place of those of `voices`, and give the languages that it has."""
    table = read_table(source, reading, labels={"phrase": [_NAME]})
    languages = _languages(table, voices)
    first_rows: dict[str, int] = {}
    own: dict[int, dict[str, str]] = {at: {} for at in languages}
    for number, *cells in table.cells.itertuples():
        texts = [as_text(cell).strip() for cell in cells]
        name = texts[table.roles["phrase"][0]]
        given = {at: text for at, text in enumerate(texts) if text and at in languages}
        _refuse_unheaded(table, number, texts)
        if not given:
            continue
        place = f"{table.name}, row {number}"
        if (first := first_rows.setdefault(name_key(name), number)) != number:
            raise UnreadableError(f"{place} has {name} again, after row {first}: keep one.")
        for at, text in given.items():
            _refuse_damaged(table.place(number, at), text)
            if name.lower().startswith(_WORD):
                languages[at].words[name_key(name[len(_WORD) :])] = text
            else:
                known = _phrase_name(place, name)
                own[at][known] = _checked(table.place(number, at), known, text)
    if not first_rows:
        raise UnreadableError(f"{table.name} has no wording: start from `prxl wording`.")
    for at, voice in languages.items():
        # Beside an office's words, prxl's could be in another language, or be unchecked.
        if not own[at].items() <= voice.phrases.items():
            voice.phrases.pop(BAND_MISSES, None)
        voice.phrases |= own[at]
    return list(languages.values())


def _languages(table: Table, voices: Voices) -> dict[int, Voice]:
    """By position. A heading may give several names, as in "Vietnamese / vi / VIE"."""
    others = {name_key(each) for each in (_NAME, _USE, _PLACEHOLDERS)}
    languages: dict[int, Voice] = {}
    for at, heading in enumerate(table.header):
        names = [name.strip() for name in heading.split("/") if name.strip()]
        if not names or name_key(heading) in others:
            continue
        if any(voices.named(name) in languages.values() for name in names):
            raise UnreadableError(
                f"{table.name} has two columns for the language {heading!r}: keep one."
            )
        languages[at] = voices.add(names, table.name)
    return languages


def _refuse_unheaded(table: Table, number: int, texts: list[str]) -> None:
    for at, text in enumerate(texts):
        if "{" in text and not table.heading(at):
            raise UnreadableError(
                f"{table.place(number, at)} has wording, but no heading: name its language."
            )


def _refuse_damaged(place: str, text: str) -> None:
    if len(text) > _MOST_CHARACTERS:
        raise UnreadableError(f"{place} has over {_MOST_CHARACTERS:,} characters: shorten it.")
    if _LOST_LETTERS.search(text):
        raise UnreadableError(
            f"{place} has lost some letters, in {quoted(text)}: type it again, and save the file "
            "as .xlsx or as CSV UTF-8."
        )


def _phrase_name(place: str, name: str) -> str:
    for known in PHRASES:
        if name_key(known) == name_key(name):
            return known
    near = get_close_matches(name.lower(), PHRASES, 1)
    cure = f"did you mean {near[0]}?" if near else "`prxl wording` writes them all."
    raise UnreadableError(f"{place} has {quoted(name)}, which is not a phrase's name: {cure}")


def _checked(place: str, name: str, text: str) -> str:
    """The text with nothing in braces but the phrase's own placeholders, so it is safe to fill."""
    phrase = PHRASES[name]
    if text == _LEFT_OUT:
        if phrase.is_part:
            raise UnreadableError(f"{place} leaves out {name}, which is part of other sentences.")
        return ""

    def plain(found: re.Match[str]) -> str:
        if found[1] is None:
            raise UnreadableError(f"{place} has a {found[0]} with no partner: remove or close it.")
        if (placeholder := found[1].strip().lower()) not in phrase.placeholders:
            allowed = f"may have only {_listed(phrase)}" if phrase.placeholders else "has none"
            raise UnreadableError(f"{place} has the placeholder {found[0]}, but {name} {allowed}.")
        return f"{{{placeholder}}}"

    return _PLACEHOLDER.sub(plain, text.translate(_WIDE_BRACES))


def _listed(phrase: Phrase) -> str:
    return " ".join(f"{{{name}}}" for name in phrase.placeholders)
