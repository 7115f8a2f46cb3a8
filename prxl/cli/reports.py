"""The commands that read users' tables. Each is made from its job's declared options."""

import sys
from dataclasses import MISSING
from typing import Any

import click

from prxl.cli.options import choice
from prxl.core.errors import Cure, as_flag
from prxl.reports.jobs import ROWS, SWITCH, Job, Option


def command_for(job: Job[..., object]) -> click.Command:
    """The command that runs a job, and prints what it gives."""

    def run(**given: Any) -> None:
        line = _ProgressLine()
        try:
            made = job(progress=line.show, **given)
        finally:
            line.clear()
        click.echo(made)

    options, types = job.options, job.options.types()
    summary = options.__doc__ or ""
    names = [name for listed in options.by_topic().values() for name in listed]
    names.sort(key=lambda name: name != "output")
    declared = {name: options.declared[name] for name in names if name != "progress"}
    files = (f"{each.form}: {each.advice}" for each in declared.values() if each.is_argument)
    return click.Command(
        options.command,
        callback=run,
        params=[_parameter(name, each, types[name]) for name, each in declared.items()],
        short_help=summary,
        help="\n\n".join([summary, *files, f"\b\n{options.examples}"]),
    )


def _parameter(name: str, declared: Option, kind: type) -> click.Parameter:
    is_required, form = declared.default is MISSING, declared.form
    if declared.is_argument:
        count = -1 if declared.is_repeated else 1
        return click.Argument([name], required=is_required, nargs=count, metavar=form)
    flags = ["-o", "--output"] if name == "output" else [as_flag(Cure(name))]
    if SWITCH in declared.kind:
        return click.Option(flags, is_flag=True, help=declared.advice)
    if not form and not declared.choices:
        form = "COLUMN=VALUE" if declared.kind is ROWS else str(declared.kind.name)
    default = {"default": declared.default} if declared.has_default else {}
    return click.Option(
        flags,
        type=choice(*declared.choices) if declared.choices else kind,
        metavar=form or None,
        nargs=len(form.split()) or 1,
        multiple=declared.is_repeated,
        required=is_required or name == "output",
        callback=_conditions if declared.kind is ROWS else None,
        show_default=True,
        help=f"{declared.advice} It may be repeated." if declared.is_repeated else declared.advice,
        **default,
    )


def _conditions(_context: object, _option: object, given: tuple[str, ...]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for text in given:
        column, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter("write COLUMN=VALUE, as in Grade=3.")
        wanted.setdefault(column, []).append(value)
    return wanted


class _ProgressLine:
    """A count of the rows read and written. A terminal shows it on one line."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._rows_between_updates = 10_000 if self._is_terminal else 50_000
        self._last = (0, False)
        self._text = ""

    def show(self, done: int, total: int | None) -> None:
        updates, is_reading = done // self._rows_between_updates, total is None
        if not updates or (updates, is_reading) == self._last:
            return
        self._last = updates, is_reading
        self.clear()
        self._text = f"Read {done:,} rows" if is_reading else f"Wrote {done:,} of {total:,} rows"
        click.echo(self._text, err=True, nl=not self._is_terminal)

    def clear(self) -> None:
        if self._is_terminal and self._text:
            click.echo(f"\r{' ' * len(self._text)}\r", err=True, nl=False)
