"""The rule `simulate`: run one batch of an experiment's trials, and write them to a raw file.

pipeline/execution/batch.py does the work.
"""

from lowrank_audit.pipeline.cache.trials import Order
from lowrank_audit.pipeline.execution import batch, workers
from lowrank_audit.pipeline.job import Job


def run(job: Job, order: Order, timed: bool) -> None:
    """A batch that was cut to a known time has one worker, with all the job's threads.

    An experiment that was never timed is a single batch, with a worker for each thread.
    """
    if timed:
        options = workers.Options(processes=1, threads=job.threads)
    else:
        options = workers.Options(processes=job.threads, threads=1)
    (path,) = job.outputs
    batch.write(path, order, options)
