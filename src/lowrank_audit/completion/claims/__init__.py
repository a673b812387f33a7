"""The paper's statements, each with the check that tests it on a table of trials.

Each module lists `Claim` objects in `CLAIMS`, which the audit judges and turns into the rows of its
ledger of verdicts. A check's formulas are written in column names, which `glossary.py` explains.

The checks used here are:

- `Rate`: a measured quantity is at most a constant times a bound. It fits the exponent of their
  ratio in each of its axes, which are marked GROWS, SHRINKS or EITHER for the way that they go in
  the claim's limit.
- `Exact`: an inequality or an identity holds in every row, to rounding error.
- `Probability`: an inequality fails in at most a given share of the trials.
- `Observation`: the centre of a value over the trials is near a given number, or in a given range.
"""
