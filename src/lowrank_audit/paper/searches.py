"""Declaring a search: an experiment that looks for the input at which an inequality is worst.

Each trial is one restart of the optimisers in `audit/search/`. Authors use the decorator `search`.

The *inputs* are the function's arguments that the optimisers vary, each within the range of its
`Box`. Its other arguments are settings, which are fixed in a cell. Beside the worst inputs and the
values returned there, a trial's row has two columns: WITNESS, a script that repeats that call, and
RECHECKED, which says how the result was verified.
"""

import inspect
import json
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lowrank_audit.audit.search.space import RECHECKED, WITNESS, Box, Inputs, Space
from lowrank_audit.formula import Formula
from lowrank_audit.paper.experiments import Cost, Experiment, Rows, Trial


@dataclass(frozen=True)
class Search(Experiment):
    """What `search` makes of a function. Calling it calls that function."""

    over: Mapping[str, Box] = field(default_factory=dict)
    maximise: str = ""
    subject_to: str = "1"
    calls: int | None = None

    def __call__(self, *inputs: Any, **named: Any) -> Rows:
        return self.function(*inputs, **named)

    def check_takes(self, cell: Mapping[str, Any]) -> None:
        try:
            inspect.signature(self.function).bind(**self.over, **cell)
        except TypeError as error:
            names = ", ".join([*self.over, *cell])
            raise self.mistake(f"must take its inputs and settings ({names}): {error}") from None
        # The space of inputs is built here only so that a mistake in a `Box` raises an error.
        Space(self.over, cell)

    def measure(self, trial: Trial, /, **cell: Any) -> Rows:
        from lowrank_audit.audit.search.witness import Problem

        space = Space(self.over, cell)
        problem = Problem(self.function, space, Formula(self.maximise), Formula(self.subject_to))
        # `space.size` is the dimension of the space that is searched.
        calls = self.calls or 9000 + 90 * space.size
        rng = trial.rng(**cell)
        # An array's length may itself be an input. Every second restart fixes it at its greatest
        # value.
        worst = problem.worst(calls, rng, longest=trial.number % 2 == 0)
        if not worst:
            raise self.mistake(f"met no input that counts, with a finite {self.maximise}")
        if taken := worst.values.keys() & {*worst.inputs, *cell, WITNESS, RECHECKED}:
            raise self.mistake(f"cannot call a column {taken.pop()!r}: its table has that name")
        inputs = {
            name: json.dumps(value.tolist()) if np.ndim(value) else value
            for name, value in worst.inputs.items()
        }
        values = {name: float(value) for name, value in worst.values.items()}
        script = self._script({**worst.inputs, **cell})
        return inputs | values | {WITNESS: script, RECHECKED: worst.rechecked}

    def _script(self, arguments: Inputs) -> str:
        """Write a script that calls the function with these arguments, and prints the result.

        The script is to be run from the parent of the paper's folder.
        """
        module = (self.function.__module__ or "__main__").removeprefix("lowrank_papers.")
        lines = ["from importlib import import_module", "import numpy as np", "", "inputs = {"]
        for name, value in arguments.items():
            text = repr(value.tolist() if isinstance(value, np.generic) else value)
            if isinstance(value, np.ndarray):
                numbers = textwrap.fill(str(value.tolist()), 88, break_on_hyphens=False)
                text = f"np.array({textwrap.indent(numbers, ' ' * 8).lstrip()})"
            lines.append(f"    {name!r}: {text},")
        return "\n".join([*lines, "}", f"print(import_module({module!r}).{self.name}(**inputs))"])


def search(
    over: Mapping[str, Box],
    maximise: str,
    subject_to: str = "1",
    *,
    calls: int | None = None,
    cost: Callable[..., Cost] = lambda **cell: Cost(1.5),
) -> Callable[[Callable[..., Rows]], Search]:
    """Declare `function(**inputs, **settings)`, which returns the two sides of an inequality.

    Each trial is a restart of SciPy's optimisers, and its row of NAME_trials has the worst input
    that it found. Check the table with `Exact`. A violation is simplified, and computed again with
    60 digits. If the function cannot work at that precision, as when it calls `np.linalg.eigvalsh`,
    the violation must also show at a dozen inputs close by.

    Parameters
    ----------
    over
        A `Box` for each input. The settings are in `PAPER`, under the function's name.
    maximise
        "lhs / rhs" if both are positive, or else "lhs - rhs", in the names that it returns. An
        input at which this is not finite does not count.
    subject_to
        A formula that the inputs must meet, over single numbers, settings and returned values.
    calls
        The most calls of the function in one restart. The default is 9000, plus 90 for each number
        that the optimisers vary.
    cost
        The estimated cost of one restart, as for `experiment`.

    Examples
    --------
    >>> @search(over={"x": Box(0, 4)}, maximise="lhs - rhs")
    ... def root(x):
    ...     return {"lhs": np.sqrt(x), "rhs": x / 2}
    >>> root.measure(Trial(1, "mine/root", 0))["x"]
    1.0
    """
    # Parse the formulas now, so that a mistake is reported at the line where it was written.
    Formula(maximise)
    Formula(subject_to)
    return lambda function: Search(
        function,
        cost,
        over=over,
        maximise=maximise,
        subject_to=subject_to,
        calls=calls,
        # Restarts often end at the same input, so equal rows must not be refused as repeats.
        discrete=True,
    )
