"""The report stage: results/report, a folder that needs nothing outside itself."""

import json
import shutil
from pathlib import Path
from typing import Any

from PIL import Image

from lowrank_audit.files import replacing
from lowrank_audit.pipeline import paths, store
from lowrank_audit.pipeline.step import Step
from lowrank_audit.report import findings, layout, sources
from lowrank_audit.report.explorer import explorer_data
from lowrank_audit.report.rendering import render

# From a path in the report to its text, or to the file to copy.
Contents = dict[str, str | Path]


def run(step: Step) -> list[Path]:
    args = step.args
    audit = sources.read_audit(args["tables"])
    figures = sources.in_reading_order(args["figures"])
    plots = json.loads(paths.EVIDENCE_PLOTS.read_bytes())
    contents: Contents = {
        f"static/{name}": path for name, path in layout.files_in(layout.STATIC).items()
    }
    contents |= {f"{name}.csv": paths.figure(name, "csv") for name in ("claims", "errata")}
    contents |= {f"evidence/{claim}.svg": Path(path) for claim, path in plots.items()}
    contents |= _figure_files(figures) | _data_files(args["data"])
    contents[layout.CONFIG] = _json(args["config"])
    values = {
        "label": args["label"],
        "seed": args["seed"],
        "audit": audit,
        "summaries": findings.summarise(audit),
    }
    contents |= {name: render(name, **values) for name in layout.LATEX}
    numbers = _write_evidence(plots)
    contents["index.html"] = render(
        "index.html",
        **values,
        rules=args["config"]["audit"],
        figures=figures,
        plots=plots,
        default_config=args["default_config"],
        data=[sources.read_data(name) for name in args["data"]],
        explorer=explorer_data(audit),
        pixels=lambda name: _pixels(Path(contents[name])),
        command=lambda figure: rebuild_command(figure, args["default_config"]),
    )
    written = [*numbers, *(_write(name, content) for name, content in contents.items())]
    _remove_all_but(written)
    return written


def rebuild_command(figure: sources.Figure, default_config: bool) -> str:
    target = f"--force {paths.figure(figure.id, 'png').as_posix()}"
    if default_config:
        return f"snakemake -j8 {target}"
    return f"lowrank-audit run . {target} --configfile {(paths.REPORT / layout.CONFIG).as_posix()}"


def _figure_files(figures: list[sources.Figure]) -> Contents:
    contents: Contents = {}
    for figure in figures:
        contents[f"figures/{figure.id}.json"] = _json(figure.parameters())
        for kind in layout.FIGURE_KINDS:
            contents[f"figures/{figure.id}.{kind}"] = paths.figure(figure.id, kind)
    return contents


def _data_files(names: list[str]) -> Contents:
    shown = ("diagnosis.png", "result.csv")
    return {f"data/{name}/{file}": paths.DATA / name / file for name in names for file in shown}


def _write_evidence(plots: dict[str, str]) -> list[Path]:
    files = {claim: paths.REPORT / "evidence" / f"{claim}.csv" for claim in plots}
    for claim, path in files.items():
        store.write_csv(store.read(paths.evidence(claim)), path)
    return list(files.values())


def _json(value: Any) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


def _pixels(png: Path) -> tuple[int, int]:
    """Width and height, by which the page keeps its place while pictures load."""
    with Image.open(png) as picture:
        return picture.size


def _write(name: str, content: str | Path) -> Path:
    with replacing(paths.REPORT / name) as partial:
        if isinstance(content, Path):
            shutil.copyfile(content, partial)
        else:
            partial.write_bytes(content.encode())
    return paths.REPORT / name


def _remove_all_but(written: list[Path]) -> None:
    kept = {*written, *(folder for path in written for folder in path.parents)}
    for path in sorted(set(paths.REPORT.rglob("*")) - kept, reverse=True):
        if path.is_dir() and not path.is_symlink():
            path.rmdir()
        else:
            path.unlink()
