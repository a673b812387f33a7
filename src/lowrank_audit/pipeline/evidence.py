"""The stage that draws each checked claim's evidence."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lowrank_audit import style
from lowrank_audit.audit import plots
from lowrank_audit.files import write_text
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.fingerprint import digest, file_digest
from lowrank_audit.pipeline.job import Job

if TYPE_CHECKING:
    from lowrank_audit.pipeline.plan import Plan


def job(plan: Plan) -> Job:
    return plan.job("plot_evidence", {}, [__name__], seconds=30)


def run(job: Job) -> list[Path]:
    """An SVG for each checked claim. One whose numbers and code are as they were is kept."""
    ledger, drawn, known = store.read(paths.CLAIMS), {}, {}
    with suppress(OSError, ValueError):
        known = json.loads(paths.DRAWN.read_bytes())
    for claim in ledger[ledger.kind.isin(plots.DRAWN_KINDS)].itertuples():
        points, path = store.read(paths.evidence(claim.id)), paths.evidence(claim.id, "svg")
        if points.empty:
            continue
        key = digest([points.to_csv(), claim.quantity, claim.kind, job.key])
        if not path.exists() or known.get(str(path)) != [key, file_digest(path)]:
            with style.canvas(*plots.size(points)) as figure:
                plots.draw(figure, points, claim.quantity, claim.kind)
                style.save(figure, path)
        drawn[str(path)] = [key, file_digest(path)]
    write_text(paths.DRAWN, json.dumps(drawn))
    write_text(
        paths.EVIDENCE_PLOTS, json.dumps({Path(path).stem: path for path in drawn}, indent=1)
    )
    return list(map(Path, drawn))
