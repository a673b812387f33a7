"""Judge claims of known truth at several seeds, and score the verdicts: `make casebook`.

Each id ends in `.true` or `.false`. The trials are cached in results/casebook.
"""

import argparse
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed, parallel_config

from lowrank_audit.audit.verdict import PASSING
from lowrank_audit.cli.maintenance.verdicts import ledger_of
from lowrank_audit.config.settings import Config
from lowrank_audit.home import HOME
from lowrank_audit.paper.claims import all_claims

SETS = sorted((HOME / "examples").glob("casebook*"))
FOLDER = Path("results/casebook").resolve()
LEAST_DECIDED = 0.85
# False claims that are false by less than their row's resolution, and so may pass.
TOO_FINE = {
    "casebook.two-choices-bounded.false": "false by log log m, less than any power of log m",
    "casebook_third.ten-points.false": "false by 1.1%, which is finer than its searches resolve",
}


def ledger(paper: Path, seed: int) -> pd.DataFrame:
    with chdir(FOLDER):
        config = Config.load({"papers": [str(paper)], "seed": seed})
        rows = ledger_of(all_claims([], config.papers), config, cached=True)
    return rows.reset_index().assign(seed=seed)


def scored(rows: pd.DataFrame) -> tuple[list[str], bool]:
    """Lines to print, and whether the verdicts are good enough."""
    true, decided = rows.id.str.endswith(".true"), rows.verdict != "inconclusive"
    wrong = decided & (rows.verdict.isin(PASSING) != true)
    lines = [
        f"{rows.paper.iloc[0]}: {rows.id[true].nunique()} true claims and"
        f" {rows.id[~true].nunique()} false, at {rows.seed.nunique()} seeds",
        f"  decided: {decided.sum()} of {len(rows)} verdicts ({decided.mean():.1%})",
        f"  true claims that failed: {(wrong & true).sum()}",
        f"  false claims that passed: {(wrong & ~true).sum()}",
    ]
    for name, own in rows[wrong].groupby("id"):
        said = TOO_FINE.get(name, "WRONG")
        lines.append(f"  {said} at {len(own)}: {name}. {own.resolution.iloc[0]}")
    for name, own in rows[~decided].groupby("id"):
        lines.append(f"  undecided at {len(own)}: {name}; it takes {own.settled_by.mode()[0]}")
    return lines, not (wrong & ~rows.id.isin(TOO_FINE)).any() and decided.mean() >= LEAST_DECIDED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="*", type=Path, default=SETS)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=-1)
    given, first, passed = parser.parse_args(), Config.load().seed, True
    FOLDER.mkdir(parents=True, exist_ok=True)
    for paper in map(Path.resolve, given.papers):
        with parallel_config("loky", inner_max_num_threads=1):
            seeds = range(first, first + given.seeds)
            rows = pd.concat(Parallel(given.jobs)(delayed(ledger)(paper, seed) for seed in seeds))
        rows.to_csv(FOLDER / f"{paper.name}.csv", index=False)
        lines, good = scored(rows)
        print("\n".join(lines), flush=True)
        passed &= good
    sys.exit(not passed)


if __name__ == "__main__":
    main()
