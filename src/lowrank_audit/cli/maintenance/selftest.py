"""Testing the auditor: false claims, planted faults, and other seeds."""

import sys
from collections.abc import Callable, Sequence
from contextlib import chdir, redirect_stderr, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

import pandas as pd
from joblib import Parallel, delayed, parallel_config

from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.planting import Fault
from lowrank_audit.audit.strengthening import stronger_forms
from lowrank_audit.cli.maintenance.selftest_summary import declared, summary
from lowrank_audit.cli.maintenance.verdicts import ledger_of
from lowrank_audit.config.settings import Config
from lowrank_audit.home import PACKAGE
from lowrank_audit.paper import catalogue, file_tracking
from lowrank_audit.paper.claims import all_claims
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.cache import receipts
from lowrank_audit.pipeline.cache.hashing import digest, hashes, versions
from lowrank_audit.pipeline.cache.trials import stored
from lowrank_audit.pipeline.plan import make_plan

PARTS = paths.SELFTEST / "parts"


def verdicts(claims: Sequence[Claim], config: Config, cached: bool = False) -> pd.Series:
    """Each claim's verdict by id, judged as strictly as in the whole ledger."""
    return ledger_of(claims, config, cached).verdict


def verdicts_with(fault: Fault, config: Config) -> pd.Series:
    """The verdicts that the fault should change, from trials that are never cached."""
    broken = fault.broken(catalogue.resolve(fault.target))
    claims = {claim.id: claim for claim in all_claims(config.plugins, config.papers)}
    with mock.patch(fault.target.replace(":", "."), broken):
        return verdicts([claims[name] for name in fault.must_change], config)


def run(config: Config, seeds: int, jobs: int, faults: bool = True) -> tuple[list[str], bool]:
    """A summary's lines, and whether the auditor passed. The verdicts go to results/selftest.

    Each finished seed and fault is kept, so that a run which was stopped goes on from there.
    """
    plan = make_plan(config)
    plan.check(plan.main())
    parts = ("tables", "conditions", "claims", "errata", "planted")
    modules = [name for folder in plan.main() for part in parts for name in folder.modules(part)]
    for name in modules:
        import_module(name)
    outdated = [path.stem for one in plan.wanted.values() for path, work in stored(one) if not work]
    code = hashes([*PACKAGE.rglob("*.py"), *file_tracking.READERS])
    key = digest([plan.ledger_key(), outdated, code, versions()])
    planted = declared(config, "planted", "FAULTS") if faults else []

    def part(name: str, make: Callable[..., pd.DataFrame], *more: Any) -> Any:
        path = PARTS / f"{name}-{key}.parquet"
        return delayed(_kept)(Path.cwd(), path, type(config), config.model_dump(), make, *more)

    # What is tight is settled at the first seed, and the false claims are judged at all of them.
    print(f"Judging the ledger at seed {config.seed}; the logs go to {PARTS}", file=sys.stderr)
    (first,) = Parallel(1)([part("first", _ledger)])
    numbers = range(config.seed, config.seed + seeds)
    wanted = (replace(one, seed=seed) for one in plan.wanted_of(plan.main()) for seed in numbers)
    receipts.keep_trials("selftest", PARTS, (one.key for one in wanted))
    work = [part(f"seed-{seed}", _at_seed, seed, first) for seed in numbers]
    work += [part(f"fault-{index}", _under_fault, index) for index in range(len(planted))]
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(jobs, verbose=10)(work)

    found = pd.concat(
        {
            f"seed {seed}": result.set_index(["id", "how"]).verdict
            for seed, result in zip(numbers, results, strict=False)
        },
        axis=1,
    ).reset_index("how")
    by_seed = found[found.how == ""].drop(columns="how")
    stronger = found[found.how != ""].set_index("how", append=True)
    faulty = pd.DataFrame(
        [
            (fault.name, row.id, by_seed.iloc[:, 0][row.id], row.verdict)
            for fault, result in zip(planted, results[seeds:], strict=True)
            for row in result.itertuples()
        ],
        columns=["fault", "id", "sound", "faulty"],
    )
    store.write_csv(by_seed.reset_index(), paths.SELFTEST / "seeds.csv")
    store.write_csv(stronger.reset_index(), paths.SELFTEST / "stronger.csv")
    store.write_csv(faulty, paths.SELFTEST / "faults.csv")
    return summary(by_seed, faulty, stronger, config)


def _kept(
    folder: Path,
    path: Path,
    kind: type[Config],
    settings: dict[str, Any],
    make: Callable[..., pd.DataFrame],
    *more: Any,
) -> pd.DataFrame:
    """`make(config, *more)`, unless an earlier run left it. Papers are found from the folder."""
    with chdir(folder):
        with suppress(store.DamagedFileError):
            return store.read(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".log").open("w", encoding="utf-8") as log, redirect_stderr(log):
            store.write(make(kind.model_validate(settings), *more), path, {})
        return store.read(path)


def _ledger(config: Config) -> pd.DataFrame:
    claims = all_claims(config.plugins, config.papers)
    return ledger_of(claims, config, cached=True).reset_index()


def _at_seed(config: Config, seed: int, first: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim, and for each stronger form under its claim's id with `how`."""
    claims = all_claims(config.plugins, config.papers)
    rows = {row.id: row for row in first.itertuples()}
    forms = [form for claim in claims for form in stronger_forms(claim, rows[claim.id])]
    claims += declared(config, "planted", "FALSE_CLAIMS")
    at_seed = config.model_copy(update={"seed": seed})
    found = verdicts([*claims, *(form.claim for form in forms)], at_seed, cached=True)
    names = [(claim.id, "") for claim in claims] + [(form.of, form.how) for form in forms]
    return pd.DataFrame(names, columns=["id", "how"]).assign(verdict=found.to_numpy())


def _under_fault(config: Config, index: int) -> pd.DataFrame:
    return verdicts_with(declared(config, "planted", "FAULTS")[index], config).reset_index()
