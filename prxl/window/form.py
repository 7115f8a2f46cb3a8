"""A job's form: its fields, what they offer and hold, and the words that go beside them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from prxl.core.errors import NAMING, Cure, InputError, cause_of, worded
from prxl.core.prose import and_list
from prxl.reports import JOBS
from prxl.reports.jobs import COLUMN, FILE, ROWS, RUN, SHEET, SWITCH, Option
from prxl.reports.result import Result
from prxl.tables.accounts import account_lines
from prxl.tables.cells import as_text, held_in, name_key
from prxl.tables.guesses import Answers, Uses
from prxl.tables.header import ColumnError
from prxl.tables.headings import is_stage
from prxl.tables.student_ids import id_columns, name_columns
from prxl.tables.table import Table
from prxl.tables.terms import in_order

TICKED: Uses = [["yes"]]
BLANK = "(blank)"
# With the job's own table, these say which cells are read.
LAYOUT = "sheet", "encoding", "separator", "header_row", "unheaded"
_VALUES_OFFERED = 200
ROWS_SHOWN, _COLUMNS_SHOWN, _COLUMNS_IN_VIEW, _LETTERS_SHOWN = 3, 200, 12, 40
_BOARD_HELP = "Also save, beside the report, a workbook of only the pages that name nobody."


class Fault(NamedTuple):
    """What is wrong, and the fields that could cure it, from the likeliest."""

    fields: list[str]
    message: str


@dataclass(frozen=True)
class Look:
    """The job's own `tables`, as far as they could be read, and the answers that they suggest.

    sheets: The names that each option of a sheet may take.
    recalled: Those of the `suggested` answers that are last time's.
    to_renew: The options that had an answer last time, which may no longer hold.
    """

    tables: list[Table] = field(default_factory=list)
    sheets: dict[str, list[str]] = field(default_factory=dict)
    suggested: Answers = field(default_factory=dict)
    recalled: Answers = field(default_factory=dict)
    to_renew: list[str] = field(default_factory=list)
    error: Exception | None = None


class Form:
    """What the user has `typed` always stands. The latest `look` fills in the other fields.

    The `basic` fields are always in view, and `topics` has the rest. `open_tables` and `open_books`
    are Excel's.
    """

    def __init__(self, command: str) -> None:
        self.command, self.job = command, resolve_name(JOBS[command])
        declared = self.job.options.declared
        self.arguments = [name for name, each in declared.items() if each.is_argument]
        self.main = self.arguments[0]
        self.topics = {
            topic: [name for name in names if RUN not in declared[name].kind]
            for topic, names in self.job.options.by_topic().items()
        }
        self.basic = self.topics.pop("")
        board = replace(declared["board"], kind=SWITCH, form="", help=_BOARD_HELP)
        self.fields: dict[str, Option] = {
            name: board if name == "board" else declared[name]
            for name in chain(self.basic, ["board"], *self.topics.values())
        }
        self.typed: Answers = {}
        self.look, self.is_afresh = Look(), False
        self.open_tables: list[str] = []
        self.open_books: list[Path] = []

    @property
    def answers(self) -> Answers:
        """The fields that hold something."""
        return {name: uses for name, uses in (self.look.suggested | self.typed).items() if uses}

    @property
    def in_view(self) -> set[str]:
        """The fields that show even if their topic is not ticked."""
        shown = {*self.basic, "board", *self.answers, *self.typed, *self.look.to_renew}
        return shown | {"join"} if any(map(_is_bare, self.look.tables)) else shown

    @property
    def next_to_fill(self) -> str | None:
        """Where the user should start, unless last time's answers are all there."""
        if self.look.recalled or self.look.to_renew:
            return next(iter(self.look.to_renew), None)
        basic = self.basic[len(self.arguments) :]
        complete = {name for name, uses in self.answers.items() if all(map(all, uses))}
        return next((name for name in basic if name not in complete), basic[0])

    def see(self, look: Look) -> bool:
        """Take a new look, and say if it changed a field. One that found no table changes none."""
        before = self.answers
        self.look = look if look.tables else replace(look, suggested=self.look.suggested)
        return self.answers != before

    def follow(self, other: "Form") -> None:
        """Turn to the table that another job's form is on."""
        if first := other.typed.get(other.main):
            self.typed[self.main] = [first[0], *self.typed.get(self.main, [])[1:]]
            self.typed = {name: uses for name, uses in self.typed.items() if name not in LAYOUT}
            self.typed |= {name: other.typed[name] for name in LAYOUT if name in other.typed}

    def start_afresh(self) -> None:
        """Keep only the tables, and pass over last time's answers."""
        kept = *self.arguments, *LAYOUT
        self.typed = {name: uses for name, uses in self.typed.items() if name in kept}
        self.is_afresh = True

    def has_offers(self, name: str, at: int) -> bool:
        """Whether one part of a field has a drop-down list."""
        declared = self.fields[name]
        if len(declared.parts) > 1:
            return declared.parts[at].endswith(("COLUMN", "VALUE", "TEST"))
        return bool(declared.kind & (COLUMN | FILE | SHEET) or declared.values_of or declared.words)

    def offers(self, name: str, use: list[str], at: int) -> list[str]:
        """The drop-down list of one part of a field's `use`."""
        declared, part = self.fields[name], self.fields[name].parts[at]
        if part == "VALUE":
            return self._values(use[0], BLANK)
        if declared.values_of and part in ("", "TEST"):
            named = [word for word, *_ in self.answers.get(declared.values_of, [])]
            if self.fields[declared.values_of].kind is not COLUMN:
                # These are tests, and each goes by the NAME of any NAME=OTHER.
                return [word.partition("=")[0] for word in named]
            if named:
                return self._values(named[0])
        takes_columns = COLUMN in declared.kind or part.endswith(("COLUMN", "TEST"))
        headings = (each for table in self.look.tables for each in table.header if each)
        columns = dict.fromkeys(headings if takes_columns else ())
        sheets = self.open_tables if FILE in declared.kind else self.look.sheets.get(name, ())
        return [*declared.words, *columns, *sheets]

    def _values(self, column: str, blank: str = "") -> list[str]:
        held: dict[str, str] = {}
        for table in self.look.tables:
            if column in table.header:
                held |= held_in(table.column(table.header.index(column)), blank)
        keys = sorted(held, key=lambda key: in_order((key,)))
        return [held[key] for key in keys[:_VALUES_OFFERED]]

    def place_to_save(self) -> tuple[str, str]:
        """The folder of the job's table, if it has one on this computer, and a report's name."""
        word = self.answers[self.main][0][0].strip('"')
        books = (book for book in self.open_books if word.startswith(f"{book.name}, "))
        file = next(books, Path(word))
        return str(file.parent) if file.is_absolute() else "", f"{file.stem} {self.command}.xlsx"

    def advice(self, name: str) -> str:
        """A field's help."""
        with self.naming():
            return self.fields[name].advice

    def told(self, made: Result[Any] | None) -> list[str]:
        """What was remembered, what became of the rows, and all else that a command would print."""
        recalled = [name for name in self.look.recalled if name in self.answers.keys() - self.typed]
        to_renew = [name for name in self.look.to_renew if name not in self.answers]
        lines = [
            f"{start}: {and_list([self.fields[name].label for name in names])}."
            for start, names in (("As last time", recalled), ("Not kept from last time", to_renew))
            if names
        ]
        if made is None:
            lines += [f"Rows read: {len(table):,}." for table in self.look.tables[:1]]
            return [*lines, "Those that will be left out show here once the fields are complete."]
        with self.naming():
            return list(dict.fromkeys([*lines, *account_lines(made.accounts), *made.lines()]))

    def first_rows(self, made: Result[Any] | None) -> list[list[str]]:
        """The columns' roles, their headings and some rows. A wide table starts with those used."""
        if not self.look.tables:
            return [[]]
        table = self.look.tables[0]
        known = self._roles(table, made)
        roles = [known.get(name_key(heading), "") for heading in table.header]
        is_wide = len(roles) > _COLUMNS_IN_VIEW
        shown = sorted(range(len(roles)), key=lambda at: is_wide and not roles[at])[:_COLUMNS_SHOWN]
        # Each is a row's number and its cells.
        rows: list[Any] = [("Row", roles), (table.header_row[0], table.header)]
        rows += map(table.row, range(len(table))[:ROWS_SHOWN])
        return [
            [as_text(cell)[:_LETTERS_SHOWN] for cell in (number, *(cells[at] for at in shown))]
            for number, cells in rows
        ]

    def _roles(self, table: Table, made: Result[Any] | None) -> dict[str, str]:
        """The labels of the fields that use each column, by the column's `name_key`."""
        answers, fields = self.answers, self.fields
        # The job finds some columns without being told.
        found = {} if "id" in answers else {table.header[at]: "id" for at in id_columns(table)}
        found |= made.accounts[0].roles if made else {}
        labels = {name_key(key): [fields[use].label] for key, use in found.items() if use in fields}
        asked: dict[str, list[str]] = {}
        for name in (name for name in answers if fields[name].kind & (COLUMN | ROWS)):
            for column in {use[0].partition("=")[0] for use in answers[name]}:
                asked.setdefault(name_key(column), []).append(fields[name].label)
        return {key: ", ".join(listed) for key, listed in (labels | asked).items()}

    def fault(self, error: Exception) -> Fault:
        """An error in the fields' own words, and the fields that it is about."""
        # A table that could not be read is why its fields are empty.
        error = self.look.error or error
        message, answers = self.sentence(error), self.answers
        if not isinstance(error, InputError):
            return Fault([self.main], message)
        # In "Scores needs SEM", the cure is the field that is still empty.
        cures = sorted(error.cures, key=lambda cure: cure.value is None and cure.keyword in answers)
        advised, quoted = [cure.keyword for cure in cures], self._quoted_in(message)
        # For a missing column, the likely cure is to choose another.
        likely = [
            *(quoted if isinstance(error, ColumnError) else []),
            *advised,
            error.about,
            *quoted,
        ]
        return Fault([name for name in likely if name in self.fields] or [self.main], message)

    def _quoted_in(self, message: str) -> list[str]:
        """The fields whose answers a message repeats, in its order. Only a file has no quotes."""
        places = []
        for name in self.answers.keys() - {self.main}:
            for word, *_ in self.answers[name]:
                if (text := word if Path(word).suffix else repr(word)) in message:
                    places.append((message.index(text), name))
        return [name for _, name in sorted(places)]

    def sentence(self, error: Exception) -> str:
        """An error in the fields' own words."""
        if isinstance(error, InputError):
            return worded(error.marked, self._as_label)
        return cause_of(error)

    @contextmanager
    def naming(self) -> Iterator[None]:
        """Have every message name an option by its label."""
        token = NAMING.set(self._as_label)
        try:
            yield
        finally:
            NAMING.reset(token)

    def _as_label(self, cure: Cure) -> str:
        declared, value = self.job.options.declared.get(cure.keyword), cure.value
        label = declared.label if declared else cure.keyword.replace("_", " ")
        if isinstance(value, dict):
            value = " is ".join(*value.items())
        if isinstance(value, list):
            value = "; ".join(", ".join(map(str, use)) for use in value)
        return f"“{label}”" if value is None or value is True else f"“{label}: {value}”"


def _is_bare(table: Table) -> bool:
    """Whether its students have IDs, and lack the names or grades that a roster could give."""
    return bool(id_columns(table)) and not (
        name_columns(table) and any(map(is_stage, table.header))
    )
