"""The thresholds that turn measurements into verdicts. Changing one simulates nothing."""

from typing import Annotated

from pydantic import Field

from lowrank_audit.base.fields import Fraction, Integer, NonNegative, Positive, Section


class Rules(Section):
    """The config's section `audit`, which checks and tables receive.

    Its attributes are the section's keys, such as `confidence`; docs/audit.md explains them.

    Examples
    --------
    >>> from lowrank_audit.config.settings import Config
    >>> rules: Rules = Config.load().audit
    >>> rules.confidence
    0.95
    """

    confidence: Fraction  # of each interval drawn in a figure
    ledger_confidence: Fraction  # that all intervals behind the verdicts hold at once
    failure_rate: Fraction  # a probability claim is supported if it fails less often than this
    exponent_slack: NonNegative  # how much worse than claimed a fitted exponent may be
    rounding: Positive  # the relative error that an exact claim may show
    median_error: Positive  # the largest median relative error that counts as convergence
    observation_tolerance: Fraction  # how far a measured rate or level may be from the stated one
    mean_tolerance: Positive  # in standard deviations, the doubt that an equality may leave
    law_tolerance: Fraction  # the same, for the gap between two distribution functions
    success_error: Positive  # ‖x ± x*‖/‖x*‖ at which completion has succeeded
    # How often `settle` has looked again at a table, PAPER/NAME. Each look halves the error rates.
    looks: dict[str, Annotated[Integer, Field(ge=0, le=30)]] = Field(default_factory=dict)

    def __hash__(self) -> int:
        return hash(self.model_dump_json())
