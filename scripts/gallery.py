"""Write a README that shows the figures on a git host."""

from lowrank_audit.pipeline.job import Job, perform


def main(job: Job) -> None:
    from lowrank_audit.report import gallery

    (gallery.papers if job.name == "gallery" else gallery.studies)(job)


if __name__ == "__main__":
    perform(main)
