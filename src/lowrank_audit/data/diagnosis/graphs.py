"""The stochastic block model fitted to a clustering, and how the graph departs from it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc

from lowrank_audit.data.diagnosis import uneven_study
from lowrank_audit.data.diagnosis.common import Assumption, Counts, Diagnosis, spread
from lowrank_audit.data.diagnosis.placement import place_graph
from lowrank_audit.explore import unevenness
from lowrank_audit.sbm import quantities
from lowrank_audit.sbm.conditions import conditions_at

THEOREM = "Mao and Zhang's Theorem 1.1"
SHOWN = ("variance", "size", "vu", "information-limit")
DENSER = 1.5  # a smaller ratio of cluster densities is not worth naming, however sure


def diagnose_graph(
    adjacency: sparse.csr_array,
    labels: np.ndarray,
    method: str,
    diagram: pd.DataFrame | None,
    rng: np.random.Generator,
) -> Diagnosis:
    """p and q are the densities inside and between the clusters; nodes labelled −1 are left out."""
    if (loops := adjacency.diagonal()).any():  # p and q count pairs of different nodes
        adjacency = sparse.csr_array(adjacency - sparse.diags_array(loops))
    everyone = np.diff(adjacency.indptr)
    source = np.repeat(labels, everyone)
    inner = np.bincount(source[source == labels[adjacency.indices]], minlength=labels.max() + 1)
    inside = int(inner.sum())
    degrees, own = everyone[labels >= 0], np.unique(labels[labels >= 0], return_inverse=True)[1]
    sizes = np.bincount(own)
    n, k = len(own), len(sizes)
    inner_pairs = int(sizes @ (sizes - 1))
    p = inside / max(inner_pairs, 1)
    q = (adjacency.nnz - inside) / max(n * (n - 1) - inner_pairs, 1)

    friends, strangers = sizes[own] - 1, n - sizes[own]
    ratio, uneven = spread(
        degrees, friends * p + strangers * q, friends * p * (1 - p) + strangers * q * (1 - q)
    )
    # The model draws each node's cluster at random, so its own sizes differ a little.
    unequal = k > 1 and chdtrc(k - 1, np.sum((sizes - n / k) ** 2) / (n / k)) < 1e-3
    pieces = connected_components(adjacency, connection="strong")[0] - int((labels < 0).sum())
    statistics = unevenness.measure(adjacency, labels)
    edges, pairs = inner[np.unique(labels[labels >= 0])] / 2, sizes * (sizes - 1) / 2
    denser = spread(edges, pairs * p, pairs * p * (1 - p))[1] and statistics["densities"] >= DENSER
    densities = edges[pairs > 0] / pairs[pairs > 0]
    studied = {
        "degrees": Assumption(
            "uneven degrees",
            uneven,
            f"they run from {degrees.min():,} to {degrees.max():,}, "
            f"with {ratio:.3g} times the model's variance",
        ),
        "sizes": Assumption(
            "unequal clusters", bool(unequal), f"sizes run from {sizes.min():,} to {sizes.max():,}"
        ),
        "densities": Assumption(
            "unequal densities",
            denser,
            f"inside clusters they run from {densities.min(initial=p):.3g}"
            f" to {densities.max(initial=p):.3g}",
        ),
    }
    signal = quantities.information_ratio(n, k, p, q) if p > q else 0.0
    assumptions = [
        *_with_study(studied, statistics, n, signal),
        Assumption(
            "stray components",
            pieces > (k if q == 0 else 1),
            f"the graph is in {pieces:,} pieces; --largest-component keeps one",
        ),
    ]
    if np.ptp(adjacency.data) > 0:
        why = "the model's edges have none, so p and q ignore them"
        assumptions.append(Assumption("weights", True, why))
    drawn = rng.binomial(friends, p) + rng.binomial(strangers, q)
    counts = Counts("degree", "nodes", degrees, drawn)
    fitted = {"n": n, "k": k, "p": p, "q": q}
    if k == 1 or p <= q:
        why = "there is only one" if k == 1 else "edges are no denser inside them than between"
        assumptions.insert(0, Assumption("no clusters", True, why))
        return Diagnosis(fitted, assumptions, counts, THEOREM)
    fitted |= {"μ": quantities.mu(n, k, p, q), "σ": quantities.variance(p, q) ** 0.5}
    conditions = [each for each in conditions_at(n, k, p, q) if each.name in SHOWN]
    placement = place_graph(diagram, n, k, p, q, method)
    return Diagnosis(fitted, assumptions, counts, THEOREM, conditions, placement)


def _with_study(
    assumptions: dict[str, Assumption], statistics: dict[str, float], n: int, signal: float
) -> list[Assumption]:
    """Add to each kind of unevenness how the methods fared on simulated graphs that have it."""
    rates, found = uneven_study.shipped_rates(), []
    for kind, assumption in assumptions.items():
        if assumption.broken and rates is not None:
            fared = uneven_study.how_methods_fared(rates, kind, statistics[kind], n, signal)
            assumption = replace(assumption, evidence=f"{assumption.evidence}. {fared}")
        found.append(assumption)
    return found
