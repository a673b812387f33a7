"""Testing a paper's claims on tables of simulated trials. It knows no particular paper.

Start with claim.py, which defines a claim, and verdict.py, which turns a check's result into a
verdict. Each kind of check has a module of its own, and checks.py lists them. `statistics/` has the
methods that they share, `ledger/` judges many claims into one table, and `search/` looks for
counterexamples to inequalities.
"""
