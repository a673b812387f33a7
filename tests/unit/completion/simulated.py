"""Running one completion experiment in this process, for the tests of this folder."""

from lowrank_audit.config.settings import Config
from lowrank_audit.in_process import compute_tables


def table(name, **settings):
    """The table NAME or NAME_trials, with `settings` laid over the experiment NAME's defaults."""
    experiment = name.removesuffix("_trials")
    config = Config.load({"completion": {experiment: settings}})
    table_id = f"completion/{name}"
    return compute_tables(config, [table_id])[table_id]
