"""The proof's steps in Appendices A, B, C and G: the spectrum, the start, and concentration.

The `decide` stage tests each step for all large n. The arguments of `step` are its name, the
statement in whose proof it stands, its place in the paper, the step in words, and its inequality if
our copy of the paper has it. `common.step` explains the keywords.

In the formulas, n is the size of the matrix, p the sampling rate, mu the incoherence, sigma the
size of the noise, beta0 the norm of the start, eta the step size and lam the true matrix's
eigenvalue. H is the norm of the error of the observed matrix, and E that of the sampled noise. G1
is (1+ηλ)^T1, the growth by the end of Phase I.

The steps' words use the paper's symbols. M* is the true matrix, and x̃ is the sequence that gradient
descent would follow if it saw all of M* without noise. T1 is the last iteration of Phase I, the
first part of the proof. T2′ is the last iteration at which ‖x̃‖² ≤ λ/(64 log n). Inside those
sentences, "step" means an iteration of descent.
"""

from lowrank_audit.completion.proofs.common import step

STEPS = [
    step(
        "a1-from-g3",
        "lemma-a.1",
        "Appendix G, after Lemma G.3",
        "In Lemma G.3's bound for M* the variance term dominates.",
        shows="H",
        given=["H ≲ (sqrt(n * log(n) / p) + log(n) / p) * lam * mu / n"],
        source="derived",
    ),
    step(
        "a3-hypothesis",
        "lemma-a.3",
        "Lemma A.3",
        "The theorem's sample size meets that of Lemma A.3.",
    ),
    step(
        "noise-norm",
        "lemma-a.4",
        "Appendix A, after Lemma A.3",
        "The noise matrix is no larger than the sampling error.",
        "E <= lam * mu * sqrt(log(n) / (n * p))",
        cites=["lemma-a.3"],
        source="derived",
    ),
    step(
        "one-row",
        "lemma-a.4",
        "Appendix A, before Lemma A.4",
        "Restoring one row changes less than sampling does.",
        "lam * sqrt(mu / (n * p)) <= lam * mu * sqrt(log(n) / (n * p))",
        source="derived",
    ),
    step(
        "t2-prime-exists",
        "appendix-c",
        "Appendix C, definition of T2′",
        "The start is shorter than the level that defines T2′.",
        "beta0 <= sqrt(lam / (64 * log(n)))",
        exact=True,
        source="derived",
    ),
    step(
        "c2-small-step",
        "appendix-c",
        "Appendix C, after (C.2)",
        "Before T2′ the cubic term is at most half a step.",
        "eta * lam / (64 * log(n)) <= 1 / 2",
        exact=True,
    ),
    step(
        "c1-logarithms",
        "lemma-c.1",
        "Lemma C.1, (C.3) and (C.4)",
        "The powers of μ and log n in the bounds on x̃.",
    ),
    step(
        "length-at-t1",
        "lemma-c.1",
        "(C.3), as Appendix E quotes it",
        "At T1 the fully observed iterate is at most √log n times the start.",
        "(1 + G1 * sqrt(log(n) / n)) * beta0 <= sqrt(log(n)) * beta0",
        source="reconstructed",
    ),
    step(
        "c2-count",
        "lemma-4.1",
        "proof of Lemma C.2",
        "The stretches between the levels λ/eⁱ add up to 6 log log n/log(1+ηλ) steps.",
    ),
    step(
        "g7-rows",
        "lemma-g.7",
        "proof of Lemma G.7",
        "Lemma G.6's error for a row's squared length is within its mean.",
        "sqrt(log(n) / p) * (mu / n)**(3/2) + log(n) / p * (mu / n)**2 <= mu / n",
        source="derived",
    ),
    step(
        "g8-to-g10",
        "lemma-g.10",
        "proofs of Lemmas G.8 to G.10",
        "The terms of Lemmas G.3 and G.6 add up to the bound on the Hessian.",
    ),
    step(
        "g11-count",
        "lemma-g.11",
        "proof of Lemma G.11",
        "A row has about np observed entries.",
        "sqrt(n * log(n) / p) + log(n) / p <= n",
        source="derived",
    ),
    step(
        "g13-bernstein",
        "lemma-g.13",
        "proof of Lemma G.13",
        "With entries up to σ√log n, Bernstein's variance term dominates.",
        "sigma * sqrt(log(n)) / p * log(n) <= sigma * sqrt(n * log(n) / p)",
        source="reconstructed",
    ),
    step(
        "g12-sums",
        "lemma-g.12",
        "proof of Lemma G.12",
        "The sums over one row and one column add up to the lemma's bound.",
    ),
    step(
        "g14-sums",
        "lemma-g.14",
        "proof of Lemma G.14",
        "The sums over one row and one column add up to the lemma's bound.",
    ),
]
