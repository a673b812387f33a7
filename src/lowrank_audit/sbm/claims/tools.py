"""Claims on the standard results that the paper quotes, in Section 2 and Appendices A and C.

They are facts about matrix norms, eigenvalue perturbation and concentration. The judge stage turns
each of the CLAIMS into a row of the ledger. Those with no check appear there as `not-checked`.

claims/__init__.py explains the kinds of check, and glossary.py the columns in their formulas.
sbm/__init__.py lists the notation. In short, `Exact(a, b)` tests a ≤ b in every row of the table,
or a = b with `equal`, and `Rate(a, b)` tests that a is at most a constant times b along its `axes`.
"Our copy" is the text of the paper that we worked from, in which some formulas are missing.
"""

from lowrank_audit.paper import GROWS, SHRINKS, Claim, Exact, Rate
from lowrank_audit.sbm.claims.common import claim, needs


def _unchecked(id: str, statement: str, textbook_form: str = "") -> Claim:
    """List a statement whose formula our copy of the paper lacks, in its textbook form if any."""
    if textbook_form:
        return Claim(
            id=f"sbm.{id}",
            statement=statement,
            formula=textbook_form,
            source="reconstructed",
            note="A textbook tool.",
        )
    return Claim(
        id=f"sbm.{id}",
        statement=statement,
        source="unreadable",
        note="Its formula is missing from our copy.",
    )


CLAIMS = [
    claim(
        "proposition-2.1.rows",
        statement="The 2→∞ norm is the length of the longest row.",
        table="identities_trials",
        check=Exact("two_to_infinity", "largest_row", equal=True),
        note="The left side is maximised over the rows' own directions and as many random ones.",
    ),
    claim(
        "proposition-2.1.product",
        statement="A factor on the right raises the 2→∞ norm by at most its spectral norm.",
        table="identities_trials",
        check=Exact("product_row", "product_bound"),
    ),
    claim(
        "proposition-2.2.symmetric",
        statement=(
            "Between symmetric matrices, no eigenvalue moves by more than the norm of the"
            " difference."
        ),
        table="identities_trials",
        check=Exact("weyl_shift", "weyl_bound", scale="weyl_scale"),
        about="repair",
        note="The only case that the paper uses.",
    ),
    claim(
        "proposition-2.2.as-printed",
        statement=(
            "For all square A and E, no eigenvalue moves by more than the norm of the difference."
        ),
        table="identities_trials",
        check=Exact("general_shift", "general_bound"),
        note="On Jordan blocks, with every eigenvalue real.",
    ),
    claim(
        "proposition-2.3",
        statement="The noise matrix has a norm of order σ√n.",
        table="noise_trials",
        check=Rate("noise_norm", "sigma * sqrt(n)", axes={"n": GROWS, "sigma": SHRINKS}),
        hypotheses=needs("noise-norm"),
        note="The hidden constant is C₀. The other rows take C₀ = 3.",
    ),
    claim(
        "proposition-2.4",
        statement="A column of noise has a short projection on any fixed subspace of k dimensions.",
        table="noise_trials",
        check=Rate(
            "projection - sigma * sqrt(k)",
            "sqrt(log(n))",
            axes={"n": GROWS, "k": GROWS, "sigma": SHRINKS},
        ),
        note="The hidden constant is C₁. The subspace is the range of G.",
    ),
    claim(
        "proposition-2.5",
        statement="A number near 1 has powers near 1.",
        table="identities_trials",
        check=Exact("power_gap", "power_bound"),
        formula=r"|a - 1| \le \delta < \frac{1}{2r} \Rightarrow |a^r - 1| \le 2r\delta",
        restated_as="proposition-a.4",
    ),
    claim(
        "proposition-c.1",
        statement="A rank-one update shares its size out among the eigenvalues.",
        table="identities_trials",
        check=Exact("share_excess", 0.0, scale=1.0),
        formula=r"\tilde d_i = d_i + \rho m_i,\quad 0 \le m_i \le 1,\quad \sum_i m_i = 1",
        source="derived",
        note="For ρ of either sign, and with repeated eigenvalues.",
    ),
    _unchecked(
        "proposition-a.1",
        statement="Chernoff's bound for a sum of coin flips.",
        textbook_form=(
            r"\Pr\left[\sum_i X_i \ge (1+\delta) mp\right] \le \exp\left(-\frac{\delta^2"
            r" mp}{2+\delta}\right)"
        ),
    ),
    _unchecked(
        "proposition-a.2",
        statement="Hoeffding's bound for a sum of bounded variables.",
        textbook_form=(
            r"\Pr\left[|S - \mathbb{E}S| \ge t\right] \le 2\exp\left(-\frac{2t^2}{\sum_i (b_i -"
            r" a_i)^2}\right)"
        ),
    ),
    _unchecked(
        "proposition-a.3",
        statement="The entries of EᵗS are small if S has small entries or sparse columns.",
    ),
    _unchecked(
        "lemma-d.1", statement="The rows of EᵗL and EᵗF are short, for every t up to log n."
    ),
]
