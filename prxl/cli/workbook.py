"""`prxl workbook`: write the template."""

import sys
from pathlib import Path
from typing import Any

import click

from prxl.cli import options
from prxl.workbook.template import FILE_NAMES, build
from prxl.workbook.template.sheet import Formulas


@click.command(short_help="Write the template: Rogosa's exhibits, and your own test.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The file to write. By default, prxl.xlsx or a name that says the edition.",
)
@click.option(
    "--formulas",
    type=options.choice(*FILE_NAMES),
    default="plain",
    show_default=True,
    help="plain needs only Excel 2010. addin calls the add-in. lambda needs Microsoft 365 or "
    "Excel 2024. values holds numbers only.",
)
@click.option("--test-name", metavar="TEXT", help='The test\'s name, for the brief on "My test".')
@click.option("--office", metavar="TEXT", help="The office that the brief is from.")
@click.option("--date", metavar="TEXT", help="The date on the brief, as it should read.")
@options.force
def workbook(output: Path | None, formulas: Formulas, force: bool, **heading: Any) -> None:
    """Write the workbook of Rogosa's exhibits, with sheets for your own test."""
    path = output or FILE_NAMES[formulas]
    with click.progressbar(
        length=100,
        label="Building",
        file=sys.stderr,
        hidden=not sys.stderr.isatty(),
        show_eta=False,
    ) as bar:

        def show(share: float) -> None:
            bar.update(round(100 * share) - bar.pos)

        written = build(path, formulas, force=force, progress=show, **heading)
    click.echo(f"Wrote {written}")
