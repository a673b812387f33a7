"""The scores and warnings that `complete` prints about a filled matrix.

Each error stands beside that of a trivial fill, which puts the mean of the entries in every gap.

data/complete.py calls these functions. A `Filler` is the fitted model. A `PlainFiller` is the
paper's gradient descent, and a `TunedFiller` is a penalised fit, tuned on held-out entries. Those
are observed entries that were hidden from a fit: `held_out.truth` has their values, `guesses` the
fit's predictions and `trivial` the mean of the other entries. A *relative error* is
‖estimate − truth‖/‖truth‖, and RMSE is the root mean squared error.
"""

import math

import numpy as np

from lowrank_audit.data.estimators.filling.matrix_fit import relative_error
from lowrank_audit.data.estimators.fitting import pairs, predict
from lowrank_audit.data.matrices.fillers import Filler, PlainFiller, TunedFiller
from lowrank_audit.data.matrices.matrix import TrueEntries

# Above these relative errors, the user is warned about the filled values.
POOR_FIT = 0.5  # on held-out entries
POOR_UNTESTED_FIT = 0.1  # on the fitted entries, if none could be held out

CLEAR_LEAD = 2  # the standard errors by which a tuned fit must beat the mean


def held_out_errors(filler: Filler) -> dict[str, float]:
    """The RMSE of the fit and of the trivial fills, on the same hidden entries."""
    held_out = filler.held_out
    if not len(held_out.truth):
        return {}
    guesses = {"the fit": held_out.guesses, "the mean": held_out.trivial}
    if isinstance(filler, TunedFiller):
        guesses["row and column means"] = filler.result.mean_guesses.clip(*filler.bounds)
    return {name: _rmse(values, held_out.truth) for name, values in guesses.items()}


def fit_scores(filler: Filler) -> dict[str, float]:
    """The errors on the observed entries, and on held-out ones if there are any."""
    held_out = filler.held_out
    scores = {"relative error on observed entries": _observed_error(filler)}
    if not len(held_out.truth):
        return scores
    scores["relative error on held-out entries"] = held_out.error
    scores["relative error of the mean on them"] = relative_error(held_out.trivial, held_out.truth)
    for name, rmse in held_out_errors(filler).items():
        scores[f"held-out RMSE of {name}"] = rmse
    scores["entries held out"] = len(held_out.truth)
    return scores


def truth_scores(filler: Filler, truth: TrueEntries, ignore_diagonal: bool) -> dict[str, float]:
    """The errors on those entries of `--truth` that were filled, and not observed."""
    places = truth.places
    filled = filler.at(places)
    scored = np.isnan(filler.matrix.observed(places)) & ~np.isnan(filled)
    if ignore_diagonal:
        scored &= np.asarray(places.row_names) != np.asarray(places.col_names)
    if not scored.any():
        return {"filled entries scored": 0}
    filled, true_values = filled[scored], truth.values[scored]
    mean = filler.matrix.sample.values.mean()
    return {
        "relative error against the truth": relative_error(filled, true_values),
        "RMSE against the truth": _rmse(filled, true_values),
        "RMSE of the mean against the truth": _rmse(mean, true_values),
        "filled entries scored": int(scored.sum()),
    }


def loses_to_mean(filler: Filler) -> bool:
    """Whether the fit does no better than the mean on held-out entries.

    A tuned fit was chosen on those entries, so it must lead by more than chance would give it.
    """
    held_out = filler.held_out
    # A fit that is exact up to rounding never loses, even if the mean is exact too.
    if not len(held_out.truth) or held_out.error < 1e-6:
        return False
    unit = np.abs(held_out.truth).max() or 1.0  # keeps the squares from overflowing
    mean_errors = (held_out.trivial - held_out.truth) / unit
    fit_errors = (held_out.guesses - held_out.truth) / unit
    lead = mean_errors**2 - fit_errors**2
    required_lead = 0.0
    if isinstance(filler, TunedFiller):
        required_lead = CLEAR_LEAD * lead.std() / math.sqrt(len(lead))
    return bool(lead.mean() <= required_lead)


def warnings(filler: Filler, advise_auto: bool) -> list[str]:
    """The notes that go before all others, because they say how far to trust the result."""
    held_out = filler.held_out
    advice = "do not rely on the filled values."
    if advise_auto:
        advice += " Try --rank auto."
    if not len(held_out.truth):
        notes = ["There are too few entries to hold any out, so no held-out error is given."]
        error = _observed_error(filler)
        if error > POOR_UNTESTED_FIT:
            notes.insert(0, f"Warning: the relative error is {error:.2g}; {advice}")
        return notes
    if loses_to_mean(filler):
        errors = held_out_errors(filler)
        fit, mean = errors["the fit"], errors["the mean"]
        compares = "loses to" if fit > mean else "is not clearly better than"
        rmse = f"held-out RMSE {fit:.3g} against {mean:.3g}"
        return [f"Warning: the fit {compares} filling every gap with the mean ({rmse}); {advice}"]
    if held_out.error > POOR_FIT:
        if isinstance(filler, TunedFiller):
            advice = "the filled values are rough."
        return [f"Warning: the relative error is {held_out.error:.2g}; {advice}"]
    return []


def _observed_error(filler: Filler) -> float:
    """The relative error on the fitted entries. A tuned fit may have left the diagonal out."""
    rows, cols, values = pairs(filler.matrix.seen)
    if isinstance(filler, PlainFiller):
        return relative_error(predict(filler.result.fit.factors, rows, cols), values)
    off_diagonal = rows != cols
    fitted = filler.result.at(rows[off_diagonal], cols[off_diagonal])
    return relative_error(fitted, values[off_diagonal])


def _rmse(guesses: np.ndarray, truth: np.ndarray) -> float:
    return math.sqrt(np.mean((guesses - truth) ** 2))
