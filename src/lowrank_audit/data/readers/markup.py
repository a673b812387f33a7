"""GML and GraphML."""

import re
from pathlib import Path
from xml.etree import ElementTree

from lowrank_audit.data import limits
from lowrank_audit.data.readers import text
from lowrank_audit.data.readers.arcs import Arcs, from_objects
from lowrank_audit.data.wording import quoted
from lowrank_audit.errors import InputError

GML_GRAPH = re.compile(r"^\s*graph\s*\[", re.MULTILINE)


def read_gml(path: Path, weighted: bool) -> Arcs:
    import networkx as nx

    content = "".join(text.blocks(path, limits.MARKUP_BYTES))
    # networkx refuses a repeated edge unless the file owns up to being a multigraph.
    content = GML_GRAPH.sub(r"\g<0> multigraph 1 ", content, count=1)
    # It also takes 1e-05, as other programs write it, for the integer 1 and a key.
    content = re.sub(r'("[^"]*")|(?<=\s)([-+]?\d+)(?=[eE][-+]?\d)', _with_point, content)
    try:
        graph = nx.parse_gml(content.split("\n"), label=None)
    except (nx.NetworkXError, AttributeError, IndexError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not valid GML: {str(error)[:200]!r}") from error
    return from_objects(path, graph.nodes, graph.edges(data=True), graph.is_directed(), weighted)


def _with_point(match: re.Match[str]) -> str:
    return match[1].replace("\n", " ") if match[1] else f"{match[2]}.0"


def read_graphml(path: Path, weighted: bool) -> Arcs:
    """Read as plain XML: networkx stops at an attribute type that it does not know."""
    try:
        root = ElementTree.fromstring(text.read_bytes(path, limits.MARKUP_BYTES).lstrip())
    except (ElementTree.ParseError, LookupError) as error:
        raise InputError(f"{path} is not valid GraphML: {error}") from error
    graphs = root.findall("{*}graph")
    if not root.tag.endswith("graphml") or len(graphs) != 1:
        raise InputError(f"{path} is XML, but not GraphML with exactly one graph")
    if root.find(".//{*}hyperedge") is not None:
        raise InputError(f"{path} has hyperedges, and only edges between two nodes can be used")
    keys = root.findall("{*}key")
    titles = {key.get("id"): key.get("attr.name", key.get("id", "")) for key in keys}
    defaults = {
        kind: {
            titles[key.get("id")]: default.strip()
            for key in keys
            if key.get("for", "all") in (kind, "all") and (default := key.findtext("{*}default"))
        }
        for kind in ("node", "edge")
    }

    def data(element: ElementTree.Element, kind: str) -> dict[str, str]:
        found = dict(defaults[kind])
        for item in element.iterfind("{*}data"):
            if label := item.findtext(".//{*}NodeLabel"):  # yEd
                found.setdefault("label", label.strip())
            elif value := (item.text or "").strip():
                found[titles.get(item.get("key"), item.get("key", ""))] = value
        return found

    nodes: dict[str | None, dict[str, str]] = {}
    for node in root.iterfind(".//{*}node"):
        if (name := node.get("id")) is None or name in nodes:
            raise InputError(f"{path}: a node's id is missing or repeated ({quoted(name)})")
        nodes[name] = data(node, "node")
    edges = (
        (edge.get("source"), edge.get("target"), data(edge, "edge"))
        for edge in root.iterfind(".//{*}edge")
    )
    return from_objects(path, nodes, edges, graphs[0].get("edgedefault") == "directed", weighted)
