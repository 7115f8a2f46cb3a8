"""The plain edition's Workings sheet: the quadrature rule, searches, and pasted tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from prxl import udfs
from prxl.core.arrays import Array
from prxl.core.errors import InputError
from prxl.output.style import prepare_page
from prxl.tables.cells import as_number
from prxl.tables.columns import Column
from prxl.tables.score_tables import read_distribution
from prxl.udfs.arguments import Block
from prxl.udfs.catalogue import lookup
from prxl.udfs.declaration import Scalar, Value, literal
from prxl.udfs.native.anchor_formulas import (
    GROUP_MOMENTS,
    LINE_AND_ARC,
    MOMENT_NAMES,
    NATIVE_METHODS,
    ON_THE_CURVE,
)
from prxl.udfs.native.hanson import CHECK_STEP, FIND_STEP, NOISE
from prxl.udfs.native.inlining import guarded, inline
from prxl.udfs.native.steps import ACROSS, RULE, Inverse
from prxl.udfs.native.syntax import substitute, with_prefixes
from prxl.workbook.dialects.base import Dialect, Operand

SHEET = "Workings"
_HEADER_ROW = 3
_ABOUT = (
    "The other sheets' formulas rely on these cells, so leave them as they are. They hold the "
    "points and weights of the integrals, the searches for a reliability or a tolerance, and the "
    "score tables in order."
)
_ROW_HEADINGS = {
    "score": "Score",
    "upto": "Up to here",
    "count": "Count",
    "rise": "To next score",
    "place": "Steps up",
    "skip": "Steps skipped",
}
_SCALARS = ("low", "high", "total", "given", "found", "step")
_FUNCTION = lookup("EQUATEANCHOR")
_NEEDED = {each.name for each in _FUNCTION.arguments} - {"weight"}
_SPANS = {"centre": "(MIN({0})+MAX({0}))/2", "half": "(MAX({0})-MIN({0}))/2"}
# Any text is refused, since a number stored as text would otherwise be left out in silence. A
# score that is no quarter point is likely an average.
_CHECKED = (
    "IF(OR(COUNTA(marks,parts)>COUNT(marks,parts),COUNT(ends,anchor_ends)<4,"
    'AND(anchor<>"internal",anchor<>"external")),#VALUE!,'
    "IF(OR(MIN(marks)<low,MAX(marks)>high,MIN(parts)<part_low,MAX(parts)>part_high,"
    "INDEX(ends,1)>low,INDEX(anchor_ends,1)>part_low,"
    "SUMPRODUCT(4*marks-INT(4*marks)+4*parts-INT(4*parts))>0),#NUM!,counted))"
)


@dataclass(frozen=True)
class _Working:
    heading: str
    formulas: Sequence[str | None]
    values: Sequence[Scalar]
    on_arrays: bool = False


class Workings:
    """Collects working columns while the other sheets are written."""

    def __init__(self) -> None:
        self._columns = [_Working(what.title(), [None] * len(each), each) for _, what, each in RULE]
        self._searches: dict[tuple[str, str, str], str] = {}

    def cell(self, row: int, ahead: int = 0) -> str:
        """The address of a row of the next column to be added, or of one `ahead` of that."""
        return xl_rowcol_to_cell(_HEADER_ROW + 1 + row, len(self._columns) + ahead, True, True)

    def add(
        self,
        heading: str,
        formulas: Sequence[str],
        values: Sequence[Scalar],
        *,
        on_arrays: bool = False,
    ) -> None:
        """Add a column. `on_arrays` enters its formulas as array formulas."""
        self._columns.append(_Working(heading, formulas, values, on_arrays))

    def search(
        self, name: str, inverse: Inverse, start: str, known: Mapping[str, str], root: Value
    ) -> str:
        """Add a column whose cells each settle one more binary digit, and name its last cell."""
        key = name, start, known["prob"]
        if key not in self._searches:
            formulas = [start]
            for digit in range(1, inverse.digits + 1):
                so_far, step = self.cell(digit - 1), f"2^-{digit}"
                (reached,) = inline(
                    inverse.rising, {**known, inverse.unknown: f"{so_far}+{step}"}, {}
                )
                short = substitute("reached<prob", {"reached": reached, "prob": known["prob"]})
                formulas.append(f"IF(ISERROR({so_far}),{so_far},{so_far}+{step}*({short}))")
            self._searches[key] = f"{SHEET}!{self.cell(inverse.digits)}"
            self.add(name, formulas, [_leading(root, digits) for digits in range(len(formulas))])
        return self._searches[key]

    def write(self, dialect: Dialect) -> None:
        """Add the sheet, and the names that the integrals use."""
        workbook, formats = dialect.workbook, dialect.formats
        sheet = workbook.add_worksheet(SHEET)
        prepare_page(sheet, landscape=True)
        sheet.hide()
        sheet.set_column(0, max(len(self._columns), 8), 13)
        sheet.write_string(0, 0, SHEET, formats("title"))
        sheet.merge_range(1, 0, 1, 8, _ABOUT, formats("note"))
        sheet.set_row(1, 30)
        sheet.freeze_panes(_HEADER_ROW + 1, 0)
        sheet.repeat_rows(_HEADER_ROW)
        for index, column in enumerate(self._columns):
            sheet.write_string(_HEADER_ROW, index, column.heading, formats("header", align="right"))
            cells = zip(column.formulas, column.values, strict=True)
            for row, (formula, value) in enumerate(cells, _HEADER_ROW + 1):
                if formula is None:
                    sheet.write_number(row, index, value, formats("cell"))
                elif column.on_arrays:
                    text = with_prefixes(formula)
                    sheet.write_array_formula(row, index, row, index, text, formats("cell"), value)
                else:
                    dialect.write(sheet, row, index, formula, formats("cell"), value)
        for index, (name, _, values) in enumerate(RULE):
            rule = xl_range_abs(_HEADER_ROW + 1, index, _HEADER_ROW + len(values), index)
            workbook.define_name(name, f"={SHEET}!{rule}")
            workbook.define_name(name + ACROSS, f"={literal([values])}")


def _leading(root: Value, digits: int) -> Scalar:
    """The largest number of so many binary digits that is below the root, or the root's error."""
    return max(ceil(root * 2**digits) - 1, 0) / 2**digits if isinstance(root, float) else str(root)


def tabulate(
    workings: Workings, scores: Operand, counts: Operand, step: Operand | None
) -> dict[str, str]:
    """Add the table's columns, and give the address of each of its variables."""
    size = len(_numbers(scores))
    at = {
        name: f"{workings.cell(0, ahead)}:{workings.cell(size - 1, ahead)}"
        for ahead, name in enumerate(_ROW_HEADINGS)
    }
    at |= {name: workings.cell(row, len(_ROW_HEADINGS)) for row, name in enumerate(_SCALARS)}
    known = at | {
        "scores": scores.qualified,
        "counts": counts.qualified,
        "ranged": "FALSE",
        "declared": step.qualified if step else '""',
    }
    rows = [_row_formulas(workings, row, size) for row in range(size)]
    formulas = {name: [row[name] for row in rows] for name in _ROW_HEADINGS}
    formulas["scalars"] = _scalar_formulas(size)
    try:
        values = _values(scores, counts, step)
    except InputError as error:
        values = {name: [error.token] * len(texts) for name, texts in formulas.items()}
    for name, texts in formulas.items():
        workings.add(
            _ROW_HEADINGS.get(name, "Low, high, total, steps"),
            [substitute(text, known) for text in texts],
            values[name],
            on_arrays=name == "scalars",
        )
    return {name: f"{SHEET}!{address}" for name, address in at.items()}


def _row_formulas(workings: Workings, row: int, size: int) -> dict[str, str]:
    def cell(name: str, shift: int = 0) -> str:
        return workings.cell(row + shift, list(_ROW_HEADINGS).index(name))

    is_last = row == size - 1
    return {
        "score": f"MIN(MAX(SMALL(scores,MIN({row + 1},COUNT(scores))),low),high)",
        "upto": f"SUMPRODUCT(1*(scores<={cell('score')}+{NOISE}),counts)",
        "count": f"{cell('upto')}-{cell('upto', -1) if row else 0}",
        "rise": "0" if is_last else f"{cell('score', 1)}-{cell('score')}",
        "place": f"ROUND(({cell('score')}-low)/step,0)",
        "skip": "0" if is_last else f"{cell('place', 1)}-{cell('place')}-1",
    }


def _scalar_formulas(size: int) -> list[str]:
    # Any text is refused, since a number stored as text would otherwise be left out in silence.
    unreadable = (
        'SUM((TRIM(scores)<>"")*(1-ISNUMBER(scores)))'
        '+SUM((TRIM(counts)<>"")*(1-ISNUMBER(counts)*ISNUMBER(scores)))'
    )
    (found,), (checked,) = inline(FIND_STEP, {}, {}), inline(CHECK_STEP, {}, {})
    return [
        # Forms of different lengths may share a column of scores, so each ends where its counts do.
        "IF(MIN(scores)=0,0,MIN(IF(ISNUMBER(counts)*ISNUMBER(scores),scores)))",
        "MAX(IF(ISNUMBER(counts)*ISNUMBER(scores),scores))",
        "MAX(upto)",
        'IF(TRIM(declared)="",0,IF(ISNUMBER(declared),IF(declared>0,declared,#NUM!),#VALUE!))',
        found,
        f"IF({unreadable}>0,#VALUE!,IF(COUNT(scores)*COUNT(counts)=0,#N/A,"
        f"IF(OR(MIN(counts)<0,COUNT(scores)>{size}),#NUM!,{checked})))",
    ]


def _numbers(operand: Operand) -> Array:
    return np.array([as_number(cell) for cell in _cells(operand)], float)


def _cells(operand: Operand) -> list[object]:
    return Block.of("table", operand.value).cells


def _values(scores: Operand, counts: Operand, step: Operand | None) -> Mapping[str, list[Scalar]]:
    listed = _numbers(scores)
    given = as_number(step.value) if step else None
    left, right = (Column("table", _cells(each)) for each in (scores, counts))
    form = read_distribution(left, right, given)
    score = np.sort(np.nan_to_num(listed, nan=np.inf)).clip(*form.scores[[0, -1]])
    place = form.scale.points(score)
    upto = form.counts.cumsum()[place]
    rows = {
        "score": score,
        "upto": upto,
        "count": np.diff(upto, prepend=0),
        "rise": np.diff(score, append=score[-1]),
        "place": place,
        "skip": np.diff(place, append=place[-1] + 1) - 1,
        "scalars": np.array([score[0], score[-1], form.total, given or 0, form.step, form.step]),
    }
    return {name: values.astype(float).tolist() for name, values in rows.items()}


class AnchorWorkings:
    """Writes EQUATEANCHOR for ranges that are declared. The method and the kind stay live."""

    def __init__(self, workings: Workings) -> None:
        self._workings = workings
        self._lines: dict[tuple[str, ...], dict[str, str]] = {}

    def call(self, given: Mapping[str, Operand]) -> str:
        """The formula for one score."""
        if given.keys() != _NEEDED or given["smoothing"].value != "none":
            raise ValueError(
                "The plain formula of EQUATEANCHOR takes three ranges, and no smoothing."
            )
        tables = {name: given[name] for name in given if name not in ("x", "method", "smoothing")}
        key = tuple(operand.qualified for operand in tables.values())
        if key not in self._lines:
            self._lines[key] = self._add_lines(tables)
        row = f"MATCH({given['method'].text},{literal([NATIVE_METHODS])},0)"
        known = {name: f"INDEX({cells},{row})" for name, cells in self._lines[key].items()}
        known |= {name: text.format(given["x_range"].text) for name, text in _SPANS.items()}
        known |= {"x": given["x"].text, "x_spacing": "1"}
        return guarded(inline(ON_THE_CURVE, known, {})[0], _FUNCTION.arguments[:1], known)

    def _add_lines(self, tables: Mapping[str, Operand]) -> dict[str, str]:
        anchor_ends = tables["anchor_range"].qualified
        known = {
            "inside": f'{tables["anchor"].qualified}="internal"',
            "ranged": "TRUE",
            "anchor_span": f"MAX({anchor_ends})-MIN({anchor_ends})",
        }
        for form in "xy":
            known |= self._add_moments(form, tables, known["inside"])
        known["share"] = substitute("x_size/(x_size+y_size)", known)
        checks = substitute("0*(x_checked+y_checked)+", known)
        lines = [inline(LINE_AND_ARC, known, {"method": method}) for method in NATIVE_METHODS]
        values = [_line_values(tables, method) for method in NATIVE_METHODS]
        places, workings = {}, self._workings
        for column, name in enumerate(LINE_AND_ARC.results):
            places[name] = f"{SHEET}!{workings.cell(0)}:{workings.cell(len(lines) - 1)}"
            formulas = [checks + line[column] for line in lines]
            workings.add(name.title(), formulas, [each[column] for each in values])
        return places

    def _add_moments(self, form: str, tables: Mapping[str, Operand], inside: str) -> dict[str, str]:
        totals, anchors = tables[f"{form}_totals"], tables[f"{form}_anchors"]
        ends, anchor_ends = tables[f"{form}_range"].qualified, tables["anchor_range"].qualified
        formulas = {name: str(step) for name, step in GROUP_MOMENTS.steps.items()}
        cells = {name: self._workings.cell(row) for row, name in enumerate(MOMENT_NAMES)}
        own = cells | {"low": f"MIN({ends})", "high": f"MAX({ends})"}
        known = own | {
            "marks": totals.qualified,
            "parts": anchors.qualified,
            "both": f"ISNUMBER({totals.qualified})*ISNUMBER({anchors.qualified})",
            "ends": ends,
            "anchor_ends": anchor_ends,
            "part_low": f"MIN({anchor_ends})",
            "part_high": f"MAX({anchor_ends})",
            "anchor": tables["anchor"].qualified,
            "inside": inside,
            "declared": "TRUE",
        }
        for name in [name for name in formulas if name not in cells]:
            known[name] = substitute(formulas.pop(name), known)
        known["counted"] = substitute(GROUP_MOMENTS.results[0], known)
        own["checked"] = self._workings.cell(len(cells))
        texts = [substitute(text, known) for text in (*formulas.values(), _CHECKED)]
        values = _moment_values(totals.value, anchors.value)
        self._workings.add(f"Moments on {form.upper()}", texts, [*values, values[0]])
        return {f"{form}_{name}": text for name, text in own.items()}


def _moment_values(totals: Value, anchors: Value) -> list[Scalar]:
    pairs = np.hstack([np.array(totals, dtype=float), np.array(anchors, dtype=float)])
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    (variance, shared), (_, spread) = np.cov(pairs.T, ddof=0).tolist()
    return [len(pairs), *pairs.mean(axis=0).tolist(), variance, spread, shared]


def _line_values(tables: Mapping[str, Operand], method: str) -> list[Scalar]:
    """The level, slope and bend, from the equivalents of the scale's ends and its centre."""
    values = {name: each.value for name, each in tables.items()} | {"method": method}
    low, high = np.ravel(np.array(values["x_range"], dtype=float)).tolist()
    values["x"] = [[low, (low + high) / 2, high]]
    found = udfs.call(_FUNCTION.name, *(values.get(each.name) for each in _FUNCTION.arguments))
    if isinstance(found, str):
        return [found] * 3
    first, middle, last = np.ravel(np.array(found, dtype=float)).tolist()
    level, half = (first + last) / 2, (high - low) / 2
    height = middle - level
    return [level, (last - first) / (high - low), round(height / (half**2 - height**2), 14) + 0.0]
