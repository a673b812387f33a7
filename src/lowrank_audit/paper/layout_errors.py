"""Refusing a declaration that is in a file where nothing would find it.

The planner calls `check` on every paper, so that a misplaced claim or figure is never ignored
without a word.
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
    """Look through the user's own files. A declaration that its part imports is in its place."""
    for folder in [paper, *paper.additions]:
        if not folder.is_a_users:
            continue
        for file in loading.sources(folder.path):
            text = file.read_text("utf-8", errors="replace")
            _check_functions(paper, folder, text)
            if "lowrank_audit" in text:
                _check_lists(folder, text)


def _check_functions(paper: Folder, folder: Folder, text: str) -> None:
    for decorator, name in _DECORATED_FUNCTION.findall(text):
        part = PART_OF_DECORATOR[decorator]
        if name not in (declared.name for declared in getattr(paper, part)):
            raise _misplaced(folder, f"def {name}(", f"@{decorator} {name}", part)


def _check_lists(folder: Folder, text: str) -> None:
    for name in _ASSIGNMENT.findall(text):
        is_authors_own = name == "COLUMNS" or CLASS_OF_ORDINARY_NAME.get(name, "") not in text
        if not is_authors_own and not folder.values(PART_OF_NAME[name], name):
            raise _misplaced(folder, name, name, PART_OF_NAME[name])


def _misplaced(folder: Folder, source_text: str, what: str, part: str) -> InputError:
    homes = "paper.py" if part == "paper" else f"paper.py or {part}.py"
    return InputError(
        f"{folder.place_of(source_text)}{what} would be ignored here. Move it to {homes}, or"
        " import it there."
    )
