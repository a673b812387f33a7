"""The HTML report and the LaTeX tables: a folder that needs nothing outside itself."""

from pathlib import Path
from typing import Any

from lowrank_audit.base.files import copy, write_text
from lowrank_audit.pipeline import paths
from lowrank_audit.pipeline.job import Job
from lowrank_audit.report import layout, site


def run(job: Job, caption: str, **params: Any) -> list[Path]:
    """`params` are those of `site.files`. `caption` is for `snakemake --report`."""
    contents = {paths.REPORT / name: one for name, one in site.files(**params).items()}
    for path, content in contents.items():
        if isinstance(content, Path):
            copy(content, path)
        else:
            write_text(path, content)
    program = Path(layout.PROGRAM)
    write_text(program, site.launcher())
    program.chmod(0o755)
    return [*contents, program]
