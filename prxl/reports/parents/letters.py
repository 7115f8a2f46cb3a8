"""The sheet Letters: one row for each child, with all of their sentences, for a mail merge."""

import re
from collections.abc import Sequence
from functools import cache
from heapq import nlargest
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prxl.output.document import ListColumn, LongList
from prxl.reports.lists import copied, csv_style
from prxl.reports.parents.audiences import TopicColumns
from prxl.tables.cells import as_text, is_blank
from prxl.tables.grouping import Cells, Mask, Rows, as_cells, mapped, marked, numbered, varies
from prxl.tables.headings import naming_columns, school_and_grade, term_columns
from prxl.tables.student_ids import (
    counting_rows,
    id_columns,
    may_repeat,
    name_columns,
    sittings,
    students_in,
)
from prxl.tables.table import Table
from prxl.tables.terms import in_time_order

# What a part of an address has: words, or a postal code.
_LABEL = re.compile(r"[^\W\d]{3}|^\d{5}")
# Word's mail merge reads 255 columns, and the sentences need the last.
_MOST_COLUMNS, _MOST_GUESSED = 254, 10
# A column that changes between more of a child's rows than this is a result, and not an address.
_MOST_CHANGED = 0.25


def letters(table: Table, sentences: Cells) -> LongList:
    """From one file's rows, and each one's sentence or None. A child with none gets no letter."""
    has_sentence = sentences.astype(bool)
    table, sentences = table.take(has_sentence), sentences[has_sentence]
    children, firsts = _children(table)
    subjects, times, more = TopicColumns.of(table)
    terms = table.numbered_by(times)[0]
    # Every letter has its terms and subjects in one order, however each child's rows were sorted.
    topics = table.numbered_by([*times, *subjects, *more])[0]
    order = np.lexsort([topics, *(_place_in_time(table.column(at)) for at in times)])
    if has_repeats := len(firsts) < len(table):
        texts: list[dict[str, None]] = [{} for _ in firsts]
        for child, text in zip(children[order].tolist(), sentences[order], strict=True):
            texts[child][text] = None
        sentences = as_cells(map("\n\n".join, texts))

    @cache
    def latest(at: int) -> Rows:
        """Each child's last row that has a value, since children move house and school."""
        if not has_repeats:
            return firsts
        has_value = ~marked(is_blank, table.column(at))[order]
        return order[counting_rows(children[order], has_value, len(firsts))]

    def is_the_childs(at: int) -> bool:
        """Whether a column has words that go with the child, as an address does, not the test."""
        texts = [text for cell in table.sample(at)[::10] if (text := as_text(cell).strip())]
        is_label = 2 * sum(bool(_LABEL.search(text)) for text in texts) >= len(texts)
        if not is_label or at in (*table.figures, *sittings(table)):
            return False
        if not has_repeats:
            return any(table.column(at))
        column, own = table.column(at), latest(at)[children]
        differs = (column != column[own]) & column.astype(bool)
        is_steady = differs.sum() <= _MOST_CHANGED * (len(table) - len(firsts))
        return any(column) and is_steady and not (differs & (terms == terms[own])).any()

    shown = [at for at in range(len(table.header)) if len(table) and not table.is_hidden(at)]
    naming = [*id_columns(table), *name_columns(table), *school_and_grade(table.telling)]
    naming += naming_columns(table.telling)
    naming = [at for at in dict.fromkeys(naming) if at in shown]
    others = [at for at in shown if at not in naming and is_the_childs(at)]
    if not has_repeats:
        # One row cannot show what goes with the child, but addresses vary more than levels do.
        others = sorted(nlargest(_MOST_GUESSED, others, lambda at: len(set(table.sample(at)))))
    kept = [*naming, *others]
    own = [copied(table, at, table.column(at)[latest(at)]) for at in kept[:_MOST_COLUMNS]]
    letter = ListColumn("Sentences for parents", sentences, 80, is_for_letters=True)
    return LongList("Letters", own, [letter], range(len(naming)), 0, csv_style(table))


def _place_in_time(terms: Cells) -> Rows:
    texts = mapped(as_text, terms)
    return mapped(in_time_order(pd.unique(texts)).index, texts).astype(np.intp)


def _children(table: Table) -> tuple[Rows, Rows]:
    """Each row's child, and each child's first row.

    Rows that may be two children's are kept apart, so that no family gets another's results.
    """
    if not may_repeat(table):
        return np.arange(len(table)), np.arange(len(table))
    ids, names = students_in(table)[0], name_columns(table)
    has_only_names = id_columns(table) == names

    def in_any_row(is_so: Mask) -> Mask:
        return np.isin(ids, ids[is_so])

    def clashes(alike: Sequence[NDArray[Any]], unlike: Sequence[NDArray[Any]]) -> Rows:
        """`unlike`, numbered, for an ID that has two of them in rows that are `alike`, or -1."""
        kinds = numbered(ids, *unlike)[0]
        return np.where(in_any_row(varies(numbered(ids, *alike)[0], kinds)), kinds, -1)

    # Twins may have been given one ID. A row with no name goes with an ID's only one.
    called = sum(table.keys(names), start=np.full(len(table), "", dtype=object))
    has_name = called != ""
    has_two = np.isin(ids, ids[has_name][varies(ids[has_name], called[has_name])])
    parts = [ids, np.where(has_two, called, "")]
    # Schools may number their own children, and two may have a child of one name.
    terms, places = term_columns(table.telling), school_and_grade(table.telling)
    is_doubtful = has_only_names | in_any_row(~has_name)
    parts.append(np.where(is_doubtful, clashes(table.keys(terms), table.keys(places)), -1))
    if has_only_names:
        parts.append(clashes([*parts, *table.keys(sittings(table))], [np.arange(len(table))]))
    return numbered(*parts)
