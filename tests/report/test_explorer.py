"""The explorer beside `lowrank-audit check`."""

import json
import shlex
from itertools import product

import numpy as np
import pytest
from typer.testing import CliRunner

from lowrank_audit.cli import check
from lowrank_audit.errors import InputError
from lowrank_audit.report import wording

pytestmark = pytest.mark.xdist_group("smoke")

LENGTHS = ["T1", "T1_log_free", "T1_fixed_start", "T2_prime", "T2"]
PAPER = {"n": 5000, "p": 0.1, "mu": 1, "sigma": 0, "beta0": 2e-4, "eta": 0.1, "lam": 1}
GRAPH = {"n": 1000, "k": 2, "p": 0.5, "q": 0.1}
# Between them they give every reason for a phase to have no length.
EDGES = [
    {"n": 2},
    {"beta0": 1},
    {"beta0": 3},
    {"beta0": 100},
    {"eta": 1},
    {"eta": 1e-9},
    {"n": 1e100, "beta0": 1e-300},
    {"n": 1e100, "mu": 1e90},
    {"lam": 1e-100, "eta": 5e98},
    {"p": 1, "sigma": 1},
]


def completion_settings():
    rng = np.random.default_rng(0)
    grid = product((3, 500, 1e6, 1e10, 1e45, 1e100), (0.01, 1), (0.02, 0.1))
    drawn = [
        {"n": 10 ** rng.uniform(2, 100) ** rng.uniform(0.3, 1), "p": 10 ** rng.uniform(-4, 0)}
        | {"mu": rng.uniform(1, 10), "sigma": 10 ** rng.uniform(-20, 0)}
        | {"beta0": 10 ** rng.uniform(-30, 0), "eta": rng.uniform(0.02, 0.5)}
        | {"lam": 10 ** rng.uniform(-1, 0.5)}
        for _ in range(60)
    ]
    tied = [{"n": n, "p": p, "eta": eta, "beta0": 1 / n} for n, p, eta in grid]
    return [PAPER | change for change in (*EDGES, *tied, *drawn)]


def sbm_settings():
    chances = ((0.5, 0.1), (0.12, 0.05), (1, 0), (0.99, 0.9), (1e-6, 1e-9), (1e-200, 0))
    grid = product((40, 1000, 1e9, 2.6e21, 1e100), (1, 2, 40), chances)
    return [{"n": n, "k": k, "p": p, "q": q} for n, k, (p, q) in grid]


def nearly(value):
    return pytest.approx(value, rel=1e-9, abs=0) if isinstance(value, float) else value


def invoked(arguments):
    return CliRunner().invoke(check.app, [*arguments, "--json"], catch_exceptions=False)


def checked(paper, setting):
    options = [f"--{key.replace('lam', 'lambda')}={value!r}" for key, value in setting.items()]
    return json.loads(invoked([paper, *options]).stdout)


@pytest.mark.parametrize(
    ("paper", "settings"), [("completion", completion_settings()), ("sbm", sbm_settings())]
)
def test_the_mathematics_agrees_with_the_command(visit, paper, settings):
    script = f"all => JSON.stringify(all.map(setting => theory.{paper}.check(setting)))"
    answers, reasons = json.loads(visit().evaluate(script, settings)), set()
    for setting, ours in zip(settings, answers, strict=True):
        theirs = checked(paper, setting)
        del theirs["setting"]
        for mine, other in zip(ours.pop("conditions"), theirs.pop("conditions"), strict=True):
            del other["hidden_constant"]
            assert mine == {key: nearly(value) for key, value in other.items()}, setting
        assert ours.pop("T_star", 0) == nearly(theirs.pop("T_star", 0)), setting
        assert ours == theirs, setting
        reasons |= {reason[:10] for reason in theirs.get("reasons", {}).values()}
    assert len(reasons) == (6 if paper == "completion" else 0)


def assert_page_shows_what_its_command_prints(page, paper):
    root = page.locator(f"#explorer-{paper}")
    program, action, *arguments = shlex.split(root.locator(".command").inner_text())
    assert (program, action) == ("lowrank-audit", "check")
    printed = json.loads(invoked(arguments).stdout)
    for key, value in printed["setting"].items():
        assert float(page.input_value(f"#{paper}-{key}")) == value
    for key in LENGTHS * (paper == "completion"):
        expected = "none" if printed[key] is None else f"{printed[key]:,}"
        assert root.locator(f"dd.{key}").inner_text() == expected
    conditions = printed["conditions"]
    met, holds_from = (root.locator(f".conditions td:nth-child({i})") for i in (2, 6))
    assert met.all_inner_texts() == ["yes" if one["met"] else "no" for one in conditions]
    assert holds_from.all_inner_texts() == [
        wording.size(one["smallest_n"] or np.inf) for one in conditions
    ]
    return printed


def pictures(page, paper):
    return page.locator(f"#explorer-{paper} canvas").evaluate_all(
        "all => all.map(canvas => canvas.toDataURL())"
    )


@pytest.mark.parametrize(
    ("paper", "moves"),
    [
        ("completion", {"n": "End", "p": "Home", "beta0": "PageUp", "eta": "PageDown"}),
        ("sbm", {"p": "End", "q": "PageUp", "k": "ArrowRight", "n": "End"}),
    ],
)
def test_each_slider_moves_the_numbers_and_the_charts(visit, paper, moves):
    page = visit()
    before = assert_page_shows_what_its_command_prints(page, paper)
    for key, press in moves.items():
        drawn = pictures(page, paper)
        page.press(f"#explorer-{paper} [data-for={key}]", press)
        after = assert_page_shows_what_its_command_prints(page, paper)
        assert after["setting"][key] != before["setting"][key]
        assert pictures(page, paper) != drawn
        before = after
    assert after["setting"]["n"] == 1e100


def test_the_start_follows_n_until_the_reader_sets_it(visit):
    page = visit()
    page.fill("#completion-n", "1e100")
    assert page.input_value("#completion-beta0") == "1e-100"
    assert page.inner_text("dd.T2") == "3,648"
    page.fill("#completion-beta0", "1")
    page.fill("#completion-n", "1000")
    assert page.input_value("#completion-beta0") == "1"


def test_a_phase_without_a_length_says_why(visit):
    page = visit()
    for edge in EDGES:
        for key, value in (PAPER | edge).items():
            page.fill(f"#completion-{key}", str(value))
        printed = assert_page_shows_what_its_command_prints(page, "completion")
        reading = page.inner_text("#explorer-completion .reading")
        assert all(reason in reading for reason in printed["reasons"].values())


@pytest.mark.parametrize(
    ("paper", "good", "bad"),
    [
        ("completion", PAPER, {"n": 1e101, "p": 0, "mu": 1e4, "sigma": -1, "beta0": 0, "eta": 0}),
        ("sbm", GRAPH, {"n": 1, "k": 1001, "p": 1.5, "q": 0.5}),
    ],
)
def test_it_refuses_what_the_command_refuses(visit, paper, good, bad):
    page = visit()
    problem = page.locator(f"#explorer-{paper} .problem")
    for key, value in good.items():
        page.fill(f"#{paper}-{key}", str(value))
    for key, value in bad.items():
        with pytest.raises(InputError):
            checked(paper, good | {key: value})
        for typed in (str(value), "", "ten"):
            page.fill(f"#{paper}-{key}", typed)
            assert "must be" in problem.inner_text()
        page.fill(f"#{paper}-{key}", str(good[key]))
        assert problem.inner_text() == ""
