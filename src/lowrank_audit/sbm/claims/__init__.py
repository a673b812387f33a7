"""The statements of Mao and Zhang's paper, in our own words, each with the check that tests it.

The judge stage runs every claim in these modules' CLAIMS lists on its table, and gives it a row and
a verdict in the ledger. A check's strings are formulas in that table's columns (see glossary.py).

These checks come from audit/:

    Exact         lhs ≤ rhs (or lhs = rhs) in every row of the table, up to rounding
    Probability   lhs ≤ rhs in a random trial, except with the probability `allowed`
    Rate          a measurement grows no faster than a bound, along each of the `axes`
    Observation   the median, mean or frequency of a measurement lies in a stated range
"""
