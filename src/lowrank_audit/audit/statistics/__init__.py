"""The estimates, confidence intervals and hypothesis tests that the checks in `audit` share.

These modules use a few terms throughout:

- `alpha` is the allowed probability that a true claim fails.
- The *usual* interval is the confidence interval at `rules.confidence`. A claim passes on it.
- The *wide* interval is the one at level 1 − `alpha`. A claim fails only on this one.
- A table is *deterministic* if nothing in it is random, so that it has no sampling error.
"""
