"""The simulations. The `simulate` stage calls each `@experiment` function once for each trial.

Its keyword arguments are one cell of its settings (`settings.py`, `designs.py`). It returns the
measurements, which become the table NAME_trials and which `glossary.py` explains. `model.py` and
`algorithm.py` have the notation.
"""
