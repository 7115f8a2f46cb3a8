"""The answers that last made a report from a table with the same headings."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import click

from prxl.core.files import writing
from prxl.reports.jobs import COLUMN, ROWS, SHEET
from prxl.reports.pages import names_students
from prxl.tables.guesses import Answers, Uses
from prxl.tables.headings import is_occasion
from prxl.tables.table import Table
from prxl.window.form import LAYOUT, Form


def own_folder() -> Path:
    """Where prxl keeps this user's settings."""
    return Path(click.get_app_dir("prxl"))


def remember(form: Form, chosen: Answers, tables: list[Table]) -> None:
    """Store what the user chose. An answer that may not hold next time is only noted, as null.

    A column is stored by its place, since a heading may be a candidate's name.
    """

    def lasts(name: str, uses: Uses) -> bool:
        declared = form.fields[name]
        columns = uses if declared.kind is ROWS else []
        if declared.values_of and form.fields[declared.values_of].kind is COLUMN:
            columns = form.answers.get(declared.values_of, [])
        # A value of a term, a date or a student's name will not serve for the next table.
        is_passing = any(
            is_occasion(column) or any(names_students(table, column) for table in tables)
            for column, *_ in columns
        )
        return not uses or (declared.lasts and declared.kind is not SHEET and not is_passing)

    places = {heading: at for at, heading in enumerate(tables[0].header) if heading}
    stored = {
        name: [[places.get(word, word) for word in use] for use in uses]
        if lasts(name, uses)
        else None
        for name, uses in chosen.items()
        if name not in (*form.arguments, *LAYOUT)
    }
    path = _path(form, tables[0])
    # The report has been written by now, and matters more.
    with suppress(OSError, ValueError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing(path, force=True) as file:
            file.write(json.dumps(stored).encode())


def recall(form: Form, table: Table) -> tuple[Answers, list[str]]:
    """Those answers, and the options that were only noted. A damaged file means a fresh start."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(_path(form, table).read_bytes())
        answers = {
            name: [[w if isinstance(w, str) else table.header[w] for w in use] for use in uses]
            for name, uses in stored.items()
            if uses is not None and {*map(len, uses)} <= {len(form.fields[name].parts)}
        }
        return answers, [name for name in form.fields if name in stored and name not in answers]
    return {}, []


def _path(form: Form, table: Table) -> Path:
    digest = hashlib.sha256(json.dumps(table.header).encode()).hexdigest()[:16]
    return own_folder() / "answers" / f"{form.command}-{digest}.json"
