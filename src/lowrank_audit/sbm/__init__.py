"""Mao and Zhang: vanilla SVD in the stochastic block model."""
