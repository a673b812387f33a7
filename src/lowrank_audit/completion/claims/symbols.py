"""The LaTeX of each measured column.

The claims pass `SYMBOLS` to `Claim`, which uses it to typeset a check's formulas for the report.

`completion/glossary.py` says in words what each column is, and `model.py` and `algorithm.py` define
the symbols. The main ones are the true matrix M* = x*x*ᵀ, the noise E, the set Ω of observed
entries, and the probability p that an entry is observed. x is the iterate of gradient descent. The
proof compares it with x̃, for which every entry is observed without noise, and with x⁽ˡ⁾, for which
only row and column l are. T₁ and T₂ are the last iterations of the proof's two phases.
"""

# Pieces that several columns share: the operator that keeps the observed entries and divides them
# by p; the sampling error, and the sampled noise, in row and column l alone; and the relative
# errors.
_SAMPLED = r"\tfrac{1}{p}P_\Omega"
_ROW = r"\left(\tfrac{1}{p}P_{\Omega_l} - P_l\right)(M^\star)"
_NOISE_ROW = r"\tfrac{1}{p}P_{\Omega_l}(E)"
_ERROR = r"\frac{\|x \pm x^\star\|_2}{\|x^\star\|_2}"
_ERROR_INF = r"\frac{\|x \pm x^\star\|_\infty}{\|x^\star\|_\infty}"
# The distances between descent and the sequences that the proof compares with it.
_GAPS = {
    "deviation": r"\|x - \tilde x\|_2",
    "deviation_inf": r"\|x - \tilde x\|_\infty",
    "left_out_gap": r"\max_l \|x - x^{(l)}\|_2",
    "left_out_entry": r"\max_l |(x^{(l)} - \tilde x)_l|",
}

SYMBOLS = {
    **_GAPS,
    **{
        f"{name}_over_growth": rf"\max_{{t > T_1}} \frac{{{gap}}}{{(1+\eta\lambda)^{{t - T_1}}}}"
        for name, gap in _GAPS.items()
    },
    "deviation_over_time": r"\max_{t \le T_1} \frac{\|x - \tilde x\|_2}{t}",
    "proxy_to_full": r"\|\hat x - \tilde x\|_2",
    "descent_to_proxy": r"\|x - \hat x\|_2",
    "left_out_signal": r"\max_l |u^{(l)\top}(x - x^{(l)})|",
    "error": _ERROR,
    "error_inf": _ERROR_INF,
    "last_error": rf"\lim_t {_ERROR}",
    "last_error_inf": rf"\lim_t {_ERROR_INF}",
    "left_out_error": r"\frac{\max_l \|x - x^{(l)}\|_2}{\|x^\star\|_\infty}",
    "left_out_entry_error": r"\frac{\max_l |(x^{(l)} \pm x^\star)_l|}{\|x^\star\|_\infty}",
    "relative_deviation": r"\max_{t \le T_2} \frac{\|x - \tilde x\|_2}{\|\tilde x\|_2}",
    "relative_deviation_inf": (
        r"\max_{t \le T_2} \frac{\|x - \tilde x\|_\infty}{\|\tilde x\|_\infty}"
    ),
    "worst_incoherence": r"\max_{t \le T_2} \frac{n\|x\|_\infty^2}{\|x\|_2^2}",
    "incoherence_ratio": (
        r"\max_{t \le T_2} \frac{\|x\|_\infty^2 / \|x\|_2^2}"
        r"{\|\tilde x\|_\infty^2 / \|\tilde x\|_2^2}"
    ),
    "error_at_T2": r"\frac{\|\tilde x \pm x^\star\|_2}{\|x^\star\|_2}",
    "error_inf_at_T2": r"\frac{\|\tilde x \pm x^\star\|_\infty}{\|x^\star\|_\infty}",
    "sampling_norm": rf"\left\|{_SAMPLED}(M^\star) - M^\star\right\|",
    "one_row_norm": rf"\max_l \left\|{_SAMPLED}(M^\star) - P^{{(l)}}_\Omega(M^\star)\right\|",
    "noise_norm": rf"\left\|{_SAMPLED}(E)\right\|",
    "eigenvalue_gap": r"\max\left(|\lambda^\circ - \lambda|, |\lambda^{(l)} - \lambda|\right)",
    "eigenvector_gap": r"\|u^{(l)} \pm u\|_2",
    "start_overlap": r"\max_s \frac{|u^\top H^s x^{(0)}|}{\|H\|^s \beta_0}",
    "ones_norm": rf"\frac{{\left\|{_SAMPLED}(M) - M\right\|}}{{\|M\|_\infty}}",
    "sampled_sum": r"\max_l \left|\sum_i \left(\frac{\delta_{li}}{p} - 1\right)v_i\right|",
    "row_norm": rf"\left\|{_SAMPLED}(M^\star)\right\|_{{2,\infty}}",
    "sampled_square": r"\max_i \left|\|y\|_{2,i}^2 - \|y\|_2^2\right|",
    "outer_norm": rf"\left\|{_SAMPLED}(yy^\top) - yy^\top\right\|",
    "hessian_gap": r"\left\|\nabla^2 g(y) - \|y\|_2^2 I - 2yy^\top\right\|",
    "sampled_square_apart": r"\max_i \left|\|x\|_{2,i}^2 - \|y\|_2^2\right|",
    "outer_norm_apart": rf"\left\|{_SAMPLED}(xx^\top) - yy^\top\right\|",
    "hessian_gap_apart": r"\left\|\nabla^2 g(x) - \|y\|_2^2 I - 2yy^\top\right\|",
    "row_times_vector": rf"\max_l \left\|{_ROW}\,v\right\|_2",
    "row_form": rf"\max_l \left|w^\top{_ROW}\,v\right|",
    "noise_row_times_vector": rf"\max_l \left\|{_NOISE_ROW}\,v\right\|_2",
    "noise_row_form": rf"\max_l \left|w^\top{_NOISE_ROW}\,v\right|",
    "T2_prime": "T_2'",
    "last_alpha": r"\lim_t \alpha_t",
    "contraction": r"\rho",
}
