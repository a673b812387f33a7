"""The commands `cluster`, `complete` and `crowd`, and the workflow's stage for their tasks."""

import csv
import json
from pathlib import Path
from unittest.mock import Mock

import pytest
import typer
from typer.testing import CliRunner

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli import data
from lowrank_audit.config.settings import Config
from lowrank_audit.data.diagnosis import graphs
from lowrank_audit.pipeline.job import Job
from lowrank_audit.pipeline.plan import make_plan
from lowrank_audit.stages import data as stage

APP = typer.Typer()
for command in data.COMMANDS:
    APP.command()(command)

# For each task, an input whose names look like formulas, and the header of its result.
INPUTS = {
    "cluster": ("=1+1,-2\n-2,@x\n@x,=1+1\n", "node,cluster"),
    "complete": ("=1+1,=1+1,1\n=1+1,-2,-2\n-2,@x,6\n@x,@x,9\n", "row,col,value,observed"),
    "crowd": ("=1+1,a,@x\n=1+1,b,@x\n-2,a,-2\n", "item,label,confidence"),
}


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke(*arguments):
    return CliRunner().invoke(APP, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("task", INPUTS)
def test_each_command_writes_its_table_with_formulas_as_text(saved, task):
    content, header = INPUTS[task]
    outcome = invoke(
        task, saved(content, r"$\bad$ 図.csv"), "--out", "o/out.csv", "--plot", "plot.PNG"
    )
    assert outcome.exit_code == 0
    assert "Diagnosis" in outcome.output
    first, *rows = csv.reader(Path("o/out.csv").read_text().splitlines())
    assert ",".join(first) == header
    cells = {cell for row in rows for cell in row}
    assert {"'=1+1", "'@x", "-2"} <= cells
    assert not cells & {"=1+1", "@x"}
    assert Path("plot.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("task", INPUTS)
@pytest.mark.parametrize(
    "arguments",
    [
        ["absent.csv"],
        ["."],
        ["out.csv"],
        ["input.txt", "--truth", "absent.csv"],
        ["input.txt", "--columns", "1,9,2"],
        ["input.txt", "--plot", "plot.bmp"],
        ["input.txt", "--plot", "input.txt/plot.png"],
    ],
)
def test_a_failed_run_leaves_the_output_as_it_was(saved, tmp_path, task, arguments):
    saved(INPUTS[task][0])
    out = saved(INPUTS[task][0], "out.csv")
    with pytest.raises(InputError):
        invoke(task, *arguments, "--out", out)
    assert out.read_text() == INPUTS[task][0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["input.txt", "out.csv"]


def plan_entries(entries):
    plan = make_plan(Config.load({"data": entries}))
    return [stage.files(plan, name) for name in stage.entries(plan)]


def test_the_default_example_is_placed_on_the_runs_own_diagram(monkeypatch):
    place = Mock(wraps=graphs.place_graph)
    monkeypatch.setattr(graphs, "place_graph", place)
    diagram = Path("figures/sbm/recovery.csv")
    diagram.parent.mkdir(parents=True)
    diagram.write_text("n,k,p,q,method,trials,successes\n500,2,0.1,0.05,kmeans,17,3\n")
    folder = Path("results/data/karate")
    entry = Config.load().data["karate"]
    outputs = [folder / name for name in ("diagnosis.png", "result.csv", "summary.json")]
    job = Job({"diagram": [diagram]}, outputs)
    stage.run(job, "cluster", entry.path, "", entry.options(), None)
    summary = json.loads((folder / "summary.json").read_bytes())
    assert list(summary) == ["label", "task", "notes", "diagnosis", "scores"]
    assert list(place.call_args.args[0]["trials"]) == [17]
    assert summary["scores"]["nodes scored"] == 34
    assert len((folder / "result.csv").read_text().splitlines()) == 35
    assert (folder / "diagnosis.png").is_file()


def test_complete_takes_its_options_in_any_letter_case(saved):
    saved("row,col,value\na,x,1\na,y,2\nb,x,3\nb,b,99\n", "entries.csv")
    saved("row,col\nb,y\n", "pairs.csv")
    options = ["--rectangular", "--rank", "AUTO", "--ignore-diagonal", "--predict", "pairs.csv"]
    invoke("complete", "entries.csv", *options, "--out", "out.csv")
    assert Path("out.csv").read_text() == "row,col,value,observed\nb,y,6,False\n"


def test_complete_takes_several_gap_codes_and_an_encoding(saved):
    saved("row,col,value\né,é,1\né,b,2\nb,b,-999\n".encode("utf-16"), "coded.csv")
    options = ["--gap", "-999", "--gap", "99", "--encoding", "utf-16"]
    invoke("complete", "coded.csv", *options, "--out", "out.csv")
    assert "\nb,b,4,False\nb,é,2,True\n" in Path("out.csv").read_text("utf-8")


def test_crowd_writes_the_workers_with_formulas_as_text(saved):
    saved("item,worker,label\nq,ann,cat\nq,bob,cat\nq,=cy,dog\n", "votes.csv")
    invoke("crowd", "votes.csv", "--method", "Majority", "--workers", "who.csv", "--out", "out.csv")
    assert "'=cy,0,1,0\n" in Path("who.csv").read_text()


@pytest.mark.parametrize(
    "line",
    ["complete x --predict pairs.csv --out pairs.csv", "crowd x --workers out.csv --out out.csv"],
)
def test_an_output_may_not_be_an_input_or_another_output(line):
    with pytest.raises(InputError, match="already read or written"):
        invoke(*line.split())


@pytest.mark.parametrize(
    "line",
    ["cluster x --out", "complete x --out", "crowd x --out", "crowd x --out o.csv --workers"],
)
def test_a_workbook_is_refused_as_an_output_before_the_input_is_opened(saved, line):
    book = saved("mine", "book.xlsx")
    with pytest.raises(InputError, match=r"the result is CSV, not \.xlsx"):
        invoke(*line.split(), "book.xlsx")
    assert book.read_text() == "mine"


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"x": {"task": "crowd", "path": "absent"}}, "data.x.path: there is no file"),
        ({"x": {"task": "crowd", "path": "a", "k": 2}}, "unknown key 'k'"),
        ({"x": {"task": "sort", "path": "a"}}, "'cluster', 'complete', 'crowd'"),
        ({"../x": {"task": "crowd", "path": "a"}}, "must be letters"),
        ({"Karate": {"task": "crowd", "path": "a"}}, "letter case"),
    ],
)
def test_a_bad_entry_is_refused_before_anything_runs(entries, message):
    with pytest.raises(InputError, match=message):
        plan_entries(entries)
