"""How good a completion is, always beside a trivial fill: the mean of the entries."""

import math

import numpy as np

from lowrank_audit.data.estimators.filling.matrix_fit import relative_error
from lowrank_audit.data.estimators.fitting import pairs, predict
from lowrank_audit.data.matrices.fillers import Filler, PlainFiller, TunedFiller
from lowrank_audit.data.matrices.matrix import Places

POOR_FIT = 0.5  # a relative error at which the filled values say little; a fifth of it if untested
CLEAR_ERRORS = 2  # the standard errors by which a tuned fit must lead the mean


def held_out_errors(filler: Filler) -> dict[str, float]:
    """The RMSE of the fit and of the trivial fills, on the same hidden entries."""
    hidden = filler.hidden
    guesses = {"the fit": hidden.guesses, "the mean": hidden.trivial}
    if isinstance(filler, TunedFiller):
        guesses["row and column means"] = filler.result.mean_guesses.clip(*filler.bounds)
    return {name: _rmse(each, hidden.truth) for name, each in guesses.items() if len(each)}


def fit_scores(filler: Filler) -> dict[str, float]:
    hidden = filler.hidden
    scores = {"relative error on observed entries": _observed_error(filler)}
    if not len(hidden.truth):
        return scores
    scores["relative error on held-out entries"] = hidden.error
    scores["relative error of the mean on them"] = relative_error(hidden.trivial, hidden.truth)
    scores |= {f"held-out RMSE of {name}": rmse for name, rmse in held_out_errors(filler).items()}
    return scores | {"entries held out": len(hidden.truth)}


def truth_scores(
    filler: Filler, places: Places, true: np.ndarray, ignore_diagonal: bool
) -> dict[str, float]:
    """On the true entries that were filled, and not given."""
    filled = filler.at(places)
    scored = np.isnan(filler.matrix.observed(places)) & ~np.isnan(filled)
    if ignore_diagonal:
        scored &= np.asarray(places.row_names) != np.asarray(places.col_names)
    if not scored.any():
        return {"filled entries scored": 0}
    filled, true = filled[scored], true[scored]
    return {
        "relative error against the truth": relative_error(filled, true),
        "RMSE against the truth": _rmse(filled, true),
        "RMSE of the mean against the truth": _rmse(filler.matrix.seen.upper[2].mean(), true),
        "filled entries scored": int(scored.sum()),
    }


def loses(filler: Filler) -> bool:
    """Whether the fit does no better than the mean on held-out entries.

    A tuned fit was chosen on those entries, so it must lead by more than chance would give it.
    """
    hidden = filler.hidden
    if not len(hidden.truth) or hidden.error < 1e-6:
        return False
    unit = np.abs(hidden.truth).max() or 1.0
    trivial, ours = ((each - hidden.truth) / unit for each in (hidden.trivial, hidden.guesses))
    lead = trivial**2 - ours**2
    chance = CLEAR_ERRORS * lead.std() / math.sqrt(len(lead))
    return bool(lead.mean() <= (chance if isinstance(filler, TunedFiller) else 0))


def warnings(filler: Filler, advise_auto: bool) -> list[str]:
    """What must be read first."""
    hidden, errors = filler.hidden, held_out_errors(filler)
    ending = "do not rely on the filled values." + " Try --rank auto." * advise_auto
    if not len(hidden.truth):
        notes = ["There are too few entries to hold any out, so no held-out error is given."]
        if (error := _observed_error(filler)) > POOR_FIT / 5:
            notes.insert(0, f"Warning: the relative error is {error:.2g}; {ending}")
        return notes
    if loses(filler):
        fit, mean = errors["the fit"], errors["the mean"]
        how = "loses to" if fit > mean else "is not clearly better than"
        rmse = f"held-out RMSE {fit:.3g} against {mean:.3g}"
        return [f"Warning: the fit {how} filling every gap with the mean ({rmse}); {ending}"]
    if hidden.error > POOR_FIT:
        rough = "the filled values are rough." if isinstance(filler, TunedFiller) else ending
        return [f"Warning: the relative error is {hidden.error:.2g}; {rough}"]
    return []


def _observed_error(filler: Filler) -> float:
    rows, cols, values = pairs(filler.matrix.seen)
    if isinstance(filler, PlainFiller):
        return relative_error(predict(filler.result.fit.factors, rows, cols), values)
    off = rows != cols
    return relative_error(filler.result.at(rows[off], cols[off]), values[off])


def _rmse(guesses: np.ndarray, truth: np.ndarray) -> float:
    return math.sqrt(np.mean((guesses - truth) ** 2))
