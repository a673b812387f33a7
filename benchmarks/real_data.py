"""Print the measured tables of docs/your-data.md: python benchmarks/real_data.py FOLDER

FOLDER holds the public files that the page credits, under graphs/ and crowd/. A file that is not
there is reported and left out.
"""

import argparse
import sys
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

from lowrank_audit.data import cluster, crowd
from lowrank_audit.data.readers.graphs import read_graph
from lowrank_audit.data.readers.truth import graph_truth
from lowrank_audit.data.readers.votes import Votes, read_votes
from lowrank_audit.sbm.algorithm import guess_k
from lowrank_audit.sbm.estimator import VanillaSVD

# The graph, and its truth as a file or as an attribute.
GRAPHS = {
    "karate": ("zachary.net", "label"),
    "dolphins": ("dolphins.edges", "dolphins.clusters"),
    "football": ("football.gml", "value"),
    "polbooks": ("polbooks.gml", "value"),
    "polblogs": ("polblogs.gml", "value"),
    "email-Eu-core": ("email-Eu-core.txt", "email-Eu-core-department-labels.txt"),
}
CROWDS = {
    "RTE": ("rte_crowd.txt", "rte_truth.txt"),
    "Dog": ("dog_answer.csv", "dog_truth.csv"),
    "Bluebird": ("bluebird_crowd.txt", "bluebird_truth.txt"),
}


def dawid_skene(votes: Votes, rounds: int = 100) -> np.ndarray:
    """Dawid and Skene (1979): a confusion matrix for each worker, by EM from the vote shares."""
    items, workers, k = len(votes.items), len(votes.workers), len(votes.classes)
    said = sparse.csr_array(
        (np.ones(len(votes.item)), (votes.item, votes.worker * k + votes.label)),
        shape=(items, workers * k),
    )
    belief = said @ np.tile(np.eye(k), (workers, 1))
    for _ in range(rounds):
        belief /= belief.sum(axis=1, keepdims=True)
        confusion = (said.T @ belief).reshape(workers, k, k) + 1e-10  # worker, said, true
        confusion /= confusion.sum(axis=1, keepdims=True)
        score = said @ np.log(confusion).reshape(-1, k) + np.log(belief.mean(axis=0))
        belief = np.exp(score - score.max(axis=1, keepdims=True))
    return belief.argmax(axis=1)


def graph_row(path: Path, truth: str, seeds: range) -> list[str]:
    graph = read_graph(path, weighted=False)
    kept = cluster.largest_component_of(graph)
    beside = path.with_name(truth)
    classes = graph_truth(graph, beside if beside.is_file() else truth)[0].iloc[kept]
    adjacency, k = graph.adjacency[kept][:, kept], classes.nunique()

    def peer(seed: int) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):
            model = SpectralClustering(k, affinity="precomputed", random_state=seed)
            return model.fit_predict(adjacency)

    def ours(method: str) -> Callable[[int], np.ndarray]:
        return lambda seed: VanillaSVD(k, method, seed).fit_predict(adjacency)

    scores = [
        summary((adjusted_rand_score(classes, labels(seed)) for seed in seeds), 2)
        for labels in (ours("mst"), ours("kmeans"), ours("normalized"), peer)
    ]
    return [f"{len(kept):,}", str(k), str(guess_k(adjacency, 0)), *scores]


def crowd_row(path: Path, truth: str, seeds: range) -> list[str]:
    votes = read_votes(path)
    true = crowd.true_classes(votes, path.with_name(truth))[0]
    results = [crowd.run(path, truth=path.with_name(truth), seed=seed) for seed in seeds]
    return [
        *(f"{len(each):,}" for each in (votes.workers, votes.items, votes.classes)),
        f"{100 * crowd.majority_error(votes, true):.2f}",
        summary((result.scores["error (%)"] for result in results), 2),
        f"{100 * np.mean((dawid_skene(votes) != true)[true.notna()]):.2f}",
        "yes" if any("fits these votes badly" in note for note in results[0].notes) else "no",
    ]


def summary(values: Iterable[float], digits: int) -> str:
    """The median, and the range if it shows at this precision."""
    low, median, high = (
        f"{value:z.{digits}f}" for value in np.quantile(list(values), [0, 0.5, 1]).tolist()
    )
    return median if low == high else f"{median} ({low} to {high})"


def print_table(
    heading: str,
    sets: dict[str, tuple[str, str]],
    folder: Path,
    row: Callable[[Path, str, range], list[str]],
    seeds: range,
) -> None:
    print(f"| {heading} |\n|{'---|' * (heading.count('|') + 1)}")
    for name, (file, truth) in sets.items():
        if (folder / file).is_file():
            print(f"| {' | '.join([name, *row(folder / file, truth, seeds)])} |", flush=True)
        else:
            print(f"left out {name}: there is no {folder / file}", file=sys.stderr)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=20)
    given = parser.parse_args()
    if not given.folder.is_dir() or given.seeds < 1:
        parser.error("give a folder that exists, and at least one seed")
    seeds = range(given.seeds)
    heading = "graph | nodes | k | guessed k | `mst` | `kmeans` | `normalized` | scikit-learn"
    print_table(heading, GRAPHS, given.folder / "graphs", graph_row, seeds)
    heading = "set | workers | items | classes | majority vote | `crowd` | Dawid–Skene | warns"
    print_table(heading, CROWDS, given.folder / "crowd", crowd_row, seeds)


if __name__ == "__main__":
    main()
