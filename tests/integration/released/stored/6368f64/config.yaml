# The papers' own scale. A file given with --configfile is laid over this one, key by key.
# docs/configuration.md explains every key.
seed: 2023
label: The papers' own scale
plugins: []  # Python files with claims of your own

limits:
  cpu_hours: 4
  job_memory_gb: 4

audit:
  confidence: 0.95
  ledger_confidence: 0.99
  failure_rate: 0.05
  exponent_slack: 0.2
  rounding: 1.0e-9
  median_error: 0.5
  observation_tolerance: 0.1
  success_error: 0.1

# Your own files, which the report then shows. docs/your-data.md has the tasks and their options.
data:
  karate:
    task: cluster
    path: networkx:karate_club
    truth: club
    label: Zachary's karate club (1977), as networkx ships it
    k: 2
    unweighted: true

# n_beta0 is n·β₀, n_sigma is n·σ and np is n·p. A list is an axis of a grid.
completion:
  fig1: {n: 1000, n_beta0: 1, eta: 0.1, lam: 1, extra_steps: 80}
  fig2: {n: 2000, p: 0.025, beta0: 0.01, n_sigma: 0.1, eta: 0.1, lam: 1, trials: 1}
  trajectory:  # Figures 3a and 3b
    {n: 5000, p: 0.1, n_beta0: 1, n_sigma: 0.1, eta: 0.1, lam: 1, extra_steps: 130, trials: 24}
  fig3c:
    n: 500
    p: [0.01, 0.02, 0.03, 0.04]
    beta0: [1, 1.0e-1, 1.0e-2, 1.0e-3, 1.0e-4, 1.0e-5, 1.0e-6, 1.0e-7, 1.0e-8, 1.0e-9]
    n_sigma: 0.1
    eta: 0.1
    lam: 1
    extra_steps: 100
    trials: 1000
  fig4:
    n: 5000
    p: 0.1
    eigenvalues: [1, 0.75, 0.5]
    n_beta0: 1
    n_sigma: 0.1
    eta: 0.1
    extra_steps: 200
    trials: 8
  phases:  # each list is swept in turn, with the other two at their first values
    n: [1000, 500, 2000, 5000]
    n_beta0: [1, 10, 1.0e-2, 1.0e-4, 1.0e-6]
    eta: [0.1, 0.01, 0.02, 0.05]
    predicted_n: [1.0e+6, 1.0e+8, 1.0e+9, 1.0e+10, 1.0e+20, 1.0e+50, 1.0e+100]
    p: 0.1
    mu: 1
    lam: 1
    n_sigma: 0.1
    trials: 21
  recovery:
    n: 500
    p: [0.01, 0.015, 0.02, 0.025, 0.03, 0.04, 0.06]
    beta0: [1, 1.0e-1, 1.0e-2, 1.0e-4, 1.0e-6, 1.0e-9]
    n_sigma: 0.1
    eta: 0.1
    lam: 1
    extra_steps: 200
    trials: 200
  # The rest feed the ledger only. Their step meets the theorem's ηλ < 0.1.
  phase_one:
    n: [500, 2000, 8000, 32000]
    np: [40, 160]
    beta0: [1.0e-2, 1.0e-3]
    left_out: 8
    n_sigma: 0.1
    eta: 0.09
    lam: 1
    trials: 8
  phase_two:
    n: [250, 2000, 16000]
    np: [20, 160]
    beta0: [1.0e-2, 1.0e-3]
    left_out: 4
    n_sigma: 0.1
    eta: 0.09
    lam: 1
    trials: 24
  convergence:
    n: [500, 2000, 8000]
    np: [40, 160]
    n_sigma: [0.1, 1]
    eta: 0.09
    lam: 1
    extra_steps: 150
    trials: 16
  sampling:
    {n: [400, 1600, 6400], np: [40, 320], mu: [1, 4], n_sigma: 0.1, lam: 1, left_out: 4, trials: 24}
  fully_observed: {n: [100, 1000, 10000], beta0: [1.0e-3, 1.0e-5], eta: 0.09, lam: 1, trials: 50}
  limits:  # the scalar recursion, from β₀ = √λ/n^start_power and α₀ = β₀ (log n)^alignment_power/√n
    n: [3, 4, 6, 10, 30, 100, 1000, 1.0e+4, 1.0e+6, 1.0e+10, 1.0e+20, 1.0e+50, 1.0e+100]
    eta_lam: [0.02, 0.05, 0.09]
    lam: [1, 0.01]
    start_power: [0.5, 1, 2]
    alignment_power: [-0.5, 0, 0.5]

sbm:
  recovery:
    line:
      n: 1000
      k: [2, 5]
      q: 0.05
      p: [0.08, 0.1, 0.11, 0.12, 0.14, 0.16, 0.18, 0.2, 0.22, 0.26, 0.35, 0.5, 0.7, 0.9]
    pq:  # the pairs with q < p
      n: 500
      k: 3
      p: [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 0.8, 0.9, 1]
      q: [0.02, 0.06, 0.1, 0.14, 0.18, 0.22, 0.26, 0.3]
    nk: {n: [100, 150, 225, 340, 500, 750, 1100], k: [2, 3, 4, 6, 8, 12, 16], p: 0.3, q: 0.05}
    trials: 50
  example: {n: 1000, k: 3, p: [0.11, 0.25, 0.95], q: 0.05}  # the embedding and spectrum figures
  terms: {n: [250, 500, 1000, 2000], k: [2, 4, 8], p: 0.5, q: 0.1, trials: 36}
  # The rest feed the ledger only.
  noise: {n: [600, 1200, 2400], k: [2, 8], p: [0.05, 0.15, 0.5], q_over_p: 0.5, trials: 18}
  deviation: {n: 3200, k: 2, p: 0.992, q: 0.008, trials: 72}  # inside Lemma 3.1's hypotheses
  polynomial: {n: [240, 480, 960], k: [2, 3], p: 0.9, q: 0.05, trials: 36}
  identities: {n: [8, 20, 60], trials: 100}
  limits:  # the k × k problem
    n: [1000, 1.0e+5, 1.0e+7, 1.0e+8, 1.0e+9, 1.0e+10, 1.0e+15, 1.0e+20, 1.0e+30, 1.0e+50, 1.0e+100]
    k: [2, 4, 16]
    q_over_p: [0, 0.2, 0.9]
    trials: 6

# The studies of what the papers leave open, which `snakemake explore` runs.
explore:  # each law is fitted without the largest n, and tested there
  start_size:
    n: [250, 500, 1000, 2000, 4000, 16000]
    np: [10, 12, 15, 18, 27, 40, 60, 90]  # the lower and the upper half each get a law
    mu: [1, 4]
    beta0: [1.0e-9, 1.0e-7, 1.0e-5, 1.0e-4, 1.0e-3, 0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 1, 1.4, 2,
            2.4, 2.8, 3.1, 3.4, 3.7, 4, 4.4, 5.6]
    eta: 0.1
    extra_steps: 100
    tolerance: 0.1
    trials: 15
  sample_size:
    n: [250, 500, 1000, 2000, 4000, 16000]
    mu: [1, 2, 4, 8, 16]
    start: [random, spectral]
    search: [3, 192]  # of np
    halvings: 6
    eta: 0.1
    extra_steps: 400
    tolerance: 0.5
    trials: 21
  rank:  # at every n, each list is swept in turn, with the other two at their first values
    n: [250, 500, 1000, 2000, 4000, 8000]
    kappa: [2, 1, 4, 8]
    r: [2, 3, 4, 6]
    surplus: [0, 1, 2, 4]
    search: [8, 128]  # of np
    halvings: 5
    eta: 0.1
    extra_steps: 200
    tolerance: 0.1
    trials: 11
  log_factor:
    n: [2000, 4000, 8000, 16000, 32000]
    k: [2, 4, 8, 16, 32]
    more_n: [250, 500, 1000, 64000, 128000]  # for the smallest k alone
    q_over_p: 0.1
    search: [0.5, 4]  # in multiples of the information limit
    halvings: 6
    trials: 9
  uneven:
    n: [600, 1200, 2400, 4800]
    k: 3
    signal: [1, 1.5, 2, 4]  # of the even graph, in multiples of the information limit
    q_over_p: 0.1
    sizes: [1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 48]
    densities: [1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 48]
    degrees: [0.1, 0.2, 0.3, 0.4, 0.55, 0.75, 1, 1.4, 2, 3, 5]
    trials: 11
