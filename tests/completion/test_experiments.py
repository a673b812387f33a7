import numpy as np
import pytest
from completion import dense

from lowrank_audit import config
from lowrank_audit.completion import model
from lowrank_audit.completion.experiments import common, deviations, sampling
from lowrank_audit.pipeline.direct import compute_tables
from lowrank_audit.pipeline.experiment import Trial

TRIAL = Trial(seed=1, experiment="test", number=0)


def table(name, **settings):
    overlay = {"completion": {name.removesuffix("_trials"): settings}}
    return compute_tables(config.load(overlay), [f"completion/{name}"])[f"completion/{name}"]


def test_figure_3c_agrees_with_an_independent_prototype():
    """Its means are of 200 trials, so they carry a standard error of their own."""
    reference = {(0.01, 1): 1.233, (0.01, 1e-9): 0.439, (0.03, 1): 0.391, (0.03, 1e-9): 0.048}
    cells = table("fig3c", p=[0.01, 0.03], beta0=[1, 1e-9], trials=200)
    for cell in cells.itertuples():
        error_of_difference = np.sqrt(2) * (cell.ci_high - cell.mean_error) / 1.97
        assert abs(cell.mean_error - reference[cell.p, cell.beta0]) < 3.5 * error_of_difference
    assert cells.empty_rows[0] == pytest.approx(500 * 0.99**500, abs=0.5)


def test_a_trial_that_diverges_is_kept():
    cells = table("fig3c", n=50, p=0.5, beta0=[100, 0.01], trials=4)
    assert cells.trials.tolist() == [4, 4]
    assert cells.diverged.tolist() == [4, 0]
    assert cells.mean_error[0] == np.inf
    assert table("recovery", n=50, p=0.5, beta0=100, trials=4).successes.tolist() == [0, 4]


def test_figure_2_takes_the_worst_of_all_rows():
    n, p, eta = 24, 0.5, 0.1
    rows = deviations.fig2.function(TRIAL, n=n, p=p, sigma=0.001, beta0=0.01, eta=eta, lam=1)
    problem, start = common.draw(TRIAL.rng(n=n, p=p), n, p, 0.001, 1, mu=1)
    x, left = 0.01 * start, [0.01 * start] * n
    for _ in range(5):
        x = dense.step_1(problem, x, eta)
        left = [dense.step_3(problem, y, eta, row) for row, y in enumerate(left)]
    tops = [np.linalg.eigh(dense.left_out(problem, row)[1]).eigenvectors[:, -1] for row in range(n)]
    gaps = x - np.array(left)
    assert rows["left_out_gap"][5] == pytest.approx(np.linalg.norm(gaps, axis=1).max())
    assert rows["left_out_signal"][5] == pytest.approx(
        np.abs(np.sum(gaps * tops, axis=1)).max(), rel=1e-4
    )


def test_sampling_quantities_match_dense_matrices():
    n, p, mu = 30, 0.5, 2
    row = sampling.sampling.function(TRIAL, n=n, p=p, mu=mu, sigma=0.01, lam=1.5, left_out=2)
    rng = TRIAL.rng(n=n, p=p, mu=mu)
    problem, _ = common.draw(rng, n, p, 0.01, 1.5, mu)
    y, v, w = (model.two_level_direction(n, 1, rng) for _ in range(3))
    omega, truth, noise = dense.matrices(problem)
    error, outer = (omega / p - 1) * truth, (omega / p - 1) * np.outer(y, y)
    crosses = [np.logical_or.outer(line, line) for line in np.eye(n, dtype=bool)]
    expected = {
        "sampling_norm": np.linalg.norm(error, 2),
        "one_row_norm": max(np.linalg.norm(error * cross, 2) for cross in crosses),
        "noise_norm": np.linalg.norm(noise / p, 2),
        "ones_norm": np.linalg.norm(omega / p - 1, 2),
        "sampled_sum": np.abs((omega / p - 1) @ v).max(),
        "row_norm": np.linalg.norm(omega * truth / p, axis=1).max(),
        "outer_norm": np.linalg.norm(outer, 2),
        "hessian_gap": np.linalg.norm(np.diag(omega / p @ y**2 - 1) + 2 * outer, 2),
        "row_times_vector": max(np.linalg.norm((error * cross) @ v) for cross in crosses),
        "row_form": max(abs(w @ (error * cross) @ v) for cross in crosses),
        "noise_row_times_vector": max(np.linalg.norm((noise / p * cross) @ v) for cross in crosses),
        "noise_row_form": max(abs(w @ (noise / p * cross) @ v) for cross in crosses),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-3)


def test_measured_phases_equal_predicted_ones_when_all_is_seen():
    runs = table(
        "phases_trials", n=60, p=1, n_sigma=0, n_beta0=1, eta=0.1, predicted_n=[], trials=4
    )
    assert runs.T2_measured.tolist() == runs.own_T2.tolist()
