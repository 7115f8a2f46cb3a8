"""Reading each form's scores, and any anchor scores beside them, by student or with counts."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from types import NoneType, UnionType

import numpy as np

from prxl.core.arrays import Array
from prxl.core.errors import InputError, UnreadableError, option
from prxl.core.typed import has_digit, read_number
from prxl.equating.anchor_groups import AnchorGroups, GroupScores
from prxl.equating.designs import Design, RandomGroups, SingleGroup
from prxl.equating.distribution import ScoreDistribution, score_range
from prxl.reports.equate.options import EquatingOptions
from prxl.tables.accounts import Account
from prxl.tables.attempts import OTHER_ATTEMPTS, Attempt, other_attempts
from prxl.tables.cells import name_key, number_key, sheet_title
from prxl.tables.columns import Column
from prxl.tables.file_columns import FileColumn, read_columns
from prxl.tables.frequency_signs import refuse_frequency_table
from prxl.tables.grouping import Mask
from prxl.tables.headings import may_part_tests
from prxl.tables.mixed_tests import refuse_mixed, refuse_stacked, refuse_unlike
from prxl.tables.reading import Reading, Values, missing_codes, several_names
from prxl.tables.score_tables import DeclaredScale, read_distribution, read_group
from prxl.tables.table import Source, short_name

# A code within this share of a form's span from its other scores could well be one of them.
_NEARBY = 0.2
_WITH_A_CODE, _WITH_A_BLANK = "Left out, with a code such as ABS", "Left out, with a blank"
_NO_COUNT, _OTHER_FORM = "Rows with no score, or no count", "Rows of the other form"


@dataclass(frozen=True)
class Sample:
    """Where a form's scores came from, how many students were left out and why, and which rows."""

    origin: str
    left_out: Mapping[str, float]
    account: Account


@dataclass(frozen=True)
class FormRequest:
    """Where a form is, and what the user declared of its scale and of its own codes."""

    source: Source
    reading: Reading
    column: str
    scale: DeclaredScale
    own_codes: frozenset[str]

    @property
    def codes(self) -> frozenset[str]:
        """Every code for a missing score that was named for this form, or for both."""
        return self.reading.missing | self.own_codes

    @property
    def table_name(self) -> str:
        """The form's file, without its folder, and any sheet and rows that were named."""
        name, sheet = short_name(self.source), self.reading.sheet
        table = sheet_title(name, sheet) if sheet else name
        chosen = self.reading.where.items()
        rows = ", ".join(f"{heading} {' or '.join(sorted(values))}" for heading, values in chosen)
        return f"{table} ({rows})" if rows else table

    def shares_table_with(self, other: "FormRequest") -> bool:
        """Whether both forms are in the same rows of one table, even if it was named twice."""
        one, two = self.reading, other.reading
        is_same = _identity(self.source) == _identity(other.source)
        return is_same and (one.sheet, one.where) == (two.sheet, two.where)


def form_requests(asked: EquatingOptions) -> tuple[FormRequest, FormRequest]:
    """Form Y has the rows of `where`, with its own values in any column that `y_where` names."""
    reading, y_where = asked.reading, Reading.of(where=asked.y_where).where
    replaced = set(map(name_key, y_where))
    shared = {name: keys for name, keys in reading.where.items() if name_key(name) not in replaced}
    y_reading = replace(
        reading,
        sheet=asked.y_sheet or asked.sheet,
        prefix="y_",
        where={**shared, **y_where},
        # Y's file may be of one test already, with no column to say which.
        may_lack=frozenset([*filter(may_part_tests, shared), *reading.ignored]),
    )
    y_source = asked.source if asked.y_source is None else asked.y_source

    def request(form: str, source: Source, reading: Reading) -> FormRequest:
        codes = missing_codes(f"{form}_missing", asked.given.get(f"{form}_missing"))
        return FormRequest(source, reading, asked.given.get(form, ""), asked.scale(form), codes)

    return request("x", asked.source, reading), request("y", y_source, y_reading)


def _identity(source: Source) -> str | int:
    return os.path.realpath(source) if isinstance(source, str | os.PathLike) else id(source)


@dataclass(frozen=True)
class _Columns:
    """A form's `scores`, any `counts` and `anchors` beside them, and the `account` of its rows."""

    form: FormRequest
    account: Account
    scores: FileColumn
    counts: FileColumn | None = None
    anchors: FileColumn | None = None

    @property
    def students(self) -> Array:
        """How many students each row stands for."""
        if self.counts is None:
            return np.ones(len(self.scores.cells))
        return np.nan_to_num(self.counts.read()[0])

    def only(self, kept: Mask) -> "_Columns":
        """Some of the rows."""
        rows = np.flatnonzero(kept).tolist()
        counts, anchors = (column and column.at(rows) for column in (self.counts, self.anchors))
        return replace(self, scores=self.scores.at(rows), counts=counts, anchors=anchors)

    def without_attempts(self, is_other: Mask) -> "_Columns":
        """The rows of the attempts that count."""
        account = self.account.without({OTHER_ATTEMPTS: np.array(self.scores.rows)[is_other]})
        return replace(self.only(~is_other), account=account)

    def distribution(self) -> ScoreDistribution:
        """That of the scores, on whatever scale was declared."""
        scale = self.form.scale
        return read_distribution(self.scores, self.counts, scale.step, scale.ends, scale.prefix)

    def sample(
        self, column: Column, lacking: Mapping[str, Mask], no_students: Collection[str] = ()
    ) -> Sample:
        """The form in `column`, where a row is left out for the first thing that it is `lacking`.

        Some of those reasons mark rows that hold `no_students` of this form.
        """
        rows, students = np.array(self.scores.rows), self.students
        account = self.account.without({why: rows[is_out] for why, is_out in lacking.items()})
        left_out = {
            why: float(students @ np.isin(rows, account.left_out.get(why, ())))
            for why in lacking
            if why not in no_students
        }
        origin = f"column {column.name!r} of {self.form.table_name}"
        origin += f", beside {self.anchors.name!r}" if self.anchors else ""
        return Sample(origin, left_out | self.account.counts, account)

    def could_score(self, code: str) -> bool:
        """Whether a code is in the form's range or near its scores, and screening would pass it."""
        number, scores, students = read_number(code), self.scores.read()[0], self.students
        named = [each for each in map(read_number, self.form.codes) if each is not None]
        is_real = np.isfinite(scores) & (students > 0) & ~np.isin(scores, named)
        if number is None or not is_real.any():
            return False
        scale, lowest, highest = self.form.scale, scores[is_real].min(), scores[is_real].max()
        declared = score_range(option(f"{scale.prefix}range"), scale.ends)
        margin = _NEARBY * (highest - lowest)
        # No code below zero is near scores that never are.
        nearby_low = max(lowest - margin, 0) if lowest >= 0 else lowest - margin
        if not declared.get("low", nearby_low) <= number <= declared.get("high", highest + margin):
            return False
        kept = is_real | ((scores == number) & (students > 0))
        try:
            ScoreDistribution(scores[kept], students[kept], step=scale.step, **declared)
        except InputError:
            return False
        return True

    def doubtful_codes(self, codes: frozenset[str]) -> list[str]:
        """Those of some codes that a student has, and that could be real scores."""
        held = set(self.scores.read()[0][self.students > 0].tolist())
        return [
            code for code in sorted(codes) if read_number(code) in held and self.could_score(code)
        ]


def read_forms(asked: EquatingOptions) -> tuple[Design, Sample, Sample]:
    """Read both forms: students' scores, counts beside `score`, or pairs of scores by `count`."""
    x, y = _read(asked)
    if asked.score is not None:
        on_x, x_sample = _frequencies(x, _codes(x, y))
        on_y, y_sample = _frequencies(y, _codes(y, x))
        return RandomGroups(on_x, on_y), x_sample, y_sample
    x, y = _with_codes(x, y), _with_codes(y, x)
    if not asked.is_paired:
        x, y = (own.without_attempts(_other_attempts(own, asked.attempt)) for own in (x, y))
        return RandomGroups(x.distribution(), y.distribution()), _students(x), _students(y)
    # A student's two scores stay together, so X's attempts decide for both.
    is_other = _other_attempts(x, asked.attempt)
    x, y = x.without_attempts(is_other), y.without_attempts(is_other)
    is_unpaired = _is_absent(x.scores) | _is_absent(y.scores)
    scales = (
        (own.only(~is_unpaired) if own.counts else own).distribution().scale for own in (x, y)
    )
    design = SingleGroup.of(x.scores.read()[0], y.scores.read()[0], x.students, *scales)
    return design, _students(x, is_unpaired), _students(y, is_unpaired)


def read_groups(asked: EquatingOptions) -> tuple[AnchorGroups, Sample, Sample]:
    """Read each form's column beside its anchor's. With `score`, a form's column holds counts."""
    x, y = _read(asked)
    x_rows: Collection[int] = ()
    y_rows: Collection[int] = ()
    anchors = {own.anchors.name for own in (x, y) if own.anchors}
    if x.form.shares_table_with(y.form) and len(anchors) == 1 and asked.score is None:
        for row in np.flatnonzero(_holds(x.scores, float) & _holds(y.scores, float)).tolist():
            raise UnreadableError(
                f"{x.scores.source}, row {x.scores.rows[row]} has a total on both forms but "
                f"one anchor score: add {option('y_anchor')} for form Y's own anchor column, or "
                f"{option('score')} if those two columns hold counts."
            )
        x_rows, y_rows = (own.only(_holds(own.scores, float | str)).scores.rows for own in (x, y))
    on_x, x_sample = _group(_with_codes(x, y), asked, y_rows)
    on_y, y_sample = _group(_with_codes(y, x), asked, x_rows)
    return AnchorGroups.of(on_x, on_y, asked.anchor_kind, asked.weight), x_sample, y_sample


def _read(asked: EquatingOptions) -> tuple[_Columns, _Columns]:
    """Each form's columns. A table that has both forms is read once."""
    x_form, y_form = form_requests(asked)
    x_names = _column_names(asked, x_form, asked.anchor)
    y_names = _column_names(asked, y_form, asked.y_anchor or asked.anchor)

    def read(form: FormRequest, *names: str) -> list[FileColumn]:
        # A plain frequency table's total is checked against its counts, and so is kept.
        skips = bool(asked.anchor) or asked.score is None
        ids = several_names(asked.id)
        return read_columns(form.source, names, form.reading, ids=ids, skip_summaries=skips)

    if is_one_table := x_form.shares_table_with(y_form):
        both = read(x_form, *x_names.values(), *y_names.values())
        on_x, on_y = both[: len(x_names)], both[len(x_names) :]
        _refuse_one_column(on_x[0], on_y[0])
    else:
        on_x, on_y = read(x_form, *x_names.values()), read(y_form, *y_names.values())
    x, y = _columns(x_form, x_names, on_x), _columns(y_form, y_names, on_y)
    for own in (x, y):
        if own.counts:
            refuse_stacked(own.scores)
        elif own.anchors and not asked.students:
            used = x_form.column, y_form.column, own.anchors.name
            refuse_frequency_table(own.scores, used, (own.scores, own.anchors))
        elif not (asked.students or asked.is_paired):
            pair = (x.scores, y.scores) if is_one_table else None
            refuse_frequency_table(own.scores, (x_form.column, y_form.column), pair)
    return x, y


def _column_names(asked: EquatingOptions, form: FormRequest, anchor: Values) -> dict[str, str]:
    """By their fields in `_Columns`, with the form's own column first."""
    names = {"scores": form.column}
    if asked.score is not None:
        names = {"counts": form.column, "scores": asked.score}
    elif asked.count is not None:
        names["counts"] = asked.count
    return (names | {"anchors": several_names(anchor)[0]}) if anchor else names


def _columns(form: FormRequest, fields: Collection[str], read: list[FileColumn]) -> _Columns:
    if len({column.name for column in read}) < len(read):
        raise UnreadableError(
            f"In {read[0].source}, the scores, any counts and any anchor scores need a column "
            "each: name different ones."
        )
    return _Columns(form, read[0].table.account, **dict(zip(fields, read, strict=True)))


def _refuse_one_column(x: Column, y: Column) -> None:
    if x.name == y.name:
        raise UnreadableError(
            f"{option('x')} and {option('y')} both name the column {x.name!r}: name two, give "
            f"a second file, or choose each form's rows with {option('where')} and "
            f"{option('y_where')}."
        )


def _codes(own: _Columns, other: _Columns) -> frozenset[str]:
    """A form's own codes, and those of the shared ones that cannot be its scores."""
    form = own.form
    doubtful = own.doubtful_codes(form.reading.missing - form.own_codes)
    for code in doubtful:
        if form.scale.ends is None or (
            code not in other.form.own_codes and other.could_score(code)
        ):
            number = read_number(code) or 0.0
            shown = int(number) if number.is_integer() else number
            here, there = (
                option(f"{each.form.scale.prefix}missing", shown) for each in (own, other)
            )
            raise UnreadableError(
                f"{option('missing', shown)} is for both forms, but {code} is an ordinary score in "
                f"{form.column!r}: in its place, write {there} if it is a code only on the other "
                f"form, {here} if only on this one, or both."
            )
    return form.codes.difference(doubtful)


def _anchor_codes(own: _Columns, anchors: FileColumn, scale: DeclaredScale) -> frozenset[str]:
    """The codes that cannot be anchor scores. One that can is a score, if the range says so."""
    as_form = replace(own, form=replace(own.form, scale=scale), scores=anchors)
    doubtful = as_form.only(_holds(own.scores, float)).doubtful_codes(own.form.codes)
    if doubtful and scale.ends is None:
        raise UnreadableError(
            f"{doubtful[0]} is a code for a missing score, but could be a real score in "
            f"{anchors.title}: give {option('anchor_range')}, which settles it."
        )
    return own.form.codes.difference(doubtful)


def _with_codes(own: _Columns, other: _Columns) -> _Columns:
    return replace(own, scores=_codes_as_words(own.scores, _codes(own, other)))


def _codes_as_words(column: FileColumn, codes: frozenset[str]) -> FileColumn:
    """The column with a word in place of each code, which readers then leave out."""
    words = {cell: "missing" for cell in set(column.cells) if number_key(cell) in codes}
    return replace(column, cells=[words.get(cell, cell) for cell in column.cells])


def _other_attempts(own: _Columns, attempt: Attempt | None) -> Mask:
    """The rows of attempts that do not count. Students of several tests are refused."""
    table, totals = own.scores.table, own.scores.read()[0]
    if own.counts:
        return np.zeros(len(totals), dtype=bool)
    rows = [np.flatnonzero(~np.isnan(totals))]
    parting = [at for at in table.spare if may_part_tests(table.header[at])]
    table.refuse_uncalculated(parting)
    refuse_mixed(table, parting, rows)
    refuse_unlike(table, totals, rows)
    return other_attempts(table, totals, attempt)


def _frequencies(own: _Columns, codes: frozenset[str]) -> tuple[ScoreDistribution, Sample]:
    """A frequency table, in which a code may have a row and a count."""
    assert own.counts
    is_code = np.array([number_key(cell) in codes for cell in own.scores.cells], dtype=bool)
    lacks_one = np.isnan(own.scores.read()[0] + own.counts.read()[0])
    sample = own.sample(own.counts, {_WITH_A_CODE: is_code, _NO_COUNT: lacks_one}, [_NO_COUNT])
    return own.only(~is_code).distribution(), sample


def _students(own: _Columns, is_unpaired: Mask | None = None) -> Sample:
    lacking = {_WITH_A_CODE: _holds(own.scores, str), _WITH_A_BLANK: _holds(own.scores, NoneType)}
    if is_unpaired is not None:
        lacking["Left out, with no score on the other form"] = is_unpaired
    return own.sample(own.scores, lacking)


def _group(
    own: _Columns, asked: EquatingOptions, other_rows: Collection[int]
) -> tuple[GroupScores, Sample]:
    """`other_rows` are the other form's, if its students share this table and anchor column."""
    own, anchor = own.without_attempts(_other_attempts(own, asked.attempt)), asked.scale("anchor")
    assert own.anchors
    totals = own.scores
    anchors = _codes_as_words(own.anchors, _anchor_codes(own, own.anchors, anchor))
    is_lacking = _is_absent(totals) | _is_absent(anchors)
    has_total, has_anchor = ~_holds(totals, NoneType), ~_holds(anchors, NoneType)
    lacking = {
        _OTHER_FORM: ~has_total & np.isin(totals.rows, [*other_rows]),
        _WITH_A_CODE: is_lacking & (_holds(totals, str) | _holds(anchors, str)),
        "Left out, with one score missing": is_lacking & (has_total | has_anchor),
        _WITH_A_BLANK: is_lacking,
    }
    kept = replace(own, anchors=anchors).only(~is_lacking)
    assert kept.anchors
    scores = read_group(kept.scores, kept.anchors, kept.counts, own.form.scale, anchor)
    return scores, own.sample(totals, lacking, [_OTHER_FORM, _WITH_A_BLANK])


def _holds(column: Column, kind: type | UnionType) -> Mask:
    return np.array([isinstance(cell, kind) for cell in column.cells], dtype=bool)


def _is_absent(column: Column) -> Mask:
    """The cells that are blank or hold a code such as ABS, and not a mistyped score or an error."""
    words = {cell for cell in column.cells if isinstance(cell, str)}
    absent = {None, *(word for word in words if not has_digit(word) and word[0] != "#")}
    return np.array([cell in absent for cell in column.cells], dtype=bool)
