"""`lowrank-audit tables` and `diff`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli.text import aligned

Run = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder of a run.")]


def tables(
    name: Annotated[
        str | None, typer.Argument(help="A table or figure; PAPER/ is optional.")
    ] = None,
    directory: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="The folder of a run.")
    ] = Path(),
) -> None:
    """List the tables, or explain the columns of one."""
    from lowrank_audit.cli import columns

    every = columns.tables(directory)
    if name is None:
        rows = [(key, one.file, len(one.columns) or "") for key in every for one in every[key]]
        typer.echo(aligned([("name", "file", "columns"), *rows]))
        return
    found = [one for key in every for one in every[key] if name in (key, Path(key).name, one.file)]
    if not found:
        raise InputError(f"there is no table {name}. `lowrank-audit tables` lists them.")
    for one in found:
        typer.echo(one.file if one.columns else f"{one.file} has not been made yet.")
        width = 4 + max(map(len, one.columns), default=0)
        for column, meaning in one.columns.items():
            first = f"  {column}".ljust(width)
            typer.echo(
                textwrap.fill(meaning, 100, initial_indent=first, subsequent_indent=" " * width)
            )
        typer.echo()


def diff(a: Run, b: Run) -> None:
    """What differs between two runs: the config, then the verdicts, then the numbers."""
    from lowrank_audit.cli import differences

    typer.echo("\n".join(differences.between(a, b)).rstrip())


COMMANDS = (tables, diff)
