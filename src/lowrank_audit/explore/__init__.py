"""Studies of what the papers leave open. They run under `snakemake explore`."""
