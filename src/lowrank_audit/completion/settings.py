"""The config's `completion` section: the settings of each experiment, and its cells."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from lowrank_audit.fields import (
    Axis,
    Cell,
    Count,
    Fraction,
    Grid,
    HugeSize,
    Integer,
    NonNegative,
    Once,
    Positive,
    Probability,
    Real,
    Section,
    Size,
    combinations,
)

Incoherence = Annotated[Real, Field(ge=1)]
Steps = Annotated[Integer, Field(ge=0, le=10**6)]
Lanes = Annotated[Integer, Field(ge=1, le=16)]


class Setting(Section):
    """One point for `lowrank-audit check completion`."""

    n: Annotated[Real, Field(ge=2, le=1e100)]
    p: Probability
    mu: Incoherence
    sigma: NonNegative
    beta0: Positive
    eta: Positive
    lam: Positive

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.mu > self.n:
            raise ValueError("mu must be at most n")
        if not 1e-12 <= self.eta * self.lam <= 1e12 or not 1e-100 <= self.lam <= 1e100:
            raise ValueError("eta × lambda must be in [1e-12, 1e12], and lambda in [1e-100, 1e100]")
        return self


def unscaled(cell: Cell) -> Cell:
    """Turn the keys that scale with n into the paper's own: σ, β₀ and p."""
    scaled = {"n_sigma": "sigma", "n_beta0": "beta0", "np": "p"}
    return {scaled.get(k, k): v / cell["n"] if k in scaled else v for k, v in cell.items()}


class Scaled(Grid):
    def cells(self) -> list[Cell]:
        return [unscaled(cell) for cell in super().cells()]

    @model_validator(mode="after")
    def _within_n(self) -> Self:
        def values(key: str) -> list[Any]:
            value = getattr(self, key, 0)
            return value if isinstance(value, list) else [value]

        smallest = min(values("n"))
        if max(values("np")) > smallest:
            raise ValueError(f"np must be at most the smallest n, {smallest:g}, so that p ≤ 1")
        if max(values("mu")) > smallest / 2:
            raise ValueError(f"mu must be at most half the smallest n, {smallest:g}")
        if max(values("left_out")) > smallest:
            raise ValueError(f"left_out must be at most the smallest n, {smallest:g}")
        if any(not 1e-5 <= eta * getattr(self, "lam", 1) < 1 for eta in values("eta") if eta):
            raise ValueError("eta × lam must be in [1e-5, 1): only below 1 does (2) settle at √λ")
        return self


class Descent(Scaled):
    eta: Positive
    lam: Positive
    n_sigma: NonNegative


class Fig1(Once, Scaled):
    n: HugeSize
    n_beta0: Positive
    eta: Positive
    lam: Positive
    extra_steps: Steps


class Fig2(Descent):
    n: Size
    p: Probability
    beta0: Positive


class Trajectory(Descent):
    n: Size
    p: Probability
    n_beta0: Positive
    extra_steps: Steps


class Fig3c(Descent):
    n: Size
    p: Axis[Probability]
    beta0: Axis[Positive]
    extra_steps: Steps


class Fig4(Scaled):
    n: Size
    p: Probability
    eigenvalues: Annotated[list[Positive], Field(min_length=1, max_length=7)]
    n_beta0: Positive
    n_sigma: NonNegative
    eta: Positive
    extra_steps: Steps

    def cells(self) -> list[Cell]:
        cell = self.model_dump(exclude={"trials"})
        return [unscaled(cell | {"eigenvalues": sorted(self.eigenvalues, reverse=True)})]


class Phases(Scaled):
    """Each list is swept in turn, with the other two at their first values."""

    n: Axis[Size]
    n_beta0: Axis[Positive]
    eta: Axis[Positive]
    predicted_n: list[HugeSize]
    p: Probability
    mu: Incoherence
    lam: Positive
    n_sigma: NonNegative

    def cells(self) -> list[Cell]:
        base = {"n": float(self.n[0]), "p": self.p, "mu": self.mu, "eta": self.eta[0]}
        base |= {"n_beta0": self.n_beta0[0], "lam": self.lam, "n_sigma": self.n_sigma, "run": True}
        changes: list[Cell] = [{"n": float(n)} for n in self.n]
        changes += [{key: value} for key in ("n_beta0", "eta") for value in getattr(self, key)]
        changes += [{"n": n, "run": False} for n in self.predicted_n if n not in self.n]
        return [unscaled(base | change) for change in changes]


class Recovery(Descent):
    n: Size
    p: Axis[Probability]
    beta0: Axis[Positive]
    extra_steps: Steps

    def cells(self) -> list[Cell]:
        """A β₀ of None stands for the spectral start."""
        axes = self.model_dump(exclude={"trials"}) | {"beta0": [*self.beta0, None]}
        return [unscaled(cell) for cell in combinations(**axes)]


class Deviations(Descent):
    n: Axis[Size]
    np: Axis[Positive]
    beta0: Axis[Positive]
    left_out: Lanes


class Convergence(Scaled):
    n: Axis[Size]
    np: Axis[Positive]
    n_sigma: Axis[Positive]
    eta: Positive
    lam: Positive
    extra_steps: Count


class Sampling(Scaled):
    n: Axis[Size]
    np: Axis[Positive]
    mu: Axis[Incoherence]
    n_sigma: Positive
    lam: Positive
    left_out: Lanes


class FullyObserved(Scaled):
    n: Axis[Size]
    beta0: Axis[Positive]
    eta: Positive
    lam: Positive


class Limits(Once):
    n: Axis[HugeSize]
    eta_lam: Axis[Annotated[Fraction, Field(ge=1e-3)]]
    lam: Axis[Positive]
    start_power: Axis[Annotated[Positive, Field(le=2)]]
    alignment_power: Axis[Annotated[Real, Field(ge=-0.5, le=0.5)]]


class CompletionSettings(Section):
    fig1: Fig1
    fig2: Fig2
    trajectory: Trajectory
    fig3c: Fig3c
    fig4: Fig4
    phases: Phases
    recovery: Recovery
    phase_one: Deviations
    phase_two: Deviations
    convergence: Convergence
    sampling: Sampling
    fully_observed: FullyObserved
    limits: Limits
