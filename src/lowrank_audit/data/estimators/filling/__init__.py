"""Completing a matrix at a given rank, with the checks that the estimator and the command share.

`matrix_fit.py` is the entry point, and runs the other modules in turn.
"""
