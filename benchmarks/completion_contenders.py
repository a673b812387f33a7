"""The timed work of the completion benchmarks. All contenders get the same problems."""

from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import peak
import plain_loops
from scipy import sparse
from workflow_contenders import cold

from lowrank_audit.completion import algorithm, model
from lowrank_audit.completion.experiments.common import draw, run_length
from lowrank_audit.config.settings import Config
from lowrank_audit.paper import Trial

Run = Callable[[], np.ndarray]
Step = Callable[[np.ndarray], np.ndarray]
# From the observations and a column for each start, the last iterate of each run of Figure 3c.
Ends = Callable[[model.Observations, np.ndarray], Iterable[np.ndarray]]

CONFIG = Config.load()
FIG3C = CONFIG.completion.fig3c
STEPS = [run_length(FIG3C.n, b, FIG3C.eta, FIG3C.lam, FIG3C.extra_steps) for b in FIG3C.beta0]
ETA = 0.1
# The baselines are slow, so they do the first trials only; the harness scales their times.
SWEEP_TRIALS = 20
DENSE_TRIALS = 1
TARGET_TRIALS = 50
KERNEL_STEPS = 10_000
LEFT_OUT_N = 1000
LEFT_OUT_ROWS = 100
LEFT_OUT_STEPS = 100


def _scipy_step(seen: model.Observations, eta: float) -> Step:
    """Equation (1) as two CSR products, with the 32-bit indices that SciPy is fastest with."""
    structure = seen.indices, seen.indptr.astype(np.int32)
    observed, omega = (
        sparse.csr_array((values * eta / seen.p, *structure), shape=(seen.n, seen.n))
        for values in (seen.values, np.ones(len(seen.values)))
    )
    return lambda x: x - (omega @ (x * x)) * x + observed @ x


def _dense_matrices(seen: model.Observations) -> tuple[np.ndarray, np.ndarray]:
    """The observed matrix and the pattern of observed entries, both divided by p."""
    return seen.sampled().toarray(), seen.sampled(np.ones(len(seen.values))).toarray()


def _dense_step(seen: model.Observations, eta: float) -> Step:
    """Equation (1) as the paper writes it."""
    observed, omega = _dense_matrices(seen)
    return lambda x: x - eta * ((omega * np.outer(x, x)) @ x) + eta * (observed @ x)


def _dense_products_step(seen: model.Observations, eta: float) -> Step:
    """The best dense form: two matrix-vector products, with no n × n temporary."""
    observed, omega = _dense_matrices(seen)
    return lambda x: x - eta * (omega @ (x * x)) * x + eta * (observed @ x)


def _repeat(step: Step, x: np.ndarray, count: int) -> np.ndarray:
    for _ in range(count):
        x = step(x)
    return x


def _side_by_side(seen: model.Observations, starts: np.ndarray) -> Iterable[np.ndarray]:
    return algorithm.descend_side_by_side(seen, starts, FIG3C.eta, STEPS).T


def _in_turn(stepper: Callable[[model.Observations, float], Step]) -> Ends:
    def ends(seen: model.Observations, starts: np.ndarray) -> Iterable[np.ndarray]:
        step = stepper(seen, FIG3C.eta)
        return (_repeat(step, x.copy(), count) for x, count in zip(starts.T, STEPS, strict=True))

    return ends


def _numba(seen: model.Observations, starts: np.ndarray) -> Iterable[np.ndarray]:
    for x, count in zip(starts.T, STEPS, strict=True):
        yield plain_loops.descend(*seen.both, FIG3C.eta / seen.p, x.copy(), count)


def _numba_four(seen: model.Observations, starts: np.ndarray) -> Iterable[np.ndarray]:
    """Run the starts in groups of four, and fewer in the first. This needs STEPS to be sorted."""
    for group in np.split(np.arange(len(STEPS)), range(len(STEPS) % 4, len(STEPS), 4)):
        x = np.ascontiguousarray(starts[:, np.resize(group, 4)])
        steps_taken = 0
        for lane, count in enumerate(STEPS[column] for column in group):
            x = plain_loops.descend_four(*seen.both, FIG3C.eta / seen.p, x, count - steps_taken)
            steps_taken = count
            yield x[:, lane]


def _sweep(trials: int, ends: Ends) -> np.ndarray:
    """Figure 3c's errors by trial, p and β₀. Drawing the problems is a part of the timed work."""
    errors = np.empty((trials, len(FIG3C.p), len(STEPS)))
    for trial, column in np.ndindex(errors.shape[:2]):
        n = FIG3C.n
        p = FIG3C.p[column]
        rng = Trial(CONFIG.seed, "completion/fig3c", trial).rng(n=n, p=p)
        problem, direction = draw(rng, n, p, FIG3C.n_sigma / n, FIG3C.lam)
        last_iterates = ends(problem.seen, np.outer(direction, FIG3C.beta0))
        errors[trial, column] = [model.distance(x, problem.truth) for x in last_iterates]
    return errors


def sweep_ours(folder: Path) -> Run:
    return lambda: _sweep(SWEEP_TRIALS, _side_by_side)


def sweep_scipy(folder: Path) -> Run:
    return lambda: _sweep(SWEEP_TRIALS, _in_turn(_scipy_step))


def sweep_dense(folder: Path) -> Run:
    return lambda: _sweep(DENSE_TRIALS, _in_turn(_dense_step))


def sweep_dense_products(folder: Path) -> Run:
    return lambda: _sweep(DENSE_TRIALS, _in_turn(_dense_products_step))


def sweep_numba(folder: Path) -> Run:
    return lambda: _sweep(SWEEP_TRIALS, _numba)


def sweep_numba_four(folder: Path) -> Run:
    return lambda: _sweep(SWEEP_TRIALS, _numba_four)


def target_ours(folder: Path) -> Run:
    def run() -> np.ndarray:
        cold(folder / "run", "figures/completion/fig3c.csv", "-j1")
        rows = pd.read_parquet(folder / "run/results/tables/completion/fig3c_trials.parquet")
        return rows.error.to_numpy().reshape(len(FIG3C.p), len(STEPS), -1).transpose(2, 0, 1)

    return run


def target_scipy(folder: Path) -> Run:
    return lambda: _sweep(TARGET_TRIALS, _in_turn(_scipy_step))


def _problem(n: int, p: float) -> tuple[model.Problem, np.ndarray]:
    problem, direction = draw(np.random.default_rng(0), n, p, 0.1 / n, 1.0)
    return problem, direction / n


def _descend(problem: model.Problem, x0: np.ndarray, steps: int) -> np.ndarray:
    return next(islice(algorithm.descent(problem.seen, x0, ETA), steps, None))


def trajectory_ours(folder: Path) -> Run:
    problem, x0 = _problem(5000, 0.1)
    return lambda: _descend(problem, x0, 250)


def trajectory_scipy(folder: Path) -> Run:
    problem, x0 = _problem(5000, 0.1)
    step = _scipy_step(problem.seen, ETA)
    return lambda: _repeat(step, x0, 250)


def _rank_three() -> tuple[model.Problem, np.ndarray]:
    rng = np.random.default_rng(0)
    truth = model.gaussian_factors(5000, [1, 0.75, 0.5], rng)
    return model.observe(truth, 0.1, 2e-5, rng), model.unit_start(truth.shape, rng) / 5000


def rank_r_ours(folder: Path) -> Run:
    problem, x0 = _rank_three()
    return lambda: _descend(problem, x0, 100)


def rank_r_numba(folder: Path) -> Run:
    problem, x0 = _rank_three()
    upper = problem.seen.upper
    h = ETA / problem.seen.p
    return lambda: _repeat(lambda x: x - h * plain_loops.residual_sums(*upper, x), x0, 100)


def kernel_ours(folder: Path) -> Run:
    problem, x0 = _problem(500, 0.04)
    starts = np.outer(x0, np.arange(1, 17))
    return lambda: algorithm.descend_side_by_side(problem.seen, starts, ETA, [KERNEL_STEPS] * 16)


def kernel_limit(folder: Path) -> Run:
    """Equation (1) needs two multiply-adds for each entry, start and step."""
    count = 2 * len(_problem(500, 0.04)[0].seen.values) * 16 * KERNEL_STEPS
    return lambda: np.array(peak.multiply_adds(count))


def left_out_ours(folder: Path) -> Run:
    problem, x0 = _problem(LEFT_OUT_N, 0.1)

    def run() -> np.ndarray:
        paths = (
            algorithm.leave_one_out(problem, x0, ETA, rows)
            for rows in algorithm.lane_groups(LEFT_OUT_N)
        )
        return np.hstack([next(islice(path, LEFT_OUT_STEPS, None)) for path in paths]).T

    return run


def left_out_scipy(folder: Path) -> Run:
    """The two shared products, and a correction of row and column l: no matrix is rebuilt."""
    problem, x0 = _problem(LEFT_OUT_N, 0.1)
    seen = problem.seen
    truth = problem.truth
    shared = _scipy_step(problem.seen, ETA)
    observed, omega = _dense_matrices(seen)

    def stepper(row: int) -> Step:
        weights = ETA * (1 - omega[row])
        values = ETA * (truth * truth[row] - observed[row])

        def step(x: np.ndarray) -> np.ndarray:
            change = values - weights * x[row] * x
            stepped = shared(x)
            left_out_entry = stepped[row] + change @ x
            stepped += change * x[row]
            stepped[row] = left_out_entry
            return stepped

        return step

    return lambda: np.array(
        [_repeat(stepper(row), x0, LEFT_OUT_STEPS) for row in range(LEFT_OUT_ROWS)]
    )


def _at_scale(n: int) -> Run:
    """Draw a problem with np = 50 and descend to the noise floor. The answer is error / floor."""

    def run(n: int = n) -> np.ndarray:
        problem, direction = draw(np.random.default_rng(0), n, 50 / n, 0.1 / n, 1.0, mu=1)
        end = _descend(problem, 0.01 * direction, 260)
        return np.array(model.distance(end, problem.truth) / (0.1 / np.sqrt(50)))

    run(1000)
    return run


def scale_tenth(folder: Path) -> Run:
    return _at_scale(10**5)


def scale_full(folder: Path) -> Run:
    return _at_scale(10**6)
