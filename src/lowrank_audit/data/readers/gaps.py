"""Missing-value codes: numbers such as 99 or −999 that stand for a gap in a matrix.

The `complete` task uses this to read --gap, and to ask about a code that the user did not declare.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from lowrank_audit.base.errors import InputError
from lowrank_audit.data.readers import cells

# Usual codes: nines (99, 99.9), nines that end in 7 or 8 (997), 77, 88, the limits of 16-bit
# integers and huge powers of ten, each with or without a minus; and −1.
COMMON_CODE = re.compile(r"-?(9+(\.9+)?|9+[78]|77+|88+|3276[78]|65535|1e\+\d+)|-1")
EXTREMES = 3  # Codes are looked for among this many of the lowest values, and of the highest.


def gap_codes(option: str | float | Sequence[str | float]) -> np.ndarray:
    """Parse the value of --gap. `none`, which says that no number is a gap, becomes NaN."""
    codes = pa.array(np.array(option, str, ndmin=1))
    return cells.parse_numbers(codes, lambda _, problem: InputError(f"--gap {problem}"))


def require_no_code(source: object, values: np.ndarray) -> None:
    """Refuse a common missing-value code that lies well outside the range of the other values."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    indices = range(len(distinct))
    extremes = [*indices[:EXTREMES], *indices[-EXTREMES:]]
    suspects = [i for i in extremes if COMMON_CODE.fullmatch(f"{distinct[i]:.15g}")]
    ordinary = np.delete(distinct, suspects)
    if len(ordinary) < 2:
        return

    # Test the suspects from the one nearest to the ordinary values outwards. A suspect that proves
    # ordinary, such as 9 on a scale of 1 to 9, widens the range against which the next is tested.
    centre = ordinary.mean()
    for i in sorted(suspects, key=lambda i: abs(distinct[i] - centre)):
        low, high = ordinary[0], ordinary[-1]
        distance = max(low - distinct[i], distinct[i] - high)
        # A code lies outside the range by at least `margin` times the widest spacing of adjacent
        # ordinary values. Three values or fewer say little about that spacing, so the margin is
        # then wider.
        margin = 2 if len(ordinary) > 3 else 4
        stands_apart = distance >= margin * np.diff(ordinary).max()
        # A value that occurs once may be an outlier, unless it is very far out.
        if stands_apart and (counts[i] > 1 or distance >= high - low):
            code = f"{distinct[i]:.15g}"
            raise InputError(
                f"{source}: {code} stands apart from the other values ({low:g} to {high:g}). "
                f"Give --gap {code} if it is a gap, or --gap none"
            )
        ordinary = np.union1d(ordinary, distinct[i])
