"""The plain edition's Workings sheet: the quadrature rule, searches, and pasted tables."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from prxl import udfs
from prxl.core.errors import InputError
from prxl.output.nameless_workbook import NamelessWorkbook
from prxl.output.style import prepare_page
from prxl.output.xlsxwriter_internals import Formula
from prxl.tables.cells import as_number
from prxl.tables.columns import Column
from prxl.tables.score_tables import read_distribution
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import Scalar, Value, literal
from prxl.udfs.native import NATIVE, anchors
from prxl.udfs.native.hanson import CHECK_STEP, FIND_STEP, NOISE
from prxl.udfs.native.steps import ACROSS, DIGITS, RULE
from prxl.udfs.native.syntax import substitute, with_prefixes
from prxl.workbook.template.expressions import Expr, cells_of

SHEET = "Workings"
_HEADER_ROW, _FIRST_ROW = 3, 4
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
_ANCHORED = CATALOGUE["EQUATEANCHOR"]
# Any text is refused, since a number stored as text would otherwise be left out in silence. A
# score that is not a multiple of a quarter point is likely an average.
_CHECKED_GROUP = (
    "IF(OR(COUNTA(marks,parts)>COUNT(marks,parts),COUNT(ends,anchor_ends)<4,"
    'AND(anchor<>"internal",anchor<>"external")),#VALUE!,'
    "IF(OR(MIN(marks)<low,MAX(marks)>high,MIN(parts)<part_low,MAX(parts)>part_high,"
    "INDEX(ends,1)>low,INDEX(anchor_ends,1)>part_low,"
    "SUMPRODUCT(4*marks-INT(4*marks)+4*parts-INT(4*parts))>0),#NUM!,counted))"
)


class _Working(NamedTuple):
    """A column of the sheet. One that works `on_arrays` is stored as if with Ctrl+Shift+Enter."""

    heading: str
    formulas: Sequence[str]
    values: Sequence[Scalar]
    on_arrays: bool = False


class Workings:
    """Collects working columns while the other sheets are written. Like calls share theirs."""

    def __init__(self) -> None:
        self._columns = [_Working(what.title(), [""] * len(each), each) for _, what, each in RULE]
        self._added: dict[tuple[object, ...], Any] = {}

    def _cell(self, row: int, ahead: int = 0) -> str:
        """The address of a row of the next column to be added, or of one `ahead` of that."""
        return xl_rowcol_to_cell(_FIRST_ROW + row, len(self._columns) + ahead, True, True)

    def write(self, workbook: NamelessWorkbook) -> None:
        """Add the sheet, and the names that the integrals use."""
        sheet, look = workbook.add_worksheet(SHEET), workbook.look
        prepare_page(sheet, landscape=True)
        sheet.hide()
        sheet.set_column(0, max(len(self._columns), 8), 13)
        sheet.put(0, 0, SHEET, look("title"))
        sheet.put(1, 0, _ABOUT, look("note"), columns=9)
        sheet.set_row(1, 30)
        sheet.freeze_panes(_FIRST_ROW, 0)
        sheet.repeat_rows(_HEADER_ROW)
        for at, (heading, formulas, values, on_arrays) in enumerate(self._columns):
            sheet.put(_HEADER_ROW, at, heading, look("header", align="right"))
            for row, (text, value) in enumerate(zip(formulas, values, strict=True), _FIRST_ROW):
                array = xl_rowcol_to_cell(row, at) if on_arrays else ""
                sheet.put(row, at, Formula(with_prefixes(text), value, array), look("cell"))
        for at, (name, _, values) in enumerate(RULE):
            rule = xl_range_abs(_FIRST_ROW, at, _HEADER_ROW + len(values), at)
            workbook.define_name(name, f"={SHEET}!{rule}")
            workbook.define_name(name + ACROSS, f"={literal([values])}")

    def search(self, name: str, start: str, known: Mapping[str, str], root: Value) -> str:
        """Add a column whose cells each settle one more binary digit, and give its last cell."""
        key, formula = (name, start, known["prob"]), NATIVE[name]
        if key not in self._added:
            texts = [start]
            for digit in range(1, DIGITS + 1):
                so_far, step = self._cell(digit - 1), f"2^-{digit}"
                (reached,) = formula.inline({**known, formula.unknown: f"{so_far}+{step}"})
                short = substitute("reached<prob", {"reached": reached, "prob": known["prob"]})
                texts.append(f"IF(ISERROR({so_far}),{so_far},{so_far}+{step}*({short}))")
            self._added[key] = f"{SHEET}!{self._cell(DIGITS)}"
            values = [_leading(root, digits) for digits in range(len(texts))]
            self._columns.append(_Working(name, texts, values))
        return self._added[key]

    def table(self, prefix: str, given: Mapping[str, Expr]) -> dict[str, str]:
        """Put a call's score table in order, and give the address of each of its variables."""
        scores, counts = given[f"{prefix}scores"], given[f"{prefix}counts"]
        step = given.get(f"{prefix}step", Expr('""', None))
        key = scores.qualified, counts.qualified, step.qualified
        if key not in self._added:
            self._added[key] = self._add_table(scores, counts, step)
        return {prefix + name: f"{SHEET}!{address}" for name, address in self._added[key].items()}

    def _add_table(self, scores: Expr, counts: Expr, step: Expr) -> dict[str, str]:
        size = len(cells_of(scores.value))
        at = {
            name: f"{self._cell(0, ahead)}:{self._cell(size - 1, ahead)}"
            for ahead, name in enumerate(_ROW_HEADINGS)
        }
        at |= {name: self._cell(row, len(_ROW_HEADINGS)) for row, name in enumerate(_SCALARS)}
        known = at | {"scores": scores.qualified, "counts": counts.qualified}
        known |= {"ranged": "FALSE", "declared": step.qualified}
        rows = [self._row_formulas(row, size) for row in range(size)]
        formulas = {name: [row[name] for row in rows] for name in _ROW_HEADINGS}
        formulas["scalars"] = _scalar_formulas(size)
        try:
            values = _table_values(
                cells_of(scores.value), cells_of(counts.value), as_number(step.value)
            )
        except InputError as error:
            values = {name: [error.token] * len(texts) for name, texts in formulas.items()}
        for name, texts in formulas.items():
            heading = _ROW_HEADINGS.get(name, "Low, high, total, steps")
            texts = [substitute(text, known) for text in texts]
            self._columns.append(_Working(heading, texts, values[name], name == "scalars"))
        return at

    def _row_formulas(self, row: int, size: int) -> dict[str, str]:
        """One row of a table in order. `native.hanson` says what its columns mean."""

        def cell(name: str, shift: int = 0) -> str:
            return self._cell(row + shift, list(_ROW_HEADINGS).index(name))

        is_last = row == size - 1
        return {
            "score": f"MIN(MAX(SMALL(scores,MIN({row + 1},COUNT(scores))),low),high)",
            "upto": f"SUMPRODUCT(1*(scores<={cell('score')}+{NOISE}),counts)",
            "count": f"{cell('upto')}-{cell('upto', -1) if row else 0}",
            "rise": "0" if is_last else f"{cell('score', 1)}-{cell('score')}",
            "place": f"ROUND(({cell('score')}-low)/step,0)",
            "skip": "0" if is_last else f"{cell('place', 1)}-{cell('place')}-1",
        }

    def anchored(self, given: Mapping[str, Expr], texts: Mapping[str, str]) -> dict[str, str]:
        """The variables of EQUATEANCHOR's curve, from its arguments and their `texts`.

        Every method gets its line here, so the choice among them stays live.
        """
        tables = {name: given[name] for name in given if name not in ("x", "method", "smoothing")}
        key = tuple(operand.qualified for operand in tables.values())
        if key not in self._added:
            self._added[key] = self._add_lines(tables)
        row = f"MATCH({texts['method']},{literal([anchors.NATIVE_METHODS])},0)"
        known = {name: f"INDEX({cells},{row})" for name, cells in self._added[key].items()}
        low, high = f"MIN({texts['x_range']})", f"MAX({texts['x_range']})"
        known |= {"centre": f"({low}+{high})/2", "half": f"({high}-{low})/2"}
        return known | {"x_spacing": "1"}

    def _add_lines(self, tables: Mapping[str, Expr]) -> dict[str, str]:
        ends, kind = tables["anchor_range"].qualified, tables["anchor"].qualified
        known = {"anchor": kind, "inside": f'{kind}="internal"', "anchor_ends": ends}
        known |= {"part_low": f"MIN({ends})", "part_high": f"MAX({ends})"}
        known |= {"anchor_span": f"MAX({ends})-MIN({ends})", "ranged": "TRUE", "declared": "TRUE"}
        for form in "xy":
            known |= self._add_moments(form, tables, dict(known))
        known["share"] = substitute("x_size/(x_size+y_size)", known)
        checks = substitute("0*(x_checked+y_checked)+", known)
        lines = [anchors.LINE_AND_ARC.inline(known, method=each) for each in anchors.NATIVE_METHODS]
        values = [_line_values(tables, method) for method in anchors.NATIVE_METHODS]
        places = {}
        for at, name in enumerate(anchors.LINE_AND_ARC.results):
            places[name] = f"{SHEET}!{self._cell(0)}:{self._cell(len(lines) - 1)}"
            formulas = [checks + line[at] for line in lines]
            self._columns.append(_Working(name.title(), formulas, [each[at] for each in values]))
        return places

    def _add_moments(
        self, form: str, tables: Mapping[str, Expr], known: dict[str, str]
    ) -> dict[str, str]:
        """A cell for each of a group's moments, and one that checks its scores."""
        marks, parts, ends = (tables[f"{form}_{name}"] for name in ("totals", "anchors", "range"))
        names = *anchors.MOMENT_NAMES, "checked"
        group = {name: self._cell(row) for row, name in enumerate(names)}
        group |= {"low": f"MIN({ends.qualified})", "high": f"MAX({ends.qualified})"}
        ranges = {"marks": marks, "parts": parts, "ends": ends}
        known |= group | {name: cells.qualified for name, cells in ranges.items()}
        known["both"] = substitute("ISNUMBER(marks)*ISNUMBER(parts)", known)
        moments, texts = anchors.GROUP_MOMENTS, []
        steps = {**moments.steps, "counted": moments.results[0], "checked": _CHECKED_GROUP}
        for name, step in steps.items():
            if name in names:
                texts.append(substitute(str(step), known))
            else:
                known[name] = substitute(str(step), known)
        pairs = np.hstack([np.array(each.value, dtype=float) for each in (marks, parts)])
        pairs = pairs[~np.isnan(pairs).any(axis=1)]
        (variance, shared), (_, spread) = np.cov(pairs.T, ddof=0).tolist()
        values = [len(pairs), *pairs.mean(axis=0).tolist(), variance, spread, shared, len(pairs)]
        self._columns.append(_Working(f"Moments on {form.upper()}", texts, values))
        return {f"{form}_{name}": text for name, text in group.items()}


def _leading(root: Value, digits: int) -> Scalar:
    """The largest number of so many binary digits that is below the root, or the root's error."""
    return max(ceil(root * 2**digits) - 1, 0) / 2**digits if isinstance(root, float) else str(root)


def _scalar_formulas(size: int) -> list[str]:
    # Any text is refused, since a number stored as text would otherwise be left out in silence.
    unreadable = (
        'SUM((TRIM(scores)<>"")*(1-ISNUMBER(scores)))'
        '+SUM((TRIM(counts)<>"")*(1-ISNUMBER(counts)*ISNUMBER(scores)))'
    )
    (found,), (checked,) = FIND_STEP.inline({}), CHECK_STEP.inline({})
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


def _table_values(scores: list[Any], counts: list[Any], step: float | None) -> dict[str, Any]:
    """What a table's formulas give, to be stored with them."""
    form = read_distribution(Column("table", scores), Column("table", counts), step)
    listed = np.array([as_number(cell) for cell in scores], float)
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
        "scalars": np.array([score[0], score[-1], form.total, step or 0, form.step, form.step]),
    }
    return {name: values.astype(float).tolist() for name, values in rows.items()}


def _line_values(tables: Mapping[str, Expr], method: str) -> list[Scalar]:
    """The level, slope and bend, from the equivalents of the scale's ends and its centre."""
    values = {name: each.value for name, each in tables.items()} | {"method": method}
    low, high = np.ravel(np.array(values["x_range"], dtype=float)).tolist()
    values["x"] = [[low, (low + high) / 2, high]]
    found = udfs.call(_ANCHORED.name, *(values.get(each.name) for each in _ANCHORED.arguments))
    if isinstance(found, str):
        return [found] * 3
    first, middle, last = np.ravel(np.array(found, dtype=float)).tolist()
    level, half = (first + last) / 2, (high - low) / 2
    height = middle - level
    return [level, (last - first) / (high - low), round(height / (half**2 - height**2), 14) + 0.0]
