"""The steps of the proof's outline and of Section 3, with the proofs in Appendices B and C.

The `decide` stage checks each step's inequality for all large n, from the hypotheses of the
statement that it is `within`, the conclusions that it `cites`, and what it is `given`. A step that
`repairs` another is our correction of it. statements.py explains the variables.

A step may name in `shows` a conclusion of its statement, in place of an `inequality`. It need hold
only up to a constant factor, unless it is `exact`. With `little_o`, its left side must be of
smaller order. A repair `restates` the hypotheses or conclusions that it changes. A step with no
formula is one that we cannot read, and is listed as not checked.

In brief, the graph has n vertices in k clusters, with edge probability p inside a cluster and q
across. Ĝ is its adjacency matrix, and `E` the norm of Ĝ minus its mean G. `mu` is μ = (p − q)n/k,
and `Delta` is Δ = 0.8 (p − q)√(n/k), the distance by which the proof separates the clusters. A
vertex's error `epsilon` is at most its `noise` plus its `deviation`. Each name that starts with
`delta` is the chance that a statement fails. ψ is a quadratic, and its power φ stands in for the
projection on the top k eigenvectors. `TYPICAL_SETTING` rules out degenerate counterexamples.
"""

from lowrank_audit.sbm.proofs.common import TYPICAL_SETTING, step

# This is Lemma 3.2's hypothesis on n, with log²n for the printed log n.
REPAIRED_HYPOTHESIS = "n ≳ k**2 * p * log(n)**2 / (p - q)**2"

STEPS = [
    step(
        "outline",
        within="section-1.4-remark",
        place="Section 1.4, the deviation term",
        says="The bound √k on the deviation is small beside Δ.",
        inequality="sqrt(k) <= Delta",
        given=TYPICAL_SETTING,
        little_o=True,
    ),
    step(
        "outline-repaired",
        within="section-1.4-remark",
        place="Section 1.4, the deviation term",
        says="The bound σ√k on the deviation is small beside Δ.",
        inequality="sigma * sqrt(k) <= Delta",
        little_o=True,
        repairs="sbm.step.outline",
        source="derived",
    ),
    step(
        "balance",
        within="section-3",
        place="Section 3, first paragraph",
        says="Chernoff's exponent for one cluster's size beats the union over k ≤ n clusters.",
        inequality="n / k / (16 * log(n))**2 >= log(n)",
        little_o=True,
        source="derived",
    ),
    step(
        "lemma-3.1-deviation",
        within="lemma-3.1",
        place="Appendix B, with (2)",
        says="The deviation 2‖E‖/√sᵤ is within the lemma's bound, with its constant.",
        shows="deviation",
        cites=["proposition-2.3"],
        given=["deviation <= 2 * E / sqrt(n / (2 * k))"],
        source="derived",
    ),
    step(
        "claim-3.1-gap",
        within="claim-3.1",
        place="Appendix C, proof of Claim 3.1, first line",
        says="By Lemma 3.2's assumption on n, ‖E‖/μ is of order 1/log n.",
        inequality="E / mu <= 1 / log(n)",
        cites=["proposition-2.3"],
        given=TYPICAL_SETTING,
        note=(
            "Our copy does not show how far the root in σ√n·log n reaches. If it covers log n, this"
            " line holds, and the next, with ε = μ/(6 log n), falls short by the same factor."
        ),
    ),
    step(
        "claim-3.1-gap-repaired",
        within="claim-3.1",
        place="Appendix C, proof of Claim 3.1, first line",
        says="With log²n in Lemma 3.2's assumption, it is.",
        inequality="E / mu <= 1 / log(n)",
        cites=["proposition-2.3"],
        repairs="sbm.step.claim-3.1-gap",
        restates={"lemma-3.2": [REPAIRED_HYPOTHESIS], "claim-3.1": [REPAIRED_HYPOTHESIS]},
        source="derived",
    ),
    step(
        "claim-3.1-spread",
        within="claim-3.1",
        place="Appendix C, proof of Claim 3.1",
        says="The eigenvalues 2 to k of Ĝ are within ε = μ/(6 log n) of μ, with that constant.",
        inequality="mu * imbalance + shift + mu / (100 * log(n)) <= mu / (6 * log(n))",
        cites=["theorem-3.1"],
        exact=True,
        source="derived",
        note="The last term on the left is the first line's bound on ‖E‖, as printed.",
    ),
    step(
        "claim-3.1-constants",
        within="claim-3.1",
        place="Appendix C, proof of Claim 3.1",
        says="ψ is within 1/(4 log n) of 1 on the top eigenvalues, and of 0 on the rest.",
    ),
    step(
        "claim-3.1-rest",
        within="claim-3.1",
        place="Appendix C, proof of Claim 3.1, last line",
        says="A ψ below 1/(4 log n) gives a φ below n^(−log log n).",
        inequality="(4 * log(n))**(-log(n)) <= n**(-log(log(n)))",
        exact=True,
    ),
    step(
        "noise-terms",
        within="lemma-3.4",
        place="proof of Lemma 3.4",
        says="The projection and the rest, (φ(Ĝ) − φ(G))Eᵤ, add up to the lemma's bound.",
        shows="noise",
        cites=["lemma-3.2", "lemma-3.3", "proposition-2.4"],
        given=["noise ≲ PE + rest"],
    ),
    step(
        "noise-union",
        within="lemma-3.4",
        place="proof of Lemma 3.4",
        says=(
            "The unions of Proposition 2.4 and Lemma 3.3 over the vertices fail with chance O(1/n)."
        ),
        shows="delta34",
        cites=["lemma-3.2", "lemma-3.3", "proposition-2.4"],
        given=["delta34 <= delta32 + n * delta24 + union"],
    ),
    step(
        "noise-is-small",
        within="theorem-1.1",
        place="Section 3.3, item (1)",
        says="The noise is within a multiple of Δ.",
        inequality="noise <= Delta",
        cites=["section-3", "lemma-3.4"],
        note="The multiple, 0.01, comes from the choice of C, and is not checked.",
    ),
    step(
        "total-error",
        within="theorem-1.1",
        place="Section 3.3, last lines",
        says="So is the noise with the deviation.",
        shows="epsilon",
        cites=["section-3", "lemma-3.1", "sbm.step.noise-is-small"],
        given=["epsilon <= noise + deviation"],
    ),
    step(
        "total-probability",
        within="theorem-1.1",
        place="Section 3.3",
        says="The chances that the partition, Lemma 3.1 or Lemma 3.4 fails add up to O(1/n).",
        shows="delta",
        cites=["section-3", "lemma-3.1", "lemma-3.4"],
        given=["delta <= delta3 + delta31 + delta34"],
        source="derived",
    ),
    step(
        "example-settings",
        within="theorem-1.1",
        place="Section 1.3, the last display",
        says="The two example settings meet the theorem's conditions.",
    ),
]
