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

sbm:
  recovery:
    line: {n: 1000000, q: 2.0e-5, p: [8.0e-5, 1.0e-4, 1.2e-4, 1.4e-4, 1.7e-4, 2.0e-4, 2.5e-4, 3.0e-4]}
    nk: {n: [1000, 2000, 4000, 8000, 16000, 32000], k: [2, 4, 8, 16, 32], p: 0.05, q: 0.01}
    trials: 300
  example: {n: 4000, p: [0.08, 0.15, 0.6]}
  terms: {n: [1000, 3000, 10000, 30000], trials: 100}
  noise: {n: [1000, 4000, 16000], trials: 50}
  deviation: {n: [4000, 8000], p: 0.99, q: 0.01, trials: 1000}
  polynomial: {n: [500, 1000, 2000, 4000, 8000], trials: 300}
  identities: {trials: 5000}
  limits: {k: [2, 4, 16, 64], trials: 60}

explore:
  start_size: {n: [1000, 4000, 16000, 64000, 256000], np: [12, 15, 18, 22, 40, 60, 120, 240], trials: 101}
  sample_size: {n: [1000, 4000, 16000, 64000, 256000], search: [3, 768], halvings: 8, trials: 101}
  rank: {n: [1000, 4000, 16000, 64000], kappa: [2, 1, 4, 8, 16], search: [8, 512], halvings: 7, trials: 51}
  log_factor:
    {n: [8000, 32000, 128000, 512000], more_n: [500, 2000, 2000000, 8000000], halvings: 7, trials: 51}
  uneven: {n: [600, 2400, 9600, 38400, 153600], signal: [1, 1.5, 2, 3, 4], trials: 101}
