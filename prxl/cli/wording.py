"""`prxl wording`."""

import click

from prxl.cli import options
from prxl.reports.parents.wording_file import write_wording


@click.command(short_help="Write the sentences for parents, to reword or translate.")
@click.option("-o", "--output", required=True, metavar="FILE", help="The .xlsx or .csv to write.")
@options.force
def wording(output: str, force: bool) -> None:
    """Write the sentences for parents to a file, to reword or translate.

    Edit it, add a column for any other language, and give it to a report with --wording.

    \b
    prxl wording -o wording.xlsx
    """
    click.echo(
        f"Wrote {write_wording(output, force=force)}. Edit it, and give it to a report with "
        "--wording. Its Spanish is model-translated: have it checked locally."
    )
