"""The config's `explore` section."""

from lowrank_audit.fields import Section


class ExploreSettings(Section):
    pass
