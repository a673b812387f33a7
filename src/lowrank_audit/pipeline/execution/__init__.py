"""Running trials: worker processes, seeding, scratch files, the replay, and results as rows."""
