"""What the reports' pages share. Anyone may see them, so none names a child."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from prxl.accuracy.suppression import FEWEST_REPORTED, ByTopic, to_pool
from prxl.output import document as doc
from prxl.tables.cells import as_text, name_key
from prxl.tables.headings import naming_columns
from prxl.tables.reading import Values, several

SUMMARY_WIDTHS = 61, 15, 15
TOO_FEW = (
    f"Fewer than {FEWEST_REPORTED} students have figures, so this page gives no counts of their "
    "results, which could tell of one child. The sheet Students has each one's."
)
POOLING_NOTE = (
    f"Groups of fewer than {FEWEST_REPORTED} students are added together, with the next smallest "
    "if need be, so that their counts cannot be worked out from the totals."
)


def pooled(rows: Sequence[list[Any]], sizes: Sequence[ByTopic]) -> list[list[Any]]:
    """Rows of a group's name and its counts, with the small groups added up in a last one."""
    hidden = to_pool(sizes)
    rest = [f"{len(hidden):,} other groups", *np.sum([rows[at][1:] for at in hidden], axis=0).flat]
    return [row for at, row in enumerate(rows) if at not in hidden] + [rest] * bool(hidden)


def naming_no_one(chosen: Mapping[str, Values], ids: Collection[str]) -> dict[str, Values]:
    """Columns and their chosen values, without those that name students, such as `ids`."""
    headings = list(chosen)
    naming = {*map(name_key, ids), *(name_key(headings[at]) for at in naming_columns(headings))}
    return {name: values for name, values in chosen.items() if name_key(name) not in naming}


def origin(source: str, chosen: Mapping[str, Values] | None, ids: Collection[str]) -> str:
    """Whose results a page has, so that one grade's are not taken for the district's."""
    clauses = [
        f"{name} is {' or '.join(as_text(value) or 'blank' for value in several(values))}"
        for name, values in naming_no_one(chosen or {}, ids).items()
    ]
    whose = f", for the rows whose {' and whose '.join(clauses)}" if clauses else ""
    return f"Made by prxl from {source}{whose}."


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
    command: str,
    more: Iterable[doc.Block] = (),
    widths: Sequence[int] = (16, 78),
) -> doc.Page:
    """The sheet Method: each label and its paragraph, the command that was run, and any `more`."""
    texts = (doc.paragraph(text, label) for label, text in [*paragraphs, ("To repeat it", command)])
    return doc.Page(
        "Method", widths, [doc.title("How the figures were made"), doc.GAP, *texts, *more]
    )
