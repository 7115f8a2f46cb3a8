"""What XlsxWriter lacks, through its private parts. See also nameless_workbook."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from xlsxwriter.chart_line import ChartLine
from xlsxwriter.color import Color
from xlsxwriter.utility import xl_rowcol_to_cell_fast
from xlsxwriter.worksheet import Worksheet

from prxl.output.user_cells import within_limit
from prxl.tables.excel_errors import EXCEL_ERRORS

# One blue for each fifth of the height, so that the bands also read in grey.
BANDS = ("#DCEBF5", "#A9CFE8", "#6BAED6", "#2F86BE", "#0B5688")
_VIEW = {"rotX": 20, "rotY": 340, "depthPercent": 100, "rAngAx": 0, "perspective": 20}


class Formula(NamedTuple):
    """A formula, which has its prefixes, and the value to show until it is calculated.

    An array formula has the `array` of cells that it fills, and each later cell of those has a
    value but no `text`. XlsxWriter finds the values that a chart shows by this class's name.
    """

    text: str
    value: Any
    array: str = ""
    is_dynamic: bool = False
    look: Any = None


class CellSheet(Worksheet):  # type: ignore[misc]
    """A sheet that is written cell by cell, on which text is never taken for a formula."""

    def put(
        self, row: int, column: int, value: Any, look: Any, rows: int = 1, columns: int = 1
    ) -> None:
        """Write a cell, merged over so many rows and columns. None, "" and NaN are blank."""
        if rows * columns > 1:
            self.merge_range(row, column, row + rows - 1, column + columns - 1, "", look)
        if isinstance(value, Formula):
            self._check_dimensions(row, column)
            self.table[row][column] = value._replace(look=look)
            self.has_dynamic_arrays |= value.is_dynamic
        elif value is None or value == "" or value != value:
            self.write_blank(row, column, None, look)
        elif isinstance(value, str):
            self.write_string(row, column, within_limit(value), look)
        else:
            self.write(row, column, value, look)

    def link(self, row: int, column: int, sheet: str, text: str, look: Any) -> None:
        """Write a cell that leads to another sheet."""
        self.write_url(row, column, f"internal:'{sheet}'!A1", look, text)

    def print_area_formula(self, formula: str) -> None:
        """Set a print area that is calculated, where XlsxWriter takes only a fixed one."""
        self.print_area_range = formula

    def _write_cell(self, row: int, column: int, cell: Any) -> None:
        # XlsxWriter stores no "" as a formula's value, and only numbers in an array's later cells.
        if not isinstance(cell, Formula):
            super()._write_cell(row, column, cell)
            return
        attributes = f'r="{xl_rowcol_to_cell_fast(row, column)}" s="{cell.look._get_xf_index()}"'
        value = cell.value
        if isinstance(value, bool):
            attributes, value = f'{attributes} t="b"', int(value)
        elif isinstance(value, str):
            attributes += ' t="e"' if value in EXCEL_ERRORS else ' t="str"'
        if cell.is_dynamic:
            attributes += ' cm="1"'
        array = f' t="array" ref="{cell.array}"' if cell.array else ""
        formula = f"<f{array}>{escape(cell.text)}</f>" if cell.text else ""
        self.fh.write(f"<c {attributes}>{formula}<v>{escape(str(value))}</v></c>")


class Surface(ChartLine):  # type: ignore[misc]
    """A 3-D surface chart, which XlsxWriter lacks. Its line chart writes most of the same XML.

    Each series is one strip of the surface. The second x axis is the one in depth.
    """

    def __init__(self) -> None:
        super().__init__()
        self.default_marker, self.smooth_allowed, self.embedded = None, False, True

    def _write_plot_area(self) -> None:
        with self._element("view3D"):
            self._values(**_VIEW)
        with self._element("plotArea"):
            self._write_layout(None, "plot")
            self._add_axis_ids({"primary_axes": True})
            across, up = self.axis_ids
            depth = int(up) + 1
            with self._element("surface3DChart"):
                self._values(wireframe=0)
                for series in self.series:
                    self._write_ser(series)
                self._write_bands()
                for axis_id in (across, up, depth):
                    self._write_axis_id(axis_id)
            axes = {"x_axis": self.x_axis, "y_axis": self.y_axis, "axis_ids": self.axis_ids}
            self._write_cat_axis(axes)
            self._write_val_axis(axes)
            self._write_depth_axis(depth, up)

    def _write_bands(self) -> None:
        with self._element("bandFmts"):
            for index, colour in enumerate(BANDS):
                with self._element("bandFmt"):
                    self._write_idx(index)
                    with self._element("spPr"):
                        self._write_a_solid_fill({"color": Color(colour)})

    def _write_depth_axis(self, axis_id: int, crossed: str) -> None:
        axis = self.x2_axis
        with self._element("serAx"):
            self._write_axis_id(axis_id)
            self._write_scaling(None, None, None, None)
            self._values(delete=0, axPos="b")
            self._write_title(axis["title"])
            self._values(majorTickMark="out", minorTickMark="none", tickLblPos="nextTo")
            self._write_sp_pr(axis)
            self._write_axis_font(axis["num_font"])
            self._values(crossAx=crossed, crosses="autoZero", tickLblSkip=axis["interval_unit"])

    @contextmanager
    def _element(self, name: str) -> Iterator[None]:
        self._xml_start_tag(f"c:{name}")
        yield
        self._xml_end_tag(f"c:{name}")

    def _values(self, **elements: object) -> None:
        for name, value in elements.items():
            self._xml_empty_tag(f"c:{name}", [("val", value)])


def keep_labels_on_one_line(chart: Any) -> None:
    """Excel would otherwise wrap a data label at about a fifth of the chart's width."""
    write_labels = chart._write_d_lbls

    def write_unwrapped(labels: Any) -> None:
        chart._write_a_body_pr = lambda *_: chart._xml_empty_tag("a:bodyPr", [("wrap", "none")])
        write_labels(labels)
        del chart._write_a_body_pr

    chart._write_d_lbls = write_unwrapped
