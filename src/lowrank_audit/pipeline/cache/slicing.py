"""A module's top-level statements, with what each defines and uses.

With these, an experiment can depend on only the part of a file that it needs. Comments, docstrings
and formatting play no part.
"""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from copy import copy
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

from lowrank_audit.base.lazy import for_type_checkers
from lowrank_audit.paper.layout_errors import DECORATORS, PARTS

LISTS = {*PARTS, "COLUMNS", "LATEX_TABLES"}
PLAIN_DECORATORS = {*DECORATORS, "jit", "njit", "cache", "lru_cache"}  # they register nothing
# A call into these, whose result is assigned, is taken to change nothing else.
HARMLESS = {*sys.stdlib_module_names, "lowrank_audit", "numpy", "scipy", "pandas", "sympy"}
DRAWING = {"print", "matplotlib", "seaborn"}  # no call into these can change a trial
DRAWS = re.compile(r"rand|rng|rvs|seed|sample|^(next|exec|eval|setattr|globals|vars)$", re.I)
SEEDS = re.compile(r"(\w*seed|srand\w*|default_rng|RandomState|Random|PRNGKey|PCG64|MT19937)$")


class Statement(NamedTuple):
    label: str
    lines: range
    tree: ast.stmt
    defines: set[str] | None  # None if it may do more than define these names
    names: set[str]  # the global ones that it uses
    attributes: set[str]  # which may be names in other modules
    imports: list[str]  # with a dot for each level of a relative import
    seeds: list[int]  # the lines that seed a generator each time that they are called


@cache
def statements(source: bytes) -> list[Statement]:
    """An import of several names counts as one statement for each."""
    nodes = [one for node in ast.parse(source).body for one in _apart(node)]
    origins = {  # of each imported name, its module's dotted path
        _bound(node): [*_modules(node)][-1].split(".")
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    own = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    found = []
    for node in nodes:
        parts = list(ast.walk(node))
        for part in parts:
            _strip(part)
        names = {part.id for part in parts if isinstance(part, ast.Name)}
        attributes = {part.attr for part in parts if isinstance(part, ast.Attribute)}
        attributes |= {part.name for part in parts if isinstance(part, ast.alias)}
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names &= {*_globals(compile(ast.Module([node], []), "<slice>", "exec"))}
        calls = [part for part in parts if isinstance(part, ast.Call)]
        seeds = [c.lineno for c in calls if (c.args or c.keywords) and SEEDS.match(_last(c.func))]
        fixed = (
            k for c in calls for k in c.keywords if type(getattr(k.value, "value", 0.0)) is int
        )
        seeds += [k.lineno for k in fixed if k.arg in ("seed", "random_state")]
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        found.append(
            Statement(
                label=getattr(node, "name", "") or ast.unparse(node).partition("\n")[0],
                lines=range(first, (node.end_lineno or first) + 1),
                tree=node,
                defines=_defines(node, parts, origins, own),
                names=names,
                attributes=attributes,
                imports=[module for part in parts for module in _modules(part)],
                seeds=seeds if isinstance(node, ast.FunctionDef | ast.ClassDef) else [],
            )
        )
    return found


def _apart(node: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            (one := copy(node)).names = [alias]
            yield one
    elif isinstance(node, ast.If) and for_type_checkers(node):
        yield from (one for inner in [*node.body, *node.orelse] for one in _apart(inner))
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
        yield from node.orelse
    elif not _is_text(node):
        yield node


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _strip(node: Any) -> None:
    """Remove docstrings, and the `cost` of an experiment."""
    if isinstance(getattr(node, "body", None), list):
        node.body = [inner for inner in node.body if not _is_text(inner)] or [
            ast.parse("pass").body[0]
        ]
    if isinstance(node, ast.Call) and _last(node.func) in DECORATORS:
        node.keywords = [keyword for keyword in node.keywords if keyword.arg != "cost"]


def _globals(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _globals(inner) if isinstance(inner, CodeType) else ()


def _modules(node: ast.AST) -> Iterator[str]:
    """All that an import may load. Names that are no module are dropped later."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = "." * node.level + (f"{node.module}." if node.module else "")
        yield from (start + alias.name for alias in node.names)
    elif isinstance(node, ast.Call) and _last(node.func) == "import_module":
        yield from (str(one.value) for one in node.args[:1] if isinstance(one, ast.Constant))


def _bound(node: ast.Import | ast.ImportFrom) -> str:
    return node.names[0].asname or node.names[0].name.partition(".")[0]


def _last(node: Any) -> str:
    """The c of a.b.c or of a.b.c(…)."""
    node = getattr(node, "func", node)
    return getattr(node, "attr", "") or getattr(node, "id", "")


def _first(node: Any) -> str:
    """The a of a.b[0].c(…)."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", "")


def _defines(
    node: ast.stmt, parts: list[Any], origins: dict[str, list[str]], own: dict[str, Any]
) -> set[str] | None:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return None if _bound(node) == "*" else {_bound(node)}
    if isinstance(node, ast.FunctionDef):
        return {node.name} if {*map(_last, node.decorator_list)} <= PLAIN_DECORATORS else None
    if any(isinstance(p, ast.ClassDef | ast.FunctionDef | ast.alias) for p in parts):
        return None
    stored = [p for p in parts if isinstance(getattr(p, "ctx", None), ast.Store | ast.Del)]
    changed: list[Any] = [p for p in stored if isinstance(p, ast.Attribute | ast.Subscript)]
    changed += [p.value for p in parts if isinstance(p, ast.Expr)]
    changed += [p.target for p in parts if isinstance(p, ast.AugAssign)]  # it may be an alias
    calls = [p for p in parts if isinstance(p, ast.Call)]
    defined = {_first(p) for p in [*stored, *changed]}

    def library(part: Any) -> str:
        return origins.get(_first(part), [_first(part)])[0]

    def makes_claims(call: ast.Call) -> bool:
        inside = ast.walk(own.get(_first(call), call.func))
        return any(_last(part) == "Claim" for part in inside if isinstance(part, ast.expr))

    if any(map(makes_claims, calls)) or defined & LISTS:
        return defined if all(library(p) not in HARMLESS for p in changed) else None
    if not all(library(part) in DRAWING for part in changed):
        return None
    for call in calls:
        name, words = _first(call), [*origins.get(_first(call), []), *map(_last, ast.walk(call))]
        if name in own or any(map(DRAWS.search, words)):
            return None
        if name in origins and library(call) not in HARMLESS | DRAWING:
            return None
        if name not in origins and not hasattr(builtins, name):
            defined.add(name)  # a method may change its object
    return defined - {_first(part) for part in changed}
