import atexit
import contextlib
import sys
from pathlib import Path

from snakemake.cli import get_argument_parser

from lowrank_audit.errors import InputError
from lowrank_audit.pipeline import paths, session

ROOT = Path(workflow.basedir)
FOLDER = Path.cwd()
PYTHON = sys.executable
JOB = str(ROOT / "scripts" / "job.py")
ENVIRONMENT = str(ROOT / "environment.yml")
REPORT_PAGE = str(paths.REPORT / "index.html")


def wants_explore():
    """Snakemake reads this file before it hands over the targets, so ask its own parser."""
    if not any("explore" in word for word in sys.argv):
        return False
    targets = get_argument_parser().parse_known_args(sys.argv[1:])[0].targets
    return any("explore" in Path(target).parts for target in targets)


def plan_jobs():
    """A cluster node follows the plan that the main process made."""
    if workflow.remote_exec:
        return session.join()
    try:
        return session.begin(config, wants_explore(), workflow.output_settings.dryrun)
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
    """Last of all, and also when there was nothing to do, which `onsuccess` would miss."""
    with contextlib.chdir(FOLDER):
        if any(REPORT_PAGE in step.outputs and step.made() for step in JOBS.steps):
            print(f"The report is {FOLDER / REPORT_PAGE}")


JOBS = plan_jobs()
if not workflow.remote_exec:
    atexit.register(announce_report)
