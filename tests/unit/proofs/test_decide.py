"""The decision procedure, against brute force and on the edges of its language."""

import json
import random
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pytest
from typer.testing import CliRunner

from lowrank_audit.base.errors import InputError
from lowrank_audit.cli.main import app
from lowrank_audit.formula import Formula
from lowrank_audit.proofs import wording
from lowrank_audit.proofs.decide import decide
from lowrank_audit.proofs.solver import Undecided, simplex

# Brute force takes log n = 1000 and log log n = 1. A term's logarithm is then a plane over
# (log x, log y), and the least margin lies at a corner, where two pairs of planes cross.
PLANES = {"x": (1, 0, 0), "y": (0, 1, 0), "n": (0, 0, 1000), "log(n)": (0, 0, 1)}
BOX = [(1, 0, 1e5), (1, 0, -1e5), (0, 1, 1e5), (0, 1, -1e5)]


class Side(NamedTuple):
    text: str
    planes: np.ndarray  # a row for each of its terms
    pick: Callable  # np.max or np.min, whichever gives the term that sets its size


def random_term(rng):
    powers = {name: rng.choice([-1, 0, 0, 0.5, 1, 2]) for name in PLANES}
    if rng.random() >= 0.3:  # A power of n would decide most questions alone, so make it rare.
        powers["n"] = 0
    product = " * ".join(f"{name}**{power}" for name, power in powers.items())
    plane = np.dot(list(powers.values()), list(PLANES.values()))
    return f"{rng.choice([1, 3, 0.1])} * {product}", plane


def random_side(rng):
    a, plane_a = random_term(rng)
    b, plane_b = random_term(rng)
    planes = np.array([plane_a, plane_b])
    single = Side(a, planes[:1], np.max)
    compound = [
        Side(f"{a} + {b}", planes, np.max),
        Side(f"min({a}, {b})", planes, np.min),
        Side(f"1/({a} + {b})", -planes, np.min),
    ]
    return rng.choice([single] * 5 + compound)


def log_margins(comparisons):
    """The logarithm of each comparison's margin, at every corner."""
    lines = list(BOX)
    for larger, smaller in comparisons:
        lines += [a - b for a, b in combinations([*larger.planes, *smaller.planes], 2)]
    corners = np.array([np.cross(a, b) for a, b in combinations(lines, 2)])
    corners = corners[corners[:, 2] != 0]
    points = (corners / corners[:, 2:]).T

    def log_size(side):
        return side.pick(side.planes @ points, axis=0)

    margins = [log_size(larger) - log_size(smaller) for larger, smaller in comparisons]
    return np.array(margins).round(6)


def test_random_questions_get_the_answer_that_brute_force_gives():
    outcomes = set()
    refused = 0
    for seed in range(100):
        rng = random.Random(seed)
        pairs = [(random_side(rng), random_side(rng)) for _ in range(rng.choice([3, 4, 5]))]
        step, *givens = (
            rng.choice([f"{a.text} >= {b.text}", f"{b.text} <= {a.text}"]) for a, b in pairs
        )
        margins = log_margins(pairs)
        allowed = (margins[1:] >= 0).all(axis=0)
        if not allowed.any():
            with pytest.raises(Undecided, match="contradict"):
                decide(step, givens)
            outcomes.add("contradiction")
            continue
        least = margins[0, allowed].min()
        try:
            answer = decide(step, givens)
        except Undecided:  # brute force ignores the constants, which a no must meet
            assert least < 0, seed
            refused += 1
            continue
        assert answer.holds == (least >= 0), seed
        if abs(least) < 50:
            assert answer.spare_logs == pytest.approx(least, abs=1e-5), seed
        else:  # A power of n is at stake.
            assert answer.spare_logs is None, seed
        if answer.holds:
            assert decide(step, [givens[index] for index in answer.needs]).holds, seed
        outcomes.add((answer.holds, answer.spare_logs is None))
    assert len(outcomes) == 5
    assert refused <= 3


@pytest.mark.parametrize(
    ("step", "given", "holds", "spare_logs"),
    [
        ("a + b >= sqrt(a * b)", [], True, 0),
        ("1000 * n <= n", [], True, 0),
        ("log(n)**1000 <= n**0.001", [], True, None),
        ("x <= 1", ["x <= log(n)**0.001"], False, -0.001),
        ("log(log(n)) <= 1", [], False, 0),
        ("log(log(n))**9 <= log(n)", [], True, 1),
        ("log(n**2 + 1) <= log(n)", [], True, 0),
        ("sqrt(log(n)**2) >= 1", [], True, 1),
        ("(18 * n)**0.333333333 <= n**(1/3)", [], True, None),
        ("p - q <= p", [], True, 0),
        ("p - q >= p", [], False, None),
        ("p - q >= p", ["q <= p / log(n)"], True, 0),
        ("p - q >= p", ["q <= p / 2"], True, 0),
        ("p * (1 - p) >= p", [], False, None),
        ("1 - 1 / log(n) >= 1", [], True, 0),
        ("(e * n / k)**k >= 2**k", ["k <= n"], True, 0),
        ("0.9**t <= eps", ["t >= 10 * log(1 / eps)"], True, 0),
        ("0.9**t <= eps", ["t >= 9 * log(1 / eps)"], False, None),
        ("n**a <= n", ["a <= 1"], True, 0),
        ("n**a <= n", ["a <= 1.01"], False, None),
        ("log(k) <= n", [], False, None),
        ("log(1 + 1 / n) <= 1 / n", [], True, 0),
        ("x <= 1", ["x > 0"], False, None),
        ("exp(-n / 32) <= n**-100", [], True, None),
        ("exp(n) <= n**100", [], False, None),
        ("exp(-2 * log(n)) <= 1 / n**2", [], True, 0),
        ("exp(sqrt(log(n))) <= log(n)**50", [], False, None),
        ("n**(-log(log(n))) <= n**-5", [], True, None),
        ("x == y", ["x <= y"], False, None),
        ("x == y", ["x <= y", "y <= 2 * x"], True, 0),
        ("p <= 1", [], False, None),
    ],
)
def test_a_step_gets_its_answer_and_its_spare_logs(step, given, holds, spare_logs):
    answer = decide(step, given)
    assert (answer.holds, answer.spare_logs) == (holds, spare_logs)
    assert (answer.witness is None) == holds
    assert wording.certificate(answer) and wording.spare(answer)


def test_little_o_needs_a_margin_that_grows():
    assert not decide("x <= y", ["x <= y"], little_o=True).holds
    assert decide("x <= y", ["x <= y / log(log(n))"], little_o=True).holds


@pytest.mark.parametrize(
    ("step", "given", "reason"),
    [
        ("C * log(n) <= sqrt(n)", [], "holds if C does not vary; declare"),
        ("p - q >= p", ["q ≲ p / 2"], "Write out a given's constant"),
        ("x**t <= 1", [], "above or below 1; give which"),
        ("n * exp(-n * p) <= 1", ["n * p ≳ 2 * log(n)"], "Write out a given's constant"),
        ("log(x) <= 1", ["x <= 1 / 2"], r"write log\(1/x\)"),
        ("1 - x >= 1", ["x <= 1 / 2", "x >= 2 / 3"], "contradict each other as typed"),
        ("x <= 1", ["x >= n", "y <= 1", "y >= 2"], "meets each given as typed"),
        ("x >= 0", [], "positive"),
        ("x / 0 >= 1", [], "positive"),
        ("-x <= 1", [], "positive"),
        ("abs(p - q) <= p", [], "sign"),
        ("(n + 1)**2 - n**2 <= n", [], "depends on constants"),
        ("p - q <= 1", ["q - p <= 1"], "both be positive"),
        ("1 - q >= p - q", ["1 - p <= 1"], "no proof was found"),  # true, but not by orders
        ("x <= 1", ["n <= log(n)"], "contradict"),
        ("x <= 1", [f"a{i} + b{i} >= 1" for i in range(9)], "256 cases"),
        ("x <= 1", ["x <= n"] * 41, "40 givens"),
        (" * ".join(f"(a{i} + b{i})" for i in range(20)) + " >= 1", [], "64 terms"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_outside_the_language_it_says_so(step, given, reason):
    with pytest.raises(Undecided, match=reason):
        decide(step, given)


def test_a_wrong_answer_from_the_solver_is_caught(monkeypatch):
    maximise = simplex.maximise

    def skewed(*problem, **options):
        return {column: 2 * value for column, value in maximise(*problem, **options).items()}

    monkeypatch.setattr(simplex, "maximise", skewed)
    with pytest.raises(Undecided, match="exact check"):
        decide("skewed >= 1", ["skewed >= n"])


def implies(*arguments):
    return CliRunner().invoke(app, ["implies", *arguments], catch_exceptions=False)


@pytest.mark.parametrize(
    "arguments",
    [
        ["p*(1-p) >= p", "--given", "p <= 0.9"],
        ["lam - e >= lam", "--given", "e <= lam/2"],
        ["pi*n <= n"],
        ["C*log(n) <= sqrt(n)", "--constant", "C"],
        ["s*log(d)/n <= 1", "--given", "n >= s*log(d)"],
        ["log(1/delta)/n <= eps**2", "--given", "n >= log(1/delta)/eps**2"],
        ["n*exp(-n*p) <= 1", "--given", "n*p >= 2*log(n)"],
        ["log(T)/T <= 1/sqrt(T)", "--large", "T"],
        ["a + b <= 3*x", "--given", "a <= x", "--given", "b <= 2*x", "--exact"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_true_steps_as_papers_write_them(arguments):
    assert json.loads(implies(*arguments, "--json").stdout)["holds"] is True


@pytest.mark.parametrize(
    ("arguments", "varies"),
    [
        (["pi*n <= n", "--variable", "pi"], "pi"),
        (["C*log(n) <= sqrt(n)", "--variable", "C"], "C"),
        (["n*exp(-n*p) <= 1", "--given", "n*p >= 0.9*log(n)"], "p"),
        (["n <= T", "--large", "T"], "n"),
        (["a + b <= 2.9*x", "--given", "a <= x", "--given", "b <= 2*x", "--exact"], "a"),
    ],
)
def test_a_false_variant_of_a_true_step_gets_a_family(arguments, varies):
    answer = json.loads(implies(*arguments, "--json").stdout)
    assert answer["holds"] is False
    assert varies in answer["family"]


def test_a_family_keeps_a_constant_fixed_and_meets_the_givens_constants():
    answer = decide("n * p >= C * log(n)**3", ["n * p >= 7 * log(n)**2", "C >= 5"], constants="C")
    family = {name: Formula(text) for name, text in wording.family(answer).items()}
    assert family["C"]({}) >= 5
    assert 1e50 * family["p"]({"n": 1e50}) >= 6.999999 * np.log(1e50) ** 2


def test_implies_prints_a_yes_or_a_no_and_refuses_the_rest():
    needed = ["n*p >= mu**5 * log(n)**22", "mu >= 1"]
    given = [f"--given={comparison}" for comparison in [*needed, "p <= 1"]]
    yes = json.loads(implies("n*p >= mu**4 * log(n)**21", *given, "--json").stdout)
    assert (yes["holds"], yes["spare_logs"], yes["needs"]) == (True, 1, needed)
    no = implies("n*p >= mu**4 * log(n)**23", *given)
    assert no.exit_code == 0
    assert no.stdout.startswith("No, np ≳ μ⁴ log²³n does not follow: short by log n.\nAlong μ = 1")
    with pytest.raises(InputError, match="neither a yes nor a no"):
        implies("x**t <= 1")
    with pytest.raises(InputError, match="compares nothing"):
        implies("n * p")
