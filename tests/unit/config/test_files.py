"""A config file with a repeated key or the wrong encoding gets one plain message."""

import pytest
from running import ROOT

from lowrank_audit.base.errors import InputError
from lowrank_audit.config.file_check import check_config_file
from lowrank_audit.config.settings import Config, read

SHIPPED = [*ROOT.glob("config/*.yaml"), *ROOT.glob("tests/integration/released/stored/*/*.yaml")]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mine.yaml"


@pytest.mark.parametrize("reader", [check_config_file, Config.load])
@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("sbm:\n  a: 1\nseed: 2\nsbm:\n  b: 1\n", "sbm twice, on lines 1 and 4"),
        (
            "audit:\n  confidence: 1\n  'confidence': 2\n",
            "audit.confidence twice, on lines 2 and 3",
        ),
        ("own:\n- {a: 1, a: 2}\n", "own.a twice, on line 2"),
        ('{"seed": 1,\n "seed": 2}', "seed twice, on lines 1 and 2"),
    ],
)
def test_a_repeated_key_is_named_with_its_lines(file, reader, text, problem):
    file.write_text(text)
    with pytest.raises(InputError) as error:
        reader(file)
    assert str(error.value) == (
        f"the config {file} has the key {problem}, and only the last would count."
        " Merge the two into one, or remove one."
    )


@pytest.mark.parametrize("reader", [check_config_file, Config.load])
@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1)])
def test_another_encoding_is_refused_with_the_way_out(file, reader, encoding, line):
    file.write_text("seed: 1\nlabel: Gödel\n", encoding)
    with pytest.raises(InputError) as error:
        reader(file)
    assert str(error.value).startswith(f"the config {file} is not UTF-8, from line {line}.")
    assert str(error.value).endswith("save it again with the encoding UTF-8.")


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("", {}),
        ("\ufefflabel: Erdős\r\n", {"label": "Erdős"}),
        ("a: {n: 1}\nb: {n: 2}", {"a": {"n": 1}, "b": {"n": 2}}),
        ("a: &a {n: 1}\nb: {<<: *a, n: 2}", {"a": {"n": 1}, "b": {"n": 2}}),
        ("1: a\n'1': b", {1: "a", "1": "b"}),
    ],
    ids=["empty", "byte order mark", "two blocks", "merge", "number and text"],
)
def test_a_file_that_only_resembles_these_mistakes_is_read(file, text, content):
    file.write_text(text, "utf-8")
    assert read(file) == content


def test_a_block_that_contains_itself_is_checked_once(file):
    file.write_text("own: &own {again: *own}")
    check_config_file(file)


@pytest.mark.parametrize("text", [None, "seed: [1"], ids=["missing", "bad syntax"])
def test_other_mistakes_are_left_to_the_reader(file, text):
    if text is not None:
        file.write_text(text)
    check_config_file(file)
    with pytest.raises(InputError, match=r"cannot read the config .*mine\.yaml"):
        read(file)


def test_the_configs_of_every_release_pass():
    assert len(SHIPPED) >= 9
    for path in SHIPPED:
        check_config_file(path)
