"""Declaring a paper's tables and figures, with the decorators `table` and `figure`.

The stages `aggregate` and `plot` call the declared functions.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lowrank_audit.paper.declared import Declared

if TYPE_CHECKING:
    import pandas as pd

SETTINGS = "settings"
"""Give this to `table` in place of an experiment's name, to make a table of the settings.

The function then receives a row for each cell of each of the paper's experiments.

>>> @table(of=SETTINGS)
... def sizes(cells, rules):
...     return cells.groupby("experiment", as_index=False).n.max()
"""


@dataclass(frozen=True)
class Table(Declared):
    """What `table` makes of a function."""

    of: str


@dataclass(frozen=True)
class Plot(Declared):
    """What `figure` makes of a function."""

    reads: tuple[str, ...]
    title: str
    caption: str
    departs: str
    size: tuple[float, float]

    @property
    def table_ids(self) -> list[str]:
        return [name if "/" in name else f"{self.paper}/{name}" for name in self.reads]


def table(of: str) -> Callable[[Callable[..., pd.DataFrame]], Table]:
    """Declare `function(trials, rules)`, which returns a DataFrame that sums up an experiment.

    `trials` has a row for each row that the experiment returned: `cell`, the settings, `trial`
    and the measurements. `rules` holds the config's `audit` keys, such as `rules.confidence`.

    Parameters
    ----------
    of
        The experiment's name.

    Examples
    --------
    >>> @table(of="means")
    ... def typical(trials, rules):
    ...     return trials.groupby("n", as_index=False).error.median()
    >>> typical.name
    'typical'
    """
    return lambda function: Table(function, of)


def figure(
    reads: Sequence[str],
    title: str,
    caption: str = "",
    departs: str = "",
    size: tuple[float, float] = (4.4, 3.0),
) -> Callable[[Callable[..., pd.DataFrame]], Plot]:
    """Declare `function(figure, *tables)`, which draws and returns a DataFrame of what it drew.

    `figure` is an empty matplotlib Figure or SubFigure: start with `figure.subplots()`. Drawing
    with pyplot or pandas works too. Random draws, as for jitter, are the same in every run.

    Parameters
    ----------
    reads
        The names of the tables to pass: those made by `table`, or EXPERIMENT_trials.
    title, caption
        Shown in the report and the gallery. They should quote no setting or result, since those
        can change: put them in the drawing.
    departs
        What you assumed, or changed from the paper's figure.
    size
        Width and height, in inches.

    Examples
    --------
    >>> @figure(reads=["typical"], title="The error falls with n")
    ... def errors(figure, typical):
    ...     figure.subplots().loglog(typical.n, typical.error)
    ...     return typical
    >>> errors.reads
    ('typical',)
    """
    names = (reads,) if isinstance(reads, str) else tuple(reads)
    return lambda function: Plot(function, names, title, caption, departs, size)
