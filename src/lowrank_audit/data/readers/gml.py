"""Read a graph in GML (Graph Modelling Language), after rewriting what networkx would refuse.

`readers/graphs.py` calls `read_gml`. It returns `Arcs`, the edges just as the file lists them, with
any directions, repeats and loops.
"""

import re
from pathlib import Path

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted
from lowrank_audit.data import limits
from lowrank_audit.data.readers import text
from lowrank_audit.data.readers.arcs import Arcs, build_arcs

GRAPH_START = re.compile(r"^\s*graph\s*\[", re.MULTILINE)
UTF8_READ_AS_LATIN1 = re.compile("[Â-ô][\x80-\xbf]+")  # such as Ã© for é
# This matches what networkx would refuse: a quoted string, which may span lines; the 1 of 1e-05,
# which lacks a decimal point; and inf or nan. Matching a whole string also leaves alone anything
# inside it that looks like a number.
VALUE_TO_RESPELL = re.compile(
    r'(?P<string>"[^"]*")'
    r"|(?<=\s)(?P<mantissa>[-+]?\d+)(?=[eE][-+]?\d)"
    r"|(?<=\s)[-+]?(?i:inf|nan)\b"
)


def read_gml(path: Path, weighted: bool) -> Arcs:
    import networkx as nx

    content = "".join(text.read_blocks(path, limits.MARKUP_BYTES, default_encoding="latin-1"))
    # GML is Latin-1 by its standard, but many files are UTF-8. Unless the user gave --encoding,
    # refuse a file that looks like UTF-8, since its names would come out garbled.
    if not text.CHOSEN_ENCODING.get():
        garbled = UTF8_READ_AS_LATIN1.search(content)
        if garbled:
            raise InputError(
                f"{path}: GML is Latin-1, in which this has {quoted(garbled[0])}; "
                "give --encoding utf-8, or latin-1 if that is right"
            )
    # networkx refuses a repeated edge unless the file declares a multigraph.
    content = GRAPH_START.sub(r"\g<0> multigraph 1 ", content, count=1)
    content = VALUE_TO_RESPELL.sub(_respell_for_networkx, content)
    try:
        graph = nx.parse_gml(content.split("\n"), label=None)
    except (nx.NetworkXError, AttributeError, IndexError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not valid GML: {str(error)[:200]!r}") from error
    return build_arcs(path, graph.nodes, graph.edges(data=True), graph.is_directed(), weighted)


def _respell_for_networkx(match: re.Match[str]) -> str:
    """Put a string on one line, and write 1e-05 as 1.0e-05 and -Inf as -INF."""
    if match["string"]:
        return match["string"].replace("\n", " ")
    if match["mantissa"]:
        return match["mantissa"] + ".0"
    return match[0].upper().replace("-NAN", "NAN")
