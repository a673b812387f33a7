"""The `cluster` task, from a file to clusters, notes, scores and a diagnosis."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lowrank_audit import sample_sbm
from lowrank_audit.base.errors import InputError
from lowrank_audit.data import KARATE_CLUB, cluster
from lowrank_audit.data.diagnosis.placement import place_matrix

TRIANGLES = "0 1\n0 2\n1 2\n3 4\n3 5\n4 5\n"


def clusters(path, **options):
    return cluster.run(path, **options).table()["cluster"].tolist()


def save_edges(folder, adjacency):
    np.savetxt(folder / "edges", np.transpose(sparse.triu(adjacency, 1).nonzero()), fmt="%d")
    return folder / "edges"


@pytest.mark.parametrize("method", cluster.METHODS)
def test_each_method_splits_small_graphs(saved, method):
    assert clusters(saved(TRIANGLES + "2 3\n"), k=2, method=method) == [0, 0, 0, 1, 1, 1]
    three = saved(TRIANGLES + "6 7\n6 8\n7 8\n")
    assert clusters(three, k=3, method=method) == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert clusters(saved("0 1\n1 2\n"), k=3, method=method) == [0, 1, 2]
    with pytest.raises(InputError, match=r"k = 4 .* n = 3"):
        clusters(saved("0 1\n1 2\n"), k=4, method=method)


def test_an_isolated_node_is_reported_and_uses_no_cluster(saved):
    result = cluster.run(saved(TRIANGLES + "9 9\n"), k=2)
    assert result.table()["cluster"].tolist() == [0, 0, 0, 1, 1, 1, -1]
    assert any("1 isolated node" in note and "'9'" in note for note in result.notes)
    assert "nan" not in result.text().lower().split()


def test_the_largest_component_is_clustered_alone(saved):
    table = cluster.run(saved(TRIANGLES + "5 6\n"), k=1, largest_component=True).table()
    assert table["node"].tolist() == ["3", "4", "5", "6"]


def test_weights_decide_where_every_pair_is_an_edge(saved):
    pairs = [(i, j) for i in range(8) for j in range(i)]
    path = saved("".join(f"{i},{j},{9 if i % 2 == j % 2 else 1}\n" for i, j in pairs))
    assert clusters(path, k=2) == [0, 1] * 4


@pytest.mark.parametrize(
    "truth",
    [
        "Community;Node\nb;5\nb;4\nb;3\na;2\na;1\na;0\n",
        "1 a\n2 a\n3 a\n4 b\n5 b\n6 b\n",
        "*Vertices 6\n1\n1\n1\n2\n2\n2\n",
    ],
)
def test_a_truth_is_matched_by_name_by_numbers_from_one_or_in_order(saved, truth):
    scores = cluster.run(saved(TRIANGLES), k=2, truth=saved(truth, "truth")).scores
    assert list(scores.values()) == [1, 1, 2, 6]


def test_a_graph_from_the_model_is_recovered_and_breaks_nothing(tmp_path):
    adjacency, labels = sample_sbm(600, 3, 0.3, 0.05, 0)
    np.savetxt(tmp_path / "truth", labels, fmt="%d")
    result = cluster.run(save_edges(tmp_path, adjacency), truth=tmp_path / "truth")
    assert result.scores["adjusted Rand index (ARI)"] == 1
    fitted = result.diagnosis.fitted
    assert [fitted[x] for x in "kpqμσ"] == pytest.approx([3, 0.3, 0.05, 50, 0.21**0.5], rel=0.04)
    assert result.diagnosis.broken == []
    assert "fail 1 of its 2 conditions" in result.diagnosis.verdict


def test_unequal_clusters_are_named(tmp_path):
    side = np.arange(300) < 60
    drawn = np.random.default_rng(0).random((300, 300)) < np.where(side[:, None] == side, 0.6, 0.05)
    assert cluster.run(save_edges(tmp_path, drawn), k=2).diagnosis.broken == ["unequal clusters"]


def test_uneven_degrees_are_named_and_defeat_the_papers_method():
    ours = cluster.run(Path(KARATE_CLUB), k=2, truth="club", unweighted=True)
    papers = cluster.run(Path(KARATE_CLUB), k=2, truth="club", unweighted=True, method="mst")
    assert ours.diagnosis.broken == ["uneven degrees"]
    assert any("normalized" in note and "--method mst" in note for note in ours.notes)
    ari = "adjusted Rand index (ARI)"
    assert papers.scores[ari] < 0.1 < 0.8 < ours.scores[ari]


@pytest.mark.parametrize(("n", "warned"), [(300, False), (500, True)])
def test_a_long_ring_gets_a_warning_first_and_then_progress(saved, monkeypatch, caplog, n, warned):
    fit = cluster.VanillaSVD.fit_predict

    def fit_once_reported(*arguments):
        assert ("250 edges apart" in caplog.text) == warned
        for _ in range(1000):
            if "Still finding the eigenvectors" not in caplog.text:
                time.sleep(0.01)
        return fit(*arguments)

    monkeypatch.setattr(cluster, "PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr(cluster.VanillaSVD, "fit_predict", fit_once_reported)
    result = cluster.run(saved("".join(f"{i} {(i + 1) % n}\n" for i in range(n))), k=4)
    assert "Still finding the eigenvectors" in caplog.text
    assert any("chain or ring" in note for note in result.notes) == warned


def test_placement_of_a_matrix_uses_the_nearest_random_start():
    diagram = pd.DataFrame(
        [
            (500, 0.1, 1e-6, "spectral", 10, 10),
            (500, 0.1, 1, "random", 10, 2),
            (500, 0.1, 1e-5, "random", 10, 7),
        ],
        columns=["n", "p", "beta0", "start", "trials", "successes"],
    )
    assert "in 7 of 10" in place_matrix(diagram, 500, 0.1, 1e-6, 1).text
    assert "above the measured range" in place_matrix(diagram, 500, 0.9, 1e-6, 1).text
