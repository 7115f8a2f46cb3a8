"""A report's workbook: its rows come in bulk, and its scratch files have no names.

XlsxWriter spends some microseconds on every cell, though a list has few distinct values.

XlsxWriter keeps each part of a file in a named temporary file, where students' rows would outlive
a killed run.
"""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date, time, timedelta
from io import BytesIO, StringIO
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.packager import Packager
from xlsxwriter.sharedstrings import SharedStrings
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

# Shared text waits in memory. Past this much it goes inline, which Excel reads but some
# previewers do not.
MAX_SHARED_BYTES = 25_000_000
_BYTES_PER_ENTRY = 120
_SHARED = ' t="s">'
# Names and IDs such as these need no escaping.
_PLAIN = re.compile(r"[^\W_]+(?:[ ,.'@-]+[^\W_]+)*")

Storable = str | float | bool | date | time | timedelta
# This takes half the time of the usual 6, and the file is a twelfth larger.
_COMPRESSION = 4
# Bytes, somewhat under the 2 GiB that a plain archive allows a part.
_NEEDS_ZIP64 = 2_000_000_000

_Scratch = Callable[[], Any]


class BulkStrings(SharedStrings):  # type: ignore[misc]
    """The part that holds a workbook's shared text, most of which is names and IDs."""

    def _write_si(self, text: str, *kind: object) -> None:
        if _PLAIN.fullmatch(text):
            self.fh.write(f"<si><t>{text}</t></si>")
        else:
            super()._write_si(text, *kind)


class BulkSheet(Worksheet):  # type: ignore[misc]
    """A sheet whose cells all come through `add_rows`, and wait in the file `scratch`."""

    scratch: IO[str]

    def __init__(self) -> None:
        super().__init__()
        self.rows_added = 0
        self._shared_bytes = 0
        self._openings: list[str] = []

    def rendered(self, value: Storable, look: Any) -> str:
        """A cell's XML, from just after its address."""
        style = f'" s="{look._get_xf_index()}"'
        if isinstance(value, str):
            return style + self._text_xml(value)
        if isinstance(value, bool):
            return f'{style} t="b"><v>{value:d}</v></c>'
        number = value if isinstance(value, int | float) else self._convert_date_time(value)
        return f"{style}><v>{number:.16G}</v></c>"

    def add_rows(self, rows: Iterable[Sequence[str]], heights: Iterable[int]) -> None:
        """Add rows of `rendered` cells, with "" for a blank. All are as wide as the first."""
        pieces = []
        for cells, height in zip(rows, heights, strict=True):
            if not self._openings:
                self._openings = [f'<c r="{xl_col_to_name(at)}' for at in range(len(cells))]
            self.rows_added += 1
            row, placed = str(self.rows_added), zip(self._openings, cells, strict=True)
            pieces.append(f'<row r="{row}" ht="{height}" customHeight="1">')
            pieces += [f"{opening}{row}{cell}" for opening, cell in placed if cell]
            pieces.append("</row>")
        xml = "".join(pieces)
        self.str_table.count += xml.count(_SHARED)
        self.scratch.write(xml)
        self._check_dimensions(0, 0)
        self._check_dimensions(self.rows_added - 1, len(self._openings) - 1)

    def _text_xml(self, text: str) -> str:
        table = self.str_table
        is_new = text not in table.string_table
        # XlsxWriter would take shared text that starts with <r> for its own markup.
        if text.startswith("<r>") or (is_new and self._shared_bytes >= MAX_SHARED_BYTES):
            inline = self._escape_data(self._escape_control_characters(text))
            return f' t="inlineStr"><is><t xml:space="preserve">{inline}</t></is></c>'
        if is_new:
            self._shared_bytes += len(text) + _BYTES_PER_ENTRY
        index = table._get_shared_string_index(text)
        # That call counted one use of the text, but `add_rows` counts them all.
        table.count -= 1
        return f"{_SHARED}<v>{index}</v></c>"

    def _write_sheet_data(self) -> None:
        self._xml_start_tag("sheetData")
        self.scratch.seek(0)
        shutil.copyfileobj(self.scratch, self.fh)
        self.scratch.close()
        self._xml_end_tag("sheetData")


class _SheetXml(StringIO):
    """XlsxWriter takes an open file only if it is a StringIO."""

    def __init__(self, file: Any) -> None:
        super().__init__()
        self.write = file.write  # type: ignore[method-assign]


class _Sink(BytesIO):
    """After a failure, XlsxWriter's own archive writes here whenever it is garbage-collected."""

    def close(self) -> None:
        pass


class _NamelessPackager(Packager):  # type: ignore[misc]
    def __init__(self, file: IO[bytes], scratch: _Scratch) -> None:
        super().__init__()
        self._file, self._scratch = file, scratch
        self._parts: dict[str, Any] = {}

    def _filename(self, name: str) -> StringIO:
        self._parts[name] = self._scratch()
        return _SheetXml(self._parts[name])

    def _write_shared_strings_file(self) -> None:
        if self.workbook.str_table.count:
            part = BulkStrings()
            part.string_table = self.workbook.str_table
            part._set_xml_writer(self._filename("xl/sharedStrings.xml"))
            part._assemble_xml_file()

    def _create_package(self) -> list[object]:
        super()._create_package()
        with ZipFile(self._file, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION) as archive:
            for name, part in self._parts.items():
                part.flush()
                is_huge = part.buffer.tell() > _NEEDS_ZIP64
                part.buffer.seek(0)
                with archive.open(name, "w", force_zip64=is_huge) as target:
                    shutil.copyfileobj(part.buffer, target)
        return []


class _NamelessWorkbook(Workbook):  # type: ignore[misc]
    def __init__(self, file: IO[bytes], scratch: _Scratch) -> None:
        # XlsxWriter's own archive stays empty.
        super().__init__(_Sink())
        self._file, self._scratch = file, scratch

    def add_bulk_sheet(self, name: str) -> BulkSheet:
        sheet: BulkSheet = self.add_worksheet(name, BulkSheet)
        sheet.scratch = self._scratch()
        return sheet

    def _get_packager(self) -> Packager:
        return _NamelessPackager(self._file, self._scratch)


@contextmanager
def report_workbook(file: IO[bytes], folder: Path) -> Iterator[Workbook]:
    """A workbook that goes to `file` unless the block fails, with its scratch files in `folder`."""
    with ExitStack() as stack:

        def scratch() -> IO[str]:
            return stack.enter_context(
                tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=folder)
            )

        workbook = _NamelessWorkbook(file, scratch)
        try:
            yield workbook
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
