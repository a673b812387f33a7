"""Which tables a run has, and what their columns mean."""

import csv
import json
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from lowrank_audit.audit.ledger.columns import COLUMNS as LEDGER
from lowrank_audit.config.settings import DEFAULT, read
from lowrank_audit.home import PUBLISHED
from lowrank_audit.paper import catalogue
from lowrank_audit.pipeline import paths, run_folder
from lowrank_audit.pipeline.plan import table_ids
from lowrank_audit.proofs.columns import COLUMNS as PROOFS

PUBLISHED_COLUMNS = PUBLISHED / "columns.json"
UNEXPLAINED = "not explained: add it to the paper's COLUMNS"
OURS = {
    "cell": "the setting's place in the grid, from 0",
    "trial": "the trial's number at its setting, from 0",
    "witness": "Python that calls a search's function on the worst input that the restart found",
    "rechecked": "how the values at that input were checked again",
    "variant": "the values of the what-if lists that the row belongs to",
}


class Listed(NamedTuple):
    file: str
    columns: dict[str, str]  # the meaning of each; empty if no run has made the table yet


def tables(folder: Path) -> dict[str, list[Listed]]:
    """By name: the parquet table, the figure's CSV, or both. Without a run, the published ones."""
    ran = (folder / paths.LAST_RUN).exists()
    papers = read(DEFAULT) | (run_folder.last_run(folder)["config"] if ran else {})
    published = json.loads(PUBLISHED_COLUMNS.read_bytes())
    found: dict[str, list[Listed]] = {}

    def add(name: str, file: Path, meanings: dict[str, str]) -> None:
        names = header(folder / file) or published.get(file.as_posix(), [])
        short, known = name.rpartition("/")[2], OURS | meanings
        columns = {c: known.get(f"{short}.{c}", known.get(c, UNEXPLAINED)) for c in names}
        found.setdefault(name, []).append(Listed(file.as_posix(), columns))

    for name, meanings in {
        "claims": LEDGER,
        "errata": LEDGER,
        "proof_steps": PROOFS["steps"],
    }.items():
        add(name, paths.figure(name, "csv"), meanings)
    for name, file in paths.PROOFS.items():
        add(f"proofs/{name}", file, PROOFS[name])
    with chdir(folder):
        declared = catalogue.find(papers["papers"])
    for paper in declared:
        meanings = _meanings(paper)
        for name in table_ids(paper):
            add(name, paths.table(name), meanings)
        for plot in paper.figures:
            add(plot.id, paths.figure(plot.id, "csv"), meanings)
    return found


def _meanings(paper: catalogue.Folder) -> dict[str, str]:
    parameters = {one.name: one.meaning for one in paper.listed("conditions", "PARAMETERS")}
    return parameters | dict(paper.listed("glossary", "COLUMNS"))


def header(file: Path) -> list[str]:
    if not file.is_file():
        return []
    if file.suffix == ".parquet":
        return pq.read_schema(file).names
    with file.open(encoding="utf-8", newline="") as text:
        return next(csv.reader(text), [])
