"""`lowrank-audit diff`, on two small run folders."""

import json

import pandas as pd

from lowrank_audit.cli import differences
from lowrank_audit.pipeline import paths, store


def write_run(folder, seed, verdict, rates):
    rate = pd.Series(rates)
    table = pd.DataFrame(
        {"p": [0.1, 0.2], "trials": seed, "rate": rate, "ci_low": rate - 0.1, "ci_high": rate + 0.1}
    )
    store.write_csv(table, folder / "figures/mine/rates.csv")
    ledger = pd.DataFrame({"id": ["mine.a"], "verdict": verdict, "measures": "m"})
    store.write_csv(ledger.assign(estimate=1, ci_low=0, ci_high=2), folder / "figures/claims.csv")
    last_run = {"config": {"seed": seed, "label": "same"}, "code": {}}
    (folder / paths.LAST_RUN).parent.mkdir(parents=True)
    (folder / paths.LAST_RUN).write_text(json.dumps(last_run))


def test_diff_gives_the_config_then_the_verdicts_then_numbers_beyond_their_intervals(tmp_path):
    write_run(tmp_path / "a", seed=1, verdict="supported", rates=[0.2, 0.5])
    write_run(tmp_path / "b", seed=2, verdict="refuted", rates=[0.9, 0.55])
    lines = differences.between(tmp_path / "a", tmp_path / "b")
    assert [line for line in lines if line.startswith(" ")] == [
        "  seed: 1 → 2",
        "  mine.a: supported → refuted",
        "  mine/rates: p = 0.1: rate 0.2 (0.1 to 0.3) → 0.9 (0.8 to 1)",
    ]
