"""Base classes and field types for the experiments' settings, in `settings.py` and `designs.py`.

A grid is one experiment's section of the config, and a cell is one combination of its values. Three
keys of the config are multiplied by n, so that one value suits every size: `n_sigma` is nσ,
`n_beta0` is nβ₀ and `np` is n times p. The experiments receive σ, β₀ and p themselves.

n is the size of the matrix, p the sampling rate, σ the size of the noise, β₀ the norm of the start,
η the step size, λ (`lam`) the true matrix's eigenvalue and μ its incoherence. `left_out` is the
number of leave-one-out sequences that a trial runs. Each is gradient descent with one row and
column of the matrix fully observed and free of noise (see `algorithm.py`).
"""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from lowrank_audit.paper import fields

Incoherence = Annotated[fields.Real, Field(ge=1)]
Steps = Annotated[fields.Integer, Field(ge=0, le=10**6)]
# The limit of 16 is MAX_LANES in kernels/simd.py: the most sequences that can run together.
LeftOutCount = Annotated[fields.Integer, Field(ge=1, le=16)]

_UNSCALED_NAMES = {"n_sigma": "sigma", "n_beta0": "beta0", "np": "p"}


def unscaled(cell: fields.Cell) -> fields.Cell:
    """The cell with nσ, nβ₀ and np replaced by σ, β₀ and p."""
    result = {}
    for key, value in cell.items():
        if key in _UNSCALED_NAMES:
            result[_UNSCALED_NAMES[key]] = value / cell["n"]
        else:
            result[key] = value
    return result


class Scaled(fields.Grid):
    """A grid that may have the keys which are multiplied by n."""

    def scaled_cells(self) -> list[fields.Cell]:
        """The cells as the config writes them, before dividing by n."""
        return super().cells()

    def cells(self) -> list[fields.Cell]:
        return [unscaled(cell) for cell in self.scaled_cells()]

    def one_at_a_time(self, *keys: str) -> list[fields.Cell]:
        """The cells in which at most one of `keys` differs from its first value.

        The other keys, such as n and np, are still fully crossed. So the effect of each of `keys`
        can be seen at every n and np, at a fraction of the cost of all combinations.
        """
        return [
            unscaled(cell)
            for cell in self.scaled_cells()
            if sum(cell[key] != getattr(self, key)[0] for key in keys) <= 1
        ]

    def _values_of(self, key: str) -> list[Any]:
        """The values of a key as a list, which is empty if the key is absent or null."""
        value = getattr(self, key, None)
        if value is None:
            return []
        return value if isinstance(value, list) else [value]

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        smallest = min(self._values_of("n"))
        if any(samples > smallest for samples in self._values_of("np")):
            raise ValueError(f"np must be at most the smallest n, {smallest:g}, so that p ≤ 1")
        if any(mu > smallest / 2 for mu in self._values_of("mu")):
            raise ValueError(f"mu must be at most half the smallest n, {smallest:g}")
        if any(count > smallest for count in self._values_of("left_out")):
            raise ValueError(f"left_out must be at most the smallest n, {smallest:g}")
        # The message's (2) is the paper's equation for descent on the fully observed matrix. The
        # norm of its iterate should tend to √λ.
        lam = getattr(self, "lam", 1)
        if not all(1e-5 <= eta * lam < 1 for eta in self._values_of("eta")):
            raise ValueError("eta × lam must be in [1e-5, 1): only below 1 does (2) settle at √λ")
        return self


class Descent(Scaled):
    """The grid of an experiment that runs rank-1 descent with one step size and one noise level."""

    eta: fields.Positive
    lam: fields.Positive
    n_sigma: fields.NonNegative
