"""What a user's code really reads and imports, as Python's audit events tell it."""

import os
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from lowrank_audit.home import PACKAGE

SITES = {"site-packages", "dist-packages", Path(sysconfig.get_path("purelib")).name}
SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/lib", "/usr/share/", f"{sys.base_prefix}/lib/")
PROSE = {".tex", ".bib", ".md", ".rst", ".sty", ".cls", ".bst"}
NO_DATA = PROSE | {
    ".py", ".pyc", ".ipynb", ".yaml", ".yml", ".pdf", ".eps", ".svg", ".aux", ".bbl", ".blg",
    ".log", ".out", ".toc", ".fls", ".fdb_latexmk", ".synctex",
}  # fmt: skip

Line = tuple[str, int]
Stamp = tuple[int, int] | None

SOURCES: dict[Path, bytes] = {}  # each module of the user's, as it was imported
READERS: dict[Path, set[Line]] = defaultdict(set)  # of each file or folder: the lines that read it
WRITTEN: set[Path] = set()
COMPILED: dict[Path, Stamp] = {}  # as each was loaded, which Python does only once
_stamps: dict[Path, Stamp] = {}  # when it was first read
_roots: set[str] = set()
_users_files: set[str] = set()


def watch(root: Path) -> None:
    """From now on, note what this paper's or plugin's code reads, and what is read of it."""
    if not _roots:
        sys.addaudithook(_hear)
    _roots.add(f"{root}/")


def is_users(path: Path | str) -> bool:
    """Whether it is none of ours, the system's or a library's. Libraries count by version."""
    file, parts = str(path), str(path).split("/")
    if file.startswith(f"{PACKAGE}/") or ".snakemake" in parts:
        return False
    others = file.startswith(SYSTEM) or not {*SITES, ".cache", ".config"}.isdisjoint(parts)
    return not others or (_is_watched(file) and SITES.isdisjoint(parts))


def stamp(path: Path) -> Stamp:
    try:
        return (now := path.stat()).st_ctime_ns, now.st_size
    except OSError:
        return None


def changed() -> list[Path]:
    """The files that are no longer as they were read."""
    return [path for path, then in _stamps.items() if stamp(path) != then and not path.is_dir()]


def forget() -> None:
    """Drop the user's modules, so that the next import reads everything afresh."""
    for name, module in list(sys.modules.items()):
        if file_of(module) in SOURCES:
            parent, _, child = name.rpartition(".")
            getattr(sys.modules.get(parent), "__dict__", {}).pop(child, None)
            del sys.modules[name]
    for record in (SOURCES, READERS, _stamps):
        record.clear()


def file_of(module: object) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return _absolute(file) if isinstance(file, str) else None


def entries(folder: Path) -> list[Path]:
    """What may be data in a folder: no code, prose or hidden file, and nothing that a run made."""
    is_run = folder == Path.cwd() or (folder / "results" / "state").exists()
    left_out = ("__pycache__", "checked.json", *("results", "figures") * is_run)
    return sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith((".", "README", "LICENSE"))
        and path.name not in left_out
        and NO_DATA.isdisjoint(path.suffixes)
        and not (path / "pyvenv.cfg").exists()
        and not (path / ".snakemake").exists()
    )


def data_files(folder: Path) -> Iterator[Path]:
    """The folder and all data in it, which stand for the reads that no event tells of."""
    if folder.is_dir():
        yield folder
        for path in entries(folder):
            yield from data_files(path) if path.is_dir() and not path.is_symlink() else [path]


def _absolute(file: str) -> Path:
    return _resolved(file if file.startswith("/") else f"{Path.cwd()}/{file}")


_resolved = cache(lambda file: Path(file).resolve())


def _is_watched(file: str) -> bool:
    return any(f"{file}/".startswith(root) for root in _roots)


def _hear(event: str, given: tuple[Any, ...]) -> None:
    if event not in ("open", "os.listdir", "os.scandir", "ctypes.dlopen", "import", "compile"):
        return
    file, caller = given[event in ("import", "compile")], sys._getframe().f_back
    name = os.fsdecode(file) if isinstance(file, str | bytes | os.PathLike) else "<none>"
    if caller and name[:1] != "<" and "\0" not in name and SITES.isdisjoint(name.split("/")):
        is_import = "importlib._bootstrap" in caller.f_code.co_filename
        if is_import or event != "compile":
            _note(event, given, name, _lines(caller), is_import)


def _note(event: str, given: Any, name: str, lines: set[Line], is_import: bool) -> None:
    path = _absolute(name)
    if path.suffix == ".nbi" and lines and PACKAGE not in path.parents:
        # Numba's cache does not see an edit to a callee. Without its index, it compiles again.
        newest = max(filter(None, _stamps.values()), default=(0, 0))
        if (stamp(path) or newest) < newest:
            raise FileNotFoundError(name)
    if not (lines or _is_watched(str(path))) or not is_users(path):
        return
    if "__pycache__" in path.parts:
        if is_import and event == "open":  # a .pyc misses an edit of equal length within a second
            raise FileNotFoundError(name)
    elif event == "compile":
        SOURCES[path], _stamps[path] = given[0], stamp(path)
        READERS[path] |= lines
        _users_files.add(name)
    elif (
        path in WRITTEN or (is_import and event != "import") or not (lines or path.suffix in PROSE)
    ):
        return
    elif event == "open" and given[2] & (os.O_CREAT | os.O_WRONLY):
        if lines and not _stamps.get(path):  # what the code makes is no input
            WRITTEN.add(path)
            READERS.pop(path, None), _stamps.pop(path, None)
    else:
        READERS[path] |= lines
        _stamps.setdefault(path, stamp(path))
        if event in ("import", "ctypes.dlopen") and _stamps[path]:
            COMPILED.setdefault(path, _stamps[path])


def _lines(frame: FrameType | None) -> set[Line]:
    """The user's lines that led here, back to the top level of the module that is being run."""
    found = set()
    while frame:
        code = frame.f_code
        if code.co_filename in _users_files:
            found.add((str(_absolute(code.co_filename)), frame.f_lineno))
        is_module = code.co_name == "<module>" and not code.co_filename.startswith("<")
        if is_module and (found or not is_users(code.co_filename)):
            break
        frame = frame.f_back
    return found
