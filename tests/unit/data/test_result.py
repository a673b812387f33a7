"""Writing a task's result as CSV."""

import bz2
import gzip
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.data.readers.truth import read_truth
from lowrank_audit.data.result import CODECS, write_table

TABLE = pd.DataFrame({"node": ["a", "é"], "cluster": [0, 1]})
CSV = "node,cluster\na,0\né,1\n".encode()


@pytest.mark.parametrize("suffix", CODECS)
def test_a_compressed_result_is_read_back(tmp_path, suffix):
    path = tmp_path / f"o.csv{suffix}"
    write_table([TABLE[:1], TABLE[1:]], path)
    assert list(read_truth(path, [pd.Index(["é", "a"])])[0]) == ["1", "0"]
    if module := {".gz": gzip, ".bz2": bz2}.get(suffix):
        assert module.decompress(path.read_bytes()) == CSV


@pytest.mark.parametrize("name", ["o.xlsx", "o.ZIP", "o.7z", "o.parquet", "o.json.gz", "o.tsv"])
def test_a_name_that_promises_another_format_is_refused(saved, name):
    path = saved("mine", name)
    with pytest.raises(InputError, match="the result is CSV"):
        write_table([TABLE], path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize("name", ["o", "o.CSV", "o.txt", "o.2024", "tmp.tEXJiw2v2T"])
def test_a_name_that_promises_no_other_format_gets_csv(tmp_path, name):
    write_table([TABLE], tmp_path / name)
    assert (tmp_path / name).read_bytes() == CSV


def test_standard_output_is_added_to(saved):
    log = saved("earlier\n", "log.txt")
    program = (
        "import pandas, pathlib; from lowrank_audit.data.result import write_table;"
        "write_table([pandas.DataFrame({'a': [1]})], pathlib.Path('/dev/stdout')); print('later')"
    )
    with log.open("a") as file:
        subprocess.run([sys.executable, "-c", program], stdout=file, check=True)
    assert log.read_text() == "earlier\na\n1\nlater\n"


def test_a_pipe_is_written_to(tmp_path):
    read_end, write_end = os.pipe()
    write_table([TABLE], Path(f"/dev/fd/{write_end}"))
    os.close(write_end)
    with os.fdopen(read_end, "rb") as file:
        assert file.read() == CSV


def test_a_link_is_followed_and_kept(saved, tmp_path):
    target = saved("old")
    link = tmp_path / "link.csv"
    link.symlink_to(target)
    write_table([TABLE], link)
    assert link.is_symlink()
    assert target.read_bytes() == CSV
