"""A run's folder: its lock, the record of its last run, and which files in it are ours."""

import json
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.files import write_text
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.cache import receipts

# How our files with common names begin. A clone has them without their receipts.
OPENINGS = {
    **dict.fromkeys(
        ("README.md", "errata.md", "proofs.md", "ledger.md"), b"<!-- Written by `snakemake"
    ),
    "claims.csv": b"id,paper,statement,formula,",
    "errata.csv": b"id,paper,claims,title,",
    "proof_steps.csv": b"id,paper,within,given,",
    ".tex": b"% Written by lowrank-audit",
}
LFS_POINTER = b"version https://git-lfs"


@contextmanager
def locked() -> Iterator[None]:
    """Keep other runs out of the current folder.

    The kernel drops the lock with its process, so nothing is left to unlock after kill -9.
    """
    try:
        paths.STATE.mkdir(parents=True, exist_ok=True)
        held = FileLock(paths.LOCK.resolve(), is_singleton=True)
        held.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another run is using {Path.cwd()}. "
            "Wait for it to end, or choose another folder with --directory."
        ) from None
    except (OSError, NotImplementedError) as error:
        raise InputError(
            f"cannot lock {paths.LOCK.resolve()}: {getattr(error, 'strerror', None) or error}. "
            "Choose a folder that you can write to, on a file system with locks."
        ) from None
    try:
        yield
    finally:
        held.release()


def begin(record: dict[str, Any]) -> None:
    """Write a run's record, and remove the figures that its papers no longer declare."""
    write_text(paths.LAST_RUN, json.dumps(record))
    for folder in filter(is_linked, {Path(file).parent for file in record["trials"]}):
        write_text(folder / paths.SHARED, "Another run links here, so `prune` leaves these.\n")
    declared = {paths.FIGURES / paper: names for paper, names in record["figures"].items()}
    for job, receipt in receipts.every():
        first = Path(next(iter(receipt.files), ""))
        if job.startswith("plot_") and first.stem not in declared.get(first.parent, [first.stem]):
            for file in (file for file in receipt.files.items() if receipts.unchanged(*file)):
                Path(file[0]).unlink()
            receipts.file_of(job).unlink()


def last_run(folder: Path = Path()) -> dict[str, Any]:
    """The record of the run that was last started in a folder."""
    try:
        return json.loads((folder / paths.LAST_RUN).read_bytes())
    except FileNotFoundError:
        raise InputError(f"no run has been made in {folder.resolve()}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {folder / paths.LAST_RUN}: {error}") from None


def ledger_is_stale(folder: Path = Path()) -> bool:
    """Whether a later run, which did not get as far as the ledger, had other settings or code."""
    if not (folder / paths.LAST_RUN).exists():
        return False
    run = last_run(folder)
    with chdir(folder):
        if not {*receipts.of("audit").trials} <= {*run.get("trials", ())}:
            return True
    wanted = run.get("ledger")
    return wanted is not None and wanted != store.metadata(folder / paths.CLAIMS).get("ledger")


def refuse_to_overwrite(outputs: list[Path]) -> None:
    """Snakemake deletes a job's outputs before it starts, whoever wrote them."""
    for path in outputs:
        if path.is_file() and not _is_ours(path, outputs):
            raise InputError(
                f"the run would overwrite {path.resolve()}, which it did not write. Move that file"
                " away, or run in another folder."
            )


def _is_ours(path: Path, outputs: list[Path]) -> bool:
    if path.is_relative_to(paths.RESULTS):
        return paths.STATE.exists() or paths.RAW.exists()
    with path.open("rb") as file:
        start = file.read(100)
    if opening := OPENINGS.get(path.name) or OPENINGS.get(path.suffix):
        return start.startswith((opening, LFS_POINTER)) or opening.startswith(start)
    # We write a figure's PNG, PDF and CSV together.
    return all(map(Path.exists, outputs)) or any(str(path) in r.files for _, r in receipts.every())


def is_linked(folder: Path) -> bool:
    """Whether a link on the way from results/ to this folder leads elsewhere."""
    return folder.resolve() != paths.RESULTS.resolve() / folder.relative_to(paths.RESULTS)
