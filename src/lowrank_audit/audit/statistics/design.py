"""What a table's design can test: its settings, its variables' levels and its randomness."""

import textwrap
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from lowrank_audit.audit.values import spoken
from lowrank_audit.base.numerals import in_ledger

LEVELS_FOR_CURVATURE = 3
ENOUGH_DRAWS = 30


def rounded(values: pd.Series) -> pd.Series:
    """To about 9 digits, so that a product such as n · p has one value at each of its levels."""
    mantissa, power = np.frexp(values.to_numpy(dtype=float))
    return pd.Series(np.ldexp(np.round(mantissa * 2**30) / 2**30, power), index=values.index)


def levels(values: pd.Series) -> int:
    return int((rounded(values) if values.dtype.kind == "f" else values).nunique())


def middle_level(logs: np.ndarray) -> int:
    """Of three or more rising levels, the place of the inner one that is nearest their middle."""
    return 1 + int(np.abs(logs[1:-1] - (logs[0] + logs[-1]) / 2 - 1e-6).argmin())


def settings_of(table: pd.DataFrame) -> list[str]:
    """The columns that are its experiment's settings. In a table of trials they precede `trial`."""
    columns = list(table.columns)
    before = columns[: columns.index("trial")] if "trial" in columns else []
    return [
        name for name in table.attrs.get("settings", before) if name in table and name != "cell"
    ]


def size_of(table: pd.DataFrame) -> str:
    """What to show evidence against: n, or else the numeric setting that varies most widely."""
    numbers = table[settings_of(table)].select_dtypes("number")
    spans = (numbers.max() - numbers.min()).sort_values(ascending=False, kind="stable")
    return next(iter([*["n"] * ("n" in table), *spans.index, *settings_of(table)]), "setting")


def position(table: pd.DataFrame, along: str) -> pd.Series:
    """Each row's place on that axis: its value, or else the number of its level."""
    values = table[along] if along in table or along != "setting" else cell_of(table)
    is_number = pd.api.types.is_numeric_dtype(values)
    return values if is_number else pd.Series(pd.factorize(values)[0] + 1, table.index)


def axis_name(table: pd.DataFrame, along: str) -> str:
    """That axis's label, with the key to its numbers if they stand for words."""
    if along not in table or pd.api.types.is_numeric_dtype(table[along]):
        return along
    key = ", ".join(f"{i} = {name}" for i, name in enumerate(table[along].dropna().unique(), 1))
    return textwrap.shorten(f"{along}: {key}", 56, placeholder=" …")


def cell_of(table: pd.DataFrame) -> pd.Series:
    """A number for each row's cell."""
    return setting_of(table, [], None)


def setting_of(table: pd.DataFrame, along: Sequence[str], named: Sequence[str] | None) -> pd.Series:
    """A number for each row's setting: `along` with the columns `named`, by default its cell."""
    others = (["cell"] if "cell" in table else settings_of(table)) if named is None else named
    names = [
        name for name in dict.fromkeys([*along, *others]) if name != "setting" or name in table
    ]
    return table.groupby(names, dropna=False).ngroup() if names else pd.Series(0, table.index)


def step_of(table: pd.DataFrame, along: Sequence[str], named: Sequence[str] | None) -> pd.Series:
    """The same, with a setting for each of a trial's rows, since those are not independent."""
    setting = setting_of(table, along, named)
    return setting.groupby(
        [setting, setting.groupby([setting, trial_of(table)]).cumcount()]
    ).ngroup()


def trial_of(table: pd.DataFrame) -> pd.Series:
    """A number for each row's trial."""
    if "trial" in table and ("cell" in table or settings_of(table)):
        return table.groupby([cell_of(table), "trial"]).ngroup()
    return pd.Series(np.arange(len(table)), index=table.index)


def draw_of(table: pd.DataFrame) -> pd.Series:
    """A number for each group of rows that may share random draws.

    Cells often reuse a trial's draws, so they count as one piece of evidence. With few trials that
    would leave too few pieces, and only the cells of one size are taken together.
    """
    count, size = table.trial.nunique() if "trial" in table else 0, size_of(table)
    if count >= ENOUGH_DRAWS:
        return table.trial
    return (
        table.groupby([size, "trial"]).ngroup() if count > 1 and size in table else trial_of(table)
    )


def repeats_itself(table: pd.DataFrame, values: pd.Series, setting: pd.Series) -> bool:
    """Whether settings have several trials that all give the same number, other than 0."""
    if "trial" not in table or not values.any() or values.isna().any():
        return False
    repeated = table.trial.groupby(setting).nunique().min() > 1
    return bool(repeated and rounded(values).groupby(setting).nunique().max() == 1)


def as_written(table: pd.DataFrame) -> pd.DataFrame:
    """With a setting such as 0.1 × 3, which is 0.30000000000000004, as the 0.3 that was meant."""
    meant = {}
    for name, values in table[settings_of(table)].select_dtypes("float").items():
        short = values.map({value: float(f"{value:.12g}") for value in values.dropna().unique()})
        meant[name] = short.where((short - values).abs() <= 2e-15 * values.abs(), values)
        if values.min() < 0 < values.max():
            meant[name] = meant[name].mask(values.abs() < 2e-15 * values.abs().max(), 0.0)
    return table.assign(**meant)


def widening(variable: str, direction: int) -> str:
    """For `settle`: the variable whose range to widen, and which way."""
    return f"{'smaller' if direction < 0 else 'larger'} {variable}"


def informative(bound: pd.Series, trivial: pd.Series, setting: pd.Series) -> pd.Series:
    """Whether each row's setting has the bound below the trivial one in at least half its rows."""
    return (~(bound >= trivial)).groupby(setting).transform("mean") >= 0.5


def left_out(kept: pd.Series, setting: pd.Series) -> str:
    """A sentence on the settings at which the bound is trivial, if there are any."""
    dropped, count = setting[~kept].nunique(), setting.nunique()
    sentence = f" At {dropped} of {count} settings the bound is trivial, and they do not count."
    return sentence if dropped else ""


def limits_of(table: pd.DataFrame, names: Iterable[str]) -> str:
    """Sentences on those of the named columns that take too few values to be tested."""
    counts = {name: levels(table[name]) for name in dict.fromkeys(names) if name in table}
    fixed = ", ".join(spoken(name) for name, count in counts.items() if count == 1)
    few = ", ".join(
        spoken(name) for name, count in counts.items() if 1 < count < LEVELS_FOR_CURVATURE
    )
    return (fixed and f" Never varied, so not tested: {fixed}.") + (
        few and f" Only two levels, which cannot show curvature: {few}."
    )


def place(table: pd.DataFrame, rows: pd.Series, setting: pd.Series, along: str) -> str:
    """Words for `along`, and for the other columns that tell the setting of these rows apart."""
    names: list[str] = []
    first, rivals = table[rows].iloc[0], pd.Series(True, table.index)
    steps = (
        list(table.columns[list(table.columns).index("trial") + 1 :][:1])
        if "trial" in table
        else []
    )
    for name in dict.fromkeys([*[along] * (along in table), *settings_of(table), *steps]):
        same = rivals & (table[name] == first[name])
        apart = same[rows].all() and setting[same].nunique() < setting[rivals].nunique()
        if name == along or apart:
            names, rivals = [*names, name], same
    listed = ", ".join(f"{spoken(name)} = {shown(first[name])}" for name in names)
    return listed and f" at {listed}"


def shown(value: object) -> str:
    return in_ledger(float(value), 4) if isinstance(value, int | float | np.number) else str(value)


def first_good_size(good: pd.Series) -> float | None:
    """The size from which all are good, if that covers at least the larger half of the sizes."""
    bad = np.flatnonzero(~good.to_numpy(dtype=bool))
    first = bad[-1] + 1 if len(bad) else 0
    return float(good.index[first]) if first <= len(good) // 2 else None


def larger_half(sizes: pd.Series) -> pd.Series:
    """The rows on which a statement for large n stands or falls."""
    distinct = np.unique(sizes)
    return sizes >= distinct[len(distinct) // 2]
