"""The claims of Sections 7 and 8: what the authors saw in their Figures 3 and 4.

The audit judges each with an `Observation`. Its function turns our trials of the same figure into a
column `value`, whose centre must be near a given number or above it. A *run* is one trial's
gradient descent, with a row of the table for each step.

Figures 3a and 3b follow one run, Figure 3c shows the last error against β₀ and p, and Figure 4
follows a run at rank r, where the true matrix has the eigenvalues λᵢ. `completion/glossary.py`
explains the columns in the formulas.

Notation (`completion/model.py`, `algorithm.py` and `lengths.py` define it in full):

- n is the size of the matrix, p the probability that an entry is observed, and np the mean number
  of observed entries in a row.
- The true matrix is M* = λuuᵀ for a unit vector u, and x* = √λ u is the vector sought. `lam` is λ.
- σ (`sigma`) is the standard deviation of the noise in an entry.
- η (`eta`) is the step size of gradient descent.
- The start x₀ is the random first iterate, whose norm is near β₀ (`beta0`).
- x is the iterate of gradient descent at step t, and ‖x ± x*‖ its distance from the nearer of x*
  and −x*.
- x̃, the fully observed sequence, is descent with every entry observed and no noise.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.completion.claims.common import theorem_conditions
from lowrank_audit.completion.divergence import diverged
from lowrank_audit.paper import Claim, Condition, Observation

# `_centre_of_gains` splits the trials into this many groups, and makes an estimate from each.
TRIAL_GROUPS = 20


def _per_run(value: Callable[[pd.DataFrame], float]) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Turn a function of one run's rows into one that gives a table with a value for each run."""

    def values(table: pd.DataFrame) -> pd.DataFrame:
        rows = [(run.n.iloc[0], value(run)) for _, run in table.groupby(["cell", "trial"])]
        return pd.DataFrame(rows, columns=["n", "value"])

    return values


def _growth(size: pd.Series, lowest: float, lam: float, eta: float) -> float:
    """(g − 1)/ηλ, where g is the median factor by which `size` grows in a step.

    The paper predicts 1. Only steps with a size from `lowest` to √λ/10 count, because the growth
    slows as the size nears √λ.
    """
    relative_steps = size.shift(-1) / size - 1
    growing = relative_steps[size.between(lowest, 0.1 * np.sqrt(lam))]
    return growing.median() / (eta * lam) if len(growing) else np.nan


def _signal_growth(run: pd.DataFrame) -> float:
    """`_growth` of the signal |uᵀx|, counting only the steps at which it is at least β₀."""
    first = run.iloc[0]
    return _growth(run.signal, first.beta0, first.lam, first.eta)


def _error_over_floor(run: pd.DataFrame) -> float:
    """The last error, over the error σ√(n/(pλ)) that the noise should leave."""
    last = run.iloc[-1]
    return last.error / (last.sigma * np.sqrt(last.n / last.p / last.lam))


def _gap_throughout(run: pd.DataFrame) -> bool:
    """Whether ‖x − x̃‖ is below ‖x‖ at every step, in both the ℓ₂ and the ℓ∞ norm."""
    return bool(((run.deviation < run.norm) & (run.deviation_inf < run.norm_inf)).all())


def _errors_by_start(at_p: pd.DataFrame) -> pd.DataFrame:
    """The errors at one p, with a row per trial and a column per β₀, from the smallest.

    A run that diverged gets an infinite error.
    """
    has_diverged = diverged(at_p.error, at_p.beta0, at_p.lam)
    at_p = at_p.assign(error=at_p.error.mask(has_diverged, np.inf))
    return at_p.pivot(index="trial", columns="beta0", values="error")


def _gain(table: pd.DataFrame) -> pd.DataFrame:
    """For each trial, the error from the largest start less that from the smallest."""
    rows = []
    for p, at_p in table.groupby("p"):
        errors = _errors_by_start(at_p)
        if len(errors.columns) > 1:
            rows += [(p, gain) for gain in errors.iloc[:, -1] - errors.iloc[:, 0]]
    return pd.DataFrame(rows, columns=["p", "value"])


def _centre_of_gains(at_p: pd.DataFrame) -> np.ndarray:
    """For each group of trials at one p, the value of log₁₀ β₀ around which lowering β₀ helps.

    A gain is the fall in the mean error from one β₀ to the next smaller one. The centre is the mean
    of log₁₀ β₀, weighted by those gains. The sooner the error levels off as β₀ falls, the higher
    this centre lies.
    """
    errors = _errors_by_start(at_p)
    group_means = errors.groupby(errors.index % TRIAL_GROUPS).mean()
    gains = np.diff(group_means, axis=1)
    decades = np.log10(errors.columns.to_numpy())
    midpoints = (decades[1:] + decades[:-1]) / 2
    return gains @ midpoints / gains.sum(axis=1)


def _levelling_shift(table: pd.DataFrame) -> pd.DataFrame:
    """How much higher `_centre_of_gains` is at the largest p than at the least, in powers of 10."""
    least_p, largest_p = table.p.min(), table.p.max()
    if table.p.nunique() < 2 or table.beta0.nunique() < 3:
        return pd.DataFrame({"p": largest_p, "value": []})
    at_least_p = _centre_of_gains(table[table.p == least_p])
    at_largest_p = _centre_of_gains(table[table.p == largest_p])
    return pd.DataFrame({"p": largest_p, "value": at_largest_p - at_least_p})


def _eigenvalues(table: pd.DataFrame) -> list[float]:
    """The eigenvalues of Figure 4's true matrix, largest first. The table stores them as text."""
    return [float(text) for text in table.eigenvalues.iloc[0].split()]


def _per_eigenvalue(
    value: Callable[[pd.DataFrame, int, float], float],
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Like `_per_run`, with a value(run, i, λᵢ) for each run and each eigenvalue."""

    def values(table: pd.DataFrame) -> pd.DataFrame:
        rows = []
        for _, run in table.groupby("trial"):
            for i, lam in enumerate(_eigenvalues(run), start=1):
                rows.append((i, value(run, i, lam)))
        return pd.DataFrame(rows, columns=["i", "value"])

    return values


def _singular_value_growth(run: pd.DataFrame, i: int, lam: float) -> float:
    """`_growth` of the iterate's i-th singular value, from when it is well above the start's."""
    first = run.iloc[0]
    return _growth(run[f"sigma_{i}"], 10 * first.beta0, lam, first.eta)


def _last_singular_value_over_root(run: pd.DataFrame, i: int, lam: float) -> float:
    return run[f"sigma_{i}"].iloc[-1] / np.sqrt(lam)


def _rank_r_error_over_floor(run: pd.DataFrame) -> float:
    """The last error, over the error σ√(n/p · Σ 1/λᵢ) that the noise should leave at rank r."""
    last = run.iloc[-1]
    sum_of_inverses = sum(1 / lam for lam in _eigenvalues(run))
    return last.error / (last.sigma * np.sqrt(last.n / last.p * sum_of_inverses))


def _conditions_at_top_eigenvalue(table: pd.DataFrame) -> list[Condition]:
    return theorem_conditions(table.assign(lam=_eigenvalues(table)[0]))


def _observed(
    name: str, statement: str, formula: str, experiment: str, check: Observation, **fields: Any
) -> Claim:
    """A claim about a figure, tested on the trials of `experiment`."""
    fields.setdefault("hypotheses", theorem_conditions)
    fields.setdefault("source", "stated")
    return Claim(
        id=f"completion.{name}",
        statement=statement,
        formula=formula,
        table=f"{experiment}_trials",
        check=check,
        **fields,
    )


NOTE_RANK_R = "The paper proves nothing at rank r; the hypotheses shown are those of rank 1."

CLAIMS = [
    _observed(
        "section-7.growth",
        "In Figure 3a the signal grows by 1+ηλ a step.",
        r"|u^\top x^{(t+1)}| \approx (1+\eta\lambda)\,|u^\top x^{(t)}|",
        "trajectory",
        Observation(_per_run(_signal_growth), "(growth − 1) / ηλ", near=1),
        note=(
            "The paper simulates at ηλ = 0.1, just outside its theorem, and does not say otherwise."
        ),
    ),
    _observed(
        "section-7.floor",
        "In Figure 3a the error levels off at a height set by σ.",
        r"\|x \pm x^\star\|_2 \to \sigma\sqrt{\frac{n}{p\lambda}}",
        "trajectory",
        Observation(_per_run(_error_over_floor), "last error / σ√(n/(pλ))", near=1),
        where="sigma > 0",
        source="reconstructed",
        note="The paper names no height; this one is the least-squares error of the noise.",
    ),
    _observed(
        "section-7.gap",
        "In Figure 3b the deviation stays below the iterate, in both norms and at every step.",
        r"\|x - \tilde x\| < \|x\| \quad \text{for all } t",
        "trajectory",
        Observation(
            _per_run(_gap_throughout), "runs with a gap throughout", centre="frequency", above=0.5
        ),
        note="Read as: in most runs. A start that is nearly orthogonal to u can close the gap.",
    ),
    _observed(
        "section-7.small-start-helps",
        "In Figure 3c a smaller start gives a smaller error, at every p.",
        r"\text{error}(\beta_0 \text{ smallest}) < \text{error}(\beta_0 \text{ largest})",
        "fig3c",
        Observation(
            _gain,
            "error at the largest β₀ less that at the smallest",
            along="p",
            centre="mean",
            above=0,
        ),
        note="Paired by trial.",
    ),
    _observed(
        "section-7.levels-off",
        "In Figure 3c, the more entries are seen, the sooner shrinking the start stops helping.",
        r"\beta_0^{\text{level}}(p \text{ largest}) > \beta_0^{\text{level}}(p \text{ smallest})",
        "fig3c",
        Observation(
            _levelling_shift,
            "shift of the gain's centre, in decades of β₀",
            along="p",
            centre="mean",
            above=0,
        ),
        note="Each value comes from one batch of trials.",
    ),
    _observed(
        "section-8.growth",
        "In Figure 4 each singular value grows at the rate of its own eigenvalue.",
        r"\sigma_i(X^{(t+1)}) \approx (1+\eta\lambda_i)\,\sigma_i(X^{(t)})",
        "fig4",
        Observation(
            _per_eigenvalue(_singular_value_growth),
            "(growth − 1) / ηλᵢ",
            along="i",
            near=1,
        ),
        hypotheses=_conditions_at_top_eigenvalue,
        note=NOTE_RANK_R,
    ),
    _observed(
        "section-8.settles",
        "In Figure 4 each singular value settles at the root of its eigenvalue.",
        r"\sigma_i(X^{(t)}) \to \sqrt{\lambda_i}",
        "fig4",
        Observation(
            _per_eigenvalue(_last_singular_value_over_root),
            "last σᵢ / √λᵢ",
            along="i",
            near=1,
        ),
        hypotheses=_conditions_at_top_eigenvalue,
        note=NOTE_RANK_R,
    ),
    _observed(
        "section-8.floor",
        "In Figure 4 the error levels off at a height set by σ.",
        r"\|X - X^\star\|_R \to \sigma\sqrt{\frac{n}{p}\sum_i \frac{1}{\lambda_i}}",
        "fig4",
        Observation(
            _per_run(_rank_r_error_over_floor),
            "last error / least-squares error of the noise",
            near=1,
        ),
        where="sigma > 0",
        source="reconstructed",
        hypotheses=_conditions_at_top_eigenvalue,
        note=f"The height is our formula, not the paper's. {NOTE_RANK_R}",
    ),
]
