"""Comparing two figures folders, number by number."""

import csv
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from lowrank_audit.cli.maintenance.tolerance import NOISE, RELATIVE, TOLERANCE, same
from lowrank_audit.paper import catalogue

__all__ = ["NOISE", "RELATIVE", "TOLERANCE", "folders", "same"]
SHOWN_PER_FILE = 20


def folders(committed: Path, rebuilt: Path, explore: bool) -> tuple[list[str], int]:
    """A line for each difference, and how many files were compared. Pictures need only exist.

    The papers outside the main job count only with `explore`.
    """
    studies = [f.key for f in catalogue.find(catalogue.BUILT_IN) if not f.paper.main_job]
    names = {
        path.relative_to(folder)
        for folder in (committed, rebuilt)
        for path in folder.rglob("*")
        if path.suffix in (".csv", ".md", ".png", ".pdf")
    }
    names = {name for name in names if explore or name.parts[0] not in studies}
    moved = [] if names else [f"there are no figures in {committed} or {rebuilt}"]
    for name in sorted(names):
        if absent := [
            str(folder) for folder in (committed, rebuilt) if not (folder / name).exists()
        ]:
            moved.append(f"{name}: missing from {absent[0]}")
        elif name.suffix in (".csv", ".md"):
            lines = list(_differences(_rows(committed / name), _rows(rebuilt / name)))
            verdicts = [line for line in lines if "), verdict: " in line]  # never cut short
            others = [line for line in lines if line not in verdicts]
            moved += [f"{name}{line}" for line in verdicts + others[:SHOWN_PER_FILE]]
            if more := len(others[SHOWN_PER_FILE:]):
                moved.append(f"{name}: and {more} more")
    return moved, len(names)


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return (
            list(csv.reader(file)) if path.suffix == ".csv" else [[line.strip()] for line in file]
        )


def _differences(old: list[list[str]], new: list[list[str]]) -> Iterator[str]:
    if len(old) != len(new):
        yield f": {len(old)} rows became {len(new)}"
    for number, (before, after) in enumerate(zip(old, new, strict=False), start=1):
        for column, a, b in zip_longest(old[0], before, after, fillvalue=""):
            if a != b and not same(a, b):
                where = f" ({before[0]}), {column}" if len(before) > 1 else ""
                yield f", row {number}{where}: {a} became {b}"
