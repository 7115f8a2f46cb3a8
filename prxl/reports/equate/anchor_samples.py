"""Reading two groups' totals and anchor scores from users' files, by student or with counts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from prxl.core.errors import UnreadableError, option
from prxl.core.typed import read_number
from prxl.equating.anchor_groups import GroupScores
from prxl.reports.equate import samples
from prxl.reports.equate.options import EquatingOptions
from prxl.reports.equate.samples import FormRequest, Observed
from prxl.tables.anchor_tables import DeclaredScale, read_group
from prxl.tables.file_columns import FileColumn, read_columns
from prxl.tables.frequency_signs import refuse_frequency_table
from prxl.tables.mixed_tests import refuse_stacked
from prxl.tables.reading import Reading, several_names


@dataclass(frozen=True)
class GroupSample:
    """One group as its file has it, where it came from, and who was left out, by reason."""

    origin: str
    scores: GroupScores
    left_out: Mapping[str, float]


@dataclass(frozen=True)
class _GroupColumns:
    form: FormRequest
    anchor: FormRequest
    totals: FileColumn
    anchors: FileColumn
    counts: FileColumn | None

    def marked(self, kinds: type | tuple[type, ...]) -> NDArray[np.bool_]:
        """The rows whose total is of some kind."""
        return np.array([isinstance(cell, kinds) for cell in self.totals.cells], dtype=bool)


def read_groups(asked: EquatingOptions) -> tuple[GroupSample, GroupSample]:
    """Read each form's column beside its anchor's. With `score`, a form's column holds counts."""
    score, names = (
        asked.score,
        several_names(asked.anchor) + several_names(asked.y_anchor or asked.anchor),
    )
    x, y = (
        _columns(form, samples.anchor_request(asked, form, name), score, asked.count)
        for form, name in zip(samples.form_requests(asked), names, strict=True)
    )
    is_one_table = x.form.shares_table_with(y.form)
    if is_one_table:
        samples.refuse_one_column(*((each.counts if score else each.totals) for each in (x, y)))
    shares_anchor = is_one_table and x.anchors.name == y.anchors.name and score is None
    if shares_anchor and (both := x.marked(float) & y.marked(float)).any():
        row = x.totals.rows[int(both.argmax())]
        raise UnreadableError(
            f"{x.totals.source}, row {row} has a total on both forms but "
            f"one anchor score: add {option('y_anchor')} for form Y's own anchor column, or "
            f"{option('score')} if those two columns hold counts."
        )
    for each in (x, y):
        if each.counts is None and not asked.students:
            used = x.form.column, y.form.column, each.anchor.column
            refuse_frequency_table(each.totals, used, (each.totals, each.anchors))
    seen = [Observed.of(each.totals, each.counts) for each in (x, y)]
    x_form = samples.with_codes(x.form, y.form, *seen)
    y_form = samples.with_codes(y.form, x.form, *seen[::-1])
    return (
        _sample(replace(x, form=x_form), y if shares_anchor else None),
        _sample(replace(y, form=y_form), x if shares_anchor else None),
    )


def _columns(
    form: FormRequest, anchor: FormRequest, score: str | None, count: str | None
) -> _GroupColumns:
    if score is not None:
        names = [score, anchor.column, form.column]
    else:
        names = [form.column, anchor.column, *([] if count is None else [count])]
    read = read_columns(form.source, names, form.reading, skip_summaries=True)
    if len({column.name for column in read}) < len(read):
        raise UnreadableError(
            f"The totals, the anchor scores and any counts in {read[0].source} need a column "
            "each: name different ones."
        )
    refuse_stacked(read[0], are_listed=score is not None)
    return _GroupColumns(form, anchor, read[0], read[1], read[2] if read[2:] else None)


def _sample(group: _GroupColumns, beside: _GroupColumns | None) -> GroupSample:
    """`beside` is the other form, where its students are on other rows of the same columns."""
    form, counts = group.form, group.counts
    totals = samples.with_codes_as_words(group.totals, form.reading)
    group = replace(group, totals=totals)
    anchors = samples.with_codes_as_words(group.anchors, _anchor_reading(group))
    students = np.nan_to_num(counts.read()[0]) if counts else np.ones(len(totals.cells))
    if beside:
        students *= group.marked((float, str)) | ~beside.marked((float, str))
    pairs = list(zip(totals.cells, anchors.cells, strict=True))
    is_complete = np.array([not any(map(samples.is_absent, pair)) for pair in pairs], dtype=bool)
    has_code = np.array([any(isinstance(cell, str) for cell in pair) for pair in pairs], dtype=bool)
    has_any = np.array([pair != (None, None) for pair in pairs], dtype=bool)
    left_out = {
        "Left out, with a code such as ABS": students @ (~is_complete & has_code),
        "Left out, with one score missing": students @ (~is_complete & ~has_code & has_any),
        **totals.table.counts_left_out,
    }
    kept = is_complete.tolist()
    scores = read_group(
        totals.only(kept),
        anchors.only(kept),
        counts.only(kept) if counts else None,
        DeclaredScale(f"{form.name}_", form.ends, form.step),
        DeclaredScale("anchor_", group.anchor.ends, group.anchor.step),
    )
    return GroupSample(f"{form.origin(totals)}, beside {anchors.name!r}", scores, left_out)


def _anchor_reading(group: _GroupColumns) -> Reading:
    """The codes that cannot be anchor scores. One that can is a score, if the range says so."""
    anchor = replace(group.anchor, own_codes=group.form.own_codes)
    sat = group.marked(float).tolist()
    seen = Observed.of(group.anchors.only(sat), group.counts.only(sat) if group.counts else None)
    codes = set()
    for key in sorted(anchor.reading.missing | anchor.own_codes):
        code = read_number(key)
        if code is None or code not in seen.scores or not samples.is_likely(code, anchor, seen):
            codes.add(key)
        elif anchor.ends is None:
            raise UnreadableError(
                f"{key} is a code for a missing score, but could be a real score in "
                f"{group.anchors.title}: give {option('anchor_range')}, which settles it."
            )
    return replace(anchor.reading, missing=frozenset(codes))
