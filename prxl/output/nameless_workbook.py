"""The workbook that prxl writes: a list's rows come in bulk, and its scratch files have no names.

XlsxWriter spends some microseconds on every cell, though a list has few distinct values. It also
keeps each part of a file in a named temporary file, where students' rows would outlive a killed
run.
"""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.typing import NDArray
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.packager import Packager
from xlsxwriter.sharedstrings import SharedStrings
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from prxl.output.style import FONT, INK, STYLES
from prxl.output.user_cells import Storable
from prxl.output.xlsxwriter_internals import CellSheet, Surface

# Shared text waits in memory. Past this much it goes inline, which Excel reads but some
# previewers do not.
MAX_SHARED_BYTES = 25_000_000
_BYTES_PER_ENTRY = 120
_SHARED = ' t="s">'
# Stands for a row's number until that is known. XML cannot hold it, so no cell's does.
_ROW = "\0"
# For a list, this takes a third of the time of the usual 6, and the file is a fifth larger.
_QUICK_COMPRESSION = 2
# Bytes of cells, somewhat under the 2 GiB that a plain archive allows a part.
_NEEDS_ZIP64 = 2_000_000_000

# A column's distinct `rendered` cells, with "" for a blank, and each row's place among them.
RenderedColumn = tuple[Sequence[str], NDArray[np.intp]]


class _BulkStrings(SharedStrings):  # type: ignore[misc]
    """The part that holds a workbook's shared text, most of which needs no escaping."""

    def _write_si(self, text: str, *kind: object) -> None:
        has_markup = "&" in text or "<" in text or ">" in text or "_x" in text
        if has_markup or text != text.strip() or not text.replace("\n", "").isprintable():
            super()._write_si(text, *kind)
        else:
            self.fh.write(f"<si><t>{text}</t></si>")

    def _xml_rich_si_element(self, text: str) -> None:
        # XlsxWriter 3.2 takes text that starts with <r> for its own markup, and does not escape it.
        self._xml_si_element(text)


class BulkSheet(Worksheet):  # type: ignore[misc]
    """A sheet whose cells all come through `add_rows`, and wait in the file `scratch`."""

    scratch: IO[bytes]
    rows_added = 0

    def add_rows(self, columns: Sequence[RenderedColumn], heights: list[int]) -> None:
        """Add rows under the last, of these heights in points."""
        opening = {each: f'<row r="{_ROW}" ht="{each}" customHeight="1">' for each in set(heights)}
        pieces = [[opening[height] for height in heights]]
        for at, (cells, which) in enumerate(columns):
            address = f'<c r="{xl_col_to_name(at)}{_ROW}'
            addressed = np.array([address + cell if cell else "" for cell in cells], dtype=object)
            pieces.append(addressed[which].tolist())
        rows = enumerate(map("".join, zip(*pieces, strict=True)), self.rows_added + 1)
        xml = "</row>".join([*(row.replace(_ROW, str(number)) for number, row in rows), ""])
        self.scratch.write(xml.encode())
        self.str_table.count += xml.count(_SHARED)
        self.rows_added += len(heights)
        self._check_dimensions(0, 0)
        self._check_dimensions(self.rows_added - 1, len(columns) - 1)

    def _write_sheet_data(self) -> None:
        self._xml_start_tag("sheetData")
        self.fh.text.flush()
        self.scratch.seek(0)
        shutil.copyfileobj(self.scratch, self.fh.text.buffer)
        self._xml_end_tag("sheetData")


class _Part(StringIO):
    """One of the archive's files. XlsxWriter takes an open file only if it is a StringIO."""

    def __init__(self, text: TextIOWrapper) -> None:
        super().__init__()
        self.text, self.write = text, text.write  # type: ignore[method-assign]


class _Sink(BytesIO):
    """After a failure, XlsxWriter's own archive writes here whenever it is garbage-collected."""

    def close(self) -> None:
        pass


class _NamelessPackager(Packager):  # type: ignore[misc]
    """Writes each part straight into the archive."""

    def __init__(self, archive: ZipFile, is_huge: bool) -> None:
        super().__init__()
        self._archive, self._is_huge, self._open_part = archive, is_huge, ExitStack()

    def _create_package(self) -> list[object]:
        with self._archive, self._open_part:
            super()._create_package()
        return []

    def _filename(self, name: str) -> _Part:
        self._open_part.close()
        part = self._archive.open(name, "w", force_zip64=self._is_huge)
        return _Part(self._open_part.enter_context(TextIOWrapper(part, "utf-8", newline="")))

    def _add_vba_project(self) -> None:
        if project := self.workbook.vba_project:
            self._filename("xl/vbaProject.bin").text.buffer.write(project.getvalue())

    def _write_shared_strings_file(self) -> None:
        if self.workbook.str_table.count:
            part = _BulkStrings()
            part.string_table = self.workbook.str_table
            part._set_xml_writer(self._filename("xl/sharedStrings.xml"))
            part._assemble_xml_file()


class NamelessWorkbook(Workbook):  # type: ignore[misc]
    """It goes to `file` as its `with` block ends, unless that fails. `folder` is for scratch."""

    worksheet_class = CellSheet

    def __init__(self, file: IO[bytes], folder: Path | None = None, is_quick: bool = True) -> None:
        # XlsxWriter's own archive stays empty.
        super().__init__(_Sink())
        self._file, self._folder, self._scratch_files = file, folder, ExitStack()
        self._compression = _QUICK_COMPRESSION if is_quick else None
        self._looks: dict[tuple[object, ...], Any] = {}
        self._bulk: list[BulkSheet] = []
        self._shared_bytes = 0
        # What the Name Manager shows beside some defined names.
        self.name_comments: dict[str, str] = {}

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._scratch_files:
            try:
                if failure is None:
                    self.close()
            except FileCreateError as error:
                raise error.args[0] from None

    def look(self, style: str = "body", **changes: object) -> Any:
        """A cell format, which is made only once: `look("cell", num_format="0.000")`."""
        key = (style, *changes.items())
        if key not in self._looks:
            base = {"font_name": FONT, "font_color": INK}
            self._looks[key] = self.add_format(base | STYLES[style] | changes)
        return self._looks[key]

    def add_chart(self, options: dict[str, str]) -> Any:
        if options["type"] != "surface":
            return super().add_chart(options)
        self.charts.append(chart := Surface())
        return chart

    def add_bulk_sheet(self, name: str) -> BulkSheet:
        sheet: BulkSheet = self.add_worksheet(name, BulkSheet)
        scratch = TemporaryFile(dir=self._folder)  # noqa: SIM115 - it is closed with the workbook
        sheet.scratch = self._scratch_files.enter_context(scratch)
        self._bulk.append(sheet)
        return sheet

    def rendered(self, value: Storable, look: Any) -> str:
        """A cell's XML from just after its address, for any of the bulk sheets."""
        style = f'" s="{look._get_xf_index()}"'
        if isinstance(value, str):
            return style + self._text_xml(value)
        if isinstance(value, bool):
            return f'{style} t="b"><v>{value:d}</v></c>'
        if not isinstance(value, int | float):
            value = self._bulk[0]._convert_date_time(value)
        return f"{style}><v>{value:.16G}</v></c>"

    def _text_xml(self, text: str) -> str:
        table = self.str_table
        is_new = text not in table.string_table
        if is_new and self._shared_bytes >= MAX_SHARED_BYTES:
            inline = self._escape_data(self._escape_control_characters(text))
            return f' t="inlineStr"><is><t xml:space="preserve">{inline}</t></is></c>'
        if is_new:
            self._shared_bytes += len(text) + _BYTES_PER_ENTRY
        index = table._get_shared_string_index(text)
        # That call counted one use of the text, but `add_rows` counts them all.
        table.count -= 1
        return f"{_SHARED}<v>{index}</v></c>"

    def _xml_data_element(self, tag: str, text: str, attributes: list[tuple[str, str]]) -> None:
        if tag == "definedName" and (comment := self.name_comments.get(attributes[0][1])):
            attributes.append(("comment", comment))
        super()._xml_data_element(tag, text, attributes)

    def _get_packager(self) -> Packager:
        is_huge = any(sheet.scratch.tell() > _NEEDS_ZIP64 for sheet in self._bulk)
        archive = ZipFile(self._file, "w", ZIP_DEFLATED, compresslevel=self._compression)
        return _NamelessPackager(archive, is_huge)
