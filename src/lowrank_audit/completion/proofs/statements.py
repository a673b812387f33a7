"""What each theorem and lemma assumes, concludes and cites, for the `decide` stage and the report.

Most conclusions are left out, because our copy of the paper lacks its displayed formulas. A lemma
that an appendix states again is one statement, and `also` gives its other id.

In the formulas, n is the size of the matrix, p the sampling rate, mu the incoherence, sigma the
size of the noise, beta0 the norm of the start, eta the step size and lam the true matrix's
eigenvalue. H is the operator norm of the observed matrix less the true one, and E that of the
sampled noise. The proof's Phase I ends at iteration T1 of gradient descent, and Phase II at T2. t
is an iteration in Phase I, and G1 and G2 are the growths (1+ηλ)^T1 and (1+ηλ)^T2, where η is eta
and λ is lam. delta, delta1 and delta2 are probabilities of failure. The sign ≲ means "at most a
constant times".

Each hypothesis is a `Requirement`, which is a named inequality from conditions.py. THEOREM is the
list of the main theorem's, and SAMPLES_A1, for example, is the sample size that Lemma A.1 asks for.
"""

from collections.abc import Sequence
from typing import Any

from lowrank_audit.completion.conditions import (
    FIXED_START,
    NOISE,
    SAMPLES_A1,
    SAMPLES_A2,
    SAMPLES_D1,
    SAMPLES_G13,
    STEP_SIZE,
    THEOREM,
)
from lowrank_audit.paper import Requirement, Statement

# Lemma 5.1 defines T1 as the last step at which (1+ηλ)ᵗ is at most this.
DEFINITIONS = {"G1": "sqrt(mu**4 * log(n)**21 / (n * p)) * sqrt(n)"}
# These hold in the model, so they join any statement's own hypotheses.
MODEL_FACTS = ["mu >= 1", "p <= 1"]

# A summary for the report's graph of the proof, where no single claim states the whole result.
SUMMARIES = {
    "theorem-3.1": "From a small random start, descent comes near ±x* within O(log n) steps.",
    "corollary-3.2": "After T2 the error falls geometrically until it meets the noise.",
    "theorem-3.3": "Up to T2, descent stays near the fully observed sequence.",
    "section-3": "Remarks on implicit regularisation and on the size of the start.",
    "section-4": "Three numbers describe the fully observed sequence.",
    "lemma-4.1": "From T2′, β² nears λ within O(log log n) steps.",
    "lemma-5.1": "In Phase I, descent leaves the fully observed sequence only linearly.",
    "lemma-5.4": "In Phase I, the leave-one-out sequences stay near descent.",
    "lemma-5.5": "In Phase I, the leave-one-out gap is nearly orthogonal to the signal.",
    "lemma-6.1": "In Phase II, the deviations' bounds grow no faster than the signal.",
    "lemma-b.1": "The start has a typical length, entries and part along u.",
    "lemma-b.2": "The start and u cannot cancel in every entry of a mix.",
    "appendix-c": "The fully observed sequence in closed form, and a bound on T2′.",
    "lemma-c.1": "The size of the fully observed sequence up to T2′.",
    "corollary-c.3": "At T2 the fully observed sequence is near ±x*.",
    "lemma-d.2": "The induction that proves the bounds of Phase I together.",
    "appendix-e": "The induction that proves the bounds of Phase II together.",
    "appendix-f": "A start of fixed size gives closer bounds and allows more noise.",
}


def _statement(
    id: str,
    uses: Sequence[str] = (),
    hypotheses: Sequence[Requirement] = (),
    conclusions: Sequence[str] = (),
    **fields: Any,
) -> Statement:
    """A `Statement` with this paper's shared definitions. `uses` lists what its proof cites."""
    assumed: list[Requirement | str] = [*MODEL_FACTS, *hypotheses] if hypotheses else []
    return Statement(
        id,
        uses,
        hypotheses=assumed,
        conclusions=conclusions,
        where=DEFINITIONS,
        says=SUMMARIES.get(id, ""),
        **fields,
    )


def _lemmas(numbers: str) -> list[str]:
    """The ids of the lemmas whose numbers are listed, with spaces between."""
    return [f"lemma-{number}" for number in numbers.split()]


# Where the paper gives a result on descent no sample size of its own, we take the main theorem's
# conditions as its hypotheses.
STATEMENTS = [
    _statement(
        "theorem-3.1",
        ["theorem-3.3", "corollary-c.3", "appendix-c.t2", *_lemmas("d.2 6.1")],
        THEOREM,
        conclusions=["delta ≲ 1 / sqrt(log(n))"],
    ),
    _statement("corollary-3.2", ["theorem-3.1"], THEOREM),
    _statement("theorem-3.3", _lemmas("d.2 6.1 c.1 4.1 b.1 b.2"), THEOREM),
    # The remarks that follow the main results.
    _statement("section-3", ["theorem-3.1", "corollary-3.2", "theorem-3.3"], THEOREM),
    # Section 4 is a sketch, which Appendix C makes rigorous from (C.1).
    _statement("section-4"),
    _statement("lemma-4.1", ["appendix-c"], THEOREM, also=["lemma-c.2"]),
    _statement("lemma-5.1", _lemmas("5.2 5.3 5.4"), THEOREM),
    _statement(
        "lemma-5.2",
        _lemmas("a.1 a.3 b.1"),
        [STEP_SIZE, NOISE, SAMPLES_D1],
        conclusions=["t ≲ log(n) / (eta * lam)"],
        also=["lemma-d.1"],
    ),
    _statement("lemma-5.3", ["lemma-d.2"], THEOREM),
    _statement("lemma-5.4", ["lemma-d.2"], THEOREM),
    _statement("lemma-5.5", ["lemma-d.2"], THEOREM),
    _statement("lemma-6.1", ["appendix-e"], THEOREM, also=["lemma-e.1"]),
    _statement(
        "lemma-a.1",
        ["lemma-g.3"],
        [SAMPLES_A1],
        conclusions=["H ≲ lam * mu * sqrt(log(n) / (n * p))"],
    ),
    _statement("lemma-a.2", ["lemma-g.7"], [SAMPLES_A2]),
    _statement("lemma-a.3", conclusions=["E ≲ sigma * sqrt(n / p)"]),
    _statement("lemma-a.4", _lemmas("a.1 a.2 a.3"), [NOISE, SAMPLES_A2]),
    _statement("lemma-a.5", _lemmas("a.1 a.2 a.3"), [NOISE, SAMPLES_A2]),
    _statement(
        "lemma-b.1",
        conclusions=[
            "delta1 <= exp(-n / 32) + 1 / n + 30 * log(n) / n**2 + 1 / (2 * sqrt(log(n)))"
        ],
    ),
    _statement("lemma-b.2", conclusions=["delta2 <= exp(-n / (2 * mu))"]),
    # This stands for equations (C.1) and (C.2), and for the bound on T2′, the last step at which
    # the iterate is still small. The paper assumes that bound for Lemma C.1, and then proves it
    # from the lemma. We leave out that citation, which would make a cycle.
    _statement("appendix-c", ["lemma-b.1"], THEOREM),
    _statement(
        "appendix-c.t2",
        ["appendix-c", "lemma-4.1"],
        THEOREM,
        conclusions=["G2 ≲ sqrt(lam * n) / beta0 * log(n)**6"],
        title="Appendix C, T2",
    ),
    _statement("lemma-c.1", ["appendix-c", *_lemmas("b.1 b.2")], THEOREM),
    _statement("corollary-c.3", ["appendix-c", "lemma-4.1"], THEOREM),
    # Lemma D.2 names the theorem's own sample size.
    _statement(
        "lemma-d.2", _lemmas("5.2 a.1 a.2 a.4 a.5 c.1 g.8 g.10 g.11 g.12 g.13 g.14"), THEOREM
    ),
    # This is the induction that proves Lemma E.1.
    _statement("appendix-e", _lemmas("d.2 4.1 a.1 a.3 c.1 g.8 g.10 g.11 g.13"), THEOREM),
    # Appendix F sketches how the proofs of Sections 5 and 6 change, so it cites none of them.
    _statement("appendix-f", hypotheses=FIXED_START),
    _statement("theorem-g.1"),
    _statement("corollary-g.2", ["theorem-g.1"]),
    _statement("lemma-g.3", ["corollary-g.2"]),
    _statement("theorem-g.4"),
    _statement("corollary-g.5", ["theorem-g.4"]),
    _statement("lemma-g.6", ["corollary-g.5"]),
    _statement("lemma-g.7", ["lemma-g.6"], [SAMPLES_A2]),
    _statement("lemma-g.8", ["lemma-g.6"], [SAMPLES_A1]),
    _statement("lemma-g.9", ["lemma-g.3"], [SAMPLES_A1]),
    _statement("lemma-g.10", _lemmas("g.8 g.9"), [SAMPLES_A1]),
    _statement("lemma-g.11", ["lemma-g.6"], [SAMPLES_A1]),
    _statement("lemma-g.12", ["lemma-g.6"], [SAMPLES_A1]),
    _statement("lemma-g.13", ["corollary-g.5"], [SAMPLES_G13]),
    # Lemma G.14's proof follows (G.1), and does not use Lemma G.13 with its larger sample size.
    _statement("lemma-g.14", ["corollary-g.5"], [SAMPLES_A1]),
]
