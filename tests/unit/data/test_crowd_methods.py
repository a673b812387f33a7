"""The three methods of `crowd`, and the choice among them."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli import data
from lowrank_audit.data import crowd, limits
from lowrank_audit.data.crowds import dawid_skene
from lowrank_audit.data.crowds.methods import METHODS, fit_method
from lowrank_audit.data.crowds.skills import estimate_skills, measure_agreements
from lowrank_audit.data.readers.votes import read_votes


def crowd_files(folder, accuracy, items, per_item, seed=0, shares=None, shared_item=False):
    """Votes and truth. `accuracy` has a row for each worker and a column for each true class."""
    rng = np.random.default_rng(seed)
    workers, k = accuracy.shape
    true = rng.choice(k, items, p=shares)
    worker = np.concatenate([rng.choice(workers, per_item, replace=False) for _ in range(items)])
    item = np.repeat(np.arange(items), per_item)
    if shared_item:
        worker = np.r_[np.arange(workers), worker[per_item:]]
        item = np.r_[np.zeros(workers, int), item[per_item:]]
    is_wrong = rng.random(len(item)) > accuracy[worker, true[item]]
    wrong_label = (true[item] + rng.integers(1, k, size=len(item))) % k
    label = np.where(is_wrong, wrong_label, true[item])
    votes, truth = folder / "votes.csv", folder / "truth.csv"
    pd.DataFrame({"item": item, "worker": worker, "label": label}).to_csv(votes, index=False)
    pd.DataFrame({"item": range(items), "label": true}).to_csv(truth, index=False)
    return votes, truth


def ballots(*rows):
    """Return a table of votes. Each row is an item, and has a label from each worker."""
    return "item,worker,label\n" + "".join(
        f"q{i},w{w},{vote}\n" for i, row in enumerate(rows) for w, vote in enumerate(row)
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_few_votes_do_not_overturn_the_majority(saved, seed):
    result = crowd.run(saved(ballots("ccd", "ddd", "dcc", "cdd", "ccc", "ddc")), seed=seed)
    assert "".join(result.table()["label"]) == "cdcdcd"
    assert any(note.startswith("Chose the method majority: ") for note in result.notes)


@pytest.mark.parametrize("seed", range(2))
def test_equal_workers_who_share_one_item_do_as_well_as_their_majority(tmp_path, seed):
    votes, truth = crowd_files(tmp_path, np.full((300, 2), 0.8), 1000, 3, seed, shared_item=True)
    scores = crowd.run(votes, truth=truth, seed=seed).scores
    assert scores["error (%)"] <= scores["error of a majority vote (%)"] + 1


def test_missing_the_shared_item_does_not_invert_a_worker(tmp_path):
    path, _ = crowd_files(tmp_path, np.full((300, 2), 0.8), 1000, 3, shared_item=True)
    first = pd.read_csv(path).query("item == 0")
    missed = first["worker"][first["label"] != first["label"].mode()[0]].astype(str)
    accuracy = crowd.run(path, method="rank1").workers.set_index("worker")["accuracy"]
    assert len(missed) > 40
    assert (accuracy[missed] < 0.5).mean() < 0.15


def test_nine_thousand_workers_on_one_item_need_little_memory(saved):
    path = saved(ballots(["cat"] * 7000 + ["dog"] * 2000))
    crowd.run(saved(ballots("aab"), "warm.csv"))  # compiling is not counted
    tracemalloc.start()
    try:
        result = crowd.run(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.table()["label"].tolist() == ["cat"]
    assert peak < 100e6


@pytest.mark.parametrize(
    ("accuracy", "shares", "method"),
    [
        (np.linspace(0.3, 0.95, 40)[:, None].repeat(4, axis=1), None, "rank1"),
        (np.array([[0.95, 0.55], [0.55, 0.95]]).repeat(10, axis=0), None, "dawid-skene"),
        (np.full((20, 2), 0.75), [0.9, 0.1], "dawid-skene"),
    ],
)
def test_auto_finds_the_model_that_made_the_votes(tmp_path, accuracy, shares, method):
    votes, truth = crowd_files(tmp_path, accuracy, 600, 5, shares=shares)
    result = crowd.run(votes, truth=truth)
    assert result.method == method
    assert result.scores["error (%)"] <= result.scores["error of a majority vote (%)"] + 1
    assert result.table().equals(crowd.run(votes, method=method).table())


@pytest.mark.slow
def test_auto_mostly_takes_the_majority_of_equal_workers(tmp_path):
    """Dawid–Skene is chosen for about one such crowd in 8, and so for most of 15 very seldom."""
    methods = []
    excess_errors = []
    for seed in range(15):
        votes, truth = crowd_files(tmp_path, np.full((20, 3), 0.7), 600, 5, seed)
        result = crowd.run(votes, truth=truth)
        assert result.table().equals(crowd.run(votes, method=result.method).table())
        methods.append(result.method)
        scores = result.scores
        excess_errors.append(scores["error (%)"] - scores["error of a majority vote (%)"])
    assert methods.count("majority") > len(methods) / 2
    assert np.mean(excess_errors) <= 1


def test_the_score_of_one_skill_is_a_likelihood_less_one_parameter(saved):
    """Over all the votes that could be cast on an item, the likelihoods must sum to 1."""
    all_votes = read_votes(
        saved(ballots(*(x + y + z for x in "abc" for y in "abc" for z in "abc")))
    )
    skills = replace(
        estimate_skills(*measure_agreements(all_votes), np.random.default_rng(0)), common=0.6
    )
    assert np.exp(fit_method("majority", all_votes, skills).score + 1 / 27).sum() == pytest.approx(
        1
    )


def test_dawid_skene_stops_at_a_fixed_point_of_the_plain_update(tmp_path, monkeypatch):
    monkeypatch.setattr(dawid_skene, "PRIORS", (dawid_skene.Prior(2, pooled=True),))
    monkeypatch.setattr(dawid_skene, "TOLERANCE", 1e-12)
    accuracy = np.random.default_rng(0).uniform(0.6, 0.95, (6, 3))
    votes = read_votes(crowd_files(tmp_path, accuracy, 80, 5)[0])
    one_hot = np.zeros((80, 6, 3))
    one_hot[votes.item, votes.worker, votes.label] = 1
    model, _ = dawid_skene.fit_confusions(votes, [one_hot.sum(axis=1)])
    posterior = model.class_sizes * np.prod(model.matrices ** one_hot[..., None], axis=(1, 2))
    posterior /= posterior.sum(axis=1, keepdims=True)
    counts = np.einsum("iws,it->wst", one_hot, posterior)
    pooled = counts.sum(axis=0) + np.eye(3) + 1 / 3
    assert model.counts == pytest.approx(counts + 2 * pooled / pooled.sum(axis=0))
    assert model.class_sizes == pytest.approx(posterior.sum(axis=0) + 1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [["a"], ["aa", "aa"], ["a", "b"], ["ab"]])
def test_every_method_takes_the_smallest_crowds(saved, method, rows):
    table = crowd.run(saved(ballots(*rows) + "silent,w0,\n"), method=method).table()
    assert table["label"].tolist()[:-1] == [row[0] for row in rows]
    assert table["confidence"][:-1].between(0.5, 1).all()
    assert table.iloc[-1].isna().tolist() == [False, True, True]


@pytest.mark.parametrize("method", METHODS)
def test_the_command_writes_each_workers_accuracy(tmp_path, method):
    accuracy = np.linspace(0.6, 0.95, 12)
    votes, _ = crowd_files(tmp_path, accuracy[:, None].repeat(3, axis=1), 1000, 9)
    app = typer.Typer()
    app.command()(data.crowd)
    outputs = ["--out", str(tmp_path / "out.csv"), "--workers", str(tmp_path / "workers.csv")]
    CliRunner().invoke(app, [str(votes), "--method", method, *outputs], catch_exceptions=False)
    workers = pd.read_csv(tmp_path / "workers.csv").sort_values("worker")
    assert workers["accuracy"].to_numpy() == pytest.approx(accuracy, abs=0.05)
    assert workers["votes"].sum() == 9000


def test_dawid_skene_is_left_out_or_refused_past_its_limit(saved, monkeypatch):
    monkeypatch.setattr(limits, "CONFUSION_CELLS", 10)
    path = saved(ballots("ccd", "ddd", "dcc", "cdd", "ccc", "ddc"))
    assert "too many parameters" in " ".join(crowd.run(path).notes)
    with pytest.raises(InputError, match="past the limit of 10"):
        crowd.run(path, method="dawid-skene")


def test_an_unknown_method_is_named(saved):
    with pytest.raises(InputError, match="auto, majority, rank1, dawid-skene, not 'mace'"):
        crowd.run(saved(ballots("ab")), method="mace")


def test_workers_who_always_give_one_label_are_not_taken_for_experts(tmp_path):
    path, truth = crowd_files(tmp_path, np.full((45, 3), 0.72), 600, 5)
    votes = pd.read_csv(path)
    votes.assign(label=votes["label"].where(votes["worker"] % 3 > 0, 0)).to_csv(path, index=False)
    scores = crowd.run(path, truth=truth).scores
    assert scores["error (%)"] < 0.75 * scores["error of a majority vote (%)"]
