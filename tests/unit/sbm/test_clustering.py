"""The spanning tree, the threshold, the extreme distances and k-means, against all pairs."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lowrank_audit.sbm.algorithm import cluster_points, extreme_distances, is_clear_cut
from lowrank_audit.sbm.kernels import linkage
from lowrank_audit.sbm.kernels.kmeans import kmeans
from lowrank_audit.sbm.partitions import same_partition


def random_clusters(seed, grid=False):
    """Clusters that range from merged to far apart, with or without outliers."""
    rng = np.random.default_rng(seed)
    n = rng.integers(8, 120)
    d = rng.integers(1, 10)
    k = rng.integers(1, 7)
    labels = rng.integers(k, size=n)
    noise = rng.standard_t(rng.choice([2, 50]), (n, d))
    points = rng.choice([0, 2, 5, 30]) * rng.standard_normal((k, d))[labels] + noise
    if grid:  # Whole coordinates give equal distances and repeated points.
        points = points.round()
    return points, labels, k


def kruskal(points):
    """The tree's edge lengths, lightest first, and the partition before and after each edge."""
    distances = cdist(points, points)
    lengths = []
    partitions = [np.arange(len(points))]
    for _ in range(len(points) - 1):
        parts = partitions[-1]
        open_pairs = np.where(parts[:, None] != parts, distances, np.inf)
        u, v = np.unravel_index(open_pairs.argmin(), distances.shape)
        lengths.append(distances[u, v])
        partitions.append(np.where(parts == parts[u], parts[v], parts))
    return np.array(lengths), partitions


@pytest.fixture(params=["all pairs", "contracted"])
def route(request, monkeypatch):
    """Run a test twice: as usual, and with the contraction that is meant for large inputs."""
    if request.param == "contracted":
        monkeypatch.setattr(linkage, "_MIN_POINTS_TO_CONTRACT", 0)
        monkeypatch.setattr(linkage, "_MIN_POINTS_PER_PIECE", 1)
        monkeypatch.setattr(linkage, "_MAX_SHARE_OF_PAIRS", 1.0)


@pytest.mark.usefixtures("route")
def test_cuts_match_brute_force():
    for seed in range(120):
        points, _, k = random_clusters(seed)
        lengths, partitions = kruskal(points)
        assert same_partition(cluster_points(points, k, "mst"), partitions[-k]), seed
        for radius in np.quantile(lengths, [0.3, 0.9, 1]) * (1 - 1e-9):
            clusters = cluster_points(points, k, "threshold", delta=2 * radius)
            assert same_partition(clusters, partitions[(lengths < radius).sum()]), seed


@pytest.mark.usefixtures("route")
def test_ties_and_repeated_points_give_the_cut_of_some_minimum_tree():
    for seed in range(60):
        points, _, k = random_clusters(seed, grid=True)
        lengths, partitions = kruskal(points)
        clusters = cluster_points(points, k, "mst")
        assert clusters.max() == k - 1
        inside = sum(kruskal(points[clusters == part])[0].sum() for part in range(k))
        assert inside == pytest.approx(lengths[: len(points) - k].sum()), seed
        joined = cluster_points(points, k, "threshold", delta=4.0)
        assert same_partition(joined, partitions[(lengths < 2).sum()]), seed


@pytest.mark.parametrize("spread", [0, 2, 20])
def test_a_large_input_is_contracted_and_cut_as_by_all_pairs(spread, monkeypatch):
    rng = np.random.default_rng(0)
    points = spread * np.eye(4)[rng.integers(4, size=4000)] + rng.standard_normal((4000, 4))
    expected = linkage._cut_longest(linkage.spanning_tree(points), 4)
    monkeypatch.delattr(linkage, "spanning_tree")
    assert same_partition(cluster_points(points, 4, "mst"), expected)


def test_extreme_distances_match_all_pairs():
    for seed in range(150):
        points, labels, _ = random_clusters(seed, grid=seed % 3 == 0)
        distances = cdist(points, points)
        same = labels[:, None] == labels
        inside, across = distances[same].max(), distances[~same].min(initial=np.inf)
        assert extreme_distances(points, labels) == pytest.approx((inside, across), rel=1e-12)
        for delta in np.outer([4 * inside, min(across, 1e9)], [0.99, 1.01]).ravel():
            assert is_clear_cut(points, labels, delta) == (inside <= delta / 4 and across >= delta)


def sum_of_squares(points, labels):
    return sum(points[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))


def test_kmeans_is_as_good_as_scikit_learn():
    from sklearn.cluster import KMeans

    ratios = []
    for seed in range(30):
        points, _, k = random_clusters(seed)
        theirs = KMeans(k, n_init=10, random_state=seed).fit_predict(points)
        ours = cluster_points(points, k, "kmeans", seed)
        assert ours.max() == k - 1
        ratios.append(sum_of_squares(points, ours) / sum_of_squares(points, theirs))
    assert np.mean(ratios) < 1.01


def test_kmeans_recovers_many_points_far_from_the_origin():
    rng = np.random.default_rng(0)
    labels = rng.integers(5, size=5000)
    points = 1e10 + 20 * np.eye(5)[labels] + rng.standard_normal((5000, 5))
    assert same_partition(cluster_points(points, 5, "kmeans", rng), labels)


def test_normalized_looks_only_at_directions():
    points = [[1, 0], [0, 90], [100, 1], [0.1, 2]]
    assert cluster_points(points, 2, "normalized", 0).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("method", ["mst", "threshold", "kmeans", "normalized"])
def test_equal_points_share_a_cluster(method):
    assert cluster_points([0, 0, 1, 1], 2, method, 0, delta=1.0).tolist() == [0, 0, 1, 1]


def test_kmeans_keeps_equal_points_together_when_k_is_too_large():
    assert cluster_points([3, 3, 1, 1], 3, "kmeans", 0).tolist() == [0, 0, 1, 1]


def test_the_thorough_search_lowers_the_sum_of_squares():
    points = np.random.default_rng(0).standard_normal((300, 6))
    plain = kmeans(points, 15, np.random.default_rng(0))
    thorough = kmeans(points, 15, np.random.default_rng(0), thorough=True)
    assert sum_of_squares(points, thorough) < sum_of_squares(points, plain)


@pytest.mark.parametrize("seed", range(10))
def test_rounding_does_not_decide_where_isolated_vertices_go(seed):
    rng = np.random.default_rng(seed)
    points = np.eye(3)[rng.integers(3, size=300)] + 0.5 * rng.standard_normal((300, 3))
    points[:40] = 0
    rounded = points * (1 + 1e-15 * rng.standard_normal(points.shape))
    labels = cluster_points(points, 3, "normalized", seed)
    assert same_partition(cluster_points(rounded, 3, "normalized", seed), labels)
