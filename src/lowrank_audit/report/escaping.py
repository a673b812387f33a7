"""Escape plain text for Markdown and for LaTeX, as Jinja itself does for HTML.

Every value in a .md or .tex template passes through here, by way of `report/prose.py`.
"""

import re
import unicodedata
from itertools import groupby

from lowrank_audit.formula.typeset import GREEK

# This matches each character to escape: one of Markdown's signs, an underscore at the edge of a
# word, or the colon of "://", which would start a link. Markdown takes an underscore between
# letters or digits literally, so those are left alone and file names stay readable.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|#$&~@]|(?<![a-z0-9])_|_(?![a-z0-9])|:(?=//)")

# How LaTeX writes a character in running text.
_TEXT = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the \\ that ends a table's row, LaTeX would take a bare [ or * as part of that command.
    "[": "{[}",
    "*": "{*}",
    "–": "--",
    "—": "---",
    "’": "'",
    "‘": "`",
    "“": "``",
    "”": "''",
    "†": r"\dag{}",
    "§": r"\S{}",
    "¼": "1/4",
    "½": "1/2",
}
# How LaTeX writes a character that needs math mode.
_MATH = {letter: "\\" + name for name, letter in GREEK.items()} | {
    "−": "-", "±": r"\pm", "×": r"\times", "·": r"\cdot", "√": r"\surd", "∞": r"\infty",
    "≤": r"\le", "≥": r"\ge", "≲": r"\lesssim", "≳": r"\gtrsim", "≈": r"\approx", "≍": r"\asymp",
    "≠": r"\ne", "→": r"\to", "∈": r"\in", "‖": r"\|", "ℓ": r"\ell", "′": "{}'", "°": r"{}^\circ",
    "…": r"\ldots", "∑": r"\sum", "⌈": r"\lceil", "⌉": r"\rceil", "ε": r"\varepsilon",
    "φ": r"\varphi",
}  # fmt: skip
# LaTeX's accent command for each of Unicode's combining marks.
_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING CEDILLA}": "c",
}
# Unicode's decomposition of a character such as ² or ₀ starts with one of these tags.
_SCRIPT_COMMANDS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
# This matches one character, with any combining accents that follow it.
_CHARACTER_WITH_MARKS = re.compile(".[\u0300-\u036f]*")


class Verbatim(str):
    """Text that the templates do not escape: a paper's key, or LaTeX that its code wrote."""


def markdown(text: str) -> str:
    r"""Return the text on one line, with all of Markdown's markup escaped.

    >>> print(markdown("<b>x*</b> | [a](b)\n# c"))
    \<b\>x\*\</b\> \| \[a\](b) \# c
    """
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def latex(text: str) -> str:
    r"""Return ASCII that pdfLaTeX typesets with amssymb. An unknown character shows as its code.

    >>> print(latex("50% of β₀ ≲ 10⁻⁹ for x̃, 猫"))
    50\% of $\beta$\textsubscript{0} $\lesssim$ 10\textsuperscript{$-$9} for \~{x}, U+732B
    """
    one_line = unicodedata.normalize("NFC", " ".join(text.split()))
    parts = []
    for command, characters in groupby(_CHARACTER_WITH_MARKS.findall(one_line), _script_command):
        escaped = "".join(map(_character_in_latex, characters))
        parts.append(f"{command}{{{escaped}}}" if command else escaped)
    return "".join(parts)


def _script_command(character: str) -> str:
    """Return the command that raises or lowers this character, or "" if it is on the line."""
    tag = unicodedata.decomposition(character[0]).partition(" ")[0]
    return _SCRIPT_COMMANDS.get(tag, "")


def _character_in_latex(character: str) -> str:
    """Write one character, which combining marks may follow."""
    if character[0] not in _TEXT and character[0] not in _MATH:
        # This splits é into e and an accent, and the ligature ﬁ into f and i.
        character = unicodedata.normalize("NFKD", character)
    base = character[0]
    if base in _MATH:
        text = f"${_MATH[base]}$"
    elif base in _TEXT:
        text = _TEXT[base]
    elif base.isascii() and base.isprintable():
        text = base
    else:
        text = f"U+{ord(base):04X}"
    for mark in character[1:]:
        if mark in _ACCENTS:
            text = f"\\{_ACCENTS[mark]}{{{text}}}"
        elif not unicodedata.combining(mark):  # the next letter of a ligature
            text += _character_in_latex(mark)
    return text
