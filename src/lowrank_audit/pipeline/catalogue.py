"""Finding the declarations of both papers and of the explore studies."""

import pkgutil
from importlib import import_module
from typing import Any, TypeVar

from lowrank_audit.home import PACKAGE
from lowrank_audit.pipeline.experiment import Experiment
from lowrank_audit.pipeline.products import Plot, Table

PAPERS = ("completion", "sbm")
AREAS = (*PAPERS, "explore")
T = TypeVar("T")


def modules(part: str) -> list[str]:
    """The names of the modules that make up AREA/part.py or AREA/part/, in every area."""
    names = []
    for area in AREAS:
        base, folder = f"lowrank_audit.{area}.{part}", PACKAGE / area / part
        if folder.with_suffix(".py").exists():
            names.append(base)
        names += [f"{base}.{module.name}" for module in pkgutil.iter_modules([str(folder)])]
    return names


def declared(part: str, kind: type[T]) -> list[T]:
    found = (item for name in modules(part) for item in vars(import_module(name)).values())
    return list({id(item): item for item in found if isinstance(item, kind)}.values())


def experiments() -> list[Experiment]:
    return declared("experiments", Experiment)


def tables() -> list[Table]:
    return declared("tables", Table)


def figures() -> list[Plot]:
    return sorted(declared("figures", Plot), key=lambda plot: plot.id)


def address(function: Any) -> str:
    """`module:name`, by which a job finds a function or a declaration again."""
    return f"{function.__module__}:{function.__name__}"


def resolve(address: str) -> Any:
    return pkgutil.resolve_name(address)


def listed(part: str, name: str) -> list[Any]:
    """The items of the list called `name` in each module of a part, such as CLAIMS in claims."""
    return [item for module in modules(part) for item in getattr(import_module(module), name, [])]
