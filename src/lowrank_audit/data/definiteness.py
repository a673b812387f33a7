"""Another name for `lowrank_audit.completion.filling.definiteness`."""

from lowrank_audit.completion.filling.definiteness import *  # noqa: F403
