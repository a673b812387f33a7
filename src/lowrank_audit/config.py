"""The whole config: read, laid over the defaults, and checked before any job starts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import Field, ValidationError

from lowrank_audit.audit.settings import Rules
from lowrank_audit.completion.settings import CompletionSettings
from lowrank_audit.data.settings import DataSettings
from lowrank_audit.errors import InputError
from lowrank_audit.explore.settings import ExploreSettings
from lowrank_audit.fields import Integer, Positive, Section, explain
from lowrank_audit.home import HOME
from lowrank_audit.sbm.settings import SbmSettings


class Limits(Section):
    """What a config may ask for. Past these it is refused before anything runs."""

    cpu_hours: Positive
    job_memory_gb: Positive


class Config(Section):
    seed: Annotated[Integer, Field(ge=0)]
    label: str
    plugins: list[str]
    limits: Limits
    audit: Rules
    data: DataSettings
    completion: CompletionSettings
    sbm: SbmSettings
    explore: ExploreSettings


def read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the config {path}: {error}") from error
    if not isinstance(content, dict | None):
        raise InputError(f"the config {path} must be a mapping of keys to values")
    return content or {}


def load(*overlays: Path | Mapping[str, Any]) -> Config:
    """config/config.yaml with each overlay, a file or a mapping, laid over it in turn."""
    merged = read(HOME / "config" / "config.yaml")
    for overlay in overlays:
        merged = _laid_over(merged, read(overlay) if isinstance(overlay, Path) else overlay)
    try:
        return Config.model_validate(merged)
    except ValidationError as error:
        raise InputError("bad config:\n" + explain(error)) from None


def _laid_over(base: Any, overlay: Any) -> Any:
    if isinstance(base, Mapping) and isinstance(overlay, Mapping):
        return {**base, **{key: _laid_over(base.get(key), value) for key, value in overlay.items()}}
    return overlay
