"""The file readers, with their options as keywords."""

import zipfile

from prxl.tables import file_columns, sources
from prxl.tables.reading import Reading


def read_columns(source, names, *, skip_summaries=False, **options):
    reading = Reading.of(**options)
    return file_columns.read_columns(source, names, reading, skip_summaries=skip_summaries)


def read_table(source, names, **options):
    return sources.read_table(source, Reading.of(**options), {"figures": names}).chosen()


def rows_of(source, *names, **options):
    return read_table(source, names, **options).cells.to_numpy().tolist()


def append_rows(path, out, xml):
    """Copy a workbook, with the XML of more rows at the end of its sheet."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", xml + b"</sheetData>"))
    return out
