"""Finding the trials that nothing needs any more. No paper's code is loaded to decide."""

from contextlib import suppress
from pathlib import Path

from lowrank_audit.base.errors import InputError
from lowrank_audit.pipeline import paths, run_folder, store
from lowrank_audit.pipeline.cache import receipts


def unused() -> list[Path]:
    """The raw files that no existing result was made from, and that the last run does not want.

    Only that run's experiments are looked at, and none whose folder is shared with another run.
    """
    last = run_folder.last_run()
    kept = {Path(file).stem for file in last.get("trials", ())}
    for _, receipt in receipts.every():
        if any(Path(file).exists() for file in receipt.files):
            kept |= {Path(file).stem for file in [*receipt.trials, *receipt.read]}
    return [
        path
        for folder in (paths.RAW / name for name in last["code"])
        if not is_shared(folder)
        for path in sorted(folder.glob("*.parquet"))
        if kept.isdisjoint([path.stem, path.stem.partition("-")[0]]) and _is_raw(path)
    ]


def is_shared(folder: Path) -> bool:
    return run_folder.is_linked(folder) or (folder / paths.SHARED).exists()


def _is_raw(path: Path) -> bool:
    """A raw file records its own name, which a copy does not, nor a file of an earlier release."""
    with suppress(InputError):
        return store.metadata(path).get("name") == path.stem
    return False


def cpu_seconds(raw_file: Path) -> float:
    """How long its job took; NaN if it was made elsewhere."""
    return receipts.of(f"simulate_{raw_file.stem}").seconds


def remove(raw_file: Path) -> None:
    """With its job's receipt and log."""
    log = f"simulate_{raw_file.parts[-3]}_{raw_file.parts[-2]}_{raw_file.stem}.log"
    for path in (raw_file, receipts.file_of(f"simulate_{raw_file.stem}"), paths.LOGS / log):
        path.unlink(missing_ok=True)
