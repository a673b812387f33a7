"""Write the HTML report and the LaTeX tables."""

from pathlib import Path

from lowrank_audit.pipeline.job import Job
from lowrank_audit.pipeline.script import perform


def main(job: Job) -> list[Path]:
    from lowrank_audit.report import site

    return site.run(job)


if __name__ == "__main__":
    perform(main)
