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


def step_1(problem, x, eta):
    omega, p, columns = matrices(problem)[0], problem.seen.p, x.reshape(len(x), -1)
    return x - eta / p * (omega * (columns @ columns.T)) @ x + eta * observed(problem) @ x


def step_2(problem, x, eta):
    return x - eta * np.sum(x**2) * x + eta * matrices(problem)[1] @ x


def step_3(problem, x, eta, row):
    weights, matrix = left_out(problem, row)
    return x - eta * (weights * np.outer(x, x)) @ x + eta * matrix @ x


def step_15(problem, x, full, eta):
    return x - eta * np.sum(full**2) * x + eta * observed(problem) @ x
