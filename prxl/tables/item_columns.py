"""Which of an answer file's columns are its items: those that were named, or the evident ones.

A file may have several columns for each question, such as its answer, its key, its points and its
score. The columns of one such kind are a family.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import chain, compress, product
from typing import NamedTuple

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from prxl.core.errors import UnreadableError, option
from prxl.core.prose import first_few
from prxl.core.typed import has_digit
from prxl.reliability.item_screening import MOST_POINTS, ItemLabels, is_subtotal
from prxl.tables.cells import Cell, Row, is_blank, name_key, value_key
from prxl.tables.headings import (
    KEY_LABEL,
    POINTS_IN_HEADING,
    POINTS_LABEL,
    columns_that,
    is_no_item,
    is_total,
)
from prxl.tables.item_cells import CodedCells, item_score
from prxl.tables.item_layout import Aliases, ItemRows, is_option, row_label
from prxl.tables.own_totals import adding_up
from prxl.tables.table import Table

Family = tuple[int, ...]
# How often each entry comes in some columns, by their positions.
_Entries = Mapping[int, Counter[Cell]]

# A teacher's mark, which replaces the machine's wherever it is given.
OVERRIDE = re.compile(r"(manual|override|adjusted) (score|mark|points)", re.IGNORECASE)
_SCORE, _ANSWER = re.compile(r".*(score|points?|mark).*"), re.compile(r".*(answer|response)|stu")
_QUESTION = re.compile(r"(question|item)( ?(id|text))?")
# Microsoft Forms and Google Forms put each item's score beside its answer, which may be a number.
_FORMS_SCORE = re.compile(r"Points - .+|.+ \[Score\]", re.DOTALL)
# Answers decide the scores if each is given by so many students, on this share of the questions.
_STUDENTS_EACH, _MOSTLY = 3, 0.8
# What to do if an option names a column that the file lacks.
_ADVICE = {
    "key": " If that is its name in a bank, head the key's columns Item (1, 2...) and Bank item.",
    "anchor": f" Give {option('anchor')} the common items as they are headed there.",
}


def numbering(heading: str) -> tuple[str, int] | None:
    """A heading with # for its first number, and that number."""
    found = re.search(r"\d{1,9}", heading)
    return (heading.replace(found[0], "#", 1).casefold(), int(found[0])) if found else None


def stem_of(heading: str) -> str | None:
    """What stands before a heading's number, such as the Q of Q12b."""
    return re.split(r"\d", heading)[0].casefold() if has_digit(heading) else None


def named_columns(
    table: Table, names: Sequence[str], by: str, aliases: Aliases | None = None
) -> list[int]:
    """The columns that the option `by` named: as Q1, Q1:Q60, Q* or a list of those with commas."""
    aliases = aliases or {}
    positions = [at for name in names for at in _named(table, aliases, name, by)]
    if len(set(positions)) < len(positions):
        raise UnreadableError(f"{option(by)} names a column twice: name each once.")
    # Headings that repeat cannot be named in order.
    is_repeated = any(len(aliases.get(value_key(name), ())) > 1 for name in names)
    return sorted(positions) if is_repeated else positions


def _named(table: Table, aliases: Aliases, name: str, by: str) -> Sequence[int]:
    def headed(heading: str) -> Sequence[int]:
        if aliased := aliases.get(value_key(heading)):
            return aliased
        # A key names every item, and a search of the header that allows for spelling is slow.
        if heading and table.header.count(heading) == 1:
            return [table.header.index(heading)]
        return [] if (at := table.position(heading)) is None else [at]

    if found := headed(name):
        return found
    # A heading may have a colon or a comma of its own.
    for mark in re.finditer("[:-]", name):
        first, last = headed(name[: mark.start()]), headed(name[mark.end() :])
        if first and last:
            _check_span(table, first[0], last[-1], option(by, name))
            span = range(first[0], last[-1] + 1)
            return [at for at in span if not (aliases and at in table.misnamed)]
    # In "Q. 1 /1,00" the comma is a decimal mark, and is hidden while the list is split.
    parts = re.sub(r"(/ ?\d+),(?=\d)", "\\1\0", name).split(",")
    if len(parts) > 1:
        parts = [part.strip().replace("\0", ",") for part in parts]
        return [at for part in parts if part for at in _named(table, aliases, part, by)]
    pattern = name_key(name).replace("[", "[[]")
    for headings in table.header, aliases:
        if alike := [text for text in headings if text and fnmatchcase(name_key(text), pattern)]:
            return sorted({at for heading in alike for at in headed(heading)})
    lacking = next((end for end in name.split(":") if not headed(end)), name)
    return [find_named(table, lacking, _ADVICE.get(by, ""))]


def _check_span(table: Table, start: int, end: int, named: str) -> None:
    # Where the columns were sorted as text, Q1:Q12 would miss Q2 to Q9, and Q2:Q3 take in Q20.
    first, last = numbering(table.header[start]), numbering(table.header[end])
    if first and last and first[0] == last[0] and first[1] < last[1]:
        found = enumerate(map(numbering, table.header))
        numbers = {at: own[1] for at, own in found if own and own[0] == first[0]}
        # A bank's codes are far apart, and nobody means a span of those by its numbers.
        is_as_text = max(numbers.values()) < 2 * len(numbers) and any(
            [*numbers] == sorted(numbers, key=text)
            for text in (table.header.__getitem__, lambda at: str(numbers[at]))
        )
        for at, number in numbers.items():
            is_inside, is_meant = start <= at <= end, first[1] <= number <= last[1]
            if is_inside != is_meant and (is_as_text or (is_meant and start < end)):
                raise UnreadableError(
                    f"{named} is a run of columns, and in {table.name} {table.header[at]!r} lies "
                    f"{'inside' if is_inside else 'outside'} it: put the columns in the order of "
                    "their numbers, list the items with commas, or give a pattern such as Q*."
                )
    if end < start:
        raise UnreadableError(f"{named} runs backwards: swap its two ends.")


def find_named(table: Table, name: str, advice: str = "") -> int:
    """The position of a column that the table must have."""
    if table.position(name) is None:
        header = [heading for heading in table.header if heading]
        doubt = f", if row {table.header_row[0]} is the header" if table.header_row[0] else ""
        raise UnreadableError(
            f"{table.name} has no column {name!r}: its columns run from {header[0]!r} to "
            f"{header[-1]!r}{doubt}.{advice}"
        )
    return table.find(name)


def refuse_unlisted(table: Table, keyed: Sequence[int], unscored: Sequence[int]) -> None:
    """Refuse a column that is headed like those that a key names, and that it lacks."""
    stems = list(map(stem_of, table.telling))
    known, listed = {stems[at] for at in keyed} - {None}, {*keyed, *unscored}
    if missed := [at for at, stem in enumerate(stems) if stem in known and at not in listed]:
        raise UnreadableError(
            f"The key lacks {table.header[missed[0]]!r} of {table.name}: add it, with - as its "
            f"answer if it holds scores, or name the items with {option('items')}."
        )


def refuse_unordered(table: Table) -> None:
    """A list may follow the items' numbers or their columns, which sort as Q1, Q10, Q2."""
    names = [table.header[at] for at in table.figures]
    found = [numbered for numbered in map(numbering, names) if numbered]
    numbers = [number for pattern, number in found if pattern == found[0][0]]
    if numbers != sorted(numbers) == list(range(1, len(numbers) + 1)):
        raise UnreadableError(
            f"{table.name} has its items as {first_few(names)}, so a list of their answers, points "
            f"or strata may be in another order: give {option('key')} as a table headed Item, and "
            "Key, Points or Domain. If the list follows the columns, add "
            f"{_as_option(table, sorted(table.figures))}."
        )


def _as_option(table: Table, items: Sequence[int]) -> str:
    return ItemLabels(table.header, range(len(table.header)), ()).spans("items", items)


def evident_columns(rows: ItemRows, taken: set[int], *, keyed: bool) -> list[int]:
    """The columns that hold items, apart from those `taken` for another use."""
    table, header = rows.students, rows.students.header
    if rows.keys and KEY_LABEL.fullmatch(row_label(rows.keys[0][1][:1])):
        taken = {0, *taken}
    sample, entries = rows.cells.sample(), {}
    for at in sorted(set(range(len(header))) - taken):
        counts = Counter(sample.column(at))
        entries[at] = Counter({cell: counts[cell] for cell in counts if not rows.is_empty(cell)})
    if keyed or not (found := _headed_as_scores(rows, [*entries])):
        found = [at for at in entries if _holds_item(header[at], entries[at], keyed=keyed)]
        found = _without_doubt(rows, found, entries)
    if len(found) < 2:
        raise UnreadableError(
            f"{table.name} has no columns of item scores: give {option('key')} if it holds the "
            f"options that were chosen, or name the items with {option('items')}."
        )
    if hidden := [at for at in found if table.is_hidden(at)]:
        raise UnreadableError(
            f"{table.name} hides the column {header[hidden[0]]!r}: name the items with "
            f"{option('items')}, with it or without."
        )
    return found


def _is_about(heading: str, other: str) -> bool:
    """Whether a heading is another's with a word added."""
    return other in heading and bool(other and re.search(r"[^\W\d]{3}", heading.replace(other, "")))


def _headed_as_scores(rows: ItemRows, free: Sequence[int]) -> list[int]:
    """The columns with points in their headings, or that repeat the question to their left.

    In any language, they must add up to a total that comes before them. Forms' own need none.
    """
    header = rows.students.header
    worth = {at: found[1] for at in free if (found := POINTS_IN_HEADING.fullmatch(header[at]))}
    beside = [at for at in free if _is_about(header[at], header[at - 1])]
    for scores in ([at for at in worth if item_score(worth[at])], beside):
        earlier = [at for at in free if at < min(scores, default=0)]
        if len(scores) > 2 and (totals := adding_up(rows.cells, scores, earlier)):
            # They may be only the essays, and that column only their subtotal.
            rest = [at for at in free if at not in (*scores, *totals) and has_digit(header[at])]
            others = [at for at in free if at not in (*scores, *totals, *rest)]
            stems = {stem_of(header[at]) for at in scores if at in worth}
            is_part = any(stem_of(header[at]) in stems for at in rest if at not in worth)
            wholes = adding_up(rows.cells, [*scores, *rest], others)
            if not (is_part or wholes):
                return scores
    return [at for at in free if _FORMS_SCORE.fullmatch(header[at])]


def _without_doubt(rows: ItemRows, found: list[int], entries: _Entries) -> list[int]:
    """The items among the columns that were `found`, unless a column may or may not be one.

    Among numbered items, that is a subtotal, or one with another kind of heading. Among named
    items, it is a column of scores that lies between them, and was passed over for its heading.
    """
    table, header = rows.students, rows.students.header
    stems = Counter(stem_of(header[at]) for at in found)
    sure = [at for at in found if has_digit(header[at]) and stems[stem_of(header[at])] > 1]
    if 2 * len(sure) > len(found):
        # Beside each Q1, a Q1 time or a Q1 confidence is seldom a part of it.
        about = [at for at in sure if _is_about(header[at], header[at - 1])]
        if 2 * len(about) == len(sure):
            sure = [at for at in sure if at not in about]
        # In any language, a column that the items add up to is their total. Odd columns before the
        # items are then no part of the test, but later ones may be another part.
        totals = adding_up(rows.cells, sure, sorted({*entries} - {*sure}))
        odd = [at for at in found if at not in (*sure, *totals) and not (totals and at < sure[0])]
        of_items = {cell for at in sure for cell in entries[at]}
        odd = [at for at in odd if not _stands_apart(at, header[at], entries, of_items)]
        # Subtotals may be numbered too, as AO1 and AO2 are beside Q1 to Q20.
        if len({stem_of(header[at]) for at in sure}) > 1:
            scores = np.nan_to_num(rows.cells.sample().part(sure).numbers(), posinf=0)
            odd += [at for item, at in enumerate(sure) if is_subtotal(scores, item)]
            sure = [at for at in sure if at not in odd]
    else:
        sure = found
        between = [at for at in entries if found and found[0] < at < found[-1] and at not in found]
        odd = [at for at in between if _holds_item("", entries[at], keyed=False)]
    if odd:
        raise UnreadableError(
            f"{table.name}, column {header[odd[0]] or xl_col_to_name(odd[0])!r} may or may not be "
            f"an item: name the items, as in {_as_option(table, sure)}."
        )
    return sure


def _stands_apart(at: int, heading: str, entries: _Entries, of_items: set[Cell]) -> bool:
    """Whether a column has what no item has, or has no heading and is set off from them."""
    counts = entries[at]
    if not heading:
        is_after_gap = at - 1 in entries and not entries[at - 1]
        return is_after_gap or (at == 0 and len(counts) == counts.total())
    # Numbers that vary could be the marks of a longer question.
    foreign = [
        cell for cell in {*counts} - of_items if len(counts) == 1 or item_score(cell) is None
    ]
    return 3 * sum(counts[cell] for cell in foreign) > counts.total() and not has_digit(heading)


def _holds_item(heading: str, counts: Counter[Cell], *, keyed: bool) -> bool:
    # An item may be called Mean or Age. A period that all share is no item, even if it is 1.
    if is_no_item(heading) and set(map(item_score, counts)) != {0, 1}:
        return False
    fitting = (c for c in counts if item_score(c) is not None or (keyed and is_option(c)))
    # A numbered column of text is kept, so that it is refused and not lost.
    return has_digit(heading) or 2 * sum(counts[cell] for cell in fitting) > counts.total()


class _Kinds(NamedTuple):
    """The families of `scores` and of `answers`, and those that are no items beside them.

    is_whole: Whether the scores are surely the whole test, so that no other column is an item.
    """

    scores: Family | None
    answers: Family | None
    others: Sequence[Family] = ()
    is_whole: bool = True


def by_question(rows: ItemRows, *, is_keyed: bool) -> ItemRows:
    """Set aside all but one family: the scores, or the answers if they are to be marked."""
    table = _as_saved(rows.students)
    header, pairs = table.header, _headed_by_points(table.header, rows.cells)
    if not (families := pairs or _alike(table.telling)):
        return rows
    codes = rows.cells.codes
    # A student who was absent has not even the key or the points.
    is_present = rows.cells.is_filled[:, [*chain(*families)]].any(axis=1)
    present = replace(rows.cells, codes=codes[is_present] if is_present.any() else codes)
    kinds = _Kinds(pairs[1], pairs[0]) if pairs else _sorted_out(table, present.sample(), families)
    # A key and points are the same for every student.
    fixed = [family for family in kinds.others if not _varies(present, family)]
    keys = [] if kinds.scores or is_keyed else _labelled(header, KEY_LABEL, fixed)[:1]
    used = kinds.answers if is_keyed or keys else kinds.scores
    if used is None:
        return rows
    # With no column of answers, Question 1 holds the answer itself, as on a form, and so varies.
    if _labelled(header, _ANSWER, kinds.others):
        _refuse_shuffled(rows, chain(*_labelled(header, _QUESTION, kinds.others)))

    first, points = table.row(int(is_present.argmax())), None
    if pairs:
        points = _moved(table.header_row, pairs[1], used)
    elif stated := _labelled(header, POINTS_LABEL, fixed):
        points = _moved(first, stated[0], used)
    are_scores = used == kinds.scores
    for family in _labelled(header, OVERRIDE, kinds.others) if are_scores else ():
        is_none = np.isnan(rows.cells.part(family).numbers(table.reading.is_missing))
        codes[:, used] = np.where(is_none, codes[:, used], codes[:, family])
    # A question that is worth nothing only asks or tells the student something.
    items = [at for at in used if not points or item_score(points[1][at]) != 0]
    totals = columns_that(header, is_total)
    if are_scores and len(items) < len(used) and not adding_up(present, items, totals):
        # But one that earned points may be a bonus, and so its worth is asked for.
        earned = np.nan_to_num(present.part(used).numbers(table.reading.is_missing), posinf=0)
        items = sorted({*items, *compress(used, map(any, earned.T))})

    # A question may be named by the heading of any of its columns.
    every = {*filter(None, [kinds.scores, kinds.answers]), *kinds.others}
    aliases = defaultdict[str, list[int]](list)
    for at, item in sorted(pair for family in every for pair in zip(family, used, strict=True)):
        if item in items:
            aliases[value_key(header[at])].append(item)
    names = _renamed(table.header_row[1], used, pairs[0] if pairs else used)
    misnamed = table.misnamed.union(*every).difference(items)
    return replace(
        rows,
        students=replace(table, header_row=(table.header_row[0], names), misnamed=misnamed),
        keys=[_moved(first, family, used) for family in keys] or rows.keys,
        points=points or rows.points,
        items=items if kinds.is_whole else (),
        aliases=dict(aliases),
        chosen=dict(zip(used, kinds.answers or (), strict=False)) if are_scores else {},
    )


def _as_saved(table: Table) -> Table:
    """The table without the .1 and .2 that pandas adds to a heading that comes again."""
    (number, names), counts = table.header_row, Counter[str]()
    names = list(names)
    # Row 0 is a DataFrame's own header.
    for at, name in enumerate(table.header if number == 0 else ()):
        stem, _, count = name.rpartition(".")
        if counts[stem] and count == str(counts[stem]):
            names[at] = stem
        counts[stem if names[at] == stem else name] += 1
    return replace(table, header_row=(number, names))


def _sorted_out(table: Table, sample: CodedCells, families: Sequence[Family]) -> _Kinds:
    """Families that have no bearing on each other may be the parts of a test, and are left be."""
    header, overrides = table.header, _labelled(table.header, OVERRIDE, families)
    varying = [family for family in families if _varies(sample, family) and family not in overrides]
    numbers = {family: sample.part(family).numbers(table.reading.is_missing) for family in varying}
    numeric = [f for f in varying if np.isfinite(numbers[f]).sum() > np.isinf(numbers[f]).sum()]
    # A family that decides another has the options that were chosen, even if they are numbers.
    deciding = [pair for pair in product(varying, numeric) if _decides(sample, *pair)]
    scored = [family for family in numeric if family not in dict(deciding)]
    # Each question's columns stand together, rather than each family in a block of its own.
    is_woven = max(family[0] for family in families) < min(family[1] for family in families)
    answers = _labelled(header, _ANSWER, varying) if is_woven else []
    # Several that run from 0 to a few points may be questions' parts, whatever their headings.
    marks = [f for f in scored if 0 in numbers[f] and np.nanmax(numbers[f]) <= MOST_POINTS]
    are_parts = len({*marks} - {*answers}) > 1
    rest = sorted({*range(len(header))}.difference(*families))
    totals = [at for at in rest if not are_parts or is_total(header[at])]
    summing = [family for family in scored if is_woven and adding_up(sample, family, totals)]
    if len(scored) > 1 and adding_up(sample, [*chain(*scored)], rest):
        summing = []
    # Without a total, it takes a heading or the answers beside them to show which are scores.
    named = _labelled(header, _SCORE, scored) if is_woven and not are_parts else []
    decided = list({decided for _, decided in deciding if decided in scored})
    scores = next((found[0] for found in (summing, named, decided) if len(found) == 1), None)
    answers += [family for family, decided in deciding if decided == scores]
    others = families if is_woven else [family for family in families if family not in varying]
    return _Kinds(scores, next(iter(answers), None), others, bool(summing))


def _varies(cells: CodedCells, family: Family) -> bool:
    return bool(np.ptp(cells.codes[:, family], axis=0).any())


def _labelled(
    header: Sequence[str], label: re.Pattern[str], among: Sequence[Family]
) -> list[Family]:
    """The families whose headings, without their numbers, are such a `label`."""
    words = (re.sub(r"[\d\W_]+", " ", header[family[0]]).strip().lower() for family in among)
    return list(compress(among, map(label.fullmatch, words)))


def _renamed(header: Sequence[Cell], items: Family, questions: Family) -> list[Cell]:
    """The headings, where each item has its question's, or its number if those are alike."""
    names, are_distinct = list(header), len({header[at] for at in questions}) == len(questions)
    for number, (item, at) in enumerate(zip(items, questions, strict=True), 1):
        names[at] = None
        names[item] = header[at] if are_distinct else f"Q{number}"
    return names


def _headed_by_points(header: Sequence[str], cells: CodedCells) -> list[Family]:
    """The answers and the scores, where each question is followed by a heading of its points."""
    points = {at: n for at, name in enumerate(header) if (n := item_score(name)) is not None}
    if len(points) < 2 or not all(at and header[at - 1] and at - 1 not in points for at in points):
        return []
    # Numbers that rise are those of items, as in 1a, 2, 3a, 4, unless a total says otherwise.
    is_plain = all(np.diff([*points]) == 2) and any(np.diff([*points.values()]) <= 0)
    if not (is_plain or adding_up(cells, [*points], columns_that(header, is_total))):
        return []
    return [tuple(at - 1 for at in points), tuple(points)]


def _alike(header: Sequence[str]) -> list[Family]:
    """The longest set of families that have the same numbers, as Stu1, Key1, Stu2, Key2 have."""
    # The columns of each kind of heading, by their numbers. Repeats of a heading count from 1.
    counts, kinds = Counter(header), defaultdict[str, dict[int, int]](dict)
    for at, name in enumerate(header):
        if name and counts[name] > 1:
            kinds[name][len(kinds[name]) + 1] = at
        elif found := numbering(name):
            kinds[found[0]][found[1]] = at
    by_numbers = defaultdict(list)
    for columns in kinds.values():
        by_numbers[tuple(columns)].append(tuple(columns.values()))
    shared = [
        numbers for numbers in by_numbers if len(numbers) > 1 and len(by_numbers[numbers]) > 1
    ]
    return by_numbers[max(shared, key=len, default=())]


def _decides(sample: CodedCells, answers: Family, scores: Family) -> bool:
    """Whether each of a few answers always has one score, and some share it."""
    first, second = sample.codes[:, answers].astype(np.int64), sample.codes[:, scores]
    pairs = first * len(sample.distinct) + second
    # How many different answers, scores and pairs of the two each question has.
    sizes = 1 + np.count_nonzero(np.diff(np.sort([first, second, pairs], axis=1), axis=1), axis=1)
    # Where everyone scored alike, or each has their own answer, that would be so by itself.
    given, earned, both = sizes[:, sizes[1] > 1]
    is_few = earned.sum() < given.sum() <= len(given) * len(sample.codes) / _STUDENTS_EACH
    return bool(is_few and (given == both).mean() >= _MOSTLY)


def _moved(row: Row, family: Family, items: Family) -> Row:
    """A row that has what one family says of each item, in the item's own column."""
    said = {item: row[1][at] for item, at in zip(items, family, strict=True)}
    return row[0], list(map(said.get, range(len(row[1]))))


def _refuse_shuffled(rows: ItemRows, questions: Iterable[int]) -> None:
    for at in questions:
        if sum(not is_blank(cell) for cell in set(rows.cells.column(at))) > 1:
            raise UnreadableError(
                f"{rows.students.title(at)} differs between students, so they had the questions in "
                f"different orders: export a row for each student and question, and add "
                f"{option('long')}."
            )
