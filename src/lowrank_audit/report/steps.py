"""Planning the report and the galleries. Every run imports this, so it renders nothing."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lowrank_audit import config
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.fingerprint import digest, file_digest
from lowrank_audit.report import layout

if TYPE_CHECKING:
    from lowrank_audit.pipeline.plan import Plan
    from lowrank_audit.pipeline.products import Plot
    from lowrank_audit.pipeline.step import Step

# The tables that the findings and the explorer quote.
QUOTED = (
    "completion/conditions",
    "completion/fig3c",
    "completion/phase_lengths",
    "sbm/conditions",
    "sbm/recovery",
)
# No figure depends on these keys, and they may name private files.
PRIVATE = {"plugins", "data"}


def add_steps(plan: Plan, figures: list[Plot], data: list[Step], explore: bool) -> None:
    """The report shows the studies if they were asked for, or if that simulates nothing."""
    own = [plot for plot in figures if plot.paper != "explore"]
    studies = [plot for plot in figures if plot.paper == "explore"]
    shown = own + studies if explore or not plan.pending(True) else own
    audited = [paths.CLAIMS, paths.ERRATA, *map(paths.table, QUOTED)]
    common = {"label": plan.config.label, "seed": plan.config.seed, "tables": list(QUOTED)}
    templates = _digest_of(layout.TEMPLATES)
    settings = plan.config.model_dump(mode="json", exclude=PRIVATE)

    plan.add(
        "report",
        "lowrank_audit.report.site:run",
        inputs=[
            *audited,
            paths.EVIDENCE_PLOTS,
            *(paths.figure(name, "csv") for name in ("claims", "errata")),
            *(path for path in _files_of(shown) if path not in audited),
            *(output for step in data for output in step.outputs),
        ],
        outputs=[paths.REPORT / name for name in ("claims.csv", "index.html", *layout.LATEX)],
        args=common
        | {
            "figures": list(map(_described, shown)),
            "data": [Path(step.outputs[0]).parent.name for step in data],
            "config": settings,
            "default_config": settings == config.load().model_dump(mode="json", exclude=PRIVATE),
        },
        depends=[templates, _digest_of(layout.STATIC)],
        hints={
            "title": "The ledger",
            "caption": "A row for each claim, with its verdict, estimate and interval.",
            "category": "audit",
        },
        explore=False,
    )
    plan.add(
        "gallery",
        "lowrank_audit.report.gallery:papers",
        inputs=[*audited, *(paths.figure(plot.id, "png") for plot in own)],
        outputs=[paths.FIGURES / "README.md"],
        args=common | {"figures": list(map(_described, own))},
        depends=[templates],
    )
    if studies:
        plan.add(
            "gallery_explore",
            "lowrank_audit.report.gallery:studies",
            inputs=_files_of(studies),
            outputs=[paths.FIGURES / "explore" / "README.md"],
            args={"figures": list(map(_described, studies))},
            depends=[templates],
        )


def _described(plot: Plot) -> dict[str, Any]:
    """The fields of a sources.Figure."""
    words = {name: getattr(plot, name) for name in ("paper", "name", "title", "caption", "departs")}
    return words | {"reads": [f"{plot.paper}/{name}" for name in plot.reads]}


def _files_of(figures: list[Plot]) -> list[Path]:
    pictures = [paths.figure(plot.id, kind) for plot in figures for kind in layout.FIGURE_KINDS]
    tables = {paths.table(f"{plot.paper}/{name}") for plot in figures for name in plot.reads}
    return pictures + sorted(tables)


def _digest_of(folder: Path) -> str:
    return digest({name: file_digest(path) for name, path in layout.files_in(folder).items()})
