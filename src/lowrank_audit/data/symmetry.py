"""Another name for `lowrank_audit.completion.filling.symmetry`."""

from lowrank_audit.completion.filling.symmetry import *  # noqa: F403
