"""`lowrank-audit new --from` on a made-up paper of 100 pages, and of 1,000."""

import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness import Row
from worker import cpu_seconds

MOST_GROWTH = 10  # of the time, for ten times the pages
COMMAND = [sys.executable, "-c", "from lowrank_audit.cli.main import main; main()", "new", "mine"]
PEER = """import pathlib, pylatexenc.latexwalker as parser
parser.LatexWalker(pathlib.Path("main.tex").read_text()).get_latex_nodes()"""
PREAMBLE = r"""\documentclass{article}\usepackage{amsmath,amssymb,amsthm}
\usepackage[margin=1in]{geometry}
\newtheorem{lemma}{Lemma}[section]\newcommand{\E}{\mathbb{E}}\newcommand{\norm}[1]{\lVert#1\rVert}
\begin{document}
"""
PROSE = r"""The iterate $x_t \in \mathbb{R}^n$ stays within $\norm{x_0} e^{\eta t}$ of the origin,
so that the \emph{noise} $\E \norm{\xi_t}^2 \le \sigma^2$ is of lower order than the signal. % why?
"""
LEMMA = r"""\begin{lemma}\label{lem:THIS} PROSE
\begin{equation}\label{eq:THIS} \E \norm{x_t - x^\star} \le C \sqrt{\frac{\log n}{n p}}.
\end{equation}\end{lemma}
\begin{proof} By Lemma~\ref{lem:LAST} and \eqref{eq:LAST}, PROSE PROSE PROSE
\begin{align} \norm{x_{t+1}} &\le (1 - \eta) \norm{x_t} + \sum_{i=1}^n \xi_i \nonumber \\
&\le \frac{\sigma}{\sqrt{n}}. \end{align} PROSE PROSE PROSE \end{proof}
""".replace("PROSE", PROSE)


def paper(pages: int) -> str:
    """Five lemmas with their proofs fill two pages."""
    parts = []
    for index in range(5 * pages // 2):
        if index % 10 == 0:
            parts.append("\\section{More}\n")
        parts.append(LEMMA.replace("THIS", str(index)).replace("LAST", str(max(index - 1, 0))))
    return f"{PREAMBLE}{''.join(parts)}\\end{{document}}\n"


class Timing(NamedTuple):
    seconds: float
    output: str


def time_command(command: list[str], pages: int) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.tex").write_text(paper(pages))
        before = cpu_seconds()
        process = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        return Timing(cpu_seconds() - before, process.stdout)


class Reading:
    name = "latex"
    work = "reading a LaTeX source"

    def measure(self, repeats: int) -> list[Row]:
        command = [*COMMAND, "--from", "main.tex"]
        small, peer, large = [], [], []
        for _ in range(repeats):
            small.append(time_command(command, 100))
            peer.append(time_command([sys.executable, "-c", PEER], 100))
            large.append(time_command(command, 1000))
        agree = "Read 250 " in small[0].output and "Read 2500 " in large[0].output.replace(",", "")

        def row(pages: str, beside: str, ours: list[Timing], theirs: list[Timing]) -> Row:
            ratios = [a.seconds / b.seconds for a, b in zip(ours, theirs, strict=True)]
            return Row(
                case=self.name,
                work=f"{self.work} of {pages} pages",
                measure="multiple, cpu time, 1 thread(s)",
                beside=beside,
                unit="s",
                ours=statistics.median(timing.seconds for timing in ours),
                theirs=statistics.median(timing.seconds for timing in theirs),
                ratio=statistics.median(ratios),
                ratio_low=min(ratios),
                ratio_high=max(ratios),
                repeats=repeats,
                agree=agree,
            )

        growth = row("1,000", "100 pages", large, small)
        verdict = "met" if growth.ratio <= MOST_GROWTH else "missed"
        return [
            row("100", "pylatexenc's parse alone", small, peer),
            replace(growth, target=f"≤ {MOST_GROWTH}×", verdict=verdict),
        ]


CASES = [Reading()]
