"""Where the rules meet the package: the plan, each job's marker, and the start of a run."""

import atexit
import gc
import os
import shlex
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient

from lowrank_audit.base.errors import InputError
from lowrank_audit.config.settings import Config, located
from lowrank_audit.paper import loading, style
from lowrank_audit.pipeline import paths, run_folder
from lowrank_audit.pipeline.cache import migrations, receipts, trials
from lowrank_audit.pipeline.plan import Plan, make_plan

T = TypeVar("T")
_sessions: dict[tuple[int, str], "Session"] = {}


def session(
    owner: tuple[object, str], rules: Any, config: dict[str, Any], places: list[Path]
) -> "Session":
    """Check the config and plan the run. `config` then holds the value of every key.

    `owner` is the workflow and the module's name. `places` are where else to look for the papers
    and plugins that the config lists.
    """
    folder = Path(rules.record.output[0]).parents[len(paths.LAST_RUN.parts) - 1]
    # `use rule … with` loads a module again, and then only the rule that it names has the prefix.
    on_node = getattr(owner[0], "remote_exec", False)
    found = _sessions.get(key := (id(owner[0]), owner[1]))
    if not found or folder not in (Path(), found.folder):
        found = _sessions[key] = Session(folder, config, places, on_node)
    found.owner, found.rules = owner, rules
    config.update(found.plan.dumped[0])
    return found


class Session:
    """One loading of the Snakefile. It changes no result and locks nothing until `start`."""

    owner: object  # kept, so that no other takes its id
    rules: Any

    def __init__(
        self, folder: Path, given: dict[str, Any], places: list[Path], on_node: bool
    ) -> None:
        if not os.access(".", os.W_OK):
            raise WorkflowError(
                f"lowrank-audit: cannot write to {Path.cwd()}, where Snakemake keeps its records"
                " even in a dry run. Choose another folder with --directory."
            )
        self.folder, self._lock = folder, ExitStack()
        self._jobs: dict[str, dict[str, Any]] = {}  # the params of those in Snakemake's graph
        (folder / paths.MARKERS).mkdir(parents=True, exist_ok=True)
        given = located(given, [folder, Path(), *places])
        with self._inside():
            self._planned_at = _last_change()
            self.plan = _plan(given, on_node)
            self.record = self.plan.record()
        self._create_marker("record")
        # Snakemake 9.27 starts a script with this path unquoted, which fails if it has a space.
        if Path(sys.executable).exists():  # and so is not quoted yet
            sys.executable = shlex.quote(sys.executable)
        atexit.register(gc.freeze)  # or Python spends half a second collecting as it exits

    def planned(self, make: Callable[..., T], *more: Any) -> T:
        """`make(plan, *more)`, in the run's folder. A user's mistake ends without a traceback."""
        with self._inside():
            return make(self.plan, *more)

    def marker(self, name: str) -> Callable[[Any], str]:
        """An input function for the rule of this name: a file that is new if its receipt fails."""
        rules = self.rules
        self._create_marker(name)

        def check(wildcards: Any) -> str:
            rule = getattr(rules, name)
            params = {k: v(wildcards) if callable(v) else v for k, v in rule.params.items()}
            self._jobs[name] = params
            with self._inside():
                if not self._holds(name):
                    outputs = [Path(os.path.relpath(path, self.folder)) for path in rule.output]
                    run_folder.refuse_to_overwrite(outputs)
                    return _renewed(name)
                # Never do this to a file that a rule makes: if that rule runs, Snakemake 9.27 does
                # not look at the jobs after it, and leaves them stale.
                return ancient(str(paths.MARKERS / name))

        return check

    def batch_marker(self) -> Callable[[Any], str]:
        """The same for `simulate`. A batch that the cache lacks may have a damaged file.

        It also says why an experiment that has trials needs more.
        """
        self._create_marker("simulate")
        told: set[str] = set()

        def check(wildcards: Any) -> str:
            with self._inside():
                wanted = self.plan.wanted[name := f"{wildcards.paper}/{wildcards.experiment}"]
                if name not in told and (reason := trials.why_again(wanted)):
                    print(f"Simulating {name}: {reason}.", file=sys.stderr)
                told.add(name)
                damaged = (wanted.folder / f"{wildcards.batch}.parquet").exists()
                return _renewed("simulate") if damaged else ancient(str(paths.MARKERS / "simulate"))

        return check

    def _create_marker(self, name: str) -> None:
        """Snakemake lists a folder only once, so each marker must exist before it looks."""
        (self.folder / paths.MARKERS / name).open("a").close()

    def start(self) -> None:
        """Lock the folder, record the run, and clear away what a killed job left."""
        with self._inside():
            self._lock.enter_context(run_folder.locked())
            if _last_change() != self._planned_at:
                self._lock.close()
                raise InputError("another run changed this folder a moment ago; start again")
            # Snakemake would warn of an output that appears before its rule has run.
            if paths.LAST_RUN.exists() or "record" not in self._jobs:
                run_folder.begin(self.record)
            for paper in (paper for paper in self.plan.main() if paper.paper.latex):
                from lowrank_audit.paper import stated

                stated.remember(paper)
                sys.stderr.writelines(f"{line}\n" for line in stated.warnings(paper))
            for folder in (paths.RESULTS, paths.FIGURES):
                for partial in folder.rglob(".*.*.partial"):
                    partial.unlink(missing_ok=True)

    def end(self) -> None:
        """Free the folder. If the report was made, say what it found and where it is."""
        self._lock.close()
        with self._inside():
            if "report" in self._jobs and self._holds("report"):
                findings, page = paths.FINDINGS.read_text("utf-8-sig"), paths.REPORT / "index.html"
                print(f"\n{findings}The report is {page.resolve()}", file=sys.stderr)

    def _holds(self, name: str) -> bool:
        return receipts.of(name).holds(self._jobs[name], self.plan.dumped[0]["audit"])

    @contextmanager
    def _inside(self) -> Iterator[None]:
        try:
            with chdir(self.folder), loading.users_code():
                yield
        except InputError as error:
            raise WorkflowError(f"lowrank-audit: {error}") from None


def _plan(given: dict[str, Any], on_node: bool) -> Plan:
    from_archive = given.pop("from_archive", False)
    config = Config.load(given)
    plan = migrations.of_archive(config) if from_archive else make_plan(config)
    for wanted in plan.wanted.values() if on_node and paths.LAST_RUN.exists() else ():
        # A cluster's node plans again. To cut the same batches, it must see the same cache.
        wanted.as_of = paths.LAST_RUN.stat().st_mtime
    loading.register_all(config.papers, config.plugins)
    plan.check(plan.main())
    if config.style:
        os.environ["MPLBACKEND"] = "agg"
        style.use(config.style)
        with style.canvas():
            pass  # a bad style stops the run here, and not in every job
    return plan


def _renewed(name: str) -> str:
    """Snakemake reruns a job for an input that is both newer and different."""
    (paths.MARKERS / name).write_text(uuid.uuid4().hex)
    return str(paths.MARKERS / name)


def _last_change() -> int:
    return paths.RECEIPTS.stat().st_mtime_ns if paths.RECEIPTS.exists() else 0
