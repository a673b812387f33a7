"""Reading the config, laying it over the defaults, and validating it before any job starts.

`settings` has the class `Config` and is the place to start. `sections` builds each paper's part of
it, and `data` is the part about the user's own files. `what_if` finds the lists that make variants
of an experiment, and `variants` joins and splits the variants' tables.
"""
