"""The simplex method in exact fractions, with lexicographic objectives, for `linear_programs`.

The optimiser of the Z3 solver does the same, but can take seconds to notice that an objective is
unbounded.

To maximise y₀ subject to y₀ − 2y₁ = 0 and y₀ + y₁ ≤ 1:

>>> one = Fraction(1)
>>> y = maximise([{0: one, 1: -2 * one}], {0: one, 1: one}, objectives=[{0: one}])
>>> y[0], y[1]
(Fraction(2, 3), Fraction(1, 3))
"""

from collections.abc import Sequence
from fractions import Fraction

Row = dict[int, Fraction]  # a sparse vector: the entry in each column, without zeros

# The variables have the columns 0, 1, 2 and so on. The tableau has two more: the slack variable
# that turns the one inequality into an equation, and the right side of each equation.
SLACK = -1
RIGHT_SIDE = -2


def maximise(equations: Sequence[Row], capped: Row, objectives: Sequence[Row]) -> Row | None:
    """Find y ≥ 0 such that row · y = 0 for each of `equations`, and `capped` · y ≤ 1.

    Maximise the first objective, break ties by the second, and so on. Return None if the maximum
    is unbounded. A variable that is missing from the result is 0.
    """
    tableau = _Tableau(equations, capped, objectives)
    while (column := tableau.entering_column()) is not None:
        index = tableau.leaving_row(column)
        if index is None:
            return None
        tableau.pivot(index, column)
    return tableau.solution()


class _Tableau:
    """The simplex tableau, with a row of reduced costs for each objective.

    Pivots follow Bland's rule, which cannot cycle: of the variables that could enter the basis, or
    that tie to leave it, take the one with the lowest column number.
    """

    def __init__(self, equations: Sequence[Row], capped: Row, objectives: Sequence[Row]) -> None:
        self.rows = [dict(equation) for equation in equations]
        self.rows.append(capped | {SLACK: Fraction(1), RIGHT_SIDE: Fraction(1)})
        self.reduced_costs = [dict(objective) for objective in objectives]
        self.basis = {len(equations): SLACK}  # from a row's index to its basic column
        # y = 0 is feasible, so any column of an equation will do for the first basis.
        for index in range(len(equations)):
            if self.rows[index]:  # An equation that follows from earlier ones is empty by now.
                self.pivot(index, max(self.rows[index]))

    def entering_column(self) -> int | None:
        """The lowest column that improves the first objective it changes; None at the optimum."""
        # Going from the last objective to the first leaves each column with its first nonzero cost.
        first_cost: Row = {}
        for costs in reversed(self.reduced_costs):
            first_cost.update(costs)
        first_cost.pop(RIGHT_SIDE, None)
        return min((column for column, cost in first_cost.items() if cost > 0), default=None)

    def leaving_row(self, column: int) -> int | None:
        """The index of the row that the ratio test picks; None if no row limits this column."""

        def ratio_then_column(index: int) -> tuple[Fraction, int]:
            row = self.rows[index]
            return row.get(RIGHT_SIDE, 0) / row[column], self.basis[index]

        limiting = [index for index in self.basis if self.rows[index].get(column, 0) > 0]
        return min(limiting, key=ratio_then_column, default=None)

    def pivot(self, index: int, column: int) -> None:
        divisor = self.rows[index][column]
        pivot_row = {key: entry / divisor for key, entry in self.rows[index].items()}
        self.rows[index] = pivot_row
        for row in (*self.rows, *self.reduced_costs):
            if row is not pivot_row and row.get(column):
                _subtract_multiple(row, row[column], pivot_row)
        self.basis[index] = column

    def solution(self) -> Row:
        return {
            column: self.rows[index].get(RIGHT_SIDE, Fraction(0))
            for index, column in self.basis.items()
        }


def _subtract_multiple(row: Row, factor: Fraction, other: Row) -> None:
    for column, entry in other.items():
        row[column] = row.get(column, 0) - factor * entry
        if not row[column]:
            del row[column]
