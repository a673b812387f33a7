"""The README files in figures/, for reading on a git host."""

from pathlib import Path

from lowrank_audit.files import write_text
from lowrank_audit.pipeline.step import Step
from lowrank_audit.report import findings, sources
from lowrank_audit.report.rendering import render


def papers(step: Step) -> None:
    audit = sources.read_audit(step.args["tables"])
    page = render(
        "gallery.md",
        label=step.args["label"],
        seed=step.args["seed"],
        audit=audit,
        summaries=findings.summarise(audit),
        figures=sources.in_reading_order(step.args["figures"]),
    )
    write_text(Path(step.outputs[0]), page)


def studies(step: Step) -> None:
    page = render("studies.md", figures=sources.in_reading_order(step.args["figures"]))
    write_text(Path(step.outputs[0]), page)
