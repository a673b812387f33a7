"""Turns tables into verdicts. Knows neither paper."""
