"""The chain from config to figures: declarations, the cache and the jobs."""
