"""The top eigenvalue of M = θuuᵀ + W, where W is symmetric and its entries have variance 1/n."""

import numpy as np
from scipy.linalg import eigh_tridiagonal

from lowrank_audit.paper import (
    EITHER,
    GROWS,
    Claim,
    Cost,
    Paper,
    Rate,
    Statement,
    Step,
    experiment,
    figure,
    table,
)

PAPER = Paper(
    title="The spiked Wigner matrix",
    authors="Féral and Péché (2007); Benaych-Georges and Nadakuditi (2011)",
    theorem="limits",
    caveat="W is Gaussian here. The speed of n^(−1/3) that the limits are tested at is ours.",
    settings={
        "sweep": {"n": 300, "theta": np.arange(1, 13) / 4, "trials": 10},
        "sizes": {"n": [250, 2000, 16000], "theta": [0.5, 2], "trials": 1500},
    },
)


@experiment(cost=lambda n, theta: Cost(1e-9 * n**3, 4e-5 * n**2))
def sweep(trial, n, theta):
    noise = trial.rng(n=n).normal(size=(n, n))
    u = np.full(n, n**-0.5)
    values, vectors = np.linalg.eigh(theta * np.outer(u, u) + (noise + noise.T) / np.sqrt(2 * n))
    return {"top": values[-1], "overlap": (vectors[:, -1] @ u) ** 2}


@experiment(cost=lambda n, theta: Cost(2e-4 + 5e-7 * n))
def sizes(trial, n, theta):
    """The same law in time n: in a basis that starts with u, W is tridiagonal."""
    rng = trial.rng(n=n)
    diagonal = rng.normal(size=n) * np.sqrt(2 / n)
    diagonal[0] += theta
    off_diagonal = np.sqrt(rng.chisquare(np.arange(n - 1, 0, -1)) / n)
    values, vectors = eigh_tridiagonal(
        diagonal, off_diagonal, select="i", select_range=(n - 1, n - 1)
    )
    return {"top": values[0], "overlap": vectors[0, 0] ** 2}


@table(of="sizes")
def spreads(trials, rules):
    """The top eigenvalue's standard deviation in each batch of ten trials."""
    batches = trials.assign(batch=trials.trial // 10).groupby(["n", "theta", "batch"])
    return batches.agg(spread=("top", "std")).dropna()


@figure(
    reads=["sweep_trials"],
    title="The spike leaves the bulk at θ = 1",
    caption="A dot is a trial, and the line is the limit.",
    size=(7.2, 2.8),
)
def transition(canvas, trials):
    theta = np.linspace(0, trials.theta.max(), 200)
    above = np.maximum(theta, 1)
    limits = {"top": above + 1 / above, "overlap": 1 - 1 / above**2}
    for ax, (name, limit) in zip(canvas.subplots(1, 2), limits.items(), strict=True):
        ax.plot(trials.theta, trials[name], ".", alpha=0.5, label=f"n = {trials.n.iloc[0]}")
        ax.plot(theta, limit, label="n → ∞")
        ax.set(xlabel="θ", ylabel=COLUMNS[name])
        ax.legend()
    return trials[["n", "theta", "trial", "top", "overlap"]]


def limit(part, statement, where, error):
    """A limit is tested by asking that the error vanish as a power of n."""
    check = Rate(f"abs({error})", "n ** (-1 / 3)", {"n": GROWS})
    return Claim(
        id=f"wigner.limits.{part}",
        statement=statement,
        source="reconstructed",
        table="sizes_trials",
        where=where,
        check=check,
    )


def spread(part, statement, where, order):
    """EITHER asks for this very order, and not just for a bound."""
    check = Rate("spread", order, {"n": EITHER})
    return Claim(
        id=f"wigner.spread.{part}",
        statement=statement,
        source="stated",
        table="spreads",
        where=where,
        check=check,
    )


ABOVE = "theta > 1"
BELOW = "theta < 1"
CLAIMS = [
    limit("top-above", "For θ > 1 the eigenvalue tends to θ + 1/θ.", ABOVE, "top-theta-1/theta"),
    limit("top-below", "For θ < 1 the eigenvalue tends to 2.", BELOW, "top - 2"),
    limit("overlap-above", "For θ > 1 overlap² tends to 1 − 1/θ².", ABOVE, "overlap-1+theta**-2"),
    limit("overlap-below", "For θ < 1 overlap² tends to 0.", BELOW, "overlap"),
    spread("above", "For θ > 1 the eigenvalue's spread is 1/√n.", ABOVE, "1 / sqrt(n)"),
    spread("below", "For θ < 1 the spread is n to the power −2/3.", BELOW, "n ** (-2 / 3)"),
]

STATEMENTS = [Statement("limits"), Statement("spread", uses=["limits"])]
STEPS = [
    Step(
        id="wigner.step.clear-of-the-bulk",
        within="spread",
        says="At θ = 1 + w, the spike's spread √(w/n) is under its distance w² from the bulk.",
        inequality="sqrt(w / n) <= w**2",
        given=["w >= log(n) * n ** (-1 / 3)"],
        source="reconstructed",
    )
]

COLUMNS = {
    "n": "the size of M",
    "theta": "the strength θ of the spike",
    "top": "top eigenvalue",
    "overlap": "squared overlap with u",
    "batch": "which ten trials",
    "spread": "the top eigenvalue's standard deviation",
}
