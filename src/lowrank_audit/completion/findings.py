"""What the report says of this paper in particular. docs/report.md has the functions' contract."""

from typing import Any

import pandas as pd

Sentence = tuple[str, dict[str, float]] | None

SETTING = {"n": "$n$", "p": "$p$", "mu": r"$\mu$", "eta": r"$\eta$", "beta0": r"$\beta_0$"}
LENGTHS = {
    "T1": "$T_1$",
    "T1_log_free": "$T_1$, no logs",
    "T1_fixed_start": "$T_1$, fixed start",
    "T2_prime": "$T_2'$",
    "T2": "$T_2$",
}


def small_start(tables: Any) -> Sentence:
    """What the smallest start of Figure 3c gains over the largest, at the middle p."""
    cells = tables["fig3c"]
    if cells.empty:
        return None
    p = cells.p.drop_duplicates().quantile(0.5, interpolation="lower")
    line = cells[cells.p == p].sort_values("beta0")
    if len(line) < 2:
        return None
    small, large = line.iloc[0], line.iloc[-1]
    return (
        "In Figure 3c, at p = {Rate}, the mean error is {LargeStartError} from β₀ = {LargeStart}"
        " and {SmallStartError} from β₀ = {SmallStart}.",
        {"Rate": p, "LargeStart": large.beta0, "SmallStart": small.beta0}
        | {"LargeStartError": large.mean_error, "SmallStartError": small.mean_error},
    )


def empty_phase(tables: Any) -> Sentence:
    lengths = tables["phase_lengths"]
    if lengths.empty:
        return None
    timed = lengths[lengths.trials > 0]
    if not (empty := (timed.T1 >= timed.T2).sum()):
        return None
    return (
        "By Lemma 5.1’s own T1, Phase II is empty at {EmptyPhase} of {Timed} timed settings.",
        {"EmptyPhase": empty, "Timed": len(timed)},
    )


def phase_lengths(tables: Any) -> pd.DataFrame:
    """The phase lengths, with the median of the measured runs in brackets."""
    rows = [
        [row[key] for key in SETTING]
        + [(row[key], row[f"{key}_measured"]) for key in LENGTHS]
        + [row["T_star"]]
        for row in tables["phase_lengths"].to_dict("records")
    ]
    return pd.DataFrame(rows, columns=[*SETTING.values(), *LENGTHS.values(), r"$T^\star$"])


FINDINGS = [small_start, empty_phase]
LATEX_TABLES = [phase_lengths]
