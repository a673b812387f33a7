"""The ledger: the table with a row and a verdict for each claim, results/claims.parquet.

policy.py says which claims share an error rate and how their rows are put together. judging.py runs
each claim's check, and rows.py writes the result as a row. Nothing here reads or writes a file.
"""
