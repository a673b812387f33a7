"""The simplex method in exact fractions, for several aims in turn.

Z3's optimiser does the same, but can take seconds to notice that an aim has no maximum.
"""

from collections.abc import Sequence
from fractions import Fraction

Row = dict[int, Fraction]  # by column, without zeros
SLACK, VALUE = -1, -2


def maximise(balanced: Sequence[Row], capped: Row, aims: Sequence[Row]) -> Row | None:
    """The y ≥ 0 with each `balanced` · y = 0 and `capped` · y ≤ 1 that makes each aim in turn
    largest; None if one can be as large as one likes."""
    rows = [*map(dict, balanced), capped | {SLACK: Fraction(1), VALUE: Fraction(1)}]
    gains, basis = [dict(aim) for aim in aims], {len(balanced): SLACK}

    def pivot(index: int, column: int) -> None:
        rows[index] = own = {key: each / rows[index][column] for key, each in rows[index].items()}
        for row in (*rows, *gains):
            if row is not own and (factor := row.get(column)):
                for key, each in own.items():
                    row[key] = row.get(key, 0) - factor * each
                    if not row[key]:
                        del row[key]
        basis[index] = column

    for index in range(len(balanced)):  # y = 0 meets these, whichever column is taken
        if rows[index]:
            pivot(index, max(rows[index]))
    while True:
        first = {column: gain for row in reversed(gains) for column, gain in row.items()}
        # Bland's rule, which cannot cycle: the lowest column enters, and the lowest leaves.
        column = min((key for key in first if key != VALUE and first[key] > 0), default=None)
        if column is None:
            return {basis[index]: rows[index].get(VALUE, Fraction(0)) for index in basis}
        limits = [
            (rows[index].get(VALUE, 0) / rows[index][column], basis[index], index)
            for index in basis
            if rows[index].get(column, 0) > 0
        ]
        if not limits:
            return None
        pivot(min(limits)[2], column)
