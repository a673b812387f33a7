"""Tables to a PNG, a PDF and the CSV of what they show."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pandas as pd

from lowrank_audit.config import sections, variants
from lowrank_audit.paper import style as styles
from lowrank_audit.paper.catalogue import resolve
from lowrank_audit.paper.tables_and_figures import Plot
from lowrank_audit.pipeline import store
from lowrank_audit.pipeline.plan import table_ids

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lowrank_audit.pipeline.job import Job
    from lowrank_audit.pipeline.plan import Plan

NOTE_POINTS = 6.5


def experiments_shown(plan: Plan, plot: Plot) -> list[tuple[str, str]]:
    """The paper and name of each experiment whose tables a figure reads."""
    return [
        (folder.key, one.name)
        for folder in plan.folders
        for one in folder.experiments
        if {*table_ids(folder, one.name)} & {*plot.table_ids}
    ]


def changes(plan: Plan, plot: Plot) -> str:
    """A sentence on the settings behind a figure that are not the default ones, if any."""
    given, default = plan.dumped
    changed: dict[str, Any] = {}
    for paper, name in experiments_shown(plan, plot):
        usual = dict(sections.leaves(default[paper][name]))
        own = sections.leaves(given[paper][name])
        changed |= {".".join(keys): value for keys, value in own if value != usual.get(keys)}
        changed |= {"seed": given["seed"]} if given["seed"] != default["seed"] else {}
    return f"Changed from the default: {variants.described(changed)}." if changed else ""


@contextmanager
def drawn(plot: Plot, tables: list[pd.DataFrame], note: str) -> Iterator[tuple[Figure, Any]]:
    """The figure, with a panel for each variant, and its numbers. Save it inside the block."""
    panels, (width, height) = variants.panels(tables), plot.size
    across = 2 if len(panels) > 1 and width < styles.PAGE * 0.7 else 1
    down = math.ceil(len(panels) / across)
    lines = textwrap.wrap(note, round(17 * width * across))
    height = down * (height + 0.2 * (len(panels) > 1)) + 1.4 * len(lines) * NOTE_POINTS / 72
    with styles.canvas(across * width, height) as figure:
        places: Any = [figure]
        if len(panels) > 1 or lines:
            places = figure.subfigures(down, across, squeeze=False).flat
        if lines:
            look: Any = {"fontsize": NOTE_POINTS, "color": styles.GREY, "parse_math": False}
            figure.supxlabel("\n".join(lines), x=0.01, ha="left", **look)
        numbers = []
        for (title, own), place in zip(panels.items(), places, strict=False):
            if len(panels) > 1:
                place.suptitle(title, fontweight="bold", parse_math=False)
                place = place.subfigures()  # so that the function can set a title of its own
            numbers.append(_panel(plot, place, own, title))
        styles.typeset_numbers(figure)
        yield figure, pd.concat(numbers, ignore_index=True)


def _panel(plot: Plot, place: Any, tables: list[pd.DataFrame], title: str) -> pd.DataFrame:
    if any(table.columns.empty for table in tables):
        place.text(0.5, 0.5, "The archive has no trials for this figure.", ha="center")
        return pd.DataFrame({"trials": [0]})
    numbers = plot.frame(place, *tables)
    return numbers.assign(**{variants.COLUMN: title}) if title else numbers


def run(job: Job, function: str, note: str, style: Any, caption: str) -> None:
    """`note` goes under the figure. `caption` is for `snakemake --report`."""
    styles.use(style)
    png, pdf, csv = job.outputs
    tables = list(map(store.read, job.inputs["tables"]))
    with drawn(resolve(function), tables, note) as (figure, numbers):
        styles.save(figure, png)
        figure.set_layout_engine("none")  # keep the layout that the PNG found
        styles.save(figure, pdf)
    store.write_csv(numbers, csv)
