"""An SVG and a CSV of each checked claim's evidence, and a list of them."""

import filecmp
import json
from pathlib import Path
from typing import Any

from lowrank_audit.base.files import copy, write_text
from lowrank_audit.paper import style as styles
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.job import Job
from lowrank_audit.report import plots


def run(job: Job, style: Any) -> list[Path]:
    """The evidence lies beside the list. What the input `drawn` has already is copied."""
    styles.use(style)
    ledger, folder = store.read(*job.inputs["ledger"]), job.outputs[0].parent
    lists = (json.loads(path.read_bytes()) for path in job.inputs.get("drawn", []))
    drawn = {claim: Path(svg) for one in lists for claim, svg in one.items()}
    made = {}
    for claim in ledger.itertuples():
        table, svg, csv = (paths.evidence(claim.id, k, folder) for k in ("parquet", "svg", "csv"))
        before = drawn.get(claim.id)
        if before and filecmp.cmp(before.with_suffix(".parquet"), table, shallow=False):
            copy(before, svg)
            copy(before.with_suffix(".csv"), csv)
        elif len(points := store.read(table)):
            with styles.canvas(*plots.size(points)) as figure:
                plots.draw(figure, points, claim.quantity, claim.kind)
                styles.save(figure, svg)
            store.write_csv(points, csv)
        else:
            continue
        made[claim.id] = svg
    write_text(job.outputs[0], json.dumps(made, indent=1, default=Path.as_posix))
    return [path for svg in made.values() for path in (svg, svg.with_suffix(".csv"))]
