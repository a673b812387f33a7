"""Section 2 and Appendices A and C: what the paper takes from elsewhere."""

from lowrank_audit.paper import GROWS, SHRINKS, Claim, Exact, Rate
from lowrank_audit.sbm.claims.common import claim, needs


def identity(id: str, statement: str, formula: str, check: Exact, note: str = "") -> Claim:
    """A stated formula, on the small dense instances. An empty `formula` is the check's own."""
    return claim(id, statement, "identities_trials", check, formula=formula, note=note)


def _unchecked(id: str, statement: str, textbook_form: str = "") -> Claim:
    return Claim(
        id=f"sbm.{id}",
        statement=statement,
        formula=textbook_form,
        source="reconstructed" if textbook_form else "unreadable",
        note="A textbook tool." if textbook_form else "Its formula is missing from our copy.",
    )


CLAIMS = [
    identity(
        "proposition-2.1.rows",
        "The 2→∞ norm is the length of the longest row.",
        "",
        Exact("two_to_infinity", "largest_row", equal=True),
        "The left side is maximised over the rows' own directions and as many random ones.",
    ),
    identity(
        "proposition-2.1.product",
        "A factor on the right raises the 2→∞ norm by at most its spectral norm.",
        "",
        Exact("product_row", "product_bound"),
    ),
    claim(
        "proposition-2.2.symmetric",
        "Between symmetric matrices, no eigenvalue moves by more than the norm of the difference.",
        "identities_trials",
        Exact("weyl_shift", "weyl_bound", scale="weyl_scale"),
        about="repair",
        note="The only case that the paper uses.",
    ),
    identity(
        "proposition-2.2.as-printed",
        "For all square A and E, no eigenvalue moves by more than the norm of the difference.",
        "",
        Exact("general_shift", "general_bound"),
        "On Jordan blocks, with every eigenvalue real.",
    ),
    claim(
        "proposition-2.3",
        "The noise matrix has a norm of order σ√n.",
        "noise_trials",
        Rate("noise_norm", "sigma * sqrt(n)", {"n": GROWS, "sigma": SHRINKS}),
        hypotheses=needs("noise-norm"),
        note="The hidden constant is C₀. The other rows take C₀ = 3.",
    ),
    claim(
        "proposition-2.4",
        "A column of noise has a short projection on any fixed subspace of k dimensions.",
        "noise_trials",
        Rate(
            "projection - sigma * sqrt(k)",
            "sqrt(log(n))",
            {"n": GROWS, "k": GROWS, "sigma": SHRINKS},
        ),
        note="The hidden constant is C₁. The subspace is the range of G.",
    ),
    claim(
        "proposition-2.5",
        "A number near 1 has powers near 1.",
        "identities_trials",
        Exact("power_gap", "power_bound"),
        formula=r"|a - 1| \le \delta < \frac{1}{2r} \Rightarrow |a^r - 1| \le 2r\delta",
        restated_as="proposition-a.4",
    ),
    claim(
        "proposition-c.1",
        "A rank-one update shares its size out among the eigenvalues.",
        "identities_trials",
        Exact("share_excess", 0.0, scale=1.0),
        formula=r"\tilde d_i = d_i + \rho m_i,\quad 0 \le m_i \le 1,\quad \sum_i m_i = 1",
        source="derived",
        note="For ρ of either sign, and with repeated eigenvalues.",
    ),
    _unchecked(
        "proposition-a.1",
        "Chernoff's bound for a sum of coin flips.",
        r"\Pr\left[\sum_i X_i \ge (1+\delta) mp\right] \le \exp\left(-\frac{\delta^2"
        r" mp}{2+\delta}\right)",
    ),
    _unchecked(
        "proposition-a.2",
        "Hoeffding's bound for a sum of bounded variables.",
        r"\Pr\left[|S - \mathbb{E}S| \ge t\right] \le 2\exp\left(-\frac{2t^2}{\sum_i (b_i -"
        r" a_i)^2}\right)",
    ),
    _unchecked(
        "proposition-a.3",
        "The entries of EᵗS are small if S has small entries or sparse columns.",
    ),
    _unchecked("lemma-d.1", "The rows of EᵗL and EᵗF are short, for every t up to log n."),
]
