"""Another name for `lowrank_audit.completion.filling.matrix_fit`."""

from lowrank_audit.completion.filling.matrix_fit import *  # noqa: F403
