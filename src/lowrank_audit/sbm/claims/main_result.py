"""Section 1 and the start of Section 3: Theorem 1.1 and the outline of its proof."""

from dataclasses import dataclass, replace

import pandas as pd

from lowrank_audit.audit.checks import Exact, Observation, Probability
from lowrank_audit.audit.claim import Claim, Finding
from lowrank_audit.audit.rate import GROWS, Rate
from lowrank_audit.audit.settings import Rules
from lowrank_audit.sbm.claims.common import ON_BALANCED, balanced_and, in_the_limit, needs

THEOREM = needs("variance", "size")


def _recovers(method: str, along: str = "n", for_large_n: bool = True) -> Probability:
    return Probability(
        lambda t: ~t[method],
        0.0,
        allowed="1 / n",
        hidden_constant=True,
        along=along,
        for_large_n=for_large_n,
    )


@dataclass(frozen=True)
class SmallestConstant:
    """The least C above which no trial failed, found on the even trials and tested on the odd."""

    kind: str = "probability"

    def __call__(self, table: pd.DataFrame, rules: Rules, alpha: float) -> Finding:
        failed = table.theorem_margin.where(~table.mst, 0.0)
        fitted, overall = failed[table.trial % 2 == 0].max(), failed.max()
        # If even the best setting fails, it is the one left to judge.
        beyond = (table.theorem_margin > fitted) | (
            table.theorem_margin == table.theorem_margin.max()
        )
        held_out = table[(table.trial % 2 == 1) & beyond].assign(C=fitted)
        if held_out.empty:
            return Finding(None, "This takes at least two trials at each setting.")
        found = _recovers("mst", "C", for_large_n=False)(held_out, rules, alpha)
        summary = (
            f"The data need C > {overall:.2g}: no trial failed at a setting that meets both"
            " conditions with it. Beyond the C of the even trials, the odd ones had"
            f" {found.summary}"
        )
        return replace(found, summary=summary, constant=float(overall))


def _theorem(method: str, how: str) -> Claim:
    return Claim(
        id=f"sbm.theorem-1.1.{method}",
        statement=f"Algorithm 1 recovers every cluster, {how}.",
        formula=r"\Pr[\text{exact recovery}] = 1 - O(1/n)",
        source="stated",
        table="terms_trials",
        check=_recovers(method),
        hypotheses=THEOREM,
        note="The paper does not spell out ClusterByDistance; this reading of it is ours.",
    )


def _clear_cut(method: str, how: str) -> Claim:
    return Claim(
        id=f"sbm.section-1.2.{method}",
        statement=f"From a clear-cut embedding, {how} returns the partition.",
        formula=(
            r"\max_{\text{inside}} \|\rho(u) - \rho(v)\| \le \frac{\Delta}{4},\quad"
            r" \min_{\text{across}} \|\rho(u) - \rho(v)\| \ge \Delta"
        ),
        source="derived",
        table="identities_trials",
        check=Exact(f"{method}_wrong", 0.0, equal=True, scale=1.0),
        note=(
            "On point sets that are only just clear-cut. The paper leaves the procedure open; this"
            " one is ours."
        ),
    )


CLAIMS = [
    _theorem("mst", "without knowing p and q"),
    _theorem("threshold", "when it is given p and q"),
    Claim(
        id="sbm.theorem-1.1.constant",
        statement=(
            "One constant C separates all failures from the settings that the theorem covers."
        ),
        formula=(
            r"\sigma^2 \ge C\,\frac{\log n}{n},\quad n \ge C k \left(\frac{\sqrt{kp}\,\log^6 n +"
            r" \sqrt{\log n}}{p - q}\right)^2"
        ),
        source="stated",
        table="recovery_margins",
        where="plane == 'line'",
        check=SmallestConstant(),
        hypotheses=THEOREM,
        note=(
            "For the spanning tree, on the recovery figure's curves along p. They share one n,"
            " because log¹²n outgrows n below 160,000: a smaller n needs a larger C, as the figure"
            " shows."
        ),
    ),
    _clear_cut("mst", "cutting the spanning tree's k − 1 heaviest edges"),
    _clear_cut("threshold", "joining the vertices closer than Δ/2"),
    Claim(
        id="sbm.section-1.3",
        statement="Counting the large eigenvalues gives k.",
        formula=r"\#\{i : \lambda_i(\hat G) \text{ is large}\} = k",
        source="stated",
        table="terms_trials",
        where="information_ratio > 1",
        check=Observation(
            lambda t: t.assign(value=t.guessed_k == t.k),
            "a right guess",
            along="k",
            centre="frequency",
            above=0.9,
        ),
        note="Large means past the edge of the bulk. Judged above the information limit.",
    ),
    Claim(
        id="sbm.section-1.4.distance",
        statement="The mean columns of two clusters are a known distance apart.",
        formula=r"\|G_u - G_v\| = (p - q)\sqrt{s_u + s_v}",
        source="stated",
        table="identities_trials",
        check=Exact("column_distance", "column_formula", equal=True),
    ),
    Claim(
        id="sbm.section-1.4.clear-cut",
        statement="On a balanced partition, a small enough error makes the embedding clear-cut.",
        formula=(
            r"\varepsilon(u) \le 0.1\,(p - q)\sqrt{n/k} \Rightarrow \text{clear-cut at } \Delta ="
            r" 0.8\,(p - q)\sqrt{n/k}"
        ),
        source="stated",
        table="identities_trials",
        where="balanced",
        check=Exact("clear_cut_excess", 1.0),
        note=(
            "The partitions are balanced. Every point has the largest error allowed, along the line"
            " to another cluster."
        ),
    ),
    Claim(
        id="sbm.section-1.4.split",
        statement="Equation (1): a vertex's error is at most its noise term plus its deviation.",
        formula=r"\varepsilon(u) \le \|P E_u\| + \|(P - I) G_u\|",
        source="derived",
        table="identities_trials",
        check=Exact("error", "noise_plus_deviation", scale=1.0),
    ),
    Claim(
        id="sbm.section-1.4.deviation",
        statement="Equation (2): the deviation is small when the noise matrix is.",
        formula=r"\|(P - I) G_u\| \le \frac{2\|E\|}{\sqrt{s_u}}",
        source="derived",
        table="terms_trials",
        check=Exact("deviation_times_root_size", "2 * noise_norm", scale=1.0),
    ),
    Claim(
        id="sbm.section-3",
        statement="A random partition is balanced, except with probability 1/n.",
        formula=(
            r"\Pr\left[\max_i \left|s_i - \frac{n}{k}\right| > \frac{n}{16 k \log n}\right] \le"
            r" \frac{1}{n}"
        ),
        source="stated",
        table="balance",
        check=Exact("n * unbalanced", 1.0, for_large_n=True, kind="probability"),
        hypotheses=in_the_limit("variance", "size"),
        note=(
            "Small probabilities are bounded above, to within a factor of about 2. The size is"
            " that for the largest k; the table has each k's own."
        ),
    ),
    Claim(
        id="sbm.lemma-3.1",
        statement="The projection barely moves any column of the mean.",
        formula=r"\max_u \|(P - I) G_u\| \le 0.04\,(p - q)\sqrt{n/k}",
        source="stated",
        table="deviation_trials",
        check=Probability("deviation", "0.04 * separation", allowed=lambda t: t.n**-3.0),
        hypotheses=balanced_and("deviation"),
        note=ON_BALANCED,
    ),
    Claim(
        id="sbm.lemma-3.4",
        statement="The projection leaves little of any column's noise.",
        formula=r"\max_u \|P E_u\| \le C_3 \left(\sqrt{kp}\,\log^2 n + \sqrt{\log n}\right)",
        source="stated",
        table="terms_trials",
        check=Rate("noise", "sqrt(k * p) * log(n) ** 2 + sqrt(log(n))", {"n": GROWS, "k": GROWS}),
        hypotheses=balanced_and("noise"),
        note="The hidden constant is C₃, for which the proof gives 1.4·10⁷.",
    ),
]
