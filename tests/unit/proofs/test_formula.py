"""A formula's number, SymPy expression, typeset forms and JavaScript all say the same."""

import json
import math
import pickle
import random
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sympy

from lowrank_audit.base.errors import InputError
from lowrank_audit.formula import Formula
from lowrank_audit.paper import evaluate

VALUES = {"n": 50.0, "p": 0.3, "E": 2.5, "gamma": 1.7, "N": 4.0, "S": 0.9}


def random_formula(rng, depth=3):
    """Positive by construction, so that it has a value."""
    if not depth:
        return rng.choice([*VALUES, "2", "0.25", "log(n)", "(n - p)"])
    a, b = random_formula(rng, depth - 1), random_formula(rng, depth - 1)
    return rng.choice(
        [
            f"({a} + {b})",
            f"{a} * {b}",
            f"{a} / ({b})",
            f"({a})**{rng.choice(['2', '-1', '(1/3)', '-0.5', 'p'])}",
            f"sqrt({a})",
            f"max({a}, {b}, 1)",
            f"min({a}, {b})",
            f"exp(-p) * abs(-{a})",
            f"log(1 + {a})",
        ]
    )


FORMULAS = [Formula(random_formula(random.Random(seed))) for seed in range(40)]


def test_the_number_is_that_of_the_sympy_expression():
    substitutions = {
        sympy.Symbol(name, positive=True): sympy.Float(x, 30) for name, x in VALUES.items()
    }
    table = pd.DataFrame([VALUES] * 2)
    for formula in FORMULAS:
        exact = float(formula.expr.xreplace(substitutions))
        assert formula(VALUES) == pytest.approx(exact, rel=1e-11), formula
        assert formula.over(table).tolist() == pytest.approx([exact] * 2, rel=1e-11), formula


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_gives_the_same_number():
    tiny = Formula("n**-10 * sqrt(p) + n**-11")
    square = Formula("(p - n)**2")
    pairs = [f"[{f.javascript()}, {f.javascript(log10=True)}]" for f in [*FORMULAS, square]]
    script = (
        f"let s = {json.dumps(VALUES)}; const all = [{', '.join(pairs)}]; s = {{n: 1e100, p: 1}};"
    )
    script += f"console.log(JSON.stringify([all, {tiny.javascript(log10=True)}]))"
    out = subprocess.run(["node"], input=script, capture_output=True, text=True, check=True)
    results, log_of_tiny = json.loads(out.stdout)
    for formula, (plain, log10) in zip([*FORMULAS, square], results, strict=True):
        assert [plain, 10**log10] == pytest.approx([formula(VALUES)] * 2, rel=1e-10), formula
    assert log_of_tiny == pytest.approx(-1000)


def test_no_step_overflows():
    assert f"{Formula('n**-10').precise({'n': 1e100}):.3e}" == "1.000e-1000"
    back = Formula("(n**-10 * n**12) / n**2 + log(n**10) / log(n)")
    assert back({"n": 1e100}) == pytest.approx(11)
    assert back.array({"n": np.array([[10, 1e100]])}) == pytest.approx(np.array([[11, 11]]))
    assert Formula("0 >= n**-10")({"n": 1e100}) is False


@pytest.mark.parametrize(
    "text", ["log(x - 1)", "sqrt(-x)", "1 / (x - 1)", "max(x, y)", "(-x)**0.5"]
)
def test_scalars_and_columns_agree_where_there_is_no_value(text):
    values = {"x": 1.0, "y": math.nan}
    np.testing.assert_equal(Formula(text)(values), Formula(text).over(pd.DataFrame([values]))[0])


@pytest.mark.parametrize(
    ("text", "unicode", "latex"),
    [
        ("lam * mu / np", "λμ/(np)", r"\frac{\lambda \mu}{np}"),
        ("beta0 * n**(-1/4)", "β₀ n^(−1/4)", r"\beta_{0} n^{-1/4}"),
        ("log(n)**2 * n", "log²n · n", r"\log^{2} n \cdot n"),
        ("a - (b - c)", "a − (b − c)", "a - (b - c)"),
        ("a / (b / c)", "a/(b/c)", r"\frac{a}{\frac{b}{c}}"),
        ("(a**2)**3", "(a²)³", "(a^{2})^{3}"),
        ("(-a)**2 - -b", "(−a)² − (−b)", "(-a)^{2} - (-b)"),
        ("exp(-n / 32)", "exp(−n/32)", r"\exp\left(-\frac{n}{32}\right)"),
        ("7e6 * log(2 * n)", "7·10⁶ log(2n)", r"7 \cdot 10^{6} \, \log(2 n)"),
        ("2 * (1 / n)", "2 (1/n)", r"2 \cdot \frac{1}{n}"),
        ("last_error", "last_error", r"\mathrm{last\_error}"),
    ],
)
def test_a_formula_is_typeset_with_only_the_brackets_that_it_needs(text, unicode, latex):
    assert (Formula(text).unicode(), Formula(text).latex()) == (unicode, latex)


def test_an_authors_symbols_are_bracketed_and_a_constant_can_be_hidden():
    formula = Formula("gap**2 <= 2 * total")
    symbols = {"gap": r"\|x - y\|", "total": "a + b"}
    assert formula.latex(symbols, hidden_constant=True) == r"\|x - y\|^{2} \lesssim 2 (a + b)"


def test_exponents_gives_the_power_of_each_factor():
    bound = Formula("3 * lam * mu * sqrt(log(n) / (n * p)) * (1 + eta)**t")
    expected = {"lam": 1, "mu": 1, "log(n)": 0.5, "n": -0.5, "p": -0.5, "(eta + 1)**t": 1}
    assert bound.exponents() == expected


def test_definitions_give_way_to_values():
    formula = pickle.loads(pickle.dumps(Formula("C * s", {"C": 2, "s": "sqrt(p)"})))
    assert (formula.names, formula({"p": 9}), formula({"p": 9, "C": 1})) == (("p",), 6, 3)
    assert formula.over(pd.DataFrame({"p": [9], "C": [5]}))[0] == 15
    with pytest.raises(InputError, match="needs a value for p"):
        formula({})


def test_mathematical_signs_are_read_as_python():
    assert Formula("lambda · n^2 ≳ 1").tree == Formula("lam * n**2 >= 1").tree


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("print(1)", "not allowed"),
        ("n.real", "not allowed"),
        ("'a'", "not allowed"),
        ("n if p else 1", "not allowed"),
        ("log(n, 2)", "one value"),
        ("plane < 'a'", "not allowed"),
        ("n @ 2 == 0", "not allowed"),
        ("n is p", "not allowed"),
        ("n in p", "takes a list"),
        ("0 < (0 < n < 1) < 2", "chain"),
        ("2 n", "Python arithmetic"),
        ("", "Python arithmetic"),
        ("9**9**9", "power above"),
        ("((2 * n)**100)**100", "power above"),
        ("exp(exp(99))", "power above"),
        ("(1e300 * n)**900", "2000 digits"),
        ("1e999", "below 1e308"),
        ("n + " * 300 + "1", "1000 characters"),
        ("-" * 900 + "n", "deep|Python arithmetic"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_outside_the_language_is_refused_with_a_reason(text, reason):
    with pytest.raises(InputError, match=reason):
        Formula(text)


ROWS = pd.DataFrame(
    {
        "a": [0, 1, 2, 3],
        "b": [1.0, math.nan, 1.5, 4.0],
        "run": [True, False, True, False],
        "plane": ["line", "p & q", "lambda  ^", "line"],
    }
)


@pytest.mark.parametrize(
    "text",
    [
        "a > 1 & b < 2",
        "a < 1 | a > 1 & b > 2",
        "(a < 1 | a > 1) & b > 2",
        "a > 0 and not run or b == 1",
        "~run & a > 1",
        "~(b > 1)",
        "0 < a <= 2",
        "b != 1",
        "run == True",
        "plane == 'line' & a > 0",
        'plane != "p & q"',
        "'lambda  ^' == plane",
        "plane in ['line', 'nk']",
        "a not in [0, 3]",
        "(a > 1) * b",
        "b < inf",
    ],
)
def test_logic_and_text_mean_what_they_do_in_pandas(text):
    expected = ROWS.eval(text, engine="python")
    pd.testing.assert_series_equal(evaluate(text, ROWS), expected, check_names=False)
    one_by_one = [Formula(text)(row | {"inf": math.inf}) for row in ROWS.to_dict("records")]
    np.testing.assert_equal(one_by_one, expected.tolist())


def test_comparisons_count_as_numbers_and_a_missing_value_is_false():
    assert evaluate("(a > 0) + (a > 1) - (a > 2)", ROWS).tolist() == [0, 1, 2, 1]
    assert evaluate("b & a < 2", ROWS).tolist() == [True, False, False, False]
    beyond_floats = evaluate("(10 * a)**400 > 1 & plane == 'line'", ROWS)
    assert beyond_floats.tolist() == [False, False, False, True]


@pytest.mark.parametrize("text", ["plane > 1", "2 * plane", "log(plane)"])
def test_text_is_no_number(text):
    with pytest.raises(InputError, match="text as a number"):
        evaluate(text, ROWS)


@pytest.mark.parametrize("text", ["1 < n < 2", "n > 1 & p > 0", "n != 1", "(n > 1) <= p"])
def test_logic_is_only_evaluated(text):
    formula = Formula(text)
    assert not formula.relation
    for use in (formula.latex, formula.javascript, formula.exponents, lambda: formula.sides):
        with pytest.raises(InputError, match="chain"):
            use()


def test_a_power_that_appears_only_once_names_cancel_is_refused():
    with pytest.raises(InputError, match="at most 1000"):
        _ = Formula("9**(n - n + 1e9)").expr


def test_declaring_and_evaluating_load_nothing_heavy():
    code = (
        "import sys, lowrank_audit.sbm.proofs.statements as m;"
        "m.THEOREM[1].holds_from(dict(n=9, k=2, p=0.5, q=0.1));"
        "print({'sympy', 'z3', 'numpy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
