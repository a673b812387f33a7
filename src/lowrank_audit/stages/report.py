"""The rule `report`: write results/report, a folder that needs nothing outside itself.

report/site.py decides what the folder holds. This stage writes it to disk.
"""

from pathlib import Path
from typing import Any

from lowrank_audit.base.files import copy, write_text
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.job import Job
from lowrank_audit.report import layout, site


def run(job: Job, caption: str, **params: Any) -> list[Path]:
    """Write the report and the script that its commands call, and return their paths.

    `params` are those of `site.files`. Only `snakemake --report` reads `caption`.
    """
    written = []
    for name, content in site.files(**params).items():
        path = paths.REPORT / name
        if isinstance(content, Path):
            copy(content, path)
        else:
            write_text(path, content)
        written.append(path)
    launcher = Path(layout.PROGRAM)
    write_text(launcher, site.launcher())
    launcher.chmod(0o755)
    return [*written, launcher]
