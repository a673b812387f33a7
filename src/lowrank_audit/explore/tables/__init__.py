"""Each study's hypothesis, the laws fitted to its trials, and the answer computed from them.

A study makes the table NAME, of its thresholds, and NAME_law, of its fitted terms and its answer.
"""
