"""The statements of Mao and Zhang's paper, in our own words, each with the check that tests it.

The judge stage runs every claim in these modules' CLAIMS lists on its table, and gives it a row and
a verdict in the ledger. A check's strings are formulas in that table's columns (see glossary.py).
"""
