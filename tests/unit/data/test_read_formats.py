"""Graph formats other than the edge list."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from lowrank_audit.base.errors import InputError
from lowrank_audit.data.readers.graphs import read_graph
from lowrank_audit.data.readers.truth import graph_truth

JOINED = nx.barbell_graph(3, 0)
ADJACENCY = nx.to_numpy_array(JOINED, range(6))
GEXF = """<gexf xmlns="{}"><graph><nodes><node id="a"/><node id="b"/><node id="c"/></nodes><edges>
<edge source="a" target="b" weight="2"/><edge source="b" target="{}" type="directed"/>
</edges></graph></gexf>"""


def dense(path, **options):
    return read_graph(path, **options).adjacency.toarray().tolist()


@pytest.mark.parametrize("space", ["http://gexf.net/1.2", "http://gexf.net/1.3"])
def test_gexf_needs_no_labels_but_must_be_whole(saved, space):
    assert dense(saved(GEXF.format(space, "c"))) == [[0, 2, 0], [2, 0, 1], [0, 1, 0]]
    with pytest.raises(InputError, match="does not list"):
        read_graph(saved(GEXF.format(space, "d")))
    with pytest.raises(InputError, match="not valid GraphML or GEXF"):
        read_graph(saved(GEXF.format(space, "c")[:-9]))


@pytest.mark.parametrize("write", [nx.write_gexf, nx.write_gml, nx.write_graphml])
def test_a_truth_in_the_graph_has_gaps_and_spellings_too(saved, write):
    graph = JOINED.copy()
    file = io.BytesIO()
    nx.set_node_attributes(graph, dict(enumerate(["red", "Red", "red", "NA", "blue"])), "group")
    write(graph, file)
    path = saved(file.getvalue())
    for truth in ("group", path):
        labels = graph_truth(read_graph(path), truth)[0]
        assert list(labels.fillna("")) == ["red", "red", "red", "", "blue", ""]


@pytest.mark.parametrize("value", ["-Inf", "Inf", "NaN", "-inf", "+INF", "-nan"])
def test_gml_may_have_an_infinite_attribute(saved, value):
    edge = f"edge [ source 0 target 1 logp {value} ]"
    assert dense(saved(f"graph [ node [ id 0 ] node [ id 1 ] {edge} ]")) == [[0, 1], [1, 0]]


def test_a_two_mode_pajek_matrix_is_a_bipartite_graph(saved):
    across = np.array([[1, 0, 2], [0, 1, 0], [1, 1, 0], [0, 0, 3]])
    rows = "".join(" ".join(map(str, row)) + "\n" for row in across)
    expected = np.block([[np.zeros((4, 4)), across], [across.T, np.zeros((3, 3))]])
    assert dense(saved(f"*Vertices 7 4\n*Matrix\n{rows}")) == expected.tolist()


@pytest.mark.parametrize("weight", ["NaN", "NA", "Inf", "heavy", "NaN c Blue", "-Inf c Blue"])
def test_a_pajek_weight_that_is_no_number_is_refused_unless_unweighted(saved, weight):
    path = saved(f"*Vertices 3\n*Edges\n1 2 c Blue\n2 3 {weight}\n")
    with pytest.raises(InputError, match="from '2' to '3'"):
        read_graph(path)
    assert read_graph(path, weighted=False).edges == 2


@pytest.mark.parametrize(
    "values", [ADJACENCY, 0.8 * ADJACENCY + 0.1, ADJACENCY[:3, :3], ADJACENCY[:4, :4] / 2]
)
@pytest.mark.parametrize("names", [None, "numbers", "words"])
@pytest.mark.parametrize("diagonal", [0, 1, np.nan])
def test_a_square_table_is_read_as_weights_whatever_its_names_and_diagonal(
    saved, values, names, diagonal
):
    off_diagonal = ~np.eye(len(values), dtype=bool)
    labels = list("abcdef"[: len(values)]) if names == "words" else None
    frame = pd.DataFrame(np.where(off_diagonal, values, diagonal), labels, labels)
    path = saved(frame.to_csv(header=bool(names), index=bool(names)))
    expected = np.where(off_diagonal, values, 0)
    assert dense(path) == (expected if len(np.unique(expected)) > 2 else expected > 0).tolist()


def test_three_weighted_edges_are_no_square_table(saved):
    assert dense(saved("1 2 3\n2 3 1\n3 1 2\n")) == [[0, 3, 2], [3, 0, 1], [2, 1, 0]]


def test_graphml_in_an_unsupported_encoding_is_refused(saved):
    content = '<?xml version="1.0" encoding="Shift_JIS"?><graphml><graph id="図"/></graphml>'
    for name in ("a.graphml", "a.xml"):
        with pytest.raises(InputError, match="UTF-8"):
            read_graph(saved(content.encode("shift_jis"), name))


@pytest.mark.parametrize(("end", "names"), [("b", "abc"), ("g", "gabc")])
def test_a_graphml_group_is_a_node_only_if_an_edge_ends_at_it(saved, end, names):
    group = '<node id="g"><graph><node id="a"/><node id="b"/><edge source="a" target="b"/></graph>'
    rest = f'</node><node id="c"/><edge source="c" target="{end}"/>'
    graph = read_graph(saved(f"<graphml><graph>{group}{rest}</graph></graphml>"))
    assert (list(graph.names), graph.edges) == (list(names), 2)


def test_a_square_table_with_a_bad_cell_is_not_tried_as_an_edge_list(saved):
    content = pd.DataFrame(ADJACENCY).to_csv().replace("1.0", "yes", 1)
    with pytest.raises(InputError, match="line 2: 'yes' is not a number"):
        read_graph(saved(content), weighted=False)
