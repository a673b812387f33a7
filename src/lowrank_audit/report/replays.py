"""What the report says of each experiment's replay: that it repeated, or why it was not tried.

A replay runs one stored trial again in a new process (pipeline/execution/replay.py). The aggregate
stage notes its outcome in the experiment's table of trials, and `site.py` reads it from there.
"""

from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.cache import migrations
from lowrank_audit.pipeline.execution import replay


def experiments_by_outcome(
    table_ids: list[str], longest_seconds: float, from_archive: bool
) -> dict[str, list[str]]:
    """Group the experiments behind these tables by a sentence on how their replay went.

    `longest_seconds` is the config's time limit for a replay, where 0 turns replays off.
    `from_archive` says that the trials were unpacked from an archive, and not simulated here.
    """
    outcomes: dict[str, str | None] = {}
    for table_id in table_ids:
        metadata = migrations.current_table_metadata(store.metadata(paths.table(table_id)))
        outcomes |= metadata["replays"]
    groups: dict[str, list[str]] = {}
    for experiment, outcome in sorted(outcomes.items()):
        sentence = _in_words(outcome, longest_seconds, from_archive)
        groups.setdefault(sentence, []).append(experiment)
    return groups


def _in_words(outcome: str | None, longest_seconds: float, from_archive: bool) -> str:
    if from_archive:
        return "Not replayed, because the trials were taken from an archive"
    if not longest_seconds:
        return "Not replayed, because the config sets limits.replay_seconds to 0"
    if outcome == replay.MATCHED:
        return "Replayed, with the same values"
    if outcome == replay.TOO_SLOW:
        return (
            "Not replayed when simulated, because even the quickest trial was over the time limit"
        )
    return (
        "Not replayed when simulated, because replays were off or the job did not end as it began"
    )
