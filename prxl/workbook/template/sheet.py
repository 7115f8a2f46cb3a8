"""A sheet as data: what stands in each cell, laid out down the page in blocks."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, zip_longest
from typing import Any, Literal, NamedTuple

from prxl.output.style import MUTED, ROW_PIXELS, STYLES, Options, wrapped_lines
from prxl.workbook.template.charts import TYPE_SIZE, Chart
from prxl.workbook.template.excel import COUNTA, OR
from prxl.workbook.template.expressions import Area, Expr, Ref, Term, placed, value_of
from prxl.workbook.template.variables import Variable

Formulas = Literal["plain", "addin", "lambda", "values"]

# Sizes are in pixels. Column A is a margin, and is not printed.
LEFT = 1
COLUMN_WIDTH = 66
# What fits on both A4 and Letter. A printer draws columns about 6% wider than a screen does.
PAGE_WIDTH, PAGE_HEIGHT = 668, 915
# A sheet of the greatest width prints at 83%, which makes the smallest type just over 9 points.
SHEET_WIDTH = 804
CHART_ROWS = 15
# A generous width for a letter, per point of type: Excel does not fit merged cells to their text.
_LETTER_WIDTH = 0.6
_LABEL_WIDTH, _EDGE_WIDTH = 280, 72
ALARM = "#8F2500"
_ALARM_LOOK = {"bold": True, "font_color": ALARM, "text_wrap": True}
_NUMBER_LOOK = {"align": "right", "valign": "vcenter"}
_NOTE_LOOK = {"font_color": MUTED, "align": "left", "valign": "vcenter", "indent": 1}
START = "Start"
PASS, FAIL = "PASS", "FAIL"
MOVED = "Cells were moved: undo, and paste values."
SIMULATED = "The example's students are simulated."
# How far under a list a paste that ran past it is looked for.
_SPARE_ROWS = 1000


def table_widths(columns: int, tables: int = 1) -> tuple[int, ...]:
    """Columns that fill the page with so many tables side by side, each with a wider first one."""
    table = SHEET_WIDTH // tables
    others = [(table - _EDGE_WIDTH) // (columns - 1)] * (columns - 1)
    return (table - sum(others), *others) * tables


GRID = table_widths(6, tables=2)


def type_size(style: str, changes: Options) -> int:
    return max({**STYLES[style], **changes}.get("font_size", 0), TYPE_SIZE)


class Content(NamedTuple):
    """A cell's content, or a table's. `look` has XlsxWriter's options, which change the `style`.

    Each cell is merged over `rows` and `columns`, and `link` names a sheet that it leads to. A
    table that `spills` is stored as a dynamic array formula, in the edition that has arrays.
    """

    content: Term
    style: str
    look: dict[str, Any]
    rows: int = 1
    columns: int = 1
    link: str = ""
    spills: bool = False


class Rule(NamedTuple):
    """What some input cells accept: a list of words, or a test of the first cell."""

    cells: Area
    accepts: Expr | tuple[str, ...]
    advice: str


class Box(NamedTuple):
    """A rectangle of the sheet that is kept for one block."""

    row: int
    column: int
    rows: int
    columns: int

    @property
    def row_range(self) -> range:
        return range(self.row, self.row + self.rows)


class Sheet:
    """One sheet. `widths` are its printed columns. A `hidden` sheet does not print."""

    # What the start sheet says of this one, where several answer one question.
    subject: Term = None
    # Columns of workings, to the right of the printed ones.
    hidden_columns = 0
    filtered: Area | None = None
    # The first and last rows of a header that is printed on every page.
    repeated_rows: tuple[int, int] | None = None
    # Rows that are hidden until the + in the margin is clicked.
    folded = range(0)
    first_printed = 0
    first_unprinted: int | None = None
    # The cell that counts the rows to print, where that follows what is pasted.
    printed_rows: Ref | None = None
    next_row = 1
    # The last block, while another may yet go beside it.
    _beside: Box | None = None

    def __init__(
        self,
        name: str,
        summary: str,
        widths: Sequence[int] = GRID,
        title: str = "",
        hidden: bool = False,
    ) -> None:
        self.name, self.widths, self.hidden = name, widths, hidden
        # A table is one entry, at its first cell, but each of its cells has a value.
        self.entries: dict[tuple[int, int], Content] = {}
        self.values: dict[tuple[int, int], Any] = {}
        self.instructions: set[tuple[int, int]] = set()
        self.heights = {0: 44}
        self.page_breaks: list[int] = []
        self.rules: list[Rule] = []
        self.charts: list[tuple[Box, Chart]] = []
        self.names: dict[str, Area] = {}
        self.shaded: list[Area] = []
        self.verdicts: list[Area] = []
        # These look like inputs, without a stored cell for each place.
        self.paste_areas: list[Area] = []
        # Each row of these has a line under it only while filled, so spare rows print as nothing.
        self.ruled: list[Area] = []
        self.put(0, LEFT, title or name, "title", valign="bottom")
        if name != START:
            self.put(0, len(widths), START, "link", link=START, align="right")
        self.paragraph(summary)

    @property
    def print_scale(self) -> float:
        return min(100 * PAGE_WIDTH // sum(self.widths), 100) / 100

    @property
    def end_of_print(self) -> int:
        return self.first_unprinted or self.next_row

    def stop_printing(self) -> None:
        """Leave the rows that follow off the printed page."""
        self.first_unprinted = self.next_row

    def put(self, row: int, column: int, content: Term, style: str = "body", **changes: Any) -> Ref:
        """Fill a cell, or a table from this cell. A keyword is a field of Content, or its look."""
        fields = {name: changes.pop(name) for name in Content._field_defaults if name in changes}
        self.entries[row, column] = Content(content, style, changes, **fields)
        self.values.update(placed(value_of(content), row, column))
        return Ref(self.name, row, column, value_of(content))

    def number(
        self, row: int, column: int, content: Term, style: str, code: str = "General", **more: Any
    ) -> Ref:
        """Fill a cell whose number, in the format `code`, keeps a little way off its right edge."""
        padded = ";".join(f"{section}_)_)" for section in code.split(";"))
        return self.put(row, column, content, style, num_format=padded, **_NUMBER_LOOK, **more)

    def in_margin(self, row: int, content: Term) -> Ref:
        """Fill a cell of column A with a working that does not show."""
        return self.put(row, 0, content, num_format=";;;")

    def header(self, row: int, column: int, names: Sequence[Term], **changes: Any) -> None:
        """Headings for the columns of a long list."""
        look = {"valign": "vcenter", "align": "right"} | changes
        look.setdefault("indent", 1 if look["align"] == "right" else 0)
        for at, name in enumerate(names, column):
            self.put(row, at, name, "header", **look)

    def cell(self, row: int, column: int) -> Ref:
        return Ref(self.name, row, column, self.value(row, column))

    def value(self, row: int, column: int) -> Any:
        return self.values.get((row, column))

    def block(self, rows: range, left: int, width: int = 1) -> Area:
        """Some rows of one column, or of several."""
        columns = range(left, left + width)
        values = [[self.value(row, at) for at in columns] for row in rows]
        return Area(self.name, rows, columns, values)

    def area(self, *cells: Ref) -> Area:
        """The block from the first of some cells to the last."""
        first, last = cells[0], cells[-1]
        rows = range(first.row, last.rows.stop)
        return self.block(rows, first.column, last.columns.stop - first.column)

    def restrict(self, cells: Area, variable: Variable) -> Area:
        """Have some input cells accept only a variable's values."""
        first = self.cell(cells.row, cells.column).fixing()
        accepts = variable.allows(first)
        if variable.optional:
            accepts = OR(first.equals(""), accepts)
        self.rules.append(Rule(cells, accepts, variable.advice))
        return cells

    def paste_column(
        self, rows: range, column: int, variable: Variable, example: Sequence[int]
    ) -> Area:
        """Input cells for a list of numbers, of which the first hold an example."""
        for row, value in zip_longest(rows, example):
            self.number(row, column, value, "input")
        return self.restrict(self.block(rows, column), replace(variable, optional=True))

    def overflows(self, rows: range, left: int, width: int) -> Expr:
        """Whether a paste into some columns ran past the rows that are kept for it."""
        return COUNTA(self.block(range(rows.stop, rows.stop + _SPARE_ROWS), left, width)) > 0

    def new_row(self, height: int | None = None) -> int:
        if height:
            self.heights[self.next_row] = height
        return self.reserve(1).row

    def list_rows(self, count: int) -> range:
        """Keep the rows of a long list, which may run over several pages."""
        self.next_row += count
        return range(self.next_row - count, self.next_row)

    def reserve(self, rows: int, *, columns: int | None = None, with_next: int = 0) -> Box:
        """Keep the next free rows, on one page with `with_next` more.

        A block of so many `columns` goes beside the one before if it fits, and then has all the
        rest of the width.
        """
        beside, self._beside = self._beside, None
        across = len(self.widths)
        columns = columns or across
        if beside and beside.columns + columns <= across:
            self.next_row = max(self.next_row, beside.row + rows)
            return Box(beside.row, LEFT + beside.columns, rows, across - beside.columns)
        # A chart may yet be put beside a narrow block.
        height = max(rows, CHART_ROWS) if 2 * columns <= across else rows
        bottom = self.next_row + height + with_next
        top = self.page_breaks[-1] if self.page_breaks else self.first_printed
        is_printed = not self.hidden and self.first_unprinted is None
        if is_printed and self.height(top, bottom) * self.print_scale > PAGE_HEIGHT:
            self.new_page()
        box = Box(self.next_row, LEFT, rows, columns)
        self.next_row += rows
        self._beside = box
        return box

    def new_page(self) -> None:
        self._beside = None
        self.page_breaks.append(self.next_row)

    def height(self, top: int, bottom: int) -> int:
        rows = (row for row in range(top, bottom) if row not in self.folded)
        return sum(self.heights.get(row, ROW_PIXELS) for row in rows)

    def width(self, column: int, columns: int) -> int:
        return sum(self.widths[column - LEFT :][:columns])

    def wrap(self, row: int, column: int, text: Term, style: str, **changes: Any) -> Ref:
        """Fill a cell with text that wraps, and make its row tall enough."""
        size = type_size(style, changes)
        letters = int(self.width(column, changes.get("columns", 1)) / (_LETTER_WIDTH * size))
        needed = wrapped_lines(str(value_of(text)), letters) * ROW_PIXELS * size // TYPE_SIZE
        self.heights[row] = max(self.heights.get(row, ROW_PIXELS), needed)
        return self.put(row, column, text, style, text_wrap=True, **changes)

    def skip(self, *, with_next: int = 0) -> None:
        """Leave a little space."""
        self.heights[self.next_row] = ROW_PIXELS // 2
        self.reserve(1, with_next=with_next)

    def heading(self, text: str, *, with_next: int = 3) -> None:
        self.skip(with_next=with_next + 2)
        self.put(self.new_row(26), LEFT, text, "heading", valign="vcenter")

    def paragraph(self, text: Term, style: str = "paragraph", **changes: Any) -> Ref:
        cell = self.wrap(self.new_row(), LEFT, text, style, columns=len(self.widths), **changes)
        self.heights[cell.row] += 2
        return cell

    def instruction(self, text: str) -> None:
        """A note on what to type or paste. The values edition, which takes no input, omits it."""
        self.instructions.add((self.paragraph(text, "note").row, LEFT))

    def warn(self, row: int, text: Expr, *, lines: int = 1) -> None:
        """A line that is empty while all is well, with room for its longest message."""
        self.heights[row] = lines * ROW_PIXELS
        self.put(row, LEFT, text, "body", columns=len(self.widths), **_ALARM_LOOK)

    def labelled(self, label: str, cells: int = 1, note: Term = None) -> tuple[int, int]:
        """Start a row with a label, and say where its cells go. The note follows them."""
        row = self.new_row()
        span = bisect_right(list(accumulate(self.widths)), _LABEL_WIDTH)
        self.wrap(row, LEFT, label, "cell", columns=span, valign="vcenter")
        if note is not None:
            rest = len(self.widths) - span - cells
            self.wrap(row, LEFT + span + cells, note, "body", columns=rest, **_NOTE_LOOK)
        return row, LEFT + span

    def results(
        self,
        label: str,
        contents: Sequence[Term],
        code: str,
        note: Term = None,
        style: str = "label",
    ) -> list[Ref]:
        """A labelled row of numbers, in the format `code`."""
        row, left = self.labelled(label, len(contents), note)
        return [self.number(row, at, each, style, code) for at, each in enumerate(contents, left)]

    def result(self, label: str, content: Term, code: str, note: Term = None) -> Ref:
        return self.results(label, [content], code, note)[0]

    def inputs(
        self, variable: Variable, values: Sequence[float | None], label: str = "", note: Term = None
    ) -> list[Ref]:
        """A labelled row of input cells. The note is an instruction."""
        cells = self.results(label or variable.label, values, variable.number_format, note, "input")
        self.instructions.add((cells[-1].row, cells[-1].column + 1))
        self.restrict(self.area(*cells), variable)
        return cells

    def input(
        self, variable: Variable, value: float | None, label: str = "", note: Term = None
    ) -> Ref:
        return self.inputs(variable, [value], label, note)[0]

    def choice(self, label: str, options: tuple[str, ...], note: str, columns: int = 1) -> Ref:
        """An input that offers a list of words, and starts at the first."""
        row, left = self.labelled(label, columns, note)
        cell = self.number(row, left, options[0], "input", columns=columns)
        self.instructions.add((row, left + columns))
        self.rules.append(Rule(self.area(cell), options, f"Choose: {', '.join(options)}."))
        return cell
