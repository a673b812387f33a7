"""A script for each erratum in `errata.py`. The report prints each one, so each stands alone.

Its `counterexample()` returns whether the erratum stands, and a sentence with the numbers. It needs
only NumPy, and prints that sentence when it is run.
"""
