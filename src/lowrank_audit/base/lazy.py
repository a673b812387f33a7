"""A package whose public names are imported on first use, so that importing it costs nothing."""

import ast
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


def deferred(tree: ast.Module) -> dict[str, str]:
    """The module of each name that this source imports under `if TYPE_CHECKING:`.

    A name that is itself a module must be imported in the form `import a.b as b`.
    """
    return {
        alias.asname or alias.name: getattr(line, "module", alias.name)
        for block in tree.body
        if _is_for_type_checkers(block)
        for line in ast.walk(block)
        if isinstance(line, ast.Import | ast.ImportFrom)
        for alias in line.names
    }


def _is_for_type_checkers(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"


def on_first_use(package: str) -> Callable[[str], Any]:
    """A `__getattr__` that carries out one of the package's `if TYPE_CHECKING:` imports."""

    @cache
    def homes() -> dict[str, str]:
        return deferred(ast.parse(Path(str(sys.modules[package].__file__)).read_bytes()))

    def get(name: str) -> Any:
        if name not in homes():
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(homes()[name])
        return module if module.__name__.endswith(f".{name}") else getattr(module, name)

    return get
