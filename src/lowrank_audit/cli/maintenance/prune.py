"""Finding and removing the trials that nothing needs any more, for the command `prune`.

`cli/workflow.py` calls this module. It decides from the jobs' receipts and the record of the last
run, and loads no paper's code. In that record, "trials" lists the raw files that the run wanted,
and "code" has an entry for each of its experiments.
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
    # A raw file's name starts with a hash, its key, which ends at the first hyphen. An item of
    # `needed` is either the name of one file, or a key alone, which keeps every file with that key.
    needed = {Path(file).stem for file in record["trials"]}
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
    """Whether this folder of trials is reached through a link, by this run or by another."""
    return run_folder.is_linked(folder) or (folder / paths.SHARED).exists()


def _can_be_made_again(path: Path) -> bool:
    """Whether this is a raw file that a run could write again, so that it is safe to remove.

    A raw file stores its name in its metadata, so a user's copy under another name is left alone.
    So is an unreadable file, and one from a release that did not yet replay trials.
    """
    with suppress(InputError):
        metadata = store.metadata(path)
        return metadata.get("name") == path.stem and not migrations.is_from_before_replays(metadata)
    return False


def cpu_seconds(raw_file: Path) -> float:
    """The CPU time of the job that wrote this file, or NaN if this run has no receipt for it."""
    return receipts.of_raw_file(raw_file).seconds


def remove(raw_file: Path) -> None:
    """Delete a raw file, its job's receipt and log, and any mark that a replay rejected it."""
    paper, experiment = raw_file.parts[-3:-1]
    log = paths.LOGS / f"simulate_{paper}_{experiment}_{raw_file.stem}.log"
    receipt = receipts.file_of(receipts.job_of_raw_file(raw_file))
    for path in (raw_file, paths.rejection_mark(raw_file), receipt, log):
        path.unlink(missing_ok=True)
