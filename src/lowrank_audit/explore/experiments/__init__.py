"""The studies' simulations. Each has its own module, so that editing one reruns no other.

In each module, `_cost` estimates a trial's seconds and megabytes, for planning a run. Its constants
are rough, and affect no result.
"""
