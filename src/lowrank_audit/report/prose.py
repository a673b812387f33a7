"""Typeset a plain-text sentence: symbols for columns' names, raised powers and `code`.

Templates call `prose` as a filter. It returns marked spans of text, which become HTML, Markdown or
LaTeX only when the template prints them, so one sentence serves all three.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from markupsafe import escape

from lowrank_audit.base.numerals import typeset_numbers
from lowrank_audit.report import escaping, wording
from lowrank_audit.report.quoted import Quotation

# An exponent after ^ has one of three forms: in round brackets, which may be nested three deep; in
# braces; or bare, as in n^0.1, n^−1, e^√log n or n^−(1−a)/4.
_IN_BRACKETS = r"\((?P<round>(?:[^()]|\((?:[^()]|\([^()]*\))*\))+)\)"
_IN_BRACES = r"\{(?P<curly>[^{}]+)\}"
_BARE = r"(?P<bare>[-−]?(?:√log |√)?\w+(?:\.\d+)?|[-−]\([^()]+\)(?:/\d+)?)"
_CODE_OR_POWER = re.compile(rf"`(?P<code>[^`]+)`|\^(?:{_IN_BRACKETS}|{_IN_BRACES}|{_BARE})")
# This matches a run of white space, except for no-break spaces.
_BREAKABLE_SPACE = re.compile(r"[^\S\u00a0]+")
# This matches a text from its first visible character to its last.
_BETWEEN_OUTER_SPACES = re.compile(r"\S(.*\S)?")

_HTML_MARKUP = {"plain": "{}", "raised": "<sup>{}</sup>", "code": "<code>{}</code>"}
_LATEX_MARKUP = {"plain": "{}", "raised": r"\textsuperscript{{{}}}", "code": r"\texttt{{{}}}"}


class Span(NamedTuple):
    style: Literal["plain", "raised", "code"]
    text: str


@dataclass(frozen=True)
class Prose:
    """A typeset sentence, which is not yet escaped for any language."""

    spans: list[Span]

    def write(self, escape_text: Callable[[str], str], markup: dict[str, str]) -> str:
        parts = []
        for span in self.spans:
            # `escape_text` may strip the spaces at the ends of a text, and those between spans must
            # stay. So it is given only what lies between them.
            escaped = _BETWEEN_OUTER_SPACES.sub(lambda words: escape_text(words[0]), span.text)
            parts.append(markup[span.style].format(escaped))
        return "".join(parts)

    def __html__(self) -> str:
        """Jinja calls this in an HTML template, in place of escaping the object."""
        return self.write(lambda text: str(escape(text)), _HTML_MARKUP)


def prose(text: str) -> Prose | Quotation:
    """Typeset a sentence. A quotation from a LaTeX source typesets itself, and is left alone.

    >>> print(prose("At n = 1e+200, eta_lam is 6.7e-05 < n^(−log log n); -0.00 or -0.5").__html__())
    At n = 10²⁰⁰, ηλ is 6.7 × 10⁻⁵ &lt; n<sup>−log log n</sup>; 0.00 or −0.5
    """
    if isinstance(text, Quotation):
        return text
    text = _BREAKABLE_SPACE.sub(" ", text).strip()
    spans = []
    position = 0
    for match in _CODE_OR_POWER.finditer(text):
        spans.append(Span("plain", _with_symbols_and_numbers(text[position : match.start()])))
        if match["code"]:
            spans.append(Span("code", match["code"]))
        else:
            exponent = match["round"] or match["curly"] or match["bare"]
            spans.append(Span("raised", _with_symbols_and_numbers(exponent)))
        position = match.end()
    spans.append(Span("plain", _with_symbols_and_numbers(text[position:])))
    return Prose(spans)


def _with_symbols_and_numbers(text: str) -> str:
    return typeset_numbers(wording.with_symbols(text))


def as_markdown(value: object) -> str:
    """Write any value that a Markdown template prints. Markdown allows HTML's tags."""
    return _write(value, escaping.markdown, _HTML_MARKUP)


def as_latex(value: object) -> str:
    """Write any value that a LaTeX template prints."""
    return _write(value, escaping.latex, _LATEX_MARKUP)


def _write(value: object, escape_text: Callable[[str], str], markup: dict[str, str]) -> str:
    if isinstance(value, Prose):
        return value.write(escape_text, markup)
    if isinstance(value, escaping.Verbatim):
        return value
    return escape_text(str(value))
