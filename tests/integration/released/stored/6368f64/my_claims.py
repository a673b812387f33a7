from lowrank_audit.audit.claim import Claim
from lowrank_audit.audit.rate import GROWS, Rate
from lowrank_audit.completion.claims.common import samples_of

CLAIMS = [
    Claim(
        id="completion.my-claim",
        statement="Lemma A.1 holds without its logarithm.",
        formula=r"\|P_\Omega(M^\star)/p - M^\star\| \lesssim \lambda\mu/\sqrt{np}",
        source="reconstructed",
        table="sampling_trials",  # results/tables/completion/sampling_trials.parquet
        check=Rate(
            measured="sampling_norm",
            bound="lam * mu / sqrt(np)",
            axes={"n": GROWS, "np": GROWS, "mu": GROWS},
        ),
        hypotheses=samples_of("lemma-a.1"),
    ),
]
