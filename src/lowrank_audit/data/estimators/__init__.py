"""The two papers' algorithms as scikit-learn estimators, and the matrix fitting behind one of them.

The `cluster`, `complete` and `crowd` commands run the same code on users' files.
"""
