"""The entry point. Commands import what they need when called, so `--help` is quick."""

import os
import sys

import typer

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli import audit, check, data, new, proofs, tables_and_diff, workflow

app = typer.Typer(
    help="Reproduce and audit theory papers: two on low-rank recovery, and your own.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    workflow.run
)
app.add_typer(check.app, name="check")
for module in (audit, proofs, new, tables_and_diff, data, workflow):
    for command in module.COMMANDS:
        app.command()(command)


def main() -> None:
    os.environ["MPLBACKEND"] = "agg"  # a notebook's backend would not load here
    try:
        app(prog_name="lowrank-audit")
    except OSError as error:
        sys.exit(f"lowrank-audit: {error.strerror or error}: {error.filename or ''}".rstrip(": "))
    except InputError as error:
        sys.exit(f"lowrank-audit: {error}")
