"""The sheets of an .xlsx or .xlsm file, read and never saved."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.xml.constants import SHARED_STRINGS

from prxl.core.errors import InputError, UnreadableError
from prxl.tables.cells import Grid, Marks, Row, name_key
from prxl.tables.sheet_xml import SheetReader, over_limit

# Sheets are streamed, but every other part, such as the shared text, is held in memory.
MAX_UNPACKED_BYTES, MAX_LOADED_BYTES = 8_000_000_000, 500_000_000
_OTHER_KINDS = {
    "content.xml": "an OpenDocument (.ods) file",
    "xl/workbook.bin": "a binary (.xlsb) workbook",
    "Index/Document.iwa": "a Numbers file",
}


def sheet_grids(path: Path, sheet: str | None, stack: ExitStack) -> list[Grid]:
    """The sheet called `sheet`, or every visible one. `stack` closes the file."""
    # openpyxl warns of each feature that saving would lose, and nothing is saved.
    stack.enter_context(warnings.catch_warnings())
    warnings.filterwarnings("ignore", module="openpyxl")
    book = _Book(path, stack)
    if sheet is None:
        titles = book.visible
    elif sheet in book.parts:
        titles = [sheet]
    else:
        titles = [title for title in book.parts if name_key(title) == name_key(sheet)]
    if not book.parts:
        raise UnreadableError(
            f"{path} has no worksheet that prxl can read. If it was saved as Strict Open XML, save "
            "a copy as an ordinary Excel Workbook."
        )
    if not titles:
        listed, wanted = ", ".join(map(repr, book.parts)), repr(sheet) if sheet else "in view"
        raise UnreadableError(f"{path} has no sheet {wanted}: its sheets are {listed}.")
    return list(map(book.grid, titles))


class _Book:
    """A workbook. `parts` has where each worksheet is in its archive, by title."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self._path = path
        file = stack.enter_context(path.open("rb"))
        with self._blaming_the_file():
            reader = ExcelReader(file, keep_links=False)
            self._archive = archive = reader.archive
            _check_archive(path, archive)
            reader.read_manifest()
            reader.read_workbook()
            apply_stylesheet(archive, reader.wb)
            sheets = [
                (sheet, link.target)
                for sheet, link in reader.parser.find_sheets()
                if link.target in reader.valid_files and "chartsheet" not in link.Type
            ]
            self.parts: dict[str, str] = {sheet.name: part for sheet, part in sheets}
            self.visible: list[str] = [each.name for each, _ in sheets if each.state == "visible"]
            # Programs that cannot calculate store 0, and ask Excel to calculate on opening.
            # openpyxl takes every workbook to ask that, unless it says otherwise.
            main = ElementTree.fromstring(archive.read(reader.parser.workbook_part_name))
            asks = any(each.get("fullCalcOnLoad") in ("1", "true") for each in main)
            formats = _number_formats(reader.wb)
            self._reader = SheetReader(str(path), formats, reader.wb.epoch, zero_is_a_stand_in=asks)
            if (shared := reader.package.find(SHARED_STRINGS)) is not None:
                with archive.open(shared.PartName[1:]) as xml:
                    self._reader.read_texts(xml)

    def grid(self, title: str) -> Grid:
        marks = Marks()
        top, below = partial(self._rows, title, Marks()), partial(self._rows, title, marks)
        return Grid(f"{self._path}, sheet {title!r}", top, below, marks=marks)

    def _rows(self, title: str, marks: Marks, header: Row = (0, [])) -> Iterator[Row]:
        with self._blaming_the_file(), self._archive.open(self.parts[title]) as xml:
            yield from self._reader.rows(xml, header[0], marks)

    @contextmanager
    def _blaming_the_file(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:  # a damaged file can fail anywhere in zipfile, XML or openpyxl
            raise UnreadableError(
                f"{self._path} is damaged, or is not an .xlsx workbook: open it in Excel, and save "
                "it as .xlsx."
            ) from error


def _number_formats(book: Any) -> list[str]:
    """Each style's, from openpyxl's private lists."""
    codes = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
    return [codes.get(style.numFmtId, "General") for style in book._cell_styles]


def _check_archive(path: Path, archive: zipfile.ZipFile) -> None:
    for part, kind in _OTHER_KINDS.items():
        if part in archive.namelist():
            raise UnreadableError(
                f"{path} is {kind}, which prxl does not read: open it, and save a copy as .xlsx."
            )
    sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    if (total := sum(sizes.values())) > MAX_UNPACKED_BYTES:
        raise over_limit(str(path), f"unpacks to {total:,} bytes", MAX_UNPACKED_BYTES)
    for part, size in sizes.items():
        if size > MAX_LOADED_BYTES and "worksheets/" not in part:
            raise over_limit(str(path), f"has {size:,} bytes in its {part}", MAX_LOADED_BYTES)
