"""A figure for each study. Its CSV holds the thresholds and the fitted terms.

The `plot` stage calls each `@figure` function with the tables that it `reads`.
"""
