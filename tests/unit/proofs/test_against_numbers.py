"""Random questions with logarithms, exponentials and constants, against evaluation in numbers."""

import random
import re
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import product
from typing import NamedTuple

import mpmath
import pytest

from lowrank_audit.proofs import wording
from lowrank_audit.proofs.decide import decide
from lowrank_audit.proofs.solver import Undecided

MP = mpmath.mp.clone()
MP.dps = 800
# Pairs of sizes. A yes is sampled at the first; a family may need a later one to settle.
SIZES = [[MP.mpf(10) ** x for x in pair] for pair in ((40, 240), (120, 600), (10**16, 10**32))]
ROUNDING = MP.mpf(10) ** -200

# y has a range, x is bounded in terms of y, and the step compares x with y. @ is a constant.
RANGES = [
    [],
    ["y >= 2"],
    ["y <= 1/2"],
    ["y <= 0.9"],
    ["y >= 2", "y <= n**@"],
    ["y <= 1/n"],
    ["y >= 2", "y <= log(n)"],
    ["y >= 1/2", "y <= 2"],
    ["y >= @*log(n)"],
]
FUNCTIONS_OF_Y = [
    "1",
    "y",
    "1/y",
    "log(n)",
    "log(n)/y",
    "log(y)",
    "log(1/y)",
    "log(n*y)",
    "log(1 + y)",
    "n",
    "1/n",
    "n**y",
    "exp(-y)",
    "(1 - y)",
    "sqrt(y)",
    "(log(n) + log(y))",
    "max(y, 1)",
]
FUNCTIONS_OF_X = [
    "x",
    "log(x)",
    "exp(-@*x)",
    "exp(x)",
    "exp(-x*y)",
    "(1 - y)**x",
    "2**(-x)",
    "(x - y)",
    "log(1 + x)",
    "(1 - exp(-x))",
    "n**(-x)",
    "(x + y)",
    "x/log(x)",
    "log(x*y)",
    "pi*x**2",
]
CONSTANTS = ["1", "1", "2", "3", "(1/2)", "0.9"]
VALUES_OF_Y = [
    "2",
    "1/2",
    "0.9",
    "1/n",
    "1/n**2",
    "n",
    "n**3",
    "sqrt(n)",
    "log(n)",
    "3*log(n)",
    "1/log(n)",
    "1 - 1/n",
    "1 + 1/n",
]
FACTORS_OFF_THE_BOUND = ["1", "2", "1/2", "n", "1/n"]


class Question(NamedTuple):
    step: str
    givens: list[str]
    bound_on_x: str  # the right side of the last given
    exact: bool


def random_question(rng):
    def with_constants(text):
        return re.sub("@", lambda _: rng.choice(CONSTANTS), text)

    relation = rng.choice([">=", "<=", "=="])
    bound = with_constants(f"@*{rng.choice(FUNCTIONS_OF_Y)}")
    sides = [
        with_constants(rng.choice(FUNCTIONS_OF_X)),
        with_constants(f"@*{rng.choice(FUNCTIONS_OF_Y)}"),
    ]
    rng.shuffle(sides)
    givens = [*map(with_constants, rng.choice(RANGES)), f"x {relation} {bound}"]
    return Question(" >= ".join(sides), givens, bound, exact=rng.random() < 0.2)


def exp(x):
    if abs(x) > MP.mpf(10) ** 700:
        raise OverflowError
    return MP.exp(x)


def log(x):
    if abs(x - 1) < MP.mpf(10) ** -700:  # only rounding would be left
        raise ArithmeticError
    return MP.log(x)


@cache
def compiled(text):
    """Compile a formula so that each of its numbers has full precision."""
    return compile(re.sub(r"\d+", r"mpf(\g<0>)", text.replace("0.9", "(9/10)")), text, "eval")


def value(text, names):
    """Raises an ArithmeticError for what is not a positive number that fits in memory."""
    if any(re.search(rf"\*\*\(?-?{x}", text) and names[x] > 1e300 for x in names):
        raise OverflowError
    functions = {"mpf": MP.mpf, "log": log, "exp": exp, "sqrt": MP.sqrt, "pi": MP.pi}
    number = eval(compiled(text), functions | names)
    if not (MP.im(number) == 0 and 0 < number < MP.inf):
        raise ArithmeticError
    return number


def margin(comparison, names):
    """The side that should be larger, over the other."""
    left, relation, right = re.split(" (>=|<=|==) ", comparison)
    ratio = value(left, names) / value(right, names)
    return {">=": ratio, "<=": 1 / ratio, "==": min(ratio, 1 / ratio)}[relation]


def setting(family, n):
    names = {"n": n}
    for name, text in family.items():
        names[name] = value(text, names)
    return names


def refutes(family, question, positive, sizes):
    """Whether the givens hold at both sizes, and the step fails."""
    margins = []
    for n in sizes:
        names = setting(family, n)
        for quantity in positive:
            value(quantity, names)  # This raises an error unless it is positive.
        if any(margin(given, names) < 1 - ROUNDING for given in question.givens):
            return False
        margins.append(margin(question.step, names))
    earlier, later = margins
    return later < 0.95 if question.exact else later < 0.7 * earlier


def sample_counterexample(question, positive):
    """Look near the givens' edge for a family along which the step fails, and ends far below 1."""
    sizes = SIZES[0]
    for y, factor in product(VALUES_OF_Y, FACTORS_OFF_THE_BOUND):
        family = {"y": y, "x": f"({factor})*{question.bound_on_x}"}
        with suppress(ArithmeticError):
            if not refutes(family, question, positive, sizes):
                continue
            if question.exact or margin(question.step, setting(family, sizes[-1])) < 0.1:
                return family
    return None


def check_answer(seed):
    """Fail if numbers contradict the answer to a random question. Return the kind of answer."""
    question = random_question(random.Random(seed))
    try:
        answer = decide(question.step, question.givens, exact=question.exact)
    except Undecided:
        return "undecided"
    if answer.holds:
        assert sample_counterexample(question, answer.positive) is None, (seed, question)
        return "yes"
    refuted = []
    for sizes in SIZES:
        with suppress(ArithmeticError):
            refuted.append(refutes(wording.family(answer), question, [], sizes))
    if not refuted:
        return "no, beyond numbers"
    assert any(refuted), (seed, question)
    return "no, and sampled" if sample_counterexample(question, answer.positive) else "no"


@pytest.mark.slow
def test_no_wrong_yes_and_no_wrong_no():
    counts = Counter(map(check_answer, range(60)))
    assert counts["yes"] >= 10
    # The families that test a yes find most of the noes, so they would find a wrong yes.
    assert counts["no, and sampled"] >= max(10, counts["no"])
