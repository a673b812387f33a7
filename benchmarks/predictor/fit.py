"""Fit the predictor's constants by maximum likelihood, and print them as predictor.py has them.

python benchmarks/predictor/fit.py              # from the outcomes in fit.csv
python benchmarks/predictor/fit.py --simulate   # draw new graphs at its settings first
"""

import argparse
from pathlib import Path

import graphs
import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from scipy.special import kl_div

from lowrank_audit.sbm.predictor import CONSTANTS, RIVALS, STEPS, Constants

OUTCOMES = Path(__file__).with_suffix(".csv")
# These bounds keep the formulas finite at every setting. The other constants are free.
BOUNDS = (
    dict.fromkeys(("soft_p", "soft_q"), (0.001, 0.45))
    | dict.fromkeys(("skew", "skew_log", "inside", "across", "largest"), (0, 10))
    | dict.fromkeys(("scale", "by_log"), (0.05, 3))
)
LEAST_CHANCE = 1e-6  # A predicted chance of exactly 0 or 1 could make the deviance infinite.


def residuals(rows: pd.DataFrame, method: str, constants: Constants) -> np.ndarray:
    """The binomial deviance residuals. The least sum of their squares is the maximum likelihood."""
    values = {name: rows[name].to_numpy() for name in graphs.SETTING_COLUMNS} | constants._asdict()
    values["rivals"] = RIVALS[method].array(values)
    for name, formula in STEPS.items():
        values[name] = formula.array(values)
    predicted = values["chance"].clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
    observed = (rows[method] / rows.trials).to_numpy()
    divergence = kl_div(observed, predicted) + kl_div(1 - observed, 1 - predicted)
    deviance = 2 * rows.trials.to_numpy() * divergence.clip(0)
    return np.sign(observed - predicted) * np.sqrt(deviance)


def fit(rows: pd.DataFrame, method: str, steps: int = 25) -> Constants:
    """Fit a method's constants, starting from its present ones. Every row needs its outcome."""
    bounds = [BOUNDS.get(name, (-np.inf, np.inf)) for name in Constants._fields]
    solution = least_squares(
        lambda constants: residuals(rows, method, Constants(*constants)),
        CONSTANTS[method],
        bounds=np.transpose(bounds),
        x_scale="jac",
        ftol=2e-5,
        max_nfev=steps,
    )
    return Constants(*solution.x.round(3).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--simulate", action="store_true", help="about 15 CPU minutes")
    if parser.parse_args().simulate:
        planned = pd.read_csv(OUTCOMES)[[*graphs.SETTING_COLUMNS, "trials"]]
        graphs.simulate(planned, seed=1).to_csv(OUTCOMES, index=False)
    outcomes = pd.read_csv(OUTCOMES)
    for method in CONSTANTS:
        constants = fit(outcomes.dropna(subset=method), method)
        print(f'    "{method}": Constants{tuple(constants)},', flush=True)


if __name__ == "__main__":
    main()
