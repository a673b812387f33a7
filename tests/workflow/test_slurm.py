"""The SLURM profile on a real one-node cluster. Needs root: `make test-slurm`."""

import pytest
from running import ROOT, command, contents, run, snakemake

TARGET = "results/claims.parquet"  # it needs every table


@pytest.mark.slurm
def test_a_cluster_gives_the_tables_of_a_local_run(tmp_path):
    quick = [
        "--seconds-between-status-checks",
        "1",
        "--slurm-init-seconds-before-status-checks",
        "2",
    ]
    options = [
        TARGET,
        "--profile",
        ROOT / "profiles/slurm",
        "--slurm-status-command",
        "squeue",
        *quick,
    ]
    done = run([ROOT / "scripts/local_slurm.sh", *command(tmp_path / "cluster", *options)])
    assert "submitted with SLURM jobid" in done.stdout
    snakemake(tmp_path / "local", TARGET)
    cluster, local = (
        contents(tmp_path / name, "results/tables/**/*", TARGET) for name in ("cluster", "local")
    )
    assert len(local) > 20
    assert cluster == local
