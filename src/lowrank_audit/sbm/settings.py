"""The config's `sbm` section: the settings of each experiment, and its cells."""

from lowrank_audit.fields import Section


class SbmSettings(Section):
    pass
