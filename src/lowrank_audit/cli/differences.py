"""What differs between two runs: the config, then the verdicts, then the numbers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import in_terminal
from lowrank_audit.cli.maintenance import tolerance
from lowrank_audit.config.sections import leaves
from lowrank_audit.config.variants import COLUMN, as_text
from lowrank_audit.pipeline import paths, run_folder

COUNTS = {"trials", "successes"}  # they stand before an estimate, but do not say whose it is


def between(a: Path, b: Path) -> Iterator[str]:
    tables = [_tables(folder) for folder in (a, b)]
    ledgers = [own.pop("claims", None) for own in tables]
    yield from _section("Config", _config(a, b), "the same")
    for folder in (folder for folder in (a, b) if (folder / paths.CLAIMS).exists()):
        if run_folder.ledger_is_stale(folder):
            yield f"  Warning: the verdicts in {folder} are from before its last run.\n"
    moved: list[str] = []
    if ledgers[0] is None or ledgers[1] is None:
        yield from _section("Verdicts", [], "not compared: a run has no ledger")
    else:
        before, after = (ledger.set_index("id") for ledger in ledgers if ledger is not None)
        yield from _section("Verdicts", list(_verdicts(before, after)), "none changed")
        like = before.index[before.measures.eq(after.measures.reindex(before.index))]
        moved += _moved("", before.loc[like].reset_index(), after.loc[like].reset_index(), ["id"])
    unjudged = []
    for name in sorted(tables[0].keys() & tables[1].keys()):
        first, second = (own[name] for own in tables)
        if {"ci_low", "ci_high"} <= {*first} & {*second}:
            keys = [*first.columns[: first.columns.get_loc("ci_low") - 1], COLUMN]
            shared = [key for key in keys if key in first and key in second and key not in COUNTS]
            moved += _moved(f"{name}: ", first, second, shared)
        elif not tolerance.same(first.to_csv(), second.to_csv()):
            unjudged.append(name)
    yield from _section("Numbers whose two intervals do not overlap", moved, "none")
    if unjudged:
        yield f"These differ too, but have no intervals to judge by: {', '.join(unjudged)}."
    if alone := sorted(tables[0].keys() ^ tables[1].keys()):
        yield f"Only one run has: {', '.join(alone)}."


def _section(title: str, lines: list[str], otherwise: str) -> list[str]:
    return [title, *(f"  {line}" for line in lines or [otherwise]), ""]


def _tables(folder: Path) -> dict[str, pd.DataFrame]:
    figures = folder / paths.FIGURES
    if not (files := sorted(figures.rglob("*.csv"))):
        raise InputError(f"{folder} is not the folder of a run: it has no CSV under figures/")
    try:
        return {f.relative_to(figures).with_suffix("").as_posix(): pd.read_csv(f) for f in files}
    except ValueError as error:
        raise InputError(f"a CSV under {figures} is damaged: {error}") from None


def _config(a: Path, b: Path) -> list[str]:
    if unknown := [folder for folder in (a, b) if not (folder / paths.LAST_RUN).exists()]:
        return [f"not compared: no run is recorded in {unknown[0]}"]
    lasts = [run_folder.last_run(folder) for folder in (a, b)]
    old, new = (dict(leaves(run["config"])) for run in lasts)
    both = lasts[0]["config"].keys() & lasts[1]["config"].keys()  # `papers` tells of the others

    def shown(values: dict[Any, Any], key: Any) -> str:
        return as_text(values[key]) if key in values else "not set"

    changed = (key for key in old | new if key[0] in both and shown(old, key) != shown(new, key))
    lines = [f"{'.'.join(key)}: {shown(old, key)} → {shown(new, key)}" for key in changed]
    edited = [
        name for name, code in lasts[0]["code"].items() if lasts[1]["code"].get(name, code) != code
    ]
    return lines + [f"the source or a library of: {', '.join(edited)}"] * bool(edited)


def _verdicts(before: pd.DataFrame, after: pd.DataFrame) -> Iterator[str]:
    for claim in before.index.union(after.index, sort=False):
        old, new = (ledger.verdict.get(claim, "no row") for ledger in (before, after))
        if old != new:
            yield f"{claim}: {old} → {new}"


def _moved(label: str, before: pd.DataFrame, after: pd.DataFrame, keys: list[str]) -> Iterator[str]:
    """A line for each row of both whose estimate, the column before `ci_low`, has moved."""
    value = before.columns[before.columns.get_loc("ci_low") - 1]
    if value not in after or not keys:
        return
    keys = [key for key in keys if not (before[key].isna().all() and after[key].isna().all())]

    def rows(table: pd.DataFrame) -> pd.DataFrame:
        named = [", ".join(_name(k, row[k]) for k in keys) for row in table.to_dict("records")]
        found = table[[value, "ci_low", "ci_high"]].set_axis(["y", "low", "high"], axis=1)
        found = found.fillna({"low": found.y, "high": found.y}).assign(name=named)
        return found.assign(place=found.groupby("name").cumcount())

    for r in rows(before).merge(rows(after), on=["name", "place"]).itertuples():
        apart = r.high_x < r.low_y or r.high_y < r.low_x
        if apart and not tolerance.same(str(r.y_x), str(r.y_y)):
            old, new = _estimate(r.y_x, r.low_x, r.high_x), _estimate(r.y_y, r.low_y, r.high_y)
            yield f"{label}{r.name}: {value} {old} → {new}"


def _name(key: str, value: Any) -> str:
    return value if key == "id" else f"{key} = {as_text(value)}"


def _estimate(value: float, low: float, high: float) -> str:
    return in_terminal(value) + f" ({in_terminal(low)} to {in_terminal(high)})" * (low < high)
