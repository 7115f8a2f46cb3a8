"""Noticing a file of several tests, where all its rows were to be from one."""

import re
from collections.abc import Mapping, Sequence

from prxl.core.errors import UnreadableError, option
from prxl.tables.cells import Cell, held_in, name_key, value_key
from prxl.tables.columns import Column
from prxl.tables.file_columns import FileColumn
from prxl.tables.headings import group_kind, is_norm_group, is_subtest, may_part_tests, names_a_test
from prxl.tables.reading import Reading

_LETTER_GRADE = re.compile(r"[a-fu][*+-]?|pass|fail|merit|distinction")


def refuse_mixed_tests(name: str, reading: Reading, labels: Mapping[str, Sequence[Cell]]) -> None:
    """Refuse several values in a column of `labels`, unless the user chose each with `where`."""
    chosen, where = set(map(name_key, reading.where)), option(f"{reading.prefix}where")
    for heading, cells in labels.items():
        held = held_in(cells)
        is_result = group_kind(heading) == "grade" and all(map(_LETTER_GRADE.fullmatch, held))
        if len(held) > 1 and not is_result and name_key(heading) not in chosen:
            one, other, *_ = sorted(held.values())
            raise UnreadableError(
                f"{name} has both {one} and {other} under {heading!r}, which may be different "
                f'tests: choose one with {where}, as in "{heading}={one}". If they are one test, '
                f"repeat {where} for each, or rename that column."
            )


def refuse_stacked(scores: FileColumn, *, are_listed: bool) -> None:
    """The same for a column of scores.

    Scores that `are_listed`, with counts, have no cause to come twice. Students' own scores do,
    in classes of any age or period.
    """

    def may_part(heading: str) -> bool:
        is_group = is_norm_group(heading) or is_subtest(heading)
        return may_part_tests(heading) or (are_listed and is_group)

    scored = scores.only([isinstance(cell, float) for cell in scores.cells])
    labels = {
        heading: cells
        for heading, cells in scored.beside(may_part).items()
        if not are_listed or names_a_test(heading) or not _follows_from(scored, cells)
    }
    refuse_mixed_tests(scores.source, scores.table.reading, labels)


def _follows_from(scores: Column, cells: Sequence[Cell]) -> bool:
    """Whether each score has one label, as where a table gives the level that it earns."""
    return len(set(zip(scores.cells, map(value_key, cells), strict=True))) == len(set(scores.cells))
