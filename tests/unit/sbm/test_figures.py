"""The bounds that are drawn over the recovery rates."""

import numpy as np
import pandas as pd
import pytest

from lowrank_audit.sbm.conditions import conditions_at
from lowrank_audit.sbm.figures.bounds import fitted_constant, margins
from lowrank_audit.sbm.figures.rates import _cell_edges


@pytest.mark.parametrize("name", ["information-limit", "vu", "size"])
def test_a_drawn_bound_has_its_conditions_margin_and_stops_where_the_model_does(name):
    settings = [(500, 3, 0.3, 0.05), (100, 16, 1.0, 0.0), (1100, 2, 0.06, 0.05)]
    stated = [c.margin for setting in settings for c in conditions_at(*setting) if c.name == name]
    np.testing.assert_allclose(margins(name, *np.transpose(settings)), stated, rtol=1e-12)
    no_model = [(500, 3, 0.05, 0.05), (500, 3, 1.01, 0.1), (2, 3, 0.5, 0.1), (500, 3, 0.5, -0.01)]
    assert np.isnan(margins(name, *np.transpose(no_model))).all()


def test_the_fitted_constant_is_the_least_that_leaves_out_every_failure():
    rows = pd.DataFrame({"theorem_margin": [1e-9, 2e-9, 3e-9, 4e-9], "rate": [0, 1, 0.98, 1]})
    assert fitted_constant(rows) == 3e-9
    assert np.isnan(fitted_constant(rows.assign(rate=1)))


def test_a_heat_map_of_probabilities_ends_at_0_and_1():
    assert _cell_edges(np.array([0, 0.5, 1]), log_scale=False).tolist() == [0, 0.25, 0.75, 1]
