"""Another name for `lowrank_audit.completion.filling.determinacy`."""

from lowrank_audit.completion.filling.determinacy import *  # noqa: F403
