"""The simulations of the block model, which the simulate stage runs.

Each `@experiment` function runs one trial in one cell and returns its measurements. settings.py
lists the cells, and glossary.py explains the measurements.
"""
