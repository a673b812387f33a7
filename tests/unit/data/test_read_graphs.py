"""Reading graphs, however they were saved, and refusing faulty files with their cause."""

import gzip
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

from lowrank_audit.base.errors import InputError
from lowrank_audit.data import limits
from lowrank_audit.data.readers.graphs import read_graph

PAIRS = [("0", "1"), ("0", "2"), ("1", "2"), ("3", "4"), ("3", "5"), ("4", "5")]
TRIANGLES = dict.fromkeys(map(frozenset, PAIRS), 1)
MARKET = "%%MatrixMarket matrix coordinate real general\n"


def rows(template):
    return "".join(template.format(*pair) for pair in PAIRS)


def edges(graph):
    a = graph.adjacency.tocoo()
    assert (graph.adjacency != graph.adjacency.T).nnz == 0
    return {frozenset(graph.names[[i, j]]): w for i, j, w in zip(*a.coords, a.data, strict=True)}


SAVED_AS = {
    "commas": rows("{},{}\n"),
    "semicolons, BOM, CRLF": "\ufeffSource;Target\r\n" + rows("{};{}\r\n"),
    "old Mac": rows("{}\t{}\r"),
    "aligned": rows("  {}    {} \n"),
    "bars": rows("{} | {}\n"),
    "quoted and padded": rows('"{}" , "{}" \n'),
    "blank rows": rows("{},{}\n\n,\n  \n"),
    "trailing separator": "from,to,\n" + rows("{},{},\n"),
    "title": "My friends\nExported:,2024\n\nnode1,node2\n" + rows("{},{}\n"),
    "title, no header": "Friends of the club\n\n" + rows("{} {}\n"),
    "unfamiliar header": "person,friend\n" + rows("{},{}\n"),
    "Excel's sep line": "sep=;\n" + rows("{};{}\n"),
    "other columns": "year,target,source\n" + rows("1999,{},{}\n"),
    "pandas index": ",a,b\n" + "".join(f"{i + 10},{a},{b}\n" for i, (a, b) in enumerate(PAIRS)),
    "SNAP": "# Nodes: 6\n#FromNodeId\tToNodeId\n" + rows("{0}\t{1}\n{1}\t{0}\n"),
    "KONECT": "% sym positive\n% 6 6 6\n" + rows("{} {}\t1 1234567890\n"),
    "times": "".join(f"{a} {b} {1_200_000_000 + i}\n" for i, (a, b) in enumerate(PAIRS)),
    "a stray space among tabs": rows("{}\t{}\n") * 50 + "0 1\n",
    "joined files": ("source,target\n" + rows("{},{}\n")) * 2,
    "networkx, padded": rows("{} {} {{}}  \n"),
    "numpy.savetxt": rows("{}.000000e+00 {}.000000e+00\n"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_an_edge_list_reads_the_same_however_it_is_saved(saved, form):
    assert edges(read_graph(saved(SAVED_AS[form]))) == TRIANGLES


def test_a_compressed_file_is_read(saved):
    assert (
        edges(read_graph(saved(gzip.compress(rows("{} {}\n").encode()), "g.txt.gz"))) == TRIANGLES
    )


@pytest.mark.parametrize("seed", range(3))
def test_every_format_gives_the_graph_that_was_written(tmp_path, seed):
    rng = np.random.default_rng(seed)
    graph = nx.relabel_nodes(
        nx.connected_watts_strogatz_graph(30, 4, 0.5, seed=seed), lambda i: i + 1
    )
    for data in graph.edges.values():
        data["weight"] = int(rng.integers(1, 9)) / 4
    expected = {frozenset(map(str, pair)): data["weight"] for pair, data in graph.edges.items()}
    writers = {
        "a.gml": nx.write_gml,
        "a.graphml": nx.write_graphml,
        "a.gexf": nx.write_gexf,
        "c.csv": lambda g, path: nx.to_pandas_adjacency(g, sorted(g)).to_csv(path),
        "a.net": nx.write_pajek,
        "a.edges": nx.write_edgelist,
        "a.txt": nx.write_weighted_edgelist,
        "a.csv": lambda g, path: nx.to_pandas_edgelist(g).to_csv(path),
        "b.csv": lambda g, path: nx.to_pandas_edgelist(g).to_csv(path, sep=";", decimal=","),
        "a.mtx": lambda g, path: scipy.io.mmwrite(path, nx.to_scipy_sparse_array(g, sorted(g))),
    }
    for name, write in writers.items():
        write(graph, tmp_path / name)
        assert edges(read_graph(tmp_path / name)) == expected, name
        assert set(read_graph(tmp_path / name, weighted=False).adjacency.data) == {1}


@pytest.mark.parametrize("separator", ",;\t ")
def test_names_stay_as_written(tmp_path, separator):
    names = ["NA", "42_0", "007", "7", "420", "1e3", "null", "=1+1", "Zoë, O'Neil", 'a "b"', "x\ny"]
    table = pd.DataFrame({"a": names, "b": np.roll(names, 1)})
    table.to_csv(tmp_path / "g", sep=separator, header=False, index=False)
    assert set(edges(read_graph(tmp_path / "g"))) == set(map(frozenset, table.to_numpy()))


@pytest.mark.parametrize(
    "content",
    [
        "u,v\nv,w\nw,u\n",
        "node1,node2\nnode3,node4\nnode4,node5\n",
        "source,a\na,target\nsource,target\n",
    ],
)
def test_nodes_named_like_a_header_are_data(saved, content):
    assert read_graph(saved(content)).edges == 3


def test_a_plain_header_stays_one_when_a_node_has_its_name(saved):
    content = "source,target\n" + "".join(f"target,word{i}\n" for i in range(30))
    assert read_graph(saved(content)).edges == 30


def test_hashtags_are_names(saved):
    assert read_graph(saved("#a,#b\n#b,#c\n# a remark\n")).edges == 2


def test_identical_looking_names_are_merged_and_similar_ones_noted(saved):
    graph = read_graph(saved("Zo\xeb,a\nZoe\u0308,b\na,A\n"))
    assert len(graph.names) == 4
    assert "kept apart: 'A', 'a'" in " ".join(graph.notes)


def test_direction_repeats_and_loops_are_reported(saved):
    graph = read_graph(saved("a b 1\nb a 3\nb c 2\nb c 2\nd d 1\nc e 0\n"))
    assert edges(graph) == {frozenset("ab"): 3, frozenset("bc"): 2}
    assert list(graph.names) == list("abcde")
    for phrase in ("1 loop", "Ignored direction", "Merged 2 repeated", "1 edge of weight 0"):
        assert phrase in " ".join(graph.notes)


def test_a_gml_edge_in_both_directions_is_one_edge(saved):
    graph = read_graph(
        saved(
            "graph [ node [ id 0 ] node [ id 1 ] "
            "edge [ source 0 target 1 ] edge [ source 1 target 0 ] ]"
        )
    )
    assert graph.edges == 1
    assert "Merged 1 repeated edge" in " ".join(graph.notes)


def test_a_gml_weight_may_have_an_exponent_and_no_point(saved):
    nodes = "".join(f"node [ id {i} ] " for i in range(3))
    content = (
        f"graph [ {nodes} edge [ source 0 target 1 weight 1e-05 ] edge [ source 1 target 2 ] ]"
    )
    assert edges(read_graph(saved(content))) == {frozenset("01"): 1e-5, frozenset("12"): 1}


def test_a_graphml_attribute_of_unknown_type_is_kept_as_text(saved):
    graph = read_graph(
        saved(
            '<graphml><key id="p" for="node" attr.name="pos" attr.type="vector_float"/><graph>'
            '<node id="a"><data key="p">1, 2</data></node><node id="b"/><node id="c"/>'
            '<edge source="a" target="b"/></graph></graphml>'
        )
    )
    assert (list(graph.names), graph.edges, graph.attributes["pos"][0]) == (list("abc"), 1, "1, 2")


@pytest.mark.parametrize(
    "body",
    ["*Arcs\n1 2\n*Edges\n1 3\n", "*Edgeslist\n1 2 3\n", "*Matrix\n0 1 1\n1 0 0\n1 0 0\n"],
)
def test_pajek_vertices_that_share_a_label_stay_apart(saved, body):
    graph = read_graph(saved(f'*Vertices 3\n1 "x"\n2 "x"\n3 "y"\n{body}'))
    assert set(edges(graph)) == {frozenset("12"), frozenset("13")}


def test_konect_numbers_the_sides_of_a_bipartite_graph_apart(saved):
    graph = read_graph(saved("% bip unweighted\n1 1\n1 2\n2 1\n"))
    assert (len(graph.names), graph.edges) == (4, 3)


def test_columns_are_chosen_by_title_or_number(saved):
    path = saved("when,who,whom\n" + rows("2020,{},{}\n"))
    with pytest.raises(InputError, match="--columns"):
        read_graph(path)
    assert edges(read_graph(path, columns=["WHO", "3"])) == TRIANGLES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no data"),
        ("source,target\n", "header but no data"),
        ("a,a\n", "no edges"),
        ("*Vertices 4\n", "no edges"),
        ("1,2\n\n2,3\n4\n5,6\n", "line 4: the target is missing"),
        ("a b\nb c\nNew York c\nc a\n", "line 3: 3 cells"),
        ("1,2,1\n2,3,x\n", "line 2: the weight 'x' is not a number"),
        ("1,2,1\n2,3,-1\n", "line 2: the weight is missing or negative"),
        ("1;2;1,234\n2;3;5\n", "line 1: .*thousands"),
        ('1,2\n"2,3\n3,4\n', "line 2: a quote"),
        ("a,b\n#b,c\nc,a\n", "line 2: '#b' may start a comment"),
        ("a,é\n".encode("cp1252"), "not UTF-8"),
        ("a,b\n".encode("utf-16-le"), "not UTF-8"),
        (MARKET + "3 3 3\n1 2 1\n", "truncated"),
        (MARKET + "3 3 1\n1 2 1\n1 3 1\n", "Too many"),
        (MARKET + "3 3 1\n\n1 2 0,5\n", "line 4: '1 2 0,5'"),
        (MARKET + "3 3 1\n1 9 1\n", "out of bounds"),
        (MARKET + "3 4 1\n1 2 1\n", "not square"),
        ("graph [ node [ id 0 ] edge [ source 0", "not valid GML"),
        ("<graphml><graph><node id='a'/>", "not valid GraphML"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: '3' is not a vertex"),
    ],
)
def test_a_bad_file_gets_its_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        f"{MARKET}{10**12} {10**12} 1\n1 2 1\n",
        f"{MARKET}3 3 {10**12}\n1 2 1\n",
        "%%MatrixMarket matrix array real general\n1000000 1000000\n1\n",
        f"*Vertices {10**12}\n",
    ],
)
def test_a_huge_claim_allocates_nothing(saved, content):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="past the limit"):
            read_graph(saved(content))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_the_size_limit_holds_after_decompression(saved, monkeypatch):
    monkeypatch.setattr(limits, "MARKUP_BYTES", 1000)
    with pytest.raises(InputError, match="bytes is past the limit"):
        read_graph(saved(gzip.compress(b"graph [" + b" " * 5000 + b"]"), "g.gml.gz"))
