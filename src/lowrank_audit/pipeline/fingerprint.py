"""What a result depends on: the source that its code imports, and the libraries' versions."""

import hashlib
import json
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lowrank_audit.home import PACKAGE

# Importing the key depends on the values: the libraries that can change a number or a picture.
LIBRARIES = {
    "jinja2": ["jinja2"],
    "latex2mathml": ["latex2mathml"],
    "matplotlib": ["matplotlib", "pillow", "fonttools"],
    "networkx": ["networkx"],
    "numba": ["numba", "llvmlite"],
    "numpy": ["numpy"],
    "pandas": ["pandas", "numpy"],
    "pyarrow": ["pyarrow"],
    "scipy": ["scipy", "numpy"],
    "sklearn": ["scikit-learn", "scipy", "numpy"],
}

_IMPORT = re.compile(
    r"^[ \t]*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE
)
installed = cache(version)


def digest(value: Any) -> str:
    """A short hash of a JSON value. Keys are sorted, so it sees which value has which name."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path | str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def code(*modules: str) -> dict[str, Any]:
    """A hash of these modules and all that they import from the package, and library versions."""
    sources: dict[str, str] = {}
    libraries: set[str] = set()
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        libraries.update(LIBRARIES.get(name.partition(".")[0], []))
        if name not in sources and (scanned := _scan(name)):
            sources[name], imports = scanned
            waiting += imports
    return {"source": digest(sources), "libraries": {n: installed(n) for n in sorted(libraries)}}


@cache
def _scan(module: str) -> tuple[str, list[str]] | None:
    """A module's hash and every name it imports, at any depth; None if it is not one of ours."""
    top, *parts = module.split(".")
    if top != PACKAGE.name or not parts:
        return None
    path = PACKAGE.joinpath(*parts)
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    # A folder that ignores case would take the class `Table` for the module `table`.
    if not path.is_file() or parts[-1] != parts[-1].lower():
        return None
    text, imports = path.read_text(encoding="utf-8"), []
    for source, names, plain in _IMPORT.findall(text):
        imports += [source or plain, *(f"{source}.{name}" for name in re.findall(r"\w+", names))]
    return digest(text), imports
