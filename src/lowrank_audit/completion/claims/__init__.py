"""The paper's statements, each with the check that tests it on a table of trials.

Each module lists `Claim` objects in `CLAIMS`, which the audit judges and turns into the rows of its
ledger of verdicts. A check's formulas are written in column names, which `glossary.py` explains.
"""
