"""What a claim, a finding and an erratum are."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
import pandas as pd

from lowrank_audit.audit.regime import Hypotheses, unconditional
from lowrank_audit.audit.settings import Rules
from lowrank_audit.errors import InputError

Source = Literal["stated", "derived", "reconstructed", "unreadable"]
About = Literal["paper", "repair", "implementation"]
Severity = Literal["gap", "constant", "misprint", "wording"]

# A column's name, an expression for DataFrame.eval, a number, or a function of the table.
Value = str | float | Callable[[pd.DataFrame], Any]

# An evidence table: y against x in one or more panels, with y's interval and what is claimed.
EVIDENCE_COLUMNS = ["panel", "x", "y", "low", "high", "claimed", "count"]


def evaluate(value: Value, table: pd.DataFrame) -> pd.Series:
    if isinstance(value, str):
        return table[value] if value in table else table.eval(value)
    return pd.Series(value(table) if callable(value) else value, index=table.index)


@dataclass(frozen=True)
class Finding:
    """What a check says of a claim's conclusion, whatever its hypotheses."""

    held: bool | None  # None: these trials cannot tell
    summary: str
    at_claimed_level: bool = False  # no hidden constant, and the trials resolve what is claimed
    measures: str = ""  # what `estimate` is
    estimate: float = np.nan
    interval: tuple[float, float] = (np.nan, np.nan)
    trials: int = 0
    holds_from_n: float = np.nan
    constant: float = np.nan  # the worst ratio of measured to bound
    tight: bool | None = None
    exponents: list[dict[str, Any]] = field(default_factory=list)
    quantity: str = ""  # the y of `evidence`
    evidence: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=EVIDENCE_COLUMNS))


class Check(Protocol):
    @property
    def kind(self) -> str: ...

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        """Judge the rows. `alpha` is this claim's share of the chance of a false failure."""


@dataclass(frozen=True, kw_only=True)
class Claim:
    id: str  # PAPER.STATEMENT or PAPER.STATEMENT.PART
    statement: str  # in plain words
    formula: str = ""  # LaTeX; by default the check's own expressions, typeset
    symbols: Mapping[str, str] = field(default_factory=dict)  # the LaTeX of a column's name
    about: About = "paper"
    source: Source  # of the formula
    table: str = ""  # the name of one of the paper's tables, or PAPER/NAME
    where: Value = True  # the rows that the claim speaks of
    check: Check | None = None  # None for a textbook tool or an unreadable formula
    hypotheses: Hypotheses = unconditional
    note: str = ""
    restated_as: str = ""  # the statement's other number in the paper, such as "lemma-c.2"

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*(\.[a-z0-9_-]+)+", self.id):
            raise InputError(f"the claim id {self.id!r} must look like completion.my-claim")
        if self.check and not self.table:
            raise InputError(f"the claim {self.id} has a check, so it needs a table")

    @property
    def paper(self) -> str:
        return self.id.partition(".")[0]

    @property
    def table_id(self) -> str:
        return self.table if "/" in self.table else f"{self.paper}/{self.table}"


class Counterexample(NamedTuple):
    stands: bool
    numbers: str


@dataclass(frozen=True, kw_only=True)
class Erratum:
    id: str
    claims: tuple[str, ...]  # the ledger rows that it is recorded beside
    title: str
    problem: str
    counterexample: Callable[[], Counterexample]  # computed afresh, in well under a second
    repair: str
    main_result: str = ""  # our reading of what it means for the main result
    severity: Severity = "gap"
    within: tuple[str, ...] = ()  # the statements that it is in, such as "lemma-3.2"
    shown_by: tuple[str, ...] = ()  # ids of the rows and proof steps that show the error
    repaired_by: tuple[str, ...] = ()  # ids of the rows and proof steps that check the repair
    one_symbol: bool = False  # it rests on one symbol, which a text copy could have lost
    script: ModuleType | None = None  # needs only NumPy, and prints the counterexample
