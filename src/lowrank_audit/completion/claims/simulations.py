"""Sections 7 and 8: what the authors saw in their own runs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lowrank_audit.completion.claims.common import standing
from lowrank_audit.completion.divergence import diverged
from lowrank_audit.paper import Claim, Observation

BATCHES = 20  # Figure 3c's trials are split into so many groups, each giving one estimate


def _per_run(value: Callable[[pd.DataFrame], float]) -> Callable[[pd.DataFrame], pd.DataFrame]:
    def values(table: pd.DataFrame) -> pd.DataFrame:
        rows = [(run.n.iloc[0], value(run)) for _, run in table.groupby(["cell", "trial"])]
        return pd.DataFrame(rows, columns=["n", "value"])

    return values


def _growth(size: pd.Series, beta0: float, lam: float, eta: float) -> float:
    """(g − 1)/ηλ, where g is the median growth a step while `size` is far from both β₀ and √λ."""
    steps = size.shift(-1) / size - 1
    growing = steps[size.between(10 * beta0, 0.1 * np.sqrt(lam))]
    return growing.median() / (eta * lam) if len(growing) else np.nan


def _signal_growth(run: pd.DataFrame) -> float:
    first = run.iloc[0]
    return _growth(run.signal, first.beta0 / 10, first.lam, first.eta)


def _floor(run: pd.DataFrame) -> float:
    last = run.iloc[-1]
    return last.error / (last.sigma * np.sqrt(last.n / last.p / last.lam))


def _gap_throughout(run: pd.DataFrame) -> bool:
    return bool(((run.deviation < run.norm) & (run.deviation_inf < run.norm_inf)).all())


def _errors_by_start(cell: pd.DataFrame) -> pd.DataFrame:
    """A row per trial and a column per β₀, from the smallest. Diverging gives an infinite error."""
    cell = cell.assign(error=cell.error.mask(diverged(cell.error, cell.beta0, cell.lam), np.inf))
    return cell.pivot(index="trial", columns="beta0", values="error")


def _gain(table: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for p, cell in table.groupby("p"):
        errors = _errors_by_start(cell)
        if errors.shape[1] > 1:
            rows += [(p, gain) for gain in errors.iloc[:, -1] - errors.iloc[:, 0]]
    return pd.DataFrame(rows, columns=["p", "value"])


def _levelling(table: pd.DataFrame) -> pd.DataFrame:
    """How much larger the helpful values of β₀ are at the largest p than at the least, in decades.

    Each step down in β₀ lowers the error by some gain. The gain's centre is the mean of log₁₀ β₀
    weighted by those gains: the sooner the error levels off, the higher it lies.
    """
    centres = []
    for p in (table.p.min(), table.p.max()):
        errors = _errors_by_start(table[table.p == p])
        gains = np.diff(errors.groupby(errors.index % BATCHES).mean(), axis=1)
        decades = np.log10(errors.columns.to_numpy())
        centres.append(gains @ (decades[1:] + decades[:-1]) / 2 / gains.sum(axis=1))
    comparable = table.p.nunique() > 1 and table.beta0.nunique() > 2
    return pd.DataFrame(
        {"p": table.p.max(), "value": centres[1] - centres[0] if comparable else []}
    )


def _per_eigenvalue(
    value: Callable[[pd.Series, pd.Series, float], float],
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    def values(table: pd.DataFrame) -> pd.DataFrame:
        rows = [
            (i, value(run[f"sigma_{i}"], run.iloc[0], float(lam)))
            for _, run in table.groupby("trial")
            for i, lam in enumerate(run.eigenvalues.iloc[0].split(), start=1)
        ]
        return pd.DataFrame(rows, columns=["i", "value"])

    return values


def _rank_r_floor(run: pd.DataFrame) -> float:
    last = run.iloc[-1]
    inverse = sum(1 / float(lam) for lam in last.eigenvalues.split())
    return last.error / (last.sigma * np.sqrt(last.n / last.p * inverse))


def _seen(
    id: str, statement: str, formula: str, table: str, check: Observation, **more: Any
) -> Claim:
    more.setdefault("hypotheses", standing)
    more.setdefault("source", "stated")
    return Claim(
        id=f"completion.{id}",
        statement=statement,
        formula=formula,
        table=f"{table}_trials",
        check=check,
        **more,
    )


def _at_top_eigenvalue(table: pd.DataFrame) -> Any:
    return standing(table.assign(lam=float(table.eigenvalues.iloc[0].split()[0])))


RANK_R: dict[str, Any] = {
    "hypotheses": _at_top_eigenvalue,
    "note": "The paper proves nothing at rank r; the hypotheses shown are those of rank 1.",
}

CLAIMS = [
    _seen(
        "section-7.growth",
        "In Figure 3a the signal grows by 1+ηλ a step.",
        r"|u^\top x^{(t+1)}| \approx (1+\eta\lambda)\,|u^\top x^{(t)}|",
        "trajectory",
        Observation(_per_run(_signal_growth), "(growth − 1) / ηλ", near=1),
        note=(
            "The paper simulates at ηλ = 0.1, just outside its theorem, and does not say otherwise."
        ),
    ),
    _seen(
        "section-7.floor",
        "In Figure 3a the error levels off at a height set by σ.",
        r"\|x \pm x^\star\|_2 \to \sigma\sqrt{\frac{n}{p\lambda}}",
        "trajectory",
        Observation(_per_run(_floor), "last error / σ√(n/(pλ))", near=1),
        where="sigma > 0",
        source="reconstructed",
        note="The paper names no height; this one is the least-squares error of the noise.",
    ),
    _seen(
        "section-7.gap",
        "In Figure 3b the deviation stays below the iterate, in both norms and at every step.",
        r"\|x - \tilde x\| < \|x\| \quad \text{for all } t",
        "trajectory",
        Observation(
            _per_run(_gap_throughout), "runs with a gap throughout", centre="frequency", above=0.5
        ),
        note="Read as: in most runs. A start that is nearly orthogonal to u can close the gap.",
    ),
    _seen(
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
    _seen(
        "section-7.levels-off",
        "In Figure 3c, the more entries are seen, the sooner shrinking the start stops helping.",
        r"\beta_0^{\text{level}}(p \text{ largest}) > \beta_0^{\text{level}}(p \text{ smallest})",
        "fig3c",
        Observation(
            _levelling,
            "shift of the gain's centre, in decades of β₀",
            along="p",
            centre="mean",
            above=0,
        ),
        note="Each value comes from one batch of trials.",
    ),
    _seen(
        "section-8.growth",
        "In Figure 4 each singular value grows at the rate of its own eigenvalue.",
        r"\sigma_i(X^{(t+1)}) \approx (1+\eta\lambda_i)\,\sigma_i(X^{(t)})",
        "fig4",
        Observation(
            _per_eigenvalue(lambda size, s, lam: _growth(size, s.beta0, lam, s.eta)),
            "(growth − 1) / ηλᵢ",
            along="i",
            near=1,
        ),
        **RANK_R,
    ),
    _seen(
        "section-8.settles",
        "In Figure 4 each singular value settles at the root of its eigenvalue.",
        r"\sigma_i(X^{(t)}) \to \sqrt{\lambda_i}",
        "fig4",
        Observation(
            _per_eigenvalue(lambda size, s, lam: size.iloc[-1] / np.sqrt(lam)),
            "last σᵢ / √λᵢ",
            along="i",
            near=1,
        ),
        **RANK_R,
    ),
    _seen(
        "section-8.floor",
        "In Figure 4 the error levels off at a height set by σ.",
        r"\|X - X^\star\|_R \to \sigma\sqrt{\frac{n}{p}\sum_i \frac{1}{\lambda_i}}",
        "fig4",
        Observation(
            _per_run(_rank_r_floor), "last error / least-squares error of the noise", near=1
        ),
        where="sigma > 0",
        source="reconstructed",
        **RANK_R | {"note": f"The height is our formula, not the paper's. {RANK_R['note']}"},
    ),
]
