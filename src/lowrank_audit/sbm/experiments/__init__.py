"""The simulations of the block model, which the simulate stage runs.

Each `@experiment` function runs one trial at one setting and returns its measurements. settings.py
lists the settings, and glossary.py explains the measurements.
"""
