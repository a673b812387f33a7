"""The kinds of unevenness that the diagnosis names, and what it quotes from their study."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from lowrank_audit.data import KARATE_CLUB, cluster
from lowrank_audit.data.diagnosis import uneven_study
from lowrank_audit.data.diagnosis.graphs import diagnose_graph
from lowrank_audit.explore.experiments.uneven import METHODS, accuracy, uneven_graph
from lowrank_audit.explore.strength import probability_at
from lowrank_audit.sbm.algorithm import cluster_points, embed

N, K = 1200, 3
P = probability_at(2, N, K, 0.1)


def graph(kind, level, seed=0):
    return uneven_graph(N, K, P, P / 10, kind, level, np.random.default_rng(seed))


def diagnose(adjacency, labels):
    return diagnose_graph(adjacency, labels, "mst", None, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("kind", "level", "name"),
    [
        ("sizes", 2, "unequal clusters"),
        ("densities", 2, "unequal densities"),
        ("degrees", 1.4, "uneven degrees"),
    ],
)
def test_the_accuracy_quoted_is_what_the_methods_reach_on_such_a_graph(kind, level, name):
    adjacency, labels = graph(kind, level)
    (line,) = [x for x in diagnose(adjacency, labels).lines if f"the model, {name}:" in x]
    quoted = {method: int(share) / 100 for share, method in re.findall(r"(\d+)% for (\w+)", line)}
    points = embed(adjacency, K, 0).points
    reached = {m: accuracy(cluster_points(points, K, m, 0), labels) for m in METHODS}
    assert quoted == pytest.approx(reached, abs=0.15)


@pytest.mark.parametrize("seed", range(5))
def test_an_even_graph_gets_no_quotation(seed):
    diagnosis = diagnose(*graph("sizes", 1, seed))
    assert diagnosis.broken == []
    assert "simulated graphs" not in " ".join(diagnosis.lines)


def test_the_command_quotes_the_study():
    lines = cluster.run(Path(KARATE_CLUB), k=2).diagnosis.lines
    assert any("uneven degrees" in line and "% for normalized" in line for line in lines)


def test_a_hub_cut_off_is_no_cluster_and_is_quoted_at_the_weakest_signal():
    adjacency, _ = graph("degrees", 1)
    degrees = np.diff(adjacency.indptr)
    diagnosis = diagnose(adjacency, (np.arange(N) == degrees.argmax()).astype(int))
    assert "no clusters" in diagnosis.broken
    assert f"signal {uneven_study.shipped_rates().signal.min():g} times" in " ".join(
        diagnosis.lines
    )


def test_a_copy_without_the_study_still_names_the_unevenness(monkeypatch, tmp_path):
    monkeypatch.setattr(uneven_study, "SHIPPED_STUDY", tmp_path / "absent.csv")
    diagnosis = diagnose(*graph("densities", 3))
    assert "unequal densities" in diagnosis.broken
    assert "simulated graphs" not in " ".join(diagnosis.lines)


def test_clusters_of_one_node_have_no_density():
    pair = sparse.csr_array(np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 0]]))
    assert diagnose(pair, np.array([0, 1, -1])).broken == ["no clusters"]
