"""Score the predictor on graphs that its fit never saw. The status is 1 if it misses its target.

python benchmarks/predictor/score.py              # from the outcomes in score.csv
python benchmarks/predictor/score.py --simulate   # write score.csv afresh first
"""

import argparse
import sys
from pathlib import Path

import graphs
import pandas as pd

from lowrank_audit.sbm.predictor import CONSTANTS, percent, predict

OUTCOMES = Path(__file__).with_suffix(".csv")
SEED = 50
SETTINGS = 40  # the number of settings to draw
# The target is an error of at most 20 percentage points at 19 of every 20 settings.
MOST_ERROR = 20
TARGET_SHARE = 19 / 20


def compare(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Compare the predictions with the outcomes, in a row for each setting and method.

    `said` is the predicted chance and `seen` the share of graphs recovered, both in percent.
    `near` marks an error within the target, and `open` a prediction that is far from certain.
    Settings outside the predictor's tested range are left out.
    """
    rows = outcomes.melt(
        id_vars=["family", *graphs.SETTING_COLUMNS, "trials"],
        value_vars=list(CONSTANTS),
        var_name="method",
        value_name="successes",
    ).dropna()
    predictions = [predict(row.n, row.k, row.p, row.q, row.method) for row in rows.itertuples()]
    rows["said"] = [percent(prediction.chance) for prediction in predictions]
    rows["seen"] = 100 * rows.successes.astype(float) / rows.trials
    rows["error"] = (rows.said - rows.seen).abs()
    rows["near"] = rows.error <= MOST_ERROR
    rows["open"] = rows.said.between(10, 90)
    is_tested = [prediction.tested for prediction in predictions]
    return rows[is_tested]


def summarise(rows: pd.DataFrame) -> pd.DataFrame:
    """Total the rows of `compare` by method, as in the table of docs/predictor.md."""
    return rows.groupby("method", sort=False).agg(
        settings=("said", "size"),
        near=("near", "sum"),
        said_10_to_90=("open", "sum"),
        mean_error=("error", "mean"),
        worst_error=("error", "max"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--simulate", action="store_true", help="about 2 CPU minutes")
    if parser.parse_args().simulate:
        planned = graphs.settings(SEED, SETTINGS)
        graphs.simulate(planned, SEED + 1).to_csv(OUTCOMES, index=False)
    rows = compare(pd.read_csv(OUTCOMES))
    totals = summarise(rows)
    misses = rows[~rows.near]
    for table in (totals, misses):
        print(table.to_string(float_format="{:.3g}".format), end="\n\n")
    if (totals.near < TARGET_SHARE * totals.settings).any():
        sys.exit(1)


if __name__ == "__main__":
    main()
