"""Mao and Zhang's paper. Its default settings are in config/config.yaml."""

from lowrank_audit.paper import Paper
from lowrank_audit.sbm.settings import SbmSettings

PAPER = Paper(
    title="On the Power of SVD in the Stochastic Block Model",
    authors="Mao and Zhang",
    arxiv="2309.15322",
    subject="Block model",
    theorem="theorem-1.1",
    caveat=(
        "The algorithm's last step, ClusterByDistance, is our reconstruction: our text copy of the"
        " paper lacks its footnote and display equations, and we do not know which arXiv version"
        " it is."
    ),
    settings=SbmSettings,
)
