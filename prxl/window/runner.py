"""The slow work behind a form: reading its tables, running its job, and saving the report."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from prxl.core.errors import InputError, UnreadableError, option
from prxl.core.prose import and_list
from prxl.output.rendering import path_beside
from prxl.reports.jobs import FILE, ROWS, SWITCH, sources_in
from prxl.reports.options import plain_number
from prxl.reports.result import Result
from prxl.tables.guesses import Answers, Uses
from prxl.tables.header import likeliest_header
from prxl.tables.in_memory import OpenSheet
from prxl.tables.joins import joined
from prxl.tables.reading import Join, Progress, Reading
from prxl.tables.sources import read_roster, read_table, sheets_in
from prxl.tables.table import Table
from prxl.window import memory
from prxl.window.excel import OpenSheets
from prxl.window.form import BLANK, LAYOUT, Form, Look

NO_COMMAND = "No command reads these open cells. Save each table as a file of its own to get one."


class Runner:
    """For the worker's thread. It changes no field, and does nothing twice."""

    def __init__(self, form: Form, excel: OpenSheets | None = None) -> None:
        self._form, self._excel = form, excel
        self._types = form.job.options.types()
        self._kept: dict[tuple[str, ...], tuple[object, Any]] = {}
        self._read: dict[str, OpenSheet] = {}

    def list_open(self) -> None:
        """Note what Excel has open."""
        if self._excel:
            self._form.open_tables, self._form.open_books = self._excel.names(), self._excel.files()

    def glance(self, typed: Answers, _progress: Progress) -> Look:
        """Only the answers that a sample of a long open sheet suggests. Reading it all is slow."""
        self.list_open()
        word = _first_word(typed, self._form.main)
        if self._excel and word in self._form.open_tables and (sample := self._excel.sample(word)):
            return self._suggested(read_table(sample, Reading(), find=likeliest_header), typed)
        return Look()

    def look(self, typed: Answers, progress: Progress, *, afresh: bool = False) -> Look:
        """Read the job's tables. An open sheet is read again only `afresh`."""
        form, error = self._form, None
        tables: list[Table] = []
        sheets: dict[str, list[str]] = {}
        try:
            if afresh or not form.open_tables:
                self._read.clear()
                self.list_open()
            with form.naming():
                for name in (name for name, each in form.fields.items() if FILE in each.kind):
                    tables += self._tables(name, typed, sheets, progress)
                if tables and typed.get("join"):
                    tables = self._joined(tables, typed)
        except InputError as refusal:
            error = refusal
        look = self._suggested(tables[0], typed) if tables else Look()
        return replace(look, tables=tables, sheets=sheets, error=error)

    def run(self, answers: Answers, progress: Progress) -> Result[Any]:
        """The job's result."""
        with self._form.naming():
            if self._form.main not in answers:
                raise UnreadableError(f"Choose a table for {option(self._form.main)}.")
            given = {name: self._value(name, answers[name]) for name in answers if name != "board"}
            given |= self._sheet_names(given)
            key = given, [_stamp(word) for uses in answers.values() for word, *_ in uses]
            return self._keep(("result",), key, partial(self._form.job, **given, progress=progress))

    def save(self, made: Result[Any], path: Path, force: bool, progress: Progress) -> None:
        """Write the report, and remember the answers that gave it."""
        chosen, tables = self._form.look.recalled | self._form.typed, self._form.look.tables
        board = path_beside(path, "board").with_suffix(".xlsx")
        wanted = board if "board" in self._form.answers else None
        for file in filter(Path.exists, filter(None, (path, wanted))):
            if any(book.exists() and book.samefile(file) for book in self._form.open_books):
                raise InputError(f"{file} is open in Excel: close it, or choose another name.")
        with self._form.naming():
            made.write(path, board=wanted, force=force, progress=progress)
        if tables:
            memory.remember(self._form, chosen, tables)

    def command_of(self, made: Result[Any]) -> str:
        """The command that asks the same, if it can name each of the open sheets."""
        sheets = [each for each in made.asked.tables if isinstance(each, OpenSheet)]
        are_named = len(self._sheet_names(made.asked.given)) == len(sheets)
        return made.asked.as_command() if are_named else NO_COMMAND

    def _suggested(self, table: Table, typed: Answers) -> Look:
        form = self._form
        recalled, to_renew = ({}, []) if form.is_afresh else memory.recall(form, table)
        suggested = dict(recalled)
        for name, each in form.fields.items():
            if each.guess and name not in suggested:
                uses = each.guess(table, suggested | typed)
                suggested[name] = [use + [""] * (len(each.parts) - len(use)) for use in uses]
        return Look(suggested=suggested, recalled=recalled, to_renew=to_renew)

    def _keep(self, slot: tuple[str, ...], key: object, work: Callable[[], Any]) -> Any:
        """Do some work, unless its `slot` still holds the result for the same `key`."""
        if slot not in self._kept or self._kept[slot][0] != key:
            self._kept[slot] = key, work()
        return self._kept[slot][1]

    def _source(self, word: str) -> str | OpenSheet:
        if self._excel and word in self._form.open_tables:
            if word not in self._read:
                self._read[word] = self._excel.read(word)
            return self._read[word]
        # Windows' "Copy as path" adds quotation marks.
        return word.strip('"')

    def _tables(
        self, name: str, typed: Answers, sheets: dict[str, list[str]], progress: Progress
    ) -> Iterator[Table]:
        """Those of an option, if they are the job's own. Any workbook's sheets are noted."""
        sheet_option = self._sheet_option(name)
        for word, *_ in typed.get(name, []):
            source = self._source(word)
            stamp = source, _stamp(word)
            sheets[sheet_option] = self._keep(("sheets", word), stamp, partial(sheets_in, source))
            if name in self._form.arguments:
                asked = typed | {"sheet": typed.get(sheet_option) or typed.get("sheet", [])}
                layout = {key: self._value(key, asked[key]) for key in LAYOUT if asked.get(key)}
                reading = Reading.of(**layout, progress=progress)
                read = partial(read_table, source, reading, find=likeliest_header)
                yield self._keep(("table", name, word), (stamp, layout), read)

    def _joined(self, tables: list[Table], typed: Answers) -> list[Table]:
        """With the roster's columns. Any hidden rows are left for the job to ask about."""
        word, sheet = _first_word(typed, "join"), _first_word(typed, "join_sheet")
        ids = [tuple(each.split("=")) for each, *_ in typed.get("id", [])]
        join = Join(self._source(word), sheet or None, ids)
        reading = replace(tables[0].reading, hidden_rows="use")

        def read() -> list[Table]:
            roster = read_roster(join, reading)
            return [joined(table, roster, ids) for table in tables]

        return list(self._keep(("joined",), (tables, join, _stamp(word)), read))

    def _sheet_option(self, name: str) -> str:
        """Such as norms_sheet_2 for norms_2, and y_sheet for y_source."""
        if name == self._form.main:
            return "sheet"
        stem = re.sub("_(source|table|2)$", "", name)
        return f"{stem}_sheet_2" if name.endswith("_2") else f"{stem}_sheet"

    def _sheet_names(self, given: dict[str, Any]) -> dict[str, str]:
        """For the command's sake, the option that names each open sheet, where there is one."""
        form, names = self._form, {}
        for name, value in given.items():
            source, *others = sources_in(value)
            if isinstance(source, OpenSheet) and source.book and not others:
                names[self._sheet_option(name)] = source.name
        # That sheet would be sought in any of the job's own tables that is a file.
        if any(isinstance(given.get(name), str) for name in form.arguments):
            names.pop("sheet", None)
        return {name: sheet for name, sheet in names.items() if name in form.fields}

    def _value(self, name: str, uses: Uses) -> Any:
        """A field's words as the job's Python call takes them."""
        declared, kind = self._form.fields[name], self._types[name]
        if not all(map(all, uses)):
            parts = and_list(list(dict.fromkeys(part.lower() for part in declared.parts)))
            raise UnreadableError(f"Fill in the {parts} in each line of {option(name)}.")
        if declared.kind is SWITCH:
            return True
        if declared.kind is ROWS:
            wanted: dict[str, list[str]] = {}
            for column, value in uses:
                wanted.setdefault(column, []).append("" if value == BLANK else value)
            return wanted

        def read(word: str) -> Any:
            if kind is str:
                return self._source(word) if FILE in declared.kind else word
            number = plain_number(name, word)
            return int(number) if kind is int and number.is_integer() else number

        values = [list(map(read, use)) if len(use) > 1 else read(use[0]) for use in uses]
        return values if declared.is_repeated else values[0]


def _first_word(answers: Answers, name: str) -> str:
    return answers[name][0][0] if answers.get(name) else ""


def _stamp(word: str) -> object:
    """What changes when a file is saved, if the word names one."""
    with suppress(OSError, ValueError):
        return Path(word.strip('"')).stat().st_mtime_ns
    return None
