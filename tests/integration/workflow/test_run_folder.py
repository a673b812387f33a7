"""A run overwrites only what it made, leaves nothing behind, and can be moved."""

import errno
import fcntl
import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from running import BIN, ROOT, contents, run, snakemake

from lowrank_audit.base.errors import InputError
from lowrank_audit.pipeline import run_folder

TOOL = BIN / "lowrank-audit"
RUN = [TOOL, "run", "run", "--config", "papers=[./mine]"]
FIGURE = "figures/mine/errors"
pytestmark = pytest.mark.xdist_group("folders")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The paper of `new` in mine/, with its run in run/."""
    project = tmp_path_factory.mktemp("project")
    run([TOOL, "new", "mine"], cwd=project)
    assert "Warning" not in run(RUN, cwd=project).stdout
    return project


@pytest.fixture
def project(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    "name",
    ["figures/README.md", "figures/claims.csv", f"{FIGURE}.pdf", "results/report/index.html"],
)
def test_a_file_that_we_did_not_write_is_not_overwritten(project, name):
    shutil.rmtree(project / "run")
    (own := project / "run" / name).parent.mkdir(parents=True)
    own.write_text("id,notes\n1,my own\n")
    assert f"would overwrite {own}" in run(RUN, cwd=project, succeeds=False).stdout
    assert own.read_text() == "id,notes\n1,my own\n"


def test_pack_overwrites_only_an_archive(project):
    (project / "notes.tex").write_text("mine")
    with zipfile.ZipFile(project / "photos.zip", "w") as photos:
        photos.writestr("manifest.json", "{}")
    before = contents(project, "*.*")
    for name in before:
        told = run([TOOL, "pack", name, "run"], cwd=project, succeeds=False).stdout
        assert "is no archive" in told
    assert contents(project, "*.*") == before
    for _ in range(2):
        run([TOOL, "pack", "cache.zip", "run"], cwd=project)


def test_a_clone_is_rebuilt_and_nothing_comes_back_from_git(project):
    made, pdf = contents(project, "run/figures/**/*"), project / f"run/{FIGURE}.pdf"
    for part in ("results", ".snakemake"):
        shutil.rmtree(project / "run" / part)
    pdf.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")
    run(["git", "init"], cwd=project)
    run(["git", "add", "."], cwd=project)
    run(RUN, cwd=project)
    assert contents(project, "run/figures/**/*") == made

    # Neither style changes what the PNG shows by more than a shade.
    (project / "run/own.mplstyle").write_text("pdf.fonttype: 3")
    run([*RUN, "style=own.mplstyle"], cwd=project)
    assert b"/Type3" in pdf.read_bytes()
    (project / "run/own.mplstyle").write_text("figure.facecolor: fefefe")
    run([*RUN, "style=own.mplstyle"], cwd=project)
    assert (project / f"run/{FIGURE}.png").read_bytes() != made[f"run/{FIGURE}.png"]


def test_a_copied_project_reads_its_own_paper_and_publishes_no_path(project, finished):
    assert "Nothing to be done" in run(RUN, cwd=project).stdout
    edit(project / "mine/paper.py", "def errors(", "def renamed(")
    published = project / "run/results/report/config.json"
    assert json.loads(published.read_text())["papers"] == ["../mine"]
    run([TOOL, "run", "run", "--configfile", published], cwd=project)
    assert (project / "run/figures/mine/renamed.png").exists()
    kept = contents(project, "run/results/**/*", "run/figures/**/*")
    assert [name for name, data in kept.items() if os.fsencode(finished) in data] == []


def test_a_figure_that_is_no_longer_declared_goes_unless_it_was_edited(project):
    (project / f"run/{FIGURE}.csv").write_text("my notes")
    edit(project / "mine/paper.py", "def errors(", "def renamed(")
    run(RUN, cwd=project)
    assert list(contents(project, "run/**/errors.*")) == [f"run/{FIGURE}.csv"]


def test_the_figures_of_a_paper_that_is_not_listed_stay(project):
    before = contents(project, "run/figures/mine/*")
    snakemake(project / "run", "results/tables/completion/fig1_trials.parquet")
    assert contents(project, "run/figures/mine/*") == before != {}


def test_a_new_file_in_a_papers_folder_is_noticed(project):
    (project / "mine/claims.py").write_text(
        "from lowrank_audit.paper import Claim\n"
        "CLAIMS = [Claim(id='mine.late', statement='Late.', source='unreadable')]"
    )
    run(RUN, cwd=project)
    assert "mine.late" in (project / "run/figures/claims.csv").read_text()


def test_forcing_or_deleting_everything_spares_the_trials(project):
    trials, png = contents(project, "run/results/raw/**/*"), project / f"run/{FIGURE}.png"
    drawn = png.stat().st_mtime_ns
    told = run([*RUN, "--forceall", "--quiet", "host"], cwd=project).stdout
    assert png.stat().st_mtime_ns > drawn
    assert "rule simulate" not in told
    run([*RUN, "--delete-all-output"], cwd=project)
    assert not png.exists()
    assert contents(project, "run/results/raw/**/*") == trials


def test_a_file_system_without_locks_gets_a_plain_message(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(InputError, match="No locks available"), run_folder.locked():
        pass


def test_rebuilding_under_a_plain_file_gets_a_plain_message(tmp_path):
    (tmp_path / "file").write_text("")
    rebuild = [BIN / "lowrank-audit", "rebuild", tmp_path / "file", tmp_path / "file" / "run"]
    assert run(rebuild, succeeds=False).stdout.startswith("lowrank-audit: Not a directory")


def test_a_read_only_folder_can_be_packed_and_otherwise_gets_plain_messages(tmp_path):
    """Mounts are read-only for root too, who may be running the tests."""
    if subprocess.run(["sh", "-c", "unshare --mount --map-root-user true"]).returncode:
        pytest.skip("cannot make a private mount")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/paper.py").write_text(
        "from lowrank_audit.paper import experiment\n@experiment()\ndef one(trial): return {'x': 1}"
    )
    folder, own = tmp_path / "run", {"papers": [str(tmp_path / "mine")]}
    snakemake(folder, "results/tables/mine/one_trials.parquet", config=own)
    mounts = 'for d in "$1" "$2"; do mount --bind -o ro "$d" "$d"; done; shift 2; exec "$@"'
    inside = [
        "unshare",
        "--mount",
        "--map-root-user",
        "sh",
        "-c",
        mounts,
        "-",
        folder,
        ROOT / "src",
    ]

    run([*inside, BIN / "lowrank-audit", "pack", tmp_path / "cache.zip", folder])
    told = run([*inside, BIN / "snakemake", "-n", "--directory", folder], succeeds=False).stdout
    assert "cannot write to" in told
    assert "Traceback" not in told
    no_home = os.environ | {"HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
    run([*inside, sys.executable, "-c", "from lowrank_audit import sample_sbm"], env=no_home)
