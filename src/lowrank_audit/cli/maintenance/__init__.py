"""Work on a finished run that only the commands use: archives, pruning, `settle`, the selftest."""
