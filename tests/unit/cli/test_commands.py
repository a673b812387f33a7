import json
import zipfile

import pytest
from running import BIN, run
from typer.testing import CliRunner

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli.main import app


def call(line):
    return (
        CliRunner()
        .invoke(app, line.split() if isinstance(line, str) else line, catch_exceptions=False)
        .output
    )


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_check_completion_gives_the_reference_values():
    found = strict_json(call("check completion --n 5000 --p 0.1 --json"))
    assert [found[name] for name in ("T1", "T1_log_free", "T1_fixed_start", "T2_prime", "T2")] == [
        248,
        12,
        44,
        100,
        143,
    ]
    assert {c["name"] for c in found["conditions"] if c["met"]} == {"noise", "start_lower"}
    assert "Phase II is empty" in call("check completion --n 5000 --p 0.1")


def test_check_completion_at_the_largest_n_and_from_a_large_start():
    found = strict_json(call("check completion --n 1e100 --p 1 --eta 0.05 --json"))
    assert all(condition["met"] for condition in found["conditions"])
    found = strict_json(call("check completion --n 500 --p 0.1 --beta0 1 --json"))
    assert found["T2_prime"] is None
    assert "never" in found["reasons"]["T2_prime"]


def test_check_sbm_gives_the_reference_size():
    found = strict_json(call("check sbm --n 1e100 --k 2 --p 0.5 --q 0.1 --json"))
    theorem = [c for c in found["conditions"] if c["statement"] == "theorem-1.1"]
    assert all(c["met"] for c in theorem)
    assert max(c["smallest_n"] for c in theorem) == pytest.approx(2.57743e21, rel=1e-5)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check completion --n 0 --p 0.1", "--n"),
        ("check completion --n nan --p 0.1", "--n"),
        ("check completion --n 1e101 --p 0.1", "--n"),
        ("check completion --n 100 --p 2", r"--p: must be in \(0, 1\]"),
        ("check completion --n 100 --p 1 --lambda -1", "--lambda"),
        ("check completion --n 100 --p 1 --mu 101", "at most n"),
        ("check sbm --n 100 --k 2 --p 0.1 --q 0.1", "q"),
        ("check sbm --n 100 --k 101 --p 0.2 --q 0.1", "k"),
        ("claims completion.lemma-4.2", "Did you mean"),
        ("claims --directory nowhere", "there is no nowhere"),
    ],
)
def test_a_mistake_is_named(line, message):
    with pytest.raises(InputError, match=message):
        call(line)


def test_a_mistake_ends_with_one_plain_message():
    done = run(
        [BIN / "lowrank-audit", "check", "completion", "--n", "9", "--p", "0"], succeeds=False
    )
    assert done.stdout == "lowrank-audit: bad setting:\n  --p: must be in (0, 1] (got 0.0)\n"


def test_claims_reads_the_published_ledger_where_there_is_no_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "sbm.lemma-3.1" in call("claims")
    told = call("claims completion.theorem-3.1")
    assert all(
        word in told for word in ("theorem-3.1.l2", "hypothesis", "exponent", "erratum", "repair")
    )
    assert call("claims lemma-c.2").startswith("completion.lemma-4.1\n")
    assert "lemma-g.10" not in call("claims completion.theorem-g.1")


@pytest.mark.parametrize("command", [["prune"], ["pack", "out.zip"]])
def test_the_cache_commands_need_a_run(command, tmp_path):
    with pytest.raises(InputError, match="no run has been made"):
        call([*command, str(tmp_path)])


def test_an_archive_brings_only_trials(tmp_path, monkeypatch):
    from lowrank_audit.cli.maintenance import archive
    from lowrank_audit.pipeline import paths

    monkeypatch.chdir(tmp_path)
    with zipfile.ZipFile("a.zip", "w") as packed:
        settings = {"plugins": ["x.py"], "data": {"mine": {"path": "private.csv"}}}
        settings |= {"papers": ["sbm", "./code"], "style": "private.mplstyle"}
        packed.writestr(
            "manifest.json",
            json.dumps({"format_version": 1, "config": settings, "code": {}, "explore": False}),
        )
        packed.writestr("x.py", "")
    archive.unpack(tmp_path / "a.zip")
    assert not (tmp_path / "x.py").exists()
    kept = {"plugins": [], "data": {}, "papers": ["sbm"]}
    assert json.loads(paths.ARCHIVE_CONFIG.read_text()) == kept
    (tmp_path / "cut.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:50])
    with pytest.raises(InputError, match="damaged"):
        archive.unpack(tmp_path / "cut.zip")
