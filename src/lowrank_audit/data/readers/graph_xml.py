"""Read a GraphML or GEXF file. graphs.py calls `read_graph_xml` for a user's graph.

The result is an `Arcs`: the graph as the file lists it, with any directions, repeated edges and
loops.

Both are XML with `node` and `edge` elements, so one reader serves. It parses the XML itself,
because networkx refuses some valid files and loses the edges inside nested graphs. In the search
paths here, `{*}` matches any XML namespace.
"""

from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from lowrank_audit.base.errors import InputError
from lowrank_audit.base.quoting import quoted
from lowrank_audit.data import limits
from lowrank_audit.data.readers import text
from lowrank_audit.data.readers.arcs import Arcs, build_arcs


class _Declaration(NamedTuple):
    """An attribute that the file declares for its nodes or its edges."""

    title: str
    default: str


def read_graph_xml(path: Path, weighted: bool) -> Arcs:
    root = _parse_xml(path)
    graphs = root.findall("{*}graph")
    if not root.tag.endswith(("graphml", "gexf")) or len(graphs) != 1:
        raise InputError(f"{path} is XML, but not GraphML or GEXF with exactly one graph")
    if root.find(".//{*}hyperedge") is not None:
        raise InputError(f"{path} has hyperedges, and only edges between two nodes can be used")

    node_declarations = _read_declarations(root, "node")
    nodes = {}
    groups = set()
    for node in root.iterfind(".//{*}node"):
        name = node.get("id")
        if name is None or name in nodes:
            raise InputError(f"{path}: a node's id is missing or repeated ({quoted(name)})")
        nodes[name] = _read_attributes(node, node_declarations)
        if node.find("*/{*}node") is not None:
            groups.add(name)

    edge_declarations = _read_declarations(root, "edge")
    edges = [
        (edge.get("source"), edge.get("target"), _read_attributes(edge, edge_declarations))
        for edge in root.iterfind(".//{*}edge")
    ]
    # A node that holds other nodes is only a container, and is dropped, unless an edge ends at it.
    ends = {end for source, target, _ in edges for end in (source, target)}
    for name in groups - ends:
        del nodes[name]

    # GraphML calls this attribute `edgedefault`, and GEXF calls it `defaultedgetype`.
    edge_type = graphs[0].get("edgedefault", graphs[0].get("defaultedgetype"))
    return build_arcs(path, nodes, edges, edge_type == "directed", weighted)


def _parse_xml(path: Path) -> Element:
    content: str | bytes
    if text.CHOSEN_ENCODING.get():  # The user gave --encoding.
        content = "".join(text.read_blocks(path, limits.MARKUP_BYTES))
    else:  # Given bytes, the parser follows the encoding that the file declares.
        content = text.read_bytes(path, limits.MARKUP_BYTES)
    try:
        return fromstring(content.lstrip())
    except (ParseError, LookupError, ValueError) as error:
        advice = "If it declares the wrong encoding, or none and is not UTF-8, give --encoding"
        raise InputError(f"{path} is not valid GraphML or GEXF: {error}. {advice}") from error


def _read_declarations(root: Element, kind: str) -> dict[str, _Declaration]:
    """Return the attributes that a "node" or an "edge" may have, by their ids."""
    in_graphml = [key for key in root.iterfind("{*}key") if key.get("for", "all") in (kind, "all")]
    in_gexf = root.findall(f".//{{*}}attributes[@class='{kind}']/{{*}}attribute")
    declarations = {}
    for element in in_graphml + in_gexf:
        key = element.get("id", "")
        title = element.get("attr.name") or element.get("title") or key
        declarations[key] = _Declaration(title, element.findtext("{*}default", "").strip())
    return declarations


def _read_attributes(element: Element, declarations: dict[str, _Declaration]) -> dict[str, str]:
    attributes = {title: default for title, default in declarations.values() if default}
    # GEXF gives a label or a weight as an XML attribute of the node or edge, and not in a child.
    attributes |= {name: value for name, value in element.items() if name in ("label", "weight")}
    for child in element.findall("{*}data") + element.findall("{*}attvalues/{*}attvalue"):
        yed_label = child.findtext(".//{*}NodeLabel")  # The editor yEd keeps a node's label here.
        value = child.get("value", child.text or "").strip()
        if yed_label:
            attributes.setdefault("label", yed_label.strip())
        elif value:
            # GraphML refers to a declaration by `key`, GEXF by `for`, and old Gephi by `id`.
            key = child.get("key") or child.get("for") or child.get("id", "")
            title = declarations[key].title if key in declarations else key
            attributes[title] = value
    return attributes
