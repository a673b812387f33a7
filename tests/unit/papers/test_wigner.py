"""The example paper. `make test-install` runs it from a wheel, outside the checkout."""

import pytest
from running import ROOT
from scipy.stats import ks_2samp

from lowrank_audit import simulate

FOLDER = ROOT / "examples" / "wigner"


@pytest.mark.slow
@pytest.mark.parametrize("theta", [0.5, 2])
def test_the_tridiagonal_model_has_the_law_of_the_dense_matrix(theta):
    settings = {"n": 12, "theta": theta, "trials": 1000}
    dense, fast = (simulate(f"{FOLDER}/{name}", **settings) for name in ("sweep", "sizes"))
    other = simulate(f"{FOLDER}/sizes", **settings | {"theta": theta + 0.3})
    for column in ("top", "overlap"):
        assert ks_2samp(dense[column], fast[column]).pvalue > 0.001
        assert ks_2samp(dense[column], other[column]).pvalue < 0.001
