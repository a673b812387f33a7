"""Importing a user's folder or plugin from anywhere on disk, and pointing to the mistakes in it."""

import hashlib
import os
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_loader
from pathlib import Path

from lowrank_audit import home
from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import file_tracking

BUILT_IN = sorted(path.parent.name for path in home.PACKAGE.glob("*/paper.py"))

# The folder `mine` is imported as the package `lowrank_papers.mine`, and a plugin beside it.
PACKAGE = "lowrank_papers"
VARIABLE = "LOWRANK_AUDIT_PAPERS"  # lists the folders for the processes of a pool
LOADED: dict[str, Path] = {}
_imported_at: dict[str, list[tuple[Path, int]]] = {}


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        top, *parts = name.split(".")
        if top != PACKAGE or len(parts) > 1:
            return None
        if parts and LOADED[parts[0]].is_file():
            return spec_from_loader(name, SourceFileLoader(name, str(LOADED[parts[0]])))
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(LOADED[key]) for key in parts]
        return spec


def register(entry: str) -> tuple[str, Path]:
    """Make a folder or a plugin importable, afresh if it has been edited: its module and path."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    path = Path(entry).expanduser().resolve()
    # Two plugins may have one name. A paper's key starts with a letter.
    key = f"_{hashlib.sha256(entry.encode()).hexdigest()[:8]}" if path.is_file() else path.name
    module, times = f"{PACKAGE}.{key}", [(f, f.stat().st_mtime_ns) for f in sources(path)]
    if file_tracking.changed():
        file_tracking.forget()
    if _imported_at.get(module) != times:
        for name in [name for name in sys.modules if f"{name}.".startswith(f"{module}.")]:
            del sys.modules[name]
        invalidate_caches()
    LOADED[key], _imported_at[module] = path, times
    os.environ[VARIABLE] = os.pathsep.join(str(one) for one in LOADED.values() if one.is_dir())
    file_tracking.watch(path)
    return module, path


def register_all(papers: Iterable[str], plugins: Iterable[str]) -> None:
    """All that a config lists. Nothing is imported yet."""
    for entry in [*(entry for entry in papers if entry not in BUILT_IN), *plugins]:
        register(entry)


def sources(path: Path) -> list[Path]:
    """The files of a folder that may declare something, or the plugin itself."""
    return [path] if path.is_file() else sorted([*path.glob("*.py"), *path.glob("[!.]*/*.py")])


@contextmanager
def users_code() -> Iterator[None]:
    """An error that passed through a user's folder or plugin names its last line there."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if told := placed(error):
            raise InputError(told) from None
        raise


def placed(error: BaseException) -> str:
    """The error after its last line in a user's folder or plugin; nothing if it has none."""
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    own = [
        (frame.filename, frame.lineno)
        for frame in frames
        if any(map(Path(frame.filename).is_relative_to, LOADED.values()))
    ]
    if isinstance(error, SyntaxError) and Path(error.filename or "").is_file():
        own.append((str(error.filename), error.lineno))
    return f"{own[-1][0]}, line {own[-1][1]}: {plainly(error, Path(own[-1][0]))}" if own else ""


def plainly(error: BaseException, file: Path = Path("paper.py")) -> str:
    if isinstance(error, InputError):
        return str(error)
    text = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    if isinstance(error, ModuleNotFoundError) and file.with_name(f"{error.name}.py").exists():
        return f"{text}. Import a file of your own with a dot: `from .{error.name} import …`"
    if (
        isinstance(error, OSError)
        and (name := error.filename)
        and (file.parent / str(name)).exists()
        and not Path(str(name)).exists()
    ):
        return f"{text}. Jobs run in the run's folder, so write `Path(__file__).parent / {name!r}`"
    return text
