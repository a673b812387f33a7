"""What scikit-learn's users expect of both estimators, beyond its own checks."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import KernelPCA
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from lowrank_audit import SmallInitCompletion, VanillaSVD
from lowrank_audit.base.errors import InputError
from lowrank_audit.data import cluster

NAN = np.nan
FULL = np.outer([1.0, 2, 3, 4], [1, 2, 3, 4])
HIDDEN = np.abs(np.subtract.outer(range(4), range(4))) == 3
GAPS = np.where(HIDDEN, NAN, FULL)


def kernel_with_gaps(n=45):
    """The linear kernel of two clouds of points, the same with gaps, and each point's class."""
    rng = np.random.default_rng(0)
    classes = np.arange(n) % 2
    points = rng.standard_normal((n, 2)) + 6 * classes[:, None] - 3
    hidden = np.triu(rng.random((n, n)) < 0.3, 1)
    return points @ points.T, np.where(hidden | hidden.T, NAN, points @ points.T), classes


def test_a_pipeline_fits_transforms_and_cross_validates():
    kernel, gaps, classes = kernel_with_gaps()
    embed = make_pipeline(SmallInitCompletion(2, 0), KernelPCA(2, kernel="precomputed"))
    want = KernelPCA(2, kernel="precomputed").fit_transform(kernel)
    assert embed.fit(gaps).transform(gaps) == pytest.approx(want, abs=1e-5)
    classify = make_pipeline(SmallInitCompletion(2, 0), SVC(kernel="precomputed"))
    assert cross_val_score(classify, gaps, classes, cv=3).tolist() == [1, 1, 1]


def test_new_rows_are_completed_where_they_are_determined():
    kernel, gaps, _ = kernel_with_gaps()
    with pytest.raises(NotFittedError):
        SmallInitCompletion().transform(gaps)
    model = SmallInitCompletion(2, 0).fit(gaps[:30, :30])
    assert model.transform(gaps[30:, :30]) == pytest.approx(kernel[30:, :30], abs=1e-5)
    row_with_one_entry = np.r_[7.0, [NAN] * 29][None]
    np.testing.assert_array_equal(model.transform(row_with_one_entry), row_with_one_entry)


def test_a_new_row_says_nothing_of_a_part_that_it_does_not_touch():
    apart = np.where(np.kron(np.eye(2), np.ones((2, 2))), FULL, NAN)
    row = SmallInitCompletion(random_state=0).fit(apart).transform([[5, NAN, NAN, NAN]])
    np.testing.assert_allclose(row, [[5, 10, NAN, NAN]])


def test_the_fitted_triangle_transforms_to_the_whole_matrix():
    triangle = np.where(np.tri(4, k=-1), NAN, FULL)
    triangle[3, 3] = NAN
    model = SmallInitCompletion(random_state=0).fit(triangle)
    assert model.transform(triangle) == pytest.approx(FULL)
    assert model.transform(sparse.csc_array(np.nan_to_num(triangle))) == pytest.approx(FULL)


@pytest.mark.parametrize(
    "given",
    [
        np.ma.array(np.where(HIDDEN, 99, FULL).astype(int), mask=HIDDEN),
        list(np.ma.array(np.where(HIDDEN, 99, FULL), mask=HIDDEN)),
        pd.DataFrame(np.where(HIDDEN, pd.NA, FULL)),
        pd.DataFrame(np.where(HIDDEN, None, FULL)),
        pd.DataFrame(GAPS).astype("Int64"),
        np.where(HIDDEN, pd.NA, FULL),
        np.where(HIDDEN, pd.NA, FULL).tolist(),
    ],
)
def test_each_kind_of_gap_is_a_gap(given):
    assert SmallInitCompletion(random_state=0).fit_transform(given) == pytest.approx(FULL)


def test_a_masked_entry_is_no_edge_and_na_is_refused():
    triangles = nx.to_numpy_array(nx.Graph(["ab", "ac", "bc", "de", "df", "ef"]))
    masked = np.ma.array(np.where(triangles, 1, 50), mask=triangles == 0)
    model = VanillaSVD(2, random_state=0).fit(masked)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 1]
    assert model.eigenvalues_ == pytest.approx([2, 2])
    with pytest.raises(InputError, match="NaN"):
        model.fit(pd.DataFrame(np.where(triangles, 1, pd.NA)))


def test_columns_come_back_in_the_order_given():
    def named(values):
        return pd.DataFrame(values, index=list("abcd"), columns=list("abcd"))[list("cadb")]

    model = SmallInitCompletion(random_state=0)
    assert model.fit_transform(named(GAPS)) == pytest.approx(named(FULL).to_numpy())
    assert model.factors_.ravel() == pytest.approx([1, 2, 3, 4])
    model.set_output(transform="pandas")
    pd.testing.assert_frame_equal(model.fit_transform(named(GAPS)), named(FULL))
    pd.testing.assert_frame_equal(model.transform(named(GAPS)[:1]), named(FULL)[:1])
    with pytest.raises(InputError, match="same order"):
        model.transform(named(GAPS)[list("abcd")])


def completed(state):
    return SmallInitCompletion(random_state=state).fit(GAPS).factors_.tobytes()


def clustered(state):
    graph = nx.gnp_random_graph(60, 0.2, seed=0)
    return VanillaSVD(12, "kmeans", state).fit_predict(graph).tobytes()


@pytest.mark.parametrize("outcome", [completed, clustered])
def test_random_state_is_read_as_scikit_learn_reads_it(outcome):
    def after_global_seed(seed):
        np.random.seed(seed)  # noqa: NPY002
        return outcome(None)

    assert outcome(0) == outcome(np.int64(0)) == outcome(np.random.default_rng(0)) != outcome(1)
    assert after_global_seed(3) == after_global_seed(3) != after_global_seed(4)
    assert outcome(np.random.RandomState(3)) == after_global_seed(3)
    with pytest.raises(InputError, match="random_state"):
        outcome("seed")


@pytest.mark.parametrize("graph", [nx.karate_club_graph(), nx.les_miserables_graph()])
def test_the_clusterer_has_the_commands_default(tmp_path, graph):
    nx.write_graphml(graph, tmp_path / "g.graphml")
    clusters = cluster.run(tmp_path / "g.graphml", k=2).table()["cluster"]
    assert VanillaSVD(2, random_state=0).fit_predict(graph).tolist() == clusters.tolist()
    assert clusters.value_counts().min() > 10
