"""Filling in a matrix of the user's, with the checks that the estimator and the command share."""
