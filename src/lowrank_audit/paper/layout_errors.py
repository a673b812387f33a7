"""Refusing a declaration in a file where nothing would find it."""

import re

from lowrank_audit.base.errors import InputError
from lowrank_audit.paper import loading
from lowrank_audit.paper.catalogue import Folder

# The part of a paper in which each list is looked for.
PARTS = {
    "PAPER": "paper",
    "CLAIMS": "claims",
    "ERRATA": "errata",
    "FALSE_CLAIMS": "planted",
    "FAULTS": "planted",
    "CONDITIONS": "conditions",
    "PARAMETERS": "conditions",
    "STEPS": "proofs",
    "STATEMENTS": "proofs",
    "FINDINGS": "findings",
}
DECORATORS = {
    "experiment": "experiments",
    "quantity": "experiments",
    "search": "experiments",
    "table": "tables",
    "figure": "figures",
}
_LIST = re.compile(rf"^({'|'.join(PARTS)})\b[^=\n]*= *(?:\[|Paper\()", re.MULTILINE)
_FUNCTION = re.compile(rf"^@({'|'.join(DECORATORS)})\b.*?^def (\w+)", re.MULTILINE | re.DOTALL)


def check(paper: Folder) -> None:
    """Look through the user's own files. A declaration that its part imports is in its place."""
    for folder in (one for one in [paper, *paper.additions] if one.is_a_users):
        for file in loading.sources(folder.path):
            text = file.read_text("utf-8", errors="replace")
            for kind, name in _FUNCTION.findall(text):
                if name not in (one.name for one in getattr(paper, DECORATORS[kind])):
                    raise _unseen(folder, f"def {name}(", f"@{kind} {name}", DECORATORS[kind])
            if "lowrank_audit" not in text:
                continue  # its STEPS or PARAMETERS are something else
            for name in _LIST.findall(text):
                if not folder.values(PARTS[name], name):
                    raise _unseen(folder, name, name, PARTS[name])


def _unseen(folder: Folder, text: str, what: str, part: str) -> InputError:
    homes = " or ".join(dict.fromkeys(["paper.py", f"{part}.py"]))
    return InputError(
        f"{folder.place_of(text)}{what} would be ignored here. Move it to {homes}, or import it"
        " there."
    )
