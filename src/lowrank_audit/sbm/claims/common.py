"""Helpers with which the other modules of claims/ declare claims and their hypotheses.

A `Hypotheses` is a function from a claim's table to the conditions that the statement assumes,
evaluated in each of its cells. The ledger uses them to say whether the trials were inside the
statement's regime. Conditions are named as in conditions.py.

The graph has n vertices in k clusters, with edge probability p inside a cluster and q across.
μ = (p − q)n/k is the k-th eigenvalue of the mean adjacency matrix if the clusters have equal sizes.
The formulas in SYMBOLS are only displayed. They use the paper's notation, which sbm/__init__.py
lists, and glossary.py explains their columns.
"""

from typing import Any

import pandas as pd

from lowrank_audit.paper import Claim, Condition, Hypotheses, Requirement, along_a_limit, requires
from lowrank_audit.sbm.conditions import BALANCED, CONDITIONS, IMBALANCE, PARAMETERS

# Several claims show these notes in the ledger. A partition is balanced if its clusters have nearly
# equal sizes (balance.py).
ON_BALANCED = "On a balanced partition, with two of its sizes as far apart as that allows."
AT_FIXED_SIGNAL = (
    "The partitions are balanced. p follows n and k so that each level of μ/√(np) stays fixed; the"
    " paper's assumption on n makes it grow, which is easier."
)

# This is how the ledger typesets each column in a claim's formula.
SYMBOLS = {
    "inside": r"\max_{\text{inside}} \|\rho(u) - \rho(v)\|",
    "across": r"\min_{\text{across}} \|\rho(u) - \rho(v)\|",
    "error": r"\varepsilon(u)",
    "noise": r"\max_u \|P E_u\|",
    "deviation": r"\max_u \|(P - I) G_u\|",
    "deviation_times_root_size": r"\sqrt{s_u}\,\|(P - I) G_u\|",
    "noise_plus_deviation": r"\|P E_u\| + \|(P - I) G_u\|",
    "noise_norm": r"\|E\|_2",
    "projection": r"\max_u \|P_G E_u\|",
    "column_distance": r"\|G_u - G_v\|",
    "column_formula": r"(p - q)\sqrt{s_u + s_v}",
    "unbalanced": r"\Pr[\text{not balanced}]",
    "least_shift": r"\min_i (\lambda_i(G) - (p - q) s_i)",
    "shift_sum": r"\sum_{i=1}^k \delta_i",
    "later_shifts": r"\sum_{i=2}^k \delta_i",
    "later_shifts_bound": r"(p - q)(s_1 - n/k)",
    "nq": "nq",
    "lambda1": r"\lambda_1(G)",
    "two_to_infinity": r"\|A\|_{2\to\infty}",
    "largest_row": r"\max_i \|A[i]\|",
    "product_row": r"\|AB\|_{2\to\infty}",
    "product_bound": r"\|A\|_{2\to\infty}\|B\|_2",
    "weyl_shift": r"|\lambda_i(A) - \lambda_i(A + E)|",
    "general_shift": r"|\lambda_i(A) - \lambda_i(A + E)|",
    "weyl_bound": r"\|E\|_2",
    "general_bound": r"\|E\|_2",
    "top_low": r"\min_{i \le k} \varphi(\lambda_i)",
    "top_high": r"\max_{i \le k} \varphi(\lambda_i)",
    "rest": r"\max_{i > k} |\varphi(\hat\lambda_i)|",
    "worst_rest_psi": r"\max_{|t| \le C_0\sigma\sqrt{n}} |\psi(t)|",
    "repaired_worst_rest_psi": r"\max_{|t| \le C_0\sigma\sqrt{n}} |\psi(t)|",
    "f_norm": r"\|F\|_2",
    "entrywise_worst_psi": r"\|\hat F\|_2",
    "d_norm": r"\|D\|_2",
    "f_across": r"|F_{uv}|",
    "e_rows": r"\|E\|_{2\to\infty}",
    "ef": r"\|EF\|_{2\to\infty}",
    "ef_bound": r"\|EF\|_{2\to\infty}",
    "e_m": r"\|EM\|_{2\to\infty}",
    "e_m_prime": r"\|EM'\|_{2\to\infty}",
    "e_d_power": r"\|ED^r\|_{2\to\infty}",
    "e_phi_gap": r"\|(\varphi(\hat G) - \varphi(G))E_u\|",
}


def claim(id: str, statement: str, table: str, check: Any, **fields: Any) -> Claim:
    """Make a `Claim` of this paper.

    Its `source` is by default "stated": the paper prints the formula. The other values are
    "derived" from what the paper prints, and "reconstructed" by us.
    """
    fields.setdefault("source", "stated")
    fields.setdefault("symbols", SYMBOLS)
    return Claim(id=f"sbm.{id}", statement=statement, table=table, check=check, **fields)


def _conditions_named(names: tuple[str, ...]) -> list[Requirement]:
    """Look up the paper's conditions by name. A `Requirement` is an inequality in the settings."""
    return [condition for condition in CONDITIONS if condition.name in names]


def needs(*names: str) -> Hypotheses:
    """Require the named conditions in every cell of the table."""
    return requires(*_conditions_named(names), parameters=PARAMETERS)


def balanced_and(*names: str) -> Hypotheses:
    """Require the named conditions, and those that all of Section 3 assumes.

    Section 3 assumes a balanced partition, and enough variance for Proposition 2.3's bound on the
    noise.
    """
    on_partition = requires(BALANCED, parameters=[IMBALANCE])
    on_parameters = needs("noise-norm", *names)
    return lambda table: on_partition(table) + on_parameters(table)


def with_p(column: str, hypotheses: Hypotheses) -> Hypotheses:
    """Evaluate `hypotheses` with p taken from `column`, and q in the same ratio to it.

    A row of the experiment `limits` holds several values of p, each the least that meets a
    different hypothesis on n.
    """
    return lambda table: hypotheses(table.assign(p=table[column], q=table[column] * table.q_over_p))


def in_the_limit(*names: str) -> Hypotheses:
    """Require the named conditions as n grows, with p = 1/2 and the table's largest k and q/p.

    This suits a statement that depends on p and q only through their ratio, or not at all, so that
    we are free to choose p.
    """

    def hypotheses(table: pd.DataFrame) -> list[Condition]:
        k = int(table.k.max())
        q = table.q_over_p.max() / 2 if "q_over_p" in table else 0.0
        as_n_grows = along_a_limit(
            *_conditions_named(names),
            path=f"k = {k}, p = 0.5, q = {q:g}",
            setting=lambda n: {"n": n, "k": k, "p": 0.5, "q": q},
        )
        return as_n_grows(table)

    return hypotheses
