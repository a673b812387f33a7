"""Comparing two figures folders, number by number."""

import csv
import math
import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

# Another CPU rounds differently, by about 1e-16 an operation, and a few hundred steps amplify that.
RELATIVE = 1e-6
NOISE = 1e-12  # numbers this small, such as the residual of an identity, are all rounding
TOLERANCE = f"{RELATIVE:g} relative, or between numbers both under {NOISE:g}"
SHOWN_PER_FILE = 20

_NUMBER = re.compile(r"([-+]?\d+\.?\d*(?:e[-+]?\d+)?)")


def same(old: str, new: str) -> bool:
    """Whether two texts have the same words, and numbers that agree to the tolerance.

    >>> same("rate 0.5", "rate 0.50000001"), same("rate 0.5", "rate 0.51"), same("yes", "no")
    (True, False, False)
    """
    a, b = _NUMBER.split(old), _NUMBER.split(new)
    return a[::2] == b[::2] and all(
        math.isclose(x, y, rel_tol=RELATIVE) or max(abs(x), abs(y)) < NOISE
        for x, y in zip(map(float, a[1::2]), map(float, b[1::2]), strict=True)
    )


def folders(committed: Path, rebuilt: Path, explore: bool) -> tuple[list[str], int]:
    """A line for each difference, and how many files were compared. Pictures need only exist."""
    names = {
        path.relative_to(folder)
        for folder in (committed, rebuilt)
        for path in folder.rglob("*")
        if path.suffix in (".csv", ".md", ".png", ".pdf")
    }
    names = {name for name in names if explore or name.parts[0] != "explore"}
    moved = [] if names else [f"there are no figures in {committed} or {rebuilt}"]
    for name in sorted(names):
        if absent := [
            str(folder) for folder in (committed, rebuilt) if not (folder / name).exists()
        ]:
            moved.append(f"{name}: missing from {absent[0]}")
        elif name.suffix in (".csv", ".md"):
            differences = _differences(_rows(committed / name), _rows(rebuilt / name))
            moved += [f"{name}{line}" for line in islice(differences, SHOWN_PER_FILE)]
            if more := sum(1 for _ in differences):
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
