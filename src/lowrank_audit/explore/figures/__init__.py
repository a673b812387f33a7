"""A figure for each study. Its CSV holds the thresholds and the fitted terms."""
