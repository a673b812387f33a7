"""Checking what trials return, and turning it into columns of NumPy arrays.

The loop in `trial_loop.py` copies each trial's result with `copy_result`, and joins the results of
a chunk (about half a second of trials) with `blocks`. A `Block` holds the rows of those trials at
one cell: the columns, and the number of rows from each trial.

An experiment may take all values of one setting, its `side_by_side`, in a single call. That call
then covers several cells, and returns equally many rows for each, in order.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.fields import RESERVED_COLUMNS
from lowrank_audit.base.labels import label
from lowrank_audit.paper.experiments import Experiment
from lowrank_audit.pipeline.execution.messages import Block

SCALAR_TYPES = {
    float, int, bool, str, type(None), np.float64, np.float32, np.int64, np.int32, np.bool_,
}  # fmt: skip


class Result(NamedTuple):
    """What one trial returned."""

    names: tuple[str, ...]
    values: Sequence[Any]
    length: int  # that of each array in `values`, or 0 if they are kept as scalars for speed


def copy_result(experiment: Experiment, returned: Any) -> Result:
    """A copy of what a trial returned, since the next trial may overwrite its arrays."""
    if (
        type(returned) is dict
        and returned
        and SCALAR_TYPES.issuperset(map(type, returned.values()))
    ):
        return Result(tuple(returned), tuple(returned.values()), 0)

    is_table = isinstance(returned, Mapping) or hasattr(returned, "columns")
    columns = dict(returned.items()) if is_table else {}
    if not columns:
        raise experiment.mistake('must return a dict of what it measured, such as {"error": 0.1}')
    arrays = {name: np.array(value, ndmin=1) for name, value in columns.items()}
    _check_shapes(experiment, arrays)
    length = max(map(len, arrays.values()))
    return Result(tuple(arrays), np.broadcast_arrays(*arrays.values()), length)


def _check_shapes(experiment: Experiment, arrays: dict[str, np.ndarray]) -> None:
    shapes = {array.shape for array in arrays.values()} - {(1,)}
    # `of` is set for a `@quantity`, which adds single values to another experiment's trials.
    if experiment.of:
        is_allowed = not shapes
        allowed = "single values"
    else:
        is_allowed = len(shapes) <= 1 and all(len(shape) == 1 and shape[0] for shape in shapes)
        allowed = "single values, or flat arrays of one length"
    if not is_allowed:
        listed = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise experiment.mistake(f"must return {allowed}, but the shapes are {listed}")


def blocks(
    experiment: Experiment, cells: list[dict[str, Any]], results: list[Result]
) -> list[Block]:
    """Split the results into a block for each of `cells`, which differ only in `side_by_side`."""
    values_by_name = _by_column(experiment, results)
    lengths = np.array([result.length for result in results])
    sizes, remainders = np.divmod(np.maximum(lengths, 1), len(cells))
    if remainders.any():
        raise experiment.mistake(
            f"must return equally many rows for each {experiment.side_by_side}"
        )

    cell_blocks = []
    for index, cell in enumerate(cells):
        columns = {}
        for name, values in values_by_name.items():
            if lengths.any():
                trials = zip(map(np.atleast_1d, values), sizes.tolist(), strict=True)
                parts = [rows[index * size : (index + 1) * size] for rows, size in trials]
            else:
                has_text = str in set(map(type, values))
                parts = [np.array(values, dtype=object if has_text else None)]
            columns[name] = joined(parts)
            _check_column(experiment, name, columns[name], cell.get(name))
        cell_blocks.append(Block(sizes, columns))
    return cell_blocks


def _by_column(experiment: Experiment, results: list[Result]) -> dict[str, tuple[Any, ...]]:
    names = results[0].names
    if reserved := set(names).intersection(RESERVED_COLUMNS):
        raise experiment.mistake(
            f"cannot call a column {min(reserved)!r}: the tables use that name"
        )
    ordered = []
    for result in results:
        if result.names == names:
            ordered.append(result.values)
        else:
            require_same_columns(experiment.id, names, result.names)
            ordered.append([result.values[result.names.index(name)] for name in names])
    return dict(zip(names, zip(*ordered, strict=True), strict=True))


def _check_column(experiment: Experiment, name: str, column: np.ndarray, setting: Any) -> None:
    """Refuse a column of complex numbers, or one that contradicts the setting of the same name.

    `setting` is that setting's value in the cell. If it is None or absent, any values are allowed.
    """
    if column.dtype.kind == "c":
        raise experiment.mistake(f"returns complex numbers as {name}; give each part a column")
    if setting is None:
        return
    if isinstance(setting, int | float) and column.dtype != object:
        repeats_setting = np.allclose(column, float(setting), rtol=1e-9, atol=0)
    else:
        repeats_setting = all(value == setting for value in column)
    if not repeats_setting:
        raise experiment.mistake(f"returns {name!r}, which is a setting too; rename one")


def require_same_columns(experiment_id: str, first: Sequence[str], other: Sequence[str]) -> None:
    if odd := set(first).symmetric_difference(other):
        raise InputError(
            f"{experiment_id} must return the same columns in every trial, but only some have"
            f" {min(odd)!r}; give None where there is no value"
        )


def joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Join the parts into one column.

    Among numbers, None becomes NaN. Among text, a number becomes text.
    """
    parts = [part.astype(object) if part.dtype.kind == "U" else part for part in parts]
    objects = (value for part in parts if part.dtype == object for value in part)
    if any(isinstance(value, str | dict) for value in objects):
        values = (value for part in parts for value in part.tolist())
        return np.array([None if is_missing(value) else label(value) for value in values], object)
    return np.concatenate([part.astype(float) if part.dtype == object else part for part in parts])


def is_missing(value: Any) -> bool:
    """Whether it is None or NaN, the only value that differs from itself."""
    return value is None or value != value
