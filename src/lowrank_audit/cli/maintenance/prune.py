"""Finding and removing the trials that nothing needs any more, for the command `prune`.

It goes by the receipts and the record of the last run, and loads no paper's code to decide.
"""

from contextlib import suppress
from pathlib import Path

from lowrank_audit.base.errors import InputError
from lowrank_audit.pipeline import paths, run_folder, store
from lowrank_audit.pipeline.cache import migrations, receipts


def unused() -> list[Path]:
    """The raw files that no existing result was made from, and that the last run does not want.

    Only that run's experiments are looked at, and none whose folder is shared with another run.
    """
    record = run_folder.last_run()
    needed = {Path(file).stem for file in record["trials"]}  # the names of files, or whole keys
    for _, receipt in receipts.of_results():
        if any(Path(file).exists() for file in receipt.files):
            needed |= {Path(file).stem for file in [*receipt.trials, *receipt.read]}

    files = []
    for experiment in record["code"]:
        if is_shared(paths.RAW / experiment):
            continue
        for path in sorted((paths.RAW / experiment).glob("*.parquet")):
            key = path.stem.partition("-")[0]
            if needed.isdisjoint([path.stem, key]) and _can_be_made_again(path):
                files.append(path)
    return files


def is_shared(folder: Path) -> bool:
    return run_folder.is_linked(folder) or (folder / paths.SHARED).exists()


def _can_be_made_again(path: Path) -> bool:
    """A user's copy of a raw file does not have its own name inside, and so is left alone."""
    with suppress(InputError):
        metadata = store.metadata(path)
        return metadata.get("name") == path.stem and not migrations.is_from_before_replays(metadata)
    return False


def cpu_seconds(raw_file: Path) -> float:
    """How long its job took; NaN if it was made elsewhere."""
    return receipts.of_raw_file(raw_file).seconds


def remove(raw_file: Path) -> None:
    """With its job's receipt and log."""
    paper, experiment = raw_file.parts[-3:-1]
    log = paths.LOGS / f"simulate_{paper}_{experiment}_{raw_file.stem}.log"
    receipt = receipts.file_of(receipts.job_of_raw_file(raw_file))
    for path in (raw_file, paths.rejection_mark(raw_file), receipt, log):
        path.unlink(missing_ok=True)
