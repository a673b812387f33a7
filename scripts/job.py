"""Carry out one job of the workflow: python scripts/job.py ORDER.json"""

from lowrank_audit.pipeline.job import main

if __name__ == "__main__":
    main()
