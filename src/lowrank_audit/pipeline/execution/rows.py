"""From what trials return, and from their settings, to columns."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from lowrank_audit.base.fields import Cell
from lowrank_audit.base.labels import label
from lowrank_audit.config.variants import as_text
from lowrank_audit.paper.experiments import Experiment

SINGLE = {float, int, bool, str, type(None), np.float64, np.float32, np.int64, np.int32, np.bool_}
Columns = dict[str, np.ndarray]
Result = tuple[tuple[str, ...], Sequence[Any], int]  # names, values, and 0 or the arrays' length


class Block(NamedTuple):
    """The rows of some trials of one cell."""

    sizes: np.ndarray  # of each trial
    columns: Columns


def kept(experiment: Experiment, rows: Any) -> Result:
    """A copy of what a trial returned, which the next may overwrite."""
    if type(rows) is dict and rows and SINGLE.issuperset(map(type, rows.values())):
        return tuple(rows), tuple(rows.values()), 0
    rows = dict(rows.items()) if isinstance(rows, Mapping) or hasattr(rows, "columns") else {}
    if not rows:
        raise experiment.mistake('must return a dict of what it measured, such as {"error": 0.1}')
    arrays = [np.array(value, ndmin=1) for value in rows.values()]
    shapes = {array.shape for array in arrays} - {(1,)}
    if len(shapes) > 1 or any(len(shape) > 1 or not shape[0] or experiment.of for shape in shapes):
        wanted = "single values" if experiment.of else "single values, or flat arrays of one length"
        found = ", ".join(f"{name} {a.shape}" for name, a in zip(rows, arrays, strict=True))
        raise experiment.mistake(f"must return {wanted}, but the shapes are {found}")
    return tuple(rows), np.broadcast_arrays(*arrays), max(map(len, arrays))


def blocks(experiment: Experiment, cells: list[Cell], results: list[Result]) -> list[Block]:
    """One for each of `cells`, which differ only in the side-by-side value."""
    names = results[0][0]
    if taken := {"cell", "trial", "variant"} & {*names}:
        raise experiment.mistake(f"cannot call a column {taken.pop()!r}: the tables use that name")
    require_same_columns(experiment, [result[0] for result in results])
    every = (own if n == names else [own[n.index(k)] for k in names] for n, own, _ in results)
    lengths = np.array([result[2] for result in results])
    sizes, found = np.maximum(lengths, 1) // len(cells), []
    if (sizes * len(cells) != np.maximum(lengths, 1)).any():
        raise experiment.mistake(
            f"must return equally many rows for each {experiment.side_by_side}"
        )
    columns = dict(zip(names, zip(*every, strict=True), strict=True))
    for index, cell in enumerate(cells):
        block = Block(sizes, {})
        for name, values in columns.items():
            if lengths.any():
                parts = zip(map(np.atleast_1d, values), sizes.tolist(), strict=True)
                column = joined([part[index * size : (index + 1) * size] for part, size in parts])
            else:
                has_text = str in set(map(type, values))
                column = joined([np.array(values, dtype=object if has_text else None)])
            if column.dtype.kind == "c":
                raise experiment.mistake(
                    f"returns complex numbers as {name}; give each part a column"
                )
            if not _stands_for(cell.get(name), column):
                raise experiment.mistake(f"returns {name!r}, which is a setting too; rename one")
            block.columns[name] = column
        found.append(block)
    return found


def _stands_for(setting: Any, column: np.ndarray) -> bool:
    """Whether a column can take a setting's place: it repeats it, or fills in for None."""
    if isinstance(setting, int | float) and column.dtype != object:
        return np.allclose(column, float(setting), rtol=1e-9, atol=0)
    return setting is None or all(value == setting for value in column)


def require_same_columns(experiment: Experiment, names: Sequence[tuple[str, ...]]) -> None:
    if odd := {name for own in {*names} for name in {*own} ^ {*names[0]}}:
        raise experiment.mistake(
            f"must return the same columns in every trial, but only some have {min(odd)!r}; give"
            " None where there is no value"
        )


def joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    """One column. Among numbers, None becomes NaN; among text, a number becomes text."""
    parts = [part.astype(object) if part.dtype.kind == "U" else part for part in parts]
    texts = (part for part in parts if part.dtype == object)
    if any(isinstance(value, str | dict) for part in texts for value in part):
        values = (value for part in parts for value in part.tolist())
        return np.array([None if v is None or v != v else label(v) for v in values], dtype=object)
    return np.concatenate([part.astype(float) if part.dtype == object else part for part in parts])


def settings(cells: Sequence[Cell]) -> Columns:
    """A row for each cell. A column that cannot hold all its values as numbers has their labels."""
    found = {}
    for name in dict.fromkeys(name for cell in cells for name in cell):
        values = [cell.get(name, np.nan) for cell in cells]
        kinds = {type(value) for value in values if value is not None and value == value}
        huge = (value for value in values if type(value) is int and abs(value) >= 2**63)
        rounds = any(value != Decimal(str(float(value))) for value in huge)
        if rounds or kinds & {str, list, dict} or (bool in kinds and len(kinds) > 1):
            found[name] = np.array(list(map(_as_text, values)), dtype=object)
        else:
            found[name] = joined([np.array(values)])
    return found


def _as_text(value: Any) -> str | None:
    if isinstance(value, dict | list):
        return as_text(value) if isinstance(value, dict) else " ".join(map(str, value))
    return None if value != value else str(value)
