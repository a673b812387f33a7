"""An entry under the config's `data` key does what the command of the same name does."""

from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from lowrank_audit.cli import data
from lowrank_audit.config.settings import Config

APP = typer.Typer()
for command in data.COMMANDS:
    APP.command()(command)

RESULTS = Path("results/data/mine")
RATINGS = "row,col,value\na,x,1\na,y,2\nb,x,3\nb,b,99\n"


@pytest.fixture
def run_entry(project):
    """Run one entry in the real workflow, and return the path of its result."""
    project.paper("")

    def run(**entry):
        project.run("data_mine", data={"mine": entry})
        return RESULTS / "result.csv"

    return run


def run_command(line):
    """Run a command in this process, and return the path of its result."""
    CliRunner().invoke(APP, [*line.split(), "--out", "out.csv"], catch_exceptions=False)
    return Path("out.csv")


@pytest.mark.parametrize(
    ("task", "content"),
    [
        ("cluster", "=1+1,-2\n-2,@x\n@x,=1+1\n"),
        ("complete", "=1+1,=1+1,1\n=1+1,-2,-2\n-2,@x,6\n@x,@x,9\n"),
        ("crowd", "=1+1,a,@x\n=1+1,b,@x\n-2,a,-2\n"),
    ],
)
def test_the_workflow_writes_what_the_command_writes(project, run_entry, task, content):
    project.write("input.txt", content)
    expected = run_command(f"{task} input.txt --seed {Config.load().seed}")
    assert run_entry(task=task, path="input.txt").read_bytes() == expected.read_bytes()


def test_only_a_new_graph_truth_or_option_makes_it_run_again(project, run_entry):
    def time_of_result(graph, truth, **options):
        project.write("graph", graph)
        project.write("truth", truth)
        return run_entry(task="cluster", path="graph", truth="truth", **options).stat().st_mtime_ns

    first = time_of_result("a,b\nb,c\n", "a,1\nb,2\n")
    unchanged = time_of_result("a,b\nb,c\n", "a,1\nb,2\n")
    new_graph = time_of_result("a,b\na,c\n", "a,1\nb,2\n")
    new_truth = time_of_result("a,b\na,c\n", "a,2\nb,2\n")
    new_option = time_of_result("a,b\na,c\n", "a,2\nb,2\n", k=2)
    assert first == unchanged < new_graph < new_truth < new_option


def test_the_options_of_complete_mean_the_same_in_both(project, run_entry):
    project.write("entries.csv", RATINGS)
    project.write("pairs.csv", "row,col\nb,y\n")
    expected = run_command(
        "complete entries.csv --rectangular --rank auto --ignore-diagonal --predict pairs.csv"
    )
    options = {"rectangular": True, "rank": "auto", "ignore_diagonal": True, "predict": "pairs.csv"}
    result = run_entry(task="complete", path="entries.csv", **options)
    assert result.read_text() == expected.read_text()


def test_new_pairs_to_predict_make_it_run_again(project, run_entry):
    project.write("entries.csv", RATINGS)
    options = {"predict": "pairs.csv", "rectangular": True, "gap": "none"}
    for pair in ("b,y", "a,y"):
        project.write("pairs.csv", f"row,col\n{pair}\n")
        result = run_entry(task="complete", path="entries.csv", **options)
        assert f"\n{pair}," in result.read_text()


def test_the_options_of_crowd_mean_the_same_in_both(project, run_entry):
    project.write("votes.csv", "item,worker,label\nq,ann,cat\nq,bob,cat\nq,=cy,dog\n")
    run_command("crowd votes.csv --method majority --workers who.csv")
    run_entry(task="crowd", path="votes.csv", method="majority", workers=True)
    assert (RESULTS / "workers.csv").read_text() == Path("who.csv").read_text()


def test_a_gap_and_an_encoding_mean_the_same_in_both(run_entry):
    Path("coded.csv").write_text("row,col,value\né,é,1\né,b,2\nb,b,-999\n", encoding="utf-16")
    expected = run_command("complete coded.csv --gap -999 --gap 99 --encoding utf-16")
    result = run_entry(task="complete", path="coded.csv", gap=-999, encoding="utf-16")
    assert result.read_bytes() == expected.read_bytes()
