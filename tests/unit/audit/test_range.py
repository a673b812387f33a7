"""A rate that rises over a short range is no refutation."""

import numpy as np
import pandas as pd
import pytest

from lowrank_audit.audit.ledger.judging import judge
from lowrank_audit.config.settings import Config
from lowrank_audit.paper import GROWS, Claim, Rate


@pytest.mark.parametrize(("d", "verdict"), [([4, 8, 16], "not-observed"), ([4, 16, 64], "refuted")])
def test_the_same_excess_refutes_only_over_a_wide_range(d, verdict):
    table = pd.DataFrame({"d": np.repeat(d, 30)})
    table["error"] = table.d**0.7 * np.random.default_rng(0).lognormal(0, 0.02, len(table))
    check = Rate("error", "sqrt(d)", {"d": GROWS})
    claim = Claim(id="mine.lemma-1", statement="", source="stated", table="t", check=check)
    (row,) = judge([claim], lambda name: table, Config.load().audit)[0].itertuples()
    assert row.verdict == verdict
    assert ("finite size" in row.note) == (verdict == "not-observed")
