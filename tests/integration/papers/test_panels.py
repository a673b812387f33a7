"""Every built-in figure can be drawn as one panel of a what-if figure."""

import pandas as pd
import pytest

from lowrank_audit.config import variants
from lowrank_audit.paper import catalogue
from lowrank_audit.pipeline import paths, store
from lowrank_audit.stages.plot import drawn

FIGURES = [plot for paper in catalogue.find(catalogue.BUILT_IN) for plot in paper.figures]


@pytest.mark.parametrize("plot", FIGURES, ids=lambda plot: plot.id)
def test_every_figure_can_be_a_panel(smoke_run, plot):
    tables = [store.read(smoke_run / paths.table(name)) for name in plot.table_ids]
    doubled = [variants.stacked([({"x": "a"}, table), ({"x": "b"}, table)]) for table in tables]
    rows = len(pd.read_csv(smoke_run / paths.figure(plot.id, "csv")))
    with drawn(plot, doubled, "") as (_, numbers):
        assert numbers.variant.value_counts().to_dict() == {"x = a": rows, "x = b": rows}
