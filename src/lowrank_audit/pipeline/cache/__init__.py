"""Which trials and results exist, and whether they are still up to date."""
