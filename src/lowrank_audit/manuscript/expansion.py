r"""Expand the macros in a LaTeX source, as far as it takes to number its theorems.

`Outline` (outline.py) iterates over an `Expansion`. A *token* is a string: a command with its
backslash, a bracket, a macro's parameter such as #1, or a run of text. The base class `Stream`
keeps the unread tokens in `pending`, with the next one last. Each command is one of three things:

- a macro, which is replaced by its body;
- a primitive such as \def or \input, which is run by its Python function from `primitives`;
- anything else, which is passed on to `Outline` with the text.

prelude.tex is read before the source. It defines more of LaTeX's commands as macros.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from lowrank_audit.manuscript.counters import Counters
from lowrank_audit.manuscript.stream import Stream
from lowrank_audit.manuscript.tokens import Command, braced, join, tokenise

PRELUDE = Path(__file__).with_name("prelude.tex")
LONGEST_EXPANSION = 20_000  # tokens from one use of a macro, after which we take it to be endless
ANY_CONDITIONAL = "any conditional"  # the key of the primitive that runs every \if...

# This matches TeX's own conditionals, such as \ifx, and packages' internal ones, which have an @.
_TEX_CONDITIONAL = re.compile(r"\\if(|x|num|dim|odd|cat|case|defined|csname|[mvh]mode|pdf|.*@.*)")
# A macro that uses one of these is low-level programming, which we do not try to follow.
_LOW_LEVEL = re.compile(r"\\(\w*@[\w@]+|\w+@|csname|expandafter|futurelet|catcode)")

# A primitive is given the source, from which it takes its arguments, and its own name.
Primitive = Callable[["Expansion", str], object]


class Macro(NamedTuple):
    body: list[str]
    defaults: tuple[list[str] | None, ...] = ()  # one for each argument: None if it is required


class Unexpandable(str):
    r"""A command that is never expanded, even if a macro of that name is defined later.

    \let\a\b copies the meaning that \b has at that moment. If \b is then no macro, \a stands for
    this kind of token, so that a later definition of \b does not change \a.
    """


class Expansion(Stream):
    """Iterating over it gives the tokens that are left after macros and primitives have run."""

    def __init__(self, main: Path, primitives: Mapping[str, Primitive]) -> None:
        super().__init__(main)
        self.macros: dict[str, Macro | None] = {}
        self.reserved = set(primitives)  # the author's definitions of these commands are ignored
        # For each open group, the meanings that macros get back when it ends.
        self.scopes: list[dict[str, Macro | None]] = []
        self.counters = Counters()
        self.flags = {"true": True, "false": False}  # from \newif, toggles and class options
        # For each open \if, its file and line if we could not evaluate it, and otherwise "".
        self.open_conditionals: list[str] = []
        self._primitives = primitives
        self.push_file(main)
        self.push([str(token) for token in tokenise(PRELUDE.read_text("utf-8"), file="")])

    def __iter__(self) -> Iterator[str]:
        while self.pending:
            token = self.pending.pop()
            if isinstance(token, Command):
                self.command = token
            if token[0] != "\\":
                yield token
                continue
            macro = None if isinstance(token, Unexpandable) else self.macros.get(token)
            if macro and self.command.expanded_to > LONGEST_EXPANSION:
                self.report(f"{self.command} expands without end, and is left as it is")
                self.macros[self.command] = None
                yield token
            elif macro:
                self._expand(macro)
            elif token in self._primitives:
                self._primitives[token](self, token)
            elif self.is_conditional(token):
                self._primitives[ANY_CONDITIONAL](self, token)
            else:
                yield token

    def _expand(self, macro: Macro) -> None:
        """Take the macro's arguments from the stream, and put back its body with them filled in."""
        substitutions = {"##": ["#"]}
        for number, default in enumerate(macro.defaults, start=1):
            if default is None:
                argument = self.take_argument()
            else:
                optional = self.take_optional()
                argument = default if optional is None else optional
            substitutions[f"#{number}"] = argument
        tokens = []
        for token in macro.body:
            tokens += substitutions.get(token, [token])
        # Count the tokens against the command in the file that started this expansion, to notice
        # one that never ends. A long argument is no sign of that, so only the growth is counted.
        growth = len(tokens) - sum(map(len, substitutions.values()))
        self.command.expanded_to += 1 + max(0, growth)
        self.push(tokens)

    def is_conditional(self, token: str) -> bool:
        if not token.startswith("\\if"):
            return False
        return token.removeprefix("\\if") in self.flags or bool(_TEX_CONDITIONAL.fullmatch(token))

    def text_of(self, tokens: list[str]) -> str:
        """Expand these tokens apart from the rest of the stream, and return them on one line."""
        rest = self.pending
        self.pending = tokens[::-1]
        text = join(self)
        self.pending = rest
        return " ".join(text.split())

    def take_text(self) -> str:
        """Take an argument, and return it expanded."""
        return self.text_of(self.take_argument())

    def take_optional_text(self) -> str:
        """Take an argument in square brackets, and return it expanded, or "" if there is none."""
        return self.text_of(self.take_optional() or [])

    def take_name(self) -> str:
        """Take an argument without expanding it, such as the command that is being defined."""
        return "".join(self.take_argument())

    def is_macro(self, name: str) -> bool:
        return self.macros.get(name) is not None

    def define(self, name: str, macro: Macro | None, local: bool = True) -> None:
        """Define a macro, or undefine it with None. A `local` definition ends with its group."""
        if macro and any(_LOW_LEVEL.fullmatch(token) for token in macro.body):
            if name.startswith("\\the"):
                self.report(f"cannot follow the definition of {name}, so numbers may be off")
            return
        if name in self.reserved:
            return
        if local and self.scopes:
            self.scopes[-1].setdefault(name, self.macros.get(name))
        self.macros[name] = macro

    def begin_scope(self) -> None:
        self.scopes.append({})

    def end_scope(self) -> None:
        if self.scopes:
            self.macros.update(self.scopes.pop())

    def new_counter(self, name: str, within: str = "", prefixed: bool = False) -> None:
        r"""Declare a counter, and the macro \theNAME that prints it.

        It restarts whenever the counter `within` steps. If `prefixed`, it prints like 2.1.
        """
        self.counters.reset_with(name, within)
        prefix = [f"\\the{within}", "."] if within and prefixed else []
        self.define(f"\\the{name}", Macro([*prefix, "\\arabic", *braced(name)]), local=False)

    def share_counter(self, name: str, shared: str) -> None:
        """Make `name` count and print as the counter `shared` does."""
        if not self.is_macro(f"\\the{shared}"):
            self.new_counter(shared)
        if name != shared:
            self.counters.add_alias(name, shared)
            self.define(f"\\the{name}", Macro([f"\\the{shared}"]), local=False)
