"""The config, the keys and the batches, without Snakemake."""

import math
import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import ROOT, SMOKE

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli.maintenance import compare
from lowrank_audit.config.settings import Config
from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.cache import trials
from lowrank_audit.pipeline.plan import make_plan, wanted_by
from lowrank_audit.stages import simulate
from lowrank_audit.stages.aggregate import gather


def nested(key, value):
    head, _, rest = key.partition(".")
    return {head: nested(rest, value) if rest else value}


@pytest.mark.parametrize(
    ("key", "value", "allowed"),
    [
        ("completion.fig3c.p", [0.1, 0], "(0, 1]"),
        ("completion.fig3c.p", [0.1, "1e-1"], "must not repeat"),
        ("completion.fig3c.p", [], "at least 1"),
        ("completion.fig3c.beta0", [math.nan], "finite"),
        ("completion.fig3c.eta", "nan", "finite"),
        ("completion.fig3c.eta", "fast", "must be a number"),
        ("completion.fig3c.trials", 0, "greater than or equal to 1"),
        ("completion.fig3c.trials", 2.5, "integer"),
        ("completion.fig3c.trials", True, "must be a number"),
        ("completion.fig3c", {"trails": 5}, "unknown key 'trails'; allowed: trials,"),
        ("completion.phase_one", {"np": [10**6]}, "np must be at most the smallest n"),
        ("audit.confidence", 95, "less than 1"),
        ("seed", -1, "greater than or equal to 0"),
    ],
)
def test_a_bad_value_names_its_key_and_what_is_allowed(key, value, allowed):
    with pytest.raises(InputError) as raised:
        Config.load(nested(key, value))
    assert f"{key}: " in str(raised.value)
    assert allowed in str(raised.value)


def test_every_spelling_of_a_number_is_one_config(tmp_path):
    loaded = []
    for beta0, count in (("1e-9", "1e3"), ("1.0e-9", "1000"), ("[0.000000001]", "'1000'")):
        (tmp_path / "own.yaml").write_text(
            f"completion: {{fig3c: {{beta0: {beta0}, trials: {count}}}}}"
        )
        loaded.append(Config.load(tmp_path / "own.yaml").model_dump_json())
    assert len(set(loaded)) == 1


@pytest.mark.parametrize("name", ["config", "smoke", "full"])
def test_the_shipped_configs_plan_within_their_limits(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = make_plan(Config.load(ROOT / "config" / f"{name}.yaml"))
    plan.check(plan.folders)
    assert plan.lacking(plan.folders) == list(plan.wanted)


def changed_values(section, path=()):
    """Each number in a config, with a few nearby values, of which one may be allowed."""
    for key, value in section.items():
        if isinstance(value, dict):
            yield from changed_values(value, (*path, key))
            continue
        last = value[-1] if isinstance(value, list) and value else value
        if isinstance(last, int | float) and not isinstance(last, bool):
            near = (
                [last + 1, last - 1] if isinstance(last, int) else [last * 0.8 or 0.01, last * 1.03]
            )
            yield (
                ".".join((*path, key)),
                [[*value[:-1], x] if isinstance(value, list) else x for x in near],
            )


def test_every_setting_reaches_the_cells_or_the_trials():
    def asked(settings):
        return [(one.key, one.cells, one.trials) for one in wanted_by(settings)]

    base = Config.load(SMOKE)
    plain, before, checked = (
        base.model_dump(include={"seed", "completion", "sbm", "explore"}),
        asked(base),
        0,
    )
    for key, candidates in changed_values(plain):
        for value in candidates:
            try:
                other = Config.load(base.model_dump(), nested(key, value))
            except InputError:
                continue
            assert asked(other) != before, key
            checked += 1
            break
    assert checked > 100


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sets(st.integers(0, 5), min_size=1), st.integers(0, 3)), max_size=4))
def test_tables_do_not_depend_on_how_trials_were_split(pieces):
    small = {
        "n": 20,
        "p": 0.5,
        "beta0": [10.0**-k for k in range(6)],
        "trials": 4,
        "extra_steps": 0,
    }
    every = wanted_by(Config.load({"completion": {"fig3c": small}}))
    one = next(one for one in every if one.experiment.id == "completion/fig3c")

    def made(work):
        return simulate.simulate(one.experiment, one.seed, work, (4, 6, 4))

    work = [trials.Work([one.cells[i] for i in cells], start, 5) for cells, start in pieces]
    split = gather("", [*(made([item]) for item in work), made(one.work())], one.cells, 4)
    whole = gather("", [made(one.work())], one.cells, 4)
    pd.testing.assert_frame_equal(split, whole, check_exact=True)


def test_batches_cover_each_trial_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trials, "BATCH_SECONDS", 0.003)
    for one in wanted_by(Config.load(SMOKE)):
        work = [item for batch in trials.batches(one) for item in batch.work]
        covered = [
            (one.cells.index(cell), t)
            for item in work
            for cell in item.cells
            for t in range(item.start, item.stop)
        ]
        assert sorted(covered) == [(c, t) for c in range(len(one.cells)) for t in range(one.trials)]


def test_a_file_from_a_later_format_is_refused_not_removed(tmp_path):
    store.write(pd.DataFrame({"x": [1]}), tmp_path / "a.parquet", {"format_version": 2})
    with pytest.raises(InputError, match="upgrade") as raised:
        store.read(tmp_path / "a.parquet")
    assert not isinstance(raised.value, store.DamagedFileError)


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    store.write_csv(pd.DataFrame({"text": ["=1+1", "plain"], "x": [-1.5, 2]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "text,x\n'=1+1,-1.5\nplain,2\n"


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("0.25", "0.25000000001", None),
        ("0.25", "0.2501", "row 2 (a), estimate: 0.25 became 0.2501"),
        ("supported", "refuted", "verdict: supported became refuted"),
        ("a,supported,0.25\n", "", "2 rows became 1"),
    ],
)
def test_comparing_figures_reports_what_moved(tmp_path, old, new, reported):
    text = "id,verdict,estimate\na,supported,0.25\n"
    for name, content in (("committed", text), ("rebuilt", text.replace(old, new))):
        (tmp_path / name).mkdir()
        (tmp_path / name / "claims.csv").write_text(content)
    moved, _ = compare.folders(tmp_path / "committed", tmp_path / "rebuilt", explore=False)
    assert [reported in line for line in moved] == [True] if reported else not moved


def test_a_changed_verdict_comes_first_however_much_else_moved(tmp_path):
    for name, (value, last) in {"old": (1, "supported"), "new": (2, "refuted")}.items():
        rows = {"id": range(100), "verdict": ["supported"] * 99 + [last], "estimate": value}
        store.write_csv(pd.DataFrame(rows), tmp_path / name / "claims.csv")
    moved, _ = compare.folders(tmp_path / "old", tmp_path / "new", explore=False)
    assert moved[0].endswith("(99), verdict: supported became refuted")


def test_comparing_figures_notices_a_broken_kernel(tmp_path, monkeypatch):
    from lowrank_audit.completion.kernels import simd
    from lowrank_audit.in_process import compute_tables

    def write(name):
        (table,) = compute_tables(Config.load(SMOKE), ["completion/fig3c"]).values()
        store.write_csv(table, tmp_path / name / "fig3c.csv")
        return compare.folders(tmp_path / "committed", tmp_path / name, explore=False)[0]

    assert write("committed") == write("again") == []
    sound = simd.step_lanes
    monkeypatch.setattr(simd, "step_lanes", lambda *a: sound(*a[:4], a[4] * 1.001, *a[5:]))
    assert any("mean_error" in line for line in write("broken"))
    shutil.rmtree(tmp_path / "again")
    assert (
        "missing from" in compare.folders(tmp_path / "committed", tmp_path / "again", False)[0][0]
    )
