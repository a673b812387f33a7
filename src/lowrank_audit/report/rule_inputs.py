"""What the report and the galleries are told of a run. Every run imports this, so it is light."""

from pathlib import Path
from typing import Any

from lowrank_audit.config.settings import relative
from lowrank_audit.home import PUBLISHED
from lowrank_audit.paper.catalogue import BUILT_IN, RECORD, Folder
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.plan import Plan
from lowrank_audit.report import layout

# No figure depends on these keys, and they may name private files.
PRIVATE = {"plugins", "data", "own"}


def label(plan: Plan) -> str:
    """The default config's label is true only of that config."""
    if plan.config.label != plan.default.label:
        return plan.config.label
    if any(folder.is_a_users for folder in plan.main()):
        return "Changed settings" if _changed(plan) else "Default settings"
    return plan.config.label + ", with changes" * _changed(plan)


def public_config(plan: Plan) -> dict[str, Any]:
    """The config without the private keys, and with no folder of this machine in it."""
    papers = [name if name in BUILT_IN else relative(Path(name)) for name in plan.config.papers]
    return {k: v for k, v in plan.dumped[0].items() if k not in PRIVATE} | {"papers": papers}


def is_default(plan: Plan) -> bool:
    """Whether a run with no config gives the same."""
    return not _changed(plan) and sorted(plan.config.papers) == BUILT_IN


def _changed(plan: Plan) -> bool:
    given, default = plan.dumped
    return any(given[key] != default.get(key) for key in given.keys() - PRIVATE)


def figures(plan: Plan, folders: list[Folder]) -> list[dict[str, Any]]:
    """The fields of a `sources.Figure`, for each figure of these papers."""
    words = ("paper", "name", "title", "caption", "departs")
    return [
        {word: getattr(plot, word) for word in words} | {"reads": plot.table_ids}
        for plot in plan.figures(folders)
    ]


def figure_files(plan: Plan, folders: list[Folder]) -> list[str]:
    """The files of these papers' figures, and the tables that those read."""
    plots = plan.figures(folders)
    pictures = [paths.figure(plot.id, kind) for plot in plots for kind in layout.FIGURE_KINDS]
    tables = {paths.table(name) for plot in plots for name in plot.table_ids}
    return list(map(str, pictures + sorted(tables)))


def manuscripts(plan: Plan) -> list[str]:
    """The files of the papers' LaTeX sources, and the records of the texts that were checked."""
    folders = [folder for folder in plan.main() if folder.paper.latex]
    records = [path for folder in folders for path in folder.path.glob(RECORD)]
    return list(map(str, records + [path for one in folders for path in one.manuscript.files]))


def templates(plan: Plan) -> list[str]:
    """The files that a page is made from: ours, and the papers' panels for the explorer."""
    folders = (layout.TEMPLATES, layout.STATIC, PUBLISHED)
    ours = [path for folder in folders for path in layout.files_in(folder).values()]
    panels = [path for folder in plan.main() for path in folder.path.glob(layout.PANEL)]
    return list(map(str, ours + panels))
