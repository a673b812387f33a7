"""The correction that turns a step of descent into a leave-one-out step.

The l-th leave-one-out sequence, the paper's equation (3), is descent on a matrix whose row and
column l are fully observed and free of noise. `algorithm.leave_one_out` takes an ordinary step, and
then corrects it here, which costs O(n) for each l.

p is the probability that an entry is observed, `eta` the step size, and `truth` the true vector,
whose outer product is the true matrix. CSR is SciPy's sparse format: row i has the entries from
indptr[i] up to indptr[i + 1], whose columns are in `indices`.

An ordinary step subtracts (eta/p) Σⱼ (xᵢxⱼ − Mᵢⱼ)xⱼ from xᵢ, where j runs over the observed entries
Mᵢⱼ of row i. The terms from the fully observed row and column l are not divided by p.
"""

import numpy as np

from lowrank_audit.paper import jit


@jit
def correct_step(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    p: float,
    eta: float,
    truth: np.ndarray,
    rows: np.ndarray,
    x: np.ndarray,
    stepped: np.ndarray,
) -> None:
    """Correct `stepped`, which is one step of descent from `x`, in place.

    Each column of the two arrays is a lane: a run of its own, which leaves out l = rows[lane]. The
    CSR arrays hold both triangles of the observed matrix.
    """
    lanes = len(rows)
    x_l = np.empty(lanes)
    truth_l = np.empty(lanes)
    gradient_l = np.zeros(lanes)

    # Undo what the observed entries of column l added to the step.
    for lane in range(lanes):
        row = rows[lane]
        x_l[lane] = x[row, lane]
        truth_l[lane] = truth[row]
        for entry in range(indptr[row], indptr[row + 1]):
            i = indices[entry]
            stepped[i, lane] += eta / p * (x[i, lane] * x_l[lane] - values[entry]) * x_l[lane]

    # Add what the true column l contributes instead, and sum the gradient along the true row l.
    for i in range(len(truth)):
        for lane in range(lanes):
            residual = x[i, lane] * x_l[lane] - truth[i] * truth_l[lane]
            stepped[i, lane] -= eta * residual * x_l[lane]
            gradient_l[lane] += residual * x[i, lane]

    # Entry l depends on row l alone, so its step is replaced outright.
    for lane in range(lanes):
        stepped[rows[lane], lane] = x_l[lane] - eta * gradient_l[lane]
