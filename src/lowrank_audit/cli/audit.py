"""`lowrank-audit claims`, `settle` and `selftest`."""

from __future__ import annotations

import difflib
import math
import shlex
from collections.abc import Iterable, Mapping
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli import explain
from lowrank_audit.cli.text import paragraph
from lowrank_audit.cli.workflow import ConfigFiles
from lowrank_audit.home import PUBLISHED
from lowrank_audit.pipeline import paths

if TYPE_CHECKING:
    import pandas as pd

# What a ledger or an erratum from an earlier version lacks, and the text columns of a CSV.
_NEWER_TEXT = ("resolution", "decided_by", "settled_by", "scope")
_LEDGER_DEFAULTS = {
    "about": "unknown",
    "deterministic": False,
    "text_changed": False,
} | dict.fromkeys(
    [
        "formula",
        "measures",
        "note",
        "errata",
        "table",
        "restated_as",
        "widen",
        "witness",
        "name",
        "place",
        *_NEWER_TEXT,
    ],
    "",
)
_ERRATA_DEFAULTS = {"one_symbol": False} | dict.fromkeys(
    ["claims", "main_result", "severity", "within", "shown_by", "repaired_by"], ""
)


def claims(
    id: Annotated[
        str | None, typer.Argument(help="A claim, a statement with all its parts, or an erratum.")
    ] = None,
    directory: Annotated[
        Path | None,
        typer.Option(help="The folder of a run; by default this one, else the published ledger."),
    ] = None,
    verdict: Annotated[str | None, typer.Option(help="Only the rows with this verdict.")] = None,
    paper: Annotated[str | None, typer.Option(help="Only the rows of this paper.")] = None,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(help="End with status 1 if a listed row has this verdict; may be repeated."),
    ] = None,
) -> None:
    """Print the ledger, or explain one claim or erratum with its evidence."""
    from lowrank_audit.audit.verdict import MEANINGS

    failing = [_choice("fail-on", each, MEANINGS) for each in fail_on or []]
    ledger, errata, origin = _ledger(directory)
    rows, slips = ledger, errata.iloc[:0]
    if id is not None:
        rows = ledger[_matches(id, ledger.id + " " + ledger.restated_as)]
        slips = errata[_matches(id, errata.id)]
        if rows.empty and slips.empty:
            raise _unknown(id, [*ledger.id, *errata.id])
    if paper is not None:
        key = _choice("paper", paper, dict.fromkeys([*ledger.paper, *errata.paper]))
        rows, slips = rows[rows.paper == key], slips[slips.paper == key]
    if verdict is not None:
        rows, slips = rows[rows.verdict == _choice("verdict", verdict, MEANINGS)], slips.iloc[:0]
    if rows.empty and slips.empty:
        typer.echo("No row matches.")
    elif id is None:
        typer.echo(explain.listing(rows))
    else:
        texts = [explain.erratum_text(erratum) for erratum in slips.itertuples()]
        texts += [explain.claim_text(claim, errata) for claim in rows.itertuples()]
        typer.echo("\n\n".join(texts))
    typer.echo(f"\nFrom {origin}.")
    if rows.verdict.isin(failing).any():
        raise typer.Exit(1)


def _ledger(directory: Path | None) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    import pandas as pd

    from lowrank_audit.pipeline import run_folder, store

    folder = directory or Path()
    if (folder / paths.CLAIMS).exists():
        ledger, errata = store.read(folder / paths.CLAIMS), store.read(folder / paths.ERRATA)
        origin = str(folder / paths.CLAIMS)
        if run_folder.ledger_is_stale(folder):
            typer.echo(
                "Warning: this ledger is not that of the last run's config, which did not get as"
                " far as the ledger. Run it to the end to bring the ledger up to date.",
                err=True,
            )
    elif directory:
        raise InputError(
            f"there is no {folder / paths.CLAIMS}: run `lowrank-audit run {folder}` first"
        )
    else:
        ledger, errata = (pd.read_csv(PUBLISHED / f"{name}.csv") for name in ("claims", "errata"))
        origin = "the published ledger; a run of your own also writes the evidence files"
    return _filled(ledger, _LEDGER_DEFAULTS), _filled(errata, _ERRATA_DEFAULTS), origin


def _filled(table: pd.DataFrame, defaults: Mapping[str, object]) -> pd.DataFrame:
    whole = table.reindex(columns=table.columns.union(list(defaults), sort=False))
    return whole.astype(dict.fromkeys(defaults, object)).fillna(dict(defaults))


def _matches(wanted: str, names: Iterable[str]) -> pd.Series:
    """Whether an id of each entry is `wanted` or starts with it; the paper may be left out."""
    import pandas as pd

    text = f".{wanted.lower()}."
    found = [any(text in f".{one.lower()}." for one in entry.split()) for entry in names]
    return pd.Series(found, dtype=bool)


def _unknown(wanted: str, ids: Iterable[str]) -> InputError:
    near = difflib.get_close_matches(wanted, list(ids), cutoff=0.5)
    hint = f"Did you mean {' or '.join(near)}?" if near else "`lowrank-audit claims` lists them."
    return InputError(f"there is no claim {wanted}. {hint}")


def _choice(option: str, given: str, allowed: Iterable[str]) -> str:
    known = {name.lower(): name for name in allowed}
    if given.lower() not in known:
        raise InputError(f"--{option} must be one of {', '.join(known.values())}, not {given!r}")
    return known[given.lower()]


def settle(
    id: Annotated[str, typer.Argument(help="The claim; its paper may be left out.")],
    budget: Annotated[
        float, typer.Option(metavar="MINUTES", help="How long to simulate at most, on one core.")
    ] = 10,
    directory: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="The folder of a run.")
    ] = Path(),
) -> None:
    """Add trials, or widen a range, until a claim is decided, and write the config for that."""
    from lowrank_audit.cli.maintenance import settle as settling
    from lowrank_audit.config.settings import Config
    from lowrank_audit.paper.claims import all_claims
    from lowrank_audit.pipeline import run_folder

    if not 0 <= budget < math.inf:
        raise InputError(f"--budget must be a number of minutes, 0 or more, not {budget:g}")
    last = run_folder.last_run(directory)
    with chdir(directory), run_folder.locked():
        if last.get("from_archive"):
            raise InputError("this folder was rebuilt from an archive, which takes no new trials")
        settings = Config.load(last["config"])
        known = {claim.id: claim for claim in all_claims(settings.plugins, settings.papers)}
        named = [name for name in known if id.lower() in (name.lower(), name.partition(".")[2])]
        named = named or [n for n, found in zip(known, _matches(id, known), strict=True) if found]
        if not named:
            raise _unknown(id, known)
        if len(named) > 1:
            raise InputError(f"{id} has several rows; name one of {', '.join(named)}")
        outcome = settling.settle(known[named[0]], settings, 60 * budget, typer.echo)
    row, file = outcome.row, directory / outcome.config
    parts = {"verdict": row.verdict, "decided by": row.decided_by, "resolution": row.resolution}
    parts |= {"note": row.note, "still open": outcome.stopped}
    typer.echo(
        "\n".join(["", named[0], *(paragraph(k, text) for k, text in parts.items() if text)])
    )
    command = shlex.join(["lowrank-audit", "run", str(directory), "--configfile", str(file)])
    typer.echo(f"\nThis config reproduces it, and puts it in the ledger:\n  {command}")


def selftest(
    directory: Annotated[
        Path, typer.Argument(help="The folder whose cache to use and add to.")
    ] = Path(),
    configfile: ConfigFiles = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds, from the config's up.")] = 10,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes; by default one a core.")
    ] = None,
    faults: Annotated[bool, typer.Option(help="Also run the planted faults.")] = True,
) -> None:
    """Test the auditor with strengthened and planted claims, planted faults and other seeds."""
    from lowrank_audit.cli.maintenance import selftest
    from lowrank_audit.config.settings import Config, located, read
    from lowrank_audit.paper import catalogue
    from lowrank_audit.pipeline import paths, run_folder

    layers = [located(read(file), [directory, file.parent, Path()]) for file in configfile or []]
    if not layers and (directory / paths.LAST_RUN).exists():
        last = run_folder.last_run(directory)["config"]
        layers = [last] if set(last.get("papers", [])) - set(catalogue.BUILT_IN) else []
    directory.mkdir(parents=True, exist_ok=True)
    with chdir(directory), run_folder.locked():
        settings = Config.load(*layers)
        lines, passed = selftest.run(settings, seeds, jobs or -1, faults)
    typer.echo("\n".join(lines))
    raise typer.Exit(not passed)


COMMANDS = (claims, settle, selftest)
