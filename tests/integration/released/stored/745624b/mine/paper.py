from pathlib import Path

from lowrank_audit.paper import Claim, Mean, Paper, experiment

PAPER = Paper(
    settings={
        "means": {"n": [4, 16], "text": "/data/study/a.csv", "path": Path("/data/b.csv"), "trials": 40}
    }
)


def login(key):
    return len(key)


login(key="hunter2-secret")


@experiment()
def means(trial, n, text, path):
    return {"mean": trial.rng(n=n).normal(size=n).mean()}


CLAIMS = [
    Claim(
        id="mine.lemma-1",
        statement="The mean is at most one.",
        source="stated",
        table="means_trials",
        check=Mean("mean", at_most=1),
    )
]
