"""What Snakemake cannot know: which trials exist, and what each result was made from.

`plan.py` says what a config asks for. `cache/` decides what of that is stored and up to date, and
`execution/` runs the rest. `snakemake_glue.py` and `job.py` connect these to the rules.
"""
