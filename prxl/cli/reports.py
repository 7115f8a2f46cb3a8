"""The commands that read users' tables. Each is made from its job's declared options."""

import sys
from dataclasses import MISSING
from typing import Any

import click

from prxl.cli.options import choice
from prxl.core.errors import Cure, as_flag
from prxl.reports.jobs import ROWS, SWITCH, Job, Option

_FORMS = {ROWS: "COLUMN=VALUE"}
_ROWS_BETWEEN_UPDATES = {"terminal": 10_000, "log": 50_000}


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
    flags = ["-o"] * (name == "output") + [as_flag(Cure(name))]
    if SWITCH in declared.kind:
        return click.Option(flags, is_flag=True, help=declared.advice)
    usual = {"default": declared.default} if declared.has_default else {}
    return click.Option(
        flags,
        type=choice(*declared.choices) if declared.choices else kind,
        metavar=form
        or (None if declared.choices else _FORMS.get(declared.kind, declared.kind.name)),
        nargs=len(form.split()) or 1,
        multiple=declared.is_repeated,
        required=is_required or name == "output",
        callback=_conditions if declared.kind is ROWS else None,
        show_default=True,
        help=declared.advice + " It may be repeated." * declared.is_repeated,
        **usual,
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
        self._step = _ROWS_BETWEEN_UPDATES["terminal" if self._is_terminal else "log"]
        self._last = (0, False)
        self._text = ""

    def show(self, done: int, total: int | None) -> None:
        stage = (done // self._step, total is None)
        if done < self._step or stage == self._last:
            return
        self._last = stage
        self.clear()
        self._text = f"Read {done:,} rows" if total is None else f"Wrote {done:,} of {total:,} rows"
        click.echo(self._text, err=True, nl=not self._is_terminal)

    def clear(self) -> None:
        if self._is_terminal and self._text:
            click.echo(f"\r{' ' * len(self._text)}\r", err=True, nl=False)
