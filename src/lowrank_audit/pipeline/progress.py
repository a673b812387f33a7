"""One account of a whole run's progress, in place of Snakemake's lines for each job."""

import logging
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from lowrank_audit.pipeline import paths

FORMAT = "{percentage:3.0f}% {bar} {desc}, {elapsed} gone, {remaining} left"
LINE_EVERY_SECONDS = 30  # where there is no terminal to hold a bar
CHATTER = (LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED, LogEvent.RUN_INFO, LogEvent.RESOURCES_INFO)
OPENINGS = ("Select jobs", "Using shell", "Conda environments")  # of lines that have no event


@contextmanager
def shown(seconds: Mapping[int, float]) -> Iterator[None]:
    """Follow the jobs that have these ids and estimated times. Errors pass as they are."""
    paths.LOGS.mkdir(parents=True, exist_ok=True)
    log = (paths.LOGS / "jobs.log").open("w", encoding="utf-8", buffering=1)
    total, left, started = sum(seconds.values()), dict(seconds), time.monotonic()
    lines = 0
    # tqdm disables itself where there is no terminal.
    bar = tqdm(total=total, bar_format=FORMAT, disable=None, leave=False, smoothing=0, miniters=0)

    def advance() -> None:
        nonlocal lines
        done, gone = total - sum(left.values()), time.monotonic() - started
        count = f"{len(seconds) - len(left)} of {len(seconds)} jobs"
        if not bar.disable:
            bar.n = done
            bar.set_description_str(count)
        elif gone // LINE_EVERY_SECONDS > lines:
            lines, plain = int(gone // LINE_EVERY_SECONDS), FORMAT.replace("{bar} ", "")
            print(
                tqdm.format_meter(done, total, gone, prefix=count, bar_format=plain),
                file=sys.stderr,
            )

    def passes(record: logging.LogRecord) -> bool:
        event, message = getattr(record, "event", None), record.getMessage()
        if event == LogEvent.JOB_FINISHED:
            left.pop(vars(record)["job_id"], None)
        if event == LogEvent.PROGRESS:
            return False
        if event in CHATTER or message.startswith(OPENINGS):
            print(message, file=log)
            advance()
            return False
        bar.clear()
        return True

    logger.addFilter(passes)
    try:
        with log, bar:
            yield
    finally:
        logger.removeFilter(passes)
