"""The rule `simulate`: run one batch of an experiment's trials, and write them to a raw file.

scripts/simulate.py calls `run`, and pipeline/execution/batch.py does the work.
"""

from lowrank_audit.pipeline.cache.trials import Order
from lowrank_audit.pipeline.execution import batch, workers
from lowrank_audit.pipeline.job import Job


def run(job: Job, order: Order, timed: bool) -> None:
    """Run the batch that `order` describes: its experiment, seed, cells and trials.

    `timed` is True if the time of a trial is known, from the experiment's declared `cost` or from
    an earlier run. The trials were then split into batches by that time, and each batch gets one
    worker process with all the job's threads. Otherwise all the missing trials form a single batch,
    which gets a worker process for each thread.
    """
    if timed:
        options = workers.Options(processes=1, threads=job.threads)
    else:
        options = workers.Options(processes=job.threads, threads=1)
    (path,) = job.outputs
    batch.write(path, order, options)
