"""Which files a run takes for its own, its lock, and file times."""

import errno
import fcntl
import os
import time
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock, Timeout
from running import run

from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import style
from lowrank_audit.pipeline import ownership, paths, run_folder, store
from lowrank_audit.pipeline.job import Job

FIGURE = [paths.figure("mine/fig2", kind) for kind in ("png", "pdf", "csv")]


def draw_figure(save):
    with style.canvas() as figure:
        figure.subplots().plot([1, 2])
        FIGURE[0].parent.mkdir(parents=True)
        for path in FIGURE[:2]:
            save(figure, path)
    FIGURE[2].write_text("x\n1\n")


def test_a_users_own_report_is_kept_also_after_an_earlier_run(project):
    Job({}, [], name="audit").will_write([Path("figures/claims.csv")])
    page = project.write("results/report/index.html", "<p>mine")
    with pytest.raises(InputError, match=f"would overwrite {page}"):
        ownership.refuse_to_overwrite([Path("results/report/index.html")])


def test_a_users_own_figure_is_kept_unless_git_holds_it_unchanged(project):
    draw_figure(lambda figure, path: figure.savefig(path))
    with pytest.raises(InputError, match=r"would overwrite .*fig2\.png"):
        ownership.refuse_to_overwrite(FIGURE)

    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Figures"]):
        run(["git", *command], cwd=project.folder)
    ownership.refuse_to_overwrite(FIGURE)
    FIGURE[2].write_text("x\n2\n")
    with pytest.raises(InputError, match=r"would overwrite .*fig2\.csv"):
        ownership.refuse_to_overwrite(FIGURE)


def test_our_figures_and_tables_are_known_without_their_receipts(project):
    draw_figure(style.save)
    ours, theirs = paths.table("mine/a"), paths.table("mine/b")
    store.write(pd.DataFrame({"x": [1]}), ours, {})
    pd.DataFrame({"x": [1]}).to_parquet(theirs)
    with pytest.raises(InputError, match=r"would overwrite .*b\.parquet"):
        ownership.refuse_to_overwrite([*FIGURE, ours, theirs])


def test_a_result_dated_in_the_future_is_dated_now_and_an_old_one_is_left(project):
    early, late = project.write("results/a", ""), project.write("figures/mine/b", "")
    os.utime(early, (1e9, 1e9))
    os.utime(late, (time.time() + 600,) * 2)
    run_folder.correct_future_times(run_folder.result_files())
    assert early.stat().st_mtime == 1e9
    assert late.stat().st_mtime <= time.time()


def test_a_file_system_without_locks_gets_a_plain_message(project, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(InputError, match="No locks available"), run_folder.locked():
        pass


def test_a_lock_that_is_held_is_named_with_the_way_to_clear_it(project, monkeypatch):
    def time_out(lock, **options):
        raise Timeout(lock.lock_file)

    monkeypatch.setattr(FileLock, "acquire", time_out)
    message = f"delete its lock, {project.folder}/results/state/lock"
    with pytest.raises(InputError, match=message), run_folder.locked():
        pass
