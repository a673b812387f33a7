"""The plot stage: tables to a PNG, a PDF and the CSV of what they show."""

import json
from contextlib import suppress
from pathlib import Path

from lowrank_audit import style
from lowrank_audit.audit import plots
from lowrank_audit.files import write_text
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.catalogue import resolve
from lowrank_audit.pipeline.fingerprint import digest, file_digest
from lowrank_audit.pipeline.step import Step


def run(step: Step) -> None:
    plot = resolve(step.args["figure"])
    with style.canvas(*plot.size) as figure:
        numbers = plot.function(figure, *(store.read(Path(path)) for path in step.inputs))
        style.save(figure, paths.figure(plot.id, "png"))
        figure.set_layout_engine("none")  # keep the layout that the PNG found
        style.save(figure, paths.figure(plot.id, "pdf"))
    store.write_csv(numbers, paths.figure(plot.id, "csv"))


def evidence(step: Step) -> list[Path]:
    """An SVG for each checked claim. One whose numbers and code are as they were is kept."""
    ledger, drawn, known = store.read(paths.CLAIMS), {}, {}
    with suppress(OSError, ValueError):
        known = json.loads(paths.DRAWN.read_bytes())
    for claim in ledger[ledger.kind.isin(plots.DRAWN_KINDS)].itertuples():
        points, path = store.read(paths.evidence(claim.id)), paths.evidence(claim.id, "svg")
        if points.empty:
            continue
        key = digest([points.to_csv(), claim.quantity, claim.kind, step.code])
        if not path.exists() or known.get(str(path)) != [key, file_digest(path)]:
            with style.canvas(*plots.size(points)) as figure:
                plots.draw(figure, points, claim.quantity, claim.kind)
                style.save(figure, path)
        drawn[str(path)] = [key, file_digest(path)]
    for path in paths.EVIDENCE.glob("*.svg"):
        if str(path) not in drawn:
            path.unlink()
    write_text(paths.DRAWN, json.dumps(drawn))
    write_text(
        paths.EVIDENCE_PLOTS, json.dumps({Path(path).stem: path for path in drawn}, indent=1)
    )
    return list(map(Path, drawn))
