"""A job that the launcher forks behaves as one that starts a Python of its own."""

import os
import signal
import subprocess
import sys
import time

import pytest
from running import contents, snakemake

from lowrank_audit.pipeline import handover, launcher

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a launcher")


@pytest.fixture
def job(tmp_path):
    """Gives the command that runs some source as a job's script."""

    def job(source):
        (script := tmp_path / "job.py").write_text(f"import os, sys, time\n{source}")
        return [sys.executable, "-I", "-S", handover.__file__, script, "a job"]

    return job


def finished(command, **more):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **more)


def test_it_has_the_callers_folder_environment_arguments_streams_and_status(job, tmp_path):
    command = job(
        "print(os.getcwd(), os.environ['WORD'], sys.argv[1:])\n"
        f"print(os.getppid() == {os.getpid()}, file=sys.stderr)\n"
        "sys.exit(7)"
    )

    def outcome():
        return finished(command, cwd=tmp_path, env=os.environ | {"WORD": "é"})

    with launcher.serving():
        forked = outcome()
    alone = outcome()
    assert forked.stdout == alone.stdout == f"{tmp_path} é ['a job']\n"
    assert forked.returncode == alone.returncode == 7
    assert (forked.stderr, alone.stderr) == ("False\n", "True\n")


def test_a_launcher_that_has_gone_is_done_without(job):
    with launcher.serving():
        stale = dict(os.environ)
    assert finished(job("print('ran')"), env=stale).stdout == "ran\n"


def test_an_error_or_a_signal_is_told_and_the_next_job_runs(job):
    with launcher.serving():
        failed, killed = finished(job("1 / 0")), finished(job("os.kill(os.getpid(), 9)"))
        assert finished(job("print('ran')")).stdout == "ran\n"
    assert (failed.returncode, killed.returncode) == (1, 137)
    assert "ZeroDivisionError" in failed.stderr
    assert "signal 9" in killed.stderr


def test_a_job_ends_with_its_caller(job):
    command = job("print(os.getpid(), flush=True)\ntime.sleep(600)")
    with launcher.serving(), subprocess.Popen(command, stdout=subprocess.PIPE) as caller:
        pid = int(caller.stdout.readline())
        caller.send_signal(signal.SIGKILL)
        for _ in range(6000):
            try:
                os.kill(pid, 0)
            except ProcessLookupError:
                return
            time.sleep(0.01)
        pytest.fail("the job outlived its caller")


def test_the_bytes_are_the_same_without_it(tmp_path):
    target, made = "figures/sbm/recovery.csv", ("figures/**/*", "results/tables/**/*")
    snakemake(tmp_path / "on", target)
    snakemake(tmp_path / "off", target, jobs=1, env=os.environ | {handover.VARIABLE: "off"})
    assert contents(tmp_path / "on", *made) == contents(tmp_path / "off", *made) != {}


def test_off_is_not_taken_for_the_name_of_a_socket(monkeypatch):
    monkeypatch.setenv(handover.VARIABLE, handover.OFF)
    monkeypatch.delattr(handover.socket, "socket")
    assert handover.handed_over(["job.py"]) is None
