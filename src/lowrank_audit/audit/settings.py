"""The thresholds that turn measurements into verdicts. Changing one simulates nothing."""

from lowrank_audit.fields import Fraction, NonNegative, Positive, Section


class Rules(Section):
    confidence: Fraction  # of each interval drawn in a figure
    ledger_confidence: Fraction  # that all intervals behind the verdicts hold at once
    failure_rate: Fraction  # a probability claim is supported if it fails less often than this
    exponent_slack: NonNegative
    rounding: Positive  # the relative error that an exact claim may show
    median_error: Positive  # the largest median relative error that counts as convergence
    observation_tolerance: Fraction  # how far a measured rate or level may be from the stated one
    success_error: Positive  # ‖x ± x*‖/‖x*‖ at which completion has succeeded
