"""What a task hands back, and writing it out."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lowrank_audit.data.diagnosis import Diagnosis, number
from lowrank_audit.data.readers.cells import NUMBER
from lowrank_audit.files import replacing


@dataclass(frozen=True)
class Result:
    task: str
    blocks: Callable[[], Iterable[pd.DataFrame]]  # the result table, some rows at a time
    notes: list[str]
    diagnosis: Diagnosis
    scores: dict[str, float]

    def table(self) -> pd.DataFrame:
        return pd.concat(self.blocks(), ignore_index=True)

    def text(self) -> str:
        sections = {
            "Notes": self.notes,
            "Diagnosis": self.diagnosis.lines,
            "Scores": [f"{name}: {number(value)}" for name, value in self.scores.items()],
        }
        return "\n".join("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)

    def summary(self, label: str) -> dict[str, Any]:
        return {
            "label": label,
            "task": self.task,
            "notes": self.notes,
            "diagnosis": self.diagnosis.lines,
            "scores": {k: v if math.isfinite(v) else None for k, v in self.scores.items()},
        }

    def write(self, table: Path, plot: Path | None = None, label: str = "") -> None:
        """Write the CSV and, if asked, the plot. If either fails, an older CSV stays as it was."""
        with replacing(table) as partial:
            with partial.open("w", encoding="utf-8", newline="") as file:
                for index, block in enumerate(self.blocks()):
                    _defused(block).to_csv(
                        file,
                        header=not index,
                        index=False,
                        float_format="%.15g",
                        lineterminator="\n",
                    )
            if plot:
                from lowrank_audit.data.plot import save_plot

                save_plot(self.diagnosis, label, plot)


def _defused(block: pd.DataFrame) -> pd.DataFrame:
    """The names, which are categorical, with an apostrophe before any that reads as a formula."""
    block = block.copy()
    for column in block.select_dtypes("category"):
        names = block[column].cat.categories.astype(str)
        formula = names.str.match(r"\s*[-=+@]") & ~names.str.fullmatch(NUMBER)
        if formula.any():
            block[column] = block[column].map(
                dict(zip(names, names.where(~formula, "'" + names), strict=True))
            )
    return block
