"""Run `cluster`, `complete` or `crowd` on one of the user's files."""

from lowrank_audit.pipeline.job import Job, perform


def main(job: Job) -> None:
    from lowrank_audit.data import steps

    steps.run(job)


if __name__ == "__main__":
    perform(main)
