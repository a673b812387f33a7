r"""TeX's conditionals, \if ... \else ... \fi, and the flags that they test.

`primitives.py` lists these functions for `Expansion`, the stream of tokens that expands macros and
calls them. If a condition cannot be decided, both of its branches are read, so that no theorem is
missed. `outline.py` warns if it finds a theorem in such a branch.

Each function is given the `source`, from whose front it takes its arguments, and the `command` that
called it. A flag is a named truth value, such as one that \newif declares. \setflag and \ifflag are
not TeX's commands but our own, which prelude.tex and the functions here use.
"""

import operator
import re

from lowrank_audit.manuscript.expansion import Expansion, Macro
from lowrank_audit.manuscript.tokens import braced

_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def begin(source: Expansion, command: str) -> None:
    r"""Run any \if... command. If its condition is false, skip its first branch."""
    holds = _evaluate(source, command)
    # An undecided conditional is recorded by its file and line, and a decided one by "".
    source.open_conditionals.append(source.command.place if holds is None else "")
    if holds is False:
        _skip_to(source, "\\else")


def reach_else(source: Expansion, command: str) -> None:
    """The first branch has been read, so skip the second, unless the condition was undecided."""
    if source.open_conditionals and not source.open_conditionals[-1]:
        _skip_to(source, "\\fi")


def end(source: Expansion, command: str) -> None:
    r"""Run \fi, which closes the innermost conditional."""
    if source.open_conditionals:
        source.open_conditionals.pop()


def _evaluate(source: Expansion, command: str) -> bool | None:
    """Return whether the condition holds, or None if we cannot tell."""
    if command == "\\ifdefined":
        return source.is_macro(source.take_name())
    if command == "\\ifx":
        return _have_same_meaning(source, source.take_name(), source.take_name())
    if command == "\\if" and source.take(r"0(?!0)"):  # authors write \if0 to leave text out
        return False
    if command == "\\ifnum":
        left = _take_number(source)
        sign = source.take("[<=>]")
        right = _take_number(source)
        if sign and left is not None and right is not None:
            return _COMPARISONS[sign](left, right)
    return source.flags.get(command.removeprefix("\\if"))


def _have_same_meaning(source: Expansion, first: str, second: str) -> bool | None:
    r"""Decide \ifx for two commands, or return None if their meanings are not known to us."""
    both_known = source.is_macro(first) and source.is_macro(second)
    tests_if_defined = "undefined" in first + second  # as in \ifx\name\undefined
    if both_known or tests_if_defined:
        return source.macros.get(first) == source.macros.get(second)
    return None


def _take_number(source: Expansion) -> int | None:
    """Take digits, or a macro that expands to them."""
    text = source.take(r"-?\d+")
    if not text:
        command = source.take(r"\\\w+")
        text = source.text_of([command]) if command else ""
    return int(text) if re.fullmatch(r"-?\d{1,9}", text) else None


def _skip_to(source: Expansion, stop: str) -> None:
    r"""Drop tokens up to this conditional's `stop` or \fi, passing over any nested conditionals."""
    depth = 0
    while source.more_in_file():
        token = source.pending.pop()
        if depth == 0 and token in (stop, "\\fi"):
            if token == "\\fi":
                source.push(["\\fi"])  # it must still be run, to close the conditional
            return
        if source.is_conditional(token):
            depth += 1
        elif token == "\\fi":
            depth -= 1
    source.report("this condition has no \\fi, so the rest of its file is left out")


def new_if(source: Expansion, command: str) -> None:
    r"""Run \newif\ifNAME, which declares a flag and the macros \NAMEtrue and \NAMEfalse."""
    name = source.take_name()[len("\\if") :]
    source.flags[name] = False
    for value in ("true", "false"):
        source.define(f"\\{name}{value}", Macro(["\\setflag", *braced(name), *braced(value)]))


def set_flag(source: Expansion, command: str) -> None:
    r"""Run \setflag{NAME}{true} or \setflag{NAME}{false}."""
    name = source.take_text()
    source.flags[name] = source.take_text() == "true"


def if_flag(source: Expansion, command: str) -> None:
    r"""Run \ifflag{NAME}{IF TRUE}{IF FALSE}."""
    name = source.take_text()
    if_true = source.take_argument()
    if_false = source.take_argument()
    source.push(if_true if source.flags.get(name) else if_false)


def if_then_else(source: Expansion, command: str) -> None:
    r"""Run \ifthenelse{TEST}{IF TRUE}{IF FALSE}. Only the test \boolean{NAME} is decided."""
    test = source.take_text()
    if flag := re.fullmatch(r"\\boolean ?\{(.*?)\}", test):
        source.push(["\\ifflag", *braced(flag[1])])
    else:
        # We never decide \ifcase. So wrapping both branches in \ifcase ... \fi has them both read,
        # and marked as lying in an undecided conditional.
        source.push(["\\ifcase", *source.take_argument(), *source.take_argument(), "\\fi"])
