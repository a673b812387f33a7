r"""The commands that define macros: \newcommand, \def, \let and their like.

An `Expansion` is the stream of a LaTeX source's tokens, in which macros are expanded as they are
read. When it meets one of these commands, it calls the function that primitives.py lists for it.
That function takes the command's arguments off the stream, `source`. A definition in a form that we
cannot follow is skipped, so that its macro stays as text.

A `Macro` has a body and `defaults`, with one item for each argument: the default's tokens if the
argument is optional, and None if it is required.
"""

import re

from lowrank_audit.manuscript.expansion import Expansion, Macro, Unexpandable
from lowrank_audit.manuscript.tokens import join, tokenise_fragment

_COUNTER_REGISTER = "\\c@"  # LaTeX keeps the counter NAME in \c@NAME
# A command that is \let to one of these counts as undefined.
_UNDEFINED = ("\\relax", "\\undefined", "\\@undefined", "")


def new_command(source: Expansion, command: str) -> None:
    r"""Run \newcommand{\NAME}[COUNT][DEFAULT]{BODY}, or a command like it."""
    name, macro = _take_latex_definition(source)
    if command != "\\providecommand" or not source.is_macro(name):
        source.define(name, macro)


def new_environment(source: Expansion, command: str) -> None:
    r"""As in LaTeX, the environment NAME is the two macros \NAME and \endNAME."""
    name, opening = _take_latex_definition(source)
    source.define(f"\\{name}", opening)
    source.define(f"\\end{name}", Macro(_take_body(source)))


def _take_latex_definition(source: Expansion) -> tuple[str, Macro]:
    source.take_star()
    name = join(source.take_argument()).strip()
    count = source.take_optional_text()
    first_default = source.take_optional()
    defaults: list[list[str] | None] = []
    if re.fullmatch("[1-9]", count):
        defaults = [first_default] + [None] * (int(count) - 1)  # only the first can be optional
    return name, Macro(_take_body(source), tuple(defaults))


def _take_body(source: Expansion) -> list[str]:
    """Take a macro's body, and split it into tokens again.

    When one macro defines another, expanding the outer one turns ##1 into the two tokens # and 1.
    Splitting the text again makes them the one token #1, the inner macro's parameter.
    """
    return tokenise_fragment(join(source.take_argument()))


def new_document_command(source: Expansion, command: str) -> None:
    r"""Run \NewDocumentCommand, if each argument is m (mandatory) or O{DEFAULT} (optional)."""
    name = join(source.take_argument()).strip()
    signature = join(source.take_argument())
    body = _take_body(source)
    if re.fullmatch(r"(\s|m|O\{[^{}]*\})*", signature):
        defaults = [
            None if mandatory else tokenise_fragment(default)
            for mandatory, default in re.findall(r"(m)|O\{(.*?)\}", signature)
        ]
        source.define(name, Macro(body, tuple(defaults)))


def tex_def(source: Expansion, command: str) -> None:
    r"""Run \def\NAME#1#2{BODY}, or \gdef (global), \edef (expanded at once) or \xdef (both).

    A definition with other text among its parameters, as in \def\NAME#1,#2{BODY}, is skipped.
    """
    name = source.take_name()
    parameters = source.take_until("{")
    # `take_until` dropped the brace that opens the body, so put it back.
    source.push(["{"])
    body = _take_body(source)
    if command in ("\\edef", "\\xdef") and not parameters:
        body = tokenise_fragment(source.text_of(body))
    signature = "".join(parameters).strip()
    if re.fullmatch(r"(#\d?|\d)*", signature):
        macro = Macro(body, defaults=(None,) * signature.count("#"))
        source.define(name, macro, local=command in ("\\def", "\\edef"))


def let(source: Expansion, command: str) -> None:
    r"""Run \let\NAME=\TARGET, which copies the present meaning of a counter, flag or command.

    A flag is a Boolean such as \ifdraft, made by \newif. If the target is not a macro, it is copied
    as an `Unexpandable`, so that defining it later does not change \NAME.
    """
    name = source.take_name()
    source.take("=")
    # The target is a command, or else a single character.
    target = source.take(r"\\[\s\S]+|\S")
    target_flag = target.removeprefix("\\if")
    if name.startswith(_COUNTER_REGISTER) and target.startswith(_COUNTER_REGISTER):
        source.counters.add_alias(
            name.removeprefix(_COUNTER_REGISTER), target.removeprefix(_COUNTER_REGISTER)
        )
    elif name.startswith("\\if") and target.startswith("\\if") and target_flag in source.flags:
        source.flags[name.removeprefix("\\if")] = source.flags[target_flag]
    elif target in _UNDEFINED:
        source.define(name, None)
    else:
        source.define(name, source.macros.get(target) or Macro([Unexpandable(target)]))
