"""The claims, judged from tables."""
