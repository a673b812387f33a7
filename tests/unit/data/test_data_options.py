"""The options of `complete` and `crowd`, on the command line and under the config's `data` key."""

from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli import data

APP = typer.Typer()
for command in data.COMMANDS:
    APP.command()(command)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch, saved):
    monkeypatch.chdir(tmp_path)
    saved("row,col,value\na,x,1\na,y,2\nb,x,3\nb,b,99\n", "entries.csv")
    saved("row,col\nb,y\n", "pairs.csv")
    saved("item,worker,label\nq,ann,cat\nq,bob,cat\nq,=cy,dog\n", "votes.csv")


def invoke(line):
    return CliRunner().invoke(APP, line.split(), catch_exceptions=False)


def test_the_options_of_complete_mean_the_same_in_both(in_the_workflow):
    invoke(
        "complete entries.csv --rectangular --rank AUTO --ignore-diagonal --predict pairs.csv "
        "--out out.csv"
    )
    assert Path("out.csv").read_text() == "row,col,value,observed\nb,y,6,False\n"
    options = {"rectangular": True, "rank": "auto", "ignore_diagonal": True, "predict": "pairs.csv"}
    made = in_the_workflow(task="complete", path="entries.csv", **options)
    assert (made / "result.csv").read_text() == Path("out.csv").read_text()


def test_the_pairs_to_predict_are_an_input(saved, in_the_workflow):
    entry = {"task": "complete", "path": "entries.csv", "predict": "pairs.csv", "rectangular": True}
    entry["gap"] = "none"
    in_the_workflow(**entry)
    saved("row,col\na,y\n", "pairs.csv")
    assert "\na,y," in (in_the_workflow(**entry) / "result.csv").read_text()
    with pytest.raises(InputError, match="already read"):
        invoke("complete entries.csv --predict pairs.csv --out pairs.csv")


def test_the_options_of_crowd_mean_the_same_in_both(in_the_workflow):
    invoke("crowd votes.csv --method Majority --workers who.csv --out out.csv")
    assert "'=cy,0,1,0\n" in Path("who.csv").read_text()
    made = in_the_workflow(task="crowd", path="votes.csv", method="majority", workers=True)
    assert (made / "workers.csv").read_text() == Path("who.csv").read_text()
    with pytest.raises(InputError, match="already read or written"):
        invoke("crowd votes.csv --workers out.csv --out out.csv")


def test_a_gap_and_an_encoding_mean_the_same_in_both(saved, in_the_workflow):
    saved("row,col,value\né,é,1\né,b,2\nb,b,-999\n".encode("utf-16"), "coded.csv")
    invoke("complete coded.csv --gap -999 --gap 99 --encoding utf-16 --out out.csv")
    assert "\nb,b,4,False\nb,é,2,True\n" in Path("out.csv").read_text("utf-8")
    made = in_the_workflow(task="complete", path="coded.csv", gap=-999, encoding="utf-16")
    assert (made / "result.csv").read_bytes() == Path("out.csv").read_bytes()


@pytest.mark.parametrize(
    "line",
    ["cluster x --out", "complete x --out", "crowd x --out", "crowd x --out o.csv --workers"],
)
def test_a_workbook_is_refused_as_an_output_before_the_input_is_opened(saved, line):
    book = saved("mine", "book.xlsx")
    with pytest.raises(InputError, match=r"the result is CSV, not \.xlsx"):
        invoke(f"{line} book.xlsx")
    assert book.read_text() == "mine"
