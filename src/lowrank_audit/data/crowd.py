"""The `crowd` task: from workers' votes to answers, a diagnosis and scores."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.data.crowd_diagnosis import BY_CLASS, one_skill_each
from lowrank_audit.data.matrix_diagnosis import diagnose_matrix
from lowrank_audit.data.readers.truth import read_truth
from lowrank_audit.data.readers.votes import Votes, class_key, read_votes
from lowrank_audit.data.result import Result
from lowrank_audit.data.skills import (
    Answers,
    agreements,
    estimate_skills,
    moderated,
    vote_weights,
    weighted_vote,
)
from lowrank_audit.data.wording import counted, listed
from lowrank_audit.errors import InputError


def run(
    path: Path,
    *,
    columns: Sequence[str] = (),
    truth: str | Path | None = None,
    seed: int = 0,
    diagram: pd.DataFrame | None = None,
) -> Result:
    """`truth` is an `item,label` file. `diagram` is a measured recovery table for completion."""
    votes = read_votes(path, columns)
    notes = [
        f"Read {counted(len(votes.label), 'vote')} by {counted(len(votes.workers), 'worker')} on "
        f"{counted(len(votes.items), 'item')}, in "
        f"{counted(len(votes.classes), 'class', 'classes')}: {listed(votes.classes, 10)}.",
        *votes.notes,
    ]
    true = None
    if truth is not None:
        true, more = true_classes(votes, Path(truth))
        notes += more

    rng = np.random.default_rng(seed)
    seen, overlap = agreements(votes)
    skills = estimate_skills(seen, overlap, rng)
    weights = vote_weights(moderated(skills.values, votes), len(votes.classes))
    answers = weighted_vote(votes, weights)
    if len(unknown := votes.workers[~skills.estimated]):
        notes.append(
            f"The overlaps do not determine the skill of {counted(len(unknown), 'worker')}, "
            f"who are taken to be typical: {listed(unknown)}."
        )
    if len(contrary := votes.workers[weights < -1e-6]):
        notes.append(
            f"Worse than chance, so their votes count against a label: {listed(contrary)}."
        )
    if len(ties := votes.items[answers.tied]):
        notes.append(
            f"The vote is a tie on {counted(len(ties), 'item')}, where the label given is only the "
            f"first of the tied ones: {listed(ties)}."
        )
    if len(silent := votes.items[answers.label < 0]):
        notes.append(f"No vote, so no answer: {listed(silent)}.")
    if not skills.fit.converged:
        notes.append("Warning: the descent had not settled when it was stopped.")

    assumptions = one_skill_each(votes, seen, overlap, skills, answers)
    # Nearly every real crowd has skills that differ by class, so that alone raises no alarm.
    if any(each.broken and each.name != BY_CLASS for each in assumptions):
        notes.append(
            "Warning: one skill per worker fits these votes badly. The confidences are too high, "
            "and Dawid–Skene, or even a majority vote, may give better answers."
        )
    table = pd.DataFrame(
        {
            "item": pd.Categorical.from_codes(np.arange(len(votes.items)), votes.items),
            "label": pd.Categorical.from_codes(answers.label, votes.classes),
            "confidence": answers.confidence.round(6),
        }
    )
    scores = {} if true is None else _scores(votes, answers, true)
    diagnosis = diagnose_matrix(seen, skills.fit, assumptions, diagram, rng)
    return Result("crowd", lambda: [table], notes, diagnosis, scores)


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
    top["true"] = true.to_numpy()[top["item"]]
    top = top.dropna()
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
