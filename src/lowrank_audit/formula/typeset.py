"""Writes a `Formula` as Unicode text or as LaTeX, with its factors in the order written.

Figures, tables and the report show formulas in these forms. Other modules also import the
dictionaries below, such as `GREEK`, to spell names in the same way. A formula is a tree of `Node`s,
each with an operator `op` and its operands `args`.

>>> from lowrank_audit.formula.syntax import parse
>>> tree = parse("lam * mu / sqrt(n) <= log(n)**2")
>>> UnicodeWriter({}, hidden_constant=True).write(tree)
'λμ/√n ≲ log²n'
>>> print(LatexWriter({}, hidden_constant=False).write(tree))
\\frac{\\lambda \\mu}{\\sqrt{n}} \\le \\log^{2} n
"""

import re
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from lowrank_audit.base.numerals import RAISED
from lowrank_audit.formula.syntax import Node

GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "zeta": "ζ",
    "eta": "η", "theta": "θ", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν",
    "xi": "ξ", "pi": "π", "rho": "ρ", "sigma": "σ", "tau": "τ", "phi": "φ",
    "chi": "χ", "psi": "ψ", "omega": "ω", "Gamma": "Γ", "Delta": "Δ", "Theta": "Θ",
    "Lambda": "Λ", "Sigma": "Σ", "Phi": "Φ", "Psi": "Ψ", "Omega": "Ω",
}  # fmt: skip
ABBREVIATIONS = {"lam": "lambda", "eps": "epsilon"}
COMPOUNDS = {"log_n": "log n", "eta_lam": "ηλ", "n_sigma": "nσ"}  # names that spell an expression
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SIGNS = {">=": "≥", ">": ">", "<=": "≤", "<": "<", "==": "="}
SIGNS_UP_TO_A_CONSTANT = {">=": "≳", ">": "≳", "<=": "≲", "<": "≲", "==": "≍"}
LATEX_SIGNS = {"≥": r"\ge", "≤": r"\le", "≳": r"\gtrsim", "≲": r"\lesssim", "≍": r"\asymp"}
MANY_ZEROS = "0000"  # a whole number that ends in these is written with a power of ten


class Precedence(IntEnum):
    """How tightly a piece of text binds. It gets brackets where a higher precedence is needed."""

    SUM = 0  # a + b
    PRODUCT = 1  # a b
    FUNCTION = 2  # log n
    POWER = 3  # n²
    ATOM = 4  # n


class Piece(NamedTuple):
    text: str
    precedence: Precedence


def symbol(name: str) -> str:
    """Write a name that spells a Greek letter as that letter, and any other name as it is.

    >>> symbol("beta0"), symbol("lam"), symbol("T2")
    ('β₀', 'λ', 'T2')
    """
    stem = name.rstrip("0123456789")
    letter = GREEK.get(ABBREVIATIONS.get(stem, stem))
    if letter is None:
        return name
    return letter + name.removeprefix(stem).translate(SUBSCRIPTS)


class UnicodeWriter:
    """Writes a formula's tree as one line of Unicode text.

    The private methods lay the formula out. The methods after them supply the notation, and
    `LatexWriter` overrides those. `symbols` gives the author's own text for any name, and
    `hidden_constant` writes ≲ for ≤.
    """

    def __init__(self, symbols: Mapping[str, str], hidden_constant: bool) -> None:
        self.symbols = symbols
        self.relation_signs = SIGNS_UP_TO_A_CONSTANT if hidden_constant else SIGNS

    def write(self, node: Node, at_least: Precedence = Precedence.SUM) -> str:
        """Write a node, in brackets if its precedence is below `at_least`."""
        text, precedence = self._piece(node)
        return text if precedence >= at_least else self.bracket(text)

    def _piece(self, node: Node) -> Piece:
        args = node.args
        match node.op:
            case "number":
                return self._number(node)
            case "name":
                return self._name(node.name)
            case ">=" | ">" | "<=" | "<" | "==":
                sign = self.sign(self.relation_signs[node.op])
                return Piece(f"{self.write(args[0])} {sign} {self.write(args[1])}", Precedence.SUM)
            case "+" | "-":
                return self._sum(node)
            case "neg":
                operand = self.write(args[0], Precedence.PRODUCT)
                return Piece(self.sign("-") + operand, Precedence.SUM)
            case "*" | "/":
                return self._product(node)
            case "**":
                return self._power(*args)
            case "log":
                return self._log(args[0], self.function_name("log"))
            case "sqrt":
                return Piece(self.root(args[0]), Precedence.FUNCTION)
            case "abs":
                return Piece(self.bars(self.write(args[0])), Precedence.ATOM)
            case _:
                arguments = self.bracket(", ".join(self.write(arg) for arg in args))
                return Piece(self.function_name(node.op) + arguments, Precedence.ATOM)

    def _number(self, node: Node) -> Piece:
        digits, _, exponent = repr(node.value).removesuffix(".0").partition("e")
        if not exponent and digits.endswith(MANY_ZEROS):
            exponent = str(len(digits) - 1)
            digits = f"{node.value / 10 ** int(exponent):.15g}"
        if not exponent:
            return Piece(digits, Precedence.ATOM)
        power_of_ten = self.power("10", str(int(exponent)))
        if digits == "1":
            return Piece(power_of_ten, Precedence.POWER)
        return Piece(self.times(digits, power_of_ten, node), Precedence.PRODUCT)

    def _name(self, name: str) -> Piece:
        if name in self.symbols:
            return Piece(self.symbols[name], _guess_precedence(self.symbols[name]))
        # Three names of columns spell an expression: log n, the product n p, and the product η λ.
        if name == "log_n":
            return Piece(self.function_name("log") + " n", Precedence.FUNCTION)
        if name == "np":
            return Piece(name, Precedence.PRODUCT)
        if name == "eta_lam":
            return Piece(self.letter("eta") + self.letter("lambda"), Precedence.PRODUCT)
        match = re.fullmatch(r"(.+?)_?(\d*)", name)  # Final digits become a subscript.
        assert match
        stem, subscript = match.groups()
        return Piece(self.letter(ABBREVIATIONS.get(stem, stem), subscript), Precedence.ATOM)

    def _sum(self, node: Node) -> Piece:
        left, right = node.args
        if node.op == "-" or right.op == "neg":  # as in a − (b − c) and a + (−b)
            right_text = self.write(right, Precedence.PRODUCT)
        else:
            right_text = self.write(right)
        return Piece(f"{self.write(left)} {self.sign(node.op)} {right_text}", Precedence.SUM)

    def _product(self, node: Node) -> Piece:
        if unsigned := _without_minus(node):
            return self._piece(Node("neg", (unsigned,)))
        left, right = node.args
        if node.op == "/":
            return Piece(self.fraction(left, right), Precedence.PRODUCT)
        text = self.times(self.factor(left), self.factor(right), _last_factor(left))
        return Piece(text, Precedence.PRODUCT)

    def _power(self, base: Node, exponent: Node) -> Piece:
        exponent_text = self._exponent(exponent)
        if base.op == "log" and not exponent.names:  # as in log²n
            return self._log(base.args[0], self.power(self.function_name("log"), exponent_text))
        return Piece(self.power(self.write(base, Precedence.ATOM), exponent_text), Precedence.POWER)

    def _exponent(self, node: Node) -> str:
        """A fraction in an exponent is written on one line, even in LaTeX."""
        if unsigned := _without_minus(node):
            size = self._exponent(unsigned) if unsigned.op == "/" else self.factor(unsigned)
            return self.sign("-") + size
        if node.op == "/":
            numerator = self.write(node.args[0], Precedence.PRODUCT)
            return f"{numerator}/{self.write(node.args[1], Precedence.POWER)}"
        return self.write(node)

    def _log(self, argument: Node, log: str) -> Piece:
        """`log` is the text of the function, which may carry a power."""
        text, precedence = self._piece(argument)
        if precedence < Precedence.ATOM and argument.op != "log":
            text = self.bracket(text)
        # Write "log n" with a space, but "log²n" without one.
        elif log[-1] not in "⁰¹²³⁴⁵⁶⁷⁸⁹":
            text = " " + text
        return Piece(log + text, Precedence.FUNCTION)

    def factor(self, node: Node) -> str:
        """On one line, a fraction needs brackets to be a factor."""
        return self.write(node, Precedence.FUNCTION if node.op == "/" else Precedence.PRODUCT)

    def letter(self, stem: str, subscript: str = "") -> str:
        return GREEK.get(stem, stem) + subscript.translate(SUBSCRIPTS)

    def sign(self, sign: str) -> str:
        return sign.replace("-", "−")

    def function_name(self, name: str) -> str:
        return name

    def bracket(self, text: str) -> str:
        return f"({text})"

    def bars(self, text: str) -> str:
        return f"|{text}|"

    def times(self, left: str, right: str, last: Node) -> str:
        """Write a product. `last` is the last factor of `left`.

        After a logarithm, a dot shows where its argument ends, as in log n · p.
        """
        if right[0].isdigit():
            return f"{left}·{right}"
        if _is_log(last) or (last.op == "sqrt" and _is_log(last.args[0])):
            return f"{left} · {right}"
        last_text = self.write(last)
        after_small_letter = len(last_text) == 1 and not last_text.isupper()
        if after_small_letter and (len(right) == 1 or right.startswith("√")):  # as in λμ and σ√n
            return left + right
        return f"{left} {right}"

    def fraction(self, numerator: Node, denominator: Node) -> str:
        above = self.factor(numerator)
        below = self.write(denominator, Precedence.FUNCTION)
        return f"{above} / {below}" if " " in above + below else f"{above}/{below}"

    def power(self, base: str, exponent: str) -> str:
        if re.fullmatch(r"[-−]?\d+", exponent):
            return base + exponent.replace("−", "-").translate(RAISED)
        if re.fullmatch(r"−?[\w.]+", exponent):
            return f"{base}^{exponent}"
        return f"{base}^({exponent})"

    def root(self, argument: Node) -> str:
        at_least = Precedence.FUNCTION if argument.op == "log" else Precedence.ATOM
        return "√" + self.write(argument, at_least)


class LatexWriter(UnicodeWriter):
    """The same layout, in LaTeX's notation."""

    def factor(self, node: Node) -> str:
        return self.write(node, Precedence.PRODUCT)

    def letter(self, stem: str, subscript: str = "") -> str:
        if stem in GREEK:
            stem = "\\" + stem
        elif len(stem) > 1 or stem == "_":
            stem = r"\mathrm{" + stem.replace("_", r"\_") + "}"
        return f"{stem}_{{{subscript}}}" if subscript else stem

    def sign(self, sign: str) -> str:
        return LATEX_SIGNS.get(sign, sign)

    def function_name(self, name: str) -> str:
        return "\\" + name

    def bracket(self, text: str) -> str:
        is_tall = r"\frac" in text or r"\sqrt" in text
        return rf"\left({text}\right)" if is_tall else f"({text})"

    def bars(self, text: str) -> str:
        return rf"\left|{text}\right|"

    def times(self, left: str, right: str, last: Node) -> str:
        looks_like_mixed_number = last.op == "number" and right.startswith(r"\frac")
        if right[0].isdigit() or looks_like_mixed_number or _is_log(last):
            return rf"{left} \cdot {right}"
        if re.search(r"\\log|\\mathrm", left + right):  # Upright words need a thin space.
            return rf"{left} \, {right}"
        return f"{left} {right}"

    def fraction(self, numerator: Node, denominator: Node) -> str:
        return rf"\frac{{{self.write(numerator)}}}{{{self.write(denominator)}}}"

    def power(self, base: str, exponent: str) -> str:
        return f"{base}^{{{exponent}}}"

    def root(self, argument: Node) -> str:
        return rf"\sqrt{{{self.write(argument)}}}"


def _guess_precedence(text: str) -> Precedence:
    """Guess how tightly an author's own text for a name binds, from its unenclosed operators."""
    # Remove whatever is enclosed: in LaTeX's norm bars, in plain bars, in brackets or in braces.
    outside = re.sub(r"\\\|.*?\\\||\|.*?\||\(.*\)|\{.*?\}", "", text)
    if re.search(r"[-+±]|\\pm", outside):
        return Precedence.SUM
    if re.search(r"[/ ]|\\frac", outside):
        return Precedence.PRODUCT
    return Precedence.POWER if "^" in outside else Precedence.ATOM


def _is_log(node: Node) -> bool:
    """Whether it is a logarithm or a power of one."""
    base = node.args[0] if node.op == "**" else node
    return base.op == "log" or node.name == "log_n"


def _last_factor(node: Node) -> Node:
    return _last_factor(node.args[1]) if node.op == "*" else node


def _without_minus(node: Node) -> Node | None:
    """Turn −a b / c, which Python reads as ((−a) b) / c, into a b / c. None if it has no minus."""
    if node.op == "neg":
        return node.args[0]
    if node.op not in ("*", "/"):
        return None
    left, right = node.args
    unsigned = _without_minus(left)
    return None if unsigned is None else node._replace(args=(unsigned, right))
