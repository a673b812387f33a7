"""The `crowd` task, and the workers' skills behind its method `rank1`."""

import numpy as np
import pandas as pd
import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.completion.model import Observations
from lowrank_audit.data import crowd
from lowrank_audit.data.crowds.skills import estimate_skills, measure_agreements
from lowrank_audit.data.readers.votes import read_votes


def three_items(no="0", yes="1"):
    votes = [(no, no, yes), (yes, yes, yes), (no, no, no)]
    return "".join(f"i{i},w{w},{v}\n" for i, row in enumerate(votes) for w, v in enumerate(row))


def simulate(folder, rng, accuracy, items, share=1.0, **options):
    """`accuracy` has a row for each worker and a column for each true class."""
    workers, k = accuracy.shape
    true = rng.integers(k, size=items)
    item, worker = np.nonzero(rng.random((items, workers)) < share)
    is_wrong = rng.random(len(item)) > accuracy[worker, true[item]]
    wrong_label = (true[item] + rng.integers(1, k, size=len(item))) % k
    label = np.where(is_wrong, wrong_label, true[item])
    table = pd.DataFrame({"task": item, "worker": worker, "label": label})
    table.to_csv(folder / "votes.csv", index=False)
    pd.Series(true).to_csv(folder / "truth.csv", header=False)
    return crowd.run(folder / "votes.csv", truth=folder / "truth.csv", **options)


@pytest.mark.parametrize("seed", range(20))
def test_skills_keep_their_sign(seed):
    agreements = Observations.from_entries(3, [0, 0, 1], [1, 2, 2], [0.48, 0.40, 0.30])
    skills = estimate_skills(agreements, np.ones(6), np.random.default_rng(seed))
    assert skills.values == pytest.approx([0.8, 0.6, 0.5])


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("cat", "dog"), ("False", "True")])
def test_labels_may_be_numbers_or_words(saved, no, yes):
    assert crowd.run(saved(three_items(no, yes))).table()["label"].tolist() == [no, yes, no]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "content",
    ["z,a,0\nz,b,1\n", three_items() + "z,a,0\nz,b,1\n", three_items() + "z,w0,0\nz,w1,1\n"],
)
def test_a_split_is_a_flagged_tie(saved, content, seed):
    result = crowd.run(saved(content), seed=seed)
    assert result.table()["confidence"].iloc[-1] == 0.5
    assert any("tie on 1 item" in note and "'z'" in note for note in result.notes)


@pytest.mark.parametrize("content", ["a,w,x\n", "a,w,x\nb,w,y\n", "a,v,x\na,w,x\nb,v,x\n"])
def test_one_worker_or_one_class_still_gives_an_answer(saved, content):
    assert crowd.run(saved(content)).table()["label"][0] == "x"


def test_agreements_match_a_worked_example(saved):
    agreements, overlap = measure_agreements(
        read_votes(saved("1,a,x\n1,b,x\n2,a,y\n2,b,z\n2,c,y\n"))
    )
    assert agreements.upper[2].tolist() == [0.25, 1, -0.5]
    assert overlap.tolist() == [2, 1, 2, 1, 1, 1]


def test_spellings_repeats_and_empty_labels_are_handled_and_noted(saved):
    path = saved(
        "Answer;Annotator;Task\nYes;a;1\nyes;b;1\nyes;c;1\nno;a;2\nyes;a;2\n;a;3\nno;b;2\n"
    )
    votes = read_votes(path)
    assert list(votes.classes[votes.label]) == ["yes", "yes", "yes", "yes", "no"]
    result = crowd.run(path)
    assert result.table().iloc[2].isna().tolist() == [False, True, True]
    for phrase in ("other spellings", "1 repeated vote (1 with another label)", "no answer: '3'"):
        assert phrase in " ".join(result.notes)


@pytest.mark.parametrize("k", [2, 5])
def test_weights_beat_a_majority_where_skills_differ(tmp_path, k):
    accuracy = np.r_[[0.9] * 6, [1 / k] * 12, [0.2 / k] * 2][:, None].repeat(k, axis=1)
    result = simulate(tmp_path, np.random.default_rng(k), accuracy, 600, share=0.7)
    assert result.scores["error (%)"] < result.scores["error of a majority vote (%)"] / 2
    assert result.diagnosis.broken == []
    assert not any("Warning" in note for note in result.notes)


@pytest.mark.parametrize(
    ("weaker", "broken"),
    [
        (0.6, ["agreements that are not of rank 1"]),
        (0.3, ["two opposed camps", "agreements that are not of rank 1"]),
        # Each camp always gives its own label, but for errors, so opposite skills fit exactly.
        (0.05, ["two opposed camps"]),
    ],
)
def test_workers_with_a_bias_get_a_warning(tmp_path, weaker, broken):
    accuracy = np.array([[0.95, weaker], [weaker, 0.95]]).repeat(8, axis=0)
    result = simulate(tmp_path, np.random.default_rng(0), accuracy, 2000, method="rank1")
    assert any("fits these votes badly" in note for note in result.notes)
    assert result.diagnosis.broken == broken


def test_scores_match_a_worked_example(saved):
    votes = saved(three_items() + "z,a,0\nz,b,1\n")
    truth = saved("item,gold\ni0,1.0\ni1,1.0\ni2,0.0\nz,0.0\n", "truth")
    assert list(crowd.run(votes, truth=truth).scores.values()) == [25, 37.5, 4]


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ("a,0\nb,1\n", "no name in common"),
        ("i0,no\ni1,yes\n", "has the labels 'no', 'yes'"),
        ("i0,0\ni1,1\ni0,1\n", "line 3: 'i0' has a second"),
        ("0\n1\n", "2 labels where 3"),
        ("i0\ni1\ni2\n", "names but no labels"),
    ],
)
def test_a_truth_that_does_not_fit_is_refused(saved, truth, message):
    with pytest.raises(InputError, match=message):
        crowd.run(saved(three_items()), truth=saved(truth, "truth"))
