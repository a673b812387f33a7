"""The ledger, which is the table with a row and a verdict for each claim."""
