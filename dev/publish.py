"""Copy from figures/ the tables that the commands quote, and the README's findings."""

import json
import re
import shutil
import sys
from pathlib import Path

from lowrank_audit.base.files import write_text
from lowrank_audit.cli import columns
from lowrank_audit.home import PUBLISHED
from lowrank_audit.pipeline import paths

README = Path(__file__).parents[1] / "README.md"
QUOTED = ("Main result", "Its checks", "Where the theorem applies", "Errata", "All statements")


def with_findings(readme: str, gallery: str) -> str:
    """The README, with some of the gallery's paragraphs between its two markers."""
    found = ""
    for heading, section in re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", gallery):
        if quoted := re.findall(rf"(?m)^- \*\*(?:{'|'.join(QUOTED)})\..*\n(?:  - .*\n)*", section):
            found += f"\n### {heading}\n\n{''.join(quoted)}"
    return re.sub(r"(?s)(<!-- findings.*?\n).*(?=<!-- end)", lambda m: f"{m[1]}{found}\n", readme)


def main(run: Path) -> None:
    for copy in PUBLISHED.rglob("*.csv"):
        shutil.copyfile(run / paths.FIGURES / copy.relative_to(PUBLISHED), copy)
    names = {one.file: list(one.columns) for found in columns.tables(run).values() for one in found}
    lines = (f"{json.dumps(file)}: {json.dumps(own)}" for file, own in names.items())
    write_text(columns.PUBLISHED_COLUMNS, "{\n" + ",\n".join(lines) + "\n}\n")
    gallery = (run / paths.FIGURES / "README.md").read_text("utf-8")
    write_text(README, with_findings(README.read_text("utf-8"), gallery))


if __name__ == "__main__":
    main(Path(*sys.argv[1:]))
