"""The options that several commands share."""

import click

force = click.option("--force", is_flag=True, help="Replace the output if it exists.")


def choice(*words: str) -> click.Choice[str]:
    """One of some words, in any letter case."""
    return click.Choice(words, case_sensitive=False)
