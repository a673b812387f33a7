"""Names that are now at home in `lowrank_audit.paper`."""

from lowrank_audit.paper.experiments import Cost, Experiment, Rows, Trial, experiment

__all__ = ["Cost", "Experiment", "Rows", "Trial", "experiment"]
