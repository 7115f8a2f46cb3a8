"""The one renderer of a Document, as a workbook or as CSV."""

from collections.abc import Callable
from pathlib import Path

from prxl.core.files import Drafts
from prxl.output.csv_writer import write_csv
from prxl.output.document import Document, LongList, Page
from prxl.output.list_sheet import ListWriter
from prxl.output.nameless_workbook import NamelessWorkbook
from prxl.output.page_sheet import write_page


def is_csv(path: Path) -> bool:
    """Whether a report's file is CSV, and not a workbook."""
    return path.suffix.lower() == ".csv"


def path_beside(path: Path, ending: str) -> Path:
    """Where a list goes that would be a second sheet."""
    return path.with_stem(f"{path.stem}+{ending}")


def render(
    document: Document, path: Path, drafts: Drafts, tell: Callable[[int], None] = lambda rows: None
) -> None:
    """Draft a document's files. `tell` is given the rows of its main list, as they are written."""

    def tell_of(listed: LongList) -> Callable[[int], None]:
        return tell if listed is document.main else lambda rows: None

    if is_csv(path):
        beside = {path_beside(path, ending): each for ending, each in document.beside.items()}
        for target, listed in {path: document.main, **beside}.items():
            with drafts.file(drafts.check(target)) as file:
                write_csv(file, listed, tell_of(listed))
        return
    with drafts.file(drafts.check(path)) as file, NamelessWorkbook(file, drafts.folder) as book:
        lists = ListWriter(book)
        for sheet in document.sheets:
            if isinstance(sheet, Page):
                write_page(book, sheet)
            else:
                lists.write(sheet, tell_of(sheet))
