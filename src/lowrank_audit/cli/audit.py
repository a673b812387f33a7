"""`lowrank-audit claims` and `selftest`."""

from __future__ import annotations

import difflib
import json
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lowrank_audit.cli.text import aligned, number, paragraph, size
from lowrank_audit.cli.workflow import ConfigFiles
from lowrank_audit.errors import InputError
from lowrank_audit.home import HOME
from lowrank_audit.pipeline import paths

if TYPE_CHECKING:
    import pandas as pd


def claims(
    id: Annotated[
        str | None, typer.Argument(help="A claim, or a statement with all its parts.")
    ] = None,
    directory: Annotated[
        Path | None,
        typer.Option(help="The folder of a run; by default this one, else the published ledger."),
    ] = None,
) -> None:
    """Print the ledger, or explain one claim with its evidence."""
    ledger, errata, origin = _ledger(directory)
    if id is None:
        head = ("id", "source", "kind", "in regime", "verdict", "errata")
        rows = (
            ledger[["id", "source", "kind", "in_regime", "verdict", "errata"]].to_numpy().tolist()
        )
        counts = ", ".join(f"{n} {verdict}" for verdict, n in ledger.verdict.value_counts().items())
        typer.echo(f"{aligned([head, *rows])}\n\n{counts}.")
    else:
        typer.echo(
            "\n\n".join(_explained(claim, errata) for claim in _matching(ledger, id).itertuples())
        )
    typer.echo(f"\nFrom {origin}.")


def _ledger(directory: Path | None) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    import pandas as pd

    from lowrank_audit.pipeline import store

    folder = directory or Path()
    if (folder / paths.CLAIMS).exists():
        ledger, errata = store.read(folder / paths.CLAIMS), store.read(folder / paths.ERRATA)
        return ledger, errata, str(folder / paths.CLAIMS)
    published = [HOME / paths.figure(name, "csv") for name in ("claims", "errata")]
    if directory or not published[0].exists():
        raise InputError(
            f"there is no {folder / paths.CLAIMS}: run `lowrank-audit run {folder}` first"
        )
    ledger, errata = map(pd.read_csv, published)
    text = ["measures", "note", "errata", "table", "restated_as", "hypotheses", "exponents"]
    ledger[text] = ledger[text].astype("string").fillna("")
    return ledger, errata, "the published ledger; a run of your own also writes the evidence files"


def _matching(ledger: pd.DataFrame, wanted: str) -> pd.DataFrame:
    """Rows whose id or other number is `wanted` or starts with it; the paper may be left out."""
    import pandas as pd

    def matches(names: str) -> bool:
        return any(f".{wanted.lower()}." in f".{name}." for name in names.split())

    found = ledger[pd.Series(ledger.id + " " + ledger.restated_as).map(matches)]
    if found.empty:
        near = difflib.get_close_matches(wanted, ledger.id, cutoff=0.5)
        hint = (
            f"Did you mean {' or '.join(near)}?" if near else "`lowrank-audit claims` lists them."
        )
        raise InputError(f"there is no claim {wanted}. {hint}")
    return found


def _explained(claim: Any, errata: pd.DataFrame) -> str:
    from lowrank_audit.audit.verdict import MEANINGS

    lines = [
        claim.id,
        paragraph("claim", claim.statement),
        paragraph("formula", f"{claim.formula}  ({claim.source})"),
        paragraph("verdict", f"{claim.verdict}. {MEANINGS[claim.verdict]}"),
    ]
    if claim.table:
        interval = f" ({number(claim.ci_low)} to {number(claim.ci_high)})" * (
            claim.ci_low < claim.ci_high
        )
        lines.append(
            paragraph(
                "estimate",
                f"{claim.measures}: {number(claim.estimate)}{interval}; {claim.trials} trials",
            )
        )
        lines.append(paragraph("in regime", claim.in_regime))
    for h in json.loads(claim.hypotheses):
        state = "met" if h["met"] else "not met"
        where = f"at {h['setting']}; smallest n: {size(h['smallest_n'])}"
        lines.append(
            paragraph(
                "hypothesis", f"{h['condition']}: {state}, margin {number(h['margin'])} {where}"
            )
        )
    for e in json.loads(claim.exponents):
        fitted = f"{e['fitted']:+.2f} ({e['low']:+.2f} to {e['high']:+.2f})"
        lines.append(
            paragraph("exponent", f"{e['variable']}: {fitted}, claimed {e['claimed']:+.2f}")
        )
    if claim.exponents != "[]":
        lines.append(paragraph("bound", "tight" if claim.tight else "not tight"))
    lines.append(paragraph("note", claim.note))
    for erratum in errata[errata.id.isin(claim.errata.split())].itertuples():
        lines.append(
            paragraph("erratum", f"{erratum.title}. {erratum.problem} {erratum.counterexample}")
        )
        lines.append(paragraph("repair", f"{erratum.repair} Main result: {erratum.main_result}"))
    if claim.table:
        lines.append(f"{'evidence':<14}{claim.evidence}, from {paths.table(claim.table)}")
    return "\n".join(lines)


def selftest(
    directory: Annotated[
        Path, typer.Argument(help="The folder whose cache to use and add to.")
    ] = Path(),
    configfile: ConfigFiles = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds, from the config's up.")] = 10,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes; by default one a core.")
    ] = None,
) -> None:
    """Test the auditor with planted false claims, planted faults and other seeds."""
    from lowrank_audit import config
    from lowrank_audit.pipeline import selftest, session

    settings = config.load(*configfile or [])
    directory.mkdir(parents=True, exist_ok=True)
    with chdir(directory):
        session.lock_folder()
        lines, passed = selftest.run(settings, seeds, jobs or -1)
    typer.echo("\n".join(lines))
    raise typer.Exit(not passed)


COMMANDS = (claims, selftest)
