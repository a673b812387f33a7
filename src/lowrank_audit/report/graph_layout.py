"""Draw a directed acyclic graph in layers (Sugiyama's method), for `proof_map`.

Each node gets a level, counted from the top, so that every arrow points down. An arrow that spans
several levels takes a narrow lane on each one that it passes. The nodes and lanes of each level are
then moved sideways, towards their neighbours, to reduce crossings.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

# These are in pixels.
BOX_WIDTH = 164
LANE_WIDTH = 10  # also the space between two boxes
LEVEL_GAP = 34
TOP_MARGIN = 10
BOTTOM_MARGIN = 2
ARROWHEAD = 5

BOXES_PER_LEVEL = 6
UNTANGLING_SWEEPS = 18
STRAIGHTENING_SWEEPS = 6


class Slot(NamedTuple):
    """A node's box on its own level, or on a lower level the lane of the arrows that leave it."""

    node: str
    level: int


class Rectangle(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Drawing:
    rectangles: dict[str, Rectangle]  # by node
    arrows: list[str]  # SVG paths
    width: int
    height: int


def draw(parents: dict[str, list[str]], heights: dict[str, int], least_height: int) -> Drawing:
    """Place each node below its `parents`. Nodes with no arrow go beneath all the others.

    A level is as high as the greatest of its nodes' `heights`, and at least `least_height`.
    """
    edges = _essential_edges(parents)
    levels = _assign_levels(nx.DiGraph(edges))
    routes = [_route(parent, child, levels) for parent, child in edges]
    slots = nx.DiGraph(link for route in routes for link in pairwise(route))

    isolated = [node for node in parents if node not in levels]
    first_free_level = max(levels.values(), default=-1) + 1
    for index, node in enumerate(isolated):
        levels[node] = first_free_level + index // BOXES_PER_LEVEL
        slots.add_node(Slot(node, levels[node]))

    widths = {}
    for slot in slots:
        is_box = slot.level == levels[slot.node]
        widths[slot] = LANE_WIDTH + BOX_WIDTH if is_box else LANE_WIDTH
    centres = _assign_centres(slots, widths)

    level_heights = [least_height] * (max(levels.values()) + 1)
    for node, level in levels.items():
        level_heights[level] = max(level_heights[level], heights[node])
    tops = list(accumulate((height + LEVEL_GAP for height in level_heights), initial=TOP_MARGIN))

    rectangles = {}
    for node, level in levels.items():
        left = centres[Slot(node, level)] - BOX_WIDTH // 2
        rectangles[node] = Rectangle(left, tops[level], BOX_WIDTH, level_heights[level])
    return Drawing(
        rectangles,
        arrows=[_arrow_path(route, centres, tops) for route in routes],
        width=max(centres[slot] + widths[slot] // 2 for slot in slots),
        height=tops[-1] - LEVEL_GAP + BOTTOM_MARGIN,
    )


def _essential_edges(parents: dict[str, list[str]]) -> list[tuple[str, str]]:
    """Return the edges from parent to child, without those that a chain of others implies."""
    graph = nx.DiGraph((parent, child) for child in parents for parent in parents[child])
    reduced = nx.transitive_reduction(graph)
    # The order of `reduced.edges` would differ from one run to the next.
    return [edge for edge in graph.edges if reduced.has_edge(*edge)]


def _assign_levels(graph: nx.DiGraph) -> dict[str, int]:
    # Start with every node as high as its parents allow.
    levels: dict[str, int] = {}
    for level, generation in enumerate(nx.topological_generations(graph)):
        levels |= dict.fromkeys(generation, level)

    # Lower a node to just above its children, if that shortens as many arrows as it lengthens.
    for node in reversed(list(levels)):
        children = list(graph.successors(node))
        if children and len(children) >= graph.in_degree(node):
            levels[node] = min(levels[child] for child in children) - 1

    # From the bottom up, raise a node whose level is full. Its ancestors then rise with it.
    boxes_on: Counter[int] = Counter()
    for node in sorted(levels, key=lambda node: levels[node], reverse=True):
        level = min([levels[node], *(levels[child] - 1 for child in graph.successors(node))])
        while boxes_on[level] == BOXES_PER_LEVEL:
            level -= 1
        levels[node] = level
        boxes_on[level] += 1

    top_level = min(boxes_on, default=0)
    return {node: level - top_level for node, level in levels.items()}


def _route(parent: str, child: str, levels: dict[str, int]) -> list[Slot]:
    box_and_lanes = [Slot(parent, level) for level in range(levels[parent], levels[child])]
    return [*box_and_lanes, Slot(child, levels[child])]


def _assign_centres(slots: nx.DiGraph, widths: dict[Slot, int]) -> dict[Slot, int]:
    """Return each slot's x, by the barycentre heuristic: move it to the mean of its neighbours."""
    by_level: dict[int, list[Slot]] = {}
    for slot in slots:
        by_level.setdefault(slot.level, []).append(slot)
    rows = [by_level[level] for level in sorted(by_level)]
    total_width = max(sum(widths[slot] for slot in row) for row in rows)
    centres = dict.fromkeys(slots, total_width / 2)

    for sweep in range(UNTANGLING_SWEEPS + STRAIGHTENING_SWEEPS):
        downwards = sweep % 2 == 0
        # To untangle, a level follows only the one just placed. To straighten, it follows both.
        if sweep < UNTANGLING_SWEEPS:
            sides = [slots.pred if downwards else slots.succ]
        else:
            sides = [slots.pred, slots.succ]
        for row in rows if downwards else reversed(rows):
            targets: dict[Slot, float] = {}
            for slot in row:
                neighbours = [centres[neighbour] for side in sides for neighbour in side[slot]]
                targets[slot] = float(np.mean(neighbours)) if neighbours else centres[slot]
            row.sort(key=targets.__getitem__)
            spread = _spread_out(
                [targets[slot] for slot in row], [widths[slot] for slot in row], total_width
            )
            centres.update(zip(row, spread, strict=True))

    left_edge = min(centres[slot] - widths[slot] / 2 for slot in slots)
    return {slot: round(centres[slot] - left_edge) for slot in slots}


def _spread_out(targets: list[float], widths: list[int], total_width: int) -> np.ndarray:
    """Return the centres that are nearest to the sorted `targets`, and at which no slots overlap.

    Start with the slots packed to the left. They stay apart as long as none shifts further right
    than the next one does, so the best shifts are an isotonic regression.
    """
    packed = np.cumsum(widths) - np.array(widths) / 2
    shifts = isotonic_regression(np.array(targets) - packed).x
    return packed + shifts.clip(0, total_width - sum(widths))


def _arrow_path(route: list[Slot], centres: dict[Slot, int], tops: list[int]) -> str:
    """Return an SVG path that runs straight down past each level, and curves in the gap below."""
    start = route[0]
    path = f"M{centres[start]} {tops[start.level + 1] - LEVEL_GAP}"
    for upper, lower in pairwise(route):
        gap_bottom = tops[lower.level]
        gap_top = gap_bottom - LEVEL_GAP
        middle = (gap_top + gap_bottom) // 2
        curve_end = gap_bottom - ARROWHEAD - 1  # the tip stops a pixel short of the box
        path += f"V{gap_top}"
        path += f"C{centres[upper]} {middle} {centres[lower]} {middle} {centres[lower]} {curve_end}"
        path += f"v{ARROWHEAD}"
    return path
