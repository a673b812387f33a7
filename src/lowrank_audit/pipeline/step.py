"""The job's name in the report's stage."""

from lowrank_audit.pipeline.job import Job as Step

__all__ = ["Step"]
