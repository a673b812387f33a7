"""The names of the files that the report is made from, and of those that it writes.

The workflow's rules import this to declare their inputs and outputs, so it imports nothing heavy.
"""

from pathlib import Path

TEMPLATES = Path(__file__).parent / "templates"
STATIC = Path(__file__).parent / "static"
PANEL = "explorer.js"  # the script with which a paper's folder adds a panel to its explorer

FIGURE_KINDS = ("png", "pdf", "csv")
PAGES = ("README", "errata", "proofs", "ledger")  # the Markdown files at the top of figures/
LEDGERS = ("claims", "errata", "proof_steps")  # the CSV files at the top of figures/
LATEX = ("latex/ledger.tex", "latex/errata.tex", "latex/numbers.tex")  # a paper may add others
CONFIG = "config.json"  # the run's config, in the report's folder
PROGRAM = "results/lowrank-audit"  # the script that the page's commands call; see site.launcher


def files_in(folder: Path) -> dict[str, Path]:
    """Return each file by its path from the folder, without the hidden ones that editors leave."""
    visible = sorted(folder.rglob("[!.]*"))
    return {path.relative_to(folder).as_posix(): path for path in visible if path.is_file()}
