"""Planning the report and the galleries. Every run imports this, so it renders nothing."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.fingerprint import digest, file_digest
from lowrank_audit.report import layout

if TYPE_CHECKING:
    from lowrank_audit.paper.products import Plot
    from lowrank_audit.pipeline.catalogue import Folder
    from lowrank_audit.pipeline.job import Job
    from lowrank_audit.pipeline.plan import Plan

# The tables that the findings and the explorer quote.
QUOTED = (
    "completion/conditions",
    "completion/fig3c",
    "completion/phase_lengths",
    "sbm/conditions",
    "sbm/recovery",
)
# No figure depends on these keys, and they may name private files.
PRIVATE = {"plugins", "data", "own"}


def report_job(plan: Plan, data: list[str]) -> Job:
    """`data` names the user's files that the report shows."""
    settings, default = ({k: v for k, v in c.items() if k not in PRIVATE} for c in plan.dumped)
    args = _common(plan, plan.shown()) | {
        "data": data,
        "config": settings,
        "default_config": settings == default,
        "static": _digest_of(layout.STATIC),
    }
    return plan.job("report", args, ["lowrank_audit.report.site"])


def gallery_job(plan: Plan, study: Folder | None = None) -> Job:
    """The gallery of the main job's papers, or of one paper outside it."""
    name, folders = (f"gallery_{study.key}", [study]) if study else ("gallery", plan.main())
    return plan.job(name, _common(plan, folders), ["lowrank_audit.report.gallery"])


def figure_files(plan: Plan, folders: list[Folder]) -> list[str]:
    """The files of these papers' figures, and the tables that those read."""
    figures = plan.figures(folders)
    pictures = [paths.figure(plot.id, kind) for plot in figures for kind in layout.FIGURE_KINDS]
    tables = {paths.table(name) for plot in figures for name in plot.table_ids}
    return list(map(str, pictures + sorted(tables)))


def _common(plan: Plan, folders: list[Folder]) -> dict[str, Any]:
    return {
        "label": plan.config.label,
        "seed": plan.config.seed,
        "papers": plan.config.papers,
        "tables": list(QUOTED),
        "figures": list(map(_described, plan.figures(folders))),
        "templates": _digest_of(layout.TEMPLATES),
    }


def _described(plot: Plot) -> dict[str, Any]:
    """The fields of a sources.Figure."""
    words = {name: getattr(plot, name) for name in ("paper", "name", "title", "caption", "departs")}
    return words | {"reads": plot.table_ids}


def _digest_of(folder: Path) -> str:
    return digest({name: file_digest(path) for name, path in layout.files_in(folder).items()})
