"""Reproduce and audit two papers on low-rank recovery, and run their algorithms on your data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lowrank_audit.completion.estimator import SmallInitCompletion
    from lowrank_audit.sbm.estimator import VanillaSVD
    from lowrank_audit.sbm.model import sample_sbm

__all__ = ["SmallInitCompletion", "VanillaSVD", "sample_sbm"]

# Imported on first use: every workflow job imports this package, and few need scikit-learn.
_MODULES = {
    "SmallInitCompletion": "completion.estimator",
    "VanillaSVD": "sbm.estimator",
    "sample_sbm": "sbm.model",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
