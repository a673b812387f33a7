"""Random questions with logarithms, exponentials and constants, against evaluation in numbers."""

import random
import re
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import product

import mpmath

from lowrank_audit.proofs import wording
from lowrank_audit.proofs.decide import decide
from lowrank_audit.proofs.solver.orders import Undecided

MP = mpmath.mp.clone()
MP.dps = 800
# Pairs of sizes. A yes is sampled at the first; a family may need a later one to settle.
SIZES = [[MP.mpf(10) ** x for x in pair] for pair in ((40, 240), (120, 600), (10**16, 10**32))]
ROUNDING = MP.mpf(10) ** -200

# y has a range, x is bounded in terms of y, and the step compares x with y. @ is a constant.
RANGES = [[], ["y >= 2"], ["y <= 1/2"], ["y <= 0.9"], ["y >= 2", "y <= n**@"], ["y <= 1/n"]]
RANGES += [["y >= 2", "y <= log(n)"], ["y >= 1/2", "y <= 2"], ["y >= @*log(n)"]]
OF_Y = ["1", "y", "1/y", "log(n)", "log(n)/y", "log(y)", "log(1/y)", "log(n*y)", "log(1 + y)"]
OF_Y += ["n", "1/n", "n**y", "exp(-y)", "(1 - y)", "sqrt(y)", "(log(n) + log(y))", "max(y, 1)"]
OF_X = ["x", "log(x)", "exp(-@*x)", "exp(x)", "exp(-x*y)", "(1 - y)**x", "2**(-x)", "(x - y)"]
OF_X += ["log(1 + x)", "(1 - exp(-x))", "n**(-x)", "(x + y)", "x/log(x)", "log(x*y)", "pi*x**2"]
CONSTANTS = ["1", "1", "2", "3", "(1/2)", "0.9"]
YS = ["2", "1/2", "0.9", "1/n", "1/n**2", "n", "n**3", "sqrt(n)", "log(n)", "3*log(n)", "1/log(n)"]
YS += ["1 - 1/n", "1 + 1/n"]


def question(rng):
    def filled(text):
        return "".join(rng.choice(CONSTANTS) if each == "@" else each for each in text)

    relation, bound = rng.choice([">=", "<=", "=="]), filled(f"@*{rng.choice(OF_Y)}")
    sides = [filled(rng.choice(OF_X)), filled(f"@*{rng.choice(OF_Y)}")]
    rng.shuffle(sides)
    givens = [*map(filled, rng.choice(RANGES)), f"x {relation} {bound}"]
    return " >= ".join(sides), givens, bound, rng.random() < 0.2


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
    return compile(re.sub(r"\d+", r"mpf(\g<0>)", text.replace("0.9", "(9/10)")), text, "eval")


def value(text, names):
    """Raises an ArithmeticError for what is not a positive number that fits in memory."""
    if any(re.search(rf"\*\*\(?-?{x}", text) and names[x] > 1e300 for x in names):
        raise OverflowError
    known = {"mpf": MP.mpf, "log": log, "exp": exp, "sqrt": MP.sqrt, "pi": MP.pi}
    found = eval(compiled(text), known | names)
    if not (MP.im(found) == 0 and 0 < found < MP.inf):
        raise ArithmeticError
    return found


def ratio(comparison, names):
    """The side that should be larger, over the other."""
    left, relation, right = next(
        comparison.partition(each) for each in (" >= ", " <= ", " == ") if each in comparison
    )
    found = value(left, names) / value(right, names)
    return {" >= ": found, " <= ": 1 / found, " == ": min(found, 1 / found)}[relation]


def refutes(family, step, givens, positive, exact, sizes=SIZES[0]):
    """Whether the givens hold at both sizes and the step fails."""
    margins = []
    for n in sizes:
        names = {"n": n}
        for name, text in family.items():
            names[name] = value(text, names)
        for each in positive:
            value(each, names)
        if any(ratio(each, names) < 1 - ROUNDING for each in givens):
            return False
        margins.append(ratio(step, names))
    return margins[1] < 0.95 if exact else margins[1] < 0.7 * margins[0]


def sampled(step, givens, bound, positive, exact):
    """A family at or near the givens' edge along which the step fails, and ends far below 1."""
    for y, by in product(YS, ["1", "2", "1/2", "n", "1/n"]):
        family = {"y": y, "x": f"({by})*{bound}"}
        try:
            if refutes(family, step, givens, positive, exact):
                names = {"n": SIZES[0][1]}
                names["y"] = value(y, names)
                names["x"] = value(family["x"], names)
                if exact or ratio(step, names) < 0.1:
                    return family
        except ArithmeticError:
            continue
    return None


def outcome(seed):
    step, givens, bound, exact = asked = question(random.Random(seed))
    try:
        answer = decide(step, givens, exact=exact)
    except Undecided:
        return "undecided"
    if answer.holds:
        assert sampled(step, givens, bound, answer.positive, exact) is None, (seed, asked)
        return "yes"
    shown = []
    for sizes in SIZES:
        with suppress(ArithmeticError):
            shown.append(refutes(wording.family(answer), step, givens, [], exact, sizes))
    if not shown:
        return "no, beyond numbers"
    assert any(shown), (seed, asked)
    return "no, and sampled" if sampled(step, givens, bound, answer.positive, exact) else "no"


def test_no_wrong_yes_and_no_wrong_no():
    counts = Counter(map(outcome, range(60)))
    assert counts["yes"] >= 10
    # The families that test a yes find most of the noes, so they would find a wrong yes.
    assert counts["no, and sampled"] >= max(10, counts["no"])
