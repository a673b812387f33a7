"""The completion benchmarks, the workflow's, and their targets."""

import completion_contenders as sizes
import numpy as np
from harness import Contender, Race, Rivals, Scale


def same_numbers(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """A baseline that does part of the work is compared on that part."""
    return bool(np.allclose(ours[: len(theirs)], theirs, rtol=1e-7, atol=1e-12))


def _contender(name: str, function: str, share: float = 1.0) -> Contender:
    return Contender(name, f"completion_contenders:{function}", share=share)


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
                target=120,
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
    Scale(
        name="descent-scale",
        work="sampling and descent, n = 10⁶, np = 50",
        tenth=_contender("a tenth of the size", "scale_tenth"),
        full=_contender("full size", "scale_full"),
        correct=lambda error_over_floor: bool(0.9 < error_over_floor < 1.1),
    ),
    Race(
        name="parallel",
        work="the cold main job",
        ours=_contender("snakemake -j8", "eight_jobs"),
        rivals=[Rivals([_contender("snakemake -j1", "one_job")], target=1.8)],
        agree=np.array_equal,
        clock="wall",
        warm_up=False,
        most_repeats=1,
    ),
]
