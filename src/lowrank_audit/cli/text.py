"""Plain-text layout for the terminal."""

import math
import textwrap
from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[object]]) -> str:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def paragraph(label: str, text: str) -> str:
    return textwrap.fill(text, 100, initial_indent=f"{label:<14}", subsequent_indent=" " * 14)


def number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.4g}"


def size(n: float) -> str:
    """A smallest n."""
    return "never" if math.isinf(n) else f"{n:.6g}"
