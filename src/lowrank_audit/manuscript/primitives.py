r"""The commands of TeX and LaTeX that are implemented in Python, for `Expansion` to run.

`Expansion` (expansion.py) reads a paper's LaTeX source as a stream of tokens and expands its
macros. outline.py builds one, and hands it the table `PRIMITIVES`.

This module has that table of all the commands, and those for files and counters. The others are in
`definitions` and `conditionals`. \setflag, \ifflag and \dropstar are not LaTeX's. They exist for
prelude.tex, our own file of LaTeX definitions, which is read before the paper.

Each function is given that `Expansion` as `source`, and the name of the command that called it. It
takes the command's arguments from the front of the stream, and what it pushes there is read next.
"""

import re
from pathlib import Path

from lowrank_audit.base.quoting import quoted
from lowrank_audit.manuscript import conditionals, definitions
from lowrank_audit.manuscript.counters import STYLES
from lowrank_audit.manuscript.expansion import ANY_CONDITIONAL, Expansion, Primitive
from lowrank_audit.manuscript.stream import END_OF_FILE

# A run exports its own LaTeX files to this folder. A paper may input them, but they are not the
# author's text, so they are not read.
EXPORT_FOLDER = "figures/latex/"


def _input(source: Expansion, command: str) -> None:
    r"""Run \input{FILE}, \input FILE, \import{FOLDER}{FILE} or the like."""
    folder = source.take_text() if command.endswith("import") else ""
    file_name = source.take(r"[^\s\\{}]+") or source.take_text()
    name = Path(folder, file_name.strip('"')).as_posix()
    if EXPORT_FOLDER in name:
        return
    folders = [source.folder, source.open_files[-1].parent]
    if command in ("\\subfile", "\\subimport"):  # these look beside the current file first
        folders.reverse()
    candidates = [start / f"{name}{suffix}" for start in folders for suffix in (".tex", "")]
    if file := source.find_file(*candidates):
        source.push_file(file)
    else:
        source.report(f"{quoted(name)} is not in the source's folder, and is left out")


def _load_package(source: Expansion, command: str) -> None:
    """Load a class that prelude.tex knows, or a class or package in the source's folder."""
    for option in source.take_optional_text().split(","):
        # Each option becomes a flag, which prelude.tex can test.
        source.flags[f"option {option.strip()}"] = True
    is_class = command in ("\\documentclass", "\\LoadClass")
    names = source.take_text().replace(" ", "").split(",")
    for name in reversed(names):  # what is pushed last is read first
        without_version = re.sub(r"[^A-Za-z].*", "", Path(name).name)  # as in lipics-v2021
        prelude_macro = f"\\class{without_version}"
        file = source.find_file(f"{name}.cls" if is_class else f"{name}.sty")
        if is_class and prelude_macro in source.macros:
            source.push([prelude_macro])
        elif file and file not in source.files_read:
            source.push_file(file)


def _new_counter(source: Expansion, command: str) -> None:
    name = source.take_text()
    source.new_counter(name, within=source.take_optional_text())


def _new_alias_counter(source: Expansion, command: str) -> None:
    name = source.take_text()
    source.share_counter(name, shared=source.take_text())


def _set_counter(source: Expansion, command: str) -> None:
    name = source.counters.resolve(source.take_text())
    value = source.take_text()
    if not re.fullmatch(r"[-+]?\d{1,9}", value):
        # Only a plain integer is understood. A counter without a \theNAME macro was not declared
        # in what we read, so no number that we print depends on it and it needs no warning.
        if f"\\the{name}" in source.macros:
            source.report(f"cannot work out {quoted(value)}, so numbers may be off")
    elif command == "\\addtocounter":
        source.counters.values[name] += int(value)
    else:
        source.counters.values[name] = int(value)


def _number_within(source: Expansion, command: str) -> None:
    r"""Run \numberwithin{INNER}{OUTER}, or a command like it.

    The counter INNER then restarts with OUTER, and prints like 2.1. A starred command and
    \@addtoreset leave the way that it prints as it was. \counterwithout undoes the link.
    """
    keeps_format = source.take_star() or command == "\\@addtoreset"
    source.take_optional()
    inner = source.take_text()
    outer = source.take_text()
    old_format = source.macros.get(f"\\the{inner}")
    source.new_counter(inner, outer, prefixed=command != "\\counterwithout")
    if command == "\\counterwithout":
        source.counters.resets[outer].discard(inner)
    if keeps_format:
        source.macros[f"\\the{inner}"] = old_format


def _print_counter(source: Expansion, style: str) -> None:
    source.push([source.counters.format(source.take_text(), style)])


PRIMITIVES: dict[str, Primitive] = {
    # Files.
    "\\input": _input,
    "\\include": _input,
    "\\subfile": _input,
    "\\import": _input,
    "\\subimport": _input,
    "\\usepackage": _load_package,
    "\\RequirePackage": _load_package,
    "\\documentclass": _load_package,
    "\\LoadClass": _load_package,
    "\\endinput": lambda source, _: source.skip_rest_of_file(),
    END_OF_FILE: lambda source, _: source.open_files.pop(),
    # Macros.
    "\\newcommand": definitions.new_command,
    "\\renewcommand": definitions.new_command,
    "\\providecommand": definitions.new_command,
    "\\DeclareRobustCommand": definitions.new_command,
    "\\newenvironment": definitions.new_environment,
    "\\renewenvironment": definitions.new_environment,
    "\\NewDocumentCommand": definitions.new_document_command,
    "\\DeclareDocumentCommand": definitions.new_document_command,
    "\\def": definitions.tex_def,
    "\\gdef": definitions.tex_def,
    "\\edef": definitions.tex_def,
    "\\xdef": definitions.tex_def,
    "\\let": definitions.let,
    "\\dropstar": lambda source, _: source.take_star(),
    # Conditionals.
    ANY_CONDITIONAL: conditionals.begin,
    "\\else": conditionals.reach_else,
    "\\fi": conditionals.end,
    "\\newif": conditionals.new_if,
    "\\setflag": conditionals.set_flag,
    "\\ifflag": conditionals.if_flag,
    "\\ifthenelse": conditionals.if_then_else,
    # Counters.
    "\\newcounter": _new_counter,
    "\\newaliascnt": _new_alias_counter,
    "\\setcounter": _set_counter,
    "\\addtocounter": _set_counter,
    "\\stepcounter": lambda source, _: source.counters.step(source.take_text()),
    "\\numberwithin": _number_within,
    "\\counterwithin": _number_within,
    "\\counterwithout": _number_within,
    "\\@addtoreset": _number_within,
    **dict.fromkeys(STYLES, _print_counter),
}
