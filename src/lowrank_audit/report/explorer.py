"""What the page's explorer starts from. Its mathematics is in static/theory.js."""

from typing import Any

from lowrank_audit.report.sources import PAPERS, Audit

MEASURED = ["n", "k", "p", "q", "method", "trials", "successes", "information_ratio"]
STARTING_RATIO = 1.5  # near the transition, where moving a slider shows most


def explorer_data(audit: Audit) -> dict[str, Any]:
    """A simulated setting of each paper, and the measured recovery rates."""
    settings = audit.conditions(PAPERS[0])
    descent = settings[settings.experiments.str.contains("trajectory")].iloc[0]
    cells = audit.tables["sbm/recovery"][MEASURED].drop_duplicates(MEASURED[:5])
    cells = cells.sort_values("information_ratio", kind="stable")
    graph = cells.loc[(cells.information_ratio - STARTING_RATIO).abs().idxmin()]
    return {
        "completion": (
            {key: float(descent[key]) for key in ("n", "p", "mu", "eta", "lam")}
            | {"sigma": 0.0, "beta0": 1 / float(descent.n)}
        ),
        "sbm": {key: float(f"{graph[key]:.6g}") for key in MEASURED[:4]},
        "recovery": cells.to_dict("records"),
    }
