"""The SLURM profile on a real one-node cluster. Needs root: `make test-slurm`."""

import pytest
from running import ROOT, command, contents, run, snakemake

TARGET = "results/claims.parquet"  # it needs every table
QUICK = ["--seconds-between-status-checks", "1", "--slurm-init-seconds-before-status-checks", "2"]
QUICK += ["--quiet", "host"]  # so that it tells of each job
GREEDY = """
import time
import numpy as np
from lowrank_audit.paper import Paper, experiment

PAPER = Paper(settings={"holds": {"trials": 1}, "untimed": {"trials": 4}})

@experiment()
def untimed(trial):
    return {"x": trial.rng().normal()}

@experiment(cost=lambda: (5, 0))
def holds(trial):
    held = np.ones(10**8)  # 800 MB that it has not declared
    time.sleep(5)
    return {"total": held.sum()}
"""


@pytest.mark.slurm
def test_a_cluster_gives_the_tables_of_a_local_run(tmp_path):
    options = [
        TARGET,
        "--profile",
        ROOT / "profiles/slurm",
        "--slurm-status-command",
        "squeue",
        "--retries",
        "0",  # a job that outgrows its first request must fail the test
        *QUICK,
    ]
    done = run([ROOT / "dev/local_slurm.sh", *command(tmp_path / "cluster", *options)])
    assert "submitted with SLURM jobid" in done.stdout
    snakemake(tmp_path / "local", TARGET)
    cluster, local = (
        contents(tmp_path / name, "results/tables/**/*", TARGET) for name in ("cluster", "local")
    )
    assert len(local) > 20
    assert cluster == local


@pytest.mark.slurm
def test_a_users_paper_that_outgrows_its_memory_is_killed_and_then_given_more(tmp_path):
    (tmp_path / "greedy").mkdir()
    (tmp_path / "greedy/paper.py").write_text(GREEDY)
    options = [f"results/tables/greedy/{name}_trials.parquet" for name in ("holds", "untimed")]
    options += ["--profile", ROOT / "profiles/slurm", "--slurm-status-command", "squeue", *QUICK]
    started = command(tmp_path, *options, config={"papers": ["./greedy"]})
    output = run([ROOT / "dev/local_slurm.sh", *started]).stdout
    assert output.count("submitted with SLURM jobid") == 4  # two batches, one retry, and the tables
