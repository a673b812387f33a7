"""Interrupted runs, a second run, a full disk, and configs that must not start."""

import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest
from running import ROOT, command, contents, snakemake

TARGET = "figures/completion/fig3c.csv"
pytestmark = pytest.mark.xdist_group("faults")


@pytest.fixture(scope="module")
def cold(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cold")
    snakemake(folder, TARGET)
    return folder


def made(folder):
    return contents(folder, "figures/**/*", "results/tables/**/*", "results/raw/**/*")


@contextmanager
def paused_at(folder, pattern):
    """A run whose processes are all stopped as soon as a file matches `pattern`."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(
        command(folder, TARGET),
        cwd=ROOT,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        **quiet,
    )
    try:
        while not any(folder.glob(pattern)):
            assert process.poll() is None
            time.sleep(0.002)
        os.killpg(process.pid, signal.SIGSTOP)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.mark.parametrize(
    ("moment", "how"),
    [
        ("results/logs/simulate*", signal.SIGKILL),
        ("results/raw/*/*/*.parquet", signal.SIGKILL),
        ("figures/completion/*.png", signal.SIGKILL),
        ("results/logs/aggregate*", signal.SIGINT),
    ],
)
def test_a_plain_rerun_finishes_an_interrupted_run(cold, tmp_path, moment, how):
    with paused_at(tmp_path, moment) as process:
        os.killpg(process.pid, how)
        os.killpg(process.pid, signal.SIGCONT)
        assert process.wait(timeout=300) != 0
    snakemake(tmp_path, TARGET)
    assert made(tmp_path) == made(cold)


def test_a_second_run_in_the_folder_is_refused(cold, tmp_path):
    with paused_at(tmp_path, "results/logs/simulate*") as first:
        assert "another run is using" in snakemake(tmp_path, TARGET, succeeds=False).stdout
        os.killpg(first.pid, signal.SIGCONT)
        assert first.wait(timeout=300) == 0
    assert made(tmp_path) == made(cold)


def test_a_write_that_does_not_fit_is_named_and_leaves_no_figure(cold, tmp_path):
    snakemake(tmp_path, TARGET)
    shutil.rmtree(tmp_path / "figures")
    failed = snakemake(
        tmp_path,
        TARGET,
        succeeds=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
    )
    assert "cannot write figures/completion/fig3c.png" in failed.stdout
    assert contents(tmp_path, "figures/**/*") == {}
    snakemake(tmp_path, TARGET)
    assert made(tmp_path) == made(cold)


def test_the_studies_count_towards_the_limit_only_when_they_are_asked_for(tmp_path):
    huge = {"explore": {"uneven": {"trials": 10**9}}}
    snakemake(tmp_path / "explore", "-n", config=huge)
    output = snakemake(tmp_path, "explore", "-n", config=huge, succeeds=False).stdout
    assert "explore.uneven would need" in output


@pytest.mark.parametrize(
    ("fig3c", "message"),
    [
        ({"p": [1.5]}, "completion.fig3c.p: must be in (0, 1]"),
        ({"n": 10**6}, "GB for one job"),
        ({"trials": 10**9}, "CPU hours"),
    ],
)
def test_a_bad_or_oversized_config_stops_before_any_job(tmp_path, fig3c, message):
    output = snakemake(tmp_path, config={"completion": {"fig3c": fig3c}}, succeeds=False).stdout
    assert message in output
    assert "Traceback" not in output
    assert not (tmp_path / "results/raw").exists()
