"""Fit the predictor's constants by maximum likelihood, and print them as predictor.py has them.

python benchmarks/predictor/fit.py              # from the outcomes in fit.csv
python benchmarks/predictor/fit.py --simulate   # write fit.csv afresh first
"""

import argparse
from pathlib import Path

import graphs
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.stats import binom

from lowrank_audit.sbm.predictor import CONSTANTS, RIVALS, STEPS, Constants

OUTCOMES = Path(__file__).with_suffix(".csv")
SEED, SETTINGS = 1, 9000
START = Constants(
    shrink=1, skew=0.5, per_log=1, per_dimension=1, offset=2, tail_width=1, size_width=0.3
)


def chances(settings: pd.DataFrame, method: str, constants: Constants) -> np.ndarray:
    """The predictor's formulas on every row at once, with no allowance for caution."""
    values = {name: settings[name].to_numpy() for name in "nkpq"}
    values |= constants._asdict() | {"caution": 1.0}
    for name, step in ({"rivals": RIVALS[method]} | STEPS).items():
        values[name] = step.array(values)
    return values["chance"]


def fit(outcomes: pd.DataFrame, method: str) -> Constants:
    rows = outcomes.dropna(subset=method)

    def loss(constants: np.ndarray) -> float:
        chance = chances(rows, method, Constants(*constants)).clip(1e-12, 1 - 1e-12)
        return -binom.logpmf(rows[method], rows.trials, chance).sum()

    # The widths enter squared, so the search would come to rest if one reached 0.
    bounds = [(0.02, 1 if name == "skew" else 10) for name in Constants._fields]
    best = minimize(loss, START, bounds=bounds, options={"ftol": 1e-13})
    return Constants(*best.x.round(3).tolist())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--simulate", action="store_true", help="about 4 CPU minutes")
    if parser.parse_args().simulate:
        graphs.simulate(graphs.settings(SEED, SETTINGS), trials=1).to_csv(OUTCOMES, index=False)
    for method in CONSTANTS:
        print(f'    "{method}": Constants{tuple(fit(pd.read_csv(OUTCOMES), method))},')
