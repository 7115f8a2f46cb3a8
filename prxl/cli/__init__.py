"""The `prxl` command."""

import gc
import io
import signal
import sys
from collections import Counter
from pkgutil import resolve_name

import click

from prxl.core.errors import NAMING, as_flag, cause_of
from prxl.reports import JOBS

# Each command's module is loaded on demand, so that `prxl calc` does not wait for pandas.
_COMMANDS = {
    **{name: f"prxl.cli.{name}:{name}" for name in ("window", "workbook")},
    **JOBS,
    **{name: f"prxl.cli.{name}:{name}" for name in ("wording", "calc")},
    **{name: f"prxl.cli.addin:{name}" for name in ("install", "uninstall", "doctor", "addin")},
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        found = resolve_name(_COMMANDS[cmd_name])
        if isinstance(found, click.Command):
            return found
        return resolve_name("prxl.cli.reports:command_for")(found)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Refuse a repeated option that takes one value, where click would keep only the last."""
        name, command, rest = super().resolve_command(ctx, args)
        if command is None:
            return name, command, rest
        parser = command.make_parser(click.Context(command, ctx, resilient_parsing=True))
        _values, _extra, parameters = parser.parse_args(list(rest))
        for given, uses in Counter(parameters).items():
            takes_one = isinstance(given, click.Option) and not (given.multiple or given.is_flag)
            if takes_one and uses > 1:
                raise click.UsageError(f"{given.opts[-1]} is given {uses} times: give it once.")
        return name, command, rest


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="prxl", prog_name="prxl")
def prxl() -> None:
    """Percentile-rank accuracy and test equating, in Excel."""


def main() -> None:
    """Run the command line. Any failure is one line and a non-zero exit."""
    NAMING.set(as_flag)
    # Libraries and tables are many objects that last, and the collector would keep going over them.
    gc.set_threshold(50_000)
    # Stopping as Ctrl+C does clears the drafts.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Windows gives redirected output the ANSI code page, which cannot spell every name.
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # On Windows click would expand the likes of `--missing *` and `--separator ~` as paths.
        sys.exit(prxl.main(prog_name="prxl", standalone_mode=False, windows_expand_args=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("Stopped.", 130)
    except Exception as error:  # noqa: BLE001
        _fail(cause_of(error))


def _fail(message: str, status: int = 1) -> None:
    click.echo(f"prxl: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
