"""Hashes of values and of files, and the libraries' versions."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from lowrank_audit.home import PACKAGE
from lowrank_audit.paper import file_tracking, loading

Hashes = dict[str, str]  # by the file's name, as `name_of` gives it
ABSENT = "absent"


def digest(value: Any) -> str:
    """A short hash of a JSON value. Keys are sorted, so it sees which value has which name."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path | str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def hashes(files: Iterable[Path]) -> Hashes:
    return {name_of(path): _hash(path) for path in files}


def unchanged(name: str, before: str) -> bool:
    try:
        return _hash(path_of(name)) == before
    except OSError:
        return False


def roots() -> dict[str, Path]:
    return {PACKAGE.name: PACKAGE} | loading.LOADED


def name_of(path: Path) -> str:
    """A name that still fits once the run, the paper or the package has been moved."""
    if not path.is_absolute():
        return path.as_posix()
    for name, root in roots().items():
        if path.is_relative_to(root):
            return f"<{name}>{path.relative_to(root).as_posix()}"
    return os.path.relpath(path)


def path_of(name: str) -> Path:
    root, _, rest = name[1:].partition(">")
    return roots()[root] / rest if name.startswith("<") and root in roots() else Path(name)


def _hash(path: Path) -> str:
    if path.is_dir():
        return digest([entry.name for entry in file_tracking.entries(path.resolve())])
    return (
        _hash_of_version(path.absolute(), file_tracking.stamp(path)) if path.is_file() else ABSENT
    )


@cache
def _hash_of_version(path: Path, stamp: file_tracking.Stamp) -> str:
    """Many jobs read one file, which is hashed again only if it has been touched meanwhile."""
    return file_digest(path)


@cache
def installed(library: str) -> str:
    return next((one.version for one in metadata.distributions(name=library)), ABSENT)


def versions() -> dict[str, str]:
    """Those that every parquet file carries."""
    return {name: installed(name) for name in ("numpy", "scipy", "numba", "pandas", "pyarrow")}


@cache
def libraries(top: str) -> set[str]:
    """The installed libraries that provide this import, and all that they require."""
    found: set[str] = set()
    waiting = [top] if installed(top) != ABSENT else list(_providers().get(top, []))
    while waiting:
        if (name := waiting.pop().lower()) not in found and installed(name) != ABSENT:
            found.add(name)
            needs = (line for line in metadata.requires(name) or [] if "extra ==" not in line)
            waiting += [re.split(r"[^\w.-]", line)[0] for line in needs]
    return found


_providers = cache(metadata.packages_distributions)
