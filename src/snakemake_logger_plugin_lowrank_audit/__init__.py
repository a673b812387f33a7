"""A logger plugin for Snakemake: one bar with the time left, in place of the lines for each job."""

import logging
import sys
import time
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

FORMAT = "{percentage:3.0f}% {bar} {desc}, {elapsed} gone, {remaining} left"
LINE_EVERY_SECONDS = 30  # where there is no terminal to hold a bar
BATCH_WEIGHT = 6  # a batch of trials takes about as long as so many other jobs


class LogHandler(LogHandlerBase):
    """It takes over under `--quiet rules`. Otherwise, and in a dry run, Snakemake speaks."""

    writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True

    def __post_init__(self) -> None:
        self.bar: Any = None
        self.rules: dict[int, str] = {}  # by the id of each job that has started
        self.jobs = self.done = self.lines = 0

    @property
    def writes_to_stream(self) -> bool:
        settings = self.common_settings
        quiet = {str(category) for category in settings.quiet or ()}
        return "rules" in quiet and not ("all" in quiet or settings.dryrun or settings.verbose)

    def emit(self, record: logging.LogRecord) -> None:
        if not self.writes_to_stream:
            return
        event, fields = getattr(record, "event", None), vars(record)
        if event == LogEvent.RUN_INFO and "stats" in fields:
            self._start(fields["stats"])
        elif event == LogEvent.JOB_INFO:
            self.rules[fields["jobid"]] = fields["rule_name"]
        elif event == LogEvent.JOB_FINISHED:
            self._advance(self.rules.get(fields["job_id"], ""))
        elif event == LogEvent.JOB_ERROR:
            self._say(f"The rule {fields['rule_name']} failed. Log: {', '.join(fields['log'])}")
        elif record.levelno > logging.INFO or (event is None and self.bar is None):
            self._say(self.format(record))

    def _start(self, counts: dict[str, int]) -> None:
        from tqdm import tqdm

        self.jobs, self.started = counts["total"], time.monotonic()
        total = self.jobs + (BATCH_WEIGHT - 1) * counts.get("simulate", 0)
        # tqdm disables itself where there is no terminal.
        self.bar = tqdm(total=total, bar_format=FORMAT, disable=None, leave=False, smoothing=0)

    def _advance(self, rule: str) -> None:
        self.done += 1
        self.bar.n += BATCH_WEIGHT if rule == "simulate" else 1
        count, gone = f"{self.done} of {self.jobs} jobs", time.monotonic() - self.started
        if self.done == self.jobs:
            self.bar.close()
        elif not self.bar.disable:
            self.bar.set_description_str(count)
        elif gone // LINE_EVERY_SECONDS > self.lines:
            self.lines, plain = int(gone // LINE_EVERY_SECONDS), FORMAT.replace("{bar} ", "")
            at = self.bar.n, self.bar.total, gone
            self._say(self.bar.format_meter(*at, prefix=count, bar_format=plain))

    def _say(self, text: str) -> None:
        if self.bar is not None:
            self.bar.clear()
        print(text, file=sys.stderr)
