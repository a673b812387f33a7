"""Figures for the block model. The paper has none, so all are ours."""
