"""Packing a run's trials into one file, and rebuilding from it."""

import json
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.files import replacing, write_text
from lowrank_audit.config.settings import DEFAULT, laid_over, read
from lowrank_audit.paper import catalogue
from lowrank_audit.pipeline import paths, run_folder, store
from lowrank_audit.pipeline.cache import migrations
from lowrank_audit.pipeline.plan import Plan

MANIFEST = "manifest.json"
RAW_NAME = re.compile(r"results/raw/[\w-]+/\w+/[0-9a-f]+-[0-9a-f]+\.parquet")


def pack(archive: Path) -> list[str]:
    """Write the archive. Returns the config's plugins, folders and data, which stay private."""
    if archive.exists() and not _is_archive(archive):
        raise InputError(
            f"{archive} exists, and is no archive from `pack`. Name a new file, such as cache.zip."
        )
    run = run_folder.last_run()
    plan = migrations.of_run(run)
    empty = [one.experiment.id for one in plan.wanted_of(plan.main()) if not one.cells]
    if lacking := plan.lacking(plan.main()) + [name for name in empty if name in run["code"]]:
        raise InputError(f"the cache lacks trials of {', '.join(lacking)}: finish the run first")
    papers = [
        f for f in plan.shown() if f.paper.main_job or any(w.cells for w in plan.wanted_of([f]))
    ]
    settings, left_out = _public(run["config"])
    manifest = {
        "format_version": store.FORMAT_VERSION,
        "config": settings,
        "code": run["code"],
        "explore": any(not folder.paper.main_job for folder in papers),
        "folders": _sections_of_folders(plan, settings),
    }
    with replacing(archive) as partial, zipfile.ZipFile(partial, "w") as packed:
        packed.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=1))
        for one in plan.wanted_of(papers):
            for path in (batch.path for batch in plan.batches(one.experiment.id)):
                store.read(path)  # nothing damaged gets published
                packed.writestr(zipfile.ZipInfo(path.as_posix()), path.read_bytes())
    return left_out


def _is_archive(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, KeyError, ValueError), zipfile.ZipFile(path) as old:
        only_ours = all(name == MANIFEST or RAW_NAME.fullmatch(name) for name in old.namelist())
        return only_ours and "format_version" in json.loads(old.read(MANIFEST))
    return False


def _public(config: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """An archive is data: its config may name no code to run and no file to read."""
    shipped = {entry["path"] for entry in read(DEFAULT)["data"].values()}
    data = {k: v for k, v in config["data"].items() if not v or v["path"] in shipped}
    left_out = [
        *config.get("plugins", []),
        *(config["data"][k]["path"] for k in config["data"] if k not in data),
    ]
    public = {k: v for k, v in config.items() if k not in ("style", "own")}
    if "papers" in config:
        public["papers"] = [entry for entry in config["papers"] if entry in catalogue.BUILT_IN]
        left_out += [entry for entry in config["papers"] if entry not in catalogue.BUILT_IN]
    return public | {"plugins": [], "data": data}, left_out


def _sections_of_folders(plan: Plan, settings: dict[str, Any]) -> dict[str, Any]:
    """Move the settings that only a user's folder can read out of `settings`, by folder's name."""
    moved: dict[str, Any] = {}
    for folder in plan.folders:
        for part in folder.additions:
            names = [one.name for one in folder.experiments if part.declares(one) and not one.of]
            moved[part.key] = {folder.key: {n: settings[folder.key].pop(n) for n in names}}
        if folder.key not in catalogue.BUILT_IN:
            moved[folder.key] = {folder.key: settings.pop(folder.key)}
    return moved


def _added(name: str, content: bytes) -> str:
    """Where a file went. One that is there already, from other helpers or data, stays."""
    if Path(name).exists() and Path(name).read_bytes() != content:
        name = f"{name.rpartition('-')[0]}-{sha256(content).hexdigest()[:16]}.parquet"
    with replacing(Path(name)) as partial:
        partial.write_bytes(content)
    return name


def unpack(archive: Path, papers: Sequence[str] = ()) -> list[str]:
    """Add an archive's trials to the cache. Returns the targets that it can rebuild.

    `papers` is the user's own list, which alone can bring a folder's code.
    """
    try:
        with zipfile.ZipFile(archive) as packed:
            manifest = json.loads(packed.read(MANIFEST))
            store.require_known_format(archive, manifest["format_version"])
            files = [
                _added(n, packed.read(n)) for n in filter(RAW_NAME.fullmatch, packed.namelist())
            ]
        settings, folders = _public(manifest["config"])[0], manifest.get("folders", {})
        for name in (Path(entry).name for entry in papers):
            settings = laid_over(settings, _public({"data": {}} | folders.get(name, {}))[0])
        if not (papers or settings.get("papers", True)):
            raise InputError(
                f"{archive} holds trials of {', '.join(folders)}, but no code. Give a --configfile"
                " that lists the folder under `papers`."
            )
        write_text(paths.FROZEN, json.dumps(manifest["code"] | {"trials": files}))
        write_text(paths.ARCHIVE_CONFIG, json.dumps(settings))
        studies = (
            f
            for f in catalogue.find(papers or settings.get("papers", catalogue.BUILT_IN))
            if not f.paper.main_job
        )
        return ["all", *(folder.key for folder in studies if manifest["explore"])]
    except (zipfile.BadZipFile, KeyError, TypeError, AttributeError, json.JSONDecodeError) as error:
        raise InputError(
            f"{archive} is damaged, or is not from `lowrank-audit pack`: {error}"
        ) from error
