"""The JavaScript that is generated from the predictor, run in Node.js."""

import json
import shutil
import subprocess
from itertools import product

import pandas as pd
import pytest
from running import ROOT

from lowrank_audit.sbm.predictor import CONSTANTS, predict
from lowrank_audit.sbm.predictor_script import javascript

SIZES = [(2, 1), (2, 2), (34, 2), (1000, 5), (3000, 30), (6e4, 70), (1e100, 2), (1e9, 10**9)]
PROBABILITIES = [1e-200, 1e-4, 0.2, 0.9, 1.0]
Q_OVER_P = [0, 0.3, 0.9, 1 - 1e-12]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_predicts_the_same_as_python():
    settings = [
        (n, k, p, ratio * p) for (n, k), p, ratio in product(SIZES, PROBABILITIES, Q_OVER_P)
    ]
    scored = pd.read_csv(ROOT / "benchmarks" / "predictor" / "score.csv")
    settings += scored[["n", "k", "p", "q"]].head(60).itertuples(index=False)
    cases = [(*setting, method) for setting, method in product(settings, CONSTANTS)]
    program = (
        f"{javascript()}console.log(JSON.stringify({json.dumps(cases)}"
        ".map(([n, k, p, q, method]) => predictRecovery({ n, k, p, q }, method))));"
    )
    node = subprocess.run(["node"], input=program, capture_output=True, text=True, check=True)
    for case, from_script in zip(cases, json.loads(node.stdout), strict=True):
        expected = predict(*case)
        assert from_script["chance"] == pytest.approx(expected.chance, abs=1e-9), case
        assert from_script["sentence"] == expected.sentence
        assert from_script["tested"] == expected.tested
