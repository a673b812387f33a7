import atexit
import sys
from pathlib import Path

from lowrank_audit.errors import InputError
from lowrank_audit.pipeline import paths, session

ROOT = Path(workflow.basedir)
PYTHON = sys.executable
JOB = str(ROOT / "scripts" / "job.py")
ENVIRONMENT = str(ROOT / "environment.yml")
REPORT_PAGE = []


def plan_jobs():
    """A cluster node follows the plan that the main process made."""
    if workflow.remote_exec:
        return session.join()
    targets = workflow.dag_settings.targets if workflow.dag_settings else ()
    try:
        return session.begin(config, explore="explore" in targets)
    except InputError as error:
        sys.exit(f"lowrank-audit: {error}")


def outputs_of(step):
    """A step's files, with a figure's PNG captioned for `snakemake --report`."""
    if "caption" not in step.hints:
        return step.outputs
    shown = report(
        step.outputs[0],
        caption=str(ROOT / "workflow" / "report" / "caption.rst"),
        category=step.hints["category"],
        labels={"title": step.hints["title"]},
    )
    return [shown, *step.outputs[1:]]


def announce_report():
    pass


JOBS = plan_jobs()
