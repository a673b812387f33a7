"""Score the predictor on graphs that its fit never saw. The status is 1 if it misses its target.

python benchmarks/predictor/score.py              # from the outcomes in score.csv
python benchmarks/predictor/score.py --simulate   # write score.csv afresh first
"""

import argparse
import sys
from pathlib import Path

import graphs
import numpy as np
import pandas as pd

from lowrank_audit.sbm.predictor import CONSTANTS, percent, predict

OUTCOMES = Path(__file__).with_suffix(".csv")
# A dense graph that recovers below the information ratio 1, and many clusters that fail above it.
EXAMPLES = [(1000, 2, 0.9, 0.8), (3000, 30, 0.3, 0.05)]
TARGET = 19 / 20


def simulate() -> pd.DataFrame:
    examples = [("example", each, np.random.default_rng([4, each[0]])) for each in EXAMPLES]
    return pd.concat(
        [
            graphs.simulate([*graphs.settings(seed=2, count=450), *examples], trials=30),
            graphs.simulate(graphs.large_settings(seed=3, count=18), trials=10),
        ]
    )


def judged(outcomes: pd.DataFrame) -> pd.DataFrame:
    """A row per setting and method. It is right if the share recovered is in the same end tenth."""
    rows = outcomes.melt(
        ["family", *"nkpq", "trials"], list(CONSTANTS), "method", "successes"
    ).dropna()
    asked = rows[[*"nkpq", "method"]].itertuples(index=False)
    rows["said"] = [percent(predict(*each).chance) for each in asked]
    rows["seen"] = 100 * rows.successes.astype(float) / rows.trials
    high, low = rows.said >= 90, rows.said <= 10
    return rows.assign(
        commits=high | low,
        right=(high & (rows.seen >= 90)) | (low & (rows.seen <= 10)),
        wrong_side=(high & (rows.seen <= 50)) | (low & (rows.seen >= 50)),
        error=(rows.said - rows.seen).abs(),
    )


def summary(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return rows.groupby(by, sort=False).agg(
        settings=("said", "size"),
        commits=("commits", "sum"),
        right=("right", "sum"),
        wrong_side=("wrong_side", "sum"),
        mean_error=("error", "mean"),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--simulate", action="store_true", help="about 6 CPU minutes")
    if parser.parse_args().simulate:
        simulate().to_csv(OUTCOMES, index=False)
    rows = judged(pd.read_csv(OUTCOMES))
    rows["band"] = pd.cut(rows.said, [-1, 1, 10, 30, 50, 70, 89, 98, 100])
    totals = summary(rows, ["method"])
    for table in (
        totals,
        summary(rows, ["method", "family"]),
        summary(rows[rows.said.between(2, 98)], ["method"]).rename_axis("said 2% to 98%"),
        rows[rows.method == "mst"].groupby("band", observed=True)[["said", "seen"]].mean(),
        rows[rows.family == "example"][[*"nkpq", "method", "said", "successes", "trials"]],
    ):
        print(table.to_string(float_format="{:.3g}".format), end="\n\n")
    sys.exit(int((totals.right < TARGET * totals.commits).any()))
