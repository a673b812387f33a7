"""The completion benchmarks and their targets."""

import completion_contenders as sizes
import numpy as np
from harness import Contender, Race, Rivals, Scale


def same_numbers(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """A baseline that does part of the work is compared on that part."""
    return bool(np.allclose(ours[: len(theirs)], theirs, rtol=1e-7, atol=1e-12))


def _contender(name: str, function: str, share: float = 1.0) -> Contender:
    return Contender(name, f"completion_contenders:{function}", share=share)


WORTH_IR = 1.3  # hand-written LLVM IR stays only where it gains this much
_DENSE_SHARE = sizes.DENSE_TRIALS / sizes.SWEEP_TRIALS

CASES = [
    Race(
        name="sweep",
        work="Figure 3c's sweep",
        ours=_contender("lowrank-audit", "sweep_ours"),
        rivals=[
            Rivals([_contender("SciPy loop", "sweep_scipy")], target=15),
            Rivals(
                [
                    _contender("dense NumPy, as the paper writes it", "sweep_dense", _DENSE_SHARE),
                    _contender("dense NumPy, two products", "sweep_dense_products", _DENSE_SHARE),
                ],
            ),
            Rivals(
                [
                    _contender("a plain numba loop", "sweep_numba"),
                    _contender("a plain numba loop, four starts at a time", "sweep_numba_four"),
                ],
                target=WORTH_IR,
            ),
        ],
        agree=same_numbers,
    ),
    Race(
        name="target",
        work="fig3c.csv, cold, start-up included",
        ours=_contender("snakemake -j1", "target_ours"),
        rivals=[
            Rivals(
                [
                    _contender(
                        "SciPy loop", "target_scipy", sizes.TARGET_TRIALS / sizes.FIG3C.trials
                    )
                ],
                target=8,
            )
        ],
        agree=same_numbers,
        warm_up=False,
    ),
    Race(
        name="trajectory",
        work="one trajectory, n = 5000, p = 0.1",
        ours=_contender("lowrank-audit", "trajectory_ours"),
        rivals=[Rivals([_contender("SciPy loop", "trajectory_scipy")], target=4)],
        agree=same_numbers,
    ),
    Race(
        name="leave-one-out",
        work="all leave-one-out sequences, n = 1000",
        ours=_contender("lowrank-audit", "left_out_ours"),
        rivals=[
            Rivals(
                [
                    _contender(
                        "n SciPy runs", "left_out_scipy", sizes.LEFT_OUT_ROWS / sizes.LEFT_OUT_N
                    )
                ],
                target=10,
            )
        ],
        agree=same_numbers,
    ),
    Race(
        name="rank-r",
        work="one trajectory at rank 3, n = 5000, p = 0.1",
        ours=_contender("lowrank-audit", "rank_r_ours"),
        rivals=[Rivals([_contender("a plain numba loop", "rank_r_numba")], target=WORTH_IR)],
        agree=same_numbers,
    ),
    Race(
        name="arithmetic",
        work="the kernel alone, 16 starts, n = 500, p = 0.04",
        ours=_contender("lowrank-audit", "kernel_ours"),
        rivals=[Rivals([_contender("as many multiply-adds, in registers", "kernel_limit")])],
        agree=lambda ours, theirs: bool(np.isfinite(ours).all() and np.isclose(theirs, 1)),
        multiples=True,
    ),
    Scale(
        name="descent-scale",
        work="sampling and descent, n = 10⁶, np = 50",
        tenth=_contender("a tenth of the size", "scale_tenth"),
        full=_contender("full size", "scale_full"),
        correct=lambda error_over_floor: bool(0.9 < error_over_floor < 1.1),
    ),
]
