# snakemake --profile profiles/slurm --configfile config/full.yaml
# Add your site's account and partition with --default-resources slurm_account=… slurm_partition=…
executor: slurm
jobs: 200
latency-wait: 60
# Each retry asks for more memory and time.
retries: 2
