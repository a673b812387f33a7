# Every experiment shrunk for tests. Too small for its verdicts to mean anything.
label: Smoke test

completion:
  fig2: {n: 100, p: 0.25}
  trajectory: {n: 200, p: 0.3, trials: 3}
  fig3c: {n: 100, p: [0.1, 0.2], beta0: [1.0e-1, 1.0e-3, 1.0e-6], trials: 6}
  fig4: {n: 150, p: 0.5, trials: 2}
  phases: {n: [100, 200], n_beta0: [1, 1.0e-2], eta: [0.1, 0.05], predicted_n: [1.0e+100], p: 0.3, trials: 3}
  recovery: {n: 100, p: [0.05, 0.2], beta0: [1, 1.0e-4], trials: 5}
  phase_one: {n: [100, 400], np: [20, 40], trials: 2}
  phase_two: {n: [100, 400], np: [20, 40], trials: 2}
  convergence: {n: [100, 400], np: [20, 40], trials: 2}
  sampling: {n: [100, 400], np: [20, 40], trials: 2}
  fully_observed: {n: [50, 200], trials: 3}
  limits: {n: [3, 100, 1.0e+10, 1.0e+100], eta_lam: [0.09], start_power: [1], alignment_power: [0]}

sbm: {}

# The studies of what the papers leave open,
# which `snakemake explore` runs.
explore: {}
