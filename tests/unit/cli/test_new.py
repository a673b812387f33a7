"""`lowrank-audit new` takes a folder's name, or suggests one that it takes."""

import shlex

import pytest
from typer.testing import CliRunner

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli.main import app
from lowrank_audit.config.settings import Config
from lowrank_audit.paper.catalogue import BUILT_IN

RESERVED = [*Config.model_fields, *BUILT_IN, "load", "copy", "from_archive"]
MALFORMED = ["2024", "our paper", "v1.2", "数学"]


def new(*arguments):
    return CliRunner().invoke(app, ["new", *arguments], catch_exceptions=False).output


def suggestion_for(*arguments):
    with pytest.raises(InputError, match="; choose another name, such as ") as error:
        new(*arguments)
    (suggestion,) = shlex.split(str(error.value).partition("such as ")[2])
    return suggestion


@pytest.mark.parametrize("name", RESERVED + MALFORMED)
def test_a_name_that_is_refused_gets_a_suggestion_that_works(project, name):
    suggestion = suggestion_for(name)
    assert list(project.folder.iterdir()) == []
    new(suggestion)
    assert project.plan(papers=[suggestion]).wanted


def test_the_suggestion_is_beside_the_folder_asked_for_and_does_not_exist(project):
    assert suggestion_for("our paper/audit") == "our paper/my-audit"
    project.write("our paper/my-audit/notes.txt", "")
    assert suggestion_for("our paper/audit") == "our paper/my-audit-2"


@pytest.mark.parametrize("name", ["results", "figures"])
def test_the_name_of_an_output_folder_is_refused_only_where_the_run_would_write(project, name):
    assert suggestion_for(name, "--repository") == f"my-{name}"
    assert f"lowrank-audit run {name}-run" in new(name)
