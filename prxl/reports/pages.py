"""What the reports' pages share. Anyone may see them, so none names a child."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from prxl.accuracy.picking import FEWEST_FITTED, Basis, Group
from prxl.accuracy.suppression import FEWEST_REPORTED, Privacy
from prxl.core.errors import UnreadableError, option, worded
from prxl.core.prose import and_list, ordinal, plural
from prxl.output import document as doc
from prxl.tables.accounts import Account, account_lines
from prxl.tables.cells import Cell, as_text
from prxl.tables.grouping import Cells, Rows, grouped, numbered
from prxl.tables.headings import (
    group_kind,
    is_norm_group,
    marks_counted,
    naming_columns,
    subject_columns,
)
from prxl.tables.reading import Values, several
from prxl.tables.student_ids import id_columns, tells_students_apart
from prxl.tables.table import Table

UNNAMED = "..."
SUMMARY_WIDTHS = 61, 15, 15
ALL_ALIKE = "All, or all but one,"
NO_COUNTS = "The exact counts are left out, since they would tell of every child."
# A value with no more letters than 4B, or that only says yes or no, does not say what it is of.
_BARE = re.compile(r"[\W\d]*[^\W\d]?[\W\d]*|pk|tk|kg|yes|no|true|false|blank", re.IGNORECASE)
_PLAIN_WORDS = re.compile(r"grade|year|school|class|room|section|teacher|district", re.IGNORECASE)
_NEW_WORD = re.compile(r"_|(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SAYS_NOTHING = re.compile("name|id|code|flag|yn", re.IGNORECASE)
_BASES = {
    Basis.ROSTER: f"the whole roster's own scores{{where}}, since {FEWEST_FITTED} or more took "
    "the test and do not seem to have been chosen by it",
    Basis.FEW: f"the norms{{where}}, since fewer than {FEWEST_FITTED} students took the test",
    Basis.PICKED: "the norms{where}, since the students seem to have been picked by {scores}",
    Basis.NARROW: "the norms{where}, since the scores on some test are from too few of the "
    "students, or too narrow a range, to stand for them all",
}
_COHORTS_NAMED, _SAME = 5, "these same scores"


def too_few(fewest: int) -> str:
    """The finding of a page that may count no results."""
    return (
        f"Fewer than {fewest} students have figures, so this page gives no counts of their "
        "results, which could tell of one child."
    )


def pooling_note(fewest: int) -> str:
    """Why some groups are added together."""
    return (
        f"A group is added to others if it has fewer than {fewest} students, or if all or all but "
        "one have the same answer. So is the next smallest, if the totals would give those away."
    )


def leaning(
    group: Group, bases: Iterable[Basis | None], figures: str = "chances", scores: str = _SAME
) -> str:
    """Which prior some `figures` use and why, given each cohort's basis. It tells of no result."""
    cohorts = Counter(bases)
    clauses = []
    for basis in filter(cohorts.get, _BASES):
        where = f" in {plural(cohorts[basis], 'group')}" if cohorts.total() > 1 else ""
        clauses.append(_BASES[basis].format(scores=scores, where=where))
    if group != "auto":
        mean = "the norms" if isinstance(group, str) else f"a mean at the {ordinal(group)}"
        clauses = [f"{mean}, as was asked"]
    return f"To allow for luck, the {figures} lean towards {'; and towards '.join(clauses)}."


def picking_remarks(bases: Mapping[str, Basis | None], scores: str = _SAME) -> Iterator[str]:
    """What the user should check, given each cohort's name and basis."""
    names = [name for name, basis in bases.items() if basis is Basis.PICKED]
    if 0 < len(names) < len(bases):
        more = "; and more" if len(names) > _COHORTS_NAMED else ""
        yield f"Groups that seem picked by their scores: {'; '.join(names[:_COHORTS_NAMED])}{more}."
    if Basis.ROSTER in bases.values():
        cure = option("group", "norms")
        yield worded(f"If {scores} helped to decide who is on the roster, add {cure}.")


def privacy_of(topics: Cells | Rows, *answers: Cells, fewest: int) -> Privacy:
    """The check for some results, given each one's topic and answers. None is no answer."""
    codes = (np.where(each.astype(bool), numbered(each)[0], -1) for each in answers)
    return Privacy(numbered(topics)[0], *codes, fewest=fewest)


def pooled_cohorts(
    cohorts: Rows, size: int, privacy: Privacy, *, by_answer: bool = True
) -> tuple[dict[int, Rows], set[int], Rows]:
    """For a table with a line for each cohort. `cohorts` has each row's, out of `size`, or -1.

    It gives each cohort's rows, the places of those that must be `pooled`, and each cohort's line.
    """
    found = sorted(grouped(cohorts), key=lambda rows: cohorts[rows[0]])
    members = {int(cohorts[rows[0]]): rows for rows in found if cohorts[rows[0]] >= 0}
    hidden, lines = privacy.to_pool([*members.values()], by_answer=by_answer), np.arange(size)
    lines[[cohort for at, cohort in enumerate(members) if at in hidden]] = size
    return members, hidden, lines


def pooled(rows: Sequence[list[Any]], hidden: Collection[int]) -> list[list[Any]]:
    """Rows of a group's name and its counts, with the `hidden` ones added up in a last one."""
    shown = [row for at, row in enumerate(rows) if at not in hidden]
    sums = np.sum([rows[at][1:] for at in hidden], axis=0)
    return [*shown, [f"{len(hidden):,} other groups", *sums]] if hidden else shown


def refuse_students_as_groups(table: Table, **groups: Sequence[str]) -> None:
    """Refuse a column of names or IDs for any of some options, whose groups are named on pages."""
    within = table.keys(table.roles.get("term", ()))
    for keyword, names in groups.items():
        for name in (n for n in names if tells_students_apart(table, table.find(n), *within)):
            raise UnreadableError(
                f"{table.title(table.find(name))} tells students apart, so it cannot name groups: "
                f"give {option(keyword)} a column such as School or Grade."
            )


def names_students(table: Table, name: str) -> bool:
    """Whether a page that gave a value of some column could name a student."""
    if (at := table.position(name)) is None:
        return False
    is_named = at in (*id_columns(table), *naming_columns(table.header))
    return is_named or len(table) < FEWEST_REPORTED or tells_students_apart(table, at, fewest=1)


def naming_no_one(chosen: Mapping[str, Values] | None, *tables: Table) -> dict[str, Values]:
    """Columns and their chosen values, with a mark in place of any that name students."""
    return {
        name: UNNAMED if any(names_students(table, name) for table in tables) else values
        for name, values in (chosen or {}).items()
    }


def plain_word(heading: str) -> str:
    """What a page calls a column, such as "grade". Users' headings are for the Method page."""
    if is_norm_group(heading):
        return "subject" if subject_columns([heading]) else group_kind(heading)
    # The last word says what it is, as in SchoolYear.
    return ["group", *_PLAIN_WORDS.findall(heading)][-1].lower()


def plain_words(headings: Iterable[str]) -> str:
    """The same for several, as in "subject and grade"."""
    return and_list(list(dict.fromkeys(map(plain_word, headings))))


def in_words(heading: str) -> str:
    """A column's name as a reader would write it: School for SchoolName, but ELL for ELL."""
    if is_norm_group(heading):
        return plain_word(heading).capitalize()
    words = _NEW_WORD.sub(" ", heading).split() or ["group"]
    if words[1:] and _SAYS_NOTHING.fullmatch(words[-1]):
        words.pop()
    text = " ".join(word.lower() if word.istitle() and word[1:] else word for word in words)
    return text[0].upper() + text[1:]


def called(heading: str, *values: Cell, word: Callable[[str], str] = plain_word) -> str:
    """Some values of a column, as in "North", or "Grade 3 or 4". Bare ones get a `word` for it."""
    texts = [" ".join(as_text(value).split()) or "blank" for value in values]
    kind = f"{word(heading)} " if all(map(_BARE.fullmatch, texts)) else ""
    return kind[:1].upper() + kind[1:] + " or ".join(texts)


def origin(source: str, chosen: Mapping[str, Values]) -> str:
    """Whose results a page has, so that one grade's are not taken for the district's."""
    # A flag such as GrowthMeasureYN means nothing without its heading.
    told = [
        called(name, *several(values))
        for name, values in chosen.items()
        if values is not UNNAMED and not marks_counted(name)
    ]
    made = f"Made by prxl from {'some rows of ' if len(told) < len(chosen) else ''}{source}."
    return f"{', '.join(dict.fromkeys(told))}. {made}" if told else made


def whose_rows(chosen: Mapping[str, Values]) -> str:
    """The same for a Method page, with the headings."""
    clauses = [
        f"{name} is {' or '.join(as_text(value) or 'blank' for value in several(values))}"
        for name, values in chosen.items()
        if values is not UNNAMED
    ]
    return f"Only those whose {' and whose '.join(clauses)}." if clauses else ""


def counts(
    labelled: Mapping[str, int], out_of: int = 0, *, is_marked: bool = False, indent: int = 0
) -> doc.Figures:
    """A row for each label and its count, and its share if the counts are `out_of` some total."""
    rows = [
        doc.Line([str(label), count, count / out_of if out_of else None], is_marked, indent)
        for label, count in labelled.items()
    ]
    return doc.Figures((), rows, [None, doc.COUNT_FORMAT, doc.SHARE_FORMAT])


def counted(count: int, one: str, several: str) -> str:
    """Such as "1 is" or "1,200 are", and "none is"."""
    return f"{count:,} {several}" if count > 1 else f"{count or 'none'} {one}"


def method_page(
    paragraphs: Iterable[tuple[str, str]],
    accounts: Sequence[Account],
    command: str,
    more: Iterable[doc.Block] = (),
    widths: Sequence[int] = (16, 78),
    private: Iterable[tuple[str, str]] = (),
) -> doc.Page:
    """The sheet Method: each label and its paragraph, the rows, the command, and any `more`.

    The board's file has neither the rows nor the command, nor the `private` paragraphs. Any that
    gives a row's number, or counts what could be one child's, must be among those.
    """
    own = [*private, ("Rows", "\n".join(account_lines(accounts))), ("To repeat it", command)]
    texts = [doc.paragraph(text, label) for label, text in paragraphs]
    texts += [doc.paragraph(text, label, is_private=True) for label, text in own]
    title = doc.title("How the figures were made")
    return doc.Page("Method", widths, [title, doc.GAP, *texts, *more], is_for_board=True)
