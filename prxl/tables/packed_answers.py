"""Answers that are packed together, one character each: in a cell, or on a fixed-width line."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, product, takewhile, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from xlsxwriter.utility import xl_col_to_name

from prxl.core.errors import UnreadableError, option
from prxl.core.typed import has_digit
from prxl.reliability.item_screening import likely_flags
from prxl.tables.cells import as_text, is_blank, quoted
from prxl.tables.csv_files import SEPARATORS, text_lines
from prxl.tables.grouping import Cells, Mask, as_cells, mapped, marked
from prxl.tables.headings import is_no_item
from prxl.tables.item_cells import CodedCells
from prxl.tables.item_layout import ItemRows, is_key_or_points
from prxl.tables.reading import Reading
from prxl.tables.table import Source, Table

# A row that is at fault, and the end of a sentence that says how.
_Fault = tuple[int, str]

_BLANKS, _FEWEST_ITEMS, _EXCELS_DIGITS, _LINES_JUDGED = " ._-", 5, 15, 500
# Two marks are a star, or stand in brackets.
_ANSWER = re.compile(r"\([^)]*\)|\[[^]]*]|.")
# The characters of options, and those of scores.
_KINDS = {"A": re.compile(r"[A-Ka-e*?#+()\[\],|; ._-]+"), "1": re.compile(r"[0-5*?#,|; ._-]+")}
_BITS, _ANY_MARKS = re.compile("[01 ]+"), re.compile(r"[A-Z\d*?#+,|; ._-]+")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_SPACED_DECIMALS = re.compile(r"( ?\d+\.\d+\b){5,} ?")
_SAYS_SO = re.compile("answer|response|string|vector", re.IGNORECASE)
# One or two characters that a space sets off from a longer run.
_SET_OFF = re.compile(r"\S{6,} +(\S\S?)")
_OUT_OF_PLACE = "may be out of place: give each row one character for each item, with - for a blank"
# A sheet may have so many marks that no other has, such as an E and an O.
_STRAY_MARKS = 2
# This share of an item's answers are ones that the other items have too.
_MOST = 0.8
# A place that is filled for no more than this share of the students may be a gap, and no item.
_SELDOM = 0.1
# A row is taken to be shifted if that makes its answers so many times likelier, multiplied by the
# number of rows that were tried, so that a large file is stopped no more often than a small one.
_SHIFT_ODDS = 6
_SCANNERS_SUFFIXES = ".txt", ".dat", ".prn", ".sdf", ".asc"


def unpacked(
    table: Table, source: Source, named: Sequence[str]
) -> tuple[Table, dict[int, list[int]]]:
    """The table with Q1, Q2 and so on added, and the places of those from each packed column."""
    width = len(table.header)
    # Numbered columns show that the answers are apart already.
    if sum(map(has_digit, table.header)) >= _FEWEST_ITEMS:
        return table, {}
    asked = [*map(table.position, named)]
    found = [at for at in asked if at is not None and _is_packed(table, at, is_named=True)]
    if not found and (not asked or None in asked):
        found = [at for at in range(width) if table.telling[at] and _is_packed(table, at)]
        if len(found) > 1:
            raise UnreadableError(
                f"{table.name} has answers packed in several columns: name one, as in "
                f"{option('items', table.header[found[-1]])}, or each if they are a test's parts."
            )
    if not found:
        return table, {}
    blocks, places = [table.cells.to_numpy()[:, :width]], {}
    for at in found:
        blocks.append(_split(table, at, _texts(table, at, source)))
        places[at] = list(range(width, width + blocks[-1].shape[1]))
        width += len(places[at])
    names = [f"Q{number}" for number in range(1, width - len(table.header) + 1)]
    wider = table.holding([*table.header_row[1], *names], np.hstack(blocks))
    return replace(wider, misnamed=table.misnamed.union(found)), places


def _is_packed(table: Table, at: int, *, is_named: bool = False) -> bool:
    texts = [text for cell in table.sample(at) if (text := as_text(cell).strip())]
    is_said = is_named or bool(_SAYS_SO.search(table.header[at]))
    # Digits may be an ID or a date, unless they are scores of 1 and 0.
    kinds = (_KINDS["A"], _ANY_MARKS, _ROUNDED) if is_said else (_KINDS["A"], _BITS)
    fitting = [text for text in texts if any(kind.fullmatch(text) for kind in kinds)]
    is_long = 2 * sum(len(text) >= _FEWEST_ITEMS for text in fitting) > len(texts)
    return is_long and len(set(fitting)) > 2 and (is_named or not is_no_item(table.header[at]))


def _texts(table: Table, at: int, source: Source) -> Cells:
    """A column's cells with any spaces at their start, which stand for blanks.

    Rows that are not used are left empty, since they may be from a test of another length.
    """
    texts = mapped(as_text, table.column(at))
    if table.separator and isinstance(source, str | Path):
        lines = text_lines(Path(source), table.reading.encoding)
        records = list(csv.reader(lines, delimiter=table.separator))
        raw = as_cells("".join(records[number - 1][at : at + 1]) for number in table.numbers)
        texts = np.where(mapped(str.strip, raw) == mapped(str.strip, texts), raw, texts)
    used = table.chosen(spared=marked(lambda cell: is_key_or_points([cell]), table.column(0)))
    is_out = table.is_note | marked(table.reading.is_missing, texts) | marked(is_blank, texts)
    return np.where(is_out | ~np.isin(table.numbers, used.numbers), "", texts)


def _split(table: Table, at: int, texts: Cells) -> Cells:
    """A column for each answer."""
    separator = _separator([re.sub(r"\(.*?\)", "", text) for text in texts[:_LINES_JUDGED] if text])
    rows = [
        text.split(separator) if separator and text else _ANSWER.findall(text) for text in texts
    ]
    sizes = sorted(len(row) for row in rows if row) or [1]
    # A few rows may be too long, and many may lack their last answers.
    size = sizes[-min(len(sizes), 2 + len(sizes) // 50)]
    cells = CodedCells.of([(row + [" "] * size)[:size] for row in rows])
    is_filled = (as_cells(cells.distinct) != " ")[cells.codes]
    # Spaces that everyone has only group the answers.
    is_item = is_filled.any(axis=0)
    codes, is_filled = cells.codes[:, is_item], is_filled[:, is_item]
    faults = chain(_damaged(texts, rows, size), _overhanging(is_filled), _shifted(codes, is_filled))
    for row, fault in faults:
        raise UnreadableError(f"{table.place(table.numbers[row], at)} {fault}.")
    return as_cells(None if cell in [*_BLANKS] else cell for cell in cells.distinct)[codes]


def _separator(texts: Sequence[str]) -> str | None:
    """What parts the answers in most of the texts, if they are not one character each."""
    if 2 * sum(bool(_SPACED_DECIMALS.fullmatch(text)) for text in texts) > len(texts):
        return " "
    return next((mark for mark in ",|;" if 2 * sum(mark in t for t in texts) > len(texts)), None)


def _damaged(texts: Cells, rows: Sequence[Sequence[str]], size: int) -> Iterator[_Fault]:
    """Rows that have too few answers or too many, or that are no answers."""
    numbers = [text for text in texts if text.isdecimal()]
    tails = "".join(text[_EXCELS_DIGITS:] for text in numbers)
    is_cut = size > _EXCELS_DIGITS + 2 and len(numbers) > 2 and not tails.strip("0")
    drops_zeros = "0" in "".join(numbers) and not any(re.match("0.", text) for text in numbers)
    # A short row has lost only its last blanks if the file keeps the first, and never the last.
    trims_ends = any(text[:1] == " " for text in texts) and all(text[-1:] != " " for text in texts)
    marks = [{*text.upper()}.difference(_BLANKS, "*?#+()[],|;") for text in texts]
    rare = {mark for mark, count in Counter(chain(*marks)).items() if count == 1}
    for at, (text, row) in enumerate(zip(texts, rows, strict=True)):
        is_short, fault = 0 < len(row) < size, None
        if _ROUNDED.fullmatch(text) or (
            text.isdecimal() and (is_cut or (is_short and drops_zeros))
        ):
            fault = (
                f"is {text}, which has lost some answers, as when Excel takes them for a number "
                "and drops zeros or digits: give the original file, or import that column as Text"
            )
        elif len(row) > size or (is_short and not (trims_ends and _kind(text) != "x")):
            fault = f"has {len(row)} answers where others have {size}, so they {_OUT_OF_PLACE}"
        elif len(marks[at] & rare) > _STRAY_MARKS:
            fault = (
                f"is {quoted(text)}, which is unlike the other answers: correct it, or add "
                f"{option('missing', text.strip())} if it means none"
            )
        if fault:
            yield at, fault


def _overhanging(is_filled: Mask) -> Iterator[_Fault]:
    """Rows that reach into the spaces beside the others' answers."""
    shares = np.pad(is_filled.sum(axis=0) / max(is_filled.any(axis=1).sum(), 1), 1)
    is_gap = (shares[1:-1] <= _SELDOM) & (np.maximum(shares[:-2], shares[2:]) > 0.5)
    for row in np.flatnonzero(is_filled[:, is_gap].any(axis=1)).tolist():
        yield row, f"has an answer where the other rows have a space, so they {_OUT_OF_PLACE}"


def _shifted(codes: NDArray[np.int32], is_filled: Mask) -> Iterator[_Fault]:
    """Rows that end in spaces, whose answers are far likelier if some of those come earlier."""
    students, size = codes[is_filled.any(axis=1)], codes.max(initial=0) + 1
    counts = np.array([np.bincount(place, minlength=size) for place in students.T]) + 0.5
    short = np.flatnonzero(is_filled[:, :1].any(axis=1) & ~is_filled[:, -1:].any(axis=1))
    for row in short.tolist():
        given = codes[row, : np.flatnonzero(is_filled[row])[-1] + 1]
        # The chance of each answer in each place, by the other students, for one who gives the same
        # mix of answers as this one. So a strong student is expected to have more 1s.
        mix, chances = np.bincount(given, minlength=size) / len(given), counts.copy()
        chances[np.arange(len(given)), given] -= 1
        chances *= mix / chances.sum(axis=0)
        chances /= chances.sum(axis=1, keepdims=True)
        # The log chance of the answers from each place on: if guessed, and if moved by 0, 1, 2...
        windows = np.arange(len(counts) - len(given) + 1)[:, None] + np.arange(len(given))
        logs = np.log([mix[given], *chances[windows, given]])
        guessed, unmoved, *moved = logs[:, ::-1].cumsum(axis=1)[:, ::-1]
        odds = np.exp((moved - np.maximum(guessed, unmoved)).clip(max=100))
        # The first blanks are as likely to have been lost as all the others together.
        if (odds[:, 0].mean() + odds.mean()) / 2 > _SHIFT_ODDS * len(short):
            yield row, f"seems to have lost some blanks, so its answers {_OUT_OF_PLACE}"


def refuse_odd_ends(rows: ItemRows, packed: int, source: Source) -> None:
    """On a fixed-width line, a code, a flag or a total may touch the answers and look like them."""
    table = rows.students
    if table.separator or not _scanners_file(source):
        return
    cells, names = rows.cells.part(rows.items), [table.header[at] for at in rows.items]
    is_odd, size = _unlike_the_inner(cells.codes), len(names)
    # A column beside the run may be the total, which then shows what the test is.
    scores = np.nan_to_num(cells.numbers(), posinf=0)
    others = np.nan_to_num(rows.cells.part(range(rows.items[0])).numbers())
    for first, last in product(range(3), repeat=2):
        totals = scores[:, first : size - last].sum(axis=1, keepdims=True)
        if totals.any() and (others == totals).all(axis=0).any():
            is_odd &= ~scores.any(axis=0)
            is_odd[:first] = is_odd[size - last :] = True
            break
    else:
        is_odd |= likely_flags(scores)
        set_off = [_SET_OFF.fullmatch(as_text(cell).strip()) for cell in table.sample(packed)]
        if 2 * len(ends := [found[1] for found in set_off if found]) > len(set_off):
            is_odd[-max(map(len, ends)) :] = True
    first, last = (len([*takewhile(bool, end[:2])]) for end in (is_odd, is_odd[::-1]))
    if first or last:
        raise UnreadableError(
            f"{source} has a run of {size} answers, whose {'first' if first else 'last'} is "
            "unlike the rest and may be a code or a total. Count the test's items, and name them, "
            f"as in {option('items', f'{names[first]}:{names[-1 - last]}')} or "
            f"{option('items', f'{names[0]}:{names[-1]}')}."
        )


def _unlike_the_inner(codes: NDArray[np.int32]) -> Mask:
    """The places that have fewer different answers than those inside the run, or other answers."""
    counts = np.array([np.bincount(place, minlength=codes.max() + 1) for place in codes.T])
    inner, kinds = counts[2:-2] if len(counts) > 4 else counts, (counts > 0).sum(axis=1)
    # An easy item has few different answers too, but then most students share one.
    is_few = (2 * kinds <= np.median((inner > 0).sum(axis=1))) & (
        counts.max(1) < _MOST * len(codes)
    )
    return (kinds == 1) | is_few | (counts @ inner.any(axis=0) < _MOST * len(codes))


def _scanners_file(source: Source) -> Path | None:
    path = Path(source if isinstance(source, str | Path) else "")
    return path if path.suffix.lower() in _SCANNERS_SUFFIXES and path.is_file() else None


def _lined_up(lines: list[str]) -> list[str]:
    """Answers of one length may follow IDs or names that were not padded."""
    # The first space parts them if some answers are blank, and the last if some names have spaces.
    at_first = [line.partition(" ") for line in lines]
    for parts in (at_first, [line.rstrip().rpartition(" ") for line in lines]):
        ends = {len(end) for start, _, end in parts[2:] if start or end}
        starts = {len(start) for start, _, end in parts if len(end) in ends}
        if len(starts) > 1 and len(ends) == 1 and min(ends) >= _FEWEST_ITEMS:
            return [f"{start.ljust(max(starts))} {end}" for start, _, end in parts]
    return lines


def _refuse_early_starts(lines: Sequence[str], run: re.Match[str], path: Path) -> None:
    """After a shorter ID, a line's answers start early and end early."""
    before = [line[run.start() - 1 : run.start()].strip(_BLANKS) for line in lines]
    early = [at for at, character in enumerate(before) if _kind(character) == run[1]]
    if early and all(len(lines[at]) < run.end() for at in early):
        raise UnreadableError(
            f"{path}, row {early[0] + 1} seems to start its answers before the other rows do: pad "
            "the IDs with spaces to one length, or put a comma after each."
        )


def fixed_width(source: Source, reading: Reading) -> pd.DataFrame | None:
    """A scanner's lines as a table, if the source is such a file. Its rows keep their numbers."""
    if reading.separator or not (path := _scanners_file(source)):
        return None
    lines = [line.rstrip("\r\n\x1a") for line in text_lines(path, reading.encoding)]
    # The first lines may be a title and headings.
    body = [*filter(str.strip, lines[2:_LINES_JUDGED])]
    # A name may have a comma, but then is padded.
    parted = (max(map(line.count, SEPARATORS)) > ("  " in line and "," in line) for line in body)
    if 2 * sum(parted) > len(body):
        return None
    lines = _lined_up(lines)
    columns = zip_longest(*lines[2:_LINES_JUDGED], fillvalue=" ")
    # A character for each place on the line, which says what kind of thing stands there.
    kinds = "".join(_kind("".join(column)) for column in columns)
    # The answers are the longest run of places of one kind, which spaces may part into groups.
    runs = re.finditer(rf"(A|1)\1{{{_FEWEST_ITEMS - 1},}}\S*( \1+\b)*", kinds)
    run = max(runs, key=lambda found: len(found[0]), default=None)
    if run is None:
        return None
    rest = kinds[: run.start()] + " " * len(run[0]) + kinds[run.end() :]
    starts = sorted([run.start(), *(field.start() for field in re.finditer(r"\S+", rest))])
    spans = list(zip_longest([0, *starts[1:]], starts[1:]))
    names = ["Candidate", *(f"Column {xl_col_to_name(at)}" for at in range(1, len(spans)))]
    names[starts.index(run.start())] = "Answers"
    # A title or headings are cleared, so that the other rows keep their numbers.
    for at, line in enumerate(lines[:2]):
        has_answers = _kind(line[run.start() : run.end()], 0.5) == run[1]
        if not (has_answers or has_digit(line[: run.start()])):
            lines[at] = ""
    _refuse_early_starts(lines, run, path)
    lines = [line.ljust(len(kinds)) for line in lines]
    return pd.DataFrame([[line[a:b] for a, b in spans] for line in lines], columns=names)


def _kind(characters: str, share: float = 0.85) -> str:
    """What most of some characters are: A for options, 1 for marks, or x for neither."""
    characters = characters.replace(" ", "")
    for kind, pattern in _KINDS.items():
        if len("".join(pattern.findall(characters))) > share * len(characters):
            return kind
    return "x" if characters else " "
