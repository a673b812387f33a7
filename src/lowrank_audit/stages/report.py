"""The rule `report`: write results/report, a folder that needs nothing outside itself.

report/site.py decides what the folder holds. This stage writes it to disk.
"""

from pathlib import Path
from typing import Any

from lowrank_audit.base.files import copy, write_text
from lowrank_audit.pipeline import ownership, paths
from lowrank_audit.pipeline.job import Job
from lowrank_audit.report import layout, site


def run(job: Job, caption: str, **params: Any) -> list[Path]:
    """Write the report and a launcher script, and return their paths.

    The shell commands that the report shows its reader call the launcher, which starts
    `lowrank-audit` in this run's folder with this run's Python.

    `params` are those of `site.files`. Only `snakemake --report` reads `caption`.
    """
    contents = {paths.REPORT / name: content for name, content in site.files(**params).items()}
    launcher = Path(layout.PROGRAM)
    written = [*contents, launcher]
    ownership.refuse_to_overwrite(written)
    job.will_write(written)

    for path, content in contents.items():
        if isinstance(content, Path):
            copy(content, path)
        else:
            write_text(path, content)
    write_text(launcher, site.launcher())
    launcher.chmod(0o755)
    return written
