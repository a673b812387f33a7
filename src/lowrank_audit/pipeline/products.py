"""Declaring what is made from trials: tables, and figures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# In place of an experiment's name: a row for each cell of each of the paper's main experiments.
SETTINGS = "settings"


@dataclass(frozen=True)
class Product:
    function: Callable[..., pd.DataFrame]

    @property
    def paper(self) -> str:
        return self.function.__module__.split(".")[1]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def id(self) -> str:
        return f"{self.paper}/{self.name}"


@dataclass(frozen=True)
class Table(Product):
    of: str


@dataclass(frozen=True)
class Plot(Product):
    reads: tuple[str, ...]
    title: str
    caption: str
    departs: str
    size: tuple[float, float]


def table(of: str) -> Callable[[Callable[..., pd.DataFrame]], Table]:
    """Declare `function(trials, rules) -> DataFrame`, an aggregate of the experiment `of`.

    Every experiment also has the table NAME_trials: all its rows, in the order of the config.
    """
    return lambda function: Table(function, of)


def figure(
    reads: Sequence[str], title: str, caption: str, departs: str, size: tuple[float, float]
) -> Callable[[Callable[..., pd.DataFrame]], Plot]:
    """Declare `function(figure, *tables) -> DataFrame`, which draws and returns what it drew.

    `departs` says what we assumed or changed. Neither it nor `caption` may quote a config value or
    a result, since those can change: settings belong in the drawing.
    """
    return lambda function: Plot(function, tuple(reads), title, caption, departs, size)
