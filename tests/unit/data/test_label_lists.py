"""Labels that are lists are read as sets, unless their order may be the answer."""

import pandas as pd
import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.data import cluster, crowd
from lowrank_audit.data.readers.votes import read_votes


@pytest.fixture
def votes_file(saved):
    """Save votes on one song, with a worker for each label."""

    def save(*labels):
        workers = [f"listener{i}" for i in range(len(labels))]
        table = pd.DataFrame({"item": "song", "worker": workers, "label": labels})
        return saved(table.to_csv(index=False), "votes.csv")

    return save


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("['folk', 'jazz']", "['jazz', 'folk']"),
        ('["folk","jazz"]', "['Jazz', 'folk']"),
        ("{'folk', 'jazz'}", "('jazz', 'folk')"),
        ("['folk' 'jazz']", "['jazz' 'folk']"),
        ('c("folk", "jazz")', "{jazz,folk}"),
        ('{"choices": ["folk", "jazz"]}', '{"choices":["jazz","folk"]}'),
        ("folk|jazz", "jazz|folk"),
        ("folk;jazz;", "jazz; folk"),
        ("folk (old, new), rock 'n' roll", "rock 'n' roll, folk (old, new)"),
        ("(a), (b)", "(b), (a)"),
        ("[3, 12]", "[12 3]"),
    ],
)
def test_lists_in_different_orders_are_one_class(votes_file, first, second):
    votes = read_votes(votes_file(first, second, second, "punk"))
    assert list(votes.classes[votes.label]) == [second, second, second, "punk"]
    assert any(note.startswith("Read lists as sets") for note in votes.notes)


def test_the_orders_of_a_set_outvote_another_label_together(votes_file):
    path = votes_file("folk;jazz", "folk;jazz", "jazz;folk", "jazz;folk", "punk", "punk", "punk")
    assert crowd.run(path).table()["label"].tolist() == ["folk;jazz"]


@pytest.mark.parametrize(
    "labels",
    [
        ["[0, 0, 1]", "[0, 1, 0]", "[1, 0, 0]"],
        ["[]", "['folk']", "['folk', 'jazz']", "['folk, jazz']"],
        ["[[1, 2], [3, 4]]", "[[1, 4], [3, 2]]", "[[2, 1], [3, 4]]", "[]"],
        ["[0, 1)", "[0, 1]", "(0, 1]"],
        ["folk>jazz", "jazz>folk"],
        ["folk rock", "rock folk", "punk"],
    ],
)
def test_different_answers_stay_apart(votes_file, labels):
    votes = read_votes(votes_file(*labels))
    assert list(votes.classes[votes.label]) == labels


@pytest.mark.parametrize(
    "labels",
    [
        ["[a, b, c]", "[c, a, b]", "[d, e, f]"],
        ["[0, 1]", "[1, 0]"],
        ["['B', 'O']", "['O', 'B']", "['O', 'O', 'B']"],
    ],
)
def test_lists_whose_order_may_be_the_answer_are_refused(votes_file, labels):
    with pytest.raises(InputError, match=r"votes\.csv: .* differ only in order.* sort each list"):
        read_votes(votes_file(*labels))


def test_numbers_with_a_decimal_comma_stay_apart_with_a_note(votes_file):
    votes = read_votes(votes_file("1,5", "5,1", "3"))
    assert len(votes.classes) == 3
    assert "'1,5' and '5,1' as two numbers" in " ".join(votes.notes)


@pytest.mark.parametrize(
    ("answer", "true_label", "error"),
    [
        ("['folk', 'jazz']", "jazz|folk", 0),
        ("['folk']", "Folk", 0),
        ("['folk', 'jazz']", "['punk']", 100),
    ],
)
def test_a_truth_is_compared_with_the_votes_as_a_set(votes_file, saved, answer, true_label, error):
    truth = saved(f'item,label\nsong,"{true_label}"\n', "truth.csv")
    result = crowd.run(votes_file(answer, answer, "punk"), truth=truth)
    assert result.scores["error (%)"] == error


def test_a_truth_that_may_be_another_ranking_is_refused(votes_file, saved):
    truth = saved("item,label\nsong,b|a\n", "truth.csv")
    with pytest.raises(InputError, match=r"truth\.csv: .* differ only in order"):
        crowd.run(votes_file("a|b", "a|b"), truth=truth)


def test_a_graphs_truth_is_read_as_sets(saved):
    triangles = saved("0 1\n0 2\n1 2\n3 4\n3 5\n4 5\n")
    truth = saved("node,label\n0,x|y\n0,y|x\n1,y|x\n2,x|y\n3,z\n4,z\n5,z\n", "truth.csv")
    scores = cluster.run(triangles, k=2, truth=truth).scores
    assert (scores["true classes"], scores["adjusted Rand index (ARI)"]) == (2, 1)
