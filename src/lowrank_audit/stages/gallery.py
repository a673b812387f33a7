"""The Markdown pages in figures/, for reading on a git host, and the LaTeX files beside them."""

from pathlib import Path
from typing import Any

from lowrank_audit.base.files import write_text
from lowrank_audit.pipeline import paths, run_folder
from lowrank_audit.pipeline.job import Job
from lowrank_audit.report import findings, latex, proof_map, sources
from lowrank_audit.report.rendering import render


def run(job: Job, figures: list[dict[str, Any]], study: str = "", **main: Any) -> list[Path]:
    """The page of one study, or else the main ones."""
    shown = sources.in_reading_order(figures)
    if not study:
        return _main([path for path in job.outputs if path.suffix == ".md"], shown, **main)
    write_text(job.outputs[0], render("studies.md", key=study, figures=shown))
    return []


def _main(
    pages: list[Path],
    figures: list[Any],
    papers: list[str],
    tables: list[str],
    label: str,
    seed: int,
) -> list[Path]:
    """Returns the pictures of the proof maps and the LaTeX files, which it also writes."""
    listed = sources.papers_of(papers)
    audit = sources.read_audit(tables, [paper for paper in listed if paper.main_job])
    maps, summaries = proof_map.maps_of(audit), findings.summarise(audit)
    exported = latex.files(audit, summaries, label=label, seed=seed)
    tex = {paths.FIGURES / "latex" / name: file.text for name, file in exported.items()}
    run_folder.refuse_to_overwrite(list(tex))
    for path, content in tex.items():
        write_text(path, content)
    values = {"label": label, "seed": seed, "audit": audit, "maps": maps, "figures": figures}
    values |= {"summaries": summaries, "latex": list(exported)}
    values["studies"] = [paper for paper in listed if not paper.main_job]
    for page in pages:
        write_text(page, render(page.name.replace("README", "gallery"), **values))
    pictures = {key: paths.figure(f"{key}/proof_map", "svg") for key in maps}
    for key, path in pictures.items():
        write_text(path, render("proof_map.svg", map=maps[key], key=key, linked=False))
    return [*pictures.values(), *tex]
