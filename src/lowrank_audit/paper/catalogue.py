"""Finding papers, and what their folders declare."""

import pkgutil
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lowrank_audit.base.errors import InputError
from lowrank_audit.home import PACKAGE
from lowrank_audit.paper import loading
from lowrank_audit.paper.choices import Choices
from lowrank_audit.paper.declared import Declared
from lowrank_audit.paper.experiments import Experiment
from lowrank_audit.paper.loading import BUILT_IN
from lowrank_audit.paper.metadata import Paper
from lowrank_audit.paper.tables_and_figures import SETTINGS, Plot, Table

if TYPE_CHECKING:
    from lowrank_audit.manuscript.statements import Manuscript

T = TypeVar("T", bound=Declared)
RECORD = "checked.json"  # in the folder of a paper that has a LaTeX source; see `stated`


@dataclass
class Folder:
    """A paper. Each part is in paper.py, or in a module or folder that has the part's name.

    A plugin is read as a folder that has one file.
    """

    key: str
    path: Path
    package: str
    entry: str  # as the config lists it
    additions: list["Folder"] = field(default_factory=list)  # folders that extend this paper
    _parts: dict[Any, Any] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def paper(self) -> Paper:
        found = self.values("paper", "PAPER")
        if not all(isinstance(paper, Paper) for paper in found):
            raise InputError(f"{self.path / 'paper.py'}: PAPER must be a Paper(…)")
        paper = found[0] if found else Paper()
        title = paper.title or self.key
        return replace(paper, title=title, subject=paper.subject or title)

    @cached_property
    def manuscript(self) -> "Manuscript":
        """Its LaTeX source, as read. Only a paper with `latex` has one."""
        from lowrank_audit.manuscript.statements import read

        if not (main := self.path / self.paper.latex).is_file():
            raise InputError(f"{self.place_of('latex')}there is no file {main.resolve()}")
        return read(main)

    def modules(self, part: str, additions: bool = True) -> list[str]:
        """The names of the modules that may declare this part."""
        if self.path.is_file():
            return [self.package]
        names = [name for name in {"paper": 0, part: 0} if (self.path / f"{name}.py").exists()]
        names += [f"{part}.{found.name}" for found in pkgutil.iter_modules([str(self.path / part)])]
        more = [name for other in self.additions if additions for name in other.modules(part)]
        return [f"{self.package}.{name}" for name in names] + more

    def listed(self, part: str, name: str, additions: bool = True) -> list[Any]:
        """The items of each list called `name` in a part, such as CLAIMS in claims."""
        found = self.values(part, name, additions)
        if not all(isinstance(items, list | tuple | dict) for items in found):
            raise InputError(f"{self.path}: {name} must be a list, in square brackets")
        every = (list(items.items()) if isinstance(items, dict) else items for items in found)
        return list({id(item): item for items in list(every) for item in items}.values())

    @cached_property
    def experiments(self) -> list[Experiment]:
        found = self._declared("experiments", Experiment)
        for one in found:
            self._require(one, one.of, [other.name for other in found if not other.of])
        labelled = {
            name: {key: choices for key, choices in settings.items() if choices.labelled}
            for name, settings in self.settings.items()
        }
        return [replace(one, choices=labelled.get(one.of or one.name, {})) for one in found]

    @cached_property
    def settings(self) -> dict[str, dict[str, Choices]]:
        """By experiment, those that the folder and its additions declare as plain values."""
        return {
            name: {key: Choices(value, f"{part.package}.paper") for key, value in values.items()}
            for part in [self, *self.additions]
            if isinstance(part.paper.settings, Mapping)
            for name, values in part.paper.settings.items()
            if isinstance(values, Mapping)
        }

    @cached_property
    def tables(self) -> list[Table]:
        found = self._declared("tables", Table)
        for one in found:
            self._require(one, one.of, [*(e.name for e in self.experiments if not e.of), SETTINGS])
        return found

    @cached_property
    def figures(self) -> list[Plot]:
        return sorted(self._declared("figures", Plot), key=lambda plot: plot.id)

    @property
    def is_a_users(self) -> bool:
        return self.entry not in BUILT_IN

    def declares(self, item: Declared) -> bool:
        """Whether it was written in this very folder."""
        return f"{item.function.__module__}.".startswith(f"{self.package}.")

    def place_of(self, text: str) -> str:
        """The file and line that first hold `text`, for an error's message; or nothing."""
        for folder in [*self.additions, self]:
            for file in loading.sources(folder.path):
                if (found := file.read_bytes().partition(text.encode()))[1]:
                    return f"{file}, line {len((found[0] + b'.').splitlines())}: "
        return ""

    def _imported(self, part: str, additions: bool) -> list[dict[str, Any]]:
        if (key := (part, additions and len(self.additions))) not in self._parts:
            with loading.users_code():
                self._parts[key] = [vars(import_module(n)) for n in self.modules(part, additions)]
        return self._parts[key]

    def values(self, part: str, name: str, additions: bool = False) -> list[Any]:
        """What is called `name` in each module of a part."""
        return [module[name] for module in self._imported(part, additions) if name in module]

    def _declared(self, part: str, kind: type[T]) -> list[T]:
        found: dict[str, T] = {}
        for item in (item for module in self._imported(part, True) for item in module.values()):
            if isinstance(item, kind) and any(f.declares(item) for f in [self, *self.additions]):
                first = found.setdefault(item.name, replace(item, extends=self.key))
                if first.function is not item.function:
                    raise item.mistake(f"is already the name of one of {self.key}'s {part}")
        return list(found.values())

    def _require(self, item: Declared, experiment: str, names: list[str]) -> None:
        if experiment and experiment not in names:
            raise item.mistake(
                f"is of {experiment!r}, but {self.key}'s experiments are {', '.join(names)}"
            )


def find(entries: Iterable[str]) -> list[Folder]:
    """The papers of the config's `papers`: built-in keys, and paths of folders."""
    folders: dict[str, Folder] = {}
    for entry in entries:
        folder = _open(entry)
        if folder.key in folders:
            raise InputError(f"papers: two have the key {folder.key}; rename one's folder")
        folders[folder.key] = folder
    papers = {key: folder for key, folder in folders.items() if not folder.paper.extends}
    for folder in folders.values():
        if base := folder.paper.extends:
            if base not in papers:
                raise InputError(f"{folder.path} extends {base}, so list that under `papers` too")
            papers[base].additions.append(folder)
    return list(papers.values())


def _open(entry: str) -> Folder:
    if entry in BUILT_IN:
        return Folder(entry, PACKAGE / entry, f"{PACKAGE.name}.{entry}", entry)
    path = Path(entry).expanduser().resolve()
    if path.is_file() or not loading.sources(path):
        raise InputError(
            f"papers: {entry} is none of {', '.join(BUILT_IN)}, and {path} is no folder with a"
            " paper.py. `lowrank-audit new DIR` writes one."
        )
    check_key(path)
    return Folder(path.name, path, loading.register(entry)[0], entry)


def audited(entries: Iterable[str]) -> list[Folder]:
    """Those of the papers that are in the main job."""
    return [folder for folder in find(entries) if folder.paper.main_job]


def plugin(entry: str) -> Folder:
    """A file of the config's `plugins`."""
    module, path = loading.register(entry)
    found = Folder(path.stem, path, module, entry)
    for item in found._imported("claims", False)[0].values():
        if isinstance(item, Declared) and found.declares(item):
            raise item.mistake(
                "cannot run from a plugin, which holds claims only. Put it in a folder's paper.py"
                " and list that under `papers`; `lowrank-audit new DIR` writes one."
            )
    if not found.values("claims", "CLAIMS"):
        raise InputError(f"{entry} must define a list CLAIMS")
    return found


def check_key(folder: Path) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", folder.name) or folder.name in BUILT_IN:
        raise InputError(
            f"the name of {folder} is the paper's key, so it must be a letter and then letters,"
            f" digits, - or _, and none of {', '.join(BUILT_IN)}"
        )


def experiment(entries: Iterable[str], id: str) -> Experiment:
    """The experiment PAPER/NAME of these papers."""
    for one in (one for folder in find(entries) for one in folder.experiments if one.id == id):
        return one
    raise InputError(f"there is no experiment {id}")


def experiments() -> list[Experiment]:
    """Those of all the built-in papers, as with `tables`, `figures` and `listed`."""
    return [item for folder in find(BUILT_IN) for item in folder.experiments]


def tables() -> list[Table]:
    return [item for folder in find(BUILT_IN) for item in folder.tables]


def figures() -> list[Plot]:
    return [item for folder in find(BUILT_IN) for item in folder.figures]


def listed(part: str, name: str) -> list[Any]:
    return [item for folder in find(BUILT_IN) for item in folder.listed(part, name)]


def address(function: Any) -> str:
    """`module:name`, by which a job finds a function or a declaration again."""
    return f"{function.__module__}:{function.__name__}"


def resolve(address: str) -> Any:
    """The reverse. `pkgutil.resolve_name` would refuse a folder's name with a hyphen."""
    module, _, name = address.partition(":")
    return attrgetter(name)(import_module(module))
