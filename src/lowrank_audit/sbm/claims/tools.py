"""Section 2 and Appendices A and C: what the paper takes from elsewhere."""

from lowrank_audit.audit.checks import Exact
from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.rate import EITHER, GROWS, Rate
from lowrank_audit.sbm.claims.common import needs


def identity(id: str, statement: str, formula: str, check: Exact, note: str = "") -> Claim:
    """A stated formula, on the small dense instances."""
    return Claim(
        id=f"sbm.{id}",
        statement=statement,
        formula=formula,
        source="stated",
        table="identities_trials",
        check=check,
        note=note,
    )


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
        r"\|A\|_{2\to\infty} = \max_i \|A[i]\|",
        Exact("two_to_infinity", "largest_row", equal=True),
        "The left side is maximised over the rows' own directions and as many random ones.",
    ),
    identity(
        "proposition-2.1.product",
        "A factor on the right raises the 2→∞ norm by at most its spectral norm.",
        r"\|AB\|_{2\to\infty} \le \|A\|_{2\to\infty}\|B\|_2",
        Exact("product_row", "product_bound"),
    ),
    identity(
        "proposition-2.2.symmetric",
        "Between symmetric matrices, no eigenvalue moves by more than the norm of the difference.",
        r"|\lambda_i(A) - \lambda_i(A + E)| \le \|E\|_2,\quad A = A^\top,\ E = E^\top",
        Exact("weyl_shift", "weyl_bound", scale="weyl_scale"),
        "The only case that the paper uses.",
    ),
    identity(
        "proposition-2.2.as-printed",
        "The same holds for all square matrices.",
        r"|\lambda_i(A) - \lambda_i(A + E)| \le \|E\|_2",
        Exact("general_shift", "general_bound"),
        "On Jordan blocks, with every eigenvalue real.",
    ),
    Claim(
        id="sbm.proposition-2.3",
        statement="The noise matrix has a norm of order σ√n.",
        formula=r"\|E\|_2 \le C_0\,\sigma\sqrt{n}",
        source="stated",
        table="noise_trials",
        check=Rate("noise_norm", "sigma * sqrt(n)", {"n": GROWS, "sigma": EITHER}),
        hypotheses=needs("noise-norm"),
        note="The hidden constant is C₀. The other rows take C₀ = 3.",
    ),
    Claim(
        id="sbm.proposition-2.4",
        statement="A column of noise has a short projection on any fixed subspace of d dimensions.",
        formula=r"\|\Pi_H E_u\| \le \sigma\sqrt{d} + C_1\sqrt{\log n}",
        source="stated",
        table="noise_trials",
        check=Rate("projection - sigma * sqrt(k)", "sqrt(log(n))", {"n": GROWS, "k": GROWS}),
        note="The hidden constant is C₁. H is the range of G, so d = k, and u is the worst vertex.",
    ),
    Claim(
        id="sbm.proposition-2.5",
        statement="A number near 1 has powers near 1.",
        formula=r"|a - 1| \le \delta < \frac{1}{2r} \Rightarrow |a^r - 1| \le 2r\delta",
        source="stated",
        table="identities_trials",
        check=Exact("power_gap", "power_bound"),
        restated_as="proposition-a.4",
    ),
    Claim(
        id="sbm.proposition-c.1",
        statement="A rank-one update shares its size out among the eigenvalues.",
        formula=r"\tilde d_i = d_i + \rho m_i,\quad 0 \le m_i \le 1,\quad \sum_i m_i = 1",
        source="derived",
        table="identities_trials",
        check=Exact("share_excess", 0.0, scale=1.0),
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
