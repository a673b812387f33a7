"""One account of a whole run's progress, in place of Snakemake's lines for each job."""

import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from lowrank_audit.pipeline import paths

LINE_EVERY_SECONDS = 30  # where there is no terminal to hold a bar
CHATTER = (LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED, LogEvent.RUN_INFO, LogEvent.RESOURCES_INFO)
OPENINGS = ("Select jobs", "Using shell", "Conda environments")  # of lines that have no event


@contextmanager
def shown(seconds: Mapping[int, float]) -> Iterator[None]:
    """Follow the jobs that have these ids and estimated times. Errors pass as they are."""
    terminal = sys.stderr.isatty()
    text = "{percentage:3.0f}% " + "{bar} " * terminal + "{desc}, {elapsed} gone, {remaining} left"
    paths.LOGS.mkdir(parents=True, exist_ok=True)
    log = (paths.LOGS / "jobs.log").open("w", encoding="utf-8", buffering=1)
    finished: set[int] = set()
    bar = tqdm(
        total=sum(seconds.values()),
        desc=f"0 of {len(seconds)} jobs",
        bar_format=text + "\n" * (not terminal),
        mininterval=0 if terminal else LINE_EVERY_SECONDS,
        maxinterval=float("inf"),
        miniters=0,
        delay=0 if terminal else LINE_EVERY_SECONDS,
        smoothing=0,
        leave=False,
    )

    def passes(record: logging.LogRecord) -> bool:
        event, message = getattr(record, "event", None), record.getMessage()
        if event == LogEvent.JOB_FINISHED and (job := vars(record).get("job_id")) in seconds:
            finished.add(job)
            bar.set_description_str(f"{len(finished)} of {len(seconds)} jobs", refresh=False)
            bar.update(min(seconds[job], bar.total - bar.n))
        if event == LogEvent.PROGRESS:
            return False
        if event in CHATTER or message.startswith(OPENINGS):
            print(message, file=log)
            return False
        if terminal:
            bar.clear()
        return True

    logger.addFilter(passes)
    try:
        with log, bar:
            yield
    finally:
        logger.removeFilter(passes)
