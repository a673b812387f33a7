"""Atomic writes: a file appears whole or not at all. Every stage writes its outputs this way."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lowrank_audit.base.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write; it becomes `path` only if the block ends without error."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def copy(source: Path, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_bytes(source.read_bytes())
