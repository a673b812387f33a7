"""Shorthand that no claim of ours uses any more, kept for plugins that import it."""

from lowrank_audit.completion.claims.common import AXES
from lowrank_audit.paper import GROWS

WITH_TIME = AXES | {"t": GROWS}
WITH_MU = {"n": GROWS, "np": GROWS, "mu": GROWS}
FIXED_NP = (
    "These runs raise n at a fixed np, where the sampling noise has ever more steps to grow in; the"
    " theorem raises np with n."
)
SPECTRAL = "mu * sqrt(log(n) / np)"
SPECTRAL_TEX = r"\mu\sqrt{\frac{\log n}{np}}"
# Bernstein's bound on a sampled sum of a vector with entries ±1/√n.
SUM = "(sqrt(log(n) / p) + log(n) / p / sqrt(n))"
SUM_TEX = r"\sqrt{\frac{\log n}{p}}\|v\|_2 + \frac{\log n}{p}\|v\|_\infty"
NOISE_SUM = "(sqrt(log(n) / p) + log(n) ** 1.5 / p / sqrt(n))"
NOISE_SUM_TEX = r"\sqrt{\frac{\log n}{p}}\|v\|_2 + \frac{\log^{3/2} n}{p}\|v\|_\infty"
# A gap: its column, its LaTeX, and its size before growth as an expression and as LaTeX.
_WHOLE = "beta0 / sqrt(np)", r"\frac{\beta_0}{\sqrt{np}}"
_ENTRY = "beta0 / sqrt(np * n)", r"\frac{\beta_0}{\sqrt{np}\sqrt{n}}"
GAPS = {
    "l2": ("deviation", r"\|x - \tilde x\|_2", *_WHOLE),
    "linf": ("deviation_inf", r"\|x - \tilde x\|_\infty", *_ENTRY),
    "leave-one-out": ("left_out_gap", r"\|x - x^{(l)}\|_2", *_ENTRY),
    "own-entry": ("left_out_entry", r"|(x^{(l)} - \tilde x)_l|", *_ENTRY),
}
