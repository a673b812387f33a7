"""One short script for each erratum. Each needs only NumPy, and prints its counterexample.

errata.py attaches each script to its erratum. A run calls the script's `counterexample()`, which
returns whether the erratum stands and a sentence with the numbers. The report offers each script as
a file of its own, so each explains its own symbols.
"""
