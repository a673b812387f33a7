"""The parts of a paper's folder, and which declaration belongs in which.

A part, such as `claims`, is a module or a subfolder of that name. Any part may also be written in
paper.py. The tables below are used to find a paper's declarations (`catalogue.py`), to check a
folder's layout, and to decide which code enters the cache's key.

The part `planted` holds claims and faults that are wrong on purpose, for the selftest to catch.
"""

# The part in which each top-level name is looked for.
PART_OF_NAME = {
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
    "LATEX_TABLES": "findings",
    "EXPLORER": "findings",
    "COLUMNS": "glossary",
}

# The part in which the functions under each decorator are looked for.
PART_OF_DECORATOR = {
    "experiment": "experiments",
    "quantity": "experiments",
    "search": "experiments",
    "table": "tables",
    "figure": "figures",
}

# An author may well use these names for something else, as in `STEPS = 100`. They declare
# something only if they hold objects of the class given here.
CLASS_OF_ORDINARY_NAME = {
    "STEPS": "Step",
    "STATEMENTS": "Statement",
    "PARAMETERS": "Parameter",
    "CONDITIONS": "Requirement",
    "FAULTS": "Fault",
}


def is_declaration(name: str, value: object) -> bool:
    """Whether a top-level name declares something to us, and is not the author's own constant.

    >>> is_declaration("STEPS", [10, 100]), is_declaration("CLAIMS", 3)
    (False, True)
    """
    if name == "COLUMNS":  # A glossary maps each column's name to a text that explains it.
        return isinstance(value, dict) and all(isinstance(text, str) for text in value.values())
    if name not in CLASS_OF_ORDINARY_NAME:
        return True
    items = value if isinstance(value, list | tuple) else [value]
    classes = {kind.__name__ for item in items for kind in type(item).__mro__}
    return not items or CLASS_OF_ORDINARY_NAME[name] in classes
