"""The paper's parameters, and the inequalities that its theorem and lemmas assume of them.

They are the hypotheses of the claims and of the proof's statements. `lowrank-audit check
completion`, the table `conditions` and the report's explorer evaluate them at a setting.

`PARAMETERS` says what each symbol means. A `Requirement` has the id of the statement that assumes
it, a short name, and its inequality.
"""

from lowrank_audit.paper import Parameter, Requirement

# After the name and the meaning comes the default. `open_low` excludes the lower end of the range.
# `scales=-1` makes the parameter go as 1/n when we ask from which n a condition holds.
PARAMETERS = [
    Parameter("n", "the size of the matrix", 5000, low=2, high=1e100, whole=True),
    Parameter("p", "the sampling rate", 0.1, open_low=True, high=1),
    Parameter("mu", "the incoherence", 1.0, low=1, high="n"),
    Parameter("sigma", "the noise's standard deviation", 0.0, scales=-1),
    Parameter("beta0", "the size of the start", "1 / n", open_low=True, scales=-1),
    Parameter("eta", "the step size", 0.1, open_low=True),
    Parameter("lam", "the eigenvalue", 1.0, open_low=True),
]


def _up_to_constant(statement: str, name: str, inequality: str, text: str = "") -> Requirement:
    """A condition that the paper writes with ≲ or ≳, and so only up to an unknown constant."""
    return Requirement(statement, name, inequality, hidden_constant=True, text=text)


STEP_SIZE = Requirement("theorem-3.1", "step", "eta * lam < 0.1")
SAMPLE_SIZE = _up_to_constant("theorem-3.1", "samples", "n * p >= mu**5 * log(n)**22")
NOISE = _up_to_constant("theorem-3.1", "noise", "sigma <= lam * mu / n * sqrt(log(n))")

# The conditions of Theorem 3.1, which Corollary 3.2 and Theorem 3.3 share.
THEOREM = [
    STEP_SIZE,
    SAMPLE_SIZE,
    NOISE,
    _up_to_constant("theorem-3.1", "start_lower", "beta0 >= n**-10 * sqrt(lam)"),
    _up_to_constant(
        "theorem-3.1",
        "start_upper",
        "beta0 <= sqrt(lam) * (n * p / (mu**5 * log(n)**26))**(1/4) * n**(-1/4)",
        text="β₀ ≲ √λ (np/(μ⁵ log²⁶n))^¼ n^−¼",
    ),
]

# The weaker sample sizes that the lemmas of Appendices A, D and G ask for.
SAMPLES_A1 = _up_to_constant("lemma-a.1", "samples", "n * p >= log(n)")
SAMPLES_A2 = _up_to_constant("lemma-a.2", "samples", "n * p >= mu * log(n)")
SAMPLES_D1 = _up_to_constant("lemma-d.1", "samples", "n * p >= mu**4 * log(n)**21")
SAMPLES_G13 = _up_to_constant("lemma-g.13", "samples", "n * p >= log(n)**2")
LEMMAS = [SAMPLES_A1, SAMPLES_A2, SAMPLES_D1, SAMPLES_G13]

CONDITIONS = THEOREM + LEMMAS

# Appendix F keeps the theorem's conditions on the step size and the sample size. It fixes β₀, the
# size of gradient descent's random start, and allows more noise.
FIXED_START = [
    STEP_SIZE,
    SAMPLE_SIZE,
    _up_to_constant("appendix-f", "noise", "sigma <= lam * mu / n * sqrt(n * p)"),
]
