"""`items_report`: from a file of answer sheets to a test's technical report."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from prxl.core.domains import Domain
from prxl.core.errors import OutOfRangeError, UnreadableError, concerning, option
from prxl.core.prose import first_few
from prxl.core.typed import parse
from prxl.decisions.classification import rising_cuts
from prxl.equating.scale_table import ScaleTable
from prxl.output.document import Document, LongList, Page
from prxl.reliability.dif import ItemDif, item_dif
from prxl.reliability.item_scores import ItemScores
from prxl.reports import scale_options
from prxl.reports.items.candidates import candidates, candidates_letters, sentences
from prxl.reports.items.findings import ItemFindings
from prxl.reports.items.irt_findings import IrtFindings
from prxl.reports.items.irt_pages import bank_rows
from prxl.reports.items.options import ItemsOptions
from prxl.reports.items.pages import headline, item_pages, method_notes, paragraphs
from prxl.reports.jobs import job
from prxl.reports.options import for_each_item, level_option, plain_number, points_option
from prxl.reports.pages import method_page, naming_no_one, origin, refuse_students_as_groups
from prxl.reports.parents.audiences import Languages
from prxl.reports.result import ListedResult, Part, labels_at
from prxl.tables.accounts import account_lines
from prxl.tables.cells import held_in, value_key
from prxl.tables.item_columns import find_named
from prxl.tables.item_files import ItemFile, ItemRequest, read_item_file
from prxl.tables.reading import Values, several, several_names
from prxl.tables.scale_files import carried_standard
from prxl.tables.table import short_name


class ItemsReport(ListedResult[ItemsOptions]):
    """The `findings` on a test, and its candidates as `students`, with those who were left out."""

    def __init__(self, asked: ItemsOptions, findings: ItemFindings, languages: Languages) -> None:
        super().__init__(asked)
        self.findings, table = findings, findings.file.table
        self.listed, self._sentences = candidates(findings), sentences(findings, languages)
        self._remarks = list(languages.remarks())
        self.labels, self.accounts = labels_at(table), [findings.file.account]
        self._where = naming_no_one(asked.where, table)

    def document(self, part: Part = ()) -> Document:
        beside = {"bank": rows} if (rows := bank_rows(self.findings)) else {}
        return Document(
            self._sheets(beside.values()), self.listed, beside, self._sheets(is_board=True)
        )

    def _sheets(
        self, lists: Iterable[LongList] = (), *, is_board: bool = False
    ) -> Iterator[Page | LongList]:
        asked, where = self.asked, self._where
        source = origin(short_name(asked.source), where)
        yield from item_pages(self.findings, source, asked.fewest, is_board=is_board)
        notes = method_notes(self.findings, asked.method, asked.blanks or "zero")
        command = asked.but(where=where).as_command()
        # The columns that are not items may be headed by anything, even names.
        private = [(label, notes.pop(label)) for label in ("Items", "Candidates")]
        private += [("Languages", each) for each in self._remarks]
        yield from (*lists, self.listed, candidates_letters(self.findings, self._sentences))
        yield method_page(notes.items(), self.accounts, command, private=private)

    def lines(self) -> Iterator[str]:
        found = self.findings
        yield from (*self.wrote(), headline(found), *paragraphs(found).values(), *self._remarks)
        yield from account_lines(self.accounts)
        if blanks := found.reliability.blanks:
            yield f"Blank responses: {blanks:,}."
        if others := found.file.other_columns:
            yield f"Not taken as items: {', '.join(others)}."


@job(ItemsOptions)
def items_report(asked: ItemsOptions) -> ItemsReport:
    """Make a test's technical report. As CSV, it has the candidates' rows, and any for a bank.

    `key` may also be a dictionary by item. `key`, `max_points` and `strata` may be lists.
    """
    asked.check()
    level, languages = level_option(asked.level), Languages(asked)
    scales = scale_options.scale_of(asked)
    # A column of home languages is no item, even beside letters that are.
    spoken = several_names(asked.language)
    ignored = [*asked.reading.ignored, *spoken]
    reading = replace(asked.reading, ignored=ignored, may_lack=frozenset(spoken))
    request = ItemRequest(
        items=several_names(asked.items),
        unscored=several_names(asked.unscored),
        ids=several_names(asked.id),
        key=asked.key,
        trusts_key=asked.trust_key,
        max_points=points_option(asked.max_points),
        blanks=asked.blanks,
        attempt=asked.attempt,
        across=asked.across,
        long=asked.long or (),
        groups=several_names(asked.dif),
        domain=asked.domain,
        has_strata=bool(for_each_item(asked.strata)),
    )
    file = read_item_file(asked.source, reading, request)
    if asked.domain and not file.domains:
        raise UnreadableError(
            f"{option('domain')} names a column of a table: give {option('key')} one."
        )
    items = file.items
    # Full marks are in doubt if an item's top score may not show what it is worth.
    knows_full_marks = bool(items.used.all() and (file.has_points or items.max_points.max() == 1))
    if scales:
        _refuse_another_form(scales, items, knows_full_marks=knows_full_marks)
        scale_options.require_own_students(asked, scales, "these", items.totals)
    with concerning("cut"):
        cuts = _cuts(asked.cut, items, scales, knows_full_marks=knows_full_marks)
    irt = IrtFindings.of(asked, file) if asked.model or asked.bank is not None else None
    if irt and irt.carried:
        cuts = [irt.carried.mark]
        if scales and scales.standard and scales.standard.mark != irt.carried.mark:
            raise UnreadableError(
                f"The bank gives a pass mark of {irt.carried.mark}, but the scale table carries "
                f"one of {scales.standard.mark:g}: leave out one, or to use just the table's scale "
                f"scores, add {option('scale_columns')}."
            )
    if standard := carried_standard(scales, cuts):
        cuts = [
            standard.mark if standard.is_meant_by(cut) else cut for cut in cuts or [standard.mark]
        ]
    strata, dif = for_each_item(asked.strata) or None, dict(_dif(file, asked.dif or {}))
    found = ItemFindings(file, cuts, asked.method, strata, level, scales, dif, irt)
    return ItemsReport(asked, found, languages)


def _refuse_another_form(scales: ScaleTable, items: ItemScores, *, knows_full_marks: bool) -> None:
    """A table ends at full marks, or if it was equated from the totals alone, at the highest."""
    (low, high), totals = scales.raws[[0, -1]], items.totals
    least = items.points if scales.errors is None else totals.max()
    is_whole = high >= least and not (knows_full_marks and high > items.points)
    if low > totals.min() or not is_whole:
        raise OutOfRangeError(
            f"{option('scale_table')} runs from {low:g} to {high:g}, but this test is out of "
            f"{items.points:g}: give this form's whole table, or leave any items that it does not "
            f"count out of the total, with {option('unscored')}."
        )


def _dif(file: ItemFile, wanted: Mapping[str, Values]) -> Iterator[tuple[str, ItemDif]]:
    """Each group that is named, against those in its column who are in none of them."""
    table = file.table
    for name, values in wanted.items():
        at, focal = find_named(table, str(name)), [value_key(each) for each in several(values)]
        refuse_students_as_groups(table.take(file.items.kept), dif=[str(name)])
        held = held_in(table.column(at)[file.items.kept])
        if not held.keys() >= {*focal}:
            raise UnreadableError(
                f"{table.title(at)} has {first_few(sorted(held.values())) or 'no groups'}: give "
                f"{option('dif')} one of its groups."
            )
        (keys,) = table.keys([at])
        rest = {key: group for key, group in held.items() if not table.reading.is_missing(group)}
        rest = {key: group for key, group in rest.items() if key not in focal}
        # A flag's column has one value, and is blank for everyone else.
        if len(held) == 1 and "" in keys[file.items.kept]:
            rest = {"": "the others"}
        if not rest:
            raise UnreadableError(
                f"{option('dif')} names every group of {table.title(at)}: leave another to compare "
                "them with."
            )
        others = next(iter(rest.values())) if len(rest) == 1 else "the others"
        for key in focal:
            groups = np.select([keys == key, np.isin(keys, list(rest))], ["focal", "rest"], "")
            who = f"{table.header[at]} {held[key]} against {others}"
            yield who, item_dif(file.items, groups, "focal")


def _cuts(
    given: Values, items: ItemScores, scales: ScaleTable | None, *, knows_full_marks: bool
) -> list[float]:
    """The cuts as totals."""
    cuts = []
    for entry in several(given):
        typed = parse(entry) if isinstance(entry, str) else None
        if typed and typed.unit == "%" and not typed.bound:
            if not knows_full_marks:
                raise UnreadableError(
                    f"{option('cut')} is {entry}, but full marks may be more than the "
                    f"{items.points:g} that the answers show: give the cut as a total."
                )
            cuts.append(round(typed.share() * items.points, 9))
        elif 0 < (cut := plain_number("cut", entry)) < min(items.step, 1):
            raise OutOfRangeError(
                f"{option('cut')} is {cut:g}, but must be a total: for a share of full marks, "
                f"write {100 * cut:g}%."
            )
        elif scales and items.points < cut <= scales.scales[-1]:
            raise OutOfRangeError(
                f"{option('cut')} is {cut:g}, but must be a total, and not a scale score: the "
                f"table first reaches that at {scales.raws[scales.scales >= cut][0]:g}."
            )
        else:
            cuts.append(cut)
    return rising_cuts(cuts, Domain(0, items.points, includes_high=True)).tolist() if cuts else []
