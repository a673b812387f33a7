"""From a config to the steps that make everything: simulate, aggregate, plot, audit, report."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lowrank_audit.config import Config, Limits
from lowrank_audit.data import steps as data_steps
from lowrank_audit.errors import InputError
from lowrank_audit.pipeline import catalogue, paths, trials
from lowrank_audit.pipeline.catalogue import address
from lowrank_audit.pipeline.fingerprint import file_digest
from lowrank_audit.pipeline.products import SETTINGS, Plot
from lowrank_audit.pipeline.step import BASE_MEGABYTES, Step
from lowrank_audit.pipeline.trials import Wanted
from lowrank_audit.report import steps as report_steps


@dataclass
class Plan:
    config: Config
    wanted: list[Wanted]
    simulations: list[Step] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def maker(self, output: object) -> Step:
        for step in self.steps:
            if str(output) in step.outputs:
                return step
        raise InputError(f"nothing makes {output}")

    def add(
        self, name: str, action: str, inputs: list[Any], outputs: list[Any], **more: Any
    ) -> Step:
        """Add a step that reads `inputs`, which earlier steps make. See Step for the rest."""
        makers = [self.maker(path) for path in inputs]
        more["depends"] = [*more.get("depends", []), *(step.key for step in makers)]
        more.setdefault("explore", any(step.explore for step in makers))
        more.setdefault("args", {})
        more |= {"inputs": list(map(str, inputs)), "outputs": list(map(str, outputs))}
        self.steps.append(Step(name=name, action=action, **more))
        return self.steps[-1]

    def pending(self, explore: bool) -> list[Step]:
        """The simulations, of the main job or of `explore`, that the cache does not hold."""
        return [s for s in self.simulations if s.explore == explore and not s.hints["cached"]]

    def lacking(self, explore: bool) -> str:
        """The names of the experiments that are pending."""
        return ", ".join(sorted({step.args["experiment"] for step in self.pending(explore)}))


def wanted_by(config: Config, frozen: dict[str, Any] | None = None) -> list[Wanted]:
    """Every experiment at this config. `frozen` names, by experiment, the code of an archive."""
    wanted = []
    for experiment in catalogue.experiments():
        grid = getattr(getattr(config, experiment.paper), experiment.name)
        code = (frozen or {}).get(experiment.id, {})
        wanted.append(Wanted(experiment, config.seed, grid.cells(), grid.trials, code))
    return wanted


def make_plan(config: Config, explore: bool = False, frozen: dict[str, Any] | None = None) -> Plan:
    plan = Plan(config, wanted_by(config, frozen))
    _check_limits(
        [w for w in plan.wanted if explore or w.experiment.paper != "explore"], config.limits
    )
    for wanted in plan.wanted:
        plan.simulations += simulations(wanted)
    figures = catalogue.figures()
    _add_tables(plan, figures)
    for plot in figures:
        plan.add(
            f"plot_{plot.paper}_{plot.name}",
            "lowrank_audit.pipeline.plot:run",
            inputs=[paths.table(f"{plot.paper}/{name}") for name in plot.reads],
            outputs=[paths.figure(plot.id, kind) for kind in ("png", "pdf", "csv")],
            args={"figure": address(plot.function)},
            modules=[plot.function.__module__],
            hints={
                "title": plot.title,
                "caption": f"{plot.caption} {plot.departs}",
                "category": plot.paper,
            },
        )
    _add_audit(plan)
    report_steps.add_steps(plan, figures, data_steps.add_steps(plan), explore)
    return plan


def _add_audit(plan: Plan) -> None:
    tables = [
        path
        for step in plan.steps
        for path in step.outputs
        if path.startswith(str(paths.TABLES)) and not step.explore
    ]
    plugins = plan.config.plugins
    for plugin in plugins:
        if not Path(plugin).is_file():
            raise InputError(f"bad config:\n  plugins: there is no file {Path(plugin).resolve()}")
    plan.add(
        "audit",
        "lowrank_audit.pipeline.judge:run",
        inputs=tables,
        outputs=[
            paths.CLAIMS,
            paths.ERRATA,
            paths.figure("claims", "csv"),
            paths.figure("errata", "csv"),
        ],
        args={
            "rules": plan.config.audit.model_dump(),
            "plugins": plugins,
            "seed": plan.config.seed,
        },
        depends=[file_digest(plugin) for plugin in plugins],
        modules=catalogue.modules("claims") + catalogue.modules("errata"),
        megabytes=600,
    )
    plan.add(
        "plot_evidence",
        "lowrank_audit.pipeline.plot:evidence",
        inputs=[paths.CLAIMS],
        outputs=[paths.EVIDENCE_PLOTS],
        seconds=30,
    )


def _check_limits(wanted: list[Wanted], limits: Limits) -> None:
    hours = {}
    for one in wanted:
        key, costs = one.experiment.id.replace("/", "."), [one.cost(item) for item in one.work()]
        hours[key] = sum(cost.seconds for cost in costs) / 3600
        gigabytes = (BASE_MEGABYTES + max(cost.megabytes for cost in costs)) / 1000
        if gigabytes > limits.job_memory_gb:
            raise InputError(
                f"{key} would need about {gigabytes:,.1f} GB for one job and {hours[key]:,.1f} CPU "
                f"hours, over limits.job_memory_gb = {limits.job_memory_gb:g}. "
                "Shrink it or raise the limit."
            )
    if sum(hours.values()) > limits.cpu_hours:
        largest = max(hours, key=hours.__getitem__)
        raise InputError(
            f"this config would need about {sum(hours.values()):,.1f} CPU hours,"
            f" {hours[largest]:,.1f} of them for {largest}, over limits.cpu_hours ="
            f" {limits.cpu_hours:g}. Shrink it or raise the limit."
        )


def simulations(wanted: Wanted) -> list[Step]:
    experiment, steps = wanted.experiment, []
    for batch in trials.batches(wanted):
        costs = [wanted.cost(item) for item in batch.work]
        args = {"experiment": experiment.id, "function": address(experiment.function)}
        steps.append(
            Step(
                name=f"simulate_{batch.path.stem}",
                action="lowrank_audit.pipeline.simulate:run",
                args=args | {"seed": wanted.seed, "code": wanted.code, "work": batch.work},
                outputs=[str(batch.path)],
                modules=[experiment.function.__module__],
                hints={"cached": batch.cached},
                seconds=sum(cost.seconds for cost in costs),
                megabytes=max(cost.megabytes for cost in costs),
                explore=(experiment.paper == "explore"),
            )
        )
    return steps


def _add_tables(plan: Plan, figures: list[Plot]) -> None:
    """A step for each experiment that a figure shows, and one per paper for those only audited."""
    tables = catalogue.tables()
    shown = {f"{plot.paper}/{name}" for plot in figures for name in plot.reads}
    groups: dict[tuple[str, bool], list[dict[str, Any]]] = defaultdict(list)
    for source, explore in sources(plan):
        own = [table for table in tables if f"{table.paper}/{table.of}" == source["experiment"]]
        paper, name = source["experiment"].split("/")
        makes = [table.id for table in own] + (
            [] if name == SETTINGS else [f"{paper}/{name}_trials"]
        )
        group = name if explore or shown.intersection(makes) else "evidence"
        source |= {"tables": [address(table.function) for table in own], "makes": makes}
        groups[f"aggregate_{paper}_{group}", explore].append(source)
    for (name, explore), group_sources in groups.items():
        ids = [source["experiment"] for source in group_sources]
        files = {
            i: [s.outputs[0] for s in plan.simulations if s.args["experiment"] == i] for i in ids
        }
        modules = [
            table.partition(":")[0] for source in group_sources for table in source["tables"]
        ]
        outputs = [str(paths.table(table)) for source in group_sources for table in source["makes"]]
        rows = sum(len(source["cells"]) * source["trials"] for source in group_sources)
        if outputs:
            step = Step(
                name=name,
                action="lowrank_audit.pipeline.aggregate:run",
                args={
                    "sources": group_sources,
                    "rules": plan.config.audit.model_dump() if modules else {},
                },
                outputs=outputs,
                inputs=[path for i in ids for path in files[i]],
                modules=modules,
                hints={"files": files},
                megabytes=300 + rows / 1000,
                explore=explore,
            )
            plan.steps.append(step)


def sources(plan: Plan) -> list[tuple[dict[str, Any], bool]]:
    """What tables are made of: each experiment's trials, and each paper's list of settings."""
    found = []
    settings: dict[str, list[Any]] = defaultdict(list)
    for wanted in plan.wanted:
        experiment = wanted.experiment
        source = {"experiment": experiment.id, "seed": wanted.seed, "code": wanted.code}
        found.append(
            (
                source | {"cells": wanted.cells, "trials": wanted.trials},
                (experiment.paper == "explore"),
            )
        )
        if experiment.paper != "explore":
            settings[experiment.paper] += [
                {"experiment": experiment.name, **c} for c in wanted.cells
            ]
    for paper, cells in settings.items():
        source = {"experiment": f"{paper}/{SETTINGS}", "seed": None, "code": {"libraries": {}}}
        found.append((source | {"cells": cells, "trials": 1}, False))
    return found
