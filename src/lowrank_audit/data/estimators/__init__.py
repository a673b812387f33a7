"""The two algorithms as scikit-learn estimators, for any matrix or graph."""
