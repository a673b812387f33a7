"""The paper's formulas on dense matrices, for the kernels to be compared with."""

import numpy as np


def matrices(problem):
    """Ω as zeros and ones, M*, and E on Ω."""
    seen = problem.seen
    omega, observed = np.zeros((2, seen.n, seen.n))
    omega[seen.rows, seen.indices] = 1
    observed[seen.rows, seen.indices] = seen.values
    factors = problem.truth.reshape(seen.n, -1)
    truth = factors @ factors.T
    return omega, truth, omega * (observed - truth)


def loss(problem, x):
    omega, truth, noise = matrices(problem)
    x = x.reshape(len(x), -1)
    return np.sum(omega * (x @ x.T - truth - noise) ** 2) / (4 * problem.seen.p)


def observed(problem):
    omega, truth, noise = matrices(problem)
    return omega * (truth + noise) / problem.seen.p


def left_out(problem, row):
    """The weights of P⁽ˡ⁾, and M⁽ˡ⁾."""
    omega, truth, noise = matrices(problem)
    weights, noise = omega / problem.seen.p, noise / problem.seen.p
    weights[row, :] = weights[:, row] = 1
    noise[row, :] = noise[:, row] = 0
    return weights, weights * truth + noise


def descent_step(problem, x, eta):
    """Equation (1)."""
    omega, _, _ = matrices(problem)
    p = problem.seen.p
    columns = x.reshape(len(x), -1)
    return x - eta / p * (omega * (columns @ columns.T)) @ x + eta * observed(problem) @ x


def fully_observed_step(problem, x, eta):
    """Equation (2)."""
    _, truth, _ = matrices(problem)
    return x - eta * np.sum(x**2) * x + eta * truth @ x


def leave_one_out_step(problem, x, eta, row):
    """Equation (3)."""
    weights, matrix = left_out(problem, row)
    return x - eta * (weights * np.outer(x, x)) @ x + eta * matrix @ x


def proxy_step(problem, x, full, eta):
    """Equation (15)."""
    return x - eta * np.sum(full**2) * x + eta * observed(problem) @ x
