"""Measure `crowd` beside crowd-kit's Dawid–Skene: python benchmarks/real_data_crowds.py FOLDER

FOLDER holds the public votes that docs/your-data.md credits, under crowd/. A second table is of
simulated crowds.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from real_data import ask_peers, present, print_table, summary

from lowrank_audit.data import crowd
from lowrank_audit.data.readers.votes import read_votes

CROWDS = {
    "RTE": ("rte_crowd.txt", "rte_truth.txt"),
    "Dog": ("dog_answer.csv", "dog_truth.csv"),
    "Bluebird": ("bluebird_crowd.txt", "bluebird_truth.txt"),
}
# Workers, items, votes on an item, and classes.
KINDS = {
    "equal workers, one item shared by all": (300, 1000, 3, 2),
    "experts among guessers": (60, 600, 7, 2),
    "a fifth vote against the truth": (40, 600, 5, 2),
    "a third always give one label": (45, 600, 5, 3),
    "grades, each worker harsh or lenient": (30, 600, 5, 5),
    "equal workers, easy and hard items": (50, 600, 5, 2),
    "a few workers do most of the work": (400, 800, 4, 3),
    "one rare class": (40, 800, 5, 2),
    "twelve classes": (40, 600, 4, 12),
    "a quarter copy one poor worker": (20, 600, 7, 2),
    "six workers, forty items": (6, 40, 3, 3),
}


def simulate(kind: str, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """The votes and each item's true class."""
    workers, items, each, k = KINDS[kind]
    true = rng.choice(k, items, p=[0.93, 0.07] if "rare" in kind else None)
    busy = 1 / np.arange(1, workers + 1) if "most of" in kind else np.ones(workers)
    panels = [rng.choice(workers, each, replace=False, p=busy / busy.sum()) for _ in true]
    if "shared" in kind:
        panels[0] = np.arange(workers)
    worker, item = np.concatenate(panels), np.repeat(np.arange(items), list(map(len, panels)))
    accuracy = (np.full(workers, 0.8) if "equal" in kind else rng.uniform(0.55, 0.9, workers))[
        worker
    ]
    if "guessers" in kind:
        accuracy = np.where(worker % 3, 0.5, 0.95)
    if "against" in kind:
        accuracy = np.where(worker % 5, accuracy, 0.15)
    if "hard" in kind:
        accuracy = rng.uniform(0.5, 1, items)[item]
    wrong = rng.random(len(item)) > accuracy
    label = (true[item] + wrong * rng.integers(1, k, size=len(item))) % k
    if "one label" in kind:
        label = np.where(worker % 3, label, 0)
    if "grades" in kind:
        seen = true[item] + rng.normal(0, 0.5, workers)[worker] + rng.normal(0, 0.6, len(item))
        label = seen.round().clip(0, k - 1).astype(int)
    if "copy" in kind:
        label = np.where(worker % 4, label, (true ^ (rng.random(items) > 0.6))[item])
    return pd.DataFrame({"item": item, "worker": worker, "label": label}), true


def peer_error(votes: Path, true: np.ndarray) -> float:
    answers = pd.read_csv(f"{votes}.answers").iloc[:, 1].to_numpy()
    return 100 * float(np.mean(answers != true))


def real_rows(folder: Path, scratch: Path, peers: Path | None, seeds: int) -> Iterator[list[str]]:
    for name, path, truth in present(CROWDS, folder):
        votes, truth_file = read_votes(path), path.with_name(truth)
        coded = {"item": votes.item, "worker": votes.worker, "label": votes.label}
        pd.DataFrame(coded).to_csv(scratch / name, index=False)
        ask_peers(peers, "dawid-skene", scratch / name)
        rank1, auto = (
            [crowd.run(path, method=method, truth=truth_file, seed=seed) for seed in range(seeds)]
            for method in ("rank1", "auto")
        )
        true = crowd.true_classes(votes, truth_file)[0].to_numpy()
        yield [
            name,
            *(f"{len(each):,}" for each in (votes.workers, votes.items, votes.classes)),
            f"{auto[0].scores['error of a majority vote (%)']:.2f}",
            *(summary((each.scores["error (%)"] for each in runs), 2) for runs in (rank1, auto)),
            f"{peer_error(scratch / name, true):.2f}",
            ", ".join(sorted({each.method for each in auto})),
        ]


def simulated_rows(scratch: Path, peers: Path | None, draws: range) -> Iterator[list[str]]:
    truths = {}
    for index, kind in enumerate(KINDS):
        for draw in draws:
            votes, true = simulate(kind, np.random.default_rng([index, draw]))
            truths[kind, draw] = scratch / f"{index}-{draw}.csv", true
            votes.to_csv(truths[kind, draw][0], index=False)
    ask_peers(peers, "dawid-skene", *(path for path, _ in truths.values()))
    for kind in KINDS:
        errors, chosen = [], Counter[str]()
        for draw in draws:
            path, true = truths[kind, draw]
            pd.Series(true, name="label").to_csv(scratch / "truth.csv", index_label="item")
            result = crowd.run(path, truth=scratch / "truth.csv", seed=draw)
            majority = result.scores["error of a majority vote (%)"]
            errors.append([majority, result.scores["error (%)"], peer_error(path, true)])
            chosen[result.method] += 1
        means = (f"{error:.1f}" for error in np.mean(errors, axis=0))
        yield [kind, *means, ", ".join(f"{name} {count}" for name, count in chosen.most_common())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=20, help="on each public set")
    parser.add_argument("--draws", type=int, default=5, help="of each simulated crowd")
    parser.add_argument("--peers", type=Path, help="a Python that has crowd-kit")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            "set | workers | items | classes | majority | `rank1` | `auto` | crowd-kit | chosen",
            real_rows(given.folder / "crowd", Path(scratch), given.peers, given.seeds),
        )
        print_table(
            "simulated crowd | majority | `auto` | crowd-kit | chosen",
            simulated_rows(Path(scratch), given.peers, range(100, 100 + given.draws)),
        )


if __name__ == "__main__":
    main()
