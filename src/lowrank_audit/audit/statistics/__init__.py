"""The estimates, confidence intervals and tests that the checks share."""
