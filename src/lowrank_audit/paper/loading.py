"""Importing a user's paper or plugin from anywhere on disk, and pointing to the mistakes in it.

A paper is a folder, and a plugin is a single Python file that the config lists. The folder `mine`
becomes the package `lowrank_papers.mine`. Every process that needs a paper calls `register` first,
usually through `catalogue.find`.
"""

import hashlib
import os
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_loader
from pathlib import Path
from types import ModuleType

from lowrank_audit import home
from lowrank_audit.base.errors import InputError
from lowrank_audit.base.seeds import seeded
from lowrank_audit.paper import file_tracking

BUILT_IN = sorted(path.parent.name for path in home.PACKAGE.glob("*/paper.py"))

PACKAGE = "lowrank_papers"
# This environment variable lists the registered folders, so that a child process, such as one in a
# multiprocessing pool, can register them too when it imports `lowrank_papers`.
VARIABLE = "LOWRANK_AUDIT_PAPERS"
LOADED: dict[str, Path] = {}  # the registered folders and plugins, by their name in PACKAGE
_registered_sources: dict[str, dict[Path, bytes]] = {}


class _PaperLoader(SourceFileLoader):
    """Runs a user's module in the same way in every process.

    Random numbers that the module draws while it is imported are seeded by its name alone. If it
    changes the working directory, that is undone, since all our own paths are relative to it.
    """

    def exec_module(self, module: ModuleType) -> None:
        with chdir("."), seeded("import", self.name.split(".")[2:]):
            super().exec_module(module)


class _PaperFinder:
    """Finds the modules under `lowrank_papers` in the registered folders."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        top, *parts = name.split(".")
        if top != PACKAGE:
            return None
        if len(parts) > 1:
            spec = PathFinder.find_spec(name, path)
            if spec and isinstance(spec.loader, SourceFileLoader):
                spec.loader = _PaperLoader(name, spec.loader.path)
            return spec
        if parts and LOADED[parts[0]].is_file():
            return spec_from_loader(name, _PaperLoader(name, str(LOADED[parts[0]])))
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(LOADED[key]) for key in parts]
        return spec


def register(entry: str) -> tuple[str, Path]:
    """Make a folder or a plugin importable, and return its module's name and its path.

    If it has been edited since it was last imported, the next import reads it afresh.
    """
    if _PaperFinder not in sys.meta_path:
        sys.meta_path.insert(0, _PaperFinder)
    path = Path(entry).expanduser().resolve()
    key = path.name
    if path.is_file():
        # Two plugins may have the same file name, so the key is a hash of the config's entry. It
        # cannot clash with a paper's key, since none starts with an underscore.
        key = f"_{hashlib.sha256(entry.encode()).hexdigest()[:8]}"
    module = f"{PACKAGE}.{key}"

    if file_tracking.anything_changed():
        file_tracking.forget()
    contents = {file: file.read_bytes() for file in sources(path) if file.is_file()}
    if _registered_sources.get(module) != contents:
        unload(module)
    _registered_sources[module] = contents

    LOADED[key] = path
    os.environ[VARIABLE] = os.pathsep.join(str(root) for root in LOADED.values() if root.is_dir())
    file_tracking.watch(path)
    return module, path


def register_all(papers: Iterable[str], plugins: Iterable[str]) -> None:
    """Register all that a config lists. Nothing is imported yet."""
    users_papers = [entry for entry in papers if entry not in BUILT_IN]
    for entry in [*users_papers, *plugins]:
        register(entry)


def unload(package: str) -> None:
    """Make the next import of a paper's modules run them again."""
    for name in list(sys.modules):
        if name == package or name.startswith(f"{package}."):
            del sys.modules[name]
    invalidate_caches()


def sources(path: Path) -> list[Path]:
    """The files of a folder that may declare something, or the plugin itself."""
    if path.is_file():
        return [path]
    return sorted([*path.glob("*.py"), *path.glob("[!.]*/*.py")])


@contextmanager
def users_code() -> Iterator[None]:
    """Turn an error that passed through a user's paper into a message with its file and line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if message := describe_with_line(error):
            raise InputError(message) from None
        raise


def describe_with_line(error: BaseException) -> str:
    """Return "FILE, line N: error", for the traceback's last frame in a user's paper or plugin.

    The result is empty if the error did not pass through the user's code.
    """
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    users_lines = [
        (frame.filename, frame.lineno)
        for frame in frames
        if any(Path(frame.filename).is_relative_to(root) for root in LOADED.values())
    ]
    if isinstance(error, SyntaxError) and Path(error.filename or "").is_file():
        users_lines.append((str(error.filename), error.lineno))
    if not users_lines:
        return ""
    file, line = users_lines[-1]
    return f"{file}, line {line}: {describe(error, Path(file))}"


def describe(error: BaseException, file: Path = Path("paper.py")) -> str:
    """The error in one line, with advice if it is a common slip in the user's `file`."""
    if isinstance(error, InputError):
        return str(error)
    text = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    if isinstance(error, ModuleNotFoundError) and file.with_name(f"{error.name}.py").exists():
        return f"{text}. Import a file of your own with a dot: `from .{error.name} import …`"
    if isinstance(error, OSError) and error.filename:
        name = str(error.filename)
        if (file.parent / name).exists() and not Path(name).exists():
            advice = f"write `Path(__file__).parent / {name!r}`"
            return f"{text}. Jobs run in the run's folder, so {advice}"
    return text
