"""A package whose public names are imported on first use, so that importing it costs nothing.

The `__init__.py` of `lowrank_audit` and of `lowrank_audit.paper` each list their imports under `if
TYPE_CHECKING:`, where Python does not run them, and set `__getattr__ = on_first_use(__name__)`.
When a name is first asked for, that function finds its import in the file's source, and runs it.
"""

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
    module_of_name = {}
    for block in filter(_is_for_type_checkers, tree.body):
        for line in ast.walk(block):
            if isinstance(line, ast.Import | ast.ImportFrom):
                for alias in line.names:
                    # Only `from a import b` has a `module`. In `import a.b as b`, it is `a.b`.
                    module = getattr(line, "module", alias.name)
                    module_of_name[alias.asname or alias.name] = module
    return module_of_name


def _is_for_type_checkers(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"


def on_first_use(package: str) -> Callable[[str], Any]:
    """A `__getattr__` that carries out one of the package's `if TYPE_CHECKING:` imports."""

    @cache
    def modules_by_name() -> dict[str, str]:
        return deferred(ast.parse(Path(str(sys.modules[package].__file__)).read_bytes()))

    def get(name: str) -> Any:
        if name not in modules_by_name():
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(modules_by_name()[name])
        # The name is either that of the module itself, or of something in it.
        return module if module.__name__.endswith(f".{name}") else getattr(module, name)

    return get
