"""Random graphs."""

from itertools import permutations

import numpy as np
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components

from lowrank_audit.paper import GROWS, Cost, Distribution, Exact, Limit, Rate, experiment

from .common import about, case

SETTINGS = {
    "components": {"n": [64, 512, 4096], "c": [0.5, 1.0, 2.0], "trials": 400},
    "isolated": {"n": [20, 200, 2000], "trials": 600},
    "attachment": {"vertices": [30, 200, 1500], "trials": 400},
    "four_cycles": {"vertices": 7, "p": [0.2, 0.6], "trials": 40},
}
QUADRUPLES = {size: np.array(list(permutations(range(size), 4))).T for size in range(4, 9)}


def edges(rng, n, p):
    """G(n, p), with loops and repeats that change no component: a Poisson count for each pair."""
    return rng.integers(n, size=(2, rng.poisson(-np.log1p(-p) * n * n / 2)))


@experiment(cost=lambda n, c: Cost(3e-4 + 1e-7 * n))
def components(trial, n, c):
    a, b = edges(trial.rng(n=n, c=c), n, c / n)
    graph = sparse.csr_array((np.ones(len(a)), (a, b)), shape=(n, n))
    return {"largest": np.bincount(connected_components(graph, directed=False)[1]).max()}


@experiment(cost=about(2e-4))
def isolated(trial, n):
    a, b = edges(trial.rng(n=n), n, np.log(n) / n)
    alone = np.ones(n, dtype=bool)
    alone[a[a != b]] = alone[b[a != b]] = False
    return {"alone": alone.sum()}


@experiment(cost=lambda vertices: Cost(5e-5 + 4e-7 * vertices))
def attachment(trial, vertices):
    """Each new vertex joins one old one, chosen in proportion to its degree."""
    ends = [0, 1]
    for new, uniform in enumerate(trial.rng(vertices=vertices).random(vertices - 2).tolist(), 2):
        ends += [ends[int(uniform * len(ends))], new]
    return {"degree_two": np.mean(np.bincount(ends) == 2)}


@experiment(cost=about(2e-4))
def four_cycles(trial, vertices, p):
    """The cycles are counted by listing them, for up to eight vertices."""
    upper = np.triu(trial.rng(vertices=vertices, p=p).random((vertices, vertices)) < p, 1)
    graph = (upper | upper.T).astype(int)
    a, b, c, d = QUADRUPLES[vertices]
    return {
        "walks": np.trace(np.linalg.matrix_power(graph, 4)),
        "cycles": (graph[a, b] * graph[b, c] * graph[c, d] * graph[d, a]).sum() // 8,
        "size": upper.sum(),
        "squares": (graph.sum(axis=0) ** 2).sum(),
    }


PHASES = (
    "Erdős–Rényi Giant Component Phase Transition, "
    "https://iris.joshua-becker.com/lab/random-graph-phase-transition/"
)
CONNECTED = "Erdős and Rényi, On random graphs I, 1959 (from memory)"
DEGREES = (
    "Bollobás, Riordan, Spencer and Tusnády, The degree sequence of a scale-free random "
    "graph process, 2001 (from memory)"
)
CYCLES = "Harary and Manvel, On the number of cycles in a graph, 1971 (from memory)"

CASES = [
    case(
        "giant-share",
        True,
        "The giant of G(n, 2/n) holds a share β of the vertices, where β = 1 − exp(−2β).",
        "components_trials",
        Limit("largest / n", 0.79681213, axis="n"),
        PHASES,
        "That is the survival chance of a Poisson(2) tree.",
        where="c == 2",
    ),
    case(
        "critical-component",
        True,
        "The largest component of G(n, 1/n) has ≲ n^(2/3) vertices.",
        "components_trials",
        Rate("largest", "n**(2 / 3)", {"n": GROWS}, statistic="median"),
        PHASES,
        "The order is exact.",
        where="c == 1",
    ),
    case(
        "subcritical-component",
        True,
        "For c < 1 the largest component of G(n, c/n) has ≲ log n vertices.",
        "components_trials",
        Rate("largest", "log(n)", {"n": GROWS}, statistic="median"),
        PHASES,
        "The ratio rises very slowly to 1 / (c − 1 − log c).",
        where="c < 1",
    ),
    case(
        "components-up-to-critical",
        False,
        "For c ≤ 1 the largest component of G(n, c/n) has ≲ log n vertices.",
        "components_trials",
        Rate("largest", "log(n)", {"n": GROWS}, statistic="median"),
        PHASES,
        "It holds at c = 1/2 and fails at c = 1.",
        where="c <= 1",
    ),
    case(
        "isolated-poisson",
        True,
        "At p = log n / n the number of isolated vertices tends to Poisson(1).",
        "isolated_trials",
        Distribution("alone", stats.poisson(1), axis="n"),
        CONNECTED,
        "Each factorial moment tends to 1.",
    ),
    case(
        "none-isolated-at-threshold",
        False,
        "At p = log n / n the chance that no vertex is isolated tends to 1.",
        "isolated_trials",
        Limit("alone == 0", 1.0, axis="n"),
        CONNECTED,
        "It tends to 1/e.",
    ),
    case(
        "attachment-degrees",
        True,
        "In a preferential attachment tree the share of degree 2 tends to 1/6.",
        "attachment_trials",
        Limit("degree_two", 1 / 6, axis="vertices"),
        DEGREES,
        "The share of degree k tends to 4 / k(k + 1)(k + 2).",
    ),
    case(
        "attachment-mean-field",
        False,
        "In a preferential attachment tree the share of degree k tends to 2/k³, here at k = 2.",
        "attachment_trials",
        Limit("degree_two", 0.25, axis="vertices"),
        DEGREES,
        "This takes Barabási and Albert's mean-field formula as exact. The limit is 1/6.",
    ),
    case(
        "closed-four-walks",
        True,
        "tr A⁴ is 8 times the 4-cycles, plus 2Σd², less twice the edges.",
        "four_cycles_trials",
        Exact("walks", "8 * cycles + 2 * squares - 2 * size", equal=True),
        CYCLES,
        "A closed walk of length 4 covers a cycle, a path of two edges or one edge.",
    ),
    case(
        "closed-four-walks-overcounted",
        False,
        "tr A⁴ is 8 times the 4-cycles, plus 2Σd².",
        "four_cycles_trials",
        Exact("walks", "8 * cycles + 2 * squares", equal=True),
        CYCLES,
        "A single edge gives 2 on the left and 4 on the right.",
    ),
]
