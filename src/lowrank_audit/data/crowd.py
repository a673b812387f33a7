"""The `crowd` task: from workers' votes to answers, a diagnosis and scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data.crowds.copiers import without_copies
from lowrank_audit.data.crowds.methods import METHODS, choose, fit_method
from lowrank_audit.data.crowds.skills import Answers, agreements, estimate_skills
from lowrank_audit.data.diagnosis.crowds import CAMPS, one_skill_each
from lowrank_audit.data.diagnosis.matrices import diagnose_matrix
from lowrank_audit.data.readers.cells import class_key
from lowrank_audit.data.readers.text import encoded
from lowrank_audit.data.readers.truth import read_truth
from lowrank_audit.data.readers.votes import Votes, read_votes
from lowrank_audit.data.result import Result


@dataclass(frozen=True, kw_only=True)
class CrowdResult(Result):
    method: str  # the one that gave the answers
    workers: pd.DataFrame  # worker, accuracy, votes, agreement


def run(
    path: Path,
    *,
    method: str = "auto",
    columns: Sequence[str] = (),
    encoding: str | None = None,
    truth: str | Path | None = None,
    seed: int = 0,
    diagram: pd.DataFrame | None = None,
) -> CrowdResult:
    """Answer each item of an `item,worker,label` table.

    `method` is `majority`, `rank1`, `dawid-skene`, or `auto` to choose from the votes. `truth` is
    an `item,label` file. `diagram` is a measured recovery table for completion.
    """
    if method not in ("auto", *METHODS):
        raise InputError(f"the method must be auto, {', '.join(METHODS)}, not {quoted(method)}")
    with encoded(encoding):
        votes = read_votes(path, columns)
        true, more = (None, []) if truth is None else true_classes(votes, Path(truth))
    cast = f"{counted(len(votes.label), 'vote')} by {counted(len(votes.workers), 'worker')}"
    classes = f"{counted(len(votes.classes), 'class', 'classes')}: {listed(votes.classes, 10)}"
    notes = [f"Read {cast} on {counted(len(votes.items), 'item')}, in {classes}."]
    notes += votes.notes + more

    rng, asked, each = np.random.default_rng(seed), method, np.arange(len(votes.workers))
    merged, leader = (votes, each) if method == "majority" else without_copies(votes)
    for ring in np.flatnonzero(np.bincount(leader) > 1):
        alike = listed(votes.workers[leader == ring])
        notes.append(f"Counted as one worker, since they share their errors: {alike}.")
    skills = estimate_skills(*agreements(merged, evenly=True), rng)
    if method == "auto":
        method, model, why = choose(merged, skills)
    else:
        model, why = fit_method(method, merged, skills), "it was asked for"
    notes.append(f"Chose the method {method}: {why}.")
    answers, accuracy = model.answers, model.accuracy[leader]
    if method == "rank1" and len(unknown := votes.workers[~skills.estimated[leader]]):
        notes.append(f"Taken to be typical, since too few votes overlap: {listed(unknown)}.")
    if len(contrary := votes.workers[accuracy < 1 / len(votes.classes) - 1e-6]):
        effect = ", so their votes count against a label" if method == "rank1" else ""
        notes.append(f"Worse than chance{effect}: {listed(contrary)}.")
    if len(ties := votes.items[answers.tied]):
        tie = f"The vote is a tie on {counted(len(ties), 'item')}"
        notes.append(f"{tie}, which get the first of the tied labels: {listed(ties)}.")
    if len(silent := votes.items[answers.label < 0]):
        notes.append(f"No vote, so no answer: {listed(silent)}.")
    if method == "rank1" and not skills.fit.converged:
        notes.append("Warning: the descent had not settled when it was stopped.")
    if method != "rank1":
        notes.append("The diagnosis is of the rank-1 fit to the workers' agreements.")

    seen, overlap = agreements(merged)
    assumptions = one_skill_each(len(votes.classes), seen, overlap, skills)
    broken = {each.name for each in assumptions if each.broken}
    if asked == "rank1" and broken:
        notes.append("Warning: one skill per worker fits these votes badly; use --method auto.")
    elif CAMPS in broken:
        notes.append("Warning: the workers form two opposed camps, and either may be right.")
    table = pd.DataFrame({"item": pd.Categorical(votes.items, votes.items)})
    table["label"] = pd.Categorical.from_codes(answers.label, votes.classes)
    table["confidence"] = answers.confidence.round(6)
    scores = {} if true is None else _scores(votes, answers, true)
    diagnosis = diagnose_matrix(seen, skills.fit, assumptions, diagram, rng)
    # A majority vote has one accuracy for all, which would tell no worker from another.
    workers = _workers(votes, answers, None if method == "majority" else accuracy)
    return CrowdResult(
        "crowd", lambda: [table], notes, diagnosis, scores, method=method, workers=workers
    )


def _workers(votes: Votes, answers: Answers, accuracy: np.ndarray | None) -> pd.DataFrame:
    """Each worker's estimated accuracy, and the share of their votes that match the answers."""
    n = len(votes.workers)
    cast = np.bincount(votes.worker, minlength=n)
    matches = np.bincount(votes.worker, votes.label == answers.label[votes.item], n)
    agreement = matches / np.where(cast > 0, cast, np.nan)
    accuracy = agreement if accuracy is None else np.where(cast > 0, accuracy, np.nan)
    table = pd.DataFrame({"worker": pd.Categorical(votes.workers, votes.workers)})
    return table.assign(accuracy=accuracy, votes=cast, agreement=agreement).round(6)


def true_classes(votes: Votes, path: Path) -> tuple[pd.Series, list[str]]:
    """Each item's position in `votes.classes`: −1 if nobody chose its class, missing if unknown."""
    labels, notes = read_truth(path, [votes.items])
    position = {class_key(name): index for index, name in enumerate(votes.classes)}
    true = labels.map(lambda label: position.get(class_key(label), -1), na_action="ignore")
    if len(foreign := labels[true == -1].unique()):
        problem = f"has the labels {listed(foreign)}, but the votes have {listed(votes.classes)}"
        if 2 * (true == -1).sum() >= true.notna().sum():
            raise InputError(f"{path} {problem}")
        notes.append(f"Warning: {path.name} {problem}.")
    return true, notes


def majority_error(votes: Votes, true: pd.Series) -> float:
    """The error of a plain majority vote, on average over the ways to break its ties."""
    counts = pd.DataFrame({"item": votes.item, "label": votes.label}).value_counts()
    top = counts[counts == counts.groupby("item").transform("max")].reset_index()
    top = top.assign(true=true.to_numpy()[top["item"]]).dropna()
    return 1 - float((top["label"] == top["true"]).groupby(top["item"]).mean().mean())


def _scores(votes: Votes, answers: Answers, true: pd.Series) -> dict[str, float]:
    scored = true.notna().to_numpy() & (answers.label >= 0)
    if not scored.any():
        raise InputError("the truth has no label for any of the items that have a vote")
    return {
        "error (%)": 100 * float(np.mean(answers.label[scored] != true[scored])),
        "error of a majority vote (%)": 100 * majority_error(votes, true),
        "items scored": int(scored.sum()),
    }
