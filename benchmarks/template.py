"""`prxl workbook` beside XlsxWriter writing the same cells."""

import tempfile
from pathlib import Path
from typing import Any

import openpyxl
import xlsxwriter

from benchmarks.race import Race
from prxl.workbook import build


def plain_template(_scale: int) -> Race:
    """The template has one size. The baseline has no charts, and one format."""
    # The race's functions hold the folder, which is removed when they go.
    folder = tempfile.TemporaryDirectory()

    def ours() -> Path:
        return build(Path(folder.name) / "ours.xlsx", force=True)

    sheets = _cells(ours())

    def theirs() -> Path:
        with xlsxwriter.Workbook(path := Path(folder.name) / "theirs.xlsx") as book:
            look = book.add_format({"bottom": 1})
            for name, cells in sheets.items():
                sheet = book.add_worksheet(name)
                for row, column, formula, value in cells:
                    if formula:
                        sheet.write_formula(row, column, formula, look, value or 0)
                    else:
                        sheet.write(row, column, value, look)
        return path

    def check(our_path: Path, their_path: Path) -> None:
        assert _formulas(our_path) == _formulas(their_path)

    return Race("`prxl workbook`", "XlsxWriter writing the same cells", ours, theirs, check, 3)


RACES = (plain_template,)


def _cells(path: Path) -> dict[str, list[tuple[int, int, str | None, Any]]]:
    """Each sheet's cells: the row, the column, any formula, and the value."""
    written, stored = (openpyxl.load_workbook(path, data_only=only) for only in (False, True))
    return {
        sheet.title: [
            (
                cell.row - 1,
                cell.column - 1,
                getattr(cell.value, "text", cell.value) if cell.data_type == "f" else None,
                stored[sheet.title][cell.coordinate].value,
            )
            for row in sheet.iter_rows()
            for cell in row
            if cell.value is not None or cell.has_style
        ]
        for sheet in written
    }


def _formulas(path: Path) -> set[tuple[str, int, int, str]]:
    sheets = _cells(path).items()
    return {(name, *cell[:2], cell[2]) for name, cells in sheets for cell in cells if cell[2]}
