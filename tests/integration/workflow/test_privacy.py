"""No source text, absolute path or result from private data reaches an archive or the report."""

import shutil
import zipfile

import pandas as pd
from running import BIN, contents, run

from lowrank_audit.pipeline import store

TOOL = BIN / "lowrank-audit"
PAPER = """
def login(key):
    return len(key)
login(key="hunter2-secret")

PAPER = Paper(settings={"f": {
    "own": [HERE / "a.txt", HERE / "b.txt"], "other": str(HERE / "a.txt"), "trials": 30,
}})

@experiment()
def f(trial, own, other):
    size = len(own.read_text() + Path(other).read_text() + (HERE / "patient-names.txt").read_text())
    return {"x": size * trial.rng(own=own.name).random()}

@figure(reads=["f_trials"], title="Dots")
def dots(canvas, trials):
    canvas.subplots().plot(trials.own, trials.x, "o")
    return trials

CLAIMS = [Claim(id="mine.small", statement="It is small.", source="stated", table="f_trials",
                check=Mean("x", at_most=9))]
"""
PRIVATE_DATA = {"task": "cluster", "path": "friends.csv", "k": 2}


def texts_in(folder, *patterns):
    """Each file's bytes, with a parquet file's rows decompressed."""
    files = contents(folder, *patterns)
    for name in files:
        if name.endswith(".parquet"):
            files[name] += store.read(folder / name).to_csv().encode()
    return files


def test_the_report_and_the_archive_are_clean_and_the_archive_rebuilds_elsewhere(
    project, tmp_path_factory
):
    project.paper(PAPER)
    for name in ("a.txt", "b.txt", "patient-names.txt"):
        project.write(f"mine/{name}", "1")
    far_away = tmp_path_factory.mktemp("private") / "c.txt"
    far_away.write_text("1")
    project.write("friends.csv", "ada,bob\nbob,cy\ncy,ada\ncy,di\ndi,eve\neve,flo\nflo,di\n")
    project.run(mine={"f": {"other": str(far_away)}}, data={"friends": PRIVATE_DATA})
    assert (project.folder / "results/data/friends/result.csv").exists()
    run([TOOL, "pack", "cache.zip", "."], cwd=project.folder)
    with zipfile.ZipFile("cache.zip") as archive:
        archive.extractall("unpacked")

    published = texts_in(project.folder, "results/report/**/*", "figures/**/*", "unpacked/**/*")
    secrets = ["hunter2", "patient-names", "friends", str(project.folder.parent)]
    leaks = [
        (name, text) for name in published for text in secrets if text.encode() in published[name]
    ]
    assert leaks == []

    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.copytree("mine", elsewhere / "mine")
    (elsewhere / "papers.yaml").write_text("papers: [./mine]")
    rebuild = [TOOL, "rebuild", project.folder / "cache.zip", ".", "--configfile", "papers.yaml"]
    run(rebuild, cwd=elsewhere)
    for name in ("figures/claims.csv", "figures/mine/dots.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(elsewhere / name), pd.read_csv(name))
    assert "taken from an archive" in (elsewhere / "results/report/index.html").read_text()


def test_a_data_files_results_are_in_the_report_only_while_it_is_published(project):
    project.experiment("return {'x': trial.rng().random()}")
    project.write("friends.csv", "ada,bob\nbob,cy\ncy,ada\ncy,di\ndi,eve\neve,flo\nflo,di\n")
    result = project.folder / "results/report/data/friends/result.csv"
    project.run(data={"friends": PRIVATE_DATA | {"publish": True}})
    assert "ada" in result.read_text()
    project.run(data={"friends": PRIVATE_DATA})
    assert not result.exists()
    assert "friends" not in (project.folder / "results/report/index.html").read_text()
