"""Adding trials to one claim's experiment, or widening its range, until the claim is decided.

Each look halves both error rates, so that all looks together stay within the rates that the config
states. The config's `audit.looks` records how many there were.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.ledger.judging import MORE_TRIALS
from lowrank_audit.audit.values import names_in
from lowrank_audit.base.errors import InputError
from lowrank_audit.base.files import write_text
from lowrank_audit.cli.maintenance.verdicts import ledger_of
from lowrank_audit.config.settings import Config
from lowrank_audit.config.variants import described
from lowrank_audit.formula import Formula
from lowrank_audit.in_process import compute_tables
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.cache import receipts
from lowrank_audit.pipeline.plan import make_plan
from lowrank_audit.stages import aggregate

CONFIGS = paths.RESULTS / "settle"
STEP = 4  # from a setting's only level to its next
STEP_SECONDS = 20  # the longest stretch of trials between two readings of the clock


@dataclass(frozen=True)
class Outcome:
    row: pd.Series  # of the ledger, at the last look that was finished
    config: Path  # the file that reproduces it
    stopped: str  # why the claim is still open; empty if it is decided


def settle(claim: Claim, config: Config, seconds: float, tell: Callable[[str], Any]) -> Outcome:
    """Work in the current folder's cache for about `seconds` at most, and `tell` of each look."""
    deadline, plan = time.monotonic() + seconds, make_plan(config)
    sources = [source for folder in plan.folders for source in aggregate.sources(plan, folder)]
    source = next((s for s in sources if claim.table_id in s["makes"]), None)
    if claim.check is None or source is None:
        raise InputError(f"{claim.id} is not checked against any table, so trials cannot settle it")
    experiment = source["experiment"]
    is_random = claim.table_id not in plan.deterministic()
    if is_random and not all(batch.cached for batch in plan.batches(experiment)):
        raise InputError(f"the cache lacks the last run's trials of {experiment}: run it again")
    look = max(config.audit.looks.get(table, 0) for table in source["makes"])
    changed = f"{source['trials']} trials a setting"
    while True:
        row, stopped = ledger_of([claim], config, cached=True).iloc[0], ""
        path = _write(config, claim, row.verdict)
        keys = (plan.wanted[name].key for name in (experiment, *source.get("quantities", ())))
        receipts.keep_trials(f"settle_{claim.id}", path, keys if is_random else ())
        tell(f"Look {look + 1}, {changed} of {experiment}: {row.verdict}")
        if row.verdict != "inconclusive":
            break
        if row.settled_by == MORE_TRIALS and is_random:
            change = {"trials": 2 * _settings(config, experiment)["trials"]}
            changed = f"{change['trials']} trials a setting"
        elif change := _wider(_settings(config, experiment), row.widen):
            changed = described(change)
        else:
            remedy = "other settings" if row.settled_by == MORE_TRIALS else row.settled_by
            stopped = f"More trials cannot help; it takes {remedy}."
            break
        # Every claim on these trials is then judged on a design that the data chose.
        looks = {"audit": {"looks": dict.fromkeys(source["makes"], look + 1)}}
        try:
            changed_config = _with(config, experiment, change, looks)
            (larger := make_plan(changed_config)).check(larger.main())
        except InputError as error:
            stopped = f"No further look is possible: {error}"
            break
        if short := _simulate(changed_config, claim.table_id, experiment, deadline):
            stopped = (
                f"The budget is spent. The next look, with {changed}, needs about {short / 60:.2g}"
                " minutes more; the trials made so far are kept for it."
            )
            break
        config, look = changed_config, look + 1
    return Outcome(row, path, stopped)


def _settings(config: Config, experiment: str) -> dict[str, Any]:
    paper, _, name = experiment.partition("/")
    return config.model_dump(mode="json")[paper].get(name, {})


def _with(config: Config, experiment: str, change: dict[str, Any], *more: Any) -> Config:
    paper, _, name = experiment.partition("/")
    return config.load(config.model_dump(mode="json"), {paper: {name: change}}, *more)


def _wider(settings: dict[str, Any], widen: str) -> dict[str, Any]:
    """One more level of the setting behind a row's `widen`; nothing if it is no setting."""
    way, _, variable = widen.partition(" ")
    names = [
        name.removeprefix("log_") if name not in settings else name for name in names_in(variable)
    ]
    name = next((name for name in names if name in settings and name != "trials"), "")
    levels = sorted(np.atleast_1d(settings[name]).tolist()) if name else [0]
    if not all(type(level) in (int, float) and level > 0 for level in levels):
        return {}
    # In a formula such as "1 / h", the variable grows as the setting shrinks.
    falls = name != variable.removeprefix("log_") and Formula(variable).exponents().get(name, 1) < 0
    grows = (way == "larger") != falls
    end, before = (levels[::-1] if grows else levels)[0], (levels[::-1] if grows else levels)[1:2]
    step = max(end / before[0], before[0] / end, 2) if before else STEP
    level = float(f"{end * step if grows else end / step:.6g}")
    level = round(level) if all(type(one) is int for one in levels) and level >= 1 else level
    return {name: [*np.atleast_1d(settings[name]).tolist(), level]}


def _simulate(config: Config, table: str, experiment: str, deadline: float) -> float:
    """Cache this config's trials. Returns 0, or the seconds that the deadline left it short.

    Declared costs are rough, so the steps start small and follow the clock.
    """
    plan = make_plan(config)
    wanted = plan.wanted[experiment]
    lacking = [
        item for batch in plan.batches(experiment) if not batch.cached for item in batch.work
    ]
    done, most = min((item.start for item in lacking), default=wanted.trials), 1
    each = sum(wanted.cost(item).seconds for item in lacking) / max(wanted.trials - done, 1)
    while done < wanted.trials:
        if (left := deadline - time.monotonic()) < each:
            return each * (wanted.trials - done)
        step = max(1, min(wanted.trials - done, most, int(min(left, STEP_SECONDS) / each)))
        began = time.monotonic()
        compute_tables(_with(config, experiment, {"trials": done + step}), [table], cached=True)
        done, each, most = done + step, (time.monotonic() - began) / step, 16 * step
    return 0.0


def _write(config: Config, claim: Claim, verdict: str) -> Path:
    path = CONFIGS / f"{claim.id}.yaml"
    settings = yaml.safe_dump(
        config.model_dump(mode="json"), sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    write_text(path, f"# With this config, {claim.id} is {verdict}.\n{settings}")
    return path
