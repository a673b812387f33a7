"""The base class of a paper's experiments, tables and figures.

Each is a function that an author has decorated. This class gives it its id, and words errors so
that they point to its line. The subclasses are `Experiment` (experiments.py), and `Table` and
`Plot` (tables_and_figures.py).
"""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lowrank_audit.base.errors import InputError


@dataclass(frozen=True)
class Declared:
    function: Callable[..., Any]
    # A folder may add a function to another folder's paper. This is then that paper's key.
    extends: str = field(default="", kw_only=True)

    @property
    def paper(self) -> str:
        """The paper's key: its folder's name, which comes second in the name of each module."""
        return self.extends or self.function.__module__.split(".")[1]

    @property
    def package(self) -> str:
        """The package of the folder that defines the function, such as `lowrank_papers.mine`."""
        return ".".join(self.function.__module__.split(".")[:2])

    @property
    def is_users(self) -> bool:
        return not self.package.startswith("lowrank_audit.")

    @property
    def folder(self) -> Path:
        """The folder that defines the function."""
        return Path(sys.modules[self.package].__path__[0])

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def id(self) -> str:
        return f"{self.paper}/{self.name}"

    def mistake(self, message: str) -> InputError:
        """An error that names this function's file and line."""
        code = self.function.__code__
        return InputError(f"{code.co_filename}, line {code.co_firstlineno}: {self.name} {message}")

    def frame(self, *arguments: Any) -> Any:
        """The DataFrame that a table's or a figure's function returns for these arguments."""
        try:
            inspect.signature(self.function).bind(*arguments)
        except TypeError as error:
            raise self.mistake(f"must take {len(arguments)} arguments: {error}") from None
        result = self.function(*arguments)
        if not hasattr(result, "columns"):
            raise self.mistake(
                f"must return a DataFrame of its numbers, not {type(result).__name__}"
            )
        # After a groupby the keys are in the index, which would not be saved.
        index_names = {name for name in result.index.names if name is not None}
        if index_names and index_names.isdisjoint(result.columns):
            return result.reset_index()
        return result
