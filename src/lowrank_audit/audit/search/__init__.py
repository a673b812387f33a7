"""Looking for the worst input of an inequality. It knows nothing of papers or tables."""
