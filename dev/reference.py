"""Write docs/reference.md from the docstrings of `lowrank_audit.paper`."""

import ast
import re
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

from lowrank_audit import paper
from lowrank_audit.base.lazy import deferred

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
SUBMODULES = ["drawing", "style"]
TOP = """# Reference: `lowrank_audit.paper`

All that a paper imports; [your own paper](your-paper.md) shows how it fits together. The examples
assume `from lowrank_audit.paper import *`, NumPy as `np` and pandas as `pd`. Those under a module
use its names without the prefix. `python dev/reference.py` writes this page.
"""


def source(module: str) -> ast.Module:
    return ast.parse(Path(str(import_module(module).__file__)).read_bytes())


def definitions(tree: ast.Module) -> Iterator[tuple[str, str, str]]:
    """Each public name with its signature and docstring, which for a constant is just below it."""
    for node, below in pairwise([*tree.body, None]):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
            yield node.name, signature(node), ast.get_docstring(node) or ""
        elif isinstance(node, ast.Assign) and isinstance(below, ast.Expr):
            for name in ast.unparse(node.targets[0]).strip("()").split(", "):
                yield name, "", ast.literal_eval(below.value).strip()


def signature(node: Any) -> str:
    """Without types. A dataclass's is its fields."""
    init = next((n for n in node.body if getattr(n, "name", "") == "__init__"), node)
    if isinstance(init, ast.FunctionDef):
        for arg in ast.walk(init.args):
            if isinstance(arg, ast.arg):
                arg.annotation = None
        return f"{node.name}({ast.unparse(init.args).removeprefix('self, ')})"
    parts = ["*"] * any("kw_only=True" in ast.unparse(each) for each in node.decorator_list)
    for field in (n for n in node.body if isinstance(n, ast.AnnAssign)):
        default = ast.unparse(field.value) if field.value else ""
        name = re.sub("^_$", "*", ast.unparse(field.target))
        parts.append(name + (default and "=" + ("…" if re.search(r"^_|\(", default) else default)))
    return f"{node.name}({', '.join(parts)})" if parts else ""


def markdown(doc: str) -> str:
    """A NumPy docstring, with its parameters as a list and its examples as code."""
    blocks = []
    for block in re.sub(r"Examples\n-+\n", "", doc).split("\n\n"):
        if block.startswith(">>>"):
            blocks.append(f"```\n{block}\n```")
            continue
        # Outside backticks, Markdown would take these for emphasis or for a tag.
        block = re.sub(r"(`[^`]*`)|[*<]", lambda found: found[1] or "\\" + found[0], block)
        if re.match(r"\w+\n-+\n", block):
            entries = re.split(r"\n(?=\S)", block)[2:]
            pairs = (re.split(r" : |\n", entry, maxsplit=1) for entry in entries)
            block = "\n".join(f"- **{name}**: {' '.join(text.split())}" for name, text in pairs)
        blocks.append(block)
    return "\n\n".join(blocks)


def entry(heading: str, call: str, doc: str) -> str:
    return "\n\n".join(filter(None, [heading, call and f"`{call}`", markdown(doc)]))


def page() -> str:
    homes = deferred(source(paper.__name__)) | {n: f"{paper.__name__}.{n}" for n in SUBMODULES}
    modules = sorted(name for name, home in homes.items() if home.endswith(f".{name}"))
    names = sorted({*paper.__all__} - {*modules}, key=lambda name: (name.lower(), name))
    entries = []
    for name in names:
        found = {each: rest for each, *rest in definitions(source(homes[name]))}
        entries.append(entry(f"## {name}", *found[name]))
    for name in modules:
        tree = source(homes[name])
        entries.append(entry(f"## {name}", "", ast.get_docstring(tree) or ""))
        entries += [entry(f"### {name}.{n}", *rest) for n, *rest in definitions(tree) if rest[1]]
    index = ", ".join(f"[`{name}`](#{name.lower()})" for name in [*names, *modules])
    return "\n\n".join([TOP.strip(), index, *entries]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
