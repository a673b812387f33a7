"""The waits of everyday use, and the cold main job."""

import numpy as np
from harness import Contender, Race, Rivals


def _contender(name: str, function: str) -> Contender:
    return Contender(name, f"workflow_contenders:{function}")


def _both_finished(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return bool(ours and theirs)


def _wait(name: str, work: str, function: str, most: float, repeats: int | None = None) -> Race:
    return Race(
        name=name,
        work=work,
        ours=_contender("snakemake -j8", function),
        rivals=[Rivals([_contender("a one-rule Snakemake run", "one_rule")], most)],
        agree=_both_finished,
        clock="wall",
        multiples=True,
        most_repeats=repeats,
    )


CASES = [
    Race(
        name="main-job",
        work="the cold main job",
        ours=_contender("snakemake -j8", "main_job"),
        rivals=[Rivals([_contender("the last release's", "last_release")], target=1.15)],
        agree=_both_finished,
        clock="wall",
        multiples=True,
        warm_up=False,
        most_repeats=1,
    ),
    _wait("idle", "nothing changed", "nothing_changed", 1.5),
    _wait("own-idle", "nothing changed in one's own paper", "users_paper_unchanged", 2.5),
    _wait("claim", "a claim of one's own added", "claim_added", 4.5),
    _wait("slack", "audit.exponent_slack changed", "slack_changed", 6),
    _wait("confidence", "audit.confidence changed", "confidence_changed", 6),
    _wait("smoke", "the smoke config, cold", "smoke", 30, repeats=3),
]
