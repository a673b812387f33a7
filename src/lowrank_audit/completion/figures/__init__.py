"""The figures, drawn from tables."""
