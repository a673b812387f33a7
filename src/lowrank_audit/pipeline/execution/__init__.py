"""Running trials: worker processes, seeding, and turning results into rows."""
