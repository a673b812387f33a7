"""The params and input files of the rules `report` and `gallery`, worked out from the plan.

workflow/rules/report.smk calls these at every load of the Snakefile, so this imports nothing heavy.

The `Plan` (pipeline/plan.py) holds the run's config beside the default one. `plan.main()` lists the
folders of the papers that a run builds when it is given no target.
"""

from pathlib import Path
from typing import Any

from lowrank_audit.config.settings import relative
from lowrank_audit.home import PUBLISHED
from lowrank_audit.paper.catalogue import BUILT_IN, RECORD, Folder
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.cache import setting_columns
from lowrank_audit.pipeline.plan import Plan
from lowrank_audit.report import layout

# No figure depends on these keys of the config, and they may name private files.
PRIVATE = {"plugins", "data", "own"}


def label(plan: Plan) -> str:
    """Return the name under which the page shows the run's config.

    A config that sets a `label` of its own keeps it. One that inherits the default label may have
    changed other settings, or list a user's paper, and then that label alone would mislead.
    """
    if plan.config.label != plan.default.label:
        return plan.config.label
    if any(folder.is_a_users for folder in plan.main()):
        return "Changed settings" if _has_changes(plan) else "Default settings"
    if _has_changes(plan):
        return f"{plan.config.label}, with changes"
    return plan.config.label


def public_config(plan: Plan) -> dict[str, Any]:
    """The config without the private keys, and with no absolute path in it."""
    config = {key: value for key, value in plan.config_values.items() if key not in PRIVATE}
    config["papers"] = [
        entry if entry in BUILT_IN else relative(Path(entry)) for entry in plan.config.papers
    ]
    return setting_columns.publishable_config(config, plan.default_values)


def is_default(plan: Plan) -> bool:
    """Whether a run with no config file would give the same figures as this one."""
    return not _has_changes(plan) and sorted(plan.config.papers) == BUILT_IN


def _has_changes(plan: Plan) -> bool:
    config, default = plan.config_values, plan.default_values
    return any(config[key] != default.get(key) for key in config.keys() - PRIVATE)


def figures(plan: Plan, folders: list[Folder]) -> list[dict[str, Any]]:
    """The fields of a `Figure` (report/sources.py), for each figure of these papers.

    `departs` says how our figure differs from the paper's, and `reads` lists its tables.
    """
    return [
        {
            "paper": plot.paper,
            "name": plot.name,
            "title": plot.title,
            "caption": plot.caption,
            "departs": plot.departs,
            "reads": plot.table_ids,
        }
        for plot in plan.figures(folders)
    ]


def figure_files(plan: Plan, folders: list[Folder]) -> list[str]:
    """The files of these papers' figures, and the tables that those read."""
    plots = plan.figures(folders)
    pictures = [paths.figure(plot.id, kind) for plot in plots for kind in layout.FIGURE_KINDS]
    tables = {paths.table(name) for plot in plots for name in plot.table_ids}
    return list(map(str, pictures + sorted(tables)))


def manuscripts(plan: Plan) -> list[str]:
    """The files of the papers' LaTeX sources, and each paper's checked.json.

    That file records the wording that each statement had when it was checked.
    """
    folders = [folder for folder in plan.main() if folder.paper.latex]
    records = [path for folder in folders for path in folder.path.glob(RECORD)]
    sources = [path for folder in folders for path in folder.manuscript.files]
    return list(map(str, records + sources))


def templates(plan: Plan) -> list[str]:
    """The files that a page is made from: our templates, static files and published tables.

    The papers' panels are included too. A panel is a script that a paper adds to the explorer, the
    part of the report in which a reader picks a setting and sees which conditions hold.
    """
    folders = (layout.TEMPLATES, layout.STATIC, PUBLISHED)
    ours = [path for folder in folders for path in layout.files_in(folder).values()]
    panels = [path for folder in plan.main() for path in folder.path.glob(layout.PANEL)]
    return list(map(str, ours + panels))
