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
for command in (data.cluster, data.complete, data.crowd):
    APP.command()(command)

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
    done = invoke(
        task, saved(content, r"$\bad$ 図.csv"), "--out", "o/out.csv", "--plot", "plot.PNG"
    )
    assert done.exit_code == 0
    assert "Diagnosis" in done.output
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


def planned(entries):
    plan = make_plan(Config.load({"data": entries}))
    return [stage.files(plan, name) for name in stage.entries(plan)]


def test_the_default_example_is_placed_on_the_runs_own_diagram(monkeypatch):
    place = Mock(wraps=graphs.place_graph)
    monkeypatch.setattr(graphs, "place_graph", place)
    diagram = Path("figures/sbm/recovery.csv")
    diagram.parent.mkdir(parents=True)
    diagram.write_text("n,k,p,q,method,trials,successes\n500,2,0.1,0.05,kmeans,17,3\n")
    folder, entry = Path("results/data/karate"), Config.load().data["karate"]
    outputs = [folder / name for name in ("diagnosis.png", "result.csv", "summary.json")]
    job = Job({"diagram": [diagram]}, outputs)
    stage.run(job, "cluster", entry.path, "", entry.options(), None)
    summary = json.loads((folder / "summary.json").read_bytes())
    assert list(summary) == ["label", "task", "notes", "diagnosis", "scores"]
    assert list(place.call_args.args[0]["trials"]) == [17]
    assert summary["scores"]["nodes scored"] == 34
    assert len((folder / "result.csv").read_text().splitlines()) == 35
    assert (folder / "diagnosis.png").is_file()


@pytest.mark.parametrize("task", INPUTS)
def test_the_workflow_writes_what_the_command_writes(saved, task, in_the_workflow):
    saved(INPUTS[task][0])
    in_the_workflow(task=task, path="input.txt")
    invoke(task, "input.txt", "--out", "out.csv", "--seed", Config.load().seed)
    assert Path("results/data/mine/result.csv").read_bytes() == Path("out.csv").read_bytes()


def test_a_new_graph_truth_or_option_makes_it_run_again(saved, in_the_workflow):
    def made_at(graph="a,b\nb,c\n", truth="a,1\nb,2\n", **options):
        saved(graph, "g"), saved(truth, "t")
        made = in_the_workflow(task="cluster", path="g", truth="t", **options)
        return (made / "result.csv").stat().st_mtime_ns

    other = {"graph": "a,b\na,c\n", "truth": "a,2\nb,2\n", "k": 2}
    times = [made_at(**dict(list(other.items())[:count])) for count in (0, 0, 1, 2, 3)]
    assert times[0] == times[1] < times[2] < times[3] < times[4]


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
        planned(entries)
