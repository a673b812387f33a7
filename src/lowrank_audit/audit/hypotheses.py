"""A paper's `Requirement`s at the tested settings: a claim's hypotheses, and a table of all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import pandas as pd

from lowrank_audit.audit.conditions import Condition, Parameter, Requirement, describe, smallest_n
from lowrank_audit.base.errors import InputError
from lowrank_audit.formula import Formula

LIMIT_SIZES = (1e100, 1e150, 1e200, 1e250)

Hypotheses = Callable[[pd.DataFrame], list[Condition]]
"""The type of a claim's `hypotheses`: a function from its rows to a list of `Condition`s.

>>> large: Hypotheses = requires(Requirement("lemma-1", "size", "n >= 50"))
"""


def in_regime(conditions: list[Condition]) -> str:
    if not all(each.met for each in conditions):
        return "no"
    hidden = any(each.hidden_constant and not each.in_the_limit for each in conditions)
    return "assumed" if hidden else "yes"


def requires(*requirements: Requirement, parameters: Sequence[Parameter] = ()) -> Hypotheses:
    """A claim's `hypotheses`: each requirement at the tested setting that is least in its favour.

    Parameters
    ----------
    requirements : their names are columns of the claim's table.
    parameters : give the default of a column that the table lacks, and how each scales with n.

    Examples
    --------
    >>> hypotheses = requires(Requirement("lemma-1", "size", "n >= 100 / p"))
    >>> [worst] = hypotheses(pd.DataFrame({"n": [150, 1000], "p": [0.5, 0.5]}))
    >>> worst.setting, worst.met, worst.smallest_n
    ('n = 150, p = 0.5', False, 200.0)
    """

    def hypotheses(table: pd.DataFrame) -> list[Condition]:
        if table.empty or not requirements:
            return []
        table = _with_defaults(table, parameters)
        names = _names(requirements, parameters, table)
        if lacking := [name for name in names if name not in table]:
            raise InputError(f"a condition needs the column {lacking[0]}, or a Parameter for it")
        settings = table[names].drop_duplicates().astype(float).to_dict("records")

        def worst(each: Requirement) -> Condition:
            found = ((each.at(setting), setting) for setting in settings)
            _, setting = min(found, key=lambda f: (f[0].met, f[0].precise_margin))
            return each.examined(setting, parameters)

        return [worst(each) for each in requirements]

    return hypotheses


def along_a_limit(
    *requirements: Requirement, path: str, setting: Callable[[float], Mapping[str, float]]
) -> Hypotheses:
    """The `hypotheses` of a statement about a limit in n, shown at n = 1e100.

    Parameters
    ----------
    requirements : what the statement assumes.
    path : in words, how the other parameters follow n.
    setting : from n to the setting there.

    Examples
    --------
    >>> samples = Requirement("lemma-1", "samples", "n * p >= log(n)", hidden_constant=True)
    >>> hypotheses = along_a_limit(samples, path="p = 1", setting=lambda n: {"n": n, "p": 1})
    >>> hypotheses(pd.DataFrame())[0].in_the_limit
    True
    """

    @cache
    def examined(each: Requirement) -> Condition:
        along = [each.at(setting(n)) for n in LIMIT_SIZES]
        margins = [condition.margin for condition in along]
        return replace(
            along[0],
            setting=f"n = 1e+100, along {path}",
            smallest_n=smallest_n(lambda n: each.at(setting(n)).met),
            in_the_limit=margins[-1] > 1e6 and all(b >= 10 * a for a, b in pairwise(margins)),
        )

    return lambda table: [examined(each) for each in requirements]


def conditions_table(
    cells: pd.DataFrame, requirements: Sequence[Requirement], parameters: Sequence[Parameter] = ()
) -> pd.DataFrame:
    """Each requirement at each distinct setting of the cells that give all of its names.

    A paper with `CONDITIONS` gets this table by itself. Call it to choose or complete the cells.

    Parameters
    ----------
    cells : what a `table` of `SETTINGS` receives.
    requirements, parameters : as for `requires`.

    Examples
    --------
    >>> cells = pd.DataFrame({"experiment": "means", "n": [20, 80]})
    >>> conditions_table(cells, [Requirement("lemma-1", "size", "n >= 50")]).met.tolist()
    [False, True]
    """
    cells = _with_defaults(cells, parameters)
    usable = [each for each in requirements if set(each.formula.names) <= set(cells.columns)]
    if not usable or cells.empty:
        columns = ["statement", "condition", "setting", "lhs", "rhs", "met", "smallest_n", "margin"]
        return pd.DataFrame(columns=[*columns, "name", "hidden_constant", "experiments"])
    names, rows = _names(usable, parameters, cells), []
    # Unless a parameter scales with n, settings that differ only in n share one search.
    any_n = {"n": 2.0} if "n" in names and not any(each.scales for each in parameters) else {}
    sizes = cache(lambda **setting: [each.holds_from(setting, parameters) for each in usable])
    for values, group in cells.groupby(names, sort=False):
        setting = dict(zip(names, map(float, values), strict=True))
        found = (each.at(setting) for each in usable)
        rows += [
            {"statement": c.statement, "condition": c.text, "setting": describe(setting)}
            | {"lhs": c.lhs, "rhs": c.rhs, "met": c.met, "smallest_n": smallest, "margin": c.margin}
            | {"name": c.name, "hidden_constant": c.hidden_constant}
            | {"experiments": " ".join(group.experiment.unique()), **setting}
            for c, smallest in zip(found, sizes(**setting | any_n), strict=True)
        ]
    return pd.DataFrame(rows)


def _names(
    requirements: Sequence[Requirement], parameters: Sequence[Parameter], table: pd.DataFrame
) -> list[str]:
    """The columns that make a setting: n, then the parameters in their order, then the rest."""
    used = [name for each in requirements for name in each.formula.names]
    declared = [each.name for each in parameters if each.name in used]
    return list(dict.fromkeys(["n"] * ("n" in table) + declared + used))


def _with_defaults(table: pd.DataFrame, parameters: Sequence[Parameter]) -> pd.DataFrame:
    for each in parameters:
        if each.name not in table:
            table = table.assign(**{each.name: Formula(str(each.default)).over(table)})
    return table
