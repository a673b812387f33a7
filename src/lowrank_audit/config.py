"""The whole config: read, laid over the defaults, and checked before any job starts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lowrank_audit.data.settings import DataSettings
from lowrank_audit.pipeline.settings import Budget as Limits
from lowrank_audit.pipeline.settings import Settings, read

__all__ = ["Config", "Limits", "load", "read"]


class Config(Settings):
    """The pipeline's settings, and the user's data files."""

    data: DataSettings


def load(*overlays: Path | Mapping[str, Any]) -> Config:
    """config/config.yaml with each overlay, a file or a mapping, laid over it in turn.

    >>> load({"completion": {"fig3c": {"trials": 10}}}).completion.fig3c.trials
    10
    """
    return Config.load(*overlays)
