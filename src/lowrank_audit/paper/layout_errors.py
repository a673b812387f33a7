"""Refusing a declaration that is in a file where nothing would find it.

The planner calls `check` on every paper, so that a misplaced claim or figure is never ignored
without a word.

A *declaration* is a function under one of our decorators, such as `@figure`, or a top-level name
that we look for, such as `CLAIMS`. Each belongs in one *part* of the paper's folder: a module or
subfolder with a fixed name, such as `figures` or `claims` (parts.py). This module searches the text
of every source file for declarations, and checks that loading the paper found them too.
"""

import re

from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import loading
from lowrank_audit.paper.catalogue import Folder
from lowrank_audit.paper.parts import CLASS_OF_ORDINARY_NAME, PART_OF_DECORATOR, PART_OF_NAME

_ASSIGNMENT = re.compile(rf"^({'|'.join(PART_OF_NAME)})\b[^=\n]*= *(?:\[|Paper\()", re.MULTILINE)
_DECORATED_FUNCTION = re.compile(
    rf"^@({'|'.join(PART_OF_DECORATOR)})\b.*?^def (\w+)", re.MULTILINE | re.DOTALL
)


def check(paper: Folder) -> None:
    """Raise `InputError` for a misplaced declaration in a user's paper, or in a user's addition.

    `paper.additions` are the folders that extend the paper. A declaration may be written in any
    file, so long as the part in which it belongs imports it.
    """
    for folder in [paper, *paper.additions]:
        if not folder.is_a_users:
            continue
        for file in loading.sources(folder.path):
            text = file.read_text("utf-8", errors="replace")
            _check_functions(paper, folder, text)
            # In a file that never mentions this package, a name such as CLAIMS is taken to be
            # the author's own variable.
            if "lowrank_audit" in text:
                _check_lists(folder, text)


def _check_functions(paper: Folder, folder: Folder, text: str) -> None:
    for decorator, name in _DECORATED_FUNCTION.findall(text):
        part = PART_OF_DECORATOR[decorator]
        if name not in (declared.name for declared in getattr(paper, part)):
            raise _misplaced(folder, f"def {name}(", f"@{decorator} {name}", part)


def _check_lists(folder: Folder, text: str) -> None:
    for name in _ASSIGNMENT.findall(text):
        # An author may use some of these names for something else, as in `STEPS = [10, 100]`. Such
        # a name counts only if the file also mentions the class of our objects, here `Step`.
        # A glossary's COLUMNS is a dict, so a list of that name is always the author's own.
        is_authors_own = name == "COLUMNS" or CLASS_OF_ORDINARY_NAME.get(name, "") not in text
        if not is_authors_own and not folder.values(PART_OF_NAME[name], name):
            raise _misplaced(folder, name, name, PART_OF_NAME[name])


def _misplaced(folder: Folder, source_text: str, what: str, part: str) -> InputError:
    homes = "paper.py" if part == "paper" else f"paper.py or {part}.py"
    return InputError(
        f"{folder.place_of(source_text)}{what} would be ignored here. Move it to {homes}, or"
        " import it there."
    )
