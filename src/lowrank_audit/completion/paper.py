"""Kim and Chung's paper. Its default settings are in config/config.yaml."""

from lowrank_audit.completion.settings import CompletionSettings
from lowrank_audit.paper import Paper

PAPER = Paper(
    title="Rank-1 Matrix Completion with Gradient Descent and Small Random Initialization",
    authors="Kim and Chung",
    arxiv="2212.09396",
    subject="Matrix completion",
    theorem="theorem-3.1",
    caveat=(
        "The main bounds are our reconstructions: our text copy of the paper lacks its display"
        " equations, and we do not know which arXiv version it is."
    ),
    settings=CompletionSettings,
)
