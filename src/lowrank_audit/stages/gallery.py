"""The rules that write the galleries: Markdown pages in figures/, for reading on a git host.

The main gallery has the findings, figures, errata, proofs and ledger of the papers, with the
pictures of their proof maps and the LaTeX files beside it. A folder of studies has one page.
"""

from pathlib import Path
from typing import Any

from lowrank_audit.base.files import write_text
from lowrank_audit.pipeline import ownership, paths
from lowrank_audit.pipeline.job import Job
from lowrank_audit.report import findings, latex, proof_map, sources
from lowrank_audit.report.papers import papers_of
from lowrank_audit.report.rendering import render


def run(job: Job, figures: list[dict[str, Any]], study: str = "", **main: Any) -> list[Path]:
    """Write the page of the studies with the key `study`, or else the main gallery.

    `main` has the main gallery's params. Returns the files written besides the rule's pages.
    """
    ordered = sources.figures_in_reading_order(figures)
    if study:
        write_text(job.outputs[0], render("studies.md", key=study, figures=ordered))
        return []
    pages = [path for path in job.outputs if path.suffix == ".md"]
    return _write_main_gallery(pages, ordered, **main)


def _write_main_gallery(
    pages: list[Path],
    figures: list[sources.Figure],
    papers: list[str],
    tables: list[str],
    label: str,
    seed: int,
) -> list[Path]:
    papers_and_studies = papers_of(papers)
    audit = sources.read_audit(tables, [paper for paper in papers_and_studies if paper.main_job])
    maps = proof_map.maps_of(audit)
    summaries = findings.summarise(audit)
    latex_files = latex.files(audit, summaries, label=label, seed=seed)
    latex_paths = _write_latex(latex_files)
    for page in pages:
        template = "gallery.md" if page.name == "README.md" else page.name
        text = render(
            template,
            label=label,
            seed=seed,
            audit=audit,
            maps=maps,
            figures=figures,
            summaries=summaries,
            latex=list(latex_files),
            studies=[paper for paper in papers_and_studies if not paper.main_job],
        )
        write_text(page, text)
    return [*_write_proof_maps(maps), *latex_paths]


def _write_latex(files: dict[str, latex.File]) -> list[Path]:
    texts = {paths.FIGURES / "latex" / name: file.text for name, file in files.items()}
    # In an author's own folder, a file of such a name may be theirs.
    ownership.refuse_to_overwrite(texts)
    for path, text in texts.items():
        write_text(path, text)
    return list(texts)


def _write_proof_maps(maps: dict[str, proof_map.ProofMap]) -> list[Path]:
    pictures = []
    for key, paper_map in maps.items():
        path = paths.figure(f"{key}/proof_map", "svg")
        write_text(path, render("proof_map.svg", map=paper_map, key=key, linked=False))
        pictures.append(path)
    return pictures
