"""`lowrank-audit check` never prints a number that misleads."""

import json
import re
from decimal import Decimal
from typing import NamedTuple

import pytest
from typer.testing import CliRunner

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli.check import app
from lowrank_audit.sbm.predictor import predict


def check(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


class Row(NamedTuple):
    statement: str
    condition: str
    left: str
    right: str
    met: str
    margin: str
    smallest_n: str


def conditions(line):
    """The rows of the table of conditions that the command prints."""
    after_header = check(line).split("smallest n\n")[1]
    table = after_header.split("\n\n")[0]
    return [Row(*re.split(r"\s{2,}", row)) for row in table.splitlines()]


@pytest.mark.parametrize(
    "line",
    [
        "completion --p 1",
        "completion --p 0.037 --mu 3 --eta 0.05",
        "completion --p 0.1 --mu 10.5 --beta0 100 --sigma 0.01",
        "completion --p 0.5 --beta0 1e-60 --lambda 0.5",
        "sbm --k 2 --p 0.5 --q 0.1",
        "sbm --k 30 --p 0.3 --q 0.05",
        "sbm --k 7 --p 0.9 --q 0.8",
    ],
)
def test_a_smallest_n_typed_back_in_is_met(line):
    tried = 0
    for index, row in enumerate(conditions(f"{line} --n 5000")):
        if row.smallest_n[0].isdigit():
            options = row.smallest_n.replace("with ", "")
            assert conditions(f"{line} --n {options}")[index].met == "yes", options
            tried += 1
    assert tried >= 4


def test_never_is_said_only_of_a_condition_that_does_not_depend_on_n():
    """The noise asks for 30 ≤ √log n, which holds from n = e⁹⁰⁰."""
    step, _, noise, *_ = conditions("completion --n 5000 --p 0.1 --sigma 0.006")
    assert (step.smallest_n, noise.smallest_n) == ("never", "not by 1e300")


def test_k_is_read_as_n_is():
    line = "sbm --n 1e9 --p 0.5 --q 0.1 --json --k"
    assert check(f"{line} 1e7") == check(f"{line} 10000000")
    for bad in ("2.5", "nan", "inf"):
        with pytest.raises(InputError, match="--k: must be"):
            check(f"{line} {bad}")


def test_a_smallest_n_that_cannot_be_typed_is_pointed_out():
    assert "more than --n takes" in check("completion --n 1e20 --p 0.1 --mu 1e15")
    assert "more than --n takes" not in check("completion --n 1e20 --p 0.1")


@pytest.mark.parametrize("line", ["completion --p 0.1", "sbm --k 2 --p 0.5 --q 0.1"])
def test_a_fractional_size_is_refused(line):
    with pytest.raises(InputError, match=r"--n: must be a whole number, not 2\.5"):
        check(f"{line} --n 2.5")


def test_too_large_a_start_has_no_negative_time():
    line = "completion --n 5000 --p 0.1 --beta0 100"
    assert re.search(r"T_star +none +the start is too large", check(line))
    report = json.loads(check(f"{line} --json"))
    assert report["T_star"] is None and "70.71" in report["reasons"]["T_star"]
    assert json.loads(check("completion --n 5000 --p 0.1 --beta0 70 --json"))["T_star"] > 0


def test_a_number_too_small_for_a_float_is_not_shown_as_zero():
    line = "completion --n 1e100 --p 1"
    row = conditions(line)[3]
    assert (row.left, row.right, row.met, row.margin) == ("1e-100", "1e-1000", "yes", "1e+900")
    report = json.loads(check(f"{line} --json"), parse_float=Decimal)
    assert report["conditions"][3]["rhs"] == Decimal("1e-1000")


@pytest.mark.parametrize("setting", [(1000, 2, 0.9, 0.8), (3000, 30, 0.3, 0.05), (1e100, 2, 1, 0)])
def test_the_block_model_leads_with_the_prediction(setting):
    line = "sbm --n {} --k {} --p {} --q {}".format(*setting)
    assert " ".join(check(line).split()).startswith(predict(*setting).sentence)
    for method, report in json.loads(check(f"{line} --json"))["recovery"].items():
        expected = predict(*setting, method)
        assert (report["chance"], report["tested"]) == (expected.chance, expected.tested)


def test_methods_outside_their_tested_range_are_marked():
    text = " ".join(check("sbm --n 3000 --k 30 --p 0.3 --q 0.05").split())
    assert re.findall(r"(\w+) \w+ \d+% \(extrapolated\)", text) == [
        "threshold",
        "kmeans",
        "normalized",
    ]
