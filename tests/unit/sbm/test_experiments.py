"""What the experiments measure, against dense matrices written as the paper writes them."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.linalg import matrix_power, norm
from scipy.spatial.distance import cdist

from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config
from lowrank_audit.in_process import compute_tables
from lowrank_audit.paper import Trial
from lowrank_audit.sbm import quantities
from lowrank_audit.sbm.balance import balanced
from lowrank_audit.sbm.conditions import conditions_at
from lowrank_audit.sbm.experiments import polynomial, recovery, section_4, terms, theorem
from lowrank_audit.sbm.experiments.common import Graph, balanced_sizes

SETTING = {"n": 150, "k": 3, "p": 0.7, "q": 0.1}
TRIAL = Trial(1, "test", 0)


def dense(graph):
    """Ĝ, G and E."""
    a = graph.adjacency.toarray()
    g = np.where(graph.labels[:, None] == graph.labels, graph.p, graph.q)
    return a, g, a - g


def projection(matrix, k):
    top = np.linalg.eigh(matrix)[1][:, -k:]
    return top @ top.T


def two_to_infinity(matrix):
    return norm(matrix, axis=1).max()


def test_the_terms_of_equation_one():
    a, g, e = dense(Graph.draw(TRIAL.rng(**SETTING), **SETTING))
    p, found = projection(a, 3), terms.terms.function(TRIAL, **SETTING)
    assert found["noise"] == pytest.approx(norm(p @ e, axis=0).max())
    assert found["deviation"] == pytest.approx(norm(p @ g - g, axis=0).max())
    assert found["error"] == pytest.approx(norm(p @ a - g, axis=0).max())
    assert found["noise_norm"] == pytest.approx(norm(e, 2), rel=1e-5)


def test_the_projection_on_a_fixed_subspace():
    setting = SETTING | {"p": 0.5, "q": 0.25}
    _, g, e = dense(Graph.draw(TRIAL.rng(**setting), **setting))
    found = terms.noise.function(TRIAL, n=150, k=3, p=0.5, q_over_p=0.5)
    assert found["projection"] == pytest.approx(norm(projection(g, 3) @ e, axis=0).max())


def section_4_matrices(setting):
    """E and the matrices of Section 4, by their definitions."""
    a, g, e = dense(Graph.draw(TRIAL.rng(**setting), **setting, balanced=True))
    top, mu, r = np.linalg.eigvalsh(g)[-1], (setting["p"] - setting["q"]) * 50, 6
    f, f_hat = (-m @ m / (top * mu) + (1 / top + 1 / mu) * m for m in (g, a))
    d, gap = f_hat - f, matrix_power(f_hat, r) - matrix_power(f, r)
    m = sum(matrix_power(f, t) @ d @ matrix_power(f_hat, r - 1 - t) for t in range(1, r))
    d_power, m_prime = matrix_power(d, r), gap - m - matrix_power(d, r)
    return SimpleNamespace(
        e=e, f=f, f_hat=f_hat, d=d, gap=gap, m=m, d_power=d_power, m_prime=m_prime, r=r
    )


def test_the_norms_of_section_4():
    x, found = section_4_matrices(SETTING), polynomial.polynomial.function(TRIAL, **SETTING)
    rows = {"ef": x.f, "e_phi_gap": x.gap, "e_m": x.m, "e_m_prime": x.m_prime}
    for name, matrix in (rows | {"e_d_power": x.d_power, "e_rows": np.eye(150)}).items():
        assert found[name] == pytest.approx(two_to_infinity(x.e @ matrix)), name
    for name, matrix in {"noise": x.e, "d": x.d, "f": x.f, "f_hat": x.f_hat}.items():
        assert found[f"{name}_norm"] == pytest.approx(norm(matrix, 2), rel=1e-5), name
    phi = np.sort(np.abs(np.linalg.eigvalsh(matrix_power(x.f_hat, x.r))))
    assert [found[name] for name in ("rest", "top_low", "top_high")] == pytest.approx(
        phi[[-4, -3, -1]]
    )


def test_the_sparse_route_to_section_4():
    x, found = section_4_matrices(SETTING), section_4.entrywise.function(TRIAL, 0, **SETTING)
    assert found["e_m"] == pytest.approx(two_to_infinity(x.e @ x.m))
    assert found["e_m_prime"] == pytest.approx(two_to_infinity(x.e @ x.m_prime))
    worst = norm(x.e @ (x.m + x.m_prime), axis=1).argmax()
    assert found["e_phi_gap"] == pytest.approx(norm(x.gap @ x.e[worst]))
    x = section_4_matrices(SETTING | {"p": 0.5, "q": 0.25})
    found = section_4.ef_rows.function(TRIAL, n=150, k=3, p=0.5, q_over_p=0.5)
    assert found["ef"] == pytest.approx(two_to_infinity(x.e @ x.f))


def test_the_distances_that_decide_whether_an_embedding_is_clear_cut():
    graph = Graph.draw(TRIAL.rng(**SETTING), **SETTING)
    a, g, _ = dense(graph)
    embedded = projection(a, 3) @ a
    distances, same = cdist(embedded.T, embedded.T), graph.labels[:, None] == graph.labels
    found = theorem.growing_k.function(TRIAL, **SETTING)
    assert found["inside"] == pytest.approx(distances[same].max())
    assert found["across"] == pytest.approx(distances[~same].min())
    assert found["error"] == pytest.approx(norm(embedded - g, axis=0).max())


def test_the_worst_case_columns_sit_on_their_bounds_on_n():
    n, k, log = 1e40, 4, np.log(1e40)
    found = polynomial.limits.function(TRIAL, n=n, k=k, q_over_p=0.2)
    for column, name, spare in [
        ("p", "polynomial", 1),
        ("repaired_p", "polynomial", log),
        ("entrywise_p", "entrywise", 1),
    ]:
        margins = {c.name: c.margin for c in conditions_at(n, k, found[column], found[column] / 5)}
        assert margins[name] == pytest.approx(spare)


def test_the_designs_follow_their_theorems():
    settings = Config.load().sbm
    for cell in settings.entrywise.cells():
        mu = quantities.mu(cell["n"], cell["k"], cell["p"], cell["q"])
        assert mu / np.sqrt(cell["n"] * cell["p"]) == pytest.approx(cell["signal"])
    assert all(cell["k"] ** 3 == cell["n"] for cell in settings.growing_k.cells())


@pytest.mark.parametrize(("n", "k"), [(240, 2), (1000, 3), (3200, 2), (100_000, 7)])
def test_the_lemmas_partition_is_balanced_and_nearly_not(n, k):
    sizes = balanced_sizes(n, k)
    assert sizes.sum() == n
    assert balanced(sizes)
    sizes[[0, -1]] += 1, -1
    assert not balanced(sizes)


def test_a_graph_with_no_edge_counts_as_a_failure():
    found = recovery.recovery.function(TRIAL, plane="line", n=20, k=2, p=1e-12, q=0.0)
    assert not any(found[name] for name in ("mst", "threshold", "kmeans", "clear_cut"))


def test_recovery_rates_agree_with_an_independent_implementation():
    """Its counts of 20 trials at n = 1000 and q = 0.05, by Fisher's exact test."""
    from scipy.stats import fisher_exact

    reference = {(2, 0.1): (0, 0, 3), (2, 0.12): (15, 7, 20), (5, 0.18): (14, 3, 18)}
    small = {"n": 20, "k": 2, "p": 0.5, "q": 0.1}
    for (k, p), counts in reference.items():
        planes = {"line": {"n": 1000, "k": k, "p": p, "q": 0.05}, "pq": small, "nk": small}
        settings = Config.load({"sbm": {"recovery": planes | {"trials": 30}}})
        rates = compute_tables(settings, ["sbm/recovery"])["sbm/recovery"]
        for ours, theirs in zip(rates[rates.plane == "line"].successes, counts, strict=True):
            assert fisher_exact([[ours, 30 - ours], [theirs, 20 - theirs]]).pvalue > 1e-3


def test_the_default_deviation_setting_is_inside_lemma_3_1():
    (cell,) = Config.load().sbm.deviation.cells()
    assert {"deviation", "noise-norm"} <= {c.name for c in conditions_at(**cell) if c.met}


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"recovery": {"line": {"q": 0.1}}}, "sbm.recovery.line: q must be below p"),
        ({"recovery": {"pq": {"q": [0.05, 0.5], "p": [0.2, 0.5]}}}, "sbm.recovery.pq: q must be"),
        ({"recovery": {"nk": {"k": 200}}}, "sbm.recovery.nk: k must be at most n"),
        ({"terms": {"p": 1.5}}, r"sbm.terms.p: must be in \(0, 1\]"),
        ({"entrywise": {"signal": 20}}, "sbm.entrywise: signal = 20 needs p = 5.27 at n = 1500"),
        ({"growing_k": {"k_power": 0.6}}, "sbm.growing_k.k_power"),
        ({"example": {"q": float("nan")}}, "sbm.example.q"),
    ],
)
def test_an_impossible_model_is_refused_by_its_key(section, message):
    with pytest.raises(InputError, match=message):
        Config.load({"sbm": section})
