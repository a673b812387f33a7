"""Pruning, packing and unpacking the cache of the current folder."""

import json
import re
import zipfile
from pathlib import Path

from lowrank_audit import config
from lowrank_audit.data import KARATE_CLUB
from lowrank_audit.errors import InputError
from lowrank_audit.files import replacing, write_text
from lowrank_audit.pipeline import paths, session, store
from lowrank_audit.pipeline.plan import Plan, make_plan

MANIFEST = "manifest.json"
_RAW_NAME = re.compile(r"results/raw/\w+/\w+/[0-9a-f]+-[0-9a-f]+\.parquet")


def _last_plan() -> Plan:
    if not paths.LAST_RUN.exists():
        raise InputError(f"no run has been made in {Path.cwd()}")
    session.lock_folder()
    last = json.loads(paths.LAST_RUN.read_bytes())
    return make_plan(config.load(last["config"]), frozen=last["code"])


def unused() -> list[Path]:
    """Files that the last run's config does not use. A raw file stays if it has a wanted trial."""
    plan = _last_plan()
    steps = [*plan.simulations, *plan.steps]
    used = {Path(str(path)) for step in steps for path in (*step.outputs, step.order, step.receipt)}
    folders = (paths.RAW, paths.TABLES, paths.DATA, paths.ORDERS, paths.RECEIPTS, paths.LOGS)
    return sorted(
        path
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and path not in used
    )


def pack(archive: Path) -> list[str]:
    """Write the archive. Returns the config's plugins and data files, which stay private."""
    plan = _last_plan()
    if lacking := plan.lacking(explore=False):
        raise InputError(f"the cache lacks trials of {lacking}: finish the run first")
    explore, settings = not plan.pending(explore=True), plan.config.model_dump(mode="json")
    own = [
        name for name, entry in settings["data"].items() if entry and entry["path"] != KARATE_CLUB
    ]
    left_out = [*settings.pop("plugins"), *(settings["data"].pop(name)["path"] for name in own)]
    files = [Path(step.outputs[0]) for step in plan.simulations if explore or not step.explore]
    manifest = {
        "format_version": store.FORMAT_VERSION,
        "config": settings,
        "code": {wanted.experiment.id: wanted.code for wanted in plan.wanted},
        "explore": explore,
    }
    with replacing(archive) as partial, zipfile.ZipFile(partial, "w") as packed:
        packed.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=1))
        for path in files:
            store.read(path)  # nothing damaged gets published
            packed.writestr(zipfile.ZipInfo(path.as_posix()), path.read_bytes())
    return left_out


def unpack(archive: Path) -> list[str]:
    """Add an archive's trials to the cache. Returns the targets that it can rebuild."""
    session.lock_folder()
    try:
        with zipfile.ZipFile(archive) as packed:
            manifest = json.loads(packed.read(MANIFEST))
            store.require_known_format(archive, manifest["format_version"])
            for name in filter(_RAW_NAME.fullmatch, packed.namelist()):
                with replacing(Path(name)) as partial:
                    partial.write_bytes(packed.read(name))
        # An archive is data: it may not name code to run or files to read on this machine.
        settings = manifest["config"] | {"plugins": []}
        settings["data"] = {
            k: v for k, v in settings["data"].items() if not v or v["path"] == KARATE_CLUB
        }
        write_text(paths.FROZEN, json.dumps(manifest["code"]))
        write_text(paths.ARCHIVE_CONFIG, json.dumps(settings))
        return ["all", "explore"] if manifest["explore"] else ["all"]
    except (zipfile.BadZipFile, KeyError, TypeError, json.JSONDecodeError) as error:
        raise InputError(
            f"{archive} is damaged, or is not from `lowrank-audit pack`: {error}"
        ) from error
