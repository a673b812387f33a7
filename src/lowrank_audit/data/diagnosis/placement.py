"""Whether data like these can be recovered: a graph by the predictor, a matrix by the diagram."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from lowrank_audit.home import PUBLISHED
from lowrank_audit.sbm.predictor import Prediction, in_words, predict

NEAR = 1.25  # measured settings within this factor of the coordinate speak for it


@dataclass(frozen=True)
class Placement:
    axis: str
    value: float
    cells: pd.DataFrame  # the diagram: coordinate, trials, successes
    event: str  # what counted as a success
    outside: list[str]  # other ways in which the data differ from all that was measured

    title: ClassVar[str] = "Recovery diagram"

    @property
    def text(self) -> str:
        here, x = f"{self.axis} = {self.value:.3g}", self.cells["coordinate"]
        if self.cells.empty:
            return f"{here}; there is no measured diagram to place it on."
        nearest = float(x.iloc[np.abs(np.log(x / self.value)).argmin()])
        if not x.min() <= self.value <= x.max():
            way = "below" if self.value < x.min() else "above"
            here += f", {way} the measured range ({x.min():.3g} to {x.max():.3g})"
        centre = self.value if x.between(self.value / NEAR, self.value * NEAR).any() else nearest
        near = self.cells[x.between(centre / NEAR, centre * NEAR)]
        trials = int(near["trials"].sum())
        text = (
            f"{here}. Near {centre:.3g}, {self.event} in "
            f"{int(near['successes'].sum()):,} of {trials:,} simulated trials."
        )
        return text + (f" Not measured: {'; '.join(self.outside)}." if self.outside else "")


@dataclass(frozen=True)
class PredictedPlacement(Placement):
    """A graph at the predictor's margin. The measured cells are drawn beside it, never pooled."""

    prediction: Prediction
    papers: Prediction  # the same for the paper's own method

    title: ClassVar[str] = "On graphs drawn from the fitted model"

    @property
    def text(self) -> str:
        if self.prediction.method == self.papers.method:
            return self.prediction.sentence
        chance = in_words(self.papers.chance or 0)
        return f"{self.prediction.sentence} For the paper's {self.papers.method} it is {chance}."


def shipped_diagram(paper: str) -> pd.DataFrame | None:
    """The published recovery table of `sbm` or `completion`, if this copy has one."""
    path = PUBLISHED / paper / "recovery.csv"
    return pd.read_csv(path) if path.is_file() else None


def place_graph(
    diagram: pd.DataFrame | None, n: int, k: int, p: float, q: float, method: str
) -> Placement:
    """The predicted chance of exact recovery, which does not depend on `diagram`."""
    axis = "evidence over what the method needs"
    if k == 1 or p <= q:
        return _unplaced(axis, 0.0)
    cells, shown = _unplaced(axis, 0.0).cells, method
    if diagram is not None:
        diagram = diagram[(diagram.p > diagram.q) & (diagram.k > 1)]
    if diagram is not None and not diagram.empty:
        measured = list(diagram["method"].unique())
        shown = next(m for m in (method, "kmeans", "mst", *measured) if m in measured)
        cells = diagram[diagram["method"] == shown]
        settings = cells[["n", "k", "p", "q", "method"]].itertuples(index=False)
        cells = cells.assign(coordinate=[predict(*setting).margin for setting in settings])
    own, papers = predict(n, k, p, q, method), predict(n, k, p, q)
    event, outside = f"{shown} placed every node", list(own.untested)
    return PredictedPlacement(axis, own.margin or 0.0, cells, event, outside, own, papers)


def place_matrix(
    diagram: pd.DataFrame | None, n: int, p: float, beta0: float, rank: int
) -> Placement:
    """`beta0` is relative to √λ. Each measured (n, p) is shown at its nearest β₀."""
    axis, value = "np/log n", n * p / math.log(n)
    if diagram is not None and "start" in diagram:
        diagram = diagram[diagram["start"] == "random"]
    if diagram is None or diagram.empty:
        return _unplaced(axis, value)
    distance = np.abs(np.log(diagram["beta0"].to_numpy() / beta0))
    cells = diagram.iloc[np.argsort(distance, kind="stable")].drop_duplicates(["n", "p"])
    cells = cells.assign(coordinate=cells["n"] * cells["p"] / np.log(cells["n"]))
    low, high = int(cells["n"].min()), int(cells["n"].max())
    span = f"{low:,}" if low == high else f"{low:,} to {high:,}"
    outside = [f"n = {n:,} (the diagram has {span})"] * (not low <= n <= high)
    outside += [f"rank {rank}"] * (rank > 1)
    return Placement(axis, value, cells, "the paper's descent recovered the matrix", outside)


def _unplaced(axis: str, value: float) -> Placement:
    cells = pd.DataFrame(columns=["coordinate", "trials", "successes"])
    return Placement(axis, value, cells, "", [])
