"""The config's `sbm` section: the settings of each experiment, and its cells."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from lowrank_audit.fields import Count, Probability, Real, Section

Across = Annotated[Real, Field(ge=0, lt=1)]


class Setting(Section):
    """One point for `lowrank-audit check sbm`."""

    n: Annotated[Real, Field(ge=2, le=1e100)]
    k: Count
    p: Probability
    q: Across

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.k > self.n:
            raise ValueError("k must be at most n")
        if self.q >= self.p:
            raise ValueError("q must be below p")
        return self


class SbmSettings(Section):
    pass
