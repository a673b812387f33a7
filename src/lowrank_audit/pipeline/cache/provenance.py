"""What trials were made from, as their job saw it, and whether all of that is still the same.

The job knows which modules were imported and which files were read. Of those modules, only the
statements that the experiment needs count, and of those files, the ones that these statements read.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.seeds import stream
from lowrank_audit.home import PACKAGE
from lowrank_audit.paper import file_tracking, loading
from lowrank_audit.paper.experiments import Experiment, Trial
from lowrank_audit.pipeline.cache import hashing
from lowrank_audit.pipeline.cache.hashing import digest, name_of, path_of
from lowrank_audit.pipeline.cache.slicing import LISTS, Statement, statements

Origin = dict[str, Any]  # as JSON: see `of`
Root = tuple[str, str]  # a module, and a name in it

# These only hand a trial its seed. The draws that they give count in place of their source.
HARNESS = {Trial.__module__, stream.__module__, "__main__"}
BY_NAME = {"import_module", "__import__"}  # which tell nothing if the module is loaded already
ANY_OWN_NAME = {"globals", "eval", "exec", "__name__"}
ANY_OTHER_NAME = {"getattr", "vars", "__dict__", "getmembers", "attrgetter", "methodcaller"}
# Whose attributes may be a module's names. The first module is the experiment's own.
ASKED_BY = {"ours": ("ours", "first", "other"), "other": ("first", "other"), "first": ("other",)}
# These libraries read files through Python, except in the functions and modules of `NATIVE`.
OPEN = {
    *sys.stdlib_module_names, PACKAGE.name, loading.PACKAGE, "numpy", "scipy", "pandas", "numba",
    "llvmlite", "sklearn", "networkx", "sympy", "mpmath", "matplotlib", "tqdm", "yaml",
}  # fmt: skip
NATIVE = {
    "read_parquet", "read_feather", "read_orc", "read_hdf", "HDFStore", "mmread", "sqlite3",
    "ctypes", "ctypeslib", "subprocess", "system", "popen", "multiprocessing",
    "ProcessPoolExecutor",
}  # fmt: skip


class Slice:
    """The statements that some functions need, in these modules and in those that they import."""

    def __init__(self, roots: Iterable[Root], files: dict[str, Path], follow: str) -> None:
        """`follow` is "all", "top" for the user's top-level imports alone, or "none"."""
        self.files, self.follow, self.tops = dict[str, Path](), follow, set[str]()
        self.kept: dict[str, dict[int, Statement]] = defaultdict(dict)
        self._names: dict[str, set[str]] = defaultdict(set)
        self._attributes: dict[str, set[str]] = defaultdict(set)  # by the kind of module that asks
        self.roots = list(roots)
        for module, name in self.roots:
            self._names[module].add(name)
            self._reach(module)
        self.files |= files
        while sum([self._grow(module) for module in list(self.files)]):
            pass

    def every(self) -> Iterator[tuple[Path, Statement]]:
        for module, path in sorted(self.files.items()):
            yield from ((path, one) for _, one in sorted(self.kept[module].items()))

    def parts(self) -> dict[str, str]:
        """A hash of each statement, under words that name it, and of their order."""
        found: dict[str, Any] = defaultdict(list)
        for path, one in self.every():
            is_import = isinstance(one.tree, ast.Import | ast.ImportFrom)
            if not (is_import and path.is_relative_to(PACKAGE)):
                what = one.label.partition(" = ")[0][:40]
                found[f"`{what}` in {path.name}"].append(_text(one.tree))
                if not (is_import or isinstance(one.tree, ast.FunctionDef)):
                    found[f"the order of {path.name}"].append(what)
        return {label: digest(texts) for label, texts in found.items()}

    def _grow(self, module: str) -> bool:
        """Keep what the statements kept so far may need of a module. Whether that is more."""
        kept, names, path = self.kept[module], self._names[module], self.files[module]
        size, ours = len(self.files) + len(kept), PACKAGE in path.parents
        kind = "ours" if ours else "first" if module == self.roots[0][0] else "other"
        asked = names.union(*(self._attributes[asker] for asker in ASKED_BY[kind]))
        everything = names & ANY_OWN_NAME or (kind == "other" and asked & ANY_OTHER_NAME)
        for index, one in enumerate(statements(_source(path))):
            defines = one.defines
            if index in kept:
                continue
            if defines is None or defines & asked or (everything and not defines & LISTS):
                kept[index] = one
                names |= one.names
                self._attributes[kind] |= one.attributes | (one.names & ANY_OTHER_NAME)
                self._import(module, one, needed=True)
            elif not ours and isinstance(one.tree, ast.Import | ast.ImportFrom):
                self._import(module, one, needed=False)  # it may still do something
        if any("*" in one.attributes for one in kept.values()):
            self._attributes[kind] |= names
        return len(self.files) + len(kept) > size

    def _import(self, module: str, one: Statement, needed: bool) -> None:
        package = module if self.files[module].stem == "__init__" else module.rpartition(".")[0]
        at_top = not isinstance(one.tree, ast.FunctionDef | ast.ClassDef)
        for name in one.imports:
            if name.startswith("." * (package.count(".") + 2) if package else "."):
                continue  # Python refuses this import too
            name = resolve_name(name, package)
            top = name.partition(".")[0]
            self.tops |= {top} if needed else set()
            users = top != PACKAGE.name
            if {"all": needed or users, "top": at_top and users}.get(self.follow):
                self._reach(name)

    def _reach(self, name: str) -> None:
        """A module that was really imported, with the packages above it."""
        while name and name not in self.files:
            path = file_tracking.file_of(sys.modules.get(name))
            if (
                path
                and name not in HARNESS
                and (PACKAGE in path.parents or file_tracking.is_users(path))
            ):
                self.files[name] = path
            name = name.rpartition(".")[0] * (self.follow != "none")


def key(experiment: Experiment) -> dict[str, str]:
    """What can be known before a job runs: the function within its own file, and the draws."""
    parts = Slice([_root(experiment)], {}, "none").parts()
    return {"source": digest(parts), "draws": digest(Trial(0, "", 0).rng(n=1).random())}


def of(experiment: Experiment, more: Iterable[Root] = ()) -> Origin:
    """All that the trials of this process have used so far. `more` are functions in the grid."""
    roots, files = [_root(experiment), *sorted(more)], dict[str, Path]()
    home = Path(experiment.function.__code__.co_filename)
    folders = [root for root in loading.LOADED.values() if root in home.parents]
    while True:
        used = Slice(roots, files, "all")
        lines = {(str(path), line) for path, one in used.every() for line in one.lines}
        read = {path for path, readers in file_tracking.READERS.items() if readers & lines}
        words = {word for _, one in used.every() for word in one.names | one.attributes}
        loaded = {*file_tracking.SOURCES} if words & BY_NAME else read & {*file_tracking.SOURCES}
        compiled = read & {*file_tracking.COMPILED} | {
            p for p in used.files.values() if p.suffix != ".py"
        }
        tops = {*used.tops, *(module.partition(".")[0] for module, _ in roots)}
        tops -= {module.partition(".")[0] for module in used.files}
        unseen = folders if compiled or tops - OPEN or (words | tops) & NATIVE else []
        loaded |= {path for root in unseen for path in loading.sources(root)}  # a pool's imports
        if not (new := loaded - {*used.files.values()}):
            break
        names = {file_tracking.file_of(module): name for name, module in list(sys.modules.items())}
        files = used.files | {names.get(path, name_of(path)): path for path in new}
    if rebuilt := [
        p
        for p in compiled & {*file_tracking.COMPILED}
        if file_tracking.COMPILED[p] != file_tracking.stamp(p)
    ]:
        raise InputError(f"{rebuilt[0]} was rebuilt after it was loaded: restart Python")
    data = {
        p for p in read - {*file_tracking.SOURCES} if p.suffix not in file_tracking.PROSE
    } | compiled
    needed = (hashing.libraries(top) for top in {"numpy", *tops} - {*sys.stdlib_module_names})
    own = ((path, one) for path, one in used.every() if PACKAGE not in path.parents)
    seeded = (f"{path.name}, line {line}" for path, one in own for line in one.seeds)
    nearby = {path for root in unseen for path in file_tracking.data_files(root)}
    nearby -= {path for made in file_tracking.WRITTEN for path in (made, *made.parents)}
    return {
        "roots": roots,
        "modules": {m: [name_of(p), _hash(_source(p))] for m, p in used.files.items()},
        "parts": used.parts(),
        "libraries": {name: hashing.installed(name) for name in set().union(*needed)},
        "read": hashing.hashes([*data, *experiment.data_files]),
        "nearby": hashing.hashes(nearby),
        # Where trials may get the same draws; None if they ask `trial` for their own.
        "seeded": None if any(map(_asks_trial, used.every())) else sorted(seeded),
    }


class Tracer:
    """Keeps an origin up to date while trials run. Make it before the first."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.origin, self.seen = experiment, of(experiment), ()
        self.nearby = self.origin["nearby"]

    def now(self, more: set[Root]) -> Origin:
        if edited := {*file_tracking.changed()} - {*file_tracking.SOURCES}:
            raise edited_meanwhile(min(edited))
        readers = sum(map(len, file_tracking.READERS.values()))
        seen: Any = len(sys.modules), len(more), len(file_tracking.WRITTEN), readers
        if seen != self.seen:
            self.origin, self.seen = of(self.experiment, more), seen
        # What may have been read, and has changed since the trials began, can never match.
        nearby = ((name, self.nearby.get(name, now)) for name, now in self.origin["nearby"].items())
        return self.origin | {"nearby": {n: h * hashing.unchanged(n, h) for n, h in nearby}}


def changes(origin: Origin) -> list[str]:
    """Words for each thing that is no longer as it was."""
    found = [
        f"{name} went from {then} to {now}"
        for name, then in origin["libraries"].items()
        if (now := hashing.installed(name)) != then
    ]
    for name, then in (origin["nearby"] | origin["read"]).items():
        if not hashing.unchanged(name, then):
            found.append(f"{name.replace('>', '/').lstrip('<').removesuffix('/.')} changed")
    files = {
        module: file_tracking.file_of(sys.modules.get(module)) or path_of(name).resolve()
        for module, (name, _) in origin["modules"].items()
    }
    if any(_hash(_source(files[m])) != then for m, (_, then) in origin["modules"].items()):
        old, new = origin["parts"], _parts_now(origin["roots"], files)
        labels = [label for label in new | old if old.get(label) != new.get(label)]
        named = [label for label in labels if label.startswith("`")]
        edited = [label for label in named if label in old and label in new]
        found += [f"{label} changed" for label in edited or named or labels]
    return found


def require_one_version(experiment: str, origins: Iterable[Origin]) -> None:
    """Refuse to mix trials from before and after an edit."""
    seen: dict[str, Any] = {}
    for origin in origins:
        code = {digest([origin["roots"], sorted(origin["modules"])]): origin["parts"]}
        for name, value in (origin["read"] | code).items():
            if seen.setdefault(name, value) != value:
                raise edited_meanwhile(f"the code or data of {experiment}")


def edited_meanwhile(what: object) -> InputError:
    return InputError(f"{what} changed while trials were running. Run again: those made are kept.")


def may_read_unseen(source: bytes) -> bool:
    """Whether a module may read files in a way that no audit event tells of."""
    tops = {name.partition(".")[0] for one in statements(source) for name in one.imports}
    words = tops.union(*(one.attributes for one in statements(source)))
    return bool(tops - OPEN - {""} or words & NATIVE)


def _parts_now(roots: list[Root], files: dict[str, Path]) -> dict[str, str]:
    sources = tuple((module, path, _source(path)) for module, path in files.items())
    try:
        return _parts_of(tuple(map(tuple, roots)), sources)
    except SyntaxError:  # in a module that only the trials import
        return {}


@cache
def _parts_of(roots: Any, sources: Any) -> dict[str, str]:
    return Slice(roots, {module: path for module, path, _ in sources}, "top").parts()


def _root(experiment: Experiment) -> Root:
    return experiment.function.__module__, experiment.name


def _asks_trial(found: tuple[Path, Statement]) -> bool:
    calls = (part.func for part in ast.walk(found[1].tree) if isinstance(part, ast.Call))
    return "number" in found[1].attributes or any(getattr(f, "attr", "") == "rng" for f in calls)


def _source(path: Path) -> bytes:
    """As this process imported it, if it did. The file may have been edited since."""
    if path in file_tracking.SOURCES:
        return file_tracking.SOURCES[path]
    return _saved(path, None if PACKAGE in path.parents else file_tracking.stamp(path))


@cache
def _saved(path: Path, stamp: file_tracking.Stamp) -> bytes:
    return path.read_bytes() if path.suffix == ".py" and path.is_file() else b""


_text = cache(ast.dump)
_hash = cache(lambda source: digest(source.hex()))
