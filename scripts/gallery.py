"""Write a README that shows the figures on a git host."""

from pathlib import Path

from lowrank_audit.pipeline.job import Job
from lowrank_audit.pipeline.script import perform


def main(job: Job) -> list[Path]:
    from lowrank_audit.report import gallery

    return gallery.papers(job) if job.name == "gallery" else gallery.studies(job)


if __name__ == "__main__":
    perform(main)
