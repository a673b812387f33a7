import pytest

# A cheap paper whose truths are known: `error` is 1/√n, with 10% noise, whatever k is.
PAPER = """
import numpy as np

from lowrank_audit.paper import GROWS, Claim, Exact, Paper, Probability, Rate, experiment

PAPER = Paper(settings={"errors": {"n": [500, 2000, 8000], "k": [1, 4, 16], "trials": 20}})


@experiment()
def errors(trial, n, k):
    rng = trial.rng(n=n, k=k)
    return {"error": np.exp(0.1 * rng.normal()) / np.sqrt(n), "share": rng.random()}


def claim(name, check):
    return Claim(
        id=f"mine.{name}", statement=name, source="stated", table="errors_trials", check=check
    )


AXES = {"n": GROWS, "k": GROWS}
CLAIMS = [
    claim("tight", Rate("error", "1 / sqrt(n)", AXES)),
    claim("loose", Rate("error", "k", AXES)),
    claim("share", Exact("share", 1.0)),
    claim("likely", Probability("error", "2 / sqrt(n)", "1 / n")),
    claim("vacuous", Probability("share", 5.0, "1 / n", trivial=1.0)),
]
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """The current folder, which holds the paper `mine`."""
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "paper.py").write_text(PAPER)
    monkeypatch.chdir(tmp_path)
    return tmp_path
