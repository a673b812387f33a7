"""Read a Pajek network, for data/readers/graphs.py.

A Pajek file is a series of sections, each under a line such as `*Vertices 34` or `*Edges`. It calls
directed edges *arcs*. In `*Edgeslist` and `*Arcslist`, a line is a vertex and then its neighbours.
networkx has a reader, but it merges vertices that share a label and skips lists of neighbours.
"""

import re
from pathlib import Path

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted
from lowrank_audit.data import limits
from lowrank_audit.data.readers import text
from lowrank_audit.data.readers.arcs import Arcs, Edge, build_arcs
from lowrank_audit.data.readers.cells import is_number

VERTICES_LINE = re.compile(r"^\s*\*vertices\b", re.IGNORECASE | re.MULTILINE)
TOKEN = re.compile(r'"([^"]*)"|(\S+)')  # text in double quotes, or else a run without spaces
# Pajek numbers the kinds of edge in a network, and calls them relations. In `2: 1 3`, the edge from
# 1 to 3 is of kind 2. We drop the prefix, and so treat all kinds alike.
RELATION_PREFIX = re.compile(r"^\s*\d+\s*:")
# The name of an option for drawing an edge, such as the `c` of `c Blue`. Words that start with inf
# or na do not match, because they may be meant as the weights infinity and NaN.
DRAWING_OPTION = re.compile("(?i)(?!inf|na)[a-z]+[12]?")
# A Pajek project file has these sections after its network. Reading stops at the first of them.
SECTIONS_AFTER_NETWORK = ("partition", "vector", "permutation")
MOST_VERTICES = 1_000_000


def read_pajek(path: Path, weighted: bool) -> Arcs:
    parser = _Parser(path)
    parser.parse()
    return build_arcs(path, parser.vertices, parser.edges, parser.directed, weighted)


class _Parser:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.vertices: dict[int, dict[str, str]] = {}
        self.edges: list[Edge] = []
        self.directed = False
        self.line_number = 0
        self.section = ""
        # In a two-mode (bipartite) network, this many vertices are of the first mode. They are
        # the rows of a `*Matrix`, and the other vertices are its columns.
        self.first_mode_size = 0
        self.matrix_row = 0  # the number, from 1, of the last row read in a `*Matrix`
        self.matrix_rows_awaited = 0  # above 0 at the end of the file if a matrix is cut short

    @property
    def matrix_height(self) -> int:
        return self.first_mode_size or len(self.vertices)

    def parse(self) -> None:
        for line in text.read_lines(self.path, limits.MARKUP_BYTES):
            self.line_number += 1
            matches = TOKEN.findall(RELATION_PREFIX.sub("", line))
            tokens = [in_quotes or bare for in_quotes, bare in matches]
            if not tokens or tokens[0].startswith(("%", "#")):
                continue
            if tokens[0].startswith("*"):
                self.section = tokens[0][1:].casefold()
                if self.section in SECTIONS_AFTER_NETWORK and self.vertices:
                    break
                self._start_section(tokens)
            else:
                self._read_data_line(tokens)
        if self.matrix_rows_awaited:
            raise InputError(
                f"{self.path}: the matrix is truncated; it needs {self.matrix_height} rows"
            )

    def _start_section(self, tokens: list[str]) -> None:
        if self.section == "vertices":
            self._create_vertices(tokens)
        elif self.section == "matrix":
            self.matrix_row = 0
            self.matrix_rows_awaited += self.matrix_height
        elif self.section in ("arcs", "arcslist"):
            self.directed = True
        elif self.section not in ("network", "edges", "edgeslist"):
            raise self._error(f"unknown section {quoted(tokens[0])}")

    def _create_vertices(self, tokens: list[str]) -> None:
        """Read `*Vertices n`, or `*Vertices n m` if the first m are of one mode."""
        if self.vertices or len(tokens) < 2 or not re.fullmatch(r"\d{1,30}", tokens[1]):
            raise self._error("expected one '*Vertices', with their number")
        count = int(tokens[1])
        limits.require(self.path, count, MOST_VERTICES, "vertices")
        self.vertices = {number: {} for number in range(1, count + 1)}
        if len(tokens) > 2 and re.fullmatch(r"0*[1-9]\d*", tokens[2]):
            self.first_mode_size = self._vertex(tokens[2])

    def _read_data_line(self, tokens: list[str]) -> None:
        if self.section == "vertices":
            attributes = {"label": tokens[1]} if len(tokens) > 1 else {}
            self.vertices[self._vertex(tokens[0])] = attributes
        elif self.section in ("edges", "arcs"):
            self._read_edge(tokens)
        elif self.section in ("edgeslist", "arcslist"):
            for neighbour in tokens[1:]:
                self.edges.append((self._vertex(tokens[0]), self._vertex(neighbour), {}))
        elif self.section == "matrix":
            self._read_matrix_row(tokens)

    def _read_edge(self, tokens: list[str]) -> None:
        if len(tokens) < 2:
            raise self._error("an edge needs two vertices")
        # The third token is the weight, unless it is a drawing option with a value after it.
        is_option = len(tokens) > 3 and DRAWING_OPTION.fullmatch(tokens[2])
        attributes = {"weight": tokens[2]} if len(tokens) > 2 and not is_option else {}
        self.edges.append((self._vertex(tokens[0]), self._vertex(tokens[1]), attributes))

    def _read_matrix_row(self, tokens: list[str]) -> None:
        self.matrix_row += 1
        self.matrix_rows_awaited -= 1
        width = len(self.vertices) - self.first_mode_size
        if len(tokens) != width or not all(is_number(token) for token in tokens):
            raise self._error(f"a row of the matrix needs {width} numbers")
        for column, weight in enumerate(tokens, self.first_mode_size + 1):
            # A zero, such as 0, 0.0 or -0, has no other characters than these, and means no edge.
            is_zero = not weight.strip("-0.")
            if not is_zero:
                self.edges.append((self._vertex(str(self.matrix_row)), column, {"weight": weight}))

    def _vertex(self, token: str) -> int:
        # The length is checked because `int` raises an error of its own on very long numbers.
        if not (token.isdecimal() and len(token) < 19 and int(token) in self.vertices):
            raise self._error(f"{quoted(token)} is not a vertex from 1 to {len(self.vertices)}")
        return int(token)

    def _error(self, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.line_number}: {message}")
