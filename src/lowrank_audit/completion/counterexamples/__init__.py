"""A script for each erratum. Each needs only NumPy, and prints its counterexample when run."""
