"""The schema of the config's `data` section, which lists the user's own data files.

Each entry has a name, a path, a task (cluster, complete or crowd) and that task's options.
workflow/rules/data.smk makes a rule of each entry, and `stages/data.py` runs it.

The options are those of the command of the same name, which `cli/data.py` describes.
"""

import re
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, ConfigDict, Field

from lowrank_audit.base.fields import Count, Section


class DataFile(Section):
    """The keys that every task takes."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    # The key of the paper whose theory the task uses. The task's diagnosis, which says how far to
    # trust its result, compares the data with that paper's simulated recovery rates.
    paper: ClassVar[str] = "completion"

    path: str  # A relative path starts from the run's folder.
    truth: str | None = None  # The true classes or entries, to score the result against.
    label: str = ""  # The heading in the report, which defaults to the entry's name.
    columns: list[str] = Field(default_factory=list)  # Those to use, by name or by number from 1.
    encoding: str | None = None  # This applies to every file that the entry reads.
    publish: bool = False  # Whether its results go in the report, which may be made public.

    def options(self) -> dict[str, Any]:
        """The keyword arguments of the task's `run`."""
        return self.model_dump(exclude={"task", "path", "label", "publish", "workers"})


class Cluster(DataFile):
    paper: ClassVar[str] = "sbm"

    task: Literal["cluster"]
    k: Count | None = None
    method: Literal["mst", "kmeans", "normalized"] | None = None
    largest_component: bool = False
    unweighted: bool = False


class Complete(DataFile):
    task: Literal["complete"]
    rank: Count | Literal["auto"] | None = None  # The default is 1 if that fits, else auto.
    allow_indefinite: bool = False
    rectangular: bool = False
    ignore_diagonal: bool = False
    predict: str | None = None  # The path of a row,col table of the entries to write.
    gap: str | list[str] = Field(default_factory=list)  # Marks of a missing value, or "none".


class Crowd(DataFile):
    task: Literal["crowd"]
    method: Literal["auto", "majority", "rank1", "dawid-skene"] = "auto"
    workers: bool = False  # Whether to write workers.csv too, which describes each voter.


Entry = Annotated[Cluster | Complete | Crowd, Field(discriminator="task")]


def rule_name(name: str) -> str:
    """The name of the Snakemake rule that runs this entry."""
    return "data_" + name.lower().replace("-", "_")


def _check_names(entries: dict[str, Any]) -> dict[str, Any]:
    """Refuse names that cannot serve as the names of distinct folders and rules."""
    for name in entries:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
            raise ValueError(
                f"the name {name!r} must be letters, digits, - and _; `label` takes any text"
            )
    if len(set(map(rule_name, entries))) < len(entries):
        raise ValueError("two names differ only in letter case, or in - and _")
    return entries


# With `NAME: null`, a config removes an entry that an earlier config file gave.
DataSettings = Annotated[dict[str, Entry | None], AfterValidator(_check_names)]
