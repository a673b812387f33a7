"""Appendices A and G: concentration under sampling and noise."""

from typing import Any

from lowrank_audit.audit.claim import Claim, Source
from lowrank_audit.audit.rate import GROWS, Rate
from lowrank_audit.audit.regime import unconditional
from lowrank_audit.completion.claims.common import SOME_ROWS, samples_of

SIZES = {"n": GROWS, "np": GROWS}
WITH_MU = SIZES | {"mu": GROWS}
SPECTRAL = "mu * sqrt(log(n) / np)"
SPECTRAL_TEX = r"\mu\sqrt{\frac{\log n}{np}}"
# Bernstein's bound on a sampled sum of a vector with entries ±1/√n.
SUM = "(sqrt(log(n) / p) + log(n) / p / sqrt(n))"
SUM_TEX = r"\sqrt{\frac{\log n}{p}}\|v\|_2 + \frac{\log n}{p}\|v\|_\infty"
NOISE_SUM = "(sqrt(log(n) / p) + log(n) ** 1.5 / p / sqrt(n))"
NOISE_SUM_TEX = r"\sqrt{\frac{\log n}{p}}\|v\|_2 + \frac{\log^{3/2} n}{p}\|v\|_\infty"
AT_Y = "The proof pins down the case x = y, tested with entries ±1/√n."
FLAT = (
    "The worst of all l, for vectors with entries ±1/√n; the bound follows the steps of the proof."
)


def _lemma(
    name: str,
    statement: str,
    formula: str,
    column: str,
    bound: str,
    needs: str | None = "a.1",
    source: Source = "derived",
    **more: Any,
) -> Claim:
    return Claim(
        id=f"completion.lemma-{name}",
        statement=statement,
        formula=formula,
        source=source,
        table="sampling_trials",
        check=Rate(column, bound, WITH_MU if "mu" in bound else SIZES),
        hypotheses=samples_of(f"lemma-{needs}") if needs else unconditional,
        **more,
    )


def _tool(name: str, statement: str, formula: str) -> Claim:
    return Claim(
        id=f"completion.{name}",
        statement=statement,
        formula=formula,
        source="reconstructed",
        note="A textbook tool.",
    )


CLAIMS = [
    _lemma(
        "a.1",
        "The sampled matrix is near the true one in norm.",
        r"\left\|\tfrac{1}{p}P_\Omega(M^\star) - M^\star\right\| \lesssim"
        rf" \lambda{SPECTRAL_TEX}",
        "sampling_norm",
        f"lam * {SPECTRAL}",
    ),
    _lemma(
        "a.2",
        "Making one row and column exact changes the sampled matrix little.",
        r"\left\|\tfrac{1}{p}P_\Omega(M^\star) - P^{(l)}_\Omega(M^\star)\right\| \lesssim"
        r" \lambda\sqrt{\frac{\mu}{np}}",
        "one_row_norm",
        "lam * sqrt(mu / np)",
        "a.2",
        note="The worst of all l.",
    ),
    _lemma(
        "a.3",
        "The sampled noise is small in norm.",
        r"\left\|\tfrac{1}{p}P_\Omega(E)\right\| \lesssim \sigma\sqrt{\frac{n}{p}}",
        "noise_norm",
        "sigma * sqrt(n / p)",
        "g.13",
        note="Its hypothesis is lost in our copy; we take that of Lemma G.13.",
    ),
    _lemma(
        "a.4",
        "Sampling, with or without row l, moves the largest eigenvalue little.",
        rf"|\lambda^\circ - \lambda|,\ |\lambda^{{(l)}} - \lambda| \lesssim \lambda{SPECTRAL_TEX}",
        "eigenvalue_gap",
        f"lam * {SPECTRAL}",
        "a.2",
        "reconstructed",
        note=SOME_ROWS,
    ),
    _lemma(
        "a.5",
        "The top eigenvector of M⁽ˡ⁾ is near u.",
        rf"\|u^{{(l)}} \pm u\|_2 \lesssim {SPECTRAL_TEX}",
        "eigenvector_gap",
        SPECTRAL,
        "a.2",
        "reconstructed",
        note=SOME_ROWS,
    ),
    _tool(
        "theorem-g.1",
        "The matrix Bernstein inequality.",
        r"\Pr\left[\left\|\sum_i X_i\right\| \ge \tau\right] \le 2n\exp\left(-\frac{\tau^2/2}{V +"
        r" L\tau/3}\right)",
    ),
    _tool(
        "corollary-g.2",
        "The matrix Bernstein inequality, as a bound that holds with high probability.",
        r"\left\|\sum_i X_i\right\| \lesssim \sqrt{V\log n} + L\log n",
    ),
    _lemma(
        "g.3",
        "Sampling any fixed matrix changes it little in norm.",
        r"\left\|\tfrac{1}{p}P_\Omega(M) - M\right\| \lesssim \left(\sqrt{\frac{n\log n}{p}} +"
        r" \frac{\log n}{p}\right)\|M\|_\infty",
        "ones_norm",
        "sqrt(n * log(n) / p) + log(n) / p",
        None,
        note="For the matrix of ones, which has the largest variance that ‖M‖∞ allows.",
    ),
    _tool(
        "theorem-g.4",
        "Bernstein's inequality.",
        r"\Pr\left[\left|\sum_i X_i\right| \ge \tau\right] \le 2\exp\left(-\frac{\tau^2/2}{V +"
        r" L\tau/3}\right)",
    ),
    _tool(
        "corollary-g.5",
        "Bernstein's inequality, as a bound that holds with high probability.",
        r"\left|\sum_i X_i\right| \lesssim \sqrt{V\log n} + L\log n",
    ),
    _lemma(
        "g.6",
        "A sampled sum is near the whole sum.",
        rf"\left|\sum_i \left(\frac{{\delta_i}}{{p}} - 1\right)v_i\right| \lesssim {SUM_TEX}",
        "sampled_sum",
        SUM,
        None,
        note="The worst of n samples, for entries ±1/√n.",
    ),
    _lemma(
        "g.7",
        "Every row of the sampled matrix is short.",
        r"\left\|\tfrac{1}{p}P_\Omega(M^\star)\right\|_{2,\infty} \lesssim"
        r" \lambda\sqrt{\frac{\mu}{np}}",
        "row_norm",
        "lam * sqrt(mu / np)",
        "a.2",
    ),
    _lemma(
        "g.8",
        "Every row's sample gives a vector's squared length nearly right.",
        r"\max_i \left|\|y\|_{2,i}^2 - \|y\|_2^2\right| \lesssim \sqrt{\frac{\log"
        r" n}{p}}\|y\|_2\|y\|_\infty + \frac{\log n}{p}\|y\|_\infty^2",
        "sampled_square",
        f"{SUM} / sqrt(n)",
        source="reconstructed",
        note=AT_Y,
    ),
    _lemma(
        "g.9",
        "A sampled outer product is near the whole one.",
        r"\left\|\tfrac{1}{p}P_\Omega(yy^\top) - yy^\top\right\| \lesssim \sqrt{\frac{n\log"
        r" n}{p}}\|y\|_\infty^2",
        "outer_norm",
        "sqrt(log(n) / np)",
        source="reconstructed",
        note=AT_Y,
    ),
    _lemma(
        "g.10",
        "The Hessian of the sampled quartic term is near the fully observed one.",
        r"\left\|\nabla^2 g(y) - \|y\|_2^2 I - 2yy^\top\right\| \lesssim \sqrt{\frac{n\log"
        r" n}{p}}\|y\|_\infty^2",
        "hessian_gap",
        "sqrt(log(n) / np)",
        source="reconstructed",
        note=AT_Y,
    ),
    _lemma(
        "g.11",
        "The sampling error of one row and column moves a fixed vector little.",
        r"\left\|\left(\tfrac{1}{p}P_{\Omega_l} - P_l\right)(M)\,v\right\|_2 \lesssim"
        rf" \|M\|_\infty\left({SUM_TEX} + \sqrt{{\frac{{n}}{{p}}}}|v_l|\right)",
        "row_times_vector",
        f"lam * mu / n * ({SUM} + 1 / sqrt(p))",
        source="reconstructed",
        note=FLAT,
    ),
    _lemma(
        "g.12",
        "The same error is smaller still between two fixed vectors.",
        r"\left|w^\top\left(\tfrac{1}{p}P_{\Omega_l} - P_l\right)(M)\,v\right| \lesssim"
        rf" \|M\|_\infty |w_l|\left({SUM_TEX}\right) + (v \leftrightarrow w)",
        "row_form",
        f"2 * lam * mu / n * {SUM} / sqrt(n)",
        source="reconstructed",
        note=FLAT,
    ),
    _lemma(
        "g.13",
        "The noise in one row and column moves a fixed vector little.",
        r"\left\|\tfrac{1}{p}P_{\Omega_l}(E)\,v\right\|_2 \lesssim"
        rf" \sigma\left({NOISE_SUM_TEX} + \sqrt{{\frac{{n}}{{p}}}}|v_l|\right)",
        "noise_row_times_vector",
        f"sigma * ({NOISE_SUM} + 1 / sqrt(p))",
        "g.13",
        "reconstructed",
        note=FLAT,
    ),
    _lemma(
        "g.14",
        "The same noise is smaller still between two fixed vectors.",
        r"\left|w^\top\tfrac{1}{p}P_{\Omega_l}(E)\,v\right| \lesssim"
        rf" \sigma|w_l|\left({NOISE_SUM_TEX}\right) + (v \leftrightarrow w)",
        "noise_row_form",
        f"2 * sigma * {NOISE_SUM} / sqrt(n)",
        source="reconstructed",
        note=FLAT,
    ),
]
