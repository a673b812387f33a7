"""Econometrics and causal inference."""

import numpy as np
from scipy import stats

from lowrank_audit.paper import Distribution, Limit, Mean, experiment

from .common import about, case

SETTINGS = {
    "panel": {"N": [20, 100, 500], "T": [2, 10], "rho": 0.5, "trials": 400},
    "adjustment": {"units": 200, "treated": [40, 100], "trials": 1000},
    "slope_intervals": {"observations": [30, 150, 1000], "spread": [0.0, 0.5], "trials": 1000},
    "contingency": {"subjects": [30, 300, 3000], "trials": 600},
}


@experiment(cost=about(2e-4))
def panel(trial, N, T, rho):
    """A stationary autoregression. Fixed effects cancel in the estimator, so none are drawn."""
    y = trial.rng(N=N, T=T).normal(size=(T + 1, N))
    y[0] /= np.sqrt(1 - rho**2)
    for t in range(T):
        y[t + 1] += rho * y[t]
    lagged = y[:-1] - y[:-1].mean(axis=0)
    return {"within": (lagged * y[1:]).sum() / (lagged**2).sum()}


@experiment(cost=about(2e-4))
def adjustment(trial, units, treated):
    """Squared errors for the sample's average effect. Only controls depend on the covariate."""
    x, noise = trial.rng(units=units, treated=treated).normal(size=(2, units))
    arm = np.arange(units) < treated
    y = np.where(arm, 0, 2 * x) + noise / 2
    effect = -2 * x.mean()
    centred = x - x.mean()
    design = np.column_stack([np.ones(units), arm, centred, arm * centred])
    gram = design.T @ design
    moments = design.T @ y
    return {
        name: (np.linalg.solve(gram[:k, :k], moments[:k])[1] - effect) ** 2
        for name, k in (("unadjusted", 2), ("pooled", 3), ("interacted", 4))
    }


@experiment(cost=about(1e-4))
def slope_intervals(trial, observations, spread):
    """The true slope is 0, and the errors have standard deviation |x|^spread."""
    x, noise = trial.rng(observations=observations).normal(size=(2, observations))
    y = noise * abs(x) ** spread
    slope = x @ y / (x @ x)
    residual = y - slope * x
    return {
        "classical": slope / np.sqrt(residual @ residual / (observations - 1) / (x @ x)),
        "robust": slope * (x @ x) / np.linalg.norm(x * residual),
    }


def critical(table):
    return stats.t.ppf(0.975, table.observations - 1)


def covers(table):
    return table.classical.abs() <= critical(table)


@experiment(cost=about(6e-5))
def contingency(trial, subjects):
    """A 2 × 2 table of independent fair traits."""
    counts = trial.rng(subjects=subjects).multinomial(subjects, [0.25] * 4).reshape(2, 2)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / subjects
    return {"pearson": ((counts - expected) ** 2 / expected).sum()}


NICKELL = (
    "Nickell (1981), as given in "
    "https://panelbox.readthedocs.io/en/latest/theory/nickell-bias-lsdvc/"
)
NICKELL_TWO = "Nickell, Biases in dynamic models with fixed effects, 1981 (from memory)"
FREEDMAN = (
    "Freedman, On regression adjustments to experimental data, Advances in Applied "
    "Mathematics 40 (2008), abstract"
)
LIN = (
    "Lin, Agnostic notes on regression adjustments to experimental data, Annals of Applied "
    "Statistics 7 (2013), abstract"
)
WHITE = "White, A heteroskedasticity-consistent covariance matrix estimator, 1980 (from memory)"
GREENE = "Greene, Econometric Analysis, on the normal linear model (from memory)"
FISHER = "Fisher, On the interpretation of χ² from contingency tables, 1922 (from memory)"

CASES = [
    case(
        "within-consistent",
        False,
        "In a dynamic panel the within estimator tends to ρ as N grows.",
        "panel_trials",
        Limit("within", "rho", axis="N"),
        NICKELL,
        "A bias of order 1/T remains.",
    ),
    case(
        "nickell-two-periods",
        True,
        "With T = 2 the within estimator tends to (ρ − 1) / 2.",
        "panel_trials",
        Limit("within", "(rho - 1) / 2", axis="N"),
        NICKELL_TWO,
        "That is the autocorrelation of the differences.",
        where="T == 2",
    ),
    case(
        "adjustment-never-hurts",
        False,
        "Adjusting an experiment for a covariate by least squares never raises the mean squared"
        " error.",
        "adjustment_trials",
        Mean("pooled", at_most="unadjusted"),
        FREEDMAN,
        "It was the received view. It helps with equal arms, and hurts here with a fifth treated.",
    ),
    case(
        "interacted-adjustment",
        True,
        "In a large experiment, adjusting with interactions does not raise the mean squared error.",
        "adjustment_trials",
        Mean("interacted", at_most="unadjusted"),
        LIN,
        "The theorem is asymptotic; simulation shows that it holds at 200 units.",
    ),
    case(
        "classical-slope-interval",
        True,
        "With normal errors of equal variance, the usual interval for a slope covers 95%.",
        "slope_intervals_trials",
        Mean(covers, equals=0.95),
        GREENE,
        "Given the regressors, the statistic is exactly Student's.",
        where="spread == 0",
    ),
    case(
        "classical-slope-any-variance",
        False,
        "With independent normal errors of any variances, the usual interval covers at least 95%.",
        "slope_intervals_trials",
        Mean(covers, at_least=0.95),
        WHITE,
        "With variance |x| the statistic's variance tends to 2, and the coverage to 83%.",
    ),
    case(
        "white-interval",
        True,
        "The coverage of White's interval tends to 95%.",
        "slope_intervals_trials",
        Limit("abs(robust) <= 1.959964", 0.95, axis="observations"),
        WHITE,
        "It covers too little in small samples.",
    ),
    case(
        "pearson-three-degrees",
        False,
        "The statistic for independence in a 2 × 2 table tends to χ² with 3 degrees of freedom.",
        "contingency_trials",
        Distribution("pearson", stats.chi2(3), axis="subjects"),
        FISHER,
        "This was Pearson's published rule, which Fisher corrected.",
    ),
    case(
        "fisher-one-degree",
        True,
        "The statistic for independence in a 2 × 2 table tends to χ² with 1 degree of freedom.",
        "contingency_trials",
        Distribution("pearson", stats.chi2(1), axis="subjects"),
        FISHER,
        "Each fitted margin takes one degree.",
    ),
]
