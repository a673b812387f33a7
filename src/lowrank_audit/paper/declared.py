"""What experiments, tables and figures share: a function that belongs to a paper."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lowrank_audit.errors import InputError


@dataclass(frozen=True)
class Declared:
    function: Callable[..., Any]
    extends: str = field(default="", kw_only=True)  # the paper that it is added to, if not its own

    @property
    def paper(self) -> str:
        """The paper's key: its folder's name, which comes second in the name of each module."""
        return self.extends or self.function.__module__.split(".")[1]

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
