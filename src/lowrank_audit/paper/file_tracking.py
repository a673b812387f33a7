"""Recording what a user's code opens, lists, imports, writes and names to other programs.

Python reports these through audit events. `loading` starts the recording when it registers a
user's paper, and `pipeline/cache/dependencies.py` turns the record into hashes, so that
results are computed again when something that they used has changed.

The events are those of `sys.addaudithook`, and have nothing to do with auditing a paper. A
*watched* folder is that of a user's paper or plugin. A *variable* is an environment variable.
"""

import os
import re
import shlex
import shutil
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from lowrank_audit.base import patches
from lowrank_audit.home import PACKAGE

SITE_FOLDERS = {"site-packages", "dist-packages", Path(sysconfig.get_path("purelib")).name}
SYSTEM_FOLDERS = (
    "/bin/", "/dev/", "/etc/", "/lib/", "/proc/", "/sys/", "/usr/bin/", "/usr/lib", "/usr/share/",
    f"{sys.base_prefix}/lib/", f"{sys.base_prefix}/bin/", f"{sys.prefix}/bin/",
)  # fmt: skip
HANDLED_EVENTS = {
    "ctypes.dlopen", "import", "open", "os.fork", "os.listdir", "os.putenv", "os.rename",
    "os.scandir", "os.system", "sqlite3.connect", "subprocess.Popen",
}  # fmt: skip
OUR_THREADS = "lowrank-audit"  # how the name of a thread that we start begins
# Set by a worker to "PID:FILE". The processes of a trial's pool append to FILE what they read.
POOL_LOG_VARIABLE = "LOWRANK_AUDIT_POOL_LOG"
NUMBA_CACHE_SUFFIXES = (".nbi", ".nbc")

# A file's stamp is the time of its last change and its size, so it changes whenever the file does.
# The stamp of an absent file is None.
Stamp = tuple[int, int] | None


@dataclass
class Activity:
    """What users' code has done in this process. Each stamp is from the file's first use."""

    opened: dict[Path, Stamp] = field(default_factory=dict)
    # Files that it asked about or handed to a library, but that Python was not seen to open.
    mentioned: dict[Path, Stamp] = field(default_factory=dict)
    imported: dict[Path, Stamp] = field(default_factory=dict)
    listed: set[Path] = field(default_factory=set)
    named: set[Path] = field(default_factory=set)  # words of command lines, which may be paths
    written: set[Path] = field(default_factory=set)  # files that it wrote before any read
    variables: dict[str, str | None] = field(default_factory=dict)  # read from the environment
    set_variables: set[str] = field(default_factory=set)  # those that it set itself
    overwrites: int = 0  # how often it opened a file for writing, other than to append
    programs: int = 0  # how many processes it started


ACTIVITY = Activity()
_watched_folders: set[str] = set()
_ignored_folders: list[str] = []
_thread_state = threading.local()  # `is_recording` is true while we handle an event


def watch(folder: Path) -> None:
    """From now on, record what the code of this paper or plugin does."""
    if not _watched_folders:
        sys.addaudithook(_on_event)
        patches.report_environment_reads(_on_environment_read)
    _watched_folders.add(f"{folder}/")


@cache
def watch_mentions() -> None:
    """Also record the files that users' code only mentions. This is for jobs, not notebooks."""
    patches.report_path_uses(_on_mention)


def watch_pools(log_file: Path) -> None:
    """Have the processes of a pool report to this one, through a file."""
    log_file.touch()
    os.environ[POOL_LOG_VARIABLE] = f"{os.getpid()}:{log_file}"


def used_files() -> dict[Path, Stamp]:
    """Each file that users' code has opened or mentioned, here or in a pool, with its stamp."""
    _, _, log_file = os.environ.get(POOL_LOG_VARIABLE, "").partition(":")
    if log_file:
        for name in set(Path(log_file).read_bytes().split(b"\0")[:-1]):
            path = Path(os.fsdecode(name))
            if path not in ACTIVITY.imported:
                ACTIVITY.mentioned.setdefault(path, stamp(path))
    return ACTIVITY.mentioned | ACTIVITY.opened


def ignore(folder: Path) -> None:
    """Record nothing in this folder, which only this process uses."""
    _ignored_folders.append(f"{folder}/")


def is_users(path: Path | str) -> bool:
    """Whether a file is the user's, and not ours, the system's or an installed library's."""
    name = f"{path}/"
    parts = name.split("/")
    if name.startswith((f"{PACKAGE}/", *_ignored_folders)) or ".snakemake" in parts:
        return False
    if not SITE_FOLDERS.isdisjoint(parts):
        return False
    return _is_watched(name) or not name.startswith(SYSTEM_FOLDERS)


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ctime_ns, status.st_size


def anything_changed() -> bool:
    """Whether a file or variable that users' code has read is no longer as it was then."""
    files = ACTIVITY.opened | ACTIVITY.imported
    if any(stamp(path) != first for path, first in files.items()):
        return True
    return any(os.environ.get(name) != value for name, value in list(ACTIVITY.variables.items()))


def forget() -> None:
    """Drop the user's modules and the record, so that the next import reads everything afresh."""
    for name, module in list(sys.modules.items()):
        if file_of(module) in ACTIVITY.imported:
            parent, _, child = name.rpartition(".")
            getattr(sys.modules.get(parent), "__dict__", {}).pop(child, None)
            del sys.modules[name]
    vars(ACTIVITY).update(vars(Activity()))


def file_of(module: object) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return _absolute(file) if isinstance(file, str) else None


def _absolute(name: str | bytes | os.PathLike[Any], start: Any = None) -> Path:
    """Make a path absolute. Symbolic links are kept, so that redirecting one counts as a change."""
    path = Path(os.fsdecode(start or ""), os.fsdecode(name))
    return Path(os.path.abspath(path))  # noqa: PTH100


def _is_watched(file: str) -> bool:
    return f"{file}/".startswith(tuple(_watched_folders))


def _is_for_users_code(frame: FrameType | None) -> bool:
    """Whether a paper's code led to this call. What a library does as it loads does not count."""
    while frame:
        file = frame.f_code.co_filename
        if _is_watched(file):
            return True
        if frame.f_code.co_name == "<module>" and not is_users(file):
            return False
        frame = frame.f_back
    # A thread's stack does not show who started it. So a thread that is neither the main one nor
    # one of ours is assumed to be the user's.
    return not threading.current_thread().name.startswith(("MainThread", OUR_THREADS))


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in HANDLED_EVENTS and not getattr(_thread_state, "is_recording", False):
        with _recording():
            _handle(event, arguments, sys._getframe().f_back)


@contextmanager
def _recording() -> Iterator[None]:
    """Recording a file looks at that file too, which must not be recorded in turn."""
    _thread_state.is_recording = True
    try:
        yield
    finally:
        _thread_state.is_recording = False


def _handle(event: str, arguments: tuple[Any, ...], caller: FrameType | None) -> None:
    if event == "open":
        _on_open(arguments[0], arguments[2], caller)
    elif event == "os.rename":  # Many libraries write a temporary file, and then rename it.
        _on_open(arguments[1], os.O_WRONLY, caller)
    elif event in ("sqlite3.connect", "ctypes.dlopen"):
        _on_open(arguments[0], os.O_RDONLY, caller)
    elif event == "import":  # This has a file name only for a compiled extension.
        _on_open(arguments[1], os.O_RDONLY, caller)
    elif event in ("os.listdir", "os.scandir"):
        _on_listing(arguments[0] or ".", caller)
    elif event == "subprocess.Popen":
        _on_program(arguments[1], arguments[2], caller)
    elif event == "os.system":
        _on_program(arguments, None, caller)
    elif event == "os.fork":
        _on_program([], None, caller)
    elif event == "os.putenv" and _is_for_users_code(caller):
        ACTIVITY.set_variables.add(os.fsdecode(arguments[0]))


def _users_path(name: Any) -> Path | None:
    """The path in an event, unless that is a file descriptor or none of the user's files."""
    if not isinstance(name, str | bytes | os.PathLike) or "\0" in os.fsdecode(name):
        return None
    path = _absolute(name)
    return path if is_users(path) else None


def _is_import_machinery(frame: FrameType | None) -> bool:
    return frame is not None and "importlib" in frame.f_code.co_filename


def _on_open(name: Any, flags: int, caller: FrameType | None) -> None:
    path = _users_path(name)
    if path is None:
        return
    is_write = flags & (os.O_CREAT | os.O_WRONLY)
    if _is_import_machinery(caller):
        _on_import(path, caller)
    elif not _is_for_users_code(caller) or _is_quoting_source(caller):
        return
    elif path.suffix in NUMBA_CACHE_SUFFIXES or "__pycache__" in path.parts:
        if not is_write:
            _refuse_outdated_numba_index(path)
    elif is_write:
        if not flags & os.O_APPEND:
            ACTIVITY.overwrites += 1
        if ACTIVITY.opened.get(path) is None:
            ACTIVITY.written.add(path)
    elif path not in ACTIVITY.written:
        _record(ACTIVITY.opened, path)
    ACTIVITY.mentioned.pop(path, None)


def _is_quoting_source(frame: FrameType | None) -> bool:
    """Whether Python reads a module only to show a line of it, as for a warning."""
    return frame is not None and frame.f_globals.get("__name__") == "tokenize"


def _on_mention(name: Any) -> None:
    if getattr(_thread_state, "is_recording", False) or not _is_for_users_code(sys._getframe()):
        return
    with _recording():
        path = _users_path(name)
        if path is None or path in ACTIVITY.opened or path in ACTIVITY.written:
            return
        # Python and numba look at modules and their compiled forms, which count as code.
        is_code = path.suffix in (".py", *NUMBA_CACHE_SUFFIXES) or "__pycache__" in path.parts
        if not is_code and not path.is_dir():
            _record(ACTIVITY.mentioned, path)


def _record(files: dict[Path, Stamp], path: Path) -> None:
    if path in files:
        return
    files[path] = stamp(path)
    worker_id, _, log_file = os.environ.get(POOL_LOG_VARIABLE, "").partition(":")
    # The code key covers a paper's own modules, which a pool's process imports again.
    is_papers_module = path.suffix == ".py" and _is_watched(str(path))
    if log_file and int(worker_id) != os.getpid() and not is_papers_module:
        with Path(log_file).open("ab") as log:
            log.write(os.fsencode(path) + b"\0")


def _on_import(path: Path, caller: FrameType | None) -> None:
    source = path
    if path.suffix == ".pyc":
        with suppress(ValueError):
            source = Path(source_from_cache(str(path)))
    if not (_is_watched(str(source)) or _is_for_users_code(caller)) or not is_users(source):
        return
    if source != path:
        # Python is opening cached bytecode. It would miss an edit that kept the source's length and
        # was saved within the same second. An error raised in an audit hook makes the `open` fail,
        # so Python finds no bytecode and reads the source.
        raise FileNotFoundError(path)
    if ".pyc" not in path.suffixes:  # Otherwise Python is writing new bytecode.
        _record(ACTIVITY.imported, path)


def _refuse_outdated_numba_index(path: Path) -> None:
    """Make numba's cache index (.nbi) seem absent if it is older than any file that was used.

    Numba does not notice an edit to a function that the compiled one calls from another file. If it
    cannot open its index, it compiles again.
    """
    stamps = [*ACTIVITY.imported.values(), *ACTIVITY.opened.values()]
    newest = max(filter(None, stamps), default=(0, 0))
    if path.suffix == ".nbi" and (stamp(path) or newest) < newest:
        raise FileNotFoundError(path)


def _on_listing(name: Any, caller: FrameType | None) -> None:
    path = _users_path(name)
    if path and not _is_import_machinery(caller) and _is_for_users_code(caller):
        ACTIVITY.listed.add(path)


def _on_program(command: Any, folder: Any, caller: FrameType | None) -> None:
    if not _is_for_users_code(caller):
        return
    ACTIVITY.programs += 1
    if isinstance(command, str | bytes | os.PathLike):
        command = [command]
    arguments = [os.fsdecode(argument) for argument in command]
    words = {word for argument in arguments for word in _possible_paths(argument)}
    if arguments and (program := shutil.which(arguments[0])):
        words.add(program)
    paths = (_absolute(word, folder) for word in words if word)
    ACTIVITY.named.update(filter(is_users, paths))


def _possible_paths(argument: str) -> list[str]:
    """An argument may be a path, an option such as --in=PATH, or a whole line for a shell."""
    words = [argument, *re.split(r"""[\s'"=<>|&;,()]+""", argument)]
    with suppress(ValueError):
        words += shlex.split(argument)
    return words


def _on_environment_read(name: str, value: str | None) -> None:
    """Record an environment variable whose name is a literal in the user's code that reads it.

    This leaves out the many that libraries read. Of a copy of the whole environment, it keeps those
    that the copying function or module spells out.
    """
    frame = sys._getframe(1).f_back
    while frame and frame.f_globals.get("__name__") in ("os", "collections.abc"):
        frame = frame.f_back
    if frame is None or name in ACTIVITY.set_variables or not is_users(frame.f_code.co_filename):
        return
    file = frame.f_code.co_filename
    if (_is_watched(file) or Path(file) in ACTIVITY.imported) and name in _literals(frame.f_code):
        ACTIVITY.variables.setdefault(name, value)


@cache
def _literals(code: CodeType) -> set[str]:
    """The strings written in this code, and in the functions that it defines."""
    strings = set()
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            strings |= _literals(constant)
        elif isinstance(constant, tuple):
            strings.update(item for item in constant if isinstance(item, str))
        elif isinstance(constant, str):
            strings.add(constant)
    return strings
