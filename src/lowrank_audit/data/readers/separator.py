"""Guess the separator of a delimited text file from its first lines.

sheet.py calls this when it reads a user's data file. A *cell* here is one field of a line.
"""

import re
from collections import Counter
from itertools import dropwhile, islice
from pathlib import Path

from lowrank_audit.data.readers import text

SAMPLE_ROWS = 200  # Guesses about a file's layout look at this many rows.
# Ties go to the earlier separator, because a file with semicolons may also hold decimal commas.
SEPARATORS = "\t;,|"
WHITE_SPACE = " "  # As a separator, this stands for any run of spaces and tabs.
MOVIELENS_ROW = re.compile(r"([\w.-]+::){2,}[\w.-]*")  # such as 1::1193::5, in MovieLens's ratings
# A comment or a Markdown fence. `#word` does not match, because it could be a name.
COMMENT = re.compile(r"\s*([#%](?!\w)|```)")
# A whole line of comment, or text in double quotes, which is then the match's group 1.
COMMENT_OR_QUOTED_CELL = re.compile(r'(?m)^\s*[#%](?!\w).*|("[^"]*")')
SPACED_NUMBERS = re.compile(r"(?=.*\d +[-+.\d])[-+.,eE\d\s]*")  # a line such as `1 2 0.5`


def guess_separator(path: Path) -> tuple[str, str]:
    """Return the separator, and the terminator.

    The *terminator* is a `;` or `,` that ends most lines and occurs nowhere else, as in `1 2;`. It
    is "" if the file has none.
    """
    sample = _read_sample(path)
    lines = [line for line in sample.split("\n") if line.strip() and not COMMENT.match(line)]
    terminator = _find_terminator(sample, len(lines))
    if lines and MOVIELENS_ROW.fullmatch(lines[-1]):
        return "::", terminator

    candidates = [separator for separator in SEPARATORS if separator != terminator]
    best = max(candidates, key=lambda separator: _count_even_lines(lines, separator))
    if _count_even_lines(lines, best) == 0:
        return WHITE_SPACE, terminator
    if best == "," and _are_mostly_spaced_numbers(lines):  # In `1 2 0,5`, 0,5 means 0.5.
        return WHITE_SPACE, terminator
    return best, terminator


def _read_sample(path: Path) -> str:
    """Return the first lines without comments, and with `_` in place of each quoted cell."""
    nonblank_lines = (line for line in text.read_lines(path) if line.strip())
    first_lines = islice(dropwhile(COMMENT.match, nonblank_lines), SAMPLE_ROWS)
    return COMMENT_OR_QUOTED_CELL.sub(lambda match: "_" if match[1] else "", "".join(first_lines))


def _find_terminator(sample: str, line_count: int) -> str:
    without_line_ends = re.sub(r"(?m)[;,] *$", "", sample)
    for mark in ";,":
        if sample.count(mark) > line_count / 2 and mark not in without_line_ends:
            return mark
    return ""


def _count_even_lines(lines: list[str], separator: str) -> int:
    """Return the size of the largest set of lines that `separator` cuts into equally many cells.

    Return 0 if more than half of the lines do not have the separator at all.
    """
    lines_by_count = Counter(line.count(separator) for line in lines if separator in line)
    if not lines or lines_by_count.total() < len(lines) / 2:
        return 0
    return max(lines_by_count.values())


def _are_mostly_spaced_numbers(lines: list[str]) -> bool:
    spaced = [line for line in lines if SPACED_NUMBERS.fullmatch(line.replace("\t", " "))]
    return len(spaced) > len(lines) / 2
