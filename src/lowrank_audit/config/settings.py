"""The config as the pipeline reads it: the general keys, and a section for each listed paper."""

import copy
import os
from collections import defaultdict
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    create_model,
    model_serializer,
    model_validator,
)

from lowrank_audit.audit.thresholds import Rules
from lowrank_audit.base.errors import InputError
from lowrank_audit.base.fields import Axis, Integer, Positive, Section, explain
from lowrank_audit.config import sections
from lowrank_audit.config.data import DataSettings
from lowrank_audit.config.sections import Keys, Variant
from lowrank_audit.home import HOME
from lowrank_audit.paper import catalogue
from lowrank_audit.paper.catalogue import Folder

DEFAULT = HOME / "config" / "config.yaml"


def read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the config {path}: {error}") from error
    if not isinstance(content, dict | None):
        raise InputError(f"the config {path} must be a mapping of keys to values")
    return content or {}


def laid_over(base: Any, overlay: Any) -> Any:
    if isinstance(base, Mapping) and isinstance(overlay, Mapping):
        return {**base, **{key: laid_over(base.get(key), value) for key, value in overlay.items()}}
    return overlay


def located(config: Mapping[str, Any], starts: list[Path]) -> dict[str, Any]:
    """The config, with the path of each paper and plugin leading from the first of `starts`.

    One that is not there is looked for under the others. Its path stays relative, so that a
    project can be moved or copied.
    """

    def found(entry: Any) -> Any:
        if not isinstance(entry, str) or entry in catalogue.BUILT_IN:
            return entry
        start = next((start for start in starts if (start / entry).exists()), starts[0])
        return entry if start == starts[0] else relative(start / entry, starts[0])

    given = {key: config[key] for key in ("papers", "plugins") if key in config}
    lists = {key: value if isinstance(value, list) else [value] for key, value in given.items()}
    return {**config, **{key: list(map(found, entries)) for key, entries in lists.items()}}


def relative(path: Path, start: Path = Path()) -> str:
    """The way from `start` to a paper or plugin. It begins with a dot, as no built-in key does."""
    way = os.path.relpath(path.expanduser().resolve(), start.resolve())
    return way if way.startswith("..") else f"./{way}"


class Limits(Section):
    """What a config may ask for. Past these it is refused before anything runs."""

    cpu_hours: Positive
    job_memory_gb: Positive


class _Listing(BaseModel):
    papers: Axis[str] = Field(default_factory=lambda: read(DEFAULT)["papers"])


class Config(_Listing):
    """Each paper's section is the attribute that has the paper's key as name."""

    model_config = ConfigDict(extra="allow", frozen=True)

    seed: Annotated[Integer, Field(ge=0)]
    label: str
    plugins: list[str]
    style: str | dict[str, Any] | None
    own: dict[str, Any]
    limits: Limits
    audit: Rules
    data: DataSettings

    _variants: dict[Keys, list[Variant]] = PrivateAttr(default_factory=dict)

    if TYPE_CHECKING:

        def __getattr__(self, key: str) -> Any: ...

    @classmethod
    def load(cls, *overlays: Path | Mapping[str, Any]) -> Self:
        """The defaults with each overlay, a file or a mapping, laid over them in turn."""
        layers = [read(layer) if isinstance(layer, Path) else layer for layer in overlays]
        merged = read(DEFAULT)
        try:
            listing = _Listing.model_validate(reduce(laid_over, layers, merged))
            folders = catalogue.find(listing.papers)
            for folder in folders:
                if cls.is_taken(folder.key):
                    raise InputError(f"papers: the key {folder.key} is taken; rename {folder.path}")
            merged = laid_over({f.key: sections.defaults(f) for f in folders}, merged)
            for layer in layers:
                merged = laid_over(*_with_all_spread(merged, dict(layer), folders))
            return cls.model_validate(merged)
        except ValidationError as error:
            raise InputError("bad config:\n" + explain(error)) from None

    @classmethod
    def is_taken(cls, key: str) -> bool:
        """Whether a paper cannot have this key, since the config uses it for something else."""
        return key in cls.model_fields or hasattr(cls, key)

    def variants(self, paper: str, experiment: str) -> list[Variant]:
        """An experiment's settings: one grid, or one for each choice from the what-if lists."""
        grid = getattr(getattr(self, paper), experiment)
        return self._variants.get((paper, experiment)) or [Variant({}, grid)]

    @model_validator(mode="after")
    def _check_sections(self) -> Self:
        extra: Any = self.__pydantic_extra__
        kinds: Any = {f.key: (sections.model(f), ...) for f in catalogue.find(self.papers)}
        if unknown := [key for key in extra if key not in (*kinds, *catalogue.BUILT_IN)]:
            allowed = ", ".join([*type(self).model_fields, *kinds])
            raise ValueError(f"unknown key {unknown[0]!r}; allowed: {allowed}")
        model = create_model("papers", **kinds)
        given = {key: copy.deepcopy(extra.get(key, {})) for key in kinds}
        lists: dict[Keys, dict[Keys, list[Any]]] = defaultdict(dict)
        for key, section in given.items():
            for keys, values in list(sections.what_if_lists(kinds[key][0], section, (key,))):
                lists[keys[:2]][keys] = values
                sections.put(given, keys, values[0])
        extra.clear()
        extra.update(model.model_validate(given))
        for where, own in lists.items():
            variants = [_variant(model, given, one) for one in sections.choices(where, own)]
            if len(distinct := {str(v.values): v for v in variants}) > 1:
                self._variants[where] = list(distinct.values())
        return self

    @model_serializer(mode="wrap")
    def _with_lists(self, plain: Any) -> Any:
        dumped = plain(self)
        for where, variants in self._variants.items():
            for name in variants[0].values if where[0] in dumped else ():
                values = {str(v.values[name]): v.values[name] for v in variants}
                sections.put(dumped, (*where, *name.split(".")), list(values.values()))
        return dumped

    def __reduce__(self) -> tuple[Any, ...]:
        """The classes of a user's sections are made at run time, so pickle keeps the values."""
        return type(self).model_validate, (self.model_dump(),)


def _with_all_spread(
    merged: dict[str, Any], layer: dict[str, Any], folders: list[Folder]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """`all` overrides what lies underneath, and the layer's own keys override `all`."""
    for key in (folder.key for folder in folders):
        if isinstance(layer.get(key), Mapping) and "all" in layer[key]:
            layer[key] = dict(layer[key])
            merged = merged | {key: sections.spread(key, merged[key], layer[key].pop("all"))}
    return merged, layer


def _variant(model: type[BaseModel], given: dict[str, Any], choice: dict[Keys, Any]) -> Variant:
    changed = copy.deepcopy(given)
    for keys, value in choice.items():
        sections.put(changed, keys, value)
    checked: Any = model.model_validate(changed)
    values = {".".join(keys[2:]): reduce(getattr, keys, checked) for keys in choice}
    return Variant(values, reduce(getattr, next(iter(choice))[:2], checked))
