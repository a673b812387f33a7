# Larger sizes, for a cluster: snakemake --profile profiles/slurm --configfile config/full.yaml
label: Cluster scale

limits:
  cpu_hours: 2000
  job_memory_gb: 64

completion:
  fig2: {n: 10000, p: 0.01}
  trajectory: {n: 100000, p: 0.005, trials: 100}
  fig3c: {trials: 20000}
  fig4: {n: 100000, p: 0.005, trials: 30}
  phases: {n: [10000, 1000, 30000, 100000], p: 0.02, trials: 101}
  recovery: {trials: 5000}
  phase_one: {n: [1000, 10000, 100000, 300000], np: [50, 200, 800], left_out: 16, trials: 40}
  phase_two: {n: [1000, 10000, 100000], np: [50, 200, 800], left_out: 16, trials: 100}
  convergence: {n: [1000, 10000, 100000], np: [50, 200, 800], trials: 50}
  sampling: {n: [1000, 10000, 100000], np: [50, 200, 800], left_out: 16, trials: 40}
  fully_observed: {n: [100, 10000, 1000000], trials: 300}

sbm: {}

# The studies of what the papers leave open,
# which `snakemake explore` runs.
explore: {}
