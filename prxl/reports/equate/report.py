"""`equating_report`: from two forms' scores to the table that converts one to the other."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from prxl.output.document import Document, LongList, Page
from prxl.reports.equate.findings import Findings, of_anchor, of_groups
from prxl.reports.equate.options import EquatingOptions
from prxl.reports.equate.pages import equating_pages
from prxl.reports.jobs import job
from prxl.reports.lists import figures
from prxl.reports.options import plain_number
from prxl.reports.pages import method_page, too_few
from prxl.reports.result import Part, Result
from prxl.reports.scale_options import scale_of
from prxl.tables.accounts import account_lines
from prxl.tables.reading import several
from prxl.tables.scale_files import COMMON, carried_standard


class EquatingReport(Result[EquatingOptions]):
    """The conversion `table`, as a DataFrame, and the `equating`, which converts further scores.

    students: The counts on X and on Y, of those used and left out.
    finding, paragraphs: The answer, after any warning, and the rest of the text, by heading.
    carried: The answer's figures: the pass mark, or without one Y's mean, carried to X.
    methods, interval: With an anchor, `carried` by every method, and where the true match may be.
    common_items: The columns of the check for drift, if item files were given.
    """

    def __init__(self, asked: EquatingOptions, found: Findings) -> None:
        super().__init__(asked)
        self._found, self.finding, self.paragraphs = found, found.finding, found.paragraphs
        self.table, self.equating = pd.DataFrame(found.table), found.equating
        self.students, self.carried, self.methods = found.students, found.carried, found.methods
        self.accounts = found.accounts
        self.interval, self.common_items = found.interval, found.common_items

    def document(self, part: Part = ()) -> Document:
        columns = [
            figures(name, each if name == COMMON else 1.0 * each, 0, "General")
            for name, each in self._found.table.items()
        ]
        main = LongList("Conversion", columns)
        return Document(self._sheets(), main, board_sheets=self._sheets(is_board=True))

    def _sheets(self, *, is_board: bool = False) -> Iterator[Page]:
        asked, forms = self.asked, (self.equating.x, self.equating.y)
        made = equating_pages(self._found, is_board=is_board)
        is_enough = all(form.observed.total >= asked.fewest for form in forms)
        *pages, chart_data = (replace(page, is_for_board=is_enough) for page in made)
        # Every other page has the forms' scores, or figures that would tell of a few students'.
        about = [] if is_enough else [("Too few", too_few(asked.fewest))]
        method = method_page(about, self.accounts, asked.as_command())
        yield from (*pages, replace(method, is_for_board=not is_enough), chart_data)

    def lines(self) -> Iterator[str]:
        yield from (self.finding, *self.wrote())
        for who, (x, y) in self.students.items():
            # Where a row is one student, the accounts say the same.
            if [x, y] != [each.counts.get(who, 0) for each in self.accounts]:
                yield f"{who}: {x:,.15g} on X, {y:,.15g} on Y."
        yield from account_lines(self.accounts)
        yield from (f"{heading}: {text}" for heading, text in self.paragraphs.items())


@job(EquatingOptions)
def equating_report(asked: EquatingOptions) -> EquatingReport:
    """Find the score on form Y that is equivalent to each score on form X.

    As CSV, the report has only its table.
    """
    asked.check()
    scales = scale_of(asked)
    standard = carried_standard(scales, [plain_number("cut", cut) for cut in several(asked.cut)])
    settled = asked.but(cut=standard.match) if standard else asked
    findings_of = of_anchor if asked.anchor else of_groups
    return EquatingReport(asked, findings_of(settled, scales))
