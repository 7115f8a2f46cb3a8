"""The template workbook and its editions. Scripts also take the reports from here."""

from prxl.reports.change.report import change_report
from prxl.reports.equate.report import equating_report
from prxl.reports.items.report import items_report
from prxl.reports.parents.wording_file import write_wording
from prxl.reports.roster.report import report
from prxl.reports.selection.report import selection_report
from prxl.workbook.template import build

__all__ = [
    "build",
    "change_report",
    "equating_report",
    "items_report",
    "report",
    "selection_report",
    "write_wording",
]
