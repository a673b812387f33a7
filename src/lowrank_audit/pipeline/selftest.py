"""Testing the auditor: planted false claims, planted faults, and other seeds."""

from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from unittest import mock

import pandas as pd
from joblib import Parallel, delayed, parallel_config

from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.ledger import judge
from lowrank_audit.audit.planting import Fault
from lowrank_audit.audit.verdict import PASSING
from lowrank_audit.config import Config
from lowrank_audit.pipeline import catalogue, paths, store
from lowrank_audit.pipeline.direct import compute_tables
from lowrank_audit.pipeline.judge import all_claims


def verdicts(claims: Sequence[Claim], config: Config, cached: bool = False) -> pd.Series:
    """Each claim's verdict by id, judged as strictly as in the whole ledger."""
    tables = compute_tables(
        config, sorted({claim.table_id for claim in claims if claim.check}), cached
    )
    ledger, _ = judge(claims, tables.__getitem__, config.audit, ledger_size=len(all_claims()))
    return ledger.set_index("id").verdict


def verdicts_with(fault: Fault, config: Config) -> pd.Series:
    """The verdicts that the fault should change, from trials that are never cached."""
    broken = fault.broken(catalogue.resolve(fault.target))
    claims = {claim.id: claim for claim in all_claims()}
    with mock.patch(fault.target.replace(":", "."), broken):
        return verdicts([claims[name] for name in fault.must_change], config)


def _at_seed(folder: Path, config: Config, seed: int) -> pd.Series:
    claims = all_claims() + catalogue.listed("planted", "FALSE_CLAIMS")
    with chdir(folder):
        found = verdicts(claims, config.model_copy(update={"seed": seed}), cached=True)
    return found.rename(f"seed {seed}")


def _under_fault(index: int, config: Config) -> pd.Series:
    return verdicts_with(catalogue.listed("planted", "FAULTS")[index], config)


def run(config: Config, seeds: int, jobs: int) -> tuple[list[str], bool]:
    """A summary's lines, and whether the auditor passed. The verdicts go to results/selftest."""
    faults: list[Fault] = catalogue.listed("planted", "FAULTS")
    work = [delayed(_at_seed)(Path.cwd(), config, config.seed + k) for k in range(seeds)]
    work += [delayed(_under_fault)(index, config) for index in range(len(faults))]
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(jobs, verbose=10)(work)
    by_seed = pd.concat(results[:seeds], axis=1)
    faulty = pd.DataFrame(
        {"fault": fault.name, "id": name, "sound": by_seed.iloc[:, 0][name], "faulty": verdict}
        for fault, found in zip(faults, results[seeds:], strict=True)
        for name, verdict in found.items()
    )
    store.write_csv(by_seed.reset_index(), paths.SELFTEST / "seeds.csv")
    store.write_csv(faulty, paths.SELFTEST / "faults.csv")
    return summary(by_seed, faulty)


def summary(by_seed: pd.DataFrame, faulty: pd.DataFrame) -> tuple[list[str], bool]:
    """A claim counts as true unless an erratum that stands is recorded beside it."""
    planted = by_seed.index.isin(
        [claim.id for claim in catalogue.listed("planted", "FALSE_CLAIMS")]
    )
    errata = [e for e in catalogue.listed("errata", "ERRATA") if e.counterexample().stands]
    ledger, seeds = by_seed[~planted], by_seed.shape[1]
    true = ledger.drop(
        index=[name for erratum in errata for name in erratum.claims], errors="ignore"
    )
    passed_false = by_seed.index[planted & by_seed.isin(PASSING).any(axis=1)]
    refuted_true = true.index[(true == "refuted").any(axis=1)]
    missed = faulty[~faulty.sound.isin(PASSING) | faulty.faulty.isin(PASSING)]
    moved = ledger[ledger.nunique(axis=1) > 1]
    lines = [
        (
            f"Planted false claims that passed at any of {seeds} seeds: {len(passed_false)} of"
            f" {planted.sum()}"
        ),
        *(f"  {name}" for name in passed_false),
        (
            f"Rows that a planted fault left unchanged: {len(missed)} of {len(faulty)}, under"
            f" {faulty.fault.nunique()} faults"
        ),
        *(
            f"  {row.fault}: {row.id} went from {row.sound} to {row.faulty}"
            for row in missed.itertuples()
        ),
        f"True claims refuted at any seed: {len(refuted_true)} of {len(true)}",
        *(f"  {name}" for name in refuted_true),
        f"Verdicts that move between seeds: {len(moved)} of {len(ledger)}",
        *(
            f"  {name}: {', '.join(f'{n} {v}' for v, n in row.value_counts().items())}"
            for name, row in moved.iterrows()
        ),
    ]
    return lines, not (len(passed_false) or len(missed) or len(refuted_true))
