"""Plain-text layout for the commands' output: aligned tables and labelled paragraphs.

The modules `audit`, `check`, `explain` and `tables_and_diff` of this package print with it.
"""

import textwrap
from collections.abc import Sequence

LINE_WIDTH = 100
LABEL_WIDTH = 14


def aligned(rows: Sequence[Sequence[object]]) -> str:
    """The rows as a table, with each column as wide as its longest entry."""
    texts = [[str(entry) for entry in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    lines = []
    for row in texts:
        padded = [entry.ljust(width) for entry, width in zip(row, widths, strict=True)]
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)


def paragraph(label: str, text: str) -> str:
    """The text, wrapped, with its label in a column on the left."""
    return textwrap.fill(
        text,
        LINE_WIDTH,
        initial_indent=label.ljust(LABEL_WIDTH),
        subsequent_indent=" " * LABEL_WIDTH,
        break_on_hyphens=False,
    )


def paragraphs(fields: Sequence[tuple[str, str]]) -> list[str]:
    """A paragraph for each (label, text) whose text is not empty."""
    return [paragraph(label, text) for label, text in fields if text]
