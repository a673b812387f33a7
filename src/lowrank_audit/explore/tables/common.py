"""The two tables that every study makes from its laws: the thresholds, and the fitted terms.

The other modules in `tables/` call these functions. A law is a power law that `laws.fit_law` has
fitted to a study's thresholds and tested, and a term is one of its exponents. `explore/glossary.py`
explains the columns.

A threshold is the value, such as a number of samples, at which an algorithm begins to succeed. A
term's `reference` is the exponent in the paper's theorem, or NaN if there is none. Each law is
tested twice: on the cells that it was fitted to (`fit`), and on those with the largest n, which are
left out of the fit (`held_out`). It "misfits" if it fails the first test.
"""

import math
from collections.abc import Iterable, Sequence

import pandas as pd

from lowrank_audit.explore.laws import Law
from lowrank_audit.explore.validation import MISFITS


def threshold_table(laws: Iterable[Law]) -> pd.DataFrame:
    """The cells of each law in turn, with their measured and predicted thresholds."""
    return pd.concat([law.cells for law in laws], ignore_index=True)


def law_table(question: str, hypothesis: str, laws: Sequence[Law], answer: str) -> pd.DataFrame:
    """A row for each fitted term of each law, and one for the factor C in front of its powers."""
    answer = f"{answer} {_summary_of_tests(laws)}"
    rows = []
    for law in laws:
        coefficients = [
            (term.name, term.reference, exponent)
            for term, exponent in zip(law.terms, law.exponents, strict=True)
        ]
        coefficients.append(("C", math.nan, law.constant))
        for name, reference, estimate in coefficients:
            rows.append(
                {
                    "question": question,
                    "hypothesis": hypothesis,
                    "law": law.name,
                    "term": name,
                    "estimate": estimate.value,
                    "ci_low": estimate.low,
                    "ci_high": estimate.high,
                    "reference": reference,
                    "held_out": law.held_out,
                    "held_out_ok": law.held_out_ok,
                    "answer": answer,
                    "fit": law.fit,
                    "fit_p": law.fit_p,
                    "fit_ok": law.fit_ok,
                    "passes": law.passes,
                    "verdict": law.verdict,
                }
            )
    return pd.DataFrame(rows)


def _summary_of_tests(laws: Sequence[Law]) -> str:
    passing = sum(law.passes for law in laws)
    sentences = [
        f"Laws that fit their cells and predict the size left out: {passing} of {len(laws)}."
    ]
    for law in laws:
        if not law.passes:
            subject = law.name.partition(":")[0]  # The law's formula follows the colon.
            sentences.append(f"The law for “{subject}” {law.verdict}.")
    if any(MISFITS in law.verdict for law in laws):
        sentences.append("The powers of a law that misfits are only averages over these cells.")
    return " ".join(sentences)
