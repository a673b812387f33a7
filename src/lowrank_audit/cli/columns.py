"""Which tables a run has, and what their columns mean, for `lowrank-audit tables`.

The meanings come from `lowrank_audit/glossary.py` and from each paper's `COLUMNS`.

A *glossary* is a dict from a column's name to its meaning. The *published run* is the one whose
figures come with the package. `cli/tables_and_diff.py` calls `tables`, and prints the result.
"""

import csv
import json
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from lowrank_audit.config.settings import DEFAULT, read
from lowrank_audit.glossary import ADDED_TO_LEDGER, ERRATA, LEDGER, PROOF_TABLES, look_up_meaning
from lowrank_audit.home import PUBLISHED
from lowrank_audit.paper import catalogue
from lowrank_audit.pipeline import paths, run_folder
from lowrank_audit.pipeline.plan import table_ids

# The column names of each file of the published run. dev/publish.py writes it.
PUBLISHED_COLUMNS = PUBLISHED / "columns.json"
UNEXPLAINED = "not explained: add it to the paper's COLUMNS"


class TableFile(NamedTuple):
    file: str  # The path from the run's folder.
    columns: dict[str, str]  # Each column's meaning. Empty if no run has made the table yet.


def tables(folder: Path) -> dict[str, list[TableFile]]:
    """For each table's name, its files: the parquet table, the figure's CSV, or both.

    A file that the folder lacks is described by its columns in the published run.
    """
    published = json.loads(PUBLISHED_COLUMNS.read_bytes())
    files_by_name: dict[str, list[TableFile]] = {}
    for name, path, glossary in _declared_tables(folder):
        column_names = header(folder / path) or published.get(path.as_posix(), [])
        meanings = {
            column: look_up_meaning(name, column, glossary, default=UNEXPLAINED)
            for column in column_names
        }
        files_by_name.setdefault(name, []).append(TableFile(path.as_posix(), meanings))
    return files_by_name


def _declared_tables(folder: Path) -> Iterator[tuple[str, Path, dict[str, str]]]:
    """The name, path and glossary of each table that a run in this folder makes."""
    yield "claims", paths.figure("claims", "csv"), LEDGER | ADDED_TO_LEDGER
    yield "errata", paths.figure("errata", "csv"), ERRATA
    yield "proof_steps", paths.figure("proof_steps", "csv"), PROOF_TABLES["steps"]
    for name, path in paths.PROOFS.items():
        yield f"proofs/{name}", path, PROOF_TABLES[name]
    for paper in _papers_of_last_run(folder):
        glossary = _glossary(paper)
        for name in table_ids(paper):
            yield name, paths.table(name), glossary
        for plot in paper.figures:
            yield plot.id, paths.figure(plot.id, "csv"), glossary


def _papers_of_last_run(folder: Path) -> list[catalogue.Folder]:
    """Where there has been no run, these are the default papers."""
    config = read(DEFAULT)
    if (folder / paths.LAST_RUN).exists():
        config |= run_folder.last_run(folder)["config"]
    with chdir(folder):
        return catalogue.find(config["papers"])


def _glossary(paper: catalogue.Folder) -> dict[str, str]:
    parameters = paper.listed("conditions", "PARAMETERS")
    meanings = {parameter.name: parameter.meaning for parameter in parameters}
    return meanings | dict(paper.listed("glossary", "COLUMNS"))


def header(file: Path) -> list[str]:
    """The column names of a parquet or CSV file. A missing file has none."""
    if not file.is_file():
        return []
    if file.suffix == ".parquet":
        return pq.read_schema(file).names
    with file.open(encoding="utf-8", newline="") as text:
        return next(csv.reader(text), [])
