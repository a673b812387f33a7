"""The `crowd` task: aggregate workers' votes into one answer for each item.

The `crowd` command calls `run`, and so does the workflow for an entry of the config's `data`.
The methods themselves are in `crowds`.

In `votes`, a label is a position in `votes.classes`. An answer is such a position too, or −1 for an
item with no vote. A worker's *skill* is their accuracy, rescaled to be 1 if they are always right
and 0 if they guess; `crowds.skills` estimates it from how often pairs of workers agree.

A *worker* here is a person who votes. In the *one-coin model*, each worker has a single accuracy,
whatever the item's class. The agreement of two workers is then the product of their skills, so the
matrix of agreements has rank 1, and the skills are found by completing it. The *diagnosis* tells
the user how well their data meet the assumptions of that fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.numerals import counted
from lowrank_audit.base.quoting import listed, quoted
from lowrank_audit.data.crowds.answers import Answers
from lowrank_audit.data.crowds.copiers import merge_copiers
from lowrank_audit.data.crowds.methods import METHODS, choose_method, fit_method
from lowrank_audit.data.crowds.skills import estimate_skills, measure_agreements
from lowrank_audit.data.diagnosis.common import Assumption
from lowrank_audit.data.diagnosis.crowds import OPPOSED_CAMPS, check_one_coin_model
from lowrank_audit.data.diagnosis.matrices import diagnose_matrix
from lowrank_audit.data.readers.labels import check_list_order, class_key
from lowrank_audit.data.readers.text import encoded
from lowrank_audit.data.readers.truth import read_truth
from lowrank_audit.data.readers.votes import Votes, read_votes
from lowrank_audit.data.result import Result


@dataclass(frozen=True, kw_only=True)
class CrowdResult(Result):
    method: str  # the method that gave the answers, which is never "auto"
    workers: pd.DataFrame  # with the columns worker, accuracy, votes and agreement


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
    r"""Answer each item from the workers' votes on it.

    Parameters
    ----------
    path : Path
        An `item,worker,label` table, or a table with a column for each worker.
    method : "auto", "majority", "rank1" or "dawid-skene"
        `auto` chooses the simplest of the others that predicts the votes well.
    columns : sequence of str
        The table's columns to use, by title or by number from 1.
    encoding : str or None
        The encoding of the files, such as "cp1252".
    truth : str, Path or None
        An `item,label` file to score the answers against.
    seed : int
        The seed of the random start.
    diagram : DataFrame or None
        Simulated recovery rates, as in figures/completion/recovery.csv, for the diagnosis.

    Returns
    -------
    CrowdResult
        Its `table()` has the columns `item`, `label` and `confidence`, and `workers` has each
        worker's accuracy. `text()` is what the command prints.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "votes.csv")
    ...     _ = path.write_text("item,worker,label\nq,ann,cat\nq,bob,cat\nq,cy,dog\n")
    ...     run(path).table()["label"].tolist()
    ['cat']
    """
    if method not in ("auto", *METHODS):
        raise InputError(f"the method must be auto, {', '.join(METHODS)}, not {quoted(method)}")
    true = None
    with encoded(encoding):
        votes = read_votes(path, columns)
        notes = [_describe_size(votes), *votes.notes]
        if truth is not None:
            true, truth_notes = true_classes(votes, Path(truth))
            notes += truth_notes

    # Workers who copy one another are fitted as one, who is called their representative.
    if method == "majority":
        merged_votes, representative = votes, np.arange(len(votes.workers))
    else:
        merged_votes, representative = merge_copiers(votes)
    for worker in np.flatnonzero(np.bincount(representative) > 1):
        copiers = listed(votes.workers[representative == worker])
        notes.append(f"Counted as one worker, since they share their errors: {copiers}.")

    rng = np.random.default_rng(seed)
    # Every method needs the skills, and so does the diagnosis.
    skills = estimate_skills(*measure_agreements(merged_votes, weigh_votes_equally=True), rng)
    if method == "auto":
        chosen_method, model, reason = choose_method(merged_votes, skills)
    else:
        chosen_method, reason = method, "it was asked for"
        model = fit_method(method, merged_votes, skills)
    answers = model.answers
    accuracy = model.accuracy[representative]

    notes.append(f"Chose the method {chosen_method}: {reason}.")
    notes += _notes_on_workers(votes, chosen_method, accuracy, skills.estimated[representative])
    notes += _notes_on_answers(votes, answers)
    if chosen_method != "rank1":
        notes.append("The diagnosis is of the rank-1 fit to the workers' agreements.")
    elif not skills.fit.converged:
        notes.append("Warning: the descent had not settled when it was stopped.")

    # The diagnosis needs the plain number of items that each pair of workers shares (`overlap`), so
    # the agreements are measured again, without the weights that the skills were fitted with.
    agreements, overlap = measure_agreements(merged_votes)
    assumptions = check_one_coin_model(len(votes.classes), agreements, overlap, skills)
    notes += _warnings_on_model(assumptions, requested_method=method)
    scores = {} if true is None else _score(votes, answers, true)
    diagnosis = diagnose_matrix(agreements, skills.fit, assumptions, diagram, rng)
    table = _tabulate_answers(votes, answers)
    # A majority vote has one accuracy for all, which would tell no worker from another.
    workers = _tabulate_workers(votes, answers, None if chosen_method == "majority" else accuracy)
    return CrowdResult(
        "crowd", lambda: [table], notes, diagnosis, scores, method=chosen_method, workers=workers
    )


def _describe_size(votes: Votes) -> str:
    return (
        f"Read {counted(len(votes.label), 'vote')} by {counted(len(votes.workers), 'worker')} "
        f"on {counted(len(votes.items), 'item')}, "
        f"in {counted(len(votes.classes), 'class', 'classes')}: {listed(votes.classes, 10)}."
    )


def _notes_on_workers(
    votes: Votes, method: str, accuracy: np.ndarray, has_estimated_skill: np.ndarray
) -> list[str]:
    notes = []
    unknown = votes.workers[~has_estimated_skill]
    if method == "rank1" and len(unknown):
        notes.append(f"Taken to be typical, since too few votes overlap: {listed(unknown)}.")
    guessing_accuracy = 1 / len(votes.classes)
    # The 1e-6 keeps rounding error from putting a worker who merely guesses on this list.
    below_chance = votes.workers[accuracy < guessing_accuracy - 1e-6]
    if len(below_chance):
        effect = ", so their votes count against a label" if method == "rank1" else ""
        notes.append(f"Worse than chance{effect}: {listed(below_chance)}.")
    return notes


def _notes_on_answers(votes: Votes, answers: Answers) -> list[str]:
    notes = []
    tied = votes.items[answers.tied]
    if len(tied):
        notes.append(
            f"The vote is a tie on {counted(len(tied), 'item')}, "
            f"which get the first of the tied labels: {listed(tied)}."
        )
    unanswered = votes.items[answers.label < 0]
    if len(unanswered):
        notes.append(f"No vote, so no answer: {listed(unanswered)}.")
    return notes


def _warnings_on_model(assumptions: list[Assumption], requested_method: str) -> list[str]:
    broken = [assumption.name for assumption in assumptions if assumption.broken]
    if requested_method == "rank1" and broken:
        return ["Warning: one skill per worker fits these votes badly; use --method auto."]
    if OPPOSED_CAMPS in broken:
        return ["Warning: the workers form two opposed camps, and either may be right."]
    return []


def _tabulate_answers(votes: Votes, answers: Answers) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "item": pd.Categorical(votes.items, votes.items),
            "label": pd.Categorical.from_codes(answers.label, votes.classes),
            "confidence": answers.confidence.round(6),
        }
    )


def _tabulate_workers(votes: Votes, answers: Answers, accuracy: np.ndarray | None) -> pd.DataFrame:
    """List each worker's accuracy, and agreement: the share of their votes that match the answers.

    If the model gives no `accuracy`, the agreement stands in for it.
    """
    n = len(votes.workers)
    vote_counts = np.bincount(votes.worker, minlength=n)
    has_voted = vote_counts > 0
    matches = np.bincount(votes.worker, votes.label == answers.label[votes.item], minlength=n)
    agreement = matches / np.where(has_voted, vote_counts, np.nan)
    accuracy = agreement if accuracy is None else np.where(has_voted, accuracy, np.nan)
    table = pd.DataFrame({"worker": pd.Categorical(votes.workers, votes.workers)})
    return table.assign(accuracy=accuracy, votes=vote_counts, agreement=agreement).round(6)


def true_classes(votes: Votes, path: Path) -> tuple[pd.Series, list[str]]:
    """Read each item's true class as a position in `votes.classes`, and return notes too.

    The position is −1 for a class that no worker chose, and NaN if the truth lacks the item.
    """
    labels, notes = read_truth(path, [votes.items])
    true_labels = labels.dropna().unique()
    for note in check_list_order(path, [*votes.classes, *true_labels]):
        notes.append(f"Between the votes and the truth: {note}")
    position = {class_key(name): index for index, name in enumerate(votes.classes)}
    true = labels.map({label: position.get(class_key(label), -1) for label in true_labels})
    is_foreign = true == -1
    if is_foreign.any():
        foreign = listed(labels[is_foreign].unique())
        problem = f"has the labels {foreign}, but the votes have {listed(votes.classes)}"
        # If half or more of the true labels are ones that no worker gave, the two files probably
        # name the classes differently, and a score would mean nothing.
        if is_foreign.sum() >= true.notna().sum() / 2:
            raise InputError(f"{path} {problem}")
        notes.append(f"Warning: {path.name} {problem}.")
    return true, notes


def _score(votes: Votes, answers: Answers, true: pd.Series) -> dict[str, float]:
    is_scored = true.notna().to_numpy() & (answers.label >= 0)
    if not is_scored.any():
        raise InputError("the truth has no label for any of the items that have a vote")
    return {
        "error (%)": 100 * float(np.mean(answers.label[is_scored] != true[is_scored])),
        "error of a majority vote (%)": 100 * _majority_error(votes, true),
        "items scored": int(is_scored.sum()),
    }


def _majority_error(votes: Votes, true: pd.Series) -> float:
    """Return the error of a plain majority vote, on average over the ways to break its ties."""
    counts = pd.DataFrame({"item": votes.item, "label": votes.label}).value_counts()
    # Keep each item's labels that have the most votes. There are several where the vote is a tie.
    winners = counts[counts == counts.groupby("item").transform("max")].reset_index()
    winners = winners.assign(true=true.to_numpy()[winners["item"]]).dropna()
    chance_right = (winners["label"] == winners["true"]).groupby(winners["item"]).mean()
    return 1 - float(chance_right.mean())
