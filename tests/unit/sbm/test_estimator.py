"""The scikit-learn estimator `VanillaSVD`: its inputs, its edge cases and its error messages."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from lowrank_audit import VanillaSVD
from lowrank_audit.base.errors import InputError

TWO_TRIANGLES = [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)]
BRIDGED = nx.Graph([*TWO_TRIANGLES, (2, 3)])
HALVES = [0, 0, 0, 1, 1, 1]


@parametrize_with_checks(
    [VanillaSVD(n_clusters=2)],
    expected_failed_checks=lambda _: {"check_clustering": "it passes features, not a graph"},
)
def test_it_follows_scikit_learns_conventions(estimator, check):
    check(estimator)


def with_int64_indices(graph):
    adjacency = nx.to_scipy_sparse_array(graph)
    adjacency.indices = adjacency.indices.astype(np.int64)
    adjacency.indptr = adjacency.indptr.astype(np.int64)
    return adjacency


@pytest.mark.parametrize("method", ["mst", "kmeans", "normalized"])
@pytest.mark.parametrize(
    "convert",
    [
        nx.MultiGraph,
        nx.to_numpy_array,
        with_int64_indices,
        lambda graph: nx.to_numpy_array(graph).astype(bool).tolist(),
        lambda graph: sparse.coo_matrix(nx.to_numpy_array(graph, dtype=np.float32)),
        lambda graph: nx.to_pandas_adjacency(graph).iloc[:, [3, 0, 5, 1, 2, 4]],
    ],
)
def test_two_bridged_triangles_are_separated_in_every_input_format(convert, method):
    model = VanillaSVD(2, method, 0).fit(convert(BRIDGED))
    assert model.labels_.tolist() == HALVES
    assert model.eigenvalues_[1] == pytest.approx(3**0.5)


def test_identical_components_are_separated_and_counted_reproducibly():
    graph = nx.disjoint_union_all([nx.complete_graph(3)] * 3)
    first, second = (VanillaSVD(3, random_state=1).fit(graph) for _ in range(2))
    assert first.labels_.tolist() == [*HALVES, 2, 2, 2]
    np.testing.assert_array_equal(first.embedding_, second.embedding_)
    assert VanillaSVD().fit(graph).n_clusters_ == 3


def test_k_may_equal_n_but_not_exceed_it():
    assert VanillaSVD(3).fit_predict(nx.path_graph(3)).tolist() == [0, 1, 2]
    with pytest.raises(InputError, match=r"k = 4 .* n = 3"):
        VanillaSVD(4).fit(nx.path_graph(3))


@pytest.mark.parametrize("graph", [nx.empty_graph(4), np.zeros((4, 4)), sparse.eye_array(4)])
def test_a_graph_with_no_edges_is_refused(graph):
    with pytest.raises(InputError, match="no edges"):
        VanillaSVD(2).fit(graph)


@pytest.mark.parametrize("method", ["mst", "kmeans", "normalized"])
def test_an_isolated_vertex_is_reported(method):
    graph = nx.Graph(TWO_TRIANGLES)
    graph.add_node("alone")
    model = VanillaSVD(2, method, 0).fit(graph)
    assert model.labels_.tolist() == [*HALVES, -1]
    assert model.nodes_[model.isolated_].tolist() == ["alone"]
    assert np.isfinite(model.embedding_).all()


def test_stored_zeros_are_no_edges_and_the_input_is_untouched():
    adjacency = nx.to_scipy_sparse_array(nx.Graph([*TWO_TRIANGLES, (5, 6, {"weight": 0.0})]))
    assert VanillaSVD(2).fit(adjacency).isolated_.tolist() == [6]
    assert adjacency.nnz == 14


@pytest.mark.parametrize(
    ("model", "graph", "message"),
    [
        (VanillaSVD(2), nx.DiGraph(TWO_TRIANGLES), "not symmetric"),
        (VanillaSVD(2), pd.DataFrame(TWO_TRIANGLES), "square"),
        (VanillaSVD(2), [[0, np.nan], [np.nan, 0]], "NaN"),
        (VanillaSVD(2), nx.Graph([(0, 1, {"weight": "heavy"})]), "number"),
        (VanillaSVD(2.5), BRIDGED, "whole number"),
        (VanillaSVD(2, "ward"), BRIDGED, "one of mst"),
        (VanillaSVD(2, "threshold"), BRIDGED, "delta"),
        (VanillaSVD(2, random_state=-1), BRIDGED, "random_state"),
    ],
)
def test_mistakes_are_named(model, graph, message):
    with pytest.raises(InputError, match=message):
        model.fit(graph)


def test_any_one_entry_off_its_mirror_is_refused():
    symmetric = nx.to_numpy_array(BRIDGED)
    for u, v in np.argwhere(~np.eye(6, dtype=bool)):
        matrix = symmetric.copy()
        matrix[u, v] += 1
        with pytest.raises(InputError, match="not symmetric"):
            VanillaSVD(2).fit(sparse.csr_array(matrix))


def test_a_directed_cycle_is_refused_though_its_rows_and_columns_sum_alike():
    with pytest.raises(InputError, match="not symmetric"):
        VanillaSVD(2).fit(np.roll(np.eye(6), 1, axis=1))
