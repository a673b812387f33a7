"""Split a label that is a list, such as `['cat', 'dog']` or `cat;dog`, into its members.

Annotation tools that let a person tick several boxes export such labels, in whatever order the
boxes were ticked. labels.py calls `split_members`, so that the command `crowd` can compare them as
sets.
"""

import re

from lowrank_audit.data.readers import cells

# What may stand around a list. The group of each pattern is the text inside.
WRAPPERS = (
    re.compile(r"""\{\s*["']choices["']\s*:\s*\[(.*)\]\s*\}""", re.DOTALL),  # Label Studio
    re.compile(r"\[(.*)\]", re.DOTALL),
    re.compile(r"\{(.*)\}", re.DOTALL),
    re.compile(r"c?\((.*)\)", re.DOTALL),  # a tuple, or R's c(…)
)
# One member of a list, in quotes or bare, with any separator (, ; or |) that follows it.
MEMBER = re.compile(
    r"""
    \s*+
    (?: '(?P<single_quoted> [^']* )'
      | "(?P<double_quoted> [^"]* )"
      | (?P<bare> (?: [^,;|()\[\]{}]                # any character but a separator or a bracket,
                    | [(\[{] [^()\[\]{}]* [)\]}]    # or a part in brackets, which is not split
                  )++ )
    )
    \s* [,;|]?
    """,
    re.VERBOSE,
)
SPACED_INTEGERS = re.compile(r"[\d\s]+")  # NumPy writes [1 2].


def split_members(label: str) -> list[str]:
    """Return the members of a list. Any other label is a list of one.

    >>> split_members("['cat', 'big, black dog']"), split_members("cat; dog (small, brown)")
    (['cat', 'big, black dog'], ['cat', 'dog (small, brown)'])
    >>> split_members("big dog"), split_members("2,5"), split_members("[]")
    (['big dog'], ['2,5'], [])
    """
    if cells.is_number(label):  # In a number such as "2,5", the comma separates no members.
        return [label]
    for wrapper in WRAPPERS:
        wrapped = wrapper.fullmatch(label)
        if wrapped:
            inside = wrapped[1].strip()
            members = inside.split() if SPACED_INTEGERS.fullmatch(inside) else _split(inside)
            if members is not None:
                return members
    return _split(label) or [label]


def _split(text: str) -> list[str] | None:
    """Split the text at its separators, or return None if it is not a well-formed list."""
    members = []
    position = 0
    while position < len(text):
        match = MEMBER.match(text, position)
        if match is None:
            return None
        member = match["single_quoted"] or match["double_quoted"] or match["bare"] or ""
        members.append(member.strip())
        position = match.end()
    return members
