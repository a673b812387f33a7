"""The estimates, confidence intervals and hypothesis tests that the checks in `audit` share.

These modules use a few terms throughout:

- `alpha` is the allowed probability that a true claim fails. `rules` is the config's section
  `audit`, which has the thresholds (thresholds.py).
- The *usual* interval is the confidence interval at `rules.confidence`. A claim passes if this
  interval lies within the values that the claim allows.
- The *wide* interval is the one at confidence 1 − `alpha`. A claim fails only if even this
  interval lies outside those values.
- `held` is a test's outcome: True, False, or None if the trials cannot tell.
- A *level* is one of the distinct values of a variable.
- A *group* is a set of rows that are tested together, usually those of one cell (design.py).
- A finding's *evidence* is the table of points from which the claim's plot is drawn.
- A table is *deterministic* if nothing in it is random, so that it has no sampling error.
"""
