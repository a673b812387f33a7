"""A block is a theorem-like environment or a proof, as `Outline` finds it in a LaTeX source.

outline.py makes the blocks. proofs.py and statements.py then work out the paper's statements, and
what each one uses, from them.
"""

import re
from dataclasses import dataclass, field

# These kinds of statement get a row in the ledger. Each has a regular expression for the words that
# name it, in a heading or as the name of an environment.
KINDS = {
    "Theorem": "th[eé]or[eè]me?|teorema|thm|theo",
    "Lemma": "lem|lemm?[ae]?",
    "Proposition": "prop|proposition",
    "Corollary": "cor|coro|corollary",
    "Claim": "claim|clm",
}

# A block's level says which headings end it: any whose own level is the same or smaller. A proof
# that is a section called "Proof of ..." has that section's level. An environment's level is
# smaller than every heading's, so no heading ends it. A run-in proof, which just starts with the
# word "Proof" in bold or italics, has the largest level, so any heading ends it.
ENVIRONMENT_LEVEL = -1
SECTION_LEVELS = {"chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4}
RUN_IN_LEVEL = 9


@dataclass(eq=False)
class Block:
    place: str = ""  # where it begins, such as "main.tex, line 3"
    heading: str = ""  # such as "Lemma"; a proof has none
    kind: str = ""  # one of KINDS; a definition, a remark or a proof has none
    number: str = ""
    title: str = ""  # the text in brackets after the heading
    tokens: list[str] = field(default_factory=list)  # its text, without that of blocks within it
    labels: list[str] = field(default_factory=list)  # those of the block, not of its equations
    parent: "Block | None" = None  # the block that holds it; the outermost is the document
    level: int = ENVIRONMENT_LEVEL
    follows: "Block | None" = None  # for a proof, the statement before it that had no proof yet
    awaiting_proof: "Block | None" = None  # the last statement in this block, until a proof begins

    @property
    def is_environment(self) -> bool:
        return self.level == ENVIRONMENT_LEVEL

    @property
    def is_section(self) -> bool:
        """Whether it is a proof that fills a chapter or a section, and not just a paragraph."""
        return ENVIRONMENT_LEVEL < self.level < SECTION_LEVELS["paragraph"]


def kind_of(word: str) -> str:
    """Return the kind of statement that a word names, or "".

    >>> [kind_of(word) for word in ("thm", "Théorème", "Lemma", "Property")]
    ['Theorem', 'Theorem', 'Lemma', '']
    """
    for kind, spellings in KINDS.items():
        if re.fullmatch(spellings, word, re.IGNORECASE):
            return kind
    return ""
